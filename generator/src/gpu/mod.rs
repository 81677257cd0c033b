//! What CUDA and HIP add to compiling and linking.

mod architectures;
mod device_link;

use model::{TargetId, Traced, Value, cat};

use crate::graph::Line;
use crate::link::Item;
use crate::unit::Unit;

/// Each property that makes CUDA sources compile to something other than objects, with its flag's infix and extension.
const DEVICE_OUTPUTS: [(&str, &str, &str); 4] = [
    ("CUDA_PTX_COMPILATION", "PTX", ".ptx"),
    ("CUDA_CUBIN_COMPILATION", "CUBIN", ".cubin"),
    ("CUDA_FATBIN_COMPILATION", "FATBIN", ".fatbin"),
    ("CUDA_OPTIX_COMPILATION", "OPTIX", ".optixir"),
];

impl<'a> Unit<'a> {
    fn device_output(&self, language: &str) -> Option<(&'static str, &'static str, &'static str)> {
        DEVICE_OUTPUTS.into_iter().find(|(property, ..)| language == "CUDA" && self.is_on(property))
    }

    pub fn device_output_extension(&self, language: &str) -> Option<&'static str> {
        self.device_output(language).map(|(.., extension)| extension)
    }

    /// The text of `<CUDA_COMPILE_MODE>`.
    pub fn cuda_compile_mode(&self, language: &str) -> Line {
        let mut line = Line::default();
        if language != "CUDA" {
            return line;
        }
        if self.is_on("CUDA_SEPARABLE_COMPILATION") {
            line.text(self.variable("_CMAKE_CUDA_RDC_FLAG"));
        }
        let (property, infix, _) = self.device_output(language).unwrap_or(("", "WHOLE", ""));
        let flag = self.variable(cat!("_CMAKE_CUDA_", infix, "_FLAG"));
        if flag.is_empty() && !property.is_empty() {
            self.error(format!("Target \"{}\" sets {property}, which this CUDA compiler does not support.", self.name));
        }
        line.text(flag);
        line
    }

    /// The upper-case name of the runtime that the target has chosen for a language.
    fn runtime_choice(&self, language: &str) -> Value {
        let own = self.evaluated(cat!(language, "_RUNTIME_LIBRARY"));
        if own.is_empty() { self.setting("CMAKE_{}_RUNTIME_LIBRARY_DEFAULT", language).upper() } else { own.upper() }
    }

    /// The libraries of a language's chosen runtime.
    pub fn runtime_libraries(&self, language: &str) -> &'a Value {
        self.variable(cat!("CMAKE_", language, "_RUNTIME_LIBRARY_LINK_OPTIONS_", self.runtime_choice(language)))
    }

    /// The imported targets that stand for the runtime of HIP, if that is among the languages.
    pub fn runtime_items<'l>(&self, languages: impl IntoIterator<Item = &'l Value>) -> Vec<Item> {
        let has_hip = languages.into_iter().any(|language| language == "HIP");
        let names = has_hip.then(|| self.variable(cat!("CMAKE_HIP_RUNTIME_LIBRARIES_", self.runtime_choice("HIP"))));
        let traced = |value| Traced { value, origin: self.origin.clone() };
        self.resolve(names.into_iter().flat_map(Value::elements).map(traced).collect())
    }

    /// The targets whose usage requirements the target's own sources bring with them.
    pub fn runtime_closure(&self) -> Vec<TargetId> {
        if self.find_variable("CMAKE_HIP_COMPILER_LOADED").is_none() {
            return Vec::new();
        }
        self.follow(&self.runtime_items(self.own_languages()), self.link_scope())
    }
}
