//! Takes members from the scratch folder of a tool that cannot write them to standard output.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;

use super::file;
use crate::case::Case;

/// Adds the plain files, and returns their number. No link is followed. `name` is given each path within the folder.
pub fn add_files(case: &mut Case, root: &Path, name: impl Fn(String) -> String) -> Result<usize> {
    let (mut waiting, mut count) = (vec![root.to_owned()], 0);
    while let Some(folder) = waiting.pop() {
        let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, own) = (entry.path(), entry.metadata()?);
            if own.is_dir() {
                waiting.push(path);
            } else if own.is_file() {
                let name = name(path.strip_prefix(root)?.to_string_lossy().into());
                case.stream(file(name, Some(own.len())), File::open(path)?)?;
                count += 1;
            }
        }
    }
    Ok(count)
}
