//! `-T memcheck`: runs each test under Valgrind or compute-sanitizer, or with a sanitizer's log, and counts defects.

use std::collections::BTreeMap;

use interpreter::Host;
use model::{ByteSlice, Value, cat, list, path, shell, text};
use pattern::Pattern;

use crate::catalog::Test;
use crate::configuration::Configuration;
use crate::report::{Report, Results};

struct Tool {
    /// The value of `MEMORYCHECK_TYPE`.
    name: &'static str,
    /// Parts of the names of its programs. A tool that is compiled into the tests has none.
    programs: &'static [&'static str],
    /// The option that names the log, or the variable that holds the tool's options.
    channel: &'static str,
    usual_options: &'static str,
    /// A pattern for the line that starts a report, and the defect's name. An empty name takes the first group.
    defects: &'static [(&'static str, &'static str)],
}

const fn sanitizer(name: &'static str, channel: &'static str) -> Tool {
    let defects = &[
        ("(Direct|Indirect) leak of ", ""),
        ("ERROR: AddressSanitizer: ([a-z-]+|SEGV)", ""),
        ("WARNING: ThreadSanitizer: ([^(]*[^( ])", ""),
        ("WARNING: MemorySanitizer: (.*)", ""),
        ("runtime error: (.*)", ""),
    ];
    Tool { name, programs: &[], channel, usual_options: "", defects }
}

const TOOLS: &[Tool] = &[
    Tool {
        name: "Valgrind",
        programs: &["valgrind"],
        channel: "--log-file=",
        usual_options: "-q --tool=memcheck --leak-check=yes --show-reachable=yes --num-callers=50",
        defects: &[
            ("== .*Invalid free\\(\\)", "FIM"),
            ("== .*Mismatched free\\(\\)", "Mismatched deallocation"),
            ("== .* blocks are definitely lost in loss record", "Memory Leak"),
            ("== .* blocks are (possibly lost|still reachable) in loss record", "Potential Memory Leak"),
            ("== .*Conditional jump or move depends on uninitialised", "Uninitialized Memory Conditional"),
            (
                "== .*(Use of uninitialised value|Invalid read of size|Jump to the invalid address|Syscall param )",
                "Uninitialized Memory Read",
            ),
            ("== .*Invalid write of size", "IPW"),
        ],
    },
    Tool {
        name: "CudaSanitizer",
        programs: &["compute-sanitizer", "cuda-memcheck"],
        channel: "--log-file",
        usual_options: "--tool memcheck --leak-check full",
        defects: &[
            ("^========= Leaked [0-9,]+ bytes", "Memory leak"),
            ("^========= Program hit ([A-Za-z_]+)", ""),
            ("^========= ((Invalid|Uninitialized) [^ ]+ (memory )?[a-z]+) of size", ""),
            ("^========= (Barrier error|Malloc/Free error|Fatal UVM [A-Z]+ fault|Unused memory)", ""),
            ("^========= ([A-Za-z]+: )?(Race reported|.* hazard detected)", "Race"),
        ],
    },
    sanitizer("AddressSanitizer", "ASAN_OPTIONS"),
    sanitizer("LeakSanitizer", "LSAN_OPTIONS"),
    sanitizer("ThreadSanitizer", "TSAN_OPTIONS"),
    sanitizer("MemorySanitizer", "MSAN_OPTIONS"),
    sanitizer("UndefinedBehaviorSanitizer", "UBSAN_OPTIONS"),
];

pub struct Checker {
    tool: &'static Tool,
    program: Value,
    options: Vec<Value>,
    folder: Value,
}

/// What the log of one test holds.
pub struct Findings {
    pub log: Vec<u8>,
    pub defects: BTreeMap<Value, usize>,
}

impl Findings {
    pub fn total(all: &[Findings]) -> BTreeMap<Value, usize> {
        let mut total = BTreeMap::new();
        all.iter()
            .flat_map(|findings| &findings.defects)
            .for_each(|(kind, count)| *total.entry(kind.clone()).or_default() += count);
        total
    }
}

