//! `vivarium.toml` in the home, which is optional. `docs/settings.md` explains each setting.

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use vivarium_model::policy::Limits;
use vivarium_sandbox::broker::Policy;
use vivarium_sandbox::home::Home;

pub const FILE: &str = "vivarium.toml";
/// With less, the monitor cannot keep up its heartbeat.
const MIN_CPU_PERCENT: u32 = 25;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many evidence folders `analyze` leaves in the home.
    pub recent_evidence: usize,
    pub limits: Limits,
    pub internet: Policy,
}

impl Default for Settings {
    fn default() -> Self {
        Self { recent_evidence: 20, limits: Limits::default(), internet: Policy::default() }
    }
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.path().join(FILE);
        let load = || match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            text => Self::parse(&text?),
        };
        load().with_context(|| format!("cannot use {}", path.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let settings: Self = toml::from_str(text)?;
        ensure!(
            settings.limits.cpu_percent >= MIN_CPU_PERCENT,
            "limits.cpu_percent must be at least {MIN_CPU_PERCENT}"
        );
        ensure!(settings.limits.seconds > 0, "limits.seconds must be at least 1");
        ensure!(settings.recent_evidence > 0, "recent_evidence must be at least 1");
        Ok(settings)
    }
}
