//! `FindPkgConfig`: asks pkg-config about modules.

use interpreter::host::Finished;
use interpreter::prelude::*;
use model::{CacheType, OrderedMap, OrderedSet, shell};
use toolchain::probe::{Query, Watch};

use crate::standard_args::conclude;
use crate::support::{call, found, import, look_up, remembered_output, search, status, words};

const COMMANDS: &[Builtin] = &[
    Builtin::of::<Modules>("pkg_check_modules"),
    Builtin::declared::<Modules>("pkg_search_module", |cx, arguments| Modules::parse(arguments)?.find_first(cx)),
    Builtin::of::<GetVariable>("pkg_get_variable"),
    Builtin::of::<Invoke>("_pkgconfig_invoke"),
];

pub fn find(cx: &mut Context) -> Result {
    let mut from_environment = cx.env("PKG_CONFIG").map(|line| shell::split(line)).unwrap_or_default();
    if !from_environment.is_empty() && !cx.is_true("PKG_CONFIG_EXECUTABLE") {
        let program = from_environment.remove(0);
        let program =
            look_up(cx, "find_program", words!["NAMES", program, "NO_CMAKE_FIND_ROOT_PATH"])?.unwrap_or(program);
        cx.default_cache("PKG_CONFIG_EXECUTABLE", program, CacheType::FilePath, "The pkg-config program");
    } else {
        from_environment.clear();
    }
    search(cx, "find_program", "PKG_CONFIG_EXECUTABLE", words!["NAMES", "pkg-config", "pkgconf", "NAMES_PER_DIR"])?;
    let arguments =
        if from_environment.is_empty() { cx.value("PKG_CONFIG_ARGN") } else { list::join(from_environment) };
    cx.default_cache("PKG_CONFIG_ARGN", arguments, CacheType::String, "Arguments for pkg-config");
    cx.mark_advanced("PKG_CONFIG_ARGN");
    let mut reason = Value::EMPTY;
    if let Some(program) = found(cx, "PKG_CONFIG_EXECUTABLE") {
        if let Some(version) = remembered_output(cx, words![command(cx), "--version"]) {
            cx.set("PkgConfig_VERSION", &version);
            cx.set("PKG_CONFIG_VERSION_STRING", version);
        } else {
            let program = list::join_with(program.elements(), " ");
            reason = cat!("The command\n      \"", program, "\" --version\n    failed with output that is no version");
            cx.remove_cache("PKG_CONFIG_EXECUTABLE");
            cx.set("PKG_CONFIG_EXECUTABLE", "");
        }
    }
    cx.define(COMMANDS);
    let options = words!["VERSION_VAR", "PkgConfig_VERSION", "REASON_FAILURE_MESSAGE", reason, "NAME_MISMATCHED"];
    let usable = conclude(cx, words!["PkgConfig", "REQUIRED_VARS", "PKG_CONFIG_EXECUTABLE", options])?;
    cx.set("PKG_CONFIG_FOUND", text::boolean(usable));
    cx.set("PKG_CONFIG_VERSION", 1);
    Ok(())
}

/// Projects append options such as `--static` to the program's own variable.
fn command(cx: &Context) -> Vec<Value> {
    words![cx.elements("PKG_CONFIG_EXECUTABLE"), cx.elements("PKG_CONFIG_ARGN")]
}

/// pkg-config, with the prefixes that CMake searches on its path.
struct Tool {
    command: Vec<Value>,
    environment: OrderedMap<Value, Value>,
}

impl Tool {
    fn new(cx: &Context, use_variables: bool, use_environment: bool) -> Tool {
        let mut prefixes = Vec::new();
        let names = ["CMAKE_PREFIX_PATH", "CMAKE_FRAMEWORK_PATH", "CMAKE_APPBUNDLE_PATH"];
        let split = |name: &str| cx.env(name).into_iter().flat_map(|value| value.split_str(":")).map(path::tidy);
        let is_old = |version: Value| !toolchain::at_least(&version, "3.1");
        let by_default = !cx.non_empty("CMAKE_MINIMUM_REQUIRED_VERSION").is_some_and(is_old);
        if cx.get("PKG_CONFIG_USE_CMAKE_PREFIX_PATH").map_or(by_default, |value| !text::is_off(value)) {
            prefixes.extend(names.iter().filter(|_| use_variables).flat_map(|name| cx.elements(name)));
            prefixes.extend(names.iter().filter(|_| use_environment).flat_map(|name| split(name)));
        }
        let own = match cx.host.exists(b"/etc/debian_version") {
            true => cx.non_empty("CMAKE_LIBRARY_ARCHITECTURE").map(|architecture| cat!("lib/", architecture)),
            false => builtins::find::word_size_suffix(cx).map(|suffix| cat!("lib", suffix)),
        };
        let folders = words![own, "lib", "share"];
        let added = (prefixes.iter().filter(|prefix| !prefix.is_empty()))
            .flat_map(|prefix| folders.iter().map(move |folder| cat!(prefix, "/", folder, "/pkgconfig")))
            .filter(|folder| cx.host.exists(folder));
        let search_path: OrderedSet<Value> =
            split("PKG_CONFIG_PATH").filter(|folder| !folder.is_empty()).chain(added).collect();
        let mut environment = cx.environment.clone();
        environment.insert("PKG_CONFIG_PATH".into(), list::join_with(search_path, ":"));
        environment.extend(["LIBS", "CFLAGS"].map(|kind| (cat!("PKG_CONFIG_ALLOW_SYSTEM_", kind), "1".into())));
        Tool { command: command(cx), environment }
    }

