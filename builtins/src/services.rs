//! What commands need from the crates that depend on this one.

use std::sync::Arc;

use interpreter::Host;
use interpreter::prelude::*;
use model::{Category, Policy};

/// Bundled modules that a policy takes away.
const REMOVED: [(&str, u16); 11] = [
    ("FindQt", 84),
    ("FindDart", 145),
    ("FindCUDA", 146),
    ("FindPythonInterp", 148),
    ("FindPythonLibs", 148),
    ("FindBoost", 167),
    ("FindGCCXML", 188),
    ("FindCABLE", 191),
    ("CMakeDetermineVSServicePack", 196),
    ("Documentation", 106),
    ("WriteCompilerDetectionHeader", 120),
];

/// A module that ships inside the executable.
#[derive(Clone, Copy)]
pub enum Module {
    Script(&'static str),
    /// Does in Rust what including the file would do, such as defining commands.
    Native(fn(&mut Context) -> Result),
    /// Like `Native`, for one function that serves many modules and is told which.
    Named(fn(&mut Context, &[u8]) -> Result),
}

pub trait Services {
    /// The bundled module that `include(name)` finds.
    fn module(&self, cx: &mut Context, name: &[u8]) -> Option<Module>;
    /// A context for a project of its own in one folder, with the commands and the first variables.
    fn context(&self, host: Arc<dyn Host>, folder: Value) -> Context;
}

#[derive(Default)]
struct Provided(Option<&'static dyn Services>);

pub(crate) fn provide(cx: &mut Context, services: &'static dyn Services) {
    cx.state::<Provided>().0 = Some(services);
}

#[expect(clippy::expect_used, reason = "no input can separate the two")]
pub fn services(cx: &mut Context) -> &'static dyn Services {
    cx.state::<Provided>().0.expect("commands are installed together with their services")
}

/// The file that has started the innermost running module. It stays the current file while that module is Rust.
#[derive(Default)]
struct ModuleCaller(Option<Value>);

impl Module {
    /// The bundled module with this name, unless a policy has taken it away.
    pub fn bundled(cx: &mut Context, name: &[u8]) -> Option<Module> {
        match REMOVED.iter().find(|(removed, _)| name == removed.as_bytes()) {
            Some(&(_, policy)) if cx.policies().is_new(policy) => return None,
            Some(&(_, policy)) if cx.policies().is_unset(policy) => {
                cx.warn_about(Category::Policy, Policy(policy).warning())
            }
            _ => {}
        }
        services(cx).module(cx, name)
    }

    /// Runs the module as the file `${CMAKE_ROOT}/Modules/<name>.cmake`.
    pub fn run(self, cx: &mut Context, name: &[u8], policy_scope: bool) -> Result {
        let caller = Some(cx.value("CMAKE_CURRENT_LIST_FILE"));
        let outer = std::mem::replace(&mut cx.state::<ModuleCaller>().0, caller);
        let outcome = match self {
            Module::Native(run) => run(cx),
            Module::Named(run) => run(cx, name),
            Module::Script(text) => cx.include_text(&Module::path(cx, name), text.as_bytes(), policy_scope),
        };
        cx.state::<ModuleCaller>().0 = outer;
        outcome
    }

    /// Whether the current command is one of a bundled module, of any form.
    pub fn is_running(cx: &mut Context) -> bool {
        let file = cx.value("CMAKE_CURRENT_LIST_FILE");
        path::within(&file, &cx.value("CMAKE_ROOT")).is_some() || cx.state::<ModuleCaller>().0 == Some(file)
    }

    pub fn path(cx: &Context, name: &[u8]) -> Value {
        cat!(cx.value("CMAKE_ROOT"), "/Modules/", name, ".cmake")
    }
}
