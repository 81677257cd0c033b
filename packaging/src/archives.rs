//! Packages that are one archive.

use std::io::Write;

use archive::Settings;
use builtins::script::file::copy::differ;
use interpreter::host::FileKind;
use interpreter::prelude::*;
use model::OrderedMap;

use crate::Fallible;
use crate::components::{Part, as_file_name};
use crate::formats::Family;
use crate::job::{Job, failed};
use crate::tree::Member;

const UNPACKER: &str = include_str!("unpacker.sh");

impl Job<'_> {
    fn archive_name(&self, part: &Part) -> Value {
        let base = self.first(["CPACK_ARCHIVE_FILE_NAME", "CPACK_PACKAGE_FILE_NAME"]).unwrap_or_default();
        let stem = part.name.as_ref().map_or(base.clone(), |name| {
            let title =
                cat!("CPACK_COMPONENT_", if part.is_group { "GROUP_" } else { "" }, name.upper(), "_DISPLAY_NAME");
            let title = self
                .cx
                .non_empty(title)
                .filter(|_| self.cx.is_on(cat!("CPACK_", self.format.name, "_USE_DISPLAY_NAME_IN_FILENAME")));
            let own = self.cx.non_empty(cat!("CPACK_ARCHIVE_", name.upper(), "_FILE_NAME"));
            own.unwrap_or_else(|| cat!(base, "-", as_file_name(title.as_ref().unwrap_or(name))))
        });
        match self.cx.non_empty("CPACK_ARCHIVE_FILE_EXTENSION") {
            Some(extension) => cat!(stem, ".", extension.strip_prefix(b".").unwrap_or(&extension)),
            None => cat!(stem, self.format.extension),
        }
    }

    /// Components may share a file, if it is the same in each.
    fn archive_members(&self, part: &Part) -> Fallible<Vec<Member>> {
        let has_top = match part.components.is_empty() {
            true => self
                .cx
                .get("CPACK_INCLUDE_TOPLEVEL_DIRECTORY")
                .map_or(self.format.family == Family::Archive, |value| text::is_on(value)),
            false => self.cx.is_on("CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY"),
        };
        let lead = if has_top { cat!(self.cx.value("CPACK_PACKAGE_FILE_NAME"), "/") } else { Value::EMPTY };
        let (host, mut merged) = (&*self.cx.host, OrderedMap::<Value, Member>::default());
        for root in
            part.components.iter().map(|(_, root)| root).chain(part.components.is_empty().then_some(&self.stage))
        {
            for member in self.members(root, &lead)? {
                let first = merged.entry(member.name.clone()).or_insert_with(|| member.clone());
                let is_other = match (first.metadata.kind, member.metadata.kind) {
                    _ if first.file == member.file => false,
                    (FileKind::File, FileKind::File) => differ(host, &first.file, &member.file),
                    (FileKind::Symlink, FileKind::Symlink) => {
                        host.read_link(&first.file).ok() != host.read_link(&member.file).ok()
                    }
                    (kind, other) => kind != other,
                };
                if is_other {
                    return Err(cat!("ERROR The data in files with the same filename is different: ", member.name));
                }
            }
        }
        Ok(merged.into_values().collect())
    }

    /// Returns the package's path.
    pub fn archive(&self, part: &Part) -> Fallible<Value> {
        let (format, host, members) = (self.format, &self.cx.host, self.archive_members(part)?);
        let level = self.level("CPACK_ARCHIVE_COMPRESSION_LEVEL", format.compression)?;
        let settings = Settings { format: format.container, compression: Some(format.compression), level };
        let owners = ["CPACK_ARCHIVE_UID", "CPACK_ARCHIVE_GID"]
            .map(|name| u32::try_from(text::integer(&self.cx.value(name)).unwrap_or(0)).ok());
        let file = path::join(&self.top, self.archive_name(part));
        let header = if format.family == Family::Script { self.unpacker()? } else { Vec::new() };
        let written =
            host.create_directories(path::parent(&file)).and_then(|()| host.create(&file)).and_then(|mut sink| {
                sink.write_all(&header)?;
                self.write_archive(sink, settings, &members, owners)?;
                if header.is_empty() { Ok(()) } else { host.set_mode(&file, 0o755) }
            });
        written.map_err(failed("write", &file))?;
        Ok(file)
    }

    fn unpacker(&self) -> Fallible<Vec<u8>> {
        let license = self
            .cx
            .non_empty("CPACK_RESOURCE_FILE_LICENSE")
            .map(|file| self.cx.host.read(&file).map_err(failed("read", &file)));
        let title =
            list::join_with(["NAME", "VERSION", "VENDOR"].map(|part| self.cx.value(cat!("CPACK_PACKAGE_", part))), " ");
        let settings = [
            ("title", title),
            ("folder", self.cx.value("CPACK_PACKAGE_FILE_NAME")),
            ("license", license.transpose()?.unwrap_or_default().into()),
        ];
        let settings =
            list::join_with(settings.map(|(name, value)| cat!(name, "='", value.replace("'", "'\\''"), "'\n")), "");
        let first_line = settings.lines().count() + UNPACKER.lines().count() + 3;
        Ok(cat!("#!/bin/sh\n", settings, "archive_line=", first_line, "\n", UNPACKER).to_vec())
    }
}
