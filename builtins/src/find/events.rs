//! The entries of searches in `CMakeConfigureLog.yaml`.

use interpreter::Mode;
use interpreter::prelude::*;

use super::locations::{Origin, Switches};

/// Whether a search is logged when its outcome is new, though nobody asked for an account.
pub fn logs_changes(cx: &Context) -> bool {
    cx.mode != Mode::Script && !cx.is_on("CMAKE_FIND_DEBUG_MODE_NO_IMPLICIT_CONFIGURE_LOG")
}

/// The origins that an event reports for any search, and their names there.
pub const SETTINGS: [(&str, Origin); 5] = [
    ("CMAKE_FIND_USE_CMAKE_PATH", Origin::CMakeVariable),
    ("CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH", Origin::CMakeEnvironment),
    ("CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH", Origin::SystemEnvironment),
    ("CMAKE_FIND_USE_CMAKE_SYSTEM_PATH", Origin::Platform),
    ("CMAKE_FIND_USE_INSTALL_PREFIX", Origin::InstallPrefix),
];

/// The fields of an event, as YAML.
#[derive(Default)]
pub struct Event {
    text: Vec<u8>,
    depth: usize,
}

impl Event {
    fn start_line(&mut self, parts: [&str; 2]) {
        self.text.resize(self.text.len() + 4 + 2 * self.depth, b' ');
        put!(self.text, parts[0], parts[1]);
    }

    fn end_with_string(&mut self, value: &[u8]) {
        // Nearly every string is a plain path, and there are thousands.
        if value.iter().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
            put!(self.text, " \"", value, "\"\n");
        } else {
            put!(self.text, " ", crate::script::json_string(&value.into()), "\n");
        }
    }

    pub fn string(&mut self, key: &str, value: impl AsRef<[u8]>) {
        self.start_line([key, ":"]);
        self.end_with_string(value.as_ref());
    }

    /// A value without quotes.
    pub fn word(&mut self, key: &str, word: &str) {
        self.start_line([key, ": "]);
        put!(self.text, word, "\n");
    }

    pub fn flag(&mut self, key: &str, truth: bool) {
        self.word(key, if truth { "true" } else { "false" });
    }

    pub fn mapping(&mut self, key: &str, fill: impl FnOnce(&mut Event)) {
        self.start_line([key, if key == "-" { "\n" } else { ":\n" }]);
        self.depth += 1;
        fill(self);
        self.depth -= 1;
    }

    /// A sequence, left out when it is empty.
    fn sequence<T>(&mut self, key: &str, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Event, T)) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.mapping(key, |event| items.for_each(|item| write(event, item)));
        }
    }

    pub fn strings<T: AsRef<[u8]>>(&mut self, key: &str, items: impl IntoIterator<Item = T>) {
        self.sequence(key, items, |event, item| {
            event.start_line(["-", ""]);
            event.end_with_string(item.as_ref());
        });
    }

    pub fn mappings<T>(&mut self, key: &str, items: impl IntoIterator<Item = T>, fill: impl Fn(&mut Event, T)) {
        self.sequence(key, items, |event, item| event.mapping("-", |event| fill(event, item)));
    }

    pub fn settings(&mut self, cx: &Context, switches: &Switches, origins: &[(&str, Origin)]) {
        origins.iter().for_each(|&(name, origin)| self.flag(name, switches.leaves_on(cx, origin)));
    }

    /// Adds what steered the search, and writes the event. `subject` is `INCLUDE`, `LIBRARY`, `PROGRAM` or `PACKAGE`.
    pub fn finish(mut self, cx: &mut Context, kind: &str, subject: &str, further_variable: Option<&str>) {
        let roots = super::package::roots_by_search(cx);
        self.mapping("search_context", |event| {
            event.mappings("package_stack", roots, |event, roots| event.strings("package_paths", roots));
            let own = [format!("CMAKE_{subject}_PATH"), format!("CMAKE_SYSTEM_{subject}_PATH")];
            let variable = |event: &mut Event, name: &str| event.strings(name, cx.elements(name));
            let paths = [&own[0], "CMAKE_PREFIX_PATH"];
            paths.iter().for_each(|name| variable(event, name));
            for name in paths.into_iter().chain(["PATH"]) {
                let entries = cx.env(name).into_iter().flat_map(|value| value.split_str(":"));
                event.strings(&format!("ENV{{{name}}}"), entries.filter(|entry| !entry.is_empty()));
            }
            for name in ["CMAKE_INSTALL_PREFIX", "CMAKE_STAGING_PREFIX", "CMAKE_SYSROOT"] {
                cx.non_empty(name).into_iter().for_each(|value| event.string(name, value));
            }
            let lists = ["CMAKE_FIND_ROOT_PATH", "CMAKE_IGNORE_PATH", "CMAKE_IGNORE_PREFIX_PATH"];
            let lists = ["CMAKE_SYSTEM_PREFIX_PATH", &own[1]].into_iter().chain(lists).chain(further_variable);
            lists.for_each(|name| variable(event, name));
        });
        // A log that cannot be written changes no answer, and the build files' writer will report the folder.
        crate::script::log_event(cx, kind, &self.text).ok();
    }
}
