//! Sources in a git repository. A commit named by its id is cloned once for each user.

use interpreter::host::{Process, Redirect, Request};
use interpreter::prelude::*;
use model::secrets::has_password;

use super::options::Options;
use super::{at, cached, copy_tree, fatal, fingerprint, replace_with, run};
use crate::support::{call, found, words};

const STRATEGIES: [&str; 3] = ["CHECKOUT", "REBASE", "REBASE_CHECKOUT"];

/// Finds git and fills in the defaults.
pub fn settle(cx: &mut Context, options: &mut Options, name: &Value) -> Result {
    if !cx.is_true("GIT_EXECUTABLE") || cx.mode == interpreter::Mode::Project {
        call!(cx, "find_package", "Git", "QUIET", "OPTIONAL")?;
    }
    let program =
        found(cx, "GIT_EXECUTABLE").ok_or_else(|| fatal(cat!("error: could not find git for clone of ", name)))?;
    options.set("GIT_EXECUTABLE", program);
    let strategy = cx.non_empty("CMAKE_EP_GIT_REMOTE_UPDATE_STRATEGY").unwrap_or("REBASE".into());
    let defaults = [
        ("GIT_TAG", "master".into()),
        ("GIT_REMOTE_NAME", "origin".into()),
        ("GIT_SUBMODULES_RECURSE", "TRUE".into()),
        ("GIT_REMOTE_UPDATE_STRATEGY", strategy),
    ];
    for (keyword, default) in defaults {
        let value = options.get(keyword).unwrap_or(default);
        if value.starts_with(b"-") {
            return Err(fatal(cat!(keyword, " of ", name, " is '", value, "', which git would take for an option.")));
        }
        options.set(keyword, value);
    }
    let strategy = options.value("GIT_REMOTE_UPDATE_STRATEGY");
    if !STRATEGIES.contains(&strategy.keyword()) {
        let choices = STRATEGIES.join(";");
        return Err(fatal(cat!("'", strategy, "' is not one of the supported strategies: ", choices)));
    }
    if options.has("GIT_SUBMODULES") && options.list("GIT_SUBMODULES").is_empty() && !cx.policies().is_new(97) {
        options.given.retain(|(keyword, _)| *keyword != "GIT_SUBMODULES");
    }
    let url = options.value("GIT_REPOSITORY");
    let is_relative = url.starts_with(b"./") || url.starts_with(b"../");
    if is_relative && cx.policy_or_warn(150, cat!("A relative GIT_REPOSITORY path was detected: ", url)) {
        options.set("GIT_REPOSITORY", beside_own_remote(cx, options, &url)?);
    }
    Ok(())
}

/// Resolves a relative URL against the remote of the project's own checkout.
fn beside_own_remote(cx: &Context, options: &Options, relative: &Value) -> Result<Value> {
    let git = Git { cx, options, directory: cx.directory().source_dir.clone() };
    let branch = git.ask(words!["symbolic-ref", "--quiet", "--short", "HEAD"]);
    let tracked = branch.and_then(|branch| git.ask(words!["config", cat!("branch.", branch, ".remote")]));
    let remotes: Vec<Value> = git.run(words!["remote"])?.lines().map(Value::new).collect();
    let remote = match (tracked, &remotes[..]) {
        (Some(remote), _) => remote,
        (None, [only]) => only.clone(),
        (None, all) if all.iter().any(|remote| remote == "origin") => "origin".into(),
        _ => {
            return Err(fatal(cat!(
                "Unable to determine which remote the relative GIT_REPOSITORY ",
                relative,
                " refers to."
            )));
        }
    };
    let base = git.run(words!["remote", "get-url", remote])?;
    let path_start = match base.find("://") {
        Some(at) => at + 3 + base[at + 3..].find_byte(b'/').unwrap_or(base.len() - at - 3),
        None => base.find_byte(b':').map_or(0, |at| at + 1),
    };
    Ok(cat!(&base[..path_start], path::normalize(&cat!(&base[path_start..], "/", relative))))
}

struct Git<'a> {
    cx: &'a Context,
    options: &'a Options,
    directory: Value,
}

