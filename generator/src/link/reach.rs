//! The linked targets that matter for one question, without a walk through all that are linked.
//!
//! What an interface leads to is summed up once for each target, from the summaries of those below it. A long chain so
//! costs its length and not its square. That needs links that are the same for every user, and no cycle.

use std::sync::{Arc, Mutex, OnceLock};

use model::{ByteSlice, TargetId, TargetKind, Value, cat, list};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Use};
use crate::session::locked;
use crate::unit::Unit;
use crate::usage::Requirement;

#[derive(Clone, Copy)]
pub enum Interest {
    Requirement(Requirement),
    /// Include directories that may count as the system's.
    SystemHeaders,
    PositionIndependence,
    /// File sets that users compile.
    SourceSets,
    /// Links to what is no target.
    PlainNames,
    /// The languages in archives.
    Languages,
}

impl Interest {
    const COUNT: usize = Requirement::COUNT + 5;

    fn index(self) -> usize {
        match self {
            Interest::Requirement(requirement) => requirement as usize,
            Interest::SystemHeaders => Requirement::COUNT,
            Interest::PositionIndependence => Requirement::COUNT + 1,
            Interest::SourceSets => Requirement::COUNT + 2,
            Interest::PlainNames => Requirement::COUNT + 3,
            Interest::Languages => Requirement::COUNT + 4,
        }
    }

    /// Whether a target may matter. It evaluates nothing.
    fn may_concern(self, unit: &Unit) -> bool {
        let has = |name: &str| unit.properties.get(name).is_some();
        match self {
            Interest::Requirement(requirement) => has(requirement.interface_property()),
            Interest::SystemHeaders => {
                has("INTERFACE_SYSTEM_INCLUDE_DIRECTORIES")
                    || unit.is_on("SYSTEM") && has("INTERFACE_INCLUDE_DIRECTORIES")
            }
            Interest::PositionIndependence => has("INTERFACE_POSITION_INDEPENDENT_CODE"),
            Interest::SourceSets => unit.file_sets.values().any(|set| set.kind == "SOURCES"),
            Interest::PlainNames => true,
            Interest::Languages => unit.kind == TargetKind::Static,
        }
    }

    fn concerns(self, unit: &Unit, head: &Unit, purpose: Use) -> bool {
        let has_name = |items: &[Item]| items.iter().any(|item| item.target.is_none());
        match self {
            Interest::PlainNames => unit.with_interface_items(head.library_scope(purpose), has_name),
            _ => self.may_concern(unit),
        }
    }

    /// What a target has to say, where another that says the same adds nothing.
    fn statement(self, unit: &Unit) -> Option<Value> {
        match self {
            Interest::Requirement(Requirement::AutouicOptions) => None,
            Interest::Requirement(requirement) if !unit.imported => {
                let text = unit.property(requirement.interface_property());
                // Such an expression can mean something else in another target.
                (!text.contains_str("TARGET") && !text.contains_str("EVAL")).then(|| text.clone())
            }
            Interest::Languages => Some(list::join(unit.own_languages())),
            _ => None,
        }
    }
}

/// Targets in the order of a walk, each with one that stands for all that say the same.
type Summary = Arc<[(TargetId, TargetId)]>;

/// For one purpose.
#[derive(Default)]
pub struct Summaries {
    /// By interest and then by target. Empty where no target of the project matters.
    known: [OnceLock<Vec<OnceLock<Summary>>>; Interest::COUNT],
    speakers: Mutex<FxHashMap<Value, TargetId>>,
}

fn targets(items: &[Item]) -> impl Iterator<Item = TargetId> {
    items.iter().filter_map(|item| item.target)
}

fn merge<'s>(own: Option<(TargetId, TargetId)>, below: impl Iterator<Item = &'s Summary>) -> Summary {
    let below: Vec<_> = below.filter(|summary| !summary.is_empty()).collect();
    match (own, &below[..]) {
        (None, []) => Summary::default(),
        (None, [first, others @ ..]) if others.iter().all(|other| Arc::ptr_eq(first, other)) => Arc::clone(first),
        _ => {
            let mut seen = FxHashSet::default();
            let all = own.into_iter().chain(below.into_iter().flat_map(|summary| summary.iter().copied()));
            all.filter(|&(_, speaker)| seen.insert(speaker)).collect()
        }
    }
}

