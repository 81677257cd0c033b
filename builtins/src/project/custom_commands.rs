//! `add_custom_command()` and `add_custom_target()`.

use interpreter::prelude::*;
use model::{BuildEvent, CustomCommand, TargetKind};

use super::targets::{add_target, check_name};

/// Adds a rule that makes files, or a command that runs when a target is built.
#[derive(Arguments)]
#[arguments(unknown = "Wrong syntax. Unknown type of argument.")]
pub struct AddCustomCommand {
    output: Vec<Value>,
    /// Left from a form that CMake has dropped, and without effect.
    #[keyword("OUTPUTS")]
    _outputs: Vec<Value>,
    target: Vec<Value>,
    #[keyword("PRE_BUILD", "PRE_LINK", "POST_BUILD")]
    events: Vec<&'static str>,
    #[keyword("COMMAND")]
    lines: Vec<Vec<Value>>,
    #[keyword("ARGS")]
    _args: bool,
    depends: Vec<Value>,
    byproducts: Vec<Value>,
    /// Pairs of a language and a file.
    implicit_depends: Vec<Value>,
    // CMake takes the last of several values for each of these.
    main_dependency: Vec<Value>,
    working_directory: Vec<Value>,
    comment: Vec<Value>,
    depfile: Vec<Value>,
    job_pool: Vec<Value>,
    job_server_aware: Option<Value>,
    source: Option<Value>,
    append: bool,
    verbatim: bool,
    uses_terminal: bool,
    command_expand_lists: bool,
    depends_explicit_only: bool,
    codegen: bool,
}

/// The keywords that take nothing, and do not end the list before them.
const SWITCHES: [&str; 10] = [
    "PRE_BUILD",
    "PRE_LINK",
    "POST_BUILD",
    "ARGS",
    "APPEND",
    "VERBATIM",
    "USES_TERMINAL",
    "COMMAND_EXPAND_LISTS",
    "DEPENDS_EXPLICIT_ONLY",
    "CODEGEN",
];

pub fn add_command(cx: &mut Context, arguments: &[Value]) -> Result {
    let mut words = arguments.to_vec();
    words.sort_by_cached_key(|word| SWITCHES.iter().any(|switch| word == switch));
    let command = AddCustomCommand::parse(&words)?;
    let flaws = command.flaws(arguments);
    command.add(cx, flaws)
}

