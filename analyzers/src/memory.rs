//! Scans a run's memory: the dumps that the monitor made, and the guest pages that the host read.

use anyhow::Result;
use vivarium_model::evidence::{CHANGED_PAGES, DUMPS, FULL_MEMORY, RunRecord};
use vivarium_model::hash::Sha256;
use vivarium_model::launcher::{Launcher, Platform};
use vivarium_model::report::{Dump, DumpReason, Indicator, Observation, Source};
use vivarium_model::text::name_of;

use crate::behaviour::{Behaviour, is_windows_image};
use crate::folder::Folder;
use crate::notes::Notes;
use crate::printable::wide_text;
use crate::rules::{Rules, Scope};

const PAGE_BYTES: usize = 4096;

pub(crate) fn examine(
    folder: &Folder,
    run: &str,
    record: &RunRecord,
    behaviour: &Behaviour,
    launcher: Launcher,
    notes: &mut Notes,
) -> Result<Vec<Dump>> {
    let mut dumps = Vec::new();
    notes.indicators.ignores_commands = launcher.platform() == Platform::Windows;
    for dump in &record.dumps {
        let (origin, file) = (&dump.origin, format!("{run}/{DUMPS}/{}", dump.sha256));
        let image = behaviour.image_at(origin.pid, origin.time_us);
        let summary = format!(
            "memory of {} ({}), dumped for {}",
            image.unwrap_or("a process"),
            origin.pid,
            name_of(&origin.reason)
        );
        let (bytes, place) = (
            folder.read(&file)?,
            Observation { summary, file: file.clone(), pid: Some(origin.pid), ..Default::default() },
        );
        notes.match_content(
            &bytes,
            if origin.reason == DumpReason::Memfd { Scope::File } else { Scope::ProcessMemory },
            &place,
        );
        notes.indicators.scan(&bytes, Source::ProcessMemory);
        if image.is_some_and(is_windows_image) {
            notes.indicators.scan(&wide_text(&bytes), Source::ProcessMemory);
        }
        dumps.push(Dump {
            kind: origin.reason,
            pid: Some(origin.pid),
            image: image.map(String::from),
            address: origin.regions.first().map_or(0, |region| region.address),
            size: dump.size,
            partial: origin.partial,
            sha256: Some(dump.sha256.clone()),
            file,
        });
    }
    for (name, kind) in [(FULL_MEMORY, DumpReason::Full), (CHANGED_PAGES, DumpReason::ChangedPages)] {
        let file = format!("{run}/{name}");
        let Some(bytes) = folder.read_if_present(&file)? else { continue };
        // The full image is kept for other tools. It is not scanned, because all that is new in it is
        // in the changed pages.
        let sha256 = (kind == DumpReason::ChangedPages).then(|| {
            // A viewer's strings are not terminated and run into each other, so they give no usable indicators.
            scan_pages(&bytes, &file, !launcher.is_viewer(), notes);
            Sha256::of(&bytes)
        });
        dumps.insert(
            0,
            Dump { kind, pid: None, image: None, address: 0, size: bytes.len() as u64, partial: false, sha256, file },
        );
    }
    Ok(dumps)
}

/// Adjacent physical pages are unrelated, so the search for indicators treats each page separately.
fn scan_pages(bytes: &[u8], file: &str, has_indicators: bool, notes: &mut Notes) {
    let place = Observation { summary: "guest memory that changed".into(), file: file.into(), ..Default::default() };
    notes.match_content(bytes, Scope::GuestMemory, &place);
    bytes
        .chunks(PAGE_BYTES)
        .filter(|_| has_indicators)
        .for_each(|page| notes.indicators.scan(page, Source::GuestMemory));
}

/// Scans guest pages without the rest of an analysis, for the benchmark.
pub fn scan_alone(bytes: &[u8], guest_strings: &[u8], rules: &Rules) -> Vec<Indicator> {
    let mut notes = Notes::new(rules);
    notes.indicators.ignore(guest_strings);
    scan_pages(bytes, "", true, &mut notes);
    notes.indicators.finish().0
}
