//! What `find_package` says when it does not get its way, in the words that callers know from CMake.

use interpreter::prelude::*;
use model::{Category, OrderedSet, Policy};

use super::config::Candidate;
use super::request::{Request, RequiredBy, indented};

fn complain(cx: &mut Context, request: &Request, mut text: Value) {
    let cause = match request.required {
        None if request.options.quiet || request.optional => return,
        None => return cx.warn(text),
        Some(RequiredBy::Keyword) => None,
        Some(RequiredBy::PackageVariable) => Some(cat!("CMAKE_REQUIRE_FIND_PACKAGE_", request.name)),
        Some(RequiredBy::FindVariable) => Some("CMAKE_FIND_REQUIRED".into()),
    };
    if let Some(variable) = cause {
        text.push(cat!(
            "\nThis package is considered required because the ",
            variable,
            " variable has been enabled.\n"
        ));
    }
    cx.error(text);
}

pub fn report_missing(cx: &mut Context, request: &Request, considered: &[Candidate]) {
    let name = &request.name;
    let speaks = request.required.is_some() || !(request.options.quiet || request.optional);
    if !considered.is_empty() {
        complain(cx, request, unsuitable(request, considered));
    } else if !request.uses_configs {
        complain(cx, request, cat!("No \"Find", name, ".cmake\" found in CMAKE_MODULE_PATH."));
        if speaks {
            cx.warn_about(Category::Author, format!(
                "Find{name}.cmake must either be part of this project itself, in this case adjust CMAKE_MODULE_PATH \
                 so that it points to the correct location inside its source tree.\n\
                 Or it must be installed by a package which has already been found via find_package().  In this case \
                 make sure that package has indeed been found and adjust CMAKE_MODULE_PATH to contain the location \
                 where that package has installed Find{name}.cmake.  This must be a location provided by that \
                 package.  This error in general means that the buildsystem of this project is relying on a \
                 Find-module without ensuring that it is actually available.\n"
            ));
        }
    } else if request.uses_modules || request.required.is_some() {
        complain(cx, request, absent(request));
    } else if !request.options.quiet {
        cx.status(cat!("Could NOT find ", name, " (missing: ", name, "_DIR)"));
    }
}

fn absent(request: &Request) -> Value {
    let (name, mut text) = (&request.name, String::new());
    if request.uses_modules {
        text += &format!(
            "By not providing \"Find{name}.cmake\" in CMAKE_MODULE_PATH this project has asked CMake to find a package \
             configuration file provided by \"{name}\", but CMake did not find one.\n"
        );
    }
    let version = match &request.version.text {
        version if version.is_empty() => String::new(),
        version => format!(" (requested version {version})"),
    };
    text += &match &request.file_names()[..] {
        [file] => format!(
            "Could not find a package configuration file named \"{file}\" provided by package \"{name}\"{version}.\n"
        ),
        files => format!(
            "Could not find a package configuration file provided by \"{name}\"{version} with any of the following \
             names:\n{}",
            indented(files)
        ),
    };
    text += &format!(
        "Add the installation prefix of \"{name}\" to CMAKE_PREFIX_PATH or set \"{name}_DIR\" to a directory \
         containing one of the above files.  If \"{name}\" provides a separate development package or SDK, be sure it \
         has been installed."
    );
    text.into()
}

fn unsuitable(request: &Request, considered: &[Candidate]) -> Value {
    let relation = if request.exact { "exactly matches" } else { "is compatible with" };
    let kind = if request.version.highest.is_some() { "version range" } else { "version" };
    let describe = |candidate: &Candidate| {
        let objection = candidate.objection.clone().unwrap_or_default();
        cat!(candidate.file, ", version: ", candidate.version_text(), "\n    ", objection)
    };
    let opening = format!(
        "Could not find a configuration file for package \"{}\" that {relation} requested {kind} \"{}\".\n\
         The following configuration files were considered but not accepted:\n",
        request.name, request.version.text
    );
    cat!(opening, indented(considered.iter().map(describe).collect::<OrderedSet<_>>()))
}

/// The package's file was loaded, and declared the package unusable.
pub fn report_refusal(cx: &mut Context, request: &Request, file: &Value) {
    let name = &request.name;
    let verdict = format!("but it set {name}_FOUND to FALSE so package \"{name}\" is considered to be NOT FOUND.");
    let reason = cx.non_empty(request.variable("NOT_FOUND_MESSAGE"));
    let reason = reason.map(|reason| cat!(" Reason given by package: \n", reason, "\n")).unwrap_or_default();
    complain(cx, request, cat!("Found package configuration file:\n  ", file, "\n", verdict, reason));
}

/// The package's script was loaded, and lacks what another package's specification needs of it.
pub fn report_missing_targets(cx: &mut Context, request: &Request, file: &Value, targets: &[Value]) {
    let verdict = "but the following required targets were not found:\n";
    complain(
        cx,
        request,
        cat!("Found package configuration file:\n  ", file, "\n", verdict, indented(targets).trim_ascii_end()),
    );
}

pub fn warn_of_no_module(cx: &mut Context, request: &Request) {
    let (name, lower) = (&request.name, request.name.lower());
    let text = format!(
        "find_package called without either MODULE or CONFIG option and no Find{name}.cmake module is in \
         CMAKE_MODULE_PATH.  Add MODULE to exclusively request Module mode and fail if Find{name}.cmake is missing.  \
         Add CONFIG to exclusively request Config mode and search for a package configuration file provided by {name} \
         ({name}Config.cmake or {lower}-config.cmake).\n\
         (Variable CMAKE_FIND_PACKAGE_WARN_NO_MODULE enabled this warning.)"
    );
    cx.warn_about(Category::Author, text);
}

/// The variables that each package has been warned about.
#[derive(Default)]
struct IgnoredRoots(OrderedSet<Value>);

pub fn warn_of_ignored_root(cx: &mut Context, policy: Policy, variable: &Value, values: [(&str, Option<Value>); 2]) {
    let directory = cx.directory_id.index();
    if !cx.state::<IgnoredRoots>().0.insert(cat!(directory, " ", variable)) {
        return;
    }
    let mut text = cat!(policy.warning(), "\n");
    for (kind, value) in values {
        text.push(
            value.map(|value| cat!(kind, " variable ", variable, " is set to:\n  ", value, "\n")).unwrap_or_default(),
        );
    }
    text.push(match policy {
        Policy(74) => "For compatibility, CMake is ignoring the variable.",
        _ => {
            "For compatibility, find_package is ignoring the variable, but code in a .cmake module might still use it."
        }
    });
    cx.warn_about(Category::Policy, text);
}

pub fn module_search(module: &Value, misses: &[Value], found: Option<&Value>) -> Value {
    let outcome =
        found.map_or("The file was not found.\n".into(), |file| cat!("The file was found at\n  ", file, "\n"));
    cat!("find_package considered the following paths for ", module, ".cmake:\n", indented(misses), outcome)
}
