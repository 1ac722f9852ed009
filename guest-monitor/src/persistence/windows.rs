//! Recognises Windows persistence (Run keys, scheduled tasks and the Startup folder), and builds the commands that
//! trigger it.

use vivarium_model::event::{Activity, Event, FileAction, RegistryAction};

use crate::launchers::triggered::TriggeredCommand;
use crate::launchers::windows;

const RUN_KEYS: [&str; 3] = [r"\currentversion\run", r"\currentversion\runonce", r"\policies\explorer\run"];
const STARTUP_FOLDER: &str = r"\start menu\programs\startup\";

/// Returns the command of the autostart entry that this event creates, with its name in the report.
pub fn autostart(event: &Event) -> Option<(String, TriggeredCommand)> {
    let (name, command) = match &event.activity {
        _ if event.error.is_some() => return None,
        Activity::Registry(set) if set.action == RegistryAction::Write => {
            let key = set.key.to_lowercase();
            RUN_KEYS.iter().find(|ending| key.ends_with(*ending))?;
            (format!("the Run value {}", set.value), set.data.clone())
        }
        Activity::Task { name, command } => (format!("the scheduled task {name}"), command.clone()),
        Activity::File(file) if matches!(file.action, FileAction::Write | FileAction::Rename) => {
            file.path.to_lowercase().contains(STARTUP_FOLDER).then_some(())?;
            (format!("the startup item {}", file.path), format!("\"{}\"", file.path))
        }
        _ => return None,
    };
    Some((name, windows::triggered_command_for(&command)?))
}
