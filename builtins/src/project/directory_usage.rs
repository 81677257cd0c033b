//! Flags and search paths for all targets of a directory.

use interpreter::prelude::*;

fn append_each(cx: &mut Context, property: &'static str, entries: &[Value]) -> Result {
    let origin = cx.backtrace();
    entries.iter().for_each(|entry| cx.directory_mut().properties.append(property, entry, &origin));
    Ok(())
}

/// A search directory as a property keeps it: full, unless a generator expression decides that.
pub fn search_directory(cx: &Context, given: &[u8]) -> Value {
    if path::is_absolute(given) || given.starts_with(b"$<") {
        given.into()
    } else {
        path::join(&cx.directory().source_dir, given)
    }
}

/// Adds preprocessor definitions to every target of this directory and of those added below it later.
#[derive(Arguments)]
pub struct AddCompileDefinitions {
    #[positional]
    definitions: Vec<Value>,
}

impl Command for AddCompileDefinitions {
    fn run(self, cx: &mut Context) -> Result {
        append_each(cx, "COMPILE_DEFINITIONS", &self.definitions)
    }
}

/// Adds compiler options to the targets that are created later, here or below.
#[derive(Arguments)]
pub struct AddCompileOptions {
    #[positional]
    options: Vec<Value>,
}

impl Command for AddCompileOptions {
    fn run(self, cx: &mut Context) -> Result {
        append_each(cx, "COMPILE_OPTIONS", &self.options)
    }
}

/// Adds linker options to the targets that are created later, here or below.
#[derive(Arguments)]
pub struct AddLinkOptions {
    #[positional]
    options: Vec<Value>,
}

impl Command for AddLinkOptions {
    fn run(self, cx: &mut Context) -> Result {
        append_each(cx, "LINK_OPTIONS", &self.options)
    }
}

/// `NAME` or `NAME=value`, if the flag is `-D` or `/D` and one of those.
fn definition_in(flag: &[u8]) -> Option<&[u8]> {
    let definition = flag.strip_prefix(b"-D").or_else(|| flag.strip_prefix(b"/D"))?;
    let name = &definition[..definition.find_byte(b'=').unwrap_or(definition.len())];
    (!name.is_empty() && text::c_identifier(name) == name).then_some(definition)
}

/// Adds `-D` flags, or any other, to the compilation of this directory and of those added below it later.
#[derive(Arguments)]
pub struct AddDefinitions {
    #[positional]
    flags: Vec<Value>,
}

impl Command for AddDefinitions {
    fn run(self, cx: &mut Context) -> Result {
        let origin = cx.backtrace();
        let directory = cx.directory_mut();
        for flag in self.flags.iter().filter(|flag| !flag.is_empty()) {
            let on_one_line = cat!(" ", flag.replace("\n", " ").replace("\r", " "));
            match definition_in(flag) {
                Some(definition) => directory.properties.append("COMPILE_DEFINITIONS", definition, &origin),
                None => directory.definition_flags.push(on_one_line),
            }
        }
        Ok(())
    }
}

/// Takes back flags of `add_definitions()`.
#[derive(Arguments)]
pub struct RemoveDefinitions {
    #[positional]
    flags: Vec<Value>,
}

impl Command for RemoveDefinitions {
    fn run(self, cx: &mut Context) -> Result {
        let directory = cx.directory_mut();
        for flag in self.flags.iter().filter(|flag| !flag.is_empty()) {
            match (definition_in(flag), directory.properties.get("COMPILE_DEFINITIONS")) {
                (Some(definition), Some(all)) => {
                    let kept = list::join(all.elements().filter(|other| other != definition));
                    directory.properties.set("COMPILE_DEFINITIONS", kept);
                }
                (Some(_), None) => {}
                (None, _) => directory.definition_flags = without_flag(&directory.definition_flags, flag),
            }
        }
        Ok(())
    }
}

