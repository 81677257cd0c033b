//! `file`.

pub mod archives;
mod content;
mod convert;
pub mod copy;
pub use toolchain::elf;
mod generate;
pub mod glob;
mod install;
mod lock;
pub mod permissions;
mod rpath;
mod runtime;
mod strings;
mod transfer;
pub mod tree;

pub use content::write;
use interpreter::prelude::*;

use super::configure::FileConfigure;
use super::forms::{Form, MANY, declared, dispatch, form, free, unknown_form};
use super::hash::Algorithm;

pub const FILE: Builtin = Builtin::function("file", "Reads, writes, finds, copies and transfers files.", file)
    .with_words(|| FORMS.iter().map(|form| form.name).collect());

const ONE_MORE: &str = "{} must be called with at least one additional argument.";
const TWO_MORE: &str = "{} must be called with at least two additional arguments";
const NAME_AND_OUTPUT: &str = "{} requires a file name and output variable";
const PATH_AND_RESULT: &str =
    "FILE([TO_CMAKE_PATH|TO_NATIVE_PATH] path result) must be called with exactly three arguments.";

static FORMS: &[Form] = &[
    form("READ", 2..=MANY, TWO_MORE, |cx, arguments| content::Read::parse(arguments)?.run(cx)),
    form("WRITE", 1..=MANY, ONE_MORE, |cx, arguments| content::write(cx, arguments, false)),
    form("APPEND", 1..=MANY, ONE_MORE, |cx, arguments| content::write(cx, arguments, true)),
    form("STRINGS", 2..=MANY, NAME_AND_OUTPUT, |cx, arguments| strings::Strings::parse(arguments)?.run(cx)),
    form("GLOB", 1..=MANY, ONE_MORE, |cx, arguments| glob::run(cx, arguments, false)),
    form("GLOB_RECURSE", 1..=MANY, ONE_MORE, |cx, arguments| glob::run(cx, arguments, true)),
    form("RELATIVE_PATH", 3..=3, "RELATIVE_PATH called with incorrect number of arguments", convert::relative),
    form("TO_CMAKE_PATH", 2..=2, PATH_AND_RESULT, convert::to_cmake),
    form("TO_NATIVE_PATH", 2..=2, PATH_AND_RESULT, convert::to_native),
    declared::<convert::RealPath>("REAL_PATH"),
    declared::<tree::MakeDirectory>("MAKE_DIRECTORY"),
    free("REMOVE", |cx, arguments| tree::remove(cx, arguments, false)),
    free("REMOVE_RECURSE", |cx, arguments| tree::remove(cx, arguments, true)),
    free("TOUCH", |cx, arguments| tree::touch_all(cx, arguments, true)),
    free("TOUCH_NOCREATE", |cx, arguments| tree::touch_all(cx, arguments, false)),
    declared::<tree::Rename>("RENAME"),
    declared::<tree::CopyFile>("COPY_FILE"),
    declared::<tree::CreateLink>("CREATE_LINK"),
    declared::<content::ReadSymlink>("READ_SYMLINK"),
    declared::<content::Different>("DIFFERENT"),
    form("SIZE", 2..=2, NAME_AND_OUTPUT, content::size),
    form("TIMESTAMP", 2..=MANY, "sub-command TIMESTAMP requires at least two arguments.", content::timestamp),
    form("COPY", 1..=MANY, ONE_MORE, |cx, arguments| install::run(cx, arguments, false)),
    form("INSTALL", 1..=MANY, ONE_MORE, |cx, arguments| install::run(cx, arguments, true)),
    free("CHMOD", |cx, arguments| permissions::Chmod::parse(arguments)?.run(cx, false)),
    free("CHMOD_RECURSE", |cx, arguments| permissions::Chmod::parse(arguments)?.run(cx, true)),
    declared::<FileConfigure>("CONFIGURE"),
    declared::<generate::Generate>("GENERATE"),
    declared::<archives::Create>("ARCHIVE_CREATE"),
    declared::<archives::Extract>("ARCHIVE_EXTRACT"),
    form("DOWNLOAD", 1..=MANY, ONE_MORE, transfer::download),
    form("UPLOAD", 2..=MANY, "UPLOAD must be called with at least three arguments.", transfer::upload),
    free("LOCK", lock::lock),
    declared::<runtime::Dependencies>("GET_RUNTIME_DEPENDENCIES"),
    free("RPATH_CHANGE", rpath::change),
    free("CHRPATH", rpath::change),
    free("RPATH_SET", rpath::set),
    free("RPATH_CHECK", rpath::check),
    free("RPATH_REMOVE", rpath::remove),
    form("READ_ELF", 3..=MANY, "READ_ELF must be called with at least three additional arguments.", rpath::read),
];

fn file(cx: &mut Context, arguments: &[Value]) -> Result {
    dispatch(FORMS, cx, arguments).unwrap_or_else(|| {
        let name = arguments
            .first()
            .ok_or_else(|| Error::usage("given no arguments, but it requires at least a sub-command."))?;
        match (Algorithm::parse(name), arguments) {
            (Some(algorithm), [_, file, out]) => content::hash(cx, algorithm, file, out),
            (Some(_), _) => Err(Error::usage(NAME_AND_OUTPUT.replace("{}", name.keyword()))),
            (None, _) => unknown_form(name),
        }
    })
}

/// The path as written, from the current source directory if it is relative.
fn from_source(cx: &Context, path: &Value) -> Value {
    super::paths::anchored(path, &cx.directory().source_dir)
}
