//! Runs a pipeline of real processes.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use model::Value;
use model::path::to_native;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::Signal;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::{Exit, Finished, Host, Process, RealHost, Redirect, Stream, family, sweeper};

pub fn run(process: &Process) -> io::Result<Finished> {
    let after = |span: Duration| Instant::now().checked_add(span);
    let (mut deadline, mut children, mut finished) = (process.timeout.and_then(after), Vec::new(), Finished::default());
    let processors = process.supervision.map_or(&[][..], |supervision| supervision.processors);
    let mut was_warned = false;
    let outcome =
        kept_to(processors, || start(process, &mut children, &mut finished.unstarted)).and_then(|mut readers| {
            collect(process, &mut readers, &mut finished, &mut deadline)?;
            if let Some((signal, grace)) = process.supervision.and_then(|supervision| supervision.warning)
                && let [Some(child)] = &mut children[..]
                && !has_ended(child, deadline)?
            {
                Signal::from_named_raw(signal).into_iter().for_each(|signal| family::send(child.id(), signal));
                (deadline, was_warned) = (after(grace), true);
                collect(process, &mut readers, &mut finished, &mut deadline)?;
            }
            Ok(())
        });
    let deadline = if outcome.is_ok() { deadline } else { Some(Instant::now()) };
    for child in children {
        let exit = child.map_or(Ok(Exit::Code(127)), |mut child| wait(&mut child, deadline))?;
        finished.exits.push(if was_warned { Exit::TimedOut } else { exit });
    }
    outcome.map(|()| finished)
}

/// A child inherits the processors of the thread that starts it.
fn kept_to<T>(processors: &[usize], start: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    if processors.is_empty() {
        return start();
    }
    let (own, mut chosen) = (sched_getaffinity(None)?, CpuSet::new());
    processors.iter().filter(|&&number| number < CpuSet::MAX_CPU).for_each(|&number| chosen.set(number));
    sched_setaffinity(None, &chosen)?;
    let started = start();
    sched_setaffinity(None, &own)?;
    started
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
    sweeper::wake();
    let (start, mut forks) = (Instant::now(), false);
    loop {
        match command.spawn() {
            // A hook makes the standard library use `execvp`, which hands a script with no `#!` line to the shell.
            Err(error) if error.raw_os_error() == Some(rustix::io::Errno::NOEXEC.raw_os_error()) && !forks => {
                // SAFETY: the hook does nothing.
                unsafe { command.pre_exec(|| Ok(())) };
                forks = true;
            }
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy && start.elapsed().as_secs() < 2 => {
                std::thread::sleep(Duration::from_millis(1));
            }
            result => return result.inspect(sweeper::child_started),
        }
    }
}

// With a full path the standard library spawns without the cost of a fork.
fn locate(name: &Value, process: &Process) -> Value {
    let found = RealHost.find_program(process.environment.get(&b"PATH"[..]), name);
    found.filter(|file| file.starts_with(b"/")).unwrap_or_else(|| name.clone())
}

/// Reads the captured streams until they end or the deadline passes.
fn collect(
    process: &Process,
    readers: &mut [Option<PipeReader>; 2],
    finished: &mut Finished,
    deadline: &mut Option<Instant>,
) -> io::Result<()> {
    let mut chunk = [0; 16 * 1024];
    while readers.iter().any(Option::is_some) && deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let left =
            deadline.and_then(|deadline| Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok());
        let mut waiting: Vec<_> = readers.iter().flatten().map(|reader| PollFd::new(reader, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut waiting, left.as_ref()))?;
        let mut ready = waiting.iter().map(|stream| !stream.revents().is_empty());
        let ready = readers.each_ref().map(|reader| reader.is_some() && ready.next() == Some(true));
        let places = [
            (&mut finished.output, &process.output, Stream::Output),
            (&mut finished.error, &process.error, Stream::Error),
        ];
        for ((reader, (text, redirect, stream)), _) in
            readers.iter_mut().zip(places).zip(ready).filter(|(_, is_ready)| *is_ready)
        {
            let count = reader.as_mut().map_or(Ok(0), |reader| reader.read(&mut chunk))?;
            if count == 0 {
                *reader = None;
                continue;
            }
            text.extend_from_slice(&chunk[..count]);
            if *redirect == Redirect::Echo {
                RealHost.print(stream, &chunk[..count]);
            }
            if let Some(limit) = process.supervision.and_then(|supervision| (supervision.on_output)(&chunk[..count])) {
                *deadline = Instant::now().checked_add(limit);
            }
        }
    }
    Ok(())
}

/// Waits until the child ends or the deadline passes.
fn has_ended(child: &mut Child, deadline: Option<Instant>) -> io::Result<bool> {
    let Some(deadline) = deadline else { return child.wait().map(|_| true) };
    // A child whose output has ended is usually microseconds from its own end.
    let mut pause = Duration::from_micros(10);
    while child.try_wait()?.is_none() {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        std::thread::sleep(pause);
        pause = Duration::from_millis(5).min(pause * 2);
    }
    Ok(true)
}

fn wait(child: &mut Child, deadline: Option<Instant>) -> io::Result<Exit> {
    let is_late = !has_ended(child, deadline)?;
    if is_late {
        family::kill([child.id()]);
    }
    let status = child.wait()?;
    sweeper::child_ended(child);
    Ok(match status.code() {
        _ if is_late => Exit::TimedOut,
        Some(code) => Exit::Code(code),
        None => Exit::Signal(status.signal().unwrap_or(0)),
    })
}
