//! Embeds the files under `root`, which become `${CMAKE_ROOT}`.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=root");
    let mut table = String::from("&[");
    let mut digest = DefaultHasher::new();
    for entry in walkdir::WalkDir::new("root").sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            (&path, std::fs::read(&path)?).hash(&mut digest);
            writeln!(table, "({:?}, include_str!({:?})),", path.strip_prefix("root")?, path.canonicalize()?)?;
        }
    }
    // Hashing at run time would page in every module at each start.
    println!("cargo::rustc-env=ROOT_DIGEST={:x}", digest.finish());
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("files.rs"), table + "]")?)
}
