//! The languages in a target, and the one whose compiler links it.

use std::collections::BTreeSet;

use model::{OrderedSet, TargetId, TargetKind, Value, text};

use super::{Interest, Use};
use crate::unit::Unit;

#[derive(Default)]
pub struct Languages {
    /// The language that links; empty when there is none.
    pub linker: Value,
    /// Those of the target and of the archives that it links, in the order of their runtimes.
    pub all: Vec<Value>,
}

/// CMake links the runtime of the language met last first, except that those of C and C++ stay together.
fn runtime_order<'a>(met: impl Iterator<Item = &'a Value>) -> Vec<Value> {
    let is_c = |language: &Value| language == "C" || language == "CXX";
    let mut order = Vec::new();
    for language in met.collect::<OrderedSet<_>>() {
        let place = order.iter().position(is_c).filter(|_| is_c(language));
        order.insert(place.unwrap_or(0), language.clone());
    }
    order
}

impl<'a> Unit<'a> {
    /// The languages of the target's sources, and of the objects that it takes from other targets.
    pub fn own_languages(&self) -> &'a BTreeSet<Value> {
        self.memo().own_languages.get(self, || self.find_own_languages())
    }

    fn find_own_languages(&self) -> BTreeSet<Value> {
        if let Some(import) = self.import() {
            return import.get("IMPORTED_LINK_INTERFACE_LANGUAGES").into_iter().flat_map(Value::elements).collect();
        }
        let mut languages: BTreeSet<Value> = self.sources().other_languages.iter().cloned().collect();
        languages.extend(self.sources().compiled.iter().map(|compiled| compiled.language.clone()));
        languages
            .extend(self.sources().object_libraries.iter().flat_map(|&id| self.other(id).own_languages()).cloned());
        languages
    }

    pub fn languages(&self) -> &'a Languages {
        self.memo().languages.get(self, || self.languages_with(self.linked_with(Use::Link, Interest::Languages)))
    }

    fn languages_with(&self, archives: Vec<Unit<'a>>) -> Languages {
        let own = self.own_languages();
        let linked: OrderedSet<_> = archives.iter().flat_map(Unit::own_languages).collect();
        let sorted: BTreeSet<_> = linked.iter().copied().collect();
        let propagates =
            |language: &&Value| text::is_on(self.setting("CMAKE_{}_LINKER_PREFERENCE_PROPAGATES", language.keyword()));
        let preference =
            |language: &&Value| text::integer(self.setting("CMAKE_{}_LINKER_PREFERENCE", language.keyword()));
        let preferred = own.iter().chain(sorted.into_iter().filter(propagates)).rev().max_by_key(preference);
        let linker = self.properties.non_empty("LINKER_LANGUAGE").or(preferred).cloned().unwrap_or_default();
        let linker = if self.properties.get("HAS_CXX").is_some() { "CXX".into() } else { linker };
        Languages { linker, all: runtime_order(own.iter().chain(linked)) }
    }

    /// `linked` are the libraries for the language that links, so they must not call for another.
    pub fn check_link_language(&self, linked: &[TargetId]) {
        let archives = linked.iter().map(|&id| self.other(id)).filter(|unit| unit.kind == TargetKind::Static).collect();
        let (assumed, needed) = (self.link_language(), self.languages_with(archives).linker);
        if needed != assumed {
            self.generator.report(model::Diagnostic::bare_error(format!(
                "Evaluation of $<LINK_LANGUAGE:...> or $<LINK_LAND_AND_ID:...> changes\nthe linker language for target \"{}\" \
                 (from '{assumed}' to '{needed}') which is invalid.", self.name
            )));
        }
    }

    pub fn link_language(&self) -> &'a str {
        self.target.properties.non_empty("LINKER_LANGUAGE").unwrap_or_else(|| &self.languages().linker).keyword()
    }
}
