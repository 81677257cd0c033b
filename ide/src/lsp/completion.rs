//! Completion and signature help. Both look only at the text before the cursor, since what follows may be unfinished.

use lexer::{Kind, Lexer};
use model::{ByteSlice, OrderedMap, Value, list};
use serde_json::{Value as Json, json};

use super::document::bytes_of;
use super::hover::signature;
use super::subject::{View, is_name_byte};

const MOST_ITEMS: usize = 100;

/// With the protocol's numbers.
#[derive(Clone, Copy)]
enum Item {
    Command = 3,
    Variable = 6,
    Target = 7,
    Module = 9,
    Property = 10,
    Keyword = 14,
}

const CONDITION: &str = "AND OR NOT DEFINED EXISTS COMMAND POLICY TARGET TEST IS_ABSOLUTE IS_DIRECTORY IN_LIST MATCHES \
                         EQUAL LESS GREATER LESS_EQUAL GREATER_EQUAL STREQUAL PATH_EQUAL VERSION_EQUAL VERSION_LESS \
                         VERSION_GREATER VERSION_LESS_EQUAL VERSION_GREATER_EQUAL";

/// The keywords of the commands that have no declaration, or whose first word chooses one.
const KEYWORDS: [(&str, &str); 7] = [
    ("if elseif while", CONDITION),
    ("foreach", "IN LISTS ITEMS RANGE ZIP_LISTS"),
    ("block", "SCOPE_FOR PROPAGATE VARIABLES POLICIES"),
    ("return", "PROPAGATE"),
    ("install", "TARGETS FILES PROGRAMS DIRECTORY SCRIPT CODE EXPORT DESTINATION COMPONENT RUNTIME LIBRARY ARCHIVE"),
    ("math", "EXPR OUTPUT_FORMAT"),
    ("target_link_libraries", "PRIVATE PUBLIC INTERFACE"),
];

/// The open command before the cursor, with its finished arguments.
struct Call {
    name: Value,
    before: Vec<Value>,
}

fn words(text: &'static str) -> impl Iterator<Item = Value> {
    text.split_whitespace().map(Value::constant)
}

