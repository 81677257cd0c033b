//! The File API: answers the queries that IDEs and other tools leave under `.cmake/api/v1`.

mod codemodel;
mod compiling;
mod installers;
mod linking;
mod objects;
mod query;
mod relations;
mod sources;
mod target;

use std::collections::BTreeMap;
use std::io;
use std::time::UNIX_EPOCH;

use interpreter::Host;
use model::{CMAKE_VERSION, DirectoryId, Model, Value, cat, path};
use serde_json::{Value as Json, json};

use crate::assembly::Graph;
use crate::run::Workers;

/// Each kind of object with its major and minor version, in the order of the index.
pub const KINDS: [(&str, u64, u64); 5] =
    [("codemodel", 2, 11), ("configureLog", 1, 0), ("cache", 2, 0), ("cmakeFiles", 1, 1), ("toolchains", 1, 1)];

const FOLDER: &str = ".cmake/api/v1";

/// The release of CMake, as its JSON formats describe a build of it.
pub fn release() -> Json {
    let numbers: Vec<u32> = CMAKE_VERSION.split('.').filter_map(|number| number.parse().ok()).collect();
    json!({ "isDirty": false, "major": numbers[0], "minor": numbers[1], "patch": numbers[2], "string": CMAKE_VERSION, "suffix": "" })
}

/// A file of the reply. Its name has a digest of its content, so a client never reads a half-written one.
pub struct File {
    name: String,
    content: Vec<u8>,
}

impl File {
    /// Members that are null are left out.
    fn new(stem: impl AsRef<[u8]>, mut json: Json) -> File {
        prune(&mut json);
        json.sort_all_objects();
        let content = format!("{json:#}\n").into_bytes();
        let stem = stem.as_ref();
        let stem = String::from_utf8_lossy(&stem[..stem.len().min(200)]).replace(['/', '\\', ':'], "_");
        File { name: format!("{stem}-{}.json", &crate::digest(&content).keyword()[..20]), content }
    }
}

fn prune(json: &mut Json) {
    match json {
        Json::Array(elements) => elements.iter_mut().for_each(prune),
        Json::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(prune);
        }
        _ => {}
    }
}

fn string(text: &[u8]) -> Json {
    String::from_utf8_lossy(text).into()
}

fn strings(texts: impl IntoIterator<Item = Value>) -> Json {
    texts.into_iter().map(|text| string(&text)).collect()
}

/// An array, or null for no element.
fn some<T: Into<Json>>(elements: impl IntoIterator<Item = T>) -> Json {
    let elements: Vec<Json> = elements.into_iter().map(Into::into).collect();
    if elements.is_empty() { Json::Null } else { elements.into() }
}

/// True, or null.
fn mark(holds: bool) -> Json {
    holds.then_some(true).into()
}

/// A path that is relative where it lies in `top`.
fn relative<'p>(top: &[u8], full: &'p [u8]) -> &'p [u8] {
    path::within(full, top).map_or(full, |rest| if rest.is_empty() { b"." } else { rest })
}

fn below(top: &[u8], full: &[u8]) -> Json {
    string(relative(top, full))
}

fn version((_, major, minor): (&str, u64, u64)) -> Json {
    json!({ "major": major, "minor": minor })
}

fn paths(model: &Model) -> Json {
    json!({ "build": string(&model.root().binary_dir), "source": string(&model.root().source_dir) })
}

/// The files that answer all queries. With none, it only removes an earlier reply.
#[derive(Default)]
pub struct Reply {
    files: Vec<File>,
    index: Option<Json>,
    is_failure: bool,
}

struct Answerer<'a, 'g> {
    model: &'a Model,
    /// `None` when no build was generated.
    build: Option<(&'a [Graph<'g>], &'a Workers)>,
    files: Vec<File>,
    /// The reference to each object that has been made, by the position of its kind.
    objects: BTreeMap<usize, Json>,
}

