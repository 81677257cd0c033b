//! `CMakeParseImplicitLinkInfo`. CMake does not document it, but projects' copies of `FindOpenMP` call it.

use interpreter::prelude::*;
use toolchain::implicit::LinkLine;

pub fn load(cx: &mut Context) -> Result {
    const COMMANDS: &[Builtin] = &[
        Builtin::of::<Parse>("cmake_parse_implicit_link_info"),
        Builtin::of::<ParseChosen>("cmake_parse_implicit_link_info2"),
    ];
    cx.define(COMMANDS);
    Ok(())
}

/// Reads the libraries and directories of the linker's command in the output of a verbose build.
#[derive(Arguments)]
struct Parse {
    #[positional]
    output: Value,
    #[positional]
    libraries: Value,
    #[positional]
    directories: Value,
    #[positional]
    frameworks: Value,
    #[positional]
    log: Value,
    #[positional]
    object_pattern: Value,
    compute_implicit_objects: Option<Value>,
    #[keyword("LANGUAGE")]
    _language: Value,
}

impl Command for Parse {
    fn run(self, cx: &mut Context) -> Result {
        let chosen = ParseChosen {
            output: self.output,
            log: self.log,
            object_pattern: self.object_pattern,
            compute_implicit_libs: Some(self.libraries),
            compute_implicit_dirs: Some(self.directories),
            compute_implicit_fwks: Some(self.frameworks),
            compute_implicit_objects: self.compute_implicit_objects,
            ..ParseChosen::blank()
        };
        chosen.run(cx)
    }
}

/// Like `cmake_parse_implicit_link_info()`, with a keyword for each result.
#[derive(Arguments)]
struct ParseChosen {
    #[positional]
    output: Value,
    #[positional]
    log: Value,
    #[positional]
    object_pattern: Value,
    compute_implicit_libs: Option<Value>,
    compute_implicit_dirs: Option<Value>,
    compute_implicit_fwks: Option<Value>,
    compute_implicit_objects: Option<Value>,
    #[keyword("LANGUAGE")]
    _language: Value,
}

impl Command for ParseChosen {
    fn run(self, cx: &mut Context) -> Result {
        if !self.object_pattern.is_empty() {
            return Err(Error::unimplemented("a pattern for object files in cmake_parse_implicit_link_info()"));
        }
        let line = LinkLine::from_log(&self.output);
        let results = [
            (self.compute_implicit_libs, line.libraries),
            (self.compute_implicit_dirs, line.directories),
            (self.compute_implicit_fwks, Vec::new()),
            (self.compute_implicit_objects, line.objects),
            (Some(self.log), Vec::new()),
        ];
        for (variable, values) in results {
            variable.into_iter().for_each(|variable| cx.set(variable, list::join(&values)));
        }
        Ok(())
    }
}
