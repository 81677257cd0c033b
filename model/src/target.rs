//! Executables, libraries and custom targets.

use crate::{Backtrace, BuildEvent, CustomCommand, DirectoryId, OrderedMap, Policies, Properties, Traced, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TargetId(pub(crate) u32);

impl TargetId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetKind {
    Executable,
    Static,
    Shared,
    Module,
    Object,
    Interface,
    Unknown,
    #[default]
    Utility,
}

impl TargetKind {
    /// The value of the `TYPE` property.
    pub fn name(self) -> &'static str {
        match self {
            TargetKind::Executable => "EXECUTABLE",
            TargetKind::Static => "STATIC_LIBRARY",
            TargetKind::Shared => "SHARED_LIBRARY",
            TargetKind::Module => "MODULE_LIBRARY",
            TargetKind::Object => "OBJECT_LIBRARY",
            TargetKind::Interface => "INTERFACE_LIBRARY",
            TargetKind::Unknown => "UNKNOWN_LIBRARY",
            TargetKind::Utility => "UTILITY",
        }
    }

    /// Whether the linker makes the target's file.
    pub fn is_linked(self) -> bool {
        matches!(self, TargetKind::Executable | TargetKind::Shared | TargetKind::Module)
    }

    /// Whether building the target makes one main file.
    pub fn has_artifact(self) -> bool {
        self.is_linked() || self == TargetKind::Static
    }

    pub fn compiles(self) -> bool {
        self.has_artifact() || self == TargetKind::Object
    }
}

/// Whom a usage requirement is for: the target, its users, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Private,
    Public,
    Interface,
}

impl Visibility {
    pub fn parse(keyword: &[u8]) -> Option<Visibility> {
        match keyword {
            b"PRIVATE" => Some(Visibility::Private),
            b"PUBLIC" => Some(Visibility::Public),
            b"INTERFACE" => Some(Visibility::Interface),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        ["PRIVATE", "PUBLIC", "INTERFACE"][self as usize]
    }

    pub fn for_self(self) -> bool {
        self != Visibility::Interface
    }

    pub fn for_users(self) -> bool {
        self != Visibility::Private
    }
}

/// The two forms of `target_link_libraries()`, which one target cannot mix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkSignature {
    Plain,
    Keyword,
}

#[derive(Clone, Debug)]
pub struct FileSet {
    /// `HEADERS`, `SOURCES` or `CXX_MODULES`.
    pub kind: Value,
    pub visibility: Visibility,
    /// `BASE_DIRS`, `SOURCES` and what the project sets.
    pub properties: Properties,
}

impl FileSet {
    /// A property as scripts and generator expressions read it.
    pub fn property(&self, name: &Value) -> Option<Value> {
        match name.keyword() {
            "TYPE" => Some(self.kind.clone()),
            "SCOPE" => Some(Value::constant(self.visibility.name())),
            "SOURCES" => self.properties.get(name).filter(|_| self.visibility.for_self()).cloned(),
            "INTERFACE_SOURCES" => self.properties.get("SOURCES").filter(|_| self.visibility.for_users()).cloned(),
            _ => self.properties.get(name).cloned(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Target {
    pub name: Value,
    pub kind: TargetKind,
    pub directory: DirectoryId,
    pub imported: bool,
    /// Whether every directory can see the target. Only an imported one can be local.
    pub global: bool,
    /// Usage requirements and `SOURCES` are properties too.
    pub properties: Properties,
    /// The policies where the target was created.
    pub policies: Policies,
    pub origin: Backtrace,
    /// What `add_dependencies()` named.
    pub dependencies: Vec<Traced>,
    /// Include directories that were added with `SYSTEM`.
    pub system_includes: Vec<Value>,
    pub link_signatures: Vec<Traced<LinkSignature>>,
    pub file_sets: OrderedMap<Value, FileSet>,
    pub build_events: Vec<(BuildEvent, CustomCommand)>,
    /// What a custom target runs.
    pub command: Option<Box<CustomCommand>>,
    /// Whether an install rule names the target.
    pub installed: bool,
    /// The package whose `find_package()` call created the target.
    pub package: Option<Value>,
}
