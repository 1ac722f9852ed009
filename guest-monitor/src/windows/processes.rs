//! Ties Windows processes to the Linux ones that hold them. Wine forks twice, runs its loader in the grandchild,
//! and keeps that suspended until the creating call has returned with the true image and command line.

use std::collections::{HashMap, HashSet};

use vivarium_model::event::{Activity, Event, Exec};

use super::call::{MAX_PARAMETER_BYTES, RecordedCall};
use super::{LOADERS, housekeeping, names};

#[derive(Default)]
pub struct Processes {
    /// The running Windows processes that are reported, with their images.
    pub reported: HashMap<u32, String>,
    /// Linux programs that the sample has started. Their events stay as they are.
    pub native: HashSet<u32>,
    /// The processes that the monitor has started, and whose exec has not been seen yet.
    launched: HashSet<u32>,
    /// For each fork, the thread and the process that began the chain.
    origins: HashMap<u32, (u32, u32)>,
    /// Loaders whose creating call has not returned.
    pending: Vec<(u32, Exec)>,
    /// Maps each of Wine's helper processes to the process that caused it to start.
    requesters: HashMap<u32, u32>,
    /// The files that the sample has written, in lower case. Such a file never counts as one of Wine's programs.
    pub written: HashSet<String>,
    /// The full Windows exit codes, of which Linux keeps only eight bits.
    pub exit_codes: HashMap<u32, i32>,
}

impl Processes {
    pub fn expect(&mut self, pid: u32) {
        self.launched.insert(pid);
    }

    pub fn any_alive(&self) -> bool {
        !self.reported.is_empty() || !self.native.is_empty() || !self.launched.is_empty()
    }

    /// Handles a fork, exec or exit by thread `tid`, and returns the event to report, if any.
    pub fn follow(&mut self, mut event: Event, tid: u32) -> Option<Event> {
        let pid = event.pid;
        match &mut event.activity {
            Activity::Fork { parent } if self.native.contains(parent) => drop(self.native.insert(pid)),
            Activity::Fork { parent } => {
                self.origins.insert(pid, self.origins.get(parent).copied().unwrap_or((tid, *parent)));
                return None;
            }
            Activity::Exec(exec) if !LOADERS.contains(&exec.image.as_str()) => {
                exec.parent = self.origins.remove(&pid).map_or(exec.parent, |(_, parent)| parent);
                self.native.insert(pid);
            }
            Activity::Exec(exec) if self.launched.remove(&pid) || self.native.remove(&pid) => {
                let words = exec.arguments.get(1..).unwrap_or_default();
                exec.image = words.first().map(|image| names::path(image).unwrap_or(image.clone())).unwrap_or_default();
                exec.directory = names::path_on_drive(exec.directory.as_bytes()).unwrap_or_default();
                exec.arguments = vec![names::command_line(words)];
                self.reported.insert(pid, exec.image.clone());
            }
            Activity::Exec(exec) => {
                self.pending.retain(|(known, _)| *known != pid);
                self.pending.extend((!self.reported.contains_key(&pid)).then(|| (pid, exec.clone())));
                return None;
            }
            Activity::Exit(exit) => {
                self.origins.remove(&pid);
                self.requesters.remove(&pid);
                self.launched.remove(&pid);
                self.pending.retain(|(known, _)| *known != pid);
                exit.code = self.exit_codes.remove(&pid).or(exit.code);
                (self.reported.remove(&pid).is_some() || self.native.remove(&pid)).then_some(())?;
            }
            _ => {}
        }
        Some(event)
    }

    /// Handles `NtCreateUserProcess`. Returns the new pid and, unless it is one of Wine's helpers, the exec to report.
    /// `client` is the process to which the call is attributed.
    pub fn create(&mut self, call: &RecordedCall, client: u32) -> Option<(u32, Option<Exec>)> {
        let origin = |pid: &u32| self.origins.get(pid).map(|(tid, _)| *tid);
        // A service's forks are not recorded.
        let place = |wanted| self.pending.iter().position(|(pid, _)| origin(pid) == wanted);
        let (pid, loader) = self.pending.remove(place(Some(call.tid)).or_else(|| place(None))?);
        self.origins.remove(&pid);
        let (image, parent) = (call.text("image"), self.requesters.get(&client).copied().unwrap_or(client));
        let (image, mut command_line) = (names::path(&image).unwrap_or(image), call.text("command_line"));
        if call.bytes("command_line").len() == MAX_PARAMETER_BYTES {
            command_line = names::command_line(loader.arguments.get(1..).unwrap_or_default());
        }
        if housekeeping::is_program(&image, &command_line) && !self.written.contains(&image.to_lowercase()) {
            self.requesters.insert(pid, parent);
            return Some((pid, None));
        }
        self.reported.insert(pid, image.clone());
        let directory = names::path(&call.text("directory")).unwrap_or_default();
        let (arguments, user) = (vec![command_line], loader.user);
        Some((
            pid,
            Some(Exec { parent, image, arguments, user, directory, input_is_socket: false, input_is_pipe: false }),
        ))
    }
}
