//! `FetchContent`: gets a dependency while configuring, in this process.

use builtins::find::package::{DependencyProvider, override_property};
use interpreter::prelude::*;
use model::{CacheType, Category, OrderedMap, OrderedSet};

use super::options::Options;
use super::{at, fatal, populate};
use crate::support::{call, words};

const COMMANDS: &[Builtin] = &[
    Builtin::declared::<Options>("fetchcontent_declare", declare),
    Builtin::function(
        "fetchcontent_makeavailable",
        "Gets declared dependencies and adds them to the build.",
        make_available,
    ),
    Builtin::declared::<Options>("fetchcontent_populate", populate_command),
    Builtin::of::<GetProperties>("fetchcontent_getproperties"),
    Builtin::declared::<GetProperties>("fetchcontent_setpopulated", |cx, arguments| {
        let call = GetProperties::parse(arguments)?;
        set_populated(cx, &call.name, call.source_dir.unwrap_or_default(), call.binary_dir.unwrap_or_default())
    }),
];

pub fn load(cx: &mut Context) -> Result {
    cx.define(COMMANDS);
    let base = cat!(cx.value("CMAKE_BINARY_DIR"), "/_deps");
    cx.default_cache("FETCHCONTENT_BASE_DIR", base, CacheType::Path, "The folder for fetched dependencies");
    call!(cx, "option", "FETCHCONTENT_QUIET", "Hide the output of fetching unless it fails", "ON")?;
    call!(cx, "option", "FETCHCONTENT_FULLY_DISCONNECTED", "Neither download nor update any dependency")?;
    call!(cx, "option", "FETCHCONTENT_UPDATES_DISCONNECTED", "Do not look for updates of dependencies")
}

#[derive(Clone)]
struct Declaration {
    /// As a dependency provider gets them.
    arguments: Vec<Value>,
    options: Options,
    /// What follows the name in `find_package()`, if that may be tried.
    find_arguments: Option<Vec<Value>>,
    /// `SYSTEM` and `EXCLUDE_FROM_ALL`.
    directory_flags: Vec<Value>,
    policies: model::Policies,
}

#[derive(Default)]
struct Dependencies {
    declared: OrderedMap<Value, Declaration>,
    /// Those that a provider or `find_package()` is being asked for, which may in turn ask for them here.
    being_provided: OrderedSet<Value>,
}

/// Package managers such as CPM read and write these global properties.
fn property(name: &Value, fact: &str) -> Value {
    cat!("_FetchContent_", name.lower(), "_", fact)
}

fn is_populated(cx: &Context, name: &Value) -> bool {
    cx.model.properties.is_on(property(name, "populated"))
}

/// They also ask whether such a property is defined.
fn publish(cx: &mut Context, name: &Value, fact: &str, value: Value) -> Result {
    cx.model.properties.set(property(name, fact), value);
    call!(cx, "define_property", "GLOBAL", "PROPERTY", property(name, fact))
}

fn set_populated(cx: &mut Context, name: &Value, source: Value, binary: Value) -> Result {
    let facts = [("sourceDir", source), ("binaryDir", binary), ("populated", "TRUE".into())];
    facts.into_iter().try_for_each(|(fact, value)| publish(cx, name, fact, value))
}

