//! Vivarium's in-guest agent. As the initrd's `/init` it boots the guest, and then it keeps running as the monitor.

mod accounts;
mod boot;
mod channel;
mod clock;
mod collector;
mod copies;
mod cpus;
mod dropped;
mod host;
mod identity;
mod launchers;
mod listeners;
mod persistence;
mod record;
mod run;
mod sensors;
mod services;
mod session;
mod terminal;
mod traces;
mod translate;
mod viewer;
mod waits;
mod windows;
mod world;

fn main() -> anyhow::Result<()> {
    if std::process::id() == 1 { boot::boot() } else { session::serve() }
}
