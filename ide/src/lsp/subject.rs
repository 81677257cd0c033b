//! What the text at a position names.

use std::ops::Range;

use engine::analysis::{Evaluation, TargetSummary};
use model::{ByteSlice, Value, cat, path};
use parser::{Command, Quoting};

use super::document::{Document, bytes_of};

/// What a request is answered from.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub document: &'a Document,
    pub evaluation: &'a Evaluation,
    pub host: &'a dyn engine::Host,
    /// The open documents, which come before the files on disk.
    pub open: &'a model::OrderedMap<Value, Document>,
}

pub enum Named {
    Command(Value),
    Variable(Value),
    Target(TargetSummary),
    /// A file of the project, by its full path.
    File(Value),
    Module(Value),
    Expression(Value),
}

pub struct Mention<'a> {
    pub named: Named,
    pub range: Range<usize>,
    pub command: &'a Command,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-+./".contains(&byte) || !byte.is_ascii()
}

/// The names in each `${name}` that holds no other reference.
pub fn references(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let starts = text.find_iter("${").map(|at| at + 2).chain(text.find_iter("$CACHE{").map(|at| at + 7));
    let name = |start: usize| start..start + text[start..].iter().take_while(|&&byte| is_name_byte(byte)).count();
    starts.map(name).filter(|name| text.get(name.end) == Some(&b'}'))
}

/// The innermost `$<...>` around an offset.
fn expression_around(text: &[u8], offset: usize) -> Option<Range<usize>> {
    let mut open = Vec::new();
    for at in 0..text.len() {
        if text[at..].starts_with(b"$<") {
            open.push(at);
        } else if let Some(start) = open.pop_if(|_| text[at] == b'>').filter(|start| (*start..=at).contains(&offset)) {
            return Some(start..at + 1);
        }
    }
    None
}

/// The parts of an argument that can be a target's name: all of it, or what lies between an expression's delimiters.
pub fn target_places(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_lone_colon = |at: usize| text[at] == b':' && text.get(at + 1) != Some(&b':') && !text[..at].ends_with(b":");
    let cuts = (0..text.len()).filter(move |&at| b"<>,;".contains(&text[at]) || is_lone_colon(at));
    let starts = [0].into_iter().chain(cuts.clone().map(|at| at + 1));
    starts.zip(cuts.chain([text.len()])).map(|(start, end)| start..end).filter(|range| !range.is_empty())
}

impl<'a> View<'a> {
    /// Whether a bare argument of a command in a document names a variable.
    pub fn is_variable(&self, document: &Document, command: &Command, position: usize, word: &[u8]) -> bool {
        let by_syntax = match document.name_of(command).keyword() {
            "set" | "unset" | "option" | "foreach" => position == 0,
            "list" => position == 1,
            "function" | "macro" => position > 0,
            "mark_as_advanced" => true,
            "if" | "elseif" | "while" => {
                let before = position.checked_sub(1).and_then(|before| document.words_of(command).nth(before));
                document.tree.arguments_of(command)[position].quoting == Quoting::Unquoted
                    && !matches!(before, Some(b"TARGET" | b"COMMAND" | b"EXISTS" | b"MATCHES" | b"POLICY" | b"TEST"))
                    && !self.evaluation.writers(word).is_empty()
            }
            _ => false,
        };
        by_syntax || self.evaluation.uses(&document.path, command.line, word)
    }

    pub fn mention(&self, offset: usize) -> Option<Mention<'a>> {
        let (document, evaluation) = (self.document, self.evaluation);
        let (command, position) = document.command_at(offset)?;
        let Some(position) = position else {
            return Some(Mention {
                named: Named::Command(document.name_of(command)),
                range: bytes_of(command.name),
                command,
            });
        };
        let whole = bytes_of(document.tree.arguments_of(command)[position].content);
        let (text, inside, name) = (document.slice(whole.clone()), offset - whole.start, document.name_of(command));
        let found = |named, part: Range<usize>| {
            Some(Mention { named, range: whole.start + part.start..whole.start + part.end, command })
        };
        let holds = |part: &Range<usize>| (part.start..=part.end).contains(&inside);
        let expand = |text: &[u8]| evaluation.expand(&document.path, command.line, text);
        if let Some(part) = references(text).find(holds) {
            return found(Named::Variable(text[part.clone()].into()), part);
        }
        let all = 0..text.len();
        match (name.keyword(), position) {
            ("function" | "macro", 0) => return found(Named::Command(expand(text).lower()), all),
            ("include", 0) => return found(self.included(&expand(text), ""), all),
            ("find_package", 0) => return found(self.included(&expand(text), "Find"), all),
            _ if self.is_variable(document, command, position, text) => {
                return found(Named::Variable(text.into()), all);
            }
            _ => {}
        }
        let target = |part: Range<usize>| Some((evaluation.target(expand(&text[part.clone()]))?, part));
        if let Some((target, part)) =
            target_places(text).filter(holds).find_map(target).filter(|_| name != "add_subdirectory")
        {
            return found(Named::Target(target), part);
        }
        if let Some(part) = expression_around(text, inside) {
            return found(Named::Expression(expand(&text[part.clone()])), part);
        }
        let file = self.beside(&expand(text));
        let file = if name == "add_subdirectory" { path::join(&file, "CMakeLists.txt") } else { file };
        self.host.is_file(&file).then(|| found(Named::File(file), all))?
    }

    fn beside(&self, name: &[u8]) -> Value {
        let evaluation = self.evaluation;
        path::absolute(name, &evaluation.model[evaluation.directory_of(&self.document.path)].source_dir)
    }

    fn included(&self, name: &Value, lead: &str) -> Named {
        let value = |name: &[u8]| self.evaluation.final_value(&self.document.path, name).value.unwrap_or_default();
        let (module, folders) = (cat!(lead, name, ".cmake"), value(b"CMAKE_MODULE_PATH"));
        let modules = folders.elements().map(|folder| path::join(&self.beside(&folder), &module));
        let own = if lead.is_empty() { self.beside(name) } else { value(&cat!(name, "_CONFIG")) };
        let ran = self.evaluation.files().filter(|file| module == path::name(file)).cloned();
        let found = modules.chain([own]).chain(ran).find(|file| self.host.is_file(file));
        found.map_or_else(|| Named::Module(cat!(lead, name)), Named::File)
    }

    /// Reads a file as the editor has it.
    pub fn with_document<T>(&self, file: &[u8], read: impl FnOnce(&Document) -> T) -> Option<T> {
        let file = path::normalize(file);
        match self.open.get(&file) {
            Some(document) => Some(read(document)),
            None => self.host.read(&file).ok().map(|text| read(&Document::new(file, text.to_str_lossy().into_owned()))),
        }
    }
}
