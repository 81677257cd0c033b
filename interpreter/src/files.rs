//! Loading and running files, text and directories.

use std::rc::Rc;

use model::{Backtrace, ByteSlice, Category, Diagnostic, DirectoryId, Location, Value, cat, path};

use crate::limits::LONGEST_VALUE;
use crate::program::{BADLY_NESTED, Program};
use crate::{Context, Error, Flow, Isolation, Result, names, pasted};

impl Context {
    fn report_at(&mut self, location: Location, category: Option<Category>, text: impl Into<Value>) {
        let origin = self.backtrace().then(location);
        self.report(match category {
            Some(category) => Diagnostic::in_category(category, &origin, text),
            None => Diagnostic::error(&origin, text),
        });
    }

    /// A script still says which file it could not process.
    fn stop_project(&mut self) {
        if self.mode == crate::Mode::Project || !self.frames.is_empty() {
            self.flow = Flow::Stop;
        }
    }

    /// Parses a file, unless it was parsed before with the same content.
    fn load(&mut self, file: &Value, source: &[u8]) -> Result<Rc<Program>> {
        let at = |line: u32| Location { file: file.clone(), line, command: Value::EMPTY };
        let is_wide = model::text::is_wide(source);
        if is_wide || source.len() >= LONGEST_VALUE {
            let text = if is_wide {
                "File starts with a Byte-Order-Mark that is not UTF-8."
            } else {
                "File reaches the limit of 1 GiB."
            };
            self.report_at(at(0), None, text);
            return Err(Error::REPORTED);
        }
        let source = model::text::without_mark(source).replace("\r\n", "\n");
        if let Some(program) = self.programs.get(file).filter(|program| program.source == source) {
            return Ok(program.clone());
        }
        let tree = parser::parse(&source);
        for problem in &tree.problems {
            let text = pasted::explained(&source, &tree, problem);
            self.report_at(at(problem.line), (!problem.is_error).then_some(Category::Author), text);
            if problem.is_error {
                if problem.text.starts_with(b"Unexpected end of file") {
                    self.stop_project();
                }
                return Err(Error::REPORTED);
            }
        }
        for line in pasted::joined_arguments(&source, &tree) {
            self.report_at(at(line), Some(Category::Author), pasted::JOINED);
        }
        let is_clean = tree.problems.is_empty();
        let program =
            Program::new(file.clone(), source, tree, &mut self.commands).map(Rc::new).map_err(|location| {
                self.report_at(location, None, BADLY_NESTED);
                self.stop_project();
                Error::REPORTED
            })?;
        if is_clean {
            self.programs.insert(file.clone(), program.clone());
        }
        Ok(program)
    }

    /// Runs code under the name `file`, with the variables that name the current file left as they are.
    pub fn evaluate_text(&mut self, file: &Value, source: &[u8], own: impl Into<Isolation>) -> Result {
        let program = self.load(file, source)?;
        let mark = self.enter_file(own.into());
        self.with_frame(Location { file: file.clone(), ..Location::default() }, false, |cx| {
            let result = cx.run(&program, 0..program.steps.len(), None, false);
            if !cx.is_stopped() {
                cx.flow = Flow::Next;
            }
            cx.leave_policies(mark);
            result
        })
    }

    /// Runs the file at a full path as `include()` does, and makes the build configure again when it changes.
    pub fn include_file(&mut self, file: &Value, own: impl Into<Isolation>) -> Result {
        let source = self.read_script(file)?;
        self.include_text(file, &source, own)
    }

    fn read_script(&mut self, file: &Value) -> Result<Vec<u8>> {
        let source = self
            .host
            .read(file)
            .map_err(|error| Error::message(cat!("Cannot read\n  ", file, "\n", error.to_string())))?;
        self.directory_mut().inputs.insert(file.clone());
        Ok(source)
    }

    /// Like [`Context::include_file`], for a file whose content is at hand.
    pub fn include_text(&mut self, file: &Value, source: &[u8], own: impl Into<Isolation>) -> Result {
        let names = [names::PARENT_LIST_FILE, names::LIST_FILE, names::LIST_DIR];
        let before = names.map(|name| self.scopes.get(name).cloned());
        for (name, value) in
            names.into_iter().zip([before[1].clone(), Some(file.clone()), Some(path::parent(file).into())])
        {
            self.assign(name, value);
        }
        let result = self.evaluate_text(file, source, own);
        for (name, value) in names.into_iter().zip(before) {
            self.assign(name, value);
        }
        result
    }

    /// Sets the variables that name the current source and binary directory.
    pub fn announce_directory(&mut self) {
        let (source, binary) = (self.directory().source_dir.clone(), self.directory().binary_dir.clone());
        self.set("CMAKE_CURRENT_SOURCE_DIR", source);
        self.set("CMAKE_CURRENT_BINARY_DIR", binary);
    }

    /// The file that describes a source directory.
    pub fn project_file(&self, directory: &[u8]) -> Value {
        let chosen = self.model.requests.project_file.as_ref().map(|name| path::join(directory, name));
        chosen.filter(|file| self.host.exists(file)).unwrap_or_else(|| path::join(directory, "CMakeLists.txt"))
    }

    /// Runs the `CMakeLists.txt` of a directory of the model, and records the result.
    /// `before` and `after` run in its scope; `before` gets the lower-case names of the commands in the top file.
    pub fn configure_directory(
        &mut self,
        id: DirectoryId,
        before: impl FnOnce(&mut Context, &[Value]) -> Result,
        after: impl FnOnce(&mut Context),
    ) -> Result {
        let outer = std::mem::replace(&mut self.directory_id, id);
        if id != DirectoryId::ROOT {
            self.model[outer].variables = self.snapshot();
            self.scopes.push();
        }
        let file = self.project_file(&self.directory().source_dir);
        self.announce_directory();
        let is_new = self.policies().is_new(198)
            || self.policies().is_unset(198) && self.value("CMAKE_POLICY_DEFAULT_CMP0198") == "NEW";
        self.assign(names::PARENT_LIST_FILE, (!is_new).then(|| file.clone()));
        self.assign(names::LIST_FILE, Some(file.clone()));
        self.assign(names::LIST_DIR, Some(self.directory().source_dir.clone()));
        let loops = std::mem::take(&mut self.loop_depth);
        let mark = self.enter_file(true.into());
        let result = self.with_frame(Location { file: file.clone(), ..Location::default() }, true, |cx| {
            let program = cx.read_script(&file).and_then(|source| cx.load(&file, &source));
            cx.deferred.push((id, Default::default()));
            let result = program.and_then(|program| {
                let all = 0..program.steps.len();
                let names = all
                    .clone()
                    .filter(|_| id == DirectoryId::ROOT)
                    .map(|index| Value::new(program.name(index)).lower());
                before(cx, &names.collect::<Vec<_>>())?;
                cx.run(&program, all, None, false)
            });
            cx.finish_return();
            cx.run_deferred(&file);
            cx.deferred.pop();
            after(cx);
            let (variables, policies) = (cx.snapshot(), *cx.policies());
            let directory = cx.directory_mut();
            (directory.variables, directory.policies, directory.finished) = (variables, policies, true);
            cx.leave_policies(mark);
            result
        });
        self.loop_depth = loops;
        if id != DirectoryId::ROOT {
            self.scopes.pop();
        }
        self.directory_id = outer;
        result
    }

    /// Reports an error that came from outside any command.
    pub fn report_unplaced(&mut self, error: &Error) {
        if let Some(text) = error.text() {
            self.report(Diagnostic::error(&Backtrace::NONE, text));
        }
    }
}
