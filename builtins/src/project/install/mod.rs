//! `install()`: rules that run when the project is installed.

mod files;
pub mod legacy;
mod targets;

use interpreter::prelude::*;
use model::Category;
use model::install::{ExportFile, ExportFormat, InstallRule, Item, Options};

pub const HELP: &str = "Adds rules that install targets, files, directories or exports, or that run code.";

const PERMISSIONS: [&str; 11] = [
    "OWNER_READ",
    "OWNER_WRITE",
    "OWNER_EXECUTE",
    "GROUP_READ",
    "GROUP_WRITE",
    "GROUP_EXECUTE",
    "WORLD_READ",
    "WORLD_WRITE",
    "WORLD_EXECUTE",
    "SETUID",
    "SETGID",
];

/// Each `TYPE` with its variable's infix, and its default: below another type, if one is named.
const TYPES: [(&str, &str, &str, &str); 15] = [
    ("BIN", "BINDIR", "", "bin"),
    ("SBIN", "SBINDIR", "", "sbin"),
    ("LIB", "LIBDIR", "", "lib"),
    ("LIBEXEC", "LIBEXECDIR", "", "libexec"),
    ("INCLUDE", "INCLUDEDIR", "", "include"),
    ("SYSCONF", "SYSCONFDIR", "", "etc"),
    ("SHAREDSTATE", "SHAREDSTATEDIR", "", "com"),
    ("LOCALSTATE", "LOCALSTATEDIR", "", "var"),
    ("RUNSTATE", "RUNSTATEDIR", "LOCALSTATE", "run"),
    ("", "DATAROOTDIR", "", "share"),
    ("DATA", "DATADIR", "DATAROOT", ""),
    ("INFO", "INFODIR", "DATAROOT", "info"),
    ("LOCALE", "LOCALEDIR", "DATAROOT", "locale"),
    ("MAN", "MANDIR", "DATAROOT", "man"),
    ("DOC", "DOCDIR", "DATAROOT", "doc"),
];

const INSTALLED_ROOT: &[u8] = b"share/cmake-4.4";
const MAPPED_EXPORTS: &str = "CMAKE_INSTALL_EXPORTS_AS_PACKAGE_INFO";

pub fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    let Some((mode, rest)) = arguments.split_first() else { return Ok(()) };
    match mode.keyword() {
        "TARGETS" => targets::install(cx, &subjects_first(mode, rest), false),
        "IMPORTED_RUNTIME_ARTIFACTS" => targets::install(cx, rest, true),
        "FILES" | "PROGRAMS" => files::install_files(cx, mode, &subjects_first(mode, rest)),
        "DIRECTORY" => files::install_directories(cx, rest),
        "SCRIPT" | "CODE" => install_code(cx, Code::parse(arguments)?),
        "EXPORT"
            if cx.non_empty(MAPPED_EXPORTS).is_some() && cx.get("CMAKE_EXPERIMENTAL_MAPPED_PACKAGE_INFO").is_some() =>
        {
            Err(Error::unimplemented(MAPPED_EXPORTS))
        }
        "EXPORT" | "EXPORT_ANDROID_MK" => install_export(cx, mode.keyword(), rest),
        "PACKAGE_INFO" => install_specification(cx, super::package_info::Request::parse(arguments)?),
        "RUNTIME_DEPENDENCY_SET" => targets::install_runtime_set(cx, rest),
        "SBOM" => Err(Error::unimplemented("install(SBOM)")),
        _ => Err(Error::usage(format!("called with unknown mode {mode}"))),
    }
}

/// The keyword of the mode may come again, and the words after it up to the next keyword are further subjects.
fn subjects_first(mode: &Value, words: &[Value]) -> Vec<Value> {
    let (mut subjects, mut options) = (Vec::new(), Vec::new());
    for clause in words.split(|word| word == mode) {
        let (more, rest) = clause.split_at(clause.iter().position(targets::is_keyword).unwrap_or(clause.len()));
        subjects.extend_from_slice(more);
        options.extend_from_slice(rest);
    }
    [subjects, options].concat()
}

/// The directory for a `TYPE`, which `GNUInstallDirs` may have chosen.
fn directory_for(cx: &Context, kind: &str) -> Option<Value> {
    let &(_, variable, base, name) =
        TYPES.iter().find(|(known, variable, ..)| *known == kind || variable.strip_suffix("DIR") == Some(kind))?;
    cx.non_empty(cat!("CMAKE_INSTALL_", variable)).or_else(|| match base {
        "" => Some(name.into()),
        _ => directory_for(cx, base).map(|base| if name.is_empty() { base } else { path::join(&base, name) }),
    })
}

