//! Translates the probes' records of Wine into Windows events.

pub mod apis;
mod call;
mod files;
mod housekeeping;
mod memory;
pub mod names;
mod processes;
mod registry;
mod scripts;

use std::collections::{HashMap, HashSet};

use vivarium_model::event::{Activity, Call, Event, Exec, Protocol, RegistryActivity};

use self::call::RecordedCall;
use self::memory::Target;
use self::processes::Processes;
use crate::record::Record;

/// Wine's loaders for 64-bit and for 32-bit programs.
pub const LOADERS: [&str; 2] = ["/usr/lib/wine/wine64", "/usr/lib/wine/wine"];
/// The paths that a Wine process writes for its own purposes.
const OWN_PLACES: [&str; 5] = ["/.wine", "/wine/server-", "/.cache/", "/dev/", "/proc/"];

/// A call as it is reported, and the activities that it caused.
type Interpreted = (Call, Vec<Activity>);

#[derive(Default)]
pub struct Tracer {
    pub processes: Processes,
    pub service_manager: Option<u32>,
    /// Whether the sample has connected to the X server since the host was last told.
    pub uses_display: bool,
    /// The path or key behind each handle, keyed by process and handle. A closed handle stays until its number is
    /// reused.
    names: HashMap<(u32, u64), String>,
    targets: HashMap<(u32, u64), Target>,
    /// What Wine's server last attached to, for each process that it worked for.
    attached: HashMap<u32, Target>,
    /// The system processes that the sample has injected into. From their next call on, they count as the sample's.
    injected: HashMap<u32, String>,
    adopted: HashSet<u32>,
    opened_code: HashSet<(u32, u64)>,
    /// The scheduled tasks whose commands the script host has reported, in lower case.
    tasks: HashSet<String>,
    gaps: usize,
}

/// Returns the reported path of a written file, or None if Wine wrote the file for itself.
pub fn written_path(path: &[u8]) -> Option<String> {
    let own = || Some(vivarium_model::text::from_bytes(path)).filter(|path| !is_own_place(path));
    names::path_on_drive(path).or_else(own).filter(|path| !housekeeping::is_file(path, false, false))
}

fn is_own_place(path: &str) -> bool {
    OWN_PLACES.iter().any(|place| path.contains(place))
}

impl Tracer {
    /// Filters an event from the Linux probes. Only network activity and activity that bypasses Wine pass unchanged.
    pub fn kernel_event(&mut self, event: Event, record: &Record) -> Option<Event> {
        let is_reported = self.processes.reported.contains_key(&event.pid);
        match &event.activity {
            Activity::Fork { .. } | Activity::Exec(_) | Activity::Exit(_) => {
                return self.processes.follow(event, record.tid);
            }
            Activity::Trace { target, target_name, .. } if record.is_from_host => {
                let name = self.processes.reported.get(target).unwrap_or(target_name).clone();
                self.attached.insert(event.pid, Target { pid: *target, name });
                false
            }
            _ if self.processes.native.contains(&event.pid) && !record.is_from_host => true,
            Activity::Socket(socket) if socket.protocol == Protocol::Local => {
                self.uses_display |= is_reported && socket.path.as_ref().is_some_and(|path| path.contains(".X11-unix"));
                false
            }
            Activity::File(file) => !record.is_from_host && !file.action.is_reading() && !is_own_place(&file.path),
            _ => true,
        }
        .then_some(event)
    }

    pub fn call(&mut self, record: &Record, time_us: u64, events: &mut Vec<Event>) {
        let Some(call) = RecordedCall::parse(record) else {
            return events.push(Event { time_us, pid: 0, error: None, activity: Activity::Lost { count: 1 } });
        };
        let mut emit = |pid, error, activity| events.push(Event { time_us, pid, error, activity });
        let mut child = None;
        let seen = match call.api {
            "NtCreateUserProcess" => self.create_process(&call, record.pid, &mut child),
            _ => self.interpret(&call),
        };
        if let Some(image) =
            self.injected.get(&call.caller).filter(|_| seen.is_some() && self.adopted.insert(call.caller))
        {
            let (image, arguments, (user, directory, input_is_socket, input_is_pipe)) =
                (image.clone(), vec![image.clone()], Default::default());
            emit(
                call.caller,
                None,
                Activity::Exec(Exec {
                    parent: record.pid,
                    image,
                    arguments,
                    user,
                    directory,
                    input_is_socket,
                    input_is_pipe,
                }),
            );
        }
        let is_sample = self.processes.reported.contains_key(&call.caller) || self.adopted.contains(&call.caller);
        if let Some((shown, activities)) = seen {
            for activity in &activities {
                if let Activity::File(file) = activity
                    && !file.action.is_reading()
                {
                    self.processes.written.insert(file.path.to_lowercase());
                }
            }
            let pid = if is_sample { call.caller } else { record.pid };
            // After a client has gone, the server reads its settings for the next one.
            let is_served =
                call.is_served && (self.processes.reported.contains_key(&pid) || activities.iter().any(is_change));
            let is_sample = is_sample || is_served;
            if is_sample {
                emit(pid, call.error(), Activity::Call(shown));
            }
            let reported = activities.into_iter().filter(|activity| {
                is_sample || (record.is_from_host && call.status == 0 && is_done_on_request(activity))
            });
            reported.for_each(|activity| emit(pid, call.error(), activity));
        }
        if let Some((pid, exec)) = child {
            emit(pid, None, Activity::Exec(exec));
        }
    }

