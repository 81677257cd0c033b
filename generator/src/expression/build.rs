//! Expressions about the configuration, the platform, the compilers and the step that is being generated.

use model::{Value, cat, list, text};

use super::Arity::{AtLeast, AtMostOne, EndingInText, Exactly};
use super::{Arity, Function, Outcome, Purpose, Scope, answer};
use crate::link::Use;

const LANGUAGES: [&str; 8] = ["C", "CXX", "CUDA", "OBJC", "OBJCXX", "Fortran", "HIP", "ISPC"];
const COMPILER_FACTS: [&str; 5] = ["ID", "VERSION", "FRONTEND_VARIANT", "LINKER_ID", "LINKER_FRONTEND_VARIANT"];

pub const FUNCTIONS: &[Function] = &[
    ("CONFIG", AtLeast(0), configuration),
    ("CONFIGURATION", Exactly(0), configuration),
    ("PLATFORM_ID", AtLeast(0), |scope, given| {
        Ok(value_or_match(scope.generator.variable(scope.directory, "CMAKE_SYSTEM_NAME"), given))
    }),
    ("COMPILE_LANGUAGE", AtLeast(0), |scope, given| {
        let misplaced = "$<COMPILE_LANGUAGE:...> may only be used to specify include directories, compile definitions, \
            compile options, and to evaluate components of the file(GENERATE) command.";
        Ok(value_or_match(&compile_language(scope).ok_or(misplaced)?, given))
    }),
    ("COMPILE_LANG_AND_ID", AtLeast(2), |scope, given| {
        let misplaced = "$<COMPILE_LANG_AND_ID:lang,id> may only be used with binary targets to specify include directories, \
            compile definitions, and compile options.  It may not be used with the add_custom_command, add_custom_target, or \
            file(GENERATE) commands.";
        language_and_id(scope, &compile_language(scope).filter(|_| scope.head.is_some()).ok_or(misplaced)?, given)
    }),
    ("LINK_LANGUAGE", AtLeast(0), |scope, given| match link_language(scope, "$<LINK_LANGUAGE:...>")? {
        _ if given.is_empty() && matches!(scope.purpose, Purpose::Libraries(_)) => {
            Err("$<LINK_LANGUAGE> is not supported in link libraries expression.".into())
        }
        language => Ok(value_or_match(&language, given)),
    }),
    ("LINK_LANG_AND_ID", AtLeast(2), |scope, given| {
        language_and_id(scope, &link_language(scope, "$<LINK_LANG_AND_ID:lang,id>")?, given)
    }),
    ("COMPILE_FEATURES", AtLeast(1), |scope, given| {
        let head = scope.head_unit("$<COMPILE_FEATURE>")?;
        let has = |feature: &Value| {
            head.has_feature(feature, matches!(scope.purpose, Purpose::Libraries(_)))
                .ok_or_else(|| cat!("specified unknown feature \"", feature, "\" for target \"", head.name, "\"."))
        };
        answer(given.iter().map(has).collect::<Outcome<Vec<_>>>()?.into_iter().all(|has| has))
    }),
    ("LINK_ONLY", EndingInText(1), |scope, given| {
        only_for(scope, Use::Link, "$<LINK_ONLY:...> may only be used for linking", given)
    }),
    ("COMPILE_ONLY", EndingInText(1), |scope, given| {
        only_for(scope, Use::Compile, "$<COMPILE_ONLY:...> may only be used for linking", given)
    }),
    ("LINK_LIBRARY", AtLeast(1), |scope, given| marked(scope, "LINK_LIBRARY", given)),
    ("LINK_GROUP", AtLeast(1), |scope, given| marked(scope, "LINK_GROUP", given)),
    ("HOST_LINK", AtLeast(0), |scope, given| in_link_step(scope, Purpose::HostLink, "HOST", given)),
    ("DEVICE_LINK", AtLeast(0), |scope, given| in_link_step(scope, Purpose::DeviceLink, "DEVICE", given)),
    ("INSTALL_PREFIX", Exactly(0), |scope, _| match scope.purpose {
        Purpose::Install => Ok("${CMAKE_INSTALL_PREFIX}".into()),
        _ => Err("INSTALL_PREFIX is a marker for install(EXPORT) only.  It should never be evaluated.".into()),
    }),
];

