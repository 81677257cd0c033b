//! A random project as data, and its files.

use std::collections::BTreeMap;

use super::features::{FEATURES, Fit};

/// The number of each feature that is present, by the feature's position.
pub type Features = BTreeMap<usize, u32>;
/// The content of each file, by its path from the top.
pub type Files = BTreeMap<String, String>;

const PREAMBLE: &str = "cmake_minimum_required(VERSION 3.31)
project(random C CXX)
include(CheckCSourceCompiles)
enable_testing()
option(SWITCH_0 \"\" OFF)
option(SWITCH_1 \"\" ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INCLUDE_CURRENT_DIR ON)
install(FILES CMakeLists.txt DESTINATION share)";

/// The words after a library's name. `None` is a program.
pub const KINDS: [Option<&str>; 8] =
    [None, None, Some(""), Some("STATIC"), Some("SHARED"), Some("MODULE"), Some("OBJECT"), Some("INTERFACE")];

#[derive(Default)]
pub struct Directory {
    pub name: String,
    /// The key of an earlier directory. The top one has none.
    pub parent: Option<u32>,
    pub features: Features,
}

pub struct Target {
    pub name: String,
    pub directory: u32,
    pub kind: Option<&'static str>,
    /// The number in each further source, by the number in its name.
    pub sources: BTreeMap<u32, u32>,
    /// The visibility of each link, by the key of an earlier target.
    pub links: BTreeMap<u32, &'static str>,
    pub features: Features,
}

#[derive(Default)]
pub struct Project {
    pub directories: BTreeMap<u32, Directory>,
    pub targets: BTreeMap<u32, Target>,
    /// The cache entries that the user has set.
    pub settings: BTreeMap<&'static str, String>,
    pub is_exported: bool,
}

impl Target {
    pub fn fits(&self, fit: Fit) -> bool {
        match fit {
            Fit::Directory => false,
            Fit::Target => true,
            Fit::Compiled => self.kind != Some("INTERFACE"),
            Fit::Named => !matches!(self.kind, Some("INTERFACE" | "OBJECT")),
            Fit::Linked => matches!(self.kind, None | Some("SHARED" | "MODULE")),
            Fit::Program => self.kind.is_none(),
        }
    }

    fn can_be_linked(&self) -> bool {
        !matches!(self.kind, None | Some("MODULE"))
    }
}

/// The `CMakeLists.txt` of one directory, and the files beside it.
#[derive(Default)]
struct Folder {
    commands: Vec<String>,
    files: Vec<(String, String)>,
}

impl Folder {
    /// Returns the features' lines of code.
    fn add_features(&mut self, owner: &str, features: &Features, fits: impl Fn(Fit) -> bool) -> String {
        let mut code = String::new();
        for (feature, number) in features.iter().map(|(&position, number)| (&FEATURES[position], number)) {
            let filled = |text: &str| text.replace("@T@", owner).replace("@N@", &number.to_string());
            if fits(feature.fit) {
                self.commands.push(filled(feature.commands));
                self.files.extend(feature.files.iter().map(|(name, content)| (filled(name), filled(content))));
                code += &(filled(feature.code) + "\n");
            }
        }
        code
    }
}

impl Project {
    /// The directory's path from the top, with a slash at its end.
    pub fn path(&self, key: u32) -> String {
        let directory = &self.directories[&key];
        directory.parent.map(|parent| format!("{}{}/", self.path(parent), directory.name)).unwrap_or_default()
    }

    pub fn files(&self) -> Files {
        let mut files = Files::new();
        for (&key, directory) in &self.directories {
            let mut folder = Folder::default();
            folder.commands.extend(directory.parent.is_none().then(|| PREAMBLE.to_owned()));
            folder.add_features(&directory.name, &directory.features, |fit| fit == Fit::Directory);
            for target in self.targets.values().filter(|target| target.directory == key) {
                self.add_target(target, &mut folder);
            }
            let children = self.directories.values().filter(|child| child.parent == Some(key));
            folder.commands.extend(children.map(|child| format!("add_subdirectory({})", child.name)));
            if directory.parent.is_none() && self.is_exported && !self.targets.is_empty() {
                folder.commands.push("install(EXPORT all NAMESPACE random:: DESTINATION lib/cmake)".into());
                folder.commands.push("export(EXPORT all FILE built.cmake)".into());
            }
            folder.files.push(("CMakeLists.txt".into(), folder.commands.join("\n")));
            files.extend(folder.files.into_iter().map(|(name, content)| (self.path(key) + &name, content + "\n")));
        }
        files
    }

    fn add_target(&self, target: &Target, folder: &mut Folder) {
        let (name, is_compiled) = (&target.name, target.fits(Fit::Compiled));
        let mut sources = Vec::new();
        for (key, number) in target.sources.iter().filter(|_| is_compiled) {
            sources.push(format!("{name}_{key}.c"));
            folder.files.push((format!("{name}_{key}.c"), format!("int {name}_{key} = {number};")));
        }
        sources.extend(is_compiled.then(|| format!("{name}.c")));
        folder.commands.push(match target.kind {
            Some(kind) => format!("add_library({name} {kind} {})", sources.join(" ")),
            None => format!("add_executable({name} {})", sources.join(" ")),
        });
        let mut calls = String::new();
        for (library, &visibility) in target.links.iter().filter_map(|(key, how)| Some((self.targets.get(key)?, how))) {
            let visibility = if is_compiled { visibility } else { "INTERFACE" };
            if library.can_be_linked() {
                folder.commands.push(format!("target_link_libraries({name} {visibility} {})", library.name));
            }
            // Only a library with a file of its own is sure to reach the link line.
            if visibility != "INTERFACE" && matches!(library.kind, Some("" | "STATIC" | "SHARED")) {
                calls += &format!("int {0}(void); {0}(); ", library.name);
            }
        }
        let code = folder.add_features(name, &target.features, |fit| target.fits(fit));
        let function = if target.kind.is_some() { name } else { "main" };
        let source = (format!("{name}.c"), format!("{code}int {function}(void) {{ {calls}return 0; }}"));
        folder.files.extend(is_compiled.then_some(source));
        if self.is_exported {
            folder.commands.push(format!("install(TARGETS {name} EXPORT all LIBRARY DESTINATION lib)"));
        }
    }
}
