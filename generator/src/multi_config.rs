//! `Ninja Multi-Config`: one manifest for each configuration, which may also build others with its own tools.
//!
//! `impl-<Config>.ninja` has the steps, named `<name>:<Config>`, and includes `common.ninja`, which regenerates.
//! `build-<Config>.ninja` and `build.ninja` add the names that have no configuration in them.

use model::{Backtrace, Diagnostic, OrderedMap, OrderedSet, Value, cat};
use rustc_hash::FxHashSet;

use crate::assembly::{Assembly, Graph, Manifests, Section, side_effects};
use crate::graph::Step;
use crate::session::Generator;
use crate::write::ninja;
use crate::write::tests::is_one_of;

const COMMON: &str = "CMakeFiles/common.ninja";
/// Qualified, this names all that cleaning a configuration removes.
const BUILT: &str = "CMakeFiles/built";

fn steps_file(configuration: &Value) -> Value {
    cat!("CMakeFiles/impl-", configuration, ".ninja")
}

/// The manifest that builds one configuration.
pub fn configuration_manifest(configuration: &Value) -> Value {
    cat!("build-", configuration, ".ninja")
}

struct Choice {
    all: OrderedSet<Value>,
    /// Those that every manifest can build.
    cross: OrderedSet<Value>,
    /// The one whose steps `build.ninja` has.
    default: Value,
    /// Those that a plain name means in `build.ninja`.
    defaults: OrderedSet<Value>,
}

impl Choice {
    fn read(generator: &Generator) -> Result<Choice, Value> {
        let listed = |name: &str| generator.top_variable(name).elements().collect::<OrderedSet<_>>();
        let subset = |name: &str, whole: &OrderedSet<Value>, extra: Option<&Value>, whole_name: &str| match listed(name)
        {
            given if given.len() == 1 && given[0] == "all" => Ok(whole.clone()),
            given if given.iter().all(|one| whole.contains(one) || Some(one) == extra) => Ok(given),
            _ => Err(cat!(name, " is not a subset of ", whole_name)),
        };
        let all = listed("CMAKE_CONFIGURATION_TYPES");
        let default = listed("CMAKE_DEFAULT_BUILD_TYPE").first().or(all.first()).cloned();
        let default = default.ok_or("CMAKE_CONFIGURATION_TYPES names no configuration.")?;
        if !all.contains(&default) {
            return Err(cat!(
                "The configuration specified by CMAKE_DEFAULT_BUILD_TYPE (",
                default,
                ") is not present in CMAKE_CONFIGURATION_TYPES"
            ));
        }
        let cross = subset("CMAKE_CROSS_CONFIGS", &all, None, "CMAKE_CONFIGURATION_TYPES")?;
        if cross.is_empty() && listed("CMAKE_DEFAULT_CONFIGS").iter().any(|name| *name != default) {
            return Err(
                "CMAKE_DEFAULT_CONFIGS cannot be used without CMAKE_DEFAULT_BUILD_TYPE or CMAKE_CROSS_CONFIGS".into()
            );
        }
        let mut defaults = subset("CMAKE_DEFAULT_CONFIGS", &cross, Some(&default), "CMAKE_CROSS_CONFIGS")?;
        defaults.extend(defaults.is_empty().then(|| default.clone()));
        Ok(Choice { all, cross, default, defaults })
    }
}

/// Each name that users can ask for, with the configurations that have it.
#[derive(Default)]
struct Names(OrderedMap<Value, Vec<Value>>);

impl Names {
    fn note<'f>(&mut self, configuration: &Value, outputs: impl Iterator<Item = &'f Value>) {
        let suffix = cat!(":", configuration);
        for name in outputs.filter_map(|output| output.strip_suffix(suffix.bytes())) {
            self.0.entry(name.into()).or_default().push(configuration.clone());
        }
    }

    /// Makes each name, followed by `suffix`, stand for itself in some configurations.
    fn aliases(&self, suffix: &str, wanted: impl Fn(&Value) -> bool, taken: &FxHashSet<Value>) -> Vec<Step> {
        let alias = |(name, configurations): (&Value, &Vec<Value>)| {
            let meant = configurations.iter().filter(|one| wanted(one)).map(|one| cat!(name, ":", one));
            Step::alias(cat!(name, suffix), meant.collect())
        };
        self.0.iter().map(alias).filter(|step| !step.inputs.is_empty() && !taken.contains(&step.outputs[0])).collect()
    }
}

