//! The order of a link line.
//!
//! What the target names stays as it was named. Every library is then followed, somewhere later, by all that it
//! needs, and a cycle of archives is repeated so that a single-pass linker resolves it.

use std::collections::{BTreeMap, BTreeSet};

use model::{TargetId, TargetKind, Value, cat, list, text};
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

impl Entry {
    pub fn targets(&self) -> Vec<TargetId> {
        match self {
            Entry::Library(item) | Entry::Loaded(item) => item.target.into_iter().collect(),
            Entry::Group { members, .. } => members.iter().filter_map(|member| member.target).collect(),
        }
    }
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
    /// The feature of each library that has one, and of each group member's group.
    features: FxHashMap<Key, Value>,
    group_features: FxHashMap<Key, Value>,
    imposes_features: bool,
}

impl Graph<'_> {
    fn add(&mut self, key: Key, entry: impl FnOnce() -> Entry) -> usize {
        *self.positions.entry(key).or_insert_with(|| {
            self.entries.push(entry());
            self.needs.push(Vec::new());
            self.entries.len() - 1
        })
    }

    /// Decides an item's features. It has a position only if it has been named before.
    fn note_features(&mut self, item: &Item) {
        if item.feature.is_none() && item.group.is_none() && self.features.is_empty() && !self.imposes_features {
            return;
        }
        let (head, key) = (self.head, key_of(item));
        let imposed = head.imposed_feature(&item.name);
        let mut feature = head.applicable_feature(item, imposed.or(item.feature.clone()));
        if self.positions.contains_key(&key) {
            feature = head.settle_features(&item.name, self.features.remove(&key), feature);
        }
        self.features.extend(feature.map(|feature| (key.clone(), feature)));
        let Some((feature, _)) = &item.group else { return };
        if let Some(kind @ (TargetKind::Interface | TargetKind::Object)) = item.target.map(|id| head.other(id).kind) {
            head.warn_of_unapplied(
                "GROUP",
                feature,
                &format!("{} '{}'", kind.name().replace("_LIBRARY", " library"), item.name),
            );
        }
        let earlier = self.group_features.entry(key).or_insert_with(|| feature.clone());
        if earlier != feature {
            let problem = format!(
                ", specified with the group feature '{feature}', has already occurred with the feature '{earlier}', which is not allowed."
            );
            head.refuse_item(&item.name, &problem);
        }
    }

    /// What needs a library of a group needs the whole group.
    fn merge_into_groups(&mut self) {
        let mut groups = FxHashMap::default();
        for (position, entry) in self.entries.iter().enumerate() {
            if let Entry::Group { members, .. } = entry {
                let own = members.iter().map(|member| self.positions[&key_of(member)]);
                groups.extend(
                    own.filter(|&own| matches!(self.entries[own], Entry::Library(_))).map(|own| (own, position)),
                );
            }
        }
        for position in self.needs.iter_mut().flatten().filter(|_| !groups.is_empty()) {
            *position = *groups.get(position).unwrap_or(position);
        }
    }

    fn apply_features(&mut self) {
        for entry in &mut self.entries {
            let items = match entry {
                Entry::Library(item) | Entry::Loaded(item) => std::slice::from_mut(item),
                Entry::Group { members, .. } => members,
            };
            items.iter_mut().for_each(|item| item.feature = self.features.get(&key_of(item)).cloned());
        }
    }

    /// A group is linked once, so two cannot need each other.
    fn check_groups(&self, cycles: &[Vec<usize>]) {
        let label = |&position: &usize| match &self.entries[position] {
            Entry::Group { feature, members } => Some(cat!(
                "group \"",
                feature,
                ":{",
                list::join_with(members.iter().map(|member| &member.name), ","),
                "}\""
            )),
            _ => None,
        };
        for cycle in cycles.iter().filter(|cycle| cycle.iter().filter_map(label).count() > 1) {
            let mut text = cat!(
                "The inter-target dependency graph, for the target \"",
                self.head.name,
                "\", contains the following strongly connected component (cycle):\n"
            );
            for (member, name) in cycle.iter().filter_map(|member| Some((member, label(member)?))) {
                text.push(cat!("  ", name, "\n"));
                let needs = self.needs[*member].iter().filter(|need| cycle.contains(need) && *need != member);
                needs.filter_map(label).for_each(|need| text.push(cat!("    depends on ", need, "\n")));
            }
            self.head.error(text);
        }
    }

    /// Prints a sequence for `CMAKE_LINK_DEPENDS_DEBUG_MODE`.
    fn show(&self, title: &str, sequence: &[usize]) {
        if !self.head.is_on("LINK_DEPENDS_DEBUG_MODE")
            && !text::is_on(self.head.variable("CMAKE_LINK_DEPENDS_DEBUG_MODE"))
        {
            return;
        }
        let line = |item: &Item| cat!(if item.target.is_some() { "  target [" } else { "  item [" }, item.name, "]\n");
        let lines = sequence.iter().map(|&position| match &self.entries[position] {
            Entry::Library(item) | Entry::Loaded(item) => line(item),
            Entry::Group { members, .. } => {
                cat!("  start group\n", list::join_with(members.iter().map(line), ""), "  end group\n")
            }
        });
        let text = cat!("target [", self.head.name, "] ", title, ":\n", list::join_with(lines, ""), "\n");
        self.head.generator.host.print(interpreter::host::Stream::Error, &text);
    }

    fn add_list(&mut self, items: &[Item]) -> Vec<usize> {
        let (mut list, mut plain) = (Vec::new(), Vec::new());
        for run in items.chunk_by(|left, right| left.group.is_some() && left.group == right.group) {
            run.iter().for_each(|item| self.note_features(item));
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
            if matches!(self.entries[position], Entry::Library(_)) {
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

    /// Adds all that the entries need, breadth first: what is linked, and then what is only loaded.
    fn complete(&mut self) {
        let (mut loaded, mut stated, mut position) = (Vec::new(), Vec::new(), 0);
        while position < self.entries.len() {
            for unit in self.entries[position].targets().into_iter().map(|id| self.head.other(id)).collect::<Vec<_>>() {
                let needed = self.add_list(&unit.interface_items(self.scope));
                self.needs[position].extend(needed);
                loaded.extend(unit.private_shared_items(self.scope).into_iter().map(|item| (position, item)));
            }
            if let Entry::Library(item @ Item { target: None, .. }) = &self.entries[position]
                && let Some(items) = self.head.stated_needs(item)
            {
                let needed = self.add_list(&items);
                self.needs[position].extend(needed);
                stated.push(position);
            }
            position += 1;
        }
        self.always_followed_by.retain(|position, _| !stated.contains(position));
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
            members.iter().flat_map(|&member| self.entries[member].targets()).filter_map(asked).fold(2, i64::max)
        }
    }

    fn sequence(&self, named: &[usize]) -> Vec<usize> {
        let groups = components(&self.needs);
        let group_of = membership(&groups);
        if !self.group_features.is_empty() {
            self.check_groups(&groups);
        }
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
            features: FxHashMap::default(),
            group_features: FxHashMap::default(),
            imposes_features: self.properties.iter().any(|(name, _)| name.starts_with(b"LINK_LIBRARY_OVERRIDE")),
        };
        let named =
            graph.add_list(&[&self.own_items_in(scope)[..], &self.runtime_items(&self.languages().all)].concat());
        graph.complete();
        graph.apply_features();
        graph.merge_into_groups();
        let mut sequence = graph.sequence(&named);
        graph.show("link dependency ordering", &sequence);
        let processing = self.setting("CMAKE_{}_LINK_LIBRARIES_PROCESSING", self.link_language());
        self.check_link_settings(processing);
        let follows_linker = self.policies.is_new(156);
        let keeps_none = follows_linker && processing.has_element("DEDUPLICATION=ALL");
        let kind_of = |position: usize| match &graph.entries[position] {
            Entry::Library(item) | Entry::Loaded(item) => item.target.map(|id| self.other(id).kind),
            Entry::Group { .. } => None,
        };
        let wants_one = |position: usize| {
            let feature =
                if let Entry::Library(item) = &graph.entries[position] { item.feature.as_ref() } else { None };
            let wish = feature.and_then(|feature| self.feature_attribute(feature, "DEDUPLICATION"));
            wish.filter(|wish| wish != "DEFAULT").map(|wish| wish == "YES")
        };
        let keeps_all = follows_linker && processing.has_element("DEDUPLICATION=NONE");
        let mut seen = FxHashSet::default();
        if keeps_none && self.policies.is_new(179) {
            sequence.retain(|&position| kind_of(position) != Some(TargetKind::Static) || seen.insert(position));
            seen.clear();
        }
        // A linker remembers a shared library, so only its last mention is needed.
        sequence.reverse();
        sequence.retain(|&position| {
            let is_remembered = keeps_none || !keeps_all && kind_of(position) == Some(TargetKind::Shared);
            !wants_one(position).unwrap_or(is_remembered) || seen.insert(position)
        });
        sequence.reverse();
        graph.show("link line", &sequence);
        sequence.into_iter().map(|position| graph.entries[position].clone()).collect()
    }

    fn check_link_settings(&self, processing: &Value) {
        let strategy = self.property("LINK_LIBRARIES_STRATEGY");
        if !["", "REORDER_MINIMALLY", "REORDER_FREELY"].contains(&strategy.keyword()) {
            self.error(format!("LINK_LIBRARIES_STRATEGY value '{strategy}' is not recognized."));
        }
        let is_valid = |name: &str, value: &str| {
            matches!(
                (name, value),
                ("ORDER", "FORWARD" | "REVERSE") | ("DEDUPLICATION" | "UNICITY", "ALL" | "NONE" | "SHARED")
            )
        };
        if self.policies.is_new(156) {
            let variable = cat!("CMAKE_", self.link_language(), "_LINK_LIBRARIES_PROCESSING");
            super::features::erroneous_options(&variable, processing, is_valid)
                .into_iter()
                .for_each(|text| self.error(text));
        } else if self.policies.is_unset(156) && self.generator.wants_warning(self.directory, 156) {
            let detail = "Since the policy is not set, legacy libraries de-duplication strategy will be applied.";
            self.generator.policy_warning(&self.origin, 156, detail);
        }
    }
}
