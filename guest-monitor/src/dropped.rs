//! Collects the files that the sample writes. The monitor reads a file that stays on disk. One that is deleted or
//! overwritten first arrives as a copy that a probe made.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};

use anyhow::Result;
use vivarium_model::event::FileAction;
use vivarium_model::policy::{Limits, mib};
use vivarium_model::protocol::{CHUNK_BYTES, FromGuest};
use vivarium_model::text::from_bytes;

use crate::channel::Channel;
use crate::record::Record;

/// A file's change time and size.
type Version = (u64, u64);

struct Written {
    path: Vec<u8>,
    pid: u32,
    inode: u64,
    /// The file's ctime when it was opened, or 0 if it was empty.
    untouched_at: u64,
    /// An open descriptor, which keeps the file readable after a rename or a deletion.
    held: Option<File>,
    seen: Option<Version>,
    sent: Option<Version>,
}

pub struct WrittenFiles {
    limits: Limits,
    /// Maps a path to its name in the evidence, or to None if the file is not collected.
    name_of: fn(&[u8]) -> Option<String>,
    files: BTreeMap<u64, Written>,
    ids_by_path: BTreeMap<Vec<u8>, u64>,
    to_hold: Vec<u64>,
    deleted: Vec<u64>,
    sent_bytes: u64,
}

impl WrittenFiles {
    pub fn new(limits: Limits, name_of: fn(&[u8]) -> Option<String>) -> Self {
        let (files, ids_by_path) = Default::default();
        Self { limits, name_of, files, ids_by_path, to_hold: Vec::new(), deleted: Vec::new(), sent_bytes: 0 }
    }

    pub fn opened(&mut self, record: &Record, path: Vec<u8>) {
        let [_, id, inode, untouched_at] = record.value;
        if id == 0 || (self.name_of)(&path).is_none() {
            return;
        }
        let fresh = Written { path: Vec::new(), pid: 0, inode, untouched_at, held: None, seen: None, sent: None };
        let file = self.files.entry(id).or_insert(fresh);
        (file.pid, file.untouched_at) = (record.pid, untouched_at);
        self.set_path(id, path);
    }

    /// Follows a file, or every file in a folder, to its new name.
    pub fn follow_new_name(&mut self, action: FileAction, old: &[u8], new: &[u8]) {
        let inside = self.ids_by_path.range([old, b"/"].concat()..[old, b"0"].concat());
        let moved: HashMap<_, _> = self
            .ids_by_path
            .get_key_value(old)
            .into_iter()
            .chain(inside)
            .map(|(path, id)| (path.clone(), *id))
            .collect();
        for (path, id) in moved {
            let new_path = [new, &path[old.len()..]].concat();
            if action == FileAction::Rename {
                self.ids_by_path.remove(&path);
                self.set_path(id, new_path);
            } else if let Some(file) = self.files.get_mut(&id) {
                file.hold_as(&new_path);
            }
        }
    }

    fn set_path(&mut self, id: u64, path: Vec<u8>) {
        if let Some(file) = self.files.get_mut(&id) {
            self.deleted.extend(self.ids_by_path.insert(path.clone(), id).filter(|replaced| *replaced != id));
            file.path = path;
            self.to_hold.push(id);
        }
    }

    pub fn hold_new(&mut self) {
        for id in self.to_hold.drain(..) {
            if let Some(file) = self.files.get_mut(&id) {
                file.hold_as(&file.path.clone());
            }
        }
    }

    pub fn unlinked(&mut self, path: &[u8]) {
        self.deleted.extend(self.ids_by_path.get(path));
    }

    /// Sends and closes deleted files, which would otherwise go on taking up the guest's disk space.
    pub fn release_deleted(&mut self, channel: &mut Channel) -> Result<()> {
        for id in std::mem::take(&mut self.deleted) {
            let Some(mut file) = self.files.remove(&id) else { continue };
            if file.held.as_ref().is_some_and(|held| held.metadata().is_ok_and(|found| found.nlink() == 0)) {
                self.send_if_settled(&mut file, true, channel)?;
                file.held = None;
            }
            self.files.insert(id, file);
        }
        Ok(())
    }

    pub fn gone(&mut self, id: u64) {
        if let Some(file) = self.files.remove(&id)
            && self.ids_by_path.get(&file.path) == Some(&id)
        {
            self.ids_by_path.remove(&file.path);
        }
    }

