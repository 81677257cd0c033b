//! Follows which values and diagnostics rest on a guess: the result of a check or a program that was not run.

use std::sync::Arc;

use interpreter::host::DryHost;
use interpreter::{Code, Context};
use model::{ByteSlice, Diagnostic, Severity, Symbol, Value};
use toolchain::probe::Prober;

use super::guessed::Guessed;
use super::skipped::Skipped;
use super::subjects::{expanded, is_among, others_read, others_written};

/// These fail by what is on disk or by what the script has concluded, not by their arguments alone.
const CIRCUMSTANTIAL: &str = "message include* add_subdirectory file configure_file find_* try_* project enable_*";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Call,
    Branch,
    Loop,
}

/// A block or a call that is running.
struct Region {
    kind: Kind,
    depth: usize,
    /// Whether a guess has led here.
    is_guessed: bool,
    /// Whether a guess decides which of its commands run.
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
    /// What it writes beside variables.
    others: Vec<Value>,
}

pub struct Doubt {
    prober: Prober,
    host: Arc<DryHost>,
    regions: Vec<Region>,
    current: Current,
    skipped: Skipped,
    has_failed: bool,
}

impl Doubt {
    pub fn new(prober: Prober, host: Arc<DryHost>) -> Doubt {
        let (regions, current, skipped) = Default::default();
        Doubt { prober, host, regions, current, skipped, has_failed: false }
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

    /// A command is about to run. Returns how many others had to be looked at.
    pub fn before(&mut self, cx: &mut Context, name: &[u8], guessed: &mut Guessed) -> usize {
        self.finish_command(cx, guessed);
        let (depth, is_guessed) = (cx.depth(), self.is_led_by_guess());
        let opened = [("if", Kind::Branch), ("foreach while", Kind::Loop)].into_iter().find(|it| is_among(name, it.0));
        self.regions.extend(opened.map(|(_, kind)| Region { kind, depth, is_guessed, is_undecided: false }));
        self.current = Current {
            depth,
            decides: opened.is_some() || is_among(name, "elseif"),
            is_circumstantial: is_among(name, CIRCUMSTANTIAL),
            guesses_before: self.guesses(),
            ..Current::default()
        };
        let closed = is_among(name, "endif endforeach endwhile").then(|| self.regions.pop()).flatten();
        let Some(code) = cx.running() else { return 0 };
        // A real configure may run what a guess skips.
        if closed.is_some_and(|region| region.is_undecided) {
            self.skipped.add_writes(cx, &code.enclosed(), guessed);
            self.follow_jumps(&code.enclosed());
        } else if is_among(name, "return") && self.own_regions().any(|region| region.is_undecided) {
            self.skipped.add_writes(cx, &code.remaining(), guessed);
        }
        // Before the first guess nothing is in doubt but what this command itself asks for.
        if self.guesses() > 0 || is_among(name, "execute_process file") {
            self.follow_others(cx, &code, guessed);
        }
        std::mem::take(&mut self.skipped.work)
    }

    /// Draws the conclusions from the last command, and enters or leaves calls and scopes.
    fn finish_command(&mut self, cx: &Context, guessed: &mut Guessed) {
        if !self.current.others.is_empty() && self.rests_on_guess() {
            guessed.others.extend(self.current.others.drain(..));
        }
        let (depth, is_guessed) = (cx.depth(), self.is_led_by_guess() || self.current.has_read_guess);
        if let Some(region) = self.regions.last_mut().filter(|_| self.current.decides) {
            region.is_guessed = is_guessed;
            region.is_undecided |= self.current.has_read_guess;
        }
        if depth > self.current.depth {
            self.regions.push(Region { kind: Kind::Call, depth, is_guessed, is_undecided: false });
        }
        while self.regions.pop_if(|region| region.depth > depth).is_some() {}
        guessed.enter(cx.scope_depth());
    }

    /// The running function or file and its blocks, innermost first.
    fn own_regions(&mut self) -> impl Iterator<Item = &mut Region> {
        let depth = self.current.depth;
        self.regions.iter_mut().rev().take_while(move |region| region.depth == depth)
    }

    /// What a jump in an undecided block would leave out is undecided too.
    fn follow_jumps(&mut self, block: &Code) {
        let has = |jumps: &str| block.commands().any(|(name, _)| is_among(name, jumps));
        let (returns, leaves_loop) = (has("return"), has("break continue"));
        let loop_position = self.own_regions().position(|region| region.kind == Kind::Loop).filter(|_| leaves_loop);
        let count = if returns { usize::MAX } else { loop_position.map_or(0, |position| position + 1) };
        for region in self.own_regions().take(count) {
            (region.is_guessed, region.is_undecided) = (true, true);
        }
    }

    fn follow_others(&mut self, cx: &Context, command: &Code, guessed: &Guessed) {
        for (name, words) in command.commands() {
            let spelled = |word: &[u8]| expanded(cx, command, word);
            self.current.others = others_written(name, &words).into_iter().map(spelled).collect();
            self.current.has_read_guess =
                others_read(name, &words).into_iter().any(|word| guessed.has_other(&spelled(word)));
        }
    }

    /// Notes a read, and tells whether its value is guessed.
    pub fn read(&mut self, cx: &Context, name: Symbol, guessed: &Guessed) -> bool {
        let value = cx.get_symbol(name);
        let is_guessed = guessed.has_variable(cx.model.symbols.name(name), value.is_some());
        self.current.has_read_guess |= is_guessed;
        self.current.has_read_nothing |= value.is_none_or(|value| value.is_empty());
        is_guessed
    }

    /// Notes a write, and tells whether its value is guessed.
    pub fn write(&mut self, cx: &Context, name: Symbol, is_above: bool, guessed: &mut Guessed) -> bool {
        let (name, is_guessed) = (cx.model.symbols.name(name), self.rests_on_guess());
        if is_above {
            guessed.assign_above(name, is_guessed);
        } else if is_guessed && cx.get_normal(name).is_none() && cx.cached(name).is_some() {
            guessed.add_everywhere(name);
        } else {
            guessed.assign(name, is_guessed);
        }
        is_guessed
    }

    /// Notes a diagnostic, and tells whether a real configure might not raise it.
    pub fn reported(
        &mut self,
        cx: &mut Context,
        diagnostic: &Diagnostic,
        is_bundled: bool,
        guessed: &mut Guessed,
    ) -> bool {
        let is_doubtful = (self.guesses() > 0 || self.has_failed) && !self.is_certain(cx, diagnostic, is_bundled);
        if diagnostic.severity == Severity::Error {
            self.has_failed = true;
            if let Some(command) = cx.running().filter(|_| is_doubtful) {
                self.skipped.add_writes(cx, &command, guessed);
            }
        }
        is_doubtful
    }

    fn is_certain(&self, cx: &Context, diagnostic: &Diagnostic, is_bundled: bool) -> bool {
        if let Some(name) = diagnostic.text.strip_prefix(b"Unknown CMake command \"") {
            // What is close to a known name is a slip. Anything else may come from a file that was not fetched.
            let name = name.split_str("\"").next().unwrap_or_default();
            let known = cx.builtins().filter(|it| !it.name.starts_with("check_")).map(|it| it.name.into());
            return interpreter::nearest(name, known).is_some();
        }
        let is_generating = cx.depth() == 0;
        let is_about_absence = diagnostic.text.lower().contains_str("target");
        let Current { is_circumstantial, has_read_nothing, .. } = self.current;
        !(is_generating
            || is_about_absence
            || is_circumstantial
            || has_read_nothing
            || is_bundled
            || self.rests_on_guess())
    }
}
