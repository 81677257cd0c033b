//! Path conventions that depend on the environment or the disk.

use interpreter::host::Permission;
use interpreter::prelude::*;

/// The home directory that a leading `~` or `~user` names, and the rest of the path.
fn split_home<'a>(cx: &Context, path: &'a [u8]) -> Option<(Value, &'a [u8])> {
    let named = path.strip_prefix(b"~")?;
    let (user, rest) = named.split_at(named.find_byteset(b"/\\").unwrap_or(named.len()));
    if user.is_empty() {
        return Some((cx.env("HOME")?.clone(), rest));
    }
    let accounts = cx.host.read(b"/etc/passwd").ok()?;
    let account = accounts.lines().find(|line| line.split_str(":").next() == Some(user))?;
    Some((account.split_str(":").nth(5)?.into(), rest))
}

/// The path with forward slashes, none doubled inside or trailing, and with `~` expanded.
pub fn with_forward_slashes(cx: &Context, path: &[u8]) -> Value {
    if let Some((home, rest)) = split_home(cx, path) {
        return path::tidy(&cat!(home, rest));
    }
    match path {
        [b'/' | b'\\', b'/' | b'\\', third, ..] if !b"/\\".contains(third) => cat!("/", path::tidy(&path[1..])),
        [b'/' | b'\\', b'/' | b'\\'] => "//".into(),
        _ => path::tidy(path),
    }
}

/// The normalized full path, reading `~`, backslashes, `//` and a drive letter as CMake does on every system.
pub fn collapse(cx: &Context, path: &[u8], base: &[u8]) -> Value {
    let path = match split_home(cx, path) {
        Some((home, rest)) => cat!(home, rest),
        None if path.contains(&b'\\') => path.replace("\\", "/").into(),
        None => path.into(),
    };
    match path.bytes() {
        [b'/', b'/', ..] => cat!("/", path::normalize(&path)),
        [b'~', ..] => path::normalize(&cat!(base, path[path.find_byte(b'/').unwrap_or(path.len())..])),
        [drive, b':', ..] if *drive != b'/' => cat!(path[..2], path::normalize(&path[2..])),
        _ => path::absolute(&path, base),
    }
}

/// A relative path from `base`, and otherwise as it was written.
pub fn anchored(path: &Value, base: &[u8]) -> Value {
    if path::is_absolute(path) { path.clone() } else { cat!(base, "/", path) }
}

/// The path without links, or as it is when it leads nowhere.
pub fn resolved(cx: &Context, path: &[u8]) -> Value {
    cx.host.canonicalize(path).unwrap_or_else(|_| path.into())
}

/// The full path of a program, which is looked for in the working directory and then on the `PATH`.
pub fn find_program(cx: &Context, name: &[u8]) -> Option<Value> {
    let search = cx.env("PATH").into_iter().flat_map(|search| search.split_str(":"));
    let mut candidates = std::iter::once(Value::from(name)).chain(search.map(|directory| path::join(directory, name)));
    let found = candidates.find(|file| cx.host.permits(file, Permission::Execute) && cx.host.is_file(file))?;
    Some(path::absolute(&found, &cx.host.current_directory()))
}

/// Splits a command into its program, whose name may hold spaces, and the text after it.
pub fn split_program<'a>(cx: &Context, command: &'a [u8]) -> Option<(Value, &'a [u8])> {
    let command = command.trim_ascii_start();
    let find = |name: &[u8]| if cx.host.exists(name) { Some(name.into()) } else { find_program(cx, name) };
    if let Some(program) = find(command.trim_ascii_end()) {
        return Some((program, b""));
    }
    let (mut quote, mut escaped) = (None, false);
    let ends_word = |&byte: &u8| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ => return quote.is_none() && byte.is_ascii_whitespace(),
        }
        false
    };
    let (word, rest) = command.split_at(command.iter().position(ends_word).unwrap_or(command.len()));
    Some((find(model::shell::split(word).first()?)?, rest))
}

/// Refuses a write into the source tree where `CMAKE_DISABLE_SOURCE_CHANGES` forbids it.
pub fn check_writable(cx: &Context, file: &[u8], refusal: impl FnOnce() -> Value) -> Result {
    if !cx.is_on("CMAKE_DISABLE_SOURCE_CHANGES") {
        return Ok(());
    }
    let (root, file) = (cx.model.root(), path::normalize(file));
    let is_allowed = if root.source_dir == root.binary_dir {
        !cx.is_on("CMAKE_DISABLE_IN_SOURCE_BUILD")
    } else {
        path::within(&file, &root.source_dir).is_none() || path::within(&file, &root.binary_dir).is_some()
    };
    if is_allowed { Ok(()) } else { Err(Error::usage(refusal()).fatal()) }
}

/// The parts of a colon-separated search path. A colon at the start of a part belongs to it.
pub fn split_search_path(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = (!text.is_empty()).then_some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.iter().skip(1).position(|&byte| byte == b':').map(|at| at + 1);
        rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}
