//! Carries out the description of a package.

use interpreter::prelude::*;
use model::CacheType;

use super::package::{Item, Package, Step, Target};
use crate::standard_args::conclude;
use crate::support::{call, found, import, search, words};

/// In a row, a property with this name holds the name of a variable.
pub const PLAIN_LOCATION: &str = "IMPORTED_LOCATION";

impl Package {
    pub fn variable(&self, name: &str) -> Value {
        name.strip_prefix('@').map_or_else(|| name.into(), |rest| cat!(self.prefix, "_", rest))
    }

    /// Replaces references to variables. One that was not found gives nothing, and no empty list element is left.
    pub fn expand(&self, cx: &Context, text: &str) -> Value {
        let mut pieces = text.split("${");
        let mut expanded = Value::new(pieces.next().unwrap_or_default());
        for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            expanded
                .push(cx.get(self.variable(name)).filter(|value| !text::is_not_found(value)).unwrap_or(Value::empty()));
            expanded.push(rest);
        }
        list::join(expanded.elements())
    }

    fn words(&self, cx: &Context, text: &str) -> Vec<Value> {
        text.split(' ').flat_map(|word| self.expand(cx, word).elements().collect::<Vec<_>>()).collect()
    }

    fn pkg_config_prefix(&self) -> Value {
        self.pkg_config_name.map_or_else(|| cat!("PC_", self.prefix), Value::from)
    }

    pub fn find(self, cx: &mut Context) -> Result {
        for step in &self.steps {
            if let Step::Config(name, then) = step
                && self.load_config(cx, name)?
            {
                return then(cx);
            }
            self.perform(cx, step)?;
        }
        if self.required.is_empty() {
            return Ok(());
        }
        let version_variable = cat!(self.name, "_VERSION");
        if let Some(version) = self.version.as_ref().and_then(|source| source.read(cx, &self)) {
            cx.set(&version_variable, &version);
            self.version_names.split_whitespace().for_each(|name| cx.set(self.variable(name), &version));
            let numbers = version.split(|byte| !byte.is_ascii_digit()).chain(std::iter::repeat(&b""[..]));
            self.version_parts
                .split_whitespace()
                .zip(numbers)
                .for_each(|(name, number)| cx.set(self.variable(name), number));
        }
        self.checks.iter().try_for_each(|check| check(cx))?;
        let required: Vec<Value> =
            self.words(cx, self.required).iter().map(|name| self.variable(name.keyword())).collect();
        let version = self.version.as_ref().map(|_| words!["VERSION_VAR", version_variable]);
        let options = words![
            self.has_components.then_some("HANDLE_COMPONENTS"),
            self.knows_ranges.then_some("HANDLE_VERSION_RANGE"),
            self.fail_message.map(|message| ["FAIL_MESSAGE", message])
        ];
        // Other modules include this one by its file name.
        if conclude(cx, words![self.name, "REQUIRED_VARS", required, version, options, "NAME_MISMATCHED"])? {
            self.results.iter().try_for_each(|step| self.perform(cx, step))?;
            self.targets.iter().try_for_each(|target| self.define(cx, target))?;
        }
        Ok(())
    }

    fn load_config(&self, cx: &mut Context, name: &str) -> Result<bool> {
        if cx.is_true(cat!(self.prefix, "_NO_", self.prefix, "_CMAKE")) {
            return Ok(false);
        }
        call!(cx, "find_package", name, "QUIET", "NO_MODULE", "OPTIONAL")?;
        let is_found = cx.is_true(cat!(name, "_FOUND"));
        if !is_found || name != self.name {
            return Ok(is_found);
        }
        let components = self.has_components.then_some("HANDLE_COMPONENTS");
        conclude(cx, words![self.name, "CONFIG_MODE", components]).map(|_| true)
    }

    fn perform(&self, cx: &mut Context, step: &Step) -> Result {
        match step {
            Step::Dependency(arguments) => {
                let quiet = cx.is_true(cat!(self.name, "_FIND_QUIETLY")).then_some("QUIET");
                call!(cx, "find_package", self.words(cx, arguments), quiet)?;
            }
            Step::Include(modules) => modules.split(' ').try_for_each(|module| crate::include(cx, module))?,
            Step::PkgConfig(module) => {
                call!(cx, "find_package", "PkgConfig", "QUIET", "OPTIONAL")?;
                if cx.is_true("PKG_CONFIG_FOUND") {
                    call!(cx, "pkg_check_modules", self.pkg_config_prefix(), "QUIET", self.words(cx, module))?;
                }
            }
            Step::Config(..) => {}
            Step::Find(item) => self.find_item(cx, item, self.variable(item.variable), item.names)?,
            Step::Builds(item, debug_names) => {
                let variable = self.variable(item.variable);
                if !cx.is_true(&variable) {
                    self.find_item(cx, item, cat!(variable, "_RELEASE"), item.names)?;
                    self.find_item(cx, item, cat!(variable, "_DEBUG"), debug_names)?;
                    load_select_configurations(cx)?;
                    select_build(cx, &variable);
                }
            }
            Step::Adopt(variable, older) => {
                if let Some(value) = found(cx, self.variable(older)).filter(|_| !cx.is_true(self.variable(variable))) {
                    cx.set(self.variable(variable), value);
                }
            }
            Step::Set(variable, value) => cx.set(self.variable(variable), self.expand(cx, value)),
            Step::Run(hook) => hook(cx)?,
        }
        Ok(())
    }

    fn find_item(&self, cx: &mut Context, item: &Item, variable: Value, names: &str) -> Result {
        let (folder, known) = match item.command {
            "find_path" => ("include", ["_INCLUDEDIR", "_INCLUDE_DIRS"]),
            "find_library" => ("lib", ["_LIBDIR", "_LIBRARY_DIRS"]),
            _ => ("bin", ["_BINDIR", "_BINARY_DIRS"]),
        };
        let from_pkg_config: Vec<Value> =
            known.iter().flat_map(|name| cx.elements(cat!(self.pkg_config_prefix(), name))).collect();
        let roots = self.roots.split_whitespace().map(|name| self.variable(name));
        let roots = roots.flat_map(|name| words![cx.elements(&name), cx.env(&name)]);
        let roots: Vec<Value> = roots.flat_map(|root| [path::join(&root, folder), root]).collect();
        let mut names = self.words(cx, names);
        if item.command == "find_library" && self.static_switch.is_some_and(|switch| cx.is_true(switch)) {
            names.iter_mut().for_each(|name| *name = cat!("lib", *name, ".a"));
        }
        let order = (item.command == "find_library").then_some("NAMES_PER_DIR");
        let options = words!["NAMES", names, order, "PATH_SUFFIXES", self.words(cx, item.suffixes), "HINTS", roots];
        // A library that is named by its file is found whatever suffixes the project allows.
        let suffix =
            [".so", ".a"].into_iter().find(|suffix| names.iter().all(|name| name.ends_with(suffix.as_bytes())));
        let suffixes = Vec::from_iter(suffix.map(|suffix| ("CMAKE_FIND_LIBRARY_SUFFIXES".into(), suffix.into())));
        builtins::find::package::with_variables(cx, suffixes, |cx| {
            if self.roots_lead && !roots.is_empty() {
                search(cx, item.command, &variable, words![options, "NO_DEFAULT_PATH"])?;
            }
            search(cx, item.command, &variable, words![options, from_pkg_config])
        })?;
        if let Some(entry) = cx.model.cache_entry_mut(variable).filter(|_| !self.advanced) {
            entry.properties.remove("ADVANCED");
        }
        Ok(())
    }

    fn define(&self, cx: &mut Context, target: &Target) -> Result {
        let mut properties = Vec::new();
        for &(name, value) in &target.properties {
            let value = if name == PLAIN_LOCATION { cx.value(self.variable(value)) } else { self.expand(cx, value) };
            properties.extend((name != PLAIN_LOCATION || cx.host.exists(&value)).then_some((name, value)));
        }
        if !target.file.is_empty() {
            let variable = self.variable(target.file);
            let Some(file) = found(cx, &variable) else { return Ok(()) };
            let builds = [("RELEASE", "IMPORTED_LOCATION_RELEASE"), ("DEBUG", "IMPORTED_LOCATION_DEBUG")];
            let builds =
                builds.map(|(build, property)| Some((build, property, found(cx, cat!(variable, "_", build))?)));
            let builds: Vec<_> = builds.into_iter().flatten().collect();
            properties.push(("IMPORTED_CONFIGURATIONS", list::join(builds.iter().map(|(build, ..)| build))));
            properties.extend(builds.is_empty().then_some((PLAIN_LOCATION, file)));
            properties.extend(builds.into_iter().map(|(_, property, file)| (property, file)));
        }
        import(cx, target.name, target.kind, &properties).map(drop)
    }
}

