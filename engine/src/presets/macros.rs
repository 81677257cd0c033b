//! The macros and conditions of presets.

use std::cell::Cell;

use interpreter::Host;
use model::{ByteSlice, OrderedMap, Value, path};
use pattern::Pattern;
use serde_json::Value as Json;

use super::files::File;
use super::schema::{Field, Shape};
use super::{DEEPEST, items, members, string};

/// The bytes that all macros together may give, so that variables which each repeat the last cannot fill the memory.
const MOST_EXPANDED: usize = 64 << 20;

/// What is the same for all presets.
pub struct Site {
    pub source_dir: Value,
    system: Value,
    environment: OrderedMap<Value, Value>,
    /// How many bytes macros have given so far.
    expanded: Cell<usize>,
}

impl Site {
    pub fn new(host: &dyn Host, source_dir: &Value) -> Site {
        Site {
            source_dir: source_dir.clone(),
            system: host.system().name,
            environment: host.environment().into_iter().collect(),
            expanded: Cell::new(0),
        }
    }
}

pub enum Stop {
    Invalid,
    Vendor,
    Limit(String),
}

pub struct Expander<'a> {
    site: &'a Site,
    file: &'a File,
    /// The preset before expansion; null for the name of an included file.
    preset: &'a Json,
    generator: &'a str,
    /// The preset's variables that are expanded. One that is `None` is being expanded.
    variables: OrderedMap<String, Option<String>>,
    /// How many are being expanded.
    depth: usize,
}

impl<'a> Expander<'a> {
    pub fn new(site: &'a Site, file: &'a File, preset: &'a Json, generator: &'a str) -> Self {
        Expander { site, file, preset, generator, variables: OrderedMap::default(), depth: 0 }
    }

    pub fn include(site: &Site, file: &File, name: &str) -> Option<String> {
        if file.version < 7 { Some(name.into()) } else { Expander::new(site, file, &Json::Null, "").text(name).ok() }
    }

    /// The preset with its macros expanded, and whether its condition holds.
    pub fn preset(&mut self, fields: &[Field]) -> Result<(Json, bool), Stop> {
        let mut expanded = self.preset.clone();
        self.object(&mut expanded, fields)?;
        Ok((expanded, self.holds(&self.preset["condition"])?))
    }

    fn object(&mut self, value: &mut Json, fields: &[Field]) -> Result<(), Stop> {
        fields
            .iter()
            .try_for_each(|field| value.get_mut(field.name).map_or(Ok(()), |member| self.value(member, field.shape)))
    }

    fn value(&mut self, value: &mut Json, shape: Shape) -> Result<(), Stop> {
        match (shape.of(value), value) {
            (Shape::Template, Json::String(text)) => self.text(text).map(|expanded| *text = expanded),
            (Shape::List(shape), Json::Array(elements)) => {
                elements.iter_mut().try_for_each(|item| self.value(item, *shape))
            }
            (Shape::Map(shape), Json::Object(members)) => {
                members.values_mut().try_for_each(|item| self.value(item, *shape))
            }
            (Shape::Group(fields) | Shape::Record(fields), value) => self.object(value, fields),
            _ => Ok(()),
        }
    }

    fn text(&mut self, mut text: &str) -> Result<String, Stop> {
        let mut out = String::new();
        while let Some((before, after)) = text.split_once('$') {
            out += before;
            let opened = ["", "env", "penv", "vendor"]
                .into_iter()
                .find_map(|space| Some((space, after.strip_prefix(space)?.strip_prefix('{')?)));
            text = match opened {
                Some((space, rest)) => {
                    let (name, rest) = rest.split_once('}').ok_or(Stop::Invalid)?;
                    let value = self.expand(space, name)?;
                    self.site.expanded.update(|bytes| bytes + value.len());
                    out += &value;
                    rest
                }
                None => {
                    out.push('$');
                    after
                }
            };
            if self.site.expanded.get() > MOST_EXPANDED {
                return Err(Stop::Limit(format!("{} MiB", MOST_EXPANDED >> 20)));
            }
        }
        Ok(out + text)
    }