    /// Sends a copy that a probe made.
    pub fn copied(&mut self, id: u64, size: u64, content: Option<Vec<u8>>, channel: &mut Channel) -> Result<()> {
        let Some(file) = self.files.get(&id) else { return Ok(()) };
        let (path, pid, sent) = (self.name(file), file.pid, file.sent);
        match content {
            Some(content) if self.admits(&path, size, channel)? => {
                channel.send_content(&content, &FromGuest::Dropped { path, pid })
            }
            None if sent.is_none_or(|(_, sent)| sent != size) => channel.omit(format!(
                "{path} ({size} bytes) was deleted or overwritten, and was over the limit for a copy at that instant"
            )),
            _ => Ok(()),
        }
    }

    /// Sends the files that have not changed since the last sweep, or at the end all that are unsent.
    pub fn sweep(&mut self, is_last: bool, channel: &mut Channel) -> Result<()> {
        for id in self.files.keys().copied().collect::<Vec<_>>() {
            let Some(mut file) = self.files.remove(&id) else { continue };
            if is_last {
                file.hold_as(&file.path.clone());
            }
            self.send_if_settled(&mut file, is_last, channel)?;
            if is_last && file.held.is_none() && file.sent.is_none() {
                channel.omit(format!("{} was written, but could not be collected", self.name(&file)))?;
            }
            self.files.insert(id, file);
        }
        Ok(())
    }

    /// Returns whether a probe's copy may still arrive, because some file is neither held open nor known to be gone.
    pub fn awaits_copies(&self) -> bool {
        self.files.values().any(|file| file.held.is_none())
    }

    /// Sends a file that no probe saw being written.
    pub fn send_unseen(&mut self, path: &str, pid: u32, channel: &mut Channel) -> Result<()> {
        match open_untrusted(path.as_bytes()).and_then(|file| Ok((file.metadata()?, file))) {
            Ok((found, file)) if found.is_file() => self.send_held(&file, path.into(), pid, found.len(), channel),
            _ => channel.omit(format!("{path} was written, but could not be collected")),
        }
    }

    fn name(&self, file: &Written) -> String {
        (self.name_of)(&file.path).unwrap_or_else(|| from_bytes(&file.path))
    }

    fn send_if_settled(&mut self, file: &mut Written, is_last: bool, channel: &mut Channel) -> Result<()> {
        let Some(held) = &file.held else { return Ok(()) };
        let now = version(&held.metadata()?);
        let is_settled = file.seen.replace(now) == Some(now) || is_last;
        if is_settled && file.sent != Some(now) && now.0 != file.untouched_at && now.1 > 0 {
            file.sent = Some(now);
            self.send_held(held, self.name(file), file.pid, now.1, channel)?;
        }
        Ok(())
    }

    fn send_held(&mut self, file: &File, path: String, pid: u32, size: u64, channel: &mut Channel) -> Result<()> {
        if !self.admits(&path, size, channel)? {
            return Ok(());
        }
        let mut chunk = vec![0; CHUNK_BYTES.min(size as usize)];
        let mut offset = 0;
        loop {
            let read = file.read_at(&mut chunk, offset)?;
            offset += read as u64;
            if read == 0 || offset >= size {
                return channel.send(&FromGuest::Dropped { path, pid }, &chunk[..read]);
            }
            channel.send(&FromGuest::Chunk, &chunk[..read])?;
        }
    }

    /// Returns whether a file is small enough to send. The host enforces the limits on count and total size after
    /// removing duplicates, so this check only saves bandwidth.
    fn admits(&mut self, path: &str, size: u64, channel: &mut Channel) -> Result<bool> {
        let Limits { dropped_file_mib, dropped_mib, .. } = self.limits;
        if size > mib(dropped_file_mib) {
            channel.omit(format!("{path} ({size} bytes) is over the limit dropped_file_mib = {dropped_file_mib}"))?;
            return Ok(false);
        }
        self.sent_bytes += size;
        if self.sent_bytes > 2 * mib(dropped_mib) {
            channel.omit(format!("the sample wrote more than the limit dropped_mib = {dropped_mib}"))?;
            return Ok(false);
        }
        Ok(true)
    }
}

impl Written {
    fn hold_as(&mut self, path: &[u8]) {
        if self.held.is_some() {
            return;
        }
        let is_same = |file: &File| file.metadata().is_ok_and(|found| found.is_file() && found.ino() == self.inode);
        self.held = open_untrusted(path).ok().filter(is_same);
    }
}

/// Opens a path without blocking or following a link, since the sample may have put a pipe or a link there.
fn open_untrusted(path: &[u8]) -> std::io::Result<File> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY | libc::O_NOATIME;
    File::options().read(true).custom_flags(flags).open(OsStr::from_bytes(path))
}

fn version(metadata: &Metadata) -> Version {
    let changed = metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec());
    (changed.cast_unsigned(), metadata.len())
}
