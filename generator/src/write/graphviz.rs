//! `--graphviz`: the targets and what they link, as files for `dot`.

use std::collections::BTreeMap;

use model::{ByteSlice, OrderedMap, Properties, TargetKind, Value, cat, put, text};
use pattern::Pattern;
use rustc_hash::FxHashSet;

use crate::link::{Item, Use};
use crate::session::Generator;
use crate::unit::Unit;

/// For each kind of target: its option, its name in the legend, and its shape.
const KINDS: [(&str, &str, &str); 8] = [
    ("GRAPHVIZ_EXECUTABLES", "Executable", "egg"),
    ("GRAPHVIZ_STATIC_LIBS", "Static Library", "octagon"),
    ("GRAPHVIZ_SHARED_LIBS", "Shared Library", "doubleoctagon"),
    ("GRAPHVIZ_MODULE_LIBS", "Module Library", "tripleoctagon"),
    ("GRAPHVIZ_INTERFACE_LIBS", "Interface Library", "pentagon"),
    ("GRAPHVIZ_OBJECT_LIBS", "Object Library", "hexagon"),
    ("GRAPHVIZ_UNKNOWN_LIBS", "Unknown Library", "septagon"),
    ("GRAPHVIZ_CUSTOM_TARGETS", "Custom Target", "box"),
];

const SOLID: &str = " [ style = solid ]";
const LEGEND_EDGES: [(u8, u8, &str); 7] = [
    (0, 1, SOLID),
    (0, 2, SOLID),
    (0, 3, ""),
    (1, 4, " [ label = \"Interface\", style = dashed ]"),
    (2, 5, " [ label = \"Private\", style = dotted ]"),
    (3, 6, SOLID),
    (0, 7, ""),
];

fn row(kind: TargetKind) -> usize {
    use TargetKind::*;
    [Executable, Static, Shared, Module, Interface, Object, Unknown]
        .iter()
        .position(|&known| known == kind)
        .unwrap_or(7)
}

fn escaped(text: &[u8]) -> Vec<u8> {
    text.replace("\"", "\\\"")
}

#[derive(Default)]
struct Node {
    /// Its line in a file.
    declaration: Value,
    /// What it uses, and what uses it, each with the edge's line.
    edges: [Vec<(usize, Value)>; 2],
}

struct Drawing<'a> {
    generator: &'a Generator<'a>,
    options: &'a Properties,
    ignored: Vec<Pattern>,
    aliases: BTreeMap<&'a Value, Vec<&'a Value>>,
    nodes: OrderedMap<Value, Node>,
    visited: FxHashSet<Value>,
    whole: Vec<u8>,
}

impl<'a> Generator<'a> {
    /// `options` are the variables of `CMakeGraphVizOptions.cmake`.
    pub fn write_graphviz(&'a self, file: &Value, options: &'a Properties) {
        let mut aliases = BTreeMap::<_, Vec<_>>::new();
        let local = self.model.directories.iter().flat_map(|directory| &directory.local_targets);
        let names: BTreeMap<_, _> = self.model.target_names.iter().chain(local).collect();
        for (name, &id) in names.into_iter().filter(|&(name, &id)| *name != self.model[id].name) {
            aliases.entry(&self.model[id].name).or_default().push(name);
        }
        let ignored =
            options.value("GRAPHVIZ_IGNORE_TARGETS").elements().flat_map(|source| Pattern::new(&source)).collect();
        let (nodes, visited, whole) = Default::default();
        let mut drawing = Drawing { generator: self, options, ignored, aliases, nodes, visited, whole };
        let mut units: Vec<_> = self.units().filter(|unit| !unit.imported).collect();
        units.sort_by_key(|unit| &unit.target.name);
        units.iter().for_each(|unit| drawing.visit(&unit.name, Some(*unit)));
        let title = options.get("GRAPHVIZ_GRAPH_NAME").unwrap_or(&self.model.root().project_name);
        self.add_file(file.clone(), drawing.frame(title, &[legend(), drawing.whole.clone()].concat()));
        for (side, option, suffix) in
            [(0, "GRAPHVIZ_GENERATE_PER_TARGET", ""), (1, "GRAPHVIZ_GENERATE_DEPENDERS", ".dependers")]
        {
            let drawn = drawing
                .nodes
                .iter()
                .enumerate()
                .filter(|(_, (_, node))| drawing.is_on(option) && !node.edges[side].is_empty());
            for (position, (name, node)) in drawn {
                let mut body = node.declaration.to_vec();
                drawing.follow(position, side, &mut FxHashSet::from_iter([position]), &mut body);
                let safe: Vec<u8> =
                    name.iter().copied().filter(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)).collect();
                self.add_file(cat!(file, ".", safe, suffix), drawing.frame(name, &body));
            }
        }
    }
}

