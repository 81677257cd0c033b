//! The directories that a search visits, in order.

use interpreter::arguments::{Appetite, Field, Keywords};
use interpreter::prelude::*;
use model::OrderedSet;

/// Where a group of directories comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    PackageRoot,
    CMakeVariable,
    CMakeEnvironment,
    SystemEnvironment,
    UserRegistry,
    Platform,
    InstallPrefix,
    SystemRegistry,
}

/// For each [`Origin`], the keyword that turns it off and the variable that gives its default.
const ORIGINS: [(&str, &str); 8] = [
    ("NO_PACKAGE_ROOT_PATH", "CMAKE_FIND_USE_PACKAGE_ROOT_PATH"),
    ("NO_CMAKE_PATH", "CMAKE_FIND_USE_CMAKE_PATH"),
    ("NO_CMAKE_ENVIRONMENT_PATH", "CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH"),
    ("NO_SYSTEM_ENVIRONMENT_PATH", "CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH"),
    ("NO_CMAKE_PACKAGE_REGISTRY", "CMAKE_FIND_USE_PACKAGE_REGISTRY"),
    ("NO_CMAKE_SYSTEM_PATH", "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH"),
    ("NO_CMAKE_INSTALL_PREFIX", "CMAKE_FIND_USE_INSTALL_PREFIX"),
    ("NO_CMAKE_SYSTEM_PACKAGE_REGISTRY", "CMAKE_FIND_USE_SYSTEM_PACKAGE_REGISTRY"),
];

impl Origin {
    pub fn variable(self) -> &'static str {
        ORIGINS[self as usize].1
    }
}

/// The keywords that narrow a search.
#[derive(Default, Clone)]
pub struct Switches(Vec<&'static str>);

impl Keywords for Switches {
    const KEYWORDS: &'static [&'static str] = &[
        "NO_DEFAULT_PATH",
        "NO_PACKAGE_ROOT_PATH",
        "NO_CMAKE_PATH",
        "NO_CMAKE_ENVIRONMENT_PATH",
        "NO_SYSTEM_ENVIRONMENT_PATH",
        "NO_CMAKE_PACKAGE_REGISTRY",
        "NO_CMAKE_SYSTEM_PATH",
        "NO_CMAKE_INSTALL_PREFIX",
        "NO_CMAKE_SYSTEM_PACKAGE_REGISTRY",
        "NO_CMAKE_BUILDS_PATH",
        "NO_SYSTEM_PATH",
        "CMAKE_FIND_ROOT_PATH_BOTH",
        "ONLY_CMAKE_FIND_ROOT_PATH",
        "NO_CMAKE_FIND_ROOT_PATH",
    ];
}

impl Field for Switches {
    fn open(&mut self, keyword: &'static str) -> Appetite {
        self.0.push(keyword);
        Appetite::Full
    }

    fn push(&mut self, _: &Value) -> Appetite {
        Appetite::Full
    }
}

impl Switches {
    pub fn uses_defaults(&self) -> bool {
        !self.0.contains(&"NO_DEFAULT_PATH") && !self.0.contains(&"NO_SYSTEM_PATH")
    }

    pub fn allow(&self, cx: &Context, origin: Origin) -> bool {
        self.uses_defaults() && self.leaves_on(cx, origin)
    }

    /// Whether an origin is on, but for `NO_DEFAULT_PATH`.
    pub fn leaves_on(&self, cx: &Context, origin: Origin) -> bool {
        let (keyword, variable) = ORIGINS[origin as usize];
        let by_default = match (cx.get(variable), origin) {
            (Some(value), _) => text::is_on(value),
            (None, Origin::UserRegistry) => !cx.is_on("CMAKE_FIND_PACKAGE_NO_PACKAGE_REGISTRY"),
            (None, _) => true,
        };
        by_default && !self.0.contains(&keyword)
    }

    /// `CMAKE_SYSTEM_PREFIX_PATH`, with or without the prefixes that the project installs to.
    pub fn platform_prefixes(&self, cx: &Context) -> Vec<Value> {
        let mut prefixes = cx.elements("CMAKE_SYSTEM_PREFIX_PATH");
        let (listed, wanted) = (!cx.is_on("CMAKE_FIND_NO_INSTALL_PREFIX"), self.allow(cx, Origin::InstallPrefix));
        for kind in ["STAGING", "INSTALL"] {
            let Some(prefix) = cx.non_empty(cat!("CMAKE_", kind, "_PREFIX")) else { continue };
            if listed && !wanted {
                // The platform may list the same directory for its own sake, and that entry stays.
                let recorded = |fact: &str| cx.non_empty(cat!("_CMAKE_SYSTEM_PREFIX_PATH_", kind, "_PREFIX_", fact));
                let prefix = recorded("VALUE").unwrap_or(prefix);
                let mut places = (0..prefixes.len()).filter(|&at| prefixes[at] == prefix);
                let place = match recorded("COUNT").and_then(|count| text::integer(&count)) {
                    Some(count) => places.nth((count.max(1) - 1) as usize),
                    None => places.next_back(),
                };
                place.map(|at| prefixes.remove(at));
            } else if !listed && wanted && cx.get("CMAKE_FIND_USE_INSTALL_PREFIX").is_some() {
                prefixes.insert(0, prefix);
            }
        }
        prefixes
    }

