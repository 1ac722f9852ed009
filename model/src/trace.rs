//! What the tracers in the guest's interpreters report. `vm-templates/tracers/report.h` gives each message's text.

use serde::{Deserialize, Serialize};

/// A tracer sends at most this much of one piece of code.
pub const MAX_CODE_BYTES: usize = 16 << 20;

/// The variants are in the order of `enum message` in `report.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TraceKind {
    Code,
    Parts,
    Ran,
    Command,
    Missing,
}

/// One line of a run's trace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceMessage {
    pub pid: u32,
    pub kind: TraceKind,
    /// The message's bytes, as [`crate::text::spell`] writes them.
    pub text: String,
}
