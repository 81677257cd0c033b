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
    prefix: Value,
    regular_expression: Option<Value>,
    files: Vec<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for SourceGroup {
    fn run(self, cx: &mut Context) -> Result {
        if let Some(word) = self.unknown.first() {
            return Err(Error::usage(format!("Unknown argument \"{word}\". Perhaps the FILES keyword is missing.\n")));
        }
        let files: Vec<_> =
            self.files.iter().filter(|file| !text::has_expression(file)).map(|file| cx.source_path(file)).collect();
        let delimiters = cx.get("SOURCE_GROUP_DELIMITER").cloned().unwrap_or("/\\".into());
        let nested = |name: &[u8]| {
            list::join_with(name.split(|byte| delimiters.contains(byte)).filter(|part| !part.is_empty()), "\\")
        };
        let mut groups = model::OrderedMap::<Value, model::SourceGroup>::default();
        if let Some(root) = self.tree.map(|root| cx.source_path(&root)) {
            for file in files.into_iter().filter(|file| !cx.host.is_directory(file)) {
                let outside = || Error::usage(format!("ROOT: {root} is not a prefix of file: {file}"));
                let folder =
                    nested(&cat!(self.prefix, "/", path::parent(file.strip_prefix(root.bytes()).ok_or_else(outside)?)));
                groups.entry(folder).or_default().files.insert(file);
            }
        } else {
            let Some((name, rest)) = self.name.split_first() else {
                // Two words are a name and a pattern whatever they say.
                return if self.files.len() == 1 { Ok(()) } else { Err(Error::usage("Missing source group name.")) };
            };
            let pattern = self.regular_expression.or(rest.first().cloned());
            groups.insert(
                nested(name),
                model::SourceGroup { pattern, files: files.into_iter().collect(), name: Value::EMPTY },
            );
        }
        cx.directory_mut()
            .source_groups
            .extend(groups.into_iter().map(|(name, group)| model::SourceGroup { name, ..group }));
        Ok(())
    }
}

/// Writes a program that runs any of many tests by name, and lists the sources that make it up.
#[derive(Arguments)]
#[arguments(too_few = "called with wrong number of arguments.")]
pub struct CreateTestSourcelist {
    #[positional]
    variable: Value,
    #[positional]
    driver: Value,
    extra_include: Vec<Vec<Value>>,
    function: Option<Value>,
    #[unparsed]
    tests: Vec<Value>,
}

impl Command for CreateTestSourcelist {
    fn run(mut self, cx: &mut Context) -> Result {
        if path::extension(&self.driver).len() < 2 {
            return Err(Error::usage("You must specify a file extension for the test driver file."));
        }
        let mut parts = [const { Vec::new() }; 3];
        for (header, tests) in self.extra_include.iter().filter_map(|words| words.split_first()) {
            put!(parts[0], "#include \"", header, "\"\n");
            self.tests.extend_from_slice(tests);
        }
        for name in self
            .tests
            .iter()
            .filter(|file| !file.is_empty())
            .map(|file| &file[..file.len() - path::extension(file).len()])
        {
            put!(parts[1], "int ", text::c_identifier(name), "(int, char*[]);\n");
            put!(parts[2], "  { \"", name, "\", ", text::c_identifier(name), " },\n");
        }
        let function = self.function.map(|function| cat!(function, "(&ac, &av);")).unwrap_or_default();
        let [before, after] = ["BEFORE", "AFTER"].map(|when| cx.value(cat!("CMAKE_TESTDRIVER_", when, "_TESTMAIN")));
        let texts = parts.iter().map(Vec::as_slice).chain([&function, &before, &after].map(Value::bytes));
        let holes =
            ["@includes@", "@declarations@", "@table@", "@function@", "@before@", "@after@"].into_iter().zip(texts);
        let source =
            holes.fold(include_bytes!("test_driver.c.in").to_vec(), |source, (hole, text)| source.replace(hole, text));
        let driver = cx.binary_path(&self.driver);
        cx.host
            .update(&driver, &source, None)
            .map_err(|error| Error::usage(cat!("cannot write ", driver, ": ", error.to_string())))?;
        cx.set(self.variable, list::join([driver].iter().chain(&self.tests)));
        Ok(())
    }
}
