//! The command lines of `--find-package` and `--system-information`.

use engine::{Question, Survey};
use model::cat;

use crate::options::Words;
use crate::{Outcome, Start, error, say};

pub fn run(question: Question, mut words: Words, start: &Start) -> Outcome {
    let file = words.operand().filter(|_| matches!(question, Question::System));
    let survey = Survey { question, program: start.settings.program.clone(), arguments: words.rest() };
    let (answer, is_good) = survey.run(&*start.host)?;
    match file {
        Some(file) => {
            start.host.write(&file, &answer).map_err(|why| error(cat!("Cannot write ", file, ": ", why.to_string())))?
        }
        None => drop(say(answer)),
    }
    Ok(i32::from(!is_good))
}
