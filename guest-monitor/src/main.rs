//! The guest's side of Vivarium. As the initrd's `/init` it boots the guest; then it stays on as the monitor.

mod accounts;
mod boot;
mod channel;
mod copies;
mod dropped;
mod launchers;
mod record;
mod run;
mod sensors;
mod session;
mod translate;

fn main() -> anyhow::Result<()> {
    if std::process::id() == 1 { boot::boot() } else { session::serve() }
}
