//! Limits the total size and number of the files that a jail writes. The kernel limits only the size of each file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::Breach;
use super::output::MAX_DEPTH;

/// Sparse files and hard links count in full.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub files: u64,
    pub bytes: u64,
}

impl Quota {
    /// Fails if the folder exceeds the quota. The jail may still be writing. A folder that it has made unreadable could
    /// hold anything, so that is a breach too.
    pub fn check(mut self, folder: &Path) -> anyhow::Result<()> {
        self.spend(folder, 0).map_err(|error| match error.kind() {
            ErrorKind::QuotaExceeded | ErrorKind::PermissionDenied => Breach::Output.into(),
            _ => error.into(),
        })
    }

    fn spend(&mut self, folder: &Path, depth: usize) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            match entry.and_then(|entry| self.spend_on(&entry, depth)) {
                Err(error) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) => {}
                spent => spent?,
            }
        }
        Ok(())
    }

    fn spend_on(&mut self, entry: &fs::DirEntry, depth: usize) -> io::Result<()> {
        let metadata = entry.metadata()?;
        let left = self.files.checked_sub(1).zip(self.bytes.checked_sub(metadata.len()));
        (self.files, self.bytes) = left.filter(|_| depth <= MAX_DEPTH).ok_or(ErrorKind::QuotaExceeded)?;
        if metadata.is_dir() { self.spend(&entry.path(), depth + 1) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sparse_files_count_in_full_and_empty_ones_by_number() {
        let (folder, quota) = (tempfile::tempdir().unwrap(), Quota { files: 2, bytes: 1 << 20 });
        fs::create_dir(folder.path().join("inner")).unwrap();
        let file = fs::File::create(folder.path().join("inner/file")).unwrap();
        quota.check(folder.path()).unwrap();
        file.set_len(1 << 38).unwrap();
        quota.check(folder.path()).unwrap_err();
        file.set_len(0).unwrap();
        fs::write(folder.path().join("third"), "").unwrap();
        quota.check(folder.path()).unwrap_err();
    }
}
