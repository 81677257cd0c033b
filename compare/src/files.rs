//! The files of a build tree or an installation.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::cache::Cache;
use crate::snapshot::Expected;
use crate::{Error, Readers, graph, lazy_regex};

lazy_regex!(
    GENERATORS_OWN = r"^(CMakeFiles|\.cmake|\.git|Testing|tmp|.*-(subbuild|tmp|stamp)"
        r"|build\.ninja|\.ninja_.*|CMakeCache\.txt|DartConfiguration\.tcl)$"
);
lazy_regex!(PACKAGE_FILE = r"(?m)^\s*add_(library|executable)\([^)]*IMPORTED|PACKAGE_VERSION_COMPATIBLE");
lazy_regex!(EXPORT_HEADER = "_DEPRECATED_NO_EXPORT");
lazy_regex!(EXPORT_MACRO = r"# *define +(\w+(EXPORT|_DEPRECATED))\s");

/// Every file under `top` by its relative name, with a description of its content.
pub fn describe(top: &Path, cache: &Cache, readers: &Readers) -> Result<Vec<(String, Expected)>, Error> {
    let walk = WalkDir::new(top).min_depth(1).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !GENERATORS_OWN.is_match(entry.file_name().as_encoded_bytes())) {
        let entry = entry.map_err(|cause| Error::at(top, cause))?;
        let (path, kind) = (entry.path(), entry.file_type());
        let description = if kind.is_symlink() {
            let target = path.read_link().map_err(|cause| Error::at(path, cause))?;
            Expected::Exactly(format!("link to {}", cache.portable(&target.to_string_lossy())))
        } else if kind.is_file() {
            content(path, cache, readers)?
        } else {
            continue;
        };
        files.push((path.strip_prefix(top).unwrap_or(path).to_string_lossy().into_owned(), description));
    }
    Ok(files)
}

fn content(path: &Path, cache: &Cache, readers: &Readers) -> Result<Expected, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::at(path, cause))?;
    // A generated script is worded freely: only its effect counts.
    if path.extension().is_some_and(|extension| extension == "cmake") {
        let effect = if PACKAGE_FILE.is_match(&bytes) { readers.package_effect(path)? } else { None };
        return Ok(effect.map_or(Expected::Prefix(String::new()), |text| Expected::Exactly(cache.portable(&text))));
    }
    let body = match std::str::from_utf8(&bytes) {
        Ok(text) if path.ends_with("compile_commands.json") => {
            compile_commands(text, cache).map_err(|cause| Error::at(path, cause))?
        }
        Ok(_) if EXPORT_HEADER.is_match(&bytes) => export_macros(&bytes),
        Ok(text) => cache.portable(text),
        Err(_) => Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect(),
    };
    let mode = path.metadata().map_err(|cause| Error::at(path, cause))?.permissions().mode() & 0o777;
    Ok(Expected::Exactly(format!("mode {mode:o}\n{body}")))
}

fn compile_commands(json: &str, cache: &Cache) -> serde_json::Result<String> {
    let rows: Vec<serde_json::Value> = serde_json::from_str(json)?;
    let describe = |row: &serde_json::Value| {
        let field = |name: &str| row[name].as_str().unwrap_or_default();
        let (output, file) = (cache.portable_path(field("output")), cache.portable(field("file")));
        format!("{output} from {file}: {}\n", graph::command(field("command"), cache).text())
    };
    let mut lines: Vec<String> = rows.iter().map(describe).collect();
    lines.sort();
    Ok(lines.concat())
}

fn export_macros(header: &[u8]) -> String {
    let mut names: Vec<_> =
        EXPORT_MACRO.captures_iter(header).map(|found| String::from_utf8_lossy(&found[1]).into_owned()).collect();
    names.retain(|name| !name.ends_with("NO_DEPRECATED"));
    names.sort();
    names.dedup();
    names.join(" ")
}
