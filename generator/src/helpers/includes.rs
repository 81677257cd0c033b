//! Finds the files that a custom command's `IMPLICIT_DEPENDS` include.

use interpreter::Host;
use model::{ByteSlice, OrderedSet, Value, path};

use super::{Outcome, update};
use crate::write::make;

/// The name in a line that includes a file, and whether it is in quotes. Conditions are not evaluated.
fn included(line: &[u8]) -> Option<(&[u8], bool)> {
    let line = line.trim_ascii_start();
    let directive = line.strip_prefix(b"#").or(line.strip_prefix(b"%"))?.trim_ascii_start();
    match directive.strip_prefix(b"include").or(directive.strip_prefix(b"import"))?.trim_ascii_start() {
        [b'"', rest @ ..] => Some((rest.split_once_str("\"")?.0, true)),
        [b'<', rest @ ..] => Some((rest.split_once_str(">")?.0, false)),
        _ => None,
    }
}

/// `-E cmake_scan_includes <output> <depfile> <file>... -- <directory>...`, with full paths for the last two.
pub fn run(host: &dyn Host, words: &[Value]) -> Outcome {
    let [output, depfile, rest @ ..] = words else { return Err("Too few arguments.".into()) };
    let mut lists = rest.splitn(2, |word| word == "--");
    let mut files: OrderedSet<Value> = lists.next().unwrap_or_default().iter().cloned().collect();
    let (directories, mut next) = (lists.next().unwrap_or_default(), 0);
    while let Some(file) = files.get_index(next).cloned() {
        let content = host.read(&file).unwrap_or_default();
        for (name, is_quoted) in content.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&content).lines().filter_map(included)
        {
            let places = is_quoted.then(|| path::parent(&file)).into_iter().chain(directories.iter().map(Value::bytes));
            files.extend(places.map(|place| path::absolute(name, place)).find(|found| host.is_file(found)));
        }
        next += 1;
    }
    update(host, depfile, &make::depfile(output, files.into_iter())).map(drop)
}
