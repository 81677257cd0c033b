//! Writes `CPackProperties.cmake`, with the properties of installed files.

use model::text::quoted;
use model::{Backtrace, DirectoryId, path, put};

use crate::expression::Scope;
use crate::multi_config::script_for_each;
use crate::session::Generator;

impl<'a> Generator<'a> {
    pub fn write_package_properties(&self, all: &[&'a Generator<'a>]) {
        let file = path::join(self.top(), "CPackProperties.cmake");
        if self.model.installed_files.is_empty() {
            return;
        }
        let script = script_for_each(all, "CPACK_BUILD_CONFIG", b"", |generator, out| {
            let scope = Scope::new(generator, DirectoryId::ROOT, &NOWHERE);
            for (file, properties) in &generator.model.installed_files {
                for (name, value) in properties.iter() {
                    let [file, name, value] =
                        [scope.evaluate(file), name.clone(), scope.evaluate(value)].map(|word| quoted(&word));
                    put!(*out, "set_property(INSTALL ", file, " PROPERTY ", name, " ", value, ")\n");
                }
            }
        });
        self.add_file(file, script);
    }
}

static NOWHERE: Backtrace = Backtrace::NONE;
