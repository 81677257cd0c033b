//! Chooses a Python interpreter, and learns all about it from one process.

use interpreter::prelude::*;
use model::{CacheType, OrderedMap};
use toolchain::probe::{Query, Watch};

use super::Request;
use crate::support::{remembered_answer, words};

#[derive(Clone)]
pub struct Interpreter {
    pub program: Value,
    facts: OrderedMap<Value, Value>,
}

impl Interpreter {
    pub fn describe(cx: &mut Context, program: &Value) -> Option<Interpreter> {
        Interpreter::describe_through(cx, vec![program.clone()], program)
    }

    fn describe_through(cx: &mut Context, launch: Vec<Value>, program: &Value) -> Option<Interpreter> {
        let folders = [path::parent(program), path::parent(path::parent(program))];
        let watches = folders.map(|folder| Watch::Entry(path::join(folder, "pyvenv.cfg"))).to_vec();
        let watches = [watches, vec![Watch::Entry(program.clone())]].concat();
        let words = words![launch, "-c", include_str!("describe.py")];
        let output =
            remembered_answer(cx, Query { words, variables: "PYTHON _PYTHON DEB_PYTHON VIRTUAL_ENV", watches })?;
        let facts = output.lines().filter_map(|line| line.split_once_str("="));
        Some(Interpreter {
            program: program.clone(),
            facts: facts.map(|(name, value)| (name.into(), value.into())).collect(),
        })
    }

    pub fn fact(&self, name: &str) -> Value {
        self.facts.get(name.as_bytes()).cloned().unwrap_or_default()
    }
}

/// The interpreter that suits the request, or else why the last candidate does not.
pub fn choose(cx: &mut Context, request: &Request) -> Result<std::result::Result<Interpreter, Value>> {
    if let Some(given) = request.artifact(cx, "EXECUTABLE") {
        // Its version is judged with the verdict, so that the user reads which one it has.
        return Ok(examine(cx, request, &given, Request::accepts_major));
    }
    let entry = cat!("_", request.prefix, "_EXECUTABLE");
    if let Some(Ok(earlier)) =
        cx.cached(&entry).cloned().map(|program| examine(cx, request, &program, Request::accepts))
    {
        return Ok(Ok(earlier));
    }
    let mut outcome = Err(Value::EMPTY);
    for program in candidates(cx, request)? {
        outcome = examine(cx, request, &program, Request::accepts);
        if outcome.is_ok() {
            cx.force_cache(entry, program, CacheType::Internal, "The Python interpreter");
            break;
        }
    }
    Ok(outcome)
}

fn examine(
    cx: &mut Context,
    request: &Request,
    program: &Value,
    accepts: fn(&Request, &Context, &Value) -> bool,
) -> std::result::Result<Interpreter, Value> {
    let objection = |problem: &str| cat!("Interpreter: ", problem, " the interpreter \"", program, "\"");
    let interpreter = Interpreter::describe_through(cx, request.launch(cx, program), program)
        .ok_or_else(|| objection("Cannot run"))?;
    let pointer = cx
        .non_empty("CMAKE_SIZEOF_VOID_P")
        .filter(|_| request.wants_development() && !cx.is_on("CMAKE_CROSSCOMPILING"));
    if !accepts(request, cx, &interpreter.fact("VERSION")) {
        Err(objection("Wrong version for"))
    } else if !request.accepts_abi(cx, &interpreter.fact("abi")) {
        Err(objection("Wrong ABI for"))
    } else if pointer.is_some_and(|size| size != interpreter.fact("pointer")) {
        Err(objection("Wrong architecture for"))
    } else {
        Ok(interpreter)
    }
}

/// The programs to try, best first.
fn candidates(cx: &mut Context, request: &Request) -> Result<Vec<Value>> {
    let abis = request.abi_suffixes(cx);
    let series = request.series(cx);
    let versioned: Vec<Value> =
        series.iter().flat_map(|series| abis.iter().map(move |abi| cat!("python", series, abi))).collect();
    let plain = words![request.majors.iter().map(|major| cat!("python", major)).collect::<Vec<_>>(), "python"];
    let mut names = match request.hint(cx, "FIND_UNVERSIONED_NAMES").keyword() {
        "FIRST" => words![plain, versioned],
        "NEVER" => versioned,
        _ => words![versioned, plain],
    };
    if request.hint(cx, "FIND_IMPLEMENTATIONS").has_element("PyPy") {
        names.extend(words!["pypy3", "pypy"]);
    }

    let (roots, policy) = (request.roots(cx), request.hint(cx, "FIND_VIRTUALENV"));
    let environments: Vec<Value> =
        ["VIRTUAL_ENV", "CONDA_PREFIX"].iter().filter_map(|name| cx.env(name)).cloned().collect();
    let mut found = Vec::new();
    if !environments.is_empty() && policy != "STANDARD" {
        found = every_program(cx, words!["NAMES", names, "HINTS", roots, "PATHS", environments, "NO_DEFAULT_PATH"])?;
        if policy == "ONLY" {
            return Ok(found);
        }
    }
    let side = request.wants_target_interpreter(cx).map(|target| if target { "ONLY" } else { "NO" });
    let side = side.map(|side| cat!(side, "_CMAKE_FIND_ROOT_PATH"));
    let mut elsewhere = every_program(cx, words!["NAMES", names, "HINTS", roots, side])?;
    let by_location = match request.hint(cx, "FIND_STRATEGY").keyword() {
        "" => cx.policies().is_new(94),
        strategy => strategy == "LOCATION",
    };
    if !by_location {
        elsewhere.sort_by_cached_key(|program| {
            let own = series_of(cx, program);
            series.iter().position(|series| Some(series) == own.as_ref()).unwrap_or(series.len())
        });
    }
    Ok([found, elsewhere].concat())
}

/// `3.11`, from the name of the file behind a program where that tells.
fn series_of(cx: &mut Context, program: &Value) -> Option<Value> {
    let file = cx.host.canonicalize(program).ok()?;
    let named = path::name(&file).strip_prefix(b"python").filter(|rest| rest.contains(&b'.')).map(Value::new);
    named.or_else(|| Some(Interpreter::describe(cx, program)?.fact("VERSION"))).map(|version| super::series(&version))
}

fn every_program(cx: &mut Context, options: Vec<Value>) -> Result<Vec<Value>> {
    builtins::find::every_program(cx, &words!["_", options, "NAMES_PER_DIR", "PATH_SUFFIXES", "bin"])
}
