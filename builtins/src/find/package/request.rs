//! What a call of `find_package` asks for.

use interpreter::arguments::Keywords;
use interpreter::prelude::*;

use crate::find::check_registry_view;
use crate::find::locations::Switches;

/// Finds a package by its Find module or its configuration file, and loads its settings.
#[derive(Arguments)]
pub struct FindPackage {
    #[positional]
    name: Value,
    exact: bool,
    pub quiet: bool,
    module: bool,
    #[keyword("CONFIG", "NO_MODULE")]
    _config: bool,
    #[keyword("REQUIRED", "OPTIONAL", "COMPONENTS", "OPTIONAL_COMPONENTS")]
    components: Vec<(&'static str, Vec<Value>)>,
    pub global: bool,
    pub no_policy_scope: bool,
    pub bypass_provider: bool,
    pub unwind_include: bool,
    pub registry_view: Option<Value>,
    pub names: Vec<Value>,
    pub configs: Vec<Value>,
    pub hints: Vec<Value>,
    pub paths: Vec<Value>,
    pub path_suffixes: Vec<Value>,
    #[keywords]
    pub switches: Switches,
    /// The version.
    #[unparsed]
    others: Vec<Value>,
}

const CONFIG_KEYWORDS: [&str; 7] = ["CONFIG", "NO_MODULE", "NAMES", "CONFIGS", "HINTS", "PATHS", "PATH_SUFFIXES"];

/// One version, or a range.
#[derive(Default)]
pub struct Version {
    pub text: Value,
    pub lowest: Value,
    /// The upper end of a range, and whether it belongs to the range.
    pub highest: Option<(Value, bool)>,
}

impl Version {
    fn parse(text: &Value) -> Option<Version> {
        let is_number = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
        let dotted = |text: &[u8]| text.split(|&byte| byte == b'.').all(is_number).then(|| Value::new(text));
        let (lowest, highest) = match text.split_once_str("...") {
            Some((lowest, [b'<', highest @ ..])) => (lowest, Some((dotted(highest)?, false))),
            Some((lowest, highest)) => (lowest, Some((dotted(highest)?, true))),
            None => (&text[..], None),
        };
        Some(Version { text: text.clone(), lowest: dotted(lowest)?, highest })
    }

    /// The variables that describe the request, each starting with `stem`.
    pub fn variables(&self, stem: &[u8]) -> Vec<(Value, Value)> {
        let mut variables = vec![(cat!(stem, "_COMPLETE"), self.text.clone())];
        variables.extend(version_variables(stem, &self.lowest));
        if let Some((highest, included)) = &self.highest {
            variables.extend(version_variables(&cat!(stem, "_MIN"), &self.lowest));
            variables.extend(version_variables(&cat!(stem, "_MAX"), highest));
            variables.push((cat!(stem, "_RANGE"), self.text.clone()));
            variables.push((cat!(stem, "_RANGE_MIN"), "INCLUDE".into()));
            variables.push((cat!(stem, "_RANGE_MAX"), if *included { "INCLUDE" } else { "EXCLUDE" }.into()));
        }
        variables
    }
}

/// `stem` with the version's text, and `<stem>_MAJOR` to `<stem>_COUNT` with its leading numbers.
pub fn version_variables(stem: &[u8], version: &Value) -> Vec<(Value, Value)> {
    let mut numbers = Vec::new();
    for part in version.split(|&byte| byte == b'.').take(4) {
        let digits = part.iter().take_while(|byte| byte.is_ascii_digit()).count();
        numbers.extend(text::integer(&part[..digits]));
        if digits == 0 || digits < part.len() {
            break;
        }
    }
    let parts = ["_MAJOR", "_MINOR", "_PATCH", "_TWEAK"].iter().enumerate();
    let parts = parts.map(|(at, part)| (cat!(stem, part), numbers.get(at).copied().unwrap_or(0).into()));
    [(stem.into(), version.clone()), (cat!(stem, "_COUNT"), numbers.len().into())].into_iter().chain(parts).collect()
}

/// Why a package must be found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RequiredBy {
    Keyword,
    PackageVariable,
    FindVariable,
}