    /// `NEVER`, `ONLY` or `BOTH`. `subject` names the variable with the default.
    pub fn root_mode(&self, cx: &Context, subject: &str) -> &'static str {
        let default = cx.value(cat!("CMAKE_FIND_ROOT_PATH_MODE_", subject));
        match self.0.iter().rev().find(|word| word.contains("FIND_ROOT")).copied().unwrap_or(default.keyword()) {
            "NEVER" | "NO_CMAKE_FIND_ROOT_PATH" => "NEVER",
            "ONLY" | "ONLY_CMAKE_FIND_ROOT_PATH" => "ONLY",
            _ => "BOTH",
        }
    }

    /// Moves directories under `CMAKE_FIND_ROOT_PATH` and the system roots.
    pub fn reroot(&self, cx: &Context, subject: &str, directories: Vec<Value>) -> Vec<Value> {
        let roots: Vec<Value> = ROOT_VARIABLES.iter().flat_map(|name| cx.elements(name)).collect();
        let mode = self.root_mode(cx, subject);
        if roots.is_empty() || mode == "NEVER" {
            return directories;
        }
        let real = |path: &Value| cx.host.canonicalize(path).unwrap_or_else(|_| path.clone());
        let staging = cx.non_empty("CMAKE_STAGING_PREFIX").map(|prefix| real(&prefix));
        let real_directories: Vec<Value> = directories.iter().map(real).collect();
        let mut rooted = Vec::new();
        for root in roots.iter().map(|root| path::tidy(root)) {
            let homes: Vec<Value> = std::iter::once(real(&root)).chain(staging.clone()).collect();
            for (directory, real_directory) in directories.iter().zip(&real_directories) {
                if homes.iter().any(|home| path::within(real_directory, home).is_some()) {
                    rooted.push(directory.clone());
                } else if !directory.starts_with(b"~") {
                    rooted.push(path::tidy(&cat!(root, directory)));
                }
            }
        }
        if mode == "BOTH" {
            rooted.extend(directories);
        }
        rooted
    }
}

pub const ROOT_VARIABLES: [&str; 4] =
    ["CMAKE_FIND_ROOT_PATH", "CMAKE_SYSROOT_COMPILE", "CMAKE_SYSROOT_LINK", "CMAKE_SYSROOT"];

/// The entries of `CMAKE_<name>` and `CMAKE_SYSTEM_<name>`.
pub fn ignored(cx: &Context, name: &str) -> Vec<Value> {
    let entries = ["CMAKE_SYSTEM_", "CMAKE_"].into_iter().flat_map(|start| cx.elements(cat!(start, name)));
    entries.map(|entry| path::tidy(&entry)).collect()
}

/// The entries of an environment variable that lists directories.
pub fn environment_list(cx: &Context, name: impl AsRef<[u8]>) -> Vec<Value> {
    let entries = cx.env(name).into_iter().flat_map(|value| value.split(|&byte| byte == b':'));
    entries.filter(|entry| !entry.is_empty()).map(|entry| full_path(cx, entry, &cx.host.current_directory())).collect()
}

/// The entries of a variable that lists directories.
pub fn variable_list(cx: &Context, name: impl AsRef<[u8]>) -> Vec<Value> {
    cx.elements(name).iter().map(|entry| source_path(cx, entry)).collect()
}

pub fn source_path(cx: &Context, entry: &[u8]) -> Value {
    full_path(cx, entry, &cx.directory().source_dir)
}

pub fn full_path(cx: &Context, entry: &[u8], base: &[u8]) -> Value {
    match (entry, cx.env("HOME")) {
        ([b'~'] | [b'~', b'/', ..], Some(home)) => path::normalize(&cat!(home, &entry[1..])),
        _ => path::absolute(&path::tidy(entry), base),
    }
}

/// What `HINTS` or `PATHS` names: a `/*` stands for every sub-directory, and a key of the Windows registry for none.
pub fn given_directories(cx: &Context, entries: &[Value]) -> Vec<Value> {
    let mut directories = Vec::new();
    let usable = entries.iter().filter(|entry| !entry.is_empty() && !entry.starts_with(b"[HK"));
    usable.for_each(|entry| expand_stars(cx, source_path(cx, entry), 0, &mut directories));
    directories
}

