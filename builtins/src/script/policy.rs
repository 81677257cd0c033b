//! `cmake_minimum_required` and `cmake_policy`.

use interpreter::Mode;
use interpreter::prelude::*;
use model::{CMAKE_VERSION, Category, Policy, PolicyStatus};

use super::forms::{Form, dispatch, form, free};

pub const CMAKE_MINIMUM_REQUIRED: Builtin = Builtin::of::<MinimumRequired>("cmake_minimum_required");
pub const CMAKE_POLICY: Builtin =
    Builtin::function("cmake_policy", "Chooses between old and new behaviours.", cmake_policy)
        .with_words(|| FORMS.iter().map(|form| form.name).collect());

/// Setting this policy or an earlier one to `OLD` is deprecated.
const LAST_DEPRECATED: Policy = Policy(155);
const UPDATE_ADVICE: &str = "Update the VERSION argument <min> value.  Or, use the <min>...<max> syntax to tell CMake \
    that the project requires at least <min> but has been updated to work with policies introduced by <max> or earlier.";

type Version = [u32; 4];

#[derive(Default)]
struct HasRaisedVersion(bool);

/// Two to four numbers, with anything after them.
fn parse_version(mut text: &[u8]) -> Option<Version> {
    let mut version = [0; 4];
    for (position, number) in version.iter_mut().enumerate() {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let Some(parsed) = text::integer(&text[..digits]) else { return (position >= 2).then_some(version) };
        *number = parsed as u32;
        text = text[digits..].strip_prefix(b".").unwrap_or_default();
    }
    Some(version)
}

fn is_future(version: Version) -> bool {
    Some(version) > parse_version(CMAKE_VERSION.as_bytes())
}

fn split_range(range: &Value) -> Result<(&[u8], Option<&[u8]>)> {
    match range.split_once_str("...") {
        None => Ok((range, None)),
        Some((least, most)) if !least.is_empty() && !most.is_empty() => Ok((least, Some(most))),
        _ => Err(Error::usage(cat!("VERSION \"", range, "\" does not have a version on both sides of \"...\"."))),
    }
}

