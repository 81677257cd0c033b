//! Adds the commands and targets behind `AUTOMOC`, `AUTOUIC` and `AUTORCC`, once the project is complete.

mod moc;
mod rcc;

use generator::qt::{Layout, Survey, survey};
use interpreter::prelude::*;
use model::{Category, CustomCommand, Diagnostic, Policy, PolicyStatus, Target, TargetId, TargetKind, Traced};

const TOOLS: [(&str, &str); 3] = [("AUTOMOC", "moc"), ("AUTOUIC", "uic"), ("AUTORCC", "rcc")];

pub fn add_qt_steps(cx: &mut Context) {
    let asks = |target: &Target| {
        target.kind.compiles()
            && !target.imported
            && TOOLS.iter().any(|(property, _)| target.properties.is_on(property))
    };
    let targets: Vec<_> = cx.model.target_ids().filter(|&id| asks(&cx.model[id])).collect();
    if targets.is_empty() {
        return;
    }
    let (surveys, current) =
        (survey(&cx.model, &*cx.host, &crate::ExpressionCommands::new(cx), &targets), cx.directory_id);
    for (id, survey) in targets.into_iter().zip(surveys) {
        let origin = cx.model[id].clone();
        cx.directory_id = origin.directory;
        let version = qt_version(cx, &survey);
        let layout = Layout::new(&cx.model, &origin, &version, b"$<CONFIG>");
        Steps { cx, id, origin, survey, version, layout }.add();
    }
    cx.directory_id = current;
}

/// The version of the Qt that a target links, or else of one that its directory has found. Empty if there is none.
fn qt_version(cx: &Context, survey: &Survey) -> Value {
    let setting = |name: Value| cx.model.variable(cx.directory_id, &name).or(cx.directory().properties.get(&name));
    let version =
        |prefix: &str| Some([setting(cat!(prefix, "_VERSION_MAJOR"))?, setting(cat!(prefix, "_VERSION_MINOR"))?]);
    let is_linked = |[major, _]: &[&Value; 2]| survey.major_version.as_ref().is_none_or(|linked| linked == *major);
    let found = ["QT", "Qt6Core", "Qt5Core"].into_iter().filter_map(version).find(is_linked);
    found.map(|parts| list::join_with(parts, ".")).or(survey.major_version.clone()).unwrap_or_default()
}

/// The steps of one target, whose directory is the current one.
struct Steps<'a> {
    cx: &'a mut Context,
    id: TargetId,
    /// The target as the project left it.
    origin: Target,
    survey: Survey,
    version: Value,
    layout: Layout,
}

