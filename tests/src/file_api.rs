//! The replies of the File API, without what each tool may have its own way.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::Value as Json;

use crate::Result;

const FOLDER: &str = ".cmake/api/v1";
const QUERIES: [&str; 5] = ["codemodel-v2", "cache-v2", "cmakeFiles-v1", "toolchains-v1", "configureLog-v1"];

/// Each plain value, by the name of its file and the way to it.
pub type Replies = BTreeMap<String, String>;

pub fn ask(build: &Path) -> Result<()> {
    let folder = build.join(FOLDER).join("query");
    fs::create_dir_all(&folder)?;
    Ok(QUERIES.iter().try_for_each(|query| fs::write(folder.join(query), ""))?)
}

pub fn read(build: &Path, tool: &Path) -> Result<Replies> {
    let (digest, mut replies) = (Regex::new(r"-[0-9a-f]{20}\.json")?, Replies::new());
    for entry in build.join(FOLDER).join("reply").read_dir()? {
        let entry = entry?;
        let name = digest.replace(&entry.file_name().to_string_lossy(), "").into_owned();
        if !name.starts_with("index") {
            let text = fs::read_to_string(entry.path())?.replace(&*tool.to_string_lossy(), "<tool>");
            let mut reply: Json = serde_json::from_str(&digest.replace_all(&text, ""))?;
            let graph = reply.as_object_mut().and_then(|members| members.remove("backtraceGraph"));
            Flattener { graph: graph.unwrap_or_default(), replies: &mut replies }.add(name, reply);
        }
    }
    Ok(replies)
}

/// The first few values in which two sets of replies differ.
pub fn differences(expected: &Replies, actual: &Replies) -> Vec<String> {
    // As in the comparison of trees, rmake may have further cache entries.
    let is_added = |place: &&String| !expected.contains_key(*place) && !place.starts_with("cache");
    let places = expected.keys().chain(actual.keys().filter(is_added));
    let pairs = places.map(|place| (place, expected.get(place), actual.get(place)));
    let unequal = pairs.filter(|(_, expected, actual)| expected != actual).take(8);
    unequal
        .map(|(place, expected, actual)| format!("File API {place}: expected {expected:?}, actual {actual:?}"))
        .collect()
}

struct Flattener<'a> {
    graph: Json,
    replies: &'a mut Replies,
}

impl Flattener<'_> {
    fn add(&mut self, place: String, value: Json) {
        match value {
            Json::Object(members) => {
                members.into_iter().for_each(|(name, member)| self.add(format!("{place}.{name}"), member))
            }
            Json::Array(elements) if place.starts_with("cache") => {
                let is_own = |element: &Json| {
                    element["type"] == "INTERNAL" || element["type"] == "STATIC" || element["name"] == "HELPSTRING"
                };
                for element in elements.into_iter().filter(|element| !is_own(element)) {
                    self.add(format!("{place}[{}]", element["name"]), element);
                }
            }
            Json::Array(mut elements) => {
                if place.ends_with(".dependencies") || place.ends_with(".orderDependencies") {
                    // These are sets.
                    elements.sort_by_key(|element| element["id"].to_string());
                } else if place.ends_with("Fragments") {
                    elements.retain(|element| element["fragment"] != "");
                } else if place.ends_with(".inputs") {
                    elements.retain(|input| {
                        let is_in = |folder: &str| input["path"].to_string().contains(folder);
                        input["isCMake"] != true && !is_in("/CMakeFiles/") && !is_in("/Templates/")
                    });
                    elements.sort_by_key(|input| input["path"].to_string());
                    elements.dedup();
                }
                elements
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, element)| self.add(format!("{place}[{index}]"), element));
            }
            _ if place.contains(".backtrace") => self.replies.extend(self.calls(&value).map(|calls| (place, calls))),
            Json::String(text) if place.ends_with(".fragment") => {
                self.replies.insert(place, text.replace("$$", "$").split_whitespace().collect::<Vec<_>>().join(" "));
            }
            _ => _ = self.replies.insert(place, value.to_string()),
        }
    }

    /// A backtrace as text, without the frames inside bundled modules.
    fn calls(&self, node: &Json) -> Option<String> {
        let at = |list: &str, index: &Json| index.as_u64().map(|index| &self.graph[list][index as usize]);
        let nodes = std::iter::successors(at("nodes", node), |node| at("nodes", &node["parent"]));
        let calls = nodes.filter_map(|node| {
            let (file, command) = (at("files", &node["file"])?.as_str()?, at("commands", &node["command"])?);
            (!file.contains("/Modules/")).then(|| format!("{file}:{} {command}", node["line"]))
        });
        calls.reduce(|inner, outer| format!("{inner} < {outer}"))
    }
}
