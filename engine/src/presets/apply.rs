//! Completes a request from a preset. What the request already says takes precedence.

use std::collections::BTreeMap;

use model::secrets::without_passwords;
use model::{CacheType, Category, Value, cat, list, path, text};
use serde_json::Value as Json;

use super::{Preset, members, string};
use crate::{Build, CacheEdit, Configure, LogLevel, Reporting, WarningOption};

/// Parents come before their children, so that the narrower setting wins.
const CATEGORIES: [(&str, Category); 8] = [
    ("dev", Category::Author),
    ("author", Category::Author),
    ("deprecated", Category::Deprecated),
    ("experimental", Category::Experimental),
    ("installAbsoluteDestination", Category::InstallAbsoluteDestination),
    ("policy", Category::Policy),
    ("uninitialized", Category::Uninitialized),
    ("unusedCli", Category::UnusedCli),
];

fn fill(place: &mut Option<Value>, value: Option<Value>) {
    *place = place.take().or(value);
}

impl Preset {
    /// The type, which may be empty, and the value of each cache variable.
    fn cache_variables(&self) -> BTreeMap<Value, (Value, Value)> {
        let plain = |value: &Json| value.as_bool().map_or_else(|| string(value).into(), text::boolean);
        let typed = |value: &Json| match value {
            Json::Object(_) => (string(&value["type"]).into(), plain(&value["value"])),
            _ => (if value.is_boolean() { "BOOL" } else { "" }.into(), plain(value)),
        };
        let given = members(self.field("/cacheVariables")).filter(|(_, value)| !value.is_null());
        let mut variables: BTreeMap<_, _> =
            given.map(|(name, value)| (Value::from(name.as_str()), typed(value))).collect();
        if let Some(prefix) = self.text("/installDir") {
            variables.insert("CMAKE_INSTALL_PREFIX".into(), ("PATH".into(), path::absolute(&prefix, &self.source_dir)));
        }
        if let Some(file) = self.text("/toolchainFile") {
            variables.insert("CMAKE_TOOLCHAIN_FILE".into(), ("FILEPATH".into(), file));
        }
        variables
    }
}

impl Configure {
    /// Returns the list of the preset's variables where the log level asks for one.
    pub fn complete_from(&mut self, preset: &Preset) -> Value {
        fill(&mut self.source_dir, Some(preset.source_dir.clone()));
        fill(&mut self.binary_dir, preset.binary_dir.clone());
        fill(&mut self.generator, preset.text("/generator"));
        fill(&mut self.graphviz, preset.text("/graphviz"));
        for (place, name) in [(&mut self.platform, "architecture"), (&mut self.toolset, "toolset")] {
            let is_ours = preset.field(&format!("/{name}/strategy")) != "external";
            fill(place, preset.text(&format!("/{name}/value")).filter(|_| is_ours));
        }
        self.settings.reporting.complete_from(preset);
        let (edits, mut variables) = (&mut self.settings.cache_edits, preset.cache_variables());
        variables
            .retain(|own, _| !edits.iter().any(|edit| matches!(edit, CacheEdit::Define { name, .. } if name == own)));
        let (mut lines, given) = (Vec::new(), std::mem::take(edits));
        for (name, (kind, value)) in variables {
            lines.push(cat!("  ", name, if kind.is_empty() { "" } else { ":" }, kind, "=\"", value, "\"\n"));
            let unknown = if kind.is_empty() { CacheType::Uninitialized } else { CacheType::String };
            edits.push(CacheEdit::Define { name, kind: CacheType::parse(&kind).unwrap_or(unknown), value });
        }
        edits.extend(given);
        let mut environment: Vec<_> =
            preset.environment().iter().map(|(name, value)| cat!("  ", name, "=\"", value, "\"\n")).collect();
        environment.sort_by_key(|line| line.split(|&byte| byte == b'=').next().map(Value::new));
        let is_wanted = self.settings.reporting.log_level >= Some(LogLevel::Verbose);
        let sections = [("CMake", lines), ("environment", environment)]
            .into_iter()
            .filter(|(_, lines)| is_wanted && !lines.is_empty());
        list::join_with(
            sections.map(|(kind, lines)| {
                cat!("Preset ", kind, " variables:\n\n", without_passwords(&list::join_with(lines, "")), "\n")
            }),
            "",
        )
    }
}

impl Reporting {
    fn complete_from(&mut self, preset: &Preset) {
        let options = CATEGORIES.iter().flat_map(|&(name, category)| {
            let option = |group, is_error| {
                Some(WarningOption::new(category, is_error, preset.truth(&format!("/{group}/{name}"))?))
            };
            [option("warnings", false), option("errors", true)]
        });
        self.warnings.splice(..0, options.flatten());
        let is_on = |pointer| preset.truth(pointer) == Some(true);
        self.checks_system_files |= is_on("/warnings/systemVars");
        self.shows_callers |= is_on("/debug/output");
        self.keeps_probes |= is_on("/debug/tryCompile");
        self.searches.everything |= is_on("/debug/find");
        let (mode, sources) = (preset.field("/trace/mode"), preset.texts("/trace/source"));
        if mode == "on"
            || mode == "expand"
            || preset.has("/trace/format")
            || preset.has("/trace/redirect")
            || !sources.is_empty()
        {
            let trace = self.trace.get_or_insert_default();
            trace.expands |= mode == "expand";
            trace.is_json |= preset.field("/trace/format") == "json-v1";
            trace.sources.extend(sources);
            fill(&mut trace.file, preset.text("/trace/redirect"));
        }
    }
}

impl Build {
    pub fn complete_from(&mut self, preset: &Preset) {
        if self.binary_dir.is_empty() {
            self.binary_dir = preset.binary_dir.clone().unwrap_or_default();
        }
        fill(&mut self.jobs, preset.text("/jobs").map(|count| if count == "0" { Value::EMPTY } else { count }));
        fill(&mut self.configuration, preset.text("/configuration"));
        self.clean_first |= preset.truth("/cleanFirst") == Some(true);
        self.verbose |= preset.truth("/verbose") == Some(true);
        for (given, pointer) in [(&mut self.targets, "/targets"), (&mut self.native_options, "/nativeToolOptions")] {
            if given.is_empty() {
                *given = preset.texts(pointer);
            }
        }
    }
}
