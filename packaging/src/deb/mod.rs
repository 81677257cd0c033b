//! Debian packages: an `ar` archive of a version, the control files and the data.

mod control;
mod programs;

use std::io::{self, Write};

use archive::{Compression, Format, Settings};
use builtins::script::file::archives::seconds;
use builtins::script::hash::Algorithm;
use interpreter::host::FileKind;
use interpreter::prelude::*;

use self::control::{Control, Package};
use crate::Fallible;
use crate::components::Part;
use crate::job::{Job, failed};
use crate::tree::Member;

const COMPRESSIONS: [(&str, &str, Compression); 6] = [
    ("gzip", ".gz", Compression::Deflate),
    ("bzip2", ".bz2", Compression::Bzip2),
    ("lzma", ".lzma", Compression::Lzma),
    ("xz", ".xz", Compression::Xz),
    ("zstd", ".zst", Compression::Zstd),
    ("none", "", Compression::None),
];
const SCRIPTS: [&str; 5] = ["config", "postinst", "postrm", "preinst", "prerm"];

/// A file beside `control`: its name, its content and its permissions.
type Extra = (Value, Vec<u8>, u32);

impl Job<'_> {
    /// Returns the paths of the package and, if it has one, of the package of its debug symbols.
    pub fn debian(&self, part: &Part, all: &[Part]) -> Fallible<Vec<Value>> {
        let (package, root) =
            (Package { job: self, part }, part.components.first().map_or(&self.stage, |(_, root)| root));
        let (mut control, programs) = (package.control()?, self.programs(root)?);
        let needed =
            if package.is_on("PACKAGE_SHLIBDEPS") { self.library_dependencies(root, &programs)? } else { Value::EMPTY };
        package.add_dependencies(&mut control, all, needed);
        let mut extras = self.extras(&package, root)?;
        let lists_libraries = self.cx.is_on("CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS");
        let policy = self.cx.non_empty("CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY").unwrap_or("=".into());
        let libraries =
            programs::shlibs(&programs, &cat!(control["Package"], " (", policy, " ", control["Version"], ")"));
        // cpack notices libraries only when one of these options makes it look at the files.
        let looks = lists_libraries || package.is_on("PACKAGE_SHLIBDEPS") || package.is_on("DEBUGINFO_PACKAGE");
        let generated = [
            (lists_libraries && !libraries.is_empty(), "shlibs", libraries),
            (looks && programs::need_ldconfig(&programs, root), "triggers", b"activate-noawait ldconfig\n".to_vec()),
        ];
        let wanted = generated.into_iter().filter(|(is_wanted, ..)| *is_wanted);
        extras.splice(..0, wanted.map(|(_, name, content)| (name.into(), content, 0o644)));
        let symbols = cat!(root, "-dbgsym");
        let ids =
            if package.is_on("DEBUGINFO_PACKAGE") { self.split_symbols(&programs, &symbols)? } else { Vec::new() };
        let (name, symbols_name) = package.file_names(&control);
        let mut made = vec![self.write_package(&name, root, &control, extras)?];
        if !ids.is_empty() {
            made.push(self.write_package(&symbols_name, &symbols, &control::of_symbols(&control, &ids), Vec::new())?);
        }
        Ok(made)
    }

    fn extras(&self, package: &Package, root: &Value) -> Fallible<Vec<Extra>> {
        let (is_strict, mut extras) = (package.is_on("PACKAGE_CONTROL_STRICT_PERMISSION"), Vec::new());
        for file in package.setting("PACKAGE_CONTROL_EXTRA").unwrap_or_default().elements() {
            let Ok(metadata) = self.cx.host.metadata(&file) else {
                self.warn(cat!("Adding file to tar:\n#top level directory: ", root, "\n#missing file: ", file));
                continue;
            };
            let name = Value::new(path::name(&file));
            let strict_mode = if SCRIPTS.contains(&name.keyword()) { 0o755 } else { 0o644 };
            extras.push((
                name,
                self.cx.host.read(&file).map_err(failed("read", &file))?,
                if is_strict { strict_mode } else { metadata.mode },
            ));
        }
        Ok(extras)
    }

    fn checksums(&self, members: &[Member]) -> Fallible<Vec<u8>> {
        let (algorithm, mut lines) = (Algorithm::parse(b"MD5").ok_or("MD5 is not available.")?, Vec::new());
        for member in members.iter().filter(|member| member.metadata.kind == FileKind::File) {
            let sum = self
                .cx
                .host
                .open(&member.file)
                .and_then(|content| algorithm.of_stream(content))
                .map_err(failed("read", &member.file))?;
            put!(lines, sum, "  ", member.name["./".len()..], "\n");
        }
        Ok(lines)
    }

    fn write_package(&self, name: &Value, root: &Value, control: &Control, extras: Vec<Extra>) -> Fallible<Value> {
        let (host, members) = (&self.cx.host, self.members(root, b"./")?);
        let method = self.cx.non_empty("CPACK_DEBIAN_COMPRESSION_TYPE").unwrap_or("gzip".into());
        let unknown = || cat!("Error unrecognized compression type: ", method);
        let &(_, extension, compression) =
            COMPRESSIONS.iter().find(|(known, ..)| method == known).ok_or_else(unknown)?;
        let bytes: u64 = members.iter().map(|member| host.metadata(&member.file).map_or(0, |target| target.size)).sum();
        let generated =
            [("md5sums", self.checksums(&members)?), ("control", control::text(control, bytes.div_ceil(1024)))];
        let files = generated.into_iter().map(|(name, content)| (name.into(), content, 0o644)).chain(extras);
        let (work, package) = (cat!(self.top, "/parts/", name), path::join(&self.top, name));
        let (described, data) = (path::join(&work, "control"), path::join(&work, cat!("data.tar", extension)));
        for (name, content, mode) in files {
            host.update(&path::join(&described, name), &content, Some(mode)).map_err(failed("write", &described))?;
        }
        let level = self.level("CPACK_DEBIAN_COMPRESSION_LEVEL", compression)?;
        let archives = [
            (cat!(described, ".tar.gz"), Compression::Deflate, None, self.members(&described, b"./")?),
            (data, compression, level, members),
        ];
        let write = || {
            let mut sink = io::BufWriter::new(host.create(&package)?);
            let time = self.fixed_time().unwrap_or(seconds(host.now()));
            sink.write_all(archive::ar::MAGIC)?;
            archive::ar::append(&mut sink, b"debian-binary", time, 4, &mut &b"2.0\n"[..])?;
            for (file, compression, level, members) in archives {
                let settings = Settings { format: Format::GnuTar, compression: Some(compression), level };
                self.write_archive(host.create(&file)?, settings, &members, [Some(0); 2])?;
                archive::ar::append(
                    &mut sink,
                    path::name(&file),
                    time,
                    host.metadata(&file)?.size,
                    &mut host.open(&file)?,
                )?;
            }
            sink.flush()
        };
        write().map_err(failed("write", &package))?;
        Ok(package)
    }
}
