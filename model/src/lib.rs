//! The types that cross a boundary: guest to host, jail to server, disk, and the report.

pub mod event;
pub mod evidence;
pub mod frame;
pub mod guest_kind;
pub mod hash;
pub mod launcher;
pub mod page;
pub mod policy;
pub mod protocol;
pub mod report;
pub mod text;
