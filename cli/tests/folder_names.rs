//! Folders and files with odd names either work from configuring to installing, or are refused at once.

mod common;

use common::{Folder, RMAKE, RTEST};

const NINJA: &str = "Ninja";
const MAKE: &str = "Unix Makefiles";

/// `@` stands for the odd name.
const FILES: [(&str, &str); 12] = [
    (
        "CMakeLists.txt",
        r#"cmake_minimum_required(VERSION 3.31)
project(odd C)
include(CheckIncludeFile)
set(CMAKE_REQUIRED_INCLUDES "${CMAKE_CURRENT_SOURCE_DIR}")
check_include_file(value.h HAVE_VALUE)
configure_file(config.h.in config.h)
enable_testing()
set(name [=[@]=])
add_subdirectory("${name}")
file(GLOB parts CONFIGURE_DEPENDS parts/*.c)
add_custom_command(OUTPUT "made${name}.c" DEPFILE made.d DEPENDS outer.h VERBATIM
  COMMAND "${CMAKE_C_COMPILER}" -E -P -MD -MT made -MF made.d -o "made${name}.c" "${CMAKE_CURRENT_SOURCE_DIR}/outer.h")
add_custom_command(OUTPUT "copy${name}.h" DEPENDS value.h VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/value.h" "copy${name}.h")
add_library(copy OBJECT copy.c "copy${name}.h")
target_include_directories(copy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
add_executable(app main.c "made${name}.c" ${parts})
target_include_directories(app PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(app PRIVATE shared copy)
target_precompile_headers(app PRIVATE value.h)
set_target_properties(app PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
add_test(NAME runs COMMAND app)
install(TARGETS app)
install(EXPORT odd FILE odd-config.cmake DESTINATION lib/odd)"#,
    ),
    (
        "@/CMakeLists.txt",
        r#"add_library(archive STATIC "${name}.c")
add_library(shared SHARED shared.c)
set_target_properties(archive PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(shared PROPERTIES SOVERSION 1)
target_link_libraries(shared PRIVATE archive)
install(TARGETS shared EXPORT odd)
install(FILES "${name}.c" DESTINATION "share/${name}")"#,
    ),
    ("@/@.c", "#include \"own.h\"\nint own(void) { return OWN; }"),
    ("@/own.h", "#define OWN 1"),
    ("@/shared.c", "int own(void);\nint shared(void) { return own(); }"),
    ("copy.c", "#include <copy@.h>\nint copy = VALUE;"),
    ("config.h.in", "#cmakedefine01 HAVE_VALUE"),
    ("value.h", "#define VALUE 1"),
    ("outer.h", "#include \"inner.h\""),
    ("inner.h", "int inner = 1;"),
    ("parts/first.c", "int part = 1;"),
    (
        "main.c",
        "#include <stdio.h>\n#include \"config.h\"\nextern int copy, inner, part, shared(void);\n\
         int main(void) { printf(\"%d%d%d%d%d\", HAVE_VALUE, VALUE == copy ? copy : 0, shared(), inner, part); }",
    ),
];

const USER: &str = "cmake_minimum_required(VERSION 3.31)\nproject(user NONE)\nfind_package(odd REQUIRED)
get_target_property(file shared LOCATION)\nfile(SIZE \"${file}\" size)";

/// The odd name of the source folder, the build folder, and the things inside.
struct Case {
    folder: Folder,
    source: String,
    build: String,
    inner: String,
}

impl Case {
    fn new([source, build, inner]: [&str; 3]) -> Case {
        let (source, build) = (format!("source{source}"), format!("build{build}"));
        let case = Case { folder: Folder::new(), source, build, inner: format!("in{inner}") };
        FILES.iter().for_each(|(name, text)| case.write(name, text));
        case
    }

    fn write(&self, name: &str, text: &str) {
        let [name, text] = [name, text].map(|text| text.replace('@', &self.inner));
        self.folder.write(&format!("{}/{name}", self.source), &(text + "\n"));
    }

    fn configure(&self, generator: &str) -> (i32, String) {
        self.folder.run_with(RMAKE, &["-S", &self.source, "-B", &self.build, "-G", generator])
    }

    #[track_caller]
    fn succeed(&self, program: &str, arguments: &[&str]) -> String {
        let (status, output) = self.folder.run_with(program, arguments);
        assert_eq!(status, 0, "{program} {arguments:?}\n{output}");
        output
    }

    fn output_of(&self, program: &str) -> String {
        self.succeed(&self.folder.path(program).to_string_lossy(), &[])
    }

    /// Builds twice, and runs the program.
    #[track_caller]
    fn expect(&self, output: &str) {
        self.succeed(RMAKE, &["--build", &self.build, "-j2"]);
        let second = self.succeed(RMAKE, &["--build", &self.build]);
        assert!(
            !["Building", "Linking", "Generating", "Re-running"].iter().any(|work| second.contains(work)),
            "{second}"
        );
        assert_eq!(self.output_of(&format!("{}/app", self.build)), output);
    }
}

fn works(name: &str, generator: &str) {
    // The library's directory is part of a run path.
    let inner = name.replace(':', "");
    let case = Case::new([name, name, &inner]);
    let (status, output) = case.configure(generator);
    assert_eq!(status, 0, "{output}");
    case.expect("11111");
    case.write("value.h", "#define VALUE 2");
    case.write("@/own.h", "#define OWN 3");
    case.write("inner.h", "int inner = 4;");
    case.expect("12341");
    std::fs::remove_file(case.folder.path(&format!("{}/parts/first.c", case.source))).unwrap();
    case.write("parts/second.c", "int part = 5;");
    case.expect("12345");
    case.write("CMakeLists.txt", &format!("set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON)\n{}", FILES[0].1));
    case.write("config.h.in", "#define HAVE_VALUE 6");
    case.expect("62345");
    assert!(case.succeed(RTEST, &["--test-dir", &case.build]).contains("100% tests passed"));

    let prefix = format!("prefix{name}");
    case.succeed(RMAKE, &["--install", &case.build, "--prefix", &prefix]);
    case.succeed(RMAKE, &["--build", &case.build, "--target", "clean"]);
    assert!(!case.folder.path(&format!("{}/app", case.build)).exists());
    assert_eq!(case.output_of(&format!("{prefix}/bin/app")), "62345");
    assert!(case.folder.path(&format!("{prefix}/share/{0}/{0}.c", case.inner)).exists());
    case.folder.write("user/CMakeLists.txt", USER);
    let search = format!("-DCMAKE_PREFIX_PATH={}", case.folder.path(&prefix).display());
    case.succeed(RMAKE, &["-S", "user", "-B", "user/build", &search]);
}

fn works_with_both(name: &str) {
    works(name, NINJA);
    works(name, MAKE);
}

#[test]
fn spaces_accents_dollars_hashes_parentheses_and_brackets_work() {
    works_with_both(" é$a#b(c d)[e]");
}

#[test]
fn the_special_characters_of_make_work() {
    works_with_both("%a:b=c");
}

#[test]
fn the_special_characters_of_the_shell_and_the_linker_work() {
    works_with_both("'a&b`c^{d,e}!~*?");
}

#[test]
fn brackets_are_no_pattern_for_another_folder() {
    let case = Case::new(["[1]", "[1]", ""]);
    for other in ["source1/value.h", "source1/outer.h", "source1/parts/other.c", "build1/config.h"] {
        case.folder.write(other, "#error");
    }
    assert_eq!(case.configure(MAKE).0, 0);
    case.expect("11111");
    case.write("value.h", "#define VALUE 2");
    case.expect("12111");
}

#[test]
fn a_directory_that_cannot_work_is_refused_with_the_character_named() {
    let quoted = [";", "|", "\"", "<", ">", "[", "]", "${", "$("].map(|part| (part, format!("'{part}'")));
    for (part, shown) in quoted.into_iter().chain([("\n", "a line break".into()), ("\t", "a tab".into())]) {
        for names in [[part, "", ""], ["", part, ""], ["", "", part]] {
            let case = Case::new(names);
            case.write("CMakeLists.txt", "project(odd NONE)\nadd_subdirectory([=[@]=])");
            let (status, output) = case.configure(MAKE);
            let output = output.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(status != 0 && output.contains(&format!("contains {shown}")), "{names:?}: {output}");
        }
    }
}

#[test]
fn a_file_that_the_build_tool_cannot_name_is_refused() {
    for (name, shown) in [("a|b", "'|'"), ("a\nb", "a line break"), ("a(b)", "')'"), ("a%[b]", "'%'")] {
        let folder = Folder::with_project("NONE", &format!("add_custom_target(t DEPENDS \"{name}\")"));
        let (status, output) = folder.run_with(RMAKE, &["-B", "build", "-G", MAKE]);
        assert!(status != 0 && output.contains(&format!("contains {shown}")), "{output}");
    }
}