impl Git<'_> {
    fn command(&self, arguments: Vec<Value>) -> Vec<Value> {
        // Inside a hook these name the enclosing repository, which is not the one meant.
        let own = self.cx.host.exists(&path::join(&self.directory, ".git")).then_some("--git-dir=.git");
        let settings: Vec<Value> =
            tls_settings(self.options).iter().flat_map(|setting| words!["-c", setting]).collect();
        words![program(self.options), own, settings, arguments]
    }

    fn run(&self, arguments: Vec<Value>) -> Result<Value> {
        run(self.cx, self.command(arguments), &self.directory)
    }

    fn ask(&self, arguments: Vec<Value>) -> Option<Value> {
        self.run(arguments).ok()
    }

    fn commit(&self, revision: &[u8]) -> Option<Value> {
        self.ask(words!["rev-parse", "--quiet", "--verify", cat!(revision, "^{commit}")])
    }

    /// `origin/main`, when the tag names a branch of the remote.
    fn remote_branch(&self) -> Option<Value> {
        let (remote, tag) = (self.options.value("GIT_REMOTE_NAME"), self.options.value("GIT_TAG"));
        let names = [cat!(remote, "/", tag), tag];
        names.into_iter().find(|name| self.commit(&cat!("refs/remotes/", name)).is_some())
    }

    /// Fetches a commit that no branch or tag of the remote leads to.
    fn fetch_if_unknown(&self) -> Result {
        let tag = self.options.value("GIT_TAG");
        if is_commit_id(&tag) && self.commit(&tag).is_none() {
            self.run(words!["fetch", self.options.value("GIT_REMOTE_NAME"), tag])?;
        }
        Ok(())
    }

    fn update_submodules(&self) -> Result {
        let chosen = self.options.list("GIT_SUBMODULES");
        let wants_none = self.options.has("GIT_SUBMODULES") && chosen.is_empty();
        if wants_none || !self.cx.host.exists(&path::join(&self.directory, ".gitmodules")) {
            return Ok(());
        }
        let recursive = self.options.is_on("GIT_SUBMODULES_RECURSE").then_some("--recursive");
        self.run(words!["submodule", "update", "--init", recursive, "--", chosen]).map(drop)
    }

    /// Moves to `target`, keeping local commits and changes, or leaves everything as it was.
    fn move_to(&self, target: &Value, is_branch: bool) -> Result {
        let start = self.ask(words!["symbolic-ref", "--quiet", "--short", "HEAD"]);
        let head = self.run(words!["rev-parse", "HEAD"])?;
        let has_changes = !self.run(words!["status", "--porcelain", "--untracked-files=no"])?.is_empty();
        let identity = ["-c", "user.name=rmake", "-c", "user.email=rmake@invalid"];
        if has_changes {
            self.run(words![identity, "stash", "push", "--quiet"])?;
        }
        let upstream = self.ask(words!["rev-parse", "--abbrev-ref", "@{upstream}"]);
        let strategy = self.options.value("GIT_REMOTE_UPDATE_STRATEGY");
        let check_out = || self.run(words!["checkout", "--quiet", target, "--"]);
        let mut outcome = if is_branch && upstream.as_ref() == Some(target) && strategy != "CHECKOUT" {
            self.run(words!["rebase", target]).or_else(|conflict| {
                self.ask(words!["rebase", "--abort"]);
                if strategy != "REBASE_CHECKOUT" {
                    return Err(conflict);
                }
                let label = cat!("_cmake_ExternalProject_moved_from_here_", head.get(..12).unwrap_or(&head));
                self.run(words![identity, "tag", "--force", "-a", "-m", cat!("Before an update to ", target), label])?;
                check_out()
            })
        } else {
            check_out()
        };
        if has_changes && let Err(conflict) = self.run(words!["stash", "pop", "--quiet"]) {
            // The stash still holds the changes, which apply where they were made.
            self.run(words!["reset", "--hard", "--quiet"])?;
            self.run(words!["checkout", "--quiet", start.map(|branch| words!["-B", branch]), head, "--"])?;
            self.run(words!["stash", "pop", "--index", "--quiet"])?;
            outcome = Err(conflict);
        }
        outcome.map(drop)
    }
}

/// Git, told to give up on a web server that sends nothing.
fn program(options: &Options) -> Vec<Value> {
    let given = text::integer(&options.value("INACTIVITY_TIMEOUT")).and_then(|seconds| u64::try_from(seconds).ok());
    let seconds = given.filter(|&seconds| seconds > 0).unwrap_or(Request::PATIENCE.as_secs());
    words![options.value("GIT_EXECUTABLE"), "-c", "http.lowSpeedLimit=1", "-c", cat!("http.lowSpeedTime=", seconds)]
}

fn tls_settings(options: &Options) -> Vec<Value> {
    let verify = options
        .get("TLS_VERIFY")
        .map(|value| cat!("http.sslVerify=", if text::is_off(&value) { "false" } else { "true" }));
    words![verify, options.get("TLS_VERSION").map(|version| cat!("http.sslVersion=tlsv", version))]
}

fn is_commit_id(tag: &[u8]) -> bool {
    matches!(tag.len(), 40 | 64) && tag.iter().all(u8::is_ascii_hexdigit)
}