impl Assembly<'_> {
    /// The manifests of a build with several configurations.
    pub fn several(&self) -> Option<Manifests> {
        let root = self.generator;
        let choice =
            Choice::read(root).map_err(|problem| root.report(Diagnostic::error(&Backtrace::NONE, problem))).ok()?;
        let generators: Vec<_> = choice.all.iter().map(|name| root.for_configuration(name, None)).collect();
        let written: Vec<_> = generators.iter().flat_map(|one| one.requests()).map(|request| request.path).collect();
        let graphs = generators.iter().map(|one| self.named_graph(one, &written)).collect::<Option<Vec<_>>>()?;
        let read = self.add_files(&graphs);
        let (mut names, mut made) = (Names::default(), FxHashSet::default());
        for graph in &graphs {
            let clean = graph.generator.qualified(root.local("clean"), ":");
            names.note(&graph.generator.configuration, graph.made().chain([&clean]));
            made.extend(graph.made().cloned());
        }
        let mut common = names.aliases(":all", |one| choice.cross.contains(one), &made);
        let files = choice.all.iter().flat_map(|name| [steps_file(name), configuration_manifest(name)]);
        common.extend(root.upkeep_steps(
            files.chain([root.build_tool.manifest()]).map(|file| root.local(file)).collect(),
            read,
            &mut made,
        ));
        let (header, footer) = root.build_tool.frame(root);
        let mut manifests = vec![(COMMON.into(), [header, self.section(common).manifest].concat())];
        let entry = |configuration: &Value, wanted: &dyn Fn(&Value) -> bool| {
            let aliases = self.section(names.aliases("", wanted, &made)).manifest;
            [ninja::include(&root.local(steps_file(configuration))), aliases, footer.into()].concat()
        };
        for (name, graph) in choice.all.iter().zip(&graphs) {
            manifests.push((steps_file(name), self.steps_manifest(graph, &choice.cross, &written, &mut made.clone())?));
            manifests.push((configuration_manifest(name), entry(name, &|one| one == name)));
        }
        manifests.push((root.build_tool.manifest(), entry(&choice.default, &|one| choice.defaults.contains(one))));
        Some(manifests)
    }

    fn named_graph<'g>(&self, generator: &'g Generator<'g>, written: &[Value]) -> Option<Graph<'g>> {
        let mut graph = self.graph(generator, &[], written)?;
        let mut steps = generator.named_steps(&graph.units, &mut graph.made().cloned().collect());
        let built = graph.sections.iter().flat_map(|section| &section.built).cloned().collect();
        steps.push(Step::alias(generator.qualified(generator.local(BUILT), ":"), built));
        graph.sections.push(self.section(steps));
        Some(graph)
    }

    /// The steps of a configuration, and those of the `cross` ones as its programs run them.
    fn steps_manifest(
        &self,
        own: &Graph,
        cross: &OrderedSet<Value>,
        written: &[Value],
        known: &mut FxHashSet<Value>,
    ) -> Option<Vec<u8>> {
        let (tools, file) = (own.generator, own.generator.local(steps_file(&own.generator.configuration)));
        let others = cross.iter().filter(|name| **name != tools.configuration);
        let generators: Vec<_> = others.map(|name| tools.for_configuration(name, Some(tools))).collect();
        let others =
            generators.iter().map(|generator| self.named_graph(generator, written)).collect::<Option<Vec<_>>>()?;
        let (mut sections, mut made, mut last) = (Vec::<&Section>::new(), FxHashSet::default(), Vec::new());
        for Graph { generator, units, sections: all, .. } in [own].into_iter().chain(&others) {
            for (position, section) in all.iter().enumerate() {
                // A custom command whose file does not name the configuration runs for the first one only.
                let is_shared = generator.tools.is_some() && section.made.iter().any(|file| made.contains(file));
                if position < units.len() || !is_shared {
                    made.extend(&section.made);
                    sections.push(section);
                }
            }
            let mut remove = generator.build_program();
            remove.flag("-f ", &file).text("-t clean").word(generator.qualified(generator.local(BUILT), ":"));
            last.push(generator.clean_step(Some(remove)));
        }
        last.extend(side_effects(sections.iter().copied(), known));
        let (first, last) = (ninja::include(&tools.local(COMMON)), self.section(last));
        let steps = sections.into_iter().chain([&last]).map(|section| &section.manifest[..]);
        Some([&first[..]].into_iter().chain(steps).collect::<Vec<_>>().concat())
    }
}

/// What `write` gives for each configuration, as one script that chooses by `variable` where they differ.
pub fn script_for_each<'a>(
    all: &[&'a Generator<'a>],
    variable: &str,
    otherwise: &[u8],
    write: impl Fn(&'a Generator<'a>, &mut Vec<u8>),
) -> Vec<u8> {
    let mut scripts = vec![Vec::new(); all.len()];
    all.iter().zip(&mut scripts).for_each(|(generator, out)| write(generator, out));
    if scripts.iter().all(|script| *script == scripts[0]) {
        return scripts.swap_remove(0);
    }
    let branches = all.iter().zip(scripts).map(|(generator, script)| {
        cat!("if(", is_one_of(variable, std::slice::from_ref(&generator.configuration)), ")\n", script)
    });
    cat!(model::list::join_with(branches, "else"), "else()\n", otherwise, "endif()\n").to_vec()
}

/// The configuration that is installed when none is asked for: the most optimised one.
pub fn installed_by_default<'a>(all: &[&'a Generator<'a>]) -> &'a Value {
    let named = |name: &&str| all.iter().find(|generator| generator.config == *name);
    &["RELEASE", "MINSIZEREL", "RELWITHDEBINFO", "DEBUG"].iter().find_map(named).unwrap_or(&all[0]).configuration
}
