//! `DartConfiguration.tcl`, which `include(CTest)` writes.

use interpreter::Host;
use model::{ByteSlice, OrderedMap, Value, path};

#[derive(Default)]
pub struct Configuration(OrderedMap<Value, Value>);

impl Configuration {
    pub fn read(host: &dyn Host, top: &Value, overwrites: &[Value]) -> Configuration {
        let mut texts = ["CTestConfiguration.ini", "DartConfiguration.tcl"]
            .into_iter()
            .flat_map(|name| host.read(&path::join(top, name)));
        let text = texts.next().unwrap_or_default();
        let written = text.lines().filter(|line| !line.starts_with(b"#")).filter_map(|line| line.split_once_str(":"));
        let settings = written.chain(overwrites.iter().filter_map(|setting| setting.split_once_str("=")));
        Configuration(settings.map(|(name, value)| (name.trim_ascii().into(), value.trim_ascii().into())).collect())
    }

    /// A setting that is not empty.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name.as_bytes()).filter(|value| !value.is_empty())
    }
}
