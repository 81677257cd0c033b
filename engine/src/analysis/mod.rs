//! Evaluating with no effects, to learn what a project or a script does.

mod doubt;
mod evaluation;
mod explain;
mod guessed;
mod recorder;
mod skipped;
mod subjects;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use builtins::ExpressionCommands;
pub use evaluation::{Evaluation, TargetSummary};
pub use explain::explain;
use interpreter::host::DryHost;
use interpreter::{Context, Host, Mode};
use model::{Value, path};
use recorder::Recorder;
pub use recorder::{Assignment, Finding, Sample};
use toolchain::probe::{Prober, Setup};

use crate::{Configure, Script, answers, session};

/// After this many errors that would stop a configure, evaluation stops too.
const MOST_RECOVERIES: usize = 100;

#[derive(Clone, Debug)]
pub enum Subject {
    /// Its build folder need not exist.
    Project(Configure),
    Script(Script),
}

/// An evaluation that writes nothing in the project, downloads nothing and starts no program. What checks and child
/// processes would give comes from the build folder and the user's cache, and is otherwise guessed and marked so.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub subject: Subject,
    /// Full paths and contents that stand in for the files on disk.
    pub buffers: Vec<(Value, Value)>,
    /// Added to the host's environment.
    pub environment: Vec<(Value, Value)>,
    /// The files in which the values of variables are kept for each line.
    pub sampled_files: Vec<Value>,
    /// The variables whose every assignment is kept with its value.
    pub followed_variables: Vec<Value>,
    /// Setting this, from any thread, ends the evaluation soon.
    pub is_cancelled: Arc<AtomicBool>,
}

impl Analysis {
    pub fn new(subject: Subject) -> Analysis {
        let (buffers, environment, sampled_files, followed_variables, is_cancelled) = Default::default();
        Analysis { subject, buffers, environment, sampled_files, followed_variables, is_cancelled }
    }

    /// Evaluates on a thread of its own, whose stack is large enough. `None` when it was cancelled.
    pub fn run(&self, host: &Arc<dyn Host>) -> Option<Evaluation> {
        let evaluation = std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(crate::STACK_SIZE);
            builder.spawn_scoped(scope, || self.evaluate(host)).ok()?.join().ok()
        });
        evaluation.filter(|_| !self.is_cancelled.load(Relaxed))
    }

    fn evaluate(&self, real: &Arc<dyn Host>) -> Evaluation {
        let here = real.current_directory();
        let binary_dir = match &self.subject {
            Subject::Project(configure) => path::absolute(configure.binary_dir.as_ref().unwrap_or(&here), &here),
            Subject::Script(_) => here.clone(),
        };
        let dry = Arc::new(
            DryHost::new(real.clone(), answers::replay(&**real, &binary_dir)).with_environment(&self.environment),
        );
        self.buffers.iter().for_each(|(file, content)| drop(dry.update(file, content, None)));
        let (mut cx, refusal) = match &self.subject {
            Subject::Project(configure) => match configure.prepare(dry.clone()) {
                Ok(cx) => (cx, None),
                Err(error) => (session::start(dry.clone(), Mode::Project, here.clone(), here), Some(error)),
            },
            Subject::Script(script) => (script.context(dry.clone()), None),
        };
        let setup = Setup { source_dir: cx.model.root().source_dir.clone(), binary_dir, ..Setup::default() };
        let prober = Prober::recalling(real.clone(), dry.clone(), setup);
        builtins::languages::probe::attach(&mut cx, prober.clone());
        let facts = Rc::new(RefCell::new(recorder::Facts::default()));
        let recorder = Recorder::new(&mut cx, self, facts.clone(), prober, dry.clone());
        cx.observe(Box::new(recorder));
        (cx.is_cancelled, cx.recoveries) = (self.is_cancelled.clone(), MOST_RECOVERIES);
        let result = match (&self.subject, refusal) {
            (_, Some(error)) => Err(error),
            (Subject::Project(_), _) => builtins::project::configure_root(&mut cx),
            (Subject::Script(script), _) => script.evaluate(&mut cx),
        };
        result.err().iter().for_each(|error| cx.report_unplaced(error));
        if cx.mode == Mode::Project && !cx.failed {
            check_generation(&mut cx, real);
        }
        Evaluation::new(cx, facts.take())
    }
}

/// Reports what generating would, and keeps none of its files.
fn check_generation(cx: &mut Context, real: &Arc<dyn Host>) {
    builtins::project::add_qt_steps(cx);
    let scratch = DryHost::new(cx.host.clone(), |_| None);
    for diagnostic in generator::generate(&cx.model, &scratch, &ExpressionCommands::new(cx), || real.system().cores) {
        cx.report(diagnostic);
    }
}
