//! Checks for headers, and for what headers and libraries define.

use builtins::languages::probe::Probe;
use builtins::languages::without_errors;
use interpreter::prelude::*;
use model::CacheType;

use super::check::{Check, announced, c_or_cxx, extension_of, includes, leading, required, unknown_arguments};

const EMPTY_PROGRAM: &str = "int main(void) { return 0; }\n";

/// Whether the warning about CMP0075 has been given.
#[derive(Default)]
struct Warned(bool);

fn including(cx: &mut Context, extension: &str, headers: impl IntoIterator<Item = Value>) -> Probe {
    let mut probe = required(cx, extension, cat!(includes(headers), EMPTY_PROGRAM));
    if let Some(libraries) = crate::support::found(cx, "CMAKE_REQUIRED_LIBRARIES").filter(|_| !cx.policies().is_new(75))
    {
        if cx.policies().is_unset(75) && !std::mem::replace(&mut cx.state::<Warned>().0, true) {
            let ignored = "\nFor compatibility with CMake 3.11 and below this check is ignoring it.";
            cx.policy_or_warn(75, cat!("CMAKE_REQUIRED_LIBRARIES is set to:\n  ", libraries, ignored));
        }
        probe.link_libraries = None;
    }
    probe
}

/// Takes a header, a variable and perhaps more compiler flags.
pub fn include_file(cx: &mut Context, extension: &str, arguments: &[Value]) -> Result {
    let is_c = extension == "c";
    let [header, variable] = leading(if is_c { "check_include_file" } else { "check_include_file_cxx" }, arguments)?;
    let what = cat!(if is_c { "" } else { "C++ include " }, header);
    Check::looking_for(variable, what, cat!("Have include ", header)).resettable(extension == "cxx").decide(cx, |cx| {
        cx.scoped(|cx| {
            if let [_, _, more] = arguments {
                let flags = if is_c { "CMAKE_C_FLAGS" } else { "CMAKE_CXX_FLAGS" };
                cx.set(flags, cat!(cx.value(flags), " ", more));
            }
            Ok(including(cx, extension, [header.clone()]).build(cx, variable)?.succeeded)
        })
    })
}

pub const INCLUDE_FILE: Builtin =
    Builtin::function("check_include_file", "Checks once whether C can include a header.", |cx, arguments| {
        include_file(cx, "c", arguments)
    });

pub const INCLUDE_FILE_CXX: Builtin =
    Builtin::function("check_include_file_cxx", "Checks once whether C++ can include a header.", |cx, arguments| {
        include_file(cx, "cxx", arguments)
    });

/// Checks once whether headers can be included together.
#[derive(Arguments)]
pub struct IncludeFiles {
    #[positional]
    headers: Value,
    #[positional]
    variable: Value,
    language: Option<Value>,
    #[unparsed]
    unknown: Vec<Value>,
}

impl Command for IncludeFiles {
    fn run(self, cx: &mut Context) -> Result {
        if !self.unknown.is_empty() {
            return Err(unknown_arguments(&self.unknown));
        }
        if self.language.as_ref().is_some_and(|language| language.is_empty()) {
            return Err(
                Error::message("No languages listed for LANGUAGE option.\nSupported languages: C, CXX.\n").fatal()
            );
        }
        let what = match &self.headers.all_elements().collect::<Vec<_>>()[..] {
            [first, second] => cat!("include files ", first, ", ", second),
            all @ [first, .., last] => cat!(all.len(), " include files ", first, ", ..., ", last),
            _ => cat!("include file ", self.headers),
        };
        Check::looking_for(&self.variable, what, cat!("Have includes ", self.headers)).build(cx, |cx| {
            let extension = self.language.as_ref().map_or_else(|| c_or_cxx(cx, "CHECK_INCLUDE_FILES"), extension_of)?;
            Ok(including(cx, extension, self.headers.elements()))
        })
    }
}

/// A program that needs the linker to find a function, declared without its header.
fn calling(cx: &Context, command: &str, function: &Value) -> Result<Probe> {
    let extension = c_or_cxx(cx, command)?;
    let linkage = if extension == "c" { "" } else { "extern \"C\" " };
    let body = "();\n  return count > 1000 ? *words[0] : 0;\n}\n";
    Ok(required(
        cx,
        extension,
        cat!(linkage, "char ", function, "(void);\nint main(int count, char **words)\n{\n  ", function, body),
    ))
}

pub const FUNCTION_EXISTS: Builtin =
    Builtin::function("check_function_exists", "Checks once whether a C function can be linked.", |cx, arguments| {
        let [function, variable] = leading("check_function_exists", arguments)?;
        Check::looking_for(variable, function, cat!("Have function ", function))
            .resettable(true)
            .build(cx, |cx| calling(cx, "CHECK_FUNCTION_EXISTS", function))
    });

