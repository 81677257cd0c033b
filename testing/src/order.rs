//! Which tests must come before which, and the order in which to try them.

use std::hash::BuildHasher;

use model::{OrderedMap, Value, cat};
use rustc_hash::FxBuildHasher;

use crate::catalog::Test;
use crate::records::Costs;

#[derive(Clone, Copy)]
pub struct Predecessor {
    pub position: usize,
    /// It sets up a fixture, so it must also succeed.
    pub is_needed: bool,
}

/// For each test, those that come first.
pub fn predecessors(tests: &[&Test]) -> Vec<Vec<Predecessor>> {
    let mut index = OrderedMap::<(&str, Value), Vec<usize>>::default();
    for (position, test) in tests.iter().enumerate() {
        let roles = ["FIXTURES_SETUP", "FIXTURES_REQUIRED"]
            .into_iter()
            .flat_map(|role| test.list(role).map(move |fixture| (role, fixture)));
        roles.chain([("", test.name.clone())]).for_each(|key| index.entry(key).or_default().push(position));
    }
    let links = [
        ("DEPENDS", ""),
        ("FIXTURES_REQUIRED", "FIXTURES_SETUP"),
        ("FIXTURES_CLEANUP", "FIXTURES_REQUIRED"),
        ("FIXTURES_CLEANUP", "FIXTURES_SETUP"),
    ];
    let of_test = |(own, test): (usize, &&Test)| {
        let named = links.iter().flat_map(|&(property, role)| {
            test.list(property).map(move |name| (role, name, property == "FIXTURES_REQUIRED"))
        });
        let found = named.flat_map(|(role, name, is_needed)| {
            index.get(&(role, name)).into_iter().flatten().map(move |&position| Predecessor { position, is_needed })
        });
        found.filter(|other| other.position != own).collect()
    };
    tests.iter().enumerate().map(of_test).collect()
}

/// The positions in `wanted` order, but each after its predecessors.
fn topological(tests: &[&Test], before: &[Vec<Predecessor>], wanted: Vec<usize>) -> Result<Vec<usize>, Value> {
    let (mut order, mut visited, mut is_placed) = (Vec::new(), vec![None; tests.len()], vec![false; tests.len()]);
    for root in wanted {
        let mut stack = vec![root];
        while let Some(&position) = stack.last() {
            let next: &mut usize = visited[position].get_or_insert(0);
            let Some(other) = before[position].get(*next).map(|other| other.position) else {
                order.extend((!std::mem::replace(&mut is_placed[position], true)).then_some(position));
                stack.pop();
                continue;
            };
            *next += 1;
            if visited[other].is_none() {
                stack.push(other);
            } else if !is_placed[other] {
                let lead = "Error: a cycle exists in the test dependency graph for the test \"";
                return Err(cat!(lead, tests[other].name, "\".\nPlease fix the cycle and run ctest again."));
            }
        }
    }
    Ok(order)
}

/// Costly tests come first. With `history`, for a parallel run, so do those that failed and those that others wait for.
pub fn order(
    tests: &[&Test],
    before: &[Vec<Predecessor>],
    history: Option<&Costs>,
    seed: Option<u64>,
) -> Result<Vec<usize>, Value> {
    let cost = |position: usize| match seed {
        Some(seed) => FxBuildHasher.hash_one((seed, position, seed)) as f64,
        None => tests[position].number("COST").or_else(|| history?.average(&tests[position].name)).unwrap_or(0.0),
    };
    let costs: Vec<_> = (0..tests.len()).map(cost).collect();
    let mut wanted: Vec<_> = (0..tests.len()).collect();
    wanted.sort_by(|&left, &right| costs[right].total_cmp(&costs[left]));
    let mut order = topological(tests, before, wanted)?;
    if let Some(history) = history {
        let mut depths = vec![0; tests.len()];
        for &position in order.iter().rev() {
            before[position]
                .iter()
                .for_each(|other| depths[other.position] = depths[other.position].max(depths[position] + 1));
        }
        order
            .sort_by_key(|&position| (!history.has_failed(&tests[position].name), std::cmp::Reverse(depths[position])));
    }
    Ok(order)
}
