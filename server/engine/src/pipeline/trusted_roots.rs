//! Reads the operator's trusted roots for Authenticode from a folder in the home. Only the jail parses them.

use std::fs;
use std::io::{self, ErrorKind};

use anyhow::{Context, Result, ensure};
use vivarium_sandbox::home::Home;

const FOLDER: &str = "trusted-roots";
/// All the roots that Windows trusts take about 1 MiB.
const MAX_BYTES: u64 = 4 << 20;

pub fn read(home: &Home) -> Result<Vec<Vec<u8>>> {
    let folder = home.path().join(FOLDER);
    let read = || {
        let mut paths = match fs::read_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
        };
        paths.retain(|path| path.is_file());
        paths.sort();
        let bytes = paths.iter().map(|path| Ok(path.metadata()?.len())).sum::<io::Result<u64>>()?;
        ensure!(bytes <= MAX_BYTES, "they are over {} MiB", MAX_BYTES >> 20);
        Ok(paths.iter().map(fs::read).collect::<io::Result<_>>()?)
    };
    read().with_context(|| format!("cannot read the trusted roots in {}", folder.display()))
}
