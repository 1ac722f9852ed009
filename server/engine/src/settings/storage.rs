//! The `[storage]` and `[retention]` settings, which say where evidence is stored and for how long.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use vivarium_model::report::Verdict;

const MAX_DAYS: f64 = 365_000.0;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    /// An absolute path, or one relative to the home.
    pub folder: Option<String>,
    pub s3: Option<S3>,
    pub reserve_mib: Option<u64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct S3 {
    pub bucket: String,
    #[serde(default)]
    pub prefix: String,
    pub endpoint: Option<String>,
    pub region: Option<String>,
    /// Whether the cloud's metadata service may be asked for keys.
    #[serde(default)]
    pub instance_credentials: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    pub max_gib: Option<f64>,
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub source: Option<String>,
    pub verdict: Option<Verdict>,
    pub evidence_days: Option<f64>,
    pub report_days: Option<f64>,
    pub verdict_days: Option<f64>,
}

impl Retention {
    pub fn check(&self) -> Result<()> {
        ensure!(self.max_gib.is_none_or(|most| most > 0.0), "retention.max_gib must be above 0");
        let is_sound = self
            .rules
            .iter()
            .flat_map(|rule| [rule.evidence_days, rule.report_days, rule.verdict_days])
            .flatten()
            .all(|days| (0.0..=MAX_DAYS).contains(&days));
        ensure!(is_sound, "the days of a retention rule are from 0 to {MAX_DAYS}");
        Ok(())
    }
}