impl Steps<'_> {
    fn add(mut self) {
        let [moc, uic, rcc] = TOOLS.map(|(property, name)| self.program(property, name));
        let lacking = TOOLS
            .iter()
            .zip([&moc, &uic, &rcc])
            .filter(|((name, _), found)| self.origin.properties.is_on(name) && found.is_none());
        let mut lacking: Vec<_> = lacking.map(|((property, _), _)| *property).collect();
        if let Some(last) = lacking.pop().filter(|_| self.version.is_empty()) {
            let names = cat!(lacking.join(", "), if lacking.is_empty() { "" } else { " and " }, last);
            let component = if self.origin.properties.is_on("AUTOUIC") { "Widgets" } else { "Core" };
            let advice = cat!(
                " disabled.  Consider adding:\n  find_package(Qt<QTVERSION> COMPONENTS ",
                component,
                ")\nto your CMakeLists.txt file."
            );
            self.warn(
                Category::Author,
                cat!("AUTOGEN: No valid Qt version found for target ", self.origin.name, ".  ", names, advice),
            );
        }
        if moc.is_some() && text::is_on(self.variable("CMAKE_AUTOMOC_RELAXED_MODE")) {
            let text = "AUTOMOC: CMAKE_AUTOMOC_RELAXED_MODE is deprecated an will be removed in the future.  Consider \
                        disabling it and converting the target ";
            self.warn(Category::Author, cat!(text, self.origin.name, " to regular mode."));
        }
        if moc.is_some() || uic.is_some() {
            self.add_moc_and_uic(moc, uic);
        }
        if let Some(rcc) = rcc {
            self.add_resources(&rcc);
        }
    }

    fn warn(&mut self, category: Category, text: Value) {
        let file = path::join(&self.cx.directory().source_dir, "CMakeLists.txt");
        let origin = model::Backtrace::NONE.then(model::Location { file, ..Default::default() });
        self.cx.report(Diagnostic::in_category(category, &origin, text));
    }

    fn variable(&self, name: impl AsRef<[u8]>) -> &Value {
        self.cx.model.variable(self.origin.directory, name).unwrap_or(Value::empty())
    }

    /// The program of a tool that the target uses.
    fn program(&mut self, property: &str, name: &str) -> Option<Value> {
        self.origin.properties.is_on(property).then_some(())?;
        if let Some(program) = self.origin.properties.non_empty(cat!(property, "_EXECUTABLE")) {
            return Some(program.clone());
        }
        let target = cat!("Qt", self.version.split_str(".").next().filter(|major| !major.is_empty())?, "::", name);
        if self.cx.model.find_target(self.origin.directory, &target).is_none() {
            let text = cat!(
                property,
                " for target ",
                self.origin.name,
                ": Could not find ",
                name,
                " executable target ",
                target
            );
            // uic comes with the widgets, and projects that have none still turn it on.
            if name != "uic" {
                self.cx.report(Diagnostic::error(&self.origin.origin, text));
            }
            return None;
        }
        Some(cat!("$<TARGET_FILE:", target, ">"))
    }

    fn has(&self, file: &Value, property: &str) -> bool {
        self.cx.directory().source(file).is_some_and(|source| source.properties.is_on(property))
    }

    fn skips(&self, file: &Value, tool: &str) -> bool {
        !self.origin.properties.is_on(tool) || self.has(file, "SKIP_AUTOGEN") || self.has(file, &format!("SKIP_{tool}"))
    }

    fn command(&self, words: Vec<Value>, outputs: Vec<Value>, depfile: Value, comment: Value) -> CustomCommand {
        let mut policies = self.origin.policies;
        policies.set(Policy(116), PolicyStatus::New);
        CustomCommand {
            lines: vec![[vec![self.variable("CMAKE_COMMAND").clone(), "-E".into()], words].concat()],
            outputs,
            depfile: Some(depfile),
            comment: Some(comment),
            verbatim: true,
            policies,
            origin: self.origin.origin.clone(),
            ..CustomCommand::default()
        }
    }

    /// Adds a custom target, or adds to it, that `all` does not build by itself.
    fn add_target(&mut self, name: &Value, directory: model::DirectoryId, command: CustomCommand, after: Vec<Value>) {
        let id = self.cx.model.find_target(directory, name).unwrap_or_else(|| {
            let mut target =
                Target { name: name.clone(), kind: TargetKind::Utility, directory, global: true, ..Target::default() };
            (target.policies, target.origin) = (self.origin.policies, self.origin.origin.clone());
            target.properties.set("EXCLUDE_FROM_ALL", "TRUE");
            let folders =
                ["AUTOMOC_TARGETS_FOLDER", "AUTOGEN_TARGETS_FOLDER"].map(|name| self.cx.model.properties.get(name));
            let folder = folders.into_iter().flatten().chain(self.origin.properties.get("FOLDER")).next();
            folder.into_iter().for_each(|folder| target.properties.set("FOLDER", folder));
            target.command = Some(Box::new(command));
            self.cx.model.add_target(target)
        });
        self.add_dependencies(id, after);
    }

    fn add_dependencies(&mut self, id: TargetId, names: Vec<Value>) {
        let traced = names.into_iter().map(|value| Traced { value, origin: self.origin.origin.clone() });
        self.cx.model[id].dependencies.extend(traced);
    }

    /// Makes the target of `CMAKE_GLOBAL_<tool>_TARGET` in each directory from this one up build `member`.
    fn add_to_global_targets(&mut self, tool: &str, member: &Value) {
        let variable = format!("CMAKE_GLOBAL_{tool}_TARGET");
        let (model, mut names) = (&self.cx.model, model::OrderedMap::default());
        for directory in model.ancestry(self.origin.directory) {
            if model.variable(directory, &variable).is_some_and(|wanted| text::is_on(wanted)) {
                let name = model.variable(directory, cat!(variable, "_NAME")).filter(|name| !name.is_empty());
                names.insert(name.cloned().unwrap_or_else(|| tool.to_lowercase().into()), directory);
            }
        }
        for (name, directory) in names {
            self.add_target(&name, directory, CustomCommand::default(), vec![member.clone()]);
        }
    }

    /// Marks a source that a Qt step makes.
    fn describe(&mut self, tool: &str, source: &Value, properties: &[(&str, &str)]) {
        let configurations: Vec<_> =
            self.variable("CMAKE_CONFIGURATION_TYPES").elements().chain([Value::EMPTY]).collect();
        let files: model::OrderedSet<Value> =
            configurations.iter().map(|name| source.replace("$<CONFIG>", name).into()).collect();
        let group = [tool, "AUTOGEN"]
            .into_iter()
            .find_map(|kind| self.cx.model.properties.non_empty(cat!(kind, "_SOURCE_GROUP")));
        if let Some(name) = group.map(|name| name.replace("/", "\\").into()) {
            self.cx.directory_mut().source_groups.push(model::SourceGroup {
                name,
                pattern: None,
                files: files.clone(),
            });
        }
        for file in files {
            let own = &mut self.cx.directory_mut().source_mut(&file).properties;
            let always = [("SKIP_AUTOGEN", "1"), ("SKIP_LINTING", "1"), ("CXX_SCAN_FOR_MODULES", "0")];
            always.iter().chain(properties).for_each(|&(name, value)| own.set(name, value));
        }
    }
}
