//! Emulates JScript in QuickJS, against imitations of Windows Script Host's objects, and reports what it asked of them.
//! The engine has no files, network or real clock. What it shows can convict a script, and never clears one.

mod dialect;
mod engine;

use anyhow::Result;
use serde::Serialize;
use vivarium_model::report::FeatureKind;

use self::engine::{Record, World};
use crate::case::Case;
use crate::names;

const MAX_SOURCE_BYTES: usize = 32 << 20;

/// What the imitations in `host/` are given.
#[derive(Default, Serialize)]
pub struct Script {
    /// The pieces of code, which run in turn even if one fails.
    pub blocks: Vec<String>,
    /// Whether it is in an HTA.
    pub has_window: bool,
    /// The id and the class of each `object` element around it.
    pub objects: Vec<(String, String)>,
    /// The id and the text of each other element.
    pub elements: Vec<(String, String)>,
}

pub fn emulate(case: &mut Case, script: &Script) -> Result<()> {
    // The emulation of its parent has been through an excerpt's code.
    if case.subject.is_excerpt || script.blocks.is_empty() {
        return Ok(());
    }
    if case.subject.bytes.len() > MAX_SOURCE_BYTES {
        case.feature(FeatureKind::Emulated, format!("stopped: it is over {} MiB", MAX_SOURCE_BYTES >> 20));
        return Ok(());
    }
    let (name, bytes) = (names::file_name(case.subject.name), case.subject.bytes);
    let record = engine::on_own_stack(|| {
        let mut record = Record::new();
        engine::run(script, name, bytes, World::Obliging, &mut record)?;
        if record.has("fetch") {
            engine::run(script, name, bytes, World::Offline, &mut record)?;
        } else if !record.calls.is_empty() && !record.has("run") {
            engine::run(script, name, bytes, World::Later, &mut record)?;
        }
        Ok(record)
    })?;
    report(case, &record)
}

fn report(case: &mut Case, record: &Record) -> Result<()> {
    // A script for Node.js or a browser fails before it meets one of Windows's objects.
    let ending = record.ending.iter().filter(|_| !record.calls.is_empty() || record.met_limit);
    let ending = ending.map(|why| format!("stopped: {why}"));
    for detail in record.acts.iter().cloned().chain(ending).chain(record.calls.iter().map(|it| format!("call {it}"))) {
        case.feature(FeatureKind::Emulated, detail);
    }
    for (number, layer) in (1..).zip(&record.layers) {
        case.excerpt(&format!("emulated-layer-{number}.js"), layer.as_bytes())?;
    }
    let own = case.subject.bytes;
    let mut files = record.files.iter().filter(|(_, content)| content != own);
    files.try_for_each(|(path, content)| case.excerpt(names::file_name(path), content))
}
