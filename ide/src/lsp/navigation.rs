//! Definitions, references, renaming and symbols.

use std::ops::Range;

use model::{ByteSlice, Location, OrderedSet, Value, path};
use parser::Command;
use serde_json::{Value as Json, json};

use super::document::{Document, bytes_of, uri_of};
use super::subject::{Mention, Named, View, references, target_places};

/// The protocol's numbers for the kinds of symbol, by the commands that declare one.
const SYMBOLS: [(&str, u32); 4] =
    [("function macro", 12), ("add_library add_executable add_custom_target", 5), ("option", 17), ("set", 13)];
const MOST_SYMBOLS: usize = 500;

/// These take a target's name for a name of their own.
const NAMESAKES: [&str; 6] = ["project", "add_subdirectory", "message", "find_package", "include", "file"];

impl View<'_> {
    fn locate(&self, place: &Location, word: &[u8]) -> Option<Json> {
        self.with_document(&place.file, |document| document.location(document.spot(place.line, word)))
    }

    /// The commands of the function or macro around a mention, if the variable is one of its parameters.
    fn parameter_scope(&self, mention: &Mention, name: &[u8]) -> Option<Range<usize>> {
        let (document, commands) = (self.document, &self.document.tree.commands);
        let declares = |opener: &Command| {
            matches!(document.name_of(opener).keyword(), "function" | "macro")
                && document.words_of(opener).skip(1).any(|word| word == name)
        };
        let mut blocks = document.blocks().into_iter().filter_map(|(start, end)| Some(start..end? + 1));
        blocks.find(|block| {
            (commands[block.start].line..=commands[block.end - 1].line).contains(&mention.command.line)
                && declares(&commands[block.start])
        })
    }

    pub fn definition(&self, offset: usize) -> Option<Json> {
        let (mention, evaluation) = (self.mention(offset)?, self.evaluation);
        match &mention.named {
            Named::Command(name) => self.defined(name).and_then(|defined| self.locate(&defined.place, &defined.name)),
            Named::Target(target) => {
                // A helper that declares many targets is not where this one is named.
                let names_it = |place: &&Location| {
                    let has = |document: &Document| {
                        document
                            .command_on(place.line)
                            .is_some_and(|it| document.words_of(it).any(|word| target.name == word))
                    };
                    self.with_document(&place.file, has) == Some(true)
                };
                self.locate(
                    target.origin.locations().find(names_it).or(evaluation.own_location(&target.origin))?,
                    &target.name,
                )
            }
            Named::File(file) => Some(Document::new(file.clone(), String::new()).location(0..0)),
            Named::Variable(name) => {
                if let Some(scope) = self.parameter_scope(&mention, name) {
                    return Some(
                        self.document.location(self.document.spot(self.document.tree.commands[scope.start].line, name)),
                    );
                }
                let mut writers = evaluation.writers(name);
                let is_above =
                    |place: &Location| place.file == self.document.path && place.line <= mention.command.line;
                writers.sort_by_key(|place| std::cmp::Reverse(is_above(place).then_some(place.line)));
                Some(writers.iter().take(50).filter_map(|place| self.locate(place, name)).collect())
            }
            Named::Module(_) | Named::Expression(_) => None,
        }
    }

    /// The project's own CMake files, also those that the present settings do not reach.
    fn project_files(&self) -> OrderedSet<Value> {
        let root = self.evaluation.model.root();
        let is_own = |entry: &walkdir::DirEntry| {
            let is_aside = || {
                entry.file_name().as_encoded_bytes().starts_with(b".") || entry.path().join("CMakeCache.txt").exists()
            };
            entry.depth() == 0 || !entry.file_type().is_dir() || !is_aside()
        };
        let walk = (root.finished).then(|| {
            walkdir::WalkDir::new(path::to_native(&root.source_dir))
                .sort_by_file_name()
                .into_iter()
                .filter_entry(is_own)
        });
        let found = walk.into_iter().flatten().flatten().map(|entry| path::from_native(entry.path()));
        let scripts = found.filter(|file| file.ends_with(b".cmake") || path::name(file) == b"CMakeLists.txt");
        [self.document.path.clone()].into_iter().chain(scripts).collect()
    }

    fn occurrences(&self, named: &Named, document: &Document, commands: &[Command]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for command in commands {
            let own = document.name_of(command);
            found.extend(matches!(named, Named::Command(name) if *name == own).then(|| bytes_of(command.name)));
            let mut before: &[u8] = b"";
            for (position, whole) in
                document.tree.arguments_of(command).iter().map(|it| bytes_of(it.content)).enumerate()
            {
                let text = document.slice(whole.clone());
                let all = |is_it: bool| is_it.then_some(0..text.len()).into_iter();
                let parts: Vec<Range<usize>> = match named {
                    Named::Command(name) => {
                        let declares =
                            position == 0 && ["function", "macro", "endfunction", "endmacro"].contains(&own.keyword());
                        let asks = matches!(
                            (own.keyword(), before),
                            ("if" | "elseif", b"COMMAND") | ("cmake_language", b"CALL")
                        );
                        all((declares || asks) && name.eq_ignore_ascii_case(text)).collect()
                    }
                    Named::Variable(name) => {
                        let bare = all(name == text && self.is_variable(document, command, position, text));
                        references(text).filter(|part| *name == text[part.clone()]).chain(bare).collect()
                    }
                    Named::Target(target)
                        if !NAMESAKES.contains(&own.keyword())
                            && !before.ends_with(b"_NAME")
                            && !matches!(before, b"DESTINATION" | b"COMPONENT" | b"FOLDER" | b"EXPORT") =>
                    {
                        let is_named = own == "add_test" && before == b"NAME"
                            || own.ends_with(b"_directories") && position > 0 && target.name == text;
                        let is_other =
                            || is_named || target.name == text && self.is_variable(document, command, position, text);
                        target_places(text).filter(|part| target.name == text[part.clone()] && !is_other()).collect()
                    }
                    Named::File(file) => {
                        let view = View { document, ..*self };
                        let is_near = !text.is_empty() && (file.contains_str(path::name(text)) || text.ends_with(b"}"));
                        let names = || {
                            view.mention(whole.end)
                                .is_some_and(|it| matches!(it.named, Named::File(other) if other == *file))
                        };
                        all(is_near && names()).collect()
                    }
                    _ => Vec::new(),
                };
                found.extend(parts.into_iter().map(|part| whole.start + part.start..whole.start + part.end));
                before = text;
            }
        }
        found
    }

    /// The ranges of each file that name the same.
    fn everywhere(&self, mention: &Mention) -> Vec<(Value, Vec<Json>)> {
        let ranges = |document: &Document, commands: &[Command]| {
            let found = self.occurrences(&mention.named, document, commands);
            (document.path.clone(), found.into_iter().map(|range| document.range(range)).collect::<Vec<_>>())
        };
        if let Named::Variable(name) = &mention.named
            && let Some(scope) = self.parameter_scope(mention, name)
        {
            return vec![ranges(self.document, &self.document.tree.commands[scope])];
        }
        let files = self.project_files();
        let all = files
            .iter()
            .filter_map(|file| self.with_document(file, |document| ranges(document, &document.tree.commands)));
        all.filter(|(_, ranges)| !ranges.is_empty()).collect()
    }

    pub fn references(&self, offset: usize) -> Option<Json> {
        let locations = |(file, ranges): (Value, Vec<Json>)| {
            ranges.into_iter().map(move |range| json!({ "uri": uri_of(&file), "range": range }))
        };
        Some(self.everywhere(&self.mention(offset)?).into_iter().flat_map(locations).collect())
    }

    /// Only what the project itself names, and spells out, can be renamed.
    fn renamable(&self, offset: usize) -> Result<Mention<'_>, String> {
        let mention = self.mention(offset).ok_or("There is no function, macro, variable or target here.")?;
        let (written, top) = (self.document.slice(mention.range.clone()), &self.evaluation.model.root().source_dir);
        let is_own = |place: &Location| place.file == self.document.path || path::within(&place.file, top).is_some();
        let spells = |place: &Location| {
            let has = |document: &Document| {
                document
                    .command_on(place.line)
                    .is_some_and(|it| document.words_of(it).any(|word| word.eq_ignore_ascii_case(written)))
            };
            is_own(place) && self.with_document(&place.file, has) == Some(true)
        };
        let may = match &mention.named {
            Named::Command(name) => self.defined(name).is_some_and(|defined| spells(&defined.place)),
            Named::Target(target) => target.name == written && target.origin.locations().any(spells),
            Named::Variable(name) if name.starts_with(b"CMAKE_") => false,
            Named::Variable(name) => {
                self.parameter_scope(&mention, name).is_some() || self.evaluation.writers(name).iter().any(spells)
            }
            _ => false,
        };
        if may {
            Ok(mention)
        } else {
            Err(format!("The project does not itself give \"{}\" its name.", written.as_bstr()))
        }
    }

    pub fn prepare_rename(&self, offset: usize) -> Result<Json, String> {
        Ok(self.document.range(self.renamable(offset)?.range))
    }

    pub fn rename(&self, offset: usize, name: &str) -> Result<Json, String> {
        let mention = self.renamable(offset)?;
        let is_command = matches!(mention.named, Named::Command(_));
        let fits =
            |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || !is_command && "-.+".contains(letter);
        if name.is_empty()
            || !name.chars().all(fits)
            || is_command && name.starts_with(|letter: char| letter.is_ascii_digit())
        {
            return Err(format!("\"{name}\" is not a valid name."));
        }
        let edits = |(file, ranges): (Value, Vec<Json>)| {
            (uri_of(&file), ranges.into_iter().map(|range| json!({ "range": range, "newText": name })).collect())
        };
        Ok(json!({ "changes": self.everywhere(&mention).into_iter().map(edits).collect::<serde_json::Map<_, _>>() }))
    }

    pub fn workspace_symbols(&self, query: &str) -> Vec<Json> {
        let (query, top) = (query.to_lowercase(), &self.evaluation.model.root().source_dir);
        let files = self.evaluation.files().filter(|file| path::within(file, top).is_some());
        let all = files.flat_map(|file| self.with_document(file, symbols).unwrap_or_default());
        all.filter(|symbol| symbol["name"].as_str().is_some_and(|name| name.to_lowercase().contains(&query)))
            .take(MOST_SYMBOLS)
            .collect()
    }
}

/// What a document declares. A variable is listed where it is first set.
pub fn symbols(document: &Document) -> Vec<Json> {
    let mut seen = OrderedSet::default();
    let describe = |command: &Command| {
        let own = document.name_of(command);
        let (_, kind) = SYMBOLS.iter().find(|(commands, _)| commands.split(' ').any(|name| own == name))?;
        let name = document
            .words_of(command)
            .next()
            .filter(|name| !name.is_empty() && seen.insert((*kind, Value::new(name))))?;
        Some(
            json!({ "name": name.to_str_lossy(), "kind": kind, "location": document.location(command.name.start as usize..command.end as usize) }),
        )
    };
    document.tree.commands.iter().filter_map(describe).collect()
}
