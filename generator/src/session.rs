//! What one run of the generator knows and has found out.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use interpreter::Host;
use model::{Backtrace, ByteSlice, Diagnostic, DirectoryId, Model, TargetId, Value, path};
use pattern::Patterns;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::custom::Rules;
use crate::unit::{Memos, Unit};
use crate::{BuildTool, Commands};

const FORCE_RESPONSE_FILES: &str = "CMAKE_NINJA_FORCE_RESPONSE_FILE";

/// A file to write, unless it already has this content.
pub struct Output {
    pub path: Value,
    pub content: Vec<u8>,
    pub mode: Option<u32>,
}

pub struct Generator<'a> {
    pub model: &'a Model,
    pub host: &'a dyn Host,
    pub commands: &'a dyn Commands,
    pub build_tool: BuildTool,
    /// The build type as the user spelled it.
    pub configuration: Value,
    /// The build type in capitals, as names of properties and variables have it.
    pub config: Value,
    /// Whether this is one of several configurations in the build folder, so that its files carry its name.
    pub is_one_of_many: bool,
    /// The configuration whose programs run the custom commands, when that is another one.
    pub tools: Option<&'a Generator<'a>>,
    /// Whether any target has `INTERFACE_LINK_LIBRARIES_DIRECT` or its exclusion.
    pub has_direct_links: bool,
    /// Whether any target has `$<TARGET_OBJECTS>` among its libraries.
    pub has_linked_objects: bool,
    /// Whether any target has a `COMPATIBLE_INTERFACE_*` property.
    pub has_compatible_properties: bool,
    /// Whether any target declares transitive properties of its own.
    pub has_transitive_properties: bool,
    /// Whether any target has a file set of C++ modules.
    pub has_module_sets: bool,
    /// Whether the user asks for response files even where commands are short.
    forces_response_files: bool,
    /// The way to the top build folder from that of a Ninja manifest which includes this one, with its last slash.
    pub output_prefix: Value,
    /// The `CPATH` of the environment.
    pub search_variable: Value,
    pub rules: OnceLock<Rules>,
    pub reply: OnceLock<crate::file_api::Reply>,
    pub patterns: Mutex<Patterns>,
    pub listings: Mutex<FxHashMap<Value, Arc<FxHashSet<Value>>>>,
    /// The names of the shared libraries that are built, by directory.
    pub built_libraries: OnceLock<FxHashMap<Value, Vec<Value>>>,
    pub sonames: Mutex<FxHashMap<Value, Option<Value>>>,
    pub real_paths: Mutex<FxHashMap<Value, Option<Value>>>,
    pub summaries: [crate::link::Summaries; 2],
    memos: Vec<Memos>,
    results: Arc<Results>,
}

/// What all configurations of a run add to.
#[derive(Default)]
struct Results {
    diagnostics: Mutex<Vec<Diagnostic>>,
    outputs: Mutex<Vec<Output>>,
    directories: Mutex<FxHashSet<Value>>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Generator<'a> {
    pub fn new(model: &'a Model, host: &'a dyn Host, commands: &'a dyn Commands) -> Self {
        let configuration = model.variable(DirectoryId::ROOT, "CMAKE_BUILD_TYPE").cloned().unwrap_or_default();
        let is_used = |prefix: &[u8]| {
            model.targets.iter().any(|target| target.properties.iter().any(|(name, _)| name.starts_with(prefix)))
        };
        let environment = host.environment();
        let from_environment =
            |wanted: &str| environment.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
        let forced = model.variable(DirectoryId::ROOT, FORCE_RESPONSE_FILES).or(from_environment(FORCE_RESPONSE_FILES));
        Generator {
            forces_response_files: forced.is_some(),
            model,
            host,
            commands,
            build_tool: model
                .cache_entry("CMAKE_GENERATOR")
                .and_then(|entry| BuildTool::named(&entry.value))
                .unwrap_or(BuildTool::Ninja),
            config: configuration.upper(),
            configuration,
            is_one_of_many: false,
            tools: None,
            output_prefix: model
                .variable(DirectoryId::ROOT, "CMAKE_NINJA_OUTPUT_PATH_PREFIX")
                .filter(|_| {
                    model.cache_entry("CMAKE_GENERATOR").is_none_or(|entry| entry.value != BuildTool::Make.name())
                })
                .map(|prefix| path::join(prefix, ""))
                .unwrap_or_default(),
            has_direct_links: is_used(b"INTERFACE_LINK_LIBRARIES_DIRECT"),
            has_linked_objects: model.targets.iter().any(|target| {
                ["LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES"]
                    .iter()
                    .any(|name| target.properties.value(name).contains_str("$<TARGET_OBJECTS:"))
            }),
            has_compatible_properties: is_used(b"COMPATIBLE_INTERFACE_"),
            has_transitive_properties: is_used(b"TRANSITIVE_"),
            has_module_sets: model
                .targets
                .iter()
                .flat_map(|target| target.file_sets.values())
                .any(|set| set.kind == "CXX_MODULES"),
            search_variable: from_environment("CPATH").cloned().unwrap_or_default(),
            rules: OnceLock::new(),
            reply: OnceLock::new(),
            patterns: Mutex::default(),
            listings: Mutex::default(),
            built_libraries: OnceLock::new(),
            sonames: Mutex::default(),
            real_paths: Mutex::default(),
            summaries: Default::default(),
            memos: model.targets.iter().map(|_| Memos::default()).collect(),
            results: Arc::default(),
        }
    }

