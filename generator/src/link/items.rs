//! The entries of `LINK_LIBRARIES` and `INTERFACE_LINK_LIBRARIES`, and the targets that they lead to.

use std::sync::Arc;

use model::{Backtrace, DirectoryId, TargetId, TargetKind, Traced, Value, cat};
use rustc_hash::FxHashSet;

use crate::expression::{Effects, Purpose, Scope};
use crate::unit::Unit;

/// `::@(n)` makes the names after it mean the targets of directory `n`, until `::@`.
pub const LOOKUP_MARK: &str = "::@";

/// Why links are followed. `$<LINK_ONLY>` and `$<COMPILE_ONLY>` tell the two apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Compile,
    Link,
}

#[derive(Clone, Debug, Default)]
pub struct Item {
    /// A target's own name, a library's name or path, or a flag.
    pub name: Value,
    pub target: Option<TargetId>,
    /// The feature of `$<LINK_LIBRARY>`.
    pub feature: Option<Value>,
    /// The feature of `$<LINK_GROUP>`, and the names of all its members.
    pub group: Option<(Value, Value)>,
    pub origin: Backtrace,
}

impl<'a> Unit<'a> {
    pub fn library_scope(&self, purpose: Use) -> Scope<'a> {
        Scope { purpose: Purpose::Libraries(purpose), link_language: Some(""), ..self.scope() }
    }

    /// Reads a list of libraries, and says whether it is the same for every head and link language.
    fn read_items(&self, property: &str, scope: Scope) -> (Vec<Item>, bool) {
        let (mut words, effects) = (Vec::new(), Effects::default());
        self.elements_of(property, Scope { effects: Some(&effects), chain: None, ..scope }, &mut words);
        effects.pass_to(scope.effects);
        (self.resolve(words), !effects.varies.get())
    }

    /// The directory that a word stands for, if it is a [`LOOKUP_MARK`].
    fn marked_directory(&self, word: &[u8]) -> Option<DirectoryId> {
        match word.strip_prefix(LOOKUP_MARK.as_bytes())? {
            [] => Some(self.directory),
            [b'(', number @ .., b')'] => {
                self.generator.model.directory_ids().nth(model::text::integer(number)? as usize)
            }
            _ => None,
        }
    }

    pub fn resolve(&self, words: Vec<Traced>) -> Vec<Item> {
        let model = self.generator.model;
        let (mut items, mut directory, mut features, mut group_start) =
            (Vec::<Item>::new(), self.directory, Vec::new(), 0);
        for Traced { value, origin } in words {
            let feature_after = |mark: &str| value.strip_prefix(mark.as_bytes())?.strip_suffix(b">").map(Value::new);
            if let Some(marked) = self.marked_directory(&value) {
                directory = marked;
            } else if let Some(feature) = feature_after("<LINK_LIBRARY:") {
                features.push(feature);
            } else if feature_after("</LINK_LIBRARY:").is_some() {
                features.pop();
            } else if feature_after("<LINK_GROUP:").is_some() {
                group_start = items.len();
            } else if let Some(feature) = feature_after("</LINK_GROUP:") {
                let members = model::list::join(items[group_start..].iter().map(|item| &item.name));
                items[group_start..].iter_mut().for_each(|item| item.group = Some((feature.clone(), members.clone())));
            } else {
                let is_linkable = |&id: &TargetId| {
                    model[id].kind != TargetKind::Executable || model[id].properties.is_on("ENABLE_EXPORTS")
                };
                let target = model.find_target(directory, &value).filter(is_linkable);
                let name = target.map_or(value, |id| model[id].name.clone());
                if target != Some(self.id) {
                    items.push(Item { name, target, feature: features.last().cloned(), group: None, origin });
                }
            }
        }
        items
    }

    /// What the target itself links, as far as that does not depend on the link language.
    pub fn own_items(&self, purpose: Use) -> Arc<[Item]> {
        self.own_items_in(self.library_scope(purpose))
    }

    /// The scope in which links are followed for the link line.
    pub fn link_scope(&self) -> Scope<'a> {
        Scope { link_language: Some(self.link_language()), ..self.library_scope(Use::Link) }
    }

    pub fn own_items_in(&self, scope: Scope) -> Arc<[Item]> {
        let memo = &self.memo().own_items[use_of(&scope) as usize];
        if let Some(items) = memo.get() {
            return items.clone();
        }
        let (items, is_fixed) = self.read_items("LINK_LIBRARIES", scope);
        let items: Arc<[Item]> =
            if self.generator.has_direct_links { self.with_direct_links(items, scope) } else { items }.into();
        if is_fixed && !self.generator.has_direct_links {
            let _ = memo.set(items.clone());
        }
        items
    }

    /// What those who link this target must link too.
    pub fn interface_items(&self, scope: Scope) -> Arc<[Item]> {
        let memo = &self.memo().interface_items[use_of(&scope) as usize];
        if let Some(items) = memo.get() {
            return items.clone();
        }
        let (mut items, is_fixed) = self.read_items("INTERFACE_LINK_LIBRARIES", scope);
        if self.properties.get("INTERFACE_LINK_LIBRARIES").is_none() && self.kind != TargetKind::Interface {
            items = self.imported_items("IMPORTED_LINK_INTERFACE_LIBRARIES");
        }
        let items: Arc<[Item]> = items.into();
        if is_fixed {
            let _ = memo.set(items.clone());
        }
        items
    }

    pub fn imported_items(&self, property: &str) -> Vec<Item> {
        let names = self.import().and_then(|import| import.get(property)).into_iter().flat_map(Value::elements);
        self.resolve(names.map(|value| Traced { value, origin: self.origin.clone() }).collect())
    }

    /// What a library that is no target needs, if a `<name>_LIB_DEPENDS` variable says so, as old packages do.
    pub fn stated_needs(&self, library: &Item) -> Option<Vec<Item>> {
        let mut words = self.find_variable(model::cat!(library.name, "_LIB_DEPENDS"))?.elements();
        let (mut names, is_debug) = (Vec::new(), self.generator.config == "DEBUG");
        while let Some(word) = words.next() {
            let name = match word.keyword() {
                "general" => words.next(),
                "debug" | "optimized" => words.next().filter(|_| is_debug == (word == "debug")),
                _ => Some(word),
            };
            names.extend(name.map(|value| Traced { value, origin: Backtrace::NONE }));
        }
        Some(self.resolve(names))
    }

    /// Shared libraries that this shared library loads and that its users do not link.
    pub fn private_shared_items(&self, scope: Scope) -> Vec<Item> {
        if self.imported || self.kind != TargetKind::Shared {
            return self.imported_items("IMPORTED_LINK_DEPENDENT_LIBRARIES");
        }
        let mut seen: FxHashSet<_> = self.interface_items(scope).iter().filter_map(|item| item.target).collect();
        let is_private =
            |item: &&Item| item.target.is_some_and(|id| self.other(id).kind == TargetKind::Shared && seen.insert(id));
        self.own_items_in(self.link_scope()).iter().filter(is_private).cloned().collect()
    }

    /// Applies the `INTERFACE_LINK_LIBRARIES_DIRECT` properties of everything that `items` lead to.
    fn with_direct_links(&self, items: Vec<Item>, scope: Scope) -> Vec<Item> {
        let (mut result, mut excluded, mut followed) = (Vec::new(), Vec::new(), FxHashSet::default());
        // What the target names itself keeps its place.
        let mut placed: FxHashSet<_> = items.iter().map(|item| item.name.clone()).collect();
        // Each waiting item, whether it joins the result (`None`: unless it has a place), and whether its own links have been followed.
        let mut waiting: Vec<_> = items.into_iter().rev().map(|item| (item, Some(true), false)).collect();
        while let Some((item, joins, is_followed)) = waiting.pop() {
            match item.target.filter(|&id| !is_followed && followed.insert(id)).map(|id| self.other(id)) {
                Some(unit) => {
                    waiting.push((item, joins, true));
                    excluded.extend(unit.read_items("INTERFACE_LINK_LIBRARIES_DIRECT_EXCLUDE", scope).0);
                    waiting.extend(
                        unit.interface_items(scope).iter().rev().map(|item| (item.clone(), Some(false), false)),
                    );
                    let direct = unit.read_items("INTERFACE_LINK_LIBRARIES_DIRECT", scope).0;
                    waiting.extend(direct.into_iter().rev().map(|item| (item, None, false)));
                }
                None if joins.unwrap_or_else(|| placed.insert(item.name.clone())) => result.push(item),
                None => {}
            }
        }
        result
            .retain(|item: &Item| item.target != Some(self.id) && excluded.iter().all(|other| other.name != item.name));
        result
    }

    /// Every target that this one links, directly or through interfaces, depth first.
    pub fn closure(&self, purpose: Use) -> &'a [TargetId] {
        self.memo().closure[purpose as usize].get(self, || {
            let scope = self.library_scope(purpose);
            self.follow(&self.own_items_in(scope), scope)
        })
    }

    /// Every target that this one's interface leads to, for the head of `outer`.
    pub fn interface_closure(&self, purpose: Use, outer: Scope) -> Vec<TargetId> {
        let scope = Scope { head: outer.head, effects: outer.effects, ..self.library_scope(purpose) };
        self.follow(&self.interface_items(scope), scope)
    }

    pub fn follow(&self, items: &[Item], scope: Scope) -> Vec<TargetId> {
        self.follow_until(items, scope, |_| false)
    }

    /// Like [`Unit::follow`], without going beyond some targets.
    pub fn follow_until(&self, items: &[Item], scope: Scope, is_end: impl Fn(TargetId) -> bool) -> Vec<TargetId> {
        let targets =
            |items: &[Item], waiting: &mut Vec<_>| waiting.extend(items.iter().rev().filter_map(|item| item.target));
        let (mut found, mut waiting) = (Vec::new(), Vec::new());
        targets(items, &mut waiting);
        let mut seen = vec![false; if waiting.is_empty() { 0 } else { self.generator.model.targets.len() }];
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut seen[id.index()], true) {
                found.push(id);
                if !is_end(id) {
                    self.other(id).with_interface_items(scope, |items| targets(items, &mut waiting));
                }
            }
        }
        found
    }

    /// Like [`Unit::interface_items`], without the count of references that threads would compete for.
    pub fn with_interface_items<T>(&self, scope: Scope, work: impl FnOnce(&[Item]) -> T) -> T {
        match self.memo().interface_items[use_of(&scope) as usize].get() {
            Some(items) => work(items),
            None => work(&self.interface_items(scope)),
        }
    }

    /// Reports names that must be targets and are not.
    pub fn check_items(&self) {
        let scope = self.library_scope(Use::Link);
        let is_own_name = |name: Value| {
            name == self.name
                || self.policies.is_new(108) && self.generator.model.find_target(self.directory, &name) == Some(self.id)
        };
        if self.property("LINK_LIBRARIES").elements().any(is_own_name) {
            self.error(format!("Target \"{}\" links to itself.", self.name));
        }
        let linked = self.linked_with(Use::Link, super::Interest::PlainNames).into_iter();
        let interfaces = linked.map(|unit| (unit, unit.interface_items(scope), true));
        for (owner, items, is_interface) in [(*self, self.own_items_in(scope), false)].into_iter().chain(interfaces) {
            let only_targets = owner.is_on("LINK_LIBRARIES_ONLY_TARGETS");
            for Item { name, origin, .. } in items.iter().filter(|item| item.target.is_none()) {
                let is_namespaced = model::ByteSlice::contains_str(name.bytes(), "::")
                    && !name.starts_with(b"-")
                    && !name.starts_with(b"/");
                let could_be_target = !matches!(name.first(), Some(b'-' | b'$' | b'`'))
                    && !name.contains(&b'/')
                    && !name.starts_with(b"LINKER:");
                let lead = match (is_interface, is_namespaced) {
                    _ if name.trim_ascii() != name.bytes() && !name.trim_ascii().is_empty() => {
                        let text = format!(
                            "Target \"{}\" links to item \"{name}\" which has leading or trailing whitespace.  This is now an error according to policy CMP0004.",
                            owner.name
                        );
                        self.generator.error(origin, text);
                        continue;
                    }
                    (_, false) if !(only_targets && could_be_target) => continue,
                    (false, true) => cat!("Target \"", self.name, "\" links to"),
                    (true, true) => cat!("The link interface of target \"", owner.name, "\" contains"),
                    (false, false) => {
                        cat!("Target \"", self.name, "\" has LINK_LIBRARIES_ONLY_TARGETS enabled, but it links to")
                    }
                    (true, false) => cat!(
                        "Target \"",
                        owner.name,
                        "\" has LINK_LIBRARIES_ONLY_TARGETS enabled, but its link interface contains"
                    ),
                };
                let verdict = if is_namespaced { "but the target was not found." } else { "which is not a target." };
                let reasons = "  Possible reasons include:\n  * There is a typo in the target name.\n  * A find_package call is missing for an IMPORTED target.\n  * An ALIAS target is missing.\n";
                self.generator.error(
                    if origin.top().is_some() { origin } else { &owner.origin },
                    cat!(lead, ":\n  ", name, "\n", verdict, reasons),
                );
            }
        }
    }
}

fn use_of(scope: &Scope) -> Use {
    if let Purpose::Libraries(purpose) = scope.purpose { purpose } else { Use::Link }
}