/// Something that CMP0175 refuses, with the words that follow it in a warning.
type Flaw = (String, &'static str);

impl AddCustomCommand {
    fn flaws(&self, words: &[Value]) -> Vec<Flaw> {
        let of_target = "DEPENDS DEPENDS_EXPLICIT_ONLY DEPFILE IMPLICIT_DEPENDS JOB_POOL MAIN_DEPENDENCY OUTPUTS";
        let of_output = "OUTPUTS POST_BUILD PRE_BUILD PRE_LINK SOURCE TARGET";
        let is_attached = self.target.last().is_some_and(|target| !target.is_empty());
        let of_addition = "BYPRODUCTS COMMAND_EXPAND_LISTS DEPENDS_EXPLICIT_ONLY DEPFILE JOB_POOL JOB_SERVER_AWARE OUTPUTS \
    POST_BUILD PRE_BUILD PRE_LINK SOURCE TARGET USES_TERMINAL VERBATIM";
        let (form, keywords) = match () {
            () if is_attached => ("add_custom_command(TARGET)", of_target),
            () if self.append => ("APPEND with add_custom_command(OUTPUT)", of_addition),
            () => ("add_custom_command(OUTPUT)", of_output),
        };
        let unsupported =
            list::join_with(keywords.split(' ').filter(|keyword| words.iter().any(|word| word == keyword)), ", ");
        let assumption = match self.events.last() {
            Some(&"PRE_BUILD") => "  Assuming PRE_BUILD to preserve backward compatibility.",
            Some(&"PRE_LINK") => "  Assuming PRE_LINK to preserve backward compatibility.",
            _ => "  Assuming POST_BUILD to preserve backward compatibility.",
        };
        let flaws = [
            (!unsupported.is_empty())
                .then(|| (format!("The following keywords are not supported when using {form}: {unsupported}"), ".")),
            (is_attached && self.events.len() != 1)
                .then(|| ("Exactly one of PRE_BUILD, PRE_LINK, or POST_BUILD must be given.".into(), assumption)),
            (is_attached && self.lines.is_empty()).then(|| ("At least one COMMAND must be given.".into(), "")),
        ];
        let repeated =
            "COMMENT requires exactly one argument, but multiple values or COMMENT keywords have been given.";
        self.comment.iter().skip(1).map(|_| (repeated.into(), "")).chain(flaws.into_iter().flatten()).collect()
    }

    fn add(mut self, cx: &mut Context, flaws: Vec<Flaw>) -> Result {
        let target = self.target.pop().filter(|target| !target.is_empty());
        let problem = match () {
            () if self.source.as_ref().is_some_and(|source| !source.is_empty()) && self.source != target => {
                return Err(Error::message("The SOURCE signatures of add_custom_command are no longer supported."));
            }
            () if self.codegen && self.output.is_empty() => "CODEGEN requires at least 1 OUTPUT.",
            () if self.codegen && self.append => "CODEGEN may not be used with APPEND.",
            () if self.codegen && !self.implicit_depends.is_empty() => {
                "CODEGEN is not compatible with IMPLICIT_DEPENDS."
            }
            () if self.codegen && !cx.policies().is_new(171) => "CODEGEN option requires policy CMP0171 be set to NEW!",
            () if self.output.is_empty() && target.is_none() => "Wrong syntax. A TARGET or OUTPUT must be specified.",
            () if !self.output.is_empty() && target.is_some() => {
                "Wrong syntax. A TARGET and OUTPUT can not both be specified."
            }
            () if self.append && self.output.is_empty() => "given APPEND option with no OUTPUT.",

            () if self.uses_terminal && !self.job_pool.is_empty() => "JOB_POOL is shadowed by USES_TERMINAL.",
            () => "",
        };
        if !problem.is_empty() {
            return Err(Error::usage(problem));
        }
        for (flaw, consequence) in flaws {
            if cx.policies().is_new(175) {
                return Err(Error::message(flaw));
            } else if cx.policies().is_unset(175) {
                cx.warn_about(model::Category::Policy, cat!(flaw, consequence, "\n", model::Policy(175).warning()));
            }
        }
        self.lines.retain(|line| !line.is_empty());
        let scanned: Vec<_> = self
            .implicit_depends
            .as_chunks()
            .0
            .iter()
            .map(|[language, file]| (path::tidy(file), language.clone()))
            .collect();
        self.depends.extend(scanned.iter().map(|(file, _)| file.clone()));
        let command = CustomCommand {
            outputs: full_outputs(cx, &self.output, "OUTPUT")?,
            byproducts: full_outputs(cx, &self.byproducts, "BYPRODUCTS")?,
            lines: self.lines,
            depends: self.depends.iter().filter(|name| !name.is_empty()).map(|name| path::tidy(name)).collect(),
            scanned,
            main_dependency: self.main_dependency.pop().filter(|name| !name.is_empty()),
            working_directory: self.working_directory.pop(),
            comment: self.comment.pop(),
            depfile: self.depfile.pop(),
            job_pool: self.job_pool.pop(),
            verbatim: self.verbatim,
            uses_terminal: self.uses_terminal,
            shares_job_server: self.job_server_aware.as_ref().is_some_and(|truth| text::is_on(truth)),
            expands_lists: self.command_expand_lists,
            depends_explicit_only: self.depends_explicit_only
                || cx.is_on("CMAKE_ADD_CUSTOM_COMMAND_DEPENDS_EXPLICIT_ONLY"),
            codegen: self.codegen,
            target: None,
            policies: *cx.policies(),
            origin: cx.backtrace(),
        };
        check_programs(&command)?;
        match target {
            Some(name) => attach(cx, &name, self.events.last().copied(), command),
            None if self.append => append(cx, command),
            None => {
                add_custom_rule(cx, command);
                Ok(())
            }
        }
    }
}

fn full_outputs(cx: &Context, names: &[Value], keyword: &str) -> Result<Vec<Value>> {
    let root = cx.model.root();
    let is_protected = |file: &[u8]| {
        cx.is_on("CMAKE_DISABLE_SOURCE_CHANGES")
            && path::within(file, &root.source_dir).is_some()
            && path::within(file, &root.binary_dir).is_none()
    };
    let complete = |name: &Value| {
        if text::has_expression(name) {
            return Ok(name.clone());
        }
        match name.iter().find(|byte| b"<>".contains(byte)) {
            Some(&byte) => Err(Error::message(cat!(keyword, " containing a \"", [byte], "\" is not allowed."))),
            None if is_protected(&cx.binary_path(name)) => Err(Error::message(cat!(
                keyword,
                " path\n  ",
                cx.binary_path(name),
                "\nin a source directory as an output of custom command."
            ))),
            None => Ok(cx.binary_path(name)),
        }
    };
    names.iter().map(complete).collect()
}

fn check_programs(command: &CustomCommand) -> Result {
    match command.lines.iter().filter_map(|line| line.first()).find(|program| program.starts_with(b"\"")) {
        Some(program) => Err(Error::message(cat!("COMMAND may not contain literal quotes:\n  ", program, "\n"))),
        None => Ok(()),
    }
}

fn mark_generated(cx: &mut Context, command: &CustomCommand) {
    let files = command.outputs.iter().chain(&command.byproducts).filter(|file| !text::has_expression(file));
    files.for_each(|file| cx.model.mark_generated(cx.directory_id, file.clone()));
}

/// Adds a rule, whose outputs are full paths, to the current directory.
pub fn add_custom_rule(cx: &mut Context, command: CustomCommand) {
    mark_generated(cx, &command);
    let directory = cx.directory_mut();
    let position = directory.custom_commands.len();
    for output in &command.outputs {
        directory.custom_outputs.entry(output.clone()).or_insert(position);
    }
    directory.custom_commands.push(command);
}

fn append(cx: &mut Context, addition: CustomCommand) -> Result {
    let (directory, output) = (cx.directory_mut(), &addition.outputs[0]);
    let Some(&position) = directory.custom_outputs.get(output) else {
        return Err(Error::message(cat!(
            "Attempt to APPEND to custom command with output\n  ",
            output,
            "\nwhich is not already a custom command output."
        )));
    };
    if !addition.scanned.is_empty() && directory.custom_commands[position].codegen {
        cx.report(model::Diagnostic::error(
            &model::Backtrace::NONE,
            "Cannot append IMPLICIT_DEPENDS to existing CODEGEN custom command.",
        ));
        return Err(Error::REPORTED);
    }
    directory.custom_commands[position].lines.extend(addition.lines);
    directory.custom_commands[position].depends.extend(addition.depends);
    directory.custom_commands[position].scanned.extend(addition.scanned);
    Ok(())
}

fn attach(cx: &mut Context, name: &Value, event: Option<&str>, mut command: CustomCommand) -> Result {
    let Some(id) = cx.model.find_target(cx.directory_id, name) else {
        return Err(Error::message(format!("No TARGET '{name}' has been created in this directory.")));
    };
    let problem = match &cx.model[id] {
        target if target.imported => format!("TARGET '{name}' is IMPORTED and does not build here."),
        target if target.directory != cx.directory_id => format!("TARGET '{name}' was not created in this directory."),
        target if matches!(target.kind, TargetKind::Object | TargetKind::Interface) => format!(
            "Target \"{name}\" is an {} library that may not have PRE_BUILD, PRE_LINK, or POST_BUILD commands.",
            if target.kind == TargetKind::Object { "OBJECT" } else { "INTERFACE" }
        ),
        _ => String::new(),
    };
    if !problem.is_empty() {
        return Err(Error::message(problem));
    }
    (command.depends, command.main_dependency, command.target) = (Vec::new(), None, Some(id));
    mark_generated(cx, &command);
    let event = match event {
        Some("PRE_BUILD") => BuildEvent::PreBuild,
        Some("PRE_LINK") => BuildEvent::PreLink,
        _ => BuildEvent::PostBuild,
    };
    cx.model[id].build_events.push((event, command));
    Ok(())
}

/// Adds a target that has no file of its own, and so runs its commands every time that it is built.
#[derive(Arguments)]
#[arguments(unknown = "Wrong syntax. Unknown type of argument.")]
pub struct AddCustomTarget {
    #[positional]
    name: Value,
    /// `ALL` may lead.
    #[positional]
    first_line: Vec<Value>,
    command: Vec<Vec<Value>>,
    depends: Vec<Value>,
    byproducts: Vec<Value>,
    sources: Vec<Value>,
    working_directory: Vec<Value>,
    comment: Vec<Value>,
    job_pool: Vec<Value>,
    job_server_aware: Option<Value>,
    verbatim: bool,
    uses_terminal: bool,
    command_expand_lists: bool,
}

impl Command for AddCustomTarget {
    fn run(mut self, cx: &mut Context) -> Result {
        check_name(&self.name, false)?;
        let is_in_all = self.first_line.first().is_some_and(|first| first == "ALL");
        let lines = [self.first_line.split_off(usize::from(is_in_all))].into_iter().chain(self.command);
        let command = CustomCommand {
            byproducts: full_outputs(cx, &self.byproducts, "BYPRODUCTS")?,
            lines: lines.filter(|line| !line.is_empty()).collect(),
            depends: self.depends.iter().filter(|name| !name.is_empty()).map(|name| path::tidy(name)).collect(),
            working_directory: self.working_directory.pop(),
            comment: self.comment.pop(),
            job_pool: self.job_pool.pop(),
            verbatim: self.verbatim,
            uses_terminal: self.uses_terminal,
            shares_job_server: self.job_server_aware.as_ref().is_some_and(|truth| text::is_on(truth)),
            expands_lists: self.command_expand_lists,
            policies: *cx.policies(),
            origin: cx.backtrace(),
            ..CustomCommand::default()
        };
        let needs_command = [
            ("BYPRODUCTS", !command.byproducts.is_empty()),
            ("USES_TERMINAL", self.uses_terminal),
            ("COMMAND_EXPAND_LISTS", self.command_expand_lists),
        ];
        if let Some((keyword, _)) = needs_command.iter().find(|(_, given)| *given && command.lines.is_empty()) {
            return Err(Error::message(format!("{keyword} may not be specified without any COMMAND")));
        }
        if command.uses_terminal && command.job_pool.is_some() {
            return Err(Error::usage("JOB_POOL is shadowed by USES_TERMINAL."));
        }
        check_programs(&command)?;
        let id = add_target(cx, &self.name, TargetKind::Utility, &self.sources)?;
        mark_generated(cx, &command);
        let target = &mut cx.model[id];
        if !is_in_all {
            target.properties.set("EXCLUDE_FROM_ALL", "TRUE");
        }
        target.command = Some(Box::new(command));
        Ok(())
    }
}
