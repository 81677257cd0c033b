//! Expressions about targets and their files.

use model::{Policy, TargetKind, Value, cat, list, path};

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
    ("TARGET_INTERMEDIATE_DIR", Exactly(1), |scope, given| Ok(named(scope, &given[0])?.private_dir())),
    // Only platforms with DLLs have any.
    ("TARGET_RUNTIME_DLLS", Exactly(1), |scope, given| named(scope, &given[0]).map(|_| Value::EMPTY)),
    ("TARGET_RUNTIME_DLL_DIRS", Exactly(1), |scope, given| named(scope, &given[0]).map(|_| Value::EMPTY)),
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
    Ok(scope.find_target(name))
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
    // CMake's paths have the directory of the configuration, which is `.` here.
    let (directory, dot) = (target.private_dir(), if scope.generator.is_one_of_many { "" } else { "/." });
    let chosen = target
        .sources()
        .compiled
        .iter()
        .filter(|compiled| !compiled.is_header && (given.len() == 1 || wanted.contains(&compiled.source)));
    Ok(list::join(chosen.map(|compiled| cat!(directory, dot, compiled.object[directory.len()..]))))
}

/// `$<TARGET_FILE>` and its relatives: `TARGET_<which file>FILE<which part>`.
pub fn of_file(scope: &Scope, name: &str, parameters: &dyn Fn(Arity) -> Outcome<Vec<Value>>) -> Option<Outcome> {
    const FILES: [&str; 8] =
        ["", "LINKER_", "LINKER_LIBRARY_", "SONAME_", "IMPORT_", "LINKER_IMPORT_", "SONAME_IMPORT_", "PDB_"];
    const PARTS: [&str; 6] = ["", "_NAME", "_DIR", "_BASE_NAME", "_PREFIX", "_SUFFIX"];
    if let Some(part) = name.strip_prefix("TARGET_BUNDLE_") {
        return Some(Err(cat!("TARGET_BUNDLE_", part, " is allowed only for Bundle targets.")));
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

fn file_part(scope: &Scope, file: &str, part: &str, given: &[Value]) -> Outcome {
    let target = named(scope, &given[0])?;
    if !target.kind.has_artifact() && target.kind != TargetKind::Unknown {
        return Err(cat!("Target \"", given[0], "\" is not an executable or library."));
    }
    let is_linkable = target.kind != TargetKind::Executable || target.is_on("ENABLE_EXPORTS");
    match file {
        "PDB_" => {
            return Err(cat!(
                "TARGET_PDB_FILE",
                if part == "_BASE_NAME" { part } else { "" },
                " is not supported by the target linker."
            ));
        }
        "LINKER_" if !is_linkable => {
            let part = if matches!(part, "_NAME" | "_DIR") { "" } else { part };
            return Err(cat!(
                "TARGET_LINKER_FILE",
                part,
                " is allowed only for libraries and executables with ENABLE_EXPORTS."
            ));
        }
        "SONAME_" if target.kind != TargetKind::Shared => {
            return Err("TARGET_SONAME_FILE is allowed only for SHARED libraries.".into());
        }
        _ if file.contains("IMPORT") => return Ok(Value::EMPTY),
        _ => {}
    }
    if part.is_empty() || matches!(part, "_NAME" | "_DIR") && !target.policies.is_new(112) {
        scope.depend_on(target.id);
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
        "_DIR" => artifact.directory.clone(),
        "_PREFIX" => artifact.prefix.clone(),
        "_SUFFIX" => artifact.suffix.clone(),
        _ if given[1..].iter().any(|option| option == "POSTFIX:EXCLUDE") => artifact.base.clone(),
        _ => cat!(artifact.base, artifact.postfix),
    })
}
