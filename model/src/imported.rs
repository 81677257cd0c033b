//! Which configuration of an imported target serves a build.

use crate::{Target, TargetKind, Value, cat};

/// An imported target seen in one of its configurations.
#[derive(Clone)]
pub struct Imported<'a> {
    target: &'a Target,
    /// `_RELEASE`, or nothing for the properties that name no configuration.
    pub suffix: Value,
}

impl Target {
    /// The configuration that stands in for `configuration`, which is in capitals. Only an interface library needs none.
    pub fn imported_as(&self, configuration: &[u8]) -> Option<Imported<'_>> {
        let wanted: Value = if configuration.is_empty() { "NOCONFIG".into() } else { configuration.into() };
        let suffix = |name: Value| if name.is_empty() { name } else { cat!("_", name.upper()) };
        let offered = self.properties.value("IMPORTED_CONFIGURATIONS");
        let is_provided = |suffix: &Value| {
            [self.location_property(), "IMPORTED_IMPLIB"]
                .iter()
                .any(|name| self.properties.get(cat!(name, suffix)).is_some())
                || self.kind == TargetKind::Interface
                    && self.policies.is_new(200)
                    && offered.elements().any(|name| suffix.get(1..) == Some(&name.upper()))
        };
        let found = match self.properties.get(cat!("MAP_IMPORTED_CONFIG_", wanted)) {
            Some(mapped) if mapped.is_empty() => Some(Value::EMPTY).filter(is_provided),
            Some(mapped) => mapped.all_elements().map(suffix).find(is_provided),
            None => [wanted, Value::EMPTY].into_iter().chain(offered.elements()).map(suffix).find(is_provided),
        };
        let suffix = found.or((self.kind == TargetKind::Interface).then_some(Value::EMPTY))?;
        Some(Imported { target: self, suffix })
    }

    fn location_property(&self) -> &'static str {
        match self.kind {
            TargetKind::Interface => "IMPORTED_LIBNAME",
            TargetKind::Object => "IMPORTED_OBJECTS",
            _ => "IMPORTED_LOCATION",
        }
    }
}

impl<'a> Imported<'a> {
    /// A property such as `IMPORTED_SONAME`, preferring its form for the configuration.
    pub fn get(&self, name: &str) -> Option<&'a Value> {
        let properties = &self.target.properties;
        properties.get(cat!(name, self.suffix)).or_else(|| properties.get(name))
    }

    /// The file; for an object library its objects, and for an interface library the name to link.
    pub fn location(&self) -> Option<&'a Value> {
        self.get(self.target.location_property())
            .or_else(|| self.get("IMPORTED_IMPLIB"))
            .filter(|location| !location.is_empty())
    }
}
