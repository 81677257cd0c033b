//! The `PACKAGE_INFO` form of `install()` and `export()`: a package in the Common Package Specification.

use interpreter::prelude::*;
use model::install::{ExportFile, ExportFormat, PackageInfo};

#[derive(Arguments)]
pub struct Request {
    package_info: Option<Value>,
    export: Option<Value>,
    project: Option<Value>,
    no_project_metadata: bool,
    appendix: Option<Value>,
    lower_case_file: bool,
    version: Option<Value>,
    compat_version: Option<Value>,
    version_schema: Option<Value>,
    license: Option<Value>,
    default_license: Option<Value>,
    description: Option<Value>,
    homepage_url: Option<Value>,
    default_targets: Option<Vec<Value>>,
    default_configurations: Option<Vec<Value>>,
    #[keyword("CXX_MODULES_DIRECTORY")]
    _modules_directory: Value,
    /// The options that every install rule has.
    #[keyword("DESTINATION", "PERMISSIONS", "CONFIGURATIONS", "COMPONENT", "EXCLUDE_FROM_ALL")]
    pub for_install: Vec<(&'static str, Vec<Value>)>,
    #[missing]
    missing: Vec<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

/// The error for keywords that lack a value or have an empty one.
pub fn invalid_arguments(mode: &str, missing: &[Value], empty: &[&str]) -> Option<String> {
    let empty = empty.iter().filter(|&keyword| !missing.iter().any(|other| other == keyword));
    let mut lines: Vec<_> = missing.iter().map(|keyword| format!("  {keyword}: missing required value\n")).collect();
    lines.extend(empty.map(|keyword| format!("  {keyword}: empty string not allowed\n")));
    lines.sort();
    let plural = if lines.len() > 1 { "s" } else { "" };
    (!lines.is_empty()).then(|| format!("{mode} given invalid argument{plural}:\n{}", lines.concat().trim_end()))
}

impl Request {
    fn check(&self, cx: &Context) -> std::result::Result<(), String> {
        let texts = [
            ("VERSION", &self.version),
            ("LICENSE", &self.license),
            ("DESCRIPTION", &self.description),
            ("HOMEPAGE_URL", &self.homepage_url),
            ("PROJECT", &self.project),
            ("COMPAT_VERSION", &self.compat_version),
            ("VERSION_SCHEMA", &self.version_schema),
            ("PACKAGE_INFO", &self.package_info),
            ("EXPORT", &self.export),
            ("APPENDIX", &self.appendix),
            ("DEFAULT_LICENSE", &self.default_license),
        ];
        let lists =
            [("DEFAULT_TARGETS", &self.default_targets), ("DEFAULT_CONFIGURATIONS", &self.default_configurations)];
        let mut missing = self.missing.clone();
        missing.extend(
            lists
                .iter()
                .filter(|(_, list)| list.as_ref().is_some_and(Vec::is_empty))
                .map(|(keyword, _)| (*keyword).into()),
        );
        let empty = texts
            .iter()
            .filter(|(_, text)| text.as_ref().is_some_and(|text| text.is_empty()))
            .map(|(keyword, _)| *keyword);
        let given = texts
            .map(|(keyword, text)| (keyword, text.is_some()))
            .into_iter()
            .chain(lists.map(|(keyword, list)| (keyword, list.is_some())));
        let given: Vec<_> = given.filter_map(|(keyword, is_given)| is_given.then_some(keyword)).collect();
        let first_of = |keywords: &[&str]| given.iter().find(|keyword| keywords.contains(keyword));
        let basic = [
            "VERSION",
            "LICENSE",
            "DESCRIPTION",
            "HOMEPAGE_URL",
            "PROJECT",
            "DEFAULT_TARGETS",
            "DEFAULT_CONFIGURATIONS",
        ];
        let name = self.package_info.clone().unwrap_or_default();
        let is_known = |project: &&Value| cx.get(cat!(project, "_BINARY_DIR")).is_some();
        let problems = [
            self.unknown.first().map(|word| format!("PACKAGE_INFO given unknown argument: \"{word}\".")),
            invalid_arguments("PACKAGE_INFO", &missing, &empty.collect::<Vec<_>>()),
            self.export.is_none().then(|| "PACKAGE_INFO missing EXPORT.".into()),
            (!name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(byte)))
                .then(|| format!("PACKAGE_INFO given invalid package name \"{name}\".")),
            first_of(&basic)
                .filter(|_| self.appendix.is_some())
                .map(|keyword| format!("APPENDIX and {keyword} are mutually exclusive.")),
            first_of(&["COMPAT_VERSION", "VERSION_SCHEMA"])
                .filter(|_| self.version.is_none())
                .map(|keyword| format!("{keyword} requires VERSION.")),
            (self.project.is_some() && self.no_project_metadata)
                .then(|| "PROJECT and NO_PROJECT_METADATA are mutually exclusive.".into()),
            self.project
                .as_ref()
                .filter(|project| !is_known(project))
                .map(|project| format!("PROJECT given unknown project name \"{project}\".")),
        ];
        problems.into_iter().flatten().next().map_or(Ok(()), Err)
    }

    /// The file to write, and the name of the package's directory.
    pub fn describe(self, cx: &Context) -> Result<(ExportFile, Value)> {
        self.check(cx).map_err(Error::usage)?;
        let name = self.package_info.unwrap_or_default();
        let inherits = !self.no_project_metadata && self.appendix.is_none();
        let project =
            self.project.or_else(|| cx.non_empty("PROJECT_NAME").filter(|project| inherits && *project == name));
        let inherited = |fact: &str| cx.non_empty(cat!(project.as_ref()?, "_", fact));
        let compatible = if self.version.is_some() { self.compat_version } else { inherited("COMPAT_VERSION") };
        let metadata = [
            ("version", self.version.or_else(|| inherited("VERSION"))),
            ("compat_version", compatible),
            ("version_schema", self.version_schema),
            ("license", self.license.or_else(|| inherited("SPDX_LICENSE"))),
            ("default_license", self.default_license),
            ("description", self.description.or_else(|| inherited("DESCRIPTION"))),
            ("website", self.homepage_url.or_else(|| inherited("HOMEPAGE_URL"))),
        ];
        let on_disk = if self.lower_case_file { name.lower() } else { name.clone() };
        let file = ExportFile {
            set: self.export.unwrap_or_default(),
            file: cat!(on_disk, self.appendix.map(|appendix| cat!("-", appendix)).unwrap_or_default(), ".cps"),
            namespace: cat!(name, "::"),
            format: ExportFormat::Specification(Box::new(PackageInfo {
                name,
                metadata: metadata.into_iter().filter_map(|(key, text)| Some((key, text?))).collect(),
                default_targets: self.default_targets.unwrap_or_default(),
                default_configurations: self.default_configurations.unwrap_or_default(),
            })),
            ..ExportFile::default()
        };
        Ok((file, on_disk))
    }
}
