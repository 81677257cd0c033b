//! Sources in an archive. One with a hash is downloaded once for each user.

use interpreter::prelude::*;
use model::Category;

use super::options::Options;
use super::{at, cached, fatal, replace_with};
use crate::support::{call, draft_beside, words};

const ALGORITHMS: [&str; 10] =
    ["MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA3_224", "SHA3_256", "SHA3_384", "SHA3_512"];

fn local_path(url: &[u8]) -> Option<&[u8]> {
    url.strip_prefix(b"file://").or_else(|| (!url.contains_str("://")).then_some(url))
}

pub fn is_remote(options: &Options) -> bool {
    options.list("URL").iter().any(|url| local_path(url).is_none())
}

/// The algorithm, and the digest in small letters.
fn expected_hash(options: &Options) -> Option<(Value, Value)> {
    let hash = options.get("URL_HASH").or_else(|| options.get("URL_MD5").map(|digest| cat!("MD5=", digest)))?;
    let (algorithm, digest) = hash.split_once_str("=").unwrap_or((&hash, b""));
    Some((algorithm.into(), Value::new(digest).lower()))
}

/// Checks the options and decides where the file will lie.
pub fn settle(cx: &mut Context, options: &mut Options, name: &Value) -> Result {
    if let Some((algorithm, digest)) = expected_hash(options)
        && !(ALGORITHMS.contains(&algorithm.keyword())
            && !digest.is_empty()
            && digest.iter().all(u8::is_ascii_hexdigit))
    {
        let rule =
            cat!("but must be ALGO=value where ALGO is\n  ", ALGORITHMS.join("|"), "\nand value is a hex string.");
        return Err(fatal(cat!("URL_HASH is set to\n  ", algorithm, "=", digest, "\n", rule)));
    }
    let urls = options.list("URL");
    let first = urls.first().ok_or_else(|| fatal(cat!("The URL of '", name, "' is an empty list.")))?;
    if urls.len() > 1 && urls.iter().any(|url| !url.contains_str("://")) {
        return Err(fatal("At least one entry of URL is a path (invalid in a list)"));
    }
    let file = match local_path(first).filter(|_| urls.len() == 1) {
        Some(file) => path::absolute(file, &options.value("DOWNLOAD_DIR")),
        None => {
            let own = Value::new(path::name(first.split(|byte| b"?#".contains(byte)).next().unwrap_or_default()));
            let own = Some(own).filter(|own| !own.contains(&b'@') && !matches!(own.keyword(), "" | "." | ".."));
            let name = options.get("DOWNLOAD_NAME").or(own).unwrap_or_else(|| cat!(name, ".tar"));
            path::join(&options.value("DOWNLOAD_DIR"), name)
        }
    };
    options.set("DOWNLOADED_FILE", file);
    if !options.has("DOWNLOAD_EXTRACT_TIMESTAMP") && !options.is_on("DOWNLOAD_NO_EXTRACT") {
        if cx.policies().is_unset(135) {
            cx.warn_about(
                Category::Author,
                "The DOWNLOAD_EXTRACT_TIMESTAMP option was not given and policy CMP0135 is not set. Extracted files keep \
                 the times in the archive, so a later change of URL may not rebuild what uses them. Set the policy to \
                 NEW, or give the option.",
            );
        }
        options.set("DOWNLOAD_EXTRACT_TIMESTAMP", text::boolean(!cx.policies().is_new(135)));
    }
    Ok(())
}

pub fn download(cx: &mut Context, options: &Options) -> Result {
    let (file, urls) = (options.value("DOWNLOADED_FILE"), options.list("URL"));
    if is_remote(options) || urls.len() > 1 {
        obtain(cx, options, &file)?;
    } else if !cx.host.is_file(&file) {
        return Err(fatal(cat!("File not found: ", file)));
    } else {
        verify(cx, options, &file, &file)?;
    }
    let source = options.value("SOURCE_DIR");
    if !options.is_on("DOWNLOAD_NO_EXTRACT") {
        return extract(cx, options, &file, &source);
    }
    let copy = path::join(&options.value("DOWNLOAD_DIR"), path::name(&file));
    if copy == file { Ok(()) } else { replace_with(cx, &copy, |cx, draft| at(&file, cx.host.copy(&file, draft))) }
}

fn verify(cx: &mut Context, options: &Options, file: &Value, origin: &Value) -> Result {
    let Some((algorithm, expected)) = expected_hash(options) else { return Ok(()) };
    let actual = cx.scoped(|cx| call!(cx, "file", algorithm, file, "_digest").map(|()| cx.value("_digest")))?;
    if actual == expected {
        return Ok(());
    }
    let values = cat!("  expected: '", expected, "'\n    actual: '", actual, "'");
    Err(fatal(cat!(algorithm, " hash of\n  ", origin, "\ndoes not match expected value\n", values)))
}

