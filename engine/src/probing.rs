//! The probes of one configure, with the scout that looks ahead for them.

use std::sync::Arc;

use builtins::languages::probe::attach;
use interpreter::Context;
use interpreter::host::Followed;
use model::text;
use toolchain::probe::{Prober, Setup};

use crate::timings::Timings;
use crate::{Configure, Reporting};

/// Dropping it waits for the last job that was started ahead.
pub struct Probing {
    prober: Prober,
    timings: Option<Timings>,
}

impl Probing {
    pub fn start(configure: &Configure, cx: &mut Context, followed: Arc<Followed>) -> Probing {
        let mut parallelism = configure.settings.parallelism.clone();
        let level = cx.env("CMAKE_BUILD_PARALLEL_LEVEL").and_then(|level| text::integer(level));
        parallelism.limit =
            parallelism.limit.or(level.and_then(|level| usize::try_from(level).ok().filter(|&level| level > 0)));
        let (source_dir, binary_dir) = (cx.model.root().source_dir.clone(), cx.model.root().binary_dir.clone());
        let mut again = configure.clone();
        (again.settings.reporting, again.settings.observing) = (Reporting::default(), None);
        let scout = move |prober: Prober, is_cancelled| {
            let Ok(mut cx) = again.prepare(prober.host().clone()) else { return };
            cx.is_cancelled = is_cancelled;
            attach(&mut cx, prober);
            // Its errors come from its guesses, or the real run will report them.
            builtins::project::configure_root(&mut cx).ok();
        };
        let setup = Setup { source_dir, binary_dir, parallelism };
        let prober = Prober::leading(followed.clone(), setup, Arc::new(scout), crate::STACK_SIZE);
        attach(cx, prober.clone());
        Probing { timings: configure.timings.then(|| Timings::start(cx, prober.clone(), followed)), prober }
    }

    /// How many cores may be used.
    pub fn limit(&self) -> usize {
        self.prober.limit()
    }

    pub fn stop(&self) {
        self.prober.stop();
    }

    /// Prints the timings, if they are wanted, of a run whose scripts ended at this time.
    pub fn report(&self, cx: &mut Context, configured: std::time::SystemTime) {
        self.timings.iter().for_each(|timings| timings.print(cx, configured));
    }
}

impl Drop for Probing {
    fn drop(&mut self) {
        self.prober.finish();
    }
}