    /// Asks all the questions at the same time. An answer holds while the folders searched for modules stay the same.
    fn ask(&self, cx: &mut Context, questions: Vec<Vec<Value>>) -> Vec<Finished> {
        const PERSONALITIES: [&str; 2] = ["/etc/pkgconfig/personality.d", "/usr/share/pkgconfig/personality.d"];
        let (prober, variables) =
            (builtins::languages::probe::prober(cx), "PKG_CONFIG DESTDIR LIBRARY_PATH CPATH C_INC CPLUS_");
        let query = |question, watches| Query { words: words![self.command, question], variables, watches };
        let mut watches = PERSONALITIES.map(|folder| Watch::Files(folder.into())).to_vec();
        let own = query(words!["--variable=pc_path", "pkg-config"], watches.clone());
        let own: Vec<u8> =
            prober.query_all(&[own], &self.environment).into_iter().flat_map(|answer| answer.output).collect();
        let chosen = ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"].map(|name| self.environment.get(name.as_bytes()));
        let lists = chosen.into_iter().flatten().map(Value::bytes).chain([own.trim_ascii()]);
        let added = self.command.iter().filter_map(|word| word.strip_prefix(b"--with-path="));
        let folders = lists.chain(added).flat_map(|list| list.split_str(":")).filter(|folder| !folder.is_empty());
        watches.extend(folders.map(|folder| Watch::Files(folder.into())));
        // A module may be named by its file.
        let files = questions.iter().flatten().filter(|word| word.contains_str(".pc"));
        watches.extend(files.map(|file| Watch::Files(path::parent(file).into())));
        let queries: Vec<Query> = questions.into_iter().map(|question| query(question, watches.clone())).collect();
        prober.query_all(&queries, &self.environment)
    }
}

/// Asks pkg-config for the flags of modules, and keeps them in variables that start with the prefix.
#[derive(Arguments)]
struct Modules {
    #[positional]
    prefix: Value,
    required: bool,
    quiet: bool,
    no_cmake_path: bool,
    no_cmake_environment_path: bool,
    imported_target: bool,
    global: bool,
    #[unparsed]
    modules: Vec<Value>,
}

impl Command for Modules {
    fn run(mut self, cx: &mut Context) -> Result {
        if self.needs_asking(cx)? {
            let (modules, plural) = (self.modules.clone(), if self.modules.len() == 1 { "" } else { "s" });
            let speaks = !self.quiet && cx.is_true("PKG_CONFIG_EXECUTABLE");
            if speaks {
                status(cx, cat!("Checking for module", plural, " '", list::join(&modules), "'"))?;
            }
            let missing = self.load(cx, &modules, speaks)?;
            if self.required && !cx.is_true("PKG_CONFIG_EXECUTABLE") {
                return Err(Error::message("pkg-config tool not found"));
            } else if self.required && !missing.is_empty() {
                let lines = list::join_with(missing.iter().map(|module| cat!(" - ", module, "\n")), "");
                return Err(Error::message(cat!("The following required packages were not found:\n", lines)).fatal());
            }
        }
        self.finish(cx)
    }
}

/// A module's name, and the words with which pkg-config tests its version.
fn parse_specification(specification: &Value) -> (Value, Vec<Value>) {
    let is_operator = |byte: &u8| b"<>=".contains(byte);
    let Some(start) = specification.iter().position(is_operator) else {
        return (specification.clone(), vec![specification.clone()]);
    };
    let (name, rest) = specification.split_at(start);
    let (operator, version) = rest.split_at(rest.iter().take_while(|byte| is_operator(byte)).count());
    (name.trim_ascii().into(), vec![cat!(name.trim_ascii(), " ", operator, " ", version.trim_ascii())])
}

fn remember(cx: &mut Context, name: Value, value: impl Into<Value>) {
    cx.unset(&name);
    cx.force_cache(name, value, CacheType::Internal, "");
}

impl Modules {
    fn variable(&self, suffix: &str) -> Value {
        cat!(self.prefix, "_", suffix)
    }

