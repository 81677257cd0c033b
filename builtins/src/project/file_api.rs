//! Asking for File API replies from within a project.

use generator::file_api::KINDS;
use interpreter::prelude::*;

/// Has this run write File API objects, as a query file would. Each keyword takes the versions that will do.
#[derive(Arguments)]
#[arguments(too_few = "must be called with at least one argument.", unknown = "QUERY given unknown argument \"{}\".")]
pub struct FileApi {
    #[positional]
    action: Value,
    api_version: Value,
    codemodel: Vec<Value>,
    cache: Vec<Value>,
    cmakefiles: Vec<Value>,
    toolchains: Vec<Value>,
}

/// The kind's position, if any of the versions is the one that there is or an earlier minor one.
fn supported(keyword: &str, versions: &[Value]) -> std::result::Result<usize, Value> {
    let kind = KINDS.iter().position(|(name, ..)| name.eq_ignore_ascii_case(keyword)).unwrap_or_default();
    for version in versions {
        let (major, minor) = version.keyword().split_once('.').unwrap_or((version.keyword(), "0"));
        let parsed = major.parse::<u64>().ok().filter(|&major| major > 0).zip(minor.parse::<u64>().ok());
        let (major, minor) =
            parsed.ok_or_else(|| cat!("Given a malformed version \"", version, "\" for ", keyword, "."))?;
        if major == KINDS[kind].1 && minor <= KINDS[kind].2 {
            return Ok(kind);
        }
    }
    Err(cat!("None of the specified ", keyword, " versions is supported by this version of CMake."))
}

impl Command for FileApi {
    fn run(self, cx: &mut Context) -> Result {
        let problem = match text::integer(&self.api_version) {
            _ if self.action != "QUERY" => cat!("does not recognize sub-command ", self.action),
            None => "QUERY given non-integer API_VERSION.".into(),
            Some(1) => {
                let asked = [
                    ("CODEMODEL", self.codemodel),
                    ("CACHE", self.cache),
                    ("CMAKEFILES", self.cmakefiles),
                    ("TOOLCHAINS", self.toolchains),
                ];
                let kinds = asked
                    .iter()
                    .filter(|(_, versions)| !versions.is_empty())
                    .map(|(keyword, versions)| supported(keyword, versions));
                let faults = list::join_with(kinds.clone().filter_map(|kind| Some(cat!("\n  ", kind.err()?))), "");
                if faults.is_empty() {
                    cx.model.requests.api_objects.extend(kinds.flatten());
                    return Ok(());
                }
                cat!("QUERY given invalid arguments:", faults)
            }
            Some(_) => cat!(
                "QUERY given unsupported API_VERSION \"",
                self.api_version,
                "\" (the only currently supported version is 1)."
            ),
        };
        Err(Error::usage(problem))
    }
}
