//! Renders a whole report as one self-contained HTML file, with no scripts and no external resources.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest::{SHA256, digest};
use serde_json::json;
use vivarium_model::report::{Report, Screenshot};
use vivarium_store::Store;
use vivarium_store::blocking::blocking;
use vivarium_store::brief::Brief;
use vivarium_store::request::Kept;
use vivarium_store::summary::Summary;

use super::templates::{render, stylesheet};
use super::view::{self, Window};

const MAX_IMAGE_BYTES: u64 = 8 << 20;
const MAX_ITEMS: usize = 1000;

fn screenshots(report: &Report) -> impl Iterator<Item = &Screenshot> {
    report.runs.iter().flat_map(|run| &run.screenshots)
}

pub fn of_folder(report: &Report, folder: &Path) -> Result<String> {
    // A jail wrote the report, so a path in it is used only if walking the folder finds the same path.
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|file| file.metadata().is_ok_and(|found| found.len() <= MAX_IMAGE_BYTES));
    let files: Vec<_> = files.map(walkdir::DirEntry::into_path).collect();
    let read = |shot: &Screenshot| {
        Some((shot.file.clone(), fs::read(files.iter().find(|file| **file == folder.join(&shot.file))?).ok()?))
    };
    write(report, None, screenshots(report).filter_map(read).collect())
}

pub async fn of_stored(store: &Store, summary: &Summary) -> Result<String> {
    let (report, mut images) = (store.standing_report(summary).await?, Vec::new());
    for shot in screenshots(&report).filter(|_| summary.kept == Kept::Evidence) {
        let file = store.evidence_file(summary.analysis, &shot.file).await?;
        images.push((file.path.clone(), store.read_part(&file, 0, MAX_IMAGE_BYTES).await?));
    }
    let summary = summary.clone();
    blocking(move || write(&report, Some(&summary), images)).await
}

fn write(report: &Report, stored: Option<&Summary>, images: Vec<(String, Vec<u8>)>) -> Result<String> {
    let (brief, style, item) = (Brief::of(report), stylesheet(), report.items.first());
    let images: HashMap<_, _> = images.into_iter().map(|(file, png)| (file, BASE64_STANDARD.encode(png))).collect();
    let facts = json!({
        "summary": {
            "status": "done", "verdict": report.verdict, "machine_verdict": stored.and_then(|it| it.machine_verdict).map_or(report.verdict, |it| it.0),
            "override": stored.and_then(|it| it.overridden.as_ref()), "rulings": stored.map_or(&[][..], |it| &it.rulings),
            "score": report.score, "families": report.families,
            "name": item.map(|item| &item.name), "sha256": item.map(|item| &item.sha256), "size": item.map(|item| item.size),
        },
        "base": "", "has_evidence": false, "images": images,
        "style_hash": BASE64_STANDARD.encode(digest(&SHA256, style.as_bytes())), "style": style,
        "first": view::summary_tab(&brief, None, 0),
        "items": view::items(report, Window { skip: 0, take: MAX_ITEMS }),
        "report": brief.report, "counts": brief.counts,
        "indicators": view::indicators::all(report, Window::ALL),
        "processes": view::processes::of(report, Window::ALL),
        "network": view::network(report, Window::ALL),
        "files": view::files(report, Window::ALL),
    });
    render("standalone.html", &facts)
}
