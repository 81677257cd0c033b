//! The order of a link line.
//!
//! What the target names stays as it was named. Every library is then followed, somewhere later, by all that it
//! needs, and a cycle of archives is repeated so that a single-pass linker resolves it.

use std::collections::{BTreeMap, BTreeSet};

use model::{TargetId, TargetKind, Value, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Item;
use crate::components::{components, membership};
use crate::expression::Scope;
use crate::unit::Unit;

#[derive(Clone)]
pub enum Entry {
    Library(Item),
    /// Not linked, but loaded at run time by a library that is.
    Loaded(Item),
    Group {
        feature: Value,
        members: Vec<Item>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Target(TargetId),
    Name(Value),
    Group(Value, Value),
}

fn key_of(item: &Item) -> Key {
    item.target.map_or_else(|| Key::Name(item.name.clone()), Key::Target)
}

fn is_flag(name: &[u8]) -> bool {
    name.starts_with(b"-") && !name.starts_with(b"-l") && !name.starts_with(b"-framework")
        || name.starts_with(b"LINKER:")
}

struct Graph<'a> {
    head: Unit<'a>,
    scope: Scope<'a>,
    entries: Vec<Entry>,
    /// What must come after each entry.
    needs: Vec<Vec<usize>>,
    positions: FxHashMap<Key, usize>,
    /// For a plain library, whose needs nobody states: the plain libraries that came after it in every list.
    always_followed_by: BTreeMap<usize, BTreeSet<usize>>,
}

impl Graph<'_> {
    fn add(&mut self, key: Key, entry: impl FnOnce() -> Entry) -> usize {
        *self.positions.entry(key).or_insert_with(|| {
            self.entries.push(entry());
            self.needs.push(Vec::new());
            self.entries.len() - 1
        })
    }

    fn add_list(&mut self, items: &[Item]) -> Vec<usize> {
        let (mut list, mut plain) = (Vec::new(), Vec::new());
        for run in items.chunk_by(|left, right| left.group.is_some() && left.group == right.group) {
            let item = &run[0];
            let position = match &item.group {
                _ if item.target == Some(self.head.id) => continue,
                Some((feature, names)) => {
                    let position = self.add(Key::Group(feature.clone(), names.clone()), || Entry::Group {
                        feature: feature.clone(),
                        members: run.to_vec(),
                    });
                    run.iter().for_each(|member| _ = self.positions.entry(key_of(member)).or_insert(position));
                    position
                }
                None => self.add(key_of(item), || Entry::Library(item.clone())),
            };
            if let Entry::Library(known) = &mut self.entries[position] {
                known.feature = known.feature.take().or_else(|| item.feature.clone());
                plain.extend((item.target.is_none() && !is_flag(&item.name)).then_some(position));
            }
            list.push(position);
        }
        for (at, &position) in plain.iter().enumerate().filter(|&(at, position)| !plain[..at].contains(position)) {
            let later: BTreeSet<_> = plain[at..].iter().copied().filter(|&other| other != position).collect();
            self.always_followed_by
                .entry(position)
                .and_modify(|so_far| so_far.retain(|other| later.contains(other)))
                .or_insert(later);
        }
        list
    }

    fn targets_of(&self, position: usize) -> Vec<TargetId> {
        match &self.entries[position] {
            Entry::Library(item) | Entry::Loaded(item) => item.target.into_iter().collect(),
            Entry::Group { members, .. } => members.iter().filter_map(|member| member.target).collect(),
        }
    }

    /// Adds all that the entries need, breadth first: what is linked, and then what is only loaded.
    fn complete(&mut self) {
        let (mut loaded, mut position) = (Vec::new(), 0);
        while position < self.entries.len() {
            for unit in self.targets_of(position).into_iter().map(|id| self.head.other(id)).collect::<Vec<_>>() {
                let needed = self.add_list(&unit.interface_items(self.scope));
                self.needs[position].extend(needed);
                loaded.extend(unit.private_shared_items(self.scope).into_iter().map(|item| (position, item)));
            }
            position += 1;
        }
        let mut next = 0;
        while let Some((loader, item)) = loaded.get(next).cloned() {
            let count = self.entries.len();
            let position = self.add(key_of(&item), || Entry::Loaded(item.clone()));
            self.needs[loader].push(position);
            if let Some(unit) = item.target.filter(|_| position == count).map(|id| self.head.other(id)) {
                let items =
                    unit.interface_items(self.scope).to_vec().into_iter().chain(unit.private_shared_items(self.scope));
                loaded.extend(items.map(|item| (position, item)));
            }
            next += 1;
        }
        for (position, later) in std::mem::take(&mut self.always_followed_by) {
            self.needs[position].extend(later);
        }
        for needs in &mut self.needs {
            needs.sort_unstable();
            needs.dedup();
        }
    }

    fn repeats(&self, members: &[usize]) -> i64 {
        let asked = |id: TargetId| {
            let unit = self.head.other(id);
            let imported = unit.import().and_then(|import| import.get("IMPORTED_LINK_INTERFACE_MULTIPLICITY"));
            text::integer(
                imported
                    .or(unit.config_property("LINK_INTERFACE_MULTIPLICITY"))
                    .unwrap_or(unit.property("LINK_INTERFACE_MULTIPLICITY")),
            )
        };
        if members.len() == 1 {
            1
        } else {
            members.iter().flat_map(|&member| self.targets_of(member)).filter_map(asked).fold(2, i64::max)
        }
    }

    fn sequence(&self, named: &[usize]) -> Vec<usize> {
        let groups = components(&self.needs);
        let group_of = membership(&groups);
        let leads_to = |group: usize| {
            groups[group]
                .iter()
                .flat_map(|&member| &self.needs[member])
                .map(|&need| group_of[need])
                .filter(move |&other| other != group)
                .collect::<Vec<_>>()
        };
        let successors: Vec<_> = (0..groups.len()).map(leads_to).collect();
        let rank = ranks(&successors);
        // What is still owed, by rank: the rounds left, and the members that this round lacks.
        let mut owed: BTreeMap<usize, (i64, BTreeSet<usize>)> = BTreeMap::new();
        let debt =
            |group: usize| (self.repeats(&groups[group]), groups[group].iter().copied().collect::<BTreeSet<_>>());
        let (mut sequence, mut named) = (Vec::new(), named.iter().copied());
        if self.head.property("LINK_LIBRARIES_STRATEGY") == "REORDER_FREELY" {
            owed.extend(named.by_ref().map(|entry| (rank[group_of[entry]], debt(group_of[entry]))));
        }
        while let Some(entry) = named.next().or_else(|| owed.first_key_value()?.1.1.first().copied()) {
            sequence.push(entry);
            let group = group_of[entry];
            let (rounds, lacking) = owed.entry(rank[group]).or_insert_with(|| debt(group));
            lacking.remove(&entry);
            if lacking.is_empty() && *rounds > 1 {
                (*rounds, *lacking) = (*rounds - 1, debt(group).1);
            } else if lacking.is_empty() {
                owed.remove(&rank[group]);
                owed.extend(successors[group].iter().map(|&next| (rank[next], debt(next))));
            }
        }
        sequence
    }
}

