//! `file(COPY)` and `file(INSTALL)`: their arguments. Options after a `PATTERN` or `REGEX` belong to it.

mod copier;

use copier::{Copier, Links, Rule};
use interpreter::prelude::*;

use super::{glob, permissions};
use crate::script::paths::anchored;

const COPY_KEYWORDS: &[&str] = &[
    "DESTINATION",
    "FILES_FROM_DIR",
    "PATTERN",
    "REGEX",
    "EXCLUDE",
    "PERMISSIONS",
    "FILE_PERMISSIONS",
    "DIRECTORY_PERMISSIONS",
    "USE_SOURCE_PERMISSIONS",
    "NO_SOURCE_PERMISSIONS",
    "FILES_MATCHING",
    "FOLLOW_SYMLINK_CHAIN",
];

#[derive(Arguments)]
struct Clauses {
    #[positional]
    files: Vec<Value>,
    #[keyword(
        "DESTINATION",
        "FILES_FROM_DIR",
        "PATTERN",
        "REGEX",
        "EXCLUDE",
        "PERMISSIONS",
        "FILE_PERMISSIONS",
        "DIRECTORY_PERMISSIONS",
        "USE_SOURCE_PERMISSIONS",
        "NO_SOURCE_PERMISSIONS",
        "FILES_MATCHING",
        "FOLLOW_SYMLINK_CHAIN",
        "TYPE",
        "FILES",
        "RENAME",
        "OPTIONAL",
        "DIR_PERMISSIONS",
        "MESSAGE_ALWAYS",
        "MESSAGE_LAZY",
        "MESSAGE_NEVER",
        "COMPONENTS",
        "CONFIGURATIONS",
        "PROPERTIES"
    )]
    clauses: Vec<(&'static str, Vec<Value>)>,
}

#[derive(Default)]
struct Request {
    files: Vec<Value>,
    destination: Value,
    files_from: Option<Value>,
    rename: Value,
    kind: Value,
    uses_source_permissions: bool,
    copier: Copier,
}

pub fn run(cx: &mut Context, arguments: &[Value], installs: bool) -> Result {
    let Clauses { files, clauses } =
        if installs { Clauses::parse(arguments) } else { Clauses::parse_only(arguments, COPY_KEYWORDS) }?;
    let mut request = Request { files, uses_source_permissions: !installs, ..Request::default() };
    request.copier.installs = installs;
    for (keyword, values) in &clauses {
        request.read(cx, keyword, values)?;
    }
    if request.destination.is_empty() {
        return Err(request.copier.failure("given no DESTINATION"));
    }
    request.choose_permissions(cx)?;
    if installs {
        request.prepare_install(cx)?;
    }
    let result = request.copy_all(cx);
    if installs {
        let manifest = cx.symbol("CMAKE_INSTALL_MANIFEST_FILES");
        cx.modify(manifest, |manifest| request.copier.manifest.iter().for_each(|file| manifest.push_element(file)));
    }
    result
}

impl Request {
    fn read(&mut self, cx: &mut Context, keyword: &'static str, mut values: &[Value]) -> Result {
        let copier = &mut self.copier;
        let belongs_to_rule =
            keyword == "EXCLUDE" || keyword == "PERMISSIONS" && (!copier.installs || !copier.rules.is_empty());
        let is_free = matches!(keyword, "PATTERN" | "REGEX" | "FOLLOW_SYMLINK_CHAIN");
        if !is_free && belongs_to_rule == copier.rules.is_empty() {
            let side = if belongs_to_rule { "before" } else { "after" };
            return Err(Error::usage(cat!("option ", keyword, " may not appear ", side, " PATTERN or REGEX.")));
        }
        let mut one = || values.split_off_first().cloned().unwrap_or_default();
        match keyword {
            "DESTINATION" => {
                self.destination = Some(one())
                    .filter(|path| !path.is_empty())
                    .map_or(Value::EMPTY, |path| anchored(&path, &cx.directory().binary_dir))
            }
            "FILES_FROM_DIR" => self.files_from = Some(path::tidy(&anchored(&one(), &cx.directory().source_dir))),
            "RENAME" => self.rename = one(),
            "TYPE" => self.kind = one(),
            "PATTERN" | "REGEX" => {
                let given = one();
                let source = if keyword == "REGEX" { given.clone() } else { cat!("/", glob::to_regex(&given), "$") };
                let invalid = || Error::usage(cat!("could not compile ", keyword, " \"", given, "\"."));
                copier.rules.push(Rule { pattern: cx.pattern(&source).ok_or_else(invalid)?, excludes: false, mode: 0 });
            }
            "FILES" => self.files.extend_from_slice(std::mem::take(&mut values)),
            "EXCLUDE" => copier.rules.iter_mut().rev().take(1).for_each(|rule| rule.excludes = true),
            "USE_SOURCE_PERMISSIONS" | "NO_SOURCE_PERMISSIONS" => {
                self.uses_source_permissions = keyword.starts_with("USE")
            }
            "FILES_MATCHING" => copier.needs_match = true,
            "FOLLOW_SYMLINK_CHAIN" => copier.follows_chain = true,
            "OPTIONAL" => copier.is_optional = true,
            "MESSAGE_ALWAYS" | "MESSAGE_LAZY" | "MESSAGE_NEVER" => {
                if copier.messages.replace(keyword).is_some_and(|earlier| earlier != keyword) {
                    return Err(copier
                        .failure("options MESSAGE_ALWAYS, MESSAGE_LAZY, and MESSAGE_NEVER are mutually exclusive."));
                }
            }
            "COMPONENTS" | "CONFIGURATIONS" | "PROPERTIES" => {
                let advice = "This script was generated with an older version of CMake.  Re-run this cmake version on your build tree.";
                return Err(copier.failure(cat!("called with old-style ", keyword, " argument.  ", advice)));
            }
            _ => {
                let mode = copier.mode(std::mem::take(&mut values))?;
                match copier.rules.last_mut() {
                    Some(rule) => rule.mode |= mode,
                    None if keyword.starts_with("DIR") => *copier.directory_mode.get_or_insert(0) |= mode,
                    None => *copier.file_mode.get_or_insert(0) |= mode,
                }
            }
        }
        values.first().map_or(Ok(()), |extra| Err(Error::usage(cat!("called with unknown argument \"", extra, "\"."))))
    }

