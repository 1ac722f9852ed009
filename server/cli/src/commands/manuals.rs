//! Implements `vivarium manuals`, which writes the manual pages and shell completions that a package installs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

pub fn write(folder: &Path) -> Result<()> {
    let (mut command, pages) = (super::Cli::command(), folder.join("man1"));
    let written = fs::create_dir_all(&pages).and_then(|()| {
        clap_mangen::generate_to(command.clone(), &pages)?;
        let mut shells = [Shell::Bash, Shell::Zsh, Shell::Fish].into_iter();
        shells.try_for_each(|shell| clap_complete::generate_to(shell, &mut command, "vivarium", folder).map(drop))
    });
    written.with_context(|| format!("cannot write to {}", folder.display()))
}
