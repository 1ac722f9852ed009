//! Starts this program under bubblewrap: new namespaces, an empty environment, and only the mounts that it needs.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::stat::{Mode, umask};
use nix::unistd::{Gid, Uid, geteuid, mkdir, setgid, setgroups, setuid};

use super::cgroup::Cgroups;
use super::{ARGUMENT, OUTPUT, Plan, SCRATCH};

/// The host user of the jails that root starts. Debian reserves this range, so no account has it.
const HOST_ID: u32 = 65_100;
/// Not 0, for which libvirt would assume that it is privileged.
const INNER_ID: &str = "1000";
pub const NAMESPACES: [&str; 7] = ["user", "mnt", "pid", "ipc", "net", "uts", "cgroup"];

pub fn own_namespaces() -> io::Result<Vec<u64>> {
    NAMESPACES.iter().map(|name| Ok(fs::metadata(format!("/proc/self/ns/{name}"))?.ino())).collect()
}

pub fn spawn(plan: &Plan, socket: UnixStream, cgroups: &Cgroups) -> Result<Child> {
    let mut command = Command::new("bwrap");
    command.env_clear().env("PATH", "/usr/bin:/bin:/usr/local/bin").current_dir("/").process_group(0);
    command.stdin(OwnedFd::from(socket)).stdout(Stdio::null()).stderr(Stdio::piped());
    command.args(["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-net", "--unshare-uts"]);
    command.args(["--unshare-cgroup", "--disable-userns", "--die-with-parent", "--new-session", "--as-pid-1"]);
    command.args(["--uid", INNER_ID, "--gid", INNER_ID, "--hostname", "jail", "--setenv", "HOME", SCRATCH]);
    // libvirt's warnings would bury the reason why a jail failed.
    command.args(["--setenv", "LIBVIRT_DEBUG", "error"]);
    command.args(["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", "--ro-bind", "/usr", "/usr"]);
    for folder in ["bin", "sbin", "lib", "lib64"] {
        command.args(["--symlink", &format!("usr/{folder}"), &format!("/{folder}")]);
    }
    for path in ["/etc/ld.so.cache", "/etc/alternatives", "/sys/devices/system"] {
        command.args(["--ro-bind-try", path, path]);
    }
    command.args(["--size", &plan.limits.scratch_bytes.to_string(), "--tmpfs", SCRATCH]);
    if plan.with_kvm {
        command.args(["--dev-bind", "/dev/kvm", "/dev/kvm"]);
    }
    let passwd = in_memory(format!("jail:x:{INNER_ID}:{INNER_ID}::{SCRATCH}:/bin/false\n").as_bytes())?;
    command.args(["--ro-bind-data", &passwd.as_raw_fd().to_string(), "/etc/passwd"]);

    let inputs = plan.inputs.iter().map(|(folder, at)| ("--ro-bind", folder, *at));
    let mut staged = Vec::new();
    for (how, folder, at) in inputs.chain(plan.output.iter().map(|folder| ("--bind", folder, OUTPUT))) {
        let source = if geteuid().is_root() { stage(folder, &mut staged)? } else { folder.clone() };
        command.arg(how).arg(source).arg(at);
    }
    let program = own_program()?;
    command.args(["--remount-ro", "/", &format!("/proc/self/fd/{}", program.as_raw_fd()), ARGUMENT, plan.role]);

    let mut groups = Vec::new();
    if geteuid().is_root() {
        plan.output.iter().try_for_each(|folder| chown(folder, Some(HOST_ID), Some(HOST_ID)))?;
        groups.extend(plan.with_kvm.then(|| fs::metadata("/dev/kvm").map(|kvm| Gid::from_raw(kvm.gid()))).transpose()?);
    }
    let (inherited, entrances) = ([passwd.as_raw_fd(), program.as_raw_fd()], cgroups.entrances());
    // SAFETY: the closure makes only system calls, on values that were prepared before the fork.
    unsafe {
        command.pre_exec(move || {
            for entrance in &entrances {
                Errno::result(libc::write(*entrance, c"0".as_ptr().cast(), 1))?;
            }
            umask(Mode::from_bits_truncate(0o022));
            if geteuid().is_root() {
                leave_root(&staged, &groups)?;
            }
            // Whatever this process was itself handed without close-on-exec stays outside.
            libc::syscall(libc::SYS_close_range, 3, RawFd::MAX, libc::CLOSE_RANGE_CLOEXEC);
            inherited.iter().try_for_each(|raw| Errno::result(libc::fcntl(*raw, libc::F_SETFD, 0)).map(drop))?;
            Ok(())
        });
    }
    command.spawn().context("cannot start bwrap; install the package bubblewrap, or use scripts/run")
}

/// The jail's user may not be allowed along the path to a folder, so root hands it over as a detached mount.
fn stage(folder: &Path, staged: &mut Vec<(OwnedFd, CString)>) -> Result<PathBuf> {
    let path = CString::new(folder.as_os_str().as_encoded_bytes())?;
    let flags = libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC;
    // SAFETY: `path` outlives the call, and a result that is no error is a new descriptor.
    let tree = unsafe {
        let raw = Errno::result(libc::syscall(libc::SYS_open_tree, libc::AT_FDCWD, path.as_ptr(), flags));
        let raw = raw.with_context(|| format!("cannot mount {} for a jail", folder.display()))?;
        std::os::fd::FromRawFd::from_raw_fd(raw as RawFd)
    };
    let place = format!("/tmp/{}", staged.len());
    staged.push((tree, CString::new(place.as_str())?));
    Ok(place.into())
}

fn leave_root(staged: &[(OwnedFd, CString)], groups: &[Gid]) -> nix::Result<()> {
    const NONE: Option<&str> = None;
    unshare(CloneFlags::CLONE_NEWNS)?;
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
    mount(Some("tmpfs"), "/tmp", Some("tmpfs"), MsFlags::empty(), NONE)?;
    for (tree, place) in staged {
        mkdir(place.as_c_str(), Mode::S_IRWXU)?;
        let (tree, flags) = (tree.as_raw_fd(), libc::MOVE_MOUNT_F_EMPTY_PATH);
        // SAFETY: both strings outlive the call.
        Errno::result(unsafe {
            libc::syscall(libc::SYS_move_mount, tree, c"".as_ptr(), libc::AT_FDCWD, place.as_ptr(), flags)
        })?;
    }
    setgroups(groups)?;
    setgid(Gid::from_raw(HOST_ID))?;
    setuid(Uid::from_raw(HOST_ID))
}

/// Run through a descriptor, since no path to it is mounted. One that only its owner may run is copied.
fn own_program() -> Result<File> {
    let program = File::open("/proc/self/exe")?;
    let is_public = program.metadata()?.mode() & 0o005 == 0o005;
    if is_public || !geteuid().is_root() { Ok(program) } else { in_memory(&fs::read("/proc/self/exe")?) }
}

fn in_memory(content: &[u8]) -> Result<File> {
    let mut file = File::from(memfd_create("jail", MFdFlags::MFD_CLOEXEC)?);
    file.write_all(content)?;
    file.rewind()?;
    Ok(file)
}
