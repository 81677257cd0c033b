//! Configuring a project and generating its build.

mod prepare;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use builtins::languages::CHANGED_VARIABLES;
use interpreter::host::{Claim, Followed, Stream};
use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{Backtrace, CMAKE_VERSION, CacheType, Diagnostic, DirectoryId};
pub use prepare::default_build_tool;

use crate::cache_file::{self, CACHE_FILE};
use crate::probing::Probing;
use crate::session::{self, set_internal};
use crate::{CacheEdit, Settings};

#[derive(Clone, Debug, Default)]
pub struct Configure {
    /// `None` takes the one that the build folder was made for, or else the current directory.
    pub source_dir: Option<Value>,
    /// `None` is the current directory.
    pub binary_dir: Option<Value>,
    pub generator: Option<Value>,
    /// `-A` and `-T`, which none of the generators accepts.
    pub platform: Option<Value>,
    pub toolset: Option<Value>,
    /// The name that stands before `CMakeLists.txt` in each directory.
    pub project_file: Option<Value>,
    /// The file for the graph of the targets.
    pub graphviz: Option<Value>,
    pub tolerates_compile_warnings: bool,
    pub tolerates_link_warnings: bool,
    /// Forgets what an earlier run left in the cache.
    pub fresh: bool,
    /// Prints where the time went.
    pub timings: bool,
    /// The process ends after this run, so its memory is not freed.
    pub is_last: bool,
    pub settings: Settings,
}

impl Configure {
    /// Returns the exit status, which is 0 when the build files were written.
    pub fn run(&self, host: Arc<dyn Host>) -> i32 {
        match self.claim(&*host) {
            Ok(claim) => self.run_claimed(host, &claim),
            Err(error) => session::refuse(&*host, &error),
        }
    }

    fn run_claimed(&self, host: Arc<dyn Host>, claim: &Claim) -> i32 {
        let followed = Arc::new(Followed::new(host.clone()));
        let mut cx = match self.prepare(followed.clone()) {
            Ok(cx) => cx,
            Err(error) => return session::refuse(&*host, &error),
        };
        // A build that a script starts would otherwise configure again at every level. With no mark there is no build yet.
        let time =
            if matches!(claim, Claim::Nested) { SystemTime::UNIX_EPOCH + Duration::from_secs(1) } else { host.now() };
        let mark = path::join(&cx.model.root().binary_dir, generator::CONFIGURE_MARK);
        host.set_modified(&mark, time).ok();
        let probing = Probing::start(self, &mut cx, followed.clone());
        let start = cx.host.now();
        if let Err(error) = builtins::project::configure_root(&mut cx) {
            cx.report_unplaced(&error);
        }
        probing.stop();
        crate::answers::save(&followed, &cx.model.root().binary_dir);
        if let Some(again) = self.after_compiler_change(&cx) {
            return again.run_claimed(host, claim);
        }
        let status = self.generate(&mut cx, start, &probing);
        self.settings.reporting.finish(&mut cx);
        let status = if status == 0 { cx.failed.into() } else { status };
        if self.is_last {
            std::mem::forget(cx);
        }
        status
    }

    /// The source directory that is given, or that the build folder was made for.
    pub fn known_source_dir(&self, host: &dyn Host) -> Option<Value> {
        self.source_dir.clone().or_else(|| {
            let mut model = model::Model::default();
            cache_file::load(host, self.binary_dir.as_ref()?, &mut model).ok()?;
            Some(model.cache_entry("CMAKE_HOME_DIRECTORY")?.value.clone())
        })
    }

    fn generate(&self, cx: &mut Context, start: SystemTime, probing: &Probing) -> i32 {
        save_cache(cx);
        if cx.failed {
            if let Err(problem) =
                generator::file_api::Reply::of_failure(&cx.model, &*cx.host).write(&cx.model, &*cx.host)
            {
                cx.report(Diagnostic::bare_error(problem));
            }
            cx.status("Configuring incomplete, errors occurred!");
            return cx.exit_code.unwrap_or(1);
        }
        let start = finish_stage(cx, "Configuring", start);
        builtins::project::add_qt_steps(cx);
        cx.model.requests.graphviz = self.graphviz.as_ref().map(|file| self.graph_request(cx, file));
        for diagnostic in
            generator::generate(&cx.model, &*cx.host, &builtins::ExpressionCommands::new(cx), || probing.limit())
        {
            cx.report(diagnostic);
        }
        finish_stage(cx, "Generating", start);
        probing.report(cx, start);
        if cx.failed {
            let text = b"CMake Generate step failed.  Build files cannot be regenerated correctly.\n";
            cx.host.print(Stream::Error, text);
            return 1;
        }
        if let Some((file, _)) = &cx.model.requests.graphviz {
            cx.host.print(Stream::Output, &cat!("Generate graphviz: ", file, "\n"));
        }
        crate::unused::warn(cx);
        cx.status(cat!("Build files have been written to: ", cx.model.root().binary_dir));
        i32::from(cx.failed)
    }

