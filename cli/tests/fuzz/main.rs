//! Seeded random input must never cause a panic. Everything runs on a machine that exists in memory alone.
//!
//! `RMAKE_FUZZ=<first seed>,<seconds>` runs each test for that long instead of on its first few seeds.

mod commands;
mod formats;
mod machine;
mod programs;
mod protocols;
mod texts;
mod vocabulary;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use fastrand::Rng;
use model::{Value, list};

/// Where the latest panic was, on any thread.
static PLACE: Mutex<String> = Mutex::new(String::new());

fn seeds(quick: u64) -> Box<dyn Iterator<Item = u64>> {
    let Ok(request) = std::env::var("RMAKE_FUZZ") else { return Box::new(0..quick) };
    let (first, seconds) = request.split_once(',').unwrap();
    let end = Instant::now() + Duration::from_secs(seconds.parse().unwrap());
    Box::new((first.parse().unwrap()..).take_while(move |_| Instant::now() < end))
}

/// Checks the case of each seed, and fails with the fewest parts that still cause each panic.
fn fuzz(quick: u64, make: impl Fn(&mut Rng) -> Vec<Value>, check: impl Fn(u64, &[Value])) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            // One in these tests only passes on that of another thread.
            if !place.contains("tests/fuzz") {
                *PLACE.lock().unwrap() = format!("{place}: {}", panic.payload_as_str().unwrap_or_default());
            } else if panic.payload_as_str() != Some(machine::PANICKED) {
                usual(panic);
            }
        }));
    });
    let (mut failures, mut count) = (BTreeMap::new(), 0);
    for seed in seeds(quick) {
        let panics = |parts: &[Value]| panic::catch_unwind(AssertUnwindSafe(|| check(seed, parts))).is_err();
        let mut parts = make(&mut Rng::with_seed(seed));
        count += 1;
        if !panics(&parts) {
            continue;
        }
        let place = PLACE.lock().unwrap().clone();
        failures.entry(place.split(": ").next().unwrap().to_owned()).or_insert_with(|| {
            for position in (0..parts.len()).rev() {
                let part = parts.remove(position);
                if !panics(&parts) {
                    parts.insert(position, part);
                }
            }
            println!("seed {seed} panics at {place}\n{}\n", list::join_with(&parts, "\n"));
        });
    }
    println!("{count} cases");
    assert!(count > 0 && failures.is_empty(), "panics at {:?}", failures.keys());
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Up to `most` of the pieces, which are separated by spaces. `~` in one stands for a space.
fn soup(rng: &mut Rng, pieces: &str, most: usize) -> Value {
    let pieces: Vec<&str> = pieces.split(' ').collect();
    let piece = |rng: &mut Rng| match rng.usize(..12) {
        0 => vocabulary::edge(rng),
        _ => pick(rng, &pieces).replace('~', " ").into(),
    };
    list::join_with((0..rng.usize(..=most)).map(|_| piece(rng)), "")
}

/// An argument that is taken as it is.
fn bracket(text: impl AsRef<[u8]>) -> Value {
    model::cat!("[=====[", text.as_ref(), "]=====]")
}
