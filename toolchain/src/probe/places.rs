//! The two folders whose names differ between runs of the same probe.

use model::{ByteSlice, Value};

const FOLDER: &[u8] = b"\0folder";
const TOP: &[u8] = b"\0top";

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Places {
    /// The probe's own folder.
    pub folder: Value,
    /// The build folder.
    pub top: Value,
}

impl Places {
    /// The text with marks in place of the folders.
    pub fn portable(&self, text: &[u8]) -> Value {
        mark(&self.without_folder(text), &self.top, TOP)
    }

    pub fn without_folder(&self, text: &[u8]) -> Value {
        mark(text, &self.folder, FOLDER)
    }

    pub fn restore(&self, text: &[u8]) -> Value {
        if text.contains(&0) { text.replace(FOLDER, &self.folder).replace(TOP, &self.top).into() } else { text.into() }
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        [&self.folder, &self.top].iter().any(|place| occurrences(text, place).next().is_some())
    }
}

/// Whether portable text names the build folder, apart from the probe's own folder.
pub(super) fn names_top(portable: &[u8]) -> bool {
    portable.contains_str(TOP)
}

pub(super) fn is_marked(portable: &[u8]) -> bool {
    portable.starts_with(b"\0")
}

fn occurrences<'a>(text: &'a [u8], place: &'a [u8]) -> impl Iterator<Item = usize> {
    let goes_on = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.+".contains(byte) || !byte.is_ascii();
    // A full path starts with a slash, and finding those needs no set-up.
    let mut free_from = 0;
    memchr::memchr_iter(b'/', text).filter(move |&start| {
        let is_one = start >= free_from
            && !place.is_empty()
            && text[start..].starts_with(place)
            && !text.get(start + place.len()).is_some_and(goes_on);
        free_from = if is_one { start + place.len() } else { free_from };
        is_one
    })
}

fn mark(text: &[u8], place: &[u8], mark: &[u8]) -> Value {
    let (mut marked, mut done) = (Vec::new(), 0);
    for start in occurrences(text, place) {
        marked.extend_from_slice(&text[done..start]);
        marked.extend_from_slice(mark);
        done = start + place.len();
    }
    if done == 0 { text.into() } else { [&marked, &text[done..]].concat().into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folder_names_move() {
        let from = Places { folder: "/b/try".into(), top: "/b".into() };
        let to = Places { folder: "/x".into(), top: "/new".into() };
        let moved = to.restore(&from.portable(b"-I/b -I/b2 /b/try/a.c /b/trying.c"));
        assert_eq!(moved, "-I/new -I/b2 /x/a.c /new/trying.c");
    }
}