    fn choose_permissions(&mut self, cx: &Context) -> Result {
        let is_executable = match self.kind.bytes() {
            b"EXECUTABLE" | b"PROGRAM" => true,
            b"SHARED_LIBRARY" | b"MODULE" => !cx.is_on("CMAKE_INSTALL_SO_NO_EXE"),
            b"" | b"FILE" | b"STATIC_LIBRARY" | b"DIRECTORY" => false,
            other => return Err(Error::usage(cat!("Option TYPE given unknown value \"", other, "\"."))),
        };
        if !self.uses_source_permissions {
            self.copier.file_mode.get_or_insert(if is_executable { 0o755 } else { 0o644 });
            self.copier.directory_mode.get_or_insert(0o755);
        }
        let usual = cx.elements("CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS");
        let invalid = |name| {
            let origin = "\". Set with CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS variable.";
            self.copier.failure(cat!("given invalid permission \"", name, origin))
        };
        self.copier.parent_mode = Some(permissions::mode(&usual).map_err(invalid)?).filter(|_| !usual.is_empty());
        Ok(())
    }

    fn prepare_install(&mut self, cx: &Context) -> Result {
        let copier = &mut self.copier;
        match (self.rename.is_empty(), self.kind.bytes()) {
            (true, _) => {}
            _ if self.files_from.is_some() => {
                return Err(copier.failure("option RENAME may not be combined with FILES_FROM_DIR."));
            }
            (_, b"" | b"FILE" | b"PROGRAM") if self.files.len() <= 1 => {}
            (_, b"" | b"FILE" | b"PROGRAM") => {
                return Err(copier.failure("option RENAME may be used only with one file."));
            }
            _ => return Err(copier.failure("option RENAME may be used only with FILES or PROGRAMS.")),
        }
        if let Some(root) = cx.env("DESTDIR").filter(|root| !root.is_empty()).map(|root| path::tidy(root)) {
            (copier.root_length, self.destination) = (root.len(), cat!(root, self.destination));
        }
        copier.always = cx.env("CMAKE_INSTALL_ALWAYS").is_some_and(|switch| text::is_on(switch));
        let mode = cx.env("CMAKE_INSTALL_MODE").cloned().unwrap_or_default();
        copier.links = match mode.strip_suffix(b"_OR_COPY").unwrap_or(&mode) {
            b"" | b"COPY" => None,
            b"ABS_SYMLINK" => Some(Links { is_relative: false, or_copy: mode.ends_with(b"COPY") }),
            b"REL_SYMLINK" | b"SYMLINK" => Some(Links { is_relative: true, or_copy: mode.ends_with(b"COPY") }),
            _ => {
                return Err(Error::usage(cat!(
                    "Unrecognized value '",
                    mode,
                    "' for environment variable CMAKE_INSTALL_MODE"
                )));
            }
        };
        if self.kind == "DIRECTORY" || cx.host.is_directory(&self.destination) {
            return Ok(());
        }
        if cx.host.exists(&self.destination) {
            return Err(copier.failure(cat!("destination: ", self.destination, " is not a directory.")));
        }
        let refused = cat!("cannot create directory: ", self.destination, ". Maybe need administrative privileges.");
        copier.make_directories(&*cx.host, &self.destination).map_err(|_| Error::usage(refused))
    }

    fn copy_all(&mut self, cx: &Context) -> Result {
        for file in &self.files {
            if file.is_empty() {
                if self.kind != "DIRECTORY" {
                    return Err(Error::usage("INSTALL encountered an empty string input file name."));
                }
                self.copier.copy_directory(cx, b"", &self.destination, 0)?;
                continue;
            }
            let mut to = self.destination.clone();
            if self.files_from.is_some() {
                if path::is_absolute(file) {
                    return Err(Error::usage(
                        "option FILES_FROM_DIR requires all files to be specified as relative paths.",
                    ));
                }
                to = if path::parent(file).is_empty() { to } else { cat!(to, "/", path::parent(file)) };
            }
            let from = anchored(file, self.files_from.as_ref().unwrap_or(&cx.directory().source_dir));
            let name = if self.rename.is_empty() { path::name(&from) } else { &self.rename };
            let to = if name.is_empty() { to } else { cat!(to, "/", name) };
            self.copier.copy(cx, from.strip_suffix(b"/").unwrap_or(&from), &to)?;
        }
        Ok(())
    }
}