    fn signature(&self) -> (Value, Value) {
        let switches = [self.no_cmake_path, self.no_cmake_environment_path].map(text::digit);
        (cat!("__pkg_config_arguments_", self.prefix), list::join(words![self.modules, switches]))
    }

    /// What an earlier run has found with the same arguments still holds.
    fn needs_asking(&mut self, cx: &Context) -> Result<bool> {
        self.modules = self.modules.iter().flat_map(Value::elements).collect();
        if self.modules.is_empty() {
            return Err(Error::wrong_count());
        } else if self.global && !self.imported_target {
            return Err(Error::message("the argument GLOBAL may only be used together with IMPORTED_TARGET"));
        }
        let (entry, signature) = self.signature();
        Ok(!cx.is_true(self.variable("FOUND")) || cx.value(entry) != signature)
    }

    fn find_first(mut self, cx: &mut Context) -> Result {
        if self.needs_asking(cx)? {
            let all = list::join(&self.modules);
            if !self.quiet {
                status(cx, cat!("Checking for one of the modules '", all, "'"))?;
            }
            for module in self.modules.chunks(1) {
                if self.load(cx, module, false)?.is_empty() {
                    return self.finish(cx);
                }
            }
            if self.required {
                return Err(Error::message(cat!("None of the required '", all, "' found")));
            }
        }
        self.finish(cx)
    }

    /// Caches what pkg-config knows of the modules, and returns those that it lacks.
    fn load(&self, cx: &mut Context, modules: &[Value], speaks: bool) -> Result<Vec<Value>> {
        let stale = ["FOUND", "VERSION", "PREFIX", "INCLUDEDIR", "LIBDIR", "MODULE_NAME", "CFLAGS", "CFLAGS_OTHER"];
        for name in stale.into_iter().chain(["STATIC_CFLAGS", "STATIC_CFLAGS_OTHER", "STATIC_LIBDIR"]) {
            remember(cx, self.variable(name), "");
        }
        if !cx.is_true("PKG_CONFIG_EXECUTABLE") {
            return Ok(modules.to_vec());
        }
        let tool = Tool::new(cx, !self.no_cmake_path, !self.no_cmake_environment_path);
        let (names, tests): (Vec<Value>, Vec<Vec<Value>>) = modules.iter().map(parse_specification).unzip();
        let exists = tool
            .ask(cx, tests.iter().map(|test| words!["--print-errors", "--short-errors", "--exists", test]).collect());
        let mut missing = Vec::new();
        for (module, answer) in modules.iter().zip(exists).filter(|(_, answer)| !answer.succeeded()) {
            missing.push(module.clone());
            if speaks {
                status(cx, cat!("  ", answer.error.trim_ascii_end()))?;
            }
        }
        if missing.is_empty() {
            self.load_facts(cx, &tool, &names, speaks)?;
            let (entry, signature) = self.signature();
            remember(cx, entry, signature);
            remember(cx, self.variable("FOUND"), 1);
        }
        Ok(missing)
    }

    fn load_facts(&self, cx: &mut Context, tool: &Tool, names: &[Value], speaks: bool) -> Result {
        const FACTS: [(&str, &str); 4] = [
            ("VERSION", "--modversion"),
            ("PREFIX", "--variable=prefix"),
            ("INCLUDEDIR", "--variable=includedir"),
            ("LIBDIR", "--variable=libdir"),
        ];
        let of_each = names.iter().flat_map(|name| FACTS.map(|(_, option)| words![option, name]));
        let of_all = [None, Some("--static")].map(|mode| ["--libs", "--cflags"].map(|kind| words![mode, kind, names]));
        let answers = tool.ask(cx, of_each.chain(of_all.into_iter().flatten()).collect());
        let mut answers = answers.iter().map(|answer| shell::split(&answer.output));
        for name in names {
            let stem = if names.len() == 1 { self.prefix.clone() } else { cat!(self.prefix, "_", name) };
            for ((fact, _), answer) in FACTS.iter().zip(answers.by_ref()) {
                remember(cx, cat!(stem, "_", fact), list::join(answer));
            }
            remember(cx, cat!(stem, "_MODULE_NAME"), name);
            if speaks {
                status(cx, cat!("  Found ", name, ", version ", cx.value(cat!(stem, "_VERSION"))))?;
            }
        }
        for stem in [self.variable(""), self.variable("STATIC_")] {
            let [link, compile] = [(); 2].map(|()| answers.next().unwrap_or_default());
            let ([libraries, library_dirs], other_link) = sort_flags(&link, ["-l", "-L"]);
            let (include_dirs, other_compile) = sort_flags(&compile, ["-I", "-isystem"]);
            let results = [
                ("LIBRARIES", libraries),
                ("LIBRARY_DIRS", library_dirs),
                ("LDFLAGS", link),
                ("LDFLAGS_OTHER", other_link),
                ("INCLUDE_DIRS", include_dirs.concat()),
                ("CFLAGS", compile),
                ("CFLAGS_OTHER", other_compile),
            ];
            results.into_iter().for_each(|(name, flags)| remember(cx, cat!(stem, name), list::join(flags)));
        }
        Ok(())
    }

