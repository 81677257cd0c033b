//! The flags that choose which GPUs to compile for.

use model::{ByteSlice, Category, Diagnostic, Policy, Value, cat, list, text};

use crate::graph::Line;
use crate::unit::Unit;

/// An element of `CUDA_ARCHITECTURES`.
pub(super) struct Architecture {
    pub name: Value,
    /// Whether it asks for machine code, and for PTX.
    is_real: bool,
    is_virtual: bool,
}

impl Unit<'_> {
    pub(super) fn uses_nvcc(&self) -> bool {
        self.variable("CMAKE_CUDA_COMPILER_ID") == "NVIDIA"
    }

    /// Whether device code is optimised when it is linked.
    pub(super) fn optimizes_device_code(&self) -> bool {
        self.is_on("CUDA_SEPARABLE_COMPILATION") && self.optimizes_whole_program("CUDA")
    }

    /// Adds what a GPU language's compiler needs to compile, or to link for the host.
    pub fn add_gpu_flags(&self, line: &mut Line, language: &str, links: bool) {
        match language {
            "CUDA" if links => self.add_toolkit(line),
            "CUDA" => self.add_cuda_architectures(line, false),
            "HIP" => {
                let architectures = self.property("HIP_ARCHITECTURES");
                if architectures.is_empty() {
                    self.directory_error(format!("HIP_ARCHITECTURES is empty for target \"{}\".", self.name));
                } else if !text::is_off(architectures) {
                    line.words(architectures.elements().map(|name| cat!("--offload-arch=", name)));
                }
            }
            _ => {}
        }
    }

    fn add_toolkit(&self, line: &mut Line) {
        let root = self.variable("CMAKE_CUDA_COMPILER_LIBRARY_ROOT");
        if !self.uses_nvcc() && !root.is_empty() {
            line.flag("--cuda-path=", root);
        }
    }

    fn nvcc_knows_special_values(&self) -> bool {
        self.uses_nvcc() && text::compare_versions(self.variable("CMAKE_CUDA_COMPILER_VERSION"), b"11.6").is_ge()
    }

    /// The architectures by number, with the special values spelled out.
    pub(super) fn cuda_architectures(&self) -> Vec<Architecture> {
        let wanted = self.property("CUDA_ARCHITECTURES");
        let listed = match wanted.keyword() {
            "all" => self.variable("CMAKE_CUDA_ARCHITECTURES_ALL"),
            "all-major" => self.variable("CMAKE_CUDA_ARCHITECTURES_ALL_MAJOR"),
            "native" => self.variable("CMAKE_CUDA_ARCHITECTURES_NATIVE"),
            _ if text::is_off(wanted) => return Vec::new(),
            _ => wanted,
        };
        if wanted == "native" && !listed.first().is_some_and(u8::is_ascii_digit) {
            // Where it finds no GPU, nvcc warns and takes its default.
            if listed.is_empty() || !self.nvcc_knows_special_values() {
                self.directory_error("CUDA_ARCHITECTURES is set to \"native\", but no NVIDIA GPU was detected.");
            }
            return Vec::new();
        }
        let parse = |element: Value| {
            let (name, code) = element.split_once_str("-").unwrap_or((&element, b""));
            if !matches!(code, b"" | b"real" | b"virtual") {
                self.directory_error(cat!("Unknown CUDA architecture specifier \"", code, "\"."));
            }
            Architecture { name: name.into(), is_real: code != b"virtual", is_virtual: code != b"real" }
        };
        listed.elements().map(parse).collect()
    }

    pub(super) fn add_cuda_architectures(&self, line: &mut Line, links: bool) {
        let (wanted, architectures) = (self.property("CUDA_ARCHITECTURES"), self.cuda_architectures());
        if wanted.is_empty() {
            let text = format!("CUDA_ARCHITECTURES is empty for target \"{}\".", self.name);
            if self.policies.is_new(104) {
                self.directory_error(text);
            } else if self.policies.is_unset(104) {
                let (origin, text) =
                    (self.generator.directory_origin(self.directory), cat!(Policy(104).warning(), "\n", text));
                self.generator.report(Diagnostic::in_category(Category::Policy, &origin, text));
            }
        }
        if !self.uses_nvcc() {
            architectures.iter().for_each(|architecture| self.add_for_clang(line, architecture));
            self.add_toolkit(line);
        } else if matches!(wanted.keyword(), "all" | "all-major" | "native") && self.nvcc_knows_special_values() {
            line.text(cat!("-arch=", wanted));
        } else {
            let optimizes = self.optimizes_device_code();
            for Architecture { name, is_real, is_virtual } in architectures {
                let machine = (is_real || optimizes).then_some(if optimizes && !links { "lto_" } else { "sm_" });
                let codes = is_virtual.then_some("compute_").into_iter().chain(machine).map(|kind| cat!(kind, name));
                line.text(cat!("\"--generate-code=arch=compute_", name, ",code=[", list::join_with(codes, ","), "]\""));
            }
        }
    }

    fn add_for_clang(&self, line: &mut Line, architecture: &Architecture) {
        line.text(cat!("--cuda-gpu-arch=sm_", architecture.name));
        if !architecture.is_virtual {
            line.text(cat!("--no-cuda-include-ptx=sm_", architecture.name));
        }
        if !architecture.is_real {
            let origin = self.generator.directory_origin(self.directory);
            self.generator
                .report(Diagnostic::warning(&origin, "Clang doesn't support disabling CUDA real code generation."));
        }
    }
}
