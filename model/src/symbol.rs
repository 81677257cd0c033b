//! Interned names, so that reading a variable is one array access.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Value;

/// A name in a [`Symbols`] table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn from_index(index: usize) -> Symbol {
        Symbol(index as u32)
    }
}

#[derive(Clone, Default)]
pub struct Symbols {
    names: Vec<Value>,
    table: HashTable<Symbol>,
}

impl Symbols {
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Symbol> {
        self.table.find(FxBuildHasher.hash_one(name), |symbol| self.names[symbol.index()] == name).copied()
    }

    #[inline]
    pub fn intern(&mut self, name: &[u8]) -> Symbol {
        self.find(name).unwrap_or_else(|| self.add(name))
    }

    fn add(&mut self, name: &[u8]) -> Symbol {
        let symbol = Symbol::from_index(self.names.len());
        self.names.push(Value::new(name));
        let hash = |symbol: &Symbol| FxBuildHasher.hash_one(self.names[symbol.index()].bytes());
        self.table.insert_unique(hash(&symbol), symbol, hash);
        symbol
    }

    pub fn name(&self, symbol: Symbol) -> &Value {
        &self.names[symbol.index()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &Value)> {
        self.names.iter().enumerate().map(|(index, name)| (Symbol::from_index(index), name))
    }
}
