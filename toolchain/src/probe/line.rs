//! Reads a compiler's command line for what it can depend on. A line that is not understood is never cached.

use model::{ByteSlice, Value, path};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Action {
    /// Prints something about the compiler, and reads no source.
    Describe,
    Compile,
    Archive,
    #[default]
    Link,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    pub action: Action,
    /// The value of `-x`, or else what the source's extension means.
    pub language: Option<Value>,
    pub sources: Vec<Value>,
    /// The other files that it names.
    pub files: Vec<Value>,
    pub header_folders: Vec<Value>,
    pub library_folders: Vec<Value>,
    /// The names after `-l`.
    pub libraries: Vec<Value>,
    /// The options that change where the compiler looks by itself.
    pub selectors: Vec<Value>,
    pub depends_on_processor: bool,
}

#[derive(Clone, Copy)]
enum Meaning {
    Headers,
    Libraries,
    Library,
    File,
    Language,
    Selector,
    /// Whatever the value holds, it is not read as a path, or what is read shows in the dependency file.
    Text,
    /// Understood unless it may be a path.
    Word,
    Linker,
    /// Options for the host compiler.
    Forwarded,
}

use Meaning::*;

/// Options with a value, which is the next word or follows directly or after `=`.
const VALUED: &[(&str, Meaning)] = &[
    ("-D", Text),
    ("-U", Text),
    ("-I", Headers),
    ("-L", Libraries),
    ("-l", Library),
    ("-T", File),
    ("-x", Language),
    ("-B", Selector),
    ("-isystem", Headers),
    ("-iquote", Headers),
    ("-idirafter", Headers),
    ("-include", Text),
    ("-imacros", Text),
    ("-isysroot", Selector),
    ("--sysroot", Selector),
    ("-target", Selector),
    ("--target", Selector),
    ("-resource-dir", Selector),
    ("-ccbin", Selector),
    ("-specs", Selector),
    ("--specs", Selector),
    ("-mllvm", Word),
    ("-Xlinker", Linker),
    ("-Xcompiler", Forwarded),
    ("-Wp,-D", Text),
    ("-Wp,-U", Text),
    ("-ffile-prefix-map", Text),
    ("-fdebug-prefix-map", Text),
    ("-fmacro-prefix-map", Text),
];

const LINKER_VALUED: &[(&str, Meaning)] = &[
    ("-L", Libraries),
    ("-l", Library),
    ("-T", File),
    ("-rpath-link", Libraries),
    ("-rpath", Libraries),
    ("--rpath", Libraries),
    ("--version-script", File),
    ("--dynamic-list", File),
];

const SELECTORS: &str = "-m -nostdinc -nostdlibinc -nobuiltininc -stdlib= -fuse-ld= --ld-path= --gcc- --cuda- --rocm- \
                         --hip- --offload- -nogpu -nocuda -fsycl -fopenmp= -fopenmp-targets -fsanitize=";

/// Instruction set extensions, which select no other library.
const EXTENSIONS: &str = "-msse -mssse -mavx -mfma -mf16c -mbmi -mpopcnt -mlzcnt -maes -mpclmul -mtune= -mno-avx";

/// Options that read or write what no dependency file shows, or that change how one is written.
const OPAQUE: &str = "@ -M -Wp, -Wa,-I -Xpreprocessor -Xclang -Xassembler -fplugin -fpass-plugin -fprofile-use \
                      -fprofile-instr-use -fprofile-sample-use -fauto-profile -fbranch-probabilities -fmodule \
                      -fpreprocessed -fsyntax-only -save-temps -wrapper -iprefix -iwithprefix -imultilib -ivfs \
                      -include-pch --config -aux-info -dump --output --options-file -optf --dependency-file \
                      --sysroot- -plugin --plugin -Map --Map";

const SOURCES: &[(&str, &str)] = &[
    ("c", ".c .S"),
    ("c++", ".cpp .cxx .cc .C .c++ .CPP"),
    ("cu", ".cu"),
    ("hip", ".hip"),
    ("f95-cpp-input", ".f .F .f90 .F90 .f95 .F95 .f03 .F03"),
];

