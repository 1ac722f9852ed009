//! Starts a sample as its user would, or says why it cannot be started.

mod script;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Result, anyhow};
use nix::sys::resource::{Resource, setrlimit};
use nix::unistd::{Gid, Uid, setgid, setgroups, setsid, setuid};
use vivarium_model::protocol::{Launch, Launcher, Started};
use vivarium_model::text::from_bytes;

use crate::accounts::Account;

const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub fn start(launch: &Launch, account: &Account, folder: &Path) -> Result<(Child, Started)> {
    let sample = folder.join(OsStr::from_bytes(&launch.name));
    let sample_path = from_bytes(sample.as_os_str().as_bytes());
    let mut words: Vec<OsString> = match launch.launcher {
        Launcher::Elf => vec![sample.into()],
        Launcher::Shell | Launcher::Shebang => script::command(sample, "/bin/bash")?,
        Launcher::Python => script::command(sample, "/usr/bin/python3")?,
        Launcher::Perl => script::command(sample, "/usr/bin/perl")?,
    };
    words.extend(launch.arguments.iter().map(OsString::from));

    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.env_clear().env("HOME", &account.home).env("PWD", folder);
    command.envs([("USER", &account.name), ("LOGNAME", &account.name)]);
    command.envs([("PATH", PATH), ("SHELL", "/bin/bash"), ("LANG", "C.UTF-8"), ("TERM", "xterm-256color")]);
    command.envs(launch.environment.iter().cloned());
    become_user(&mut command, account)?;
    let child = command.spawn().map_err(|error| match error.kind() {
        // The file is there, so what is missing is the program that it names.
        ErrorKind::NotFound => anyhow!("the guest lacks the loader or interpreter that the program asks for"),
        _ => anyhow!("the guest's kernel refused to run it: {error}"),
    })?;
    let command = words.iter().map(|word| from_bytes(word.as_bytes())).collect();
    let started = Started { pid: child.id(), command, sample_path };
    Ok((child, started))
}

/// Also sheds what the monitor granted itself.
fn become_user(command: &mut Command, account: &Account) -> Result<()> {
    let groups: Vec<_> = account.groups()?.into_iter().map(Gid::from_raw).collect();
    let (uid, gid) = (Uid::from_raw(account.uid), Gid::from_raw(account.gid));
    // SAFETY: the monitor has one thread, so the child may do anything between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::setpriority(libc::PRIO_PROCESS, 0, 0);
            fs::write("/proc/self/oom_score_adj", "0")?;
            setrlimit(Resource::RLIMIT_NOFILE, 1024, 1 << 19)?;
            setsid()?;
            Ok(setgroups(&groups).and_then(|()| setgid(gid)).and_then(|()| setuid(uid))?)
        });
    }
    Ok(())
}
