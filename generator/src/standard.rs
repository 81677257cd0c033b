//! Language standards: which level a feature needs, and which flag selects a level.

use model::ByteSlice;
use model::{Value, cat};

use crate::unit::Unit;
use crate::usage::Requirement;

/// Each language that has standards, with its levels from the oldest.
const LEVELS: [(&str, &[&str]); 4] = [
    ("C", &["90", "99", "11", "17", "23"]),
    ("CXX", &["98", "11", "14", "17", "20", "23", "26"]),
    ("CUDA", &["03", "11", "14", "17", "20", "23", "26"]),
    ("HIP", &["98", "11", "14", "17", "20", "23", "26"]),
];

/// Languages that take the settings of C++ when they have none.
const FOLLOW_CXX: [&str; 2] = ["CUDA", "HIP"];

pub type Variables<'a> = &'a dyn Fn(&[u8]) -> Option<Value>;

fn levels(language: &str) -> &'static [&'static str] {
    LEVELS.iter().find(|(name, _)| *name == language).map_or(&[], |(_, levels)| levels)
}

pub fn rank(language: &str, level: &[u8]) -> Option<usize> {
    let level = if language == "CUDA" && level == b"98" { b"03" } else { level };
    levels(language).iter().position(|known| known.as_bytes() == level)
}

/// The value of a `CMAKE_<LANG>_KNOWN_FEATURES` or `CMAKE_<LANG><level>_KNOWN_FEATURES` property.
pub fn known_features(property: &[u8]) -> Option<Value> {
    let language = property.strip_prefix(b"CMAKE_")?.strip_suffix(b"_KNOWN_FEATURES")?;
    let (language, wanted) = language.split_at(language.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    let (language, levels) = LEVELS.iter().find(|(name, _)| name.as_bytes() == language)?;
    let chosen = levels.iter().filter(|level| wanted.is_empty() || level.as_bytes() == wanted);
    let features = model::list::join(chosen.map(|level| toolchain::features_of(language, level)));
    let (standards, others): (Vec<Value>, Vec<Value>) =
        features.elements().partition(|name| name.contains_str("_std_"));
    Some(model::list::join(standards.into_iter().filter(|_| wanted.is_empty()).chain(others)))
}

/// The language and the level that bring a feature.
pub fn origin_of(feature: &[u8]) -> Option<(&'static str, &'static str)> {
    let prefix = &feature[..feature.iter().position(|&byte| byte == b'_')?];
    let (language, levels) = LEVELS.iter().find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(prefix))?;
    let is_named = |level: &&&str| feature[prefix.len()..].strip_prefix(b"_std_") == Some(level.as_bytes());
    let brings = |level: &&&str| toolchain::features_of(language, level).has_element(feature);
    Some((language, levels.iter().find(is_named).or_else(|| levels.iter().find(brings))?))
}

/// The language and level to which a feature raises a target, whose standards so far `standard` gives.
pub fn standard_for_feature(
    variable: Variables,
    target: &Value,
    feature: &Value,
    standard: &dyn Fn(&str) -> Option<Value>,
) -> Result<Option<(&'static str, &'static str)>, String> {
    let (language, level) = origin_of(feature)
        .ok_or_else(|| format!("specified unknown feature \"{feature}\" for target \"{target}\"."))?;
    let setting = |name: &str| variable(&cat!("CMAKE_", language, "_", name)).unwrap_or_default();
    if setting("COMPILER_LOADED").is_empty() {
        return Ok(None);
    }
    let (offered, compiler) = (setting("COMPILE_FEATURES"), || {
        format!("{language} compiler\n\"{}\"\nversion {}.", setting("COMPILER_ID"), setting("COMPILER_VERSION"))
    });
    if offered.is_empty() {
        return Err(format!("no known features for {}", compiler()));
    }
    if !offered.has_element(feature) {
        return Err(format!("The compiler feature \"{feature}\" is not known to {}", compiler()));
    }
    let current = standard(language).unwrap_or_else(|| setting("STANDARD_DEFAULT"));
    if !current.is_empty() && rank(language, &current).is_none() {
        return Err(format!(
            "The {language}_STANDARD property on target \"{target}\" contained an invalid value: \"{current}\"."
        ));
    }
    Ok((rank(language, &current) < rank(language, level.as_bytes())).then_some((language, level)))
}

