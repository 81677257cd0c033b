//! Commands about groups of source files.

use interpreter::prelude::*;

/// Appends the source files of a directory to a variable.
#[derive(Arguments)]
#[arguments(unknown = "called with incorrect number of arguments")]
pub struct AuxSourceDirectory {
    #[positional]
    directory: Value,
    #[positional]
    variable: Value,
}

impl Command for AuxSourceDirectory {
    fn run(self, cx: &mut Context) -> Result {
        let entries = cx.host.list(&cx.source_path(&self.directory)).unwrap_or_default();
        let is_source = |name: &Value| {
            !path::stem(name).is_empty()
                && generator::SOURCE_EXTENSIONS.split(' ').any(|known| known.as_bytes() == path::extension(name))
        };
        let mut files: Vec<_> = entries.into_iter().map(|entry| entry.name).filter(is_source).collect();
        files.sort();
        let variable = cx.symbol(self.variable);
        cx.modify(variable, |list| files.iter().for_each(|name| list.push_element(cat!(self.directory, "/", name))));
        Ok(())
    }
}

/// Groups source files for an IDE's project tree. The build does not depend on it.
#[derive(Arguments)]
pub struct SourceGroup {
    #[positional]
    name: Vec<Value>,
    tree: Option<Value>,
    #[keyword("PREFIX", "REGULAR_EXPRESSION")]
    _details: Vec<Value>,
    files: Vec<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for SourceGroup {
    fn run(self, cx: &mut Context) -> Result {
        if let Some(word) = self.unknown.first() {
            return Err(Error::usage(format!("Unknown argument \"{word}\". Perhaps the FILES keyword is missing.\n")));
        }
        let Some(root) = self.tree.map(|root| cx.source_path(&root)) else {
            return if self.name.is_empty() { Err(Error::wrong_count()) } else { Ok(()) };
        };
        let mut files = self.files.iter().filter(|file| !text::has_expression(file)).map(|file| cx.source_path(file));
        match files.find(|file| !file.starts_with(&root)) {
            Some(file) => Err(Error::usage(format!("ROOT: {root} is not a prefix of file: {file}"))),
            None => Ok(()),
        }
    }
}
