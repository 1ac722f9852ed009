//! Finds DDE commands and external references in Word's fields and templates, which are alike in all its formats.

use vivarium_model::report::FeatureKind;

use crate::case::Case;
use crate::links;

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
