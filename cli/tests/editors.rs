//! The language server, the debugger, `--explain` and the hints, as their users drive them.

mod common;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use common::{Folder, RMAKE};
use ide::framing::{receive, send};
use serde_json::{Value as Json, json};

const LISTS: &str = r#"cmake_minimum_required(VERSION 3.25)
project(demo C)
include(helpers.cmake)
set(LEVEL 2)
math(EXPR LEVEL "${LEVEL} + 1")
add_subdirectory(lib)
add_executable(app main.c)
target_link_libraries(app PRIVATE core)
target_compile_definitions(app PRIVATE $<$<COMPILE_LANGUAGE:C>:LEVEL=${LEVEL}>)
announce(app)
"#;

const HELPERS: &str = "# Says a name.\nfunction(announce name)\n  message(STATUS \"made ${name}\")\nendfunction()\n";

const LIBRARY: &str = "add_library(warnings INTERFACE)\ntarget_compile_options(warnings INTERFACE -Wshadow)\n\
                       add_library(core ../main.c)\ntarget_link_libraries(core PUBLIC warnings)\n";

struct Project(Folder);

impl Project {
    fn new(more: &str) -> Project {
        let project = Project(Folder::new());
        let lists = format!("{LISTS}{more}");
        for (name, text) in
            [("CMakeLists.txt", &*lists), ("helpers.cmake", HELPERS), ("lib/CMakeLists.txt", LIBRARY), ("main.c", "")]
        {
            project.write(name, text);
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path("my source").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        self.0.write(&format!("my source/{name}"), text);
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display()).replace(' ', "%20")
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = self.0.command(program);
        command.args(arguments).current_dir(self.path(""));
        command
    }

    fn rmake(&self, arguments: &[&str]) -> String {
        let output = self.command(RMAKE, arguments).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }
}

struct Editor<'a> {
    project: &'a Project,
    server: Child,
    output: BufReader<ChildStdout>,
    text: String,
}

impl<'a> Editor<'a> {
    /// Opens the top file, and returns its first diagnostics too.
    fn open(project: &'a Project, options: Json) -> (Editor<'a>, Vec<Json>) {
        let mut server =
            project.command(RMAKE, &["--lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, text) = (
            BufReader::new(server.stdout.take().unwrap()),
            fs::read_to_string(project.path("CMakeLists.txt")).unwrap(),
        );
        let mut editor = Editor { project, server, output, text };
        editor.request("initialize", json!({ "rootUri": project.uri(""), "initializationOptions": options }));
        editor.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": project.uri("CMakeLists.txt"), "text": editor.text } }),
        );
        let diagnostics = editor.diagnostics();
        (editor, diagnostics)
    }

    fn notify(&mut self, method: &str, params: Json) {
        send(self.server.stdin.as_mut().unwrap(), &json!({ "method": method, "params": params })).unwrap();
    }

    fn next(&mut self, is_wanted: impl Fn(&Json) -> bool) -> Json {
        std::iter::from_fn(|| receive(&mut self.output)).map(Result::unwrap).find(is_wanted).unwrap()
    }

    fn request(&mut self, method: &str, params: Json) -> Json {
        send(self.server.stdin.as_mut().unwrap(), &json!({ "id": 1, "method": method, "params": params })).unwrap();
        let mut response = self.next(|message| message["id"] == 1);
        response.get("error").cloned().unwrap_or(response["result"].take())
    }

    fn diagnostics(&mut self) -> Vec<Json> {
        let uri = self.project.uri("CMakeLists.txt");
        self.next(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].as_array().unwrap().clone()
    }

    fn append(&mut self, more: &str) -> Vec<Json> {
        let end = json!({ "line": 999, "character": 0 });
        let change = json!({ "range": { "start": end, "end": end }, "text": more });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.project.uri("CMakeLists.txt") }, "contentChanges": [change] }),
        );
        self.text.push_str(more);
        self.diagnostics()
    }

    /// Asks at the end of the last occurrence of some text.
    fn ask(&mut self, question: &str, after: &str) -> Json {
        let before = &self.text[..self.text.rfind(after).unwrap() + after.len()];
        let position =
            json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len() });
        let document = json!({ "uri": self.project.uri("CMakeLists.txt") });
        self.request(
            &format!("textDocument/{question}"),
            json!({ "textDocument": document, "position": position, "newName": "NEW" }),
        )
    }

    fn hover(&mut self, after: &str) -> String {
        self.ask("hover", after)["contents"]["value"].as_str().unwrap().into()
    }

    fn completions(&mut self, after: &str) -> Vec<String> {
        self.ask("completion", after)["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["label"].as_str().unwrap().into())
            .collect()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.server.stdin.take();
        self.server.wait().unwrap();
    }
}

