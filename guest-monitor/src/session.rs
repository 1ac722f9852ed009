//! Accepts a connection from the host, applies the guest's identity, receives the sample's files, and starts a run.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, chown, fchown};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use nix::errno::Errno;
use nix::sys::resource::{Resource, setrlimit};
use vivarium_model::policy::RunAs;
use vivarium_model::protocol::{FromGuest, Purpose, ToGuest};

use crate::accounts::{Account, Accounts};
use crate::channel::{self, Channel};
use crate::clock::Clock;
use crate::run::{Beginning, RunContext};
use crate::sensors::Sensors;
use crate::{boot, identity, services, world};

pub fn serve() -> Result<()> {
    put_monitor_first()?;
    identity::disable_autoconfiguration()?;
    let (listener, accounts) = (channel::listen()?, Accounts::load()?);
    let (mut sensors, mut clock) = (None, Clock::open()?);
    loop {
        let mut channel = Channel::new(listener.accept()?.0)?;
        if let Err(error) = session(&mut channel, &mut sensors, &mut clock, &accounts) {
            // Nothing more can be done if this fails too: the host then finds the monitor silent.
            let _ =
                channel.send(&FromGuest::Failed { cause: format!("{error:#}") }, &[]).and_then(|()| channel.drain());
        }
    }
}

/// A sample must not win the CPU from the monitor, nor have it killed for lack of memory.
fn put_monitor_first() -> Result<()> {
    fs::write("/proc/self/oom_score_adj", "-1000")?;
    setrlimit(Resource::RLIMIT_NOFILE, 1 << 17, 1 << 19)?;
    // SAFETY: takes only numbers.
    Errno::result(unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, -20) })?;
    Ok(())
}

fn session(channel: &mut Channel, sensors: &mut Option<Sensors>, clock: &mut Clock, accounts: &Accounts) -> Result<()> {
    let (ToGuest::Wake { unix_time_us, run_as, identity }, entropy) = channel.receive()? else {
        bail!("expected to be woken")
    };
    // The monitor replies first, so that the host sends the files while the identity is being applied.
    channel.send(&FromGuest::Ready, &[]).and_then(|()| channel.drain())?;
    let (account, user) = (accounts.get(run_as)?, accounts.get(RunAs::User)?);
    let homes = if run_as == RunAs::Root { &[user, account][..] } else { &[user] };
    identity::assume(&identity, Duration::from_micros(unix_time_us), &entropy, homes, clock)?;

    let (launch, beginning) = loop {
        match channel.receive()? {
            (ToGuest::File { name }, content) => take_file(account, &name, &content)?,
            (ToGuest::Start(launch), _) => break (launch, Beginning::Start),
            (ToGuest::Resume { launch, persistence, elapsed_us, unix_time_us }, _) => {
                // The time in the `Wake` message dates from before the boot.
                crate::clock::set_wall_clock(Duration::from_micros(unix_time_us))?;
                break (launch, Beginning::Boot(persistence, Duration::from_micros(elapsed_us), clock.real()));
            }
            (other, _) => bail!("unexpected {other:?}"),
        }
    };
    if launch.purpose == Purpose::Preparation {
        boot::let_systemd_start()?;
    }
    // The probes are attached only after the host's second message. By then the host has patched the kernel's warning
    // about them out of the guest's memory.
    let sensors = match sensors {
        Some(sensors) => sensors,
        None => sensors.insert(Sensors::attach()?),
    };
    identity.memory_gib.map(|gib| sensors.hide(gib)).transpose()?;
    world::change(&launch.world, sensors)?;
    let context =
        RunContext { channel, sensors, clock, accounts, account, launch: &launch, password: &identity.password };
    let final_message = context.run(beginning)?;
    if launch.purpose == Purpose::Preparation {
        fs::remove_dir_all(account.downloads())?;
        services::watch(sensors)?;
        nix::unistd::sync();
    }
    channel.send(&final_message, &[])?;
    // Closing the socket with an unread message from the host would discard the data that is still in flight.
    channel.drain()
}

fn take_file(account: &Account, name: &[u8], content: &[u8]) -> Result<()> {
    let (downloads, name) = (account.downloads(), Path::new(OsStr::from_bytes(name)));
    let path = downloads.join(name);
    fs::create_dir_all(path.parent().unwrap_or(&downloads))?;
    for folder in name.ancestors().skip(1) {
        chown(downloads.join(folder), Some(account.uid), Some(account.gid))?;
    }
    let mut file = File::options().create(true).append(true).mode(0o755).open(path)?;
    fchown(&file, Some(account.uid), Some(account.gid))?;
    Ok(file.write_all(content)?)
}
