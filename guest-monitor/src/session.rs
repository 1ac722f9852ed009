//! Waits for the host, takes the sample's files, and hands over to a run.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, chown, fchown};
use std::time::Duration;

use anyhow::{Result, bail};
use nix::errno::Errno;
use nix::time::{ClockId, clock_settime};
use vivarium_model::protocol::{FromGuest, Purpose, ToGuest};

use crate::accounts::Accounts;
use crate::channel::{self, Channel};
use crate::run;
use crate::sensors::Sensors;

/// `ioctl` of /dev/urandom that makes the generator take up its pool at once.
const RNDRESEEDCRNG: libc::c_ulong = 0x5207;

pub fn serve() -> Result<()> {
    run::put_monitor_first()?;
    let listener = channel::listen()?;
    let mut sensors = Sensors::attach()?;
    let accounts = Accounts::load()?;
    loop {
        let mut channel = Channel::new(listener.accept()?.0)?;
        if let Err(error) = session(&mut channel, &mut sensors, &accounts) {
            // Nothing more can be done if this fails too: the host then finds the monitor silent.
            let _ = channel.send(&FromGuest::Failed { cause: format!("{error:#}") }, &[]).and(channel.flush());
        }
    }
}

fn session(channel: &mut Channel, sensors: &mut Sensors, accounts: &Accounts) -> Result<()> {
    let (ToGuest::Wake { unix_time_us, run_as }, entropy) = channel.receive()? else { bail!("expected to be woken") };
    // Answered first, so that the host sends the files meanwhile. They are read only after this.
    channel.send(&FromGuest::Ready, &[]).and_then(|()| channel.flush())?;
    clock_settime(ClockId::CLOCK_REALTIME, Duration::from_micros(unix_time_us).into())?;
    reseed(&entropy)?;

    let account = accounts.get(run_as)?;
    let folder = account.home.join("Downloads");
    let launch = loop {
        match channel.receive()? {
            (ToGuest::File { name }, content) => {
                fs::create_dir_all(&folder)?;
                chown(&folder, Some(account.uid), Some(account.gid))?;
                let path = folder.join(OsStr::from_bytes(&name));
                let mut file = File::options().create(true).append(true).mode(0o755).open(path)?;
                fchown(&file, Some(account.uid), Some(account.gid))?;
                file.write_all(&content)?;
            }
            (ToGuest::Start(launch), _) => break launch,
            (other, _) => bail!("unexpected {other:?}"),
        }
    };
    let last_word = run::run(channel, sensors, accounts, account, &folder, &launch)?;
    if launch.purpose == Purpose::Preparation {
        fs::remove_dir_all(&folder)?;
        nix::unistd::sync();
    }
    channel.send(&last_word, &[])?;
    channel.flush()
}

fn reseed(entropy: &[u8]) -> Result<()> {
    let mut pool = File::options().write(true).open("/dev/urandom")?;
    pool.write_all(entropy)?;
    // SAFETY: this request takes no argument.
    Errno::result(unsafe { libc::ioctl(pool.as_raw_fd(), RNDRESEEDCRNG) })?;
    Ok(())
}
