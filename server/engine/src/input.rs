//! Opens the files that a user submits, and makes their names safe for the guest.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use vivarium_model::policy::MAX_INPUT_BYTES;

/// Linux's limit on one name.
const MAX_NAME_BYTES: usize = 255;

pub struct Input {
    pub name: Vec<u8>,
    pub content: Box<dyn Read + Send>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            name: path.file_name().unwrap_or_default().as_bytes().into(),
            content: Box::new(Self::open_file(path)?),
        })
    }

    /// Wraps a URL as an input whose name and content are both the URL.
    pub fn link(url: &str) -> Self {
        Self { name: url.into(), content: Box::new(std::io::Cursor::new(url.to_owned())) }
    }

    /// Checks the file's type before opening it, since opening a pipe blocks and opening a device may have side
    /// effects.
    pub fn open_file(path: &Path) -> Result<File> {
        let open = || {
            let found = fs::metadata(path)?;
            match found.file_type() {
                kind if kind.is_dir() => bail!("it is a folder, not a file"),
                kind if kind.is_fifo() || kind.is_socket() => {
                    bail!("it is a pipe or a socket; save its content to a file first")
                }
                kind if !kind.is_file() => bail!("it is a device, not a file"),
                _ => ensure!(
                    found.len() <= MAX_INPUT_BYTES,
                    "its {} bytes are over the size limit of 1 GiB",
                    found.len()
                ),
            }
            Ok(File::open(path)?)
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn from_text(name: &str, text: &'static str) -> Self {
        Self { name: name.into(), content: Box::new(text.as_bytes()) }
    }

    pub fn guest_name(&self) -> Vec<u8> {
        guest_name(&self.name)
    }
}

/// Turns a name into a safe single file name. A long name keeps its end, where the extension is.
pub fn guest_name(name: &[u8]) -> Vec<u8> {
    let last = name.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
    match &last[last.len().saturating_sub(MAX_NAME_BYTES)..] {
        b"" | b"." | b".." => b"sample".into(),
        name => name.iter().map(|byte| if *byte == 0 { b'_' } else { *byte }).collect(),
    }
}
