//! Where a program looks for its shared libraries: in the build tree, and once it is installed.

use model::{OrderedSet, TargetKind, Value, cat, list, path, text};

use crate::graph::Line;
use crate::unit::Unit;

impl<'a> Unit<'a> {
    /// `CMAKE_EXECUTABLE_<before><LANG><after>`, or the same for a shared library.
    fn loader_setting(&self, before: &str, after: &str) -> &'a Value {
        let kind = if self.kind == TargetKind::Executable { "EXECUTABLE" } else { "SHARED_LIBRARY" };
        self.variable(cat!("CMAKE_", kind, "_", before, self.link_language(), after))
    }

    fn writes_run_paths(&self) -> bool {
        !text::is_on(self.variable("CMAKE_SKIP_RPATH")) && !self.loader_setting("RUNTIME_", "_FLAG").is_empty()
    }

    /// Whether the directories of the target's libraries go into a run path.
    pub(super) fn has_library_run_path(&self) -> bool {
        let in_build = !self.is_on("SKIP_BUILD_RPATH") && !self.is_on("BUILD_WITH_INSTALL_RPATH");
        self.kind.is_linked() && self.writes_run_paths() && (in_build || self.is_on("INSTALL_RPATH_USE_LINK_PATH"))
    }

    fn with_required(&self, directories: impl Iterator<Item = Value>) -> Value {
        let required = self.variable("CMAKE_PLATFORM_REQUIRED_RUNTIME_PATH").elements();
        let all: OrderedSet<_> = directories.filter(|_| self.writes_run_paths()).chain(required).collect();
        list::join_with(all, ":")
    }

    /// A directory as the target system sees it.
    fn on_target_system(&self, directory: &Value) -> Value {
        let root = [self.variable("CMAKE_SYSROOT_LINK"), self.variable("CMAKE_SYSROOT")]
            .into_iter()
            .find(|root| !root.is_empty());
        let staged = path::within(directory, self.variable("CMAKE_STAGING_PREFIX"))
            .map(|rest| path::absolute(rest, self.variable("CMAKE_INSTALL_PREFIX")));
        root.and_then(|root| path::within(directory, root))
            .map(|rest| cat!("/", rest))
            .or(staged)
            .unwrap_or_else(|| directory.clone())
    }

    pub fn install_rpath(&self) -> Value {
        let is_wanted = !text::is_on(self.variable("CMAKE_SKIP_INSTALL_RPATH"));
        let root = self.generator.model.root();
        let is_outside = |directory: &&Value| {
            [&root.source_dir, &root.binary_dir].iter().all(|tree| path::within(directory, tree).is_none())
        };
        let linked = self
            .libraries()
            .runtime_directories
            .iter()
            .filter(|_| self.is_on("INSTALL_RPATH_USE_LINK_PATH"))
            .filter(is_outside);
        self.with_required(
            self.evaluated("INSTALL_RPATH")
                .elements()
                .chain(linked.map(|directory| self.on_target_system(directory)))
                .filter(|_| is_wanted),
        )
    }

    /// Whether installing edits the run path in the file.
    pub fn changes_rpath(&self) -> bool {
        self.installed
            && self.kind.is_linked()
            && self.writes_run_paths()
            && !self.is_on("BUILD_WITH_INSTALL_RPATH")
            && self.variable("CMAKE_EXECUTABLE_FORMAT") == "ELF"
    }

    pub fn build_rpath(&self) -> Value {
        if self.is_on("BUILD_WITH_INSTALL_RPATH") {
            return self.install_rpath();
        }
        let own = self.evaluated("BUILD_RPATH");
        let has_reason =
            self.properties.get("BUILD_RPATH").is_some() || !self.own_items_in(self.link_scope()).is_empty();
        let is_wanted = has_reason && !self.is_on("SKIP_BUILD_RPATH");
        let (token, here) = (self.variable("CMAKE_SHARED_LIBRARY_RPATH_ORIGIN_TOKEN"), &self.artifact().directory);
        let place = |directory: &Value| match path::within(directory, self.generator.top()) {
            // A run path has no way to hold its own separator.
            Some(_) if (self.is_on("BUILD_RPATH_USE_ORIGIN") || directory.contains(&b':')) && !token.is_empty() => {
                let way = path::relative(here, directory);
                if way.contains(&b':') {
                    self.error(cat!("The directory\n  ", directory, "\ncontains ':', which a run path cannot hold."));
                }
                cat!(
                    token,
                    if way.is_empty() { "" } else { "/" },
                    way,
                    if path::name(&way) == b".." { "/" } else { "" }
                )
            }
            _ => self.on_target_system(directory),
        };
        let mut rpath = self.with_required(
            own.elements().chain(self.libraries().runtime_directories.iter().map(place)).filter(|_| is_wanted),
        );
        if self.changes_rpath() {
            // The colon keeps the linker from sharing the string's end with a symbol; the rest makes room for the edit.
            rpath.push(if rpath.is_empty() { "" } else { ":" });
            rpath.push(":".repeat(self.install_rpath().len().saturating_sub(rpath.len())));
        }
        rpath
    }

    /// The search paths and the libraries, as they end a link line.
    pub fn library_words(&self) -> Line {
        let (libraries, mut line) = (self.libraries(), Line::default());
        let language = self.link_language();
        let search = self.language_or_general(language, "LIBRARY_PATH_FLAG");
        let standard = self.setting("CMAKE_{}_STANDARD_LINK_DIRECTORIES", language).elements();
        libraries
            .link_directories
            .iter()
            .cloned()
            .chain(standard)
            .for_each(|directory| _ = line.flag(search, &directory));
        let add_path = |line: &mut Line, flag: &Value, directories: Value| {
            match flag.strip_prefix(b"-Wl,").and_then(|rest| rest.strip_suffix(b",")) {
                _ if flag.is_empty() || directories.is_empty() => line,
                // `-Wl` splits its argument at every comma.
                Some(option) if directories.contains(&b',') => {
                    line.flag("-Xlinker ", option).flag("-Xlinker ", &directories)
                }
                _ => line.flag(flag, &directories),
            };
        };
        let (flag, rpath) = (self.loader_setting("RUNTIME_", "_FLAG"), self.build_rpath());
        if self.loader_setting("RUNTIME_", "_FLAG_SEP").is_empty() {
            rpath.split(|&byte| byte == b':').for_each(|directory| add_path(&mut line, flag, directory.into()));
        } else {
            add_path(&mut line, flag, rpath);
        }
        line.line(&libraries.line);
        add_path(
            &mut line,
            self.loader_setting("RPATH_LINK_", "_FLAG"),
            list::join_with(&libraries.indirect_directories, ":"),
        );
        line.build_text(self.setting("CMAKE_{}_STANDARD_LIBRARIES", language));
        line
    }
}
