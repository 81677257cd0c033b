//! `check_type_size()`.

use builtins::languages::probe::{Probe, Usage};
use interpreter::prelude::*;
use model::CacheType;
use toolchain::probe::embedded;

use super::check::{announced, includes, required, unknown_arguments};
use super::declarations::include_file;

/// Finds once the size of a type or an expression, without running anything.
#[derive(Arguments)]
pub struct TypeSize {
    #[positional]
    kind: Value,
    #[positional]
    variable: Value,
    result_variable: Option<Value>,
    builtin_types_only: bool,
    language: Option<Value>,
    #[unparsed]
    unknown: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

impl Command for TypeSize {
    fn run(self, cx: &mut Context) -> Result {
        if let Some(keyword) = self.missing.first() {
            return Err(Error::message(cat!("Missing argument:\n  ", keyword, " argument requires a value\n")).fatal());
        }
        if !self.unknown.is_empty() {
            return Err(unknown_arguments(&self.unknown));
        }
        let extension = match self.language.as_ref().map_or("C", Value::keyword) {
            "C" => "c",
            "CXX" => "cxx",
            other => {
                return Err(
                    Error::message(format!("Unknown language:\n  {other}.\nSupported languages: C, CXX.\n")).fatal()
                );
            }
        };
        let mut headers = self.standard_headers(cx, extension)?;
        let exists = self.result_variable.clone().unwrap_or_else(|| cat!("HAVE_", self.variable));
        if cx.get(&exists).is_none() {
            headers.extend(cx.elements("CMAKE_EXTRA_INCLUDE_FILES"));
            let probe = Probe { usage: Usage::Read, ..required(cx, extension, self.program(headers)) };
            announced(cx, cat!("Check size of ", self.kind), ["failed", "done"], |cx| {
                // A variable of that name stays, also before CMP0126.
                cx.scoped(|cx| self.measure(cx, &probe, &exists))
            })?;
        }
        let code = match cx.value(&self.variable) {
            size if text::is_off(&size) => cat!("/* #undef ", self.variable, " */"),
            size => cat!("#define ", self.variable, " ", size),
        };
        cx.set(cat!(self.variable, "_CODE"), code);
        Ok(())
    }
}

impl TypeSize {
    fn standard_headers(&self, cx: &mut Context, extension: &str) -> Result<Vec<Value>> {
        let is_std = extension == "cxx" && self.kind.starts_with(b"std::");
        let wanted =
            if is_std { ["sys/types.h", "cstdint", "cstddef"] } else { ["sys/types.h", "stdint.h", "stddef.h"] };
        let mut present = Vec::new();
        for header in wanted.map(Value::from).into_iter().filter(|_| !self.builtin_types_only) {
            let variable = cat!("HAVE_", text::c_identifier(&header).upper());
            include_file(cx, extension, &[header.clone(), variable.clone()])?;
            present.extend(cx.is_true(variable).then_some(header));
        }
        Ok(present)
    }

    /// The compiler spells the size out in an array, which the program uses so that no linker drops it.
    /// It has no cast, which a project's `-Werror` could refuse.
    fn program(&self, headers: Vec<Value>) -> Value {
        let digits =
            (0..9).rev().map(|place| cat!("  '0' + sizeof(", self.kind, ") / ", 10u32.pow(place), "UL % 10,\n"));
        cat!(
            includes(headers),
            "static char spelled[] = { 's', 'i', 'z', 'e', '_', 'o', 'f', '[',\n",
            list::join_with(digits, ""),
            "  ']' };\nint main(int count, char **words)\n{\n  (void)words;\n  return spelled[count];\n}\n"
        )
    }

    fn measure(&self, cx: &mut Context, probe: &Probe, exists: &Value) -> Result<bool> {
        let built = probe.build(cx, exists)?;
        built.store(cx, exists, true);
        let size = embedded(&built.content, "size_of").and_then(text::integer);
        let help = if size.is_some() { cat!("sizeof(", self.kind, ")") } else { cat!(self.kind, " unknown") };
        cx.force_cache(
            &self.variable,
            size.map(|size| cat!(size)).unwrap_or_default(),
            CacheType::Internal,
            cat!("CHECK_TYPE_SIZE: ", help),
        );
        Ok(built.succeeded)
    }
}
