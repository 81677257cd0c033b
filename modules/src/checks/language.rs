//! `check_language()`.

use builtins::invoke;
use builtins::languages::probe::configure_apart;
use builtins::languages::write_file;
use interpreter::prelude::*;
use model::CacheType;

/// Checks once whether a language can be enabled, and caches its compiler or `NOTFOUND`.
#[derive(Arguments)]
pub struct CheckLanguage {
    #[positional]
    language: Value,
}

impl Command for CheckLanguage {
    fn run(self, cx: &mut Context) -> Result {
        let names = ["_COMPILER", "_HOST_COMPILER", "_PLATFORM"].map(|suffix| cat!("CMAKE_", self.language, suffix));
        let [compiler, host_compiler, platform] = &names;
        if cx.get(compiler).is_some() {
            return Ok(());
        }
        invoke!(cx, "message", "CHECK_START", cat!("Looking for a ", self.language, " compiler"))?;
        let folder = cat!(cx.directory().binary_dir, "/CMakeFiles/Check", self.language);
        // An absent folder is as good as a removed one.
        cx.host.remove_tree(&folder).ok();
        let report = list::join_with(names.iter().map(|name| cat!("${", name, "}\\n")), "");
        let script = cat!(
            "cmake_minimum_required(VERSION ",
            model::CMAKE_VERSION,
            ")\nproject(Check ",
            text::quoted(&self.language),
            ")\nfile(WRITE found.txt \"",
            report,
            "\")\n"
        );
        write_file(cx, &path::join(&folder, "CMakeLists.txt"), &script)?;
        let passed = ["CMAKE_TOOLCHAIN_FILE", "CMAKE_MODULE_PATH", "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"];
        let passed = passed.map(Value::from).into_iter().chain([platform.clone()]);
        let settings: Vec<_> = passed.filter_map(|name| Some((name.clone(), cx.non_empty(name)?))).collect();
        let works = configure_apart(cx, &folder, &settings).succeeded;
        let found = cx.host.read(&path::join(&folder, "found.txt")).ok().filter(|_| works).unwrap_or_default();
        let mut found = found.lines().map(Value::new);
        let program = found.next().unwrap_or_else(|| "NOTFOUND".into());
        invoke!(cx, "message", if works { "CHECK_PASS" } else { "CHECK_FAIL" }, program)?;
        cx.default_cache(compiler, program, CacheType::FilePath, cat!(self.language, " compiler"));
        cx.mark_advanced(compiler);
        let details =
            [(host_compiler, CacheType::FilePath, " host compiler"), (platform, CacheType::String, " platform")];
        for ((name, kind, help), value) in details.into_iter().zip(found).filter(|(_, value)| !value.is_empty()) {
            cx.force_cache(name, value, kind, cat!(self.language, help));
            cx.mark_advanced(name);
        }
        Ok(())
    }
}
