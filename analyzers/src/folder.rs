//! Reads an evidence folder.

use std::fs::File;
use std::io::ErrorKind;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use memmap2::Mmap;
use serde::Deserialize;
use vivarium_model::evidence::{FORMAT, MANIFEST, Manifest};

pub struct Folder(PathBuf);

/// A file's content, mapped so that a large one costs no memory.
pub struct Bytes(Option<Mmap>);

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self(path.into())
    }

    pub fn manifest(&self) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let bytes = self.read(MANIFEST)?;
        let Version { format } = serde_json::from_slice(&bytes).context("the evidence has no valid manifest")?;
        ensure!(
            format <= FORMAT,
            "the evidence is in format {format}, and this version reads up to {FORMAT}; upgrade Vivarium"
        );
        serde_json::from_slice(&bytes).context("the evidence has no valid manifest")
    }

    pub fn read(&self, name: &str) -> Result<Bytes> {
        self.read_if_present(name)?.with_context(|| format!("the evidence lacks {name}"))
    }

    pub fn read_if_present(&self, name: &str) -> Result<Option<Bytes>> {
        let file = match File::open(self.0.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened.with_context(|| format!("cannot read {name} in the evidence"))?,
        };
        // SAFETY: evidence is finished before it is analysed, and the jail has it mounted read-only.
        let mapped = (file.metadata()?.len() > 0).then(|| unsafe { Mmap::map(&file) });
        Ok(Some(Bytes(mapped.transpose()?)))
    }
}
