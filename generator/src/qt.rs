//! Qt's AUTOMOC, AUTOUIC and AUTORCC: where their files go, and the instructions for the step that runs moc and uic.

use interpreter::Host;
use model::{Model, OrderedSet, Target, TargetId, TargetKind, Value, cat, path, text};
use serde_json::json;
use sha2::Digest;

use crate::helpers::Settings;
use crate::link::Use;
use crate::session::Generator;
use crate::unit::Unit;
use crate::usage::Requirement;
use crate::{Commands, SOURCE_EXTENSIONS};

/// The property of a target for which moc or uic runs. It holds Qt's version.
pub const VERSION_PROPERTY: &str = "_AUTOGEN_QT_VERSION";
pub(crate) const HEADER_EXTENSIONS: [&str; 8] = ["h", "hh", "h++", "hm", "hpp", "hxx", "in", "txx"];

/// The files of a target's Qt steps. Qt's own macros know these names.
pub struct Layout {
    pub directory: Value,
    pub includes: Value,
    /// The source that includes what moc has made and no other source includes.
    pub compilation: Value,
    pub stamp: Value,
    pub depfile: Value,
    pub private: Value,
    pub settings: Value,
    /// What tells the files of one configuration from those of another.
    pub suffix: Value,
}

impl Layout {
    /// `configuration` may be a generator expression.
    pub fn new(model: &Model, target: &Target, version: &[u8], configuration: &[u8]) -> Layout {
        let binary_dir = &model[target.directory].binary_dir;
        let own = target.properties.non_empty("AUTOGEN_BUILD_DIR").cloned();
        let directory = path::absolute(&own.unwrap_or_else(|| cat!(target.name, "_autogen")), binary_dir);
        let suffix = if model.is_multi_config() { cat!("_", configuration) } else { Value::EMPTY };
        let wanted = target.properties.get("AUTOGEN_BETTER_GRAPH_MULTI_CONFIG").map(|wanted| text::is_on(wanted));
        let has_own_stamp = wanted.unwrap_or_else(|| text::compare_versions(version, b"6.8").is_ge())
            || model.variable(target.directory, "CMAKE_CROSS_CONFIGS").is_some_and(|names| !names.is_empty());
        let private = cat!(binary_dir, "/CMakeFiles/", target.name, "_autogen.dir");
        Layout {
            includes: cat!(directory, "/include", suffix),
            compilation: cat!(directory, "/mocs_compilation", suffix, ".cpp"),
            stamp: cat!(directory, "/timestamp", if has_own_stamp { &suffix } else { Value::empty() }),
            depfile: cat!(directory, "/deps", suffix),
            settings: cat!(private, "/settings", suffix),
            directory,
            private,
            suffix,
        }
    }
}

/// The folder name that keeps apart what is made from files of one name in different directories.
pub fn folder_for(model: &Model, target: &Target, file: &[u8]) -> Value {
    const DIGITS: &[u8; 32] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
    let (home, root, directory) = (&model[target.directory], model.root(), path::parent(file));
    let bases = [
        ("CurrentSource", &home.source_dir),
        ("CurrentBinary", &home.binary_dir),
        ("ProjectSource", &root.source_dir),
        ("ProjectBinary", &root.binary_dir),
        ("FileSystemRoot", &"/".into()),
    ];
    let place = bases.into_iter().find_map(|(name, base)| Some(cat!(name, path::within(directory, base)?)));
    let digest = sha2::Sha256::digest(place.unwrap_or_default());
    let bits = digest.iter().take(8).fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    (0..10).map(|digit| DIGITS[(bits >> (59 - 5 * digit)) as usize % 32]).collect::<Vec<u8>>().into()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Header,
    Source,
}

/// What moc and uic take a file for.
pub fn role_of(file: &[u8]) -> Option<Role> {
    let extension = path::extension(file).to_ascii_lowercase();
    let is_header = HEADER_EXTENSIONS.iter().any(|known| extension.get(1..) == Some(known.as_bytes()));
    let is_source = || SOURCE_EXTENSIONS.split(' ').any(|known| known.as_bytes() == extension);
    is_header.then_some(Role::Header).or_else(|| is_source().then_some(Role::Source))
}

/// What the Qt steps of a target are made from, in any configuration.
#[derive(Default)]
pub struct Survey {
    pub files: OrderedSet<Value>,
    pub generated: OrderedSet<Value>,
    /// The targets that it links, and that can be built before it.
    pub libraries: OrderedSet<Value>,
    /// The major version of the Qt that it links.
    pub major_version: Option<Value>,
}

