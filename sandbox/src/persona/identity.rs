//! What is drawn anew for each run, from its seed.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use vivarium_model::evidence::Decoy;
use vivarium_model::policy::{GATEWAY_V4, GATEWAY_V6, GUEST_V4, GUEST_V6};
use vivarium_model::protocol::Identity;

use super::pattern::{dice, draw};
use super::{Persona, check, decoys};
use crate::wire::Mac;

/// QEMU's own.
pub const STOCK_MAC: Mac = [0x52, 0x54, 0, 0x12, 0x34, 0x56];
/// Over a minute, so that cron wakes and learns the time. More would wake so much that the sample starts later.
const UPTIME_SECONDS: std::ops::Range<u64> = 70..900;

/// How the guest appears in one run.
#[derive(Clone, Serialize, Deserialize)]
pub struct RunIdentity {
    pub identity: Identity,
    pub decoys: Vec<Decoy>,
    /// For the simulated user.
    pub seed: u64,
}

impl RunIdentity {
    /// `profile` is the Windows user's, in a guest that has one.
    pub fn draw(persona: Option<&Persona>, profile: Option<&str>, secret: &[u8], seed: u32) -> Result<Self> {
        let Some(persona) = persona else {
            return Ok(Self { identity: plain_identity(), decoys: Vec::new(), seed: 0 });
        };
        let mut dice = dice(secret, &format!("run {seed} of {}", persona.name));
        let (files, password, decoys) = decoys::draw(profile, &mut dice)?;
        let identity = Identity {
            host_name: draw(&persona.host_name, &mut dice)?.0,
            machine_id: draw("{x12}4{x3}a{x15}", &mut dice)?.0,
            mac: mac(persona, &mut dice),
            v4: Ipv4Addr::from_bits(GATEWAY_V4.to_bits() + dice.u32(10..250)),
            v6: Ipv6Addr::from_bits(GATEWAY_V6.to_bits() + u128::from(dice.u64(1 << 48..1 << 63))),
            uptime: Duration::from_secs(dice.u64(UPTIME_SECONDS)),
            memory_gib: Some(persona.memory.gib),
            password,
            files,
        };
        Ok(Self { identity, decoys, seed: dice.u64(..) })
    }
}

pub fn plain_identity() -> Identity {
    Identity {
        host_name: "debian".into(),
        machine_id: "1".repeat(32),
        mac: STOCK_MAC,
        v4: GUEST_V4,
        v6: GUEST_V6,
        uptime: Duration::ZERO,
        memory_gib: None,
        password: "password".into(),
        files: Vec::new(),
    }
}

fn mac(persona: &Persona, dice: &mut Rng) -> Mac {
    let [a, b, c] = check::mac_prefix(persona).unwrap_or_default();
    [a, b, c, dice.u8(..), dice.u8(..), dice.u8(..)]
}

/// The address that is burnt into one of the machine's cards.
pub(crate) fn own_mac(persona: Option<&Persona>, card: &str) -> Mac {
    persona.map_or(STOCK_MAC, |persona| mac(persona, &mut dice(persona.system.uuid.as_bytes(), card)))
}
