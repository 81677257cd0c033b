//! The files that other tools write.

use fastrand::Rng;
use model::{ByteSlice, Value, cat, list};

use crate::machine::{evaluate, machine, run_each};
use crate::{fuzz, pick, soup, vocabulary};

fn lines(pieces: &str, most: usize) -> impl Fn(&mut Rng) -> Vec<Value> {
    move |rng| (0..rng.usize(..16)).map(|_| soup(rng, pieces, most)).collect()
}

fn run_tool(files: &[(Value, Value)], words: &str) {
    engine::tools::run(machine(files), b"rmake", &words.split(' ').map(Value::from).collect::<Vec<_>>());
}

#[test]
fn any_depfile_is_read() {
    fuzz(300, lines("a b ../c /d : :~ ~ \\ \\~ \\# $$ $ # \r", 8), |_, lines| {
        run_tool(&[("/in.d".into(), list::join_with(lines, "\n"))], "cmake_transform_depfile /dir out /in.d /out.d");
    });
}

#[test]
fn any_fortran_is_scanned() {
    let pieces = "module~ submodule( use~ ,~intrinsic~ :: include~ #include~ #~1~ interface end~ procedure~ ( ) : a b é \"a\" 'b' \
                  \" ' ! & ; ~ ~~~~~ ~~~~~1 \t \t1 c C$ * !$~ \r";
    fuzz(300, lines(pieces, 6), |seed, lines| {
        let (source, flag) = [("/a.f90", "-I"), ("/a.f", "-I/"), ("/a.F", "-ffixed-line-length-3")][seed as usize % 3];
        let files = [source, "/a", "/b"].map(|file| (file.into(), list::join_with(lines, "\n")));
        run_tool(&files, &format!("cmake_scan_fortran {source} /out /result ON {flag}"));
    });
}

#[test]
fn any_qt_source_or_resource_list_is_read() {
    let pieces = "#include~ \" < > moc_ ui_ a .cpp .moc .h / Q_OBJECT Q_PLUGIN_METADATA( FILE~ { ~ <file> </file> <file~ &amp; &#";
    fuzz(6, lines(pieces, 6), |seed, lines| {
        let lists = "cmake_minimum_required(VERSION 4.0)\nproject(p CXX)\nset(Qt6Core_VERSION_MAJOR 6)\n\
                     foreach(tool moc uic rcc)\nadd_executable(Qt6::${tool} IMPORTED)\n\
                     set_property(TARGET Qt6::${tool} PROPERTY IMPORTED_LOCATION /bin/cc)\nendforeach()\n\
                     foreach(tool MOC UIC RCC)\nset(CMAKE_AUTO${tool} ON)\nendforeach()\nadd_executable(app a.cpp a.h a.qrc)";
        let sources = ["a.cpp", "a.h", "a.qrc"].map(|name| (cat!("/source/", name), list::join_with(lines, "\n")));
        evaluate(seed, &[&sources[..], &[("/source/CMakeLists.txt".into(), lists.into())]].concat());
    });
}

#[test]
fn any_source_is_scanned_for_moc_and_uic() {
    let pieces =
        "#include~\"moc_ #include~<ui_ #include~\" a a . .. .cpp .moc .h / \" Q_OBJECT Q_PLUGIN_METADATA(FILE~\" { ~";
    fuzz(100, lines(pieces, 4), |seed, lines| {
        let settings = cat!(
            "sources,/a.cpp,headers,/a.h,macros,Q_OBJECT,includes,/made,compilation,/made/all.cpp,output of /a.h,moc_a.cpp,\
             filters,Q_PLUGIN,filters,FILE .([a-z.]*),parse cache,/parsed,depfile,/d,stamp,/stamp,jobs,1,relaxed,",
            seed as usize % 2
        );
        let sources = ["/a.cpp", "/a.h", "/a.ui"].map(|file| (file.into(), list::join_with(lines, "\n")));
        let settings = ("/settings".into(), settings.replace(",", "\0").into());
        run_tool(&[&sources[..], &[settings]].concat(), "cmake_autogen /settings /bin/cc /bin/cc");
    });
}

