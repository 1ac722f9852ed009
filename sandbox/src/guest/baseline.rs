//! Records the pages and strings of a clean guest's disk and RAM, so that analysis does not blame them on a sample.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nix::unistd::{Whence, lseek};

use crate::machine::files;
use crate::machine::pages::{PAGE_BYTES, fingerprint};

const WINDOW_BYTES: u64 = 16 << 20;

/// The analyzers' function for extracting indicators. It is passed in because this crate does not depend on them.
#[derive(Clone, Copy)]
pub struct StringFinder {
    pub find: fn(&[u8]) -> Vec<String>,
    /// Changes whenever `find` does.
    pub version: u32,
}

pub fn write(images: &[PathBuf], finder: StringFinder, folder: &Path) -> Result<()> {
    let (mut pages, mut strings) = (BTreeSet::new(), BTreeSet::new());
    for image in images {
        for_each_window(&File::open(image)?, |window| {
            pages.extend(window.chunks_exact(PAGE_BYTES).map(fingerprint));
            strings.extend((finder.find)(window));
        })?;
    }
    fs::write(folder.join(files::KNOWN_PAGES), Vec::from_iter(pages).as_flattened())?;
    Ok(fs::write(folder.join(files::KNOWN_STRINGS), Vec::from_iter(strings).join("\n"))?)
}

/// Visits the file's data and skips its holes. The windows overlap by one page, so that no string is cut.
fn for_each_window(file: &File, mut visit: impl FnMut(&[u8])) -> Result<()> {
    let (mut window, mut position) = (Vec::new(), 0);
    while let Ok(start) = lseek(file, position, Whence::SeekData) {
        position = lseek(file, start, Whence::SeekHole)?;
        let end = position.cast_unsigned();
        for at in (start.cast_unsigned()..end).step_by(WINDOW_BYTES as usize) {
            window.resize((end - at).min(WINDOW_BYTES + PAGE_BYTES as u64) as usize, 0);
            file.read_exact_at(&mut window, at)?;
            visit(&window);
        }
    }
    Ok(())
}
