//! Works out which parts of a script ran, from the interpreters' trace, and what the other parts would have done.

pub mod acts;
mod powershell;
pub mod shell;
mod spelt_out;
pub mod trace;
pub mod unreached;
