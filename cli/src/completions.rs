//! Shell completions, from the tables of options.

use crate::options::{Description, Words};
use crate::{MODES, Outcome, Start, help, package, say, test};

/// The options of a program, or those that it has after a mode.
struct Group {
    program: &'static str,
    mode: Option<&'static str>,
    options: Vec<Description>,
}

impl Group {
    fn names(&self) -> impl Iterator<Item = (&'static str, &Description)> {
        self.options
            .iter()
            .flat_map(|option| option.names().filter(|&name| name != "--").map(move |name| (name, option)))
    }

    /// A pattern of `case` for the program's name and its first argument.
    fn pattern(&self) -> String {
        format!("*{}\\ {}", self.program, self.mode.unwrap_or("*"))
    }
}

/// A program's modes come before its general options, since the first pattern that matches wins.
fn groups() -> Vec<Group> {
    let of_modes = MODES.iter().map(|mode| ("rmake", Some(mode.description.names), (mode.options)()));
    let general = MODES.iter().map(|mode| mode.description).chain(help::main_options()).collect();
    let programs = [("rmake", None, general), ("rtest", None, test::options()), ("rpack", None, package::options())];
    let all = of_modes.chain(programs).filter(|(.., options)| !options.is_empty());
    all.map(|(program, mode, options)| Group { program, mode, options }).collect()
}

const PROGRAMS: &str = "rmake rtest rpack";

fn bash() -> String {
    let case = |group: Group| {
        let names: Vec<_> = group.names().map(|(name, _)| name).collect();
        format!("    {}) options='{}' ;;\n", group.pattern(), names.join(" "))
    };
    let cases: String = groups().into_iter().map(case).collect();
    format!(
        "_rmake() {{\n  local options word=${{COMP_WORDS[COMP_CWORD]}}\n  [[ $word == -* ]] || return\n  \
         case \"${{COMP_WORDS[0]}} ${{COMP_WORDS[1]}}\" in\n{cases}  esac\n  \
         mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n}}\ncomplete -o default -F _rmake {PROGRAMS}\n"
    )
}

fn zsh() -> String {
    let case = |group: Group| {
        let entry =
            |(name, option): (&str, &Description)| format!("      '{name}:{}'\n", option.help.replace('\'', "'\\''"));
        format!("    ({}) options=(\n{}    ) ;;\n", group.pattern(), group.names().map(entry).collect::<String>())
    };
    let cases: String = groups().into_iter().map(case).collect();
    format!(
        "#compdef {PROGRAMS}\n_rmake() {{\n  local -a options\n  [[ $PREFIX == -* ]] || {{ _files; return }}\n  \
         case \"$words[1] $words[2]\" in\n{cases}  esac\n  _describe option options\n}}\n\
         if [[ $funcstack[1] == _rmake ]]; then _rmake \"$@\"; else compdef _rmake {PROGRAMS}; fi\n"
    )
}

fn fish() -> String {
    let modes: Vec<_> = MODES.iter().map(|mode| mode.description.names).collect();
    let mut script = String::new();
    for group in groups() {
        let condition = match (group.program, group.mode) {
            (_, Some(mode)) => format!(" -n 'contains -- {mode} (commandline -opc)'"),
            ("rmake", None) => format!(" -n 'not contains -- \"$(commandline -opc)[2]\" {}'", modes.join(" ")),
            _ => String::new(),
        };
        for (name, option) in group.names() {
            let name =
                name.strip_prefix("--").map_or_else(|| format!("-o {}", &name[1..]), |long| format!("-l {long}"));
            script +=
                &format!("complete -c {}{condition} {name} -d '{}'\n", group.program, option.help.replace('\'', "\\'"));
        }
    }
    script
}

pub fn run(mut words: Words, _: &Start) -> Outcome {
    match words.any().unwrap_or_default().keyword() {
        "bash" => say(bash()),
        "zsh" => say(zsh()),
        "fish" => say(fish()),
        _ => Err("Usage: rmake --completions <bash|zsh|fish>".into()),
    }
}
