//! Handles the messages that only the Windows script host and PowerShell send. `vm-templates/windows/programs/report.h`
//! gives the text of each.

use anyhow::Result;
use vivarium_model::event::{Activity, Call};
use vivarium_model::protocol::FromGuest;
use vivarium_model::report::GapCode;
use vivarium_model::text::{from_bytes, shorten};

use super::Tracer;
use crate::channel::Channel;
use crate::traces::Message;

const GAP: u64 = 6;
const CALL: u64 = 7;
const ASSEMBLY: u64 = 8;
const TASK: u64 = 9;
/// One gap already keeps a run from being clean, and the first ones are the causes of the rest.
const MAX_GAPS: usize = 10;
const MAX_NAME_CHARACTERS: usize = 200;
const MAX_GAP_CHARACTERS: usize = 500;

impl Tracer {
    /// Returns the activity that the message stands for, or else sends it on.
    pub fn script_message(&mut self, message: &Message, channel: &mut Channel) -> Result<Option<Activity>> {
        let mut parts = message.bytes.splitn(2, |byte| *byte == b'\n');
        let name = shorten(&from_bytes(parts.next().unwrap_or_default()), MAX_NAME_CHARACTERS);
        let rest = parts.next().unwrap_or_default();
        match message.kind {
            CALL => {
                let arguments = rest.split(|byte| *byte == 0).filter(|_| !rest.is_empty()).map(from_bytes).collect();
                return Ok(Some(Activity::Call(Call { api: name, arguments })));
            }
            TASK => {
                self.tasks.insert(name.to_lowercase());
                return Ok(Some(Activity::Task { name, command: from_bytes(rest) }));
            }
            ASSEMBLY => {
                let path = format!(r"(loaded from memory)\{name}.dll");
                channel.send_content(rest, &FromGuest::Dropped { path, pid: message.pid })?;
            }
            GAP if self.gaps < MAX_GAPS => {
                self.gaps += 1;
                let detail = shorten(&from_bytes(&message.bytes), MAX_GAP_CHARACTERS);
                channel.send(&FromGuest::Gap(GapCode::Unsupported, detail), &[])?;
            }
            _ => {}
        }
        Ok(None)
    }
}
