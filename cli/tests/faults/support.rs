//! A run that a test follows, and a server that misbehaves.

use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::common::{Folder, RMAKE};

pub struct Running {
    child: Child,
    output: BufReader<PipeReader>,
}

impl Running {
    /// Starts rmake in a process group of its own, as a shell does.
    pub fn start(folder: &Folder, arguments: &str) -> Running {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = folder.command(RMAKE);
        command.args(arguments.split_whitespace()).process_group(0).stdout(writer.try_clone().unwrap()).stderr(writer);
        Running { child: command.spawn().unwrap(), output: BufReader::new(reader) }
    }

    /// Reads up to a line with this text, and returns what follows the text.
    #[track_caller]
    pub fn until(&mut self, text: &str) -> String {
        let mut seen = String::new();
        loop {
            assert_ne!(self.output.read_line(&mut seen).unwrap(), 0, "no {text:?} in\n{seen}");
            if let Some((_, rest)) = seen.split_once(text) {
                return rest.trim().into();
            }
        }
    }

    /// Sends a signal to rmake alone.
    pub fn kill(mut self, signal: &str) {
        send(signal, &self.child.id().to_string());
        self.child.wait().unwrap();
    }

    /// Sends a signal to its whole group, as a terminal does.
    pub fn kill_group(mut self, signal: &str) {
        send(signal, &format!("-{}", self.child.id()));
        self.child.wait().unwrap();
    }

    #[track_caller]
    pub fn succeed(mut self) {
        let mut rest = String::new();
        self.output.read_to_string(&mut rest).unwrap();
        assert!(self.child.wait().unwrap().success(), "{rest}");
    }
}

pub fn send(signal: &str, target: &str) {
    Command::new("sh").args(["-c", &format!("kill -s {signal} -- {target} 2>/dev/null")]).status().unwrap();
}

/// Waits for what another process is about to do. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn is_running(process: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|state| !state.contains(") Z "))
}

/// A command that says `waiting <id>` through rmake, with the id of a grandchild, and goes on once `go` exists.
/// It does nothing unless `hold` exists.
pub const PAUSE: &str = r#"
if(EXISTS ${CMAKE_SOURCE_DIR}/hold)
  file(REMOVE ${CMAKE_SOURCE_DIR}/hold)
  execute_process(COMMAND sh -c [[sh -c 'echo waiting $$; until [ -e go ]; do sleep 0.02; done'; true]]
    WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE _ ECHO_OUTPUT_VARIABLE)
endif()
"#;

/// Starts rmake, and returns when it is in [`PAUSE`], with the id of the process that it waits for.
pub fn paused(folder: &Folder, arguments: &str) -> (Running, String) {
    folder.write("hold", "");
    let mut running = Running::start(folder, arguments);
    let process = running.until("waiting ");
    (running, process)
}

/// `CMAKE_GENERATOR` chooses one.
pub const GENERATORS: [&str; 2] = ["Unix Makefiles", "Ninja"];

/// All below a folder, without following links.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let direct = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut all: Vec<_> = direct
        .flat_map(|path| if path.is_symlink() { Vec::new() } else { entries(&path) }.into_iter().chain([path]))
        .collect();
    all.sort();
    all
}

/// Serves `/whole…` with the body, `/cut…` and `/stalled…` with half of it, `/silent…` with nothing, and 404 otherwise.
/// Returns the host and port.
pub fn serve(folder: &mut Folder, body: Vec<u8>) -> String {
    folder.set("no_proxy", "*");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let mut open = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            let is = |kind: &str| request.starts_with(&format!("GET /{kind}"));
            let answer = match () {
                () if is("whole") => [head.as_bytes(), &body].concat(),
                () if is("cut") || is("stalled") => [head.as_bytes(), &body[..body.len() / 2]].concat(),
                () if is("silent") => Vec::new(),
                () => b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".to_vec(),
            };
            stream.write_all(&answer).ok();
            open.extend((is("stalled") || is("silent")).then_some(stream));
        }
    });
    address
}

/// An archive with `dep/data.txt`, which is also left as `dep.tar`.
pub fn dependency(folder: &Folder) -> Vec<u8> {
    folder.write("dep/data.txt", "one\n");
    folder.succeed(RMAKE, "-E tar cf dep.tar dep");
    std::fs::read(folder.path("dep.tar")).unwrap()
}

/// A project that gets the dependency `d` with `FetchContent` or `ExternalProject`, as `-Durl=` says.
pub fn fetching(module: &str, details: &str) -> Folder {
    let body = match module {
        "FetchContent" => format!("FetchContent_Declare(d SOURCE_DIR got {details})\nFetchContent_MakeAvailable(d)"),
        _ => format!(
            "ExternalProject_Add(d SOURCE_DIR got {details} CONFIGURE_COMMAND \"\" BUILD_COMMAND \"\" INSTALL_COMMAND \"\")"
        ),
    };
    Folder::with_project("NONE", &format!("include({module})\n{body}"))
}
