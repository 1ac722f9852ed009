//! Guests: built from a recipe on first use, kept in the home under the hash of their inputs, shared by all runs.

mod accelerator;
mod baseline;
mod initrd;
mod recipe;
mod root;
mod snapshot;

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vivarium_model::evidence::Accelerator;
use vivarium_model::hash::Sha256;

pub use self::baseline::StringFinder;
pub use self::recipe::Recipe;
use crate::home::Home;
use crate::internet::Authority;
use crate::jail::{Jail, make_readable};
use crate::machine::domain::{Hardware, ROOT, SNAPSHOT};
use crate::run::{self, Job};

/// What the folders of a root and of a snapshot hold.
pub mod files {
    pub const ROOT_DISK: &str = "root.img";
    pub const KERNEL: &str = "kernel";
    pub const MODULES: &str = "modules";

    pub const INITRD: &str = "initrd";
    pub const RAM: &str = "ram";
    pub const DISK: &str = "disk.qcow2";
    pub const DEVICE_STATE: &str = "devices";
    pub const EMPTY_OVERLAY: &str = "overlay.qcow2";
    pub const CAPABILITIES: &str = "capabilities";
    pub const READ_ONLY_RAM: &str = "read-only-ram.so";
    pub const KNOWN_PAGES: &str = "known-pages";
    pub const KNOWN_STRINGS: &str = "known-strings";
}

/// A root disk and its snapshot, safe from removal for as long as this lives.
pub struct Guest {
    pub recipe: Recipe,
    pub hardware: Hardware,
    root: Built,
    snapshot: Built,
}

impl Guest {
    pub(crate) fn mounts(&self) -> Vec<(PathBuf, &'static str)> {
        vec![(self.root.path.clone(), ROOT), (self.snapshot.path.clone(), SNAPSHOT)]
    }

    pub fn snapshot_file(&self, name: &str) -> PathBuf {
        self.snapshot.path.join(name)
    }

    /// A jail that answers each `()` with the time that libvirt's own revert of this guest takes.
    pub fn reverting_jail(&self, authority: &Authority, disk_folder: &Path) -> Result<Jail> {
        let mut plan = run::plan(&self.hardware, &Default::default(), 0);
        (plan.inputs, plan.output) = (self.mounts(), Some(disk_folder.into()));
        let mut jail = Jail::start(plan)?;
        jail.send(&Job::Revert(self.hardware.clone(), snapshot::preparation(&self.recipe, authority)), None)?;
        Ok(jail)
    }
}

struct Built {
    path: PathBuf,
    _lock: File,
}

impl Built {
    fn open(path: &Path) -> Option<Self> {
        let lock = File::open(path).ok()?;
        lock.lock_shared().ok()?;
        // It may have been removed while this waited for the lock.
        path.exists().then(|| Self { path: path.into(), _lock: lock })
    }
}

pub struct Status {
    pub is_current: bool,
    pub disk_bytes: u64,
    pub accelerator: Accelerator,
}

pub struct Guests<'a> {
    pub home: &'a Home,
    /// The static program that becomes the initrd's `/init`.
    pub monitor: &'static [u8],
    pub strings: StringFinder,
    pub authority: &'a Authority,
}

