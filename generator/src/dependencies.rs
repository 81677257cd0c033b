//! Which targets are built before which.

use model::{Diagnostic, OrderedMap, TargetId, TargetKind, Traced};
use rustc_hash::FxHashSet;

use crate::components::{components, membership};
use crate::link::{Interest, Item, Use};
use crate::session::Generator;
use crate::unit::Unit;

#[derive(Clone, Copy)]
pub struct Dependency {
    pub target: TargetId,
    /// Asked for by name or by a command, rather than following from a link.
    pub is_strong: bool,
}

impl<'a> Unit<'a> {
    fn named_dependencies(&self) -> impl Iterator<Item = TargetId> {
        let find = |Traced { value, origin }: &Traced| {
            let found = self.generator.model.find_target(self.directory, value);
            if found.is_none() && !value.is_empty() && self.standing_step(value).is_none() {
                self.generator.error(
                    origin,
                    format!("The dependency target \"{value}\" of target \"{}\" does not exist.", self.name),
                );
            }
            found
        };
        self.target.dependencies.iter().filter_map(find)
    }

    fn has_commands(&self) -> bool {
        self.command.is_some() || !self.build_events.is_empty() || !self.tracing().rules.is_empty()
    }

    /// The targets whose objects are among the libraries of this one, or of those that it links.
    pub fn owners_of_linked_objects(&self) -> Vec<TargetId> {
        if !self.generator.has_linked_objects {
            return Vec::new();
        }
        let scope = self.link_scope();
        let offered =
            self.linked_with(Use::Link, Interest::PlainNames).into_iter().map(|unit| unit.interface_items(scope));
        let lists: Vec<_> = offered.chain([self.own_items_in(scope)]).collect();
        let owner = |item: &Item| {
            let mut folders = model::path::components(&item.name).filter_map(|name| name.strip_suffix(b".dir"));
            folders.find_map(|name| self.generator.model.target_names.get(name).copied())
        };
        lists
            .iter()
            .flat_map(|items| items.iter())
            .filter(|item| self.is_offered_object(item))
            .filter_map(owner)
            .collect()
    }

    /// Those of some targets, and of all that they need, which may make something that compiling this one reads.
    fn with_side_effects(&self, targets: Vec<TargetId>) -> Vec<TargetId> {
        const INERT: [&str; 6] = ["C", "CXX", "OBJC", "OBJCXX", "ASM", "CUDA"];
        let (mut met, mut kept, mut next) = (targets.into_iter().collect::<model::OrderedSet<_>>(), Vec::new(), 0);
        while let Some(unit) = met.get_index(next).map(|&id| self.other(id)) {
            let shares = |language: &model::Value| {
                !INERT.contains(&language.keyword()) && self.own_languages().contains(language)
            };
            if unit.has_commands()
                || unit.file_sets.values().any(|set| set.kind == "CXX_MODULES")
                || unit.own_languages().iter().any(shares)
            {
                kept.push(unit.id);
            }
            met.extend(unit.closure(Use::Link).iter().copied().chain(unit.named_dependencies()));
            next += 1;
        }
        kept
    }

