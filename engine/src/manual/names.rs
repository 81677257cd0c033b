//! The names of the properties and variables that CMake documents.

use model::{ByteSlice, Value};

/// One to a line, as `--help-property-list` prints them: a name of several kinds of property stands once for each.
pub const PROPERTIES: &str = include_str!("properties.txt");
pub const VARIABLES: &str = include_str!("variables.txt");

/// The names of a list as a project would write them. Those with other placeholders than these two are left out.
pub fn spelled_out(list: &'static str, languages: &[Value]) -> Vec<Value> {
    let configurations = ["DEBUG", "RELEASE", "RELWITHDEBINFO", "MINSIZEREL"].map(Value::constant);
    let mut names: Vec<Value> = list.lines().map(Value::constant).collect();
    for (placeholder, choices) in [("<LANG>", languages), ("<CONFIG>", &configurations)] {
        let general: Vec<Value> = names.extract_if(.., |name| name.contains_str(placeholder)).collect();
        names.extend(general.iter().flat_map(|name| choices.iter().map(|one| name.replace(placeholder, one).into())));
    }
    names.retain(|name| !name.contains(&b'<'));
    names
}