/// `file:line` for each location, with lines from 1.
fn places(answer: &Json) -> Vec<String> {
    let place = |one: &Json| {
        let file = one["uri"].as_str().unwrap().split("source/").nth(1).unwrap();
        format!("{file}:{}", one["range"]["start"]["line"].as_u64().unwrap() + 1)
    };
    answer.as_array().map_or_else(|| vec![place(answer)], |all| all.iter().map(place).collect())
}

#[test]
fn hover_shows_real_values_without_a_build_folder() {
    let project = Project::new("message(${CMAKE_C_COMPILER_ID})\n");
    let (mut editor, diagnostics) = Editor::open(&project, Json::Null);
    assert!(diagnostics.is_empty(), "{diagnostics:?}");
    assert!(editor.hover("\"${LEV").contains("Here:\n```text\n2\n```\n\nAfter this command:\n```text\n3\n"));
    assert!(editor.hover("PRIVATE $").contains("gives for app:\n```text\nLEVEL=3\n"));
    let target = editor.hover("libraries(ap");
    assert!(target.contains("-DLEVEL=3") && target.contains("-Wshadow"), "{target}");
    assert!(editor.hover("announ").contains("function announce(name)\n Says a name."));
    assert!(editor.hover("add_subdir").starts_with("**add_subdirectory**"));
    assert!(["GNU", "Clang"].iter().any(|id| editor.hover("COMPILER_").contains(id)));
}

#[test]
fn definitions_references_symbols_and_renames_cross_files() {
    let project = Project::new("");
    project.write("unused/CMakeLists.txt", "if(LEVEL)\n  target_link_libraries(x $<LINK_ONLY:core> core2)\nendif()\n");
    let (mut editor, _) = Editor::open(&project, Json::Null);
    for (after, place) in [
        ("announ", "helpers.cmake:2"),
        ("PRIVATE co", "lib/CMakeLists.txt:3"),
        ("include(hel", "helpers.cmake:1"),
        ("subdirectory(l", "lib/CMakeLists.txt:1"),
        ("app mai", "main.c:1"),
        ("=${LEV", "CMakeLists.txt:5"),
    ] {
        assert_eq!(places(&editor.ask("definition", after))[0], place);
    }
    let expected = ["CMakeLists.txt:8", "lib/CMakeLists.txt:3", "lib/CMakeLists.txt:4", "unused/CMakeLists.txt:2"];
    assert_eq!(places(&editor.ask("references", "PRIVATE co")), expected);
    assert_eq!(places(&editor.ask("references", "app mai")), ["CMakeLists.txt:7", "lib/CMakeLists.txt:3"]);
    let changes = editor.ask("rename", "set(LEV")["changes"].take();
    let count = |name: &str| changes[project.uri(name)].as_array().unwrap().len();
    assert_eq!((count("CMakeLists.txt"), count("unused/CMakeLists.txt")), (4, 1));
    assert!(editor.ask("rename", "add_subdir")["message"].as_str().unwrap().contains("add_subdirectory"));
    let symbols = editor.ask("documentSymbol", "");
    assert_eq!([&symbols[0]["name"], &symbols[1]["name"]], ["LEVEL", "app"]);
    assert_eq!(editor.request("workspace/symbol", json!({ "query": "Announ" }))[0]["name"], "announce");
}