    /// The targets of the build that this one needs. One that is not built stands for those that it needs.
    pub fn needed_targets(&self) -> &'a [Dependency] {
        self.memo().dependencies.get(self, || self.find_needed(false))
    }

    /// Enough of [`Unit::needed_targets`] that all the others are among what those need.
    pub fn awaited_targets(&self) -> &'a [Dependency] {
        self.memo().waits.get(self, || self.find_needed(!self.is_on("OPTIMIZE_DEPENDENCIES")))
    }

    fn find_needed(&self, is_brief: bool) -> Vec<Dependency> {
        if self.kind.is_linked() {
            let linked = self.follow(&self.own_items_in(self.link_scope()), self.link_scope());
            if linked != self.closure(Use::Link) {
                self.check_link_language(&linked);
            }
        }
        let follow = |(purpose, scope)| {
            self.follow_until(&self.own_items_in(scope), scope, |id| is_brief && self.passes_on_waits(id, purpose))
        };
        let scopes = [(Use::Link, self.link_scope()), (Use::Compile, self.library_scope(Use::Compile))];
        let mut weak = scopes.map(follow).concat();
        if matches!(self.kind, TargetKind::Static | TargetKind::Object) && self.is_on("OPTIMIZE_DEPENDENCIES") {
            weak = self.with_side_effects(weak);
        }
        let weak = weak.into_iter().map(|id| (id, false));
        let owner = Some(self.header_owner().id);
        let strong = self
            .named_dependencies()
            .chain(self.tracing().targets.keys().copied())
            .chain(self.sources().object_libraries.iter().copied())
            .chain(self.owners_of_linked_objects());
        let (mut waiting, mut found): (Vec<_>, OrderedMap<_, _>) =
            (weak.chain(strong.chain(owner).map(|id| (id, true))).collect(), OrderedMap::default());
        waiting.reverse();
        while let Some((id, is_strong)) = waiting.pop() {
            if !found.contains_key(&id) && !self.other(id).is_in_build() {
                waiting.extend(self.other(id).named_dependencies().map(|id| (id, true)));
            }
            *found.entry(id).or_insert(false) |= is_strong;
        }
        let is_real = |&(id, _): &(TargetId, bool)| id != self.id && self.other(id).is_in_build();
        found.into_iter().filter(is_real).map(|(target, is_strong)| Dependency { target, is_strong }).collect()
    }
}

/// Both are by the target's index.
pub struct Order {
    /// What each target waits for. There is no cycle.
    waits: Vec<Vec<TargetId>>,
    /// Whether the target, or any that it waits for, runs commands of the project's own.
    follows_commands: Vec<bool>,
}

