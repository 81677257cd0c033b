//! What detection learned, in the form that the build folder keeps.

use model::{OrderedMap, Value, put, text};

use crate::Scope;

/// Variables by name.
#[derive(Clone, Debug, Default)]
pub struct Facts(OrderedMap<Value, Value>);

impl Facts {
    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.0.iter()
    }

    /// A script that sets every variable.
    pub fn script(&self) -> Vec<u8> {
        let mut script = Vec::new();
        for (name, value) in &self.0 {
            put!(script, "set(", name, " ", text::quoted(value), ")\n");
        }
        script
    }
}

impl Scope for Facts {
    fn get(&self, name: &[u8]) -> Option<Value> {
        self.0.get(name).cloned()
    }

    fn set(&mut self, name: &[u8], value: Value) {
        self.0.insert(Value::new(name), value);
    }
}
