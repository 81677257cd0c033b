//! `get_filename_component`.

use interpreter::prelude::*;
use model::CacheType;

use super::paths;

pub const GET_FILENAME_COMPONENT: Builtin =
    Builtin::function("get_filename_component", "Takes one part of a path.", get_filename_component);

#[derive(Arguments)]
struct Options {
    program_args: Option<Value>,
    #[unparsed]
    _ignored: Vec<Value>,
}

/// Each `[HKEY...]` becomes `/registry`, by which find modules tell that Windows has no such key.
fn without_registry_keys(file: &Value) -> Value {
    let (mut done, mut rest) = (Vec::new(), file.bytes());
    while let Some(start) = text::find(rest, b"[HKEY")
        && let Some((_, after)) = rest[start..].split_once_str("]")
    {
        put!(done, rest[..start], "/registry");
        rest = after;
    }
    if done.is_empty() { file.clone() } else { cat!(done, rest) }
}

fn get_filename_component(cx: &mut Context, arguments: &[Value]) -> Result {
    let [out, file, component, options @ ..] = arguments else { return Err(Error::wrong_count().fatal()) };
    let file = &without_registry_keys(file);
    let is_cached = options.last().is_some_and(|last| last == "CACHE");
    if is_cached && cx.get(out).is_some_and(|earlier| !text::is_not_found(earlier)) {
        return Ok(());
    }
    let store = |cx: &mut Context, name: &Value, value: Value| match (is_cached, component == "PATH") {
        (false, _) => cx.set(name, value),
        (true, true) => cx.force_cache(name, value, CacheType::FilePath, ""),
        (true, false) => cx.force_cache(name, value, CacheType::String, ""),
    };
    let split_name = || {
        let name = path::name(file);
        name.split_at(name.iter().position(|&byte| byte == b'.').unwrap_or(name.len()))
    };
    let value = match component.bytes() {
        b"DIRECTORY" | b"PATH" => match path::parent(&paths::with_forward_slashes(cx, file)) {
            drive @ [_, b':'] => cat!(drive, "/"),
            directory => directory.into(),
        },
        b"NAME" => path::name(file).into(),
        b"NAME_WE" => split_name().0.into(),
        b"EXT" => split_name().1.into(),
        b"NAME_WLE" => path::stem(file).into(),
        b"LAST_EXT" => path::extension(file).into(),
        b"ABSOLUTE" | b"REALPATH" => {
            let base = options.iter().skip_while(|option| *option != "BASE_DIR").nth(1);
            let full = paths::collapse(cx, file, base.unwrap_or(&cx.directory().source_dir));
            if component == "REALPATH" { paths::resolved(cx, &full) } else { full }
        }
        b"PROGRAM" => {
            let (program, rest) = paths::split_program(cx, file).unwrap_or_default();
            if let Some(name) = Options::parse(options)?.program_args.filter(|_| !rest.is_empty()) {
                store(cx, &name, rest.into());
            }
            program
        }
        _ => return Err(Error::usage(cat!("unknown component ", component)).fatal()),
    };
    store(cx, out, value);
    Ok(())
}
