//! `fltk_wrap_ui`.

use interpreter::prelude::*;

pub const FLTK_WRAP_UI: Builtin = Builtin::of::<WrapInterfaces>("fltk_wrap_ui").project_only();

/// Runs FLTK's fluid on interface files, and lists the sources that it writes in `<target>_FLTK_UI_SRCS`.
#[derive(Arguments)]
struct WrapInterfaces {
    #[positional]
    target: Value,
    #[positional]
    interfaces: Vec<Value>,
}

impl Command for WrapInterfaces {
    fn run(self, cx: &mut Context) -> Result {
        if self.interfaces.is_empty() {
            return Err(Error::wrong_count());
        }
        let unset = || Error::message("Error required internal CMake variable not set: FLTK_FLUID_EXECUTABLE");
        let fluid = cx.non_empty("FLTK_FLUID_EXECUTABLE").ok_or_else(unset)?;
        let (folder, mut sources) = (cx.directory().binary_dir.clone(), Vec::new());
        cx.call("include_directories", std::slice::from_ref(&folder))?;
        for interface in &self.interfaces {
            let (input, stem) =
                (cx.source_path(interface), path::name(interface).split_str(".").next().unwrap_or_default());
            let [header, source] = [".h", ".cxx"].map(|extension| cat!(folder, "/", stem, extension));
            for output in [&source, &header] {
                let step: [&[u8]; 13] = [
                    b"OUTPUT", output, b"DEPENDS", &input, &fluid, b"COMMAND", &fluid, b"-c", b"-h", &header, b"-o",
                    &source, &input,
                ];
                cx.call("add_custom_command", &step.map(Value::new))?;
            }
            let dependency: [&[u8]; 7] =
                [b"SOURCE", &source, b"APPEND", b"PROPERTY", b"OBJECT_DEPENDS", &header, &input];
            cx.call("set_property", &dependency.map(Value::new))?;
            sources.push(source);
        }
        cx.set(cat!(self.target, "_FLTK_UI_SRCS"), list::join(sources));
        Ok(())
    }
}
