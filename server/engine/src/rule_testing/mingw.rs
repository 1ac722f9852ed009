//! Compiles Windows test programs with MinGW, for rule samples and benchmarks that are kept as C source.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::input::Input;

const COMPILER: &str = "x86_64-w64-mingw32-gcc";

/// Compiles a source file. The program takes the source's name without `.c`.
pub fn compile(source: &Path) -> Result<Input> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join(source.file_stem().unwrap_or_default());
    let status = Command::new(COMPILER).arg("-s").arg(source).arg("-o").arg(&program).status();
    let status =
        status.with_context(|| format!("{} needs {COMPILER}; install gcc-mingw-w64-x86-64-win32", source.display()))?;
    ensure!(status.success(), "{} does not compile", source.display());
    Input::open(&program)
}
