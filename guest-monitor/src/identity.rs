//! Gives each clone of a snapshot its own identity: time, random state, host name, addresses and decoy files.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, chown, fchown, symlink};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use vivarium_model::policy::{GATEWAY_V4, GATEWAY_V6};
use vivarium_model::protocol::{GATEWAY_MAC, HomeFile, Identity};

use crate::accounts::Account;
use crate::clock::{self, Clock};

/// The `ioctl` of /dev/urandom that reseeds the generator from its pool at once.
const RNDRESEEDCRNG: libc::c_ulong = 0x5207;

const JOURNAL: &str = "/var/log/journal";

/// Turns off IPv6 autoconfiguration, once per boot. With static addresses and neighbours, the guest sends no packets
/// until the sample does.
pub fn disable_autoconfiguration() -> Result<()> {
    let settings = [("accept_ra", "0"), ("accept_dad", "0"), ("addr_gen_mode", "1")];
    Ok(settings
        .iter()
        .try_for_each(|(name, value)| fs::write(format!("/proc/sys/net/ipv6/conf/eth0/{name}"), value))?)
}

pub fn assume(
    identity: &Identity,
    unix_time: Duration,
    entropy: &[u8],
    homes: &[&Account],
    clock: &mut Clock,
) -> Result<()> {
    let started = clock.real();
    clock.add_uptime(identity.uptime)?;
    clock::set_wall_clock(unix_time + (clock.real() - started))?;
    reseed(entropy)?;
    let mut network = set_addresses(identity)?;
    set_names(identity)?;
    for account in homes {
        identity.files.iter().try_for_each(|file| place(file, account).with_context(|| file.path.clone()))?;
    }
    ensure!(network.wait()?.success(), "the guest did not take its addresses");
    Ok(())
}

fn reseed(entropy: &[u8]) -> Result<()> {
    let mut pool = File::options().write(true).open("/dev/urandom")?;
    pool.write_all(entropy)?;
    // SAFETY: this request takes no argument.
    Errno::result(unsafe { libc::ioctl(pool.as_raw_fd(), RNDRESEEDCRNG) })?;
    Ok(())
}

fn set_addresses(Identity { mac, v4, v6, .. }: &Identity) -> Result<Child> {
    let [mac, gateway] = [mac, &GATEWAY_MAC].map(|mac| mac.map(|byte| format!("{byte:02x}")).join(":"));
    let link_local = std::net::Ipv6Addr::from_bits(0xfe80 << 112 | u128::from(v6.to_bits() as u64));
    // The kernel must cut long TCP segments itself. The e1000e of QEMU 7 sends them as IPv4 fragments, and writes an
    // IPv4 checksum into the source address of those that are IPv6.
    let commands = format!(
        "address flush dev eth0
         link set eth0 address {mac} gso_max_segs 1 up
         address add {v4}/24 broadcast + dev eth0
         address add {v6}/64 dev eth0 nodad
         address add {link_local}/64 dev eth0 nodad
         neighbour replace {GATEWAY_V4} lladdr {gateway} dev eth0 nud permanent
         neighbour replace {GATEWAY_V6} lladdr {gateway} dev eth0 nud permanent
         route replace default via {GATEWAY_V4}
         route replace ::/0 via {GATEWAY_V6}\n"
    );
    let mut ip = Command::new("ip").args(["-batch", "-"]).stdin(Stdio::piped()).spawn()?;
    ip.stdin.take().context("no pipe")?.write_all(commands.as_bytes())?;
    Ok(ip)
}

fn set_names(Identity { host_name, machine_id, .. }: &Identity) -> Result<()> {
    nix::unistd::sethostname(host_name)?;
    let [old_name, old_id] =
        ["/etc/hostname", "/etc/machine-id"].map(|path| fs::read_to_string(path).unwrap_or_default());
    // After a reboot the files already hold this run's names, or the sample's changes to them.
    if old_id.trim() == machine_id || Path::new(JOURNAL).join(machine_id).exists() {
        return Ok(());
    }
    let hosts = fs::read_to_string("/etc/hosts")?.replace(&format!(" {old_name}"), &format!(" {host_name}\n"));
    for (path, text) in
        [("/etc/hostname", host_name.as_str()), ("/etc/machine-id", machine_id), ("/etc/hosts", hosts.trim())]
    {
        let mut file = File::options().write(true).open(path)?;
        let modified = file.metadata()?.modified()?;
        file.write_all(format!("{text}\n").as_bytes())?;
        file.set_len(text.len() as u64 + 1).and_then(|()| file.set_modified(modified))?;
    }
    // journald keeps writing to the folder that it has open, so that is renamed. It does not exist before the first
    // boot.
    let [old, new] = [old_id.trim(), machine_id].map(|id| Path::new(JOURNAL).join(id));
    if fs::rename(&old, new).is_ok() {
        symlink(machine_id, old)?;
    }
    Ok(())
}

fn place(file: &HomeFile, account: &Account) -> Result<()> {
    let path = account.home.join(&file.path);
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        DirBuilder::new().mode(0o700).create(folder)?;
        chown(folder, Some(account.uid), Some(account.gid))?;
    }
    let mut placed = File::options().write(true).create(true).truncate(false).mode(0o600).open(path)?;
    fchown(&placed, Some(account.uid), Some(account.gid))?;
    placed.write_all(file.content.as_bytes()).and_then(|()| placed.set_len(file.content.len() as u64))?;
    Ok(placed.set_modified(SystemTime::now() - file.age)?)
}
