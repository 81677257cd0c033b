//! `enable_language()`, and the order of the steps that enable languages.

use interpreter::Flow;
use interpreter::prelude::*;
use model::{Category, Diagnostic, OrderedSet};
use toolchain::{Facts, Family, Language, Seeder, UNIMPLEMENTED_LANGUAGES, linker};

use super::system::{self, run_setup};
use super::{hip, identify, in_probe, include_override, information, locate, mingw, verify, write_file};

/// Enables languages: finds their compilers, tests them, and sets the variables that describe them.
#[derive(Arguments)]
pub struct EnableLanguage {
    #[unparsed]
    languages: Vec<Value>,
    optional: bool,
}

impl Command for EnableLanguage {
    fn run(self, cx: &mut Context) -> Result {
        const EARLY: &str = "project() should be called prior to this enable_language() call.";
        if self.languages.is_empty() && !self.optional {
            return Err(Error::wrong_count());
        }
        if cx.get("CMAKE_PROJECT_NAME").is_none() && cx.state::<Enabling>().0.is_empty() {
            if cx.policies().is_new(165) {
                return Err(Error::message("project() must be called prior to this enable_language() call.").fatal());
            } else if cx.policies().is_unset(165) {
                cx.warn_about(Category::Author, EARLY);
            }
        }
        enable(cx, &self.languages)
    }
}

/// The languages whose set-up is running.
#[derive(Default)]
struct Enabling(Vec<Value>);

pub(super) fn enable(cx: &mut Context, names: &[Value]) -> Result {
    if cx.is_deferring() {
        return Err(Error::message("Languages may not be enabled during deferred execution."));
    }
    let mut distinct = OrderedSet::default();
    let repeated: OrderedSet<&Value> = names.iter().filter(|&name| !distinct.insert(name.clone())).collect();
    if !repeated.is_empty() {
        let rule = "Languages to be enabled may not be specified more than once at the same time.  The following ";
        let subject = if repeated.len() == 1 { "language has" } else { "languages have" };
        let text = cat!(rule, subject, " been specified multiple times: ", list::join_with(repeated, ", "));
        cx.warn_about(Category::Author, text);
    }
    let names: Vec<Value> = distinct.into_iter().collect();
    let busy = &mut cx.state::<Enabling>().0;
    if let Some(name) = names.iter().find(|name| busy.contains(name)) {
        let text = cat!("Language '", name, "' is currently being enabled.  Recursive call not allowed.");
        return Err(Error::message(text).fatal());
    }
    let outer = busy.len();
    busy.extend_from_slice(&names);
    let result = set_up(cx, &names);
    cx.state::<Enabling>().0.truncate(outer);
    result.map_err(|error| {
        error.text().into_iter().for_each(|text| cx.error(text));
        for variable in names.iter().filter(|name| *name != "NONE").map(|name| cat!("CMAKE_", name, "_COMPILER")) {
            if cx.get(&variable).is_none() {
                cx.report(Diagnostic::bare_error(cat!(variable, " not set, after EnableLanguage")));
            }
        }
        cx.flow = Flow::Stop;
        Error::REPORTED
    })
}

fn record_file(cx: &Context, name: &[u8]) -> Value {
    cat!(system::records(cx), "/CMake", name, "Compiler.cmake")
}

/// Keeps what is known of a compiler in the build folder, so that no later run asks again.
fn write_record(cx: &mut Context, language: &Language, facts: &Facts) -> Result {
    let file = record_file(cx, language.name.as_bytes());
    cx.directory_mut().inputs.insert(file.clone());
    write_file(cx, &file, &facts.script())
}

fn set_up(cx: &mut Context, names: &[Value]) -> Result {
    system::determine(cx)?;
    let is_loaded = |name: &&Value| *name == "NONE" || cx.get(cat!("CMAKE_", name, "_INFORMATION_LOADED")).is_some();
    let wanted: Vec<&Value> = names.iter().filter(|name| !is_loaded(name) && *name != "RC").collect();
    let (mut unknown, mut custom) = (Vec::new(), Vec::new());
    for &name in &wanted {
        match Language::named(name) {
            Some(language) if !recall(cx, name)? => unknown.push(language),
            Some(_) => {}
            None => custom.push((name, determine_custom(cx, name)?)),
        }
    }
    let mut records = identify::identify(cx, &unknown)?;
    system::seed(cx)?;
    let missing: Vec<Error> = wanted.iter().filter_map(|name| locate::require(cx, name).err()).collect();
    if !missing.is_empty() {
        missing.iter().filter_map(Error::text).for_each(|text| cx.error(text));
        return Err(Error::REPORTED);
    }
    cx.model.languages.extend(names.iter().cloned());
    let known: Vec<&Language> = wanted.iter().filter_map(|name| Language::named(name)).collect();
    for language in &known {
        information::seed(cx, language)?;
        mingw::complete(cx, language)?;
        if language.family == Family::Hip {
            hip::import_runtime(cx)?;
        }
    }
    if names.iter().any(|name| name == "RC") {
        mingw::enable_resources(cx)?;
    }
    // The test's own project loads the first version of each record.
    unknown.iter().zip(&records).try_for_each(|(language, facts)| write_record(cx, language, facts))?;
    verify::verify(cx, &unknown, &mut records)?;
    for (language, facts) in unknown.iter().zip(&records) {
        facts.iter().for_each(|(name, value)| cx.set(name, value));
        write_record(cx, language, facts)?;
    }
    for language in known.iter().filter(|language| language.family != Family::Assembly) {
        linker::seed(&mut Seeder::new(cx, language.name));
    }
    for (name, is_new) in custom {
        require_module(cx, &cat!("CMake", name, "Information"))?;
        if is_new && !in_probe(cx) {
            require_module(cx, &cat!("CMakeTest", name, "Compiler"))?;
        }
        cx.set(cat!("CMAKE_", name, "_INFORMATION_LOADED"), "1");
    }
    for &name in &wanted {
        for extension in cx.elements(cat!("CMAKE_", name, "_SOURCE_FILE_EXTENSIONS")) {
            cx.model.language_by_extension.insert(extension, name.clone());
        }
    }
    Ok(())
}

/// Loads the record of an earlier detection. One that was cut short before its test counts only inside that test.
fn recall(cx: &mut Context, name: &Value) -> Result<bool> {
    let file = record_file(cx, name);
    let is_tested = |script: Vec<u8>| script.contains_str("_COMPILER_WORKS ") || Language::named(name).is_none();
    if !cx.host.read(&file).is_ok_and(|script| in_probe(cx) || is_tested(script)) {
        return Ok(false);
    }
    run_setup(cx, &file)?;
    if !in_probe(cx) {
        locate::notice_change(cx, name);
    }
    Ok(true)
}

/// Finds the compiler of a language that the project's own modules define. Returns whether that is news.
fn determine_custom(cx: &mut Context, name: &Value) -> Result<bool> {
    if recall(cx, name)? {
        return Ok(false);
    }
    let module = cat!("CMakeDetermine", name, "Compiler");
    if !include_override(cx, &module)? {
        if UNIMPLEMENTED_LANGUAGES.contains(&name.keyword()) {
            return Err(Error::unimplemented(cat!("the language ", name)));
        }
        cx.report(Diagnostic::bare_error(cat!("Could not find cmake module file: ", module, ".cmake")));
    }
    recall(cx, name)
}

fn require_module(cx: &mut Context, module: &[u8]) -> Result {
    if !include_override(cx, module)? {
        cx.report(Diagnostic::bare_error(cat!("Could not find cmake module file: ", module, ".cmake")));
        return Err(Error::REPORTED);
    }
    Ok(())
}
