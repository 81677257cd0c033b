//! `cmake_pkg_config`: reads the files of pkg-config without running it.

mod file;
mod settings;
mod version;

use interpreter::prelude::*;
use model::{OrderedMap, TargetKind};
use rustc_hash::FxHashMap;

use crate::project::add_imported_target;
use file::{Description, Strictness};
use settings::{Settings, entry};

pub const COMMAND: Builtin = Builtin::of::<Options>("cmake_pkg_config");

/// Reads a pkg-config package into variables (`EXTRACT`), hidden targets (`POPULATE`) or a target (`IMPORT`).
#[derive(Arguments)]
#[arguments(too_few = "must be called with at least two arguments.")]
pub struct Options {
    #[positional]
    action: Value,
    #[positional]
    package: Value,
    #[positional]
    version: Option<Value>,
    required: bool,
    exact: bool,
    quiet: bool,
    strictness: Option<Value>,
    env_mode: Option<Value>,
    pc_libdir: Option<Vec<Value>>,
    pc_path: Option<Vec<Value>>,
    disable_uninstalled: Option<Value>,
    pc_sysroot_dir: Option<Value>,
    top_build_dir: Option<Value>,
    system_include_dirs: Option<Vec<Value>>,
    system_library_dirs: Option<Vec<Value>>,
    allow_system_includes: Option<Value>,
    allow_system_libs: Option<Value>,
    name: Option<Value>,
    prefix: Option<Value>,
    bind_pc_requires: Vec<Value>,
    #[unparsed]
    _ignored: Vec<Value>,
}

/// The version of the package behind each hidden target.
#[derive(Default)]
struct Populated(FxHashMap<Value, Value>);

/// Why a package cannot be used.
type Outcome<T> = std::result::Result<T, Value>;

impl Command for Options {
    fn run(self, cx: &mut Context) -> Result {
        if !matches!(self.action.keyword(), "EXTRACT" | "POPULATE" | "IMPORT") {
            return Err(Error::usage(cat!("does not recognize sub-command ", self.action)));
        } else if let Some(pair) = self.bind_pc_requires.iter().find(|pair| !pair.contains(&b'=')) {
            return Err(Error::usage(cat!("No '=' found in BIND_PC_REQUIRES argument '", pair, "'")));
        }
        let reader = Reader { settings: Settings::new(cx, &self), options: &self };
        let outcome = if self.action == "EXTRACT" { reader.extract(cx) } else { reader.import(cx)? };
        match outcome {
            Err(reason) if self.required => return Err(Error::usage(reason).fatal()),
            Err(reason) if !self.quiet => cx.warn(reason),
            _ => {}
        }
        Ok(())
    }
}

struct Reader<'a> {
    options: &'a Options,
    settings: Settings,
}

