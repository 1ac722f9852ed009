//! The options of an analysis, as the command line spells them.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use vivarium_model::policy::{Limits, NetworkMode, Options, RunAs};

const MAX_SECONDS: i64 = 86_400;

#[derive(clap::Args)]
pub struct RunOptions {
    /// Examine the file, but run nothing.
    #[arg(long = "static")]
    static_only: bool,
    /// Who runs the sample in the guest.
    #[arg(long = "as", value_name = "WHO", default_value = "user", value_parser = one_of::<RunAs>(&["user", "root"]))]
    run_as: RunAs,
    /// Real time for one run [default: 60].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_SECONDS))]
    max_seconds: Option<u32>,
    /// An argument for the sample. Repeatable.
    #[arg(long = "arg", value_name = "A", allow_hyphen_values = true)]
    arguments: Vec<String>,
    /// A variable for the sample's environment. Repeatable.
    #[arg(long = "env", value_name = "K=V", value_parser = variable)]
    environment: Vec<(String, String)>,
    /// What answers the sample's packets.
    #[arg(long, default_value = "simulated", value_parser = one_of::<NetworkMode>(&["simulated", "none", "internet"]))]
    network: NetworkMode,
    /// The guest to use; `vivarium guest list` names them.
    #[arg(long, value_name = "NAME")]
    template: Option<String>,
    /// Also save all of the guest's RAM, for Volatility.
    #[arg(long)]
    full_memory: bool,
}

impl RunOptions {
    pub fn with_limits(self, limits: Limits) -> Options {
        let Self { static_only, run_as, max_seconds, arguments, environment, network, template, full_memory } = self;
        let limits = Limits { seconds: max_seconds.unwrap_or(limits.seconds), ..limits };
        Options { static_only, run_as, arguments, environment, network, template, full_memory, limits }
    }
}

fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

fn variable(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).context("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}
