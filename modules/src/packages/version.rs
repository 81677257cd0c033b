//! Where a package states its version.

use interpreter::prelude::*;

use super::package::{Package, Text};
use crate::support::{capture, found, remembered_output, words};

pub enum Version {
    /// Headers to try, and the macros whose values are the components. A single macro may hold them all.
    Macros(Text, Text),
    /// Headers to try, and a pattern whose first group is the version.
    Pattern(Text, Text),
    /// A variable that holds a program, its arguments, and a pattern for what it prints.
    Output(Text, Text, Text),
    Variable(Text),
}

impl Version {
    pub fn read(&self, cx: &mut Context, package: &Package) -> Option<Value> {
        let headers = |cx: &Context, files: Text| -> Vec<Vec<u8>> {
            files.split(' ').filter_map(|file| cx.host.read(&package.expand(cx, file)).ok()).collect()
        };
        match *self {
            Version::Macros(files, names) => headers(cx, files).iter().find_map(|header| {
                let parts: Option<Vec<Value>> = names.split(' ').map(|name| macro_value(header, name)).collect();
                Some(list::join_with(parts?, "."))
            }),
            Version::Pattern(files, pattern) => {
                headers(cx, files).iter().find_map(|header| Some(capture(cx, pattern, header)?.swap_remove(0)))
            }
            Version::Output(program, arguments, pattern) => {
                let command = words![found(cx, package.variable(program))?, arguments.split(' ').collect::<Vec<_>>()];
                let output = remembered_output(cx, command)?;
                Some(capture(cx, pattern, &output)?.swap_remove(0))
            }
            Version::Variable(name) => cx.non_empty(package.variable(name)),
        }
    }
}

/// The number or the version, in quotes or parentheses or bare, that a header defines a macro as.
pub fn macro_value(header: &[u8], name: &str) -> Option<Value> {
    header.find_iter(name).find_map(|at| {
        let start = header[..at].rfind_byte(b'\n').map_or(0, |end| end + 1);
        let mut words =
            header[start..].lines().next()?.trim_ascii_start().strip_prefix(b"#")?.fields_with(char::is_whitespace);
        let value = (words.next()? == b"define" && words.next()? == name.as_bytes()).then(|| words.next())??;
        let value = value.trim_start_with(|character| matches!(character, '"' | '('));
        let length = value.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
        (length > 0).then(|| Value::new(value[..length].trim_end_with(|character| character == '.')))
    })
}
