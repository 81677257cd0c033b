//! `--explain`: where a variable's value, a target's flags and a package come from.

use std::sync::Arc;

use builtins::find::package::Search;
use generator::Contribution;
use interpreter::Host;
use model::{Backtrace, ByteSlice, CacheType, Severity, Value, cat, list, path};

use super::{Analysis, Evaluation, Sample, Subject, TargetSummary};
use crate::{CacheEdit, Configure, cache_file};

/// Says all that `what` names in a configured project: a variable, a target, `target:flag`, or a package.
pub fn explain(host: &Arc<dyn Host>, configure: &Configure, what: &Value) -> Result<Value, Value> {
    account(host, configure, what).map(|text| model::secrets::without_passwords(&text))
}

fn account(host: &Arc<dyn Host>, configure: &Configure, what: &Value) -> Result<Value, Value> {
    let folder = configure.binary_dir.clone().unwrap_or(".".into());
    let mut stored = model::Model::default();
    if !cache_file::load(&**host, &folder, &mut stored).unwrap_or(false) {
        return Err(cat!(folder, " is not a build folder. Configure the project first, and name its folder with -B."));
    }
    let evaluate = |edits: Vec<CacheEdit>| {
        let mut configure = configure.clone();
        configure.settings.cache_edits.extend(edits);
        configure.settings.reporting.searches.packages.push(what.clone());
        let analysis =
            Analysis { followed_variables: vec![what.clone()], ..Analysis::new(Subject::Project(configure)) };
        analysis.run(host).ok_or_else(|| Value::from("The project could not be evaluated."))
    };
    let evaluation = evaluate(Vec::new())?;
    let mut parts: Vec<Value> = variable(&evaluation, &stored, what).into_iter().collect();
    if let Some(target) = evaluation.target(what) {
        parts.push(whole_target(&evaluation, &target));
    }
    let mut splits = what.find_iter(":").map(|at| (&what[..at], &what[at + 1..]));
    if let Some((target, flag)) =
        splits.find_map(|(name, flag)| Some((evaluation.target(name)?, flag))).filter(|_| parts.is_empty())
    {
        parts.push(one_flag(&evaluation, &target, flag));
    }
    if !evaluation.searches.is_empty() {
        parts.push(cat!("Package ", what, "\n", package(&evaluation)));
        // A result in the cache ends the next search before it starts.
        let is_result = |name: &Value, kind| {
            name.upper().starts_with(&cat!(what.upper(), "_"))
                && matches!(kind, CacheType::Path | CacheType::FilePath)
                && !name.upper().contains_str("_ROOT")
        };
        let found = stored.cache.iter().filter(|(_, entry)| !model::text::is_off(&entry.value));
        let results: Vec<Value> = found
            .map(|(&name, entry)| (stored.symbols.name(name).clone(), entry.kind))
            .filter(|(name, kind)| is_result(name, *kind))
            .map(|(name, _)| name)
            .collect();
        if !results.is_empty() {
            let anew = evaluate(results.iter().cloned().map(CacheEdit::Remove).collect())?;
            parts.push(cat!(
                "Without the cached ",
                list::join_with(results, ", "),
                ", the search would be:\n",
                package(&anew)
            ));
        }
    }
    if parts.is_empty() {
        let names = evaluation
            .variable_names(b"")
            .into_iter()
            .chain(evaluation.model.target_names.keys())
            .chain(evaluation.model.found_packages.keys());
        let near = interpreter::nearest(what, names.cloned()).map(|name| cat!(" Did you mean \"", name, "\"?"));
        return Err(cat!(
            "\"",
            what,
            "\" is no variable, target or package of this project.",
            near.unwrap_or_default()
        ));
    }
    Ok(list::join_with(parts, "\n"))
}

impl Evaluation {
    /// `file:line (command)`, for the innermost command outside the bundled modules.
    pub fn describe_origin(&self, origin: &Backtrace) -> Option<Value> {
        let place = self.own_location(origin)?;
        let file = path::within(&place.file, &self.model.root().source_dir).unwrap_or(&place.file);
        Some(cat!(file, ":", place.line, " (", place.command, ")"))
    }

    pub fn own_location<'a>(&self, origin: &'a Backtrace) -> Option<&'a model::Location> {
        let bundled = self.variable("CMAKE_ROOT").unwrap_or(Value::empty());
        origin.locations().find(|place| place.line > 0 && path::within(&place.file, bundled).is_none())
    }

    fn describe_source(&self, contribution: &Contribution) -> Value {
        let set_by = |name: &Value| {
            let top = &self.model.root().source_dir;
            let places = self
                .writers(name)
                .into_iter()
                .map(|place| cat!(path::within(&place.file, top).unwrap_or(&place.file), ":", place.line));
            let places = list::join_with(places, ", ");
            cat!(name, if places.is_empty() { "" } else { ", set at " }, places)
        };
        let named = self.describe_origin(&contribution.origin).or(contribution.variable.as_ref().map(set_by));
        named.unwrap_or_else(|| "a property or add_definitions()".into())
    }
}

