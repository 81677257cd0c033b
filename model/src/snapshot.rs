//! The variables of a scope at one moment.

use std::sync::Arc;

use crate::{Symbol, Value};

/// Values by symbol, in pages that successive snapshots share while they are unchanged.
#[derive(Clone, Default)]
pub struct Snapshot {
    pages: Vec<Arc<[Option<Value>]>>,
}

impl Snapshot {
    pub const PAGE: usize = 64;

    pub fn get(&self, symbol: Symbol) -> Option<&Value> {
        self.pages.get(symbol.index() / Self::PAGE)?[symbol.index() % Self::PAGE].as_ref()
    }

    /// Replaces a page, or adds the next one.
    pub fn set_page(&mut self, number: usize, values: Arc<[Option<Value>]>) {
        match self.pages.get_mut(number) {
            Some(page) => *page = values,
            None => self.pages.push(values),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &Value)> {
        let values = self.pages.iter().flat_map(|page| page.iter()).enumerate();
        values.filter_map(|(index, value)| Some((Symbol::from_index(index), value.as_ref()?)))
    }
}
