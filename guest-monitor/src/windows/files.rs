//! Translates Windows file system calls into file events.

use vivarium_model::event::{Activity, FileAction, FileActivity};

use super::call::{RecordedCall, from_wide, word_at};
use super::{Interpreted, Tracer, housekeeping, names};

/// Each mask combines the generic right, `GENERIC_ALL` and the specific rights.
const READING: u64 = 0x8000_0000 | 0x1000_0000 | 0x1;
const WRITING: u64 = 0x4000_0000 | 0x1000_0000 | 0x6;
const OPTION_FOLDER: u64 = 0x1;
const OPTION_DELETE_ON_CLOSE: u64 = 0x1000;
const DISPOSITION_OPEN: u64 = 1;
const OUTCOME_OPENED: u64 = 1;
const OUTCOME_CREATED: u64 = 2;
const CLASS_BASIC: u64 = 4;
const CLASS_RENAME: u64 = 10;
const CLASS_LINK: u64 = 11;
const CLASS_DISPOSITION: u64 = 13;
/// The later forms of those three classes, which have flags in the place of a boolean.
const CLASS_DISPOSITION_EX: u64 = 64;
const CLASS_RENAME_EX: u64 = 65;
const CLASS_LINK_EX: u64 = 72;
const BASIC_TIMES_BYTES: usize = 32;
const TASKS: &str = r"C:\Windows\System32\Tasks";

impl Tracer {
    pub(super) fn open_file(&mut self, call: &RecordedCall) -> Option<Interpreted> {
        let (name, root) = (call.text("path"), self.name_of(call, "path"));
        let path = names::path(&root.map_or(name.clone(), |root| format!("{root}\\{name}")));
        self.name_handle(call, "handle", path.clone());
        let (path, has_failed) = (path?, call.error().is_some());
        let (access, options, outcome) = (call.number("access"), call.number("options"), call.number("outcome"));
        let (is_folder, is_new) = (options & OPTION_FOLDER != 0, !has_failed && outcome == OUTCOME_CREATED);
        let is_emptied =
            if has_failed { call.number("disposition") != DISPOSITION_OPEN } else { outcome != OUTCOME_OPENED };
        let actions = [
            is_new.then_some(if is_folder { FileAction::CreateFolder } else { FileAction::Create }),
            (access & READING != 0 && !is_new && options & OPTION_DELETE_ON_CLOSE == 0).then_some(if is_folder {
                FileAction::List
            } else {
                FileAction::Read
            }),
            (!is_folder && options & OPTION_DELETE_ON_CLOSE == 0 && (access & WRITING != 0 || is_emptied))
                .then_some(FileAction::Write),
            (options & OPTION_DELETE_ON_CLOSE != 0 || call.api == "NtDeleteFile").then_some(FileAction::Delete),
        ];
        let actions =
            actions.into_iter().flatten().filter(|action| call.api != "NtDeleteFile" || *action == FileAction::Delete);
        let actions = actions.filter(|action| !housekeeping::is_file(&path, action.is_reading(), has_failed));
        let mut activities: Vec<_> = actions.map(|action| activity(action, &path, None)).collect();
        let task =
            names::below(&path, TASKS).filter(|_| is_new && !is_folder).map(|task| task.trim_start_matches('\\'));
        if let Some(task) = task.filter(|task| !self.tasks.contains(&task.to_lowercase())) {
            activities.push(Activity::Task { name: task.into(), command: String::new() });
        }
        (!activities.is_empty()).then(|| (call.shown(&[("path", &path)]), activities))
    }

    pub(super) fn change_file(&mut self, call: &RecordedCall) -> Option<Interpreted> {
        let (path, information) = (self.name_of(call, "handle")?, call.bytes("information"));
        let activities = match call.number("class") {
            class @ (CLASS_RENAME | CLASS_LINK | CLASS_RENAME_EX | CLASS_LINK_EX) => {
                let is_link = [CLASS_LINK, CLASS_LINK_EX].contains(&class);
                let name_at = if call.is_64 { 20 } else { 12 };
                let name = information.get(name_at..)?;
                let new = names::path(&from_wide(&name[..name.len().min(word_at(information, name_at - 4) as usize)]))?;
                if !is_link {
                    self.name_handle(call, "handle", Some(new.clone()));
                }
                vec![activity(if is_link { FileAction::Link } else { FileAction::Rename }, &new, Some(&path))]
            }
            CLASS_DISPOSITION | CLASS_DISPOSITION_EX if *information.first()? & 1 != 0 => {
                vec![activity(FileAction::Delete, &path, None)]
            }
            CLASS_BASIC => {
                let has_times = information.iter().take(BASIC_TIMES_BYTES).any(|byte| *byte != 0);
                let attributes = Some(word_at(information, BASIC_TIMES_BYTES)).filter(|attributes| *attributes != 0);
                let mode =
                    FileActivity { action: FileAction::Mode, path: path.clone(), source: None, mode: attributes };
                let times = has_times.then(|| activity(FileAction::Times, &path, None));
                times.into_iter().chain(attributes.map(|_| Activity::File(mode))).collect()
            }
            _ => return None,
        };
        (!housekeeping::is_file(&path, false, false)).then(|| (call.shown(&[("handle", &path)]), activities))
    }
}

fn activity(action: FileAction, path: &str, source: Option<&str>) -> Activity {
    Activity::File(FileActivity { action, path: path.into(), source: source.map(String::from), mode: None })
}
