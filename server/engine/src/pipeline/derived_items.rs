//! Adds the items that do not come from unpacking: links to follow, and files that the guest's browser downloaded.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;

use anyhow::Result;
use vivarium_model::evidence::{DROPPED, Manifest, StoredItem, run_path};
use vivarium_model::policy::MAX_INPUT_BYTES;
use vivarium_model::report::{Gap, GapCode, Report};
use vivarium_model::text::{from_bytes, shorten};

use super::evidence::Evidence;

/// This limit applies to each run.
const MAX_DOWNLOADS: usize = 50;

/// Adds the items' links as new items, up to the limit on runs.
pub fn add_links(evidence: &Evidence, manifest: &mut Manifest) -> Result<()> {
    let mut known = HashSet::new();
    let held = |item: &StoredItem| {
        let links = item.examination.iter().flat_map(|known| &known.details.links);
        links.map(|link| (item.id, link.url.clone())).collect::<Vec<_>>()
    };
    let links =
        manifest.items.iter().flat_map(held).filter(|(_, url)| url.starts_with("http") && known.insert(url.clone()));
    for (parent, url) in links.take(manifest.options.limits.runs as usize).collect::<Vec<_>>() {
        add(evidence, manifest, parent, url.clone(), &mut url.as_bytes())?;
    }
    Ok(())
}

/// Adds the browser's downloads as new items, from all runs except the first `skipped`.
pub fn add_downloads(evidence: &Evidence, manifest: &mut Manifest, report: &Report, skipped: usize) -> Result<()> {
    // The report comes from a jail and is untrusted, so the manifest decides which item each run belongs to.
    let runs: Vec<_> = manifest.runs[skipped..].iter().map(|run| (run.number, run.item)).collect();
    for (number, item) in runs {
        let pages = report.runs.iter().filter(|run| run.number == number).flat_map(|run| &run.page);
        let downloads =
            pages.flat_map(|page| &page.downloads).filter_map(|download| Some((download, download.sha256.as_ref()?)));
        for (place, (download, sha256)) in downloads.enumerate() {
            if place == MAX_DOWNLOADS {
                let detail = format!("only the first {MAX_DOWNLOADS} of its downloads were opened");
                manifest.gaps.push(Gap { code: GapCode::LimitExceeded, item, detail });
                break;
            }
            // A jail wrote this folder, so no link in it is followed.
            let path = evidence.path().join(run_path(number)).join(DROPPED).join(sha256.as_str());
            let is_plain = path.ancestors().take(2).all(|part| !part.is_symlink()) && path.is_file();
            match is_plain.then(|| File::open(&path).ok()).flatten() {
                Some(mut file) => add(evidence, manifest, item, shorten(&download.name, 255), &mut file)?,
                None => {
                    manifest.gaps.push(Gap { code: GapCode::InternalError, item, detail: "a download was lost".into() })
                }
            }
        }
    }
    Ok(())
}

/// Adds a child item, unless a parser has already found the same file in the parent.
fn add(evidence: &Evidence, manifest: &mut Manifest, parent: u32, name: String, content: &mut dyn Read) -> Result<()> {
    let (file, is_cut) = evidence.store_within(from_bytes(name.as_bytes()), content, MAX_INPUT_BYTES, 0)?;
    if is_cut {
        let detail = format!("its download {} is over 1 GiB, and was not opened", file.name);
        manifest.gaps.push(Gap { code: GapCode::LimitExceeded, item: parent, detail });
        return Ok(());
    }
    let extension = |name: &str| name.rsplit('.').next().map(str::to_lowercase);
    let is_it = |item: &StoredItem| {
        item.parent == Some(parent)
            && item.file.sha256 == file.sha256
            && extension(&item.file.name) == extension(&file.name)
    };
    if !manifest.items.iter().any(is_it) {
        let id = manifest.items.len() as u32;
        manifest.items.push(StoredItem { id, parent: Some(parent), file, is_excerpt: false, examination: None });
    }
    Ok(())
}
