//! Maps the startup files that the sample wrote to the commands with which a login would run them.

use std::path::Path;

use vivarium_model::policy::RunAs;

use super::{is_executable, read_untrusted};
use crate::launchers::triggered::{TriggeredCommand, desktop_command};

#[derive(Clone, Copy)]
enum Occasion {
    LoginShell,
    Terminal,
    /// A script of the graphical session.
    Session,
    Autostart,
    /// A message-of-the-day script, which root runs.
    Motd,
}

/// The startup files and folders. A relative path is relative to a home folder.
const PLACES: [(&str, Occasion); 17] = [
    (".profile", Occasion::LoginShell),
    (".bash_profile", Occasion::LoginShell),
    (".bash_login", Occasion::LoginShell),
    (".bash_logout", Occasion::LoginShell),
    ("/etc/profile", Occasion::LoginShell),
    ("/etc/profile.d/", Occasion::LoginShell),
    (".bashrc", Occasion::Terminal),
    (".bash_aliases", Occasion::Terminal),
    ("/etc/bash.bashrc", Occasion::Terminal),
    (".xprofile", Occasion::Session),
    (".xsessionrc", Occasion::Session),
    (".xsession", Occasion::Session),
    (".xinitrc", Occasion::Session),
    ("/etc/X11/Xsession.d/", Occasion::Session),
    (".config/autostart/", Occasion::Autostart),
    ("/etc/xdg/autostart/", Occasion::Autostart),
    ("/etc/update-motd.d/", Occasion::Motd),
];

pub fn is_run_at_login(path: &str) -> bool {
    occasion(path).is_some()
}

fn occasion(path: &str) -> Option<Occasion> {
    let in_home = || Some(path.strip_prefix("/home/")?.split_once('/')?.1);
    let path = path.strip_prefix("/root/").or_else(in_home).unwrap_or(path);
    let holds = |place: &str| path == place || (place.ends_with('/') && path.starts_with(place));
    PLACES.iter().find(|(place, _)| holds(place)).map(|(_, occasion)| *occasion)
}

/// Returns the command that triggers this file, with its name in the report.
pub fn triggered(path: &str) -> Option<(String, TriggeredCommand)> {
    let occasion = occasion(path).filter(|_| Path::new(path).is_file())?;
    let who = if path.starts_with("/root/") { RunAs::Root } else { RunAs::User };
    let whose = if who == RunAs::Root { "root" } else { "the user" };
    let triggered = |who, words: &[&str]| TriggeredCommand::new(who, words);
    Some(match occasion {
        Occasion::LoginShell => (format!("a login of {whose}"), triggered(who, &["/bin/bash", "-l", "-c", "exit"])),
        Occasion::Terminal => {
            (format!("a new terminal of {whose}"), triggered(who, &["/bin/bash", "-i", "-c", "exit"]))
        }
        Occasion::Session => (format!("the session script {path}"), triggered(who, &["/bin/sh", path])),
        Occasion::Motd if is_executable(path) => (format!("the login script {path}"), triggered(RunAs::Root, &[path])),
        Occasion::Motd => return None,
        Occasion::Autostart => {
            let command = desktop_command(&read_untrusted(path))?;
            (format!("the autostart entry {path}"), triggered(who, &["/bin/sh", "-c", &command]))
        }
    })
}
