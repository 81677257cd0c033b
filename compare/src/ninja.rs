//! Reads a Ninja manifest, with its `include` and `subninja` files.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use crate::{Error, read_text};

const DEEPEST_NESTING: usize = 64;

/// One `build` statement, with the bindings of its rule evaluated.
#[derive(Debug, Default, PartialEq)]
pub struct Edge {
    pub phony: bool,
    pub outputs: Vec<String>,
    /// Explicit and implicit inputs: a change to one runs the edge again.
    pub inputs: Vec<String>,
    pub order_only: Vec<String>,
    pub command: String,
    pub response_file: String,
    pub depfile: bool,
    pub restat: bool,
    pub regenerates_manifest: bool,
}

#[derive(Debug, Default)]
pub struct Manifest {
    pub edges: Vec<Edge>,
    pub defaults: Vec<String>,
}

impl Manifest {
    /// Reads `build.ninja` in a build folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let mut manifest = Self::default();
        manifest.load(folder, "build.ninja", &mut Scope::default(), 0)?;
        Ok(manifest)
    }

    fn load(&mut self, folder: &Path, name: &str, scope: &mut Scope, depth: usize) -> Result<(), Error> {
        let path = folder.join(name);
        let malformed = |line: usize, problem: &str| Error::new(format!("{}:{line}: {problem}", path.display()));
        let mut lines = logical_lines(&read_text(&path)?).into_iter().peekable();
        while let Some((number, line)) = lines.next() {
            let mut bindings = Bindings::new();
            while let Some((number, line)) = lines.next_if(|(_, line)| line.starts_with(' ')) {
                let (name, value) = binding(&line).ok_or_else(|| malformed(number, "expected 'name = value'"))?;
                bindings.insert(name.to_owned(), value.to_owned());
            }
            let (keyword, rest) = line.split_once(' ').unwrap_or((&line, ""));
            match keyword {
                "pool" => {}
                "rule" => drop(scope.rules.insert(rest.trim().to_owned(), Rc::new(bindings))),
                "default" => self.defaults.extend(words(rest).into_iter().map(|word| scope.expand(word))),
                "build" => self.edges.push(scope.edge(rest, bindings).map_err(|problem| malformed(number, problem))?),
                "include" | "subninja" if depth == DEEPEST_NESTING => {
                    return Err(malformed(number, "files are nested too deeply"));
                }
                "include" => self.load(folder, &scope.expand(rest.trim()), scope, depth + 1)?,
                "subninja" => self.load(folder, &scope.expand(rest.trim()), &mut scope.clone(), depth + 1)?,
                _ => {
                    let (name, value) = binding(&line).ok_or_else(|| malformed(number, "unknown statement"))?;
                    scope.variables.insert(name.to_owned(), scope.expand(value));
                }
            }
        }
        Ok(())
    }
}

type Bindings = HashMap<String, String>;

#[derive(Clone, Default)]
struct Scope {
    variables: Bindings,
    rules: HashMap<String, Rc<Bindings>>,
}

impl Scope {
    fn variable(&self, name: &str) -> String {
        self.variables.get(name).cloned().unwrap_or_default()
    }

    fn expand(&self, text: &str) -> String {
        expand(text, &|name| self.variable(name))
    }

    fn edge(&self, statement: &str, mut own: Bindings) -> Result<Edge, &'static str> {
        own.values_mut().for_each(|value| *value = self.expand(value));
        let words = words(statement);
        let colon = words.iter().position(|word| *word == ":").ok_or("expected ':'")?;
        let rule_name = *words.get(colon + 1).ok_or("expected a rule")?;
        let (outputs, inputs) = (&words[..colon], &words[colon + 2..]);
        let paths_after = |words: &[&str], separator: &str| -> Vec<String> {
            let start = match separator {
                "" => 0,
                _ => words.iter().position(|word| *word == separator).map_or(words.len(), |at| at + 1),
            };
            let lookup = |name: &str| own.get(name).cloned().unwrap_or_else(|| self.variable(name));
            words[start..].iter().take_while(|word| !word.starts_with('|')).map(|word| expand(word, &lookup)).collect()
        };
        let (explicit_outputs, explicit_inputs) = (paths_after(outputs, ""), paths_after(inputs, ""));
        let mut edge = Edge {
            phony: rule_name == "phony",
            outputs: [explicit_outputs.clone(), paths_after(outputs, "|")].concat(),
            inputs: [explicit_inputs.clone(), paths_after(inputs, "|")].concat(),
            order_only: paths_after(inputs, "||"),
            ..Edge::default()
        };
        if !edge.phony {
            own.insert("in".into(), for_shell(&explicit_inputs, " "));
            own.insert("in_newline".into(), for_shell(&explicit_inputs, "\n"));
            own.insert("out".into(), for_shell(&explicit_outputs, " "));
            let rule = self.rules.get(rule_name).ok_or("unknown rule")?;
            let value = |name| self.edge_variable(name, &own, rule, 0);
            edge.command = value("command");
            edge.response_file = value("rspfile_content");
            edge.depfile = !value("depfile").is_empty();
            edge.restat = !value("restat").is_empty();
            edge.regenerates_manifest = !value("generator").is_empty();
        }
        Ok(edge)
    }

    fn edge_variable(&self, name: &str, own: &Bindings, rule: &Bindings, depth: usize) -> String {
        match (own.get(name), rule.get(name)) {
            (Some(value), _) => value.clone(),
            (None, Some(text)) if depth < rule.len() => {
                expand(text, &|name| self.edge_variable(name, own, rule, depth + 1))
            }
            _ => self.variable(name),
        }
    }
}

