//! `file(COPY)` and `file(INSTALL)`: the work.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use interpreter::Host;
use interpreter::host::{FileKind, Metadata};
use interpreter::prelude::*;
use pattern::Pattern;

use crate::script::file::copy::{self, When};
use crate::script::file::permissions;
use crate::script::forms::reason;

/// More links than this in a chain are a cycle.
const LONGEST_CHAIN: usize = 40;

pub struct Rule {
    pub pattern: Arc<Pattern>,
    pub excludes: bool,
    /// 0 leaves the usual mode.
    pub mode: u32,
}

/// What `CMAKE_INSTALL_MODE` asks for instead of a copy.
#[derive(Clone, Copy)]
pub struct Links {
    pub is_relative: bool,
    pub or_copy: bool,
}

#[derive(Default)]
pub struct Copier {
    pub installs: bool,
    pub rules: Vec<Rule>,
    pub needs_match: bool,
    pub follows_chain: bool,
    pub is_optional: bool,
    /// Copies even what looks up to date.
    pub always: bool,
    pub messages: Option<&'static str>,
    pub links: Option<Links>,
    /// `None` takes the source's.
    pub file_mode: Option<u32>,
    pub directory_mode: Option<u32>,
    /// For directories that are only made on the way.
    pub parent_mode: Option<u32>,
    /// The length of `DESTDIR`, which the manifest leaves out.
    pub root_length: usize,
    pub manifest: Vec<Value>,
}

impl Copier {
    pub fn failure(&self, text: impl AsRef<[u8]>) -> Error {
        Error::usage(cat!(if self.installs { "INSTALL " } else { "COPY " }, text.as_ref()))
    }

    fn cannot(&self, action: impl AsRef<[u8]>, path: &[u8], error: io::Error) -> Error {
        self.failure(cat!("cannot ", action.as_ref(), " \"", path, "\": ", reason(&error), "."))
    }

    pub fn mode(&self, names: &[Value]) -> Result<u32> {
        permissions::mode(names).map_err(|name| self.failure(cat!("given invalid permission \"", name, "\".")))
    }

    pub fn make_directories(&self, host: &dyn Host, directory: &[u8]) -> io::Result<()> {
        let new: Vec<_> =
            path::ancestors(directory).take_while(|path| self.parent_mode.is_some() && !host.exists(path)).collect();
        host.create_directories(directory)?;
        self.parent_mode.map_or(Ok(()), |mode| new.into_iter().try_for_each(|path| host.set_mode(path, mode)))
    }

    fn report(&mut self, cx: &Context, to: &[u8], is_new: bool, is_directory: bool) {
        if !self.installs {
            return;
        }
        if self.messages != Some("MESSAGE_NEVER") && (is_new || self.messages != Some("MESSAGE_LAZY")) {
            cx.status(cat!(if is_new { "Installing: " } else { "Up-to-date: " }, to));
        }
        self.manifest.extend((!is_directory).then(|| to[self.root_length..].into()));
    }

    pub fn copy(&mut self, cx: &Context, from: &[u8], to: &[u8]) -> Result {
        let (mut is_matched, mut mode) = (false, 0);
        for rule in self.rules.iter().filter(|rule| rule.pattern.is_match(from)) {
            if rule.excludes {
                return Ok(());
            }
            (is_matched, mode) = (true, mode | rule.mode);
        }
        let host = &*cx.host;
        if self.needs_match && !is_matched && !host.is_directory(from) {
            return Ok(());
        }
        let (mut source, mut old) = (host.link_metadata(from), host.metadata(to).ok());
        let is_link = source.as_ref().is_ok_and(|source| source.kind == FileKind::Symlink);
        let followed = if is_link { host.metadata(from).ok() } else { source.as_ref().ok().copied() };
        let is_same = followed.zip(old).is_some_and(|(source, old)| source.identity == old.identity);
        // A link that an earlier install made is not the file itself.
        if is_same && (self.links.is_none() || host.read_link(to).is_err()) {
            return Ok(());
        }
        let (mut from, mut to) = (Value::from(from), Value::from(to));
        if self.follows_chain && is_link {
            (from, to) = self.copy_chain(cx, from, to)?;
            (source, old) = (host.link_metadata(&from), host.metadata(&to).ok());
        }
        match source {
            Err(_) if self.is_optional => Ok(()),
            Err(error) => Err(self.cannot("find", &from, error)),
            Ok(source) if source.kind == FileKind::Directory => self.copy_directory(cx, &from, &to, mode),
            Ok(source) if source.kind == FileKind::Symlink => {
                let target = host.read_link(&from).map_err(|error| self.cannot("read symlink", &from, error))?;
                let failed = cat!("duplicate symlink\n  ", from, "\nat\n  ", to);
                self.link(cx, &target, &to)
                    .map_err(|error| self.failure(cat!("cannot ", failed, "\nbecause: ", obstacle(host, &to, &error))))
            }
            Ok(source) => self.copy_file(cx, (&from, source), (&to, old), mode),
        }
    }

