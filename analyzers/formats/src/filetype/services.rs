//! Recognises crontabs and systemd units, which look like configuration but contain commands.

use std::sync::LazyLock;

use regex::Regex;
use vivarium_model::launcher::Launcher;

use super::{FileType, Treatment};

static JOB: LazyLock<Regex> = LazyLock::new(|| {
    let numbers = r"[*0-9][*0-9,/~-]*[ \t]+";
    let names = r"([*0-9][*0-9,/~-]*|[A-Za-z]{3}([,-][A-Za-z]{3})*)[ \t]+";
    let special = r"@(reboot|yearly|annually|monthly|weekly|daily|midnight|hourly)[ \t]+";
    Regex::new(&format!(r"^(({numbers}){{3}}({names}){{2}}|{special})[A-Za-z/.(\[~$]")).expect("it is valid")
});

pub fn identify(text: &str) -> Option<FileType> {
    let lines =
        || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    let first = lines().next()?;
    if ["[Unit]", "[Service]", "[Install]"].contains(&first) && lines().any(|line| line.starts_with("Exec")) {
        return Some(FileType::new("unit", "systemd unit", Treatment::Run(Launcher::Unit)));
    }
    let is_setting = |line: &&str| {
        line.split_once('=')
            .is_some_and(|(name, _)| name.trim_end().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    };
    // Requiring `*` or `@` keeps a table of numbers from passing for a crontab.
    let is_job = |line: &str| {
        line.starts_with(|first: char| first.is_ascii_digit() || "*@".contains(first))
            && line.contains(['*', '@'])
            && JOB.is_match(line)
    };
    let mut others = lines().filter(|line| !is_setting(line)).peekable();
    (others.peek().is_some() && others.all(is_job))
        .then(|| FileType::new("crontab", "crontab", Treatment::Run(Launcher::Crontab)))
}
