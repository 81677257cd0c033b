//! `cuda_select_nvcc_arch_flags()`.

use builtins::invoke;
use builtins::languages::{true_value, write_file};
use interpreter::prelude::*;
use model::{CacheType, OrderedSet};
use toolchain::at_least;

/// Each generation's name, its capabilities, and the one that its PTX is for.
const GENERATIONS: &[(&str, &[&str], &str)] = &[
    ("Fermi", &["2.0", "2.1(2.0)"], "2.0"),
    ("Kepler", &["3.0", "3.5"], "3.5"),
    ("Maxwell", &["5.0", "5.2"], "5.2"),
    ("Kepler+Tegra", &["3.2"], "3.2"),
    ("Kepler+Tesla", &["3.7"], "3.7"),
    ("Maxwell+Tegra", &["5.3"], "5.3"),
    ("Pascal", &["6.0", "6.1"], "6.1"),
    ("Volta", &["7.0"], "7.0"),
    ("Turing", &["7.5"], "7.5"),
    ("Ampere", &["8.0"], "8.0"),
];

const KNOWN: &str = "CUDA_KNOWN_GPU_ARCHITECTURES";
const COMMON: &str = "CUDA_COMMON_GPU_ARCHITECTURES";
const LIMIT: &str = "CUDA_LIMIT_GPU_ARCHITECTURE";

/// From a toolkit on: the common capabilities, and the first that is too new.
const RELEASES: &[(&str, &str, &str)] = &[
    ("0", "3.5;5.0;5.3;6.0;6.1;7.0;7.5;7.5+PTX", "8.0"),
    ("11", "5.3;6.0;6.1;7.0;7.5;8.0;8.0+PTX", "8.6"),
    ("11.1", "5.3;6.0;6.1;7.0;7.5;8.0;8.6;8.6+PTX", "9.0"),
];

const DETECTOR: &str = "#include <cuda_runtime.h>
#include <cstdio>
int main()
{
  int count = 0;
  cudaGetDeviceCount(&count);
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp facts;
    if (cudaGetDeviceProperties(&facts, device) == cudaSuccess)
      std::printf(\"%d.%d \", facts.major, facts.minor);
  }
  return count == 0;
}
";

pub fn define(cx: &mut Context) -> Result {
    const COMMANDS: &[Builtin] = &[
        Builtin::of::<SelectFlags>("cuda_select_nvcc_arch_flags"),
        Builtin::function(
            "cuda_detect_installed_gpus",
            "Lists the compute capabilities of this machine's GPUs.",
            |cx, arguments| {
                let found = detect(cx)?;
                cx.set(arguments.first().ok_or_else(Error::wrong_count)?, found);
                Ok(())
            },
        ),
    ];
    let version = true_value(cx, "CMAKE_CUDA_COMPILER_TOOLKIT_VERSION").unwrap_or_else(|| cx.value("CUDA_VERSION"));
    let (_, common, limit) = RELEASES.iter().rfind(|(since, ..)| at_least(&version, since)).unwrap_or(&RELEASES[0]);
    cx.set(KNOWN, list::join(GENERATIONS[1..].iter().map(|(name, ..)| name)));
    cx.set(COMMON, *common);
    cx.set("CUDA_ALL_GPU_ARCHITECTURES", "3.5;3.7;5.0;5.2;5.3;6.0;6.1;6.2;7.0;7.2;7.5;8.0;8.6");
    cx.set(LIMIT, *limit);
    cx.define(COMMANDS);
    Ok(())
}

