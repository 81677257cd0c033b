//! `CMakePresets.json` and `CMakeUserPresets.json`, in every version of their schema.
//!
//! A preset stays JSON throughout. One table, in `schema`, says how each field is checked, inherited and expanded.

mod apply;
mod files;
mod macros;
mod resolve;
mod schema;
mod workflow;

use generator::BuildTool;
use interpreter::Host;
use model::secrets::without_passwords;
use model::{OrderedMap, Value, cat, list, path};
use serde_json::Value as Json;
pub use workflow::Workflow;

/// How long a chain of included files, of inherited presets or of variables that name each other may be.
const DEEPEST: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Configure,
    Build,
    Test,
    Package,
    Workflow,
}

impl Kind {
    pub const ALL: &[Kind] = &[Kind::Configure, Kind::Build, Kind::Test, Kind::Package, Kind::Workflow];

    pub fn name(self) -> &'static str {
        ["configure", "build", "test", "package", "workflow"][self as usize]
    }
}

/// A preset with what it inherits, and with its macros expanded.
#[derive(Clone, Debug)]
pub struct Preset {
    fields: Json,
    pub source_dir: Value,
    /// That of its configure preset, or its own.
    pub binary_dir: Option<Value>,
}

impl Preset {
    /// `pointer` is a JSON pointer such as `/output/quiet`.
    fn field(&self, pointer: &str) -> &Json {
        self.fields.pointer(pointer).unwrap_or(&Json::Null)
    }

    pub fn truth(&self, pointer: &str) -> Option<bool> {
        self.field(pointer).as_bool()
    }

    pub fn has(&self, pointer: &str) -> bool {
        !self.field(pointer).is_null()
    }

    /// A string that is not empty, or a number.
    pub fn text(&self, pointer: &str) -> Option<Value> {
        scalar(self.field(pointer)).filter(|text| !text.is_empty())
    }

    /// An array, or a single item.
    pub fn texts(&self, pointer: &str) -> Vec<Value> {
        items(self.field(pointer)).iter().filter_map(scalar).collect()
    }

    /// The members of an object that have a text.
    pub fn pairs(&self, pointer: &str) -> Vec<(Value, Value)> {
        members(self.field(pointer)).filter_map(|(name, value)| Some((name.as_str().into(), scalar(value)?))).collect()
    }

    pub fn environment(&self) -> Vec<(Value, Value)> {
        self.pairs("/environment")
    }

    /// The steps of a workflow.
    pub fn steps(&self) -> Vec<(Kind, Value)> {
        steps(&self.fields).map(|(kind, name)| (kind, name.into())).collect()
    }
}

fn scalar(json: &Json) -> Option<Value> {
    json.as_str().map(Value::from).or_else(|| json.as_number().map(|number| number.to_string().into()))
}

fn string(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

/// The elements of an array. Any other value but null is one element.
fn items(json: &Json) -> &[Json] {
    match json {
        Json::Array(elements) => elements,
        Json::Null => &[],
        single => std::slice::from_ref(single),
    }
}

fn members(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

fn steps(workflow: &Json) -> impl Iterator<Item = (Kind, &str)> {
    let kind = |step: &Json| Kind::ALL.iter().copied().find(|kind| step["type"] == kind.name());
    items(&workflow["steps"]).iter().filter_map(move |step| Some((kind(step)?, string(&step["name"]))))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Enabled,
    Disabled,
    /// It has a `$vendor{}` macro, which only that vendor's tool can expand.
    Foreign,
}

struct Entry {
    fields: Json,
    /// The position of the file that defines it.
    file: usize,
    state: State,
}

type Entries = OrderedMap<(Kind, String), Entry>;

pub struct Presets {
    source_dir: Value,
    entries: Entries,
}

impl Presets {
    /// Reads the presets of a project, or with `file` only that file and what it includes.
    pub fn load(host: &dyn Host, source_dir: &[u8], file: Option<&Value>) -> Result<Presets, Value> {
        let here = host.current_directory();
        let source_dir = path::absolute(source_dir, &here);
        let site = macros::Site::new(host, &source_dir);
        let loaded = files::Files::read(host, &site, file.map(|file| path::absolute(file, &here)));
        match loaded.and_then(|files| resolve::resolve(files, &site)) {
            Ok(entries) => Ok(Presets { source_dir, entries }),
            Err(problem) => Err(cat!("Could not read presets from ", source_dir, ":\n", without_passwords(&problem))),
        }
    }

    fn entry(&self, kind: Kind, name: &str) -> Result<&Entry, Value> {
        let (source_dir, noun) = (&self.source_dir, kind.name());
        let refusal = match self.entries.get(&(kind, name.to_owned())) {
            None => "No such",
            Some(entry) if entry.fields["hidden"] == true => "Cannot use hidden",
            Some(Entry { state: State::Foreign, .. }) => {
                return Err(format!("Could not evaluate {noun} preset \"{name}\": Invalid macro expansion").into());
            }
            Some(Entry { state: State::Disabled, .. }) => "Cannot use disabled",
            Some(entry) => return Ok(entry),
        };
        Err(format!("{refusal} {noun} preset in {source_dir}: \"{name}\"").into())
    }

    pub fn find(&self, kind: Kind, name: &Value) -> Result<Preset, Value> {
        let fields = &self.entry(kind, &name.to_string())?.fields;
        let configure = match fields["configurePreset"].as_str() {
            Some(name) => &self.entry(Kind::Configure, name)?.fields,
            None => fields,
        };
        let binary_dir = scalar(&configure["binaryDir"]).filter(|directory| !directory.is_empty());
        let binary_dir = binary_dir.map(|directory| path::absolute(&directory, &self.source_dir));
        Ok(Preset { fields: fields.clone(), source_dir: self.source_dir.clone(), binary_dir })
    }

    /// The names of those that can be used.
    pub fn names(&self, wanted: Kind) -> Vec<Value> {
        let usable = self.entries.keys().filter(|(kind, name)| *kind == wanted && self.entry(wanted, name).is_ok());
        usable.map(|(_, name)| name.as_str().into()).collect()
    }

    /// What `--list-presets` prints.
    pub fn listing(&self, kinds: &[Kind]) -> Value {
        list::join_with(kinds.iter().filter_map(|&kind| self.section(kind)), "\n")
    }

    fn section(&self, wanted: Kind) -> Option<String> {
        let can_generate = |name: &str| name.is_empty() || BuildTool::named(name.as_bytes()).is_some();
        let usable = self.entries.iter().filter(|((kind, name), entry)| {
            *kind == wanted && self.entry(wanted, name).is_ok() && can_generate(string(&entry.fields["generator"]))
        });
        let rows: Vec<_> = usable.map(|((_, name), entry)| (name, string(&entry.fields["displayName"]))).collect();
        let width = rows.iter().map(|(name, _)| name.len()).max()?;
        let line = |(name, title): (&String, &str)| match title {
            "" => format!("  \"{name}\"\n"),
            _ => format!("  \"{name}\"{:1$} - {title}\n", "", width - name.len()),
        };
        Some(format!("Available {} presets:\n\n{}", wanted.name(), rows.into_iter().map(line).collect::<String>()))
    }
}