fn shown(sample: &Sample) -> Value {
    let value = sample.value.as_ref().map_or("unset".into(), |value| cat!("\"", value, "\""));
    cat!(value, if sample.is_guessed { " (rests on a check or a program whose result is not known)" } else { "" })
}

fn variable(evaluation: &Evaluation, stored: &model::Model, name: &Value) -> Option<Value> {
    let (assignments, last) = (evaluation.assignments(name), evaluation.final_value(b"", name));
    if assignments.is_empty() && last.value.is_none() {
        return None;
    }
    let mut text = cat!("Variable ", name, "\n");
    if let Some(entry) = stored.cache_entry(name) {
        text.push(cat!("  CMakeCache.txt (", entry.kind.name(), "): \"", entry.value, "\"\n"));
    }
    for assignment in assignments {
        let callers = assignment.origin.locations().filter(|place| !place.command.is_empty()).count();
        let outermost = assignment.origin.locations().filter(|place| !place.command.is_empty()).last();
        let place = evaluation.describe_origin(&assignment.origin).unwrap_or("rmake".into());
        let caller = outermost
            .filter(|_| callers > 1)
            .and_then(|call| evaluation.describe_origin(&Backtrace::NONE.then(call.clone())));
        let caller = caller.filter(|caller| *caller != place).map(|caller| cat!(", from ", caller)).unwrap_or_default();
        text.push(cat!("  ", place, caller, ": ", shown(&assignment.sample), "\n"));
    }
    Some(cat!(text, "  at the end of the top directory: ", shown(&last), "\n"))
}

fn whole_target(evaluation: &Evaluation, target: &TargetSummary) -> Value {
    let place = evaluation.describe_origin(&target.origin).unwrap_or_default();
    let mut text = cat!("Target ", target.name, ", ", target.kind.name(), ", from ", place, "\n");
    let mut all = evaluation.contributions(target);
    all.sort_by_key(|one| (one.kind.starts_with("li"), one.kind));
    for group in all.chunk_by(|left, right| left.kind == right.kind) {
        text.push(cat!("  ", group[0].kind, ":\n"));
        for one in group {
            let chain = list::join_with(one.chain.iter().map(|link| &link.value), " -> ");
            let through = if chain.is_empty() { "" } else { ", through " };
            text.push(cat!("    ", one.text, "  <- ", evaluation.describe_source(one), through, chain, "\n"));
        }
    }
    text
}

fn one_flag(evaluation: &Evaluation, target: &TargetSummary, flag: &[u8]) -> Value {
    let all = evaluation.contributions(target);
    let is_exact = all.iter().any(|one| one.text == flag);
    let mut text = Value::EMPTY;
    for one in all.iter().filter(|one| if is_exact { one.text == flag } else { one.text.contains_str(flag) }) {
        text.push(cat!(
            target.name,
            " has the ",
            one.kind,
            " ",
            one.text,
            "\n  from ",
            evaluation.describe_source(one),
            "\n"
        ));
        let users = [&target.name].into_iter().chain(one.chain.iter().map(|link| &link.value));
        for (user, link) in users.zip(&one.chain) {
            let place = evaluation.describe_origin(&link.origin).map(|place| cat!(" at ", place)).unwrap_or_default();
            text.push(cat!("  ", user, " links ", link.value, place, "\n"));
        }
    }
    let is_passed = |one: &generator::CompileCommand| model::shell::split(&one.command).iter().any(|word| word == flag);
    match text.is_empty().then(|| evaluation.compile_commands(std::slice::from_ref(target)).into_iter().find(is_passed))
    {
        None => text,
        Some(None) => cat!(target.name, " has no flag or library with ", flag, " in it.\n"),
        Some(Some(one)) => cat!(
            flag,
            " is passed for ",
            one.source,
            ". It comes from a property of that source, or from one of ",
            target.name,
            " such as its standard or POSITION_INDEPENDENT_CODE.\n"
        ),
    }
}

fn package(evaluation: &Evaluation) -> Value {
    let mut text = Value::EMPTY;
    for Search { origin, module, rejected, chosen, is_found } in &evaluation.searches {
        let place = evaluation.describe_origin(origin).unwrap_or_default();
        text.push(cat!("  ", place, if *is_found { ": found\n" } else { ": not found\n" }));
        module.iter().for_each(|file| text.push(cat!("    runs the module ", path::name(file), "\n")));
        for (file, objection) in rejected {
            text.push(cat!(
                "    ",
                file,
                ": ",
                objection.as_ref().map_or("not there".into(), |why| cat!("rejected, ", why)),
                "\n"
            ));
        }
        chosen.iter().for_each(|file| text.push(cat!("    ", file, ": chosen\n")));
    }
    let accounts = evaluation
        .findings
        .iter()
        .map(|finding| &finding.diagnostic)
        .filter(|account| account.severity == Severity::Log);
    let is_of_item =
        |account: &&model::Diagnostic| account.text.starts_with(b"find_") && !account.text.starts_with(b"find_package");
    for line in accounts.filter(is_of_item).flat_map(|account| account.text.lines()).filter(|line| !line.is_empty()) {
        text.push(cat!("    ", line, "\n"));
    }
    text
}
