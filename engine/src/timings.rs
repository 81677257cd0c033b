//! `--timings`: where the time of a configure went.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use interpreter::host::{Followed, Stream};
use interpreter::{Context, Stopwatch};
use model::path;
use toolchain::probe::Prober;

const FILES_SHOWN: usize = 8;

pub struct Timings {
    start: SystemTime,
    prober: Prober,
    followed: Arc<Followed>,
}

impl Timings {
    pub fn start(cx: &mut Context, prober: Prober, followed: Arc<Followed>) -> Timings {
        let (start, probes, children) = (cx.host.now(), prober.clone(), followed.clone());
        let elapsed =
            move || probes.host().now().duration_since(start).unwrap_or_default().saturating_sub(probes.waited());
        cx.stopwatch = Some(Box::new(Stopwatch::new(move || elapsed().saturating_sub(children.children().1))));
        Timings { start, prober, followed }
    }

    /// Prints the table, for a run whose scripts ended at this time.
    pub fn print(&self, cx: &mut Context, configured: SystemTime) {
        let since = |time: SystemTime| cx.host.now().duration_since(time).unwrap_or_default();
        let (total, generation) = (since(self.start), since(configured));
        let (probes, (count, children), tally) = (self.prober.waited(), self.followed.children(), self.prober.tally());
        let mut files: Vec<_> = cx.stopwatch.take().into_iter().flat_map(|stopwatch| stopwatch.by_file).collect();
        files.sort_by_key(|(_, spent)| std::cmp::Reverse(*spent));
        let mut rows: Vec<(Duration, String)> =
            vec![(total.saturating_sub(generation + probes + children), "scripts".into())];
        for (file, spent) in files.iter().take(FILES_SHOWN) {
            let name = [cx.model.root().source_dir.clone(), cx.value("CMAKE_ROOT")]
                .iter()
                .find_map(|folder| path::within(file, folder));
            rows.push((*spent, format!("  {}", model::Value::new(name.unwrap_or(file)))));
        }
        let [needed, run, ahead] = [&tally.needed, &tally.run, &tally.run_ahead].map(|count| count.load(Relaxed));
        rows.push((probes, format!("probes and queries ({needed} steps needed; {run} run in turn, {ahead} ahead)")));
        rows.extend([
            (children, format!("child processes ({count})")),
            (generation, "generation".into()),
            (total, "total".into()),
        ]);
        let line = |(spent, label): &(Duration, String)| {
            let share = 100.0 * spent.as_secs_f64() / total.as_secs_f64().max(1e-9);
            format!("{:9.1} ms {share:4.0}%  {label}\n", spent.as_secs_f64() * 1e3)
        };
        cx.host.print(Stream::Output, format!("-- Timings:\n{}", rows.iter().map(line).collect::<String>()).as_bytes());
    }
}
