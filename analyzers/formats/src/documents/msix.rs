//! Opens MSIX and APPX packages and their bundles. No guest installs one, so what it would start is recorded, and its
//! programs are run one by one.

use std::io::Read;

use anyhow::Result;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use vivarium_model::report::FeatureKind;

use crate::archives::zip::Entry;
use crate::case::{Case, Role};
use crate::markup::{Piece, pieces};
use crate::text;

const MANIFESTS: [&str; 2] = ["appxmanifest.xml", "appxmetadata/appxbundlemanifest.xml"];
const MAX_MANIFEST_BYTES: u64 = 16 << 20;

fn is_manifest(entry: &Entry) -> bool {
    MANIFESTS.iter().any(|name| entry.name.eq_ignore_ascii_case(name))
}

/// A manifest that is added to a document or a Java archive does not stop it from opening as one.
pub fn is_package(entries: &[Entry]) -> bool {
    let is_other = |entry: &Entry| {
        ["_rels/.rels", "mimetype", "META-INF/MANIFEST.MF", "AndroidManifest.xml"]
            .iter()
            .any(|name| entry.name.eq_ignore_ascii_case(name))
    };
    entries.iter().any(is_manifest) && !entries.iter().any(is_other)
}

pub fn open(case: &mut Case, entries: &[Entry]) -> Result<()> {
    case.retype("msix", Role::Container);
    for entry in entries {
        if is_manifest(entry) {
            let manifest = read(case, entry);
            read_manifest(case, &manifest);
        } else if entry.name.eq_ignore_ascii_case("config.json") {
            let settings = serde_json::from_str(&read(case, entry)).unwrap_or_default();
            read_support_settings(case, &settings);
        }
        // The signature is verified with the package.
        if entry.name != "AppxSignature.p7x" || !read(case, entry).starts_with("PKCX") {
            Entry { name: percent_decode_str(&entry.name).decode_utf8_lossy().into(), ..entry.clone() }
                .extract(case)?;
        }
    }
    Ok(())
}

/// The extraction of the same entry reports any damage.
fn read(case: &mut Case, entry: &Entry) -> String {
    let mut bytes = Vec::new();
    let _ = entry.plain_content().map(|content| content.take(MAX_MANIFEST_BYTES).read_to_end(&mut bytes));
    if bytes.len() as u64 == MAX_MANIFEST_BYTES {
        case.over_limit(format!("only {} MiB of {} were read", MAX_MANIFEST_BYTES >> 20, entry.name));
    }
    text::decode(&bytes, None).into()
}

fn read_manifest(case: &mut Case, manifest: &str) {
    for piece in pieces(manifest, false) {
        let Piece::Start(tag) = piece else { continue };
        let start = [tag.get("executable"), tag.get("startpage"), tag.get("parameters")].join(" ");
        if !start.trim().is_empty() {
            case.feature(FeatureKind::Command, start.split_whitespace().collect::<Vec<_>>().join(" "));
        }
        case.link(tag.get("startpage"), "");
    }
}

/// The Package Support Framework's launcher starts a program, and runs scripts in PowerShell before and after it.
fn read_support_settings(case: &mut Case, settings: &Value) {
    for application in settings["applications"].as_array().into_iter().flatten() {
        let words = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        if let Some(program) = application["executable"].as_str() {
            case.feature(FeatureKind::Command, format!("{program} {}", words(&application["arguments"])));
        }
        for script in [&application["startScript"], &application["endScript"]] {
            if let Some(path) = script["scriptPath"].as_str() {
                let arguments = words(&script["scriptArguments"]);
                case.feature(FeatureKind::Command, format!("powershell.exe -File {path} {arguments}"));
            }
        }
    }
}
