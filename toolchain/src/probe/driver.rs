//! The compilers whose every input can be known, and where each of them looks.

use std::io::Read;

use interpreter::Host;
use interpreter::host::Permission;
use model::{ByteSlice, OrderedSet, Value, cat, path};

use super::{Environment, Watch, capture};
use crate::cuda::NvccLog;
use crate::identify::driver_option;
use crate::implicit::include_directories;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// GCC, Clang, and what is built from Clang.
    Compiler,
    Nvcc,
    /// A script or a program that runs Clang, for the GPUs at hand unless it is told others.
    Hipcc,
    Archiver,
    /// Runs the compiler that it is given or named as, with the same result.
    Cache,
}

const NAMES: &[(Kind, &str)] = &[
    (Kind::Compiler, "gcc g++ c++ cc gfortran f95 clang clang++ amdllvm icx icpx"),
    (Kind::Hipcc, "hipcc hipcc.bin"),
    (Kind::Nvcc, "nvcc"),
    (Kind::Archiver, "ar ranlib"),
    (Kind::Cache, "ccache sccache"),
];

/// The programs that a compiler may take from the search path.
pub(super) const HELPERS: [&str; 10] =
    ["as", "ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "ar", "ranlib", "gcc", "g++"];

/// What else it may take from folders of its own.
const PARTS: &str = "cc1 cc1plus f951 collect2 lto1 lto-wrapper liblto_plugin.so specs";

/// Rewritten whenever a library that a tool may load is installed.
pub(super) const LOADER_CACHE: &str = "/etc/ld.so.cache";

/// Whether a file is machine code. A script may run anything.
pub(super) fn is_binary(host: &dyn Host, file: &[u8]) -> bool {
    let mut magic = [0; 4];
    host.open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF"
}

/// What a program is, by the name of the file behind it, such as `x86_64-linux-gnu-g++-12`.
pub(super) fn recognize(host: &dyn Host, program: &[u8]) -> Option<Kind> {
    let file = host.canonicalize(program).ok()?;
    let is_variant =
        |part: &&[u8]| part.first().is_some_and(u8::is_ascii_digit) || [&b"posix"[..], b"win32"].contains(part);
    let name = path::name(&file).rsplit_str("-").find(|part| !is_variant(part))?;
    let (kind, _) = NAMES.iter().find(|(_, names)| names.split(' ').any(|known| known.as_bytes() == name))?;
    (*kind == Kind::Hipcc || is_binary(host, &file)).then_some(*kind)
}

/// Each program of this name on a search path, in order.
pub(super) fn on_path<'a>(host: &'a dyn Host, search: &'a [u8], name: &'a [u8]) -> impl Iterator<Item = Value> {
    let candidates = search.split_str(":").map(move |folder| path::join(folder, name));
    candidates.filter(|file| host.permits(file, Permission::Execute))
}

/// Where a compiler looks, given some options.
#[derive(Clone, Debug, Default)]
pub(super) struct Survey {
    pub tools: Vec<Watch>,
    pub headers: Vec<Value>,
    pub libraries: Vec<Value>,
}

pub(super) struct Surveyor<'a> {
    pub host: &'a dyn Host,
    /// One in which tools speak English.
    pub environment: &'a Environment,
    pub folder: &'a Value,
}

