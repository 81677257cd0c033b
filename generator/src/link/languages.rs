//! The languages in a target, and the one whose compiler links it.

use std::collections::BTreeSet;

use model::{TargetKind, Value, text};

use super::Use;
use crate::unit::Unit;

#[derive(Default)]
pub struct Languages {
    /// The language that links; empty when there is none.
    pub linker: Value,
    /// Those of the target and of the archives that it links, sorted.
    pub all: Vec<Value>,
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
        let mut languages = BTreeSet::new();
        languages.extend(self.sources().compiled.iter().map(|compiled| compiled.language.clone()));
        languages
            .extend(self.sources().object_libraries.iter().flat_map(|&id| self.other(id).own_languages()).cloned());
        languages
    }

    pub fn languages(&self) -> &'a Languages {
        self.memo().languages.get(self, || {
            let own = self.own_languages();
            let archives =
                self.closure(Use::Link).iter().map(|&id| self.other(id)).filter(|unit| {
                    unit.kind == TargetKind::Static || unit.imported && unit.kind == TargetKind::Unknown
                });
            let mut all = BTreeSet::new();
            all.extend(archives.flat_map(|archive| archive.own_languages()).cloned());
            let propagates = |language: &&Value| {
                text::is_on(self.setting("CMAKE_{}_LINKER_PREFERENCE_PROPAGATES", language.keyword()))
            };
            let preference =
                |language: &&Value| text::integer(self.setting("CMAKE_{}_LINKER_PREFERENCE", language.keyword()));
            let preferred = own.iter().chain(all.iter().filter(propagates)).rev().max_by_key(preference);
            let linker = self.properties.non_empty("LINKER_LANGUAGE").or(preferred).cloned().unwrap_or_default();
            let linker = if self.properties.get("HAS_CXX").is_some() { "CXX".into() } else { linker };
            all.extend(own.iter().cloned());
            Languages { linker, all: all.into_iter().collect() }
        })
    }

    pub fn link_language(&self) -> &'a str {
        self.target.properties.non_empty("LINKER_LANGUAGE").unwrap_or_else(|| &self.languages().linker).keyword()
    }
}
