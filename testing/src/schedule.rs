//! Decides which tests run when: after what they depend on, and within the jobs and locks that are free.

use std::sync::mpsc;

use interpreter::Host;
use model::{OrderedMap, OrderedSet, Value, cat};

use crate::catalog::Test;
use crate::outcome::{self, Outcome, Verdict};
use crate::report::Report;
use crate::{Repeat, TestRun};

/// For each test, the positions of those that come first, and whether it needs their success.
fn predecessors(tests: &[&Test]) -> Vec<Vec<(usize, bool)>> {
    let mut index = OrderedMap::<(&str, Value), Vec<usize>>::default();
    for (position, test) in tests.iter().enumerate() {
        let roles = ["FIXTURES_SETUP", "FIXTURES_REQUIRED"]
            .into_iter()
            .flat_map(|role| test.list(role).map(move |fixture| (role, fixture)));
        roles.chain([("", test.name.clone())]).for_each(|key| index.entry(key).or_default().push(position));
    }
    let links = [
        ("DEPENDS", ""),
        ("FIXTURES_REQUIRED", "FIXTURES_SETUP"),
        ("FIXTURES_CLEANUP", "FIXTURES_REQUIRED"),
        ("FIXTURES_CLEANUP", "FIXTURES_SETUP"),
    ];
    let of_test = |(own, test): (usize, &&Test)| {
        let named = links.iter().flat_map(|&(property, role)| {
            test.list(property).map(move |name| (role, name, property == "FIXTURES_REQUIRED"))
        });
        let found = named.flat_map(|(role, name, is_needed)| {
            index.get(&(role, name)).into_iter().flatten().map(move |&other| (other, is_needed))
        });
        found.filter(|&(other, _)| other != own).collect()
    };
    tests.iter().enumerate().map(of_test).collect()
}

fn runs_again(run: &TestRun, outcome: &Outcome, attempts: usize) -> bool {
    run.repeat.is_some_and(|(mode, most)| {
        attempts < most
            && match mode {
                Repeat::UntilFail => outcome.verdict == Verdict::Passed,
                Repeat::UntilPass => outcome.is_failure(),
                Repeat::AfterTimeout => outcome.verdict == Verdict::Timeout,
            }
    })
}

/// The outcome of each test that had its turn, in the order of the tests.
pub fn run<'a>(
    host: &dyn Host,
    run: &TestRun,
    tests: &[&'a Test],
    environment: &OrderedMap<Value, Value>,
    jobs: usize,
    report: &Report,
) -> Vec<(&'a Test, Outcome)> {
    let before = predecessors(tests);
    let weight = |test: &Test| {
        if test.properties.is_on("RUN_SERIAL") {
            jobs
        } else {
            (test.number("PROCESSORS").unwrap_or(1.0) as usize).clamp(1, jobs)
        }
    };
    let mut waiting: Vec<usize> = (0..tests.len()).collect();
    waiting.sort_by(|&left, &right| {
        tests[right].number("COST").unwrap_or(0.0).total_cmp(&tests[left].number("COST").unwrap_or(0.0))
    });
    let mut outcomes: Vec<Option<Outcome>> = tests.iter().map(|_| None).collect();
    let (mut attempts, mut locks, mut load, mut finished) =
        (vec![0; tests.len()], OrderedSet::<Value>::default(), 0, 0);
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        loop {
            let can_start = |&position: &usize| {
                before[position].iter().all(|&(other, _)| outcomes[other].is_some())
                    && load + weight(tests[position]) <= jobs
                    && tests[position].list("RESOURCE_LOCK").all(|lock| !locks.contains(&lock))
            };
            let startable = if load < jobs { waiting.iter().position(can_start) } else { None };
            // When nothing runs and nothing can start, the rest wait for each other.
            if let Some(place) = startable.or((load == 0 && !waiting.is_empty()).then_some(0)) {
                let (position, sender) = (waiting.remove(place), sender.clone());
                let test = tests[position];
                let is_missed = |&&(other, is_needed): &&(usize, bool)| {
                    outcomes[other].as_ref().is_none_or(|outcome| is_needed && outcome.is_failure())
                };
                let missed = before[position]
                    .iter()
                    .find(is_missed)
                    .map(|&(other, _)| cat!("Failed test dependencies: ", tests[other].name, "\n"));
                load += weight(test);
                locks.extend(test.list("RESOURCE_LOCK"));
                report.begin(test);
                let work = move || {
                    missed.map_or_else(
                        || outcome::run(host, run, test, environment),
                        |text| Outcome::without_running(Verdict::NotRun, text),
                    )
                };
                scope.spawn(move || sender.send((position, work())));
                continue;
            }
            let Some((position, outcome)) = (load > 0).then(|| receiver.recv().ok()).flatten() else { break };
            load -= weight(tests[position]);
            tests[position].list("RESOURCE_LOCK").for_each(|lock| _ = locks.swap_remove(&lock));
            attempts[position] += 1;
            let is_repeated = runs_again(run, &outcome, attempts[position]);
            finished += usize::from(!is_repeated);
            report.end(tests[position], &outcome, (!is_repeated).then_some(finished));
            if is_repeated {
                waiting.insert(0, position);
                continue;
            }
            if run.stop_on_failure && outcome.is_failure() {
                waiting.clear();
            }
            outcomes[position] = Some(outcome);
        }
    });
    tests.iter().zip(outcomes).filter_map(|(&test, outcome)| Some((test, outcome?))).collect()
}
