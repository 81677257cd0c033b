//! The command line that configures a project or runs a script.

use engine::presets::Kind;
use engine::{CacheEdit, CacheListing, CacheType, Configure, Host, RealHost, Script, Value};
use model::{Backtrace, Diagnostic, cat, path};

use crate::help::{self, Page};
use crate::options::{Checked, Row, Taken, Words, add, flag, put, setting, strict, unimplemented, variadic};
use crate::presets::{self, Choice};
use crate::{Outcome, Start, complain, debugger, environment, error, reporting, say};

#[derive(Default)]
pub struct Request {
    pub configure: Configure,
    pub profiling_format: Option<Value>,
    script: Option<Value>,
    explained: Option<Value>,
    pub debugging: debugger::Debugging,
    preset: Choice,
    listed_presets: &'static [Kind],
    listing: Option<CacheListing>,
    only_views: bool,
    /// Paths that are neither a build folder nor a project, in case one is meant as a new build folder.
    loose_paths: Vec<Value>,
    /// An error that needs no advice on where to find help.
    refusal: Option<Value>,
}

impl Request {
    fn edit(&mut self, edit: CacheEdit) -> Checked {
        add(&mut self.configure.settings.cache_edits, edit)
    }

    fn define(&mut self, name: &str, kind: CacheType, value: Value) -> Checked {
        self.edit(CacheEdit::Define { name: name.into(), kind, value })
    }
}

#[rustfmt::skip]
pub static OPTIONS: &[Row<Request>] = &[
    strict("-S -H", "<dir>", "The project's top source directory.", "No source directory specified for -S",
        set_source_dir),
    strict("-B", "<dir>", "The build directory, created if it is missing.", "No build directory specified for -B",
        |request, directory| put(&mut request.configure.binary_dir, directory)),
    variadic("-G", "<generator>", "One of the generators below.", generator),
    strict("-D", "<name>[:<type>]=<value>", "Set a cache entry.", "-D must be followed with VAR=VALUE.",
        |request, text| {
        let malformed = || cat!("Parse error in command line argument: ", text, "\n Should be: VAR:type=value\n");
        request.edit(CacheEdit::parse_definition(&text).ok_or_else(malformed)?)
    }),
    strict("-U", "<pattern>", "Remove the cache entries whose names match.", "-U must be followed with VAR.",
        |request, pattern| request.edit(CacheEdit::Remove(pattern))),
    variadic("-C", "<script>", "Run a script that fills the cache.", |request, taken, words| match taken.value(words) {
        None => Err("-C must be followed by a file name.".into()),
        Some(file) if file.is_empty() => Err("No file name specified for -C".into()),
        Some(file) => request.edit(CacheEdit::Preload(file)),
    }),
    variadic("-P", "<script> [-- <arguments>]", "Run a script instead of configuring.", script),
    setting("-A", "", "", |request, name| put(&mut request.configure.platform, name)),
    setting("-T", "", "", |request, name| put(&mut request.configure.toolset, name)),
    strict("--toolchain", "<file>", "Set CMAKE_TOOLCHAIN_FILE.", "No file specified for --toolchain",
        |request, file| request.define("CMAKE_TOOLCHAIN_FILE", CacheType::FilePath, file)),
    strict("--install-prefix", "<dir>", "Set CMAKE_INSTALL_PREFIX.", "No install directory specified for --install-prefix",
        |request, directory| match path::is_absolute(&directory) {
        true => request.define("CMAKE_INSTALL_PREFIX", CacheType::Path, directory),
        false => Err("Absolute paths are required for --install-prefix".into()),
    }),
    strict("--project-file", "<name>", "Read files of this name where they exist, instead of CMakeLists.txt.", "No filename specified for --project-file",
        |request, name| match request.configure.project_file.replace(name) {
            None => Ok(()),
            Some(_) => Err("Multiple --project-file options not allowed".into()),
        }),
    flag("--fresh", "Forget the cache of earlier runs.", |request| request.configure.fresh = true),
    setting("--explain", "<what>", "Say where a variable, a target's flags, <target>:<flag> or a package come from.",
        |request, what| put(&mut request.explained, what)),
    flag("--timings", "Show where the time went.", |request| request.configure.timings = true),
    strict("--preset", "<name>", "Use a configure preset.", "No preset specified for --preset",
        |request, name| put(&mut request.preset.name, name)),
    strict("--presets-file", "<file>", presets::FILE_HELP, "No file specified for --presets-file",
        |request, file| put(&mut request.preset.file, file)),
    variadic("--list-presets", "[=<type>]", "List the presets: configure, build, test, package, workflow or all.", list_presets),
    variadic("-L -LA -LH -LAH -LHA", "", "List the cache, with Advanced entries and with Help.", list_cache),
    variadic("-LR -LRA -LRH -LRAH", "<regex>", "The same, for the names that match.", list_cache),
    flag("-N", "Only read the cache, and configure nothing.", |request| request.only_views = true),
    strict("--graphviz", "<file>", "Write the targets' dependencies as a Graphviz graph.", "No file specified for --graphviz",
        |request, file| put(&mut request.configure.graphviz, file)),
    flag("--compile-no-warning-as-error", "Ignore COMPILE_WARNING_AS_ERROR.", |request| request.configure.tolerates_compile_warnings = true),
    flag("--link-no-warning-as-error", "Ignore LINK_WARNING_AS_ERROR.", |request| request.configure.tolerates_link_warnings = true),
    // The build passes this for tools that watch its command lines; it changes nothing.
    flag("--regenerate-during-build", "", |_| {}),
    flag("-i", "", |request| request.refusal = Some("The \"cmake -i\" wizard mode is no longer supported.\nUse the -D option to set cache values on the command line.".into())),
    variadic("--find-package --system-information", "", "", |_, taken, _| Err(cat!(taken.name, " must be the first argument."))),
    unimplemented("--open"),
];

