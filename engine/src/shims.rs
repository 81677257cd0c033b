//! The programs `cmake`, `ctest` and `cpack` that stand in for CMake's.

use interpreter::Host;
use interpreter::host::FileKind;
use interpreter::prelude::*;

// A link would do for most callers, but some resolve it and then look for `ctest` beside the result.
const HEADING: &str = "#!/bin/sh\n# Written by rmake --install-shims.\n";
const SHIMS: [(&str, &str); 3] = [("cmake", ""), ("ctest", " --test"), ("cpack", " --package")];
/// No shim is longer than this, so a real program need not be read.
const LONGEST: u64 = 1 << 15;

/// Returns the full path of the directory. Nothing is written where any of the names is some other file.
pub fn install_shims(host: &dyn Host, program: &Value, directory: &Value) -> std::result::Result<Value, Value> {
    let directory = path::absolute(directory, &host.current_directory());
    for file in SHIMS.map(|(name, _)| path::join(&directory, name)) {
        let Ok(found) = host.link_metadata(&file) else { continue };
        let is_small = found.kind == FileKind::File && found.size < LONGEST;
        if !is_small || !host.read(&file).is_ok_and(|text| text.starts_with(HEADING.as_bytes())) {
            return Err(cat!(file, " exists and is not one of rmake's shims. Choose another directory."));
        }
    }
    for (name, mode) in SHIMS {
        let file = path::join(&directory, name);
        let script = cat!(HEADING, "exec '", program.replace("'", "'\\''"), "'", mode, " \"$@\"\n");
        host.update(&file, &script, Some(0o755))
            .map_err(|error| cat!("Cannot write ", file, ": ", error.to_string()))?;
    }
    Ok(directory)
}
