//! Finds a program or script whose name makes it look like a harmless file.

use vivarium_model::evidence::Treatment;
use vivarium_model::report::FeatureKind;

use crate::case::Case;
use crate::names::file_name;

const HARMLESS_EXTENSIONS: [&str; 22] = [
    "pdf", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "rtf", "odt", "ods", "jpg", "jpeg", "png", "gif", "bmp", "tif",
    "tiff", "mp3", "mp4", "avi", "wav", "txt",
];
const BINARY_PROGRAMS: [&str; 4] = ["elf", "pe", "macho", "lnk"];
const SCRIPTS: [&str; 11] =
    ["batch", "powershell", "vbscript", "javascript", "vbe", "jse", "wsf", "sct", "shortcut", "registry", "launcher"];

pub fn check(case: &mut Case) {
    let (kind, name) = (case.file_type.kind.as_str(), file_name(case.subject.name).to_lowercase());
    let is_binary = BINARY_PROGRAMS.contains(&kind);
    let runs = matches!(case.file_type.treatment, Treatment::Run(_));
    if case.subject.is_excerpt || !(is_binary || runs || SCRIPTS.contains(&kind) || name.ends_with(".hta")) {
        return;
    }
    let is_padding = |character: char| character.is_whitespace() || "_\u{2800}".contains(character);
    let mut extensions = name.split('.').skip(1).map(|part| part.trim_end_matches(is_padding)).collect::<Vec<_>>();
    extensions.retain(|extension| !extension.is_empty());
    let is_harmless = |extension: &str| HARMLESS_EXTENSIONS.contains(&extension);
    // Scripts are passed around as text files in good faith, and one without a first line is only a guess.
    let is_certain = |extension: &str| is_binary || (extension != "txt" && case.subject.bytes.starts_with(b"#!"));
    let how = match extensions[..] {
        _ if name.contains(['\u{202e}', '\u{202b}', '\u{2067}']) => "with a mark that reverses part of its name".into(),
        [.., last] if is_harmless(last) && is_certain(last) => format!("named as a .{last} file"),
        [.., shown, last] if is_harmless(shown) && !is_harmless(last) => {
            format!("named as a .{shown} file, with .{last} behind it")
        }
        _ => return,
    };
    case.feature(FeatureKind::DisguisedName, format!("{} {how}", case.file_type.description));
}
