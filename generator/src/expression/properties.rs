//! `$<TARGET_PROPERTY>`, which follows links for the properties that are transitive.

use std::cell::RefCell;

use model::{TargetId, Traced, Value, cat, list, text};
use rustc_hash::FxHashSet;

use super::targets::is_target_name;
use super::{Outcome, Purpose, Scope};
use crate::link::Use;
use crate::unit::Unit;
use crate::usage::Requirement;

/// Each counts once, so that properties which name each other cost their number rather than the paths between them.
pub type Gathered = RefCell<FxHashSet<(TargetId, Value)>>;

pub fn target_property(scope: &Scope, given: &[Value]) -> Outcome {
    let (target, name) = match given {
        [name] => {
            let advice =
                " Specify the target to read a property from using the $<TARGET_PROPERTY:tgt,prop> signature instead.";
            (scope.head_unit("$<TARGET_PROPERTY:prop> ").map_err(|problem| cat!(problem, " ", advice))?, name)
        }
        [target, name] => (find(scope, target, name)?, name),
        _ => return Err("$<TARGET_PROPERTY:...> expression requires one or two parameters".into()),
    };
    if name.is_empty() {
        return Err("$<TARGET_PROPERTY:...> expression requires a non-empty property name.".into());
    }
    if !is_property_name(name) {
        return Err("Property name not supported.".into());
    }
    let is_alias = given.len() == 2 && target.name != given[0];
    match name.keyword() {
        "ALIASED_TARGET" => return Ok(if is_alias { target.name.clone() } else { Value::EMPTY }),
        "ALIAS_GLOBAL" => {
            return Ok(if is_alias {
                text::boolean(scope.generator.model.target_names.contains_key(&given[0]))
            } else {
                Value::EMPTY
            });
        }
        "LINKER_LANGUAGE"
            if target.kind == model::TargetKind::Static
                && matches!(scope.purpose, Purpose::Libraries(_) | Purpose::Sources) =>
        {
            return Err(
                "LINKER_LANGUAGE target property can not be used while evaluating link libraries for a static library"
                    .into(),
            );
        }
        "LINKER_LANGUAGE" if !target.imported => return Ok(target.link_language().into()),
        _ => {}
    }
    let Some(purpose) = transitive_use(scope, &target, name) else {
        let decides_links = matches!(scope.purpose, Purpose::Libraries(_));
        if decides_links && target.properties.get(name).is_none() {
            crate::session::locked(&target.memo().implied).push(name.clone());
        }
        let agreed = (!decides_links).then(|| target.compatible_property(name)).flatten();
        return Ok(agreed.or_else(|| scope.generator.model.target_property(target.id, name)).unwrap_or_default());
    };
    let evaluating = || std::iter::successors(scope.chain, |link| link.outer);
    match evaluating().position(|link| link.target == target.id && name == link.property) {
        Some(0) => return Err(cat!("Self reference on target \"", target.name, "\".\n")),
        Some(_) => return Ok(Value::EMPTY),
        None if matches!(scope.purpose, Purpose::Libraries(_)) && !name.ends_with(b"LINK_LIBRARIES") => {
            return Err("$<TARGET_PROPERTY:...> expression in link libraries evaluation depends on target property which is transitive over the link libraries, creating a recursion.".into());
        }
        None => {}
    }
    Ok(list::join(gather(scope, &target, name.keyword(), purpose).iter().map(|entry| &entry.value)))
}

pub fn is_property_name(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn find<'a>(scope: &Scope<'a>, target: &Value, property: &Value) -> Outcome<Unit<'a>> {
    let problem = match () {
        () if target.is_empty() && property.is_empty() => {
            "$<TARGET_PROPERTY:tgt,prop> expression requires a non-empty target name and property name."
        }
        () if target.is_empty() => "$<TARGET_PROPERTY:tgt,prop> expression requires a non-empty target name.",
        () if !is_target_name(target) && !is_property_name(property) => "Target name and property name not supported.",
        () if !is_target_name(target) => "Target name not supported.",
        () => return scope.find_target(target).ok_or_else(|| cat!("Target \"", target, "\" not found.")),
    };
    Err(problem.into())
}

/// Which links a property follows, if it is transitive.
fn transitive_use(scope: &Scope, target: &Unit, name: &Value) -> Option<Use> {
    let (plain, policies) =
        (name.strip_prefix(b"INTERFACE_").unwrap_or(name), &scope.generator.model[scope.directory].policies);
    if let Some(requirement) = Requirement::all().find(|requirement| requirement.property().as_bytes() == plain) {
        return Some(if requirement.is_for_linking() && policies.is_new(166) { Use::Link } else { Use::Compile });
    }
    if plain == b"LINK_LIBRARIES" {
        return policies.is_new(189).then_some(Use::Link);
    }
    if matches!(scope.purpose, Purpose::Libraries(_)) {
        return None;
    }
    let declarations = [("TRANSITIVE_LINK_PROPERTIES", Use::Link), ("TRANSITIVE_COMPILE_PROPERTIES", Use::Compile)];
    let is_declared = |&(list, purpose): &(&str, Use)| {
        [target.id].iter().chain(target.closure(purpose)).any(|&id| target.other(id).property(list).has_element(plain))
    };
    declarations
        .into_iter()
        .filter(|_| scope.generator.has_transitive_properties)
        .find(is_declared)
        .map(|(_, purpose)| purpose)
}

fn gather(scope: &Scope, target: &Unit, name: &str, purpose: Use) -> Vec<Traced> {
    let is_interface = name.starts_with("INTERFACE_");
    let head = if is_interface { scope.head.unwrap_or(target.id) } else { target.id };
    let mut inner = Scope { head: Some(head), ..*scope };
    if name.ends_with("LINK_OPTIONS") && inner.purpose != Purpose::DeviceLink {
        inner.purpose = Purpose::HostLink;
    }
    if name.contains("LINK_") {
        inner.link_language = inner.link_language.or(Some(""));
    }
    let mut found = Vec::new();
    // A list of libraries that feeds another needs no more, since that one's links are followed anyway.
    if matches!(scope.purpose, Purpose::Libraries(_)) {
        target.elements_of(name, inner, &mut found);
        return found;
    }
    let (own, outermost) = (Gathered::default(), std::iter::successors(scope.chain, |link| link.outer).last());
    // The chain of a `$<GENEX_EVAL>` starts with its text, and there a property counts each time.
    inner.gathered = inner.gathered.or(outermost.is_none_or(|link| is_property_name(link.property)).then_some(&own));
    let is_new = |id: TargetId, name: &str| {
        // Only a nested read can meet a property again.
        scope.gathered.is_none_or(|gathered| gathered.borrow_mut().insert((id, name.into())))
    };
    if is_interface && !is_new(target.id, name) {
        return found;
    }
    target.elements_of(name, inner, &mut found);
    let linked = if is_interface { target.interface_closure(purpose, inner) } else { target.closure(purpose).to_vec() };
    let interface = if is_interface { name.to_owned() } else { format!("INTERFACE_{name}") };
    for id in linked {
        let is_open = std::iter::successors(scope.chain, |link| link.outer)
            .any(|link| link.target == id && link.property == interface.as_bytes());
        if !is_open && is_new(id, &interface) {
            target.other(id).elements_of(&interface, inner, &mut found);
        }
    }
    found
}
