//! The fields of a presets file, and the check of a document against them.

use serde_json::Value as Json;

use super::{Kind, members, string};

pub const LATEST: u64 = 12;

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// Text with macros.
    Template,
    Name,
    Truth,
    Integer,
    Count,
    /// One of these words.
    Word(&'static [&'static str]),
    List(&'static Shape),
    /// An object whose fields are inherited one by one.
    Group(&'static [Field]),
    /// An object that is inherited as a whole.
    Record(&'static [Field]),
    /// An object with any names, inherited one by one.
    Map(&'static Shape),
    /// The first shape that is of the value's JSON type.
    Either(&'static [Shape]),
    Null,
    Vendor,
    /// Checked and evaluated in `macros`.
    Condition,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    is_required: bool,
    /// The first and the last version that have it.
    versions: (u64, u64),
    /// What the error for another version calls it. Empty for the field's place, such as `warnings.dev`.
    feature: &'static str,
}

const fn field(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, is_required: false, versions: (1, LATEST), feature: "" }
}

impl Field {
    const fn required(self) -> Field {
        Field { is_required: true, ..self }
    }

    const fn since(self, version: u64, feature: &'static str) -> Field {
        Field { versions: (version, LATEST), feature, ..self }
    }
}

use Shape::*;

const TEXTS: Shape = Either(&[Text, List(&Text)]);
const DEV: Field = Field { versions: (1, 11), ..field("dev", Truth) };
const CHOICE: Shape = Either(&[Text, Group(&[field("value", Text), field("strategy", Word(&["set", "external"]))])]);
const SCALAR: Shape = Either(&[Template, Truth]);
const VARIABLE: Shape =
    Either(&[Null, Template, Truth, Record(&[field("type", Text), field("value", SCALAR).required()])]);

const fn newer(name: &'static str) -> Field {
    field(name, Truth).since(12, "")
}

const IDENTITY: &[Field] =
    &[field("name", Name).required(), field("vendor", Vendor), field("displayName", Text), field("description", Text)];

const INHERITING: &[Field] = &[
    field("hidden", Truth),
    field("inherits", TEXTS),
    field("condition", Condition).since(3, "condition"),
    field("environment", Map(&Either(&[Null, Template]))),
];

const DEPENDENT: &[Field] = &[field("configurePreset", Text), field("inheritConfigureEnvironment", Truth)];

#[rustfmt::skip]
const CONFIGURE: &[Field] = &[
    field("generator", Text),
    field("architecture", CHOICE),
    field("toolset", CHOICE),
    field("toolchainFile", Template).since(3, "toolchainFile preset"),
    field("graphviz", Template).since(10, "graphviz preset"),
    field("binaryDir", Template),
    field("installDir", Template).since(3, "installDir preset"),
    field("cmakeExecutable", Text),
    field("cacheVariables", Map(&VARIABLE)),
    field("warnings", Group(&[
        DEV, newer("author"), field("deprecated", Truth), newer("experimental"), newer("installAbsoluteDestination"),
        newer("policy"), field("uninitialized", Truth), field("unusedCli", Truth), field("systemVars", Truth),
    ])),
    field("errors", Group(&[
        DEV, newer("author"), field("deprecated", Truth), newer("experimental"), newer("installAbsoluteDestination"),
        newer("policy"), newer("uninitialized"), newer("unusedCli"),
    ])),
    field("debug", Group(&[field("output", Truth), field("tryCompile", Truth), field("find", Truth)])),
    field("trace", Group(&[
        field("mode", Word(&["on", "off", "expand"])), field("format", Word(&["human", "json-v1"])), field("source", TEXTS),
        field("redirect", Text),
    ])).since(7, "trace preset"),
];

const BUILD: &[Field] = &[
    field("jobs", Count),
    field("targets", Either(&[Template, List(&Template)])),
    field("configuration", Text),
    field("cleanFirst", Truth),
    field("resolvePackageReferences", Word(&["on", "off", "only"])),
    field("verbose", Truth),
    field("nativeToolOptions", List(&Template)),
];

#[rustfmt::skip]
const TEST: &[Field] = &[
    field("configuration", Text),
    field("overwriteConfigurationFile", List(&Template)),
    field("output", Group(&[
        field("shortProgress", Truth), field("verbosity", Word(&["default", "verbose", "extra"])), field("debug", Truth),
        field("outputOnFailure", Truth), field("quiet", Truth), field("outputLogFile", Template),
        field("outputJUnitFile", Template).since(6, "CTest JUnit output"), field("labelSummary", Truth),
        field("subprojectSummary", Truth), field("maxPassedTestOutputSize", Integer), field("maxFailedTestOutputSize", Integer),
        field("testOutputTruncation", Word(&["tail", "middle", "head"])).since(5, "testOutputTruncation preset"),
        field("maxTestNameWidth", Integer),
    ])),
    field("filter", Group(&[
        field("include", Group(&[
            field("name", Template), field("label", Template), field("useUnion", Truth),
            field("index", Either(&[Template, Record(&[
                field("start", Integer), field("end", Integer), field("stride", Integer), field("specificTests", List(&Integer)),
            ])])),
        ])),
        field("exclude", Group(&[
            field("name", Template), field("label", Template),
            field("fixtures", Record(&[field("any", Template), field("setup", Template), field("cleanup", Template)])),
        ])),
    ])),
    field("execution", Group(&[
        field("stopOnFailure", Truth), field("enableFailover", Truth), field("jobs", Either(&[Count, Word(&[""])])),
        field("resourceSpecFile", Template), field("testLoad", Integer), field("showOnly", Word(&["human", "json-v1"])),
        field("repeat", Record(&[
            field("mode", Word(&["until-fail", "until-pass", "after-timeout"])).required(), field("count", Integer).required(),
        ])),
        field("interactiveDebugging", Truth), field("scheduleRandom", Truth), field("timeout", Integer),
        field("noTestsAction", Word(&["default", "error", "ignore"])),
        field("testPassthroughArguments", List(&Template)).since(12, "testPassthroughArguments preset"),
    ])),
];

const PACKAGE: &[Field] = &[
    field("generators", List(&Text)),
    field("configurations", List(&Text)),
    field("variables", Map(&Template)),
    field("configFile", Template),
    field("output", Group(&[field("debug", Truth), field("verbose", Truth)])),
    field("packageName", Template),
    field("packageVersion", Template),
    field("packageDirectory", Template),
    field("vendorName", Template),
];

const STEP: &[Field] =
    &[field("type", Word(&["configure", "build", "test", "package"])).required(), field("name", Text).required()];
const WORKFLOW: &[Field] = &[field("steps", List(&Record(STEP))).required()];

const ROOT: &[Field] = &[
    field("version", Integer),
    field("$schema", Text).since(8, "$schema"),
    field("cmakeMinimumRequired", Record(&[field("major", Count), field("minor", Count), field("patch", Count)])),
    field("include", List(&Text)).since(4, "include"),
    field("vendor", Vendor),
    field("configurePresets", List(&Vendor)),
    field("buildPresets", List(&Vendor)).since(2, "build and test preset"),
    field("testPresets", List(&Vendor)).since(2, "build and test preset"),
    field("packagePresets", List(&Vendor)).since(6, "package preset"),
    field("workflowPresets", List(&Vendor)).since(6, "workflow preset"),
];

pub fn fields(kind: Kind) -> Vec<Field> {
    match kind {
        Kind::Configure => [IDENTITY, INHERITING, CONFIGURE].concat(),
        Kind::Build => [IDENTITY, INHERITING, DEPENDENT, BUILD].concat(),
        Kind::Test => [IDENTITY, INHERITING, DEPENDENT, TEST].concat(),
        Kind::Package => [IDENTITY, INHERITING, DEPENDENT, PACKAGE].concat(),
        Kind::Workflow => [IDENTITY, WORKFLOW].concat(),
    }
}

impl Shape {
    fn is_type_of(&self, value: &Json) -> bool {
        match self {
            Text | Template | Name | Word(_) => value.is_string(),
            Truth => value.is_boolean(),
            Integer => value.is_i64(),
            Count => value.is_u64(),
            List(_) => value.is_array(),
            Group(_) | Record(_) | Map(_) | Vendor => value.is_object(),
            Either(shapes) => shapes.iter().any(|shape| shape.is_type_of(value)),
            Null => value.is_null(),
            Condition => true,
        }
    }

    /// Of alternatives, the one that the value has.
    pub fn of(self, value: &Json) -> Shape {
        match self {
            Either(shapes) => shapes.iter().copied().find(|shape| shape.is_type_of(value)).unwrap_or(self),
            _ => self,
        }
    }
}

/// What is wrong, and the way to the value that has it. An empty way means that the error has no place.
pub struct Fault(pub String, pub Option<Vec<String>>);

pub struct Checker<'a> {
    version: u64,
    way: Vec<String>,
    preset: &'a str,
}

impl<'a> Checker<'a> {
    pub fn check(document: &'a Json, version: u64) -> Result<(), Fault> {
        let mut checker = Checker { version, way: Vec::new(), preset: "" };
        checker.object(document, ROOT)?;
        for &kind in Kind::ALL {
            let (key, fields) = (format!("{}Presets", kind.name()), fields(kind));
            for (index, preset) in document[&key].as_array().into_iter().flatten().enumerate() {
                (checker.way, checker.preset) = (vec![key.clone(), index.to_string()], string(&preset["name"]));
                checker.object(preset, &fields)?;
                if preset["execution"]["jobs"] == "" && version < 11 {
                    return Err(unsupported(11, "higher", "processor-count-based jobs preset"));
                }
            }
        }
        Ok(())
    }

    fn fault<T>(&self, text: impl Into<String>) -> Result<T, Fault> {
        Err(Fault(text.into(), Some(self.way.clone())))
    }

    fn within(&mut self, step: impl ToString, check: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        self.way.push(step.to_string());
        check(self)?;
        self.way.pop();
        Ok(())
    }

    /// What errors call the object that is being checked.
    fn owner(&self) -> String {
        match &self.way[..] {
            [] => "root object".into(),
            [_, _] => "Preset".into(),
            [_, _, group, name] if group == "cacheVariables" => {
                format!("variable \"{name}\" for preset \"{}\"", self.preset)
            }
            [.., last] => format!("\"{last}\""),
        }
    }

    fn object(&mut self, value: &Json, fields: &[Field]) -> Result<(), Fault> {
        for field in fields {
            let Some(member) = value.get(field.name) else {
                if field.is_required {
                    return self.fault(format!("Missing required field \"{}\" in {}", field.name, self.owner()));
                }
                continue;
            };
            let place = format!("{}.{}", self.way.last().map_or("", String::as_str), field.name);
            let feature = if field.feature.is_empty() { &place } else { field.feature };
            match field.versions {
                (first, _) if self.version < first => return Err(unsupported(first, "higher", feature)),
                (_, last) if self.version > last => return Err(unsupported(last, "lower", feature)),
                _ => self.within(field.name, |checker| checker.value(member, field.shape))?,
            }
        }
        let is_known =
            |name: &str| fields.iter().any(|field| field.name == name) || name == "$comment" && self.version >= 10;
        let Some((name, _)) = members(value).find(|(name, _)| !is_known(name)) else { return Ok(()) };
        let text = format!("Invalid extra field \"{name}\" in {}", self.owner());
        self.within(name, |checker| checker.fault(text))
    }

    fn value(&mut self, value: &Json, shape: Shape) -> Result<(), Fault> {
        match shape.of(value) {
            shape if !shape.is_type_of(value) => self.fault(self.mismatch(value, shape)),
            Name if value == "" => self.fault("Invalid Preset Name"),
            Word(words) if !words.contains(&string(value)) => self.fault("Invalid preset"),
            Group(fields) | Record(fields) => self.object(value, fields),
            List(shape) => super::items(value)
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| self.within(index, |checker| checker.value(item, *shape))),
            Map(shape) => {
                members(value).try_for_each(|(name, item)| self.within(name, |checker| checker.value(item, *shape)))
            }
            Condition if !super::macros::is_condition(value, true) => {
                Err(Fault(format!("Invalid condition for preset \"{}\"", self.preset), None))
            }
            _ => Ok(()),
        }
    }

    fn mismatch(&self, value: &Json, shape: Shape) -> String {
        let way: Vec<_> = self.way.iter().map(String::as_str).collect();
        let expected = match (&way[..], shape) {
            (["vendor"], _) => return "Invalid root object".into(),
            (["cmakeMinimumRequired"], _) => return "Invalid \"cmakeMinimumRequired\"".into(),
            ([name], _) | ([name @ "include", _], _) => return format!("Invalid \"{name}\" field"),
            ([_, _], Vendor) => return "Invalid Preset".into(),
            (_, Name) => return "Invalid Preset Name".into(),
            ([_, _, "cacheVariables", name], _) => {
                return format!("Invalid CMake variable \"{name}\" for preset \"{}\"", self.preset);
            }
            (_, Text | Template) | ([.., "value"], _) => "a string",
            (_, Truth) => "a bool",
            (_, Integer) => "an integer",
            (_, Count) => "an unsigned integer",
            _ => return "Invalid preset".into(),
        };
        let found = if value.is_array() || value.is_object() { String::new() } else { format!(", got: {value}") };
        format!("\"{}\" expected {expected}{found}", way.last().unwrap_or(&""))
    }
}

fn unsupported(version: u64, side: &str, feature: &str) -> Fault {
    Fault(format!("File version must be {version} or {side} for {feature} support"), None)
}