fn starts_with_any(word: &[u8], prefixes: &str) -> bool {
    prefixes.as_bytes().split(|&byte| byte == b' ').any(|prefix| word.starts_with(prefix))
}

/// The words of a command line that asks nothing of a shell but the removal of quotes.
pub(super) fn plain_words(command: &[u8]) -> Option<Vec<Value>> {
    let (mut quote, mut bytes) = (None, command.iter());
    while let Some(&byte) = bytes.next() {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (_, b'$' | b'`') => return None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, _) if b";&|<>(){}*?[#~!\n".contains(&byte) => return None,
            _ => {}
        }
    }
    let words: Vec<Value> = shlex::bytes::split(command)?.into_iter().map(Value::from).collect();
    (!words.first()?.contains(&b'=')).then_some(words)
}

impl Line {
    /// Reads the words after the compiler. Only `output` may be written.
    pub fn read(arguments: &[Value], output: &[u8]) -> Option<Line> {
        let (mut line, mut for_linker, mut words) = (Line::default(), Vec::new(), arguments.iter().cloned());
        while let Some(word) = words.next() {
            match word.keyword() {
                "-o" => words.next().filter(|file| file.bytes() == output).map(drop)?,
                "-c" | "-E" if line.action == Action::Link => line.action = Action::Compile,
                "--version" | "--dryrun" | "-###" => line.action = Action::Describe,
                "-" | "-S" => return None,
                _ if word.starts_with(b"-Wl,") => for_linker.extend(word[4..].split_str(",").map(Value::new)),
                _ => line.take(word, &mut words, VALUED, &mut for_linker)?,
            }
        }
        let mut words = for_linker.into_iter();
        while let Some(word) = words.next() {
            let selectors = line.selectors.len();
            (word != "-o").then(|| line.take(word, &mut words, LINKER_VALUED, &mut Vec::new()))??;
            line.selectors.truncate(selectors);
        }
        let sources = usize::from(line.action == Action::Compile);
        (line.action == Action::Describe || line.sources.len() == sources).then_some(line)
    }

    fn take(
        &mut self,
        word: Value,
        rest: &mut impl Iterator<Item = Value>,
        valued: &[(&str, Meaning)],
        for_linker: &mut Vec<Value>,
    ) -> Option<()> {
        // Warnings are most of many lines, and are in no table.
        if word.starts_with(b"-W") && word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Some(());
        }
        if starts_with_any(&word, OPAQUE) && !starts_with_any(&word, "-Wp,-D -Wp,-U") {
            return None;
        }
        let Some(&(option, meaning)) = valued.iter().find(|(option, _)| word.starts_with(option.as_bytes())) else {
            return self.take_simple(word);
        };
        let joined = &word[option.len()..];
        // After a one-letter option, `=` stands for the system root.
        let joined = joined.strip_prefix(b"=").filter(|_| option.len() > 2).unwrap_or(joined);
        let value = if joined.is_empty() { rest.next()? } else { joined.into() };
        let is_reachable = !value.starts_with(b"=") && (path::is_absolute(&value) || !value.contains_str(".."));
        match meaning {
            Headers | Libraries | File if !is_reachable => return None,
            Headers => self.header_folders.push(value),
            Libraries => self.library_folders.extend(value.split_str(":").map(Value::new)),
            Library => self.libraries.push(value),
            File => self.files.push(value),
            Language => self.language = Some(value),
            Selector => {
                self.selectors.extend([Some(word.clone()), joined.is_empty().then_some(value)].into_iter().flatten())
            }
            Word if value.contains(&b'/') => return None,
            Text | Word => {}
            Linker => for_linker.push(value),
            Forwarded => {
                let words: Vec<Value> = value.split(|byte| b", ".contains(byte)).map(Value::new).collect();
                let inner = Line::read(&words, b"")?;
                self.depends_on_processor |= inner.depends_on_processor;
                return (!value.contains(&b'/') && inner.selectors.is_empty()).then_some(());
            }
        }
        Some(())
    }

    fn take_simple(&mut self, word: Value) -> Option<()> {
        if word.ends_with(b"native") || word.contains_str("=native") {
            self.depends_on_processor = true;
            // Any other option that says so asks about a GPU.
            return word.starts_with(b"-m").then_some(());
        }
        if starts_with_any(&word, SELECTORS) {
            self.selectors.extend((!starts_with_any(&word, EXTENSIONS)).then_some(word));
        } else if word.starts_with(b"-") {
            return (!word.contains(&b'/') && !word.contains_str("list=")).then_some(());
        } else if !path::is_absolute(&word) && word.contains_str("..") {
            return None;
        } else if let Some(language) = language_of(&word) {
            self.language.get_or_insert(language.into());
            self.sources.push(word);
        } else {
            let name = path::name(&word);
            let is_linkable = [".o", ".obj", ".a", ".so", ".ld"].iter().any(|end| name.ends_with(end.as_bytes()));
            // Any other path may be the output of the option before it. `/W4` is an option for another compiler.
            (is_linkable || name.contains_str(".so.") || word.len() <= name.len() + 1)
                .then(|| self.files.push(word))?;
        }
        Some(())
    }
}

