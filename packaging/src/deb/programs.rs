//! What a Debian package says of its programs and libraries: what they need, what they offer, and their debug symbols.

use interpreter::host::{FileKind, Stream};
use interpreter::prelude::*;
use toolchain::elf::Elf;

use crate::Fallible;
use crate::job::{Job, failed};

/// An ELF file, by its full path.
pub type Program = (Value, Elf);

/// The lines of `shlibs`: each library that has a version in its soname, with the package that provides it.
pub fn shlibs(programs: &[Program], provider: &Value) -> Vec<u8> {
    let line = |soname: &Value| {
        let (name, version) =
            soname.split_once_str(".so.").or_else(|| soname.strip_suffix(b".so")?.rsplit_once_str("-"))?;
        version.first().is_some_and(u8::is_ascii_digit).then(|| cat!(name, " ", version, " ", provider, "\n"))
    };
    let lines: model::OrderedSet<_> = programs.iter().filter_map(|(_, elf)| line(elf.soname.as_ref()?)).collect();
    list::join_with(lines, "").to_vec()
}

/// Whether a library lies in `/lib` or `/usr/lib`, or in a folder right below, where the loader's cache covers it.
pub fn need_ldconfig(programs: &[Program], root: &Value) -> bool {
    let cached = ["lib", "usr/lib"].map(|folder| path::join(root, folder));
    let libraries = programs.iter().filter(|(file, elf)| elf.soname.is_some() || file.ends_with(b".so"));
    libraries
        .map(|(file, _)| path::parent(file))
        .any(|folder| cached.iter().any(|known| *known == folder || *known == path::parent(folder)))
}

impl Job<'_> {
    pub(super) fn programs(&self, root: &Value) -> Fallible<Vec<Program>> {
        let files = self.members(root, b"")?.into_iter().filter(|member| member.metadata.kind == FileKind::File);
        Ok(files
            .filter_map(|member| Some((member.file.clone(), Elf::read(self.cx.host.open(&member.file).ok()?)?)))
            .collect())
    }

    /// Asks `dpkg-shlibdeps` for the packages of the libraries that the programs load.
    pub(super) fn library_dependencies(&self, root: &Value, programs: &[Program]) -> Fallible<Value> {
        let files: Vec<_> = programs.iter().filter(|(_, elf)| elf.is_dynamic).map(|(file, _)| file.clone()).collect();
        if files.is_empty() {
            return Ok(Value::EMPTY);
        }
        self.cx.host.print(Stream::Error, b"CPackDeb: - Generating dependency list\n");
        // It wants `debian/control` where it runs, and knows the top of a package by `DEBIAN`.
        let (host, control, mark) =
            (&self.cx.host, path::join(&self.top, "debian/control"), path::join(root, "DEBIAN"));
        let was_there = host.exists(&mark);
        host.update(&control, b"", None)
            .and_then(|_| host.create_directories(&mark))
            .map_err(failed("write", &control))?;
        let private = self
            .cx
            .elements("CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS")
            .into_iter()
            .map(|folder| cat!("-l", folder));
        let words =
            ["dpkg-shlibdeps", "--ignore-missing-info", "-O"].map(Value::from).into_iter().chain(private).chain(files);
        let output = self.capture(words.collect(), &self.top)?;
        if !was_there {
            host.remove_tree(&mark).map_err(failed("remove", &mark))?;
        }
        Ok(output.lines().find_map(|line| line.strip_prefix(b"shlibs:Depends=")).unwrap_or_default().into())
    }

    /// Moves the debug symbols of the programs below `folder`, and returns their build ids.
    pub(super) fn split_symbols(&self, programs: &[Program], folder: &Value) -> Fallible<Vec<Value>> {
        let tool =
            |name: &str| self.cx.non_empty(cat!("CPACK_", name.to_uppercase(), "_EXECUTABLE")).unwrap_or(name.into());
        let mut ids = model::OrderedSet::default();
        for (file, _) in programs {
            let listing = self.capture(
                vec![tool("readelf"), "--notes".into(), "--sections".into(), "--wide".into(), file.clone()],
                &self.top,
            )?;
            let id = listing
                .split_once_str("Build ID: ")
                .and_then(|(_, rest)| rest.lines().next())
                .filter(|id| id.len() > 2);
            let Some(id) = id.filter(|_| listing.contains_str(" .symtab ")) else { continue };
            let symbols = cat!(folder, "/usr/lib/debug/.build-id/", id[..2], "/", id[2..], ".debug");
            self.cx.host.create_directories(path::parent(&symbols)).map_err(failed("create", folder))?;
            self.capture(vec![tool("objcopy"), "--only-keep-debug".into(), file.clone(), symbols], &self.top)?;
            self.capture(vec![tool("objcopy"), "--strip-unneeded".into(), file.clone()], &self.top)?;
            ids.insert(Value::new(id));
        }
        Ok(ids.into_iter().collect())
    }
}