impl Answerer<'_, '_> {
    fn object(&mut self, kind: usize) -> Json {
        if let Some(known) = self.objects.get(&kind) {
            return known.clone();
        }
        let (name, major, _) = KINDS[kind];
        let mut object = match (name, self.build) {
            ("configureLog", _) => objects::configure_log(self.model),
            (_, None) => return query::error("no buildsystem generated"),
            ("codemodel", Some((graphs, workers))) => codemodel::describe(self.model, graphs, workers, &mut self.files),
            ("cache", _) => objects::cache(self.model),
            ("cmakeFiles", _) => objects::inputs(self.model),
            _ => objects::toolchains(self.model),
        };
        (object["kind"], object["version"]) = (name.into(), version(KINDS[kind]));
        let file = File::new(format!("{name}-v{major}"), object);
        let reference = json!({ "jsonFile": file.name, "kind": name, "version": version(KINDS[kind]) });
        self.files.push(file);
        self.objects.entry(kind).or_insert(reference).clone()
    }
}

impl Reply {
    pub(crate) fn new(model: &Model, host: &dyn Host, build: Option<(&[Graph], &Workers)>) -> Reply {
        let own = cat!(model.root().binary_dir, "/", FOLDER, "/query");
        let of_user = model.requests.configuration_folder.as_ref().map(|folder| cat!(folder, "/api/v1/query"));
        let folders: Vec<_> = [own].into_iter().chain(of_user).filter(|folder| host.is_directory(folder)).collect();
        if folders.is_empty() && model.requests.api_objects.is_empty() {
            return Reply { is_failure: build.is_none(), ..Reply::default() };
        }
        let mut answerer = Answerer { model, build, files: Vec::new(), objects: BTreeMap::new() };
        let mut reply = serde_json::Map::new();
        folders.iter().for_each(|folder| {
            query::answer_folder(host, folder, false, &mut |kind| answerer.object(kind), &mut reply)
        });
        model.requests.api_objects.iter().for_each(|&kind| drop(answerer.object(kind)));
        let variable = |name: &str| model.variable(DirectoryId::ROOT, name).map(|value| string(value));
        let programs = [
            ("cmake", "CMAKE_COMMAND"),
            ("cpack", "CMAKE_CPACK_COMMAND"),
            ("ctest", "CMAKE_CTEST_COMMAND"),
            ("root", "CMAKE_ROOT"),
        ];
        let tool = json!({
            "generator": { "multiConfig": model.is_multi_config(), "name": variable("CMAKE_GENERATOR") },
            "paths": programs.into_iter().map(|(key, name)| (key, variable(name))).collect::<Json>(),
            "version": release(),
        });
        let index =
            json!({ "cmake": tool, "objects": answerer.objects.into_values().collect::<Json>(), "reply": reply });
        Reply { files: answerer.files, index: Some(index), is_failure: build.is_none() }
    }

    /// The reply of a run that generated nothing. It leaves the last good one in place.
    pub fn of_failure(model: &Model, host: &dyn Host) -> Reply {
        Reply::new(model, host, None)
    }

    /// The index comes last, since its appearing tells clients that the rest is there.
    pub fn write(&self, model: &Model, host: &dyn Host) -> Result<(), Value> {
        let folder = cat!(model.root().binary_dir, "/", FOLDER, "/reply");
        let mut stale: model::OrderedSet<_> =
            host.list(&folder).unwrap_or_default().into_iter().map(|entry| entry.name).collect();
        let mut write = |name: &str, content: &[u8]| {
            let (file, is_there) = (path::join(&folder, name), stale.swap_remove(name.as_bytes()));
            let written: io::Result<bool> =
                if is_there && !name.starts_with("index-") { Ok(false) } else { host.update(&file, content, None) };
            written.map(drop).map_err(|error| cat!("Cannot write ", file, ": ", error.to_string()))
        };
        self.files.iter().try_for_each(|file| write(&file.name, &file.content))?;
        if let Some(index) = &self.index {
            let now = host.now().duration_since(UNIX_EPOCH).unwrap_or_default();
            let time = jiff::Timestamp::try_from(UNIX_EPOCH + now).unwrap_or_default().strftime("%Y-%m-%dT%H-%M-%S");
            let name =
                format!("{}-{time}-{:04}.json", if self.is_failure { "error" } else { "index" }, now.subsec_millis());
            write(&name, format!("{index:#}\n").as_bytes())?;
        }
        let unwanted = stale.iter().filter(|name| !self.is_failure || name.starts_with(b"error-"));
        // Clients take the newest index, so a file that stays does no harm.
        unwanted.for_each(|name| drop(host.remove_file(&path::join(&folder, name))));
        Ok(())
    }
}