    /// Gives the libraries their full paths and makes the imported target.
    fn finish(&self, cx: &mut Context) -> Result {
        if !cx.is_true(self.variable("FOUND")) {
            return Ok(());
        }
        let mut options = words!["HINTS", cx.elements(self.variable("LIBRARY_DIRS"))];
        options.extend(words![self.no_cmake_path.then_some("NO_CMAKE_PATH")]);
        options.extend(words![self.no_cmake_environment_path.then_some("NO_CMAKE_ENVIRONMENT_PATH")]);
        let mut libraries = Vec::new();
        for name in cx.elements(self.variable("LIBRARIES")) {
            let entry = cat!("pkgcfg_lib_", self.prefix, "_", name);
            libraries.push(search(cx, "find_library", entry, words!["NAMES", name, options])?.unwrap_or(name));
        }
        cx.set(self.variable("LINK_LIBRARIES"), list::join(libraries));
        if !self.imported_target {
            return Ok(());
        }
        let properties = [
            ("INTERFACE_INCLUDE_DIRECTORIES", "INCLUDE_DIRS"),
            ("INTERFACE_LINK_LIBRARIES", "LINK_LIBRARIES"),
            ("INTERFACE_LINK_OPTIONS", "LDFLAGS_OTHER"),
            ("INTERFACE_COMPILE_OPTIONS", "CFLAGS_OTHER"),
        ];
        let properties = properties.map(|(property, variable)| (property, cx.value(self.variable(variable))));
        let target = cat!("PkgConfig::", self.prefix);
        if import(cx, &target, "INTERFACE", &properties)?.is_some() && self.global {
            call!(cx, "set_property", "TARGET", target, "PROPERTY", "IMPORTED_GLOBAL", "TRUE")?;
        }
        Ok(())
    }
}

/// The values of each option, attached or in the next word, and then the remaining flags.
fn sort_flags<const N: usize>(flags: &[Value], options: [&str; N]) -> ([Vec<Value>; N], Vec<Value>) {
    let (mut sorted, mut others, mut flags) = ([(); N].map(|()| Vec::new()), Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        match options
            .iter()
            .enumerate()
            .find_map(|(group, option)| Some((group, flag.strip_prefix(option.as_bytes())?)))
        {
            Some((group, [])) => sorted[group].extend(flags.next().cloned()),
            Some((group, value)) => sorted[group].push(value.into()),
            None => others.push(flag.clone()),
        }
    }
    (sorted, others)
}

/// Caches an answer of pkg-config, without what a pattern matches. CMake does not document this, but projects call it.
#[derive(Arguments)]
struct Invoke {
    #[positional]
    modules: Value,
    #[positional]
    prefix: Value,
    #[positional]
    name: Value,
    #[positional]
    unwanted: Value,
    #[positional]
    options: Vec<Value>,
}

impl Command for Invoke {
    fn run(self, cx: &mut Context) -> Result {
        let question = words![self.options, self.modules.elements().collect::<Vec<_>>()];
        let answer = Tool::new(cx, false, false).ask(cx, vec![question]).remove(0);
        cx.host.print(interpreter::host::Stream::Error, &answer.error);
        let mut text = Value::new(if answer.succeeded() { answer.output.trim_ascii() } else { b"" });
        if !self.unwanted.is_empty() {
            text = cx.scoped(|cx| {
                call!(cx, "string", "REGEX", "REPLACE", self.unwanted, " ", "text", text).map(|()| cx.value("text"))
            })?;
        }
        remember(cx, cat!(self.prefix, "_", self.name), list::join(shell::split(&text)));
        Ok(())
    }
}

/// Reads one variable of a pkg-config module.
#[derive(Arguments)]
struct GetVariable {
    #[positional]
    result: Value,
    #[positional]
    module: Value,
    #[positional]
    variable: Value,
    define_variables: Vec<Value>,
}

impl Command for GetVariable {
    fn run(self, cx: &mut Context) -> Result {
        let definitions: Vec<Value> =
            self.define_variables.iter().map(|pair| cat!("--define-variable=", pair)).collect();
        let question = words![cat!("--variable=", self.variable), definitions, self.module];
        let answers = Tool::new(cx, true, true).ask(cx, vec![question]);
        cx.set(self.result, list::join(answers.iter().flat_map(|answer| shell::split(&answer.output))));
        Ok(())
    }
}