impl<'a> Unit<'a> {
    /// Those of [`Unit::closure`] that matter, in its order. Of several that say the same, the first may stand for all.
    pub fn linked_with(&self, purpose: Use, interest: Interest) -> Vec<Unit<'a>> {
        let generator = self.generator;
        let direct = self.memo().direct[purpose as usize].get(self, || targets(&self.own_items(purpose)).collect());
        if direct.is_empty() {
            return Vec::new();
        }
        let known = generator.summaries[purpose as usize].known[interest.index()].get_or_init(|| {
            let matters = generator.model.target_ids().any(|id| interest.may_concern(&self.other(id)));
            generator.model.targets.iter().filter(|_| matters).map(|_| OnceLock::new()).collect()
        });
        if known.is_empty() {
            return Vec::new();
        }
        if !direct.iter().all(|&id| self.is_settled(id, purpose)) {
            let linked = self.closure(purpose).iter().map(|&id| self.other(id));
            return linked.filter(|unit| interest.concerns(unit, self, purpose)).collect();
        }
        let summary = |id: TargetId| known[id.index()].get();
        self.finish_upwards(
            direct,
            purpose,
            |id| summary(id).is_some(),
            |unit, items| {
                let own = interest.concerns(&unit, self, purpose).then(|| (unit.id, unit.speaker(purpose, interest)));
                let _ = known[unit.id.index()].set(merge(own, targets(items).filter_map(summary)));
            },
        );
        merge(None, direct.iter().copied().filter_map(summary)).iter().map(|&(id, _)| self.other(id)).collect()
    }

    fn speaker(&self, purpose: Use, interest: Interest) -> TargetId {
        let Some(statement) = interest.statement(self) else { return self.id };
        let mut speakers = locked(&self.generator.summaries[purpose as usize].speakers);
        *speakers.entry(cat!(interest.index(), " ", statement)).or_insert(self.id)
    }

    /// Whether all that a linked target's interface leads to is the same for every user, and has no cycle.
    fn is_settled(&self, id: TargetId, purpose: Use) -> bool {
        let memo = |id: TargetId| &self.generator.memos(id).is_settled[purpose as usize];
        let is_done = |id: TargetId| memo(id).get().is_some();
        self.finish_upwards(&[id], purpose, is_done, |unit, items| {
            let is_fixed = unit.memo().interface_items[purpose as usize].get().is_some();
            // In a cycle, one of those below is still waiting for this one.
            let _ = memo(unit.id).set(is_fixed && targets(items).all(|id| memo(id).get() == Some(&true)));
        });
        memo(id).get() == Some(&true)
    }

    /// Whether a linked target itself waits for all that its interface leads to.
    pub fn passes_on_waits(&self, id: TargetId, purpose: Use) -> bool {
        let (unit, generator) = (self.other(id), self.generator);
        let is_like_this =
            generator.is_one_of_many || *generator.build_type_of(unit.directory) == generator.configuration;
        let is_whole = matches!(unit.kind, TargetKind::Static | TargetKind::Shared) && !unit.imported;
        if !is_whole || !is_like_this || unit.is_on("OPTIMIZE_DEPENDENCIES") || !self.is_settled(id, purpose) {
            return false;
        }
        unit.own_items(purpose);
        *unit.memo().passes_on_waits[purpose as usize].get_or_init(|| {
            // Only links that are the same for every link language are kept.
            let own = unit.memo().own_items[purpose as usize].get().into_iter().flat_map(|items| targets(items));
            let own: FxHashSet<_> = own.collect();
            let offered = unit.memo().interface_items[purpose as usize].get();
            offered.is_some_and(|items| targets(items).all(|id| own.contains(&id)))
        })
    }

    /// Finishes each target that `roots` lead to, with its interface's items, after those that it leads to itself.
    fn finish_upwards(
        &self,
        roots: &[TargetId],
        purpose: Use,
        is_done: impl Fn(TargetId) -> bool,
        finish: impl Fn(Unit<'a>, &[Item]),
    ) {
        let (scope, mut entered) = (self.library_scope(purpose), FxHashSet::default());
        let mut waiting: Vec<(TargetId, Option<Arc<[Item]>>)> =
            roots.iter().rev().filter(|&&id| !is_done(id)).map(|&id| (id, None)).collect();
        while let Some((id, items)) = waiting.pop() {
            match items {
                Some(items) => finish(self.other(id), &items),
                None if is_done(id) || !entered.insert(id) => {}
                None => {
                    let items = self.other(id).interface_items(scope);
                    waiting.push((id, Some(items.clone())));
                    waiting.extend(items.iter().rev().filter_map(|item| Some((item.target?, None))));
                }
            }
        }
    }
}
