//! The file in which generating instructs a helper.

use interpreter::Host;
use model::{OrderedMap, Value, put};

use super::Outcome;

/// Lists by name. Each name and value ends in a zero byte, which no path or argument can hold.
#[derive(Clone, Default)]
pub struct Settings(OrderedMap<Value, Vec<Value>>);

impl Settings {
    pub fn add(&mut self, name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> &mut Self {
        self.extend(name, [value])
    }

    pub fn extend<T: AsRef<[u8]>>(&mut self, name: impl AsRef<[u8]>, values: impl IntoIterator<Item = T>) -> &mut Self {
        let list = self.0.entry(name.as_ref().into()).or_default();
        list.extend(values.into_iter().map(|value| Value::from(value.as_ref())));
        self
    }

    pub fn all(&self, name: impl AsRef<[u8]>) -> &[Value] {
        self.0.get(name.as_ref()).map_or(&[], Vec::as_slice)
    }

    /// The first value, or the empty one.
    pub fn get(&self, name: impl AsRef<[u8]>) -> &Value {
        self.all(name).first().unwrap_or(Value::empty())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (name, values) in &self.0 {
            values.iter().for_each(|value| put!(out, name, "\0", value, "\0"));
        }
        out
    }

    pub fn read(host: &dyn Host, file: &[u8]) -> Outcome<Settings> {
        let (content, mut settings) = (super::read(host, file)?, Settings::default());
        let mut words = content.split(|&byte| byte == 0);
        while let (Some(name), Some(value)) = (words.next(), words.next()) {
            settings.add(name, value);
        }
        Ok(settings)
    }
}
