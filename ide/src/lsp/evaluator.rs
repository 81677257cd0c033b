//! Runs evaluations one after another, away from the thread that answers requests.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use engine::analysis::{Analysis, Evaluation};
use engine::{Host, Settings};
use model::{Value, cat};

use super::Event;
use super::project::examine_compiler;

const LANGUAGES: [&str; 6] = ["C", "CXX", "CUDA", "HIP", "Fortran", "ASM"];

pub(super) struct Evaluator(Sender<(Value, Analysis)>);

/// Whether the project wants a language whose compiler is not fully known.
fn lacks(evaluation: &Evaluation, language: &str) -> bool {
    let has =
        |suffix: &str| evaluation.variable(cat!("CMAKE_", language, suffix)).is_some_and(|value| !value.is_empty());
    has("_COMPILER") && !(has("_COMPILER_ID") && (language == "ASM" || has("_IMPLICIT_LINK_DIRECTORIES")))
}

impl Evaluator {
    pub fn new(host: Arc<dyn Host>, settings: Settings, events: Sender<Event>) -> Evaluator {
        let (orders, inbox) = channel::<(Value, Analysis)>();
        std::thread::spawn(move || {
            let mut unexamined = LANGUAGES.to_vec();
            for (root, analysis) in inbox {
                while let Some(evaluation) = analysis.run(&host) {
                    let lacking: Vec<&str> =
                        unexamined.extract_if(.., |language| lacks(&evaluation, language)).collect();
                    if lacking.is_empty() {
                        events.send(Event::Evaluated(root, analysis.is_cancelled.clone(), Box::new(evaluation))).ok();
                        break;
                    }
                    examine_compiler(&host, &settings, &lacking.join(" "));
                }
            }
        });
        Evaluator(orders)
    }

    pub fn start(&self, root: Value, analysis: Analysis) {
        self.0.send((root, analysis)).ok();
    }
}