fn legend() -> Vec<u8> {
    let mut out =
        b"subgraph clusterLegend {\n  label = \"Legend\";\n  color = black;\n  edge [ style = invis ];\n".to_vec();
    for (number, (_, label, shape)) in KINDS.into_iter().enumerate() {
        put!(out, "  legendNode", number, " [ label = \"", label, "\", shape = ", shape, " ];\n");
    }
    LEGEND_EDGES
        .iter()
        .for_each(|(from, to, style)| put!(out, format!("  legendNode{from} -> legendNode{to}{style};\n")));
    put!(out, "}\n");
    out
}

impl<'a> Drawing<'a> {
    fn is_on(&self, option: &str) -> bool {
        self.options.get(option).map_or(option != "GRAPHVIZ_CUSTOM_TARGETS", |value| text::is_on(value))
    }

    fn frame(&self, title: &[u8], body: &[u8]) -> Vec<u8> {
        let header =
            self.options.get("GRAPHVIZ_GRAPH_HEADER").map_or(&b"node [\n  fontsize = \"12\"\n];"[..], |header| header);
        cat!("digraph \"", escaped(title), "\" {\n", header, "\n", body, "}\n").to_vec()
    }

    fn id(&self, position: usize) -> Value {
        cat!("\"", self.options.get("GRAPHVIZ_NODE_PREFIX").map_or(&b"node"[..], |prefix| prefix), position, "\"")
    }

    fn is_shown(&self, name: &Value, unit: Option<Unit>) -> bool {
        let is_dashboard = |unit: Unit| {
            unit.kind == TargetKind::Utility
                && ["Nightly", "Continuous", "Experimental"].iter().any(|lead| name.starts_with_str(lead))
        };
        !self.ignored.iter().any(|pattern| pattern.is_match(name))
            && (self.is_on("GRAPHVIZ_EXTERNAL_LIBS") || unit.is_some_and(|unit| !unit.imported))
            && unit.is_none_or(|unit| self.is_on(KINDS[row(unit.kind)].0) && !is_dashboard(unit))
    }

    /// Declares a node, and then each thing that it uses before the edge to that.
    fn visit(&mut self, name: &Value, unit: Option<Unit<'a>>) {
        if !self.visited.insert(name.clone()) {
            return;
        }
        if self.is_shown(name, unit) {
            let mut label = escaped(name);
            self.aliases.get(name).into_iter().flatten().for_each(|alias| put!(label, "\\n(", *alias, ")"));
            let shape = KINDS[row(unit.map_or(TargetKind::Unknown, |unit| unit.kind))].2;
            let declaration =
                cat!("    ", self.id(self.nodes.len()), " [ label = \"", label, "\", shape = ", shape, " ];\n");
            put!(self.whole, declaration);
            self.nodes.insert(name.clone(), Node { declaration, ..Node::default() });
        }
        for (used, (other, style)) in unit.map(|unit| self.uses(unit)).unwrap_or_default() {
            self.visit(&used, other);
            if let Some((from, to)) = self.nodes.get_index_of(name).zip(self.nodes.get_index_of(&used)) {
                let line =
                    cat!("    ", self.id(from), " -> ", self.id(to), " ", style, " // ", name, " -> ", used, "\n");
                put!(self.whole, line);
                self.nodes[from].edges[0].push((to, line.clone()));
                self.nodes[to].edges[1].push((from, line));
            }
        }
    }

    fn uses(&self, unit: Unit<'a>) -> BTreeMap<Value, (Option<Unit<'a>>, &'static str)> {
        let mut uses = BTreeMap::new();
        let other = |item: &Item| item.target.map(|id| self.generator.unit(id));
        for item in unit.own_items(Use::Link).iter() {
            uses.insert(item.name.clone(), (other(item), "[ style = dotted ]"));
        }
        let own: FxHashSet<_> = uses.keys().cloned().collect();
        let can_be_linked = unit.kind != TargetKind::Executable || unit.is_on("ENABLE_EXPORTS");
        for item in unit.interface_items(unit.library_scope(Use::Compile)).iter().filter(|_| can_be_linked) {
            uses.insert(
                item.name.clone(),
                (other(item), if own.contains(&item.name) { "" } else { "[ style = dashed ]" }),
            );
        }
        let named =
            unit.dependencies.iter().filter_map(|name| self.generator.model.find_target(unit.directory, &name.value));
        let objects = if unit.is_in_build() { unit.sources().object_libraries.clone() } else { Default::default() };
        for needed in named.chain(objects).map(|id| unit.other(id)) {
            uses.entry(needed.name.clone()).or_insert((Some(needed), ""));
        }
        uses
    }

    fn follow(&self, position: usize, side: usize, seen: &mut FxHashSet<usize>, out: &mut Vec<u8>) {
        for (other, line) in &self.nodes[position].edges[side] {
            let is_new = seen.insert(*other);
            put!(*out, if is_new { &self.nodes[*other].declaration } else { Value::empty() }, line);
            if is_new {
                self.follow(*other, side, seen, out);
            }
        }
    }
}