/// A topological rank for each node that keeps independent ones in the order in which they were first met.
fn ranks(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut rank, mut next_rank, mut is_met) =
        (vec![0; successors.len()], successors.len(), vec![false; successors.len()]);
    let mut waiting: Vec<_> = (0..successors.len()).map(|node| (node, false)).collect();
    while let Some((node, is_finished)) = waiting.pop() {
        if is_finished {
            next_rank -= 1;
            rank[node] = next_rank;
        } else if !std::mem::replace(&mut is_met[node], true) {
            waiting.push((node, true));
            waiting.extend(successors[node].iter().map(|&successor| (successor, false)));
        }
    }
    rank
}

impl Unit<'_> {
    pub fn link_order(&self) -> Vec<Entry> {
        let scope = self.link_scope();
        let mut graph = Graph {
            head: *self,
            scope,
            entries: Vec::new(),
            needs: Vec::new(),
            positions: FxHashMap::default(),
            always_followed_by: BTreeMap::new(),
        };
        let named =
            graph.add_list(&[&self.own_items_in(scope)[..], &self.runtime_items(&self.languages().all)].concat());
        graph.complete();
        let mut sequence = graph.sequence(&named);
        let processing = self.setting("CMAKE_{}_LINK_LIBRARIES_PROCESSING", self.link_language());
        let follows_linker = self.policies.is_new(156);
        let keeps_none = follows_linker && processing.has_element("DEDUPLICATION=ALL");
        let kind_of = |position: usize| match &graph.entries[position] {
            Entry::Library(item) | Entry::Loaded(item) => item.target.map(|id| self.other(id).kind),
            Entry::Group { .. } => None,
        };
        let is_whole = |position: usize| matches!(&graph.entries[position], Entry::Library(item) if item.feature.as_ref().is_some_and(|feature| feature == "WHOLE_ARCHIVE"));
        let mut seen = FxHashSet::default();
        if keeps_none && self.policies.is_new(179) {
            sequence.retain(|&position| kind_of(position) != Some(TargetKind::Static) || seen.insert(position));
            seen.clear();
        }
        // A linker remembers a shared library, so only its last mention is needed.
        sequence.reverse();
        sequence.retain(|&position| {
            !(keeps_none || kind_of(position) == Some(TargetKind::Shared) || is_whole(position))
                || seen.insert(position)
        });
        sequence.into_iter().rev().map(|position| graph.entries[position].clone()).collect()
    }
}
