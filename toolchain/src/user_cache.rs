//! rmake's folder in the user's cache. All of it can be deleted at any time.

use interpreter::Host;
use interpreter::host::FileKind;
use model::{Value, path};

use crate::probe::Environment;

/// One kind of thing that is kept there.
pub struct Section {
    pub title: &'static str,
    /// A new format gets a new name.
    pub name: &'static str,
    /// In bytes. What was written first makes room.
    pub limit: u64,
}

pub const PROBES: Section = Section { title: "probes", name: "probes-1", limit: 256 << 20 };
pub const DOWNLOADS: Section = Section { title: "downloads", name: "downloads", limit: 4 << 30 };

const BLOCK: u64 = 4096;

pub fn home(environment: &Environment) -> Option<Value> {
    let absolute = |name: &str| environment.get(name.as_bytes()).filter(|value| value.starts_with(b"/"));
    let cache =
        absolute("XDG_CACHE_HOME").cloned().or_else(|| absolute("HOME").map(|home| path::join(home, ".cache")))?;
    Some(path::join(&cache, "rmake"))
}

/// The folder, unless the user has turned caching off.
pub fn enabled_home(environment: &Environment) -> Option<Value> {
    let is_off = environment.get(&b"RMAKE_NO_CACHE"[..]).is_some_and(|value| !value.is_empty() && value != "0");
    home(environment).filter(|_| !is_off)
}

/// Makes a folder this user's alone, and returns whether it can be trusted. What it holds may be secret, and is run.
pub fn make_private(host: &dyn Host, folder: &[u8]) -> bool {
    let (found, is_new) = match host.metadata(folder) {
        Err(_) => (host.create_directories(folder).and_then(|()| host.metadata(folder)), true),
        found => (found, false),
    };
    found.is_ok_and(|found| {
        // Anyone may have put anything into a folder that all can write to.
        let is_own = found.kind == FileKind::Directory && found.owner.0 == host.user();
        is_own
            && (is_new || found.mode & 0o002 == 0)
            && (found.mode & 0o077 == 0 || host.set_mode(folder, 0o700).is_ok())
    })
}

impl Section {
    /// The section's folder, if it can be trusted.
    pub fn open(&self, host: &dyn Host, home: &[u8]) -> Option<Value> {
        Some(path::join(home, self.name)).filter(|folder| make_private(host, home) && make_private(host, folder))
    }
}

/// The room that a file takes on disk.
pub fn occupied(size: u64) -> u64 {
    size.max(1).next_multiple_of(BLOCK)
}

/// The number of files at or below a path, and the room that they take.
pub fn measure(host: &dyn Host, path: &[u8]) -> (u64, u64) {
    match host.link_metadata(path) {
        Ok(entry) if entry.kind == FileKind::Directory => {
            let inner = host.list(path).into_iter().flatten().map(|entry| measure(host, &path::join(path, entry.name)));
            inner.fold((0, 0), |sum, (files, bytes)| (sum.0 + files, sum.1 + bytes))
        }
        Ok(entry) => (1, occupied(entry.size)),
        Err(_) => (0, 0),
    }
}

/// Removes the oldest entries of a folder until the rest fit. Returns whether the folder is there.
pub fn trim(host: &dyn Host, folder: &[u8], room: u64) -> bool {
    let Ok(entries) = host.list(folder) else { return false };
    let describe = |path: Value| {
        let entry = host.link_metadata(&path).ok()?;
        let size = if entry.kind == FileKind::Directory { measure(host, &path).1 } else { occupied(entry.size) };
        Some((entry.changed, size, path))
    };
    let mut entries: Vec<_> = entries.iter().filter_map(|entry| describe(path::join(folder, &entry.name))).collect();
    entries.sort();
    let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
    for (_, size, path) in entries {
        if total <= room {
            break;
        }
        // Another process may have been quicker.
        host.remove_file(&path).or_else(|_| host.remove_tree(&path)).ok();
        total -= size;
    }
    true
}

#[cfg(test)]
mod tests {
    use interpreter::RealHost;

    use super::*;

    #[test]
    fn trimming_leaves_what_fits() {
        let folder = tempfile::tempdir().unwrap();
        let folder = path::from_native(folder.path());
        ["a", "b", "c"].iter().for_each(|name| RealHost.write(&path::join(&folder, name), &[0; 5000]).unwrap());
        assert!(trim(&RealHost, &folder, 5 * BLOCK));
        assert_eq!(measure(&RealHost, &folder), (2, 4 * BLOCK));
        assert!(!RealHost.exists(&path::join(&folder, "a")));
    }
}
