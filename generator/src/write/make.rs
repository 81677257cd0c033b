//! Writes steps as one Makefile for GNU make, with recursion only for the steps that need it.

use model::{ByteSlice, Value, cat, list, path, put, shell, text};

use crate::graph::{Recipe, Step};
use crate::session::Generator;

/// Where each step that succeeds notes its command, so that a changed command runs again.
const LOGS: &str = "CMakeFiles/logs";

/// The log is in parts, so that the make of a few steps reads little of it.
fn log_of(variable: &[u8]) -> Value {
    cat!(LOGS, "/", variable[1..3], "-commands.make")
}

fn variable_of(output: &Value) -> Value {
    cat!("c", crate::digest(output)[..16])
}

pub fn header(generator: &Generator) -> Vec<u8> {
    generator.add_directory(path::join(generator.top(), LOGS));
    header_with(generator, &cat!("$(wildcard ", LOGS, "/*)"))
}

fn header_with(generator: &Generator, logs: &[u8]) -> Vec<u8> {
    let mut out = b"# Written by rmake, and replaced each time that the project is configured.\n".to_vec();
    if text::is_on(generator.top_variable("CMAKE_VERBOSE_MAKEFILE")) {
        put!(out, "VERBOSE = 1\n");
    }
    put!(
        out,
        "quiet = $(if $(VERBOSE),,@)\nEQUALS = =\nMAKEFLAGS += --no-print-directory\n.SUFFIXES:\n.DELETE_ON_ERROR:\n"
    );
    put!(out, ".PHONY: all clean help FORCE\nall:\nFORCE:\n-include ", logs, "\n");
    // Projects use these in their commands.
    for name in ["CMAKE_COMMAND", "CMAKE_SOURCE_DIR", "CMAKE_BINARY_DIR"] {
        put!(out, name, " = ", escaped_command(&shell::word(generator.top_variable(name))).replace("#", "\\#"), "\n");
    }
    // Without these, make would look for each file in the archives of RCS and SCCS.
    put!(out, "%:: %,v\n%:: RCS/%\n%:: RCS/%,v\n%:: s.%\n%:: SCCS/s.%\n");
    put!(out, "%/fast: % ;\n");
    // A header that is gone, or a byproduct that nobody declared, is for the command that reads it to miss.
    put!(out, ".DEFAULT:\n\t$(if $(filter $@,$(MAKECMDGOALS)),$(error No rule to make target '$@'))\n\n");
    out
}

/// The Makefile of a subdirectory, which hands its goals to the top one. Other directories may have targets with the
/// names of its `own`.
pub fn forwarder<'a>(top: &[u8], directory: &[u8], own: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let goals: model::OrderedSet<_> =
        ["all", "install", "install/local", "install/strip", "test"].into_iter().chain(own).collect();
    let make = cat!("\t@$(MAKE) --no-print-directory -C ", escaped_command(&shell::word(top)), " ");
    let directory = escaped_command(&shell::word(&escaped_wildcards(directory)));
    let local = cat!(list::join_with(goals, " "), ": FORCE\n", make, directory, "/$@\n");
    cat!("# Written by rmake.\n.SUFFIXES:\n", local, "FORCE:\nMakefile: ;\n.DEFAULT:\n", make, "$@\n").to_vec()
}

/// The name for all steps that share a `dyndep` file, or another group.
pub fn group_name(group: &[u8]) -> Value {
    cat!(group, ".objects")
}

pub fn section(generator: &Generator, steps: &[Step]) -> Vec<u8> {
    let mut out = rules(generator, steps.iter().filter(|step| group_of(step).is_none()));
    let mut groups = model::OrderedMap::<&Value, Vec<&Step>>::default();
    for step in steps {
        group_of(step).into_iter().for_each(|group| groups.entry(group).or_default().push(step));
    }
    groups.into_iter().for_each(|(group, members)| write_group(&mut out, generator, group, &members));
    out
}

fn group_of(step: &Step) -> Option<&Value> {
    step.dyndep.as_ref().or(step.late_group.as_ref())
}

