//! A target as the generator sees it: with its directory's variables, and what has been computed about it.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use model::{Directory, Target, TargetId, TargetKind, Traced, Value, cat, text};

use crate::artifact::Artifact;
use crate::custom::Tracing;
use crate::dependencies::Dependency;
use crate::expression::Scope;
use crate::link::{Item, Languages, Libraries};
use crate::session::{Generator, Memo};
use crate::sources::Sources;
use crate::usage::Requirement;

#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub generator: &'a Generator<'a>,
    pub id: TargetId,
    pub target: &'a Target,
}

/// Pairs are indexed by [`crate::link::Use`]. A `OnceLock` is filled only with what is the same for every user.
#[derive(Default)]
pub struct Memos {
    pub artifact: Memo<Artifact>,
    pub output_name: Memo<Value>,
    pub final_output: Memo<Value>,
    pub sources: Memo<Sources>,
    pub tracing: Memo<Tracing>,
    pub scanned_languages: Memo<model::OrderedSet<Value>>,
    pub modules: Memo<crate::scanning::Modules>,
    pub set_members: Memo<crate::file_sets::Members>,
    /// Unset properties whose absence has decided what the target links.
    pub implied: std::sync::Mutex<Vec<Value>>,
    pub standards: Memo<Vec<(&'static str, Value)>>,
    pub own_languages: Memo<std::collections::BTreeSet<Value>>,
    pub languages: Memo<Languages>,
    pub libraries: Memo<Libraries>,
    pub dependencies: Memo<Vec<Dependency>>,
    pub waits: Memo<Vec<Dependency>>,
    pub direct: [Memo<Vec<TargetId>>; 2],
    pub closure: [Memo<Vec<TargetId>>; 2],
    pub is_settled: [OnceLock<bool>; 2],
    pub passes_on_waits: [OnceLock<bool>; 2],
    pub own_items: [OnceLock<Arc<[Item]>>; 2],
    pub interface_items: [OnceLock<Arc<[Item]>>; 2],
    pub interface: [OnceLock<Vec<Traced>>; Requirement::COUNT],
}

impl Deref for Unit<'_> {
    type Target = Target;

    fn deref(&self) -> &Target {
        self.target
    }
}

impl<'a> Unit<'a> {
    pub fn memo(&self) -> &'a Memos {
        self.generator.memos(self.id)
    }

    pub fn other(&self, id: TargetId) -> Unit<'a> {
        self.generator.unit(id)
    }

    pub fn home(&self) -> &'a Directory {
        &self.generator.model[self.directory]
    }

    /// Whether the build has steps, or at least a name, for the target.
    pub fn is_in_build(&self) -> bool {
        let is_own = |set: &model::FileSet| set.kind != "SOURCES" || set.visibility.for_self();
        let has_files = || self.properties.get("SOURCES").is_some() || self.file_sets.values().any(is_own);
        !self.imported && (self.kind != TargetKind::Interface || has_files())
    }

    /// Where the target's objects and other private files go.
    pub fn private_dir(&self) -> Value {
        self.generator.qualified(self.shared_private_dir(), "/")
    }

    /// The same for files that all configurations share.
    pub fn shared_private_dir(&self) -> Value {
        self.short_private_dir().unwrap_or_else(|| cat!(self.home().binary_dir, "/CMakeFiles/", self.name, ".dir"))
    }

    pub fn find_variable(&self, name: impl AsRef<[u8]>) -> Option<&'a Value> {
        self.generator.model.variable(self.directory, name)
    }

    pub fn variable(&self, name: impl AsRef<[u8]>) -> &'a Value {
        self.generator.variable(self.directory, name)
    }

    /// The variable whose name has `language` in place of `{}`.
    pub fn setting(&self, pattern: &str, language: &str) -> &'a Value {
        let (before, after) = pattern.split_at(pattern.bytes().position(|byte| byte == b'{').unwrap_or(pattern.len()));
        self.joined_variable([before.as_bytes(), language.as_bytes(), after.as_bytes().get(2..).unwrap_or_default()])
    }

    /// `CMAKE_<language>_<name>`, or where that is not set `CMAKE_<name>`.
    pub fn language_or_general(&self, language: &str, name: &str) -> &'a Value {
        self.find_variable(cat!("CMAKE_", language, "_", name)).unwrap_or_else(|| self.variable(cat!("CMAKE_", name)))
    }

    fn joined_variable(&self, parts: [&[u8]; 3]) -> &'a Value {
        let mut name = smallvec::SmallVec::<[u8; 96]>::new();
        parts.iter().for_each(|part| name.extend_from_slice(part));
        self.variable(name)
    }

    /// A variable and its form for the build type, such as `CMAKE_C_FLAGS` and `CMAKE_C_FLAGS_RELEASE`.
    pub fn variables_with_config(&self, name: &[u8]) -> [&'a Value; 2] {
        [self.variable(name), self.joined_variable([name, b"_", &self.generator.config])]
    }

    pub fn property(&self, name: impl AsRef<[u8]>) -> &'a Value {
        self.target.properties.value(name)
    }

    pub fn is_on(&self, name: impl AsRef<[u8]>) -> bool {
        self.properties.is_on(name)
    }

    /// The property `<name>_<CONFIG>`.
    pub fn config_property(&self, name: &str) -> Option<&'a Value> {
        self.target.properties.get(cat!(name, "_", self.generator.config))
    }

    /// A property with its generator expressions evaluated.
    pub fn evaluated(&self, name: impl AsRef<[u8]>) -> Value {
        self.scope().evaluate(self.property(name))
    }

    /// Where expressions that belong to the target are evaluated.
    pub fn scope(&self) -> Scope<'a> {
        Scope {
            head: Some(self.id),
            current: Some(self.id),
            ..Scope::new(self.generator, self.directory, &self.target.origin)
        }
    }

    pub fn is_excluded_from_all(&self) -> Option<bool> {
        self.properties.get("EXCLUDE_FROM_ALL").map(|value| text::is_on(&self.scope().evaluate(value)))
    }

    pub fn error(&self, text: impl Into<Value>) {
        self.generator.error(&self.origin, text);
    }

    /// An error that CMake places in the target's directory rather than at a command.
    pub fn directory_error(&self, text: impl Into<Value>) {
        self.generator.error(&self.generator.directory_origin(self.directory), text);
    }

    /// Warns in the target's directory that a policy is not set.
    pub fn policy_warning(&self, policy: u16, detail: impl AsRef<[u8]>) {
        self.generator.policy_warning(&self.generator.directory_origin(self.directory), policy, detail);
    }

    pub fn unimplemented(&self, what: &str) {
        self.error(format!("rmake does not implement {what}, which target \"{}\" needs.", self.name));
    }
}
