//! Holds what the API, the web pages and the gateways share: state, access control, errors, uploads and listening.

pub mod access;
pub mod archive;
pub mod arrival;
pub mod error;
pub mod form;
pub mod listen;
pub mod metrics;
pub mod spool;
mod state;
pub mod upload;

pub use self::state::{App, Service};