/// Make reads all its rules before it runs any, and looks at a file only once. So steps get a make of their own if the
/// build decides their order, or may change their files unannounced.
fn write_group(out: &mut Vec<u8>, generator: &Generator, group: &Value, members: &[&Step]) {
    let (name, makefile) = (escaped_path(&group_name(group)), cat!(group, ".make"));
    let logs: model::OrderedSet<_> =
        members.iter().flat_map(|step| &step.outputs).map(|file| log_of(&variable_of(file))).collect();
    let logs = cat!("$(wildcard ", list::join_with(logs, " "), ")");
    let made: model::OrderedSet<_> =
        members.iter().flat_map(|step| step.outputs.iter().chain(&step.side_outputs)).collect();
    let read = members
        .iter()
        .flat_map(|step| [&step.inputs, &step.triggers, &step.waits])
        .flatten()
        .filter(|file| !made.contains(file));
    let read = list::join_with(read.collect::<model::OrderedSet<_>>().iter().map(|file| escaped_path(file)), " ");
    put!(*out, name, ": FORCE | ", read, "\n\t@$(MAKE) -f ", escaped_command(&shell::word(&makefile)), "\n");
    for file in made {
        put!(*out, escaped_target(file), ": ", name, " ;\n");
    }
    let inner: Vec<_> = members.iter().map(|&step| Step { waits: Vec::new(), ..step.clone() }).collect();
    let goals = list::join_with(members.iter().map(|step| escaped_path(&step.outputs[0])), " ");
    let order = members[0].dyndep.as_ref().map(|dyndep| cat!("include ", escaped_path(dyndep), "\n"));
    let end = cat!("all: ", goals, "\n\t@:\n", order.unwrap_or_default());
    generator.add_file(
        path::absolute(&makefile, generator.top()),
        cat!(header_with(generator, &logs), rules(generator, inner.iter()), end).to_vec(),
    );
}

/// What a `dyndep` file holds for one step: the modules that it makes, and the files that it reads.
pub fn write_order(out: &mut Vec<u8>, output: &[u8], made: &[Value], read: &[Value]) {
    put!(*out, escaped_target(output), ":");
    read.iter().for_each(|file| put!(*out, " ", escaped_path(file)));
    made.iter().for_each(|file| put!(*out, " $(if $(wildcard ", escaped_path(file), "),,FORCE)"));
    put!(*out, "\n");
    made.iter().for_each(|file| put!(*out, escaped_target(file), ": ", escaped_path(output), " ;\n"));
}

/// The rule that makes `output` depend on `files`.
pub fn depfile(output: &[u8], files: impl Iterator<Item = Value>) -> Vec<u8> {
    cat!(escaped_target(output), ": ", list::join_with(files.map(|file| escaped_path(&file)), " "), "\n").to_vec()
}

fn escaped_target(file: &[u8]) -> Vec<u8> {
    escaped_path(file).replace("%", "\\%")
}

fn rules<'s>(generator: &Generator, steps: impl Iterator<Item = &'s Step>) -> Vec<u8> {
    let mut out = Vec::new();
    for step in steps {
        let made = || step.outputs.iter().chain(&step.side_outputs);
        let targets = if step.recipe.is_some() { 1 } else { usize::MAX };
        put!(out, list::join_with(made().take(targets).map(|file| escaped_target(file)), " "), ":");
        step.inputs.iter().chain(&step.triggers).for_each(|file| put!(out, " ", escaped_path(file)));
        let run = step.recipe.as_ref().map(|recipe| Run::new(step, recipe));
        run.iter().for_each(|run| run.write_staleness(&mut out));
        put!(out, if step.waits.is_empty() { "" } else { " |" });
        step.waits.iter().for_each(|file| put!(out, " ", escaped_path(file)));
        match run {
            Some(run) => run.write_commands(&mut out, generator),
            None => put!(out, " ;\n"),
        }
        made()
            .skip(targets)
            .for_each(|file| put!(out, escaped_target(file), ": ", escaped_path(&step.outputs[0]), " ;\n"));
    }
    out
}

/// A step that has a command.
struct Run<'a> {
    step: &'a Step,
    recipe: &'a Recipe,
    /// The variable of the log for each output, since another step may have made one of them before.
    variables: Vec<Value>,
    /// What stands for this command in the log.
    digest: Value,
}

