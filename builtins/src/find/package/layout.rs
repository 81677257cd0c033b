//! The directories in which a package's configuration file may lie.

use std::rc::Rc;
use std::time::{Duration, SystemTime};

use interpreter::host::FileKind;
use interpreter::prelude::*;
use model::OrderedSet;
use rustc_hash::FxHashMap;

use super::request::Request;
use crate::find::library::word_size_suffix;
use crate::find::locations::{Origin, environment_list, given_directories, source_path, variable_list};

/// One level of directories below a prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// `cmake` in any letter case.
    CMake,
    /// `cps` in any letter case.
    AnyCps,
    Cps,
    /// `lib/<arch>`, `lib*` and `share`.
    Shared,
    /// A name of the package in any letter case.
    Name,
    /// Whatever starts with a name.
    NameAndMore,
    Any,
}
use Level::{Any, AnyCps, CMake, Cps, Name, NameAndMore, Shared};

const LAYOUTS: [&[Level]; 19] = [
    &[Name, AnyCps],
    &[Name, Any, AnyCps],
    &[AnyCps, Name],
    &[AnyCps, Name, Any],
    &[AnyCps],
    &[],
    &[CMake],
    &[NameAndMore],
    &[NameAndMore, CMake],
    &[NameAndMore, CMake, NameAndMore],
    &[Shared, Cps, Name],
    &[Shared, Cps, Name, Any],
    &[Shared, Cps],
    &[Shared, CMake, NameAndMore],
    &[Shared, NameAndMore],
    &[Shared, NameAndMore, CMake],
    &[NameAndMore, Shared, CMake, NameAndMore],
    &[NameAndMore, Shared, NameAndMore],
    &[NameAndMore, Shared, NameAndMore, CMake],
];

/// Installation prefixes, as a debug log groups them.
pub struct PrefixGroup {
    pub heading: Value,
    pub prefixes: Vec<Value>,
    /// Whether neither this group nor an earlier one of the same origin has a prefix.
    pub origin_is_empty: bool,
}

/// The installation prefixes to search.
pub fn prefix_groups(cx: &mut Context, request: &Request) -> Vec<PrefixGroup> {
    let roots = super::roots(cx);
    let (cx, switches) = (&*cx, &request.options.switches);
    let variables = |names: &[&str]| names.iter().flat_map(|name| variable_list(cx, name)).collect::<Vec<_>>();
    let environment = |names: &[&str]| names.iter().flat_map(|name| environment_list(cx, name)).collect::<Vec<_>>();
    let bundles = ["CMAKE_FRAMEWORK_PATH", "CMAKE_APPBUNDLE_PATH"];
    let (mut groups, mut seen, mut last_fruitful) = (Vec::new(), OrderedSet::default(), None);
    let mut add = |origin: Option<Origin>, heading: &str, prefixes: &dyn Fn() -> Vec<Value>| {
        if origin.is_none_or(|origin| switches.allow(cx, origin)) {
            let switch = match origin {
                Some(Origin::SystemRegistry) => " [CMAKE_FIND_PACKAGE_NO_SYSTEM_PACKAGE_REGISTRY]".into(),
                Some(origin) => cat!(" [", origin.variable(), "]"),
                None => Value::EMPTY,
            };
            let prefixes: Vec<Value> = prefixes().into_iter().filter(|prefix| seen.insert(prefix.clone())).collect();
            let origin_is_empty = prefixes.is_empty() && (origin.is_none() || origin != last_fruitful);
            last_fruitful = origin.filter(|_| !origin_is_empty);
            groups.push(PrefixGroup { heading: cat!(heading, switch, "."), prefixes, origin_is_empty });
        }
    };
    let redirects = || variables(&["CMAKE_FIND_PACKAGE_REDIRECTS_DIR"]);
    add(None, "The internally managed CMAKE_FIND_PACKAGE_REDIRECTS_DIR", &redirects);
    add(Some(Origin::PackageRoot), "<PackageName>_ROOT CMake variable", &|| roots.clone());
    let origin = Some(Origin::CMakeVariable);
    add(origin, "CMAKE_PREFIX_PATH variable", &|| variables(&["CMAKE_PREFIX_PATH"]));
    add(origin, "CMAKE_FRAMEWORK_PATH and CMAKE_APPBUNDLE_PATH variables", &|| variables(&bundles));
    let (origin, own) = (Some(Origin::CMakeEnvironment), request.variable("DIR"));
    add(origin, &format!("Env variable {own}"), &|| environment_list(cx, &own));
    add(origin, "CMAKE_PREFIX_PATH env variable", &|| environment(&["CMAKE_PREFIX_PATH"]));
    add(origin, "CMAKE_FRAMEWORK_PATH and CMAKE_APPBUNDLE_PATH env variables", &|| environment(&bundles));
    add(None, "Paths specified by the find_package HINTS option", &|| given_directories(cx, &request.options.hints));
    add(Some(Origin::SystemEnvironment), "Standard system environment variables", &|| {
        let prefix = |entry: Value| match path::name(&entry) {
            b"bin" | b"sbin" => path::parent(&entry).into(),
            _ => entry,
        };
        environment(&["PATH"]).into_iter().map(prefix).collect()
    });
    add(Some(Origin::UserRegistry), "CMake User Package Registry", &|| registered(cx, &request.name));
    add(Some(Origin::Platform), "CMake variables defined in the Platform file", &|| {
        let prefixes = switches.platform_prefixes(cx).into_iter().map(|prefix| source_path(cx, &prefix));
        prefixes.chain(variables(&["CMAKE_SYSTEM_FRAMEWORK_PATH", "CMAKE_SYSTEM_APPBUNDLE_PATH"])).collect()
    });
    add(Some(Origin::SystemRegistry), "CMake System Package Registry", &Vec::new);
    add(None, "Paths specified by the find_package PATHS option", &|| given_directories(cx, &request.options.paths));
    groups
}