    /// The generator for one configuration of several, which reports to this one.
    pub fn for_configuration(&self, name: &Value, tools: Option<&'a Generator<'a>>) -> Self {
        Generator {
            configuration: name.clone(),
            config: name.upper(),
            is_one_of_many: true,
            tools,
            results: self.results.clone(),
            ..Generator::new(self.model, self.host, self.commands)
        }
    }

    /// A generator for each build type other than this one's that a directory sets for itself.
    pub fn for_other_build_types(&self) -> Vec<Self> {
        let names: model::OrderedSet<_> = self.model.directory_ids().map(|id| self.build_type_of(id)).collect();
        let others = names.into_iter().filter(|name| **name != self.configuration);
        others.map(|name| Generator { is_one_of_many: false, ..self.for_configuration(name, None) }).collect()
    }

    pub fn build_type_of(&self, directory: DirectoryId) -> &'a Value {
        self.model.variable(directory, "CMAKE_BUILD_TYPE").unwrap_or(Value::empty())
    }

    /// Whether arguments of this length go into a file. The rest of the command needs room too.
    pub fn needs_response_file(&self, length: usize) -> bool {
        self.forces_response_files || length + 4096 > crate::link::LONGEST_COMMAND
    }

    /// The generator in which the programs of custom commands are looked up.
    pub fn tool_side(&'a self) -> &'a Generator<'a> {
        self.tools.unwrap_or(self)
    }

    /// A name or path, followed by `separator` and the configuration where there are several.
    pub fn qualified(&self, name: Value, separator: &str) -> Value {
        if self.is_one_of_many { model::cat!(name, separator, self.configuration) } else { name }
    }

    pub fn unit(&'a self, id: TargetId) -> Unit<'a> {
        Unit { generator: self, id, target: &self.model[id] }
    }

    /// The targets in the order in which they are generated: by directory, then by creation.
    pub fn units(&'a self) -> impl Iterator<Item = Unit<'a>> {
        self.model.directories.iter().flat_map(|directory| &directory.targets).map(|&id| self.unit(id))
    }

    pub fn memos(&self, id: TargetId) -> &Memos {
        &self.memos[id.index()]
    }

    /// A variable of a directory, or the empty value.
    pub fn variable(&self, directory: DirectoryId, name: impl AsRef<[u8]>) -> &'a Value {
        self.model.variable(directory, name).unwrap_or(Value::empty())
    }

    pub fn top_variable(&self, name: &str) -> &'a Value {
        self.variable(DirectoryId::ROOT, name)
    }

    pub fn top(&self) -> &'a Value {
        &self.model.root().binary_dir
    }

    /// A name or a path from the top build folder, as the build files have it.
    pub fn local(&self, name: impl AsRef<[u8]>) -> Value {
        model::cat!(self.output_prefix, name.as_ref())
    }

    /// Where the build tool runs.
    pub fn working_dir(&self) -> Value {
        let top = self.top();
        top.strip_suffix(path::tidy(&self.output_prefix).bytes()).map_or(top.clone(), path::tidy)
    }

    /// A full path as the build files name it: relative when it lies in the build tree.
    pub fn short(&self, full: &[u8]) -> Value {
        let (source, binary) = (&self.model.root().source_dir, self.top());
        let is_enclosed_source =
            source != binary && path::within(source, binary).is_some() && path::within(full, source).is_some();
        match path::within(full, binary).filter(|_| !is_enclosed_source) {
            Some([]) if self.output_prefix.is_empty() => ".".into(),
            Some(rest) => self.local(rest),
            None => full.into(),
        }
    }

    /// Keeps a diagnostic, unless the same one was raised before.
    pub fn report(&self, diagnostic: Diagnostic) {
        let place = |diagnostic: &Diagnostic| diagnostic.origin.as_ref().and_then(Backtrace::top).cloned();
        let mut all = locked(&self.results.diagnostics);
        if !all.iter().rev().take(256).any(|other| other.text == diagnostic.text && place(other) == place(&diagnostic))
        {
            all.push(diagnostic);
        }
    }

    pub fn error(&self, origin: &Backtrace, text: impl Into<Value>) {
        self.report(Diagnostic::error(origin, text));
    }

    /// Whether the project has asked for a policy's warning that is off by default.
    pub fn wants_warning(&self, directory: DirectoryId, policy: u16) -> bool {
        model::text::is_on(self.variable(directory, format!("CMAKE_POLICY_WARNING_{}", model::Policy(policy))))
    }

    /// Warns that a policy is not set, with `detail` after its standard text.
    pub fn policy_warning(&self, origin: &Backtrace, policy: u16, detail: impl AsRef<[u8]>) {
        let separator = if detail.as_ref().is_empty() { "" } else { "\n" };
        let text = model::cat!(model::Policy(policy).warning(), separator, detail.as_ref());
        self.report(Diagnostic::in_category(model::Category::Policy, origin, text));
    }

    /// What stands for an error that belongs to a directory rather than to a command.
    pub fn directory_origin(&self, directory: DirectoryId) -> Backtrace {
        let file = path::join(&self.model[directory].source_dir, "CMakeLists.txt");
        Backtrace::NONE.then(model::Location { file, ..Default::default() })
    }

    pub fn has_failed(&self) -> bool {
        locked(&self.results.diagnostics).iter().any(|diagnostic| diagnostic.severity == model::Severity::Error)
    }

    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut locked(&self.results.diagnostics))
    }

    pub fn add_file(&self, path: Value, content: Vec<u8>) {
        self.add_output(Output { path, content, mode: None });
    }

    pub fn add_output(&self, output: Output) {
        locked(&self.results.outputs).push(output);
    }

    /// Has a directory created, for commands that expect it before any step has written there.
    pub fn add_directory(&self, path: Value) {
        locked(&self.results.directories).insert(path);
    }

    pub fn take_directories(&self) -> FxHashSet<Value> {
        std::mem::take(&mut locked(&self.results.directories))
    }

    pub fn take_outputs(&self) -> Vec<Output> {
        std::mem::take(&mut locked(&self.results.outputs))
    }
}

