//! `FindPackageHandleStandardArgs`: decides whether a Find module has succeeded, and says so.

use interpreter::arguments::Slot;
use interpreter::prelude::*;
use model::{CacheType, Category};

use crate::support::{found, status};

const COMMANDS: &[Builtin] = &[
    Builtin::declared::<StandardArgs>("find_package_handle_standard_args", run),
    Builtin::of::<CheckVersion>("find_package_check_version"),
    Builtin::of::<PackageMessage>("find_package_message"),
];

pub fn load(cx: &mut Context) -> Result {
    cx.define(COMMANDS);
    Ok(())
}

/// Ends a bundled Find module, which leaves these commands defined for the project.
pub fn conclude(cx: &mut Context, arguments: Vec<Value>) -> Result<bool> {
    load(cx)?;
    run(cx, &arguments)?;
    Ok(cx.is_on(cat!(arguments[0], "_FOUND")))
}

/// Sets `<name>_FOUND` from the required variables, the version and the components, and reports the outcome.
#[derive(Arguments)]
struct StandardArgs {
    #[positional]
    name: Value,
    required_vars: Vec<Value>,
    version_var: Option<Value>,
    found_var: Option<Value>,
    fail_message: Option<Value>,
    reason_failure_message: Option<Value>,
    handle_components: bool,
    handle_version_range: bool,
    config_mode: bool,
    name_mismatched: bool,
    #[unparsed]
    unknown: Vec<Value>,
}

fn run(cx: &mut Context, arguments: &[Value]) -> Result {
    let [name, second, rest @ ..] = arguments else { return Err(Error::wrong_count()) };
    let rest = rest.iter().flat_map(Value::elements);
    let is_keyword = |slot: &Slot| matches!(slot, Slot::Keywords(words) if words.contains(&second.keyword()));
    let has_keywords = StandardArgs::SLOTS.iter().any(is_keyword);
    let call = if has_keywords {
        StandardArgs::parse(&[name.clone(), second.clone()].into_iter().chain(rest).collect::<Vec<_>>())?
    } else {
        let (name, fail_message) = (name.clone(), Some(second.clone()));
        StandardArgs { name, fail_message, required_vars: rest.collect(), ..StandardArgs::blank() }
    };
    call.check(cx, has_keywords)?;
    call.conclude(cx)
}

impl StandardArgs {
    fn variable(&self, suffix: &str) -> Value {
        cat!(self.name, "_", suffix)
    }

    fn check(&self, cx: &mut Context, has_keywords: bool) -> Result {
        let (name, upper) = (&self.name, self.name.upper());
        let caller = cx.get("CMAKE_FIND_PACKAGE_NAME").filter(|caller| *caller != name);
        if let Some(caller) = caller.filter(|_| !self.name_mismatched && !cx.is_true("FPHSA_NAME_MISMATCHED")) {
            let text = format!(
                "The package name passed to find_package_handle_standard_args() ({name}) does not match the name of \
                 the calling package ({caller}). This can lead to problems in calling code that expects \
                 find_package() result variables (e.g., `_FOUND`) to follow a certain pattern."
            );
            cx.warn_about(Category::Author, text);
        }
        let problem = match &self.found_var {
            _ if !self.unknown.is_empty() => {
                format!(
                    "Unknown keywords given to find_package_handle_standard_args(): \"{}\"",
                    list::join(&self.unknown)
                )
            }
            _ if has_keywords && self.required_vars.is_empty() && !self.config_mode && !self.handle_components => {
                "No REQUIRED_VARS specified for find_package_handle_standard_args()".into()
            }
            Some(given) if *given != self.variable("FOUND") && *given != cat!(upper, "_FOUND") => format!(
                "The argument for FOUND_VAR is \"{given}\", but only \"{name}_FOUND\" and \"{upper}_FOUND\" are valid \
                 names."
            ),
            _ => return Ok(()),
        };
        Err(Error::message(problem).fatal())
    }

