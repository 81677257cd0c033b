//! `project()`.

use interpreter::prelude::*;
use model::{CacheType, Category, DirectoryId};

use super::enable::enable;

/// Names the project, describes it in variables, and enables its languages: C and CXX unless it names others.
#[derive(Arguments)]
#[arguments(too_few = "PROJECT called with incorrect number of arguments")]
pub struct Project {
    #[positional]
    name: Value,
    #[keyword("VERSION", "COMPAT_VERSION", "SPDX_LICENSE", "DESCRIPTION", "HOMEPAGE_URL", "LANGUAGES")]
    options: Vec<(&'static str, Vec<Value>)>,
    #[unparsed]
    leading_languages: Vec<Value>,
}

/// The options that become a variable as they are.
const DESCRIPTIVE: [&str; 4] = ["COMPAT_VERSION", "SPDX_LICENSE", "DESCRIPTION", "HOMEPAGE_URL"];
const VERSION_PARTS: [&str; 4] = ["VERSION_MAJOR", "VERSION_MINOR", "VERSION_PATCH", "VERSION_TWEAK"];

impl Command for Project {
    fn run(self, cx: &mut Context) -> Result {
        if matches!(self.name.keyword(), "VERSION" | "LANGUAGES") || DESCRIPTIVE.contains(&self.name.keyword()) {
            let text = cat!(
                "project() called with '",
                self.name,
                "' as first argument. The first parameter should be the project name, not a keyword argument. \
                 See the cmake-commands(7) manual for correct usage of the project() command."
            );
            cx.warn_about(Category::Author, text);
        }
        if cx.directory_id == DirectoryId::ROOT && cx.get("CMAKE_MINIMUM_REQUIRED_VERSION").is_none() {
            let text = "cmake_minimum_required() should be called prior to this top-level project() call. \
                        Please see the cmake-commands(7) manual for usage documentation of both commands.";
            cx.warn_about(Category::Author, text);
        }
        include_listed(cx, b"CMAKE_PROJECT_INCLUDE_BEFORE")?;
        include_listed(cx, &cat!("CMAKE_PROJECT_", self.name, "_INCLUDE_BEFORE"))?;
        self.announce_place(cx);
        let languages = self.languages(cx).map_err(Error::fatal)?;
        self.announce_version(cx).map_err(Error::fatal)?;
        for option in DESCRIPTIVE {
            self.announce(cx, option, self.option(option).cloned().unwrap_or_default());
        }
        enable(cx, &languages)?;
        include_listed(cx, b"CMAKE_PROJECT_INCLUDE")?;
        include_listed(cx, &cat!("CMAKE_PROJECT_", self.name, "_INCLUDE"))
    }
}

fn compute(cx: &mut Context, name: &[u8], value: Value) {
    cx.force_cache(name, value, CacheType::Static, "Value Computed by CMake");
}

/// The `CMAKE_PROJECT_*` variables follow the top directory, or else the first project that has a value for them.
fn announce_outermost(cx: &mut Context, suffix: &str, value: Value) {
    let name = cat!("CMAKE_PROJECT_", suffix);
    if cx.directory_id == DirectoryId::ROOT || cx.get(&name).is_none() {
        cx.unset(&name);
        compute(cx, &name, value);
    }
}

impl Project {
    fn option(&self, keyword: &str) -> Option<&Value> {
        self.options.iter().find(|(given, _)| *given == keyword)?.1.first()
    }

    fn announce_place(&self, cx: &mut Context) {
        let directory = cx.directory();
        let top_level = if cx.directory_id == DirectoryId::ROOT { "ON" } else { "OFF" };
        let places = [
            ("BINARY_DIR", directory.binary_dir.clone()),
            ("SOURCE_DIR", directory.source_dir.clone()),
            ("IS_TOP_LEVEL", top_level.into()),
        ];
        for (suffix, value) in places {
            let own = cat!(self.name, "_", suffix);
            let is_normal = cx.policies().is_new(180) || cx.get_normal(&own).is_some();
            compute(cx, &own, value.clone());
            if is_normal {
                cx.set(own, &value);
            }
            cx.set(cat!("PROJECT_", suffix), value);
        }
        cx.directory_mut().project_name = self.name.clone();
        cx.set("PROJECT_NAME", &self.name);
        announce_outermost(cx, "NAME", self.name.clone());
    }

    fn announce(&self, cx: &mut Context, suffix: &str, value: Value) {
        cx.set(cat!("PROJECT_", suffix), &value);
        cx.set(cat!(self.name, "_", suffix), &value);
        announce_outermost(cx, suffix, value);
    }

