//! Notes what an evaluation does with variables, and which of its values and errors rest on a guess.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use interpreter::host::DryHost;
use interpreter::{Access, Context, Invocation, Observer};
use model::{Backtrace, ByteSlice, Diagnostic, DirectoryId, OrderedMap, Severity, Symbol, Value, cat, path};
use rustc_hash::{FxHashMap, FxHashSet};
use toolchain::probe::Prober;

use super::Analysis;

/// An unfinished loop must not keep an editor busy. The largest projects run a few million.
const MOST_COMMANDS: usize = 50_000_000;
const MOST_SAMPLES: usize = 8;
const MOST_ASSIGNMENTS: usize = 1000;
const LONGEST_SAMPLE: usize = 4096;

/// These fail by what is on disk or by what the script has concluded, not by their arguments alone.
const CIRCUMSTANTIAL: [&str; 9] =
    ["message", "include", "add_subdirectory", "file", "configure_file", "find_", "try_", "project", "enable_"];

/// The commands that write a variable, with the position of the argument that names it and the sub-commands that do.
const WRITERS: [(&str, usize, &str); 7] = [
    ("set", 0, ""),
    ("unset", 0, ""),
    ("option", 0, ""),
    ("math", 1, ""),
    ("get_filename_component", 0, ""),
    ("list", 1, "APPEND PREPEND INSERT REMOVE_ITEM REMOVE_AT REMOVE_DUPLICATES FILTER POP_BACK POP_FRONT"),
    ("string", 1, "APPEND PREPEND CONCAT"),
];

/// The variable that a command would write, where its text alone tells.
fn written_by<'a>(name: &[u8], arguments: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
    let &(_, position, forms) = WRITERS.iter().find(|(known, ..)| name.eq_ignore_ascii_case(known.as_bytes()))?;
    let mut arguments = arguments.peekable();
    let is_form = |first: &&[u8]| forms.is_empty() || forms.split(' ').any(|form| form.as_bytes() == *first);
    arguments.peek().is_some_and(is_form).then(|| arguments.nth(position))?
}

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
    pub guessed: FxHashSet<Symbol>,
    pub findings: Vec<Finding>,
}

/// A block or a call that is running.
struct Region {
    depth: usize,
    /// Whether a guess has led here.
    is_guessed: bool,
    /// Whether its own condition has read one.
    is_undecided: bool,
}

/// The command that is running.
#[derive(Default)]
struct Current {
    depth: usize,
    /// Its arguments decide what the rest of its block does.
    decides: bool,
    is_circumstantial: bool,
    has_read_guess: bool,
    /// A guess may have skipped the code that would have set it.
    has_read_nothing: bool,
    guesses_before: usize,
}