#[test]
fn unfinished_code_is_completed_and_keeps_its_values() {
    let project = Project::new("");
    let (mut editor, _) = Editor::open(&project, Json::Null);
    for (typed, first) in [
        ("annou", "announce"),
        ("nce(${LEV", "LEVEL"),
        ("EL})\ntarget_link_libraries(app PRIV", "PRIVATE"),
        ("ATE warn", "warnings"),
        ("ings)\nset_target_properties(app PROPERTIES OUTPUT_N", "OUTPUT_NAME"),
        ("AME a)\ninclude(GNUI", "GNUInstallDirs"),
        ("nstallDirs)\nset(CMAKE_C_CLANG_T", "CMAKE_C_CLANG_TIDY"),
        ("IDY \"\")\nset_target_properties(app PROPERTIES LINK_FLAGS_D", "LINK_FLAGS_DEBUG"),
        ("EBUG -s)\nlist(REMOVE_D", "REMOVE_DUPLICATES"),
    ] {
        let diagnostics = editor.append(typed);
        assert!(
            diagnostics.len() == 1 && diagnostics[0]["message"].as_str().unwrap().contains("Parse error"),
            "{diagnostics:?}"
        );
        assert_eq!(editor.completions(typed)[0], first);
    }
    assert!(editor.hover("=${LEV").contains("\n3\n"));
    let help = editor.ask("signatureHelp", "announce(");
    assert_eq!(help["signatures"][0]["label"], "announce(name)");
    assert_eq!(help["signatures"][0]["parameters"][0]["label"], json!([9, 13]));
}

#[test]
fn diagnostics_follow_edits_and_go_on_after_an_error() {
    let project = Project::new("");
    let (mut editor, _) = Editor::open(&project, Json::Null);
    let diagnostics = editor.append("add_libary(x)\nset(LATER yes)\nlist(LENGTH)\n");
    assert_eq!(diagnostics[0]["message"], "Unknown CMake command \"add_libary\".\nHint: did you mean \"add_library\"?");
    assert_eq!(
        [&diagnostics[0]["severity"], &diagnostics[0]["range"]["start"]["line"], &diagnostics[1]["severity"]],
        [1, 10, 1]
    );
    assert!(editor.hover("set(LAT").contains("yes"));
}

const EFFECTS: &str = "file(WRITE written.txt x)\nexecute_process(COMMAND sh -c \"touch ran; echo 42\" OUTPUT_VARIABLE OUT)\n\
                       string(STRIP \"${OUT}\" ANSWER)\nif(NOT ANSWER EQUAL 42)\n  message(FATAL_ERROR wrong)\nendif()\n";

#[test]
fn an_untrusted_project_has_no_effect_and_raises_no_false_error() {
    let project = Project::new(&format!(
        "{EFFECTS}file(REMOVE main.c)\nfile(DOWNLOAD file://${{CMAKE_SOURCE_DIR}}/helpers.cmake got)\n"
    ));
    project.write("cc", "#!/bin/sh\ntouch \"$(dirname \"$0\")/ran\"\n");
    fs::set_permissions(project.path("cc"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let listing = || fs::read_dir(project.path("")).unwrap().count();
    let before = listing();
    for options in [Json::Null, json!({ "definitions": { "CMAKE_C_COMPILER": project.path("cc") } })] {
        let (mut editor, diagnostics) = Editor::open(&project, options);
        assert!(!diagnostics.is_empty() && diagnostics.iter().all(|one| one["severity"] == 3), "{diagnostics:?}");
        assert!(editor.hover("NOT ANS").contains("Unknown"));
    }
    assert!(listing() == before && project.path("main.c").exists());
}

#[test]
fn a_preset_whose_compiler_is_missing_is_passed_over() {
    let project = Project::new("message(${CMAKE_C_COMPILER_ID})\n");
    let preset = |name: &str| json!({ "name": name, "cacheVariables": { "CMAKE_C_COMPILER": name } });
    let presets = json!({ "version": 3, "configurePresets": [preset("absent-compiler")] });
    project.write("CMakePresets.json", &presets.to_string());
    let (mut editor, diagnostics) = Editor::open(&project, Json::Null);
    assert!(diagnostics.iter().all(|one| one["severity"] != 1), "{diagnostics:?}");
    assert!(editor.hover("${CMAKE_C_COMPILER_I").contains("\nGNU\n"));
}

#[test]
fn settings_and_results_come_from_a_preset_and_its_build_folder() {
    let project = Project::new(&format!("{EFFECTS}message(${{MODE}})\n"));
    let preset = json!({ "name": "p", "binaryDir": "elsewhere", "cacheVariables": { "MODE": "fast" } });
    project.write("CMakePresets.json", &json!({ "version": 3, "configurePresets": [preset] }).to_string());
    assert!(Editor::open(&project, Json::Null).0.hover("${MO").contains("fast"));
    project.rmake(&["--preset", "p"]);
    let (mut editor, diagnostics) = Editor::open(&project, Json::Null);
    assert!(diagnostics.is_empty() && editor.hover("NOT ANS").contains("\n42\n"), "{diagnostics:?}");
}

struct Client(BufReader<UnixStream>);

impl Client {
    fn next(&mut self, is_wanted: impl Fn(&Json) -> bool) -> Json {
        std::iter::from_fn(|| receive(&mut self.0)).map(Result::unwrap).find(is_wanted).unwrap()["body"].take()
    }

    fn request(&mut self, command: &str, arguments: Json) -> Json {
        send(self.0.get_mut(), &json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments }))
            .unwrap();
        self.next(|message| message["command"] == command)
    }

    /// Goes on in some way, and returns why and where it stopped.
    fn go(&mut self, command: &str) -> String {
        self.request(command, json!({ "threadId": 1 }));
        let reason = self.next(|message| message["event"] == "stopped")["reason"].take();
        let stack = self.request("stackTrace", json!({ "threadId": 1 }));
        let frames = stack["stackFrames"]
            .as_array()
            .unwrap()
            .iter()
            .map(|frame| format!(" {}:{}", frame["name"].as_str().unwrap(), frame["line"]));
        reason.as_str().unwrap().to_owned() + &frames.collect::<String>()
    }

    fn value(&mut self, path: &[&str]) -> Json {
        let mut node = self.request("scopes", json!({ "frameId": 1 }))["scopes"][0].take();
        for name in path {
            let children = self.request("variables", json!({ "variablesReference": node["variablesReference"] }));
            node =
                children["variables"].as_array().unwrap().iter().find(|child| child["name"] == *name).unwrap().clone();
        }
        node["value"].take()
    }
}

