//! Checks for what every C++ compiler has had since 1998. Old projects still ask.

use builtins::languages::probe::Probe;
use interpreter::prelude::*;
use model::CacheType;

use super::check::{FOUND, Verdicts, announced};
use super::declarations::include_file;

fn builds(cx: &mut Context, probe: &Probe, variable: &[u8], progress: Value, verdicts: Verdicts) -> Result<bool> {
    announced(cx, progress, verdicts, |cx| {
        let built = probe.build(cx, variable)?;
        built.store(cx, variable, true);
        Ok(built.succeeded)
    })
}

pub struct Feature {
    title: &'static str,
    present: &'static str,
    absent: &'static str,
    code: &'static str,
}

pub const FOR_SCOPE: Feature = Feature {
    title: "ANSI scope",
    present: "CMAKE_ANSI_FOR_SCOPE",
    absent: "CMAKE_NO_ANSI_FOR_SCOPE",
    code: "int main() { for (int n = 0; n < 1; ++n) {} long n = 0; return int(n); }\n",
};

pub const STRING_STREAM: Feature = Feature {
    title: "sstream",
    present: "CMAKE_HAS_ANSI_STRING_STREAM",
    absent: "CMAKE_NO_ANSI_STRING_STREAM",
    code: "#include <sstream>\nint main() { std::ostringstream text; text << 1; return text.str().empty(); }\n",
};

pub const NAMESPACE: Feature = Feature {
    title: "STD namespace",
    present: "CMAKE_STD_NAMESPACE",
    absent: "CMAKE_NO_STD_NAMESPACE",
    code: "#include <list>\nint main() { return int(std::list<char>().size()); }\n",
};

impl Feature {
    pub fn run(&self, cx: &mut Context) -> Result {
        if cx.get(self.present).is_none() {
            let probe = Probe::of_text("src.cxx", self.code);
            let passed = builds(cx, &probe, self.present.as_bytes(), cat!("Check for ", self.title), FOUND)?;
            cx.force_cache(
                self.absent,
                text::digit(!passed),
                CacheType::Internal,
                cat!("Whether the compiler lacks ", self.title),
            );
        }
        Ok(())
    }
}

pub fn stream_headers(cx: &mut Context) -> Result {
    const PRESENT: &str = "CMAKE_ANSI_STREAM_HEADERS";
    super::include(cx, &["CheckIncludeFileCXX"])?;
    include_file(cx, "cxx", &["iostream".into(), PRESENT.into()])?;
    let absent = text::digit(!cx.is_true(PRESENT));
    cx.force_cache("CMAKE_NO_ANSI_STREAM_HEADERS", absent, CacheType::Internal, "Whether the compiler lacks iostream");
    Ok(())
}

/// Checks once whether the C++ compiler builds with flags, whatever it says about them.
#[derive(Arguments)]
pub struct AcceptsFlag {
    #[positional]
    flags: Value,
    #[positional]
    variable: Value,
}

impl Command for AcceptsFlag {
    fn run(self, cx: &mut Context) -> Result {
        if cx.get(&self.variable).is_none() {
            let mut probe = Probe::of_text("src.cxx", "int main() { return 0; }\n");
            probe.set("COMPILE_DEFINITIONS", &self.flags);
            builds(
                cx,
                &probe,
                &self.variable,
                cat!("Checking to see if CXX compiler accepts flag ", self.flags),
                ["no", "yes"],
            )?;
        }
        Ok(())
    }
}
