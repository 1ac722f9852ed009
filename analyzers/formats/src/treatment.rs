//! Decides how a parsed file is treated: which launcher runs it, and which of its active content that launcher misses.

use vivarium_model::evidence::Treatment;
use vivarium_model::launcher::Launcher;
use vivarium_model::report::{Feature, FeatureKind, GapCode};
use vivarium_model::text::name_of;

use crate::case::Case;
use crate::case::Role::{AsIdentified, Container, Document};
use crate::kinds::Kind;
use crate::{filetype, text};

const OFFICE_KINDS: [&str; 12] =
    ["doc", "docx", "xls", "xlsx", "ppt", "pptx", "ooxml", "officexml", "odt", "ods", "odp", "rtf"];
/// Strings that mark a script as Node.js, unless it also contains one of `WINDOWS_MARKS`.
const NODE_MARKS: [&str; 7] = ["require(", "console.", "process.", "module.exports", "import ", "fetch(", "Buffer."];
const WINDOWS_MARKS: [&str; 3] = ["wscript", "activexobject", "getobject("];
/// How PHP gets at a request's headers, body and uploads.
const REQUEST_PARTS: [&str; 6] = ["'HTTP_", "\"HTTP_", "php://input", "$_FILES", "getallheaders", "filter_input"];

/// Returns the launcher that displays a document or page of this type.
pub fn viewer_of(kind: &str) -> Option<Launcher> {
    match kind {
        "html" | "svg" => Some(Launcher::Page),
        "pdf" => Some(Launcher::Pdf),
        _ => OFFICE_KINDS.contains(&kind).then_some(Launcher::Document),
    }
}

pub fn settle(case: &mut Case) {
    // An event that is bound to one of the document's own macros is part of that macro.
    let is_binding = |feature: &&Feature| {
        feature.detail.ends_with("?language=Basic&location=document")
            && viewer_of(&case.file_type.kind) == Some(Launcher::Document)
    };
    let kind_of = |feature: &Feature| {
        if is_binding(&feature) && feature.kind == FeatureKind::Script { FeatureKind::Macro } else { feature.kind }
    };
    let mut active: Vec<_> = case.details.features.iter().map(kind_of).filter(|kind| kind.is_active()).collect();
    active.sort_by_key(name_of);
    active.dedup();
    let viewer = viewer_of(&case.file_type.kind).filter(|_| case.role == Document && !case.subject.is_excerpt);
    case.file_type.treatment = match (case.role, viewer) {
        (AsIdentified, _) if case.subject.is_excerpt => Treatment::Examine,
        (AsIdentified, _) => launcher_of(case).map_or_else(|| case.file_type.treatment.clone(), Treatment::Run),
        (Container, _) if case.file_type.kind == "deb" && !case.subject.is_excerpt => Treatment::Run(Launcher::Package),
        (Container, _) if active.is_empty() => Treatment::Unpack,
        (Document, _) if active.is_empty() => Treatment::Examine,
        (_, None) => Treatment::Gap(
            GapCode::Unsupported,
            format!("it has active content ({}), and no guest can open this type", list(&active)),
        ),
        (_, Some(viewer)) => {
            active.retain(|kind| !is_carried_out(*kind, viewer));
            if !active.is_empty() {
                let runtime = viewer.runtime().unwrap_or_default();
                case.gap(
                    GapCode::Unsupported,
                    format!("it has active content that {runtime} does not carry out: {}", list(&active)),
                );
            }
            Treatment::Run(viewer)
        }
    };
}

fn list(kinds: &[FeatureKind]) -> String {
    kinds.iter().map(|kind| name_of(kind).replace('_', " ")).collect::<Vec<_>>().join(", ")
}

fn is_carried_out(kind: FeatureKind, viewer: Launcher) -> bool {
    match viewer {
        Launcher::Page => kind != FeatureKind::Control,
        Launcher::Document => kind == FeatureKind::Macro,
        _ => false,
    }
}

fn launcher_of(case: &mut Case) -> Option<Launcher> {
    let bytes = case.subject.bytes;
    let text = || text::decode(&bytes[..bytes.len().min(filetype::HEAD_BYTES)], None);
    match case.file_type.kind.as_str() {
        filetype::LINK => case.subject.name.to_lowercase().starts_with("http").then_some(Launcher::Link),
        "pe" => windows_program(case),
        "javascript" => Some(dialect(&text())),
        "php" => {
            if REQUEST_PARTS.iter().any(|part| memchr::memmem::find(bytes, part.as_bytes()).is_some()) {
                case.gap(GapCode::Unsupported, "the script reads parts of a web request that it is not given here");
            }
            Some(Launcher::Php)
        }
        "shortcut" if text().to_lowercase().contains("[internetshortcut]") => Some(Launcher::InternetShortcut),
        "shortcut" => {
            text().lines().any(|line| line.trim_start().starts_with("Exec")).then_some(Launcher::DesktopEntry)
        }
        kind => Kind::named(kind)?.launcher,
    }
}

/// Chooses between Node.js and JScript. JScript is the default, because that is what a double click on Windows runs.
fn dialect(script: &str) -> Launcher {
    let script = script.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<String>();
    let lower = script.to_lowercase();
    let is_node =
        NODE_MARKS.iter().any(|mark| script.contains(mark)) && !WINDOWS_MARKS.iter().any(|mark| lower.contains(mark));
    if is_node { Launcher::Node } else { Launcher::Jscript }
}

fn windows_program(case: &mut Case) -> Option<Launcher> {
    // Windows's loader accepts headers that no parser does.
    let Some(program) = &case.details.program else { return Some(Launcher::Exe) };
    let has = |field: &str, value: &str| program.header.get(field).is_some_and(|own| own == value);
    let refusal = match case.file_type.architecture.as_deref() {
        _ if has("subsystem", "native") => {
            "it is a driver or a native program, and Wine has no Windows kernel to run it in"
        }
        _ if program.dotnet.is_some() && has("type", "DLL") => "it is a .NET library, which cannot be run alone",
        Some("i386" | "x86_64") if !has("type", "DLL") => return Some(Launcher::Exe),
        Some("i386" | "x86_64") => {
            let is_applet = case.subject.name.to_lowercase().ends_with(".cpl");
            return Some(if is_applet { Launcher::Applet } else { Launcher::Dll });
        }
        _ => "Wine runs only programs for i386 and x86-64",
    };
    case.file_type.treatment = Treatment::Gap(GapCode::Unsupported, refusal.into());
    None
}