    fn conclude(mut self, cx: &mut Context) -> Result {
        if self.config_mode {
            self.required_vars.insert(0, self.variable("CONFIG"));
            self.version_var = Some(self.variable("VERSION"));
        }
        // Each is a condition, so a constant such as `TRUE` may stand for a variable.
        let holds =
            |name: &&Value| text::is_on(name) || text::integer(name).map_or_else(|| cx.is_true(name), |n| n != 0);
        let mut missing: Vec<Value> = self.required_vars.iter().filter(|name| !holds(name)).cloned().collect();
        let components =
            if self.handle_components { cx.elements(self.variable("FIND_COMPONENTS")) } else { Vec::new() };
        let (present, absent): (Vec<_>, Vec<_>) =
            components.into_iter().partition(|component| cx.is_true(cat!(self.name, "_", component, "_FOUND")));
        missing.extend(absent.iter().filter(|name| cx.is_true(cat!(self.name, "_FIND_REQUIRED_", name))).cloned());

        let version = self.version_var.as_ref().and_then(|name| cx.get(name)).cloned();
        if !self.handle_version_range && !self.config_mode {
            warn_of_ignored_range(cx, &self.name);
        }
        let (version_suits, version_text) =
            judge_version(cx, &self.name, version.as_ref(), self.handle_version_range || self.config_mode);
        let succeeded = missing.is_empty() && version_suits;
        cx.set(self.variable("FOUND"), text::boolean(succeeded));
        cx.set(cat!(self.name.upper(), "_FOUND"), text::boolean(succeeded));

        let listed =
            |label: &str, names: &[Value]| (!names.is_empty()).then(|| cat!(label, list::join_with(names, " ")));
        if !succeeded {
            let present = self.handle_components.then(|| listed("found components: ", &present).unwrap_or_default());
            return self.report_failure(cx, &missing, present, version_suits, &version_text);
        }
        let components = [listed("found components: ", &present), listed("missing components: ", &absent)];
        let components = list::join_with(components.into_iter().flatten(), " ");
        let values: Vec<Value> = self.required_vars.iter().map(|name| cx.value(name)).collect();
        let first = values.first().cloned().unwrap_or_default();
        let message = cat!("Found ", self.name, ": ", first, " ", version_text, " ", components);
        let details = cat!("[", list::join_with(&values, "]["), "][", components, "][", version_text, "]");
        PackageMessage { name: self.name, message: message.trim_ascii_end().into(), details, _ignored: Vec::new() }
            .run(cx)
    }

    fn report_failure(
        &self,
        cx: &mut Context,
        missing: &[Value],
        components: Option<Value>,
        version_suits: bool,
        version: &Value,
    ) -> Result {
        let custom = self.fail_message.clone().filter(|message| message != "DEFAULT_MSG" && !message.is_empty());
        let opening = custom.unwrap_or_else(|| cat!("Could NOT find ", self.name));
        let (missing, config) = (list::join_with(missing, " "), found(cx, self.variable("CONFIG")));
        let considered = cx.elements(self.variable("CONSIDERED_CONFIGS"));
        let mut reasons = Vec::from_iter(self.reason_failure_message.clone().filter(|reason| !reason.is_empty()));
        let mut text = match config {
            Some(config) if self.config_mode => {
                cat!(opening, ": missing: ", missing, " (found ", config, " ", version, ")")
            }
            None if self.config_mode && considered.is_empty() => {
                let lower = self.name.lower();
                cat!(opening, ": found neither ", self.name, "Config.cmake nor ", lower, "-config.cmake ", version)
            }
            None if self.config_mode => {
                reasons.splice(0..0, cx.non_empty(self.variable("NOT_FOUND_MESSAGE")));
                let files = considered.iter().zip(cx.elements(self.variable("CONSIDERED_VERSIONS")));
                let files = files.map(|(file, version)| cat!("\n    ", file, " (version ", version, ")"));
                cat!(opening, " ", version, ", checked the following files:", list::join_with(files, ""))
            }
            _ if version_suits => cat!(opening, " (missing: ", missing, ") ", version),
            _ => {
                let first = self.required_vars.first().map(|name| cat!("found ", cx.value(name)));
                cat!(opening, ": ", version, " (", list::join_with(first.into_iter().chain(components), ", "), ")")
            }
        };
        if !reasons.is_empty() {
            text.push(cat!("\n    Reason given by package: ", list::join_with(reasons, "\n    "), "\n"));
        } else if cx.mode == interpreter::Mode::Project && cx.get("PROJECT_NAME").is_none() {
            text.push(
                "\nHint: The project() command has not yet been called.  It sets up system-specific search paths.",
            );
        }
        if cx.is_true(self.variable("FIND_REQUIRED")) {
            return Err(Error::message(text).fatal());
        }
        if cx.is_true(self.variable("FIND_QUIETLY")) { Ok(()) } else { status(cx, text) }
    }
}

