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

#[cfg(test)]
#[path = "../../../tests/manual.rs"]
mod manual;

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(command: &clap::Command, path: &str) -> String {
        let row = |command: &clap::Command| match command.has_subcommands() {
            true => rows(command, &format!("{path}{} ", command.get_name())),
            false => format!("| `{path}{}` | {} |\n", command.get_name(), command.get_about().unwrap()),
        };
        command.get_subcommands().filter(|command| !command.is_hide_set()).map(row).collect()
    }

    #[test]
    fn the_manual_lists_every_command_and_the_options_of_analyze() {
        let cli = crate::commands::Cli::command();
        let mut text = format!(
            "| Command | Does |\n|---|---|\n{}\n| Option of `analyze` | Meaning |\n|---|---|\n",
            rows(&cli, "")
        );
        let mut analyze = cli.find_subcommand("analyze").unwrap().clone().disable_help_flag(true);
        analyze.build();
        for option in analyze.get_arguments().filter(|option| !option.is_hide_set()) {
            text += &format!("| `{option}` | {} |\n", option.get_help().unwrap());
        }
        manual::assert_generated("settings.md", "commands", &text);
    }
}
