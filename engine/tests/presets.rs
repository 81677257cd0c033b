//! Presets files that are odd, cyclic or huge.

use std::sync::Arc;

use engine::host::DryHost;
use engine::presets::{Kind, Presets};
use engine::{Build, Configure, Host, RealHost, Value};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

fn load(files: &[(String, Json)]) -> Result<Presets, Value> {
    let host = DryHost::new(Arc::new(RealHost), |_| None);
    for (name, document) in files {
        host.update(format!("/project/{name}").as_bytes(), format!("{document:#}").as_bytes(), None).unwrap();
    }
    Presets::load(&host, b"/project", None)
}

fn top(document: Json) -> (String, Json) {
    ("CMakePresets.json".into(), document)
}

fn sample() -> Json {
    let condition = json!({ "type": "anyOf", "conditions": [
        { "type": "matches", "string": "${presetName}", "regex": "." },
        { "type": "not", "condition": { "type": "inList", "string": "a", "list": ["$env{A}"] } },
    ] });
    json!({
        "version": 10,
        "include": [],
        "configurePresets": [
            { "name": "a", "binaryDir": "${sourceDir}/b", "environment": { "A": "$env{B}", "B": "$penv{B}" },
              "architecture": "x", "cacheVariables": { "V": { "type": "BOOL", "value": true } }, "condition": condition },
            { "name": "b", "inherits": ["a"], "environment": { "B": null }, "architecture": { "strategy": "external" },
              "cacheVariables": { "V": "v" }, "warnings": { "dev": true }, "trace": { "source": ["s"] } },
        ],
        "buildPresets": [{ "name": "a", "configurePreset": "b", "targets": ["$env{A}"], "jobs": 1 }],
        "testPresets": [
            { "name": "a", "configurePreset": "b", "filter": { "include": { "index": { "start": 1 } } } },
            { "name": "b", "inherits": "a", "filter": { "include": { "index": "i" } } },
        ],
        "workflowPresets": [{ "name": "a", "steps": [{ "type": "configure", "name": "b" }, { "type": "test", "name": "a" }] }],
    })
}

/// The pointer of each value in a document.
fn pointers(json: &Json, own: String) -> Vec<String> {
    let members = json.as_object().into_iter().flatten().map(|(name, member)| (name.clone(), member));
    let items = json.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    members
        .chain(items)
        .flat_map(|(step, inner)| pointers(inner, format!("{own}/{step}")))
        .chain([own.clone()])
        .collect()
}

fn any_value() -> impl Strategy<Value = Json> {
    let text = r"(\$(env|penv|vendor)?\{?|A|B|a|b|fileDir|dollar|CMakePresets.json|[}é(\x00]){0,4}";
    let others = json!([null, true, -1, 1, 12, 1e99, [], {}, ["a"], ["b"], { "name": "c" }, "$env{A}"]);
    prop_oneof![text.prop_map(Json::from), select(others.as_array().unwrap().clone())]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_changed_file_is_refused_or_can_be_used(changes in prop::collection::vec((any::<Index>(), any_value()), 0..3)) {
        let (mut document, is_changed) = (sample(), !changes.is_empty());
        for (place, value) in changes {
            let pointer = place.get(&pointers(&document, String::new())).clone();
            *document.pointer_mut(&pointer).unwrap() = value;
        }
        match load(&[top(document)]) {
            Err(problem) => prop_assert!(is_changed, "{problem}"),
            Ok(presets) => {
                let listing = presets.listing(Kind::ALL).to_string();
                for name in presets.names(Kind::Configure) {
                    prop_assert!(listing.contains(&name.to_string()));
                    Configure::default().complete_from(&presets.find(Kind::Configure, &name).unwrap());
                }
                let builds = presets.names(Kind::Build).into_iter().flat_map(|name| presets.find(Kind::Build, &name));
                builds.for_each(|preset| Build::default().complete_from(&preset));
            }
        }
    }
}

#[test]
fn what_passes_a_limit_or_goes_round_is_refused_by_name() {
    let with_presets = |presets: Vec<Json>| vec![top(json!({ "version": 10, "configurePresets": presets }))];
    let inheriting = |count: usize| {
        let preset = |n: usize| json!({ "name": format!("{n:05}"), "inherits": format!("{:05}", (n + 1) % count) });
        with_presets((0..count).map(preset).collect())
    };
    let naming = |count: usize, repeats: usize| {
        let variable = |n: usize| (format!("V{n}"), Json::from(format!("x$env{{V{}}}", n + 1).repeat(repeats)));
        with_presets(vec![json!({ "name": "a", "environment": Json::from_iter((0..count).map(variable)) })])
    };
    let including = |count: usize| {
        let file = |n: usize| json!({ "version": 10, "include": [((n + 1) % count).to_string()] });
        (0..count).map(|n| (n.to_string(), file(n))).chain([top(file(0))]).collect()
    };
    let nested = (0..200).fold(json!(true), |inner, _| json!({ "type": "not", "condition": inner }));
    let cases = [
        (inheriting(3), "Cyclic preset inheritance"),
        (inheriting(1100), "limit of 1000"),
        (naming(1100, 1), "limit of 1000"),
        (naming(100, 2), "limit of 64 MiB"),
        (including(3), "Cyclic include"),
        (including(1100), "limit of 1000"),
        (with_presets(vec![json!({ "name": "a", "condition": nested })]), "recursion limit"),
    ];
    let check = move || {
        for (files, expected) in cases {
            let problem = load(&files).err().unwrap().to_string();
            assert!(problem.contains(expected), "{problem}");
        }
    };
    std::thread::Builder::new().stack_size(engine::STACK_SIZE).spawn(check).unwrap().join().unwrap();
}
