//! A file that a run writes as it goes. A failed write does not stop the run, but is not forgotten either.

use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{Arc, OnceLock};

use builtins::script::forms::reason;
use interpreter::Host;
use interpreter::host::Sink;
use model::{Value, cat};

/// The error for the first failed write to any of a run's logs.
#[derive(Clone, Default)]
pub struct LogFailure(Arc<OnceLock<Value>>);

struct LogFile {
    name: Value,
    sink: Box<dyn Sink>,
    failure: LogFailure,
}

impl LogFailure {
    pub fn get(&self) -> Option<&Value> {
        self.0.get()
    }

    /// Notes the outcome of a write.
    pub fn note<T>(&self, file: &[u8], outcome: io::Result<T>) -> io::Result<T> {
        outcome.inspect_err(|error| _ = self.0.set(cat!("Cannot write ", file, ": ", reason(error))))
    }

    /// A file whose failures are noted here, also when a buffer around it is dropped.
    pub fn create(&self, host: &dyn Host, file: &Value) -> io::Result<Box<dyn Sink>> {
        Ok(Box::new(LogFile { name: file.clone(), sink: host.create(file)?, failure: self.clone() }))
    }
}

impl Write for LogFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.failure.note(&self.name, self.sink.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.failure.note(&self.name, self.sink.flush())
    }
}

impl Seek for LogFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.sink.seek(position)
    }
}
