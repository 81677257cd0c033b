//! Expressions about targets and their files.

use model::{OrderedSet, Policy, TargetKind, Value, cat, list, path};

use super::Arity::{AtLeast, EndingInText, Exactly};
use super::{Arity, Chain, Function, Outcome, Purpose, Scope, answer, properties};
use crate::unit::Unit;

pub const FUNCTIONS: &[Function] = &[
    ("TARGET_PROPERTY", AtLeast(1), properties::target_property),
    ("TARGET_EXISTS", Exactly(1), |scope, given| answer(existing(scope, "TARGET_EXISTS", &given[0])?.is_some())),
    ("TARGET_NAME_IF_EXISTS", Exactly(1), |scope, given| {
        Ok(existing(scope, "TARGET_NAME_IF_EXISTS", &given[0])?.map(|_| given[0].clone()).unwrap_or_default())
    }),
    ("TARGET_POLICY", Exactly(1), |scope, given| {
        let head = scope.head_unit("$<TARGET_POLICY:prop>")?;
        let policy = Policy::parse(&given[0])
            .ok_or("$<TARGET_POLICY:prop> may only be used with a limited number of policies.")?;
        answer(head.policies.is_new(policy.0))
    }),
    ("TARGET_OBJECTS", AtLeast(1), objects),
    ("TARGET_INTERMEDIATE_DIR", Exactly(1), |scope, given| match scope.find_target(&given[0]) {
        _ if !is_target_name(&given[0]) => Err("Target name not supported.".into()),
        target => Ok(target.ok_or_else(|| cat!("Target \"", given[0], "\" not found."))?.private_dir()),
    }),
    ("TARGET_RUNTIME_DLLS", Exactly(1), |scope, given| Ok(list::join(runtime_dlls(scope, given)?))),
    ("TARGET_RUNTIME_DLL_DIRS", Exactly(1), |scope, given| {
        Ok(list::join(runtime_dlls(scope, given)?.iter().map(|file| path::parent(file)).collect::<OrderedSet<_>>()))
    }),
    ("GENEX_EVAL", EndingInText(1), |scope, given| again(scope, &given[0])),
    ("TARGET_GENEX_EVAL", EndingInText(2), |scope, given| {
        let missing = || cat!("$<TARGET_GENEX_EVAL:tgt, ...> target \"", given[0], "\" not found.");
        let target = Some(existing(scope, "TARGET_GENEX_EVAL", &given[0])?.ok_or_else(missing)?.id);
        again(&Scope { head: target, current: target, ..*scope }, &given[1])
    }),
];

pub fn is_target_name(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.:+-".contains(byte))
}

fn existing<'a>(scope: &Scope<'a>, expression: &str, name: &Value) -> Outcome<Option<Unit<'a>>> {
    let form = if expression == "TARGET_GENEX_EVAL" { ":tgt, ..." } else { ":tgt" };
    if !is_target_name(name) {
        return Err(cat!("$<", expression, form, "> expression requires a non-empty valid target name."));
    }
    let model = scope.generator.model;
    if expression == "TARGET_GENEX_EVAL" || matches!(scope.purpose, Purpose::Libraries(_)) {
        return Ok(scope.find_target(name));
    }
    // The user of an interface asks in its own directory, which may not see an imported target.
    if !model.target_names.contains_key(name) {
        scope.mark_varying();
    }
    Ok(model.find_target(scope.directory, name).map(|id| scope.generator.unit(id)))
}

fn named<'a>(scope: &Scope<'a>, name: &Value) -> Outcome<Unit<'a>> {
    if !is_target_name(name) {
        return Err("Expression syntax not recognized.".into());
    }
    scope.find_target(name).ok_or_else(|| cat!("No target \"", name, "\""))
}