/// Joins continued lines and drops comments and blank lines; each line comes with its number.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut continued = false;
    for (index, line) in text.lines().enumerate() {
        let content = line.trim_start_matches(' ');
        match lines.last_mut() {
            Some((_, last)) if continued => {
                last.pop();
                last.push_str(content);
            }
            _ if content.is_empty() || content.starts_with('#') => continue,
            _ => lines.push((index + 1, line.to_owned())),
        }
        continued = (line.len() - line.trim_end_matches('$').len()) % 2 == 1;
    }
    lines
}

fn binding(line: &str) -> Option<(&str, &str)> {
    line.split_once('=').map(|(name, value)| (name.trim(), value.trim_start_matches(' ')))
}

/// Splits at unescaped spaces; an unescaped `:` is a word of its own.
fn words(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut escaped) = (Vec::new(), 0, false);
    for (at, character) in text.char_indices() {
        if !escaped && matches!(character, ' ' | ':') {
            words.extend([&text[start..at], text[at..=at].trim()]);
            start = at + 1;
        }
        escaped = !escaped && character == '$';
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

fn expand(mut text: &str, lookup: &dyn Fn(&str) -> String) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once('$') {
        expanded.push_str(before);
        let name_end = after.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).unwrap_or(after.len());
        text = if let Some((name, rest)) = after.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
            expanded.push_str(&lookup(name));
            rest
        } else if name_end > 0 {
            expanded.push_str(&lookup(&after[..name_end]));
            &after[name_end..]
        } else {
            let mut rest = after.chars();
            expanded.extend(rest.next());
            rest.as_str()
        };
    }
    expanded + text
}

fn for_shell(paths: &[String], separator: &str) -> String {
    paths.iter().map(|path| crate::shell::quoted(path)).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_gives_edges_or_an_error_with_its_place(text in "(build |rule |default |command|phony|[a é:|$={}\n])*") {
            if let Err(error) = read(&format!("rule a\n command = $in $a\n{text}")) {
                prop_assert!(error.to_string().contains("build.ninja:"));
            }
        }
    }

    fn read(text: &str) -> Result<Manifest, Error> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("build.ninja"), text).unwrap();
        Manifest::read(folder.path())
    }

    #[test]
    fn a_rule_sees_the_bindings_of_its_edge_before_those_of_the_file() {
        let text = "flags = -O0\ncc = gcc\nrule c\n  command = ${cc} $flags $\n    $in -o $out\n\
                    build a$ b.o | a.d: c a$:.c | a.h || gen\n  flags = $flags -D$$\ndefault a$ b.o\n";
        let manifest = read(text).unwrap();
        let edge = &manifest.edges[0];
        assert_eq!(edge.command, "gcc -O0 -D$ a:.c -o 'a b.o'");
        assert_eq!(edge.outputs, ["a b.o", "a.d"]);
        assert_eq!(edge.inputs, ["a:.c", "a.h"]);
        assert_eq!(edge.order_only, ["gen"]);
        assert_eq!(manifest.defaults, ["a b.o"]);
    }

    #[test]
    fn a_malformed_manifest_is_reported_with_its_line() {
        assert!(read("\nbuild a: missing b\n").unwrap_err().to_string().ends_with("build.ninja:2: unknown rule"));
        assert!(read("include build.ninja\n").unwrap_err().to_string().ends_with("nested too deeply"));
    }
}
