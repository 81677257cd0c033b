//! `file(GENERATE)`: records what the generator is to write.

use interpreter::prelude::*;
use model::GeneratedFile;

use super::permissions;
use crate::script::configure::newline;
use crate::script::forms::require_values;

#[derive(Arguments)]
#[arguments(unknown = "Unknown argument to GENERATE subcommand.")]
pub struct Generate {
    output: Option<Value>,
    /// The first of them counts.
    #[keyword("INPUT", "CONTENT")]
    sources: Vec<(&'static str, Vec<Value>)>,
    condition: Option<Value>,
    target: Option<Value>,
    no_source_permissions: bool,
    use_source_permissions: bool,
    file_permissions: Option<Vec<Value>>,
    newline_style: Option<Value>,
    #[missing]
    missing: Vec<Value>,
}

impl Command for Generate {
    fn run(mut self, cx: &mut Context) -> Result {
        self.missing
            .extend(self.file_permissions.as_ref().is_some_and(Vec::is_empty).then(|| "FILE_PERMISSIONS".into()));
        self.missing
            .extend(self.sources.iter().filter(|(_, values)| values.is_empty()).map(|(keyword, _)| (*keyword).into()));
        require_values(&self.missing)?;
        if self.sources.iter().any(|(_, values)| values.len() > 1) {
            return Err(Error::usage(Self::WORDING.unknown));
        }
        let output = self.output.ok_or_else(|| Error::usage("GENERATE requires OUTPUT as first option."))?;
        let (keyword, values) =
            self.sources.first().ok_or_else(|| Error::usage("GENERATE requires INPUT or CONTENT option."))?;
        let (input_is_content, input) = (*keyword == "CONTENT", values[0].clone());
        for (keyword, value) in [("CONDITION", &self.condition), ("TARGET", &self.target)] {
            if value.as_ref().is_some_and(|value| value.is_empty()) {
                return Err(Error::usage(cat!(keyword, " of sub-command GENERATE must not be empty if specified.")));
            }
        }
        let newline = newline(self.newline_style.as_ref(), "GENERATE ")?;
        let (no_source, use_source) = (self.no_source_permissions, self.use_source_permissions);
        let permissions =
            permissions::choose(no_source, use_source, self.file_permissions.as_deref()).map_err(|problem| {
                let in_order =
                    problem.replace("USE_SOURCE_PERMISSIONS and NO_SOURCE", "NO_SOURCE_PERMISSIONS and USE_SOURCE");
                let in_order = in_order.replace("FILE_PERMISSIONS and NO_SOURCE_", "NO_SOURCE_PERMISSIONS and FILE_");
                Error::usage(in_order.replace("FILE_PERMISSIONS and USE_SOURCE_", "USE_SOURCE_PERMISSIONS and FILE_"))
            })?;
        if use_source && input_is_content {
            return Err(Error::usage("given USE_SOURCE_PERMISSIONS without a file INPUT."));
        }
        let (condition, target, policies, origin) = (self.condition, self.target, *cx.policies(), cx.backtrace());
        let file = GeneratedFile {
            output,
            input,
            input_is_content,
            condition,
            target,
            permissions,
            newline,
            policies,
            origin,
        };
        cx.directory_mut().generated_files.push(file);
        Ok(())
    }
}