    fn interpret(&mut self, call: &RecordedCall) -> Option<Interpreted> {
        let plain = || Some((call.shown(&[]), Vec::new()));
        match call.api {
            "NtCreateFile" | "NtDeleteFile" => self.open_file(call),
            "NtSetInformationFile" => self.change_file(call),
            "NtCreateKey" | "NtOpenKeyEx" => self.open_key(call),
            "NtQueryValueKey" | "NtSetValueKey" | "NtDeleteValueKey" | "NtDeleteKey" => self.use_key(call),
            "NtCreateMutant" | "NtOpenMutant" => {
                let name = Some(call.text("name")).filter(|name| !housekeeping::is_mutex(name))?;
                Some((call.shown(&[]), vec![Activity::Mutex { name, created: call.api == "NtCreateMutant" }]))
            }
            "NtOpenProcess" | "NtOpenThread" => {
                // A handle to one of the caller's own threads looks like any other, so only a process handle gives a
                // target.
                let key = (call.caller, call.number("process") | call.number("thread"));
                match (call.api, call.status) {
                    ("NtOpenProcess", 0) => {
                        self.targets.insert(key, Target { pid: 0, name: format!("process {}", call.number("id")) })
                    }
                    (_, 0) => self.targets.remove(&key),
                    _ => None,
                };
                plain()
            }
            "NtDuplicateObject" => {
                let (old, new) = ((call.caller, call.number("handle")), (call.caller, call.number("copy")));
                self.name_handle(call, "copy", self.names.get(&old).cloned());
                match self.targets.get(&old).cloned() {
                    Some(target) => self.targets.insert(new, target),
                    None => self.targets.remove(&new),
                };
                None
            }
            "NtTerminateProcess" if call.number("process") == 0 => {
                self.processes.exit_codes.insert(call.caller, call.number("code") as i32);
                None
            }
            "NtLoadDriver" => {
                Some((call.shown(&[]), vec![Activity::KernelModule { name: names::key(&call.text("key")) }]))
            }
            "NtTerminateProcess" | "NtUserSetWindowsHookEx" => plain(),
            _ => self.use_memory(call),
        }
    }

    fn create_process(
        &mut self,
        call: &RecordedCall,
        client: u32,
        child: &mut Option<(u32, Exec)>,
    ) -> Option<Interpreted> {
        if call.error().is_none() {
            let (pid, exec) = self.processes.create(call, client)?;
            let target =
                Target { pid, name: exec.as_ref().map_or_else(|| call.text("image"), |exec| exec.image.clone()) };
            self.targets
                .extend(["process", "thread"].map(|handle| ((call.caller, call.number(handle)), target.clone())));
            *child = Some((pid, exec?));
        }
        Some((call.shown(&[]), Vec::new()))
    }

    /// Returns the path or key behind the handle in this argument.
    fn name_of(&self, call: &RecordedCall, argument: &str) -> Option<String> {
        self.names.get(&(call.caller, call.number(argument))).cloned()
    }

    fn name_handle(&mut self, call: &RecordedCall, argument: &str, name: Option<String>) {
        let key = (call.caller, call.number(argument));
        match name {
            _ if call.error().is_some() || key.1 == 0 => None,
            Some(name) => self.names.insert(key, name),
            None => self.names.remove(&key),
        };
    }
}

fn is_change(activity: &Activity) -> bool {
    match activity {
        Activity::File(file) => !file.action.is_reading(),
        Activity::Registry(entry) => !entry.action.is_reading(),
        _ => true,
    }
}

/// Returns whether a Windows service would do this only because a program asked it to.
fn is_done_on_request(activity: &Activity) -> bool {
    match activity {
        Activity::Registry(RegistryActivity { action, key, .. }) => !action.is_reading() && key.contains(r"\Services\"),
        other => matches!(other, Activity::Service { .. } | Activity::Task { .. }),
    }
}
