//! Variable scopes by shallow binding: one slot per name holds the visible value, and each scope logs what it hid.
//! A read is one array access, and a scope costs its own assignments.

use model::{Snapshot, Symbol, Value};

#[derive(Clone, Default)]
struct Slot {
    value: Option<Value>,
    /// The scope that wrote the value.
    depth: u32,
    /// Where that scope's log keeps the slot that this one hides.
    hidden_at: u32,
}

#[derive(Default)]
pub(crate) struct Scopes {
    slots: Vec<Slot>,
    /// One log per depth; those beyond `depth` are empty and keep their capacity.
    logs: Vec<Vec<(Symbol, Slot)>>,
    depth: u32,
    snapshot: Snapshot,
    /// The pages that differ from `snapshot`.
    changed: Vec<bool>,
}

impl Scopes {
    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Value> {
        self.slots.get(name.index())?.value.as_ref()
    }

    /// Binds the name in the current scope, handing the visible value to `keep` when it hides one.
    #[inline]
    fn bind(&mut self, name: Symbol, keep: impl FnOnce(&Option<Value>) -> Option<Value>) -> &mut Slot {
        if name.index() >= self.slots.len() {
            self.grow(name);
        }
        self.changed[name.index() / Snapshot::PAGE] = true;
        let slot = &mut self.slots[name.index()];
        if slot.depth != self.depth {
            let log = &mut self.logs[self.depth as usize];
            let own = Slot { value: keep(&slot.value), depth: self.depth, hidden_at: log.len() as u32 };
            log.push((name, std::mem::replace(slot, own)));
        }
        slot
    }

    #[cold]
    fn grow(&mut self, name: Symbol) {
        let pages = name.index() / Snapshot::PAGE + 1;
        self.changed.resize(pages, true);
        self.slots.resize_with(pages * Snapshot::PAGE, Slot::default);
    }

    #[inline]
    pub fn set(&mut self, name: Symbol, value: Option<Value>) {
        self.bind(name, |_| None).value = value;
    }

    /// The value, to change in place in the current scope.
    #[inline]
    pub fn get_mut(&mut self, name: Symbol) -> &mut Option<Value> {
        &mut self.bind(name, Option::clone).value
    }

    /// Sets a variable in the enclosing scope, and not in this one. Returns whether there is such a scope.
    pub fn set_in_parent(&mut self, name: Symbol, value: Option<Value>) -> bool {
        let Some(parent) = self.depth.checked_sub(1) else { return false };
        let hidden_at = self.bind(name, Option::clone).hidden_at as usize;
        let (outer, own) = self.logs.split_at_mut(self.depth as usize);
        let hidden = &mut own[0][hidden_at].1;
        if hidden.depth != parent {
            let log = &mut outer[parent as usize];
            let parents = Slot { value: None, depth: parent, hidden_at: log.len() as u32 };
            log.push((name, std::mem::replace(hidden, parents)));
        }
        hidden.value = value;
        true
    }

    pub fn push(&mut self) {
        self.depth += 1;
        if self.logs.len() <= self.depth as usize {
            self.logs.resize_with(self.depth as usize + 1, Vec::new);
        }
    }

    pub fn pop(&mut self) {
        for (name, slot) in self.logs[self.depth as usize].drain(..) {
            self.changed[name.index() / Snapshot::PAGE] = true;
            self.slots[name.index()] = slot;
        }
        self.depth -= 1;
    }

    #[inline]
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The variables as an enclosing scope sees them.
    pub fn iter_at(&self, depth: u32) -> impl Iterator<Item = (Symbol, &Value)> {
        self.slots.iter().enumerate().filter_map(move |(index, mut slot)| {
            while slot.depth > depth {
                slot = &self.logs[slot.depth as usize][slot.hidden_at as usize].1;
            }
            Some((Symbol::from_index(index), slot.value.as_ref()?))
        })
    }

    /// Costs the pages that changed since the last snapshot.
    pub fn snapshot(&mut self) -> Snapshot {
        for (number, page) in self.slots.chunks(Snapshot::PAGE).enumerate() {
            if std::mem::take(&mut self.changed[number]) {
                self.snapshot.set_page(number, page.iter().map(|slot| slot.value.clone()).collect());
            }
        }
        self.snapshot.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_the_parent_leaves_the_own_scope_and_the_grandparent_alone() {
        let (mut scopes, name) = (Scopes::default(), Symbol::from_index(3));
        scopes.set(name, Some("root".into()));
        scopes.push();
        scopes.push();
        scopes.set_in_parent(name, Some("raised".into()));
        for expected in ["root", "raised"] {
            assert_eq!(scopes.get(name).unwrap(), expected);
            scopes.pop();
        }
        assert_eq!(scopes.get(name).unwrap(), "root");
    }
}
