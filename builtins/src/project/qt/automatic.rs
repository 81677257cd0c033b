//! Adds the commands and targets behind `AUTOMOC`, `AUTOUIC` and `AUTORCC`, once the project is complete.

use generator::qt::{Layout, Survey, VERSION_PROPERTY, folder_for, role_of, survey};
use interpreter::prelude::*;
use model::{Category, CustomCommand, Diagnostic, Policy, PolicyStatus, Target, TargetId, TargetKind, Traced};

use super::resources::listed_names;
use crate::project::custom_commands::add_custom_rule;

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

    /// The generated headers and sources that moc and uic read. Old policies keep files from them, with a warning.
    fn generated_inputs(&mut self) -> Vec<Value> {
        let is_read =
            |file: &&Value| role_of(file).is_some() && !(self.skips(file, "AUTOMOC") && self.skips(file, "AUTOUIC"));
        let generated: Vec<_> = self.survey.generated.iter().filter(is_read).cloned().collect();
        let late: Vec<_> =
            self.survey.files.iter().filter(is_read).filter(|file| file.ends_with(b".hh")).cloned().collect();
        let policies = self.cx.directory().policies;
        for (policy, kind, files) in [(71, "GENERATED source", &generated), (100, "header", &late)] {
            if policies.is_unset(policy) && !files.is_empty() {
                let listed = list::join_with(files.iter().map(|file| cat!("  \"", file, "\"\n")), "");
                let lead = cat!("\nFor compatibility, CMake is excluding the ", kind, " file(s):\n");
                let advice =
                    "from processing by AUTOMOC and AUTOUIC.  Set the policy to NEW, or set SKIP_AUTOGEN on the files.";
                self.warn(Category::Policy, cat!(Policy(policy).warning(), lead, listed, advice));
            }
        }
        if policies.is_new(71) { generated } else { Vec::new() }
    }

    /// The headers that uic may make. Sources include one by its name, or by its path from the source directory.
    fn form_headers(&self) -> Vec<Value> {
        let (base, mut headers) = (&self.cx.directory().source_dir, model::OrderedSet::default());
        let known =
            self.cx.directory().targets.iter().flat_map(|&id| self.cx.model[id].properties.value("SOURCES").elements());
        for form in self.survey.files.iter().cloned().chain(known).filter(|file| file.ends_with(b".ui")) {
            let (form, name) = (path::absolute(&form, base), cat!("ui_", path::stem(&form), ".h"));
            let below = path::within(path::parent(&form), base).map(|below| path::join(below, &name));
            let names = [name]
                .into_iter()
                .chain(below)
                .filter(|_| !self.skips(&form, "AUTOUIC") && !text::has_expression(&form));
            headers.extend(names.map(|name| path::join(&self.layout.includes, name)));
        }
        headers.into_iter().collect()
    }

    fn add_moc_and_uic(&mut self, moc: Option<Value>, uic: Option<Value>) {
        let (directory, origin) = (self.origin.directory, self.origin.origin.clone());
        let [name, prerequisites] =
            ["_autogen", "_autogen_timestamp_deps"].map(|suffix| cat!(self.origin.name, suffix));
        let is_target = |name: &Value| self.cx.model.find_target(directory, name).is_some();
        let (mut before, mut files): (Vec<_>, Vec<_>) =
            self.origin.properties.value("AUTOGEN_TARGET_DEPENDS").elements().partition(is_target);
        if self.origin.properties.is_on("AUTOGEN_ORIGIN_DEPENDS") {
            let named =
                self.origin.dependencies.iter().map(|dependency| &dependency.value).filter(|other| **other != name);
            before.extend(named.chain(&self.survey.libraries).cloned());
        }
        files.extend(self.generated_inputs());
        files.extend(self.survey.generated.iter().filter(|file| file.ends_with(b".ui")).cloned());
        let depending = |depends| CustomCommand { depends, origin: origin.clone(), ..CustomCommand::default() };
        self.add_target(&prerequisites, directory, depending(files), before);

        let Layout { stamp, compilation, includes, settings, depfile, directory: folder, .. } = &self.layout;
        let tools =
            list::join_with([moc.as_ref().map(|_| "MOC"), uic.as_ref().map(|_| "UIC")].into_iter().flatten(), " and ");
        let words = ["cmake_autogen".into(), settings.clone()]
            .into_iter()
            .chain([&moc, &uic].map(|tool| tool.clone().unwrap_or("-".into())));
        let outputs = [stamp].into_iter().chain(moc.as_ref().map(|_| compilation)).cloned().collect();
        let comment = cat!("Automatic ", tools, " for target ", self.origin.name);
        let mut command = self.command(words.collect(), outputs, depfile.clone(), comment);
        command.depends = [&moc, &uic].into_iter().flatten().chain([settings, &prerequisites]).cloned().collect();
        let last = CustomCommand {
            byproducts: uic.iter().flat_map(|_| self.form_headers()).collect(),
            ..depending(vec![stamp.clone()])
        };
        let (compilation, target) = (compilation.clone(), &mut self.cx.model[self.id]);
        let wanted = target.properties.get("AUTOGEN_USE_SYSTEM_INCLUDE").map(|wanted| text::is_on(wanted));
        if wanted.unwrap_or(target.policies.is_new(151)) {
            target.properties.append("INCLUDE_DIRECTORIES", includes, &origin);
            target.system_includes.push(includes.clone());
        } else {
            target.properties.prepend("INCLUDE_DIRECTORIES", includes, &origin);
        }
        if target.properties.non_empty("AUTOGEN_BUILD_DIR").is_none() && self.layout.suffix.is_empty() {
            target.properties.append("ADDITIONAL_CLEAN_FILES", folder, &origin);
        }
        target.properties.set(VERSION_PROPERTY, &self.version);
        if moc.is_some() {
            target.properties.prepend("SOURCES", &compilation, &origin);
            self.describe("AUTOMOC", &compilation, &[]);
        }
        add_custom_rule(self.cx, command);
        self.add_target(&name, directory, last, vec![prerequisites]);
        self.add_to_global_targets("AUTOGEN", &name);
        self.add_dependencies(self.id, vec![name]);
    }

    fn add_resources(&mut self, rcc: &Value) {
        let is_resource =
            |file: &&Value| path::extension(file).eq_ignore_ascii_case(b".qrc") && !self.skips(file, "AUTORCC");
        let files: Vec<_> = self.survey.files.iter().filter(is_resource).cloned().collect();
        let mut outputs = Vec::new();
        for file in &files {
            let (stem, folder) = (path::stem(file), folder_for(&self.cx.model, &self.origin, file));
            let output = cat!(self.layout.directory, "/", folder, "/qrc_", stem, ".cpp");
            let is_unique = files.iter().filter(|other| path::stem(other) == stem).count() == 1;
            let name = cat!(stem.replace("-", "_"), if is_unique { Value::EMPTY } else { cat!("_", folder) });
            let mut words =
                vec!["cmake_autorcc".into(), rcc.clone(), file.clone(), output.clone(), "-name".into(), name];
            let own = self.cx.directory().source(file).map(|source| &source.properties);
            words.extend(
                [&self.origin.properties]
                    .into_iter()
                    .chain(own)
                    .flat_map(|owner| owner.value("AUTORCC_OPTIONS").elements()),
            );
            let shown = path::within(file, &self.cx.directory().source_dir).unwrap_or(file);
            let mut command =
                self.command(words, vec![output.clone()], cat!(output, ".d"), cat!("Automatic RCC for ", shown));
            command.depends = vec![file.clone(), rcc.clone()];
            // A resource that the build makes must be known before rcc runs.
            if !self.survey.generated.contains(file) {
                let names = listed_names(&self.cx.host.read(file).unwrap_or_default());
                let listed = names.iter().map(|name| path::absolute(name, path::parent(file)));
                command.depends.extend(listed.filter(|resource| self.cx.model.generated.contains(resource)));
                self.cx.directory_mut().inputs.insert(file.clone());
            }
            add_custom_rule(self.cx, command);
            self.describe("AUTORCC", &output, &[("SKIP_UNITY_BUILD_INCLUSION", "ON")]);
            self.cx.model[self.id].properties.append("SOURCES", &output, &self.origin.origin);
            outputs.push(output);
        }
        if !outputs.is_empty() && text::is_on(self.variable("CMAKE_GLOBAL_AUTORCC_TARGET")) {
            let (name, origin) = (cat!(self.origin.name, "_arcc"), self.origin.origin.clone());
            self.add_target(
                &name,
                self.origin.directory,
                CustomCommand { depends: outputs, origin, ..Default::default() },
                Vec::new(),
            );
            self.add_to_global_targets("AUTORCC", &name);
        }
    }
}
