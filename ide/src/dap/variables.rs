//! What a stopped evaluation shows, as a tree whose branches are read when they are opened.

use interpreter::Context;
use model::{DirectoryId, Properties, TargetId, Value};
use serde_json::{Value as Json, json};

#[derive(Clone)]
pub enum Node {
    /// These two are for a position in the call stack.
    Top(usize),
    Locals(usize),
    Cache,
    Directories,
    Directory(DirectoryId),
    Targets,
    Target(TargetId),
    Tests,
    Test(Value),
    List(Value),
}

/// The nodes that the client may ask for during this stop. A reference is a position from 1.
#[derive(Default)]
pub struct Nodes(Vec<Node>);

/// A name, a value, and what lies below.
type Row = (Value, Value, Option<Node>);

fn valued(name: &Value, value: &Value) -> Row {
    (name.clone(), value.clone(), (value.element_count() > 1).then(|| Node::List(value.clone())))
}

fn of_properties(properties: &Properties) -> Vec<Row> {
    properties.iter().map(|(name, value)| valued(name, value)).collect()
}

impl Nodes {
    pub fn add(&mut self, node: Node) -> usize {
        self.0.push(node);
        self.0.len()
    }

    pub fn children(&mut self, cx: &Context, reference: usize) -> Option<Vec<Json>> {
        let (model, node) = (&cx.model, self.0.get(reference.checked_sub(1)?)?.clone());
        let branch = |name: &str, count: usize, node| (name.into(), count.into(), Some(node));
        let mut rows: Vec<Row> = match &node {
            &Node::Top(call) => vec![
                branch("Cache Variables", model.cache.len(), Node::Cache),
                branch("Directories", model.directories.len(), Node::Directories),
                branch("Locals", cx.variables_of_call(call).count(), Node::Locals(call)),
                branch("Targets", model.targets.len(), Node::Targets),
                branch("Tests", cx.directory().tests.len(), Node::Tests),
            ],
            Node::Locals(call) => cx.variables_of_call(*call).map(|(name, value)| valued(name, value)).collect(),
            Node::Cache => {
                model.cache.iter().map(|(&name, entry)| valued(model.symbols.name(name), &entry.value)).collect()
            }
            Node::Directories => model
                .directory_ids()
                .map(|id| (model[id].source_dir.clone(), model[id].binary_dir.clone(), Some(Node::Directory(id))))
                .collect(),
            Node::Directory(id) => of_properties(&model[*id].properties),
            Node::Targets => model
                .target_ids()
                .map(|id| (model[id].name.clone(), model[id].kind.name().into(), Some(Node::Target(id))))
                .collect(),
            Node::Target(id) => of_properties(&model[*id].properties),
            Node::Tests => cx
                .directory()
                .tests
                .keys()
                .map(|name| (name.clone(), Value::EMPTY, Some(Node::Test(name.clone()))))
                .collect(),
            Node::Test(name) => of_properties(&cx.directory().tests.get(name)?.properties),
            Node::List(list) => list
                .all_elements()
                .enumerate()
                .map(|(position, element)| (model::cat!("[", position, "]"), element, None))
                .collect(),
        };
        if !matches!(node, Node::List(_)) {
            rows.sort_by(|left, right| left.0.cmp(&right.0));
        }
        let describe = |(name, value, below): Row| {
            let kind = if below.is_some() { "collection" } else { "string" };
            let reference = below.map_or(0, |node| self.add(node));
            json!({ "name": name.to_string(), "value": value.to_string(), "type": kind, "variablesReference": reference })
        };
        Some(rows.into_iter().map(describe).collect())
    }
}
