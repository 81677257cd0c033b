//! What `install()` and `export()` declare.

use crate::{Backtrace, DirectoryId, TargetId, Value};

/// Text in a rule may hold generator expressions.
#[derive(Clone, Debug)]
pub struct InstallRule {
    pub item: Item,
    pub options: Options,
    pub origin: Backtrace,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub destination: Value,
    /// Empty for a rule that runs with every component.
    pub component: Value,
    pub configurations: Vec<Value>,
    pub permissions: Vec<Value>,
    pub exclude_from_all: bool,
    pub optional: bool,
    /// The `MESSAGE_*` keyword for `file(INSTALL)`, if any.
    pub message: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Files {
        files: Vec<Value>,
        executable: bool,
        rename: Option<Value>,
    },
    /// `filters` are further arguments of `file(INSTALL)`.
    Directories {
        directories: Vec<Value>,
        filters: Vec<Value>,
    },
    Target {
        target: TargetId,
        namelink: Namelink,
    },
    /// The file through which a DLL is linked.
    ImportLibrary {
        target: TargetId,
    },
    /// The compiled interfaces of a target's C++ modules.
    ModuleInterfaces {
        target: TargetId,
    },
    ImportedRuntime {
        target: TargetId,
    },
    FileSet {
        target: TargetId,
        name: Value,
    },
    Code {
        text: Value,
        evaluated: bool,
    },
    Export(ExportFile),
    /// `filters` are further arguments of `file(GET_RUNTIME_DEPENDENCIES)`.
    RuntimeDependencies {
        set: Value,
        filters: Vec<(&'static str, Vec<Value>)>,
    },
    Subdirectory(DirectoryId),
}

/// Whether a rule installs the `libname.so` link of a versioned library, or everything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namelink {
    Only,
    Skip,
}

/// A file that defines imported targets for other projects.
#[derive(Clone, Debug, Default)]
pub struct ExportFile {
    /// The export set; empty for `export(TARGETS)`.
    pub set: Value,
    pub file: Value,
    pub namespace: Value,
    pub old_link_interface: bool,
    /// Whether the file finds the packages that its targets link.
    pub finds_dependencies: bool,
    /// Where the files that describe C++ modules go, from the directory of this one.
    pub modules_directory: Value,
    pub format: ExportFormat,
}

#[derive(Clone, Debug, Default)]
pub enum ExportFormat {
    #[default]
    Script,
    AndroidMk,
    /// The Common Package Specification.
    Specification(Box<PackageInfo>),
}

#[derive(Clone, Debug, Default)]
pub struct PackageInfo {
    pub name: Value,
    /// Texts such as the version, by their names in the specification.
    pub metadata: Vec<(&'static str, Value)>,
    pub default_targets: Vec<Value>,
    pub default_configurations: Vec<Value>,
}

/// What `export(SETUP)` says about a package that an export set may depend on.
#[derive(Clone, Debug, Default)]
pub struct PackageDependency {
    /// `None` leaves it to whether a target links one of the package's.
    pub enabled: Option<bool>,
    pub arguments: Vec<Value>,
}

/// A package that `find_package()` has imported targets from.
#[derive(Clone, Debug, Default)]
pub struct FoundPackage {
    /// Where its configuration file is, unless a module found it.
    pub directory: Option<Value>,
    pub version: Value,
}

/// What `export()` writes into the build tree.
#[derive(Clone, Debug)]
pub struct BuildExport {
    pub file: ExportFile,
    pub targets: Vec<TargetId>,
    pub directory: DirectoryId,
    pub origin: Backtrace,
}

/// A member of an export set, with where `install(TARGETS)` puts its parts.
#[derive(Clone, Debug)]
pub struct ExportedTarget {
    pub target: TargetId,
    /// Where its main file goes.
    pub destination: Option<Value>,
    pub import_library_destination: Option<Value>,
    pub module_interface_destination: Option<Value>,
    pub include_destinations: Vec<Value>,
    /// The name and destination of each installed file set.
    pub file_sets: Vec<(Value, Value)>,
    /// The rule installs only the link, so another rule must export the library.
    pub namelink_only: bool,
}