#[test]
fn any_modules_are_ordered_or_refused() {
    let names = |rng: &mut Rng| {
        let name = |rng: &mut Rng| cat!("{\"logical-name\":\"", pick(rng, &["a", "b", "a:b", "@a", "a@b", ""]), "\"}");
        list::join_with((0..rng.usize(..3)).map(|_| name(rng)), ",")
    };
    let scan = |rng: &mut Rng| cat!("{\"rules\":[{\"provides\":[", names(rng), "],\"requires\":[", names(rng), "]}]}");
    fuzz(
        300,
        |rng| (0..3).map(|_| scan(rng)).collect(),
        |seed, scans| {
            let mut settings = cat!("dyndep,/order,language,", ["CXX", "Fortran"][seed as usize % 2]);
            let mut files = Vec::new();
            for (position, scan) in scans.iter().enumerate() {
                let kind =
                    if scan.contains_str("provides\":[]") { "other" } else { ["public", "private"][position % 2] };
                settings.push(cat!(",object,/", position, ",", kind, ",/", position));
                files.push((cat!("/", position, ".ddi"), scan.clone()));
            }
            files.push(("/settings".into(), settings.replace(",", "\0").into()));
            run_tool(&files, "cmake_collate_modules /settings");
        },
    );
}

#[test]
fn any_file_gives_its_strings() {
    let pieces = ": :00000001 :02000000 S1 S3 S9 0 00 0000 FF a \r \0 \u{feff} é ; ID= \" ' ~release~ machine~ default~ login~ password~";
    let scripts = [
        "file(STRINGS /file x)",
        "file(STRINGS /file x ENCODING UTF-8 LENGTH_MAXIMUM 1 LIMIT_INPUT 2)",
        "file(STRINGS /file x ENCODING UTF-32BE NEWLINE_CONSUME LENGTH_MAXIMUM 3 LIMIT_OUTPUT 5)",
        "file(READ /file x OFFSET 1 LIMIT 3)",
        "cmake_host_system_information(RESULT x QUERY DISTRIB_INFO)",
        "file(READ /file x)\nfile(DOWNLOAD \"http://${x}\" NETRC REQUIRED NETRC_FILE /file)",
        "file(GET_RUNTIME_DEPENDENCIES LIBRARIES /file)",
        "configure_file(/file /out NEWLINE_STYLE CRLF)",
    ];
    fuzz(100, lines(pieces, 6), |seed, lines| {
        let content = list::join_with(lines.iter().take(1 + seed as usize % 16), "\n");
        let files = ["/file", "/etc/os-release", "/etc/centos-release"].map(|file| (file.into(), content.clone()));
        run_each(&files, &scripts.map(Value::from));
    });
}

#[test]
fn any_pkg_config_file_is_read_or_refused() {
    let pieces = "Name:~ Version:~ Requires:~ Requires.private: Conflicts: Cflags:~ Libs:~ a= a a b ${a} ${ } $$ -I -L -l ~ ~ , >= < = ! \
                  1 1.0a \\ # \"";
    fuzz(100, lines(pieces, 6), |seed, lines| {
        let content = cat!("Description: d\nName: n\nVersion: 1\n", list::join_with(lines, "\n"));
        let wanted = soup(&mut Rng::with_seed(seed), ">= < = != 1 . a ~", 4);
        let scripts = ["STRICT", "BEST_EFFORT"].map(|strictness| {
            cat!("cmake_pkg_config(EXTRACT /a.pc ", crate::bracket(&wanted), " STRICTNESS ", strictness, ")")
        });
        run_each(&[("/a.pc".into(), content)], &scripts);
    });
}

/// A JSON value with the names and words that package specifications have.
fn specification(rng: &mut Rng, words: &[Value], depth: usize) -> Value {
    let word = |rng: &mut Rng| {
        builtins::script::json_string(&if rng.usize(..4) == 0 { vocabulary::edge(rng) } else { pick(rng, words) })
    };
    let count = rng.usize(..4);
    match rng.usize(..if depth == 0 { 3 } else { 7 }) {
        0 => pick(rng, &["null", "1", "true"]).into(),
        1 | 2 => word(rng),
        3 | 4 => cat!("[", list::join_with((0..count).map(|_| specification(rng, words, depth - 1)), ","), "]"),
        _ => cat!(
            "{",
            list::join_with((0..count).map(|_| cat!(word(rng), ":", specification(rng, words, depth - 1))), ","),
            "}"
        ),
    }
}

