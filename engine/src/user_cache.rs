//! `--cache-info` and `--cache-clear`.

use interpreter::Host;
use interpreter::host::Stream;
use model::{Value, cat, path};
use toolchain::user_cache::{self, DOWNLOADS, PROBES};

fn home(host: &dyn Host) -> Result<Value, Value> {
    let home = user_cache::home(&host.environment().into_iter().collect());
    home.ok_or_else(|| "There is no cache, since neither XDG_CACHE_HOME nor HOME holds a full path.".into())
}

/// Prints where the user's cache is, and how full.
pub fn describe(host: &dyn Host) -> Result<(), Value> {
    let is_on = user_cache::enabled_home(&host.environment().into_iter().collect()).is_some();
    let home = home(host)?;
    let mut text = cat!("folder: ", home, if is_on { "\n" } else { " (RMAKE_NO_CACHE turns it off)\n" });
    for section in [PROBES, DOWNLOADS] {
        let (files, bytes) = user_cache::measure(host, &path::join(&home, section.name));
        let (used, limit) = (bytes as f64 / f64::from(1 << 20), section.limit >> 20);
        text.push(format!("{}: {files} files, {used:.1} of {limit} MiB\n", section.title));
    }
    host.print(Stream::Output, &text);
    Ok(())
}

/// Removes the probes and downloads, in every release's format. The modules stay, since a configure may be reading them.
pub fn clear(host: &dyn Host) -> Result<(), Value> {
    let home = home(host)?;
    let entries = host.list(&home).into_iter().flatten();
    for entry in
        entries.filter(|entry| [PROBES, DOWNLOADS].iter().any(|it| entry.name.starts_with(it.title.as_bytes())))
    {
        let folder = path::join(&home, entry.name);
        host.remove_tree(&folder).map_err(|error| cat!("Cannot remove ", folder, ": ", error.to_string()))?;
    }
    Ok(())
}