impl Reader<'_> {
    fn locate(&self, cx: &Context, package: &Value) -> Option<Value> {
        if package.ends_with(b".pc") {
            return Some(package.clone()).filter(|file| cx.host.is_file(file));
        }
        let endings = &["-uninstalled.pc", ".pc"][usize::from(!self.settings.prefers_uninstalled)..];
        let folders = self.settings.search_path.iter();
        let mut files =
            folders.flat_map(|folder| endings.iter().map(|ending| path::join(folder, cat!(package, ending))));
        files.find(|file| cx.host.is_file(file))
    }

    fn read(&self, cx: &Context, package: &Value, user: Option<&Value>) -> Outcome<Description> {
        let user = user.map(|user| cat!(" required by: '", user, "'")).unwrap_or_default();
        let file = self.locate(cx, package).ok_or_else(|| cat!("Could not find pkg-config: '", package, "'", user))?;
        let content = cx.host.read(&file).map_err(|_| cat!("Failed to open file '", file, "'"))?;
        let given = [
            ("pc_sysrootdir", Some(self.settings.sysroot.clone().unwrap_or("/".into()))),
            ("pc_top_builddir", self.settings.top_build_dir.clone()),
        ];
        let variables = given.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        let strictness = match self.options.strictness.as_ref().map(Value::keyword) {
            Some("STRICT") => Strictness::Strict,
            Some("BEST_EFFORT") => Strictness::BestEffort,
            _ => Strictness::Permissive,
        };
        Description::read(&content, variables, strictness).map_err(|stage| cat!(stage, " failed for file '", file, "'"))
    }

    /// The package that the command names, in a version that suits.
    fn read_requested(&self, cx: &Context) -> Outcome<Description> {
        let Options { package, version, exact, .. } = self.options;
        let (description, wanted) = (self.read(cx, package, None)?, version.clone().unwrap_or_default());
        let (version, exactly) = (description.text("Version"), version::split(&wanted).1);
        match exact {
            true if version[..] != *exactly => Err(unsuitable(package, &version, "exact ", exactly)),
            false if !version::meets(&version, &wanted) => Err(unsuitable(package, &version, "", &wanted)),
            _ => Ok(description),
        }
    }

    /// The words of a keyword, with directories moved into the system root.
    fn flags(&self, description: &Description, keyword: &str, dropped: &[Value]) -> Vec<Value> {
        let (text, sysroot) = (description.text(keyword), self.settings.sysroot.clone().unwrap_or_default());
        let kept =
            text.fields_with(|gap| gap.is_ascii_whitespace()).filter(|flag| !dropped.contains(&path::tidy(flag)));
        let moved = kept.map(|flag| match flag {
            [b'-', b'I' | b'L', folder @ ..] => cat!(&flag[..2], sysroot, folder),
            _ => flag.into(),
        });
        moved.collect()
    }

    fn extract(&self, cx: &mut Context) -> Outcome<()> {
        let description = self.read_requested(cx)?;
        let variable = |keyword: &str| entry(&keyword.to_uppercase().replace('.', "_"));
        for keyword in ["Name", "Description", "Version"] {
            cx.set(variable(keyword), description.text(keyword));
        }
        for keyword in ["Conflicts", "Provides", "Requires", "Requires.private"] {
            cx.set(variable(keyword), list::join(description.packages(keyword).into_iter().map(|(name, _)| name)));
        }
        for scope in ["", ".private"] {
            let [compile, link] = ["Cflags", "Libs"].map(|keyword| {
                let keyword = format!("{keyword}{scope}");
                let flags = self.flags(&description, &keyword, &self.settings.dropped);
                cx.set(variable(&keyword), list::join_with(&flags, " "));
                flags
            });
            let ((includes, compile), (folders, link)) = (separate(compile, "-I"), separate(link, "-L"));
            let (libraries, link) = separate(link, "-l");
            let names = ["INCLUDES", "COMPILE_OPTIONS", "LIBDIRS", "LIBNAMES", "LINK_OPTIONS"];
            for (name, flags) in names.into_iter().zip([includes, compile, folders, libraries, link]) {
                cx.set(variable(&format!("{name}{scope}")), list::join(flags));
            }
        }
        Ok(())
    }

    fn hidden_name(&self, package: &Value) -> Value {
        let prefix = self.options.prefix.as_ref().map(|prefix| cat!(prefix, "_")).unwrap_or_default();
        cat!("@foreign_pkgcfg::", prefix, package)
    }

    /// The project's own target that stands for a required package.
    fn binding(&self, package: &Value) -> Option<Value> {
        self.options.bind_pc_requires.iter().find_map(|pair| pair.strip_prefix(&cat!(package, "=")[..])).map(Value::new)
    }

    /// The package and all that it requires, but for what has a target already.
    fn resolve(&self, cx: &mut Context) -> Outcome<OrderedMap<Value, Description>> {
        let (package, mut fresh) = (&self.options.package, OrderedMap::default());
        if !cx.state::<Populated>().0.contains_key(&self.hidden_name(package)) {
            fresh.insert(package.clone(), self.read_requested(cx)?);
        }
        let mut next = 0;
        while let Some((user, description)) = fresh.get_index(next) {
            let (user, requirements) = (user.clone(), description.packages("Requires"));
            for (name, wanted) in requirements.into_iter().filter(|(name, _)| self.binding(name).is_none()) {
                let populated = cx.state::<Populated>().0.get(&self.hidden_name(&name)).cloned();
                if populated.is_none() && !fresh.contains_key(&name) {
                    fresh.insert(name.clone(), self.read(cx, &name, Some(&user))?);
                }
                let version = populated.unwrap_or_else(|| fresh[&name].text("Version"));
                if !version::meets(&version, &wanted) {
                    return Err(cat!(unsuitable(&name, &version, "", &wanted), " of '", user, "'"));
                }
            }
            next += 1;
        }
        Ok(fresh)
    }

    fn import(&self, cx: &mut Context) -> Result<Outcome<()>> {
        let (package, resolved) = (&self.options.package, self.resolve(cx));
        cx.set(cat!("PKGCONFIG_", package, "_FOUND"), text::boolean(resolved.is_ok()));
        for (name, description) in resolved.iter().flatten() {
            self.add_hidden_target(cx, name, description)?;
        }
        let name = cat!("PkgConfig::", self.options.name.as_ref().unwrap_or(package));
        if resolved.is_ok() && self.options.action == "IMPORT" && cx.model.find_target(cx.directory_id, &name).is_none()
        {
            let target = add_imported_target(cx, &name, TargetKind::Interface, false)?;
            cx.model[target].properties.set("INTERFACE_LINK_LIBRARIES", self.hidden_name(package));
        }
        Ok(resolved.map(drop))
    }

    fn add_hidden_target(&self, cx: &mut Context, package: &Value, description: &Description) -> Result {
        let [compile, link] = ["Cflags", "Libs"].map(|keyword| self.flags(description, keyword, &[]));
        let ((includes, compile), (folders, link)) = (separate(compile, "-I"), separate(link, "-L"));
        let (mut libraries, link) = separate(link, "-l");
        let required = description.packages("Requires").into_iter();
        libraries.extend(required.map(|(name, _)| self.binding(&name).unwrap_or_else(|| self.hidden_name(&name))));
        let directories =
            |flags: Vec<Value>| -> Vec<Value> { flags.iter().map(|flag| Value::new(&flag[2..])).collect() };
        let usage = [
            ("INCLUDE_DIRECTORIES", directories(includes)),
            ("COMPILE_OPTIONS", compile),
            ("LINK_DIRECTORIES", directories(folders)),
            ("LINK_LIBRARIES", libraries),
            ("LINK_OPTIONS", link),
        ];
        let name = self.hidden_name(package);
        let target = add_imported_target(cx, &name, TargetKind::Interface, true)?;
        for (property, values) in usage.into_iter().filter(|(_, values)| !values.is_empty()) {
            cx.model[target].properties.set(cat!("INTERFACE_", property), list::join(values));
        }
        cx.state::<Populated>().0.insert(name, description.text("Version"));
        Ok(())
    }
}

/// The flags that start with an option, and the others.
fn separate(flags: Vec<Value>, option: &str) -> (Vec<Value>, Vec<Value>) {
    flags.into_iter().partition(|flag| flag.starts_with(option.as_bytes()))
}

fn unsuitable(package: &Value, version: &Value, kind: &str, wanted: &[u8]) -> Value {
    cat!("Package '", package, "' version '", version, "' does not meet ", kind, "version requirement '", wanted, "'")
}
