//! Reads the generated scripts of a tree by running them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::Error;

/// The programs that interpret generated scripts. Both trees must be read with the same ones.
#[derive(Debug, Clone)]
pub struct Readers {
    pub cmake: PathBuf,
    pub ctest: PathBuf,
}

impl Readers {
    /// The version and the imported targets that a file defines, unless it cannot be loaded on its own.
    pub(crate) fn package_effect(&self, file: &Path) -> Result<Option<String>, Error> {
        let scratch = tempfile::tempdir().map_err(|cause| Error::at(&std::env::temp_dir(), cause))?;
        let folder = scratch.path();
        std::fs::write(folder.join("CMakeLists.txt"), include_str!("package_effect.cmake"))
            .map_err(|cause| Error::at(folder, cause))?;
        let mut definition = OsString::from("-DPACKAGE_FILE=");
        definition.push(file);
        run(Command::new(&self.cmake).current_dir(folder).args(["-S.", "-B."]).arg(definition))?;
        let effect = crate::read_text(&folder.join("effect.txt")).ok();
        Ok(effect.map(|text| text.replace(&*folder.to_string_lossy(), "")))
    }

    /// Each test's name, with its command and properties. A command shows only once its program is built.
    pub(crate) fn tests(&self, build: &Path) -> Result<Vec<(String, String)>, Error> {
        let listing = run(Command::new(&self.ctest).current_dir(build).arg("--show-only=json-v1"))?;
        if !listing.status.success() {
            return Err(Error::at(build, String::from_utf8_lossy(&listing.stderr)));
        }
        let listing: Value = serde_json::from_slice(&listing.stdout).map_err(|cause| Error::at(build, cause))?;
        let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let name = |item: &Value| item["name"].as_str().unwrap_or_default().to_owned();
        let describe = |test: &Value| {
            let mut properties: BTreeMap<_, _> =
                items(&test["properties"]).iter().map(|item| (name(item), item["value"].to_string())).collect();
            properties.retain(|name, _| !name.starts_with('_'));
            let lines = properties.iter().map(|(name, value)| format!("\n{name}={value}"));
            (name(test), test["command"].to_string() + &lines.collect::<String>())
        };
        Ok(items(&listing["tests"]).iter().map(describe).collect())
    }
}

fn run(command: &mut Command) -> Result<Output, Error> {
    command.output().map_err(|cause| Error::at(command.get_program().as_ref(), cause))
}
