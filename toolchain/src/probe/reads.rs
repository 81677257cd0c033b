//! Runs a task so that it shows what it reads, and lists all that its result depends on.

use interpreter::Host;
use model::depfile::prerequisites;
use model::{ByteSlice, OrderedSet, Value, cat, path};

use super::driver::{Kind, LOADER_CACHE, Survey};
use super::line::Action;
use super::site::Site;
use super::task::Task;
use super::{Environment, Watch, status_and_log};

const DEPENDENCY_FILE: &str = "rmake-reads.d";

/// What makes a source's result depend on the clock, or on a file that the assembler reads.
const VOLATILE: [&str; 6] = ["__has_embed", "__DATE__", "__TIME__", "__TIMESTAMP__", ".incbin", ".include"];

/// How tools say that the machine failed them, rather than the code.
const MISHAPS: &str = "No space left|quota exceeded|File too large|Read-only file|Permission denied|Input/output error|\
                       of memory|memory exhausted|allocate memory|bad_alloc|Too many open files|temporarily unavailable|Killed|internal compiler error|\
                       with signal|due to signal|signal terminated|cannot execute|unable to execute|\
                       error while loading shared|Interrupt|Stale file|can't create|cannot create|cannot open output|\
                       can't write|error writing|Unable to create";

/// Those after which a failure surely says nothing about the code.
const BREAKDOWNS: &str = "No space left on device|Disk quota exceeded|Input/output error|Killed signal|memory exhausted|\
                          out of memory allocating|Cannot allocate memory|File too large|File size limit exceeded";

/// How they refuse a command line before they have read anything.
const REFUSALS: &str = "unrecognized|unknown argument|unknown option|unknown warning option|unsupported option|\
                        Unknown option|bad value|invalid value|: no option |valid arguments to|is not supported|\
                        not supported for|unknown target CPU|cannot find -l|unable to find library|library not found|\
                        no such file or directory: '|linker input file not found|cannot find /|\
                        nsupported HIP gpu|nsupported CUDA gpu|nsupported gpu architecture|invalid target ID";

fn mentions(log: &[u8], phrases: &str) -> bool {
    phrases.split('|').any(|phrase| log.contains_str(phrase))
}

/// The line of a log that tells of a full disk or the like.
pub fn breakdown(log: &[u8]) -> Option<&[u8]> {
    log.lines().find(|line| !line.starts_with(b" ") && !line.starts_with(b"[") && mentions(line, BREAKDOWNS))
}

pub(super) fn is_refusal(log: &[u8]) -> bool {
    // A message with a line number comes from a file that was read, whatever it says.
    let is_numbered = |line: &[u8]| {
        let mut fields = line.split(|byte| b":()".contains(byte)).skip(1);
        fields.next().is_some_and(|field| !field.is_empty() && field.iter().all(u8::is_ascii_digit))
    };
    mentions(log, REFUSALS) && !log.lines().any(is_numbered)
}

pub(super) fn has_mishap(log: &[u8]) -> bool {
    // An indented line quotes a source or a command.
    log.lines().any(|line| !line.starts_with(b" ") && mentions(line, MISHAPS))
}

/// Whether mishaps would be told in words that are known here.
pub(super) fn speaks_english(environment: &Environment) -> bool {
    let value = |name: &str| environment.get(name.as_bytes()).filter(|value| !value.is_empty());
    let is_plain = |locale: &Value| locale == "C" || locale == "POSIX" || locale.starts_with(b"C.");
    let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(value);
    locale.is_none_or(|locale| is_plain(locale) || value("LANGUAGE").unwrap_or(locale).starts_with(b"en"))
}

pub(super) struct Run {
    pub status: Option<i32>,
    pub log: Vec<u8>,
    /// `None` when the tool did not say.
    reads: Option<Vec<Value>>,
}

pub(super) struct Tracker<'a> {
    pub host: &'a dyn Host,
    pub task: &'a Task,
    pub site: &'a Site<'a>,
}

