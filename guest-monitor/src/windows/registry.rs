//! Translates Windows registry calls into events, including the installation of services.

use vivarium_model::event::{Activity, RegistryAction, RegistryActivity};

use super::call::{RecordedCall, from_wide, hexadecimal, word_at};
use super::{Interpreted, Tracer, housekeeping, names};

const SERVICES: &str = r"HKLM\System\CurrentControlSet\Services";
const OUTCOME_CREATED: u64 = 1;
const CLASS_PARTIAL: u64 = 2;
/// The statuses for a buffer that is too small. The caller retries with a larger one, so these calls are not reported.
const TOO_SMALL: [u32; 2] = [0x8000_0005, 0xc000_0023];

impl Tracer {
    pub(super) fn open_key(&mut self, call: &RecordedCall) -> Option<Interpreted> {
        let name = call.text("key");
        let key = match self.name_of(call, "key") {
            Some(root) => names::key(&format!("{root}\\{name}")),
            // The service manager opened its key before the run began.
            None if call.number("key") != 0 && self.service_manager == Some(call.caller) => {
                format!("{SERVICES}\\{name}")
            }
            None => names::key(&name),
        };
        self.name_handle(call, "handle", Some(key.clone()));
        let action = match call.error() {
            None if call.number("outcome") == OUTCOME_CREATED => RegistryAction::CreateKey,
            // Windows's own code tries the whole path first, and then makes what is missing step by step.
            Some(_) if call.api != "NtCreateKey" => RegistryAction::Open,
            _ => return None,
        };
        let shown = call.shown(&[("key", &key)]);
        Some((shown, vec![activity(action, key, String::new(), String::new(), None)?]))
    }

    pub(super) fn use_key(&mut self, call: &RecordedCall) -> Option<Interpreted> {
        let (key, value, information) = (self.name_of(call, "handle")?, call.text("value"), call.bytes("information"));
        let (action, data) = match call.api {
            "NtQueryValueKey" if TOO_SMALL.contains(&call.status) => return None,
            "NtQueryValueKey" if call.status != 0 || call.number("class") != CLASS_PARTIAL => {
                (RegistryAction::Read, String::new())
            }
            "NtQueryValueKey" => {
                let rest = information.get(12..).unwrap_or_default();
                (
                    RegistryAction::Read,
                    data(word_at(information, 4), &rest[..rest.len().min(word_at(information, 8) as usize)]),
                )
            }
            "NtSetValueKey" => (RegistryAction::Write, data(call.number("type") as u32, call.bytes("data"))),
            "NtDeleteValueKey" => (RegistryAction::DeleteValue, String::new()),
            _ => (RegistryAction::DeleteKey, String::new()),
        };
        let kind = match action {
            RegistryAction::Write => Some(call.number("type") as u32),
            _ => (!data.is_empty()).then(|| word_at(information, 4)),
        };
        let shown = call.shown(&[("handle", &key), ("information", &data), ("data", &data)]);
        let service = names::below(&key, SERVICES)
            .filter(|_| action == RegistryAction::Write && value.eq_ignore_ascii_case("ImagePath"))
            .map(|name| Activity::Service { name: name.trim_start_matches('\\').into(), command: data.clone() });
        Some((shown, [activity(action, key, value, data, kind)?].into_iter().chain(service).collect()))
    }
}

fn activity(action: RegistryAction, key: String, value: String, data: String, kind: Option<u32>) -> Option<Activity> {
    Some(RegistryActivity { action, key, value, data, kind })
        .filter(|entry| !housekeeping::is_registry(entry))
        .map(Activity::Registry)
}

fn data(kind: u32, bytes: &[u8]) -> String {
    match (kind, bytes.len()) {
        (1 | 2 | 6, _) => from_wide(bytes),
        (7, _) => from_wide(bytes).replace("\\x00", "\n"),
        (4, 4) | (11, 8) => (u64::from(word_at(bytes, 4)) << 32 | u64::from(word_at(bytes, 0))).to_string(),
        _ => hexadecimal(bytes),
    }
}