pub fn download(cx: &mut Context, options: &Options) -> Result {
    let source = options.value("SOURCE_DIR");
    let key = options.select(&[
        "GIT_REPOSITORY",
        "GIT_TAG",
        "GIT_REMOTE_NAME",
        "GIT_SUBMODULES",
        "GIT_SHALLOW",
        "GIT_CONFIG",
    ]);
    // A clone keeps its address and its settings, so one that may hold a secret stays out of the cache.
    let may_be_secret = has_password(&options.value("GIT_REPOSITORY"))
        || options
            .list("GIT_CONFIG")
            .iter()
            .any(|setting| has_password(setting) || setting.lower().contains_str("header"));
    let is_kept = is_commit_id(&options.value("GIT_TAG")) && !may_be_secret;
    let kept = is_kept.then(|| cached(cx, &cat!("git-", fingerprint(&key)))).flatten();
    replace_with(cx, &source, |cx, draft| {
        if let Some(kept) = kept.as_ref().filter(|kept| cx.host.is_directory(kept)) {
            let git = Git { cx, options, directory: draft.clone() };
            let is_intact = || git.ask(words!["status", "--porcelain"]).is_some_and(|changes| changes.is_empty());
            if copy_tree(cx, kept, draft).is_ok()
                && git.commit(b"HEAD") == Some(options.value("GIT_TAG").lower())
                && is_intact()
            {
                return Ok(());
            }
            at(draft, cx.host.remove(draft))?;
        }
        clone(cx, options, draft)?;
        // A cache that cannot be written only costs another clone.
        kept.map(|kept| replace_with(cx, &kept, |cx, copy| copy_tree(cx, draft, copy)));
        Ok(())
    })
}

fn clone(cx: &Context, options: &Options, destination: &Value) -> Result {
    let git = Git { cx, options, directory: path::parent(destination).into() };
    let settings = words!["advice.detachedHead=false", tls_settings(options), options.list("GIT_CONFIG")];
    let settings: Vec<Value> = settings.iter().flat_map(|setting| words!["--config", setting]).collect();
    let shallow = options.is_on("GIT_SHALLOW").then_some(["--depth", "1", "--no-single-branch"]);
    let places =
        words!["--origin", options.value("GIT_REMOTE_NAME"), "--", options.value("GIT_REPOSITORY"), destination];
    let command = words![program(options), "clone", "--no-checkout", shallow, settings];
    let shows_progress = options.is_on("GIT_PROGRESS") && !options.value("GIT_REPOSITORY").contains(&b'@');
    let attempt = || {
        let process = Process::new(words![command, "--progress", places], &cx.environment);
        let process = Process { directory: Some(git.directory.clone()), error: Redirect::Inherit, ..process };
        match shows_progress && cx.host.run(&process).is_ok_and(|finished| finished.succeeded()) {
            true => Ok(Value::EMPTY),
            false => run(cx, words![command, places], &git.directory),
        }
    };
    let retries = text::integer(&cx.value("CMAKE_EP_GIT_CLONE_RETRY_COUNT")).unwrap_or(2);
    (0..retries).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))?;
    let git = Git { directory: destination.clone(), ..git };
    git.fetch_if_unknown()?;
    git.run(words!["checkout", "--quiet", options.value("GIT_TAG"), "--"])?;
    git.update_submodules()
}

/// Brings the checkout to `GIT_TAG`, and returns whether it moved.
pub fn update(cx: &Context, options: &Options, may_fetch: bool) -> Result<bool> {
    let (git, tag) = (Git { cx, options, directory: options.value("SOURCE_DIR") }, options.value("GIT_TAG"));
    let detached = cx.host.read(&path::join(&git.directory, ".git/HEAD")).unwrap_or_default();
    if detached.trim_ascii() == &*tag {
        return Ok(false);
    } else if !cx.host.exists(&path::join(&git.directory, ".git")) {
        // Without this, git would act on whichever repository encloses the folder.
        return Err(fatal(cat!("Cannot update ", git.directory, ", which is not a git repository.")));
    }
    let head = git.commit(b"HEAD");
    let mut branch = git.remote_branch();
    if may_fetch
        && (branch.is_some() || git.commit(&tag).is_none_or(|known| !known.starts_with(&tag) && Some(known) != head))
    {
        git.run(words!["fetch", "--tags", "--force", options.value("GIT_REMOTE_NAME")])?;
        git.fetch_if_unknown()?;
        branch = git.remote_branch();
    }
    let target = branch.clone().unwrap_or(tag);
    let Some(commit) = git.commit(&target) else {
        let cause = if may_fetch { "the remote does not have it" } else { "updates are disconnected" };
        return Err(fatal(cat!("Requested git ref \"", target, "\" is not present locally, and ", cause, ".")));
    };
    if Some(commit) == head {
        return Ok(false);
    }
    git.move_to(&target, branch.is_some())?;
    git.update_submodules().map(|()| git.commit(b"HEAD") != head)
}
