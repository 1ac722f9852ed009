//! Recognises the systemd units that the sample installs, and queries systemd for its timers and its state.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use vivarium_model::policy::RunAs;

use super::{ScheduledJob, is_executable};
use crate::accounts::Accounts;
use crate::launchers;

const RC_LOCAL: &str = "/etc/rc.local";
/// systemd fires a timer up to a minute late, unless it is told otherwise. The guest then looks idle at times while the
/// service is being started, so two more halts pass before the timer counts as missed.
const AFTER_MILLISECONDS: [u64; 5] = [50, 1100, 62_000, 63_000, 64_000];
/// Holds the time of a shutdown that was ordered for later.
const SCHEDULED_SHUTDOWN: &str = "/run/systemd/shutdown/scheduled";
/// A query times out, because the sample may have stopped the systemd instance that it goes to.
const QUERY_TIMEOUT: Duration = Duration::from_secs(20);

pub fn listens_at(socket: &str) -> bool {
    ["/systemd/private", "/dbus/system_bus_socket", "/bus"].iter().any(|end| socket.ends_with(end))
}

/// Returns the name of the service that a file defines, changes, enables or triggers.
pub fn unit_of(path: &str) -> Option<String> {
    if path == RC_LOCAL {
        return Some("rc-local.service".into());
    }
    let (folder, name) = path.rsplit_once('/')?;
    if folder == "/etc/init.d" {
        return Some(format!("{}.service", name.trim_end_matches(".sh")));
    }
    if is_runlevel(folder) {
        return Some(format!("{}.service", name.get(3..)?.trim_end_matches(".sh")));
    }
    (path.contains("/systemd/system/") || path.contains("/systemd/user/")).then_some(())?;
    let unit = folder.strip_suffix(".d").map_or(Some(name), |folder| folder.rsplit('/').next())?;
    let (stem, kind) = unit.rsplit_once('.')?;
    ["service", "timer", "path", "socket"].contains(&kind).then(|| format!("{stem}.service"))
}

fn is_runlevel(folder: &str) -> bool {
    folder.starts_with("/etc/rc") && folder.ends_with(".d")
}

/// Returns whether a reboot would run this file. A unit file alone starts nothing: it takes a link that enables the
/// unit, or a change to a unit that is already enabled.
pub fn starts_at_boot(path: &str, followed: &BTreeSet<String>) -> bool {
    let (Some(unit), Some((folder, name))) = (unit_of(path), path.rsplit_once('/')) else { return false };
    let is_enabling = folder.ends_with(".wants") || folder.ends_with(".requires") || is_runlevel(folder);
    let is_enabled = ["/etc", "/lib"]
        .iter()
        .any(|top| Path::new(&format!("{top}/systemd/system/multi-user.target.wants/{unit}")).exists());
    match path {
        RC_LOCAL => is_executable(path),
        // A timer that was started has fired without a boot.
        _ if followed.contains(&timer_name(name)) => false,
        _ => (is_enabling || is_enabled) && Path::new(path).exists(),
    }
}

fn timer_name(unit: &str) -> String {
    format!("the timer {unit}")
}

pub(super) struct Answer {
    pub timers: Vec<(String, ScheduledJob)>,
    pub is_shutting_down: bool,
    pub has_list: bool,
}

/// The running `systemctl` queries. The monitor polls them, because it must keep watching the sample.
pub(super) struct Query {
    children: Vec<Child>,
    started: Duration,
}

impl Query {
    pub fn start(accounts: &Accounts, real_time: Duration) -> Self {
        let ask = |(who, question): (RunAs, &str)| {
            let account = accounts.get(who).ok()?;
            let mut command = launchers::command("/bin/systemctl", account, Path::new("/"));
            command.args(question.split(' ')).uid(account.uid).gid(account.gid);
            command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
        };
        let questions = [
            (RunAs::Root, "is-system-running"),
            (RunAs::Root, "list-timers --output=json"),
            (RunAs::User, "--user list-timers --output=json"),
        ];
        Self { children: questions.into_iter().filter_map(ask).collect(), started: real_time }
    }

    pub fn answer(&mut self, real_time: Duration) -> Option<Answer> {
        let is_done = self.children.iter_mut().all(|child| !matches!(child.try_wait(), Ok(None)));
        (is_done || real_time > self.started + QUERY_TIMEOUT).then_some(())?;
        let replies: Vec<_> = self.children.iter_mut().filter_map(output).collect();
        let lists: Vec<_> = replies.iter().filter_map(|text| serde_json::from_str::<Vec<Value>>(text).ok()).collect();
        let (has_list, listed) =
            (replies.get(1).is_some_and(|text| text.starts_with('[')), lists.into_iter().flatten());
        let timer = |timer: Value| Some((timer_name(timer["unit"].as_str()?), timer["next"].as_u64()?));
        let shutdown = super::read_untrusted(SCHEDULED_SHUTDOWN);
        let shutdown = shutdown.lines().find_map(|line| line.strip_prefix("USEC=")?.parse().ok());
        let all = listed.filter_map(timer).chain(shutdown.map(|time| ("the scheduled shutdown".into(), time)));
        Some(Answer {
            timers: all.filter(|(_, time)| *time > 0).map(|(name, time)| (name, scheduled_job(time))).collect(),
            has_list,
            is_shutting_down: replies.iter().any(|text| text.trim() == "stopping") || !is_system_up(),
        })
    }
}

/// Late in a shutdown systemd becomes another program, which answers no questions.
fn is_system_up() -> bool {
    std::fs::read_to_string("/proc/1/comm").is_ok_and(|name| name.trim() == "systemd")
}

fn output(child: &mut Child) -> Option<String> {
    child.kill().and_then(|()| child.wait()).ok()?;
    let mut text = String::new();
    child.stdout.take()?.read_to_string(&mut text).ok().map(|_| text)
}

fn scheduled_job(unix_time_us: u64) -> ScheduledJob {
    let due = SystemTime::UNIX_EPOCH + Duration::from_micros(unix_time_us);
    ScheduledJob {
        due,
        halts: AFTER_MILLISECONDS.map(|after| due + Duration::from_millis(after)).into(),
        triggered: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_planting_a_service_names_it() {
        for path in [
            "/etc/systemd/system/sync.service",
            "/usr/lib/systemd/system/sync.timer",
            "/etc/systemd/system/sync.service.d/override.conf",
            "/home/alex/.config/systemd/user/default.target.wants/sync.service",
            "/etc/init.d/sync",
            "/etc/rc3.d/S01sync",
        ] {
            assert_eq!(unit_of(path).as_deref(), Some("sync.service"), "{path}");
        }
        assert_eq!(["/tmp/sync.service", "/etc/systemd/system/notes.txt"].map(unit_of), [None, None]);
    }
}
