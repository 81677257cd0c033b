//! The pages that `--help`, `--help-*` and `--version` print.

use engine::manual::{Subject, names};
use engine::{BuildTool, CMAKE_VERSION, RealHost};
use model::{ByteSlice, Value, cat, list};

use crate::options::{Description, Words, describe};
use crate::{MODES, Outcome, Start, complain, configure, environment, error, reporting, say};

/// What no argument at all prints, in CMake's layout.
pub const SHORT: &str = "\
Usage

  cmake [options] <path-to-source>
  cmake [options] <path-to-existing-build>
  cmake [options] -S <path-to-source> -B <path-to-build>

Specify a source directory to (re-)generate a build system for it in the
current working directory.  Specify an existing build directory to
re-generate its build system.

Run 'cmake --help' for more information.

";

const fn page(names: &'static str, operand: &'static str, help: &'static str) -> Description {
    Description { names, operand, help }
}

pub const PAGES: &[Description] = &[
    page("-h --help", "[<name>]", "Print this page, or that of a command, module, policy or diagnostic."),
    page("--help-command --help-module", "<name> [<file>]", "Print one page."),
    page("--help-policy --help-diagnostic", "<name> [<file>]", "Print one page."),
    page("--help-command-list --help-module-list", "[<file>]", "List the names."),
    page("--help-policy-list --help-diagnostic-list", "[<file>]", "List the names."),
    page("--help-property-list --help-variable-list", "[<file>]", "List the names."),
    page("--help-commands --help-modules", "[<file>]", "Print every page of a kind."),
    page("--help-policies --help-diagnostics", "[<file>]", "Print every page of a kind."),
    page("--help-full", "[<file>]", "Print every page."),
    page("--version", "[=json-v1] [<file>]", "Print the version."),
];

const NAME_LISTS: [(&str, &str); 2] =
    [("--help-property-list", names::PROPERTIES), ("--help-variable-list", names::VARIABLES)];
const USAGE: [&str; 6] = ["--help", "-help", "-h", "-H", "-usage", "/?"];
const VERSION: [&str; 4] = ["--version", "-version", "/V", "/version"];

/// An option that asks for a page, with the operands after it.
pub struct Page(Value, Vec<Value>);

impl Page {
    pub fn read(words: &mut Words) -> Option<Page> {
        let asks = |word: &Value| {
            let name = word.keyword().split('=').next().unwrap_or_default();
            USAGE.contains(&word.keyword()) || VERSION.contains(&name) || word.starts_with(b"--help-")
        };
        Some(Page(words.take_if(asks)?, words.operands()))
    }

    /// `program` is the name that CMake's own program has, and `usage` makes its main page.
    pub fn show(self, start: &Start, program: &str, usage: fn() -> Value) -> Outcome {
        let (option, mut operands) = (self.0.keyword(), self.1.into_iter());
        let pages = |subject: Subject| subject.pages(&start.host);
        let whole = |subject| list::join_with(pages(subject).into_iter().map(|(_, page)| page), "\n");
        let find = |subjects: &[Subject], name: &Value| {
            let mut all = subjects.iter().flat_map(|&subject| pages(subject));
            let missing =
                || cat!("Argument \"", name, "\" to ", option, " names no page. The --help-*-list options list them.");
            all.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, page)| page).ok_or_else(missing)
        };
        let named = |form: fn(Subject) -> String| {
            Subject::ALL.into_iter().find(|&subject| option.strip_prefix("--help-") == Some(&form(subject)))
        };
        let text = if USAGE.contains(&option) {
            operands.next().map_or_else(|| Ok(usage()), |name| find(&Subject::ALL, &name))?
        } else if !option.starts_with("--help-") {
            version(program, self.0.split_once_str("=").map(|(_, format)| format))?
        } else if let Some((_, names)) = NAME_LISTS.iter().find(|(own, _)| *own == option) {
            Value::constant(names)
        } else if option == "--help-full" {
            cat!(usage(), "\n", list::join_with(Subject::ALL.map(whole), "\n"))
        } else if let Some(subject) = named(|subject| subject.nouns().0.into()) {
            find(&[subject], &operands.next().unwrap_or_default())?
        } else if let Some(subject) = named(|subject| subject.nouns().1.into()) {
            whole(subject)
        } else if let Some(subject) = named(|subject| format!("{}-list", subject.nouns().0)) {
            list::join_with(pages(subject).into_iter().map(|(name, _)| cat!(name, "\n")), "")
        } else {
            return Err(error(cat!("rmake does not implement the option ", option, ".")));
        };
        let Some(file) = operands.next() else { return say(text) };
        start
            .host
            .write(&file, &text)
            .map(|()| 0)
            .map_err(|why| error(cat!("Cannot write ", file, ": ", why.to_string())))
    }
}

