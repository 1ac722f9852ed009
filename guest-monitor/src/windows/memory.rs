//! Translates Windows memory and thread calls into events for executable memory and process injection.

use vivarium_model::event::{Activity, InjectionAction};

use super::call::RecordedCall;
use super::{Interpreted, Tracer};

const OWN_PROCESS: u64 = 0xffff_ffff;
const EXECUTE: u64 = 0xf0;
const WRITE_AND_EXECUTE: u64 = 0x40;
/// `PAGE_EXECUTE_WRITECOPY`, the protection that the loader gives to an image's sections.
const AS_LOADED: u64 = 0x80;
/// `MEM_COMMIT | MEM_RESERVE`. The compiler of .NET does the two apart.
const COMMIT_AND_RESERVE: u64 = 0x3000;

/// The process behind a handle.
#[derive(Clone)]
pub struct Target {
    /// The Linux pid, or 0 until Wine's server has been seen to attach to the process.
    pub pid: u32,
    pub name: String,
}

impl Tracer {
    pub(super) fn use_memory(&mut self, call: &RecordedCall) -> Option<Interpreted> {
        let handle = call.number(if call.number("process") == 0 { "thread" } else { "process" });
        let (attached, key) = (self.attached.remove(&call.caller), (call.caller, handle));
        if let Some(attached) = attached.filter(|_| self.targets.get(&key).is_some_and(|known| known.pid == 0)) {
            self.targets.insert(key, attached);
        }
        let target =
            self.targets.get(&key).filter(|target| handle != OWN_PROCESS && target.pid != call.caller).cloned();
        if call.api == "NtCreateThreadEx" && call.status == 0 {
            match &target {
                Some(target) => self.targets.insert((call.caller, call.number("thread")), target.clone()),
                None => self.targets.remove(&(call.caller, call.number("thread"))),
            };
        }
        let Some(Target { pid, name }) = target else { return self.use_own_memory(call) };
        let action = match call.api {
            "NtWriteVirtualMemory" => Some(InjectionAction::Write),
            "NtMapViewOfSection" => Some(InjectionAction::Map),
            "NtCreateThreadEx" => Some(InjectionAction::Thread),
            "NtQueueApcThread" | "NtSetContextThread" => Some(InjectionAction::Redirect),
            _ => None,
        };
        let foreign = !self.processes.reported.contains_key(&pid);
        if foreign && action.is_some() && call.status == 0 && pid != 0 {
            self.injected.insert(pid, name.clone());
        }
        let shown = call.shown(&[("process", &name)]);
        let injection = action.map(|action| Activity::Injection { action, target: pid, target_name: name, foreign });
        Some((shown, injection.into_iter().collect()))
    }

    fn use_own_memory(&mut self, call: &RecordedCall) -> Option<Interpreted> {
        let (address, protection, made_later) =
            (call.number("address"), call.number("protection"), call.api == "NtProtectVirtualMemory");
        if call.api == "NtCreateThreadEx" {
            return (!call.is_served).then(|| (call.shown(&[("process", "its own")]), Vec::new()));
        }
        // The loader makes a code page writable to fill in imports, and then restores it. That is not new code.
        let is_restoring = made_later && self.opened_code.remove(&(call.caller, address));
        if made_later && call.number("before") & EXECUTE != 0 && protection & EXECUTE == 0 {
            self.opened_code.insert((call.caller, address));
        }
        let is_compiled = call.is_served
            && if made_later { protection != WRITE_AND_EXECUTE } else { call.number("type") != COMMIT_AND_RESERVE };
        let is_new_code =
            protection & EXECUTE & !AS_LOADED != 0 && !is_restoring && !is_compiled && call.api != "NtMapViewOfSection";
        let (size, writable) = (call.number("size"), protection & WRITE_AND_EXECUTE != 0);
        let activity = Activity::ExecutableMemory { address, size, writable, made_later };
        is_new_code.then(|| (call.shown(&[("process", "its own")]), vec![activity]))
    }
}
