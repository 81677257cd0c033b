//! `try_compile()`.

use interpreter::prelude::*;
use model::Category;

use super::{Built, Probe, Usage, log, nested};

/// Tries to build source files or a whole project, and stores whether that worked.
#[derive(Arguments)]
pub struct TryCompile {
    #[positional]
    pub(super) result: Value,
    /// The older forms: a binary directory, then a source file or a project's directory, name and target.
    #[positional]
    pub(super) places: Vec<Value>,
    #[keyword("SOURCES", "SOURCE_FROM_CONTENT", "SOURCE_FROM_VAR", "SOURCE_FROM_FILE")]
    inputs: Vec<(&'static str, Vec<Value>)>,
    sources_type: Option<Value>,
    project: Option<Value>,
    source_dir: Option<Value>,
    binary_dir: Option<Value>,
    target: Option<Value>,
    pub(super) log_description: Option<Value>,
    pub(super) no_cache: bool,
    pub(super) no_log: bool,
    cmake_flags: Vec<Value>,
    compile_definitions: Vec<Value>,
    link_options: Vec<Value>,
    link_libraries: Option<Vec<Value>>,
    linker_language: Option<Value>,
    pub(super) output_variable: Option<Value>,
    copy_file: Option<Value>,
    copy_file_error: Option<Value>,
    #[keyword(
        "C_STANDARD",
        "C_STANDARD_REQUIRED",
        "C_EXTENSIONS",
        "CXX_STANDARD",
        "CXX_STANDARD_REQUIRED",
        "CXX_EXTENSIONS",
        "CUDA_STANDARD",
        "CUDA_STANDARD_REQUIRED",
        "CUDA_EXTENSIONS",
        "HIP_STANDARD",
        "HIP_STANDARD_REQUIRED",
        "HIP_EXTENSIONS",
        "OBJC_STANDARD",
        "OBJC_STANDARD_REQUIRED",
        "OBJC_EXTENSIONS",
        "OBJCXX_STANDARD",
        "OBJCXX_STANDARD_REQUIRED",
        "OBJCXX_EXTENSIONS"
    )]
    standards: Vec<(&'static str, Vec<Value>)>,
    /// What only `try_run()` takes.
    #[keyword(
        "COMPILE_OUTPUT_VARIABLE",
        "RUN_OUTPUT_VARIABLE",
        "RUN_OUTPUT_STDOUT_VARIABLE",
        "RUN_OUTPUT_STDERR_VARIABLE",
        "WORKING_DIRECTORY",
        "ARGS"
    )]
    pub(super) run_options: Vec<(&'static str, Vec<Value>)>,
    #[unparsed]
    unknown: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

pub(in crate::languages) fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    if arguments.len() < 3 {
        return Err(Error::message("The try_compile() command requires at least 3 arguments."));
    }
    let mut call = TryCompile::parse(arguments)?;
    for (keyword, values) in std::mem::take(&mut call.run_options) {
        call.unknown.extend([keyword.into()].into_iter().chain(values));
    }
    let built = if call.project.is_some() || call.places.len() > 2 {
        call.build_project(cx)?
    } else {
        call.build_sources(cx, false)?
    };
    if !call.no_log {
        log::record(cx, &call.result, call.log_description.as_ref(), &built, None);
    }
    call.output_variable.iter().for_each(|variable| cx.set(variable, &built.log));
    Ok(())
}

fn absolute_binary_dir(given: &Value) -> Result<Value> {
    if given.is_empty() {
        Err(Error::message("No <bindir> specified."))
    } else if path::is_absolute(given) {
        Ok(given.clone())
    } else {
        Err(Error::message(cat!("<bindir> is not an absolute path:\n '", given, "'")))
    }
}

impl TryCompile {
    fn check(&mut self, cx: &mut Context) -> Result {
        let groups = self
            .inputs
            .iter()
            .filter(|(keyword, _)| *keyword == "SOURCES")
            .chain(&self.standards)
            .chain(&self.run_options);
        let empty = groups
            .filter(|(keyword, values)| values.is_empty() && *keyword != "ARGS")
            .map(|(keyword, _)| Value::from(*keyword));
        if let Some(keyword) = self.missing.iter().cloned().chain(empty).next() {
            return Err(Error::message(cat!("Error after keyword \"", keyword, "\":\n  missing required value\n")));
        }
        if self.log_description.as_ref().is_some_and(|text| text.is_empty()) {
            return Err(Error::message("Error after keyword \"LOG_DESCRIPTION\":\n  empty string not allowed\n"));
        }
        self.output_variable.take_if(|name| name.is_empty());
        self.unknown.extend(self.standards.iter().flat_map(|(_, values)| values[1..].to_vec()));
        if !self.unknown.is_empty() {
            let listed = self.unknown.iter().map(|argument| cat!("\n  \"", argument, "\""));
            cx.warn_about(Category::Author, cat!("Unknown arguments:", list::join_with(listed, "")));
        }
        Ok(())
    }