/// Evaluates the result of an evaluation.
fn again(scope: &Scope, text: &Value) -> Outcome {
    let Some(target) = scope.head.or(scope.generator.model.target_ids().next()) else {
        return scope.try_evaluate(text);
    };
    if std::iter::successors(scope.chain, |link| link.outer).any(|link| link.target == target && text == link.property)
    {
        return Err(cat!("Self reference on target \"", scope.generator.model[target].name, "\".\n"));
    }
    Scope { chain: Some(&Chain { target, property: text, outer: scope.chain }), ..*scope }.try_evaluate(text)
}

fn runtime_dlls(scope: &Scope, given: &[Value]) -> Outcome<OrderedSet<Value>> {
    let refuse = |reason: &str| cat!("Objects of target \"", given[0], "\" referenced but ", reason, ".");
    let target = scope.find_target(&given[0]).ok_or_else(|| refuse("no such target exists"))?;
    match target.kind.is_linked() {
        // Asking for the sources reports a loop through the target's own links.
        true if target.sources().is_broken => Err(Value::EMPTY),
        true => Ok(target.runtime_dlls()),
        false => Err(refuse("is not one of the allowed target types (EXECUTABLE, SHARED, MODULE)")),
    }
}

fn objects(scope: &Scope, given: &[Value]) -> Outcome {
    let refuse = |reason: &str| cat!("Objects of target \"", given[0], "\" referenced but ", reason, ".");
    let target = scope.find_target(&given[0]).ok_or_else(|| refuse("no such target exists"))?;
    if !target.kind.compiles() {
        return Err(refuse("is not one of the allowed target types (EXECUTABLE, STATIC, SHARED, MODULE, OBJECT)"));
    }
    if matches!(scope.purpose, Purpose::Sources) {
        scope.depend_on(target.id);
    }
    let wanted = given[1..].iter().map(|option| {
        option.strip_prefix(b"SOURCE_FILES:").map(Value::new).ok_or_else(|| cat!("Unrecognized argument: ", option))
    });
    let wanted: Vec<_> = wanted
        .collect::<Outcome<Vec<_>>>()?
        .iter()
        .flat_map(Value::elements)
        .map(|name| path::absolute(&name, &target.home().source_dir))
        .collect();
    if target.imported {
        return Ok(list::join(target.offered_objects()));
    }
    let chosen = target
        .sources()
        .compiled
        .iter()
        .filter(|compiled| !compiled.is_header && (given.len() == 1 || wanted.contains(&compiled.source)));
    Ok(list::join(chosen.map(|compiled| target.published_object(&compiled.object))))
}

/// `$<TARGET_FILE>` and its relatives: `TARGET_<which file>FILE<which part>`.
pub fn of_file(scope: &Scope, name: &str, parameters: &dyn Fn(Arity) -> Outcome<Vec<Value>>) -> Option<Outcome> {
    const FILES: [&str; 8] =
        ["", "LINKER_", "LINKER_LIBRARY_", "SONAME_", "IMPORT_", "LINKER_IMPORT_", "SONAME_IMPORT_", "PDB_"];
    const PARTS: [&str; 6] = ["", "_NAME", "_DIR", "_BASE_NAME", "_PREFIX", "_SUFFIX"];
    if let Some(part) = name.strip_prefix("TARGET_BUNDLE_") {
        return Some(parameters(Exactly(1)).and_then(|given| {
            let problem = if named(scope, &given[0])?.imported {
                " not allowed for IMPORTED"
            } else {
                " is allowed only for Bundle"
            };
            Err(cat!("TARGET_BUNDLE_", part, problem, " targets."))
        }));
    }
    let (file, part) = name
        .strip_prefix("TARGET_")?
        .split_once("FILE")
        .filter(|(file, part)| FILES.contains(file) && PARTS.contains(part))?;
    Some(
        parameters(if part == "_BASE_NAME" { AtLeast(1) } else { Exactly(1) })
            .and_then(|given| file_part(scope, file, part, &given)),
    )
}

