//! What a file on disk becomes in an archive.

use std::io::{self, Read};
use std::time::{SystemTime, UNIX_EPOCH};

use archive::{Entry, Kind, Owner};
use interpreter::Host;
use interpreter::host::{FileKind, Metadata};
use model::{ByteSlice, Value, path};
use rustc_hash::FxHashMap;

pub fn seconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}

/// The users or the groups of this machine.
struct Accounts {
    names: FxHashMap<u32, Vec<u8>>,
    /// The one that every entry gets, whoever owns its file.
    fixed: Option<u32>,
}

impl Accounts {
    fn read(host: &dyn Host, file: &str, fixed: Option<u32>) -> Accounts {
        let account = |line: &[u8]| {
            let mut fields = line.split_str(":");
            let name = fields.next()?.to_vec();
            Some((fields.nth(1)?.to_str().ok()?.parse().ok()?, name))
        };
        // Of two names for one id, the first counts.
        let listed: Vec<_> = host.read(file.as_bytes()).unwrap_or_default().lines().filter_map(account).collect();
        Accounts { names: listed.into_iter().rev().collect(), fixed }
    }

    fn owner(&self, own: u32) -> Owner {
        let id = self.fixed.unwrap_or(own);
        Owner { id: id.into(), name: self.names.get(&id).cloned().unwrap_or_default() }
    }
}

/// The user and the group of every entry. `None` keeps each file's own.
pub type Owners = [Option<u32>; 2];

pub struct Entries<'a> {
    host: &'a dyn Host,
    users: Accounts,
    groups: Accounts,
    time: Option<i64>,
}

impl<'a> Entries<'a> {
    /// `time` replaces that of every file.
    pub fn new(host: &'a dyn Host, [user, group]: Owners, time: Option<i64>) -> Self {
        let (users, groups) = (Accounts::read(host, "/etc/passwd", user), Accounts::read(host, "/etc/group", group));
        Entries { host, users, groups, time }
    }

    /// The entry for a file under this name, and its content. A folder's name ends in a slash.
    pub fn open(&self, name: &[u8], file: &[u8], found: &Metadata) -> io::Result<(Entry, Box<dyn Read>)> {
        let (kind, content): (_, Box<dyn Read>) = match found.kind {
            FileKind::File => (Kind::File, Box::new(self.host.open(file)?)),
            FileKind::Directory => (Kind::Directory, Box::new(io::empty())),
            FileKind::Symlink => (Kind::Symlink(self.host.read_link(file)?.to_vec()), Box::new(io::empty())),
            FileKind::Other => (Kind::Special, Box::new(io::empty())),
        };
        let entry = Entry {
            name: if kind == Kind::Directory { path::join(name, "") } else { Value::new(name) }.to_vec(),
            mode: found.mode,
            size: if kind == Kind::File { found.size } else { 0 },
            modified: self.time.unwrap_or(seconds(found.modified)),
            user: self.users.owner(found.owner.0),
            group: self.groups.owner(found.owner.1),
            kind,
        };
        Ok((entry, content))
    }
}