    /// Makes each link of a chain point to the next beside it, and returns the two paths of the file at its end.
    fn copy_chain(&mut self, cx: &Context, mut from: Value, mut to: Value) -> Result<(Value, Value)> {
        for _ in 0..LONGEST_CHAIN {
            let Ok(target) = cx.host.read_link(&from) else { return Ok((from, to)) };
            from = if target.starts_with(b"/") { target } else { path::join(path::parent(&from), target) };
            let next = path::join(path::parent(&to), path::name(&from));
            if next != to {
                self.link(cx, path::name(&from), &to).map_err(|error| self.cannot("create symlink", &to, error))?;
            }
            to = next;
        }
        Err(self.failure(cat!("cannot follow \"", from, "\": Too many levels of symbolic links.")))
    }

    fn link(&mut self, cx: &Context, target: &[u8], link: &[u8]) -> io::Result<()> {
        let is_new = self.always || !cx.host.read_link(link).is_ok_and(|old| old == target);
        self.report(cx, link, is_new, false);
        if !is_new {
            return Ok(());
        }
        let _ = cx.host.remove_file(link);
        cx.host.create_directories(path::parent(link))?;
        cx.host.symlink(target, link)
    }

    fn copy_file(
        &mut self,
        cx: &Context,
        (from, source): (&[u8], Metadata),
        (to, mut old): (&[u8], Option<Metadata>),
        mode: u32,
    ) -> Result {
        let host = &*cx.host;
        if let Some(links) = self.links {
            let target = if links.is_relative {
                path::relative(&path::normalize(path::parent(to)), &path::normalize(from))
            } else {
                from.into()
            };
            match self.link(cx, &target, to) {
                Err(_) if links.or_copy => {
                    self.manifest.pop();
                    old = host.metadata(to).ok();
                }
                linked => return linked.map_err(|error| self.cannot("create symlink", to, error)),
            }
        }
        // File systems keep times at different resolutions.
        let is_current = |old: Metadata| {
            let distance = old.modified.duration_since(source.modified).unwrap_or_else(|earlier| earlier.duration());
            distance < Duration::from_secs(1) && old.size == source.size
        };
        let is_new = self.always || !old.is_some_and(is_current);
        self.report(cx, to, is_new, false);
        if is_new {
            let copied = host
                .create_directories(path::parent(to))
                .and_then(|()| copy::replace_file(host, from, to, When::Always));
            copied.map_err(|error| self.cannot(cat!("copy file \"", from, "\" to"), to, error))?;
            if !self.always {
                host.set_modified(to, source.modified)
                    .map_err(|error| self.cannot("set modification time on", to, error))?;
            }
        }
        let mode = chosen(mode, self.file_mode).unwrap_or(source.mode);
        if !is_new && old.is_some_and(|old| old.mode == mode) { Ok(()) } else { self.set_mode(host, to, mode) }
    }

    /// An empty `from` only makes the directory.
    pub fn copy_directory(&mut self, cx: &Context, from: &[u8], to: &[u8], mode: u32) -> Result {
        let host = &*cx.host;
        // Listed first, so that a destination inside the source is not copied into itself.
        let entries = if from.is_empty() { Ok(Vec::new()) } else { host.list(from) };
        let entries = entries.map_err(|error| self.cannot("read directory", from, error))?;
        self.report(cx, to, !host.is_directory(to), true);
        self.make_directories(host, to).map_err(|error| self.cannot("make directory", to, error))?;
        let mode = chosen(mode, self.directory_mode).or_else(|| Some(host.metadata(from).ok()?.mode));
        mode.map_or(Ok(()), |mode| self.set_mode(host, to, mode | 0o700))?;
        for entry in entries {
            self.copy(cx, &cat!(from, "/", entry.name), &cat!(to, "/", entry.name))?;
        }
        mode.filter(|mode| mode & 0o700 != 0o700).map_or(Ok(()), |mode| self.set_mode(host, to, mode))
    }

    fn set_mode(&self, host: &dyn Host, path: &[u8], mode: u32) -> Result {
        host.set_mode(path, mode).map_err(|error| self.cannot("set permissions on", path, error))
    }
}

fn chosen(by_rule: u32, usual: Option<u32>) -> Option<u32> {
    [Some(by_rule), usual].into_iter().flatten().find(|&mode| mode != 0)
}

fn obstacle(host: &dyn Host, link: &[u8], error: &io::Error) -> String {
    if host.is_directory(link) { "A directory already exists at that location".into() } else { reason(error) }
}
