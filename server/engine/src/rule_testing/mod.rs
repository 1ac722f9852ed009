//! Tests rules against their own samples, and tries rules that are not in force on stored evidence.

pub mod mingw;
mod recording;
pub mod samples;
pub mod trial;