#[test]
fn a_debugger_stops_steps_and_shows_state() {
    let project = Project::new("\nmessage(SEND_ERROR oops)\n");
    let mut command = project.command(RMAKE, &["-S.", "-Bbuild", "--debugger", "--debugger-pipe", "../socket"]);
    let mut rmake = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(rmake.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "Waiting for debugger client to connect..."));
    let mut client = Client(BufReader::new(UnixStream::connect(project.0.path("socket")).unwrap()));
    assert_eq!(client.request("initialize", json!({}))["cmakeVersion"]["full"], "4.4.2");
    let wanted = json!({ "source": { "path": project.path("CMakeLists.txt") }, "breakpoints": [{ "line": 5 }, { "line": 10 }, { "line": 99 }] });
    let placed = client.request("setBreakpoints", wanted)["breakpoints"].take();
    assert_eq!([&placed[0]["verified"], &placed[2]["verified"]], [true, false]);
    assert_eq!(client.go("configurationDone"), "breakpoint math:5");
    assert_eq!(client.value(&["Locals", "LEVEL"]), "2");
    assert_eq!(client.go("next"), "step add_subdirectory:6");
    assert_eq!(client.go("stepIn"), "step add_library:1 add_subdirectory:6");
    assert_eq!(client.go("stepOut"), "step add_executable:7");
    assert_eq!(client.value(&["Targets", "warnings", "INTERFACE_COMPILE_OPTIONS"]), "-Wshadow");
    assert_eq!(client.go("continue"), "breakpoint announce:10");
    assert_eq!(client.go("stepIn"), "step message:3 announce:10");
    assert_eq!(client.request("evaluate", json!({ "expression": "name" }))["result"], "app");
    assert!(client.request("evaluate", json!({ "expression": "name", "frameId": 2 })).is_null());
    assert_eq!(client.request("evaluate", json!({ "expression": "LEVEL", "frameId": 2 }))["result"], "3");
    assert_eq!(client.go("continue"), "exception message:12");
    assert_eq!(client.request("exceptionInfo", json!({}))["description"], "oops");
    client.request("continue", json!({}));
    assert_eq!(client.next(|message| message["event"] == "exited")["exitCode"], 1);
    client.request("disconnect", json!({}));
    assert_eq!(rmake.wait().unwrap().code(), Some(1));
}

