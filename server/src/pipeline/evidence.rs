//! An evidence folder while it is being filled, and the ways of keeping it afterwards.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use vivarium_model::evidence::{HTML_REPORT, ITEMS, MANIFEST, Manifest, REPORT, RUNS, StoredFile};
use vivarium_model::hash::{Hashing, Sha256};
use vivarium_model::policy::MAX_INPUT_BYTES;
use vivarium_model::report::Report;
use vivarium_model::text::from_bytes;
use vivarium_sandbox::home::{Home, Scratch};
use vivarium_sandbox::jail;

use super::input::Input;

const RECENT: &str = "evidence";
const PARTS: [&str; 5] = [MANIFEST, REPORT, HTML_REPORT, ITEMS, RUNS];

/// Removed when it is dropped, unless it was kept.
pub struct Evidence(Scratch);

impl Evidence {
    pub fn create(home: &Home) -> Result<Self> {
        let evidence = Self(home.scratch()?);
        for folder in [ITEMS, RUNS] {
            evidence.writing(fs::create_dir(evidence.path().join(folder)))?;
        }
        jail::make_readable(evidence.path())?;
        Ok(evidence)
    }

    /// A copy of a folder that was kept, which a jail can read whoever owns the original.
    pub fn copy_of(folder: &Path, home: &Home) -> Result<Self> {
        ensure!(
            folder.join(MANIFEST).is_file(),
            "{} is not an evidence folder: it has no {MANIFEST}",
            folder.display()
        );
        let evidence = Self(home.scratch()?);
        copy_parts(folder, evidence.path()).with_context(|| format!("cannot copy {}", folder.display()))?;
        jail::make_readable(evidence.path())?;
        Ok(evidence)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Streams a file in, under its hash.
    pub fn store(&self, input: &mut Input) -> Result<StoredFile> {
        let (stored, is_cut) = self.store_within(from_bytes(&input.name), &mut input.content, MAX_INPUT_BYTES, 0)?;
        ensure!(!is_cut, "{} is over the size limit of 1 GiB", stored.name);
        Ok(stored)
    }

    /// Of more than `most` bytes, only the first `kept` are stored. Returns whether that was so.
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
        self.path().join(ITEMS).join(stored.sha256.as_str())
    }

    pub fn create_run(&self, number: u32) -> Result<PathBuf> {
        let folder = self.path().join(RUNS).join(number.to_string());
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

    /// Moves it among the home's recent analyses, of which the oldest make way.
    pub fn keep_recent(self, home: &Home, most: usize) -> Result<PathBuf> {
        let place = home.folder(RECENT)?.join(format!(
            "{}-{}",
            SystemTime::UNIX_EPOCH.elapsed()?.as_millis(),
            std::process::id()
        ));
        fs::rename(self.path(), &place)?;
        for old in recent(home)?.iter().filter(|path| **path != place).skip(most - 1) {
            // Another analysis may be removing it too.
            let _ = fs::remove_dir_all(old);
        }
        Ok(place)
    }
}

/// What `analyze` has left in the home, the newest first.
pub fn recent(home: &Home) -> Result<Vec<PathBuf>> {
    let mut all: Vec<_> = fs::read_dir(home.folder(RECENT)?)?.flatten().map(|entry| entry.path()).collect();
    all.sort_by(|a, b| b.cmp(a));
    Ok(all)
}

fn copy_hashing(from: &mut impl Read, to: impl io::Write) -> io::Result<(u64, Sha256)> {
    let mut to = io::BufWriter::with_capacity(256 << 10, Hashing::new(to));
    Ok((io::copy(from, &mut to)?, to.into_inner()?.finish().1))
}

/// Fails now, and not after the run, if evidence cannot go there without replacing something.
pub fn prepare_destination(folder: &Path) -> Result<()> {
    let usable = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    usable.with_context(|| format!("cannot write to {}", folder.display()))?;
    let taken = PARTS.iter().find(|part| folder.join(part).symlink_metadata().is_ok());
    taken.map_or(Ok(()), |part| anyhow::bail!("{} already holds {part}; name a new folder", folder.display()))
}

/// Moves a kept folder's content to a prepared one. If that fails, the original stays whole.
pub fn move_to(from: &Path, to: &Path) -> Result<()> {
    if let Err(error) = copy_parts(from, to) {
        // Half an evidence folder would pass for a whole one.
        PARTS.iter().for_each(|part| _ = fs::remove_dir_all(to.join(part)).or_else(|_| fs::remove_file(to.join(part))));
        return Err(error).with_context(|| {
            format!("the evidence stays in {}, because it cannot be written to {}", from.display(), to.display())
        });
    }
    Ok(fs::remove_dir_all(from)?)
}

fn copy_parts(from: &Path, to: &Path) -> io::Result<()> {
    PARTS.iter().filter(|part| from.join(part).exists()).try_for_each(|part| copy(&from.join(part), &to.join(part)))
}

/// Follows no link.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let kind = from.symlink_metadata()?.file_type();
    if kind.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(name))?;
        }
    } else if kind.is_file() {
        fs::copy(from, to)?;
    }
    Ok(())
}
