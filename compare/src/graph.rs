//! The steps of a build and what each depends on, seen through phony edges.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::cache::Cache;
use crate::ninja::{Edge, Manifest};
use crate::snapshot::{Aspect, Expected, Snapshot};
use crate::{lazy_regex, shell};

lazy_regex!(
    /// Outputs with which a generator keeps its own house.
    HOUSEKEEPING = r"(^|/)(build\.ninja|clean|help|edit_cache|rebuild_cache|list_install_components"
        r"|cmake_object_order_depends_.*|(Experimental|Nightly|Continuous)\w*|[^/]*_autogen/timestamp"
        r"|CMakeFiles/(clean\.additional|cmake\.verify_globs|VerifyGlobs.*|.*(\.util|\.ddi?|Modules\.json)))$"
);
lazy_regex!(
    /// A program of the generator's own, which another generator replaces as it likes.
    PRIVATE_HELPER = r"^@cmake .*(-E (__|cmake_[^e])|-P \S*(@root|CMakeFiles/|[-/](stamp|tmp)/[^/]*$))"
);
lazy_regex!(NO_EFFECT = r"^(:|cd @build/?|(@cmake -E )?rm -f \S+\.a'?)$");
lazy_regex!(PREPARATION = "^(cd|@cmake -E) ");

/// For each output or target, the files it names directly or through phony edges.
#[derive(Debug, Default)]
pub struct Dependencies(pub BTreeMap<String, BTreeSet<String>>);

impl Dependencies {
    pub fn reachable_from<'a>(&'a self, start: &'a str) -> BTreeSet<&'a str> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(node) = pending.pop() {
            let next = self.0.get(node).into_iter().flatten();
            pending.extend(next.map(String::as_str).filter(|next| reached.insert(*next)));
        }
        reached
    }
}

pub fn record(manifest: Manifest, cache: &Cache, snapshot: &mut Snapshot) {
    let mut edges = manifest.edges;
    for edge in &mut edges {
        for path in edge.outputs.iter_mut().chain(&mut edge.inputs).chain(&mut edge.order_only) {
            *path = cache.portable_path(path);
        }
    }
    let (regenerating, edges): (Vec<_>, Vec<_>) = edges.into_iter().partition(|edge| edge.regenerates_manifest);
    for input in regenerating.iter().flat_map(|edge| &edge.inputs).filter(|input| input.starts_with('/')) {
        snapshot.insert(Aspect::ReconfigureInput, input, Expected::Exactly(String::new()));
    }
    snapshot.insert(Aspect::Default, "targets", Expected::Exactly(manifest.defaults.join(" ")));

    let producers: Producers =
        edges.iter().flat_map(|edge| edge.outputs.iter().map(move |output| (output.as_str(), edge))).collect();
    for (&output, &edge) in &producers {
        if HOUSEKEEPING.is_match(output.as_bytes()) || (edge.phony && output.starts_with('/')) {
            continue;
        }
        snapshot.waits_for.0.insert(output.to_owned(), files_behind(edge, &producers, true));
        if edge.phony {
            continue;
        }
        let command = command(&format!("{} {}", edge.command, edge.response_file), cache);
        if command != Expected::Prefix(String::new()) {
            snapshot.rebuilds_on.0.insert(output.to_owned(), files_behind(edge, &producers, false));
            let does_something = command != Expected::Exactly(String::new());
            for (aspect, set) in [(Aspect::Depfile, edge.depfile), (Aspect::Restat, edge.restat && does_something)] {
                if set {
                    snapshot.insert(aspect, output, Expected::Exactly(String::new()));
                }
            }
        }
        snapshot.insert(Aspect::Command, output, command);
    }
}

type Producers<'a> = HashMap<&'a str, &'a Edge>;

/// The inputs of an edge; for `ordering`, the order-only ones too, but only those that some step produces.
fn files_behind(edge: &Edge, producers: &Producers, ordering: bool) -> BTreeSet<String> {
    let (mut files, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![edge]);
    while let Some(edge) = pending.pop() {
        let order_only = if ordering { &edge.order_only[..] } else { &[] };
        for input in edge.inputs.iter().chain(order_only).filter(|input| seen.insert(*input)) {
            match producers.get(input.as_str()) {
                Some(alias) if alias.phony && alias.inputs.len() + alias.order_only.len() > 0 => pending.push(alias),
                _ if input.starts_with('@') || HOUSEKEEPING.is_match(input.as_bytes()) => {}
                producer if ordering && producer.is_none_or(|producer| producer.phony) => {}
                _ => drop(files.insert(input.clone())),
            }
        }
    }
    files
}

/// A command line without its idle parts, cut off where a private helper takes over.
pub fn command(line: &str, cache: &Cache) -> Expected {
    let words = shell::words(&cache.portable(line));
    let mut parts: Vec<String> = words.split(|word| word == "&&").map(|part| part.join(" ")).collect();
    parts.retain(|part| !NO_EFFECT.is_match(part.as_bytes()));
    let Some(helper) = parts.iter().position(|part| PRIVATE_HELPER.is_match(part.as_bytes())) else {
        return Expected::Exactly(parts.join(" && "));
    };
    let follows_real_work = parts[helper].contains("cmake_transform_depfile");
    parts.truncate(helper);
    while !follows_real_work && parts.pop_if(|part| PREPARATION.is_match(part.as_bytes())).is_some() {}
    Expected::Prefix(parts.join(" && "))
}
