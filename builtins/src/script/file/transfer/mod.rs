//! `file(DOWNLOAD)` and `file(UPLOAD)`.

mod address;

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use address::{Address, netrc_login, percent_decoded};
use base64::Engine;
use interpreter::host::{Progress, Request, TransferFault};
use interpreter::prelude::*;
use model::Category;

use super::copy::{self, When};
use super::from_source;
use crate::script::forms::{lenient_integer, reason};
use crate::script::hash::Algorithm;

#[derive(Arguments)]
struct Options {
    #[positional]
    first: Value,
    timeout: Value,
    inactivity_timeout: Value,
    log: Value,
    status: Value,
    tls_version: Option<Value>,
    tls_verify: Option<Value>,
    tls_cainfo: Option<Value>,
    netrc: Option<Value>,
    netrc_file: Option<Value>,
    expected_md5: Option<Value>,
    expected_hash: Option<Value>,
    show_progress: bool,
    userpwd: Option<Value>,
    httpheader: Vec<Vec<Value>>,
    range_start: Option<Value>,
    range_end: Option<Value>,
    #[unparsed]
    others: Vec<Value>,
    #[missing]
    missing: Vec<Value>,
}

type Outcome = std::result::Result<(), TransferFault>;

impl Options {
    /// The options, and the second path.
    fn read(cx: &mut Context, form: &str, arguments: &[Value]) -> Result<(Options, Value)> {
        let mut options = Options::parse(arguments)?;
        options.missing.extend(options.httpheader.iter().any(Vec::is_empty).then(|| "HTTPHEADER".into()));
        if let Some(keyword) = options.missing.first() {
            let what = match keyword.keyword() {
                "TIMEOUT" | "INACTIVITY_TIMEOUT" => "time",
                "LOG" | "STATUS" => "VAR",
                "TLS_VERIFY" => "bool value",
                "TLS_CAINFO" | "NETRC_FILE" => "file value",
                "NETRC" => "level value",
                "EXPECTED_MD5" => "sum value",
                "EXPECTED_HASH" => "ALGO=value",
                "USERPWD" | "HTTPHEADER" => "string",
                _ => "value",
            };
            return Err(Error::usage(cat!(form, " missing ", what, " for ", keyword, ".")));
        }
        let mut others = options.others.iter().chain(options.httpheader.iter().flat_map(|values| &values[1..]));
        let second = others.next().cloned().unwrap_or_default();
        others.for_each(|other| cx.warn_about(Category::Author, cat!("Unexpected argument: ", other)));
        Ok((options, second))
    }

    fn expected(&self) -> Result<Option<(Algorithm, Value)>> {
        let Some(given) = &self.expected_hash else {
            return Ok(self.expected_md5.as_ref().map(|sum| (Algorithm::MD5, sum.lower())));
        };
        let failed = |problem: Value| Error::usage(cat!("DOWNLOAD EXPECTED_HASH ", problem));
        let (name, sum) =
            given.split_once_str("=").ok_or_else(|| failed(cat!("expects ALGO=value but got: ", given)))?;
        let algorithm = Algorithm::parse(name).ok_or_else(|| failed(cat!("given unknown ALGO: ", name)))?;
        Ok(Some((algorithm, sum.to_ascii_lowercase().into())))
    }

