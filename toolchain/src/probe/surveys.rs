//! The surveys of this run, each made when a step first needs it.

use std::sync::{Arc, Mutex, OnceLock};

use interpreter::Host;
use model::{ByteSlice, Value, path};
use rustc_hash::FxHashMap;

use super::driver::{Kind, Survey, Surveyor};
use super::line::Action;
use super::reads::{Run, is_refusal};
use super::site::Site;
use super::task::{Task, compiler_variables};
use super::{Digest, Watch, digest, in_english, locked};

type ByLanguage = Vec<(Value, Arc<OnceLock<Option<Arc<Survey>>>>)>;

/// For each compiler and its options.
#[derive(Default)]
pub(super) struct Surveys(Mutex<FxHashMap<Digest, ByLanguage>>);

impl Surveys {
    /// Where the compiler of a task that has been run looks.
    pub fn survey(&self, host: &dyn Host, site: &Site, task: &Task, run: &Run) -> Option<Arc<Survey>> {
        if task.driver.kind == Kind::Archiver {
            return Some(Arc::default());
        }
        let (line, environment) = (&task.line, in_english(&site.job.environment));
        let with = |selectors: &[Value], log: &[u8]| {
            let compiler = [std::slice::from_ref(&task.driver.program), selectors].concat();
            let key = digest(&(&compiler, &task.driver.helpers, compiler_variables(&environment)));
            let (language, survey) = {
                let mut surveys = locked(&self.0);
                let known = surveys.entry(key).or_default();
                // What a link searches is the same in every language.
                let is_apt = |(language, _): &&(Value, _)| line.language.as_ref().is_none_or(|own| own == language);
                known.iter().find(is_apt).cloned().unwrap_or_else(|| {
                    known.push((line.language.clone().unwrap_or("c".into()), Arc::default()));
                    known[known.len() - 1].clone()
                })
            };
            let surveyor = Surveyor { host, environment: &environment, folder: &site.actual.folder };
            let ask = || surveyor.survey(task.driver.kind, &compiler, language.keyword(), log).map(Arc::new);
            survey.get_or_init(ask).clone()
        };
        let is_typical = line.header_folders.is_empty() && line.action != Action::Link;
        let survey = with(&line.selectors, if is_typical { &run.log } else { b"" });
        // A compiler that rejects the options does so again while it is the same compiler.
        let survey = survey.or_else(|| (run.status != Some(0) && is_refusal(&run.log)).then(|| with(&[], b""))?)?;
        let paths = survey.tools.iter().map(Watch::path).chain(&survey.headers).chain(&survey.libraries);
        paths.into_iter().all(|path| path::within(path, &site.nominal.top).is_none()).then_some(survey)
    }

    /// Whether a task is likely to succeed. Most that fail lack the last header that they name.
    pub fn expect_success(&self, host: &dyn Host, site: &Site, task: &Task) -> bool {
        let known =
            locked(&self.0).values().flatten().filter_map(|(_, survey)| survey.get()?.clone()).collect::<Vec<_>>();
        let mut folders = known.iter().flat_map(|survey| &survey.headers).chain(&task.line.header_folders);
        let source = task.line.sources.first().and_then(|source| site.content(host, source)).unwrap_or_default();
        let certain = source.lines().take_while(|line| !line.starts_with(b"#if"));
        let last = certain.filter_map(|line| line.strip_prefix(b"#include <")?.split_str(">").next()).last();
        known.is_empty() || last.is_none_or(|name| folders.any(|folder| host.exists(&path::join(folder, name))))
    }
}
