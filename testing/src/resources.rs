//! `RESOURCE_GROUPS`, and the slots of a resource specification file that tests hold while they run.

use std::collections::BTreeMap;

use interpreter::Host;
use model::{ByteSlice, Value, cat, list, text};
use serde_json::Value as Json;

/// No test has more groups, nor more needs in all of them.
const MOST_GROUPS: usize = 1 << 16;
/// Fitting slots is bin packing, so the search gives up after this many tries.
const MOST_TRIES: usize = 1 << 20;

/// A type of resource, and how many slots of one such resource.
pub type Need = (String, u64);

/// Reads a list such as `2,gpus:2;gpus:4,chips:1`.
pub fn groups(text: &[u8]) -> Option<Vec<Vec<Need>>> {
    let (mut groups, mut room) = (Vec::new(), MOST_GROUPS);
    for description in text.to_str().ok()?.split(';').filter(|description| !description.is_empty()) {
        let mut parts = description.split(',').filter(|part| !part.is_empty()).peekable();
        let count = parts.next_if(|part| !part.contains(':')).map_or(Some(1), |count| count.parse().ok())?;
        let need = |part: &str| {
            part.split_once(':')
                .filter(|(kind, _)| is_name(kind))
                .and_then(|(kind, slots)| Some((kind.into(), slots.parse().ok()?)))
        };
        let needs: Vec<Need> = parts.map(need).collect::<Option<_>>()?;
        room = room.checked_sub(needs.len().max(1).checked_mul(count)?)?;
        groups.extend(std::iter::repeat_n(needs, count));
    }
    Some(groups)
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

#[derive(Clone)]
struct Unit {
    id: String,
    slots: u64,
    free: u64,
}

#[derive(Clone)]
pub struct Pool {
    pub file: Value,
    units: BTreeMap<String, Vec<Unit>>,
}

/// The slots that a test holds: the group, the type, the unit's position and the count.
#[derive(Default)]
pub struct Holding(Vec<(usize, String, usize, u64)>);

impl Pool {
    pub fn read(host: &dyn Host, file: &Value) -> Result<Pool, Value> {
        let unusable = |why: &str| cat!("Could not read/parse resource spec file ", file, ":\n", why);
        let text = host.read(file).map_err(|_| unusable(&format!("File not found: {file}")))?;
        let text = text::of_file(&text).map_err(unusable)?;
        let document: Json = serde_json::from_slice(text).map_err(|error| {
            let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            unusable(&format!("JSON parse error: {error}{}", text::odd_space_note(line)))
        })?;
        if document["version"]["major"] != 1 || document["version"]["minor"] != 0 {
            return Err(unusable("Unsupported version"));
        }
        let socket = match document["local"].as_array().map(Vec::as_slice) {
            Some([Json::Object(socket)]) => socket.iter().collect(),
            Some([]) => Vec::new(),
            _ => return Err(unusable("Invalid socket object")),
        };
        let unit = |unit: &Json| {
            let slots = unit.get("slots").map_or(Some(1), Json::as_u64)?;
            Some(Unit { id: unit["id"].as_str().filter(|id| is_name(id))?.into(), slots, free: slots })
        };
        let kinds = socket
            .into_iter()
            .filter(|(kind, _)| is_name(kind))
            .filter_map(|(kind, units)| Some((kind, units.as_array()?)));
        let units = kinds.map(|(kind, units)| {
            let mut units: Vec<_> = units.iter().map(unit).collect::<Option<_>>()?;
            units.sort_by(|left, right| left.id.cmp(&right.id));
            Some((kind.clone(), units))
        });
        Ok(Pool {
            file: file.clone(),
            units: units.collect::<Option<_>>().ok_or_else(|| unusable("Invalid resource"))?,
        })
    }

    /// Takes slots for all the groups, or none. The error is the type of which there is too little.
    pub fn take(&mut self, groups: &[Vec<Need>]) -> Result<Holding, String> {
        let mut wanted = BTreeMap::<&String, Vec<(usize, u64)>>::new();
        for (group, needs) in groups.iter().enumerate() {
            needs.iter().for_each(|(kind, slots)| wanted.entry(kind).or_default().push((group, *slots)));
        }
        let mut holding = Holding::default();
        for (kind, mut needs) in wanted {
            needs.sort_by_key(|&(_, slots)| std::cmp::Reverse(slots));
            let mut free: Vec<_> = self.units.get(kind).ok_or(kind)?.iter().map(|unit| unit.free).collect();
            let places = fit(&needs, &mut free, &mut { MOST_TRIES }).ok_or(kind)?;
            holding.0.extend(
                needs
                    .iter()
                    .zip(places.iter().rev())
                    .map(|(&(group, slots), &unit)| (group, kind.clone(), unit, slots)),
            );
        }
        self.change(&holding, |free, slots| free - slots);
        Ok(holding)
    }

    pub fn give_back(&mut self, holding: &Holding) {
        self.change(holding, |free, slots| free + slots);
    }

    fn change(&mut self, holding: &Holding, apply: fn(u64, u64) -> u64) {
        for (_, kind, position, slots) in &holding.0 {
            self.units
                .get_mut(kind)
                .into_iter()
                .for_each(|units| units[*position].free = apply(units[*position].free, *slots));
        }
    }

    /// Why the groups could not be served even with every slot free.
    pub fn shortage(&self, groups: &[Vec<Need>]) -> Option<String> {
        groups.first()?;
        let mut idle = self.clone();
        idle.units.values_mut().flatten().for_each(|unit| unit.free = unit.slots);
        let kind = idle.take(groups).err()?;
        let Some(units) = self.units.get(&kind) else {
            return Some(format!("  Test requested resources of type '{kind}' which does not exist\n"));
        };
        let slots = |count: u64| format!("{count} slot{}\n", if count == 1 { "" } else { "s" });
        let asked: String = groups
            .iter()
            .flatten()
            .filter(|need| need.0 == kind)
            .map(|need| format!("    {}", slots(need.1)))
            .collect();
        let there: String = units.iter().map(|unit| format!("    '{}': {}", unit.id, slots(unit.slots))).collect();
        Some(format!(
            "  Test requested resources of type '{kind}' in the following amounts:\n{asked}  but only the following units were available:\n{there}"
        ))
    }

    /// The environment that tells a test what it holds.
    pub fn variables(&self, holding: &Holding, group_count: usize) -> Vec<(Value, Value)> {
        let mut groups = vec![BTreeMap::<&String, Vec<String>>::new(); group_count];
        for (group, kind, unit, slots) in &holding.0 {
            groups[*group].entry(kind).or_default().push(format!("id:{},slots:{slots}", self.units[kind][*unit].id));
        }
        let mut variables = vec![("CTEST_RESOURCE_GROUP_COUNT".into(), group_count.into())];
        for (number, kinds) in groups.iter().enumerate() {
            let name = cat!("CTEST_RESOURCE_GROUP_", number);
            variables.push((name.clone(), list::join_with(kinds.keys(), ",")));
            variables
                .extend(kinds.iter().map(|(kind, shares)| (cat!(name, "_", kind.to_uppercase()), list::join(shares))));
        }
        variables
    }
}

/// The unit for each need, last first. The emptiest unit is tried first, which spreads the load.
fn fit(needs: &[(usize, u64)], free: &mut [u64], tries: &mut usize) -> Option<Vec<usize>> {
    let Some((&(_, slots), rest)) = needs.split_first() else { return Some(Vec::new()) };
    let mut candidates: Vec<_> = (0..free.len()).filter(|&unit| free[unit] >= slots).collect();
    candidates.sort_by_key(|&unit| std::cmp::Reverse(free[unit]));
    candidates.dedup_by_key(|unit| free[*unit]);
    candidates.into_iter().find_map(|unit| {
        *tries = tries.checked_sub(1)?;
        free[unit] -= slots;
        let places = fit(rest, free, tries);
        free[unit] += slots;
        places.map(|mut places| {
            places.push(unit);
            places
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_found_where_the_first_choice_leads_nowhere() {
        assert_eq!(fit(&[(0, 3), (1, 2), (2, 2)], &mut [4, 3], &mut 100), Some(vec![0, 0, 1]));
        assert_eq!(fit(&[(0, 3), (1, 3), (2, 1), (3, 1)], &mut [4, 3], &mut 100), None);
    }

    #[test]
    fn a_count_repeats_its_group() {
        assert_eq!(
            groups(b"2,gpus:2;a:1,b:3").map(|groups| groups.iter().map(Vec::len).collect()),
            Some(vec![1, 1, 2])
        );
        assert!(groups(b"gpus").is_none() && groups(b"99999999999,gpus:1").is_none());
    }
}