impl Order {
    /// A cycle of archives becomes a chain; any other cycle is an error.
    pub fn new<'a>(
        generator: &Generator,
        units: &[Unit<'a>],
        needs: fn(&Unit<'a>) -> &'a [Dependency],
    ) -> Option<Order> {
        let mut position_of = vec![0; generator.model.targets.len()];
        units.iter().enumerate().for_each(|(position, unit)| position_of[unit.id.index()] = position);
        let edges_where = |wanted: fn(&&Dependency) -> bool| -> Vec<Vec<usize>> {
            units
                .iter()
                .map(|unit| needs(unit).iter().filter(wanted).map(|need| position_of[need.target.index()]).collect())
                .collect()
        };
        let edges = edges_where(|_| true);
        let mut groups = components(&edges);
        let group_of = membership(&groups);
        if groups.len() < units.len() {
            let strong = components(&edges_where(|need| need.is_strong));
            let strong_group_of = membership(&strong);
            let is_unbreakable = |member: &usize| {
                generator.model.properties.is_on("GLOBAL_DEPENDS_NO_CYCLES")
                    || units[*member].kind != TargetKind::Static
                    || strong[strong_group_of[*member]].len() > 1
            };
            if let Some(cycle) = groups.iter().find(|members| members.len() > 1 && members.iter().any(is_unbreakable)) {
                generator.report(describe_cycle(&cycle.iter().map(|&member| units[member]).collect::<Vec<_>>()));
                return None;
            }
            let has_strong_edge = |members: &[usize]| {
                members.iter().any(|&member| {
                    needs(&units[member])
                        .iter()
                        .any(|need| need.is_strong && members.contains(&position_of[need.target.index()]))
                })
            };
            groups
                .iter_mut()
                .filter(|members| has_strong_edge(members))
                .for_each(|members| members.sort_by_key(|&member| std::cmp::Reverse(strong_group_of[member])));
        }
        let (mut waits, mut follows_commands) = (vec![Vec::new(); position_of.len()], vec![false; position_of.len()]);
        for (group, members) in groups.iter().enumerate() {
            members.windows(2).for_each(|pair| waits[units[pair[0]].id.index()].push(units[pair[1]].id));
            let outside = members
                .iter()
                .flat_map(|&member| &edges[member])
                .map(|&need| group_of[need])
                .filter(|&other| other != group);
            waits[units[members[members.len() - 1]].id.index()].extend(outside.map(|other| units[groups[other][0]].id));
            for unit in members.iter().rev().map(|&member| units[member]) {
                let index = unit.id.index();
                follows_commands[index] =
                    unit.has_commands() || waits[index].iter().any(|id| follows_commands[id.index()]);
            }
        }
        Some(Order { waits, follows_commands })
    }

    pub fn follows_commands(&self, id: TargetId) -> bool {
        self.follows_commands[id.index()]
    }

    pub fn direct(&self, id: TargetId) -> &[TargetId] {
        &self.waits[id.index()]
    }

    /// All that a target waits for, sorted.
    pub fn closure(&self, id: TargetId) -> Vec<TargetId> {
        let (mut is_met, mut found, mut next) = (vec![false; self.waits.len()], vec![id], 0);
        while let Some(&id) = found.get(next) {
            found.extend(self.direct(id).iter().filter(|id| !std::mem::replace(&mut is_met[id.index()], true)));
            next += 1;
        }
        found.swap_remove(0);
        found.sort_unstable();
        found
    }

    /// What a unit waits for directly, without those that one of the others already waits for.
    pub fn nearest<'a>(&self, unit: &Unit<'a>) -> Vec<Unit<'a>> {
        let mut candidates = self.direct(unit.id).to_vec();
        candidates.sort_by_key(|&id| std::cmp::Reverse(self.direct(id).len()));
        let (mut nearest, mut covered) = (Vec::new(), FxHashSet::default());
        for id in candidates {
            if covered.insert(id) {
                nearest.push(unit.other(id));
                // The name of an object library stands for its objects alone.
                covered.extend(self.direct(id).iter().filter(|_| unit.other(id).kind != TargetKind::Object));
            }
        }
        nearest
    }

    /// Some targets whose final outputs, once made, mean that all that a unit waits for is made.
    pub fn frontier<'a>(&self, unit: &Unit<'a>) -> Vec<Unit<'a>> {
        let mut found: model::OrderedSet<TargetId> = self.nearest(unit).iter().map(|unit| unit.id).collect();
        let mut next = 0;
        while let Some(other) = found.get_index(next).map(|&id| unit.other(id)) {
            found.extend(self.direct(other.id).iter().filter(|_| other.kind == TargetKind::Object));
            next += 1;
        }
        found.into_iter().map(|id| unit.other(id)).collect()
    }
}

fn describe_cycle(members: &[Unit]) -> Diagnostic {
    let mut text =
        "The inter-target dependency graph contains the following strongly connected component (cycle):\n".to_owned();
    for unit in members {
        text += &format!("  \"{}\" of type {}\n", unit.name, unit.kind.name());
        for need in unit.needed_targets().iter().filter(|need| members.iter().any(|member| member.id == need.target)) {
            text += &format!(
                "    depends on \"{}\" ({})\n",
                unit.other(need.target).name,
                if need.is_strong { "strong" } else { "weak" }
            );
        }
    }
    text += if members[0].generator.model.properties.is_on("GLOBAL_DEPENDS_NO_CYCLES") {
        "The GLOBAL_DEPENDS_NO_CYCLES global property is enabled, so cyclic dependencies are not allowed even among static libraries."
    } else if members.iter().all(|unit| unit.kind == TargetKind::Static) {
        "The component contains at least one cycle consisting of strong dependencies (created by add_dependencies) that cannot be broken."
    } else {
        "At least one of these targets is not a STATIC_LIBRARY.  Cyclic dependencies are allowed only among static libraries."
    };
    Diagnostic::bare_error(text)
}
