//! Reads presets files and what they include.

use std::collections::BTreeMap;

use interpreter::Host;
use model::{ByteSlice, CMAKE_VERSION, OrderedSet, Value, cat, path, text};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::macros::{Expander, Site};
use super::schema::{Checker, Fault, LATEST};
use super::{DEEPEST, Entries, Entry, Kind, State, items, string};

pub struct File {
    pub path: Value,
    pub version: u64,
    /// Itself and all that it includes, by position. Empty while it is being read.
    pub reachable: OrderedSet<usize>,
    identity: (u64, u64),
}

#[derive(Default)]
pub struct Files {
    pub files: Vec<File>,
    pub entries: Entries,
}

impl Files {
    pub fn read(host: &dyn Host, site: &Site, only: Option<Value>) -> Result<Files, Value> {
        let [user, project] =
            ["CMakeUserPresets.json", "CMakePresets.json"].map(|name| path::join(&site.source_dir, name));
        let mut files = Files::default();
        match only {
            Some(file) => files.add(host, site, &file, None),
            None if host.exists(&user) => files.add(host, site, &user, host.exists(&project).then_some(project)),
            None => files.add(host, site, &project, None),
        }?;
        Ok(files)
    }

    /// Returns the file's position. `implied` is included after what the file names.
    fn add(&mut self, host: &dyn Host, site: &Site, file: &Value, implied: Option<Value>) -> Result<usize, Value> {
        let identity = host.metadata(file).map_err(|_| cat!("File not found: ", file))?.identity;
        if let Some(known) = self.files.iter().position(|known| known.identity == identity) {
            let is_open = self.files[known].reachable.is_empty();
            return if is_open { Err(cat!("Cyclic include among preset files: ", file)) } else { Ok(known) };
        }
        if self.files.iter().filter(|open| open.reachable.is_empty()).count() >= DEEPEST {
            return Err(cat!("Preset files include each other deeper than the limit of ", DEEPEST, ": ", file));
        }
        let content = host.read(file).map_err(|error| cat!("Cannot read ", file, ": ", error.to_string()))?;
        let content = text::of_file(&content).map_err(|cause| cat!("Cannot read ", file, ": ", cause))?;
        let text = Text { name: path::name(file), content };
        let (mut document, position) = (text.parse()?, self.files.len());
        let version = check(&document).map_err(|fault| text.explain(fault))?;
        self.files.push(File { path: file.clone(), version, reachable: OrderedSet::default(), identity });
        let mut includes = Vec::new();
        for (index, name) in items(&document["include"]).iter().enumerate() {
            let invalid = || Fault("Invalid \"include\" field".into(), Some(vec!["include".into(), index.to_string()]));
            let name =
                Expander::include(site, &self.files[position], string(name)).ok_or_else(|| text.explain(invalid()))?;
            includes.push(path::absolute(name.as_bytes(), path::parent(file)));
        }
        if version >= 12 {
            bind_file_dir(&mut document, &path::parent(file).to_str_lossy().replace('$', "${dollar}"));
        }
        for &kind in Kind::ALL {
            for fields in items(&document[format!("{}Presets", kind.name())]) {
                let (name, entry) =
                    (string(&fields["name"]), Entry { fields: fields.clone(), file: position, state: State::Enabled });
                if self.entries.insert((kind, name.into()), entry).is_some() {
                    return Err(cat!("Duplicate preset: \"", name, "\""));
                }
            }
        }
        let mut reachable = OrderedSet::from_iter([position]);
        for included in includes.into_iter().chain(implied) {
            let included = self.add(host, site, &included, None)?;
            reachable.extend(&self.files[included].reachable);
        }
        self.files[position].reachable = reachable;
        Ok(position)
    }
}

/// From version 12, `${fileDir}` is the folder of the file that has it, whichever preset inherits the text.
fn bind_file_dir(json: &mut Json, folder: &str) {
    match json {
        Json::String(text) => *text = text.replace("${fileDir}", folder),
        Json::Array(elements) => elements.iter_mut().for_each(|element| bind_file_dir(element, folder)),
        Json::Object(members) => {
            let expanded = members.iter_mut().filter(|(name, _)| *name != "displayName");
            expanded.for_each(|(_, member)| bind_file_dir(member, folder));
        }
        _ => {}
    }
}

/// Returns the document's version.
fn check(document: &Json) -> Result<u64, Fault> {
    let at = |way: &[&str], text: String| Fault(text, Some(way.iter().map(|&step| step.into()).collect()));
    let version = match document.get("version") {
        _ if !document.is_object() => return Err(at(&[], "Invalid root object".into())),
        None => return Err(Fault("No \"version\" field".into(), None)),
        Some(version) if !version.is_i64() => return Err(at(&["version"], "Invalid \"version\" field".into())),
        Some(version) => version.as_u64().filter(|number| (1..=LATEST).contains(number)).ok_or_else(|| {
            at(&["version"], format!("Unrecognized \"version\" {version}: must be >=1 and <={LATEST}"))
        })?,
    };
    Checker::check(document, version)?;
    for (part, own) in ["major", "minor", "patch"].into_iter().zip(CMAKE_VERSION.split('.')) {
        let (wanted, own) = (document["cmakeMinimumRequired"][part].as_u64().unwrap_or(0), own.parse().unwrap_or(0));
        if wanted > own {
            let text = format!("\"cmakeMinimumRequired\" {part} version {wanted} must be less than {own}");
            return Err(at(&["cmakeMinimumRequired", part], text));
        } else if wanted < own {
            break;
        }
    }
    Ok(version)
}

struct Text<'a> {
    name: &'a [u8],
    content: &'a [u8],
}

impl Text<'_> {
    fn parse(&self) -> Result<Json, Value> {
        if self.content.is_empty() {
            return Err("A JSON document cannot be empty".into());
        }
        serde_json::from_slice(self.content).map_err(|error| {
            let text = error.to_string();
            let problem = text.rsplit_once(" at line ").map_or(&text[..], |(problem, _)| problem);
            self.quote(&format!("Syntax error: {problem}"), error.line(), error.column().saturating_sub(1))
        })
    }

    fn explain(&self, Fault(text, way): Fault) -> Value {
        let Some(offset) = way.and_then(|way| self.locate(&way)) else { return text.into() };
        let before = &self.content[..offset];
        self.quote(
            &text,
            before.find_iter("\n").count() + 1,
            offset - before.rfind_byte(b'\n').map_or(0, |end| end + 1),
        )
    }

    fn quote(&self, problem: &str, line: usize, column: usize) -> Value {
        let source = self.content.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        cat!(
            self.name,
            ":",
            line,
            ": ",
            problem,
            "\n",
            source,
            "\n",
            " ".repeat(column),
            "^",
            text::odd_space_note(source)
        )
    }

    /// The offset of the value that these names and positions lead to.
    fn locate(&self, way: &[String]) -> Option<usize> {
        let mut value: &RawValue = serde_json::from_slice(self.content).ok()?;
        for step in way {
            value = match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
                Ok(elements) => elements.get(step.parse::<usize>().ok()?)?,
                Err(_) => serde_json::from_str::<BTreeMap<String, &RawValue>>(value.get()).ok()?.get(step)?,
            };
        }
        Some(value.get().as_ptr().addr() - self.content.as_ptr().addr())
    }
}