fn detect(cx: &mut Context) -> Result<Value> {
    const FOUND: &str = "CUDA_GPU_DETECT_OUTPUT";
    if !cx.is_true(FOUND) {
        let has_language = cx.is_true("CMAKE_CUDA_COMPILER_LOADED");
        let folder = cx.value("PROJECT_BINARY_DIR");
        let source = cat!(folder, "/detect_cuda_compute_capabilities", if has_language { ".cu" } else { ".cpp" });
        write_file(cx, &source, DETECTOR.as_bytes())?;
        let includes = cat!("-DINCLUDE_DIRECTORIES=", cx.value("CUDA_INCLUDE_DIRS"));
        let libraries = if has_language { Vec::new() } else { cx.elements("CUDA_LIBRARIES") };
        let output = ["RUN_OUTPUT_VARIABLE", "_cuda_capabilities", "NO_CACHE"];
        invoke!(
            cx,
            "try_run",
            "_cuda_status",
            "_cuda_built",
            folder,
            source,
            "CMAKE_FLAGS",
            includes,
            "LINK_LIBRARIES",
            libraries,
            output
        )?;
        if cx.is_true("_cuda_built") && cx.value("_cuda_status") == "0" {
            let found = list::join(cx.value("_cuda_capabilities").split_str(" ").filter(|word| word.contains(&b'.')));
            cx.force_cache(FOUND, found, CacheType::Internal, "The compute capabilities of this machine's GPUs");
        }
    }
    let Some(found) = true_value(cx, FOUND) else {
        invoke!(cx, "message", "STATUS", "Automatic GPU detection failed. Building for common architectures.")?;
        return Ok(cx.value(COMMON));
    };
    // A GPU that is too new compiles the PTX of the newest common architecture.
    let (limit, newest) = (cx.value(LIMIT), cx.elements(COMMON).pop().unwrap_or_default());
    let usable = found
        .elements()
        .map(|found| if text::compare_versions(&found, &limit).is_lt() { found } else { newest.clone() });
    Ok(cat!(" ", list::join_with(usable, " ")))
}

/// Sets a variable to nvcc's flags for GPU generations or compute capabilities, or for `Auto`, `Common` or `All`.
#[derive(Arguments)]
struct SelectFlags {
    #[positional]
    variable: Value,
    #[unparsed]
    wanted: Vec<Value>,
}

fn is_capability(name: &[u8]) -> bool {
    let is_plain = |text: &[u8]| matches!(text, [b'0'..=b'9', b'.', b'0'..=b'9']);
    is_plain(name)
        || name
            .split_once_str("(")
            .is_some_and(|(real, rest)| is_plain(real) && rest.strip_suffix(b")").is_some_and(is_plain))
}

impl Command for SelectFlags {
    fn run(self, cx: &mut Context) -> Result {
        let wanted = match list::join(&self.wanted) {
            word if word == "All" => cx.value(KNOWN),
            word if word == "Common" => cx.value(COMMON),
            word if word == "Auto" || word.is_empty() => {
                let found = detect(cx)?;
                invoke!(cx, "message", "STATUS", cat!("Autodetected CUDA architecture(s): ", found))?;
                found
            }
            list => list,
        };
        let (mut binaries, mut portable) = (OrderedSet::default(), OrderedSet::default());
        for word in wanted.split(|byte| b"; \t".contains(byte)).filter(|word| !word.is_empty()) {
            let name = word.strip_suffix(b"+PTX").unwrap_or(word);
            let (real, ptx): (Vec<&[u8]>, &[u8]) = match GENERATIONS.iter().find(|(known, ..)| known.as_bytes() == name)
            {
                Some((_, real, ptx)) => (real.iter().map(|capability| capability.as_bytes()).collect(), ptx.as_bytes()),
                None if is_capability(name) => (vec![name], &name[..3]),
                None => {
                    cx.error(cat!("Unknown CUDA Architecture Name ", name, " in CUDA_SELECT_NVCC_ARCH_FLAGS"));
                    continue;
                }
            };
            binaries.extend(real.iter().map(|capability| capability.replace(".", "")));
            portable.extend((name != word).then(|| ptx.replace(".", "")));
        }
        let binaries = binaries.iter().map(|code| (code.get(3..5).unwrap_or(code), cat!("sm_", &code[..2])));
        let codes: Vec<(&[u8], Value)> =
            binaries.chain(portable.iter().map(|code| (&code[..], cat!("compute_", code)))).collect();
        cx.set(
            &self.variable,
            list::join(
                codes.iter().map(|(virtual_code, code)| cat!("-gencode;arch=compute_", virtual_code, ",code=", code)),
            ),
        );
        cx.set(cat!(self.variable, "_readable"), list::join_with(codes.iter().map(|(_, code)| code), " "));
        Ok(())
    }
}