/// Why a target has no such file.
fn refusal(target: &Unit, file: &str, part: &str) -> Option<Value> {
    let (is_program, is_shared) = (target.kind == TargetKind::Executable, target.kind == TargetKind::Shared);
    let problem = match file {
        "PDB_" if target.imported => "not allowed for IMPORTED targets",
        "PDB_" => "is not supported by the target linker",
        "LINKER_" | "LINKER_IMPORT_" if is_program && !target.is_on("ENABLE_EXPORTS") => {
            "is allowed only for libraries and executables with ENABLE_EXPORTS"
        }
        "LINKER_LIBRARY_" if is_program => "is allowed only for libraries with ENABLE_EXPORTS",
        "SONAME_" | "SONAME_IMPORT_" if target.has_dlls() => "is not allowed for DLL target platforms",
        "SONAME_" | "SONAME_IMPORT_" if !is_shared => "is allowed only for SHARED libraries",
        _ => return None,
    };
    Some(cat!("TARGET_", file, "FILE", if matches!(part, "_NAME" | "_DIR") { "" } else { part }, " ", problem, "."))
}

fn file_part(scope: &Scope, file: &str, part: &str, given: &[Value]) -> Outcome {
    let target = named(scope, &given[0])?;
    if !target.kind.has_artifact() && target.kind != TargetKind::Unknown {
        return Err(cat!("Target \"", given[0], "\" is not an executable or library."));
    }
    match &given[1..] {
        [option] if option != "POSTFIX:INCLUDE" && option != "POSTFIX:EXCLUDE" => {
            return Err("Wrong second parameter: \"POSTFIX:INCLUDE\" or \"POSTFIX:EXCLUDE\" is expected".into());
        }
        [_, _, ..] => return Err("Unexpected parameters, require one or two parameters.".into()),
        _ => {}
    }
    if matches!(scope.purpose, Purpose::Libraries(_)) && scope.head == Some(target.id) {
        return Err(
            "Expressions which require the linker language may not be used while evaluating link libraries".into()
        );
    }
    let import_library = matches!(file, "LINKER_" | "IMPORT_" | "LINKER_IMPORT_").then(|| target.import_library());
    if let Some(library) = import_library.flatten() {
        if part.is_empty() {
            scope.depend_on(target.id);
        }
        return Ok(match part {
            "" => library,
            "_NAME" => path::name(&library).into(),
            "_DIR" => path::parent(&library).into(),
            "_BASE_NAME" if given.get(1).is_some_and(|option| option == "POSTFIX:EXCLUDE") => {
                target.output_name_for("ARCHIVE")
            }
            "_BASE_NAME" => cat!(target.output_name_for("ARCHIVE"), target.postfix()),
            _ => target.import_affix(&part[1..]),
        });
    }
    match (refusal(&target, file, part), part) {
        (None, _) if file == "LINKER_LIBRARY_" && target.is_dll() => return Ok(Value::EMPTY),
        (Some(problem), _) => return Err(problem),
        _ if file.contains("IMPORT") => return Ok(Value::EMPTY),
        (_, "_PREFIX" | "_SUFFIX") => return Ok(target.affix(&part[1..])),
        (_, "_BASE_NAME") => {
            let has_postfix = given.get(1).is_none_or(|option| option == "POSTFIX:INCLUDE");
            return Ok(cat!(target.output_name(), if has_postfix { target.postfix() } else { Value::EMPTY }));
        }
        _ => {}
    }
    if part.is_empty() || !target.policies.is_new(112) {
        scope.depend_on(target.id);
    }
    if !part.is_empty() && target.policies.is_unset(112) && scope.generator.wants_warning(scope.directory, 112) {
        scope.generator.policy_warning(
            scope.origin,
            112,
            cat!("Dependency being added to target:\n  \"", target.name, "\"\n"),
        );
    }
    let artifact = target.artifact();
    let name = match file {
        "" => &artifact.real_name,
        "SONAME_" if !artifact.soname.is_empty() => &artifact.soname,
        _ => &artifact.name,
    };
    Ok(match part {
        "" => artifact.path_of(name),
        "_NAME" => name.clone(),
        _ => artifact.directory.clone(),
    })
}