impl Surveyor<'_> {
    fn ask(&self, compiler: &[Value], arguments: &[&str]) -> Vec<u8> {
        let words = compiler.iter().cloned().chain(arguments.iter().map(|word| Value::from(*word)));
        capture(self.host, self.environment, self.folder, words.collect()).log
    }

    fn variable(&self, name: &str) -> &[u8] {
        self.environment.get(name.as_bytes()).map_or(&[], Value::bytes)
    }

    fn folders_in(&self, variable: &str) -> impl Iterator<Item = Value> {
        self.variable(variable).split_str(":").filter(|folder| !folder.is_empty()).map(Value::new)
    }

    /// `compiler` is the program and its selectors. `log` is one that they have printed, which may save asking.
    pub fn survey(&self, kind: Kind, compiler: &[Value], language: &str, log: &[u8]) -> Option<Survey> {
        let mut survey = match kind {
            Kind::Nvcc => self.of_nvcc(compiler, log)?,
            Kind::Hipcc => self.of_hipcc(compiler, language)?,
            _ if log.contains_str("End of search list.") => self.of_compiler(compiler, log)?,
            _ => self.of_compiler(compiler, &self.ask(compiler, &["-v", "-E", "-x", language, "/dev/null"]))?,
        };
        let file = self.host.canonicalize(&compiler[0]).ok()?;
        let beside = path::parent(&file);
        let folders = [beside.into(), cat!(path::parent(beside), "/lib"), LOADER_CACHE.into(), compiler[0].clone()];
        survey.tools.extend(self.folders_in("LD_LIBRARY_PATH").chain(folders).map(Watch::Entry));
        let paths = survey.tools.iter().map(Watch::path).chain(&survey.headers).chain(&survey.libraries);
        paths.into_iter().all(|path| path::is_absolute(path)).then_some(survey)
    }

    fn of_compiler(&self, compiler: &[Value], log: &[u8]) -> Option<Survey> {
        let after = |start: &'static str| log.lines().filter_map(move |line| line.strip_prefix(start.as_bytes()));
        let identity = |file: &[u8]| self.host.metadata(file).ok().map(|entry| entry.identity);
        // A wrapper with a compiler's name gives itself away by what GCC says that it is.
        let is_itself =
            after("COLLECT_GCC=").all(|name| !name.contains(&b'/') || identity(name) == identity(&compiler[0]));
        if !is_itself || !log.contains_str("End of search list.") || log.contains_str("search starts here:\n .") {
            return None;
        }
        let absent = after("ignoring nonexistent directory \"").filter_map(|rest| rest.strip_suffix(b"\""));
        let listed = log.lines().filter(|line| line.starts_with(b" /") && !line.contains_str(" -"));
        let headers = listed.map(|line| Value::new(&line[1..])).chain(absent.map(Value::new));
        let headers: OrderedSet<Value> = headers.chain(include_directories(log)).collect();

        let folders = self.ask(compiler, &["-print-search-dirs"]);
        let folders = |label: &str| -> OrderedSet<Value> {
            let line = folders.lines().find_map(|line| line.strip_prefix(label.as_bytes())).unwrap_or_default();
            line.split_str(":").filter(|folder| !folder.is_empty()).map(|folder| self.nearest(folder)).collect()
        };
        let (programs, mut libraries) = (folders("programs: ="), folders("libraries: ="));
        // Clang searches these without listing them.
        libraries.extend(self.folders_in("LIBRARY_PATH"));
        let target = after("Target: ").next().unwrap_or_default();
        let search = cat!(model::list::join_with(&programs, ":"), ":", self.variable("PATH"));
        let mut chosen =
            compiler.iter().filter_map(|word| word.strip_prefix(b"-fuse-ld=")).map(|name| cat!("ld.", name));
        let linker_name = chosen.next_back().unwrap_or("ld".into());
        let find = |name: &[u8]| {
            [cat!(target, "-", name), name.into()].iter().find_map(|name| on_path(self.host, &search, name).next())
        };
        let (linker, assembler) = (find(&linker_name), find(b"as"));
        if linker.iter().chain(&assembler).any(|program| !is_binary(self.host, program)) {
            return None;
        }
        let script = linker.iter().flat_map(|linker| self.ask(std::slice::from_ref(linker), &["--verbose"]));
        let (script, root) = (script.collect::<Vec<u8>>(), driver_option(log, "-isysroot").unwrap_or_default());
        for (folder, _) in script.split_str("SEARCH_DIR(\"").skip(1).filter_map(|rest| rest.split_once_str("\"")) {
            libraries.insert(folder.strip_prefix(b"=").map_or(folder.into(), |folder| cat!(root, folder)));
        }

        let names = || PARTS.split(' ').chain(HELPERS);
        let parts = programs.iter().flat_map(|folder| names().map(move |name| path::join(folder, name)));
        let mentioned = log.split(|byte| b" \n\"'=".contains(byte)).filter(|word| word.starts_with(b"/"));
        let is_file =
            |file: &Value| self.host.metadata(file).is_ok_and(|entry| entry.kind == interpreter::host::FileKind::File);
        let files =
            parts.chain(mentioned.map(Value::new)).filter(|file| !file.starts_with(self.folder) && is_file(file));
        let installations = after("Found candidate GCC installation: ").map(|folder| path::parent(folder).into());
        let tools: OrderedSet<Value> = files.chain(installations).chain(linker).chain(assembler).collect();
        let tools = tools.into_iter().chain(programs).map(Watch::Entry).collect();
        Some(Survey { tools, headers: headers.into_iter().collect(), libraries: libraries.into_iter().collect() })
    }

    /// A short name for a folder, or for the first missing one on the way to it.
    fn nearest(&self, folder: &[u8]) -> Value {
        let mut missing = folder.strip_suffix(b"/").filter(|rest| !rest.is_empty()).unwrap_or(folder);
        while path::name(missing) != b".." && missing.len() > 1 && !self.host.exists(path::parent(missing)) {
            missing = path::parent(missing);
        }
        missing.into()
    }

    fn of_hipcc(&self, compiler: &[Value], language: &str) -> Option<Survey> {
        let language = if language == "c++" { "hip" } else { language };
        let log = self.ask(compiler, &["-v", "-E", "-x", language, "/dev/null"]);
        let mut survey = self.of_compiler(compiler, &log).filter(|_| log.contains_str("clang version"))?;
        let file = self.host.canonicalize(&compiler[0]).ok()?;
        let beside =
            self.host.list(path::parent(&file)).ok()?.into_iter().filter(|entry| entry.name.contains_str("hip"));
        survey.tools.extend(beside.map(|entry| Watch::Entry(path::join(path::parent(&file), entry.name))));
        Some(survey)
    }

    fn of_nvcc(&self, compiler: &[Value], log: &[u8]) -> Option<Survey> {
        let asked;
        let log = NvccLog(if log.contains_str("#$ TOP=") {
            log
        } else {
            asked = self.ask(compiler, &["--dryrun", "-x", "cu", "-c", "/dev/null"]);
            &asked
        });
        let (name, search) = (log.host_compiler()?, log.setting("PATH").unwrap_or(self.variable("PATH")));
        let inner = if path::is_absolute(&name) { name } else { on_path(self.host, search, &name).next()? };
        let kind = recognize(self.host, &inner).filter(|kind| *kind == Kind::Compiler)?;
        let mut survey = self.survey(kind, &[inner], "c++", b"")?;
        let own = ["_HERE_", "CICC_PATH", "NVVMIR_LIBRARY_DIR"].into_iter().filter_map(|name| log.setting(name));
        let searched = search.split_str(":").take_while(|folder| !self.variable("PATH").starts_with(folder));
        survey.tools.extend(own.chain(searched).map(|folder| Watch::Files(folder.into())));
        survey.headers.extend(log.include_directories());
        survey.libraries.extend(log.library_directories());
        Some(survey)
    }
}
