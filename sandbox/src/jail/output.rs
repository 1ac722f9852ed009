//! Sanitises a folder that a jail has written, so that trusted code can walk it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, lchown};
use std::path::Path;

use anyhow::{Context, Result};
use nix::sys::statvfs::statvfs;
use nix::unistd::{getegid, geteuid};

pub const MAX_DEPTH: usize = 4;
/// With less free space than this, a failure is blamed on a full disk.
const LOW_SPACE_BYTES: u64 = 4 << 20;

/// Call this only once no process of the jail is left.
pub fn sanitise(folder: &Path) -> Result<()> {
    make_readable(folder).with_context(|| format!("cannot take back {}", folder.display()))
}

/// Leaves only plain files and folders, owned by this user and readable by a jail that has them mounted.
/// A link planted by a jail would otherwise lead whoever copies the evidence to a file of the host.
pub fn make_readable(folder: &Path) -> Result<()> {
    visit(folder, 0)
}

fn visit(path: &Path, depth: usize) -> Result<()> {
    let kind = path.symlink_metadata()?.file_type();
    if !kind.is_dir() && !kind.is_file() {
        return Ok(fs::remove_file(path)?);
    }
    lchown(path, Some(geteuid().as_raw()), Some(getegid().as_raw()))?;
    fs::set_permissions(path, Permissions::from_mode(if kind.is_dir() { 0o755 } else { 0o644 }))?;
    if kind.is_dir() && depth < MAX_DEPTH {
        fs::read_dir(path)?.try_for_each(|entry| visit(&entry?.path(), depth + 1))?;
    } else if kind.is_dir() {
        // No honest jail nests this deep.
        fs::remove_dir_all(path)?;
    }
    Ok(())
}

pub fn is_short_of_space(folder: &Path) -> bool {
    statvfs(folder).is_ok_and(|disk| disk.blocks_available() * disk.fragment_size() < LOW_SPACE_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_removed_and_run_bits_cleared() {
        let folder = tempfile::tempdir().unwrap();
        let (link, file) = (folder.path().join("link"), folder.path().join("file"));
        std::os::unix::fs::symlink("/etc/hostname", &link).unwrap();
        fs::write(&file, "x").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o4755)).unwrap();
        sanitise(folder.path()).unwrap();
        assert!(link.symlink_metadata().is_err());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o7777, 0o644);
    }
}
