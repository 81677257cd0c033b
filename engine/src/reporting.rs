//! What a run tells its user: the log level, warnings, traces and profiles.

use std::io::BufWriter;

use builtins::script::forms::reason;
use builtins::script::message::{LogLevel, Logging};
use interpreter::prelude::*;
use interpreter::{Action, Mode, Profile};
use model::{Category, Diagnostic};

use crate::LogFailure;
use crate::session::set_internal;

const REMEMBERED: &str = "CMAKE_DIAGNOSTIC_INIT";

#[derive(Clone, Debug, Default)]
pub struct Reporting {
    pub log_level: Option<LogLevel>,
    pub log_context: bool,
    /// Applied in order.
    pub warnings: Vec<WarningOption>,
    /// Also warns about uninitialized variables in files outside the project.
    pub checks_system_files: bool,
    pub searches: builtins::find::Debugging,
    /// Leaves the folder of each `try_compile()` in place.
    pub keeps_probes: bool,
    pub trace: Option<Trace>,
    /// The file for a profile in Google's trace format.
    pub profile: Option<Value>,
    /// The file for the diagnostics as SARIF.
    pub sarif: Option<Value>,
    /// Follows each status message with the files that are being read.
    pub shows_callers: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub expands: bool,
    pub is_json: bool,
    pub sources: Vec<Value>,
    pub file: Option<Value>,
}

/// A `-W` option, which also reaches the category's children.
#[derive(Clone, Copy, Debug)]
pub enum WarningOption {
    AtLeast(Category, Action),
    AtMost(Category, Action),
}

impl WarningOption {
    /// Turns the warnings of a category on or off, or their being errors.
    pub fn new(category: Category, is_about_errors: bool, is_on: bool) -> WarningOption {
        match (is_on, is_about_errors) {
            (true, false) => WarningOption::AtLeast(category, Action::Warn),
            (true, true) => WarningOption::AtLeast(category, Action::SendError),
            (false, false) => WarningOption::AtMost(category, Action::Ignore),
            (false, true) => WarningOption::AtMost(category, Action::Warn),
        }
    }
}

impl Reporting {
    /// Call this once the cache has the user's edits.
    pub(crate) fn apply(&self, cx: &mut Context) -> Result {
        let logging = cx.state::<Logging>();
        (logging.level, logging.shows_context, logging.shows_callers) =
            (self.log_level, self.log_context, self.shows_callers);
        *cx.state() = self.searches.clone();
        cx.checks_system_files = self.checks_system_files;
        if self.keeps_probes {
            cx.model.properties.set(builtins::languages::probe::KEEP_FOLDERS, "1");
        }
        self.set_actions(cx);
        let (host, failure) = (cx.host.clone(), cx.state::<LogFailure>().clone());
        let create = |file: &Value| {
            failure
                .create(&*host, file)
                .map_err(|error| Error::message(cat!("Error opening trace file ", file, ": ", reason(&error))))
        };
        let open_profile = |file: &Value| {
            failure
                .create(&*host, file)
                .map_err(|_| Error::message(cat!("Could not start profiling: Unable to open: ", file)))
        };
        let profile = self.profile.as_ref().map(open_profile).transpose()?.map(Profile::new);
        cx.with_tracer(|tracer| tracer.profile = profile);
        let Some(trace) = self.trace.clone() else { return Ok(()) };
        let output = trace.file.as_ref().map(create).transpose()?.map(BufWriter::new);
        cx.with_tracer(|tracer| {
            (tracer.forced, tracer.is_json, tracer.sources, tracer.output) =
                (Some(trace.expands), trace.is_json, trace.sources, output);
        });
        if trace.is_json {
            cx.write_trace(b"{\"version\":{\"major\":1,\"minor\":2}}\n");
        }
        Ok(())
    }

    /// Completes the files that describe a run. One that could not be written fails it.
    pub(crate) fn finish(&self, cx: &mut Context) {
        drop(cx.with_tracer(std::mem::take));
        if let Some(problem) = cx.state::<LogFailure>().get().cloned() {
            cx.report(Diagnostic::bare_error(problem));
        }
        crate::sarif::write(cx, self.sarif.as_ref());
    }

    /// A build folder remembers the `-W` options, and two older cache entries mirror those for deprecations.
    fn set_actions(&self, cx: &mut Context) {
        for setting in cx.elements(REMEMBERED) {
            let Some((name, action)) = setting.split_once_str("=") else { continue };
            let category = Category::ALL.into_iter().find(|category| category.identifier() == name);
            if let Some((category, action)) = category.zip(Action::parse(action)) {
                cx.change_action(category, false, |_| action);
            }
        }
        let switch = |name: &str| cx.cached(name).map(|value| text::is_on(value));
        let (warns, fails) = (switch("CMAKE_WARN_DEPRECATED"), switch("CMAKE_ERROR_DEPRECATED"));
        cx.change_action(Category::Deprecated, false, |action| match (warns, fails) {
            (_, Some(true)) => action.max(Action::SendError),
            (Some(false), _) => Action::Ignore,
            (None, None) => action,
            _ => Action::Warn,
        });
        for option in &self.warnings {
            match *option {
                WarningOption::AtLeast(category, least) => cx.change_action(category, true, |action| action.max(least)),
                WarningOption::AtMost(category, most) => cx.change_action(category, true, |action| action.min(most)),
            }
        }
        if cx.mode == Mode::Project {
            let actions = *cx.actions();
            let settings =
                Category::ALL.map(|category| cat!(category.identifier(), "=", actions[category as usize].name()));
            set_internal(cx, REMEMBERED, list::join(settings), "What each category of warning does at the start.");
            let reaches = |least| if actions[Category::Deprecated as usize] >= least { "ON" } else { "OFF" };
            set_internal(cx, "CMAKE_WARN_DEPRECATED", reaches(Action::Warn), "Mirrors -Wdeprecated.");
            set_internal(cx, "CMAKE_ERROR_DEPRECATED", reaches(Action::SendError), "Mirrors -Werror=deprecated.");
        }
    }
}
