//! Real HTTP requests.

use std::io::{self, Read};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use model::Value;
use model::path::to_native;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

/// Where systems keep the certificates that they trust.
const BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// A file to `PUT`; `None` makes it a `GET`.
    pub upload: Option<Value>,
    pub proxy: Option<String>,
    pub verifies: bool,
    /// `None` trusts what the system does.
    pub trusted: Option<Value>,
    pub timeout: Option<Duration>,
    /// How long nothing may arrive.
    pub patience: Duration,
}

impl Request {
    /// How long a download may stall when `INACTIVITY_TIMEOUT` does not say.
    pub const PATIENCE: Duration = Duration::from_secs(120);
}

pub enum Progress {
    /// The status line and headers, and the length of the body.
    Head(String, Option<u64>),
    Body(Vec<u8>),
}

/// A failure, by the number and words that curl has for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TransferFault {
    pub code: u8,
    pub words: &'static str,
    pub detail: String,
}

impl TransferFault {
    pub fn new(code: u8, detail: impl ToString) -> TransferFault {
        let words = match code {
            1 => "Unsupported protocol",
            3 => "URL using bad/illegal format or missing URL",
            6 => "Could not resolve hostname",
            7 => "Could not connect to server",
            18 => "Transferred a partial file",
            22 => "HTTP response code said error",
            23 => "Failed writing received data to disk/application",
            28 => "Timeout was reached",
            33 => "Requested range was not delivered by the server",
            35 => "SSL connect error",
            36 => "Could not resume download",
            37 => "Could not read a file:// file",
            47 => "Number of redirects hit maximum amount",
            60 => "SSL peer certificate or SSH remote key was not OK",
            77 => "Problem with the SSL CA cert (path? access rights?)",
            _ => "Failure when receiving data from the peer",
        };
        TransferFault { code, words, detail: detail.to_string() }
    }
}

impl From<ureq::Error> for TransferFault {
    fn from(error: ureq::Error) -> TransferFault {
        use io::ErrorKind::*;
        let detail = model::secrets::without_passwords(error.to_string().as_bytes()).to_string();
        let code = match &error {
            // The text of this error holds the address, which may hold a password.
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                return TransferFault::new(3, "The URL or a header is malformed");
            }
            ureq::Error::TooManyRedirects => 47,
            ureq::Error::Timeout(_) => 28,
            ureq::Error::HostNotFound => 6,
            ureq::Error::ConnectionFailed => 7,
            _ if detail.contains("certificate") => 60,
            _ if detail.contains("lookup address") => 6,
            ureq::Error::Io(error) => match error.kind() {
                ConnectionRefused | NetworkUnreachable | HostUnreachable | AddrNotAvailable => 7,
                UnexpectedEof => 18,
                InvalidData => 35,
                _ => 56,
            },
            _ => 56,
        };
        TransferFault::new(code, detail)
    }
}

type Outcome<T = ()> = Result<T, TransferFault>;

// The request runs on a thread of its own, so that a stall can be timed out at any stage.
pub fn transfer(request: Request, receive: &mut dyn FnMut(Progress) -> io::Result<()>) -> Outcome {
    let deadline = request.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    // While a file goes up, nothing arrives.
    let patience = if request.upload.is_some() { Duration::MAX } else { request.patience };
    let (sender, events) = mpsc::sync_channel(16);
    let work = move || sender.send(perform(&request, &sender).map(|()| None)).ok();
    std::thread::Builder::new().spawn(work).map_err(|error| TransferFault::new(56, error))?;
    loop {
        let left =
            deadline.map_or(patience, |deadline| deadline.saturating_duration_since(Instant::now()).min(patience));
        match events.recv_timeout(left) {
            _ if left.is_zero() => return Err(TransferFault::new(28, "The time limit has passed")),
            Ok(Ok(Some(progress))) => receive(progress).map_err(|error| TransferFault::new(23, error))?,
            Ok(ended) => return ended.map(drop),
            Err(RecvTimeoutError::Timeout) => return Err(TransferFault::new(28, "Nothing arrived in time")),
            Err(error) => return Err(TransferFault::new(56, error)),
        }
    }
}

fn roots(trusted: Option<&Value>) -> Outcome<RootCerts> {
    let bundle = match trusted {
        Some(file) => std::fs::read(to_native(file)).map_err(|error| TransferFault::new(77, error))?,
        None => match BUNDLES.iter().find_map(|file| std::fs::read(file).ok()) {
            Some(bundle) => bundle,
            None => return Ok(RootCerts::WebPki),
        },
    };
    let certificates = ureq::tls::parse_pem(&bundle).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(RootCerts::new_with_certs(&certificates.collect::<Vec<_>>()))
}

fn perform(request: &Request, events: &SyncSender<Outcome<Option<Progress>>>) -> Outcome {
    let send = |progress| events.send(Ok(Some(progress))).map_err(|error| TransferFault::new(23, error));
    let tls = TlsConfig::builder().root_certs(roots(request.trusted.as_ref())?).disable_verification(!request.verifies);
    let agent = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .proxy(request.proxy.as_deref().map(ureq::Proxy::new).transpose()?)
        .http_status_as_error(false)
        .max_redirects(30)
        .redirect_auth_headers(ureq::config::RedirectAuthHeaders::SameHost)
        .user_agent(concat!("rmake/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent();
    let start =
        ureq::http::Request::builder().method(if request.upload.is_some() { "PUT" } else { "GET" }).uri(&request.url);
    let head = request.headers.iter().fold(start, |head, (name, value)| head.header(name, value));
    let response = match &request.upload {
        None => agent.run(head.body(()).map_err(ureq::Error::from)?)?,
        Some(file) => {
            let file = std::fs::File::open(to_native(file)).map_err(|error| TransferFault::new(37, error))?;
            agent.run(head.body(file).map_err(ureq::Error::from)?)?
        }
    };
    let lines = response.headers().iter().map(|(name, value)| format!("{name}: {}\n", value.to_str().unwrap_or("")));
    let head = format!("{:?} {}\n{}", response.version(), response.status(), lines.collect::<String>());
    send(Progress::Head(head, response.body().content_length()))?;
    if response.status().as_u16() >= 400 {
        return Err(TransferFault::new(
            22,
            format!("The requested URL returned error: {}", response.status().as_u16()),
        ));
    }
    let (mut body, mut chunk) = (response.into_body().into_reader(), vec![0; 1 << 16]);
    loop {
        match body.read(&mut chunk).map_err(ureq::Error::from)? {
            0 => return Ok(()),
            length => send(Progress::Body(chunk[..length].to_vec()))?,
        }
    }
}
