//! Works out from a target's files which runs of moc and uic it needs.

use interpreter::Host;
use model::{ByteSlice, OrderedMap, Value, cat, path, put, text};
use pattern::Pattern;
use rustc_hash::FxHashSet;

use super::mentions::Mentions;
use crate::helpers::{Outcome, Settings, read};
use crate::qt::HEADER_EXTENSIONS;

pub struct Job {
    pub command: Vec<Value>,
    /// The file that the command translates comes first.
    pub inputs: Vec<Value>,
    pub output: Value,
    pub is_in_compilation: bool,
}

pub struct Planner<'a> {
    host: &'a dyn Host,
    settings: &'a Settings,
    moc: Option<&'a Value>,
    uic: Option<&'a Value>,
    mentions: OrderedMap<&'a Value, Mentions>,
    no_moc: FxHashSet<&'a Value>,
    no_uic: FxHashSet<&'a Value>,
}

/// The jobs by their outputs.
#[derive(Default)]
struct Jobs(OrderedMap<Value, Job>);

impl Jobs {
    fn add(&mut self, job: Job) -> Outcome {
        let (output, input) = (job.output.clone(), job.inputs[0].clone());
        match self.0.insert(output.clone(), job).filter(|earlier| earlier.inputs[0] != input) {
            Some(earlier) => Err(cat!(
                "The included file\n  ",
                output,
                "\nwould be made both from\n  ",
                earlier.inputs[0],
                "\nand from\n  ",
                input
            )),
            None => Ok(()),
        }
    }
}

/// The name that an include has without its prefix and its extension, such as `sub/a` for `sub/moc_a.cpp`.
fn base_of(included: &[u8], prefix: &str) -> Value {
    let name = path::name(included);
    cat!(included[..included.len() - name.len()], name[prefix.len()..name.len() - path::extension(name).len()])
}

impl<'a> Planner<'a> {
    pub fn new(
        host: &'a dyn Host,
        settings: &'a Settings,
        moc: Option<&'a Value>,
        uic: Option<&'a Value>,
    ) -> Outcome<Self> {
        let files = settings.all("headers").iter().chain(settings.all("sources"));
        let mentions = files.map(|file| Ok((file, Mentions::of(&read(host, file)?, settings.all("macros")))));
        let [no_moc, no_uic] = ["no moc", "no uic"].map(|name| settings.all(name).iter().collect());
        Ok(Planner { host, settings, moc, uic, mentions: mentions.collect::<Outcome<_>>()?, no_moc, no_uic })
    }

    pub fn read_files(&self) -> impl Iterator<Item = &Value> {
        self.mentions.keys().copied()
    }

    pub fn preprocessor_options(&self) -> Vec<Value> {
        let searched = self.settings.all("searched").iter().map(|directory| cat!("-I", directory));
        self.settings.all("definitions").iter().cloned().chain(searched).collect()
    }

    /// The jobs, and what the compilation source includes.
    pub fn jobs(&self) -> Outcome<(Vec<Job>, Vec<Value>)> {
        let (mut jobs, mut compiled) = (Jobs::default(), Vec::new());
        let for_moc = |list: &str| {
            self.settings.all(list).iter().filter(|file| self.moc.is_some() && !self.no_moc.contains(file))
        };
        for source in for_moc("sources") {
            self.add_included_mocs(source, &mut jobs)?;
        }
        let included: FxHashSet<_> = jobs.0.values().map(|job| job.inputs[0].clone()).collect();
        for header in
            for_moc("headers").filter(|header| self.mentions[header].moc_macro.is_some() && !included.contains(*header))
        {
            let name = self.settings.get(cat!("output of ", header));
            let job = self.moc_job(header, path::join(path::parent(self.settings.get("compilation")), name))?;
            jobs.add(Job { is_in_compilation: true, ..job })?;
            compiled.push(name.clone());
        }
        if let Some(uic) = self.uic {
            for (file, mentions) in self.mentions.iter().filter(|(file, _)| !self.no_uic.contains(*file)) {
                mentions.forms.iter().try_for_each(|included| self.add_form(uic, file, included, &mut jobs))?;
            }
        }
        Ok((jobs.0.into_values().collect(), compiled))
    }

    fn included_file(&self, included: &[u8]) -> Value {
        path::absolute(included, self.settings.get("includes"))
    }

    /// Strictly, `<name>.moc` is made from the source itself and `moc_<name>.cpp` from a header. Relaxed, either may be.
    fn add_included_mocs(&self, source: &Value, jobs: &mut Jobs) -> Outcome {
        let (mentions, is_relaxed) = (&self.mentions[source], text::is_on(self.settings.get("relaxed")));
        let (own, other_form) = (cat!(path::stem(source), ".moc"), cat!("moc_", path::stem(source), ".cpp"));
        let named =
            |list: &'_ [Value], name: &Value| list.iter().find(|included| *name == path::name(included)).cloned();
        let for_itself = match &mentions.moc_macro {
            None if is_relaxed => None,
            None => named(&mentions.source_mocs, &own),
            Some(name) => {
                let relaxed = || named(&mentions.header_mocs, &other_form).filter(|_| is_relaxed);
                let advice = "\". Add that include, or set SKIP_AUTOMOC for the file.";
                let missing =
                    || cat!(source, "\ncontains a \"", name, "\" macro, but does not include \"", own, advice);
                Some(named(&mentions.source_mocs, &own).or_else(relaxed).ok_or_else(missing)?)
            }
        };
        for (includes, prefix) in [(&mentions.source_mocs, ""), (&mentions.header_mocs, "moc_")] {
            for included in includes {
                let lead = || cat!(source, "\nincludes the moc file \"", included, "\", ");
                let base = base_of(included, prefix);
                let input = match () {
                    () if for_itself.as_ref() == Some(included) => source.clone(),
                    () if prefix.is_empty() && !is_relaxed => {
                        return Err(cat!(lead(), "which belongs to another source. Its own is \"", own, "\"."));
                    }
                    () => self.find_header(source, &base).ok_or_else(|| {
                        cat!(lead(), "but no header \"", base, ".h\" is beside it or in an include directory.")
                    })?,
                };
                if !self.no_moc.contains(&input) {
                    jobs.add(self.moc_job(&input, self.included_file(included))?)?;
                }
            }
        }
        Ok(())
    }

