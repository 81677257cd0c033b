//! What code that has not run would have written.

use std::rc::Rc;

use interpreter::{Code, Context};
use model::{Value, cat, path};
use rustc_hash::FxHashMap;

use super::guessed::Guessed;
use super::subjects::{expanded, is_among, others_written, plain_names, variables_written};

/// Calls and includes further in than this are not looked at.
const DEEPEST: usize = 16;

/// These write the cache, and so reach beyond a function or a directory.
const CACHING: &str = "option cmake_dependent_option find_* check_* try_*";
/// These write variables and targets whose names start with their first argument.
const PREFIXING: &str = "find_package pkg_check_modules pkg_search_module fetchcontent_*";

#[derive(Default)]
pub struct Skipped {
    /// What each function, macro and file writes for its caller, and whether that was asked for a scope of its own.
    known: FxHashMap<(Value, bool), Rc<Guessed>>,
    /// How many commands were looked at.
    pub work: usize,
}

impl Skipped {
    pub fn add_writes(&mut self, cx: &mut Context, code: &Code, guessed: &mut Guessed) {
        let mut writes = Guessed::default();
        self.scan(cx, code, false, 0, &mut writes);
        guessed.add(&writes);
    }

    /// `is_local` says that the code has a scope of its own.
    fn scan(&mut self, cx: &mut Context, code: &Code, is_local: bool, depth: usize, guessed: &mut Guessed) {
        for (name, words) in code.commands() {
            self.work += 1;
            let spelled = |word: &&[u8]| Some(expanded(cx, code, word)).filter(|name| !name.is_empty());
            let first = words.first().and_then(spelled).unwrap_or_default();
            let is_defined = cx.body_of(name).is_some();
            let leaves_scope = |word: &&[u8]| matches!(*word, b"PARENT_SCOPE" | b"CACHE" | b"PROPAGATE");
            if !is_local || is_among(name, CACHING) || words.iter().any(leaves_scope) {
                // A function or a macro may be told the name of its result.
                let may_be_results = is_defined || is_among(name, "return");
                let names = if may_be_results { plain_names(&words) } else { variables_written(name, &words) };
                guessed.variables.extend(names.iter().filter_map(spelled));
            }
            guessed.others.extend(others_written(name, &words).iter().filter_map(spelled));
            guessed.prefixes.extend((is_among(name, PREFIXING) && !first.is_empty()).then(|| first.lower()));
            let (entered, has_scope) = match name {
                _ if depth == DEEPEST => continue,
                _ if is_defined => (Value::new(name).lower(), !cx.is_macro(name)),
                _ if is_among(name, "include") => (included(cx, code, &first), false),
                _ if is_among(name, "add_subdirectory") => (cx.project_file(&beside(cx, code, &first)), true),
                _ => continue,
            };
            guessed.add(&self.writes_of(cx, (entered, is_local || has_scope), depth + 1));
        }
    }

    /// The key is a file's full path or a command's name.
    fn writes_of(&mut self, cx: &mut Context, key: (Value, bool), depth: usize) -> Rc<Guessed> {
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        // This ends a recursion.
        self.known.insert(key.clone(), Rc::default());
        let mut writes = Guessed::default();
        if let Some(code) = if path::is_absolute(&key.0) { cx.code_of(&key.0) } else { cx.body_of(&key.0) } {
            self.scan(cx, &code, key.1, depth, &mut writes);
        }
        self.known.entry(key).insert_entry(Rc::new(writes)).get().clone()
    }
}

/// A path as the code's directory takes it.
fn beside(cx: &Context, code: &Code, name: &[u8]) -> Value {
    let is_project_file = path::name(code.file()) == b"CMakeLists.txt";
    path::absolute(name, if is_project_file { path::parent(code.file()) } else { &cx.directory().source_dir })
}

fn included(cx: &Context, code: &Code, name: &[u8]) -> Value {
    let mut modules = cx.elements("CMAKE_MODULE_PATH").into_iter().map(|folder| cat!(folder, "/", name, ".cmake"));
    beside(cx, code, &modules.find(|file| cx.host.is_file(file)).unwrap_or_else(|| name.into()))
}
