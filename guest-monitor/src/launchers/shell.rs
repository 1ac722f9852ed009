//! The shell that a sample finds as its parent. It holds the terminal, and does nothing else.

use std::fs::{
    File, {self},
};
use std::io::{
    ErrorKind, PipeReader, PipeWriter, Read, Write, {self},
};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Result, anyhow};
use nix::errno::Errno;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::{Gid, Uid, getpid, setgid, setgroups, setsid, setuid, tcsetpgrp};

use crate::accounts::Account;

/// The shell ends when this is dropped, and then its terminal hangs up on what runs there.
pub struct Shell {
    _input: PipeWriter,
}

impl Shell {
    /// Returns the process id of the command, which is the shell's child and so not the monitor's to wait for.
    pub fn start(command: Command, account: &Account, terminal: OwnedFd) -> Result<(Self, u32)> {
        let ((input, keeper), (mut news, mut teller)) = (io::pipe()?, io::pipe()?);
        // A child of systemd, since a parent that no listing shows would give the monitor away.
        // SAFETY: this is a fork, and the monitor has one thread.
        if Errno::result(unsafe { libc::syscall(libc::SYS_clone, libc::CLONE_PARENT | libc::SIGCHLD, 0, 0, 0, 0) })?
            == 0
        {
            let mut shell = Command::new("/bin/bash");
            shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            // If this fails, the monitor finds no news.
            let _ = match lead(command, account, &terminal) {
                Ok(pid) => write!(teller, "{pid}"),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    // The file is there, so what is missing is the program that it names.
                    write!(teller, "the guest lacks the loader or interpreter that the program asks for")
                }
                Err(error) => write!(teller, "the guest's kernel refused to run it: {error}"),
            };
            drop(teller);
            become_shell(shell, input, terminal);
        }
        drop(teller);
        let mut said = String::new();
        news.read_to_string(&mut said)?;
        Ok((Self { _input: keeper }, said.parse().map_err(|_| anyhow!(said))?))
    }
}

/// Begins a session on the terminal, with the command as its job in the foreground.
fn lead(mut command: Command, account: &Account, terminal: &OwnedFd) -> io::Result<u32> {
    setsid()?;
    // SAFETY: this request takes a number.
    Errno::result(unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCSCTTY, 0) })?;
    nix::sys::prctl::set_name(c"bash")?;
    become_user(account)?;
    let own = terminal.try_clone()?;
    command.stdin(terminal.try_clone()?).process_group(0);
    // SAFETY: the monitor has one thread, so the child may do anything between fork and exec.
    unsafe {
        command.pre_exec(move || {
            let stop = SigSet::from(Signal::SIGTTOU);
            Ok(stop.thread_block().and(tcsetpgrp(&own, getpid())).and(stop.thread_unblock())?)
        });
    }
    Ok(command.spawn()?.id())
}

/// It reads its commands from a pipe that brings none.
fn become_shell(mut shell: Command, input: PipeReader, terminal: OwnedFd) -> ! {
    let terminal = File::from(terminal);
    if let Ok(copy) = terminal.try_clone() {
        let _ = shell.arg0("bash").env_remove("BASH_ENV").stdin(input).stdout(copy).stderr(terminal).exec();
    }
    // SAFETY: ends this copy of the monitor without flushing what the original has buffered.
    unsafe { libc::_exit(1) }
}

/// For a copy of the monitor. Also sheds what the monitor granted itself.
pub fn become_user(account: &Account) -> io::Result<()> {
    let groups: Vec<_> = account.groups().map_err(io::Error::other)?.into_iter().map(Gid::from_raw).collect();
    // SAFETY: takes only numbers.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, 0) };
    fs::write("/proc/self/oom_score_adj", "0")?;
    setrlimit(Resource::RLIMIT_NOFILE, 1024, 1 << 19)?;
    setgroups(&groups)?;
    Ok(setgid(Gid::from_raw(account.gid)).and_then(|()| setuid(Uid::from_raw(account.uid)))?)
}
