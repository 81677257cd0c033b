//! The files of a folder, and their entries in an archive.

use std::io::{self, Seek, Write};

use archive::Settings;
use builtins::script::file::archives::{Entries, Owners};
use interpreter::Host;
use interpreter::host::{FileKind, Metadata};
use interpreter::prelude::*;

use crate::Fallible;
use crate::job::{Job, failed};

#[derive(Clone)]
pub struct Member {
    /// Its path below the folder, or in the archive.
    pub name: Value,
    pub file: Value,
    pub metadata: Metadata,
}

/// All that lies below `root` and is wanted, in the order of the names. Links are not followed.
pub fn walk(host: &dyn Host, root: &Value, is_wanted: &dyn Fn(&Value, FileKind) -> bool) -> Fallible<Vec<Member>> {
    let (mut members, mut folders) = (Vec::new(), vec![Value::EMPTY]);
    while let Some(folder) = folders.pop() {
        let full = cat!(root, "/", folder);
        for entry in host.list(&full).map_err(failed("read", &full))? {
            let (name, file) = (cat!(folder, entry.name), cat!(full, entry.name));
            if is_wanted(&file, entry.kind) {
                folders.extend((entry.kind == FileKind::Directory).then(|| cat!(name, "/")));
                members.push(Member {
                    metadata: host.link_metadata(&file).map_err(failed("read", &file))?,
                    name,
                    file,
                });
            }
        }
    }
    members.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(members)
}

impl Job<'_> {
    /// The members of a folder, with `lead` before each name.
    pub fn members(&self, root: &Value, lead: &[u8]) -> Fallible<Vec<Member>> {
        let members = walk(&*self.cx.host, root, &|_, _| true)?;
        Ok(members.into_iter().map(|member| Member { name: cat!(lead, member.name), ..member }).collect())
    }

    pub fn fixed_time(&self) -> Option<i64> {
        text::integer(self.cx.env("SOURCE_DATE_EPOCH")?)
    }

    pub fn write_archive(
        &self,
        sink: impl Write + Seek,
        settings: Settings,
        members: &[Member],
        owners: Owners,
    ) -> io::Result<()> {
        let entries = Entries::new(&*self.cx.host, owners, self.fixed_time());
        archive::write(sink, settings, |add| {
            members.iter().try_for_each(|Member { name, file, metadata }| {
                let (entry, mut content) = entries.open(name, file, metadata)?;
                add(&entry, &mut content)
            })
        })
    }
}
