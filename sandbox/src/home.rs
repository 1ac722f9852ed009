//! Manages the home, which is the folder that holds an installation's state, and the temporary folders inside it.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use nix::unistd::geteuid;

const ROOTS: &str = "/var/lib/vivarium";

/// This process's scratch folders, listed so that they can be removed when a signal ends it.
static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// Opens `VIVARIUM_HOME`, or this user's default home, and creates it if it is missing.
    pub fn open() -> Result<Self> {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        // Root would leave files there that the package's service cannot use.
        let is_taken = || fs::metadata(ROOTS).is_ok_and(|found| found.uid() != 0);
        ensure!(
            set("VIVARIUM_HOME").is_some() || !geteuid().is_root() || !is_taken(),
            "{ROOTS} belongs to the service's own user; use `vivarium-admin` in place of `vivarium`, or set VIVARIUM_HOME"
        );
        let path = set("VIVARIUM_HOME")
            .or_else(|| geteuid().is_root().then(|| ROOTS.into()))
            .or_else(|| {
                Some(set("XDG_DATA_HOME").or_else(|| Some(set("HOME")?.join(".local/share")))?.join("vivarium"))
            })
            .context("set VIVARIUM_HOME to the folder where Vivarium should keep its state")?;
        Self::at(&path)
    }

    /// Opens the home in this folder, which is created if it is missing.
    pub fn at(path: &Path) -> Result<Self> {
        let made = fs::create_dir_all(path).and_then(|()| path.canonicalize());
        made.map(Self).with_context(|| format!("cannot use {} as VIVARIUM_HOME", path.display()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Creates a folder in the home that only its owner can enter. Jails reach its content through mounts.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        made.with_context(|| format!("cannot create {}", path.display()))?;
        Ok(path)
    }

    /// Creates a temporary folder, and removes those that killed processes have left behind.
    pub fn scratch(&self) -> Result<Scratch> {
        let parent = self.folder("scratch")?;
        let create = || -> io::Result<Scratch> {
            // This lock keeps other processes from removing the new folder before it has its own lock.
            let turn = File::open(&parent)?;
            turn.lock()?;
            for entry in fs::read_dir(&parent)? {
                // What cannot be removed now is tried again next time.
                let _ = remove_if_unused(&entry?.path());
            }
            let path = tempfile::Builder::new().prefix("").tempdir_in(&parent)?.keep();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
            let lock = File::open(&path)?;
            lock.lock_shared()?;
            in_use().push(path.clone());
            Ok(Scratch { path, _lock: lock })
        };
        create().with_context(|| format!("cannot create a folder in {}", parent.display()))
    }
}

fn remove_if_unused(folder: &Path) -> io::Result<()> {
    let lock = File::open(folder)?;
    lock.try_lock()?;
    fs::remove_dir_all(folder)
}

/// Removes this process's scratch folders. Call it before exiting without unwinding.
pub fn remove_all_scratch() {
    for path in in_use().iter() {
        // The next process to start sweeps up what this leaves.
        let _ = fs::remove_dir_all(path);
    }
}

fn in_use() -> std::sync::MutexGuard<'static, Vec<PathBuf>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Scratch {
    path: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        in_use().retain(|path| *path != self.path);
        // It is gone already if it was moved into place, and is swept up later if this fails.
        let _ = fs::remove_dir_all(&self.path);
    }
}
