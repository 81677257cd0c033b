//! Questions that bundled modules put to installed programs, such as pkg-config.

use interpreter::host::{Exit, Finished, Process};
use model::{ByteSlice, OrderedSet, Value, path};

use super::driver::{LOADER_CACHE, is_binary};
use super::memory::Entry;
use super::places::Places;
use super::reads::has_mishap;
use super::runner::Runner;
use super::task::{LOADER_VARIABLES, variables};
use super::{Environment, Watch, digest};

/// A question for an installed program, which has no effects.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// The program has a full path.
    pub words: Vec<Value>,
    /// The starts of the names of the environment variables that the answer depends on, between spaces.
    pub variables: &'static str,
    /// What else it depends on, beside the program.
    pub watches: Vec<Watch>,
}

impl Runner {
    /// The answer to a query, from the cache or else, if `may_run`, from the program. `None` for a script.
    pub fn query(&self, query: &Query, environment: &Environment, may_run: bool) -> Option<Finished> {
        let program = query.words.first().filter(|program| path::is_absolute(program))?;
        let key = digest(&(&query.words, &query.watches, variables(environment, &[LOADER_VARIABLES, query.variables])));
        let places = Places { folder: Value::EMPTY, top: self.top.clone() };
        if let Some(entry) = self.memory.recall(key, &places) {
            let (output, error) = (entry.log.clone(), entry.output.iter().flat_map(|text| text.to_vec()).collect());
            return Some(Finished { exits: vec![Exit::Code(entry.status)], output, error, ..Finished::default() });
        }
        let is_named = |word: &Value| path::is_absolute(word) && path::within(word, &self.top).is_some();
        // A version manager's shim leads to a program of another name, which chooses by the working directory.
        let name = path::name(program);
        let is_itself = || {
            self.host.canonicalize(program).is_ok_and(|file| path::name(&file).contains_str(&name[..name.len().min(3)]))
        };
        if !may_run || !is_binary(&*self.host, program) || is_named(program) || !is_itself() {
            return None;
        }
        let start = self.host.now();
        let finished = self.host.run(&Process::new(query.words.clone(), environment)).unwrap_or_default();
        let own = [program.clone(), LOADER_CACHE.into()].map(Watch::Entry);
        let watches: OrderedSet<Watch> = own.into_iter().chain(query.watches.iter().cloned()).collect();
        if let Some(status @ (0 | 1)) =
            finished.code().filter(|_| watches.iter().all(|it| path::is_absolute(it.path())))
        {
            let (log, output) = (finished.output.clone(), Some(Value::new(&finished.error)));
            let entry = Entry { status, log, output, origin: None, watches: watches.into_iter().collect(), state: 0 };
            self.memory.remember(key, entry, &places, start, !has_mishap(&finished.error));
        }
        Some(finished)
    }
}
