//! The files that a directory has mentioned, and their properties.
//!
//! A relative name may mean a file of the source or of the binary directory, so it is kept as it is until a full
//! path decides.

use crate::{Directory, DirectoryId, Model, Properties, Value, path};

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub properties: Properties,
}

impl Directory {
    fn source_position(&self, name: &[u8]) -> Option<usize> {
        let bases = [&self.source_dir, &self.binary_dir];
        let twin = |base: &Value| {
            if path::is_absolute(name) { path::relative(base, name) } else { path::absolute(name, base) }
        };
        let position = |name: &[u8]| self.sources.get_index_of(name);
        position(name).or_else(|| {
            bases.into_iter().filter(|_| !self.sources.is_empty()).filter_map(|base| position(&twin(base))).min()
        })
    }

    /// The file with this normalized name, if it has properties here.
    pub fn source(&self, name: &[u8]) -> Option<&Source> {
        self.source_position(name).map(|position| &self.sources[position])
    }

    /// The most exact name under which the file is known here.
    pub fn source_name(&self, name: &[u8]) -> Option<&Value> {
        Some(self.sources.get_index(self.source_position(name)?)?.0)
    }

    /// Whether this directory has marked the file, given by its full path, as generated.
    pub fn marks_generated(&self, file: &[u8]) -> bool {
        self.generated.contains(file)
            || self.sources.get(file).is_some_and(|source| source.properties.is_on("GENERATED"))
    }

    /// The full path that a name stands for if it is generated: in the binary directory, unless a mention has decided.
    pub fn generated_path(&self, name: &[u8]) -> Value {
        let in_source = path::absolute(name, &self.source_dir);
        let in_binary = path::absolute(name, &self.binary_dir);
        let position = |file: &Value| self.generated.contains(file).then_some(0).or(self.sources.get_index_of(file));
        match (position(&in_source), position(&in_binary)) {
            (Some(_), None) => in_source,
            (Some(source), Some(binary)) if source < binary => in_source,
            _ => in_binary,
        }
    }

    pub fn source_mut(&mut self, name: &[u8]) -> &mut Source {
        let name = path::normalize(name);
        let Some(position) = self.source_position(&name) else { return self.sources.entry(name).or_default() };
        if path::is_absolute(&name) {
            // The name is new or already at this position, so it cannot clash.
            let _ = self.sources.replace_index(position, name);
        }
        &mut self.sources[position]
    }
}

impl Model {
    /// Notes that the build makes a file, given by its full path.
    pub fn mark_generated(&mut self, directory: DirectoryId, file: Value) {
        self[directory].generated.insert(file.clone());
        self.generated.insert(file);
    }

    /// The enabled language that compiles files with the extension of `file`.
    pub fn language_of(&self, file: &[u8]) -> Option<&Value> {
        self.language_by_extension.get(path::extension(file).strip_prefix(b".")?)
    }
}