fn version(program: &str, format: Option<&[u8]>) -> Result<Value, Value> {
    let own = env!("CARGO_PKG_VERSION");
    match format {
        None => Ok(format!("{program} version {CMAKE_VERSION}\n\nrmake {own}\n").into()),
        Some(b"json-v1") => Ok(engine::manual::version_as_json(program, own).into()),
        Some(format) => {
            Err(error(cat!("Invalid format \"", format, "\" for --version. The one valid format is json-v1.")))
        }
    }
}

/// Options in two columns.
pub fn table(options: &[Description]) -> String {
    let line = |option: &Description| {
        let gap = if option.operand.starts_with("[=") { "" } else { " " };
        let left = format!("{}{gap}{}", option.names.replace(' ', ", "), option.operand);
        let turn = if left.len() > 30 { format!("\n{:32}", "") } else { String::new() };
        format!("  {left:30}{turn} {}\n", option.help)
    };
    options.iter().map(line).collect()
}

/// What a mode prints when it is misused. Callers know it by CMake's first line.
pub fn usage(synopsis: &str, options: &[Description]) -> Value {
    cat!("Usage: cmake ", synopsis, "\nOptions:\n", table(options).trim_end())
}

pub fn generators() -> Value {
    let wanted = environment("CMAKE_GENERATOR").map(|name| BuildTool::named(&name));
    if wanted == Some(None) {
        complain(
            "CMake Error: CMAKE_GENERATOR was set but the specified generator doesn't exist. Using CMake default.\n",
        );
    }
    let default =
        wanted.flatten().unwrap_or_else(|| engine::default_build_tool(&RealHost, environment("PATH").as_ref()));
    let line = |tool: BuildTool| {
        let files = match tool.name() {
            "Ninja" => "build.ninja files",
            "Ninja Multi-Config" => "build-<Config>.ninja files",
            _ => "a Makefile",
        };
        format!("{} {:28} = Generates {files}.\n", if tool == default { '*' } else { ' ' }, tool.name())
    };
    cat!("\nGenerators\n\nThese are implemented, and * marks the default:\n", BuildTool::ALL.map(line).concat())
}

/// The options of a command line that has no mode.
pub fn main_options() -> Vec<Description> {
    [describe(configure::OPTIONS), describe(reporting::OPTIONS), describe(crate::debugger::OPTIONS), PAGES.to_vec()]
        .concat()
}

pub fn of_rmake() -> Value {
    let modes: Vec<_> = MODES.iter().map(|mode| mode.description).collect();
    let mut text = cat!(
        "Usage\n\n  rmake [options] -S <source-dir> -B <build-dir>\n  rmake [options] <source-dir or existing build-dir>\n",
        "  rmake <mode> ...\n\nModes\n",
        table(&modes),
        "\nOptions\n",
        table(&main_options())
    );
    for (mode, options) in MODES.iter().map(|mode| (mode, (mode.options)())).filter(|(_, options)| !options.is_empty())
    {
        text.push(cat!("\nOptions of ", mode.description.names, "\n", table(&options)));
    }
    cat!(text, generators())
}
