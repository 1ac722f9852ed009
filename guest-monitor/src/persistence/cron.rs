//! Works out when the cron jobs that the sample installed are due.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use chrono::{DateTime, Local};
use croner::Cron;
use vivarium_model::policy::RunAs;

use super::{ScheduledJob, is_executable, read_untrusted};
use crate::launchers::triggered::TriggeredCommand;

const TABLES: [&str; 3] = ["/etc/crontab", "/etc/cron.d/", "/var/spool/cron/crontabs/"];
/// The guest's crontab does not run these folders, since their stock scripts would pass for the sample's.
const FOLDERS: [(&str, &str); 4] = [
    ("/etc/cron.hourly/", "17 * * * *"),
    ("/etc/cron.daily/", "25 6 * * *"),
    ("/etc/cron.weekly/", "47 6 * * 7"),
    ("/etc/cron.monthly/", "52 6 1 * *"),
];
/// cron drops the jobs that a long time jump passes over, so the clocks stop this long before a job is due.
const BEFORE: Duration = Duration::from_secs(30);
/// The clocks also stop at these times after it: cron starts a job a second into the minute, or later if it is catching
/// up.
const AFTER_SECONDS: [u64; 3] = [2, 15, 65];

pub fn is_read_by_cron(path: &str) -> bool {
    is_table(path) || FOLDERS.iter().any(|(folder, _)| path.starts_with(folder))
}

fn is_table(path: &str) -> bool {
    TABLES.iter().any(|table| path.starts_with(table))
}

pub fn starts_at_boot(path: &str) -> bool {
    is_table(path) && read_untrusted(path).lines().any(|line| line.trim_start().starts_with("@reboot"))
}

pub(super) fn scheduled_jobs(written_files: &BTreeSet<String>) -> Vec<(String, ScheduledJob)> {
    let (now, mut found) = (Local::now(), Vec::new());
    for path in written_files {
        if let Some((_, schedule)) = FOLDERS.iter().find(|(folder, _)| path.starts_with(folder) && is_executable(path))
        {
            let triggered = Some(TriggeredCommand::new(RunAs::Root, &[path]));
            let scheduled_job = |due| ScheduledJob { due, halts: [due].into(), triggered };
            found.extend(next_time(schedule, &now).map(|due| (format!("the cron job {path}"), scheduled_job(due))));
        } else if is_table(path) {
            for line in read_untrusted(path).lines().map(str::trim) {
                let Some(due) = next_time(line, &now) else { continue };
                let halts =
                    [due - BEFORE].into_iter().chain(AFTER_SECONDS.map(|after| due + Duration::from_secs(after)));
                found.push((
                    format!("the cron job `{line}`"),
                    ScheduledJob { due, halts: halts.collect(), triggered: None },
                ));
            }
        }
    }
    found
}

fn next_time(line: &str, now: &DateTime<Local>) -> Option<SystemTime> {
    let fields = if line.starts_with('@') { 1 } else { 5 };
    let schedule = line.split_whitespace().take(fields).collect::<Vec<_>>().join(" ").replace("@midnight", "@daily");
    Some(schedule.parse::<Cron>().ok()?.find_next_occurrence(now, false).ok()?.into())
}

#[cfg(test)]
mod tests {
    use chrono::TimeZone;

    use super::*;

    #[test]
    fn only_jobs_with_a_schedule_have_a_time() {
        let now = Local.with_ymd_and_hms(2030, 1, 1, 10, 2, 30).unwrap();
        let wait = |line| next_time(line, &now).map(|due| due.duration_since(now.into()).unwrap().as_secs());
        assert_eq!(wait("*/5 * * * * root /tmp/job"), Some(150));
        assert_eq!(wait("@hourly /tmp/job"), Some(3450));
        assert_eq!(wait("0 11 * jan tue /tmp/job"), Some(3450));
        assert_eq!(["@reboot /tmp/job", "# 1 2 3 4 5", "PATH=/bin", "", "0 0 31 2 * never"].map(wait), [None; 5]);
    }
}
