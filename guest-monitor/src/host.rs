//! Attributes the activity of host programs to the sample. A host program (Wine, Chromium or LibreOffice) is already
//! running in the guest and opens the sample; its routine activity is filtered out.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use vivarium_model::event::{Activity, Event, FileAction, Protocol};
use vivarium_model::launcher::{Launcher, Platform};
use vivarium_model::text::from_bytes;

use crate::record::{self, Record};
use crate::sensors::{Counter, HOST, Sensors};
use crate::services;
use crate::windows::{self, Tracer};

const FILE_KINDS: [u32; 3] = [record::OPEN, record::CHANGE, record::RESULT];
/// Chromium runs these for each tab.
const BROWSER_PROGRAMS: [&str; 2] = ["/usr/lib/chromium/chromium", "/usr/lib/chromium/chrome-sandbox"];
/// The paths that LibreOffice reads for any document, and those that it writes for itself.
const OFFICE_READS: [&str; 11] = [
    "/usr/",
    "/dev/",
    "/proc/",
    "/sys/",
    "/var/",
    "/run/",
    "/etc/fonts/",
    "/etc/libreoffice/",
    "/etc/ld.so",
    "/etc/cups/",
    "/etc/passwd",
];
const OFFICE_WRITES: [&str; 5] =
    ["/dev/null", "/.~lock.", "/.cache/fontconfig", "/.cache/dconf", "/.config/libreoffice/"];
/// A macro that is saved there runs with every document.
const OFFICE_MACROS: &str = "/user/basic/";

pub enum Host {
    None,
    Windows(Box<Tracer>),
    Browser,
    /// Holds the document's path. LibreOffice opens every document for writing, so that is not reported.
    Office(String),
    /// The program that drives the viewers. Only what it starts is recorded.
    Driver,
}

impl Host {
    /// Registers the launcher's host processes with the probes. Also returns the pid of the oldest, if there are any.
    pub fn register(launcher: Launcher, driver: Option<u32>, sensors: &mut Sensors) -> Result<(Self, Option<u32>)> {
        let (mut host, folder, kinds) = match launcher {
            _ if launcher.platform() == Platform::Windows => {
                let kinds = [&FILE_KINDS[..], &[record::SOCKET, record::TRACE, record::CALL, record::SCRIPT]].concat();
                (Self::Windows(Box::default()), "/usr/lib/wine", kinds)
            }
            Launcher::Link | Launcher::Page => (Self::Browser, "/usr/lib/chromium", vec![record::SOCKET]),
            Launcher::Document => {
                (Self::Office(String::new()), "/usr/lib/libreoffice", [&FILE_KINDS[..], &[record::SOCKET]].concat())
            }
            Launcher::Pdf => (Self::Driver, "", Vec::new()),
            _ => return Ok((Self::None, None)),
        };
        let pids = if folder.is_empty() { Vec::from_iter(driver) } else { processes_from(folder) };
        for pid in &pids {
            sensors.processes.insert(pid, u64::from(HOST), 0)?;
        }
        match &mut host {
            Self::Windows(tracer) => {
                tracer.service_manager = pids.iter().copied().find(|pid| is_named(*pid, "services.exe"))
            }
            Self::Browser => {
                BROWSER_PROGRAMS.iter().try_for_each(|program| services::mark(sensors, Path::new(program), HOST))?
            }
            _ => {}
        }
        let is_main = |pid: &u32| !matches!(host, Self::Office(_)) || is_named(*pid, "soffice.bin");
        let oldest = pids.iter().copied().filter(is_main).min();
        let needed = launcher.runtime().unwrap_or("Wine");
        let client = oldest.with_context(|| format!("{needed} does not run in this guest; leave out --template"))?;
        sensors.set(Counter::Client, client.into())?;
        sensors.set(Counter::HostKinds, kinds.iter().map(|kind| 1 << kind).sum())?;
        Ok((host, oldest))
    }

    /// Returns the function that maps a written file's path to its name in the evidence, or to None if it is not
    /// collected.
    pub fn written_path(&self) -> fn(&[u8]) -> Option<String> {
        match self {
            Self::Windows(_) => windows::written_path,
            Self::Office(_) => |path| Some(from_bytes(path)).filter(|path| !is_office_file(path, FileAction::Write)),
            _ => |path| Some(from_bytes(path)),
        }
    }

    /// Returns the event as it should be reported, or None if it is the host program's routine activity.
    pub fn filter_event(&mut self, event: Event, record: &Record) -> Option<Event> {
        match (self, &event.activity) {
            (Self::Windows(tracer), _) => tracer.kernel_event(event, record),
            (_, _) if !record.is_from_host => Some(event),
            (Self::Office(document), Activity::File(file))
                if file.path == *document || is_office_file(&file.path, file.action) =>
            {
                None
            }
            (_, Activity::Socket(socket)) if socket.protocol == Protocol::Local => None,
            _ => Some(event),
        }
    }

    /// Returns whether only Wine's own processes remain. They may outlive those of the sample.
    pub fn only_wine_remains(&self) -> bool {
        matches!(self, Self::Windows(tracer) if !tracer.processes.any_alive())
    }
}

fn is_office_file(path: &str, action: FileAction) -> bool {
    let is_scratch = path
        .strip_prefix("/tmp/lu")
        .is_some_and(|rest| rest.split('/').next().is_some_and(|name| name.ends_with(".tmp")));
    let is_own = is_scratch || OFFICE_WRITES.iter().any(|part| path.contains(part));
    let is_read = action.is_reading() && (is_own || OFFICE_READS.iter().any(|start| path.starts_with(start)));
    is_read || (is_own && !path.contains(OFFICE_MACROS))
}

fn processes_from(folder: &str) -> Vec<u32> {
    let pids = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|pid| fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|program| program.starts_with(folder)))
        .collect()
}

fn is_named(pid: u32, name: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|own| own.trim_end() == name)
}
