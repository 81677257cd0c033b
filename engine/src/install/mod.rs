//! `--install`: running the install scripts of a built folder.

mod parallel;

use std::sync::Arc;

use interpreter::Host;
use interpreter::prelude::*;
use model::{CacheType, Model};

use crate::{CacheEdit, Script, Settings, cache_file};

#[derive(Clone, Debug, Default)]
pub struct Install {
    pub binary_dir: Value,
    pub prefix: Option<Value>,
    pub configuration: Option<Value>,
    /// None means all.
    pub components: Vec<Value>,
    pub strip: bool,
    /// How many directories are installed at once, where the project allows that.
    pub jobs: Option<Value>,
    /// Keywords such as `OWNER_READ`, as a list.
    pub directory_permissions: Option<Value>,
    pub settings: Settings,
}

impl Install {
    /// The one that was asked for, or else the folder's `CMAKE_DEFAULT_CONFIGS`. `None` leaves it to the script.
    fn configurations(&self, host: &dyn Host) -> Vec<Option<Value>> {
        let mut model = Model::default();
        let asks = self.configuration.as_ref().is_none_or(|name| name.is_empty())
            && cache_file::load(host, &self.binary_dir, &mut model).is_ok_and(|_| model.is_multi_config());
        let lists = ["CMAKE_DEFAULT_CONFIGS", "CMAKE_CROSS_CONFIGS", "CMAKE_CONFIGURATION_TYPES"];
        let mut lists =
            lists.iter().map(|name| model.cache_entry(name).map(|entry| entry.value.clone()).unwrap_or_default());
        match lists.find(|list| list != "all").filter(|list| asks && !list.is_empty()) {
            Some(list) => list.elements().map(Some).collect(),
            None => vec![self.configuration.clone()],
        }
    }

    /// Returns the exit status.
    pub fn run(&self, host: &Arc<dyn Host>) -> i32 {
        let all = self.components.is_empty().then_some(None);
        let components: Vec<_> = self.components.iter().cloned().map(Some).chain(all).collect();
        let configurations = self.configurations(&**host);
        let runs =
            configurations.iter().flat_map(|one| components.iter().map(move |component| (one, component.clone())));
        let mut statuses = runs.map(|(configuration, component)| {
            let mut settings = self.settings.clone();
            let definitions = [
                ("CMAKE_INSTALL_PREFIX", self.prefix.clone()),
                ("CMAKE_INSTALL_CONFIG_NAME", configuration.clone()),
                ("CMAKE_INSTALL_COMPONENT", component),
                ("CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS", self.directory_permissions.clone()),
                ("CMAKE_INSTALL_DO_STRIP", self.strip.then(|| "1".into())),
            ];
            // An empty prefix, as from a shell variable that is not set, would install into the root of the machine.
            let definitions = definitions.map(|(name, value)| (name, value.filter(|value| !value.is_empty())));
            if let Some(status) = parallel::run(&**host, self, &definitions) {
                return status;
            }
            let define = |(name, value): (&str, Option<Value>)| {
                Some(CacheEdit::Define { name: name.into(), kind: CacheType::String, value: value? })
            };
            settings.cache_edits.extend(definitions.into_iter().filter_map(define));
            Script { file: path::join(&self.binary_dir, "cmake_install.cmake"), command_line: Vec::new(), settings }
                .run(host.clone())
        });
        statuses.find(|&status| status != 0).unwrap_or(0)
    }
}
