//! Charges the time of an evaluation to the files whose commands run.

use std::time::Duration;

use model::{OrderedMap, Value};

pub struct Stopwatch {
    /// Stands still during what is accounted for elsewhere.
    clock: Box<dyn Fn() -> Duration>,
    last: Duration,
    running: Vec<Value>,
    pub by_file: OrderedMap<Value, Duration>,
}

impl Stopwatch {
    pub fn new(clock: impl Fn() -> Duration + 'static) -> Stopwatch {
        Stopwatch { last: clock(), clock: Box::new(clock), running: Vec::new(), by_file: OrderedMap::default() }
    }

    /// Notes that a file's commands begin to run, or with `None` that the last ones end.
    #[cold]
    pub(crate) fn switch(&mut self, file: Option<&Value>) {
        let now = (self.clock)();
        let spent = now.saturating_sub(std::mem::replace(&mut self.last, now));
        self.running.last().into_iter().for_each(|file| *self.by_file.entry(file.clone()).or_default() += spent);
        match file {
            Some(file) => self.running.push(file.clone()),
            None => drop(self.running.pop()),
        }
    }
}
