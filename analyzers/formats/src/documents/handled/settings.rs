//! Reads the files that are lists of settings: internet shortcuts, Explorer's commands, themes, setup information and
//! remote desktop connections.

use std::collections::{HashMap, HashSet};

use vivarium_model::report::FeatureKind;

use super::{command, fetch, shell_open};
use crate::case::Case;
use crate::links;

/// The settings that give a remote desktop something of the reader's, each with a word for it.
const SHARED: [(&str, &str); 10] = [
    ("drivestoredirect", "drives"),
    ("redirectdrives", "drives"),
    ("redirectclipboard", "clipboard"),
    ("redirectsmartcards", "smart-cards"),
    ("redirectwebauthn", "passkeys"),
    ("devicestoredirect", "devices"),
    ("usbdevicestoredirect", "devices"),
    ("camerastoredirect", "cameras"),
    ("audiocapturemode", "microphone"),
    ("remoteapplicationmode", "application"),
];

/// Reads `name:type:value` lines.
pub fn read_remote_desktop(case: &mut Case, text: &str) {
    let setting = |line| match str::splitn(line, 3, ':').collect::<Vec<_>>()[..] {
        [name, "s" | "i" | "S" | "I", value] => Some((name.trim().to_lowercase(), value.trim())),
        _ => None,
    };
    // Every value of a repeated setting counts, whichever the client would take.
    let settings: Vec<_> =
        text.split(['\r', '\n']).filter_map(setting).filter(|(_, value)| !value.is_empty()).collect();
    let values =
        |wanted: &'static str| settings.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| *value);
    let is_on = |(name, _): &&(&'static str, &str)| values(name).any(|value| value != "0");
    let mut shared: Vec<_> = SHARED.iter().filter(is_on).map(|(_, word)| *word).collect();
    shared.dedup();
    for host in ["full address", "alternate full address", "gatewayhostname"].into_iter().flat_map(values) {
        case.feature(FeatureKind::RemoteDesktop, format!("{host} {}", shared.join(" ")));
    }
    let arguments = values("remoteapplicationcmdline").next().unwrap_or_default();
    for program in ["alternate shell", "remoteapplicationprogram"].into_iter().flat_map(values) {
        command(case, &format!("{} {arguments}", program.trim_start_matches('|')));
    }
}

/// Reads `[section]` and `name=value` lines.
pub fn read_sections(case: &mut Case, text: &str) {
    let (mut section, mut lines) = (String::new(), Vec::new());
    for line in text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';')) {
        match line.strip_prefix('[') {
            Some(rest) => section = rest.split(']').next().unwrap_or_default().trim().to_lowercase(),
            None => lines.push((section.clone(), line)),
        }
    }
    // A desktop entry is run in a guest, which shows what it does.
    if lines.iter().all(|(section, _)| section.starts_with("desktop ")) {
        return;
    }
    let settings = || lines.iter().filter_map(|(section, line)| Some((section, line.split_once('=')?)));
    let settings: Vec<_> =
        settings().map(|(section, (name, value))| (section, name.trim().to_lowercase(), value.trim())).collect();
    let strings: HashMap<_, _> = settings
        .iter()
        .filter(|(section, ..)| *section == "strings")
        .map(|(_, name, value)| (&**name, *value))
        .collect();
    let mut listed = HashSet::new();
    for (section, name, value) in &settings {
        match name.as_str() {
            "url" => shell_open(case, value),
            "iconfile" | "iconresource" | "icon" => fetch(case, "icon", value),
            "workingdirectory" => fetch(case, "folder", value),
            "path" if *section == "scriptfile" => fetch(case, "open", value),
            "open" | "shellexecute" | "exec" => command(case, value),
            _ if name.ends_with("\\command") => command(case, value),
            // These name the sections that list commands, and libraries or scriptlets to register.
            "runpresetupcommands"
            | "runpostsetupcommands"
            | "registerocxs"
            | "unregisterocxs"
            | "registerdlls"
            | "unregisterdlls" => listed.extend(value.split(',').map(|section| section.trim().to_lowercase())),
            // A theme loads its wallpaper, cursors, sounds and style from wherever it says.
            _ if links::absolute(value.trim_matches(['"', '@'])).is_some_and(|link| link.starts_with("file:"))
                || ["wallpaper", "brandimage", "path", "scrnsave.exe", "imagesrootpath"].contains(&&**name) =>
            {
                fetch(case, "resource", value)
            }
            _ => {}
        }
    }
    for (_, line) in lines.iter().filter(|(section, _)| listed.contains(section)) {
        let line = expand(line, &strings);
        if line.to_lowercase().contains("scrobj") {
            case.feature(FeatureKind::Script, &line);
            case.links_in(&line);
        } else {
            command(case, &line);
        }
    }
}

/// Replaces each `%name%` that the file defines. The result is no longer than a command line can be.
fn expand(line: &str, strings: &HashMap<&str, &str>) -> String {
    const MAX_COMMAND_CHARACTERS: usize = 32_767;
    let pieces = line.split('%').enumerate().flat_map(|(place, piece)| match strings.get(&*piece.to_lowercase()) {
        _ if place % 2 == 0 => [piece, "", ""],
        Some(value) => [value.trim_matches('"'), "", ""],
        None => ["%", piece, "%"],
    });
    pieces.flat_map(str::chars).take(MAX_COMMAND_CHARACTERS).collect()
}