/// What is wrong with a target is left for generating to report.
pub fn survey(model: &Model, host: &dyn Host, commands: &dyn Commands, targets: &[TargetId]) -> Vec<Survey> {
    let mut surveys: Vec<_> = targets.iter().map(|_| Survey::default()).collect();
    let root = Generator::new(model, host, commands);
    let names = root.top_variable("CMAKE_CONFIGURATION_TYPES").elements().filter(|_| model.is_multi_config());
    let several: Vec<_> = names.map(|name| root.for_configuration(&name, None)).collect();
    for generator in several.iter().chain(several.is_empty().then_some(&root)) {
        generator.index_rules(generator.requests().into_iter().map(|request| (request.path, None)).collect());
        for (unit, survey) in targets.iter().map(|&id| generator.unit(id)).zip(&mut surveys) {
            let files = &unit.sources().files;
            survey.files.extend(files.iter().cloned());
            survey.generated.extend(files.iter().filter(|file| generator.is_generated(file)).cloned());
            let linked = unit.own_items(Use::Link).iter().filter_map(|item| item.target).collect::<Vec<_>>();
            let is_earlier =
                |other: &Unit| other.kind != TargetKind::Static || !other.closure(Use::Link).contains(&unit.id);
            let linked =
                linked.into_iter().map(|id| unit.other(id)).filter(|other| !other.imported && is_earlier(other));
            survey.libraries.extend(linked.map(|other| other.name.clone()));
            let mut closure = unit.closure(Use::Compile).iter();
            survey.major_version =
                closure.find_map(|&id| model[id].properties.non_empty("INTERFACE_QT_MAJOR_VERSION")).cloned();
        }
    }
    surveys
}

