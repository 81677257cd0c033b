//! The parts of a URL, and where its login and proxy come from.

use interpreter::prelude::*;

pub struct Address<'a> {
    pub scheme: &'a [u8],
    pub login: Option<&'a [u8]>,
    /// With the port.
    pub host: &'a [u8],
    pub path: &'a [u8],
}

impl<'a> Address<'a> {
    pub fn new(url: &'a [u8]) -> Self {
        let (scheme, rest) = url.split_once_str("://").unwrap_or((b"http", url));
        let (authority, path) = rest.split_at(rest.find_byteset("/?#").unwrap_or(rest.len()));
        let (login, host) = authority.rsplit_once_str("@").unzip();
        Address { scheme, login, host: host.unwrap_or(authority), path }
    }

    pub fn host_name(&self) -> &'a [u8] {
        self.host.rsplit_once_str(":").filter(|(_, port)| !port.ends_with(b"]")).map_or(self.host, |(name, _)| name)
    }

    /// The proxy that curl's environment variables choose.
    pub fn proxy(&self, cx: &Context) -> Option<String> {
        let either_case = |name: Value| cx.env(&name).or_else(|| cx.env(name.upper()).filter(|_| name != "http_proxy"));
        let covers = |domain: &[u8]| {
            let domain = domain.trim_ascii().trim_start_with(|dot| dot == '.');
            let start = self.host_name().strip_suffix(domain);
            domain == b"*" || start.is_some_and(|start| start.is_empty() || start.ends_with(b"."))
        };
        if either_case("no_proxy".into()).is_some_and(|domains| domains.split_str(",").any(covers)) {
            return None;
        }
        let proxy = either_case(cat!(self.scheme, "_proxy").lower()).or_else(|| either_case("all_proxy".into()));
        proxy.filter(|proxy| !proxy.is_empty()).map(Value::to_string)
    }
}

pub fn percent_decoded(text: &[u8]) -> Value {
    percent_encoding::percent_decode(text).collect::<Vec<u8>>().into()
}

/// `user:password` for a host, from the text of a `.netrc` file.
pub fn netrc_login(netrc: &[u8], host: &[u8]) -> Option<Value> {
    let words: Vec<&[u8]> = netrc.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
    let named = words.windows(2).position(|pair| pair[0] == b"machine" && pair[1].eq_ignore_ascii_case(host));
    let start = named.map(|at| at + 2).or_else(|| Some(words.iter().position(|word| word == b"default")? + 1))?;
    let entry = || words[start..].chunks_exact(2).take_while(|pair| pair[0] != b"machine" && pair[0] != b"default");
    let field = |name: &[u8]| entry().find(|pair| pair[0] == name).map(|pair| pair[1]);
    Some(cat!(field(b"login")?, ":", field(b"password").unwrap_or_default()))
}