fn language_of(file: &[u8]) -> Option<&'static str> {
    let extension = path::extension(file);
    let has = |extensions: &str| extensions.split(' ').any(|known| known.as_bytes() == extension);
    SOURCES.iter().find(|(_, extensions)| has(extensions)).map(|(language, _)| *language)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<Line> {
        Line::read(&plain_words(format!("cc {line}").as_bytes()).unwrap()[1..], b"out")
    }

    #[test]
    fn only_a_line_without_shell_syntax_skips_the_shell() {
        let words = plain_words(br#"/bin/cc  "-DA=b[c]" -DB=\"b\" '$x' a.c"#).unwrap();
        assert_eq!(words, ["/bin/cc", "-DA=b[c]", "-DB=\"b\"", "$x", "a.c"]);
        for line in ["cc $(flags)", "cc a > b", "X=1 cc", "cc \"open", "cc \"$HOME\"", "cc *.c"] {
            assert_eq!(plain_words(line.as_bytes()), None, "{line}");
        }
    }

    #[test]
    fn every_spelling_of_a_search_folder_is_seen() {
        let line = read("-I/a -I /b -isystem /c -isystem=/d -DP=/e --sysroot /f -m32 -mavx2 -o out -c /s.cc").unwrap();
        assert_eq!(line.header_folders, ["/a", "/b", "/c", "/d"]);
        assert_eq!(line.selectors, ["--sysroot", "/f", "-m32"]);
        assert_eq!((line.action, line.language.unwrap()), (Action::Compile, "c++".into()));
        let line = read("a.o -o out -L/a -Wl,-rpath,/b:/c -Xlinker -L -Xlinker /d -lm /e/libz.so.1").unwrap();
        assert_eq!(line.library_folders, ["/a", "/b", "/c", "/d"]);
        assert_eq!(line.files, ["a.o", "/e/libz.so.1"]);
    }

    #[test]
    fn the_processor_counts_with_any_modifier() {
        assert!(read("-mcpu=native+sve -c a.c").unwrap().depends_on_processor);
        assert!(read("--compiler-options=-march=native,-O3 -c a.cu").is_none());
    }

    #[test]
    fn a_line_that_may_touch_other_files_is_not_understood() {
        let flags = "@flags|-MD|-fplugin=p.so|-o /else|-Wl,-Map=m|-Wl,-o,x|-I../up|-I=/inc|-arch=native|-Xclang -load|\
                     -fprofile-dir=/p|--log /some/file|-Xcompiler=-I/inc|b.c";
        for flag in flags.split('|') {
            assert!(read(&format!("{flag} -c a.c")).is_none(), "{flag}");
        }
    }
}
