//! What comes before a project is read: the folders, the generator and the cache.

use std::sync::Arc;

use generator::BuildTool;
use interpreter::host::{Claim, Stream};
use interpreter::prelude::*;
use interpreter::{Host, Mode};
use model::{CacheType, Diagnostic, DirectoryId, Requests};

use super::Configure;
use crate::cache_file::{self, CACHE_FILE};
use crate::session::{self, set_internal};

impl Configure {
    /// Waits until no other run configures the build folder.
    pub(super) fn claim(&self, host: &dyn Host) -> Result<Claim> {
        let locate = |given: &Option<Value>| host.locate(given.as_ref().unwrap_or(Value::empty()));
        let folder = locate(&self.binary_dir);
        let announce = || host.print(Stream::Output, &cat!("-- Waiting for another configure of ", folder, "\n"));
        if let Ok(claim) = host.claim(&folder, &announce) {
            return Ok(claim);
        }
        check_source_dir(host, &locate(&self.source_dir), self.project_file.as_ref())?;
        host.create_directories(&folder)
            .and_then(|()| host.claim(&folder, &announce))
            .map_err(|error| cannot_create(&folder, &error))
    }

    /// A context with the cache loaded, once the folders and the generator are known to be right.
    pub(crate) fn prepare(&self, host: Arc<dyn Host>) -> Result<Context> {
        let here = host.current_directory();
        let binary_dir = host.locate(self.binary_dir.as_ref().unwrap_or(&here));
        let mut cx = session::start(host, Mode::Project, here.clone(), binary_dir.clone());
        cache_file::load(&*cx.host, &binary_dir, &mut cx.model)
            .or_else(|error| if self.fresh { Ok(false) } else { Err(error) })?;
        let home = cx.non_empty("CMAKE_HOME_DIRECTORY");
        let source_dir = cx.host.locate(self.source_dir.as_ref().or(home.as_ref()).unwrap_or(&here));
        self.note_requests(&mut cx)?;
        if cx.model.requests.project_file.is_some() {
            let text = "This project has been configured with a project file other than CMakeLists.txt. This feature is intended for \
                        temporary use during development and not for publication of a final product.";
            cx.report(Diagnostic::warning(&model::Backtrace::NONE, text));
        }
        check_source_dir(&*cx.host, &source_dir, cx.model.requests.project_file.as_ref())?;
        cx.directory_mut().source_dir = source_dir.clone();
        cx.model.directory_paths =
            [&source_dir, &binary_dir].map(|path| (path.clone(), DirectoryId::ROOT)).into_iter().collect();
        cx.set("CMAKE_SOURCE_DIR", &source_dir);
        cx.announce_directory();
        let private = path::join(&binary_dir, "CMakeFiles");
        if self.fresh {
            cx.model.cache.clear();
            // A folder that is not there is as good as one removed.
            let _ = cx.host.remove_tree(&private);
        }
        check_origin(&cx, &source_dir, &binary_dir)?;
        let build_tool = self.build_tool(&cx)?;
        let redirects = path::join(&private, "pkgRedirects");
        if !cx.host.list(&redirects).is_ok_and(|entries| entries.is_empty()) {
            let _ = cx.host.remove_tree(&redirects);
        }
        cx.host.create_directories(&redirects).map_err(|error| cannot_create(&redirects, &error))?;
        session::apply(&mut cx, &self.settings)?;
        for script in [&source_dir, &binary_dir].map(|folder| path::join(folder, "PreLoad.cmake")) {
            if cx.host.exists(&script) {
                session::preload(&mut cx, &script)?;
            }
        }
        let project_file = cx.model.requests.project_file.clone().unwrap_or("CMakeLists.txt".into());
        set_internal(&mut cx, "CMAKE_LIST_FILE_NAME", project_file, "Name of CMakeLists files to read");
        for (name, given, help) in [
            ("CMAKE_GENERATOR_INSTANCE", &None, "Generator instance identifier."),
            ("CMAKE_GENERATOR_PLATFORM", &self.platform, "Name of generator platform."),
            ("CMAKE_GENERATOR_TOOLSET", &self.toolset, "Name of generator toolset."),
        ] {
            let inherited = cx.env(name).filter(|_| self.generator.is_none() && cx.env("CMAKE_GENERATOR").is_some());
            let value = given.as_ref().or(cx.cached(name)).or(inherited).cloned().unwrap_or_default();
            set_internal(&mut cx, name, value, help);
        }
        cx.force_cache("CMAKE_FIND_PACKAGE_REDIRECTS_DIR", redirects, CacheType::Static, "Value Computed by CMake.");
        set_internal(
            &mut cx,
            "CMAKE_HOME_DIRECTORY",
            source_dir,
            "Source directory with the top level CMakeLists.txt file for this project",
        );
        for (name, value, help) in [
            ("CMAKE_GENERATOR", build_tool.name(), "Name of generator."),
            ("CMAKE_EXTRA_GENERATOR", "", "Name of external makefile project generator."),
        ] {
            set_internal(&mut cx, name, value, help);
        }
        Ok(cx)
    }

