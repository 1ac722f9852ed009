//! The changes that make a later run's world differ from the first run's, so that a sample shows what it held back.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most changed worlds in which one item is run.
pub const MAX_WORLDS: usize = 6;
pub const MAX_CHANGES: usize = 32;
pub const MAX_VALUE_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub enum WorldChange {
    /// The clocks are this many seconds ahead.
    Date(u32),
    /// A locale, such as `de_DE`.
    Language(String),
    TimeZone(String),
    /// How many CPUs the guest claims to have.
    Cpus(u8),
    Argument(String),
    /// An environment variable, as `NAME=VALUE`.
    Variable(String),
    /// What the simulated web servers answer.
    Reply(String),
    /// No loop is stopped, and the run may last for this many seconds.
    Patience(u32),
    /// No time is skipped.
    RealTime,
}

impl WorldChange {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Language(text)
            | Self::TimeZone(text)
            | Self::Argument(text)
            | Self::Variable(text)
            | Self::Reply(text) => Some(text),
            Self::Date(_) | Self::Cpus(_) | Self::Patience(_) | Self::RealTime => None,
        }
    }
}

impl fmt::Display for WorldChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Date(seconds) => write!(out, "a date {} days later", seconds.div_ceil(86_400)),
            Self::Language(locale) => write!(out, "the language {locale}"),
            Self::TimeZone(zone) => write!(out, "the time zone {zone}"),
            Self::Cpus(count) => write!(out, "{count} CPUs"),
            Self::Argument(argument) => write!(out, "the argument {argument}"),
            Self::Variable(setting) => write!(out, "the variable {setting}"),
            Self::Reply(reply) => write!(out, "servers that answer {reply}"),
            Self::Patience(_) => write!(out, "time for its loops to finish"),
            Self::RealTime => write!(out, "no time skipped"),
        }
    }
}

/// Returns words that can follow "with".
pub fn describe(world: &[WorldChange]) -> String {
    world.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ")
}

/// Returns how far this world's clocks are ahead of the host's.
pub fn lead(world: &[WorldChange]) -> std::time::Duration {
    let seconds = world.iter().map(|change| if let WorldChange::Date(seconds) = change { *seconds } else { 0 });
    std::time::Duration::from_secs(seconds.max().unwrap_or(0).into())
}
