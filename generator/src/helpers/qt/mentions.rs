//! What a C++ file says about moc and uic.

use model::{ByteSlice, Value, path};

#[derive(Debug, Default, PartialEq)]
pub struct Mentions {
    /// The first macro in the file that needs moc.
    pub moc_macro: Option<Value>,
    /// The includes of the forms `moc_<name>.cpp`, `<name>.moc` and `ui_<name>.h`.
    pub header_mocs: Vec<Value>,
    pub source_mocs: Vec<Value>,
    pub forms: Vec<Value>,
}

impl Mentions {
    pub fn of(content: &[u8], macros: &[Value]) -> Mentions {
        let mut mentions = Mentions::default();
        for line in model::text::without_mark(content).lines().map(<[u8]>::trim_ascii_start) {
            let Some(included) = included(line) else {
                let code = line.strip_prefix(b"{").unwrap_or(line).trim_ascii_start();
                let word = code.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next().unwrap_or_default();
                mentions.moc_macro =
                    mentions.moc_macro.or_else(|| macros.iter().find(|name| name.bytes() == word).cloned());
                continue;
            };
            let name = path::name(included);
            match path::extension(name) {
                b".cpp" if name.starts_with(b"moc_") => mentions.header_mocs.push(included.into()),
                b".moc" => mentions.source_mocs.push(included.into()),
                b".h" if name.starts_with(b"ui_") => mentions.forms.push(included.into()),
                _ => {}
            }
        }
        mentions
    }
}

fn included(line: &[u8]) -> Option<&[u8]> {
    let operand = line.strip_prefix(b"#")?.trim_ascii_start().strip_prefix(b"include")?.trim_ascii_start();
    operand.strip_prefix(b"\"").or(operand.strip_prefix(b"<"))?.split(|byte| b"\">".contains(byte)).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_macro_counts_at_the_start_of_a_line() {
        let found = |content: &str| Mentions::of(content.as_bytes(), &["Q_OBJECT".into()]).moc_macro.is_some();
        let contents = ["class A\r\n{ Q_OBJECT\r\n};", "\tQ_OBJECT", "// Q_OBJECT", "Q_OBJECT_FAKE"];
        assert_eq!(contents.map(found), [true, true, false, false]);
    }

    #[test]
    fn includes_are_told_apart_by_name() {
        let found =
            Mentions::of(b"# include <a/moc_b.cpp>\n#include\"c.moc\"\n#include \"ui_d.h\"\n#include <gui_e.h>\n", &[]);
        assert_eq!([found.header_mocs, found.source_mocs, found.forms], [["a/moc_b.cpp"], ["c.moc"], ["ui_d.h"]]);
    }
}