impl View<'_> {
    fn open_call(&self, offset: usize) -> Option<Call> {
        let tree = parser::parse(self.document.slice(0..offset));
        let command = tree.commands.last().filter(|command| command.end == command.name.end)?;
        let finished = tree.arguments_of(command).iter().filter(|argument| (argument.content.end as usize) < offset);
        let before = finished.map(|argument| self.document.slice(bytes_of(argument.content)).into()).collect();
        Some(Call { name: self.document.name_of(command), before })
    }

    fn keywords(&self, command: &Value) -> Vec<Value> {
        let own = KEYWORDS
            .iter()
            .filter(|(names, _)| names.split(' ').any(|name| command == name))
            .flat_map(|(_, all)| words(all));
        let declared = self
            .evaluation
            .builtins
            .iter()
            .filter(|builtin| command == builtin.name)
            .flat_map(|builtin| builtin.keywords());
        own.chain(declared.map(Value::constant)).collect()
    }

    fn candidates(&self, call: Option<Call>, lead: &[u8]) -> Vec<(Item, Vec<Value>)> {
        let (evaluation, file) = (self.evaluation, &self.document.path);
        let variables = || (Item::Variable, evaluation.variable_names(file).into_iter().cloned().collect());
        let local = evaluation.model[evaluation.directory_of(file)].local_targets.keys();
        let targets = || (Item::Target, evaluation.model.target_names.keys().chain(local.clone()).cloned().collect());
        let Some(Call { name, before }) = call else {
            let flow = engine::manual::FLOW_CONTROL.iter().flat_map(|(names, _)| words(names));
            let builtins = evaluation.builtins.iter().map(|builtin| Value::constant(builtin.name));
            return vec![(
                Item::Command,
                flow.chain(builtins).chain(evaluation.defined.iter().map(|it| it.name.clone())).collect(),
            )];
        };
        let paired =
            before.iter().rposition(|word| word == "PROPERTIES").is_some_and(|at| (before.len() - at) % 2 == 1);
        let is_asked =
            name.starts_with(b"get_") && name.ends_with(b"_property") && name != "get_property" && before.len() == 2;
        match (name.keyword(), before.len()) {
            _ if lead.ends_with(b"${") => vec![variables()],
            ("include", 0) => vec![(Item::Module, evaluation.module_names(file))],
            ("find_package", 0) => {
                let modules = evaluation
                    .module_names(file)
                    .into_iter()
                    .filter_map(|name| name.strip_prefix(b"Find").map(Value::new));
                vec![(Item::Module, modules.chain(evaluation.model.found_packages.keys().cloned()).collect())]
            }
            _ if paired || is_asked || before.last().is_some_and(|word| word == "PROPERTY") => {
                vec![(Item::Property, evaluation.property_names())]
            }
            ("set" | "unset", 0) | ("list", 1) => {
                vec![variables(), (Item::Variable, evaluation.documented(engine::manual::names::VARIABLES))]
            }
            ("if" | "elseif" | "while" | "foreach", _) => {
                vec![(Item::Keyword, self.keywords(&name)), variables(), targets()]
            }
            (own, 0) if own.contains("target") && !own.starts_with("add_") => vec![targets()],
            (own, _)
                if lead.contains_str("$<")
                    || ["link", "dependencies", "install", "export", "property", "propert", "test", "custom"]
                        .iter()
                        .any(|part| own.contains(part)) =>
            {
                vec![(Item::Keyword, self.keywords(&name)), targets()]
            }
            _ => vec![(Item::Keyword, self.keywords(&name))],
        }
    }

    pub fn completion(&self, offset: usize) -> Option<Json> {
        let before = self.document.slice(0..offset);
        let last = Lexer::new(before).last();
        if last.is_some_and(|token| token.kind == Kind::LineComment) {
            return None;
        }
        let argument = &before[last
            .filter(|token| !matches!(token.kind, Kind::Space | Kind::Newline | Kind::Open | Kind::Close))
            .map_or(offset, |token| token.span.start as usize)..];
        let is_part = |at: usize| {
            is_name_byte(argument[at]) || argument[at..].starts_with(b"::") || argument[..=at].ends_with(b"::")
        };
        let (lead, typed) = argument.split_at((0..argument.len()).rfind(|&at| !is_part(at)).map_or(0, |at| at + 1));
        let (wanted, mut items) = (Value::new(typed).lower(), OrderedMap::default());
        for (kind, mut names) in self.candidates(self.open_call(offset), lead) {
            let holds = |name: &Value| {
                wanted.is_empty() || name.windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(&wanted))
            };
            names.retain(|name| holds(name) && (!name.starts_with(b"_") || typed.starts_with(b"_")));
            let is_inner = |name: &Value| !name[..wanted.len()].eq_ignore_ascii_case(&wanted);
            names.sort_unstable_by(|left, right| (is_inner(left), left).cmp(&(is_inner(right), right)));
            names.dedup();
            names.into_iter().take(MOST_ITEMS + 1).for_each(|name| _ = items.entry(name).or_insert(kind));
        }
        let range = self.document.range(offset - typed.len()..offset);
        let describe = |(position, (name, kind)): (usize, (&Value, &Item))| {
            let detail = match kind {
                Item::Variable => Some(self.evaluation.final_value(&self.document.path, name))
                    .filter(|last| !last.is_guessed)
                    .and_then(|last| last.value),
                _ => None,
            };
            let detail = detail.map(|value| value[..value.len().min(80)].to_str_lossy().into_owned());
            let edit = json!({ "range": range, "newText": name.to_string() });
            json!({ "label": name.to_string(), "kind": *kind as u32, "detail": detail.unwrap_or_default(), "sortText": format!("{position:04}"), "textEdit": edit })
        };
        let shown: Vec<Json> = items.iter().take(MOST_ITEMS).enumerate().map(describe).collect();
        Some(json!({ "isIncomplete": items.len() > MOST_ITEMS, "items": shown }))
    }

    pub fn signature_help(&self, offset: usize) -> Option<Json> {
        let Call { name, before } = self.open_call(offset)?;
        let (label, parameters, active) = match self.defined(&name) {
            Some(defined) => (signature(defined), defined.parameters.clone(), Some(before.len())),
            None => {
                let keywords = self.keywords(&name);
                let active = before.iter().rev().find_map(|word| keywords.iter().position(|keyword| keyword == word));
                (
                    format!("{name}({})", list::join_with([&"...".into()].into_iter().chain(&keywords), " ")),
                    keywords,
                    active,
                )
            }
        };
        let mut end = label.encode_utf16().count() - 1;
        let mut places: Vec<Json> = (parameters.iter().rev())
            .map(|parameter| {
                let start = end - parameter.to_string().encode_utf16().count();
                json!({ "label": [start, std::mem::replace(&mut end, start - 1)] })
            })
            .collect();
        places.reverse();
        let help = json!({ "kind": "markdown", "value": self.command_help(&name)? });
        Some(
            json!({ "signatures": [{ "label": label, "documentation": help, "parameters": places }], "activeParameter": active.unwrap_or(parameters.len()) }),
        )
    }
}