    fn note_requests(&self, cx: &mut Context) -> Result {
        let earlier = cx.non_empty("CMAKE_LIST_FILE_NAME").filter(|_| !self.fresh);
        if let Some((wanted, earlier)) =
            self.project_file.as_ref().zip(earlier.as_ref()).filter(|(wanted, earlier)| wanted != earlier)
        {
            return Err(Error::message(format!(
                "CMakeLists filename : \"{wanted}\"\nDoes not match the previous: \"{earlier}\"\nEither remove the \
                 CMakeCache.txt file and CMakeFiles directory or choose a different binary directory."
            )));
        }
        cx.model.requests = Requests {
            tolerates_compile_warnings: self.tolerates_compile_warnings,
            tolerates_link_warnings: self.tolerates_link_warnings,
            is_last: self.is_last,
            project_file: self.project_file.clone().or(earlier).filter(|name| name != "CMakeLists.txt"),
            configuration_folder: crate::configuration_folder(&*cx.host),
            ..Requests::default()
        };
        Ok(())
    }

    fn build_tool(&self, cx: &Context) -> Result<BuildTool> {
        let earlier = cx.non_empty("CMAKE_GENERATOR");
        if let Some((wanted, earlier)) =
            self.generator.as_ref().zip(earlier.as_ref()).filter(|(wanted, earlier)| wanted != earlier)
        {
            return Err(Error::message(format!(
                "Error: generator : {wanted}\nDoes not match the generator used previously: {earlier}\nEither remove the \
                 CMakeCache.txt file and CMakeFiles directory or choose a different binary directory."
            )));
        }
        let Some(name) = self
            .generator
            .clone()
            .or(earlier)
            .or_else(|| cx.env("CMAKE_GENERATOR").filter(|name| !name.is_empty()).cloned())
        else {
            return Ok(default_build_tool(&*cx.host, cx.env("PATH")));
        };
        let known = || list::join_with(BuildTool::ALL.map(BuildTool::name), ", ");
        BuildTool::named(&name).ok_or_else(|| {
            Error::message(cat!("Could not create named generator ", name, "\nrmake implements ", known(), "."))
        })
    }
}

/// Ninja, where the search path has it.
pub fn default_build_tool(host: &dyn Host, search: Option<&Value>) -> BuildTool {
    let has_ninja = ["ninja", "ninja-build"].iter().any(|name| host.find_program(search, name.as_bytes()).is_some());
    if has_ninja { BuildTool::Ninja } else { BuildTool::Make }
}

fn cannot_create(folder: &[u8], error: &std::io::Error) -> Error {
    Error::message(cat!("Unable to create the directory ", folder, ": ", error.to_string()))
}

fn check_source_dir(host: &dyn Host, directory: &Value, project_file: Option<&Value>) -> Result {
    let name = project_file.cloned().unwrap_or("CMakeLists.txt".into());
    let lack = format!("does not appear to contain {name}");
    let problem = match () {
        () if host.exists(&path::join(directory, &name)) => return Ok(()),
        () if host.is_directory(directory) => lack.as_str(),
        () if host.exists(directory) => "is a file, not a directory",
        () => "does not exist",
    };
    let advice = "Specify --help for usage, or press the help button on the CMake GUI.";
    Err(Error::message(cat!(
        "The source directory \"",
        directory,
        "\" ",
        problem,
        ".",
        text::odd_space_note(directory),
        "\n",
        advice
    )))
}

/// Refuses a cache that was made for other folders, since its paths would lead the build astray.
fn check_origin(cx: &Context, source_dir: &Value, binary_dir: &Value) -> Result {
    let identity = |directory: &Value| cx.host.metadata(directory).map(|metadata| metadata.identity).ok();
    let other = |name: &str, own: &Value| cx.non_empty(name).filter(|recorded| identity(recorded) != identity(own));
    if let Some(recorded) = other("CMAKE_CACHEFILE_DIR", binary_dir) {
        return Err(Error::message(format!(
            "The current CMakeCache.txt directory {binary_dir}/{CACHE_FILE} is different than the directory {recorded} \
             where CMakeCache.txt was created. This may result in binaries being created in the wrong place. \
             If you are not sure, reedit the CMakeCache.txt"
        )));
    }
    other("CMAKE_HOME_DIRECTORY", source_dir).map_or(Ok(()), |recorded| {
        Err(Error::message(format!(
            "The source \"{source_dir}/CMakeLists.txt\" does not match the source \"{recorded}/CMakeLists.txt\" \
             used to generate cache.  Re-run cmake with a different source directory."
        )))
    })
}
