//! The options that `ExternalProject_Add` and `FetchContent_Declare` share.

use interpreter::prelude::*;

use super::fatal;
use crate::support::words;

/// Describes where a project's sources come from and how it is built.
#[derive(Arguments, Clone)]
pub struct Options {
    #[rustfmt::skip]
    #[keyword(
        "PREFIX", "TMP_DIR", "STAMP_DIR", "LOG_DIR", "DOWNLOAD_DIR", "SOURCE_DIR", "BINARY_DIR", "INSTALL_DIR",
        "SUBBUILD_DIR", "SOURCE_SUBDIR", "LIST_SEPARATOR",
        "DOWNLOAD_COMMAND", "URL", "URL_HASH", "URL_MD5", "DOWNLOAD_NAME", "DOWNLOAD_EXTRACT_TIMESTAMP",
        "DOWNLOAD_NO_EXTRACT", "DOWNLOAD_NO_PROGRESS", "TIMEOUT", "INACTIVITY_TIMEOUT", "HTTP_USERNAME",
        "HTTP_PASSWORD", "HTTP_HEADER", "TLS_VERSION", "TLS_VERIFY", "TLS_CAINFO", "NETRC", "NETRC_FILE",
        "GIT_REPOSITORY", "GIT_TAG", "GIT_REMOTE_NAME", "GIT_SUBMODULES", "GIT_SUBMODULES_RECURSE", "GIT_SHALLOW",
        "GIT_PROGRESS", "GIT_CONFIG", "GIT_REMOTE_UPDATE_STRATEGY",
        "SVN_REPOSITORY", "SVN_REVISION", "SVN_USERNAME", "SVN_PASSWORD", "SVN_TRUST_CERT", "HG_REPOSITORY", "HG_TAG",
        "CVS_REPOSITORY", "CVS_MODULE", "CVS_TAG",
        "UPDATE_COMMAND", "UPDATE_DISCONNECTED", "PATCH_COMMAND",
        "CONFIGURE_COMMAND", "CMAKE_COMMAND", "CMAKE_GENERATOR", "CMAKE_GENERATOR_PLATFORM", "CMAKE_GENERATOR_TOOLSET",
        "CMAKE_GENERATOR_INSTANCE", "CMAKE_ARGS", "CMAKE_CACHE_ARGS", "CMAKE_CACHE_DEFAULT_ARGS",
        "CONFIGURE_HANDLED_BY_BUILD", "CONFIGURE_ENVIRONMENT_MODIFICATION",
        "BUILD_COMMAND", "BUILD_IN_SOURCE", "BUILD_ALWAYS", "BUILD_BYPRODUCTS", "BUILD_JOB_SERVER_AWARE",
        "BUILD_ENVIRONMENT_MODIFICATION",
        "INSTALL_COMMAND", "INSTALL_BYPRODUCTS", "INSTALL_JOB_SERVER_AWARE", "INSTALL_ENVIRONMENT_MODIFICATION",
        "TEST_COMMAND", "TEST_BEFORE_INSTALL", "TEST_AFTER_INSTALL", "TEST_EXCLUDE_FROM_MAIN",
        "TEST_ENVIRONMENT_MODIFICATION",
        "LOG_DOWNLOAD", "LOG_UPDATE", "LOG_PATCH", "LOG_CONFIGURE", "LOG_BUILD", "LOG_INSTALL", "LOG_TEST",
        "LOG_MERGED_STDOUTERR", "LOG_OUTPUT_ON_FAILURE",
        "USES_TERMINAL_DOWNLOAD", "USES_TERMINAL_UPDATE", "USES_TERMINAL_PATCH", "USES_TERMINAL_CONFIGURE",
        "USES_TERMINAL_BUILD", "USES_TERMINAL_INSTALL", "USES_TERMINAL_TEST",
        "DEPENDS", "EXCLUDE_FROM_ALL", "STEP_TARGETS", "INDEPENDENT_STEP_TARGETS",
        "DOWNLOADED_FILE", "GIT_EXECUTABLE", "EXTERNALPROJECT_INTERNAL_ARGUMENT_SEPARATOR"
    )]
    pub given: Vec<(&'static str, Vec<Value>)>,
    #[unparsed]
    pub stray: Vec<Value>,
}

/// Where the sources come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// They are in the source directory already.
    InPlace,
    Command,
    Git,
    Folder,
    Archive,
}

impl Options {
    pub fn has(&self, keyword: &str) -> bool {
        self.given.iter().any(|(word, _)| *word == keyword)
    }

    /// The arguments of a keyword as they were given.
    pub fn words(&self, keyword: &str) -> Vec<Value> {
        self.given.iter().filter(|(word, _)| *word == keyword).flat_map(|(_, values)| values.clone()).collect()
    }

    pub fn list(&self, keyword: &str) -> Vec<Value> {
        self.words(keyword).iter().flat_map(Value::elements).collect()
    }

    pub fn value(&self, keyword: &str) -> Value {
        list::join(self.words(keyword))
    }

    pub fn get(&self, keyword: &str) -> Option<Value> {
        Some(self.value(keyword)).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, keyword: &str) -> bool {
        !text::is_off(&self.value(keyword))
    }

    pub fn set(&mut self, keyword: &'static str, value: impl Into<Value>) {
        self.given.retain(|(word, _)| *word != keyword);
        self.given.push((keyword, vec![value.into()]));
    }

