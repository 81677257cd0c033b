//! The programs that the suite needs, installed from PyPI into `.tools` on first use.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use crate::{Result, checkout, process};

const CMAKE: &[&str] = &["cmake==4.4.2"];
const NINJA: &[&str] = &["ninja==1.13.0"];
const CUDA: &[&str] = &[
    "nvidia-cuda-nvcc==13.0.*",
    "nvidia-cuda-crt==13.0.*",
    "nvidia-nvvm==13.0.*",
    "nvidia-cuda-runtime==13.0.*",
    "nvidia-cuda-cccl==13.0.*",
    "nvidia-cublas==13.0.*",
];

pub fn cmake() -> Result<PathBuf> {
    Ok(install("cmake-4.4.2", CMAKE)?.join("cmake/data/bin/cmake"))
}

pub fn readers() -> Result<compare::Readers> {
    let cmake = cmake()?;
    Ok(compare::Readers { ctest: cmake.with_file_name("ctest"), cmake })
}

/// The folder that holds `ninja`, unless one is on the `PATH` already.
pub fn ninja_folder() -> Result<Option<PathBuf>> {
    if process::is_on_path("ninja") {
        return Ok(None);
    }
    Ok(Some(install("ninja-1.13.0", NINJA)?.join("bin")))
}

/// The root of a CUDA toolkit: `RMAKE_TEST_CUDA`, or NVIDIA's wheels.
pub fn cuda() -> Result<PathBuf> {
    if let Some(root) = std::env::var_os("RMAKE_TEST_CUDA") {
        return Ok(root.into());
    }
    let root = install("cuda-13.0", CUDA)?.join("nvidia/cu13");
    // A wheel holds no symbolic links, and nvcc and the linker look for these.
    let links = [
        ("lib64", "lib"),
        ("lib/libcudart.so", "libcudart.so.13"),
        ("lib/libcublas.so", "libcublas.so.13"),
        ("lib/libcublasLt.so", "libcublasLt.so.13"),
    ];
    for (link, target) in links {
        match std::os::unix::fs::symlink(target, root.join(link)) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => return Err(error.into()),
            _ => {}
        }
    }
    Ok(root)
}

fn install(name: &str, requirements: &[&str]) -> Result<PathBuf> {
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
        fs::rename(target, &folder)?;
    }
    Ok(folder)
}