impl Checker {
    pub fn new(configuration: &Configuration, top: &Value) -> Result<Checker, Value> {
        let program = configuration
            .get("MemoryCheckCommand")
            .filter(|program| !text::is_off(program))
            .cloned()
            .unwrap_or_default();
        let kind = configuration.get("MemoryCheckType");
        let is_meant = |tool: &&Tool| {
            kind.map_or_else(
                || tool.programs.iter().any(|name| path::name(&program).contains_str(name)),
                |kind| kind == tool.name,
            )
        };
        let tool = match TOOLS.iter().find(is_meant) {
            Some(tool) if tool.programs.is_empty() || !program.is_empty() => tool,
            None if kind.is_some() || !program.is_empty() => {
                return Err(cat!("rmake does not implement the memory checker ", kind.unwrap_or(&program), "."));
            }
            _ => {
                return Err("Memory checker (MemoryCheckCommand) not set, or cannot find the specified program.".into());
            }
        };
        let suppressions = configuration.get("MemoryCheckSuppressionFile");
        let options = if tool.programs.is_empty() {
            suppressions
                .map(|file| cat!("suppressions=", file))
                .into_iter()
                .chain(configuration.get("MemoryCheckSanitizerOptions").cloned())
                .collect()
        } else {
            let mut options = shell::split(
                configuration.get("MemoryCheckCommandOptions").map_or(tool.usual_options.as_bytes(), |given| given),
            );
            options.extend(suppressions.map(|file| cat!("--suppressions=", file)));
            options
        };
        Ok(Checker { tool, program, options, folder: path::join(top, "Testing/Temporary") })
    }

    pub fn name(&self) -> &'static str {
        self.tool.name
    }

    fn log(&self, test: &Test) -> Value {
        cat!(self.folder, "/MemoryChecker.", test.number, ".log")
    }

    /// A sanitizer adds the id of each process to the name of its log.
    fn logs(&self, host: &dyn Host, test: &Test) -> Vec<Value> {
        let log = self.log(test);
        if !self.tool.programs.is_empty() {
            return vec![log];
        }
        let files =
            host.list(&self.folder).unwrap_or_default().into_iter().map(|entry| path::join(&self.folder, entry.name));
        files.filter(|file| file.starts_with(&log)).collect()
    }

    pub fn wrap(&self, host: &dyn Host, test: &Test, command: &mut Vec<Value>, variables: &mut Vec<(Value, Value)>) {
        self.logs(host, test).iter().for_each(|earlier| drop(host.remove_file(earlier)));
        let (log, channel) = (self.log(test), Value::from(self.tool.channel));
        if self.tool.programs.is_empty() {
            return variables
                .push((channel, list::join_with([&[cat!("log_path='", log, "'")], &self.options[..]].concat(), ":")));
        }
        let naming = if channel.ends_with(b"=") { vec![cat!(channel, log)] } else { vec![channel, log] };
        command.splice(..0, [vec![self.program.clone()], naming, self.options.clone()].concat());
    }

    /// Reads the logs and prints what they hold.
    pub fn examine(&self, host: &dyn Host, report: &Report, results: &Results) -> Vec<Findings> {
        let patterns: Vec<_> = self
            .tool
            .defects
            .iter()
            .filter_map(|&(source, name)| Some((Pattern::new(source.as_bytes()).ok()?, name)))
            .collect();
        let classify = |line: &[u8]| {
            let (captures, name) =
                patterns.iter().find_map(|(pattern, name)| Some((pattern.search(line, 0)?, *name)))?;
            let found = captures.text(1, line);
            Some(if !name.is_empty() {
                name.into()
            } else if found.ends_with(b"irect") {
                cat!(found, " leak")
            } else {
                found.into()
            })
        };
        report.print("-- Processing memory checking output:\n");
        let mut all = Vec::new();
        for (position, (test, outcome)) in results.iter().enumerate() {
            let logs = self.logs(host, test).into_iter().filter(|_| outcome.exit.is_some());
            let mut findings = Findings {
                log: logs.flat_map(|log| host.read(&log).unwrap_or_default()).collect(),
                defects: BTreeMap::new(),
            };
            findings.log.lines().filter_map(classify).for_each(|kind| *findings.defects.entry(kind).or_default() += 1);
            if let count @ 1.. = findings.defects.values().sum::<usize>() {
                report.print(cat!(
                    position + 1,
                    "/",
                    results.len(),
                    " MemCheck: #",
                    test.number,
                    ": ",
                    report.leader(test),
                    "   Defects: ",
                    count,
                    "\n"
                ));
            }
            all.push(findings);
        }
        report.print("MemCheck log files can be found here: (<#> corresponds to test number)\n");
        report.print(cat!(self.folder, "/MemoryChecker.<#>.log\nMemory checking results:\n"));
        Findings::total(&all).iter().for_each(|(kind, count)| report.print(cat!(kind, " - ", count, "\n")));
        all
    }
}
