//! Gaps, which are the things that the sandbox did not see, and what a user can do about each kind.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Gap {
    pub code: GapCode,
    pub item: u32,
    pub detail: String,
}

impl Gap {
    /// Splits the detail into the fact and the advice about command-line options, which follows the last semicolon.
    pub fn fact_and_option(&self) -> (&str, Option<&str>) {
        // This kind of gap ends by quoting the sample.
        let parts = self.detail.rsplit_once("; ").filter(|_| self.code != GapCode::NotReached);
        match parts {
            Some((fact, advice)) if advice.contains(" --") || advice.starts_with("--") => (fact, Some(advice)),
            _ => (&self.detail, None),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum GapCode {
    Encrypted,
    LimitExceeded,
    Unsupported,
    NotRun,
    DidNotStart,
    Crashed,
    EventsLost,
    MonitorSilent,
    PayloadUnavailable,
    Corrupt,
    Evaded,
    InternalError,
    DidNothing,
    Failed,
    NotReached,
    UnknownFormat,
}

impl GapCode {
    pub const ALL: [Self; 16] = [
        Self::Encrypted,
        Self::LimitExceeded,
        Self::Unsupported,
        Self::NotRun,
        Self::DidNotStart,
        Self::Crashed,
        Self::EventsLost,
        Self::MonitorSilent,
        Self::PayloadUnavailable,
        Self::Corrupt,
        Self::Evaded,
        Self::InternalError,
        Self::DidNothing,
        Self::Failed,
        Self::NotReached,
        Self::UnknownFormat,
    ];

    /// Returns what to do about such a gap, as the end of a sentence.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Encrypted => "try again with its password",
            Self::LimitExceeded => "raise that limit and try again, or judge it by what was seen",
            Self::Unsupported => "judge it by its content and by what did run",
            Self::NotRun => "run it",
            Self::DidNotStart => "give it what it lacks, and run it again",
            Self::Crashed | Self::Corrupt => "check that the file is whole",
            Self::EventsLost => "run it again when the host is less busy",
            Self::MonitorSilent => "read the last events, and run it again",
            Self::PayloadUnavailable => "run it again with the real download",
            Self::Evaded => "read what it looked for, and ask whether such a file needs to",
            Self::InternalError => "try again, and have the operator run the self-test if it fails again",
            Self::DidNothing => "ask the sender how it is used, and run it that way",
            Self::Failed => "read its output, and run it with the arguments or files that it expects",
            Self::NotReached => "read that code before you trust the file",
            Self::UnknownFormat => "ask the sender what it is, and which program opens it",
        }
    }
}