/// With no parameter the value, and else whether it is one of them.
fn value_or_match(value: &Value, given: &[Value]) -> Value {
    if given.is_empty() { value.clone() } else { text::digit(given.contains(value)) }
}

fn check_words(given: &[Value]) -> Outcome<()> {
    let is_word = |word: &Value| word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if given.iter().all(is_word) { Ok(()) } else { Err("Expression syntax not recognized.".into()) }
}

fn configuration(scope: &Scope, given: &[Value]) -> Outcome {
    let generator = scope.generator;
    if given.is_empty() {
        return Ok(generator.configuration.clone());
    }
    check_words(&given[..1])?;
    if let Some(name) = given.iter().find(|name| check_words(std::slice::from_ref(name)).is_err()) {
        let text = cat!(
            "Warning evaluating generator expression:\n  $<CONFIG:",
            list::join_with(given, ","),
            ">\nThe config name of \"",
            name,
            "\" is invalid"
        );
        generator.report(model::Diagnostic::warning(scope.origin, text));
    }
    let is_named = |name: &[u8]| given.iter().any(|word| word.eq_ignore_ascii_case(name));
    let Some(imported) = scope.current.map(|id| generator.unit(id)).filter(|unit| unit.imported) else {
        return answer(is_named(&generator.config));
    };
    // An imported target also answers to the configurations that stand in for this one.
    let chosen = imported.import().map(|import| import.suffix);
    let is_chosen = chosen.as_ref().and_then(|suffix| suffix.get(1..)).map(is_named);
    if let Some(is_chosen) = is_chosen.filter(|_| imported.is_on(model::FROM_SPECIFICATION)) {
        return answer(is_chosen);
    }
    let mapped = imported.property(cat!("MAP_IMPORTED_CONFIG_", generator.config));
    scope.mark_varying();
    let is_mapped = || {
        chosen.is_some()
            && !scope.head.map_or(scope.policies(), |id| &generator.model[id].policies).is_new(199)
            && mapped.elements().any(|name| is_named(&name))
    };
    answer(is_named(&generator.config) || is_chosen == Some(true) || is_mapped())
}

/// `None` where nothing is being compiled.
fn compile_language(scope: &Scope) -> Option<Value> {
    scope.mark_varying();
    (!scope.language.is_empty() || scope.chain.is_some() && scope.purpose != Purpose::Sources)
        .then(|| scope.language.into())
}

fn link_language(scope: &Scope, what: &str) -> Outcome {
    scope.mark_varying();
    let misplaced = || {
        cat!(
            what,
            " may only be used with binary targets to specify link libraries, link directories, link options",
            if what.contains("_AND_") { "," } else { "" },
            " and link depends."
        )
    };
    scope.link_language.filter(|_| scope.head.is_some()).map(Value::from).ok_or_else(misplaced)
}

fn language_and_id(scope: &Scope, language: &Value, given: &[Value]) -> Outcome {
    check_words(&given[1..])?;
    answer(
        given[0] == language
            && given[1..].contains(scope.generator.variable(scope.directory, cat!("CMAKE_", language, "_COMPILER_ID"))),
    )
}

