//! Runs a pipeline of real processes.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use model::Value;
use model::path::{self, to_native};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use super::{Exit, Finished, Host, Permission, Process, RealHost, Redirect, Stream};

pub fn run(process: &Process) -> io::Result<Finished> {
    let deadline = process.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let mut children = Vec::new();
    let mut finished = Finished::default();
    let echoes = [(&process.output, Stream::Output), (&process.error, Stream::Error)]
        .map(|(redirect, stream)| (*redirect == Redirect::Echo).then_some(stream));
    let outcome = start(process, &mut children, &mut finished.unstarted)
        .and_then(|readers| collect(readers, [&mut finished.output, &mut finished.error], echoes, deadline));
    let deadline = if outcome.is_ok() { deadline } else { Some(Instant::now()) };
    for child in children {
        finished.exits.push(child.map_or(Ok(Exit::Code(127)), |mut child| wait(&mut child, deadline))?);
    }
    outcome.map(|()| finished)
}

/// The end that children write to, and the end to read when the stream is captured.
fn open(redirect: &Redirect, own: impl AsFd) -> io::Result<(OwnedFd, Option<PipeReader>)> {
    Ok(match redirect {
        Redirect::Capture | Redirect::Echo => io::pipe().map(|(reader, writer)| (writer.into(), Some(reader)))?,
        Redirect::Inherit | Redirect::WithOutput => (own.as_fd().try_clone_to_owned()?, None),
        Redirect::Discard => (File::create("/dev/null")?.into(), None),
        Redirect::File(file) => (File::create(to_native(file))?.into(), None),
    })
}

fn start(
    process: &Process,
    children: &mut Vec<Option<Child>>,
    unstarted: &mut Vec<(usize, String)>,
) -> io::Result<[Option<PipeReader>; 2]> {
    let mut input =
        process.input.as_ref().map_or(Ok(Stdio::inherit()), |file| File::open(to_native(file)).map(Stdio::from))?;
    let (output, output_reader) = open(&process.output, io::stdout())?;
    let (error, error_reader) = match &process.error {
        Redirect::WithOutput => open(&process.error, &output)?,
        redirect => open(redirect, io::stderr())?,
    };
    for (position, words) in process.pipeline.iter().enumerate() {
        let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(to_native(&locate(name, process)));
        command.arg0(to_native(name)).args(arguments.iter().map(|word| to_native(word)));
        command.env_clear().envs(process.environment.iter().map(|(name, value)| (to_native(name), to_native(value))));
        if let Some(directory) = &process.directory {
            command.current_dir(to_native(directory));
        }
        let is_last = position + 1 == process.pipeline.len();
        command.stdin(input).stderr(error.try_clone()?);
        let mut child = match spawn(command.stdout(if is_last { output.try_clone()?.into() } else { Stdio::piped() })) {
            Ok(child) => Some(child),
            Err(error) if process.pipeline.len() == 1 => return Err(error),
            Err(error) => {
                unstarted.push((position, error.to_string()));
                None
            }
        };
        input = child.as_mut().and_then(|child| child.stdout.take()).map_or(Stdio::null(), Stdio::from);
        children.push(child);
    }
    Ok([output_reader, error_reader])
}

/// A program that has just been written stays busy while another thread's new child still shares its descriptor.
fn spawn(command: &mut Command) -> io::Result<Child> {
    let start = Instant::now();
    loop {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && start.elapsed().as_secs() < 2 => {
                std::thread::sleep(Duration::from_millis(1));
            }
            result => return result,
        }
    }
}

// With a full path the standard library spawns without the cost of a fork.
fn locate(name: &Value, process: &Process) -> Value {
    let search = process.environment.get(&b"PATH"[..]).filter(|_| !name.contains(&b'/'));
    let directories = search.into_iter().flat_map(|search| search.split(|&byte| byte == b':'));
    let mut candidates = directories.map(|directory| path::join(directory, name));
    let found = candidates.find(|file| RealHost.permits(file, Permission::Execute) && RealHost.is_file(file));
    found.filter(|file| file.starts_with(b"/")).unwrap_or_else(|| name.clone())
}

/// Reads the captured streams until they end or the deadline passes.
fn collect(
    readers: [Option<PipeReader>; 2],
    texts: [&mut Vec<u8>; 2],
    echoes: [Option<Stream>; 2],
    deadline: Option<Instant>,
) -> io::Result<()> {
    let mut streams: Vec<_> = readers
        .into_iter()
        .zip(texts)
        .zip(echoes)
        .filter_map(|((reader, text), echo)| Some((reader?, text, echo)))
        .collect();
    let mut chunk = [0; 16 * 1024];
    while !streams.is_empty() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let left =
            deadline.and_then(|deadline| Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok());
        let mut waiting: Vec<_> = streams.iter().map(|(reader, ..)| PollFd::new(reader, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut waiting, left.as_ref()))?;
        let ready: Vec<_> = (0..waiting.len()).rev().filter(|&index| !waiting[index].revents().is_empty()).collect();
        for index in ready {
            match streams[index].0.read(&mut chunk)? {
                0 => drop(streams.remove(index)),
                count => {
                    let (_, text, echo) = &mut streams[index];
                    text.extend_from_slice(&chunk[..count]);
                    echo.iter().for_each(|&stream| RealHost.print(stream, &chunk[..count]));
                }
            }
        }
    }
    Ok(())
}

fn wait(child: &mut Child, deadline: Option<Instant>) -> io::Result<Exit> {
    while let Some(deadline) = deadline
        && child.try_wait()?.is_none()
    {
        if Instant::now() >= deadline {
            kill_descendants(child.id());
            child.kill()?;
            return child.wait().map(|_| Exit::TimedOut);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let status = child.wait()?;
    Ok(status.code().map_or_else(|| Exit::Signal(status.signal().unwrap_or(0)), Exit::Code))
}

/// Ends what a process has started, which would otherwise outlive it.
fn kill_descendants(parent: u32) {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    for child in lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|id| id.parse::<u32>().ok()) {
        kill_descendants(child);
        // One that has ended in the meantime needs no signal.
        let _ = Pid::from_raw(child as i32).map(|id| rustix::process::kill_process(id, Signal::KILL));
    }
}