    /// Checks the options, and collects the languages from wherever they stand.
    fn languages(&self, cx: &mut Context) -> Result<Vec<Value>> {
        let (mut named, mut stray) = (None, self.leading_languages.clone());
        for (position, (keyword, values)) in self.options.iter().enumerate() {
            if self.options[..position].iter().any(|(earlier, _)| earlier == keyword) {
                return Err(Error::message(cat!(keyword, " may be specified at most once.")));
            }
            match (*keyword, values.split_first()) {
                ("LANGUAGES", _) => named = Some(values.clone()),
                (_, Some((_, rest))) => named.as_mut().unwrap_or(&mut stray).extend_from_slice(rest),
                (_, None) => cx.warn(cat!(
                    keyword,
                    " keyword not followed by a value or was followed by a value that expanded to nothing."
                )),
            }
        }
        match named {
            Some(named) if !stray.is_empty() => {
                let names = list::join_with(&stray, ", ");
                cx.warn(cat!("the following parameters must be specified after LANGUAGES keyword: ", names, "."));
                Ok([stray, named].concat())
            }
            Some(named) => Ok(if named.is_empty() { vec!["NONE".into()] } else { named }),
            None if stray.is_empty() => Ok(vec!["C".into(), "CXX".into()]),
            None if self.options.is_empty() => Ok(stray),
            None => Err(Error::message(
                "project with VERSION, DESCRIPTION or HOMEPAGE_URL must use LANGUAGES before language names.",
            )),
        }
    }

    fn announce_version(&self, cx: &mut Context) -> Result {
        let compatible = self.option("COMPAT_VERSION");
        let Some(version) = self.option("VERSION") else {
            if compatible.is_some() {
                return Err(Error::message("project with COMPAT_VERSION must also provide VERSION."));
            }
            self.clear_version(cx);
            return Ok(());
        };
        let mut parts = version_parts("VERSION", version)?;
        if let Some(compatible) = compatible {
            version_parts("COMPAT_VERSION", compatible)?;
            if text::compare_versions(compatible, version).is_gt() {
                return Err(Error::message("COMPAT_VERSION must be less than or equal to VERSION"));
            }
        }
        if !cx.policies().is_new(96) {
            let as_number = |part: &&[u8]| {
                cat!(text::integer(part).and_then(|number| u32::try_from(number).ok()).unwrap_or(u32::MAX))
            };
            parts = parts.iter().map(|part| as_number(&&part[..])).collect();
        }
        self.announce(cx, "VERSION", list::join_with(&parts, "."));
        for (position, suffix) in VERSION_PARTS.into_iter().enumerate() {
            self.announce(cx, suffix, parts.get(position).cloned().unwrap_or_default());
        }
        Ok(())
    }

    /// A project without a version does not inherit that of an outer one.
    fn clear_version(&self, cx: &mut Context) {
        let prefixes = [cat!("PROJECT_"), cat!(self.name, "_"), cat!("CMAKE_PROJECT_")];
        for prefix in &prefixes[..2 + usize::from(cx.directory_id == DirectoryId::ROOT)] {
            for suffix in ["VERSION"].into_iter().chain(VERSION_PARTS) {
                if cx.non_empty(cat!(prefix, suffix)).is_some() {
                    cx.set(cat!(prefix, suffix), "");
                }
            }
        }
    }
}

fn version_parts(keyword: &str, version: &Value) -> Result<Vec<Value>> {
    let parts: Vec<Value> = version.split_str(".").map(Value::new).collect();
    if version.is_empty() {
        Ok(Vec::new())
    } else if parts.len() <= 4 && parts.iter().all(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit)) {
        Ok(parts)
    } else {
        Err(Error::message(cat!(keyword, " \"", version, "\" format invalid.")))
    }
}

/// Runs the files and modules that a variable lists.
pub(super) fn include_listed(cx: &mut Context, variable: &[u8]) -> Result {
    for entry in cx.elements(variable) {
        let file = cx.source_path(&entry);
        if cx.host.is_directory(&file) {
            return Err(Error::usage(cat!("requested file is a directory:\n  ", entry)));
        }
        if !cx.host.exists(&file) && (path::is_absolute(&entry) || entry.ends_with(b".cmake")) {
            return Err(Error::usage(cat!("could not find requested file:\n  ", entry)));
        }
        cx.call("include", &[entry, "NO_POLICY_SCOPE".into()])?;
    }
    Ok(())
}
