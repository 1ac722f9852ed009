//! A jail, seen from inside: the limits that it puts on itself before it reads its job.

use std::collections::BTreeMap;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::{io, process, thread};

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules,
};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule, TargetArch,
};

use super::bubblewrap::{NAMESPACES, own_namespaces};
use super::{Layers, Limits, OUTPUT, SCRATCH, Socket};

const MAX_OPEN_FILES: u64 = 8192;
/// Marks a call of the x32 interface, which would otherwise slip past a list of x86-64 numbers.
const X32: i64 = 0x4000_0000;

#[rustfmt::skip]
const REFUSED_CALLS: &[i64] = &[
    // Changing the jail's own walls.
    libc::SYS_unshare, libc::SYS_setns, libc::SYS_mount, libc::SYS_umount2, libc::SYS_pivot_root, libc::SYS_chroot,
    libc::SYS_open_tree, libc::SYS_move_mount, libc::SYS_fsopen, libc::SYS_fsmount, libc::SYS_fspick,
    libc::SYS_mount_setattr, libc::SYS_open_by_handle_at,
    // Taking over another process of the jail.
    libc::SYS_ptrace, libc::SYS_process_vm_writev, libc::SYS_pidfd_getfd,
    // Large parts of the kernel that nothing here needs, and where its flaws keep being found.
    libc::SYS_bpf, libc::SYS_perf_event_open, libc::SYS_userfaultfd, libc::SYS_io_uring_setup, libc::SYS_keyctl,
    libc::SYS_add_key, libc::SYS_request_key, libc::SYS_vmsplice, libc::SYS_modify_ldt, libc::SYS_syslog,
    // Changing the host's kernel.
    libc::SYS_init_module, libc::SYS_finit_module, libc::SYS_delete_module, libc::SYS_kexec_load,
    libc::SYS_kexec_file_load, libc::SYS_reboot, libc::SYS_swapon, libc::SYS_acct, libc::SYS_quotactl,
];

/// Confines this process, tells the outside which layers hold, and returns the socket that carries the job.
pub fn enter() -> Result<Socket> {
    ensure!(process::id() == 1, "this is an internal command");
    let mut socket = Socket::new(UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?));
    nix::unistd::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let ((limits, outer_namespaces), _) = socket.receive::<(Limits, Vec<u64>)>()?;

    let mut layers = Layers::default();
    for ((name, inner), outer) in NAMESPACES.iter().zip(own_namespaces()?).zip(outer_namespaces) {
        ensure!(inner != outer, "the jail shares the host's {name} namespace");
        layers.note(&format!("{name} namespace"), true);
    }
    layers.note("unprivileged user", !nix::unistd::geteuid().is_root());
    set_limits(&limits)?;
    layers.note("rlimits", true);
    layers.note("landlock", restrict_files()?);
    layers.note("seccomp", seccompiler::apply_filter(&filter()?).is_ok());

    exit_with_the_outside(socket.as_fd().try_clone_to_owned()?);
    socket.answer(Ok(layers))?;
    Ok(socket)
}

fn set_limits(limits: &Limits) -> Result<()> {
    for (resource, most) in [
        (Resource::RLIMIT_NPROC, limits.tasks),
        (Resource::RLIMIT_FSIZE, limits.file_bytes),
        (Resource::RLIMIT_NOFILE, MAX_OPEN_FILES),
        (Resource::RLIMIT_CORE, 0),
    ] {
        let most = most.min(getrlimit(resource)?.1);
        setrlimit(resource, most, most)?;
    }
    Ok(())
}

/// Nothing is writable but the output, the scratch space and devices, and nothing written can be run.
fn restrict_files() -> Result<bool> {
    let abi = ABI::V5;
    let reading = AccessFs::ReadFile | AccessFs::ReadDir;
    let writing = AccessFs::from_all(abi) & !AccessFs::Execute;
    let plain_files = reading | AccessFs::WriteFile | AccessFs::MakeReg | AccessFs::MakeDir | AccessFs::Truncate;
    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(["/"], reading))?
        .add_rules(path_beneath_rules(["/usr"], AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules([SCRATCH, "/dev"], writing))?
        .add_rules(path_beneath_rules([OUTPUT], plain_files | AccessFs::RemoveFile))?
        .restrict_self()?;
    Ok(status.ruleset != RulesetStatus::NotEnforced)
}

fn filter() -> Result<BpfProgram> {
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = REFUSED_CALLS.iter().map(|call| (*call, Vec::new())).collect();
    // Everything in a jail talks over Unix sockets.
    let other_family = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, libc::AF_UNIX as u64)?;
    rules.insert(libc::SYS_socket, vec![SeccompRule::new(vec![other_family])?]);
    let x32_calls: Vec<_> = rules.keys().copied().chain(512..548).map(|call| (call | X32, Vec::new())).collect();
    rules.extend(x32_calls);
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    Ok(SeccompFilter::new(rules, SeccompAction::Allow, refusal, TargetArch::x86_64)?.try_into()?)
}

/// This is process 1 of its namespace, so its exit takes every other along. It covers the moment before
/// bubblewrap has asked for a signal at its parent's death.
fn exit_with_the_outside(socket: OwnedFd) {
    thread::spawn(move || {
        while poll(&mut [PollFd::new(socket.as_fd(), PollFlags::empty())], PollTimeout::NONE) != Ok(1) {}
        // SAFETY: ends the process without running handlers, while other threads are still inside libraries.
        unsafe { libc::_exit(1) }
    });
}