thread_local! {
    /// The memos that this thread is computing.
    static COMPUTING: RefCell<FxHashSet<usize>> = RefCell::default();
}

/// A fact about a target that is computed once. Threads never wait: a race computes the same value twice.
#[derive(Default)]
pub struct Memo<T>(OnceLock<T>);

impl<T: Default> Memo<T> {
    /// Generator expressions can make a fact depend on itself, which is an error.
    pub fn get(&self, unit: &Unit, compute: impl FnOnce() -> T) -> &T {
        let subject = "has a property whose generator expressions depend on that property itself.";
        self.get_or_report(|| unit.error(format!("Target \"{}\" {subject}", unit.name)), compute)
    }

    pub fn is_known(&self) -> bool {
        self.0.get().is_some()
    }

    /// `report` is called when the fact depends on itself.
    pub fn get_or_report(&self, report: impl FnOnce(), compute: impl FnOnce() -> T) -> &T {
        if let Some(value) = self.0.get() {
            return value;
        }
        let address = std::ptr::from_ref(self).addr();
        let value = if COMPUTING.with_borrow_mut(|computing| computing.insert(address)) {
            let value = interpreter::limits::with_stack(compute);
            COMPUTING.with_borrow_mut(|computing| computing.remove(&address));
            value
        } else {
            report();
            T::default()
        };
        self.0.get_or_init(|| value)
    }
}
