//! Starts a sample as its user would, or says why it cannot be started.

mod script;
mod shell;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use vivarium_model::protocol::{Launch, Launcher, Started};
use vivarium_model::text::from_bytes;

pub use self::shell::{Shell, become_user};
use crate::accounts::Account;

const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// The command that runs the sample, and what the host is told of it, as yet without a process id.
pub fn sample(launch: &Launch, account: &Account) -> Result<(Command, Started)> {
    let sample = account.downloads().join(OsStr::from_bytes(&launch.name));
    let sample_path = from_bytes(sample.as_os_str().as_bytes());
    let folder = sample.parent().unwrap_or(&account.home).to_owned();
    let mut words: Vec<OsString> = match launch.launcher {
        Launcher::Elf => vec![sample.into()],
        Launcher::Shell | Launcher::Shebang => script::command(sample, "/bin/bash")?,
        Launcher::Python => script::command(sample, "/usr/bin/python3")?,
        Launcher::Perl => script::command(sample, "/usr/bin/perl")?,
    };
    words.extend(launch.arguments.iter().map(OsString::from));
    let mut command = command(&words[0], account, &folder);
    command.args(&words[1..]).envs(launch.environment.iter().cloned());
    let words = words.iter().map(|word| from_bytes(word.as_bytes())).collect();
    Ok((command, Started { pid: 0, command: words, sample_path }))
}

/// With the environment of a terminal on the desktop.
pub fn command(program: impl AsRef<OsStr>, account: &Account, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear().env("HOME", &account.home).env("PWD", folder);
    command.envs([("USER", &account.name), ("LOGNAME", &account.name)]);
    command.envs([("PATH", PATH), ("SHELL", "/bin/bash"), ("LANG", "C.UTF-8"), ("TERM", "xterm-256color")]);
    command.envs([("DISPLAY", ":0"), ("XDG_SESSION_TYPE", "x11"), ("XDG_CURRENT_DESKTOP", "JWM")]);
    if account.uid != 0 {
        let runtime = format!("/run/user/{}", account.uid);
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={runtime}/bus")).env("XDG_RUNTIME_DIR", runtime);
    }
    command
}