    fn request(&self, cx: &Context, form: &str, url: &[u8]) -> Result<Request> {
        let setting =
            |given: &Option<Value>, name: &str| given.clone().or_else(|| cx.get(name).or(cx.env(name)).cloned());
        let is_known = |version: &Value| matches!(version.bytes(), b"" | b"1.0" | b"1.1" | b"1.2" | b"1.3");
        if let Some(version) = setting(&self.tls_version, "CMAKE_TLS_VERSION").filter(|version| !is_known(version)) {
            return Err(Error::usage(cat!(form, " given unknown TLS/SSL version ", version)));
        }
        let address = Address::new(url);
        let pair = |header: &Value| {
            let (name, value) = header.split_once_str(":")?;
            Some((name.to_str_lossy().into(), value.trim_ascii().to_str_lossy().into()))
        };
        let mut headers: Vec<(String, String)> = self.httpheader.iter().filter_map(|values| pair(&values[0])).collect();
        if let Some(login) = self.login(cx, &address)?
            && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("Authorization"))
        {
            headers.push(("Authorization".into(), format!("Basic {}", base64::prelude::BASE64_STANDARD.encode(login))));
        }
        if self.range_start.is_some() || self.range_end.is_some() {
            let (start, end) =
                (self.range_start.clone().unwrap_or("0".into()), self.range_end.clone().unwrap_or_default());
            headers.push(("Range".into(), format!("bytes={start}-{end}")));
        }
        let seconds = |text: &Value| {
            u64::try_from(lenient_integer(text)).ok().filter(|&count| count > 0).map(Duration::from_secs)
        };
        Ok(Request {
            url: cat!(address.scheme, "://", address.host, address.path.replace(" ", "%20")).to_string(),
            headers,
            upload: None,
            proxy: address.proxy(cx),
            verifies: setting(&self.tls_verify, "CMAKE_TLS_VERIFY").is_none_or(|switch| text::is_on(&switch)),
            trusted: setting(&self.tls_cainfo, "CMAKE_TLS_CAINFO")
                .filter(|file| !file.is_empty())
                .or(cx.env("SSL_CERT_FILE").cloned()),
            timeout: seconds(&self.timeout),
            patience: seconds(&self.inactivity_timeout).unwrap_or(Request::PATIENCE),
        })
    }

    /// `user:password`, from the option, the address or the `.netrc` file.
    fn login(&self, cx: &Context, address: &Address) -> Result<Option<Value>> {
        let stored = || {
            let usual = cat!(cx.env("HOME")?, "/.netrc");
            let file = self.netrc_file.clone().or(cx.non_empty("CMAKE_NETRC_FILE")).unwrap_or(usual);
            netrc_login(&cx.host.read(&file).ok()?, address.host_name())
        };
        let in_address = address.login.map(percent_decoded);
        Ok(match self.netrc.clone().unwrap_or_else(|| cx.value("CMAKE_NETRC")).bytes() {
            b"" | b"IGNORED" => self.userpwd.clone().or(in_address),
            b"OPTIONAL" => self.userpwd.clone().or(in_address).or_else(stored),
            b"REQUIRED" => self.userpwd.clone().or_else(stored),
            other => return Err(Error::usage(cat!("NETRC accepts OPTIONAL, IGNORED or REQUIRED but got: ", other))),
        })
    }

    /// Moves the bytes, and sets the `STATUS` and `LOG` variables.
    fn perform(&self, cx: &mut Context, url: &[u8], request: Request, sink: &mut dyn Write) -> Outcome {
        let verb = if request.upload.is_some() { "upload" } else { "download" };
        let (mut log, mut total, mut received, mut shown) = (String::new(), None, 0u64, None);
        let mut receive = |progress| {
            match progress {
                Progress::Head(head, length) => (log, total) = (head, length.filter(|&length| length > 0)),
                Progress::Body(bytes) => {
                    sink.write_all(&bytes)?;
                    received += bytes.len() as u64;
                    let percent = total
                        .filter(|_| self.show_progress)
                        .map(|total| received.saturating_mul(100).saturating_add(total / 2) / total);
                    if let Some(percent) = percent.filter(|&percent| shown.replace(percent) != Some(percent)) {
                        cx.status(cat!("[", verb, " ", percent.min(100), "% complete]"));
                    }
                }
            }
            Ok(())
        };
        let address = Address::new(url);
        let outcome = match &address.scheme.to_ascii_lowercase()[..] {
            _ if url.is_empty() => Err(TransferFault::new(3, "")),
            b"file" => self.copy_locally(cx, &percent_decoded(address.path), &request, &mut receive),
            b"http" | b"https" => cx.host.transfer(request, &mut receive),
            other => Err(TransferFault::new(1, cat!("rmake does not implement the protocol \"", other, "\""))),
        };
        if !self.status.is_empty() {
            cx.set(&self.status, status(&outcome));
        }
        if !self.log.is_empty() {
            cx.set(
                &self.log,
                cat!(log, outcome.as_ref().err().map_or(String::new(), |fault| format!("{}\n", fault.detail))),
            );
        }
        outcome
    }

    fn copy_locally(
        &self,
        cx: &Context,
        file: &[u8],
        request: &Request,
        receive: &mut dyn FnMut(Progress) -> io::Result<()>,
    ) -> Outcome {
        let unreadable = |_| TransferFault::new(37, cat!("Could not open file ", file));
        let unwritable = |error| TransferFault::new(23, error);
        if let Some(source) = &request.upload {
            copy::replace_file(&*cx.host, source, file, When::Always).map_err(unwritable)?;
            return receive(Progress::Head(String::new(), Some(1)))
                .and_then(|()| receive(Progress::Body(vec![0])))
                .map_err(unwritable);
        }
        let bound = |text: &Option<Value>| u64::try_from(text::integer(text.as_ref()?)?).ok();
        let (size, start) = (cx.host.metadata(file).map_err(unreadable)?.size, bound(&self.range_start).unwrap_or(0));
        let length = bound(&self.range_end).map_or(size, |last| size.min(last + 1)).checked_sub(start);
        let length = length.ok_or_else(|| TransferFault::new(36, "The range starts after the end"))?;
        let mut source = cx.host.open(file).map_err(unreadable)?;
        source.seek(SeekFrom::Start(start)).map_err(unreadable)?;
        receive(Progress::Head(String::new(), Some(length))).map_err(unwritable)?;
        let mut source = source.take(length);
        loop {
            let mut chunk = Vec::new();
            match source.by_ref().take(1 << 20).read_to_end(&mut chunk).map_err(unreadable)? {
                0 => return Ok(()),
                _ => receive(Progress::Body(chunk)).map_err(unwritable)?,
            }
        }
    }
}

fn status(outcome: &Outcome) -> Value {
    outcome
        .as_ref()
        .map_or_else(|fault| cat!(u32::from(fault.code), ";\"", fault.words, "\""), |()| "0;\"No error\"".into())
}

