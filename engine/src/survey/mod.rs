//! `--find-package` and `--system-information`: questions that a small project in a temporary folder answers.

use std::io;
use std::time::UNIX_EPOCH;

use interpreter::Host;
use interpreter::host::Process;
use model::{Value, cat, list, path};
use serde_json::Value as Json;

#[derive(Clone, Copy, Debug)]
pub enum Question {
    /// Whether the package `NAME` is there, or its flags for `LANGUAGE`, as `MODE` says.
    Package,
    System,
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub question: Question,
    /// The `rmake` program.
    pub program: Value,
    /// Those of a configure, such as `-DNAME=ZLIB`.
    pub arguments: Vec<Value>,
}

impl Survey {
    /// The text to show, and whether it is good news.
    pub fn run(&self, host: &dyn Host) -> Result<(Value, bool), Value> {
        let stamp = host.now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let folder = cat!(host.current_directory(), format!("/.rmake-survey-{stamp}"));
        host.remove_if_killed(&folder);
        let outcome = self.ask(host, &folder);
        host.remove(&folder).ok();
        outcome
    }

    fn ask(&self, host: &dyn Host, folder: &Value) -> Result<(Value, bool), Value> {
        let failed = |error: io::Error| cat!("CMake Error: Cannot work in ", folder, ": ", error.to_string());
        let project = match self.question {
            Question::Package => include_str!("find_package.cmake"),
            Question::System => include_str!("system_information.cmake"),
        };
        host.update(&path::join(folder, "CMakeLists.txt"), project.as_bytes(), None).map_err(failed)?;
        let words =
            [std::slice::from_ref(&self.program), &self.arguments[..], &[cat!("-S", folder), cat!("-B", folder)]]
                .concat();
        let finished = host.run(&Process::new(words, &host.environment().into_iter().collect())).map_err(failed)?;
        if !finished.succeeded() {
            return Err(finished.error.trim_ascii_end().into());
        }
        let answer = host.read(&path::join(folder, "answer")).map(Value::from).or_else(|_| link_flags(host, folder));
        Ok((answer.map_err(failed)?, !host.exists(&path::join(folder, "failed"))))
    }
}

/// Those of the project's one target, from the File API.
fn link_flags(host: &dyn Host, folder: &Value) -> io::Result<Value> {
    let replies = path::join(folder, ".cmake/api/v1/reply");
    let reply = host.list(&replies)?.into_iter().find(|entry| entry.name.starts_with(b"target-user-"));
    let reply = host.read(&path::join(&replies, reply.ok_or(io::ErrorKind::NotFound)?.name))?;
    let target: Json = serde_json::from_slice(&reply)?;
    let fragments = target["link"]["commandFragments"].as_array().into_iter().flatten();
    let flags = fragments.filter(|part| part["role"] != "flags").filter_map(|part| part["fragment"].as_str());
    Ok(cat!(list::join_with(flags, " "), "\n"))
}