    /// The options of a graph are a script in the build folder, or else in the source folder.
    fn graph_request(&self, cx: &mut Context, file: &Value) -> (Value, model::Properties) {
        let (root, mut options) = (cx.model.root(), model::Properties::default());
        let scripts =
            [&root.binary_dir, &root.source_dir].map(|folder| path::join(folder, "CMakeGraphVizOptions.cmake"));
        if let Some(script) = scripts.iter().find(|script| cx.host.exists(script)) {
            let mut own = session::start(cx.host.clone(), Mode::Script, Value::EMPTY, Value::EMPTY);
            cx.failed |= session::run_file(&mut own, script, script).is_err();
            own.variables().for_each(|(name, value)| options.set(name, value));
            cx.host.print(Stream::Output, &cat!("Reading GraphViz options file: ", script, "\n"));
        }
        (path::absolute(file, &cx.host.current_directory()), options)
    }

    /// What an old compiler answered says nothing of a new one, so a change starts over with an empty cache.
    fn after_compiler_change(&self, cx: &Context) -> Option<Configure> {
        let changes = cx.model.properties.non_empty(CHANGED_VARIABLES).filter(|_| !self.fresh)?;
        let changes: Vec<Value> = changes.all_elements().collect();
        let mut text = cat!(
            "You have changed variables that require your cache to be deleted.\n\
             Configure will be re-run and you may have to reset some variables.\n\
             The following variables have changed:\n"
        );
        let mut cache_edits = self.settings.cache_edits.clone();
        for [name, value] in changes.as_chunks().0 {
            text.push(cat!(name, "= ", value, "\n"));
            cache_edits.push(CacheEdit::Define { name: name.clone(), kind: CacheType::String, value: value.clone() });
        }
        cx.host.print(Stream::Error, &cat!(text, "\n"));
        Some(Configure {
            source_dir: Some(cx.model.root().source_dir.clone()),
            generator: cx.non_empty("CMAKE_GENERATOR"),
            fresh: true,
            settings: Settings { cache_edits, ..self.settings.clone() },
            ..self.clone()
        })
    }
}

fn save_cache(cx: &mut Context) {
    let (binary_dir, directories) = (cx.model[DirectoryId::ROOT].binary_dir.clone(), cx.model.directories.len());
    set_internal(cx, "CMAKE_CACHEFILE_DIR", &binary_dir, "This is the directory where this CMakeCache.txt was created");
    set_internal(cx, "CMAKE_NUMBER_OF_MAKEFILES", directories, "number of local generators");
    let parts = ["CMAKE_CACHE_MAJOR_VERSION", "CMAKE_CACHE_MINOR_VERSION", "CMAKE_CACHE_PATCH_VERSION"];
    for (name, number) in parts.into_iter().zip(CMAKE_VERSION.split('.')) {
        set_internal(cx, name, number, "Version of cmake used to create the current loaded cache");
    }
    let cut = cx.model.cache.iter().filter(|(_, entry)| entry.value.contains(&b'\n'));
    for name in cut.map(|(&name, _)| cx.model.symbols.name(name).clone()).collect::<Vec<_>>() {
        cx.report(Diagnostic::warning(&Backtrace::NONE, cat!("Value of ", name, " contained a newline; truncating")));
    }
    let file = path::join(&binary_dir, CACHE_FILE);
    if let Err(error) = cx.host.update(&file, &cache_file::write(&cx.model), None) {
        cx.report(Diagnostic::bare_error(cat!("Unable to write the cache file ", file, ": ", error.to_string())));
    }
}

fn finish_stage(cx: &Context, stage: &str, start: SystemTime) -> SystemTime {
    let now = cx.host.now();
    cx.status(format!("{stage} done ({:.1}s)", now.duration_since(start).unwrap_or_default().as_secs_f64()));
    now
}