fn without_flag(flags: &[u8], flag: &[u8]) -> Value {
    let is_boundary = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let (mut kept, mut copied) = (Vec::new(), 0);
    for at in flags.find_iter(flag) {
        if is_boundary(flags[..at].last()) && is_boundary(flags.get(at + flag.len())) {
            kept.extend_from_slice(&flags[copied..at]);
            copied = at + flag.len();
        }
    }
    cat!(kept, flags[copied..])
}

/// Whether the directories go first, and the directories.
fn placement<'a>(cx: &Context, default: &str, arguments: &'a [Value]) -> (bool, &'a [Value]) {
    match arguments.split_first() {
        Some((first, rest)) if first == "BEFORE" || first == "AFTER" => (first == "BEFORE", rest),
        _ => (cx.is_on(default), arguments),
    }
}

/// Adds header search directories to this directory's targets, and to those added below it later.
#[derive(Arguments)]
pub struct IncludeDirectories {
    /// `BEFORE` or `AFTER` may lead.
    #[positional]
    directories: Vec<Value>,
    system: Vec<Value>,
}

impl Command for IncludeDirectories {
    fn run(self, cx: &mut Context) -> Result {
        let (before, plain) = placement(cx, "CMAKE_INCLUDE_DIRECTORIES_BEFORE", &self.directories);
        if plain.iter().chain(&self.system).any(|given| given.is_empty()) {
            return Err(Error::usage("given empty-string as include directory."));
        }
        let complete =
            |line: &[u8]| if text::is_off(line) { line.into() } else { search_directory(cx, &path::tidy(line)) };
        let directories = |given: &[Value]| -> Vec<Value> {
            let lines = given.iter().flat_map(|text| text.lines()).map(|line| line.trim_with(|letter| letter == ' '));
            lines.filter(|line| !line.is_empty()).map(complete).collect()
        };
        let system = directories(&self.system);
        let mut all = [directories(plain), system.clone()].concat();
        if before {
            all.reverse();
        }
        let (entry, origin, model) = (list::join(all), cx.backtrace(), &mut cx.model);
        let directory = &mut model.directories[cx.directory_id.index()];
        let add = |properties: &mut model::Properties, system_includes: &mut Vec<Value>| {
            if before {
                properties.prepend("INCLUDE_DIRECTORIES", &entry, &origin);
            } else {
                properties.append("INCLUDE_DIRECTORIES", &entry, &origin);
            }
            system_includes.extend_from_slice(&system);
        };
        add(&mut directory.properties, &mut directory.system_includes);
        for id in &directory.targets {
            let target = &mut model.targets[id.index()];
            if !target.imported {
                add(&mut target.properties, &mut target.system_includes);
            }
        }
        Ok(())
    }
}

/// Adds library search directories to the targets that are created later, here or below.
#[derive(Arguments)]
pub struct LinkDirectories {
    /// `BEFORE` or `AFTER` may lead.
    #[positional]
    directories: Vec<Value>,
}

impl Command for LinkDirectories {
    fn run(self, cx: &mut Context) -> Result {
        let (before, directories) = placement(cx, "CMAKE_LINK_DIRECTORIES_BEFORE", &self.directories);
        let entry = list::join(directories.iter().map(|given| search_directory(cx, &path::tidy(given))));
        if !before {
            return append_each(cx, "LINK_DIRECTORIES", &[entry]);
        }
        let origin = cx.backtrace();
        cx.directory_mut().properties.prepend("LINK_DIRECTORIES", entry, &origin);
        Ok(())
    }
}

/// Records which headers a Makefile's own scanner would follow. Compilers report headers to Ninja, so it has no effect.
#[derive(Arguments)]
pub struct IncludeRegularExpression {
    #[positional]
    followed: Value,
    #[positional]
    _complained_about: Option<Value>,
}

impl Command for IncludeRegularExpression {
    fn run(self, cx: &mut Context) -> Result {
        cx.directory_mut().properties.set("INCLUDE_REGULAR_EXPRESSION", self.followed);
        Ok(())
    }
}
