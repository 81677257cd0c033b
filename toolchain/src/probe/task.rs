//! A step whose inputs are all known, and the key under which its result is kept.

use std::sync::{Arc, Mutex, OnceLock};

use interpreter::Host;
use model::{ByteSlice, Value, cat};
use rustc_hash::FxHashMap;

use super::driver::{self, HELPERS, Kind};
use super::line::{Action, Line, plain_words};
use super::site::Site;
use super::{Digest, Environment, Step, digest, locked};

/// The starts of the names of the variables that every program reads.
pub(super) const LOADER_VARIABLES: &str = "LD LANG LC_ LOCPATH";

/// The same for compilers, assemblers and linkers.
const COMPILER_VARIABLES: &str = "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH OBJC LIBRARY_PATH COMPILER_PATH GCC COLLECT_ \
                                  GNUTARGET SOURCE_DATE_EPOCH CCC_ CLANG LLVM NVCC CUDA CICC PTXAS INCLUDES LIBRARIES \
                                  HIP HCC_ HSA_ DEVICE_LIB_PATH ROCM SYCL INTEL ICX ICPX ONEAPI CCACHE_ SCCACHE_ MOLD DEB_BUILD_ SDKROOT";

/// These make a compiler write its dependencies elsewhere.
const OPAQUE_VARIABLES: [&str; 2] = ["DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"];

/// The variables whose names start in one of these ways, in a fixed order.
pub(super) fn variables<'a>(environment: &'a Environment, starts: &[&str]) -> Vec<(&'a Value, &'a Value)> {
    let (mut by_first, starts) =
        ([const { Vec::new() }; 32], starts.iter().flat_map(|starts| starts.as_bytes().split(|&byte| byte == b' ')));
    let first = |name: &[u8]| name.first().map_or(0, |byte| usize::from(byte % 32));
    starts.filter(|start| !start.is_empty()).for_each(|start| by_first[first(start)].push(start));
    let is_chosen = |name: &[u8]| by_first[first(name)].iter().any(|start| name.starts_with(start));
    let mut chosen: Vec<_> = environment.iter().filter(|(name, _)| is_chosen(name)).collect();
    chosen.sort();
    chosen
}

pub(super) fn compiler_variables(environment: &Environment) -> Vec<(&Value, &Value)> {
    variables(environment, &[LOADER_VARIABLES, COMPILER_VARIABLES])
}

/// The program that does a step's work.
pub(super) struct Driver {
    pub kind: Kind,
    pub program: Value,
    /// The files that [`HELPERS`] name on the search path.
    pub helpers: Vec<Value>,
}

pub(super) struct Task {
    /// Run in order.
    pub commands: Vec<Vec<Value>>,
    pub driver: Arc<Driver>,
    pub line: Line,
    pub key: Digest,
    /// Whether it names the build folder, so that what it reads there belongs to each build anew.
    pub names_top: bool,
}

/// By the program's name and the search path.
type Drivers = FxHashMap<(Value, Value), Option<Arc<Driver>>>;

/// Makes tasks of steps.
pub(super) struct Planner {
    host: Arc<dyn Host>,
    drivers: Mutex<Drivers>,
    processor: OnceLock<Option<Digest>>,
}

impl Planner {
    pub fn new(host: Arc<dyn Host>) -> Planner {
        Planner { host, drivers: Mutex::default(), processor: OnceLock::new() }
    }

    pub fn forget(&self) {
        locked(&self.drivers).clear();
    }

    fn driver(&self, name: &Value, search: &Value) -> Option<Arc<Driver>> {
        let host = &*self.host;
        let identify = || {
            let own = model::path::name(name);
            let given = name.contains(&b'/').then(|| name.clone());
            let mut candidates = given.into_iter().chain(driver::on_path(host, search, own));
            // A cache under a compiler's name runs the next program of that name.
            let (program, kind) = loop {
                let program = candidates.next().filter(|program| model::path::is_absolute(program))?;
                match driver::recognize(host, &program)? {
                    Kind::Cache if !own.ends_with(b"ccache") => {}
                    kind => break (program, kind),
                }
            };
            let helpers = HELPERS.iter().filter_map(|name| driver::on_path(host, search, name.as_bytes()).next());
            Some(Arc::new(Driver { kind, program, helpers: helpers.collect() }))
        };
        locked(&self.drivers).entry((name.clone(), search.clone())).or_insert_with(identify).clone()
    }