fn declare(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, arguments) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    let mut halves = arguments.splitn(2, |word| word == "FIND_PACKAGE_ARGS");
    let (mut own, given) = (halves.next().unwrap_or_default().to_vec(), halves.next());
    let overrides = own.extract_if(.., |word| word == "OVERRIDE_FIND_PACKAGE").count() > 0;
    if overrides && given.is_some() {
        let text = "Cannot specify both OVERRIDE_FIND_PACKAGE and FIND_PACKAGE_ARGS when declaring details for ";
        return Err(fatal(cat!(text, name)));
    }
    let mut find_arguments = match cx.value("FETCHCONTENT_TRY_FIND_PACKAGE_MODE").keyword() {
        "" | "OPT_IN" => given.map(<[Value]>::to_vec),
        "ALWAYS" => (!overrides).then(|| given.unwrap_or_default().to_vec()),
        "NEVER" => None,
        mode => return Err(fatal(cat!("Unsupported value for FETCHCONTENT_TRY_FIND_PACKAGE_MODE: ", mode))),
    };
    if cx.state::<Dependencies>().declared.contains_key(&name.lower()) {
        return Ok(());
    }
    let (mut arguments, base) = (own.clone(), cx.value("FETCHCONTENT_BASE_DIR"));
    let mut directory_flags: Vec<Value> = own.extract_if(.., |word| word == "SYSTEM").take(1).collect();
    let mut options = Options::parse(&own)?;
    directory_flags.extend(options.has("EXCLUDE_FROM_ALL").then(|| "EXCLUDE_FROM_ALL".into()));
    arguments.insert(0, "EXTERNALPROJECT_INTERNAL_ARGUMENT_SEPARATOR".into());
    for (keyword, ending) in [("BINARY_DIR", "-build"), ("SOURCE_DIR", "-src")] {
        let folder = options.get(keyword).unwrap_or_else(|| cat!(base, "/", name.lower(), ending));
        if let Some(at) = arguments.iter().position(|word| word == keyword) {
            arguments.drain(at..arguments.len().min(at + 2));
        }
        arguments.splice(0..0, words![keyword, folder]);
        options.set(keyword, folder);
    }
    if let Some(find) = &mut find_arguments {
        let lacks = |keyword: &&str| !find.iter().any(|word| word == *keyword);
        let global = cx.is_true("CMAKE_FIND_PACKAGE_TARGETS_GLOBAL").then_some("GLOBAL").filter(lacks);
        *find = words![Some("QUIET").filter(|quiet| lacks(quiet) && lacks(&"REQUIRED")), *find, global];
        arguments.extend(words!["FIND_PACKAGE_ARGS", *find]);
    }
    if overrides {
        cx.model.properties.set(override_property(name), "TRUE");
    }
    publish(cx, name, "savedDetails", list::join(&arguments))?;
    let declaration = Declaration { arguments, options, find_arguments, directory_flags, policies: *cx.policies() };
    cx.state::<Dependencies>().declared.insert(name.lower(), declaration);
    Ok(())
}

fn declaration(cx: &mut Context, name: &Value) -> Result<Declaration> {
    let declared = cx.state::<Dependencies>().declared.get(&name.lower()).cloned();
    declared.ok_or_else(|| fatal(cat!("No content details recorded for ", name)))
}

/// Runs `body` with variables set or unset, and then gives them their earlier values.
fn with_variables(cx: &mut Context, variables: &[(&str, Value)], body: impl FnOnce(&mut Context) -> Result) -> Result {
    let variables = variables.iter().map(|(name, value)| (Value::new(name), value.clone())).collect();
    builtins::find::package::with_variables(cx, variables, body)
}

fn make_available(cx: &mut Context, names: &[Value]) -> Result {
    let unverified =
        ["CMAKE_VERIFY_INTERFACE_HEADER_SETS", "CMAKE_VERIFY_PRIVATE_HEADER_SETS"].map(|name| (name, "FALSE".into()));
    with_variables(cx, &unverified, |cx| {
        for name in names.iter().flat_map(Value::elements) {
            let is_overridden = cx.non_empty(cat!("FETCHCONTENT_SOURCE_DIR_", name.upper())).is_some();
            let provided = !is_overridden && find_elsewhere(cx, &name)?;
            if !provided && !is_populated(cx, &name) {
                add_to_build(cx, &name)?;
            } else {
                GetProperties { name, ..GetProperties::blank() }.run(cx)?;
            }
        }
        Ok(())
    })
}

/// Returns whether a dependency provider or an installed package has the dependency.
fn find_elsewhere(cx: &mut Context, name: &Value) -> Result<bool> {
    const METHOD: &str = "FETCHCONTENT_MAKEAVAILABLE_SERIAL";
    if let Some(provider) = DependencyProvider::of(cx, METHOD)
        && cx.state::<Dependencies>().being_provided.insert(name.lower())
    {
        let declared = declaration(cx, name);
        let exported = [("CMAKE_EXPORT_FIND_PACKAGE_NAME", name.clone())];
        let outcome = declared.and_then(|declared| {
            with_variables(cx, &exported, |cx| call!(cx, provider, METHOD, name, declared.arguments))
        });
        cx.state::<Dependencies>().being_provided.swap_remove(&name.lower());
        if outcome.map(|()| is_populated(cx, name))? {
            return Ok(true);
        }
    }
    let declared = cx.state::<Dependencies>().declared.get(&name.lower());
    let Some(arguments) = declared.and_then(|declared| declared.find_arguments.clone()) else { return Ok(false) };
    call!(cx, "find_package", name, arguments)?;
    let found = cx.is_true(cat!(name, "_FOUND"));
    if found && !is_populated(cx, name) {
        set_populated(cx, name, Value::EMPTY, Value::EMPTY)?;
    }
    Ok(found)
}

