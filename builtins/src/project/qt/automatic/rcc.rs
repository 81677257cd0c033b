//! The steps that compile Qt's resource files.

use generator::qt::folder_for;
use interpreter::prelude::*;
use model::CustomCommand;

use super::Steps;
use crate::project::add_custom_rule;

const ENTITIES: [(&str, &str); 5] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];

impl Steps<'_> {
    pub(super) fn add_resources(&mut self, rcc: &Value) {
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

/// The names in the `<file>` elements. rcc itself reports what else is wrong, and lists what it has read.
fn listed_names(content: &[u8]) -> Vec<Value> {
    let mut pieces = content.split_str("<!--");
    let first = pieces.next().unwrap_or_default();
    let uncommented = [first].into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once_str("-->")?.1)));
    let elements = uncommented.flat_map(|piece| piece.split_str("<file").skip(1));
    let names = elements.filter_map(|element| Some(element.split_once_str(">")?.1.split_once_str("</file")?.0));
    let decoded =
        |name: &[u8]| ENTITIES.iter().fold(name.to_vec(), |name, (entity, letter)| name.replace(entity, letter));
    names.map(|name| decoded(name.trim_ascii()).into()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_hide_files_and_entities_are_letters() {
        let content = b"<RCC><file alias='x'>a&amp;b.png</file><!-- <file>no</file> -->\r\n<file>c/d</file></RCC>";
        assert_eq!(super::listed_names(content), ["a&b.png", "c/d"]);
    }
}