/// `$<C_COMPILER_ID>` and its relatives.
pub fn of_compiler(scope: &Scope, name: &str, parameters: &dyn Fn(Arity) -> Outcome<Vec<Value>>) -> Option<Outcome> {
    let (_, fact) = name
        .split_once("_COMPILER_")
        .filter(|(language, fact)| LANGUAGES.contains(language) && COMPILER_FACTS.contains(fact))?;
    Some(parameters(if fact == "VERSION" { AtMostOne } else { AtLeast(0) }).and_then(|given| {
        scope.head_unit(&format!("$<{name}>"))?;
        let value = scope.generator.variable(scope.directory, cat!("CMAKE_", name));
        match &given[..] {
            [version] if fact == "VERSION" && version.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.') => {
                answer(if value.is_empty() {
                    version.is_empty()
                } else {
                    text::compare_versions(version, value).is_eq()
                })
            }
            _ => check_words(&given).map(|()| value_or_match(value, &given)),
        }
    }))
}

fn only_for(scope: &Scope, wanted: Use, misplaced: &str, given: &[Value]) -> Outcome {
    // Before CMP0131, `$<LINK_ONLY>` kept no usage requirements from the target's own compilation.
    let is_ignored = |link: &super::Chain| {
        wanted == Use::Link
            && link.property == b"LINK_LIBRARIES"
            && !scope.generator.model[link.target].policies.is_new(131)
    };
    match scope.purpose {
        Purpose::Libraries(purpose) if purpose != wanted && !scope.chain.is_some_and(is_ignored) => Ok(Value::EMPTY),
        _ if scope.chain.is_none() => Err(misplaced.into()),
        _ => Ok(given[0].clone()),
    }
}

/// Libraries between two marks that carry a feature to the link line.
fn marked(scope: &Scope, name: &str, given: &[Value]) -> Outcome {
    let is_exclusion = scope.chain.is_some_and(|link| link.property.ends_with(b"_DIRECT_EXCLUDE"));
    if !matches!(scope.purpose, Purpose::Libraries(_)) || is_exclusion {
        let kind = if name == "LINK_GROUP" { "group of link libraries" } else { "link libraries" };
        return Err(format!(
            "$<{name}:...> may only be used with binary targets to specify {kind} through 'LINK_LIBRARIES', \
             'INTERFACE_LINK_LIBRARIES', and 'INTERFACE_LINK_LIBRARIES_DIRECT' properties."
        )
        .into());
    }
    let (feature, libraries) = (&given[0], list::join(given[1..].iter().flat_map(Value::elements)));
    if feature.is_empty() {
        return Err(cat!("$<", name, ":...> expects a feature name as first argument."));
    }
    check_words(&given[..1]).map_err(|_| cat!("The feature name '", feature, "' contains invalid characters."))?;
    if libraries.elements().any(|item| item.starts_with(b"<LINK_GROUP:")) {
        return Err(if name == "LINK_GROUP" {
            "$<LINK_GROUP:...> cannot be nested."
        } else {
            "$<LINK_GROUP:...> cannot be nested inside a $<LINK_LIBRARY:...> expression."
        }
        .into());
    }
    if name == "LINK_LIBRARY"
        && libraries
            .elements()
            .any(|item| item.starts_with(b"<LINK_LIBRARY:") && item != cat!("<LINK_LIBRARY:", feature, ">"))
    {
        return Err("$<LINK_LIBRARY:...> with different features cannot be nested.".into());
    }
    Ok(if libraries.is_empty() {
        libraries
    } else {
        cat!("<", name, ":", feature, ">;", libraries, ";</", name, ":", feature, ">")
    })
}

fn in_link_step(scope: &Scope, step: Purpose, name: &str, given: &[Value]) -> Outcome {
    scope.mark_varying();
    if !matches!(scope.purpose, Purpose::HostLink | Purpose::DeviceLink) {
        return Err(cat!("$<", name, "_LINK:...> may only be used with binary targets to specify link options."));
    }
    let options = list::join(given);
    Ok(match step {
        _ if scope.purpose != step => Value::EMPTY,
        Purpose::DeviceLink => cat!("<DEVICE_LINK>;", options, ";</DEVICE_LINK>"),
        _ => options,
    })
}