fn add_to_build(cx: &mut Context, name: &Value) -> Result {
    let declared = declaration(cx, name)?;
    let (source, binary) = populate_declared(cx, name, &declared)?;
    if declared.find_arguments.is_some() || cx.model.properties.is_on(override_property(name)) {
        redirect_find_package(cx, name)?;
    }
    let top = match declared.options.get("SOURCE_SUBDIR") {
        Some(subdirectory) => path::join(&source, subdirectory),
        None => source,
    };
    if !cx.host.exists(&path::join(&top, "CMakeLists.txt")) {
        return Ok(());
    }
    let exported = [("CMAKE_EXPORT_FIND_PACKAGE_NAME", name.clone())];
    with_variables(cx, &exported, |cx| call!(cx, "add_subdirectory", top, binary, declared.directory_flags))
}

/// Makes later calls of `find_package()` succeed with the fetched copy.
fn redirect_find_package(cx: &mut Context, name: &Value) -> Result {
    let Some(folder) = cx.non_empty("CMAKE_FIND_PACKAGE_REDIRECTS_DIR") else { return Ok(()) };
    let extras = [cat!(name.lower(), "-extra"), cat!(name, "Extra")];
    let extras = extras.map(|stem| cat!("include(\"${CMAKE_CURRENT_LIST_DIR}/", stem, ".cmake\" OPTIONAL)\n"));
    let files = [
        ("-config", "Config", list::join_with(extras, "")),
        (
            "-config-version",
            "ConfigVersion",
            "set(PACKAGE_VERSION_COMPATIBLE TRUE)\nset(PACKAGE_VERSION_EXACT TRUE)\n".into(),
        ),
    ];
    for (small, capital, content) in files {
        let file = cat!(folder, "/", name.lower(), small, ".cmake");
        if !cx.host.exists(&file) && !cx.host.exists(&cat!(folder, "/", name, capital, ".cmake")) {
            at(&file, cx.host.update(&file, &content, None))?;
        }
    }
    Ok(())
}

fn populate_declared(cx: &mut Context, name: &Value, declared: &Declaration) -> Result<(Value, Value)> {
    let (mut options, upper) = (declared.options.clone(), name.upper());
    let local_copy = cat!("FETCHCONTENT_SOURCE_DIR_", upper);
    cx.default_cache(&local_copy, cx.value(&local_copy), CacheType::Path, cat!("A local copy to use for ", name));
    let [mut source, binary] = ["SOURCE_DIR", "BINARY_DIR"].map(|keyword| cx.binary_path(&options.value(keyword)));
    if let Some(given) = cx.non_empty(&local_copy) {
        source = given;
        if !path::is_absolute(&source) {
            let text =
                "Relative source directory specified. This is not safe, as it depends on the calling directory scope.";
            cx.warn(cat!(text, "\n  ", local_copy, " --> ", source));
        }
        if !cx.host.exists(&cx.source_path(&source)) {
            return Err(fatal(cat!(
                "Manually specified source directory is missing:\n  ",
                local_copy,
                " --> ",
                source
            )));
        }
    } else if cx.is_true("FETCHCONTENT_FULLY_DISCONNECTED") {
        check_is_present(cx, name, &source)?;
    } else {
        let offline = cat!("FETCHCONTENT_UPDATES_DISCONNECTED_", upper);
        call!(cx, "option", offline, cat!("Do not look for updates of ", name))?;
        if !options.has("UPDATE_DISCONNECTED")
            && (cx.is_true(offline) || cx.is_true("FETCHCONTENT_UPDATES_DISCONNECTED"))
        {
            options.set("UPDATE_DISCONNECTED", "TRUE");
        }
        let work = cat!(cx.value("FETCHCONTENT_BASE_DIR"), "/", name.lower(), "-subbuild");
        cx.push_policies();
        for policy in [97, 135, 150, 168].map(model::Policy) {
            cx.set_policy(policy, declared.policies.status(policy));
        }
        let outcome = fetch(cx, name, options, work, cx.is_true("FETCHCONTENT_QUIET"));
        cx.pop_policies().and(outcome)?;
    }
    set_populated(cx, name, source.clone(), binary.clone())?;
    for (ending, value) in [("_SOURCE_DIR", &source), ("_BINARY_DIR", &binary), ("_POPULATED", &"True".into())] {
        cx.set(cat!(name.lower(), ending), value);
    }
    Ok((source, binary))
}

fn check_is_present(cx: &mut Context, name: &Value, source: &Value) -> Result {
    if cx.host.exists(source) {
        return Ok(());
    }
    let text = format!(
        "FETCHCONTENT_FULLY_DISCONNECTED is set to true, which requires the source directory for dependency {name} to \
         already be populated. This generally means it must not be set to true the first time CMake is run in a build \
         directory. The following source directory should already be populated, but it doesn't exist:\n  {source}\n"
    );
    if cx.policies().is_unset(170) {
        let policy = "Policy CMP0170 controls enforcement of this requirement.";
        cx.warn_about(Category::Author, cat!(text, policy, "\n", model::Policy(170).warning()));
    }
    if cx.policies().is_new(170) {
        Err(fatal(cat!(text, "Policy CMP0170 controls enforcement of this requirement.")))
    } else {
        Ok(())
    }
}

