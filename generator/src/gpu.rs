//! What CUDA and HIP add to compiling and linking.

use model::{Value, cat, text};

use crate::graph::{Line, Step};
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
        if self.is_on("CUDA_SEPARABLE_COMPILATION") {
            line.text(self.variable("_CMAKE_CUDA_RDC_FLAG"));
        }
        line.text(self.variable(cat!(
            "_CMAKE_CUDA_",
            self.device_output(language).map_or("WHOLE", |(_, infix, _)| infix),
            "_FLAG"
        )));
        line
    }

    /// Adds the flags that choose GPU architectures.
    pub fn add_gpu_flags(&self, line: &mut Line, language: &str, _links: bool) {
        let architectures = self.evaluated(cat!(language, "_ARCHITECTURES"));
        if !matches!(language, "CUDA" | "HIP") || text::is_off(&architectures) {
            return;
        }
        if self.setting("CMAKE_{}_COMPILER_ID", language) != "NVIDIA" || !architectures[0].is_ascii_digit() {
            return self.unimplemented(&format!("{language}_ARCHITECTURES={architectures} for this compiler"));
        }
        for architecture in architectures.elements() {
            let (name, code) = architecture.keyword().split_once('-').unwrap_or((architecture.keyword(), ""));
            let kinds = [("compute", "real"), ("sm", "virtual")].into_iter().filter(|(_, excluded)| *excluded != code);
            let codes = model::list::join_with(kinds.map(|(kind, _)| format!("{kind}_{name}")), ",");
            line.text(format!("\"--generate-code=arch=compute_{name},code=[{codes}]\""));
        }
    }

    /// The libraries of a language's chosen runtime.
    pub fn runtime_libraries(&self, language: &str) -> &'a Value {
        let own = self.evaluated(cat!(language, "_RUNTIME_LIBRARY"));
        let choice = if own.is_empty() {
            self.setting("CMAKE_{}_RUNTIME_LIBRARY_DEFAULT", language).upper()
        } else {
            own.upper()
        };
        self.variable(cat!("CMAKE_", language, "_RUNTIME_LIBRARY_LINK_OPTIONS_", choice))
    }

    /// Adds the step that links device code, if the target needs one, and adds its output to `objects`.
    pub fn device_link_step(&self, _objects: &mut Vec<Value>, _waits: &[Value], _steps: &mut Vec<Step>) {
        if self.is_on("CUDA_SEPARABLE_COMPILATION") || self.is_on("CUDA_RESOLVE_DEVICE_SYMBOLS") {
            self.unimplemented("CUDA device linking");
        }
    }
}
