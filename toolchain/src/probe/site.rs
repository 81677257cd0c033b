//! A job under way: where it runs, and the files that it has so far.

use std::io;

use interpreter::Host;
use model::{Value, path};

use super::Job;
use super::places::Places;

/// For whom a job is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    /// Evaluation waits for it.
    Own,
    /// A worker runs it ahead of time, in a folder of its own, and gives up rather than wait.
    Ahead,
    /// Nothing is run. The scout wants to know whether the answer is in.
    Recall,
}

pub(super) struct Site<'a> {
    pub job: &'a Job,
    pub turn: Turn,
    /// The folders that the job's commands name.
    pub nominal: Places,
    /// The folders that it runs in.
    pub actual: Places,
    /// Portable paths and contents: the job's files, then each step's output.
    held: Vec<(Value, Value)>,
    /// How many of them are on disk.
    written: usize,
}

impl<'a> Site<'a> {
    pub fn new(job: &'a Job, turn: Turn, top: &Value) -> Site<'a> {
        let nominal = Places { folder: job.folder.clone(), top: top.clone() };
        let mut site = Site { job, turn, actual: nominal.clone(), nominal, held: Vec::new(), written: 0 };
        job.files.iter().for_each(|(name, content)| site.hold(name, content.clone()));
        site
    }

    /// The portable path of a file that a command names.
    pub fn portable(&self, name: &[u8]) -> Value {
        match path::is_absolute(name) {
            true => self.nominal.portable(name),
            false => self.nominal.portable(&path::absolute(name, &self.nominal.folder)),
        }
    }

    pub fn hold(&mut self, name: &[u8], content: Value) {
        self.held.push((self.portable(name), content));
    }

    /// Like [`Site::hold`], for what a step has just written.
    pub fn hold_written(&mut self, name: &[u8], content: Value) {
        self.hold(name, content);
        self.written = self.held.len();
    }

    pub fn held(&self, portable: &[u8]) -> Option<&Value> {
        self.held.iter().rev().find(|(path, _)| path.bytes() == portable).map(|(_, content)| content)
    }

    pub fn content(&self, host: &dyn Host, name: &[u8]) -> Option<Value> {
        let portable = self.portable(name);
        self.held(&portable).cloned().or_else(|| host.read(&self.actual.restore(&portable)).ok().map(Value::from))
    }

    pub fn actual_path(&self, name: &[u8]) -> Value {
        self.actual.restore(&self.portable(name))
    }

    /// Writes what a step needs on disk, and makes room for its output.
    pub fn lay_out(&mut self, host: &dyn Host, output: &[u8]) -> io::Result<()> {
        let output = (!output.is_empty()).then(|| self.actual_path(output));
        host.create_directories(output.as_ref().map_or(&self.actual.folder, |file| path::parent(file)))?;
        for (portable, content) in &self.held[self.written..] {
            let file = self.actual.restore(portable);
            let write = || host.write(&file, content);
            write().or_else(|_| host.create_directories(path::parent(&file)).and_then(|()| write()))?;
        }
        self.written = self.held.len();
        // An archiver would add to what an earlier probe left in a shared folder.
        output.iter().for_each(|file| drop(host.remove_file(file)));
        Ok(())
    }
}
