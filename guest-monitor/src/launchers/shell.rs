//! Starts the sample under a parent shell, as if a user had typed the command. The shell only holds the terminal.

use std::fs::{self, File};
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Result, anyhow};
use nix::errno::Errno;
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::{Gid, Uid, getpid, setgid, setgroups, setsid, setuid, tcsetpgrp};

use crate::accounts::Account;

/// Dropping this ends the shell, and its terminal then hangs up on the processes that use it.
pub struct Shell {
    _input: PipeWriter,
}

impl Shell {
    /// Returns the process id of the command, which is the shell's child and so not the monitor's to wait for.
    pub fn start(command: Command, account: &Account, terminal: OwnedFd) -> Result<(Self, u32)> {
        let ((input, input_writer), (mut notifications, mut notifier)) = (io::pipe()?, io::pipe()?);
        // CLONE_PARENT makes the shell a child of systemd, since a hidden parent would give the monitor away.
        // SAFETY: this is a fork, and the monitor has one thread.
        if Errno::result(unsafe { libc::syscall(libc::SYS_clone, libc::CLONE_PARENT | libc::SIGCHLD, 0, 0, 0, 0) })?
            == 0
        {
            let mut shell = Command::new("/bin/bash");
            shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            // If this write fails, the monitor reads an empty notification and reports a failed start.
            let _ = match start_session(command, account, &terminal) {
                Ok(pid) => write!(notifier, "{pid}"),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    // The file is there, so what is missing is the program that it names.
                    write!(notifier, "the guest lacks the loader or interpreter that the program asks for")
                }
                Err(error) => write!(notifier, "the guest's kernel refused to run it: {error}"),
            };
            drop(notifier);
            become_shell(shell, input, terminal);
        }
        drop(notifier);
        let mut notification = String::new();
        notifications.read_to_string(&mut notification)?;
        Ok((Self { _input: input_writer }, notification.parse().map_err(|_| anyhow!(notification))?))
    }
}

/// Begins a session on the terminal, with the command as its job in the foreground.
fn start_session(mut command: Command, account: &Account, terminal: &OwnedFd) -> io::Result<u32> {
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

/// Replaces this process with an idle bash, which waits for commands on a pipe that never carries any.
fn become_shell(mut shell: Command, input: PipeReader, terminal: OwnedFd) -> ! {
    let terminal = File::from(terminal);
    if let Ok(copy) = terminal.try_clone() {
        let _ = shell.arg0("bash").env_remove("BASH_ENV").stdin(input).stdout(copy).stderr(terminal).exec();
    }
    // SAFETY: ends this copy of the monitor without flushing what the original has buffered.
    unsafe { libc::_exit(1) }
}

/// Switches a forked child of the monitor to the account, and resets the priority and limits that the monitor raised.
pub fn become_user(account: &Account) -> io::Result<()> {
    let groups: Vec<_> = account.groups().map_err(io::Error::other)?.into_iter().map(Gid::from_raw).collect();
    // SAFETY: takes only numbers.
    unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, 0) };
    fs::write("/proc/self/oom_score_adj", "0")?;
    setrlimit(Resource::RLIMIT_NOFILE, 1024, 1 << 19)?;
    setgroups(&groups)?;
    Ok(setgid(Gid::from_raw(account.gid)).and_then(|()| setuid(Uid::from_raw(account.uid)))?)
}