fn expand_stars(cx: &Context, pattern: Value, from: usize, directories: &mut Vec<Value>) {
    let Some(star) = pattern[from..].find("/*").map(|at| from + at) else {
        return directories.push(pattern);
    };
    for entry in cx.host.list(&pattern[..=star]).unwrap_or_default() {
        let directory = cat!(&pattern[..=star], entry.name);
        if cx.host.is_directory(&directory) {
            expand_stars(cx, cat!(directory, &pattern[star + 2..]), directory.len(), directories);
        }
    }
}

/// The directories of a search for a file, a library or a program.
pub struct ItemDirectories<'a> {
    cx: &'a Context,
    /// `INCLUDE`, `LIBRARY` or `PROGRAM`.
    subject: &'static str,
    ignored_prefixes: Vec<Value>,
    directories: OrderedSet<Value>,
}

impl<'a> ItemDirectories<'a> {
    pub fn new(cx: &'a Context, subject: &'static str) -> Self {
        Self { cx, subject, ignored_prefixes: ignored(cx, "IGNORE_PREFIX_PATH"), directories: OrderedSet::default() }
    }

    pub fn list(
        mut self,
        switches: &Switches,
        package_roots: Vec<Value>,
        [hints, guesses, suffixes]: [&[Value]; 3],
    ) -> Vec<Value> {
        let (cx, subject) = (self.cx, self.subject);
        let bundles = if subject == "PROGRAM" { "APPBUNDLE" } else { "FRAMEWORK" };
        let names = |start: &'static str| [subject, bundles].map(|middle| cat!(start, middle, "_PATH"));
        if switches.allow(cx, Origin::PackageRoot) {
            self.add_prefixes(package_roots);
        }
        if switches.allow(cx, Origin::CMakeVariable) {
            self.add_prefixes(variable_list(cx, "CMAKE_PREFIX_PATH"));
            self.directories.extend(names("CMAKE_").iter().flat_map(|name| variable_list(cx, name)));
        }
        if switches.allow(cx, Origin::CMakeEnvironment) {
            self.add_prefixes(environment_list(cx, "CMAKE_PREFIX_PATH"));
            self.directories.extend(names("CMAKE_").iter().flat_map(|name| environment_list(cx, name)));
        }
        self.directories.extend(given_directories(cx, hints));
        if switches.allow(cx, Origin::SystemEnvironment) {
            let own = match subject {
                "LIBRARY" => "LIB",
                "INCLUDE" => "INCLUDE",
                _ => "PATH",
            };
            self.directories.extend([own, "PATH"].iter().flat_map(|name| environment_list(cx, name)));
        }
        if switches.allow(cx, Origin::Platform) {
            self.add_prefixes(switches.platform_prefixes(cx).iter().map(|prefix| source_path(cx, prefix)).collect());
            self.directories.extend(names("CMAKE_SYSTEM_").iter().flat_map(|name| variable_list(cx, name)));
        }
        self.directories.extend(given_directories(cx, guesses));

        let suffixes: Vec<Value> = suffixes.iter().filter_map(|suffix| clean_suffix(suffix)).collect();
        let ignored = ignored(cx, "IGNORE_PATH");
        let with_suffixes = self.directories.iter().flat_map(|directory| {
            suffixes.iter().map(|suffix| path::join(directory, suffix)).chain([directory.clone()])
        });
        switches.reroot(cx, subject, with_suffixes.filter(|directory| !ignored.contains(directory)).collect())
    }

    fn add_prefixes(&mut self, prefixes: Vec<Value>) {
        let folder = match self.subject {
            "INCLUDE" => "include",
            "LIBRARY" => "lib",
            _ => "bin",
        };
        let architecture = self.cx.non_empty("CMAKE_LIBRARY_ARCHITECTURE").filter(|_| folder != "bin");
        let architectures: Vec<Value> =
            architecture.into_iter().flat_map(|full| [full.replacen("-unknown-", "-", 1).into(), full]).collect();
        let architecture_leads =
            ["CMAKE_SYSROOT", "CMAKE_PREFIX_LIBRARY_ARCHITECTURE"].iter().all(|name| self.cx.get(name).is_some());
        for prefix in prefixes.into_iter().filter(|prefix| !self.ignored_prefixes.contains(prefix)) {
            let directory = path::join(&prefix, folder);
            self.directories.extend(architectures.iter().map(|architecture| match architecture_leads {
                true => cat!("/", architecture, directory),
                false => path::join(&directory, architecture),
            }));
            self.directories.insert(directory);
            self.directories.extend((folder == "bin").then(|| path::join(&prefix, "sbin")));
            self.directories.extend(Some(prefix).filter(|prefix| prefix != "/"));
        }
    }
}

pub fn clean_suffix(suffix: &[u8]) -> Option<Value> {
    let suffix = path::tidy(suffix);
    Some(Value::new(suffix.strip_prefix(b"/").unwrap_or(&suffix))).filter(|suffix| !suffix.is_empty())
}
