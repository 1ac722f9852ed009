//! Bytes in, facts out. Nothing here starts a machine or opens a socket, and all of it runs in a jail.

mod analysis;
mod behaviour;
pub mod filetype;
mod folder;
mod indicators;
pub mod memory;
mod network;
mod notes;
pub mod rules;
mod run;
pub mod strings;
mod verdict;

pub use analysis::analyse;
pub use folder::Folder;
