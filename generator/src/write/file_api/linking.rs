//! The link line of a target's object.

use model::{Backtrace, TargetKind, Traced, Value, cat, list};
use serde_json::{Value as Json, json};

use super::target::{Describer, untraced, words};
use super::{mark, some};
use crate::graph::{Line, Step};
use crate::link::Entry;
use crate::usage::Requirement;

impl Describer<'_> {
    pub fn link(&mut self) -> Json {
        let (unit, language) = (self.unit, self.unit.link_language());
        let is_optimized = mark(unit.optimizes_whole_program(language));
        if !unit.kind.is_linked() {
            let fragments = self.fragments(&unit.archive_flags(language), &[], Some("flags"));
            return json!({ "commandFragments": some(fragments), "lto": is_optimized });
        }
        json!({
            "commandFragments": some([self.link_flags(language), self.libraries(language)].concat()),
            "language": language,
            "lto": is_optimized,
            "sysroot": self.sysroot("CMAKE_SYSROOT_LINK"),
        })
    }

    fn link_flags(&mut self, language: &str) -> Vec<Json> {
        let (unit, mut fragments) = (self.unit, Vec::new());
        if unit.kind == TargetKind::Executable {
            fragments = self.fragments(&unit.language_flags(language, true), &[], Some("flags"));
        }
        let own = cat!(unit.property("LINK_FLAGS"), " ", unit.config_property("LINK_FLAGS").unwrap_or(Value::empty()));
        let options = self.option_words(Requirement::LinkOptions, language, |option| {
            let mut line = Line::default();
            unit.add_link_options(&mut line, [option.clone()], language);
            line
        });
        fragments.extend(self.fragments(&unit.link_flags(language, None), &[untraced(&own), options], Some("flags")));
        fragments
    }

    fn libraries(&mut self, language: &str) -> Vec<Json> {
        let (unit, mut all) = (self.unit, words(&self.unit.library_words()).into_iter());
        let searched = |folder: &Value| words(Line::default().flag(unit.variable("CMAKE_LIBRARY_PATH_FLAG"), folder));
        let origins = self.origins_by(Requirement::LinkDirectories, language, searched);
        let mut fragments = Vec::new();
        for word in all.by_ref().take(unit.libraries().link_directories.len()) {
            let origin = origins.get(&word);
            fragments.extend(self.fragment(&[word], origin, Some("libraryPath")));
        }
        let standard = Line::default().build_text(unit.setting("CMAKE_{}_STANDARD_LIBRARIES", language)).clone();
        let runs = [self.library_parts(), untraced(&standard.fill(&Step::default()))];
        fragments.extend(self.fragments(&Line::of(list::join_with(all, " ")), &runs, Some("libraries")));
        fragments
    }

    /// The words of the libraries, each with the command that named it. Flags that were one item stay together.
    fn library_parts(&self) -> Vec<Traced> {
        let (libraries, mut start, mut parts) = (self.unit.libraries(), 0, Vec::new());
        let text = libraries.line.fill(&Step::default());
        let split = |text: &[u8], origin: Backtrace| {
            words(&Line::of(text)).into_iter().map(move |value| {
                let is_mode = value.ends_with(b"-Bstatic") || value.ends_with(b"-Bdynamic");
                Traced { value, origin: if is_mode { Backtrace::NONE } else { origin.clone() } }
            })
        };
        for (entry, &end) in self.unit.line_entries().zip(&libraries.ends) {
            let own = &text[std::mem::replace(&mut start, end)..end];
            match entry {
                Entry::Library(item) if item.name.starts_with(b"-") && own.trim_ascii() == item.name.bytes() => {
                    parts.push(Traced { value: item.name, origin: item.origin })
                }
                Entry::Library(item) | Entry::Loaded(item) => parts.extend(split(own, item.origin)),
                Entry::Group { members, .. } => {
                    parts.extend(split(own, members.first().map(|item| item.origin.clone()).unwrap_or_default()))
                }
            }
        }
        parts.extend(split(&text[start..], Backtrace::NONE));
        parts
    }
}
