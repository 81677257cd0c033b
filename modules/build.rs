//! Embeds the files under `root`, which become `${CMAKE_ROOT}`.

use std::fmt::Write;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=root");
    let mut table = String::from("&[");
    for entry in walkdir::WalkDir::new("root").sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            writeln!(table, "({:?}, include_str!({:?})),", path.strip_prefix("root")?, path.canonicalize()?)?;
        }
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("files.rs"), table + "]")?)
}