/// The options that every kind of rule has, after the words that come before them.
#[derive(Arguments, Clone)]
struct Common {
    #[positional]
    subjects: Vec<Value>,
    destination: Option<Value>,
    component: Option<Value>,
    configurations: Vec<Value>,
    permissions: Vec<Value>,
    exclude_from_all: bool,
    optional: bool,
    rename: Option<Value>,
    r#type: Option<Value>,
    #[keyword("NAMELINK_ONLY", "NAMELINK_SKIP")]
    namelink: Option<&'static str>,
    namelink_component: Option<Value>,
    export: Option<Value>,
    file: Option<Value>,
    namespace: Value,
    export_link_interface_libraries: bool,
    cxx_modules_directory: Value,
    export_package_dependencies: bool,
    runtime_dependencies: bool,
    runtime_dependency_set: Option<Value>,
    #[keyword(
        "DIRECTORIES",
        "PRE_INCLUDE_REGEXES",
        "PRE_EXCLUDE_REGEXES",
        "POST_INCLUDE_REGEXES",
        "POST_EXCLUDE_REGEXES",
        "POST_INCLUDE_FILES",
        "POST_EXCLUDE_FILES"
    )]
    dependency_filters: Vec<(&'static str, Vec<Value>)>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Common {
    fn read(cx: &mut Context, mode: &str, words: &[Value]) -> Result<Common> {
        let mut common = Common::parse(words)?;
        for setting in [&mut common.destination, &mut common.rename, &mut common.r#type] {
            setting.take_if(|value| value.is_empty());
        }

        if let Some(word) = common.unknown.first() {
            return Err(Error::usage(format!("{mode} given unknown argument \"{word}\".")));
        }
        check_permissions(mode, &common.permissions)?;
        if let Some(given) = common.destination.as_ref().filter(|given| !text::has_expression(given)) {
            let normal = normalized(given);
            if normal != given && (normal == "." || cat!(normal, "/") != given) {
                cx.policy_or_warn(177, "");
            }
        }
        Ok(common)
    }

    /// Like [`Common::quiet_options`], with the warning that an absolute destination calls for.
    fn options(&self, cx: &mut Context, destination: &Value) -> Options {
        let options = self.quiet_options(cx, destination);
        if path::is_absolute(&options.destination) {
            let text = cat!("INSTALL command given absolute DESTINATION path:\n  ", options.destination, "\n");
            cx.warn_about(Category::InstallAbsoluteDestination, text);
        }
        options
    }

    fn quiet_options(&self, cx: &mut Context, destination: &Value) -> Options {
        // `CMAKE_ROOT` lies in a cache. CMake has that folder at this place below its own prefix.
        let below_root = path::within(destination, &cx.value("CMAKE_ROOT")).filter(|_| path::is_absolute(destination));
        let destination = &below_root.map_or(destination.clone(), |rest| path::join(INSTALLED_ROOT, rest));
        let destination = match (cx.policies().is_new(177), text::has_expression(destination)) {
            (true, true) => cat!("$<PATH:CMAKE_PATH,NORMALIZE,$<1:", destination, ">>"),
            (true, false) => normalized(destination),
            (false, _) => path::tidy(destination),
        };
        let level = cx.value("CMAKE_INSTALL_MESSAGE");
        Options {
            destination,
            component: component(cx, self.component.as_ref()),
            configurations: self.configurations.clone(),
            permissions: self.permissions.clone(),
            exclude_from_all: self.exclude_from_all,
            optional: self.optional,
            message: ["MESSAGE_ALWAYS", "MESSAGE_LAZY", "MESSAGE_NEVER"]
                .into_iter()
                .find(|keyword| level == keyword["MESSAGE_".len()..]),
        }
    }
}

fn normalized(destination: &Value) -> Value {
    Some(path::normalize(destination))
        .filter(|normal| !normal.is_empty() || destination.is_empty())
        .unwrap_or(".".into())
}

fn check_permissions(mode: &str, permissions: &[Value]) -> Result {
    match permissions.iter().find(|permission| !PERMISSIONS.contains(&permission.keyword())) {
        Some(permission) => Err(Error::usage(format!("{mode} given invalid permission \"{permission}\"."))),
        None => Ok(()),
    }
}

fn component(cx: &Context, given: Option<&Value>) -> Value {
    let default = || {
        cx.non_empty("CMAKE_INSTALL_DEFAULT_COMPONENT_NAME")
            .map(|name| if name == "<PROJECT_NAME>" { cx.value("PROJECT_NAME") } else { name })
    };
    given.filter(|name| !name.is_empty()).cloned().or_else(default).unwrap_or("Unspecified".into())
}

fn add_rule(cx: &mut Context, item: Item, options: Options) {
    if !options.component.is_empty() {
        cx.model.install_components.insert(options.component.clone());
    }
    let origin = cx.backtrace();
    cx.directory_mut().install_rules.push(InstallRule { item, options, origin });
}

