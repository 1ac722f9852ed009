//! The host's end of the channel to the monitor in a guest: the protocol, the recording of evidence, and timeouts.

mod monitor;
mod recorder;
mod run_state;
mod stall;

pub use self::monitor::{BOOT_STALL, LONGEST_BOOT, Monitor, NoWatch, WakeParameters, Watch};
pub use self::recorder::Recorder;
pub use self::stall::{Reading, Stall};