/// The build trees that `export(PACKAGE)` has registered.
fn registered(cx: &Context, name: &Value) -> Vec<Value> {
    let Some(home) = cx.env("HOME") else { return Vec::new() };
    let folder = cat!(home, "/.cmake/packages/", name);
    let location = |name: &Value| {
        let content = cx.host.read(&path::join(&folder, name)).ok()?;
        let line = content.lines().next().filter(|line| line.starts_with(b"/") && cx.host.exists(line))?;
        Some(path::normalize(if cx.host.is_directory(line) { line } else { path::parent(line) }))
    };
    cx.host.list(&folder).unwrap_or_default().iter().filter_map(|entry| location(&entry.name)).collect()
}

/// The names in each directory that may be directories, with the time of its last change.
#[derive(Default)]
struct Listings(FxHashMap<Value, (SystemTime, Rc<[Value]>)>);

fn listing(cx: &mut Context, directory: &Value) -> Rc<[Value]> {
    // A change within the clock's resolution may leave the time as it is, so a recent listing is not kept.
    const SETTLED: Duration = Duration::from_secs(2);
    let Ok(metadata) = cx.host.metadata(directory) else { return Rc::default() };
    if let Some((_, names)) = cx.state::<Listings>().0.get(directory).filter(|(time, _)| *time == metadata.modified) {
        return names.clone();
    }
    let entries = cx.host.list(directory).unwrap_or_default().into_iter();
    let names: Rc<[Value]> = entries.filter(|entry| entry.kind != FileKind::File).map(|entry| entry.name).collect();
    if cx.host.now().duration_since(metadata.modified).is_ok_and(|age| age > SETTLED) {
        cx.state::<Listings>().0.insert(directory.clone(), (metadata.modified, names.clone()));
    }
    names
}

/// Lists the candidate directories below prefixes. Nothing is written while one of these is in use.
pub struct Layouts {
    names: Vec<Value>,
    shared: Vec<Value>,
    order: Value,
    descending: bool,
    listed: FxHashMap<Value, Rc<[Value]>>,
}

impl Layouts {
    pub fn new(cx: &Context, request: &Request) -> Layouts {
        let architecture = cx.non_empty("CMAKE_LIBRARY_ARCHITECTURE").map(|name| cat!("lib/", name));
        let sized = word_size_suffix(cx).map(|suffix| cat!("lib", suffix));
        Layouts {
            names: request.names(),
            shared: architecture.into_iter().chain(sized).chain(["lib".into(), "share".into()]).collect(),
            order: cx.get("CMAKE_FIND_PACKAGE_SORT_ORDER").cloned().unwrap_or("NATURAL".into()),
            descending: cx.get("CMAKE_FIND_PACKAGE_SORT_DIRECTION").is_none_or(|direction| direction == "DEC"),
            listed: FxHashMap::default(),
        }
    }

    /// Each directory, with whether it is a place for `.cps` files rather than for scripts.
    pub fn below(&mut self, cx: &mut Context, prefix: &Value) -> Vec<(Value, bool)> {
        let mut found = Vec::new();
        for layout in LAYOUTS {
            let mut directories = vec![prefix.clone()];
            for &level in layout {
                directories = directories.iter().flat_map(|directory| self.children(cx, directory, level)).collect();
            }
            let for_specifications = layout.contains(&Cps) || layout.contains(&AnyCps);
            found.extend(directories.into_iter().map(|directory| (directory, for_specifications)));
        }
        found
    }

    fn children(&mut self, cx: &mut Context, directory: &Value, level: Level) -> Vec<Value> {
        let below = |name: &Value| path::join(directory, name);
        if level == Shared {
            return self.shared.iter().map(below).collect();
        }
        if level == Cps {
            return vec![below(&"cps".into())];
        }
        let entries = self.listed.entry(directory.clone()).or_insert_with(|| listing(cx, directory));
        let starts_with =
            |entry: &[u8], name: &Value| entry.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let is_wanted = |entry: &&Value| match level {
            AnyCps => entry.eq_ignore_ascii_case(b"cps"),
            CMake => entry.eq_ignore_ascii_case(b"cmake"),
            Name => self.names.iter().any(|name| entry.eq_ignore_ascii_case(name)),
            NameAndMore => self.names.iter().any(|name| starts_with(entry, name)),
            _ => true,
        };
        let mut children: Vec<Value> = entries.iter().filter(is_wanted).map(below).collect();
        children.retain(|child| cx.host.is_directory(child));
        match self.order.keyword() {
            "NATURAL" => children.sort_by(|left, right| text::compare_naturally(left, right)),
            "NAME" => children.sort(),
            _ => return children,
        }
        if self.descending {
            children.reverse();
        }
        children
    }
}
