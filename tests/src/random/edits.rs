//! Random changes to a project. A new project is an empty one after many of them.

use fastrand::Rng;

use super::features::{FEATURES, Feature, Fit};
use super::project::{Directory, Features, KINDS, Project, Target};

/// Changes the project and says how, unless there is nothing that it applies to.
type Edit = fn(&mut Editor) -> Option<String>;

/// Each edit with its weight in a new project, and later.
const EDITS: [(Edit, usize, usize); 15] = [
    (Editor::add_directory, 2, 1),
    (Editor::add_target, 4, 2),
    (Editor::add_source, 2, 1),
    (Editor::toggle_link, 6, 2),
    (Editor::toggle_feature, 20, 6),
    (Editor::toggle_export, 1, 1),
    (Editor::change_setting, 1, 4),
    (Editor::change_feature, 0, 10),
    (Editor::change_source, 0, 2),
    (Editor::change_kind, 0, 2),
    (Editor::move_target, 0, 1),
    (Editor::rename_target, 0, 1),
    (Editor::remove_target, 0, 1),
    (Editor::rename_directory, 0, 1),
    (Editor::remove_directory, 0, 1),
];

const SETTINGS: [(&str, &[&str]); 7] = [
    ("SWITCH_0", &["ON", "OFF"]),
    ("SWITCH_1", &["ON", "OFF"]),
    ("BUILD_SHARED_LIBS", &["ON", "OFF"]),
    ("CMAKE_BUILD_TYPE", &["", "Debug", "Release"]),
    ("CMAKE_C_FLAGS", &["", "-O1", "-fno-common -Wall"]),
    ("CMAKE_INSTALL_PREFIX", &["/opt/one", "/opt/two"]),
    ("CMAKE_SKIP_INSTALL_RPATH", &["ON", "OFF"]),
];

const FIRST_EDITS: usize = 45;

pub struct Editor {
    pub project: Project,
    pub random: Rng,
    last_key: u32,
}

impl Editor {
    pub fn new(seed: u64) -> Editor {
        let mut editor = Editor { project: Project::default(), random: Rng::with_seed(seed), last_key: 0 };
        editor.project.directories.insert(0, Directory { name: "top".into(), ..Directory::default() });
        editor.add_target();
        for _ in 0..FIRST_EDITS {
            editor.apply(|(_, weight, _)| weight);
        }
        editor
    }

    pub fn edit(&mut self) -> String {
        self.apply(|(.., weight)| weight)
    }

    fn apply(&mut self, weight: fn((Edit, usize, usize)) -> usize) -> String {
        let lots: Vec<_> = EDITS.into_iter().flat_map(|row| std::iter::repeat_n(row.0, weight(row))).collect();
        loop {
            if let Some(description) = self.random.choice(&lots).and_then(|edit| edit(self)) {
                return description;
            }
        }
    }

    fn key(&mut self) -> u32 {
        self.last_key += 1;
        self.last_key
    }

    pub fn any_directory(&mut self) -> u32 {
        self.random.choice(self.project.directories.keys().copied()).unwrap_or_default()
    }

    fn any_target(&mut self) -> Option<&mut Target> {
        self.random.choice(self.project.targets.values_mut())
    }

    fn add_directory(&mut self) -> Option<String> {
        let (parent, key) = (Some(self.any_directory()), self.key());
        self.project.directories.insert(key, Directory { name: format!("d{key}"), parent, features: Features::new() });
        Some(format!("add d{key}"))
    }

    fn rename_directory(&mut self) -> Option<String> {
        let name = format!("d{}", self.key());
        let directory = self.random.choice(self.project.directories.values_mut().skip(1))?;
        Some(format!("rename {} to {name}", std::mem::replace(&mut directory.name, name.clone())))
    }

    fn remove_directory(&mut self) -> Option<String> {
        let key = self.any_directory();
        let is_leaf = key != 0 && self.project.directories.values().all(|other| other.parent != Some(key));
        let directory = is_leaf.then(|| self.project.directories.remove(&key))??;
        self.project.targets.retain(|_, target| target.directory != key);
        Some(format!("remove {}", directory.name))
    }