    /// The options whose keywords start in one of these ways, as arguments.
    pub fn select(&self, starts: &[&str]) -> Vec<Value> {
        let chosen = self.given.iter().filter(|(word, _)| starts.iter().any(|start| word.starts_with(start)));
        chosen.flat_map(|(word, values)| words![word, values]).collect()
    }

    /// The options that a change of which means another download.
    pub fn origin(&self) -> Vec<Value> {
        self.select(&[
            "URL",
            "DOWNLOAD_COMMAND",
            "DOWNLOAD_N",
            "DOWNLOAD_EXTRACT",
            "GIT_REPOSITORY",
            "GIT_REMOTE_NAME",
            "SOURCE_DIR",
        ])
    }

    pub fn method(&self, cx: &Context) -> Result<Method> {
        if self.has("DOWNLOAD_COMMAND") {
            return Ok(Method::Command);
        }
        if let Some(keyword) =
            ["SVN_REPOSITORY", "HG_REPOSITORY", "CVS_REPOSITORY"].into_iter().find(|word| self.is_on(word))
        {
            return Err(Error::unimplemented(cat!("the download method ", keyword)));
        }
        Ok(match self.get("URL") {
            _ if self.is_on("GIT_REPOSITORY") => Method::Git,
            Some(url) if cx.host.is_directory(&url) => Method::Folder,
            Some(_) => Method::Archive,
            None => Method::InPlace,
        })
    }

    /// Replaces `<SOURCE_DIR>` and its like.
    pub fn substitute(&self, text: &Value) -> Value {
        let places = [
            "SOURCE_DIR",
            "SOURCE_SUBDIR",
            "BINARY_DIR",
            "INSTALL_DIR",
            "TMP_DIR",
            "DOWNLOAD_DIR",
            "DOWNLOADED_FILE",
            "LOG_DIR",
        ];
        let replace = |text: Value, place: &&str| text.replace(cat!("<", place, ">"), self.value(place)).into();
        if text.contains(&b'<') { places.iter().fold(text.clone(), replace) } else { text.clone() }
    }

    /// Replaces places and the list separator.
    pub fn expand(&self, word: &Value) -> Value {
        match self.get("LIST_SEPARATOR") {
            Some(separator) => self.substitute(word).replace(separator, ";").into(),
            None => self.substitute(word),
        }
    }

    /// The command lines in a `*_COMMAND` option, expanded.
    pub fn command_lines(&self, words: &[Value]) -> Vec<Vec<Value>> {
        let split = |word: &Value| if word.is_empty() { vec![Value::EMPTY] } else { word.all_elements().collect() };
        let words: Vec<Value> = words.iter().flat_map(split).map(|word| self.expand(&word)).collect();
        let lines = words.split(|word| word == "COMMAND");
        lines.filter(|line| line.iter().any(|word| !word.is_empty())).map(<[Value]>::to_vec).collect()
    }

    /// Checks the way of downloading, and fills in what variables and policies say about it.
    pub fn settle_download(&mut self, cx: &mut Context, name: &Value) -> Result<Method> {
        let (method, source) = (self.method(cx)?, self.value("SOURCE_DIR"));
        if method == Method::InPlace && cx.host.list(&source).unwrap_or_default().is_empty() {
            return Err(Error::message(format!(
                "No download info given for '{name}' and its source directory:\n {source}\nis not an existing non-empty \
                 directory.  Please specify one of:\n * SOURCE_DIR with an existing non-empty directory\n \
                 * DOWNLOAD_COMMAND\n * URL\n * GIT_REPOSITORY\n * SVN_REPOSITORY\n * HG_REPOSITORY\n \
                 * CVS_REPOSITORY and CVS_MODULE"
            )));
        } else if matches!(method, Method::InPlace | Method::Command) {
            return Ok(method);
        }
        let (root, folder) = (cx.model.root(), self.get("URL").filter(|_| method == Method::Folder));
        let replaces_source = method != Method::Archive || !self.is_on("DOWNLOAD_NO_EXTRACT");
        let precious = words![root.source_dir, root.binary_dir, cx.directory().source_dir, folder];
        if let Some(lost) = precious.iter().find(|kept| replaces_source && path::within(kept, &source).is_some()) {
            return Err(fatal(cat!(
                "Downloading '",
                name,
                "' would delete\n  ",
                lost,
                "\nGive it a SOURCE_DIR of its own."
            )));
        }
        self.take_network_defaults(cx)?;
        match method {
            Method::Git => super::git::settle(cx, self, name)?,
            Method::Archive => super::archive::settle(cx, self, name)?,
            _ => {}
        }
        Ok(method)
    }

    fn take_network_defaults(&mut self, cx: &Context) -> Result {
        for keyword in ["TLS_VERSION", "TLS_VERIFY", "TLS_CAINFO", "NETRC", "NETRC_FILE"] {
            let variable = cat!("CMAKE_", keyword);
            let from_environment = cx.env(&variable).filter(|value| keyword.starts_with("TLS_V") && !value.is_empty());
            let settings = [
                (keyword.into(), self.get(keyword)),
                (variable.clone(), cx.non_empty(&variable)),
                (cat!("ENV{", variable, "}"), from_environment.cloned()),
            ];
            let Some((source, Some(value))) = settings.into_iter().find(|(_, value): &(Value, _)| value.is_some())
            else {
                continue;
            };
            if keyword == "TLS_VERSION" && !matches!(value.keyword(), "1.0" | "1.1" | "1.2" | "1.3") {
                return Err(fatal(cat!(source, " '", value, "' not known")));
            }
            self.set(keyword, value);
        }
        Ok(())
    }
}