/// Names the oldest CMake that the project works with, and sets the policies of that version.
#[derive(Arguments)]
#[arguments(missing = "called with no value for {}.")]
struct MinimumRequired {
    version: Option<Value>,
    fatal_error: bool,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for MinimumRequired {
    fn run(self, cx: &mut Context) -> Result {
        let MinimumRequired { version, fatal_error: _ignored, unknown } = self;
        // A later CMake may know more arguments, so its version is reported first.
        let check_unknown = || match unknown.first() {
            Some(argument) => Err(Error::usage(cat!("called with unknown argument \"", argument, "\"."))),
            None => Ok(()),
        };
        let Some(range) = version.filter(|range| !range.is_empty()) else { return check_unknown() };
        let (least, most) = split_range(&range)?;
        cx.set("CMAKE_MINIMUM_REQUIRED_VERSION", least);
        let version =
            parse_version(least).ok_or_else(|| Error::usage(cat!("could not parse VERSION \"", least, "\".")))?;
        if is_future(version) {
            let text = cat!("CMake ", least, " or higher is required.  You are running version ", CMAKE_VERSION);
            return Err(Error::message(text).fatal());
        }
        if !most.and_then(parse_version).is_some_and(is_future) {
            check_unknown()?;
        }
        apply_version(cx, if version < [2, 4, 0, 0] { b"2.4" } else { least }, most)
    }
}

/// Sets every policy as `cmake_policy(VERSION least...most)` does.
pub fn apply_version(cx: &mut Context, least: &[u8], most: Option<&[u8]>) -> Result {
    let parse = |what: &str, text: &[u8]| {
        let advice = "\".  A numeric major.minor[.patch[.tweak]] must be given.";
        parse_version(text).ok_or_else(|| Error::message(cat!("Invalid ", what, " value \"", text, advice)))
    };
    let mut version = parse("policy version", least)?;
    if version < [2, 4, 0, 0] {
        return Err(Error::message(
            "Compatibility with CMake < 2.4 is not supported by CMake >= 3.0.  For compatibility with older versions \
             please use any CMake 2.8.x release or lower.",
        ));
    }
    if is_future(version) {
        return Err(Error::message(cat!(
            "An attempt was made to set the policy version of CMake to \"",
            least,
            "\" which is greater than this version of CMake.  This is not allowed because the greater version may have \
             new policies not known to this CMake.  You may need a newer CMake version to build this project."
        )));
    }
    if let Some(most) = most {
        let upper = parse("policy max version", most)?;
        if upper < version {
            let text =
                cat!("Policy VERSION range \"", least, "...", most, "\" specifies a larger minimum than maximum.");
            return Err(Error::message(text));
        }
        version = upper;
    }
    if let Some(floor) = cx.non_empty("CMAKE_POLICY_VERSION_MINIMUM") {
        version = version.max(parse("CMAKE_POLICY_VERSION_MINIMUM", &floor)?);
    }
    if version == [2, 6, 0, 0] && cx.has_pushed_policies() {
        // Every export file that CMake wrote before 3.18 does this, and no project can change them.
    } else if version < [3, 5, 0, 0] {
        const REMOVED: &str = "Compatibility with CMake < 3.5 has been removed from CMake.";
        if cx.mode == Mode::Script {
            let advice = "\nOr, add -DCMAKE_POLICY_VERSION_MINIMUM=3.5 to try configuring anyway.";
            return Err(Error::message(cat!(REMOVED, "\n", UPDATE_ADVICE, advice)));
        }
        if !std::mem::replace(&mut cx.state::<HasRaisedVersion>().0, true) {
            cx.warn_about(Category::Deprecated, cat!(REMOVED, "  The policies of 3.5 are used.\n", UPDATE_ADVICE));
        }
    } else if version < [3, 10, 0, 0] {
        let lead = "Compatibility with CMake < 3.10 will be removed from a future version of CMake.\n";
        cx.warn_about(Category::Deprecated, cat!(lead, UPDATE_ADVICE));
    }
    let last_new = Policy::last_of(&cat!(version[0], ".", version[1], ".", version[2]));
    for policy in Policy::all().skip(Policy::FIRST_WITH_OLD.0.into()) {
        let status = if Some(policy) <= last_new { PolicyStatus::New } else { default_status(cx, policy)? };
        set_policy(cx, policy, status);
    }
    Ok(())
}

fn default_status(cx: &Context, policy: Policy) -> Result<PolicyStatus> {
    let mut name = *b"CMAKE_POLICY_DEFAULT_CMP0000";
    name[25..].copy_from_slice(&[100, 10, 1].map(|place| b'0' + (policy.0 / place % 10) as u8));
    match cx.value(name).bytes() {
        b"NEW" => Ok(PolicyStatus::New),
        b"OLD" => Ok(PolicyStatus::Old),
        b"" => Ok(PolicyStatus::Unset),
        other => {
            Err(Error::message(cat!(name, " has value \"", other, "\" but must be \"OLD\", \"NEW\", or \"\" (empty).")))
        }
    }
}

fn set_policy(cx: &mut Context, policy: Policy, status: PolicyStatus) {
    if status == PolicyStatus::Old && policy <= LAST_DEPRECATED {
        let text = format!(
            "The OLD behavior for policy {policy} will be removed from a future version of CMake.\nThe \
             cmake-policies(7) manual explains that the OLD behaviors of all policies are deprecated and that a policy \
             should be set to OLD only under specific short-term circumstances.  Projects should be ported to the NEW \
             behavior and not rely on setting a policy to OLD."
        );
        cx.warn_about(Category::Deprecated, text);
    }
    cx.set_policy(policy, status);
    if policy == Policy(198)
        && cx.value("CMAKE_CURRENT_LIST_FILE") == path::join(&cx.directory().source_dir, "CMakeLists.txt")
    {
        let (name, file) = (cx.symbol("CMAKE_PARENT_LIST_FILE"), cx.value("CMAKE_CURRENT_LIST_FILE"));
        cx.assign(name, (status != PolicyStatus::New).then_some(file));
    }
}

pub const EXACTLY_TWO: &str = "{} must be given exactly 2 additional arguments.";
pub const NO_MORE: &str = "{} may not be given additional arguments.";

static FORMS: &[Form] = &[
    form("SET", 2..=2, EXACTLY_TWO, set),
    free("GET", get),
    form("PUSH", 0..=0, NO_MORE, |cx, _| {
        cx.push_policies();
        Ok(())
    }),
    form("POP", 0..=0, NO_MORE, |cx, _| cx.pop_policies()),
    free("VERSION", version),
    form("GET_WARNING", 2..=2, EXACTLY_TWO, |cx, arguments| {
        cx.set(&arguments[1], known("GET_WARNING", &arguments[0])?.warning());
        Ok(())
    }),
    free("ISSUE_WARNING", |cx, arguments| IssueWarning::parse(arguments)?.run(cx)),
];

/// Warns that a policy is not set, with paragraphs before and after the usual text.
#[derive(Arguments)]
struct IssueWarning {
    #[positional]
    policy: Value,
    pre: Vec<Value>,
    post: Vec<Value>,
}

impl Command for IssueWarning {
    fn run(self, cx: &mut Context) -> Result {
        let usual = known("ISSUE_WARNING", &self.policy)?.warning().into();
        let paragraphs = [list::join_with(self.pre, ""), usual, list::join_with(self.post, "")];
        cx.warn_about(Category::Policy, list::join_with(paragraphs.iter().filter(|text| !text.is_empty()), "\n"));
        Ok(())
    }
}

fn cmake_policy(cx: &mut Context, arguments: &[Value]) -> Result {
    let first = arguments.first().ok_or_else(|| Error::usage("requires at least one argument."))?;
    dispatch(FORMS, cx, arguments)
        .unwrap_or_else(|| Err(Error::usage(cat!("given unknown first argument \"", first, "\""))))
}

fn known(form: &str, name: &Value) -> Result<Policy> {
    let unknown =
        || Error::usage(cat!(form, " given policy \"", name, "\" which is not known to this version of CMake."));
    Policy::parse(name).ok_or_else(unknown)
}

fn set(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, status) = (&arguments[0], &arguments[1]);
    let status = match status.bytes() {
        b"OLD" => PolicyStatus::Old,
        b"NEW" => PolicyStatus::New,
        _ => return Err(Error::usage(cat!("SET given unrecognized policy status \"", status, "\""))),
    };
    let unknown = || Error::message(cat!("Policy \"", name, "\" is not known to this version of CMake."));
    let policy = Policy::parse(name).ok_or_else(unknown)?;
    if status == PolicyStatus::Old && policy < Policy::FIRST_WITH_OLD {
        return Err(Error::message(format!(
            "Policy {policy} may not be set to OLD behavior because this version of CMake no longer supports it.  The \
             policy was introduced in CMake version {}, and use of NEW behavior is now required.\nPlease either update \
             your CMakeLists.txt files to conform to the new behavior or use an older version of CMake that still \
             supports the old behavior.  Run cmake --help-policy {policy} for more information.",
            policy.release()
        )));
    }
    set_policy(cx, policy, status);
    Ok(())
}

fn get(cx: &mut Context, arguments: &[Value]) -> Result {
    let (name, out, policies) = match arguments {
        [name, out] => (name, out, cx.policies()),
        [name, out, scope] if scope == "PARENT_SCOPE" => (name, out, cx.parent_policies()),
        _ => return Err(Error::usage(EXACTLY_TWO.replace("{}", "GET"))),
    };
    let status = match policies.status(known("GET", name)?) {
        PolicyStatus::Unset => "",
        PolicyStatus::Old => "OLD",
        PolicyStatus::New => "NEW",
    };
    cx.set(out, status);
    Ok(())
}

fn version(cx: &mut Context, arguments: &[Value]) -> Result {
    match arguments {
        [] => Err(Error::usage("VERSION not given an argument")),
        [range] => split_range(range).and_then(|(least, most)| apply_version(cx, least, most)),
        _ => Err(Error::usage("VERSION given too many arguments")),
    }
}