    fn build_project(&mut self, cx: &mut Context) -> Result<Built> {
        if self.project.is_some() {
            self.unknown.extend(self.copy_file.take().into_iter().flat_map(|file| ["COPY_FILE".into(), file]));
        }
        self.unknown.extend(self.places.iter().skip(4).cloned());
        self.check(cx)?;
        let for_sources = [
            ("COPY_FILE", self.copy_file.is_some()),
            ("COMPILE_DEFINITIONS", !self.compile_definitions.is_empty()),
            ("LINK_LIBRARIES", self.link_libraries.is_some()),
            ("LINK_OPTIONS", !self.link_options.is_empty()),
        ];
        if let Some((keyword, _)) = for_sources.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::message(format!("{keyword} allowed only in source file signature")));
        }
        let source = self.source_dir.as_ref().or(self.places.get(1)).filter(|directory| !directory.is_empty());
        let source = cx.source_path(source.ok_or_else(|| Error::message("No <srcdir> specified."))?);
        let binary = self.binary_dir.as_ref().or(self.places.first()).map(absolute_binary_dir).transpose()?;
        if binary.as_ref() == Some(&cx.model.root().binary_dir) {
            let text = "Attempt at a recursive or nested TRY_COMPILE in directory\n  ";
            return Err(Error::message(cat!(text, cx.model.root().binary_dir, "\n")));
        }
        let built = nested::build(cx, &source, binary, self.target.as_ref().or(self.places.get(3)), &self.cmake_flags)?;
        built.store(cx, &self.result, !self.no_cache);
        Ok(built)
    }

    /// Builds the source files, stores the verdict, and copies the product if asked.
    pub(super) fn build_sources(&mut self, cx: &mut Context, must_run: bool) -> Result<Built> {
        self.check(cx)?;
        match (&self.copy_file, &self.copy_file_error) {
            (Some(file), _) if file.is_empty() => {
                return Err(Error::message("COPY_FILE must be followed by a file path"));
            }
            (_, Some(name)) if name.is_empty() => {
                return Err(Error::message("COPY_FILE_ERROR must be followed by a variable name"));
            }
            (None, Some(_)) => return Err(Error::message("COPY_FILE_ERROR may be used only with COPY_FILE")),
            _ => {}
        }
        let built = self.probe(cx, must_run)?.plan(cx)?.build(cx)?;
        built.store(cx, &self.result, !self.no_cache);
        let Some(file) = self.copy_file.as_ref().filter(|_| built.succeeded) else { return Ok(built) };
        let (file, product) = (cx.binary_path(file), built.file(cx)?);
        let copied = cx.host.create_directories(path::parent(&file)).and_then(|()| cx.host.copy(&product, &file));
        let problem = copied.err().map(|error| {
            cat!(
                "Cannot copy output executable\n  '",
                product,
                "'\nto destination specified by COPY_FILE:\n  '",
                file,
                "'\nbecause:\n  ",
                error.to_string(),
                "\n"
            )
        });
        match (&self.copy_file_error, problem) {
            (Some(variable), problem) => cx.set(variable, problem.unwrap_or_default()),
            (None, Some(problem)) => return Err(Error::message(problem)),
            (None, None) => {}
        }
        Ok(built)
    }

    fn probe(&self, cx: &Context, must_run: bool) -> Result<Probe> {
        if self.sources_type.as_ref().is_some_and(|kind| kind != "NORMAL") {
            return Err(Error::unimplemented("a SOURCES_TYPE other than NORMAL"));
        }
        let standards = self.standards.iter().map(|(name, values)| (Value::from(*name), values[0].clone()));
        let linker = self.linker_language.iter().map(|language| ("LINKER_LANGUAGE".into(), language.clone()));
        let mut probe = Probe {
            folder: self
                .places
                .first()
                .map(absolute_binary_dir)
                .transpose()?
                .map(|folder| path::absolute(b"CMakeFiles/CMakeTmp", &folder)),
            sources: self.places.iter().skip(1).map(|source| cx.source_path(source)).collect(),
            definitions: self.compile_definitions.clone(),
            link_options: self.link_options.clone(),
            link_libraries: self.link_libraries.clone(),
            properties: standards.chain(linker).collect(),
            usage: if must_run {
                Usage::Run
            } else if self.copy_file.is_some() {
                Usage::Read
            } else {
                Usage::Nothing
            },
            ..Probe::default()
        };
        probe.take_cmake_flags(&self.cmake_flags)?;
        for (keyword, values) in &self.inputs {
            if *keyword == "SOURCES" {
                probe.sources.extend(values.iter().map(|source| cx.source_path(source)));
                continue;
            }
            let [name, origin] = &values[..] else {
                return Err(Error::message(format!("{keyword} requires exactly two arguments")));
            };
            if name.contains(&b'/') || name.is_empty() {
                return Err(Error::message(cat!(keyword, " given invalid filename \"", name, "\"")));
            }
            let content = match *keyword {
                "SOURCE_FROM_CONTENT" => origin.clone(),
                "SOURCE_FROM_VAR" => cx.value(origin),
                _ => cx.host.read(&cx.source_path(origin)).map(Value::from).map_err(|error| {
                    let cause = error.to_string();
                    Error::message(cat!(
                        keyword,
                        " failed to copy \"",
                        origin,
                        "\": ",
                        cause.split(" (os").next().unwrap_or("")
                    ))
                })?,
            };
            probe.sources.push(name.clone());
            probe.files.push((name.clone(), content));
        }
        if probe.sources.is_empty() {
            return Err(Error::message("No source files given."));
        }
        Ok(probe)
    }
}
