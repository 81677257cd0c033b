//! Modules for GPU toolkits.

mod legacy;
mod toolkit;

use builtins::Module;

pub const MODULES: &[(&str, Module)] = &[
    ("FindCUDAToolkit", Module::Native(toolkit::find)),
    ("FindCUDA", Module::Native(legacy::find)),
    ("FindCUDA/select_compute_arch", Module::Native(legacy::architectures::define)),
];