impl Unit<'_> {
    /// Tells the helper which files to read and how to run moc and uic, if they run for this target.
    pub fn write_qt_settings(&self) {
        let (generator, mut settings) = (self.generator, Settings::default());
        let Some(version) = self.properties.get(VERSION_PROPERTY) else { return };
        let layout = Layout::new(generator.model, self, version, &generator.configuration);
        settings.add("includes", &layout.includes).add("compilation", &layout.compilation);
        settings.add("stamp", &layout.stamp).add("depfile", &layout.depfile);
        settings.add("parse cache", cat!(layout.private, "/ParseCache", layout.suffix, ".txt"));
        settings.add("jobs", self.property("AUTOGEN_PARALLEL")).add("verbose", self.variable("CMAKE_AUTOGEN_VERBOSE"));
        let (headers, sources) = self.qt_inputs(&layout);
        for (tool, skip) in [("moc", "SKIP_AUTOMOC"), ("uic", "SKIP_AUTOUIC")] {
            let is_skipped = |own: &model::Properties| own.is_on(skip) || own.is_on("SKIP_AUTOGEN");
            // An include can lead to a header or a form of another target, but never to its source.
            let others = self.home().sources.iter().filter(|(name, _)| role_of(name) != Some(Role::Source));
            let bases = [&self.home().source_dir, &self.home().binary_dir];
            let others = others.filter(|(_, other)| is_skipped(&other.properties));
            settings
                .extend(cat!("no ", tool), others.flat_map(|(name, _)| bases.map(|base| path::absolute(name, base))));
            settings
                .extend(cat!("no ", tool), sources.iter().filter(|source| is_skipped(self.source_properties(source))));
        }
        let (mut outputs, mut listed) = (OrderedSet::default(), Vec::new());
        for header in &headers {
            let stem = cat!(folder_for(generator.model, self, header), layout.suffix, "/moc_", path::stem(header));
            let mut names =
                std::iter::once(cat!(stem, ".cpp")).chain((2..).map(|number: usize| cat!(stem, "_", number, ".cpp")));
            let output = names.find(|name| outputs.insert(name.clone())).unwrap_or_default();
            listed.push(json!([header.to_string(), "MU", output.to_string(), null]));
            settings.add("headers", header).add(cat!("output of ", header), output);
        }
        settings.extend("sources", &sources);
        if self.is_on("AUTOMOC") {
            self.add_moc_settings(&mut settings, &layout, version);
        }
        self.add_uic_settings(&mut settings);
        generator.add_file(layout.settings.clone(), settings.to_bytes());
        // Qt reads this file and the parse cache to find what moc has made.
        let sources: Vec<_> = sources.iter().map(|source| json!([source.to_string(), "MU", null])).collect();
        let description = json!({ "HEADERS": listed, "HEADER_EXTENSIONS": HEADER_EXTENSIONS, "SOURCES": sources });
        generator.add_file(cat!(layout.private, "/AutogenInfo.json"), description.to_string().into_bytes());
    }

    /// The listed headers with those beside a listed source, and the sources. Both are sorted.
    fn qt_inputs(&self, layout: &Layout) -> (OrderedSet<Value>, OrderedSet<Value>) {
        let (generator, mut headers, mut sources) = (self.generator, OrderedSet::default(), OrderedSet::default());
        let is_read = |file: &Value| {
            path::within(file, &layout.directory).is_none()
                && (!generator.is_generated(file) || self.home().policies.is_new(71))
                && (!file.ends_with(b".hh") || self.home().policies.is_new(100))
        };
        for file in self.sources().files.iter().filter(|file| is_read(file)) {
            match role_of(file) {
                Some(Role::Header) => _ = headers.insert(file.clone()),
                Some(Role::Source) => _ = sources.insert(file.clone()),
                None => {}
            }
        }
        let is_skipped = |file: &Value| {
            let own = self.source_properties(file);
            own.is_on("SKIP_AUTOGEN")
                || [("AUTOMOC", "SKIP_AUTOMOC"), ("AUTOUIC", "SKIP_AUTOUIC")]
                    .iter()
                    .all(|(tool, skip)| !self.is_on(tool) || own.is_on(skip))
        };
        sources.retain(|source| !is_skipped(source));
        for source in &sources {
            let (directory, stem) = (Value::new(path::parent(source)), path::stem(source));
            let names = ["", "_p"]
                .into_iter()
                .flat_map(|mark| HEADER_EXTENSIONS.map(|extension| cat!(stem, mark, ".", extension)));
            let listing = generator.listing(&directory);
            headers.extend(
                names.filter(|name| listing.contains(name)).map(|name| path::join(&directory, name)).filter(is_read),
            );
        }
        headers.retain(|header| !is_skipped(header));
        headers.sort();
        sources.sort();
        (headers, sources)
    }

    fn add_moc_settings(&self, settings: &mut Settings, layout: &Layout, version: &Value) {
        settings.add("relaxed", self.variable("CMAKE_AUTOMOC_RELAXED_MODE"));
        let is_windows = self.variable("CMAKE_SYSTEM_NAME") == "Windows";
        let definitions = self.definitions("CXX").into_iter().chain(is_windows.then(|| "WIN32".into()));
        settings.extend("definitions", definitions.map(|name| cat!("-D", name.strip_prefix(b"-D").unwrap_or(&name))));
        let chosen = self.properties.non_empty("AUTOMOC_INCLUDE_DIRECTORIES").map(|list| self.scope().evaluate(list));
        let implicit = self.variable("CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES").elements();
        let searched = chosen.map_or_else(
            || self.include_directories("CXX").into_iter().chain(implicit).collect(),
            |list| Vec::from_iter(list.elements()),
        );
        settings.extend("searched", searched.iter().filter(|directory| **directory != layout.includes));
        let offered =
            self.closure(Use::Compile).iter().map(|&id| self.other(id).evaluated("INTERFACE_AUTOMOC_MACRO_NAMES"));
        for names in offered.chain([self.evaluated("AUTOMOC_MACRO_NAMES")]) {
            settings.extend("macros", names.elements());
        }
        settings.extend("moc options", self.evaluated("AUTOMOC_MOC_OPTIONS").elements());
        settings.extend("moc options", text::compare_versions(version, b"5.15").is_ge().then_some("--output-dep-file"));
        settings.extend("filters", self.property("AUTOMOC_DEPEND_FILTERS").elements());
        settings.add("path prefix", self.property("AUTOMOC_PATH_PREFIX"));
        let mut command: Vec<_> = self.variable("CMAKE_CXX_COMPILER_PREDEFINES_COMMAND").elements().collect();
        if self.is_on("AUTOMOC_COMPILER_PREDEFINES")
            && !command.is_empty()
            && text::compare_versions(version, b"5.8").is_ge()
        {
            // Any source serves, so the build does not rely on the folder of modules.
            if command.pop_if(|source| source.ends_with(b"/CMakeCXXCompilerABI.cpp")).is_some() {
                command.extend(["-x", "c++", "/dev/null"].map(Value::from));
            }
            command.extend(self.standard_options("CXX").into_iter().flat_map(Value::elements));
            settings
                .extend("predefine", command)
                .add("predefined", cat!(layout.directory, "/moc_predefs", layout.suffix, ".h"));
        }
    }

    fn add_uic_settings(&self, settings: &mut Settings) {
        let base = &self.home().source_dir;
        let options = self.requirement(Requirement::AutouicOptions, self.scope());
        settings.extend("uic options", options.iter().map(|option| &option.value));
        settings.extend(
            "forms",
            self.evaluated("AUTOUIC_SEARCH_PATHS").elements().map(|directory| path::absolute(&directory, base)),
        );
        for (name, source) in &self.home().sources {
            let own = source.properties.value("AUTOUIC_OPTIONS");
            if !own.is_empty() {
                settings.extend(cat!("options of ", path::absolute(name, base)), own.elements());
            }
        }
    }
}