fn generator(request: &mut Request, taken: Taken, words: &mut Words) -> Checked {
    request.configure.generator = taken.value(words).filter(|name| !name.is_empty());
    if request.configure.generator.is_none() {
        complain("CMake Error: No generator specified for -G\n");
        request.refusal = Some(help::generators());
    }
    Ok(())
}

/// Only the options that choose what is reported may follow the script, up to the script's own arguments.
fn script(request: &mut Request, taken: Taken, words: &mut Words) -> Checked {
    request.script = taken.value(words);
    request.refusal = request.script.is_none().then(|| error("No script specified for argument -P"));
    while !words.is_empty() {
        if !words.apply(reporting::OPTIONS, request)? && !words.apply(debugger::OPTIONS, request)? {
            match words.any().unwrap_or_default().keyword() {
                "--" => drop(words.rest()),
                word => request.configure.fresh |= word == "--fresh",
            }
        }
    }
    Ok(())
}

fn list_presets(request: &mut Request, taken: Taken, words: &mut Words) -> Checked {
    let name = taken.value(words).unwrap_or("configure".into());
    let one = Kind::ALL.chunks(1).find(|kinds| name == kinds[0].name());
    let invalid = "Invalid value specified for --list-presets.\nValid values are configure, build, test, package, or all. \
                   When no value is passed the default is configure.";
    put(&mut request.listed_presets, one.or((name == "all").then_some(Kind::ALL)).ok_or(invalid)?)
}

fn list_cache(request: &mut Request, taken: Taken, words: &mut Words) -> Checked {
    let missing = || cat!("No regular expression specified for ", taken.name);
    let pattern = taken.name.contains('R').then(|| taken.attached.clone().or_else(|| words.any()).ok_or_else(missing));
    let (advanced, help) = (taken.name.contains('A'), taken.name.contains('H'));
    put(&mut request.listing, CacheListing { advanced, help, pattern: pattern.transpose()? })
}

/// A bare path is a build folder if it has a cache, and a source folder if it has a project.
fn take_path(request: &mut Request, given: Value) -> Checked {
    let names_file = [&b"CMakeCache.txt"[..], b"CMakeLists.txt"].contains(&path::name(&given));
    let directory: Value = if names_file { path::join(path::parent(&given), "") } else { given.clone() };
    let directory = RealHost.locate(&directory);
    let has = |name: &str| RealHost.exists(&path::join(&directory, name));
    if given.is_empty() {
        warn("Ignoring empty string (\"\") provided on the command line.");
    } else if has("CMakeCache.txt") && request.configure.binary_dir.is_none() {
        request.configure.binary_dir = Some(directory);
    } else if has("CMakeLists.txt") || has("CMakeCache.txt") && request.configure.source_dir.is_none() {
        return set_source_dir(request, directory);
    } else {
        request.loose_paths.push(if names_file { directory } else { given });
    }
    Ok(())
}