    fn expand(&mut self, space: &str, name: &str) -> Result<String, Stop> {
        let (site, version, is_preset) = (self.site, self.file.version, !self.preset.is_null());
        let value: &[u8] = match (space, name) {
            ("vendor", _) => return Err(Stop::Vendor),
            (_, "") => return Err(Stop::Invalid),
            ("env", _) if self.preset["environment"][name].is_string() => return self.variable(name),
            ("env", _) if !is_preset => return Err(Stop::Invalid),
            ("env" | "penv", _) => site.environment.get(name.as_bytes()).unwrap_or(Value::empty()),
            _ if !is_preset && version < 9 => return Err(Stop::Invalid),
            (_, "sourceDir") => &site.source_dir,
            (_, "sourceParentDir") => path::parent(&site.source_dir),
            (_, "sourceDirName") => path::name(&site.source_dir),
            (_, "presetName") if is_preset => string(&self.preset["name"]).as_bytes(),
            (_, "generator") if is_preset => self.generator.as_bytes(),
            (_, "dollar") => b"$",
            (_, "hostSystemName") if version >= 3 => &site.system,
            (_, "fileDir") if version >= 4 => path::parent(&self.file.path),
            (_, "pathListSep") if version >= 5 => b":",
            _ => return Err(Stop::Invalid),
        };
        Ok(value.to_str_lossy().into())
    }

    fn variable(&mut self, name: &str) -> Result<String, Stop> {
        if let Some(known) = self.variables.get(name) {
            return known.clone().ok_or(Stop::Invalid);
        }
        if self.depth >= DEEPEST {
            return Err(Stop::Limit(format!("{DEEPEST} levels")));
        }
        self.variables.insert(name.into(), None);
        self.depth += 1;
        let value = self.text(string(&self.preset["environment"][name]))?;
        self.depth -= 1;
        self.variables.insert(name.into(), Some(value.clone()));
        Ok(value)
    }

    fn holds(&mut self, condition: &Json) -> Result<bool, Stop> {
        let kind = string(&condition["type"]);
        let mut operand = |name: &str| self.text(string(&condition[name]));
        Ok(match kind {
            "equals" | "notEquals" => (operand("lhs")? == operand("rhs")?) == (kind == "equals"),
            "matches" | "notMatches" => {
                let pattern = Pattern::new(operand("regex")?.as_bytes()).map_err(|_| Stop::Invalid)?;
                pattern.is_match(operand("string")?.as_bytes()) == (kind == "matches")
            }
            "inList" | "notInList" => {
                let wanted = operand("string")?;
                any(&condition["list"], |item| Ok(self.text(string(item))? == wanted))? == (kind == "inList")
            }
            "anyOf" => any(&condition["conditions"], |inner| self.holds(inner))?,
            "allOf" => !any(&condition["conditions"], |inner| Ok(!self.holds(inner)?))?,
            "not" => !self.holds(&condition["condition"])?,
            "const" => condition["value"] == true,
            _ => condition != false,
        })
    }
}

/// Stops at the first element that passes, so that those after it may be invalid.
fn any(list: &Json, test: impl FnMut(&Json) -> Result<bool, Stop>) -> Result<bool, Stop> {
    items(list).iter().map(test).find(|outcome| !matches!(outcome, Ok(false))).unwrap_or(Ok(false))
}

pub fn is_condition(value: &Json, is_outermost: bool) -> bool {
    let operands: &[&str] = match string(&value["type"]) {
        "const" => &["value"],
        "equals" | "notEquals" => &["lhs", "rhs"],
        "inList" | "notInList" => &["string", "list"],
        "matches" | "notMatches" => &["string", "regex"],
        "anyOf" | "allOf" => &["conditions"],
        "not" => &["condition"],
        _ => return value.is_boolean() || value.is_null() && is_outermost,
    };
    let is_valid = |&name: &&str| match (name, &value[name]) {
        ("value", operand) => operand.is_boolean(),
        ("list", Json::Array(list)) => list.iter().all(Json::is_string),
        ("conditions", Json::Array(list)) => list.iter().all(|inner| is_condition(inner, false)),
        ("list" | "conditions", _) => false,
        ("condition", inner) => is_condition(inner, false),
        (_, operand) => operand.is_string(),
    };
    operands.iter().all(is_valid)
        && members(value).filter(|(name, _)| *name != "$comment").count() == operands.len() + 1
}
