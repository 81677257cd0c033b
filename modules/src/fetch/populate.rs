//! Downloads, updates and patches sources, each only when it is due.

use interpreter::host::Stream;
use interpreter::prelude::*;
use model::shell;

use super::options::{Method, Options};
use super::{archive, at, copy_tree, fingerprint, git, replace_with, run};
use crate::support::words;

/// A file that records with which options a step last succeeded.
struct Stamp {
    file: Value,
    content: Value,
}

impl Stamp {
    fn new(options: &Options, step: &str, inputs: &[Value]) -> Stamp {
        Stamp { file: cat!(options.value("STAMP_DIR"), "/", step, ".stamp"), content: fingerprint(inputs) }
    }

    fn is_current(&self, cx: &Context) -> bool {
        cx.host.read(&self.file).is_ok_and(|content| self.content == content)
    }

    fn clear(&self, cx: &Context) -> Result {
        at(&self.file, cx.host.remove(&self.file))
    }

    fn write(&self, cx: &Context) -> Result {
        at(&self.file, cx.host.update(&self.file, &self.content, None)).map(drop)
    }
}

/// Before CMP0168 the commands were those of a build step, in which the shell's operators work.
fn through_shell(lines: &[Vec<Value>]) -> Vec<Value> {
    let spelled = |word: &Value| if shell::is_operator(word) { word.clone() } else { shell::word(word) };
    let lines = lines.iter().map(|line| list::join_with(line.iter().map(spelled), " "));
    words!["/bin/sh", "-c", list::join_with(lines, " && ")]
}

fn run_option(cx: &mut Context, options: &Options, keyword: &str, place: &str) -> Result {
    let directory = options.value(place);
    let mut lines = options.command_lines(&options.words(keyword));
    if !lines.is_empty() && !cx.policies().is_new(168) {
        lines = vec![through_shell(&lines)];
    }
    for line in lines {
        at(&directory, cx.host.create_directories(&directory))?;
        let output = model::secrets::without_passwords(&run(cx, line, &directory)?);
        if !output.is_empty() && options.is_on("USES_TERMINAL_DOWNLOAD") {
            cx.host.print(Stream::Output, &cat!(output, "\n"));
        }
    }
    Ok(())
}

fn download_stamp(options: &Options) -> Stamp {
    Stamp::new(options, "download", &options.origin())
}

/// The download step of an external project.
pub fn download(cx: &mut Context, options: &Options) -> Result {
    if download_if_due(cx, options)? { download_stamp(options).write(cx) } else { Ok(()) }
}

/// Returns whether it was. The stamp is then gone, until the caller writes it.
fn download_if_due(cx: &mut Context, options: &Options) -> Result<bool> {
    let (stamp, source, method) = (download_stamp(options), options.value("SOURCE_DIR"), options.method(cx)?);
    let result = if options.is_on("DOWNLOAD_NO_EXTRACT") { options.value("DOWNLOAD_DIR") } else { source.clone() };
    let is_there =
        method == Method::Command && cx.host.exists(&result) || !cx.host.list(&result).unwrap_or_default().is_empty();
    if method == Method::InPlace || (stamp.is_current(cx) && is_there) {
        return Ok(false);
    }
    stamp.clear(cx)?;
    match method {
        Method::InPlace => {}
        Method::Command => {
            at(&source, cx.host.create_directories(&source))?;
            run_option(cx, options, "DOWNLOAD_COMMAND", "DOWNLOAD_DIR")?;
        }
        Method::Git => git::download(cx, options)?,
        Method::Folder => replace_with(cx, &source, |cx, draft| copy_tree(cx, &options.value("URL"), draft))?,
        Method::Archive => archive::download(cx, options)?,
    }
    Ok(true)
}

/// All three steps, as `FetchContent` takes them.
pub fn populate(cx: &mut Context, options: &Options) -> Result {
    let patch = Stamp::new(options, "patch", &options.select(&["PATCH_COMMAND"]));
    let downloaded = download_if_due(cx, options)?;
    if downloaded {
        patch.clear(cx)?;
    }
    let connected = !options.is_on("UPDATE_DISCONNECTED");
    if options.has("UPDATE_COMMAND") {
        let update = Stamp::new(options, "update", &options.select(&["UPDATE_COMMAND"]));
        if connected || downloaded || !update.is_current(cx) {
            run_option(cx, options, "UPDATE_COMMAND", "SOURCE_DIR")?;
            update.write(cx)?;
        }
    } else if !downloaded && options.method(cx)? == Method::Git && git::update(cx, options, connected)? {
        patch.clear(cx)?;
    }
    if !patch.is_current(cx) {
        run_option(cx, options, "PATCH_COMMAND", "SOURCE_DIR")?;
        patch.write(cx)?;
    }
    // Only now, since a download that is half patched must not pass for a clean one.
    if downloaded {
        download_stamp(options).write(cx)?;
    }
    at(&options.value("BINARY_DIR"), cx.host.create_directories(&options.value("BINARY_DIR")))
}
