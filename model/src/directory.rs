//! One `CMakeLists.txt` and what it declares.

use crate::install::InstallRule;
use crate::{
    Backtrace, CustomCommand, OrderedMap, OrderedSet, Policies, Properties, Snapshot, Source, TargetId, Test, Value,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DirectoryId(pub(crate) u32);

impl DirectoryId {
    pub const ROOT: DirectoryId = DirectoryId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Default)]
pub struct Directory {
    pub source_dir: Value,
    pub binary_dir: Value,
    pub parent: Option<DirectoryId>,
    pub children: Vec<DirectoryId>,
    pub properties: Properties,
    /// The variables when the directory ended; while a subdirectory runs, those at its start.
    pub variables: Snapshot,
    /// The policies when the directory ended.
    pub policies: Policies,
    /// Whether the directory has ended.
    pub finished: bool,
    /// The name given to the closest `project()`.
    pub project_name: Value,
    /// Built and imported targets, in the order of their creation.
    pub targets: Vec<TargetId>,
    /// Imported targets, and aliases of them, that only this directory and those added later below it can see.
    pub local_targets: OrderedMap<Value, TargetId>,
    /// Files with properties, by their normalized names. Use [`Directory::source`].
    pub sources: OrderedMap<Value, Source>,
    /// Full paths of the files that are known here to be generated, and stay so.
    pub generated: OrderedSet<Value>,
    /// The rules of `add_custom_command(OUTPUT)`.
    pub custom_commands: Vec<CustomCommand>,
    /// The position in `custom_commands` of the rule for each output, as it was named.
    pub custom_outputs: OrderedMap<Value, usize>,
    pub tests: OrderedMap<Value, Test>,
    pub source_groups: Vec<SourceGroup>,
    pub test_discoveries: Vec<crate::Discovery>,
    pub install_rules: Vec<InstallRule>,
    pub generated_files: Vec<GeneratedFile>,
    /// What `add_definitions()` was given that is no definition, each after a space.
    pub definition_flags: Value,
    /// What `include_directories(SYSTEM)` was given.
    pub system_includes: Vec<Value>,
    /// Files whose change makes the build configure again: scripts that ran and `configure_file()` inputs.
    pub inputs: OrderedSet<Value>,
    /// Files that configuring wrote, and that a reconfigure restores when they are missing.
    pub outputs: OrderedSet<Value>,
}

/// A folder in an IDE's tree of sources.
#[derive(Clone, Debug, Default)]
pub struct SourceGroup {
    /// The names of nested groups are joined by backslashes.
    pub name: Value,
    pub pattern: Option<Value>,
    pub files: OrderedSet<Value>,
}

/// What `file(GENERATE)` asks for. The paths, the content and the condition may hold generator expressions.
#[derive(Clone, Debug, Default)]
pub struct GeneratedFile {
    pub output: Value,
    /// The content itself, or the path of a file that holds it.
    pub input: Value,
    pub input_is_content: bool,
    pub condition: Option<Value>,
    pub target: Option<Value>,
    /// `None` takes the input file's.
    pub permissions: Option<u32>,
    pub newline: Option<&'static str>,
    pub policies: Policies,
    pub origin: Backtrace,
}