fn set_source_dir(request: &mut Request, directory: Value) -> Checked {
    let directory = RealHost.locate(&directory);
    if let Some(earlier) =
        request.configure.source_dir.replace(directory.clone()).filter(|earlier| *earlier != directory)
    {
        warn_ignored(&earlier);
    }
    Ok(())
}

fn place_loose_paths(request: &mut Request) {
    let Request { configure, loose_paths, .. } = request;
    if configure.source_dir.is_none() && !loose_paths.is_empty() {
        configure.source_dir = Some(loose_paths.remove(0));
    }
    if configure.binary_dir.is_none() {
        configure.binary_dir = loose_paths.pop();
    }
    loose_paths.iter().for_each(|given| warn_ignored(given));
}

fn warn_ignored(given: &[u8]) {
    warn(cat!("Ignoring extra path from command line:\n \"", given, "\""));
}

fn warn(text: impl Into<Value>) {
    complain(interpreter::render(&Diagnostic::warning(&Backtrace::NONE, text), b""));
}

fn warn_about_environment() {
    for name in ["CMAKE_GENERATOR_INSTANCE", "CMAKE_GENERATOR_PLATFORM", "CMAKE_GENERATOR_TOOLSET"] {
        if environment(name).is_some() && environment("CMAKE_GENERATOR").is_none() {
            complain(cat!(
                "Warning: Environment variable ",
                name,
                " will be ignored, because CMAKE_GENERATOR is not set.\n"
            ));
        }
    }
}

/// Reads the words into a request, or up to one that asks for a page of help.
pub fn parse(words: &mut Words, start: &Start) -> Result<(Request, Option<Page>), Value> {
    let mut request = Request::default();
    request.configure.settings = start.settings.clone();
    let mut read = || {
        while !words.is_empty() {
            if let Some(page) = Page::read(words) {
                return Ok(Some(page));
            }
            if !words.apply(reporting::OPTIONS, &mut request)?
                && !words.apply(debugger::OPTIONS, &mut request)?
                && !words.apply(OPTIONS, &mut request)?
            {
                take_path(&mut request, words.operand().ok_or_else(|| words.unknown())?)?;
            }
        }
        Ok(None)
    };
    let advise = |problem: Value| error(cat!(problem, "\nCMake Error: Run 'cmake --help' for all supported options."));
    let page = read().map_err(advise)?;
    place_loose_paths(&mut request);
    reporting::check(&request).map_err(error)?;
    request.refusal.take().map_or(Ok((request, page)), Err)
}

pub fn run(start: &Start) -> Outcome {
    if start.words.len() <= 1 {
        return say(help::SHORT);
    }
    warn_about_environment();
    let (request, page) = parse(&mut Words::new(&start.words[1..]), start)?;
    let Request { mut configure, mut preset, .. } = request;
    if let Some(page) = page {
        return page.show(start, "cmake", help::of_rmake);
    }
    if let Some(file) = request.script {
        if configure.fresh {
            return Err(error("--fresh allowed only when configuring a project"));
        }
        let evaluate = |settings| Script { file, command_line: start.words.clone(), settings }.run(start.host.clone());
        return request.debugging.around(configure.settings, evaluate);
    }
    if preset.name.is_some() || !request.listed_presets.is_empty() {
        preset.source_dir = configure.known_source_dir(&*start.host);
    }
    if !request.listed_presets.is_empty() {
        return preset.list(start, request.listed_presets);
    }
    if let Some(preset) = preset.enter(start, Kind::Configure)? {
        say(configure.complete_from(&preset))?;
    } else if configure.source_dir.is_none()
        && configure.binary_dir.is_none()
        && !request.only_views
        && request.explained.is_none()
    {
        warn(
            "No source or binary directory provided. Both will be assumed to be the same as the current working \
             directory, but note that this warning will become a fatal error in future CMake releases.",
        );
    }
    if let Some(name) = configure.generator.as_ref().filter(|name| engine::BuildTool::named(name).is_none()) {
        return Err(error(cat!("Could not create named generator ", name, "\n", help::generators())));
    }
    if let Some(what) = &request.explained {
        return say(engine::analysis::explain(&start.host, &configure, what).map_err(error)?);
    }
    let evaluate = |settings| Configure { settings, is_last: true, ..configure.clone() }.run(start.host.clone());
    let status = if request.only_views { 0 } else { request.debugging.around(configure.settings.clone(), evaluate)? };
    if let Some(listing) = request.listing {
        say(listing.text(&*start.host, &configure.binary_dir.unwrap_or(".".into())).map_err(error)?)?;
    }
    Ok(status)
}