pub fn load_select_configurations(cx: &mut Context) -> Result {
    const COMMANDS: &[Builtin] = &[Builtin::of::<SelectConfigurations>("select_library_configurations")];
    cx.define(COMMANDS);
    Ok(())
}

/// Sets `<base>_LIBRARY` and `<base>_LIBRARIES` from `<base>_LIBRARY_RELEASE` and `<base>_LIBRARY_DEBUG`.
#[derive(Arguments)]
struct SelectConfigurations {
    #[positional]
    base: Value,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for SelectConfigurations {
    fn run(self, cx: &mut Context) -> Result {
        let variable = cat!(self.base, "_LIBRARY");
        select_build(cx, &variable);
        cx.set(cat!(self.base, "_LIBRARIES"), cx.value(&variable));
        if cx.is_true(variable) {
            cx.set(cat!(self.base, "_FOUND"), "TRUE");
        }
        Ok(())
    }
}

fn select_build(cx: &mut Context, variable: &Value) {
    let [release, debug] = ["_RELEASE", "_DEBUG"].map(|build| {
        let name = cat!(variable, build);
        if !cx.is_true(&name) {
            cx.default_cache(&name, cat!(name, "-NOTFOUND"), CacheType::FilePath, "Path to a library.");
        }
        cx.mark_advanced(&name);
        found(cx, name)
    });
    let tells_apart = cx.is_true("CMAKE_BUILD_TYPE") || cx.model.is_multi_config();
    let marked =
        |keyword: &str, libraries: &Value| list::join(libraries.elements().map(|library| cat!(keyword, ";", library)));
    let chosen = match (release, debug) {
        (Some(release), Some(debug)) if release != debug && tells_apart => {
            cat!(marked("optimized", &release), ";", marked("debug", &debug))
        }
        (release, debug) => release.or(debug).unwrap_or_else(|| cat!(variable, "-NOTFOUND")),
    };
    cx.set(variable, chosen);
}