impl<'a> Run<'a> {
    fn new(step: &'a Step, recipe: &'a Recipe) -> Self {
        let command = recipe.command.fill(step);
        let response = recipe.response.as_ref().map(|(_, content)| content.fill(step)).unwrap_or_default();
        let logged = step.outputs.iter().filter(|_| !recipe.regenerates);
        let variables = logged.map(variable_of).collect();
        let digest = Value::new(&crate::digest(&cat!(command, response))[..16]);
        Run { step, recipe, variables, digest }
    }

    /// Prerequisites that force the step when its command has changed or a second output is missing.
    fn write_staleness(&self, out: &mut Vec<u8>) {
        for variable in &self.variables {
            put!(*out, " $(if $(filter ", self.digest, ",$(", variable, ")),,FORCE)");
        }
        for file in self.step.outputs.iter().skip(1).filter(|file| file.find_byteset("(),").is_none()) {
            put!(*out, " $(if $(wildcard ", escaped_path(file), "),,FORCE)");
        }
    }

    fn write_commands(&self, out: &mut Vec<u8>, generator: &Generator) {
        let (step, recipe) = (self.step, self.recipe);
        let folders: model::OrderedSet<_> = step
            .outputs
            .iter()
            .map(|file| path::parent(file))
            .filter(|folder| !folder.is_empty())
            .map(shell::word)
            .collect();
        let wanted = generator.model.properties.get("RULE_MESSAGES");
        let is_announced = wanted
            .map_or_else(|| generator.model.variable(model::DirectoryId::ROOT, "CMAKE_RULE_MESSAGES"), Some)
            .is_none_or(|wanted| model::text::is_on(wanted));
        let mut preparation = Vec::new();
        preparation.extend((!folders.is_empty()).then(|| cat!("mkdir -p ", list::join_with(folders, " "))));
        preparation.extend(
            (is_announced && !recipe.description.is_empty())
                .then(|| cat!("printf '%s\\n' ", shell::word(&recipe.description.fill(step)))),
        );
        put!(*out, "\n");
        if !preparation.is_empty() {
            put!(*out, "\t@", list::join_with(preparation, " && ").replace("$", "$$").replace("\n", " "), "\n");
        }
        let lead = if recipe.shares_job_server { "\t+$(quiet)" } else { "\t$(quiet)" };
        for command in recipe.command.commands() {
            put!(*out, lead, escaped_command(&command.fill(step)), "\n");
        }
        if !self.variables.is_empty() {
            let notes = self.variables.iter().map(|name| cat!("echo ", name, " = ", self.digest, " >> ", log_of(name)));
            put!(*out, "\t@", list::join_with(notes, " && "), "\n");
        }
        if let Some((file, content)) = &recipe.response {
            generator.add_file(path::absolute(&file.file(step), generator.top()), content.fill(step).to_vec());
        }
        if let Some(depfile) = &recipe.depfile {
            put!(*out, "-include ", escaped_path(&depfile.file(step)), "\n");
        }
    }
}

/// Make drops these backslashes only from the name of a file that exists.
fn escaped_wildcards(name: &[u8]) -> Vec<u8> {
    name.replace("[", "\\[").replace("*", "\\*").replace("?", "\\?")
}

fn escaped_path(file: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(file.len());
    for &byte in file {
        match byte {
            b' ' | b'#' | b':' | b'[' | b'*' | b'?' => out.extend_from_slice(&[b'\\', byte]),
            b'$' => put!(out, "$$"),
            b'=' => put!(out, "$(EQUALS)"),
            _ => out.push(byte),
        }
    }
    out
}

/// Dollars stay text, except in `$(NAME)`: CMake lets commands use make's variables, above all `$(MAKE)`.
fn escaped_command(mut command: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(command.len());
    while let Some((before, after)) = command.split_once_str("$") {
        let name = after.strip_prefix(b"(").and_then(|rest| rest.split_once_str(")")).map(|(name, _)| name);
        let is_variable = name.is_some_and(|name| {
            !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
        });
        put!(
            out,
            before.strip_suffix(b"\\").filter(|_| is_variable).unwrap_or(before),
            if is_variable { "$" } else { "$$" }
        );
        command = after;
    }
    put!(out, command);
    out.replace("\n", " ")
}
