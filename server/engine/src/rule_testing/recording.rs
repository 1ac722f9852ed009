//! Saves and loads recordings. A recording is the evidence of a rule's sample, cut down to what rules read and packed
//! into an archive that is small enough to commit.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use vivarium_model::evidence::{
    CAPTURE, DROPPED, EVENTS, ITEMS, MANIFEST, RUN_RECORD, RunRecord, STDERR, STDOUT, TRACE,
};
use vivarium_model::hash::Sha256;
use vivarium_sandbox::home::Home;

use crate::pipeline::evidence::Evidence;

const LABEL: &str = "recording.json";
const KEPT_WHOLE: [&str; 6] = [MANIFEST, EVENTS, TRACE, CAPTURE, STDOUT, STDERR];
const FILE_BYTES: usize = 16 << 10;
/// Of a program, only the header that tells its type is kept.
const PROGRAM_BYTES: usize = 1 << 10;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The hash of the sample's source.
    pub sample: Sha256,
    /// The fingerprint of the installation that ran the sample.
    pub templates: String,
}

pub fn save(evidence: &Evidence, label: &Label, path: &Path) -> Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    let mut add = |name: &Path, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, bytes)
    };
    add(Path::new(LABEL), &serde_json::to_vec(label)?)?;
    for entry in walkdir::WalkDir::new(evidence.path()).sort_by_file_name() {
        let file = entry?.into_path();
        let is_in = |folder| file.parent().is_some_and(|parent| parent.ends_with(folder));
        let bytes = if file.ends_with(RUN_RECORD) {
            let mut record: RunRecord = serde_json::from_slice(&fs::read(&file)?)?;
            (record.dumps, record.changed_pages, record.screens) = Default::default();
            serde_json::to_vec(&record)?
        } else if KEPT_WHOLE.iter().any(|name| file.ends_with(name)) {
            fs::read(&file)?
        } else if is_in(ITEMS) || is_in(DROPPED) {
            let mut bytes = fs::read(&file)?;
            bytes.truncate(if bytes.starts_with(b"\x7fELF") || bytes.starts_with(b"MZ") {
                PROGRAM_BYTES
            } else {
                FILE_BYTES
            });
            bytes
        } else {
            continue;
        };
        add(file.strip_prefix(evidence.path())?, &bytes)?;
    }
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, archive.into_inner()?.finish()?)?)
}

pub fn load(path: &Path, home: &Home) -> Result<(Label, Evidence)> {
    let scratch = home.scratch()?;
    let mut archive =
        tar::Archive::new(GzDecoder::new(File::open(path)?).take(vivarium_model::policy::MAX_INPUT_BYTES));
    for member in archive.entries()? {
        let mut member = member?;
        ensure!(member.header().entry_type().is_file() && member.unpack_in(scratch.path())?, "it is no recording");
    }
    Ok((serde_json::from_slice(&fs::read(scratch.path().join(LABEL))?)?, Evidence::copy_of(scratch.path(), home)?))
}
