//! Guests: built from a recipe on first use, kept in the home under the hash of their inputs, shared by all runs.

mod accelerator;
mod baseline;
mod initrd;
mod recipe;
mod root;
mod shelf;
mod snapshot;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use vivarium_model::evidence::Accelerator;
use vivarium_model::hash::Sha256;

pub use self::baseline::StringFinder;
pub use self::recipe::Recipe;
pub(crate) use self::recipe::TEMPLATES;
use self::shelf::{Built, ROOT_KIND, Shelf};
use crate::home::Home;
use crate::internet::Authority;
use crate::jail::Jail;
use crate::machine::domain::{self, Hardware, ROOT, SNAPSHOT, Start};
use crate::persona::{Guise, Persona, Personas, STOCK};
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
    /// The desktop before any sample has drawn on it.
    pub const SCREEN: &str = "screen.ppm";
    pub const KNOWN_PAGES: &str = "known-pages";
    pub const KNOWN_STRINGS: &str = "known-strings";
}

/// A root disk and its snapshot, safe from removal for as long as this lives.
pub struct Guest {
    pub recipe: Recipe,
    pub hardware: Hardware,
    secret: Vec<u8>,
    root: Built,
    snapshot: Built,
}

impl Guest {
    pub(crate) fn mounts(&self) -> Vec<(PathBuf, &'static str)> {
        vec![(self.root.path.clone(), ROOT), (self.snapshot.path.clone(), SNAPSHOT)]
    }

    pub fn persona(&self) -> &str {
        self.hardware.persona.as_ref().map_or(STOCK, |persona| &persona.name)
    }

    pub fn guise(&self, seed: u32) -> Result<Guise> {
        Guise::draw(self.hardware.persona.as_deref(), self.recipe.profile.as_deref(), &self.secret, seed)
    }

    pub fn snapshot_file(&self, name: &str) -> PathBuf {
        self.snapshot.path.join(name)
    }

    /// A jail that answers each `()` with the time that libvirt's own revert of this guest takes.
    pub fn reverting_jail(&self, authority: &Authority, disk_folder: &Path) -> Result<Jail> {
        let mut plan = run::plan(&self.hardware, &Default::default(), 0);
        (plan.inputs, plan.output) = (self.mounts(), Some(disk_folder.into()));
        let mut jail = Jail::start(plan)?;
        jail.send(
            &Job::Revert(self.hardware.clone(), snapshot::preparation(&self.recipe, &self.hardware, authority)?),
            None,
        )?;
        Ok(jail)
    }
}

pub struct Status {
    /// The personas whose snapshots are up to date, each with its age.
    pub baked: Vec<(String, Duration)>,
    pub disk_bytes: u64,
    pub accelerator: Accelerator,
}

pub struct Guests<'a> {
    pub home: &'a Home,
    /// The static program that becomes the initrd's `/init`.
    pub monitor: &'static [u8],
    pub strings: StringFinder,
    pub authority: &'a Authority,
    pub personas: &'a Personas,
}

