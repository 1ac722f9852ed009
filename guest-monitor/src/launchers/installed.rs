//! Launches crontabs, systemd units and desktop entries. They are run without an installation that the probes could
//! see, since that would make every one of them look like persistence.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use vivarium_model::policy::RunAs;
use vivarium_model::text::shorten;

use super::script;
use crate::launchers::triggered::{TriggeredCommand, desktop_command};

const UNIT: &str = "submitted.service";

fn text_of(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&script::normalise(path)?).into())
}

/// Returns a command for each job, so that each runs once, in the crontab's order.
pub fn crontab(path: &Path, who: RunAs) -> Result<VecDeque<(String, TriggeredCommand)>> {
    let accounts = fs::read_to_string("/etc/passwd")?;
    Ok(jobs(&text_of(path)?, who, |name| accounts.lines().any(|line| line.split(':').next() == Some(name))))
}

fn jobs(table: &str, who: RunAs, is_account: impl Fn(&str) -> bool) -> VecDeque<(String, TriggeredCommand)> {
    let (mut environment, mut jobs) = (vec![("SHELL".to_owned(), "/bin/sh".to_owned())], VecDeque::new());
    for line in table.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
        if !line.starts_with(|first: char| first.is_ascii_digit() || "*@".contains(first)) {
            let setting =
                line.split_once('=').map(|(name, value)| (name.trim(), value.trim().trim_matches(['"', '\''])));
            environment.extend(setting.map(|(name, value)| (name.into(), value.into())));
            continue;
        }
        let command = (0..if line.starts_with('@') { 1 } else { 5 }).fold(line, |rest, _| first_word(rest).1);
        // In a system crontab, a user name follows the schedule.
        let (who, command) = match first_word(command) {
            ("root", rest) if !rest.is_empty() => (RunAs::Root, rest),
            (name, rest) if !rest.is_empty() && !rest.starts_with('-') && is_account(name) => (who, rest),
            _ => (who, command),
        };
        let shell = environment.iter().rfind(|(name, _)| name == "SHELL").map_or("", |(_, shell)| shell);
        let triggered = TriggeredCommand {
            environment: environment.clone(),
            ..TriggeredCommand::new(who, &[shell, "-c", &command.replace(r"\%", "%")])
        };
        jobs.push_back((format!("the job `{}`", shorten(line, 200)), triggered));
    }
    jobs
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Returns a command that has systemd itself start the unit, so that all of the unit's settings apply.
pub fn unit(path: &Path) -> Result<Vec<OsString>> {
    fs::write(Path::new("/run/systemd/system").join(UNIT), text_of(path)?)?;
    // Statuses from 200 on are systemd's own. The target keeps the unit's state from being forgotten once it has ended.
    fs::write("/run/systemd/system/submitted.target", format!("[Unit]\nAfter={UNIT}\n"))?;
    let script = format!(
        "systemctl start submitted.target; systemctl --wait start {UNIT}; \
         case $(systemctl show --value --property=ExecMainPID,ExecMainStatus {UNIT} | tr '\\n' ' ') in \
         '0 '* | *' '2[0-4]?' ') echo 'systemd did not start the program of the unit' >&2;; esac; \
         exit $(systemctl show --value --property=ExecMainStatus {UNIT})"
    );
    Ok(["/bin/sh", "-c", &script].map(OsString::from).into())
}

pub fn desktop_entry(path: &Path) -> Result<Vec<OsString>> {
    let command = desktop_command(&text_of(path)?).context("it has no Exec line")?;
    Ok(["/bin/sh", "-c", &command].map(OsString::from).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_gives_its_commands_with_their_users_and_settings() {
        let table = "# m h\nSHELL=/bin/bash\n*/5 *\t* * * root date +\\%s\n\n@reboot www-data id\n0 0 * * * sync\n";
        let found: Vec<_> = jobs(table, RunAs::User, |name| ["www-data", "sync"].contains(&name))
            .iter()
            .map(|(_, triggered)| (triggered.who, triggered.shown().join(" ")))
            .collect();
        let expected = [(RunAs::Root, "date +%s"), (RunAs::User, "id"), (RunAs::User, "sync")];
        assert_eq!(found, expected.map(|(who, command)| (who, format!("/bin/bash -c {command}"))));
    }
}