impl Guests<'_> {
    /// Builds whatever is missing or out of date. `progress` is told of each step, and only if there is one.
    pub fn get(&self, recipe: &Recipe, progress: &dyn Fn(&str)) -> Result<Guest> {
        let root = self.built(&self.root_path(recipe)?, progress, |folder| root::build(recipe, folder, progress))?;
        loop {
            let hardware = self.hardware(recipe);
            let bake = |folder: &Path| snapshot::bake(self, recipe, &hardware, &root.path, folder, progress);
            match self.built(&self.snapshot_path(recipe)?, progress, bake) {
                Ok(snapshot) => return Ok(Guest { recipe: recipe.clone(), hardware, root, snapshot }),
                Err(error) if hardware.accelerator == Accelerator::Kvm => {
                    progress("the guest does not boot under KVM, so software emulation is used");
                    accelerator::give_up_kvm(self.home, &error)?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub fn status(&self, recipe: &Recipe) -> Result<Status> {
        let is_current = self.root_path(recipe)?.exists() && self.snapshot_path(recipe)?.exists();
        Ok(Status {
            is_current,
            disk_bytes: disk_bytes(&self.folder(recipe)?),
            accelerator: self.hardware(recipe).accelerator,
        })
    }

    pub fn remove(&self, recipe: &Recipe) -> Result<()> {
        let folder = self.folder(recipe)?;
        let turn = File::open(&folder)?;
        ensure!(turn.try_lock().is_ok(), "the guest {} is being built", recipe.name);
        for entry in fs::read_dir(&folder)? {
            ensure!(self.discard(&entry?.path())?, "the guest {} is in use", recipe.name);
        }
        Ok(())
    }

    fn hardware(&self, recipe: &Recipe) -> Hardware {
        let accelerator = accelerator::choose(self.home);
        Hardware { memory_mib: recipe.machine.memory_mib, cpus: recipe.machine.cpus, accelerator }
    }

    fn folder(&self, recipe: &Recipe) -> Result<PathBuf> {
        self.home.folder(&format!("guests/{}", recipe.name))
    }

    fn root_path(&self, recipe: &Recipe) -> Result<PathBuf> {
        Ok(self.folder(recipe)?.join(format!("root-{}", key(&[root::inputs(recipe).as_bytes()]))))
    }

    /// A snapshot holds cached parts of the very disk that it was booted from, so a rebuilt root needs a new one.
    fn snapshot_path(&self, recipe: &Recipe) -> Result<PathBuf> {
        let root = fs::read(self.root_path(recipe)?.join(root::BUILD_ID)).unwrap_or_default();
        let inputs = snapshot::inputs(self, recipe, &self.hardware(recipe))?;
        Ok(self.folder(recipe)?.join(format!("snapshot-{}", key(&[&root, inputs.as_bytes(), self.monitor]))))
    }

    /// Builds in a scratch folder and renames it into place, so that a folder which exists is whole.
    fn built(&self, path: &Path, progress: &dyn Fn(&str), build: impl Fn(&Path) -> Result<()>) -> Result<Built> {
        if let Some(built) = Built::open(path) {
            return Ok(built);
        }
        let parent = path.parent().context("a guest lies in a folder")?;
        let turn = File::open(parent)?;
        if turn.try_lock().is_err() {
            progress("waiting for another process that is building this guest");
            turn.lock()?;
        }
        if !path.exists() {
            let scratch = self.home.scratch()?;
            build(scratch.path())?;
            make_readable(scratch.path())?;
            for entry in fs::read_dir(scratch.path())? {
                File::open(entry?.path())?.sync_all()?;
            }
            fs::rename(scratch.path(), path)?;
            self.discard_older(parent, path)?;
        }
        Built::open(path).with_context(|| format!("cannot open {}", path.display()))
    }

    fn discard_older(&self, parent: &Path, newest: &Path) -> Result<()> {
        let kind = |path: &Path| path.file_name().and_then(|name| Some(name.to_str()?.split_once('-')?.0.to_owned()));
        for entry in fs::read_dir(parent)? {
            let path = entry?.path();
            if path != newest && kind(&path) == kind(newest) {
                self.discard(&path)?;
            }
        }
        Ok(())
    }

    /// Moves a folder away before emptying it, so that an interrupted removal leaves no half guest.
    fn discard(&self, path: &Path) -> Result<bool> {
        let (lock, scratch) = (File::open(path)?, self.home.scratch()?);
        if lock.try_lock().is_err() {
            return Ok(false);
        }
        fs::rename(path, scratch.path().join("old"))?;
        Ok(true)
    }
}

fn key(inputs: &[&[u8]]) -> String {
    let hashes: Vec<_> = inputs.iter().map(|input| Sha256::of(input).to_string()).collect();
    Sha256::of(hashes.concat().as_bytes()).as_str()[..16].into()
}

fn disk_bytes(path: &Path) -> u64 {
    let inside: u64 = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| disk_bytes(&entry.path())).sum();
    inside + path.metadata().map_or(0, |found| if found.is_file() { found.blocks() * 512 } else { 0 })
}
