//! The limit on a chain of libraries, whose link lines and flags can add up to the square of its length.

use super::Use;
use crate::components::{components, membership};
use crate::session::Generator;
use crate::unit::Unit;

/// Only targets that are built count.
const LONGEST_CHAIN: usize = 20_000;

impl<'a> Generator<'a> {
    /// `None` when an error has been reported.
    pub fn check_link_depth(&'a self) -> Option<()> {
        if self.model.targets.len() <= LONGEST_CHAIN {
            return Some(());
        }
        let units: Vec<Unit> = self.model.target_ids().map(|id| self.unit(id)).collect();
        let linked = |unit: &Unit| {
            let (own, offered) = (unit.own_items(Use::Link), unit.interface_items(unit.library_scope(Use::Link)));
            own.iter().chain(offered.iter()).filter_map(|item| Some(item.target?.index())).collect()
        };
        let edges: Vec<Vec<usize>> = units.iter().map(linked).collect();
        let groups = components(&edges);
        let (group_of, mut lengths) = (membership(&groups), vec![0; groups.len()]);
        for (group, members) in groups.iter().enumerate() {
            let below = members.iter().flat_map(|&member| &edges[member]).map(|&next| lengths[group_of[next]]).max();
            lengths[group] = below.unwrap_or(0) + members.iter().filter(|&&member| units[member].is_in_build()).count();
            if lengths[group] > LONGEST_CHAIN {
                let unit = units[members[0]];
                let excess = format!("starts a chain of links that is longer than the limit of {LONGEST_CHAIN}.");
                unit.error(format!("Target \"{}\" {excess}", unit.name));
                return None;
            }
        }
        Some(())
    }
}