    fn add_target(&mut self) -> Option<String> {
        let (key, directory, kind) = (self.key(), self.any_directory(), self.random.choice(KINDS)?);
        let (sources, links, features) = Default::default();
        self.project.targets.insert(key, Target { name: format!("t{key}"), directory, kind, sources, links, features });
        Some(format!("add t{key}"))
    }

    fn rename_target(&mut self) -> Option<String> {
        let name = format!("t{}", self.key());
        Some(format!("rename {} to {name}", std::mem::replace(&mut self.any_target()?.name, name.clone())))
    }

    fn move_target(&mut self) -> Option<String> {
        let (directory, target) = (self.any_directory(), self.any_target()?);
        target.directory = directory;
        Some(format!("move {}", target.name))
    }

    fn change_kind(&mut self) -> Option<String> {
        let (kind, target) = (self.random.choice(KINDS)?, self.any_target()?);
        target.kind = kind;
        Some(format!("make {} {kind:?}", target.name))
    }

    fn remove_target(&mut self) -> Option<String> {
        let key = self.random.choice(self.project.targets.keys().copied())?;
        Some(format!("remove {}", self.project.targets.remove(&key)?.name))
    }

    fn add_source(&mut self) -> Option<String> {
        let (key, target) = (self.key(), self.any_target()?);
        target.sources.insert(key, key);
        Some(format!("add a source to {}", target.name))
    }

    /// Removes a source, renames it, or changes its code.
    fn change_source(&mut self) -> Option<String> {
        let (key, way, target) = (self.key(), self.random.u8(..3), self.any_target()?);
        let (old, number) = target.sources.pop_first()?;
        target.sources.extend([None, Some((key, number)), Some((old, key))][usize::from(way)]);
        Some(format!("change a source of {}", target.name))
    }

    fn toggle_link(&mut self) -> Option<String> {
        let keys = self.random.choose_multiple(self.project.targets.keys().copied(), 2);
        let (&library, &user) = keys.iter().min().zip(keys.iter().max()).filter(|(low, high)| low != high)?;
        let visibility = self.random.choice(["PRIVATE", "PUBLIC", "INTERFACE"])?;
        let target = self.project.targets.get_mut(&user)?;
        if target.links.remove(&library).is_none() {
            target.links.insert(library, visibility);
        }
        Some(format!("toggle a link of {}", target.name))
    }

    /// The name and the features of some directory or target that a feature fits.
    fn owner_for(&mut self, feature: &Feature) -> Option<(&str, &mut Features)> {
        if feature.fit == Fit::Directory {
            let directory = self.random.choice(self.project.directories.values_mut())?;
            return Some((&directory.name, &mut directory.features));
        }
        let target = self.any_target().filter(|target| target.fits(feature.fit))?;
        Some((&target.name, &mut target.features))
    }

    fn toggle_feature(&mut self) -> Option<String> {
        let (position, number) = (self.random.usize(..FEATURES.len()), self.random.u32(1..5));
        let (owner, features) = self.owner_for(&FEATURES[position])?;
        let is_new = features.remove(&position).is_none();
        features.extend(is_new.then_some((position, number)));
        Some(format!("{} \"{}\" in {owner}", if is_new { "add" } else { "remove" }, FEATURES[position].name))
    }

    /// Numbers come round again, as they do when a user switches between branches.
    fn change_feature(&mut self) -> Option<String> {
        let Project { directories, targets, .. } = &mut self.project;
        let owners = (directories.values_mut().map(|directory| (&directory.name, &mut directory.features)))
            .chain(targets.values_mut().map(|target| (&target.name, &mut target.features)));
        let all: Vec<_> =
            owners.flat_map(|(owner, features)| features.iter_mut().map(move |row| (owner, row))).collect();
        let (owner, (&position, number)) = self.random.choice(all)?;
        *number = (*number + self.random.u32(..3)) % 4 + 1;
        Some(format!("change \"{}\" in {owner}", FEATURES[position].name))
    }

    fn toggle_export(&mut self) -> Option<String> {
        self.project.is_exported ^= true;
        Some("toggle the export".into())
    }

    fn change_setting(&mut self) -> Option<String> {
        let (name, values) = self.random.choice(SETTINGS)?;
        let value = self.random.choice(values)?;
        self.project.settings.insert(name, (*value).into());
        Some(format!("set {name} to \"{value}\""))
    }
}