    fn processor(&self) -> Option<Digest> {
        *self.processor.get_or_init(|| {
            let listing = self.host.read(b"/proc/cpuinfo").ok()?;
            let varies = |line: &&[u8]| line.contains_str("MHz") || line.to_ascii_lowercase().starts_with(b"bogomips");
            Some(digest(&listing.lines().filter(|line| !varies(line)).collect::<Vec<_>>()))
        })
    }

    /// What the driver of AMD's GPUs says of each.
    fn gpus(&self) -> Vec<Vec<u8>> {
        let describe =
            |node: usize| self.host.read(&cat!("/sys/class/kfd/kfd/topology/nodes/", node, "/properties")).ok();
        (0..).map_while(describe).collect()
    }

    pub fn task(&self, site: &Site, step: &Step) -> Option<Task> {
        let environment = &site.job.environment;
        let search = environment.get(&b"PATH"[..]).unwrap_or(Value::empty());
        let mut commands = step.command.split_str(" && ").map(plain_words).collect::<Option<Vec<_>>>()?;
        // An output is always removed before its step.
        commands.retain(|words| words[1..] != ["-E".into(), "rm".into(), "-f".into(), step.output.clone()]);
        let mut words = &commands.first()?[..];
        let mut driver = self.driver(&words[0], search)?;
        if driver.kind == Kind::Cache {
            words = &words[1..];
            driver = self.driver(words.first()?, search)?;
        }
        let is_archiver =
            |words: &Vec<Value>| self.driver(&words[0], search).is_some_and(|it| it.kind == Kind::Archiver);
        let line = match driver.kind {
            Kind::Archiver if commands.iter().all(is_archiver) => {
                let named = commands.iter().flatten().filter(|word| **word != step.output);
                let is_plain = |word: &Value| !word.starts_with(b"@") && !word.starts_with(b"--");
                named.clone().all(is_plain).then(|| Line {
                    action: Action::Archive,
                    files: named.cloned().collect(),
                    ..Line::default()
                })?
            }
            Kind::Compiler | Kind::Nvcc | Kind::Hipcc if commands.len() == 1 => Line::read(&words[1..], &step.output)?,
            _ => return None,
        };
        let variables = compiler_variables(environment);
        let fixed = variables.iter().map(|(_, value)| *value).chain(&line.selectors).chain([&driver.program]);
        let is_redirected = OPAQUE_VARIABLES.iter().any(|name| environment.contains_key(name.as_bytes()));
        if is_redirected || fixed.into_iter().any(|text| site.nominal.occur_in(text)) {
            return None;
        }
        let portable: Vec<Value> = commands.iter().flatten().map(|word| site.nominal.portable(word)).collect();
        let sources = line.sources.iter().map(|source| site.content(&*self.host, source));
        let made = line.files.iter().map(|file| site.held(&site.portable(file)).cloned());
        let inputs: Vec<Option<Value>> = sources.chain(made).collect();
        let files = (line.action == Action::Compile).then_some(&site.job.files);
        let processor = if line.depends_on_processor { self.processor()? } else { 0 };
        let processor = (processor, (driver.kind == Kind::Hipcc).then(|| self.gpus()));
        // nvcc prints the search path, and callers read it. hipcc finds Clang on it.
        let tools =
            (&driver.program, &driver.helpers, matches!(driver.kind, Kind::Nvcc | Kind::Hipcc).then_some(search));
        let key = digest(&(&portable, variables, tools, inputs, files, processor));
        let names_top = portable.iter().any(|word| super::places::names_top(word));
        Some(Task { commands, driver, line, key, names_top })
    }
}
