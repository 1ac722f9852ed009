//! The boundary around a sample: jails, guests, the machines that run them, and the network that they see.

pub mod channel;
pub mod job;
mod templates;
pub mod broker;
pub mod guest;
pub mod home;
pub mod internet;
pub mod jail;
pub mod machine;
pub mod persona;
pub mod run;
mod tcp;
mod user;
mod wire;
