//! What a person is told beside a diagnostic: its line of source, and its likely cause.

use model::{ByteSlice, Diagnostic, Location, Severity, Value, cat, path};
use parser::Quoting;

use crate::Context;

/// Where installed packages keep a folder of their name.
const PACKAGE_FOLDERS: [&str; 4] = ["/usr/lib/cmake", "/usr/lib64/cmake", "/usr/share/cmake", "/usr/local/lib/cmake"];

/// The name that is most likely meant, if any is close enough to be a slip.
pub fn nearest(wanted: &[u8], names: impl IntoIterator<Item = Value>) -> Option<Value> {
    let text = wanted.to_str_lossy().to_lowercase();
    let others = names.into_iter().filter(|name| name != wanted && name.len().abs_diff(wanted.len()) < 4);
    let measured = others.map(|name| (strsim::osa_distance(&text, &name.to_string().to_lowercase()), name));
    measured.filter(|(distance, _)| *distance <= (wanted.len() / 4).clamp(1, 3)).min().map(|(_, name)| name)
}

/// The words between double quotes, and those on indented lines of their own.
fn named_in(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let apart = text.lines().filter_map(|line| line.strip_prefix(b"  ")).filter(|line| !line.contains(&b' '));
    apart.chain(text.split_str("\"").skip(1).step_by(2))
}

impl Context {
    /// The likely cause of a diagnostic that has just been raised.
    pub fn hint(&self, diagnostic: &Diagnostic) -> Option<Value> {
        let (text, place) = (&diagnostic.text, diagnostic.origin.as_ref()?.top()?);
        let near = if text.starts_with(b"Unknown CMake command") {
            nearest(named_in(text).next()?, self.command_names().into_iter().filter(|name| !name.starts_with(b"_")))
        } else if let Some((_, rest)) = text.split_once_str("configuration file provided by") {
            nearest(rest.split_str("\"").nth(1)?, self.package_names())
        } else if text.contains_str("target") {
            let known = || {
                self.model
                    .target_names
                    .keys()
                    .chain(self.model.directories.iter().flat_map(|it| it.local_targets.keys()))
            };
            named_in(text)
                .filter(|name| known().all(|known| known != name))
                .find_map(|name| nearest(name, known().cloned()))
        } else {
            None
        };
        let split = || {
            (diagnostic.severity == Severity::Error && text.contains_str("argument")).then(|| self.split_list(place))?
        };
        near.map(|name| cat!("did you mean \"", name, "\"?")).or_else(split)
    }

    fn package_names(&self) -> Vec<Value> {
        let listed = |folder: &[u8]| self.host.list(folder).unwrap_or_default().into_iter().map(|entry| entry.name);
        let modules =
            self.elements("CMAKE_MODULE_PATH").into_iter().chain([path::join(&self.value("CMAKE_ROOT"), "Modules")]);
        let found = |file: Value| Some(Value::new(file.strip_prefix(b"Find")?.strip_suffix(b".cmake")?));
        let own = self.elements("CMAKE_PREFIX_PATH").into_iter().map(|prefix| cat!(prefix, "/lib/cmake"));
        let multiarch = cat!("/usr/lib/", self.value("CMAKE_LIBRARY_ARCHITECTURE"), "/cmake");
        let folders = PACKAGE_FOLDERS.map(Value::from).into_iter().chain(own).chain([multiarch]);
        modules
            .flat_map(|folder| listed(&folder))
            .filter_map(found)
            .chain(folders.flat_map(|folder| listed(&folder)))
            .collect()
    }

    /// Advice on the first unquoted argument of a command that has become several.
    fn split_list(&self, place: &Location) -> Option<Value> {
        let source = self.host.read(&place.file).ok()?;
        let tree = parser::parse(&source);
        let command = tree.commands.iter().find(|command| command.line == place.line)?;
        let unquoted = tree.arguments_of(command).iter().filter(|argument| argument.quoting == Quoting::Unquoted);
        unquoted.map(|argument| argument.content.of(&source)).find_map(|written| {
            let names = written.split_str("${").skip(1).filter_map(|rest| Some(rest.split_once_str("}")?.0));
            let values = names.filter(|name| !name.starts_with(b"ARG")).map(|name| self.value(name));
            let list =
                [Value::new(written)].into_iter().chain(values).find(|value| value.elements().nth(1).is_some())?;
            let shown = if list.len() > 60 { cat!(list[..57], "...") } else { list };
            Some(cat!(
                "the list ",
                shown,
                " is split into several arguments here; to keep it as one, write \"",
                written,
                "\""
            ))
        })
    }

    /// The rendered diagnostic, with its line of source and its hint before the blank lines that end it.
    pub(crate) fn annotated(&self, diagnostic: &Diagnostic, rendered: &[u8]) -> Vec<u8> {
        let quote = |place: &Location| {
            let source = self.host.read(&place.file).ok()?;
            let line = source.lines().nth((place.line as usize).checked_sub(1)?)?;
            let line = model::secrets::without_passwords(line).to_string();
            let shown: String =
                line.chars().filter(|letter| *letter == '\t' || !letter.is_control()).take(200).collect();
            Some(cat!("\n  ", place.line, " | ", shown))
        };
        let line = diagnostic.origin.as_ref().and_then(|origin| quote(origin.top()?)).unwrap_or_default();
        let hint = self.hint(diagnostic).map(|hint| cat!("\n  hint: ", hint)).unwrap_or_default();
        let (text, end) = rendered.split_at(rendered.trim_ascii_end().len());
        cat!(text, if line.is_empty() && hint.is_empty() { "" } else { "\n" }, line, hint, end).to_vec()
    }
}
