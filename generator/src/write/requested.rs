//! Writes the files that `file(GENERATE)` asks for.

use model::{ByteSlice, Diagnostic, DirectoryId, GeneratedFile, OrderedMap, Value, cat, path};

use crate::expression::Scope;
use crate::session::{Generator, Output};

/// A request, evaluated for one language.
pub struct Request<'a> {
    file: &'a GeneratedFile,
    pub scope: Scope<'a>,
    pub path: Value,
}

impl Request<'_> {
    /// The paths by which the file is a generated source. Before CMP0070, a relative name meant a source file too.
    pub fn source_names(&self) -> impl Iterator<Item = Value> {
        let source_dir = &self.scope.generator.model[self.scope.directory].source_dir;
        let old = (!self.file.policies.is_new(70)).then(|| self.scope.evaluate(&self.file.output));
        old.map(|name| path::absolute(&name, source_dir)).into_iter().chain([self.path.clone()])
    }
}

impl<'a> Generator<'a> {
    /// The requests whose conditions hold. Their paths are known first, since the files can be sources.
    pub fn requests(&'a self) -> Vec<Request<'a>> {
        let mut languages: Vec<_> = self.model.languages.iter().map(Value::keyword).collect();
        languages.sort_unstable();
        languages.extend(languages.is_empty().then_some("NONE"));
        let files = self
            .model
            .directory_ids()
            .flat_map(|directory| self.model[directory].generated_files.iter().map(move |file| (directory, file)));
        files
            .flat_map(|(directory, file)| {
                languages.iter().filter_map(move |language| self.request(directory, file, language))
            })
            .collect()
    }

    fn request(&'a self, directory: DirectoryId, file: &'a GeneratedFile, language: &'a str) -> Option<Request<'a>> {
        let plain = Scope { language, ..Scope::new(self, directory, &file.origin) };
        let target = file.target.as_ref().and_then(|name| self.model.find_target(directory, name));
        let scope = Scope { head: target, current: target, ..plain };
        if let Some(condition) = &file.condition {
            let result = scope.evaluate(condition);
            if result != "0" && result != "1" {
                self.error(
                    &self.directory_origin(directory),
                    format!(
                        "Evaluation file condition \"{condition}\" did not evaluate to valid content. Got \"{result}\"."
                    ),
                );
            }
            (result == "1").then_some(())?;
        }
        Some(Request {
            file,
            scope,
            path: self.place(file, &scope.evaluate(&file.output), &self.model[directory].binary_dir, "OUTPUT"),
        })
    }

    /// Before CMP0070 a relative path started from wherever the tool was run.
    fn place(&self, file: &GeneratedFile, name: &Value, base: &Value, role: &str) -> Value {
        if !path::is_absolute(name) && file.policies.is_unset(70) {
            let text = format!(
                "{}\nfile(GENERATE) given relative {role} path:\n  {name}\nThis is not defined behavior unless CMP0070 is set to NEW.  For \
                 compatibility with older versions of CMake, the previous undefined behavior will be used.",
                model::Policy(70).warning()
            );
            self.report(Diagnostic::in_category(model::Category::Policy, &file.origin, text));
        }
        path::absolute(name, &if file.policies.is_new(70) { base.clone() } else { self.host.current_directory() })
    }

    /// Returns the input files that were read.
    pub fn write_requests<'r>(&self, requests: impl Iterator<Item = &'r Request<'r>>) -> Vec<Value> {
        let (mut contents, mut inputs) = (OrderedMap::<&Value, (&GeneratedFile, Value)>::default(), Vec::new());
        for Request { file, scope, path } in requests {
            let (mut text, mut mode) = (file.input.clone(), file.permissions);
            if !file.input_is_content {
                let input = self.place(file, &file.input, &self.model[scope.directory].source_dir, "INPUT");
                let Ok((content, metadata)) =
                    self.host.read(&input).and_then(|content| Ok((content, self.host.metadata(&input)?)))
                else {
                    self.error(&file.origin, cat!("Evaluation file \"", input, "\" cannot be read."));
                    continue;
                };
                (text, mode) = (content.replace("\r\n", "\n").into(), mode.or(Some(metadata.mode)));

                inputs.push(input);
            }
            // What is handled by lines gets an ending for the last one too.
            let end_line = |mut text: Value, is_wanted: bool| {
                text.push(if is_wanted && !text.is_empty() && !text.ends_with(b"\n") { "\n" } else { "" });
                text
            };
            let content = end_line(scope.evaluate(&end_line(text, !file.input_is_content)), file.newline.is_some());
            match contents.insert(path, (file, content.clone())) {
                None => self.add_output(Output { path: path.clone(), content: content.replace("\n", file.newline.unwrap_or("\n")), mode }),
                Some((other, _)) if !std::ptr::eq(other, *file) => {
                    self.report(Diagnostic::bare_error(cat!("Files to be generated by multiple different commands: \"", path, "\"")))
                }
                Some((_, earlier)) if earlier == content => {}
                Some(_) => self.error(&self.directory_origin(scope.directory), cat!(
                    "Evaluation file to be written multiple times with different content. This is generally caused by the content \
                     evaluating the configuration type, language, or location of object files:\n ", path
                )),
            }
        }
        inputs
    }
}
