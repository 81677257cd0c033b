//! Keeps `docs/modules.md` in step with the code.

use builtins::Module;

const INTRODUCTION: &str = "\
# Modules

This page is generated: `UPDATE_DOCS=1 cargo test -p rmake-modules` writes it again.

rmake's modules are part of the executable. They are written from CMake's documented interface, as Rust, as a row of
a table in `modules/src/packages`, or as a script in `modules/root/Modules`. A file of the same name on
`CMAKE_MODULE_PATH` takes precedence. `${CMAKE_ROOT}/Modules` holds a file for each, under `$XDG_CACHE_HOME/rmake`.

`include()` or `find_package()` of a module that is [not implemented](#not-implemented) stops with an error that names
it. So do `FindKDE3`, `FindKDE4`, `FindQt3`, `FindQt4` and `FindSquish` when their package is installed: they can only
report its absence.

## Implemented

The last column names the Debian 12 package on which a Find module's variables, cache entries and imported targets
were compared with those of CMake's.

| Module | Form | Compared on |
|---|---|---|
";

fn page() -> String {
    let compared = include_str!("../../corpus/projects/find-modules/packages.txt");
    let (mut page, mut lacking) = (INTRODUCTION.to_owned(), Vec::new());
    for name in crate::DOCUMENTED.lines() {
        let form = match crate::implemented(name.as_bytes()) {
            Some(Module::Script(_)) => "script",
            Some(_) if crate::packages::module(name.as_bytes()).is_some() => "table row",
            Some(_) => "Rust",
            None => {
                lacking.push(name);
                continue;
            }
        };
        let mut rows = compared.lines().filter_map(|row| row.split_once(' '));
        let package = rows.find(|(package, _)| name.strip_prefix("Find") == Some(package)).map_or("", |row| row.1);
        page += &format!("| {name} | {form} | {package} |\n");
    }
    let lines: Vec<String> = lacking.chunks(5).map(|names| names.join(", ")).collect();
    format!("{page}\n## Not implemented\n\n{}.\n", lines.join(",\n"))
}

#[test]
fn the_list_of_modules_is_current() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/modules.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(file, page()).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == page(), "run UPDATE_DOCS=1 cargo test -p rmake-modules");
}