#[test]
fn explain_gives_the_lines_behind_variables_flags_and_packages() {
    let project =
        Project::new("find_package(Thing 2 PATHS ${CMAKE_SOURCE_DIR}/old ${CMAKE_SOURCE_DIR}/new NO_DEFAULT_PATH)\n");
    for (folder, suits) in [("old", "FALSE"), ("new", "TRUE")] {
        project.write(&format!("{folder}/ThingConfig.cmake"), "");
        project.write(
            &format!("{folder}/ThingConfigVersion.cmake"),
            &format!("set(PACKAGE_VERSION 1)\nset(PACKAGE_VERSION_COMPATIBLE {suits})"),
        );
    }
    project.rmake(&["-S.", "-Bbuild"]);
    let explain = |what: &str| project.rmake(&["-Bbuild", "--explain", what]);
    let expected = "Variable LEVEL\n  CMakeLists.txt:4 (set): \"2\"\n  CMakeLists.txt:5 (math): \"3\"\n  at the end of the top directory: \"3\"\n";
    assert_eq!(explain("LEVEL"), expected);
    let expected = "app has the compile option -Wshadow\n  from lib/CMakeLists.txt:2 (target_compile_options)\n  \
                    app links core at CMakeLists.txt:8 (target_link_libraries)\n  \
                    core links warnings at lib/CMakeLists.txt:4 (target_link_libraries)\n";
    assert_eq!(explain("app:-Wshadow"), expected);
    assert!(explain("app").contains("-DLEVEL=3  <- CMakeLists.txt:9 (target_compile_definitions)\n"));
    let search = explain("Thing");
    assert!(
        search.contains("old/ThingConfig.cmake: rejected, ") && search.contains("new/ThingConfig.cmake: chosen"),
        "{search}"
    );
    assert!(explain("LEVL").contains("Did you mean \"LEVEL\"?"));
}

#[test]
fn only_a_terminal_gets_the_source_line_and_a_hint() {
    let cases = [
        ("target_link_libraries(cor PRIVATE m)", "hint: did you mean \"core\"?"),
        ("find_package(Thraeds REQUIRED)", "hint: did you mean \"Threads\"?"),
        ("set(A \"87;110\")\nset_target_properties(app PROPERTIES CUDA_ARCHITECTURES ${A})", "write \"${A}\""),
    ];
    for (mistake, hint) in cases {
        let project = Project::new(mistake);
        let mut in_terminal =
            project.command("python3", &["-c", "import pty, sys; pty.spawn(sys.argv[1:])", RMAKE, "-S.", "-Bbuild"]);
        let shown = String::from_utf8(in_terminal.stdin(Stdio::null()).output().unwrap().stdout).unwrap();
        assert!(shown.contains(hint) && shown.contains(&format!(" | {}", mistake.lines().last().unwrap())), "{shown}");
        assert!(!project.rmake(&["-S.", "-Bbuild"]).contains("hint:"));
    }
}

#[test]
fn the_server_survives_what_passes_a_limit() {
    let project = Project::new("");
    let (mut editor, _) = Editor::open(&project, json!({}));
    let deep = format!("set(x {}a{})\n", "$<1:".repeat(2000), ">".repeat(2000));
    editor.append(&format!("{}{deep}{}", "if(1)\n".repeat(50_000), "endif()\n".repeat(50_000)));
    assert!(editor.ask("hover", "set(x $").to_string().contains("gives"));
    let found = editor.append("set(CMAKE_MAXIMUM_RECURSION_DEPTH 99999)\nfunction(f)\nf()\nf()\nendfunction()\nf()\n");
    assert!(found.len() == 1 && found[0].to_string().contains("depth of 20000 exceeded"), "{found:?}");
}

#[test]
fn what_a_guess_has_skipped_is_unknown() {
    let project = Project::new(
        "execute_process(COMMAND ask OUTPUT_VARIABLE ANSWER)\nif(ANSWER)\n  set(SKIPPED 1)\nendif()\n\
         if(0)\n  set(NEVER 1)\nendif()\nmessage(STATUS ${SKIPPED} ${NEVER})\n",
    );
    let (mut editor, _) = Editor::open(&project, Json::Null);
    assert!(editor.hover("${SKIP").contains("Unknown") && editor.hover("${NEV").contains("Not set"));
}
