//! Finds DDE commands and external references in Word's fields and templates, which are alike in all its formats.

use memchr::memmem;
use vivarium_model::report::FeatureKind;

use crate::binary::Reader;
use crate::case::Case;
use crate::{links, text};

/// The CLSID of a URL moniker, in the byte order of the file.
const URL_MONIKER: &[u8] = b"\xe0\xc9\xea\x79\xf9\xba\xce\x11\x8c\x82\x00\xaa\x00\x4b\xa9\x0b";

pub fn check(case: &mut Case, instruction: &str) {
    let instruction = instruction.trim();
    let (name, rest) = instruction.split_once([' ', '"', '\t']).unwrap_or((instruction, ""));
    let target = || rest.replace("\\\\", "\\").split(['"', ' ']).find_map(links::absolute);
    match name.to_uppercase().as_str() {
        "DDE" | "DDEAUTO" => case.feature(FeatureKind::Dde, instruction),
        "HYPERLINK" | "INCLUDEPICTURE" | "IMPORT" => target().into_iter().for_each(|url| case.link(&url, "")),
        "INCLUDETEXT" | "INCLUDE" | "LINK" => {
            target().into_iter().for_each(|url| external(case, FeatureKind::ExternalObject, &url))
        }
        // QUOTE spells text as character codes, which another field can then use.
        "QUOTE" => {
            let spelt: String =
                rest.split_whitespace().filter_map(|number| number.parse::<u8>().ok()).map(char::from).collect();
            if spelt.len() >= 8 {
                case.feature(FeatureKind::Dde, format!("QUOTE {spelt}"));
            }
        }
        _ => {}
    }
}

/// Records a target that is fetched when the document opens. Local paths are ignored, because most documents name one
/// on their author's disk.
pub fn external(case: &mut Case, kind: FeatureKind, target: &str) {
    let scheme = target.trim().split_once(':').map(|(scheme, _)| scheme.to_lowercase()).unwrap_or_default();
    let is_handled_by_a_program = scheme.len() > 1 && scheme != "file" && !scheme.contains([' ', '/', '\\']);
    if links::absolute(target).is_some() || is_handled_by_a_program {
        case.feature(kind, target);
        case.link(target, "");
        case.links_in(target);
    }
}

pub fn url_monikers(bytes: &[u8]) -> impl Iterator<Item = String> {
    let target = |at: usize| Some(text::from_wide(Reader::at(bytes, at + URL_MONIKER.len()).counted().ok()?));
    memmem::find_iter(bytes, URL_MONIKER).filter_map(target)
}