pub fn library_exists(cx: &mut Context, arguments: &[Value]) -> Result {
    let [library, function, location, variable] = leading("check_library_exists", arguments)?;
    Check::looking_for(variable, cat!(function, " in ", library), cat!("Have library ", library)).build(cx, |cx| {
        let mut probe = calling(cx, "CHECK_FUNCTION_EXISTS", function)?;
        probe.link_libraries.get_or_insert_default().splice(0..0, library.elements());
        probe.set("INCLUDE_DIRECTORIES", "");
        probe.set("LINK_DIRECTORIES", cat!(location, ";", cx.value("CMAKE_REQUIRED_LINK_DIRECTORIES")));
        Ok(probe)
    })
}

pub const LIBRARY_EXISTS: Builtin =
    Builtin::function("check_library_exists", "Checks once whether a library has a C function.", library_exists);

pub const VARIABLE_EXISTS: Builtin =
    Builtin::function("check_variable_exists", "Checks once whether a C variable can be linked.", |cx, arguments| {
        let [name, variable] = leading("check_variable_exists", arguments)?;
        let body = ";\n  return count > 1000 ? *words[0] : *address;\n}\n";
        let code = cat!("extern int ", name, ";\nint main(int count, char **words)\n{\n  int *address = &", name, body);
        Check::looking_for(variable, name, cat!("Have variable ", name)).build(cx, |cx| Ok(required(cx, "c", code)))
    });

pub const FORTRAN_FUNCTION_EXISTS: Builtin = Builtin::function(
    "check_fortran_function_exists",
    "Checks once whether a Fortran routine can be linked.",
    |cx, arguments| {
        let [function, variable] = leading("check_fortran_function_exists", arguments)?;
        let code = cat!("      program test\n      external ", function, "\n      call ", function, "()\n      end\n");
        Check::looking_for(variable, cat!("Fortran ", function), cat!("Have Fortran function ", function)).build(
            cx,
            |cx| {
                let mut probe = Probe { definitions: Vec::new(), ..required(cx, "f", code) };
                probe.set("COMPILE_DEFINITIONS", "");
                Ok(probe)
            },
        )
    },
);

fn symbol_exists(cx: &mut Context, extension: &str, [symbol, headers, variable]: &[Value; 3]) -> Result {
    Check::looking_for(variable, symbol, cat!("Have symbol ", symbol)).resettable(true).decide(cx, |cx| {
        let address = cat!("  return ((int *)(&", symbol, "))[count];\n");
        // A template's name cannot be that of a macro.
        let body = if symbol.contains(&b'<') && extension == "cxx" {
            address
        } else {
            cat!("#ifdef ", symbol, "\n  (void)count;\n  return 0;\n#else\n", address, "#endif\n")
        };
        let code =
            cat!(includes(headers.elements()), "int main(int count, char **words)\n{\n  (void)words;\n", body, "}\n");
        // Reading a function as data draws a pedantic warning in C.
        cx.scoped(|cx| {
            cx.set("CMAKE_C_FLAGS", without_errors(&cx.value("CMAKE_C_FLAGS")));
            Ok(required(cx, extension, code).build(cx, variable)?.succeeded)
        })
    })
}

pub const SYMBOL_EXISTS: Builtin = Builtin::function(
    "check_symbol_exists",
    "Checks once whether headers give a macro, function or variable.",
    |cx, arguments| symbol_exists(cx, c_or_cxx(cx, "CHECK_SYMBOL_EXISTS")?, leading("check_symbol_exists", arguments)?),
);

pub const CXX_SYMBOL_EXISTS: Builtin =
    Builtin::function("check_cxx_symbol_exists", "Like check_symbol_exists(), in C++.", |cx, arguments| {
        symbol_exists(cx, "cxx", leading("check_cxx_symbol_exists", arguments)?)
    });

pub const PROTOTYPE_DEFINITION: Builtin = Builtin::function(
    "check_prototype_definition",
    "Checks once whether a C function has a prototype.",
    |cx, arguments| {
        let [function, prototype, result, headers, variable] = leading("check_prototype_definition", arguments)?;
        if cx.get(variable).is_some() {
            return Ok(());
        }
        // The use comes first, so that only the headers can have declared the function.
        let code = cat!(
            includes(headers.elements()),
            "static void take(int first, ...) { (void)first; }\nstatic void refer(void)\n{\n#ifndef ",
            function,
            "\n  take(0, &",
            function,
            ");\n#endif\n}\n",
            prototype,
            "\n{\n  return ",
            result,
            ";\n}\nint main(int count, char **words)\n{\n  refer();\n  return count > 1000 ? *words[0] : 0;\n}\n"
        );
        let progress = cat!("Checking prototype ", function, " for ", variable);
        let passed = announced(cx, progress, ["False", "True"], |cx| {
            Ok(required(cx, "c", code).build(cx, variable)?.succeeded)
        })?;
        cx.force_cache(
            variable,
            text::digit(passed),
            CacheType::Internal,
            cat!("Have correct prototype for ", function),
        );
        Ok(())
    },
);
