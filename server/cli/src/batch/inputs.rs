//! Finds a batch's inputs, and works out which of them still need a row in the output file.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use vivarium_engine::input::Input;
use vivarium_model::hash::Hashing;
use vivarium_model::text::{spell, unspell};
use vivarium_store::batches::Batch;
use vivarium_store::objects::Blob;
use walkdir::WalkDir;

use super::row::Row;

pub fn text_of(path: &Path) -> String {
    spell(path.as_os_str().as_bytes())
}

fn path_of(text: &str) -> PathBuf {
    OsString::from_vec(unspell(text)).into()
}

/// Returns every file under `roots` once. A folder that cannot be entered is returned too, and fails when it is read. A
/// link to a folder is followed only if it is a root, so the walk cannot loop or leave the roots.
pub fn walk(roots: &[PathBuf], left_out: [&Path; 2]) -> Vec<PathBuf> {
    let (mut inputs, mut seen, mut places) = (Vec::new(), HashSet::new(), Places::default());
    for root in roots {
        let is_left_out = |folder: &Path| folder.canonicalize().is_ok_and(|real| left_out.contains(&real.as_path()));
        let is_wanted =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_type().is_dir() || !is_left_out(entry.path());
        for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let path = match entry {
                Ok(entry) if entry.file_type().is_dir() || entry.depth() == 0 && entry.path().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) => error.path().unwrap_or(root).into(),
            };
            let place = places.of(&path);
            if !left_out.contains(&place.as_path()) && seen.insert(place) {
                inputs.push(path);
            }
        }
    }
    inputs
}

/// Canonicalises the folder part of paths. Two spellings of one path are one input, but two links to one file are two.
#[derive(Default)]
struct Places(HashMap<PathBuf, PathBuf>);

impl Places {
    fn of(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path.into() };
        let real = |folder: &PathBuf| Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| folder.clone());
        self.0.entry(folder.into()).or_insert_with_key(real).join(name)
    }
}

/// Returns the rows that are still valid, and a task for each input that is new, changed since `written`, or has a gap
/// in `redo`.
pub fn compare(
    batch: &Batch,
    rows: Vec<Row>,
    inputs: Vec<PathBuf>,
    written: SystemTime,
    redo: &[String],
) -> (Vec<Row>, Vec<Task>) {
    let (mut places, folder) = (Places::default(), path_of(&batch.folder));
    let mut place_of = |text: &str| places.of(&folder.join(path_of(text)));
    let known: HashMap<_, _> = rows.iter().enumerate().map(|(index, row)| (place_of(&row.path), index)).collect();
    let taken_out: HashMap<_, _> = batch.redo.iter().map(|text| (place_of(text), text)).collect();
    // Relative paths in the output file start from the batch's original folder, so from elsewhere new rows get absolute
    // ones.
    let is_at_home = std::env::current_dir().is_ok_and(|here| here == folder);
    let (mut tasks, mut outdated) = (Vec::new(), HashSet::new());
    for path in inputs {
        let place = places.of(&path);
        let (text, is_again, force) = match (known.get(&place), taken_out.get(&place)) {
            (Some(index), _) => {
                let force = rows[*index].gaps.iter().any(|gap| redo.contains(gap));
                if !force && !has_changed(&path, &rows[*index], written) {
                    continue;
                }
                outdated.insert(*index);
                (rows[*index].path.clone(), true, force)
            }
            (None, Some(text)) => ((*text).clone(), true, true),
            (None, None) => (text_of(if is_at_home { &path } else { &place }), false, false),
        };
        tasks.push(Task { path, text, is_again, force });
    }
    let standing = rows.into_iter().enumerate().filter(|(index, _)| !outdated.contains(index));
    (standing.map(|(_, row)| row).collect(), tasks)
}

pub struct Task {
    pub path: PathBuf,
    /// The path as it is written in the row.
    pub text: String,
    pub is_again: bool,
    pub force: bool,
}

fn has_changed(path: &Path, row: &Row, written: SystemTime) -> bool {
    let Ok(found) = path.metadata() else { return false };
    // File times are coarse, so two seconds are added as a margin.
    let touched = SystemTime::UNIX_EPOCH + Duration::from_secs(found.ctime().max(0).cast_unsigned() + 2);
    let is_suspect = touched > written || (row.size != Some(found.len()) && row.wrapper.is_none());
    is_suspect
        && read(path).is_ok_and(|blob| row.wrapper.as_deref().or(row.sha256.as_deref()) != Some(blob.sha256.as_str()))
}

pub fn read(path: &Path) -> Result<Blob> {
    if path.is_dir() {
        let cause = path
            .read_dir()
            .err()
            .map_or("it is a link to a folder; name it to have it walked".into(), |error| error.to_string());
        anyhow::bail!("cannot read {}: {cause}", path.display());
    }
    let (file, mut hashing) = (Input::open_file(path)?, Hashing::new(io::sink()));
    let mut content =
        io::Read::take(io::BufReader::with_capacity(1 << 20, &file), vivarium_model::policy::MAX_INPUT_BYTES);
    let size = io::copy(&mut content, &mut hashing).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Blob::of(file, hashing.finish().1, size))
}
