//! Reads an evidence folder.

use std::fs::File;
use std::io::ErrorKind;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use memmap2::{Mmap, MmapOptions, UncheckedAdvice};
use serde::Deserialize;
use vivarium_model::evidence::{FORMAT, MANIFEST, Manifest};

pub struct Folder(PathBuf);

/// A thread keeps releasing the pages of any larger file, so that its size does not add to resident memory.
const MAX_RESIDENT_BYTES: usize = 8 << 20;
const RELEASE_INTERVAL: Duration = Duration::from_millis(1);

/// The memory-mapped content of a file.
pub struct Bytes(Option<Arc<Mmap>>);

impl Bytes {
    fn of(mapped: Mmap) -> Self {
        let mapped = Arc::new(mapped);
        if mapped.len() > MAX_RESIDENT_BYTES {
            let watched = Arc::downgrade(&mapped);
            // Without the thread, the kernel takes the pages back only when it needs them.
            let _ = thread::Builder::new().spawn(move || {
                while let Some(mapped) = watched.upgrade() {
                    // SAFETY: the mapping is shared and read-only, so a page that is read again comes back the same.
                    let _ = unsafe { mapped.unchecked_advise(UncheckedAdvice::DontNeed) };
                    drop(mapped);
                    thread::sleep(RELEASE_INTERVAL);
                }
            });
        }
        Self(Some(mapped))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |mapped| mapped)
    }
}

/// Maps a memfd that is sealed against writing.
pub fn sealed(file: &File) -> Result<Mmap> {
    // SAFETY: the seal stops any change. The mapping is private because older kernels refuse a
    // shared one of such a file.
    Ok(unsafe { MmapOptions::new().map_copy_read_only(file) }?)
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
        // SAFETY: a file is finished before it is read, and the jail has it mounted read-only.
        let mapped = (file.metadata()?.len() > 0).then(|| unsafe { Mmap::map(&file) });
        Ok(Some(mapped.transpose()?.map_or(Bytes(None), Bytes::of)))
    }
}