/// `work` is the folder for stamps and archives until CMP0168 is new.
fn fetch(cx: &mut Context, name: &Value, mut options: Options, work: Value, quiet: bool) -> Result {
    for keyword in ["SOURCE_DIR", "BINARY_DIR"] {
        options.set(keyword, cx.binary_path(&options.value(keyword)));
    }
    let work = match cx.policies().is_new(168) {
        true => cat!(cx.value("CMAKE_BINARY_DIR"), "/CMakeFiles/fc-stamp/", name.lower()),
        false => cx.binary_path(&options.get("SUBBUILD_DIR").unwrap_or(work)),
    };
    let downloads = match options.is_on("DOWNLOAD_NO_EXTRACT") {
        true => options.value("SOURCE_DIR"),
        false => cat!(work, "/", name.lower(), "-populate-prefix/src"),
    };
    options.set("DOWNLOAD_DIR", cx.binary_path(&options.get("DOWNLOAD_DIR").unwrap_or(downloads)));
    options.set("TMP_DIR", &work);
    options.set("STAMP_DIR", work);
    let speaks = !quiet && !cx.policies().is_new(168);
    options.set("USES_TERMINAL_DOWNLOAD", text::boolean(speaks || cx.policies().is_new(168)));
    if speaks {
        crate::support::status(cx, cat!("Populating ", name.lower()))?;
    }
    options.settle_download(cx, name).map_err(Error::fatal)?;
    populate::populate(cx, &options)
}

fn populate_command(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, details) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    if details.is_empty() {
        return populate_by_name(cx, name);
    }
    let is_flag = |word: &&Value| matches!(word.keyword(), "QUIET" | "SYSTEM");
    let mut options = Options::parse(&details.iter().filter(|word| !is_flag(word)).cloned().collect::<Vec<_>>())?;
    for (keyword, ending) in [("SOURCE_DIR", "-src"), ("BINARY_DIR", "-build")] {
        let folder = cx.binary_path(&options.get(keyword).unwrap_or_else(|| cat!(name.lower(), ending)));
        cx.set(cat!(name.lower(), "_", keyword), &folder);
        options.set(keyword, folder);
    }
    fetch(cx, name, options, cat!(name.lower(), "-subbuild"), details.iter().any(|word| word == "QUIET"))
}

fn populate_by_name(cx: &mut Context, name: &Value) -> Result {
    let deprecation = format!(
        "Calling FetchContent_Populate({name}) is deprecated, call FetchContent_MakeAvailable({name}) instead. Policy \
         CMP0169 can be set to OLD to allow FetchContent_Populate({name}) to be called directly for now, but the \
         ability to call it with declared details will be removed completely in a future version."
    );
    if cx.policies().is_new(169) {
        return Err(fatal(deprecation));
    } else if cx.policies().is_unset(169) {
        cx.warn_about(Category::Author, deprecation);
    }
    if is_populated(cx, name) {
        let place = cx.model.properties.value(property(name, "sourceDir"));
        let place =
            if place.is_empty() { "by find_package() or a dependency provider".into() } else { cat!("in ", place) };
        return Err(fatal(cat!("Content ", name, " already populated ", place)));
    }
    let declared = declaration(cx, name)?;
    populate_declared(cx, name, &declared).map(drop)
}

/// Tells whether a dependency has been fetched, and where to.
#[derive(Arguments)]
struct GetProperties {
    #[positional]
    name: Value,
    source_dir: Option<Value>,
    binary_dir: Option<Value>,
    populated: Option<Value>,
}

impl Command for GetProperties {
    fn run(self, cx: &mut Context) -> Result {
        let asked = [self.source_dir, self.binary_dir, self.populated];
        let wants_all = asked.iter().all(Option::is_none);
        let facts = [("sourceDir", "_SOURCE_DIR"), ("binaryDir", "_BINARY_DIR"), ("populated", "_POPULATED")];
        for (variable, (fact, ending)) in asked.into_iter().zip(facts) {
            let Some(variable) = variable.or_else(|| wants_all.then(|| cat!(self.name.lower(), ending))) else {
                continue;
            };
            match cx.model.properties.non_empty(property(&self.name, fact)).cloned() {
                _ if fact == "populated" => cx.set(variable, text::digit(is_populated(cx, &self.name))),
                Some(value) => cx.set(variable, value),
                None => {}
            }
        }
        Ok(())
    }
}