/// Puts the archive at `file`: from an earlier run, from the user's cache, or from the first URL that works.
fn obtain(cx: &mut Context, options: &Options, file: &Value) -> Result {
    let hash = expected_hash(options);
    let is_intact = |cx: &mut Context, file: &Value| {
        hash.is_some() && cx.host.is_file(file) && verify(cx, options, file, file).is_ok()
    };
    let kept = hash.as_ref().and_then(|(algorithm, digest)| cached(cx, &cat!(algorithm, "-", digest)));
    if is_intact(cx, file) {
        return Ok(());
    } else if let Some(kept) = kept.as_ref().filter(|kept| is_intact(cx, kept)) {
        return replace_with(cx, file, |cx, draft| at(kept, cx.host.copy(kept, draft)));
    }
    let mut failures = Vec::new();
    for url in options.list("URL") {
        let attempt = |cx: &mut Context, draft: &Value| {
            transfer(cx, options, &url, draft).and_then(|()| verify(cx, options, draft, &url))
        };
        if let Err(error) = replace_with(cx, file, attempt) {
            failures.push(error.text().cloned().ok_or(error)?);
            continue;
        }
        // A cache that cannot be written only costs another download.
        kept.map(|kept| replace_with(cx, &kept, |cx, draft| at(file, cx.host.copy(file, draft))));
        return Ok(());
    }
    Err(fatal(cat!("Each download failed!\n", list::join_with(failures, "\n"))))
}

fn transfer(cx: &mut Context, options: &Options, url: &Value, file: &Value) -> Result {
    /// Curl's codes for a name that does not resolve, a timeout and a broken connection, which may pass.
    const TRANSIENT: [&str; 4] = ["6", "18", "28", "56"];
    const ATTEMPTS: usize = 3;
    let settings = ["TIMEOUT", "INACTIVITY_TIMEOUT", "TLS_VERSION", "TLS_VERIFY", "TLS_CAINFO", "NETRC", "NETRC_FILE"];
    let mut arguments: Vec<Value> =
        settings.iter().filter_map(|word| Some(words![word, options.get(word)?])).flatten().collect();
    arguments.extend(options.list("HTTP_HEADER").iter().flat_map(|header| words!["HTTPHEADER", header]));
    if options.has("HTTP_USERNAME") || options.has("HTTP_PASSWORD") {
        arguments.extend(words!["USERPWD", cat!(options.value("HTTP_USERNAME"), ":", options.value("HTTP_PASSWORD"))]);
    }
    let mut status = Value::EMPTY;
    for _ in 0..ATTEMPTS {
        status = cx.scoped(|cx| {
            call!(cx, "file", "DOWNLOAD", url, file, "STATUS", "_status", arguments).map(|()| cx.value("_status"))
        })?;
        match status.element(0).unwrap_or_default().keyword() {
            "0" => return Ok(()),
            code if TRANSIENT.contains(&code) => {}
            _ => break,
        }
    }
    let [code, reason] = [0, 1].map(|position| status.element(position).unwrap_or_default());
    Err(fatal(cat!(
        "  error: downloading '",
        url,
        "' failed\n    status_code: ",
        code,
        "\n    status_string: ",
        reason
    )))
}

/// Unpacks the archive as `destination`, without the one folder that most archives put everything in.
fn extract(cx: &mut Context, options: &Options, file: &Value, destination: &Value) -> Result {
    let unpacked = draft_beside(&*cx.host, &cat!(destination, ".unpacked"));
    let outcome = replace_with(cx, destination, |cx, draft| {
        let touch = (!options.is_on("DOWNLOAD_EXTRACT_TIMESTAMP")).then_some("TOUCH");
        call!(cx, "file", "ARCHIVE_EXTRACT", "INPUT", file, "DESTINATION", unpacked, touch)?;
        let mut entries = at(&unpacked, cx.host.list(&unpacked))?;
        entries.retain(|entry| entry.name != ".DS_Store");
        let top = match &entries[..] {
            [only] if only.kind == interpreter::host::FileKind::Directory => path::join(&unpacked, &only.name),
            _ => unpacked.clone(),
        };
        at(&top, cx.host.rename(&top, draft))
    });
    cx.host.remove(&unpacked).ok();
    outcome.map_err(|error| if error.text().is_some() { error } else { fatal(cat!("Cannot extract ", file)) })
}
