//! Which project a file belongs to, and with which settings it is evaluated.

use std::sync::Arc;

use engine::analysis::{Analysis, Subject};
use engine::host::{Process, Redirect};
use engine::presets::{Kind, Presets};
use engine::{CacheEdit, CacheType, Configure, Host, Script, Settings};
use model::{ByteSlice, Value, cat, path};
use serde_json::Value as Json;

/// What the editor has said.
#[derive(Clone, Default)]
pub struct Workspace {
    pub folders: Vec<Value>,
    /// `sourceDir`, `buildDir`, `preset` and `definitions`.
    pub options: Json,
    pub settings: Settings,
}

impl Workspace {
    fn folder_option(&self, name: &str, base: &[u8]) -> Option<Value> {
        Some(path::absolute(self.options[name].as_str()?.as_bytes(), base))
    }

    /// The top directory of a file's project, or the file itself if it is a script apart from any.
    pub fn root_of(&self, host: &dyn Host, file: &Value) -> Value {
        let top =
            self.folders.iter().filter(|folder| path::within(file, folder).is_some()).max_by_key(|folder| folder.len());
        let inside =
            path::ancestors(path::parent(file)).take_while(|folder| top.is_none_or(|top| folder.len() >= top.len()));
        let is_project = |folder: &&[u8]| {
            path::join(folder, "CMakeLists.txt") == *file || host.is_file(&path::join(folder, "CMakeLists.txt"))
        };
        let named = top.and_then(|top| self.folder_option("sourceDir", top));
        named.or_else(|| inside.filter(is_project).last().map(Value::new)).unwrap_or_else(|| file.clone())
    }

    /// With `may_guess`, the first preset stands in where neither the editor nor a build folder chooses one.
    pub fn analysis(&self, host: &dyn Host, root: &Value, may_guess: bool) -> Analysis {
        let settings = self.settings.clone();
        if root.ends_with(b".cmake") && !host.is_directory(root) || host.is_file(root) {
            return Analysis::new(Subject::Script(Script { file: root.clone(), command_line: Vec::new(), settings }));
        }
        let mut configure = Configure { source_dir: Some(root.clone()), settings, ..Configure::default() };
        let presets = Presets::load(host, root, None).ok();
        let names = self.options["preset"].as_str().map(|name| vec![name.into()]);
        let names =
            names.or_else(|| presets.as_ref().map(|presets| presets.names(Kind::Configure))).unwrap_or_default();
        let usable: Vec<_> =
            names.iter().filter_map(|name| presets.as_ref()?.find(Kind::Configure, name).ok()).collect();
        let used = usable
            .iter()
            .find(|preset| preset.binary_dir.as_ref().is_some_and(|folder| is_build_of(host, folder, root)));
        let is_chosen = used.is_some() || self.options["preset"].is_string();
        let folder = self.folder_option("buildDir", root).or_else(|| (!is_chosen).then(|| find_build(host, root))?);
        // A build folder has the settings that it was made with, whatever a preset says.
        let first = usable.first().filter(|_| may_guess || is_chosen);
        let preset = used.or(first).filter(|_| folder.is_none() || self.options["preset"].is_string());
        configure.binary_dir = folder;
        preset.iter().for_each(|preset| drop(configure.complete_from(preset)));
        configure.settings.reporting = Default::default();
        configure.generator = configure.generator.take().filter(|name| engine::BuildTool::named(name).is_some());
        let binary_dir = configure.binary_dir.get_or_insert_with(|| path::join(root, "build"));
        if host.exists(&path::join(binary_dir, "CMakeCache.txt")) && !is_build_of(host, binary_dir, root) {
            *binary_dir = cat!(*binary_dir, "-rmake");
        }
        for (name, value) in self.options["definitions"].as_object().into_iter().flatten() {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned).into();
            configure.settings.cache_edits.push(CacheEdit::Define {
                name: name.as_str().into(),
                kind: CacheType::Uninitialized,
                value,
            });
        }
        Analysis {
            environment: preset.map(|preset| preset.environment()).unwrap_or_default(),
            ..Analysis::new(Subject::Project(configure))
        }
    }
}

fn is_build_of(host: &dyn Host, folder: &[u8], root: &[u8]) -> bool {
    let identity = |folder: &[u8]| host.metadata(folder).ok().map(|found| found.identity);
    let cache = host.read(&path::join(folder, "CMakeCache.txt")).unwrap_or_default();
    let names = |name: &str, own| {
        cache.lines().any(|line| line.strip_prefix(name.as_bytes()).is_some_and(|it| identity(it) == identity(own)))
    };
    names("CMAKE_HOME_DIRECTORY:INTERNAL=", root) && names("CMAKE_CACHEFILE_DIR:INTERNAL=", folder)
}

/// The most recently configured of the folders where people and editors put a project's builds.
fn find_build(host: &dyn Host, root: &Value) -> Option<Value> {
    let inside = |folder: &[u8]| {
        host.list(folder)
            .unwrap_or_default()
            .into_iter()
            .map(|entry| path::join(folder, entry.name))
            .collect::<Vec<_>>()
    };
    let is_likely = |folder: &Value| path::name(folder).contains_str("build");
    let near = [root.clone(), path::parent(root).into(), path::join(root, "out")]
        .into_iter()
        .flat_map(|folder| inside(&folder))
        .filter(is_likely);
    let candidates = near.flat_map(|folder| inside(&folder).into_iter().chain([folder])).chain([root.clone()]);
    let age = |folder: &Value| host.metadata(&path::join(folder, "CMakeCache.txt")).map(|cache| cache.modified).ok();
    candidates.filter(|folder| is_build_of(host, folder, root)).max_by_key(age)
}

/// Has this machine's own compiler for a language examined, in an empty project of rmake's, so that the user's cache
/// knows it. Nothing of the user's project takes part.
pub fn examine_compiler(host: &Arc<dyn Host>, settings: &Settings, language: &str) -> Option<()> {
    let folder = tempfile::Builder::new().prefix("rmake-").tempdir().ok()?;
    let top = path::from_native(folder.path());
    let script = format!("cmake_minimum_required(VERSION {})\nproject(p {language})\n", model::CMAKE_VERSION);
    host.write(&path::join(&top, "CMakeLists.txt"), script.as_bytes()).ok()?;
    let environment = host.environment().into_iter().collect();
    let process = Process::new(vec![settings.program.clone(), "-S.".into(), "-Bbuild".into()], &environment);
    host.run(&Process { directory: Some(top), output: Redirect::Discard, error: Redirect::Discard, ..process })
        .ok()
        .map(drop)
}
