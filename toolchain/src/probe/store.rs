//! The probe cache on disk: one file for each key. Whatever goes wrong with it only costs time.

use std::sync::{Arc, OnceLock};

use borsh::{BorshDeserialize, BorshSerialize};
use interpreter::Host;
use model::{Value, cat, path};

use super::{Digest, digest};
use crate::user_cache::{self, PROBES};

/// Each shard is trimmed by itself, so that a write lists few files.
const SHARDS: u128 = 128;

pub(super) struct Store {
    host: Arc<dyn Host>,
    /// rmake's folder in the user's cache.
    home: Option<Value>,
    folder: OnceLock<Option<Value>>,
}

impl Store {
    pub fn new(host: Arc<dyn Host>, home: Option<Value>) -> Store {
        Store { host, home, folder: OnceLock::new() }
    }

    fn file(&self, key: Digest) -> Option<Value> {
        let folder = self.folder.get_or_init(|| PROBES.open(&*self.host, self.home.as_ref()?)).as_ref()?;
        Some(cat!(folder, format!("/{:02x}/{key:032x}", key % SHARDS)))
    }

    pub fn load<T: BorshDeserialize>(&self, key: Digest) -> Option<T> {
        let bytes = self.host.read(&self.file(key)?).ok()?;
        let (sum, content) = bytes.split_first_chunk()?;
        (Digest::from_le_bytes(*sum) == digest(&(key, content))).then(|| borsh::from_slice(content).ok())?
    }

    pub fn save(&self, key: Digest, value: &impl BorshSerialize) -> Option<()> {
        let (file, content, room) = (self.file(key)?, borsh::to_vec(value).ok()?, PROBES.limit / SHARDS as u64);
        if model::secrets::has_password(&content) {
            return None;
        }
        let bytes = [&digest(&(key, &content[..])).to_le_bytes(), &content[..]].concat();
        let shard = path::parent(&file);
        if !user_cache::trim(&*self.host, shard, room.checked_sub(user_cache::occupied(bytes.len() as u64))?) {
            self.host.create_directories(shard).ok()?;
        }
        self.host.replace(&file, &bytes, Some(0o600)).ok()
    }
}
