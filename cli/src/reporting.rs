//! The options that choose what a run reports.

use engine::host::Stream;
use engine::{Action, Host, LogLevel, Reporting, Value, WarningOption};
use model::{Category, cat};

use crate::words::Words;

/// Older options, with the `-W` option that each stands for.
const OLDER: [(&str, &str, &str); 6] = [
    ("-Wdev", "dev", "author"),
    ("-Wno-dev", "no-dev", "no-author"),
    ("-Werror=dev", "error=dev", "error=author"),
    ("-Wno-error=dev", "no-error=dev", "no-error=author"),
    ("--warn-uninitialized", "--warn-uninitialized", "uninitialized"),
    ("--no-warn-unused-cli", "--no-warn-unused-cli", "no-unused-cli"),
];

#[derive(Default)]
pub struct Options {
    reporting: Reporting,
    profiling_format: Option<Value>,
}

impl Options {
    /// Takes the next option if it is one of these.
    pub fn read(&mut self, words: &mut Words, host: &dyn Host) -> Result<bool, Value> {
        let reporting = &mut self.reporting;
        if let Some((_, old, new)) = OLDER.iter().find(|(option, ..)| words.flag(&[option])) {
            host.print(Stream::Error, &cat!("The ", old, " option is deprecated.  Use -W", new, " instead.\n"));
            reporting.warnings.push(warning(new.as_bytes())?);
        } else if let Some(name) = words.optional_value(&["-W"]) {
            reporting.warnings.push(warning(&name.ok_or("-W must be followed with [no-]<name>.")?)?);
        } else if words.flag(&["--debug-trycompile"]) {
            host.print(Stream::Output, b"debug trycompile on\n");
            reporting.keeps_probes = true;
        } else if words.flag(&["--log-context"]) {
            reporting.log_context = true;
        } else if words.flag(&["--check-system-vars"]) {
            host.print(
                Stream::Output,
                b"Also check system files when warning about unused and uninitialized variables.\n",
            );
            reporting.checks_system_files = true;
        } else if let Some(format) = words.value(&["--profiling-format"])? {
            self.profiling_format = Some(format);
        } else if let Some(file) = words.value(&["--profiling-output"])? {
            reporting.profile = Some(file);
        } else if !words.flag(&["--warn-unused-vars"]) {
            return Ok(self.read_level(words)? || self.read_trace(words, host)? || self.read_searches(words, host)?);
        }
        Ok(true)
    }

    fn read_level(&mut self, words: &mut Words) -> Result<bool, Value> {
        for option in ["--log-level", "--loglevel"] {
            if let Some(name) = words.optional_value(&[option]) {
                let level = name.and_then(|name| LogLevel::parse(&name));
                self.reporting.log_level = Some(level.ok_or_else(|| cat!("Invalid level specified for ", option))?);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_searches(&mut self, words: &mut Words, host: &dyn Host) -> Result<bool, Value> {
        let searches = &mut self.reporting.searches;
        let listed = |names: &Value| names.split(|&byte| byte == b',').map(Value::new).collect::<Vec<_>>();
        let subject = if words.flag(&["--debug-find"]) {
            searches.everything = true;
            "".into()
        } else if let Some(names) = words.value(&["--debug-find-pkg"])? {
            searches.packages.extend(listed(&names));
            cat!(" for package(s) ", model::list::join_with(listed(&names), " "))
        } else if let Some(names) = words.value(&["--debug-find-var"])? {
            searches.variables.extend(listed(&names));
            cat!(" for variable(s) ", model::list::join_with(listed(&names), " "))
        } else {
            return Ok(false);
        };
        host.print(Stream::Output, &cat!("Running with debug output on for the 'find' commands", subject, ".\n"));
        Ok(true)
    }

    fn read_trace(&mut self, words: &mut Words, host: &dyn Host) -> Result<bool, Value> {
        let mut trace = self.reporting.trace.clone().unwrap_or_default();
        let manner = if words.flag(&["--trace"]) {
            trace.expands = false;
            "."
        } else if words.flag(&["--trace-expand"]) {
            trace.expands = true;
            ", but with variables expanded."
        } else if let Some(format) = words.value(&["--trace-format"])? {
            if format != "human" && format != "json-v1" {
                return Err("Invalid format specified for --trace-format. Valid formats are human, json-v1.".into());
            }
            trace.is_json = format != "human";
            " and sets the trace output format."
        } else if let Some(files) = words.value(&["--trace-source"])? {
            trace.sources.extend(files.elements());
            ", but output only lines of a specified file. Multiple options are allowed."
        } else if let Some(file) = words.value(&["--trace-redirect"])? {
            trace.file = Some(file);
            " and redirect trace output to a file instead of stderr."
        } else {
            return Ok(false);
        };
        host.print(Stream::Output, &cat!("Put cmake in trace mode", manner, "\n"));
        self.reporting.trace = Some(trace);
        Ok(true)
    }

    pub fn finish(self) -> Result<Reporting, Value> {
        match (self.profiling_format, &self.reporting.profile) {
            (Some(_), None) => Err("--profiling-format specified but no --profiling-output!".into()),
            (format, Some(_)) if format.as_ref().is_none_or(|format| format != "google-trace") => {
                Err("Invalid format specified for --profiling-format".into())
            }
            _ => Ok(self.reporting),
        }
    }
}

/// Reads what follows `-W`.
fn warning(text: &[u8]) -> Result<WarningOption, Value> {
    let (is_negated, text) = text.strip_prefix(b"no-").map_or((false, text), |rest| (true, rest));
    let (is_error, name) = text.strip_prefix(b"error=").map_or((false, text), |rest| (true, rest));
    let category = Category::ALL.into_iter().find(|category| category.name().as_bytes() == name);
    let category = category.ok_or_else(|| match name {
        [] => "No warning name provided.".into(),
        _ => cat!("The warning category \"", name, "\" is not known."),
    })?;
    Ok(match (is_negated, is_error) {
        (false, false) => WarningOption::AtLeast(category, Action::Warn),
        (false, true) => WarningOption::AtLeast(category, Action::SendError),
        (true, false) => WarningOption::AtMost(category, Action::Ignore),
        (true, true) => WarningOption::AtMost(category, Action::Warn),
    })
}
