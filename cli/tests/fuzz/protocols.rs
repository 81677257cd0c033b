//! Any message of an editor gets an answer.

use std::io::{BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::time::Duration;

use engine::{Script, Settings};
use fastrand::Rng;
use ide::framing::{receive, send};
use serde_json::{Value as Json, json};

use crate::machine::machine;
use crate::{PLACE, seeds};

const PIECES: &str = "set(a~ set(é😀~ message( add_library(t~INTERFACE)\n target_link_libraries(t~INTERFACE~ function(f~a~é)\n \
    endfunction()\n macro(m~ endmacro()\n if( else()\n endif()\n foreach(a~ endforeach()\n include( find_package( list(APPEND~ \
    set_target_properties(t~PROPERTIES~ f( m( ) )\n )\n )\r\n \n \r ~ ~ a t é 😀 ${a} ${é😀} ${ } $CACHE{ $<1: $<TARGET_PROPERTY:t, > \
    :: : ; \" \\ # [[ ]] [=[\n #[[ \0 \u{feff} \u{a0} / .. `";

fn word<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn text(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| word(rng, PIECES).replace('~', " ")).collect()
}

/// Now and then, puts a value of any type in place of a part of a message.
fn spoil(rng: &mut Rng, part: &mut Json) {
    match part {
        _ if rng.usize(..40) == 0 => {
            let odd =
                [json!(null), json!(-1), json!(u64::MAX), json!(0.5), json!("é"), json!([[]]), json!({}), json!(true)];
            *part = rng.choice(odd).unwrap();
        }
        Json::Object(members) => members.values_mut().for_each(|member| spoil(rng, member)),
        Json::Array(elements) => elements.iter_mut().for_each(|element| spoil(rng, element)),
        _ => {}
    }
}

#[test]
fn the_server_answers_at_any_position_of_any_text() {
    let ((client, server), host) = (UnixStream::pair().unwrap(), machine(&[]));
    let input = BufReader::new(server.try_clone().unwrap());
    let serving = std::thread::spawn(move || ide::lsp::serve(host, Settings::default(), input, server));
    client.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let (mut input, mut output) = (BufReader::new(client.try_clone().unwrap()), client);
    let mut count = 0;
    for seed in seeds(30) {
        let rng = &mut Rng::with_seed(seed);
        let name = word(rng, "CMakeLists.txt a.cmake");
        let source = format!("cmake_minimum_required(VERSION 4.0)\nproject(p NONE)\n{}", text(rng, 40));
        let document = json!({ "uri": format!("file:///nowhere/{name}"), "text": source });
        send(&mut output, &json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }))
            .unwrap();
        let position =
            |rng: &mut Rng| json!({ "line": rng.usize(2..=source.lines().count() + 1), "character": rng.usize(..40) });
        for id in 0..200 {
            let change = json!({ "range": { "start": position(rng), "end": position(rng) }, "text": text(rng, 6) });
            let mut params = json!({
                "textDocument": { "uri": document["uri"] }, "position": position(rng), "contentChanges": [change],
                "newName": word(rng, "b é 1 "), "query": text(rng, 1),
            });
            spoil(rng, &mut params);
            let question =
                word(rng, "hover definition references completion signatureHelp documentSymbol prepareRename rename");
            let method = if id % 50 == 0 { "workspace/symbol".into() } else { format!("textDocument/{question}") };
            if id % 40 == 39 {
                send(&mut output, &json!({ "method": "textDocument/didChange", "params": params })).unwrap();
            }
            send(&mut output, &json!({ "id": id, "method": method, "params": params })).unwrap();
            let answer = std::iter::from_fn(|| receive(&mut input)).flatten().find(|message| message["id"] == id);
            assert!(answer.is_some(), "seed {seed}: no answer to {method} {params} in {source:?}\n{PLACE:?}");
        }
        send(&mut output, &json!({ "method": "textDocument/didClose", "params": { "textDocument": document } }))
            .unwrap();
        count += 1;
    }
    send(&mut output, &json!({ "id": 0, "method": "shutdown" })).unwrap();
    send(&mut output, &json!({ "method": "exit" })).unwrap();
    assert_eq!(serving.join().unwrap(), 0);
    println!("{count} cases");
}

#[test]
fn any_bytes_are_a_message_or_the_end() {
    let pieces = "Content-Length: content-length:~ Content-Length:~2\r\n\r\n \r\n \n 0 2 -1 99999999999999999999 1073741824 {} [ é : ~";
    for seed in seeds(2000) {
        let rng = &mut Rng::with_seed(seed);
        let stream: String = (0..rng.usize(..12)).map(|_| word(rng, pieces).replace('~', " ")).collect();
        let mut rest = stream.as_bytes();
        assert!(std::iter::from_fn(|| receive(&mut rest)).count() <= stream.matches("ength:").count());
    }
}

#[test]
fn the_debugger_answers_any_request_at_any_time() {
    const SCRIPT: &str = "set(a 1 é)\nfunction(f b)\nblock()\nset(a 2 PARENT_SCOPE)\nmessage(WARNING w)\nendblock()\nendfunction()\n\
                          macro(m)\nf(x)\nendmacro()\nforeach(i 1 2)\nm()\ncmake_language(EVAL CODE [[f(y)]])\nendforeach()\nwrong()\n";
    let commands = "initialize launch configurationDone continue next stepIn stepIn stepIn stepOut pause threads setBreakpoints \
                    setExceptionBreakpoints exceptionInfo stackTrace scopes scopes variables variables evaluate unknown";
    let (folder, host, mut count) = (tempfile::tempdir().unwrap(), machine(&[]), 0);
    let (socket, file) = (folder.path().join("socket"), folder.path().join("script.cmake"));
    std::fs::write(&file, SCRIPT).unwrap();
    host.update(&model::path::from_native(&file), SCRIPT.as_bytes(), None).unwrap();
    for seed in seeds(40) {
        let (rng, (announce, announced)) = (&mut Rng::with_seed(seed), mpsc::channel());
        let (listening, host, mut script) = (socket.clone(), host.clone(), Script::default());
        script.file = model::path::from_native(&file);
        let running = std::thread::spawn(move || {
            let debugger = ide::dap::Debugger::attach(&listening, None, || announce.send(()).unwrap()).unwrap();
            script.settings.observing = Some(debugger.observing());
            let status = script.run(host);
            debugger.finish(status);
            status
        });
        announced.recv().unwrap();
        let mut client = BufReader::new(UnixStream::connect(&socket).unwrap());
        for number in 0..100 {
            let mut arguments = json!({
                "source": { "path": file }, "breakpoints": [{ "line": rng.usize(..17) }], "filters": ["WARNING", "FATAL_ERROR"],
                "frameId": rng.usize(..5), "variablesReference": rng.usize(..9), "expression": word(rng, "a ${b} ${ é"),
            });
            spoil(rng, &mut arguments);
            client.get_mut().write_all(if rng.bool() { b"Content-Length: 1\r\n\r\n{" } else { b"" }).unwrap();
            let command = if number == 99 { "disconnect" } else { word(rng, commands) };
            send(client.get_mut(), &json!({ "seq": number, "command": command, "arguments": arguments })).unwrap();
            let answer =
                std::iter::from_fn(|| receive(&mut client)).flatten().find(|message| message["request_seq"] == number);
            assert!(answer.is_some(), "seed {seed}: no answer to {command} {arguments}\n{PLACE:?}");
        }
        assert_eq!(running.join().unwrap(), 1);
        count += 1;
    }
    println!("{count} cases");
}
