//! `DartConfiguration.tcl`, which `include(CTest)` writes.

use interpreter::Host;
use model::{ByteSlice, OrderedMap, Value, cat, path, text};

#[derive(Default)]
pub struct Configuration(OrderedMap<Value, Value>);

impl Configuration {
    pub fn read(host: &dyn Host, top: &Value, overwrites: &[Value]) -> Result<Configuration, Value> {
        let files = ["CTestConfiguration.ini", "DartConfiguration.tcl"].map(|name| path::join(top, name));
        let (file, content) =
            files.into_iter().find_map(|file| Some((file.clone(), host.read(&file).ok()?))).unwrap_or_default();
        let text = text::of_file(&content).map_err(|cause| cat!("Cannot read ", file, ": ", cause))?;
        let written = text.lines().filter(|line| !line.starts_with(b"#")).filter_map(|line| line.split_once_str(":"));
        let settings = written.chain(overwrites.iter().filter_map(|setting| setting.split_once_str("=")));
        Ok(Configuration(settings.map(|(name, value)| (name.trim_ascii().into(), value.trim_ascii().into())).collect()))
    }

    /// A setting that is not empty.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name.as_bytes()).filter(|value| !value.is_empty())
    }
}