#[derive(Arguments)]
struct Code {
    #[keyword("SCRIPT", "CODE")]
    pieces: Vec<(&'static str, Vec<Value>)>,
    component: Option<Value>,
    all_components: bool,
    exclude_from_all: bool,
    #[unparsed]
    _ignored: Vec<Value>,
}

fn install_code(cx: &mut Context, code: Code) -> Result {
    if code.all_components && code.component.is_some() {
        return Err(Error::usage("ALL_COMPONENTS and COMPONENT are mutually exclusive"));
    }
    let component = if code.all_components { Value::EMPTY } else { component(cx, code.component.as_ref()) };
    // Before CMP0087 the text was not searched for generator expressions.
    let evaluated = cx.policies().is_new(87);
    if cx.policies().is_unset(87)
        && code.pieces.iter().flat_map(|(_, values)| values).any(|text| text::has_expression(text))
    {
        let file = model::Location { file: cx.source_path(b"CMakeLists.txt"), ..Default::default() };
        cx.report(model::Diagnostic::in_category(
            Category::Policy,
            &model::Backtrace::NONE.then(file),
            model::Policy(87).warning(),
        ));
    }
    if let Some((keyword, _)) = code.pieces.last().filter(|(_, values)| values.is_empty()) {
        return Err(Error::usage(format!("given no value for {keyword} argument.")));
    }
    for piece in code.pieces.into_iter().filter_map(|(keyword, values)| Some((keyword, values.into_iter().next()?))) {
        let item = match piece {
            ("CODE", text) => Item::Code { text, evaluated },
            (_, file) => match super::directory_usage::search_directory(cx, &file) {
                file if cx.host.is_directory(&file) => {
                    return Err(Error::usage("given a directory as value of SCRIPT argument."));
                }
                file => Item::Code { text: cat!("include(\"", file, "\")"), evaluated },
            },
        };
        add_rule(
            cx,
            item,
            Options { component: component.clone(), exclude_from_all: code.exclude_from_all, ..Options::default() },
        );
    }
    Ok(())
}

fn flatten(groups: impl IntoIterator<Item = (&'static str, Vec<Value>)>) -> Vec<Value> {
    groups.into_iter().flat_map(|(keyword, values)| [Value::constant(keyword)].into_iter().chain(values)).collect()
}

fn install_specification(cx: &mut Context, mut request: super::package_info::Request) -> Result {
    let common = Common::read(cx, "PACKAGE_INFO", &flatten(std::mem::take(&mut request.for_install)))?;
    let (export, directory) = request.describe(cx)?;
    let usual = || cat!(directory_for(cx, "LIB").unwrap_or_default(), "/cps/", directory);
    let options = common.options(cx, &common.destination.clone().unwrap_or_else(usual));
    cx.model.export_sets.entry(export.set.clone()).or_default();
    add_rule(cx, Item::Export(export), options);
    Ok(())
}

fn install_export(cx: &mut Context, mode: &str, words: &[Value]) -> Result {
    let (common, is_script) = (Common::read(cx, mode, words)?, mode == "EXPORT");
    if common.export_package_dependencies && !super::export::may_export_dependencies(cx, words) {
        return Err(Error::usage(format!("{mode} given unknown argument \"EXPORT_PACKAGE_DEPENDENCIES\".")));
    }
    let set = match &common.subjects[..] {
        [set] => set.clone(),
        [] => return Err(Error::usage("EXPORT given no export name.")),
        [_, extra, ..] => return Err(Error::usage(format!("{mode} given unknown argument \"{extra}\"."))),
    };
    let destination =
        common.destination.as_ref().ok_or_else(|| Error::usage(format!("{mode} given no DESTINATION!")))?;
    let file = common
        .file
        .clone()
        .filter(|file| !file.is_empty())
        .unwrap_or_else(|| if is_script { cat!(set, ".cmake") } else { "Android.mk".into() });
    let flaw = match () {
        () if file.find_byteset(":/\\").is_some() => {
            "The FILE argument may not contain a path.  Specify the path in the DESTINATION argument."
        }
        () if !is_script && path::extension(&file) != b".mk" => {
            "The FILE argument must specify a name ending in \".mk\"."
        }
        () if is_script && path::extension(&file) != b".cmake" => {
            "The FILE argument must specify a name ending in \".cmake\"."
        }
        () => "",
    };
    if !flaw.is_empty() {
        return Err(Error::usage(format!("{mode} given invalid export file name \"{file}\".  {flaw}")));
    }
    cx.model.export_sets.entry(set.clone()).or_default();
    let options = common.options(cx, destination);
    let export = ExportFile {
        set,
        file,
        namespace: common.namespace,
        old_link_interface: common.export_link_interface_libraries,
        modules_directory: common.cxx_modules_directory,
        finds_dependencies: common.export_package_dependencies,
        format: if is_script { ExportFormat::Script } else { ExportFormat::AndroidMk },
    };
    add_rule(cx, Item::Export(export), options);
    Ok(())
}