pub(super) struct Recorder {
    facts: Rc<RefCell<Facts>>,
    prober: Prober,
    host: Arc<DryHost>,
    bundled: Value,
    sampled: Vec<Value>,
    followed: Vec<Symbol>,
    file: Value,
    /// The last command outside the bundled modules, and whether its file is sampled.
    site: (Site, bool),
    is_bundled: bool,
    regions: Vec<Region>,
    current: Current,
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
        let (file, site, regions, current) = Default::default();
        Recorder {
            facts,
            prober,
            host,
            bundled,
            sampled,
            followed,
            file,
            site,
            is_bundled: false,
            regions,
            current,
            count: 0,
        }
    }

    fn guesses(&self) -> usize {
        self.prober.guesses() + self.host.withheld()
    }

    fn is_led_by_guess(&self) -> bool {
        self.regions.last().is_some_and(|region| region.is_guessed)
    }

    fn rests_on_guess(&self) -> bool {
        self.is_led_by_guess() || self.current.has_read_guess || self.guesses() != self.current.guesses_before
    }

    fn follow_control(&mut self, cx: &mut Context, call: Invocation) {
        let (name, depth) = (call.name(), cx.depth());
        let is_guessed = self.is_led_by_guess() || self.current.has_read_guess;
        if let Some(region) = self.regions.last_mut().filter(|_| self.current.decides) {
            region.is_guessed = is_guessed;
            region.is_undecided |= self.current.has_read_guess;
        }
        if depth > self.current.depth {
            self.regions.push(Region { depth, is_guessed, is_undecided: false });
        }
        while self.regions.pop_if(|region| region.depth > depth).is_some() {}
        let is = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
        let opens = is(&["if", "foreach", "while"]);
        if opens {
            self.regions.push(Region { depth, is_guessed: self.is_led_by_guess(), is_undecided: false });
        } else if is(&["endif", "endforeach", "endwhile"])
            && self.regions.pop().is_some_and(|region| region.is_undecided)
        {
            // A real configure may run what the guess has skipped.
            let names = call.enclosed().filter_map(|(name, arguments)| written_by(name, arguments));
            self.facts.borrow_mut().guessed.extend(names.map(|name| cx.symbol(name)));
        }
        let starts =
            |start: &&str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()));
        let (decides, is_circumstantial) = (opens || is(&["elseif"]), CIRCUMSTANTIAL.iter().any(starts));
        self.current =
            Current { depth, decides, is_circumstantial, guesses_before: self.guesses(), ..Current::default() };
    }

    fn note(&mut self, cx: &mut Context, name: Symbol, is_written: bool, value: &dyn Fn(&Context) -> Option<Value>) {
        let (site, is_sampled) = self.site;
        let mut facts = self.facts.borrow_mut();
        let is_guessed = if is_written { self.rests_on_guess() } else { facts.guessed.contains(&name) };
        match (is_written, is_guessed) {
            (true, true) => drop(facts.guessed.insert(name)),
            (true, false) => drop(facts.guessed.remove(&name)),
            (false, _) => {
                self.current.has_read_guess |= is_guessed;
                self.current.has_read_nothing |= cx.get_symbol(name).is_none_or(|value| value.is_empty());
            }
        }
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

    /// Whether a real configure would raise the same, whatever the checks and programs said.
    fn is_certain(&self, cx: &Context, diagnostic: &Diagnostic, facts: &Facts) -> bool {
        let has_failed = facts.findings.iter().any(|earlier| earlier.diagnostic.severity == Severity::Error);
        if self.guesses() == 0 && !has_failed {
            return true;
        }
        if let Some(name) = diagnostic.text.strip_prefix(b"Unknown CMake command \"") {
            // What is close to a known name is a slip. Anything else may come from a file that was not fetched.
            let name = name.split_str("\"").next().unwrap_or_default();
            return interpreter::nearest(
                name,
                cx.builtins().filter(|it| !it.name.starts_with("check_")).map(|it| it.name.into()),
            )
            .is_some();
        }
        let is_generating = cx.depth() == 0;
        let is_about_absence = diagnostic.text.lower().contains_str("target");
        let Current { is_circumstantial, has_read_nothing, .. } = self.current;
        !(is_generating
            || is_about_absence
            || is_circumstantial
            || has_read_nothing
            || self.is_bundled
            || self.rests_on_guess())
    }
}

impl Observer for Recorder {
    fn before(&mut self, cx: &mut Context, call: Invocation) {
        self.follow_control(cx, call);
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
        self.count += 1;
        if self.count == MOST_COMMANDS {
            let text = cat!("Evaluation was given up after ", MOST_COMMANDS, " commands. Does this loop end?");
            let diagnostic = Diagnostic::warning(&cx.backtrace(), text);
            self.facts.borrow_mut().findings.push(Finding { diagnostic, hint: None, is_doubtful: true });
            cx.is_cancelled = Arc::new(true.into());
        }
    }

    fn accessed(&mut self, cx: &mut Context, name: Symbol, access: Access) {
        let is_written = matches!(access, Access::Modified | Access::Removed);
        self.note(cx, name, is_written, &|cx| cx.get_symbol(name).cloned());
    }

    fn assigned_above(&mut self, cx: &mut Context, name: Symbol, value: Option<&Value>) {
        self.note(cx, name, true, &|_| value.cloned());
    }

    fn reported(&mut self, cx: &mut Context, diagnostic: &Diagnostic) {
        let is_doubtful = !self.is_certain(cx, diagnostic, &self.facts.borrow());
        let place = |diagnostic: &Diagnostic| diagnostic.origin.as_ref().and_then(Backtrace::top).cloned();
        let mut facts = self.facts.borrow_mut();
        let is_same =
            |other: &Finding| other.diagnostic.text == diagnostic.text && place(&other.diagnostic) == place(diagnostic);
        if diagnostic.severity == Severity::Log || !facts.findings.iter().rev().take(64).any(is_same) {
            facts.findings.push(Finding { diagnostic: diagnostic.clone(), hint: cx.hint(diagnostic), is_doubtful });
        }
    }
}
