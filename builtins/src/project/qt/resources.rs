//! Qt's resource files.

use interpreter::prelude::*;

const ENTITIES: [(&str, &str); 5] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];

/// The names in the `<file>` elements. rcc itself reports what else is wrong, and lists what it has read.
pub fn listed_names(content: &[u8]) -> Vec<Value> {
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