pub struct Request {
    pub name: Value,
    pub arguments: Vec<Value>,
    pub options: FindPackage,
    pub version: Version,
    pub exact: bool,
    pub required: Option<RequiredBy>,
    pub optional: bool,
    /// Each with whether it is required, unless the enclosing search has said so.
    pub components: Vec<(Value, Option<bool>)>,
    pub uses_modules: bool,
    pub uses_configs: bool,
    pub explains: bool,
    /// The account of the search so far, when it explains itself.
    pub account: std::cell::RefCell<Vec<u8>>,
    pub trail: std::cell::RefCell<super::event::Trail>,
    /// Whether another package's specification asks for this one. Its components then stand for targets.
    pub is_requirement: bool,
}

impl Request {
    pub fn new(cx: &mut Context, arguments: &[Value]) -> Result<Request> {
        let options = FindPackage::parse(arguments)?;
        check_registry_view(options.registry_view.as_ref())?;
        let mut version = Version::default();
        for word in &options.others {
            let parsed = Version::parse(word).filter(|_| version.text.is_empty());
            version = parsed.ok_or_else(|| Error::usage(cat!("called with invalid argument \"", word, "\"")))?;
        }
        let given = |keyword: &str| options.components.iter().any(|(word, _)| *word == keyword);
        let components = (options.components.iter()).flat_map(|(keyword, names)| {
            names.iter().map(|name| (name.clone(), Some(*keyword != "OPTIONAL_COMPONENTS")))
        });
        let is_for_config = |word: &&Value| [&CONFIG_KEYWORDS, Switches::KEYWORDS].concat().contains(&word.keyword());
        let config_keywords: Vec<&Value> = arguments[1..].iter().filter(is_for_config).collect();
        if options.module && !config_keywords.is_empty() {
            let text = "given options exclusive to Module mode:\n  MODULE\nand options exclusive to Config mode:\n";
            return Err(Error::usage(cat!(text, indented(config_keywords), "The options are incompatible.")));
        }
        let mut request = Request {
            name: options.name.clone(),
            arguments: arguments.to_vec(),
            version,
            exact: options.exact,
            required: given("REQUIRED").then_some(RequiredBy::Keyword),
            optional: given("OPTIONAL"),
            components: components.collect(),
            uses_modules: config_keywords.is_empty(),
            uses_configs: !options.module,
            explains: false,
            account: Default::default(),
            trail: Default::default(),
            is_requirement: false,
            options,
        };
        request.check()?;
        request.take_ambient_settings(cx);
        Ok(request)
    }

    fn check(&self) -> Result {
        if self.required.is_some() && self.optional {
            return Err(Error::usage("cannot be both REQUIRED and OPTIONAL"));
        }
        let is_optional = |name: &Value| self.components.contains(&(name.clone(), Some(false)));
        let required = self.components.iter().filter(|(_, required)| *required == Some(true)).map(|(name, _)| name);
        let both: std::collections::BTreeSet<&Value> = required.filter(|name| is_optional(name)).collect();
        if !both.is_empty() {
            let text = "called with components that are both required and optional:\n";
            return Err(Error::usage(cat!(text, indented(both))));
        }
        if let Some(bad) =
            self.options.configs.iter().find(|file| file.find_byteset(":/\\").is_some() || !file.ends_with(b".cmake"))
        {
            let rule = "The names given must be file names without a path and with a \".cmake\" extension.";
            return Err(Error::usage(cat!(
                "given CONFIGS option followed by invalid file name \"",
                bad,
                "\".  ",
                rule
            )));
        }
        let Some((highest, included)) = &self.version.highest else { return Ok(()) };
        let order = text::compare_versions(&self.version.lowest, highest);
        if order.is_gt() || (order.is_eq() && !included) {
            return Err(Error::usage("specified version range is empty."));
        }
        if self.exact { Err(Error::usage("EXACT cannot be specified with a version range.")) } else { Ok(()) }
    }

