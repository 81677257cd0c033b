//! Where a target's object files go, in the build tree and when they are installed.

use model::{Backtrace, ByteSlice, Value, cat, path, text};
use sha3::Digest;

use crate::expression::Scope;
use crate::session::Generator;
use crate::unit::Unit;

/// The first digits of the hash from which the `SHORT` strategies make names.
pub fn short_hash(text: &[u8], bytes: usize) -> String {
    sha3::Sha3_512::digest(text).iter().take(bytes).map(|byte| format!("{byte:02x}")).collect()
}

impl Generator<'_> {
    pub fn has_short_paths(&self) -> bool {
        self.model.cache_entry("CMAKE_INTERMEDIATE_DIR_STRATEGY").is_some_and(|entry| entry.value == "SHORT")
    }
}

impl<'a> Unit<'a> {
    /// The target's private directory, if names are to be short.
    pub fn short_private_dir(&self) -> Option<Value> {
        let top = self.generator.has_short_paths().then(|| self.generator.top())?;
        let place = path::relative(top, &self.home().binary_dir);
        let place = if place.is_empty() { ".".into() } else { place };
        Some(cat!(top, "/.o/", short_hash(&self.name, 2), short_hash(&place, 2)))
    }

    /// The full path of the object for a source.
    pub fn object_of(&self, source: &Value, language: &str) -> Value {
        let (folder, name) = (self.private_dir(), self.object_name(source, language, self.generator.has_short_paths()));
        cat!(folder, "/", self.fitted(name, folder.len() + 1))
    }

    /// The name, with a digest for as many of its leading folders as it takes to keep to `CMAKE_OBJECT_PATH_MAX`.
    fn fitted(&self, name: Value, taken: usize) -> Value {
        const USUAL: usize = 1000;
        const LEAST: usize = 128;
        const DIGEST: usize = 32;
        let limit = || {
            let given = text::integer(self.generator.model.variable(self.directory, "CMAKE_OBJECT_PATH_MAX")?)?;
            usize::try_from(given).ok().filter(|&limit| limit >= LEAST)
        };
        let length = taken + name.len();
        let excess = if length > LEAST { length.saturating_sub(limit().unwrap_or(USUAL)) } else { 0 };
        let cut = (excess > 0).then(|| Some(excess + DIGEST + name.get(excess + DIGEST..)?.find_byte(b'/')?)).flatten();
        cut.map_or_else(|| name.clone(), |cut| cat!(crate::digest(&name[..cut]), name[cut..]))
    }

    fn object_name(&self, source: &Value, language: &str, is_short: bool) -> Value {
        if is_short {
            return cat!(short_hash(&self.nearest_name(source), 4), self.object_extension(language));
        }
        if let Some(name) = self.chosen_name(source, "OBJECT_NAME") {
            return cat!(name, self.object_extension(language));
        }
        let mut name = self.nearest_name(source).trim_start_with(|letter| letter == '/').replace("../", "__/");
        name.iter_mut().filter(|byte| matches!(byte, b':' | b' ')).for_each(|byte| *byte = b'_');
        if self.device_output_extension(language).is_some()
            || text::is_on(self.setting("CMAKE_{}_OUTPUT_EXTENSION_REPLACE", language))
            || self.source_properties(source).is_on("KEEP_EXTENSION")
        {
            name.truncate(name.len() - path::extension(&name).len());
        }
        cat!(name, self.object_extension(language))
    }

    fn object_extension(&self, language: &str) -> &[u8] {
        let usual = self.setting("CMAKE_{}_OUTPUT_EXTENSION", language);
        self.device_output_extension(language).map_or(if usual.is_empty() { b".o" } else { usual }, str::as_bytes)
    }

    /// The source's path from the source or the binary directory, whichever is nearer.
    fn nearest_name(&self, file: &Value) -> Value {
        if let Some(rest) = file.contains_str("/Unity/").then(|| path::within(file, &self.unity_parent())).flatten() {
            return rest.into();
        }
        let (home, root) = (self.home(), self.generator.model.root());
        let trees = [(&home.source_dir, &root.source_dir), (&home.binary_dir, &root.binary_dir)];
        let [from_source, from_binary] = trees.map(|(base, top)| {
            let holds = |directory: &[u8], path: &[u8]| path::within(path, directory).is_some();
            let stays_inside = holds(base, file) || holds(top, base) && holds(top, file);
            if stays_inside { path::relative(base, file) } else { file.clone() }
        });
        let quality = |name: &Value| (!path::is_absolute(name), !path::is_absolute(name) && !name.starts_with(b"."));
        let is_binary_nearer = match quality(&from_binary).cmp(&quality(&from_source)) {
            std::cmp::Ordering::Equal => from_binary.len() < from_source.len(),
            order => order.is_gt(),
        };
        if is_binary_nearer { from_binary } else { from_source }
    }

    /// The name that a source's property gives its object, which must stay inside the directory for objects.
    fn chosen_name(&self, source: &Value, property: &str) -> Option<Value> {
        let given = self.source_properties(source).non_empty(property)?;
        let name = Scope::new(self.generator, self.directory, &Backtrace::NONE).evaluate(given);
        let problem = match () {
            () if property == "OBJECT_NAME" && given.contains_str("$<CONFIG") => {
                format!("contains a context-sensitive condition which is not supported ({given}).")
            }
            () if path::is_absolute(&name) => format!("resolves to an absolute path which is not supported:\n  {name}"),
            () if name.split_str("/").any(|part| part == b"." || part == b"..") => {
                format!("contains an invalid component ({name}).")
            }
            () => return Some(name).filter(|name| !name.is_empty()),
        };
        self.directory_error(format!("The \"{property}\" property for\n  {source}\n{problem}"));
        None
    }

    pub fn check_install_names(&self) {
        for compiled in self.sources().compiled.iter().filter(|_| !self.home().sources.is_empty()) {
            self.chosen_name(&compiled.source, "INSTALL_OBJECT_NAME");
        }
    }

    /// Each object with its path below the install destination.
    pub fn installed_objects(&self) -> Vec<(&'a Value, Value)> {
        let configuration = &self.generator.configuration;
        let folder = cat!("objects", if configuration.is_empty() { "" } else { "-" }, configuration, "/", self.name);
        let is_bare = text::is_on(&self.evaluated("INSTALL_OBJECT_ONLY_USE_DESTINATION"));
        let strategy = self.property("INSTALL_OBJECT_NAME_STRATEGY");
        if !["", "FULL", "SHORT"].contains(&strategy.keyword()) {
            self.directory_error(format!(
                "Property INSTALL_OBJECT_NAME_STRATEGY of target \"{}\" set to the unsupported strategy {strategy}",
                self.name
            ));
        }
        let objects = self.sources().compiled.iter().filter(|compiled| !compiled.is_header).map(|compiled| {
            let (source, language) = (&compiled.source, compiled.language.keyword());
            let name = match self.chosen_name(source, "INSTALL_OBJECT_NAME").filter(|_| strategy != "SHORT") {
                Some(name) => cat!(name, self.object_extension(language)),
                None => self.object_name(source, language, strategy == "SHORT"),
            };
            (&compiled.object, if is_bare { name } else { path::join(&folder, name) })
        });
        objects.collect()
    }

    /// An object's path as projects see it. CMake's has the directory of the configuration, which is `.` here.
    pub fn published_object(&self, object: &Value) -> Value {
        let (directory, dot) = (self.private_dir(), if self.generator.is_one_of_many { "" } else { "/." });
        cat!(directory, dot, object[directory.len()..])
    }
}
