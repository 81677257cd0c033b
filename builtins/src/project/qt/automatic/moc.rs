//! The step that runs moc and uic.

use generator::qt::{Layout, VERSION_PROPERTY, role_of};
use interpreter::prelude::*;
use model::{Category, CustomCommand, Policy};

use super::Steps;
use crate::project::add_custom_rule;

impl Steps<'_> {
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

    pub(super) fn add_moc_and_uic(&mut self, moc: Option<Value>, uic: Option<Value>) {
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
}
