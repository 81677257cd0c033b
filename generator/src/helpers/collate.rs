//! Turns the scan results of a target's sources into their order.

use interpreter::Host;
use model::{ByteSlice, OrderedMap, OrderedSet, Value, cat, list, path, put, text};
use serde_json::{Value as Json, json};

use super::{Outcome, Settings, read, update, write};
use crate::BuildTool;
use crate::components::components;
use crate::write::{make, ninja};

/// What follows an object's name in that of its scan result, and in that of the file that locates its C++ modules.
pub(crate) const SCAN_SUFFIX: &str = ".ddi";
pub(crate) const MAP_SUFFIX: &str = ".modmap";
/// Before a Fortran module's name, this asks for its private parts too, as its submodules do.
pub(crate) const WHOLE_MODULE: &str = "@";

/// The file that tells other targets of a target's modules.
pub(crate) fn exports_file(dyndep: &[u8]) -> Value {
    cat!(dyndep, ".modules")
}

/// The modules of one source.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Scan {
    pub provides: OrderedSet<Value>,
    pub requires: OrderedSet<Value>,
}

/// The format is P1689, which C++ compilers write.
impl Scan {
    pub fn to_bytes(&self) -> Vec<u8> {
        let named = |names: &OrderedSet<Value>| -> Vec<_> {
            names.iter().map(|name| json!({ "logical-name": name.to_string() })).collect()
        };
        let rule = json!({ "provides": named(&self.provides), "requires": named(&self.requires) });
        json!({ "version": 1, "revision": 0, "rules": [rule] }).to_string().into_bytes()
    }

    fn read(host: &dyn Host, file: &Value) -> Outcome<Scan> {
        let content = String::from_utf8_lossy(&read(host, file)?).into_owned();
        let document: Json =
            serde_json::from_str(&content).map_err(|error| cat!("Cannot parse ", file, ": ", error.to_string()))?;
        let names = |key: &str| {
            let modules = document["rules"][0][key].as_array().into_iter().flatten();
            modules.filter_map(|module| module["logical-name"].as_str()).map(Value::from).collect()
        };
        Ok(Scan { provides: names("provides"), requires: names("requires") })
    }
}

#[derive(Clone, Default)]
struct Module {
    file: Value,
    object: Value,
    is_visible: bool,
    /// The files of all modules that this one needs, however indirectly, by name.
    uses: OrderedMap<Value, Value>,
}

struct Collation<'a> {
    host: &'a dyn Host,
    settings: Settings,
    is_cxx: bool,
    modules: OrderedMap<Value, Module>,
}

/// `cmake_collate_modules <settings file>`.
pub fn run(host: &dyn Host, words: &[Value]) -> Outcome {
    let settings = Settings::read(host, &words[0])?;
    let (objects, dyndep) = (settings.all("object").to_vec(), settings.get("dyndep").clone());
    let scans =
        objects.iter().map(|object| Scan::read(host, &cat!(object, SCAN_SUFFIX))).collect::<Outcome<Vec<_>>>()?;
    let (is_cxx, is_make) = (settings.get("language") == "CXX", settings.get("tool") == BuildTool::Make.name());
    let mut collation = Collation { host, settings, is_cxx, modules: OrderedMap::default() };
    collation.add_linked()?;
    collation.add_own(&objects, &scans)?;
    if is_cxx {
        collation.write_maps(&objects, &scans)?;
    }
    let mut order = if is_make { Vec::new() } else { ninja::DYNDEP_HEADER.into() };
    for (object, scan) in objects.iter().zip(&scans) {
        let files = scan.provides.iter().map(|name| collation.file_of(name, object));
        let made: Vec<_> = files.filter(|file| file != object).collect();
        let read: Vec<_> = scan.requires.iter().filter_map(|name| collation.input_for(name, object)).collect();
        if is_make {
            make::write_order(&mut order, object, &made, &read)
        } else {
            ninja::write_order(&mut order, object, &made, &read)
        }
    }
    collation.write_exports(&dyndep, scans.iter().flat_map(|scan| &scan.provides))?;
    // Make goes by the file's time alone.
    if is_make { write(host, &dyndep, &order) } else { update(host, &dyndep, &order).map(drop) }
}

