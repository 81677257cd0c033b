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
        let (offered, is_interface) =
            (self.properties.value("IMPORTED_CONFIGURATIONS"), self.kind == TargetKind::Interface);
        let has_location = |suffix: &Value| {
            [self.location_property(), "IMPORTED_IMPLIB"]
                .iter()
                .any(|name| self.properties.get(cat!(name, suffix)).is_some())
        };
        // Since CMP0200 the list of configurations decides, and before it the locations did.
        let trusts_list = self.policies.is_new(200);
        let is_provided = |candidate: &Value| match () {
            () if !trusts_list => has_location(candidate),
            () if offered.is_empty() || candidate.is_empty() => {
                offered.is_empty() && is_interface || has_location(candidate) || has_location(&Value::EMPTY)
            }
            () => offered.elements().any(|name| suffix(name) == candidate),
        };
        let found = match self.properties.get(cat!("MAP_IMPORTED_CONFIG_", wanted)) {
            Some(mapped) if mapped.is_empty() => Some(Value::EMPTY).filter(is_provided),
            Some(mapped) => mapped.all_elements().map(suffix).find(is_provided),
            None => {
                let unnamed = (!trusts_list).then_some(Value::EMPTY);
                let found = [wanted].into_iter().chain(unnamed).chain(offered.elements()).map(suffix).find(is_provided);
                found.or_else(|| offered.elements().last().filter(|_| is_interface).map(suffix))
            }
        };
        let suffix = found.or(is_interface.then_some(Value::EMPTY))?;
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
