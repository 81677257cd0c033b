//! What a name means at its line.

use std::fmt::Write;

use engine::analysis::{Sample, TargetSummary};
use interpreter::Defined;
use model::{Value, list};
use parser::Command;
use serde_json::{Value as Json, json};

use super::subject::{Named, View};

const MOST_FLAGS: usize = 60;

/// A fenced block that no text can break out of.
fn block(text: impl std::fmt::Display) -> String {
    let text = text.to_string();
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    format!("{0}text\n{text}\n{0}\n", "`".repeat(longest.max(2) + 1))
}

fn shown(sample: &Sample) -> String {
    match (&sample.value, sample.is_guessed) {
        (_, true) => {
            "Unknown: it depends on a check or a program that has not been run. Configure the project to see it.\n"
                .into()
        }
        (None, _) => "Not set.\n".into(),
        (Some(value), _) if value.is_empty() => "Empty.\n".into(),
        (Some(value), _) => block(value),
    }
}

pub fn signature(defined: &Defined) -> String {
    format!("{}({})", defined.name, list::join_with(&defined.parameters, " "))
}

impl View<'_> {
    pub fn hover(&self, offset: usize) -> Option<Json> {
        let mention = self.mention(offset)?;
        let text = match &mention.named {
            Named::Command(name) => self.command_help(name)?,
            Named::Variable(name) => self.variable(name, mention.command),
            Named::Target(target) => self.target(target),
            Named::Expression(text) => self.expression(text, mention.command),
            Named::File(file) => block(file),
            Named::Module(name) => self
                .evaluation
                .module_names(&self.document.path)
                .contains(name)
                .then(|| format!("`{name}` is built into rmake."))?,
        };
        Some(json!({ "contents": { "kind": "markdown", "value": text }, "range": self.document.range(mention.range) }))
    }

    pub fn defined(&self, name: &Value) -> Option<&Defined> {
        self.evaluation.defined.iter().rfind(|defined| defined.name.eq_ignore_ascii_case(name))
    }

    pub fn command_help(&self, name: &Value) -> Option<String> {
        if let Some(defined) = self.defined(name) {
            let comments = self.with_document(&defined.place.file, |document| {
                let above =
                    document.text.lines().take((defined.place.line as usize).saturating_sub(1)).collect::<Vec<_>>();
                let comments =
                    above.iter().rev().map_while(|line| line.trim_start().strip_prefix('#')).collect::<Vec<_>>();
                comments.into_iter().rev().collect::<Vec<_>>().join("\n")
            });
            let kind = if defined.is_macro { "macro" } else { "function" };
            return Some(block(format!("{kind} {}\n{}", signature(defined), comments.unwrap_or_default()).trim_end()));
        }
        let flow = engine::manual::FLOW_CONTROL.iter().find(|(names, _)| names.split(' ').any(|own| name == own));
        let builtin = || {
            let builtin = self.evaluation.builtins.iter().find(|builtin| name == builtin.name)?;
            let keywords = builtin.keywords().iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
            Some(format!(
                "{}{}{keywords}",
                builtin.help.trim(),
                if keywords.is_empty() { "" } else { "\n\nKeywords: " }
            ))
        };
        flow.map(|(_, help)| help.to_string()).or_else(builtin).map(|help| format!("**{name}**\n\n{help}"))
    }

    fn variable(&self, name: &Value, command: &Command) -> String {
        let (file, mut text) = (&self.document.path, format!("**{name}**\n\n"));
        let samples = self.evaluation.samples(file, command.line, name);
        for (is_written, label) in [(false, "Here"), (true, "After this command")] {
            let mut values: Vec<String> =
                samples.iter().filter(|sample| sample.is_written == is_written).map(shown).collect();
            values.dedup();
            let turns = if values.len() > 1 { ", on different runs of the line" } else { "" };
            let _ = (!values.is_empty()).then(|| write!(text, "{label}{turns}:\n{}\n", values.concat()));
        }
        if samples.is_empty() {
            let last = self.evaluation.final_value(file, name);
            let _ = write!(
                text,
                "It is not used when this line runs, or the line does not run. At the end of the directory:\n{}\n",
                shown(&last)
            );
        }
        if let Some(entry) = self.evaluation.model.cache_entry(name).filter(|entry| !entry.help.is_empty()) {
            let _ = write!(text, "Cache entry ({}): {}", entry.kind.name(), entry.help);
        }
        text
    }

    fn target(&self, target: &TargetSummary) -> String {
        let imported = if target.is_imported { "imported " } else { "" };
        let place = self.evaluation.describe_origin(&target.origin).unwrap_or_default();
        let mut text = format!("**{}**: {imported}{}, from {place}\n\n", target.name, target.kind.name());
        let all = self.evaluation.contributions(target);
        for kind in all.iter().map(|one| one.kind).collect::<model::OrderedSet<_>>() {
            let flags: model::OrderedSet<&Value> =
                all.iter().filter(|one| one.kind == kind).map(|one| &one.text).collect();
            let more = if flags.len() > MOST_FLAGS { " ..." } else { "" };
            let _ = write!(
                text,
                "{kind}:\n{}",
                block(format!("{}{more}", list::join_with(flags.iter().take(MOST_FLAGS), " ")))
            );
        }
        let offered =
            self.evaluation.model.find_target(self.evaluation.directory_of(&self.document.path), &target.name);
        let properties = offered.into_iter().flat_map(|id| self.evaluation.model[id].properties.iter());
        for (name, value) in properties.filter(|(name, _)| {
            !target.kind.compiles() && name.starts_with(b"INTERFACE_") || target.is_imported && name.starts_with(b"I")
        }) {
            let _ = write!(text, "{name}:\n{}", block(value));
        }
        text
    }

    /// An expression is evaluated for the target that its command starts with, if there is one.
    fn expression(&self, expression: &Value, command: &Command) -> String {
        let (evaluation, file) = (self.evaluation, &self.document.path);
        let target = self
            .document
            .words_of(command)
            .take(2)
            .find_map(|word| evaluation.target(evaluation.expand(file, command.line, word)));
        let whose = target.as_ref().map(|target| format!(" for {}", target.name)).unwrap_or_default();
        match evaluation.expression(file, target.as_ref(), expression) {
            Ok(value) if value.is_empty() => format!("{}gives nothing{whose}.", block(expression)),
            Ok(value) => format!("{}gives{whose}:\n{}", block(expression), block(value)),
            Err(problem) => block(problem),
        }
    }
}
