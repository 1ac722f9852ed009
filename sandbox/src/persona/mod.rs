//! Loads the personas, which describe the ordinary computers that a guest imitates. `docs/evasion.md` says how to add
//! one.

mod check;
mod decoys;
mod identity;
mod pattern;
pub(crate) mod smbios;
pub mod user_name;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub(crate) use self::identity::own_mac;
pub use self::identity::{RunIdentity, plain_identity};
use self::pattern::draw;
pub(crate) use self::pattern::seeded_rng;
use crate::home::Home;
use crate::templates::TEMPLATES;

/// The name of plain QEMU, which has no identity, no simulated user and no time skipping.
pub const STOCK: &str = "stock";
/// The folder of the built-in personas in `vm-templates/`, and of the operator's own in the home.
const FOLDER: &str = "personas";
/// The resolutions that the emulated card's firmware offers, each with the kernel's mode number at 32 bits a pixel.
const SCREENS: [(u32, u32, u16); 6] = [
    (1280, 1024, 0x345),
    (1440, 900, 0x380),
    (1600, 900, 0x395),
    (1680, 1050, 0x386),
    (1920, 1080, 0x392),
    (1920, 1200, 0x389),
];

macro_rules! tables {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name { $($(#[$note])* pub $field: $kind),* }
    )*};
}

tables! {
    Persona {
        #[serde(default)]
        name: String,
        description: String,
        timezone: String,
        host_name: String,
        system: System,
        board: Board,
        firmware: Firmware,
        cpu: Cpu,
        memory: Memory,
        disk: Disk,
        network: Network,
        screen: Screen,
    }
    System { maker: String, model: String, version: String, family: String, sku: String, chassis: Chassis, serial: String, uuid: String }
    Board { maker: String, model: String, version: String, serial: String }
    Firmware { maker: String, version: String, date: String, acpi_maker: String, acpi_table: String }
    Cpu { name: String, year: u16, model: u8, stepping: u8 }
    Memory { gib: u32, maker: String, part: String, serial: String }
    Disk { model: String, firmware: String, serial: String, gigabytes: u32, rpm: u16 }
    Network { mac_prefix: String }
    Screen { width: u32, height: u32 }
}

/// Chassis types, numbered as in SMBIOS. There is no laptop, because the guest would lack its battery and lid.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chassis {
    Desktop = 3,
    LowProfile = 4,
    MiniTower = 6,
    Tower = 7,
    SpaceSaving = 15,
    MiniPc = 35,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CpuMaker {
    Intel,
    Amd,
}

impl CpuMaker {
    /// Tells the vendor from the CPU's brand string. Hygon's CPUs are built on AMD's design.
    pub fn of(name: &str) -> Self {
        if name.starts_with("AMD") || name.starts_with("Hygon") { Self::Amd } else { Self::Intel }
    }
}

impl Screen {
    pub fn mode(&self) -> Option<u16> {
        SCREENS.iter().find(|(width, height, _)| (*width, *height) == (self.width, self.height)).map(|(.., mode)| *mode)
    }
}

impl Persona {
    fn parse(name: &str, text: &str) -> Result<Self> {
        let persona = Self { name: name.into(), ..toml::from_str(text)? };
        check::check(&persona).map(|()| persona)
    }

    /// Fills in the serial numbers. They derive from `secret`, so each installation keeps its own.
    fn with_serials(mut self, secret: &[u8]) -> Result<Self> {
        let mut rng = seeded_rng(secret, &self.name);
        let Self { system, board, memory, disk, .. } = &mut self;
        for field in [&mut system.serial, &mut system.uuid, &mut board.serial, &mut memory.serial, &mut disk.serial] {
            *field = draw(field, &mut rng)?.0;
        }
        Ok(self)
    }
}

/// An installation's personas, with their serial numbers drawn, in the order in which it bakes them.
#[derive(Clone)]
pub struct Personas(Vec<Persona>);

impl Personas {
    /// Loads the built-in personas and the operator's, which replace built-in ones of the same name.
    pub fn load(home: &Home, secret: &[u8]) -> Result<Self> {
        let mut texts = BTreeMap::new();
        for file in TEMPLATES.get_dir(FOLDER).into_iter().flat_map(include_dir::Dir::files) {
            texts.insert(
                file.path().file_stem().map(ToOwned::to_owned),
                (file.path().to_owned(), Ok(file.contents().to_vec())),
            );
        }
        for entry in fs::read_dir(home.path().join(FOLDER)).into_iter().flatten() {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "toml") {
                texts.insert(path.file_stem().map(ToOwned::to_owned), (path.clone(), fs::read(path)));
            }
        }
        let mut all = Vec::new();
        for (name, (path, bytes)) in texts {
            let load = || {
                let bytes = bytes?;
                let text = vivarium_model::text::from_utf16(&bytes).map_or_else(|| String::from_utf8(bytes), Ok)?;
                Persona::parse(&name.unwrap_or_default().to_string_lossy(), text.trim_start_matches('\u{feff}'))?
                    .with_serials(secret)
            };
            all.push(load().with_context(|| format!("cannot use the persona {}", path.display()))?);
        }
        all.sort_by_cached_key(|persona| seeded_rng(secret, &format!("rank of {}", persona.name)).u64(..));
        Ok(Self(all))
    }

    pub fn all(&self) -> &[Persona] {
        &self.0
    }

    /// Returns the persona with this name, or `None` for [`STOCK`].
    pub fn named(&self, name: &str) -> Result<Option<&Persona>> {
        let found = self.0.iter().find(|persona| persona.name == name);
        ensure!(
            found.is_some() || name == STOCK,
            "there is no persona {name:?}; the personas are: {}",
            self.names().join(", ")
        );
        Ok(found)
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.0.iter().map(|persona| persona.name.as_str()).collect();
        names.sort_unstable();
        names.push(STOCK);
        names
    }
}
