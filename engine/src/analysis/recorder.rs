//! Notes what an evaluation does with variables, and what it reports.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use interpreter::host::DryHost;
use interpreter::{Access, Context, Invocation, Observer};
use model::{Backtrace, Diagnostic, DirectoryId, OrderedMap, Severity, Symbol, Value, cat, path};
use rustc_hash::FxHashMap;
use toolchain::probe::Prober;

use super::Analysis;
use super::doubt::Doubt;
use super::guessed::Guessed;

/// An unfinished loop must not keep an editor busy. The largest projects run a few million.
const MOST_COMMANDS: usize = 50_000_000;
const MOST_SAMPLES: usize = 8;
const MOST_ASSIGNMENTS: usize = 1000;
const LONGEST_SAMPLE: usize = 4096;

/// A value that a variable had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// `None` when it was not set.
    pub value: Option<Value>,
    /// It depends on a check or a program whose result is not known.
    pub is_guessed: bool,
    /// The command gave it this value, rather than read it.
    pub is_written: bool,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub origin: Backtrace,
    pub sample: Sample,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub hint: Option<Value>,
    /// It may come from a guess or from an earlier error, and not be raised by a real configure.
    pub is_doubtful: bool,
}

/// A file, by its position in [`Facts::files`], and the first line of a command.
pub(super) type Site = (usize, u32);

#[derive(Default)]
pub(super) struct Facts {
    /// Each file that ran, with the directory that ran it first.
    pub files: OrderedMap<Value, DirectoryId>,
    /// Whether a command wrote the variable, or only read it.
    pub uses: FxHashMap<(Site, Symbol), bool>,
    pub samples: FxHashMap<(Site, Symbol), Vec<Sample>>,
    pub assignments: FxHashMap<Symbol, Vec<Assignment>>,
    pub guessed: Guessed,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    WriteAbove,
}

pub(super) struct Recorder {
    facts: Rc<RefCell<Facts>>,
    doubt: Doubt,
    bundled: Value,
    sampled: Vec<Value>,
    followed: Vec<Symbol>,
    file: Value,
    /// The last command outside the bundled modules, and whether its file is sampled.
    site: (Site, bool),
    is_bundled: bool,
    count: usize,
}

impl Recorder {
    pub fn new(
        cx: &mut Context,
        analysis: &Analysis,
        facts: Rc<RefCell<Facts>>,
        prober: Prober,
        host: Arc<DryHost>,
    ) -> Recorder {
        cx.shows_reads = true;
        let followed = analysis.followed_variables.iter().map(|name| cx.symbol(name)).collect();
        let (bundled, sampled) = (cx.value("CMAKE_ROOT"), analysis.sampled_files.clone());
        let (doubt, (file, site)) = (Doubt::new(prober, host), Default::default());
        Recorder { facts, doubt, bundled, sampled, followed, file, site, is_bundled: false, count: 0 }
    }

    fn note(&mut self, cx: &mut Context, name: Symbol, usage: Use, value: &dyn Fn(&Context) -> Option<Value>) {
        let ((site, is_sampled), is_written) = (self.site, usage != Use::Read);
        let mut facts = self.facts.borrow_mut();
        facts.guessed.enter(cx.scope_depth());
        let is_guessed = match usage {
            Use::Read => self.doubt.read(cx, name, &facts.guessed),
            _ => self.doubt.write(cx, name, usage == Use::WriteAbove, &mut facts.guessed),
        };
        if facts.files.is_empty() || self.is_bundled && (!is_written || cx.model.symbols.name(name).starts_with(b"_")) {
            return;
        }
        *facts.uses.entry((site, name)).or_default() |= is_written;
        // A copy, since sharing a long value would keep it from growing in place.
        let shorten = |value: &Value| {
            if value.len() > LONGEST_SAMPLE { cat!(value[..LONGEST_SAMPLE], "...") } else { Value::new(value) }
        };
        let sample = |cx: &Context| Sample { value: value(cx).as_ref().map(shorten), is_guessed, is_written };
        if let Some(samples) =
            is_sampled.then(|| facts.samples.entry((site, name)).or_default()).filter(|it| it.len() < MOST_SAMPLES)
        {
            samples.extend(Some(sample(cx)).filter(|new| !samples.contains(new)));
        }
        if is_written && self.followed.contains(&name) {
            let all = facts.assignments.entry(name).or_default();
            all.truncate(MOST_ASSIGNMENTS - 1);
            all.push(Assignment { origin: cx.backtrace(), sample: sample(cx) });
        }
    }
}

impl Observer for Recorder {
    fn before(&mut self, cx: &mut Context, call: Invocation) {
        self.count += 1 + self.doubt.before(cx, call.name(), &mut self.facts.borrow_mut().guessed);
        if !self.file.is_shared_with(call.file()) && self.file != *call.file() {
            self.file = call.file().clone();
            self.is_bundled = path::within(&self.file, &self.bundled).is_some();
            if !self.is_bundled {
                let (mut facts, file) = (self.facts.borrow_mut(), path::normalize(&self.file));
                self.site.1 = self.sampled.contains(&file);
                let entry = facts.files.entry(file);
                self.site.0.0 = entry.index();
                entry.or_insert(cx.directory_id);
            }
        }
        if !self.is_bundled {
            self.site.0.1 = call.lines().0;
        }
        if self.count >= MOST_COMMANDS {
            self.count = 0;
            let text = cat!("Evaluation was given up after ", MOST_COMMANDS, " commands. Does this loop end?");
            let diagnostic = Diagnostic::warning(&cx.backtrace(), text);
            self.facts.borrow_mut().findings.push(Finding { diagnostic, hint: None, is_doubtful: true });
            cx.is_cancelled = Arc::new(true.into());
        }
    }

    fn accessed(&mut self, cx: &mut Context, name: Symbol, access: Access) {
        let is_written = matches!(access, Access::Modified | Access::Removed);
        self.note(cx, name, if is_written { Use::Write } else { Use::Read }, &|cx| cx.get_symbol(name).cloned());
    }

    fn assigned_above(&mut self, cx: &mut Context, name: Symbol, value: Option<&Value>) {
        self.note(cx, name, Use::WriteAbove, &|_| value.cloned());
    }

    fn reported(&mut self, cx: &mut Context, diagnostic: &Diagnostic) {
        let place = |diagnostic: &Diagnostic| diagnostic.origin.as_ref().and_then(Backtrace::top).cloned();
        let mut facts = self.facts.borrow_mut();
        let is_doubtful = self.doubt.reported(cx, diagnostic, self.is_bundled, &mut facts.guessed);
        let is_same =
            |other: &Finding| other.diagnostic.text == diagnostic.text && place(&other.diagnostic) == place(diagnostic);
        if diagnostic.severity == Severity::Log || !facts.findings.iter().rev().take(64).any(is_same) {
            facts.findings.push(Finding { diagnostic: diagnostic.clone(), hint: cx.hint(diagnostic), is_doubtful });
        }
    }
}
