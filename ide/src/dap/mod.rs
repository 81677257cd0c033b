//! The debug adapter: the Debug Adapter Protocol on a Unix socket, as editors speak it to CMake.

mod session;
mod variables;

use std::io::{self, BufReader};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use engine::Observing;
use interpreter::{Context, Invocation, Observer};
use model::Diagnostic;
use session::Session;

use crate::framing;

#[derive(Clone)]
pub struct Debugger(Arc<Mutex<Session>>);

impl Debugger {
    /// Makes the socket, calls `announce`, and waits for a client to connect and to say that it is ready.
    pub fn attach(socket: &Path, log: Option<&Path>, announce: impl FnOnce()) -> io::Result<Debugger> {
        let log = log.map(std::fs::File::create).transpose()?;
        // An earlier run that was killed leaves its socket behind.
        if socket.symlink_metadata().is_ok_and(|found| found.file_type().is_socket()) {
            std::fs::remove_file(socket)?;
        }
        let listener = UnixListener::bind(socket)?;
        announce();
        let accepted = listener.accept();
        std::fs::remove_file(socket).ok();
        let (stream, (requests, inbox)) = (accepted?.0, mpsc::channel());
        let mut input = BufReader::new(stream.try_clone()?);
        std::thread::spawn(move || {
            std::iter::from_fn(|| framing::receive(&mut input))
                .flatten()
                .try_for_each(|request| requests.send(request).ok())
        });
        let mut session = Session::new(stream, inbox, log);
        session.prepare();
        Ok(Debugger(Arc::new(Mutex::new(session))))
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What makes an evaluation obey the client.
    pub fn observing(&self) -> Observing {
        let debugger = self.clone();
        Observing(Arc::new(move || Box::new(debugger.clone())))
    }

    pub fn finish(&self, status: i32) {
        self.session().finish(status);
    }
}

impl Observer for Debugger {
    fn before(&mut self, cx: &mut Context, call: Invocation) {
        self.session().before(cx, call);
    }

    fn reported(&mut self, cx: &mut Context, diagnostic: &Diagnostic) {
        self.session().reported(cx, diagnostic);
    }
}
