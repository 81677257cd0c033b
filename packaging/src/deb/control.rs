//! The `control` file of a Debian package, from the `CPACK_DEBIAN_*` variables.

use std::collections::BTreeMap;

use interpreter::host::Stream;
use interpreter::prelude::*;

use crate::Fallible;
use crate::components::{Part, as_file_name};
use crate::job::{Job, failed};

pub type Control = BTreeMap<&'static str, Value>;

/// The fields that are a variable as it stands: the end of its name, and the value where it is not set.
#[rustfmt::skip]
const PLAIN_FIELDS: [(&str, &str, &str); 13] = [
    ("Section", "SECTION", "devel"), ("Priority", "PRIORITY", "optional"), ("Source", "SOURCE", ""), ("Depends", "DEPENDS", ""),
    ("Pre-Depends", "PREDEPENDS", ""), ("Recommends", "RECOMMENDS", ""), ("Suggests", "SUGGESTS", ""), ("Enhances", "ENHANCES", ""),
    ("Breaks", "BREAKS", ""), ("Conflicts", "CONFLICTS", ""), ("Provides", "PROVIDES", ""), ("Replaces", "REPLACES", ""),
    ("Multi-Arch", "MULTIARCH", ""),
];

/// Debian's names for what `uname` says, for a machine without dpkg.
const ARCHITECTURES: [(&str, &str); 5] =
    [("x86_64", "amd64"), ("aarch64", "arm64"), ("i686", "i386"), ("armv7l", "armhf"), ("ppc64le", "ppc64el")];

pub struct Package<'a> {
    pub job: &'a Job<'a>,
    pub part: &'a Part,
}

