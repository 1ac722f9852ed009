//! Packs a task's report and files into a tar.bz2, in the layout of Cuckoo's analysis folder.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use bzip2::Compression;
use bzip2::write::BzEncoder;
use serde_json::Value;
use vivarium_model::evidence::{CAPTURE, item_path, run_path};
use vivarium_model::report::Report;
use vivarium_store::Store;
use vivarium_store::request::Kept;
use vivarium_store::summary::Summary;

use super::report::{dropped_path, screenshot_path};
use crate::serving::archive::piped;

pub async fn of(store: Arc<Store>, summary: &Summary, report: Option<&Report>, translated: &Value) -> Result<Body> {
    let mut wanted = BTreeMap::from([("binary".to_owned(), item_path(&summary.sha256))]);
    let runs = report.map_or(&[][..], |report| &report.runs);
    wanted.extend(runs.first().map(|run| ("dump.pcap".into(), format!("{}/{CAPTURE}", run_path(run.number)))));
    wanted.extend(runs.iter().flat_map(|run| &run.dropped).map(|file| (dropped_path(file), file.file.clone())));
    wanted.extend(runs.iter().flat_map(|run| &run.screenshots).map(|shot| (screenshot_path(shot), shot.file.clone())));
    let kept = if summary.kept == Kept::Evidence { store.evidence(summary.analysis).await? } else { Vec::new() };
    let (kept, json) =
        (kept.into_iter().map(|file| (file.path.clone(), file)).collect::<BTreeMap<_, _>>(), translated.to_string());
    Ok(piped(move |output| {
        let is_open = output.is_open.clone();
        let mut tar = tar::Builder::new(BzEncoder::new(output, Compression::fast()));
        let mut add = |name: &str, size: u64, content: &mut dyn Read| {
            let mut header = tar::Header::new_gnu();
            header.set_size(size);
            header.set_entry_type(if name.ends_with('/') {
                tar::EntryType::Directory
            } else {
                tar::EntryType::Regular
            });
            header.set_mode(if name.ends_with('/') { 0o755 } else { 0o644 });
            anyhow::Ok(tar.append_data(&mut header, name, content)?)
        };
        let filled = add("reports/report.json", json.len() as u64, &mut json.as_bytes()).and_then(|()| {
            // MISP finds a file only if its folder is a member too.
            ["files/", "shots/"].into_iter().try_for_each(|folder| add(folder, 0, &mut std::io::empty()))?;
            let mut files = wanted.iter().filter_map(|(name, path)| Some((name, kept.get(path)?)));
            files.try_for_each(|(name, file)| add(name, file.size.cast_unsigned(), &mut store.reader(&file.sha256)?))
        });
        filled.inspect_err(|_| is_open.set(false))?;
        Ok(tar.into_inner()?.finish()?.flush()?)
    }))
}