impl Guests<'_> {
    /// Under any persona. Builds what is missing or out of date; `progress` is told of each step, and only if there is one.
    pub fn get(&self, recipe: &Recipe, progress: &dyn Fn(&str)) -> Result<Guest> {
        self.get_as(recipe, &self.choose(recipe, fastrand::u32(..), None)?, progress)
    }

    /// One of the baked personas, if possible another than `avoided`. While there is none, every process bakes the same.
    pub fn choose(&self, recipe: &Recipe, seed: u32, avoided: Option<&str>) -> Result<String> {
        let mut names: Vec<_> =
            self.baked(recipe)?.into_iter().map(|(name, _)| name).filter(|name| name != STOCK).collect();
        names.retain(|name| Some(name.as_str()) != avoided);
        let fallback = avoided.or(self.personas.all().first().map(|persona| persona.name.as_str())).unwrap_or(STOCK);
        Ok(names.get(seed as usize % names.len().max(1)).cloned().unwrap_or_else(|| fallback.into()))
    }

    pub fn get_as(&self, recipe: &Recipe, persona: &str, progress: &dyn Fn(&str)) -> Result<Guest> {
        self.renewed(recipe, persona, Duration::MAX, progress)
    }

    /// Bakes the snapshot again if it is this old. The old one serves until the new one is whole.
    pub fn renewed(&self, recipe: &Recipe, persona: &str, age: Duration, progress: &dyn Fn(&str)) -> Result<Guest> {
        let (shelf, machine) = (self.shelf(recipe)?, self.personas.named(persona)?);
        ensure!(
            machine.is_some() || !recipe.needs_screen,
            "the persona {STOCK} has no screen, and the template {} needs one",
            recipe.name
        );
        let root = shelf.get(ROOT_KIND, &root_key(recipe), Duration::MAX, progress, |folder| {
            root::build(recipe, folder, progress)
        })?;
        let mut has_failed = false;
        loop {
            let hardware = self.hardware(recipe, machine);
            let bake = |folder: &Path| snapshot::bake(self, recipe, &hardware, &root.path, folder, progress);
            let key = self.snapshot_key(&self.common_inputs(recipe, &root.path)?, &hardware);
            match shelf.get(&snapshot_kind(persona), &key, age, progress, bake) {
                Ok(snapshot) => {
                    let secret = self.authority.secret().into();
                    return Ok(Guest { recipe: recipe.clone(), hardware, secret, root, snapshot });
                }
                // Giving up KVM would put the snapshots that work out of date.
                Err(error) if hardware.accelerator == Accelerator::Kvm && self.baked(recipe)?.is_empty() => {
                    progress("the guest does not boot under KVM, so software emulation is used");
                    accelerator::give_up_kvm(self.home, &error)?;
                }
                // An emulated boot hangs once in a while.
                Err(_) if !std::mem::replace(&mut has_failed, true) => {
                    progress("the boot failed, and is tried once more")
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub fn status(&self, recipe: &Recipe) -> Result<Status> {
        let (disk_bytes, accelerator) = (self.shelf(recipe)?.disk_bytes(), accelerator::choose(self.home));
        Ok(Status { baked: self.baked(recipe)?, disk_bytes, accelerator })
    }

    pub fn remove(&self, recipe: &Recipe) -> Result<()> {
        self.shelf(recipe)?.clear().with_context(|| format!("cannot remove the guest {}", recipe.name))
    }

    fn baked(&self, recipe: &Recipe) -> Result<Vec<(String, Duration)>> {
        let shelf = self.shelf(recipe)?;
        let Some((root, _)) = shelf.find(ROOT_KIND, &root_key(recipe)) else { return Ok(Vec::new()) };
        let common = self.common_inputs(recipe, &root)?;
        let age = |name: &str| {
            let key = self.snapshot_key(&common, &self.hardware(recipe, self.personas.named(name).ok()?));
            Some((name.into(), shelf.find(&snapshot_kind(name), &key)?.1))
        };
        Ok(self.personas.names().into_iter().filter(|name| shelf.holds(&snapshot_kind(name))).filter_map(age).collect())
    }

    fn hardware(&self, recipe: &Recipe, persona: Option<&Persona>) -> Hardware {
        let (memory_mib, cpus, accelerator) =
            (recipe.machine.memory_mib, recipe.machine.cpus, accelerator::choose(self.home));
        let is_intel = accelerator == Accelerator::Tcg || accelerator::cpu_field("vendor_id") == "GenuineIntel";
        Hardware { memory_mib, cpus, accelerator, is_intel, persona: persona.cloned().map(Box::new) }
    }

    fn shelf(&self, recipe: &Recipe) -> Result<Shelf<'_>> {
        Shelf::open(self.home, recipe.name)
    }

    /// A snapshot holds cached parts of the very disk that it was booted from, so a rebuilt root needs a new one.
    fn common_inputs(&self, recipe: &Recipe, root: &Path) -> Result<String> {
        let root = fs::read(root.join(root::BUILD_ID)).unwrap_or_default();
        Ok(key(&[&root, snapshot::inputs(self, recipe)?.as_bytes(), self.monitor]))
    }

    fn snapshot_key(&self, common_inputs: &str, hardware: &Hardware) -> String {
        let own = format!("{hardware:?} {}", domain::xml(hardware, Start::Restore));
        format!("{common_inputs}_{}", key(&[own.as_bytes()]))
    }
}

fn root_key(recipe: &Recipe) -> String {
    key(&[root::inputs(recipe).as_bytes()])
}

fn snapshot_kind(persona: &str) -> String {
    format!("snapshot-{persona}")
}

fn key(inputs: &[&[u8]]) -> String {
    let hashes: Vec<_> = inputs.iter().map(|input| Sha256::of(input).to_string()).collect();
    Sha256::of(hashes.concat().as_bytes()).as_str()[..16].into()
}