#[test]
fn any_package_specification_is_read_or_refused() {
    let source = vocabulary::files("builtins/src/find/package/specification.rs").remove(0).1;
    let words: Vec<Value> = vocabulary::strings(&source)
        .filter(|word| !word.contains(&b' '))
        .chain([&b"a:c"[..], b":c", b"c", b"1.2"])
        .map(Value::new)
        .collect();
    let members = |rng: &mut Rng| {
        let member = |rng: &mut Rng| {
            cat!(builtins::script::json_string(&pick(rng, &words)), ":", specification(rng, &words, 2), ",")
        };
        (0..rng.usize(..12)).map(|_| member(rng)).collect()
    };
    fuzz(12, members, |seed, members| {
        let (top, inner) = members.split_at(members.len() / 3);
        let (top, inner) = (list::join_with(top, ""), list::join_with(inner, ""));
        let head = r#"{"cps_version": "0.14.0", "name": "a", "version": "1.2", "prefix": "/p", "#;
        let content = cat!(head, top, r#""components": {"c": {"type": "archive", "#, inner, r#""x": 0}}}"#);
        let lists = "cmake_minimum_required(VERSION 4.4)\nproject(p NONE)\nfind_package(a 1 PATHS /p)";
        let configuration = cat!(r#"{"configuration": "debug", "#, content[1..]);
        let files = [
            ("/p/lib/cps/a.cps", content),
            ("/p/lib/cps/a@debug.cps", configuration),
            ("/source/CMakeLists.txt", lists.into()),
        ];
        evaluate(seed, &files.map(|(file, content)| (file.into(), content)));
    });
}

/// A shared library with a name, a dependency and a search path.
fn library() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let mut compiler = std::process::Command::new("cc");
    compiler
        .args("-xc /dev/null -shared -s -o a.so -Wl,-soname,a.so,-rpath,/old:$ORIGIN,--no-as-needed -lm".split(' '));
    assert!(compiler.current_dir(&folder).status().unwrap().success());
    std::fs::read(folder.path().join("a.so")).unwrap()
}

#[test]
fn any_damaged_binary_is_read_or_refused() {
    let original = library();
    let used: Vec<usize> = (0..original.len() - 8).filter(|&at| original[at] != 0).collect();
    let damage = |rng: &mut Rng| {
        let at = (if rng.usize(..4) == 0 { rng.usize(..64) } else { pick(rng, &used) }) & !pick(rng, &[0, 3, 7]);
        let number = pick(rng, &[0, 1, 2, 255, original.len() as u64 - 1, 1 << 31, u32::MAX.into(), 1 << 63, u64::MAX]);
        cat!(at, ";", number, ";", pick(rng, &[1, 2, 4, 8]))
    };
    let scripts = [
        "file(READ_ELF /a.so RPATH x RUNPATH y CAPTURE_ERROR z)",
        "file(GET_RUNTIME_DEPENDENCIES LIBRARIES /a.so RESOLVED_DEPENDENCIES_VAR x UNRESOLVED_DEPENDENCIES_VAR y)",
        "file(RPATH_CHANGE FILE /a.so OLD_RPATH /old NEW_RPATH /new)",
        "file(RPATH_SET FILE /a.so NEW_RPATH /n)",
        "file(RPATH_REMOVE FILE /a.so)",
        "file(RPATH_CHECK FILE /a.so RPATH /old)",
    ];
    fuzz(
        60,
        |rng| (0..rng.usize(..24)).map(|_| damage(rng)).collect(),
        |seed, damages| {
            let mut content = original.clone();
            for damage in damages {
                let numbers: Vec<u64> = damage.elements().map(|number| number.keyword().parse().unwrap()).collect();
                let (at, width) = (numbers[0] as usize, numbers[2] as usize);
                content[at..at + width].copy_from_slice(&numbers[1].to_le_bytes()[..width]);
            }
            content.truncate(if seed % 8 == 0 { seed as usize * 7 % original.len() } else { original.len() });
            run_each(&[("/a.so".into(), content.into())], &scripts.map(Value::from));
        },
    );
}
