//! The host's end of the channel to a guest's monitor: what it says, what it records, and how long it waits.

mod monitor;
mod recorder;
mod run_state;
mod stall;

pub use self::monitor::{BOOT_STALL, LONGEST_BOOT, Monitor, Unwatched, Waking, Watch};
pub use self::recorder::Recorder;
pub use self::stall::{Reading, Stall};
