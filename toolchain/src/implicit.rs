//! What a compiler searches and links without being told, read from the output of `-v`.

use model::{ByteSlice, OrderedSet, Value, path, shell};

/// The directories that `#include <...>` searches.
pub fn include_directories(log: &[u8]) -> Vec<Value> {
    let lines = log.lines().skip_while(|line| !line.starts_with(b"#include <...> search starts here")).skip(1);
    let listed = lines.take_while(|line| line.starts_with(b" ")).map(<[u8]>::trim_ascii);
    let directories = listed.filter(|line| path::is_absolute(line)).map(path::normalize);
    directories.collect::<OrderedSet<_>>().into_iter().collect()
}

#[derive(Debug, Default, PartialEq)]
pub struct LinkLine {
    pub directories: Vec<Value>,
    pub libraries: Vec<Value>,
    /// Start-up files.
    pub objects: Vec<Value>,
}

/// Whether a program's name is `ld`, with any suffix that names a flavour.
fn is_plain_linker(name: &[u8]) -> bool {
    name == b"ld" || name.strip_prefix(b"ld.").is_some_and(|flavour| flavour.iter().all(u8::is_ascii_lowercase))
}

fn is_linker(program: &[u8]) -> bool {
    let name = path::name(program);
    name == b"collect2" || name.rsplit_str("-").next().is_some_and(is_plain_linker)
}

/// The commands in a log that run a linker.
fn linker_commands(log: &[u8]) -> impl Iterator<Item = Vec<Value>> {
    let candidates = log.lines().filter(|line| line.contains_str("ld") || line.contains_str("collect2"));
    let commands = candidates.map(shell::split).filter(|words| words.len() > 2 && words[1] != "version");
    commands.filter(|words| is_linker(&words[0]))
}

/// The linker that the driver ran, unless it goes by a prefixed name.
pub fn linker(log: &[u8]) -> Option<Value> {
    linker_commands(log).map(|words| words[0].clone()).find(|program| is_plain_linker(path::name(program)))
}

impl LinkLine {
    pub fn from_log(log: &[u8]) -> LinkLine {
        linker_commands(log).next().map(|words| LinkLine::from_words(&words[1..])).unwrap_or_default()
    }

    pub fn from_words(words: &[Value]) -> LinkLine {
        let (mut line, mut directories) = (LinkLine::default(), OrderedSet::default());
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match &word[..] {
                b"-o" | b"-plugin" | b"-dynamic-linker" | b"-rpath" | b"-rpath-link" => drop(words.next()),
                b"-L" => directories.extend(words.next().map(|directory| path::normalize(directory))),
                [b'-', b'L', directory @ ..] => drop(directories.insert(path::normalize(directory))),
                [b'-', b'l', name @ ..] if !is_compiler_detail(name) => line.libraries.push(Value::new(name)),
                [b'/', ..] if word.ends_with(b".a") && !is_compiler_detail(path::name(word)) => {
                    line.libraries.push(path::normalize(word));
                }
                [b'/', ..] if word.ends_with(b".o") => line.objects.push(path::normalize(word)),
                _ => {}
            }
        }
        line.directories = directories.into_iter().filter(|directory| path::is_absolute(directory)).collect();
        line
    }

    /// The multiarch name, such as `x86_64-linux-gnu`, in the system directories that the line names.
    pub fn library_architecture(&self) -> Option<Value> {
        let directories = self.directories.iter().map(|directory| &directory[..]);
        directories.chain(self.objects.iter().map(|object| path::parent(object))).find_map(|directory| {
            let name = path::name(directory);
            let parts: Vec<_> = name.split_str("-").collect();
            let is_triplet = matches!(parts[..], [_, b"linux", _] | [_, _, b"linux", _]);
            (is_triplet && path::parent(directory).ends_with(b"/lib")).then(|| Value::new(name))
        })
    }
}

/// Libraries that another language's driver must not be handed.
fn is_compiler_detail(library: &[u8]) -> bool {
    library == b"gcc_eh"
        || library.starts_with(b"crt") && library.ends_with(b".o")
        || library.starts_with(b"libclang_rt")
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &[u8] = b"#include \"...\" search starts here:\n /quoted\n#include <...> search starts here:\n \
        /gcc/12/../12/include\n /usr/include\nEnd of search list.\n\
        \x20/gcc/12/collect2 -plugin /gcc/lto.so -plugin-opt=-pass-through=-lgcc /usr/lib/x86_64-linux-gnu/Scrt1.o \
        -L/gcc/12 \"-L/my libs\" -L/gcc/12/../12 a.o -lstdc++ -lgcc_eh /rt/libclang_rt.builtins.a /x/libz.a -lc\n\
        collect2 version 12.2.0\n/usr/bin/ld.gold -plugin /gcc/lto.so -lother\n";

    #[test]
    fn only_the_angle_bracket_directories_are_implicit() {
        assert_eq!(include_directories(LOG), ["/gcc/12/include", "/usr/include"]);
    }

    #[test]
    fn the_first_link_line_gives_directories_and_libraries() {
        let line = LinkLine::from_log(LOG);
        assert_eq!(line.directories, ["/gcc/12", "/my libs"]);
        assert_eq!(line.libraries, ["stdc++", "/x/libz.a", "c"]);
        assert_eq!(line.library_architecture().unwrap(), "x86_64-linux-gnu");
        assert_eq!(linker(LOG).unwrap(), "/usr/bin/ld.gold");
    }
}
