//! Commands that newer ones have replaced, and those that are gone.

use interpreter::host::{Exit, Process, Redirect, Stream};
use interpreter::prelude::*;

use super::forms::{concatenate, reason};
use super::paths::check_writable;

pub const EXEC_PROGRAM: Builtin = Builtin::of::<ExecProgram>("exec_program");
pub const MAKE_DIRECTORY: Builtin = Builtin::function("make_directory", "Creates a directory.", make_directory);
pub const REMOVE: Builtin = Builtin::function("remove", "Removes values from a list.", remove);
pub const WRITE_FILE: Builtin = Builtin::of::<WriteFile>("write_file");

/// In the order of their policies, from CMP0029.
const REMOVED: [&str; 8] = [
    "subdir_depends",
    "use_mangled_mesa",
    "load_command",
    "output_required_files",
    "export_library_dependencies",
    "utility_source",
    "variable_requires",
    "build_name",
];

pub const fn removed<const N: usize>() -> Builtin {
    Builtin::function(REMOVED[N], "Has been removed.", |_, _| {
        Err(Error::message(cat!("The ", REMOVED[N], " command has been removed; see CMP00", 29 + N, ".")))
    })
}

/// Runs a command line in a shell.
#[derive(Arguments)]
struct ExecProgram {
    #[positional]
    program: Value,
    #[positional]
    directory: Option<Value>,
    args: Vec<Value>,
    output_variable: Option<Value>,
    return_value: Option<Value>,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for ExecProgram {
    fn run(self, cx: &mut Context) -> Result {
        const ADVICE: &str = "Use execute_process() instead.";
        if cx.policy_or_warn(153, ADVICE) {
            return Err(Error::message(cat!("The exec_program command should not be called; see CMP0153.  ", ADVICE)));
        }
        let program = if self.args.is_empty() { self.program.to_vec() } else { self.program.replace(" ", "\\ ") };
        let line = cat!(program, " ", list::join_with(&self.args, " "));
        if let Some(directory) = &self.directory {
            // The run fails if this did.
            let _ = cx.host.create_directories(directory);
        }
        let process = Process::new(vec!["/bin/sh".into(), "-c".into(), line], &cx.environment);
        let finished = cx
            .host
            .run(&Process { directory: self.directory, error: Redirect::WithOutput, ..process })
            .unwrap_or_default();
        match self.output_variable {
            Some(name) => cx.set(name, finished.output.trim_ascii()),
            None => cx.host.print(Stream::Output, &finished.output),
        }
        if let Some(name) = self.return_value {
            cx.set(name, if let [Exit::Code(code)] = finished.exits[..] { code } else { -1 });
        }
        Ok(())
    }
}

fn make_directory(cx: &mut Context, arguments: &[Value]) -> Result {
    let [directory] = arguments else { return Err(Error::wrong_count()) };
    check_writable(cx, directory, || {
        cat!("attempted to create a directory: ", directory, " into a source directory.")
    })?;
    cx.host
        .create_directories(directory)
        .map_err(|error| Error::usage(cat!("cannot create ", directory, ": ", reason(&error))))
}

fn remove(cx: &mut Context, arguments: &[Value]) -> Result {
    if let Some((name, unwanted)) = arguments.split_first()
        && let Some(old) = cx.get(name)
    {
        let unwanted: Vec<Value> = unwanted.iter().flat_map(Value::elements).collect();
        cx.set(name, list::join(old.elements().filter(|element| !unwanted.contains(element))));
    }
    Ok(())
}

/// Writes a line to a file.
#[derive(Arguments)]
struct WriteFile {
    #[positional]
    file: Value,
    append: bool,
    #[unparsed]
    text: Vec<Value>,
}

impl Command for WriteFile {
    fn run(self, cx: &mut Context) -> Result {
        if self.text.is_empty() && !self.append {
            return Err(Error::wrong_count());
        }
        let file = path::absolute(&self.file, &cx.host.current_directory());
        super::file::write(cx, &[file, concatenate(&self.text), "\n".into()], self.append)
    }
}