impl Tracker<'_> {
    fn is_fortran(&self) -> bool {
        self.task.line.language.as_ref().is_some_and(|language| language.starts_with(b"f"))
    }

    fn run_with(&self, options: &[&str]) -> Run {
        let (site, mut run) = (self.site, Run { status: Some(0), log: Vec::new(), reads: None });
        for words in &self.task.commands {
            let words = words.iter().map(|word| site.actual.restore(&site.nominal.portable(word)));
            let words = words.chain(options.iter().map(|option| Value::from(*option))).collect();
            let (status, log) = status_and_log(self.host, &site.job.environment, &site.actual.folder, words);
            run.log.extend(log);
            run.status = status;
            if status != Some(0) {
                break;
            }
        }
        let file = path::join(&site.actual.folder, DEPENDENCY_FILE);
        if let Some(rules) = (!options.is_empty()).then(|| self.host.read(&file).ok()).flatten() {
            run.reads = Some(prerequisites(&rules).into_iter().map(Value::from).collect());
            self.host.remove_file(&file).ok();
        }
        run
    }

    pub fn run(&self) -> Run {
        match self.task.line.action {
            Action::Compile if !self.is_fortran() => {
                let mut run = self.run_with(&["-MD", "-MF", DEPENDENCY_FILE]);
                if run.reads.is_none() && self.task.driver.kind != Kind::Nvcc {
                    // A missing header ends a compiler before it writes the file.
                    run.reads = self.run_with(&["-M", "-MG", "-MF", DEPENDENCY_FILE]).reads;
                }
                run
            }
            Action::Link if self.task.driver.kind != Kind::Nvcc => {
                let option = format!("--dependency-file={DEPENDENCY_FILE}");
                let run = self.run_with(&[&format!("-Wl,{option}")]);
                let is_objection = |line: &[u8]| {
                    line.contains_str(&option) && !line.contains_str(" -o ") && !line.starts_with(b"COLLECT")
                };
                if run.status != Some(0) && run.log.lines().any(is_objection) { self.run_with(&[]) } else { run }
            }
            Action::Link => self.run_with(&[]),
            _ => Run { reads: Some(Vec::new()), ..self.run_with(&[]) },
        }
    }

    /// All that the result depends on beside the key, by actual paths. `None` when it must not be kept.
    pub fn watches(&self, run: &Run, survey: &Survey) -> Option<OrderedSet<Watch>> {
        let (line, site) = (&self.task.line, self.site);
        let has_failed = run.status.filter(|status| [0, 1, 2, 255].contains(status))? != 0;
        if has_failed && (run.log.is_empty() || has_mishap(&run.log)) {
            return None;
        }
        // The linker sought what a library needs on that library's run path, which no command line shows.
        if line.action == Action::Link && run.log.contains_str(", needed by ") {
            return None;
        }
        let reads = run.reads.as_deref().or((has_failed && is_refusal(&run.log)).then_some(&[]))?;
        let full =
            |name: &Value| if path::is_absolute(name) { name.clone() } else { path::join(&site.actual.folder, name) };
        let named = |names: &[Value]| names.iter().map(|name| site.actual_path(name)).collect::<Vec<_>>();
        let reads: OrderedSet<Value> = reads.iter().map(full).chain(named(&line.sources)).collect();
        let mut watches: OrderedSet<Watch> = survey.tools.iter().cloned().collect();
        let helpers = self.task.driver.helpers.iter().cloned().chain([LOADER_CACHE.into()]);
        watches.extend(helpers.chain(named(&line.files)).chain(reads.iter().cloned()).map(Watch::Entry));
        if line.action == Action::Compile {
            let folders = [&survey.headers[..], &named(&line.header_folders)].concat();
            // Configuring fills the build folder, so only the names that matter are watched there.
            let (own, others): (Vec<_>, Vec<_>) = folders.iter().cloned().partition(|it| site.actual.occur_in(it));
            let names = (!own.is_empty()).then(|| self.names_sought(&reads)).flatten();
            let sought = names.iter().flatten().flat_map(|name| own.iter().map(move |folder| path::join(folder, name)));
            let whole = if names.is_some() { &others } else { &folders };
            watches.extend(whole.iter().cloned().chain(sought).map(Watch::Entry));
            watches.extend(self.outermost(whole).map(Watch::Tree));
            let is_among =
                |file: &[u8], folders: &[Value]| folders.iter().any(|folder| path::within(file, folder).is_some());
            for file in reads.iter().filter(|file| !is_among(file, &survey.headers)) {
                self.scan(file, is_among(file, &folders), &mut watches)?;
            }
        } else if line.action == Action::Link {
            let folders = [&survey.libraries[..], &named(&line.library_folders)].concat();
            if run.reads.is_none() {
                let files = |name: &Value| [cat!("lib", name, ".so"), cat!("lib", name, ".a"), name[1..].into()];
                let names: Vec<Value> = line.libraries.iter().filter(|name| !name.is_empty()).flat_map(files).collect();
                let candidates = folders.iter().flat_map(|folder| names.iter().map(|name| path::join(folder, name)));
                watches.extend(candidates.filter(|file| self.host.link_metadata(file).is_ok()).map(Watch::Entry));
            }
            watches.extend(folders.into_iter().map(Watch::Entry));
        }
        // The probe's folder is not there when the result is looked up, so no path can lead through it.
        let leaves_folder =
            |watch: &Watch| path::within(watch.path(), &site.actual.folder).is_some_and(|rest| rest.contains_str(".."));
        (!watches.iter().any(leaves_folder)).then_some(watches)
    }

    /// Every header name that a compile may have looked for, unless a macro or an option supplies one.
    fn names_sought(&self, reads: &OrderedSet<Value>) -> Option<OrderedSet<Value>> {
        let is_forcing = |word: &Value| word.starts_with(b"-include") || word.starts_with(b"-imacros");
        let is_plain = self.task.driver.kind == Kind::Compiler
            && self.task.line.language.as_ref().is_some_and(|it| it == "c" || it == "c++");
        (is_plain && !self.task.commands.iter().flatten().any(is_forcing)).then_some(())?;
        // GCC includes this one by itself.
        let mut names = OrderedSet::from_iter([Value::from("stdc-predef.h")]);
        for text in reads.iter().filter_map(|file| self.host.read(file).ok()) {
            operands(&text).try_for_each(|operand| operand.map(|(name, _)| _ = names.insert(name.into())))?;
        }
        names.retain(|name| !name.is_empty() && !name.starts_with(b"/"));
        Some(names)
    }

    /// The folders that exist and lie in no other.
    fn outermost(&self, folders: &[Value]) -> impl Iterator<Item = Value> {
        let is_own = |folder: &Value| self.site.actual.occur_in(folder);
        let resolve =
            |folder: &Value| if is_own(folder) { Some(folder.clone()) } else { self.host.canonicalize(folder).ok() };
        let real: OrderedSet<Value> = folders.iter().filter_map(resolve).collect();
        let is_inner =
            |folder: &Value| real.iter().any(|outer| outer != folder && path::within(folder, outer).is_some());
        real.iter().filter(|folder| !is_inner(folder)).cloned().collect::<Vec<_>>().into_iter()
    }

    /// Looks through a file of the project's for what it may read that no dependency file shows.
    fn scan(&self, file: &Value, is_watched: bool, watches: &mut OrderedSet<Watch>) -> Option<()> {
        let Ok(text) = self.host.read(file) else { return Some(()) };
        if VOLATILE.iter().any(|word| text.contains_str(word)) {
            return None;
        }
        if self.is_fortran() {
            // A module is also a second output, which a later step of the probe may need.
            let is_reading = |word: &[u8]| {
                ["use", "include", "module", "submodule"]
                    .iter()
                    .any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
            };
            return (!text.split(|byte| !byte.is_ascii_alphabetic()).any(is_reading)).then_some(());
        }
        let folder = path::parent(file);
        for operand in operands(&text) {
            watches.extend(match operand {
                Some((name, _)) if name.starts_with(b"/") => Some(Watch::Entry(name.into())),
                Some((name, is_quoted)) => is_quoted.then(|| Watch::Entry(path::join(folder, name))),
                // A macro can name any file beside this one.
                None => (!is_watched && self.site.held(&self.site.actual.portable(file)).is_none())
                    .then(|| Watch::Tree(folder.into())),
            });
        }
        Some(())
    }
}

/// What each `#include` and `__has_include` names, and whether in quotes. `None` where a macro gives the name.
fn operands(text: &[u8]) -> impl Iterator<Item = Option<(&[u8], bool)>> {
    text.find_iter("include").filter_map(|start| {
        let (before, after) = (text[..start].trim_ascii_end(), &text[start + "include".len()..]);
        let after = after.strip_prefix(b"_next").unwrap_or(after).trim_ascii_start();
        let operand = match after.strip_prefix(b"(") {
            Some(inside) if before.ends_with(b"__has_") => inside.trim_ascii_start(),
            None if before.ends_with(b"#") => after,
            _ => return None,
        };
        let name = || operand[1..].split(|byte| b"\">\n".contains(byte)).next().unwrap_or_default();
        Some(operand.first().filter(|opener| b"\"<".contains(opener)).map(|&opener| (name(), opener == b'"')))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_in_a_header_is_no_refusal_of_the_command_line() {
        assert!(is_refusal(b"cc: error: unrecognized command-line option '-fnone'\n"));
        assert!(!is_refusal(b"/cuda/host_config.h:143:2: error: #error this compiler is not supported\n"));
        assert!(!is_refusal(b"x.cuh(12): error: unrecognized token\n"));
    }
}
