//! The guest's side of Vivarium. As the initrd's `/init` it boots the guest; then it stays on as the monitor.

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
mod persistence;
mod record;
mod run;
mod sensors;
mod services;
mod session;
mod terminal;
mod translate;
mod viewer;
mod waits;
mod windows;

fn main() -> anyhow::Result<()> {
    if std::process::id() == 1 { boot::boot() } else { session::serve() }
}