impl Unit<'_> {
    /// The standards that compile features have raised.
    fn raised_standards(&self) -> &[(&'static str, Value)] {
        self.memo().standards.get(self, || {
            let mut raised: Vec<(&'static str, Value)> = Vec::new();
            for feature in self.distinct(Requirement::CompileFeatures, "") {
                let so_far = |language: &str| {
                    let raised = raised.iter().rfind(|(name, _)| *name == language).map(|(_, level)| level);
                    raised.or_else(|| self.properties.get(cat!(language, "_STANDARD"))).cloned()
                };
                match standard_for_feature(
                    &|name| self.find_variable(name).cloned(),
                    &self.name,
                    &feature.value,
                    &so_far,
                ) {
                    Ok(level) => raised.extend(level.map(|(language, level)| (language, level.into()))),
                    Err(mut problem) => {
                        problem[..1].make_ascii_uppercase();
                        self.directory_error(problem);
                    }
                }
            }
            raised
        })
    }

    fn standard_property(&self, language: &str, suffix: &str) -> Option<&Value> {
        let of_cxx = || self.properties.get(cat!("CXX", suffix)).filter(|_| FOLLOW_CXX.contains(&language));
        self.properties.get(cat!(language, suffix)).or_else(of_cxx)
    }

    /// The level that the target asks for, directly or through its features.
    pub fn standard(&self, language: &str) -> Option<Value> {
        let own = |language: &str| {
            let raised = self.raised_standards().iter().rfind(|(name, _)| *name == language).map(|(_, level)| level);
            raised.or_else(|| self.properties.get(cat!(language, "_STANDARD"))).cloned()
        };
        let of_cxx = || own("CXX").or_else(|| self.find_variable("CMAKE_CXX_STANDARD_DEFAULT").cloned());
        own(language).or_else(|| FOLLOW_CXX.contains(&language).then(of_cxx).flatten())
    }

    /// Whether the target's standard has a feature. `None` when there is no such feature.
    /// While `decides_links`, the features of the linked targets cannot count.
    pub fn has_feature(&self, feature: &[u8], decides_links: bool) -> Option<bool> {
        let (language, level) = origin_of(feature)?;
        let standard = if decides_links {
            self.standard_property(language, "_STANDARD").cloned()
        } else {
            self.standard(language)
        };
        let standard = standard.unwrap_or_else(|| self.setting("CMAKE_{}_STANDARD_DEFAULT", language).clone());
        Some(
            self.setting("CMAKE_{}_COMPILE_FEATURES", language).has_element(feature)
                && rank(language, &standard) >= rank(language, level.as_bytes()),
        )
    }

    /// The options that select the standard, if the compiler's default does not serve.
    pub fn standard_options(&self, language: &str) -> Option<&Value> {
        let default = rank(language, self.setting("CMAKE_{}_STANDARD_DEFAULT", language))?;
        let is_modern = self.home().policies.is_new(128);
        let default_extensions = model::text::is_on(self.setting("CMAKE_{}_EXTENSIONS_DEFAULT", language));
        let extensions = self
            .standard_property(language, "_EXTENSIONS")
            .map_or(default_extensions || !is_modern, |value| model::text::is_on(value));
        let kind = if extensions { "_EXTENSION" } else { "_STANDARD" };
        let option = |level: &[u8]| self.find_variable(cat!("CMAKE_", language, level, kind, "_COMPILE_OPTION"));
        let at_rank = |rank: usize| option(levels(language)[rank].as_bytes());
        let warn = |consequence: &str| {
            if self.home().policies.is_unset(128) && self.generator.wants_warning(self.directory, 128) {
                self.policy_warning(128, cat!("For compatibility with older versions of CMake, ", consequence));
            }
        };
        let Some(level) = self.standard(language).filter(|level| !level.is_empty()) else {
            if extensions != default_extensions {
                warn(if extensions {
                    "compiler extensions won't be enabled."
                } else {
                    "compiler extensions won't be disabled."
                });
            }
            return if is_modern {
                at_rank(default).filter(|_| extensions != default_extensions)
            } else {
                option(b"").filter(|_| extensions)
            };
        };
        let wanted = rank(language, &level);
        if wanted == Some(default) && extensions == default_extensions {
            warn("unnecessary flags for language standard or compiler extensions may be added.");
        }
        if self.standard_property(language, "_STANDARD_REQUIRED").is_some_and(|value| model::text::is_on(value)) {
            let found = wanted.and_then(at_rank);
            if found.is_none() {
                self.error(format!(
                    "Target \"{}\" requires the language dialect \"{language}{level}\" {}. But the current compiler \"{}\" does \
                     not support this, or CMake does not know the flags to enable it.",
                    self.name,
                    if extensions { "(with compiler extensions)" } else { "" },
                    self.setting("CMAKE_{}_COMPILER_ID", language)
                ));
            }
            return found;
        }
        let Some(wanted) = wanted else {
            self.error(format!("{language}_STANDARD is set to invalid value '{level}'"));
            return None;
        };
        let needs_flag =
            if is_modern { wanted < default || extensions != default_extensions } else { wanted <= default };
        // A level that the compiler lacks decays to the newest one that it has, unless the extensions call for a flag.
        if needs_flag { at_rank(wanted) } else { (default + 1..=wanted).rev().find_map(at_rank) }
    }
}