impl Package<'_> {
    fn own(&self, name: &str) -> Option<Value> {
        self.job.cx.get(cat!("CPACK_DEBIAN_", self.part.name.as_ref()?.upper(), "_", name)).cloned()
    }

    /// The component's variable, or else the general one.
    pub fn setting(&self, name: &str) -> Option<Value> {
        self.own(name).or_else(|| self.job.cx.non_empty(cat!("CPACK_DEBIAN_", name))).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.setting(name).is_some_and(|value| !text::is_off(&value))
    }

    fn name(&self) -> Value {
        let general = self.job.first(["CPACK_DEBIAN_PACKAGE_NAME", "CPACK_PACKAGE_NAME"]).unwrap_or_default();
        self.own("PACKAGE_NAME")
            .unwrap_or_else(|| list::join_with([general].iter().chain(&self.part.name), "-"))
            .lower()
    }

    fn version(&self) -> Fallible<Value> {
        let upstream = self.job.first(["CPACK_DEBIAN_PACKAGE_VERSION", "CPACK_PACKAGE_VERSION"]).unwrap_or_default();
        let [epoch, release] =
            ["EPOCH", "RELEASE"].map(|part| self.job.cx.non_empty(cat!("CPACK_DEBIAN_PACKAGE_", part)));
        let is_made_of = |text: &Value, others: &str| {
            text.iter().all(|byte| byte.is_ascii_alphanumeric() || others.as_bytes().contains(byte))
        };
        let is_version = |others| upstream.first().is_some_and(u8::is_ascii_digit) && is_made_of(&upstream, others);
        let invalid = match (&epoch, &release) {
            // cpack only warns of a version that stands alone, such as `v1.2`.
            (None, None) if !upstream.is_empty() && !upstream.iter().any(u8::is_ascii_whitespace) => {
                if !is_version(".+~-:") {
                    self.job.warn(cat!("CPackDeb: The Debian package version \"", upstream, "\" is not valid."));
                }
                return Ok(upstream);
            }
            _ if !is_version(".+~-") => {
                cat!("version \"", upstream)
            }
            (Some(epoch), _) if !epoch.iter().all(u8::is_ascii_digit) => cat!("epoch \"", epoch),
            (_, Some(release)) if !is_made_of(release, ".+~") => cat!("release \"", release),
            _ => {
                return Ok(list::join_with(
                    [list::join_with(epoch.iter().chain([&upstream]), ":")].iter().chain(&release),
                    "-",
                ));
            }
        };
        Err(cat!("CPackDeb: The Debian package ", invalid, "\" is not valid."))
    }

    fn architecture(&self) -> Value {
        self.setting("PACKAGE_ARCHITECTURE").unwrap_or_else(|| {
            let asked = self.job.capture(vec!["dpkg".into(), "--print-architecture".into()], &self.job.top);
            asked.map(|name| name.trim_ascii().into()).unwrap_or_else(|_| {
                let machine = self.job.cx.host.system().machine;
                ARCHITECTURES
                    .iter()
                    .find(|(known, _)| machine == known)
                    .map_or(machine.clone(), |(_, name)| Value::constant(name))
            })
        })
    }

    /// A line of summary, and then lines that start with a space, with a dot for an empty one.
    fn description(&self) -> Fallible<Value> {
        let (job, cx) = (self.job, &self.job.cx);
        let chosen = |name: &str| {
            cx.non_empty(cat!("CPACK_", name)).filter(|value| cx.value(cat!("CPACK_DEFAULT_", name)) != value)
        };
        let of_component = || job.component_setting(self.part.name.as_ref()?, "DESCRIPTION");
        let of_whole = || cx.non_empty("CPACK_PACKAGE_DESCRIPTION").filter(|_| self.part.name.is_none());
        let given =
            self.own("DESCRIPTION").or_else(of_component).or_else(|| cx.non_empty("CPACK_DEBIAN_PACKAGE_DESCRIPTION"));
        let body = match (given.or_else(of_whole), chosen("PACKAGE_DESCRIPTION_FILE")) {
            (None, Some(file)) => Some(cx.host.read(&file).map_err(failed("read", &file))?.into()),
            (given, _) => given,
        };
        let summary = if body.is_some() {
            chosen("PACKAGE_DESCRIPTION_SUMMARY")
        } else {
            cx.non_empty("CPACK_PACKAGE_DESCRIPTION_SUMMARY")
        };
        let whole = list::join_with(summary.iter().chain(&body), "\n");
        let lines = whole
            .trim_ascii()
            .lines()
            .map(|line| Some(line.trim_ascii_end()).filter(|line| !line.is_empty()).unwrap_or(b"."));
        Some(list::join_with(lines, "\n "))
            .filter(|text| !text.is_empty())
            .ok_or("CPackDeb: A Debian package needs a description. Set CPACK_PACKAGE_DESCRIPTION_SUMMARY.".into())
    }

    pub fn control(&self) -> Fallible<Control> {
        let maintainer = self.job.first(["CPACK_DEBIAN_PACKAGE_MAINTAINER", "CPACK_PACKAGE_CONTACT"]);
        let mut control = Control::from([
            ("Package", self.name()),
            ("Version", self.version()?),
            ("Architecture", self.architecture()),
            ("Maintainer", maintainer.ok_or("CPackDeb: A Debian package needs a maintainer. Set CPACK_PACKAGE_CONTACT or CPACK_DEBIAN_PACKAGE_MAINTAINER.")?),
            ("Description", self.description()?),
            ("Homepage", self.job.first(["CPACK_DEBIAN_PACKAGE_HOMEPAGE", "CPACK_PACKAGE_HOMEPAGE_URL"]).unwrap_or_default()),
        ]);
        for (field, name, usual) in PLAIN_FIELDS {
            control.insert(
                field,
                list::join_with(self.setting(&format!("PACKAGE_{name}")).unwrap_or(usual.into()).elements(), ", "),
            );
        }
        match control["Multi-Arch"].keyword() {
            "" | "same" | "foreign" | "allowed" => Ok(control),
            other => {
                Err(cat!("Error: invalid value for Multi-Arch: ", other, ". Valid values are: same, foreign, allowed"))
            }
        }
    }

    /// Puts the packages of the components that it needs before the stated dependencies, and `libraries` after them.
    pub fn add_dependencies(&self, control: &mut Control, all: &[Part], libraries: Value) {
        let (job, version) = (self.job, &control["Version"]);
        let components = self.part.components.iter().filter(|_| job.cx.is_on("CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS"));
        let needed = list::join(components.filter_map(|(component, _)| job.component_setting(component, "DEPENDS")));
        let is_needed = |part: &&Part| {
            part.name != self.part.name && part.components.iter().any(|(component, _)| needed.has_element(component))
        };
        let siblings =
            all.iter().filter(is_needed).map(|part| cat!(Package { job, part }.name(), " (= ", version, ")"));
        let whole = list::join_with(
            siblings.chain([control["Depends"].clone(), libraries]).filter(|entry| !entry.is_empty()),
            ", ",
        );
        if whole.is_empty() && self.part.components.is_empty() {
            job.cx.host.print(
                Stream::Output,
                b"-- CPACK_DEBIAN_PACKAGE_DEPENDS not set, the package will have no dependencies.\n",
            );
        }
        control.insert("Depends", whole);
    }

    /// Those of the package and of its debug symbols.
    pub fn file_names(&self, control: &Control) -> (Value, Value) {
        let usual = || {
            let name = self.part.name.as_ref().map(as_file_name);
            list::join_with([self.job.cx.value("CPACK_PACKAGE_FILE_NAME")].iter().chain(&name), "-")
        };
        let name = self.setting("FILE_NAME").unwrap_or_else(usual);
        if name == "DEB-DEFAULT" {
            let (name, rest) =
                (as_file_name(&control["Package"]), cat!("_", control["Version"], "_", control["Architecture"]));
            return (cat!(name, rest, ".deb"), cat!(name, "-dbgsym", rest, ".ddeb"));
        }
        match [".deb", ".ipk"].iter().find_map(|extension| name.strip_suffix(extension.as_bytes())) {
            Some(stem) => (name.clone(), cat!(stem, "-dbgsym.ddeb")),
            None => (cat!(name, ".deb"), cat!(name, "-dbgsym.ddeb")),
        }
    }
}

pub fn of_symbols(main: &Control, build_ids: &[Value]) -> Control {
    let (name, shared) = (
        &main["Package"],
        ["Architecture", "Maintainer", "Source", "Version"].map(|field| (field, main[field].clone())),
    );
    let own = [
        ("Auto-Built-Package", "debug-symbols".into()),
        ("Build-Ids", list::join_with(build_ids, " ")),
        ("Depends", cat!(name, " (= ", main["Version"], ")")),
        ("Description", cat!("debug symbols for ", name)),
        ("Package", cat!(name, "-dbgsym")),
        ("Package-Type", "ddeb".into()),
        ("Priority", "optional".into()),
        ("Section", "debug".into()),
    ];
    shared.into_iter().chain(own).collect()
}

pub fn text(control: &Control, kibibytes: u64) -> Vec<u8> {
    let fields =
        control.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| cat!(name, ": ", value, "\n"));
    cat!(list::join_with(fields, ""), "Installed-Size: ", kibibytes, "\n").to_vec()
}
