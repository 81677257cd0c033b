//! The programs that the suite needs, installed from PyPI into `.tools` on first use.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::{Result, checkout, process};

const CMAKE: &[&str] = &["cmake==4.4.2"];
const NINJA: &[&str] = &["ninja==1.13.0"];
const CUDA_ROOT: &str = "nvidia/cu13";
const CUDA: &[&str] = &[
    "nvidia-cuda-nvcc==13.0.*",
    "nvidia-cuda-crt==13.0.*",
    "nvidia-nvvm==13.0.*",
    "nvidia-cuda-runtime==13.0.*",
    "nvidia-cuda-cccl==13.0.*",
    "nvidia-cublas==13.0.*",
];

pub fn cmake() -> Result<PathBuf> {
    Ok(install("cmake-4.4.2", CMAKE, |_| Ok(()))?.join("cmake/data/bin/cmake"))
}

pub fn readers() -> Result<compare::Readers> {
    let cmake = cmake()?;
    Ok(compare::Readers { ctest: cmake.with_file_name("ctest"), cmake })
}

/// This process's `PATH`, with a `ninja` added where it has none.
pub fn search_path() -> Result<OsString> {
    let own = (!process::is_on_path("ninja")).then(|| install("ninja-1.13.0", NINJA, |_| Ok(()))).transpose()?;
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths(own.map(|folder| folder.join("bin")).into_iter().chain(std::env::split_paths(&inherited)))?)
}

/// The root of a CUDA toolkit: `RMAKE_TEST_CUDA`, or NVIDIA's wheels.
pub fn cuda() -> Result<PathBuf> {
    if let Some(root) = std::env::var_os("RMAKE_TEST_CUDA") {
        return Ok(root.into());
    }
    Ok(install("cuda-13.0", CUDA, complete_toolkit)?.join(CUDA_ROOT))
}

/// Adds what NVIDIA's installer has and its wheels lack: links for the linker, and a stand-in for the driver.
fn complete_toolkit(folder: &Path) -> Result<()> {
    let root = folder.join(CUDA_ROOT);
    symlink("lib", root.join("lib64"))?;
    for library in ["cudart", "cublas", "cublasLt"] {
        symlink(format!("lib{library}.so.13"), root.join(format!("lib/lib{library}.so")))?;
    }
    let header = fs::read_to_string(root.join("include/cuda.h"))?;
    let declared = Regex::new(r"(?-u:\bcu[A-Z]\w*)")?;
    let names: BTreeSet<&str> = declared.find_iter(&header).map(|name| name.as_str()).collect();
    // 34 is CUDA_ERROR_STUB_LIBRARY.
    let functions: Vec<String> = names.iter().map(|name| format!("int {name}(void) {{ return 34; }}")).collect();
    let stubs = root.join("lib/stubs");
    fs::create_dir(&stubs)?;
    fs::write(stubs.join("cuda.c"), functions.join("\n"))?;
    let options = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", "libcuda.so", "cuda.c"];
    process::succeed(Command::new("cc").current_dir(stubs).args(options)).map(drop)
}

fn install(name: &str, requirements: &[&str], complete: fn(&Path) -> Result<()>) -> Result<PathBuf> {
    let tools = checkout().join(".tools");
    let folder = tools.join(name);
    fs::create_dir_all(&tools)?;
    let lock = File::create(tools.join(format!("{name}.lock")))?;
    lock.lock()?;
    if !folder.exists() {
        // The folder appears whole or not at all.
        let partial = tempfile::tempdir_in(&tools)?;
        let target = partial.path().join(name);
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target"]).arg(&target);
        process::succeed(pip.args(requirements))?;
        complete(&target)?;
        fs::rename(target, &folder)?;
    }
    Ok(folder)
}
