//! Platforms on which a shared library is a DLL, and is linked through an import library.

use model::{OrderedSet, TargetKind, Value, cat, path, shell, text};

use crate::graph::Line;
use crate::link::Entry;
use crate::unit::Unit;

impl Unit<'_> {
    pub fn has_dlls(&self) -> bool {
        !self.variable("CMAKE_IMPORT_LIBRARY_SUFFIX").is_empty()
    }

    pub fn is_dll(&self) -> bool {
        self.kind == TargetKind::Shared && self.has_dlls()
    }

    /// The `PREFIX` or the `SUFFIX` of the import library's name.
    pub fn import_affix(&self, part: &str) -> Value {
        self.properties.get(cat!("IMPORT_", part)).unwrap_or(self.variable(cat!("CMAKE_IMPORT_LIBRARY_", part))).clone()
    }

    /// Where the linker writes the import library, if anything is exported.
    pub fn import_library_path(&self) -> Value {
        let name = cat!(
            self.import_affix("PREFIX"),
            self.output_name_for("ARCHIVE"),
            self.postfix(),
            self.import_affix("SUFFIX")
        );
        path::join(&self.output_directory("ARCHIVE"), name)
    }

    /// The file through which other targets link this one, unless that is its main file.
    pub fn import_library(&self) -> Option<Value> {
        let exports =
            self.kind == TargetKind::Shared || self.kind == TargetKind::Executable && self.is_on("ENABLE_EXPORTS");
        (exports && self.has_dlls()).then_some(())?;
        if !self.imported {
            return Some(self.import_library_path());
        }
        self.import().and_then(|import| import.get("IMPORTED_IMPLIB")).cloned().or_else(|| {
            self.policy_problem(111, format!("IMPORTED_IMPLIB not set for imported target \"{}\".", self.name));
            Some(cat!(self.name, "-NOTFOUND"))
        })
    }

    /// The DLLs of the targets that this one loads, however indirectly.
    pub fn runtime_dlls(&self) -> OrderedSet<Value> {
        let entries = if self.has_dlls() { self.link_order() } else { Vec::new() };
        let items = entries.into_iter().flat_map(|entry| match entry {
            Entry::Library(item) | Entry::Loaded(item) => vec![item],
            Entry::Group { members, .. } => members,
        });
        let has_file = |unit: &Unit| {
            !unit.imported || unit.import().is_some_and(|import| import.get("IMPORTED_LOCATION").is_some())
        };
        let libraries = items.filter_map(|item| item.target).map(|id| self.other(id)).filter(Unit::is_dll);
        libraries.filter(has_file).map(|unit| unit.artifact().path()).collect()
    }

    /// The flag for a program with or without a console.
    pub fn subsystem_flag(&self, language: &str) -> &Value {
        let has_windows = text::is_on(&self.evaluated("WIN32_EXECUTABLE"));
        self.setting(if has_windows { "CMAKE_{}_CREATE_WIN32_EXE" } else { "CMAKE_{}_CREATE_CONSOLE_EXE" }, language)
    }

    /// The files that list what the target exports.
    pub fn add_definition_files(&self, line: &mut Line, language: &str) {
        let own = self.find_variable(cat!("CMAKE_", language, "_LINK_DEF_FILE_FLAG"));
        if let Some(flag) = own.or(self.find_variable("CMAKE_LINK_DEF_FILE_FLAG")) {
            let files = self.sources().files.iter().filter(|file| path::extension(file).eq_ignore_ascii_case(b".def"));
            files.for_each(|file| _ = line.flag(flag, &self.generator.short(file)));
        }
    }

    /// The texts of `<TARGET_IMPLIB>`, `<TARGET_VERSION_MAJOR>` and `<TARGET_VERSION_MINOR>`.
    pub fn image_placeholders(&self) -> [Line; 3] {
        let mut numbers = self.property("VERSION").split(|&byte| byte == b'.').map(text::leading_number);
        let mut number = || Line::of(cat!(numbers.next().flatten().map_or(0, |(number, _)| number as i64)));
        let library = self.has_dlls().then(|| shell::word(&self.generator.short(&self.import_library_path())));
        [Line::of(library.unwrap_or_default()), number(), number()]
    }
}