pub fn download(cx: &mut Context, arguments: &[Value]) -> Result {
    let (options, file) = Options::read(cx, "DOWNLOAD", arguments)?;
    let (url, expected, host) = (&options.first, options.expected()?, cx.host.clone());
    if file.is_empty() {
        if expected.is_some() {
            return Err(Error::usage("DOWNLOAD cannot calculate hash if file is not saved."));
        }
        let request = options.request(cx, "DOWNLOAD", url)?;
        // A failure is in the status.
        let _ = options.perform(cx, url, request, &mut io::sink());
        return Ok(());
    }
    let hash = |algorithm: Algorithm, file: &[u8]| {
        host.open(file).and_then(|source| algorithm.of_stream(source)).unwrap_or_default()
    };
    let set_status =
        |cx: &mut Context, status: Value| (!options.status.is_empty()).then(|| cx.set(&options.status, status));
    if let Some((algorithm, _)) = expected.as_ref().filter(|(algorithm, sum)| hash(*algorithm, &file) == *sum) {
        set_status(
            cx,
            cat!(
                "0;\"skipping download as file already exists with expected ",
                algorithm.name,
                if options.expected_hash.is_some() { " hash\"" } else { " sum\"" }
            ),
        );
        return Ok(());
    }
    let request = options.request(cx, "DOWNLOAD", url)?;
    let unwritable = || Error::usage(cat!("DOWNLOAD cannot open file for write\n  file: \"", file, "\""));
    // A file that is there stays until its replacement is whole.
    let old = host.metadata(&file).map(|old| old.kind).ok();
    let stamp = host.now().duration_since(std::time::UNIX_EPOCH).unwrap_or_default().subsec_nanos();
    let is_draft = old.is_none_or(|kind| kind == interpreter::host::FileKind::File);
    let draft = if is_draft { cat!(file, ".", stamp, ".part") } else { file.clone() };
    if is_draft {
        host.remove_if_killed(&draft);
    }
    let mut sink =
        host.create_directories(path::parent(&file)).and_then(|()| host.create(&draft)).map_err(|_| unwritable())?;
    let outcome = options.perform(cx, url, request, &mut sink);
    let is_begun = host.metadata(&draft).is_ok_and(|draft| draft.size > 0);
    let actual = expected.as_ref().filter(|_| outcome.is_ok()).map(|(algorithm, _)| hash(*algorithm, &draft));
    let is_good = outcome.is_ok() && actual.as_ref() == expected.as_ref().map(|(_, sum)| sum);
    // Projects count on going on where there is no network, but not on losing what a server has sent or refused.
    let stops = |fault: &&TransferFault| options.status.is_empty() && (is_begun || matches!(fault.code, 18 | 22 | 23));
    let fault = outcome.as_ref().err().filter(stops);
    let kept = match (is_draft, old, &outcome) {
        (false, ..) => Ok(()),
        _ if fault.is_some() || old.is_some() && !is_good => host.remove_file(&draft),
        (.., Err(_)) => host.write(&draft, b"").and_then(|()| host.rename(&draft, &file)),
        _ => host.rename(&draft, &file),
    };
    kept.map_err(|error| Error::usage(cat!("DOWNLOAD cannot write \"", file, "\": ", reason(&error))))?;
    let details = || cat!("\n  from url: \"", url, "\"\n  status: [", status(&outcome), "]");
    match (expected, actual) {
        (Some((_, sum)), Some(actual)) if !is_good => {
            set_status(cx, cat!("1;HASH mismatch: expected: ", sum, " actual: ", actual));
            let sums = cat!("\"\n    expected hash: \"", sum, "\"\n      actual hash: \"", actual, "\"\n");
            Err(Error::usage(cat!("DOWNLOAD HASH mismatch\n  for file: \"", file, sums)))
        }
        (Some(_), None) => Err(Error::usage(cat!("DOWNLOAD cannot compute hash on failed download", details()))),
        _ => fault.map_or(Ok(()), |fault| {
            Err(Error::usage(cat!("DOWNLOAD failed\n  for file: \"", file, "\"", details(), "\n  ", fault.detail)))
        }),
    }
}

pub fn upload(cx: &mut Context, arguments: &[Value]) -> Result {
    let (options, url) = Options::read(cx, "UPLOAD", arguments)?;
    let file = Some(options.first.clone())
        .filter(|file| cx.host.is_file(file))
        .unwrap_or_else(|| from_source(cx, &options.first));
    cx.host
        .open(&file)
        .map_err(|_| Error::usage(cat!("UPLOAD cannot open file '", options.first, "' for reading.")))?;
    let request = Request { upload: Some(file), ..options.request(cx, "UPLOAD", &url)? };
    let mut response = Vec::new();
    if options.perform(cx, &url, request, &mut response).is_ok() && !options.log.is_empty() && response != [0] {
        cx.set(&options.log, cat!("Response:\n", response, "\nDebug:\n", cx.value(&options.log)));
    }
    Ok(())
}