    fn take_ambient_settings(&mut self, cx: &mut Context) {
        if self.exact && self.version.text.is_empty() {
            cx.warn_about(model::Category::Author, "Ignoring EXACT since no version is requested.");
            self.exact = false;
        }
        // A Find module that looks for the package's own configuration file passes its request on.
        if cx.is_on(self.variable("FIND_MODULE")) {
            if self.version.text.is_empty() {
                self.version = Version::parse(&cx.value(self.variable("FIND_VERSION_COMPLETE"))).unwrap_or_default();
                self.exact = cx.is_on(self.variable("FIND_VERSION_EXACT"));
            }
            if self.components.is_empty() {
                self.components =
                    cx.elements(self.variable("FIND_COMPONENTS")).into_iter().map(|name| (name, None)).collect();
            }
        }
        if self.required.is_none() && cx.is_on(cat!("CMAKE_REQUIRE_FIND_PACKAGE_", self.name)) {
            self.required = Some(RequiredBy::PackageVariable);
        } else if self.required.is_none() && !self.optional && cx.is_on("CMAKE_FIND_REQUIRED") {
            self.required = Some(RequiredBy::FindVariable);
        }
    }

    pub fn is_disabled(&self, cx: &Context) -> Result<bool> {
        let (name, switch) = (&self.name, cat!("CMAKE_DISABLE_FIND_PACKAGE_", self.name));
        let how = match self.required {
            _ if !cx.is_on(&switch) => return Ok(false),
            None | Some(RequiredBy::FindVariable) => return Ok(true),
            Some(RequiredBy::Keyword) => "called with REQUIRED,".into(),
            Some(RequiredBy::PackageVariable) => cat!("was made REQUIRED with CMAKE_REQUIRE_FIND_PACKAGE_", name),
        };
        let rule = " is enabled. A REQUIRED package cannot be disabled.";
        Err(Error::usage(cat!("for module ", name, " ", how, " but ", switch, rule)))
    }

    /// `<name>_<suffix>`.
    pub fn variable(&self, suffix: &str) -> Value {
        cat!(self.name, "_", suffix)
    }

    /// The names under which the package may be installed.
    pub fn names(&self) -> Vec<Value> {
        if self.options.names.is_empty() { vec![self.name.clone()] } else { self.options.names.clone() }
    }

    /// The names of its Common Package Specification files and its configuration scripts.
    pub fn file_names(&self) -> Vec<Value> {
        if !self.options.configs.is_empty() {
            return self.options.configs.clone();
        }
        let endings = |name: &Value| {
            let lower = name.lower();
            [cat!(name, ".cps"), cat!(lower, ".cps"), cat!(name, "Config.cmake"), cat!(lower, "-config.cmake")]
        };
        let mut files: Vec<Value> = self.names().iter().flat_map(endings).collect();
        files.dedup();
        files
    }

    pub fn version_constraint(&self) -> Value {
        match &self.version {
            Version { text, highest, .. } if text.is_empty() || highest.is_some() => text.clone(),
            Version { text, .. } => cat!(if self.exact { "== " } else { ">= " }, text),
        }
    }

    /// The variables through which a module or a configuration file learns of the request.
    pub fn interface_variables(&self, cx: &Context) -> Vec<(Value, Value)> {
        let components = list::join(self.components.iter().map(|(name, _)| name));
        let mut variables =
            vec![("CMAKE_FIND_PACKAGE_NAME".into(), self.name.clone()), (self.variable("FIND_COMPONENTS"), components)];
        variables.extend(self.components.iter().filter_map(|(name, required)| {
            Some((cat!(self.name, "_FIND_REQUIRED_", name), text::digit((*required)?)))
        }));
        let flags = [("FIND_QUIETLY", self.options.quiet), ("FIND_REQUIRED", self.required.is_some())];
        variables.extend(flags.iter().filter(|(_, set)| *set).map(|(flag, _)| (self.variable(flag), "1".into())));
        variables.extend(self.options.registry_view.clone().map(|view| (self.variable("FIND_REGISTRY_VIEW"), view)));
        // The package decides for itself which of its own searches must succeed.
        variables.extend(cx.get("CMAKE_FIND_REQUIRED").map(|_| ("CMAKE_FIND_REQUIRED".into(), "0".into())));
        if !self.version.text.is_empty() {
            variables.extend(self.version.variables(&self.variable("FIND_VERSION")));
            variables.push((self.variable("FIND_VERSION_EXACT"), text::digit(self.exact)));
        }
        variables
    }
}

/// One line for each item, which a diagnostic prints as it is.
pub fn indented<T: AsRef<[u8]>>(items: impl IntoIterator<Item = T>) -> Value {
    list::join_with(items.into_iter().map(|item| cat!("  ", item.as_ref(), "\n")), "")
}
