//! Rewrites a property for another project: one side of the build/install distinction, and exported target names.

use model::{Value, cat, list, path, put};

use crate::expression::syntax::{self, Call, Node};
use crate::link::LOOKUP_MARK;

/// The variable that holds the install prefix while an export file is read.
pub const PREFIX: &str = "${_IMPORT_PREFIX}";

pub struct Rewriter<'a> {
    pub for_install: bool,
    /// The property lists paths, so a relative one for the install tree starts at the prefix.
    pub lists_paths: bool,
    /// The property lists libraries, so an element may be the name of a target.
    pub lists_targets: bool,
    /// The name that a target has in the other project, if the word is a target.
    pub rename: &'a dyn Fn(&[u8]) -> Option<Value>,
}

/// Splits at the semicolons that are outside expressions.
pub fn elements(text: &[u8]) -> Vec<Value> {
    let mut elements = vec![Value::EMPTY];
    for node in syntax::parse(text).unwrap_or_else(|| vec![Node::Text(text)]) {
        let (text, separates) = match node {
            Node::Text(text) => (text, true),
            Node::Call(call) => (call.written, false),
        };
        for (position, piece) in text.split(|&byte| separates && byte == b';').enumerate() {
            elements.extend((position > 0).then_some(Value::EMPTY));
            elements.last_mut().into_iter().for_each(|element| element.push(piece));
        }
    }
    elements.retain(|element| !element.is_empty());
    elements
}

/// A list whose relative paths start at the install prefix.
pub fn prefixed(paths: &[u8]) -> Value {
    let is_placed = |element: &Value| {
        path::is_absolute(element) || element.starts_with(b"$<") || element.starts_with(PREFIX.as_bytes())
    };
    list::join(
        elements(paths)
            .into_iter()
            .map(|element| if is_placed(&element) { element } else { cat!(PREFIX, "/", element) }),
    )
}

impl Rewriter<'_> {
    pub fn rewrite(&self, text: &[u8]) -> Value {
        let rewritten = syntax::parse(text).map_or_else(|| text.to_vec(), |nodes| self.nodes(&nodes));
        self.renamed_list(&rewritten, self.lists_targets)
    }

    fn renamed_list(&self, text: &[u8], renames: bool) -> Value {
        let kept = elements(text).into_iter().filter(|element| !element.starts_with(LOOKUP_MARK.as_bytes()));
        list::join(kept.map(|element| renames.then(|| (self.rename)(&element)).flatten().unwrap_or(element)))
    }

    fn nodes(&self, nodes: &[Node]) -> Vec<u8> {
        let mut out = Vec::new();
        for node in nodes {
            match node {
                Node::Text(text) => put!(out, text),
                Node::Call(call) => put!(out, self.call(call)),
            }
        }
        out
    }

    fn call(&self, call: &Call) -> Value {
        let mut parameters: Vec<Value> = call.parameters.iter().map(|nodes| self.nodes(nodes).into()).collect();
        let content = |parameters: &[Value]| list::join_with(parameters, ",");
        match call.plain_name().unwrap_or_default() {
            b"BUILD_INTERFACE" if !self.for_install => return content(&parameters),
            b"INSTALL_INTERFACE" if self.for_install && self.lists_paths => return prefixed(&content(&parameters)),
            b"INSTALL_INTERFACE" if self.for_install => return content(&parameters),
            b"BUILD_INTERFACE" | b"BUILD_LOCAL_INTERFACE" | b"INSTALL_INTERFACE" => return Value::EMPTY,
            b"INSTALL_PREFIX" if self.for_install => return PREFIX.into(),
            b"TARGET_NAME" => return self.renamed_list(&content(&parameters), true),
            b"TARGET_PROPERTY" if parameters.len() == 2 => parameters[0] = self.renamed_list(&parameters[0], true),
            b"LINK_ONLY" | b"COMPILE_ONLY" if parameters.len() == 1 => {
                parameters[0] = self.renamed_list(&parameters[0], true)
            }
            _ => {}
        }
        cat!("$<", self.nodes(&call.name), if parameters.is_empty() { "" } else { ":" }, content(&parameters), ">")
    }
}