    /// Where a file that `includer` names may be.
    fn places(&self, includer: &Value, name: &[u8]) -> Vec<Value> {
        let directories =
            [path::parent(includer)].into_iter().chain(self.settings.all("searched").iter().map(Value::bytes));
        directories.map(|directory| path::absolute(name, directory)).collect()
    }

    fn find_header(&self, source: &Value, base: &Value) -> Option<Value> {
        let named = |place: Value| HEADER_EXTENSIONS.map(|extension| cat!(place, ".", extension));
        self.places(source, base).into_iter().flat_map(named).find(|file| self.host.is_file(file))
    }

    fn moc_job(&self, input: &Value, output: Value) -> Outcome<Job> {
        let (settings, moc) = (self.settings, self.moc.cloned().unwrap_or_default());
        let predefined = settings.all("predefined");
        let mut command = [vec![moc.clone()], self.preprocessor_options()].concat();
        command.extend(predefined.iter().flat_map(|file| ["--include".into(), file.clone()]));
        command.extend_from_slice(settings.all("moc options"));
        if text::is_on(settings.get("path prefix")) {
            let below =
                settings.all("searched").iter().find_map(|directory| path::within(path::parent(input), directory));
            command.extend(
                below
                    .into_iter()
                    .flat_map(|below| ["-p".into(), if below.is_empty() { "./".into() } else { below.into() }]),
            );
        }
        command.extend(["-o".into(), output.clone(), input.clone()]);
        let inputs = [std::slice::from_ref(input), predefined, &self.filtered_inputs(input)?, &[moc][..]].concat();
        Ok(Job { command, inputs, output, is_in_compilation: false })
    }

    /// The files that `AUTOMOC_DEPEND_FILTERS` finds named in an input.
    fn filtered_inputs(&self, input: &Value) -> Outcome<Vec<Value>> {
        let mut files = Vec::new();
        for filter in self.settings.all("filters").chunks_exact(2) {
            let content = read(self.host, input)?;
            let pattern = Pattern::new(&filter[1])
                .map_err(|_| cat!("AUTOMOC_DEPEND_FILTERS has the invalid expression ", filter[1]))?;
            let mut from = 0;
            while let Some(found) = pattern.search(&content, from).filter(|_| content.contains_str(&filter[0])) {
                let places = self.places(input, found.text(1, &content));
                files.extend(places.into_iter().find(|file| self.host.is_file(file)));
                from = found.whole().end.max(from + 1);
                if from >= content.len() {
                    break;
                }
            }
        }
        Ok(files)
    }

    fn add_form(&self, uic: &Value, includer: &Value, included: &Value, jobs: &mut Jobs) -> Outcome {
        let (name, settings) = (cat!(base_of(included, "ui_"), ".ui"), self.settings);
        let directories = [path::parent(includer)].into_iter().chain(settings.all("forms").iter().map(Value::bytes));
        let mut places = directories
            .flat_map(|directory| [&name[..], path::name(&name)].map(|name| path::absolute(name, directory)));
        let missing = || {
            cat!(
                includer,
                "\nincludes the uic file \"",
                included,
                "\", but \"",
                name,
                "\" is neither beside it nor in AUTOUIC_SEARCH_PATHS."
            )
        };
        let form = places.find(|file| self.host.is_file(file)).ok_or_else(missing)?;
        if self.no_uic.contains(&form) {
            return Ok(());
        }
        let output = self.included_file(included);
        let (options, files) = (settings.all(cat!("options of ", form)), ["-o".into(), output.clone(), form.clone()]);
        let command = [std::slice::from_ref(uic), settings.all("uic options"), options, &files].concat();
        jobs.add(Job { command, inputs: vec![form, uic.clone()], output, is_in_compilation: false })
    }

    /// What each file mentions, in the form that Qt's `cmake_automoc_parser` reads.
    pub fn parse_cache(&self) -> Vec<u8> {
        let mut out = b"# Written by rmake.\n".to_vec();
        for (file, mentions) in &self.mentions {
            put!(out, file, "\n");
            let lists = [mentions.moc_macro.as_slice(), &mentions.header_mocs, &mentions.source_mocs];
            for (tag, names) in ["mmc", "miu", "mid"].into_iter().zip(lists) {
                names.iter().for_each(|name| put!(out, " ", tag, ":", name, "\n"));
            }
        }
        out
    }
}
