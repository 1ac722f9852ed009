//! The boundary around a sample: jails, guests, the machines that run them, and the network that they see.

pub mod broker;
pub mod channel;
pub mod guest;
pub mod home;
pub mod internet;
pub mod jail;
pub mod job;
pub mod machine;
pub mod persona;
pub mod run;
mod tcp;
mod templates;
mod user;
mod wire;
