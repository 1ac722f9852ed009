//! Creates an evidence folder, and stores the items, runs, manifest and report in it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vivarium_model::evidence::{ITEMS, MANIFEST, Manifest, REPORT, RUNS, StoredFile, item_path, run_path};
use vivarium_model::hash::{Hashing, Sha256};
use vivarium_model::policy::MAX_INPUT_BYTES;
use vivarium_model::report::Report;
use vivarium_model::text::from_bytes;
use vivarium_sandbox::home::{Home, Scratch};
use vivarium_sandbox::jail;

use crate::input::Input;

/// An evidence folder. Dropping this value removes the folder, unless it has been moved away.
pub struct Evidence(pub(super) Scratch);

impl Evidence {
    pub fn create(home: &Home) -> Result<Self> {
        let evidence = Self(home.scratch()?);
        for folder in [ITEMS, RUNS] {
            evidence.writing(fs::create_dir(evidence.path().join(folder)))?;
        }
        jail::make_readable(evidence.path())?;
        Ok(evidence)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Copies a file into the folder, and names it by its hash.
    pub fn store(&self, input: &mut Input) -> Result<StoredFile> {
        let (stored, is_cut) = self.store_within(from_bytes(&input.name), &mut input.content, MAX_INPUT_BYTES, 0)?;
        ensure!(!is_cut, "{} is over the size limit of 1 GiB", stored.name);
        Ok(stored)
    }

    /// Stores the content, or only its first `kept` bytes if it has more than `most`. Also returns whether it was cut.
    pub fn store_within(
        &self,
        name: String,
        content: &mut dyn Read,
        most: u64,
        kept: u64,
    ) -> Result<(StoredFile, bool)> {
        let incoming = self.path().join(ITEMS).join("incoming");
        let mut store = || {
            let file = File::create(&incoming)?;
            let (mut size, mut sha256) = copy_hashing(&mut content.take(most + 1), &file)?;
            let is_cut = size > most;
            if is_cut {
                file.set_len(kept)?;
                (size, sha256) = copy_hashing(&mut File::open(&incoming)?, io::sink())?;
            }
            io::Result::Ok((size, sha256, is_cut))
        };
        let (size, sha256, is_cut) =
            store().with_context(|| format!("cannot copy a file to {}", self.path().display()))?;
        let stored = StoredFile { name, size, sha256 };
        // Renaming over a file makes some file systems write it out at once.
        if self.item(&stored).exists() {
            fs::remove_file(incoming)?
        } else {
            fs::rename(incoming, self.item(&stored))?
        }
        jail::make_readable(&self.item(&stored))?;
        Ok((stored, is_cut))
    }

    pub fn item(&self, stored: &StoredFile) -> PathBuf {
        self.path().join(item_path(&stored.sha256))
    }

    pub fn create_run(&self, number: u32) -> Result<PathBuf> {
        let folder = self.path().join(run_path(number));
        self.writing(fs::create_dir(&folder))?;
        jail::make_readable(&folder)?;
        Ok(folder)
    }

    pub fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        self.writing(fs::write(self.path().join(MANIFEST), serde_json::to_vec_pretty(manifest)?))?;
        jail::make_readable(&self.path().join(MANIFEST))
    }

    pub fn write_report(&self, report: &Report) -> Result<()> {
        self.writing(fs::write(self.path().join(REPORT), serde_json::to_vec_pretty(report)?))
    }

    pub fn is_short_of_space(&self) -> bool {
        jail::is_short_of_space(self.path())
    }

    pub fn writing<T>(&self, result: io::Result<T>) -> Result<T> {
        result.with_context(|| format!("cannot write to {}", self.path().display()))
    }
}

fn copy_hashing(from: &mut impl Read, to: impl io::Write) -> io::Result<(u64, Sha256)> {
    let mut to = io::BufWriter::with_capacity(256 << 10, Hashing::new(to));
    Ok((io::copy(from, &mut to)?, to.into_inner()?.finish().1))
}