fn warn_of_ignored_range(cx: &mut Context, package: &Value) {
    if cx.is_true(cat!(package, "_FIND_VERSION_RANGE")) {
        let text = format!(
            "find_package() specify a version range but the module {package} does not support this capability. Only \
             the lower endpoint of the range will be used."
        );
        cx.warn_about(Category::Author, text);
    }
}

/// Whether a version suits what `find_package(package)` asks for, and the words for that. An unknown one suits.
pub fn judge_version(cx: &Context, package: &[u8], version: Option<&Value>, knows_ranges: bool) -> (bool, Value) {
    let request = |part: &str| cx.value(cat!(package, "_FIND_VERSION", part));
    let (wanted, exact) = (request(""), !text::is_off(&request("_EXACT")));
    let range = Some(request("_RANGE")).filter(|range| knows_ranges && !range.is_empty());
    let Some(version) = version.filter(|version| !version.is_empty()) else {
        let demand = match &range {
            _ if wanted.is_empty() => return (true, Value::EMPTY),
            Some(range) => cat!("version range \"", range),
            None => cat!(if exact { "exact" } else { "at least" }, " version \"", wanted),
        };
        return (version.is_none(), cat!("(Required is ", demand, "\")"));
    };
    if wanted.is_empty() {
        return (true, cat!("(found version \"", version, "\")"));
    }
    let new_enough = text::compare_versions(version, &wanted).is_ge();
    let (suits, praise, blame) = if let Some(range) = range {
        let to_end = text::compare_versions(version, &request("_MAX"));
        let clause = cat!(", required range is \"", range, "\"");
        (
            new_enough && (to_end.is_lt() || (to_end.is_eq() && request("_RANGE_MAX") == "INCLUDE")),
            clause.clone(),
            clause,
        )
    } else if exact {
        let leading = list::join_with(version.split_str(".").take(wanted.split_str(".").count()), ".");
        let suits = text::compare_versions(&leading, &wanted).is_eq();
        (suits, Value::EMPTY, cat!(", but required is exact version \"", wanted, "\""))
    } else {
        (
            new_enough,
            cat!(", minimum required is \"", wanted, "\""),
            cat!(", but required is at least \"", wanted, "\""),
        )
    };
    let kind = if praise.is_empty() { "exact " } else { "" };
    match suits {
        true => (true, cat!("(found suitable ", kind, "version \"", version, "\"", praise, ")")),
        false => (false, cat!("Found unsuitable version \"", version, "\"", blame)),
    }
}

/// Checks a version against the request of the enclosing `find_package()`.
#[derive(Arguments)]
struct CheckVersion {
    #[positional]
    version: Value,
    #[positional]
    result: Value,
    handle_version_range: bool,
    no_author_warning_version_range: bool,
    result_message_variable: Option<Value>,
}

impl Command for CheckVersion {
    fn run(self, cx: &mut Context) -> Result {
        let outside = || Error::message("find_package_check_version(): Cannot be used outside a 'Find Module'").fatal();
        let package = cx.non_empty("CMAKE_FIND_PACKAGE_NAME").ok_or_else(outside)?;
        if !self.handle_version_range && !self.no_author_warning_version_range {
            warn_of_ignored_range(cx, &package);
        }
        let (suits, words) = judge_version(cx, &package, Some(&self.version), self.handle_version_range);
        cx.set(self.result, text::boolean(suits));
        self.result_message_variable.into_iter().for_each(|name| cx.set(name, &words));
        Ok(())
    }
}

/// Prints a package's message, unless the build folder has seen it with the same details.
#[derive(Arguments)]
struct PackageMessage {
    #[positional]
    name: Value,
    #[positional]
    message: Value,
    #[positional]
    details: Value,
    #[unparsed]
    _ignored: Vec<Value>,
}

impl Command for PackageMessage {
    fn run(self, cx: &mut Context) -> Result {
        let (entry, details) = (cat!("FIND_PACKAGE_MESSAGE_DETAILS_", self.name), self.details.replace("\n", ""));
        if cx.is_true(cat!(self.name, "_FIND_QUIETLY")) || cx.get(&entry).is_some_and(|known| *known == details) {
            return Ok(());
        }
        cx.force_cache(entry, details, CacheType::Internal, cat!("Details about finding ", self.name));
        status(cx, self.message.trim_ascii())
    }
}