impl Collation<'_> {
    fn file_of(&self, name: &Value, object: &Value) -> Value {
        let setting = |name: &str| self.settings.get(name);
        let file = match name.split_once_str("@") {
            _ if text::is_on(setting("interfaces only")) => return object.clone(),
            _ if self.is_cxx => cat!(name.replace(":", "-"), if setting("format") == "gcc" { ".gcm" } else { ".pcm" }),
            Some((parent, own)) => cat!(parent, setting("separator"), own, setting("submodule extension")),
            None => cat!(name, ".mod"),
        };
        if setting("directory").is_empty() { file } else { path::normalize(&path::join(setting("directory"), file)) }
    }

    /// The file whose change makes a user of a module compile again. A module from outside the build has none.
    fn input_for(&self, name: &Value, user: &Value) -> Option<Value> {
        let whole = name.strip_prefix(WHOLE_MODULE.as_bytes());
        let module = self.modules.get(whole.unwrap_or(name)).filter(|module| module.object != user)?;
        Some(if whole.is_some() { &module.object } else { &module.file }.clone())
    }

    fn add_linked(&mut self) -> Outcome {
        for other in self.settings.all("linked") {
            let exports = Settings::read(self.host, &exports_file(other))?;
            for name in exports.all("modules") {
                let [file, object, visible, uses @ ..] = exports.all(cat!("module ", name)) else { continue };
                let uses = uses.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
                let module =
                    Module { file: file.clone(), object: object.clone(), is_visible: text::is_on(visible), uses };
                if self.modules.get(name).is_none_or(|earlier| !earlier.is_visible) {
                    self.modules.insert(name.clone(), module);
                }
            }
        }
        Ok(())
    }

    fn add_own(&mut self, objects: &[Value], scans: &[Scan]) -> Outcome {
        let declared: OrderedSet<_> = ["public", "private"].iter().flat_map(|kind| self.settings.all(kind)).collect();
        let mut providers = OrderedMap::default();
        for (object, scan) in objects.iter().zip(scans) {
            match scan.provides.first() {
                Some(name) if self.is_cxx && !declared.contains(object) => {
                    return Err(cat!(
                        "Output ",
                        object,
                        " provides the `",
                        name,
                        "` module but it is not found in a `FILE_SET` of type `CXX_MODULES`"
                    ));
                }
                None if declared.contains(object) => {
                    return Err(cat!(
                        "Output ",
                        object,
                        " is of type `CXX_MODULES` but does not provide a module interface unit or partition"
                    ));
                }
                _ => {}
            }
            for name in &scan.provides {
                if let Some(other) = providers.insert(name, object) {
                    return Err(cat!("The module `", name, "` is provided twice, by ", other, " and by ", object));
                }
                let (file, object) = (self.file_of(name, object), object.clone());
                self.modules
                    .insert(name.clone(), Module { file, object, is_visible: true, uses: OrderedMap::default() });
            }
        }
        Ok(())
    }

    /// Tells the compiler, for each C++ source, where every module is that it comes to need.
    fn write_maps(&mut self, objects: &[Value], scans: &[Scan]) -> Outcome {
        let positions =
            scans.iter().enumerate().flat_map(|(at, scan)| scan.provides.iter().map(move |name| (name, at)));
        let positions: OrderedMap<_, _> = positions.collect();
        let needs = |scan: &Scan| scan.requires.iter().filter_map(|name| positions.get(name).copied()).collect();
        for group in components(&scans.iter().map(needs).collect::<Vec<_>>()) {
            if group.len() > 1 {
                let names = list::join_with(group.iter().flat_map(|&at| &scans[at].provides), ", ");
                return Err(cat!(
                    "Circular dependency detected in the C++ module import graph. See modules named: ",
                    names
                ));
            }
            let (object, scan, mut uses) = (&objects[group[0]], &scans[group[0]], OrderedMap::default());
            for (name, module) in scan.requires.iter().filter_map(|name| self.modules.get_key_value(name)) {
                if !module.is_visible {
                    return Err(cat!(
                        "Unable to use module '",
                        name,
                        "' as it is 'PRIVATE' and therefore not accessible outside of its owning target."
                    ));
                }
                uses.insert(name.clone(), module.file.clone());
                uses.extend(module.uses.clone());
            }
            let own = scan.provides.first().map(|name| (name, self.file_of(name, object)));
            update(self.host, &cat!(object, MAP_SUFFIX), &self.map(own, &uses))?;
            scan.provides.iter().for_each(|name| self.modules[name].uses = uses.clone());
        }
        Ok(())
    }

    fn map(&self, own: Option<(&Value, Value)>, uses: &OrderedMap<Value, Value>) -> Vec<u8> {
        let mut out = Vec::new();
        if self.settings.get("format") == "gcc" {
            put!(out, "$root .\n");
            let all = own.iter().map(|(name, file)| (*name, file)).chain(uses);
            all.for_each(|(name, file)| put!(out, name, " ", file, "\n"));
        } else {
            let quoted = |text: &[u8]| cat!("\"", text.replace("\\", "\\\\").replace("\"", "\\\""), "\"\n");
            own.iter().for_each(|(_, file)| put!(out, "-x c++-module\n-fmodule-output=", quoted(file)));
            uses.iter().for_each(|(name, file)| put!(out, "-fmodule-file=", quoted(&cat!(name, "=", file))));
        }
        out
    }

    fn write_exports<'n>(&self, dyndep: &Value, own: impl Iterator<Item = &'n Value>) -> Outcome {
        let (mut exports, mut listing) = (Settings::default(), b"set(_modules \"\")\nlist(APPEND _modules".to_vec());
        let private: OrderedSet<_> = self.settings.all("private").iter().collect();
        for name in own {
            let Module { file, object, uses, .. } = &self.modules[name];
            let facts = [file, object, &text::digit(!private.contains(object))];
            let facts = facts.into_iter().chain(uses.iter().flat_map(<[_; 2]>::from));
            exports.add("modules", name).extend(cat!("module ", name), facts);
            if !private.contains(object) {
                let file = path::absolute(file, &self.host.current_directory());
                let words = [name, self.settings.get(cat!("source of ", object)), &file];
                put!(listing, "\n  ", list::join_with(words.map(|word| text::quoted(word)), " "));
            }
        }
        if let [file] = self.settings.all("listing") {
            update(self.host, file, &cat!(listing, ")\n"))?;
        }
        update(self.host, &exports_file(dyndep), &exports.to_bytes()).map(drop)
    }
}
