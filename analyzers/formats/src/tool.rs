//! Runs the external tools that parse some formats. They run in the same jail, under the same limits.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Child, Command, Stdio};

use anyhow::{Result, ensure};

/// This exceeds the listing of the largest archive that the limits allow.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const MAX_STDERR_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Tool {
    pub program: &'static str,
    /// The Debian package that installs the program.
    pub package: &'static str,
}

#[derive(Debug, thiserror::Error)]
#[error("this type is opened with {}, which is not installed; the package is {}", .0.program, .0.package)]
pub struct Missing(Tool);

#[derive(Debug, thiserror::Error)]
#[error("it is packed or locked with a method that cannot be read here")]
pub struct UnknownMethod;

/// A running tool. Reading from it yields the tool's standard output, and dropping it kills the tool.
pub struct Running {
    child: Child,
    stderr: File,
}

pub struct ToolExit {
    pub status: Option<i32>,
    pub stderr: String,
}

impl Tool {
    pub fn start(self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Running> {
        let stderr = tempfile::tempfile()?;
        let mut command = Command::new(self.program);
        command.args(arguments).env("LC_ALL", "C.UTF-8").stdin(Stdio::null());
        // Looking through the host's fonts takes longer than drawing a page without them.
        command.env("FONTCONFIG_FILE", "/dev/null");
        // Tesseract's threads spend more time waiting for each other than they save.
        command.env("OMP_THREAD_LIMIT", "1");
        match command.stdout(Stdio::piped()).stderr(stderr.try_clone()?).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Missing(self).into()),
            child => Ok(Running { child: child?, stderr }),
        }
    }

    pub fn run(self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<(Vec<u8>, ToolExit)> {
        let (mut running, mut output) = (self.start(arguments)?, Vec::new());
        let size = (&mut running).take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
        ensure!((size as u64) < MAX_OUTPUT_BYTES, "{} printed more than {} MiB", self.program, MAX_OUTPUT_BYTES >> 20);
        Ok((output, running.finish()?))
    }
}

impl Running {
    /// Closes the tool's output and waits for it to exit. A tool that is still writing fails on the closed pipe.
    pub fn finish(mut self) -> Result<ToolExit> {
        drop(self.child.stdout.take());
        let (status, mut bytes) = (self.child.wait()?.code(), Vec::new());
        self.stderr.rewind()?;
        (&self.stderr).take(MAX_STDERR_BYTES).read_to_end(&mut bytes)?;
        Ok(ToolExit { status, stderr: String::from_utf8_lossy(&bytes).into() })
    }
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.child.stdout.as_mut().map_or(Ok(0), |output| output.read(buffer))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = (self.child.kill(), self.child.wait());
    }
}

impl ToolExit {
    pub fn is_good(&self) -> bool {
        self.status == Some(0)
    }

    /// Returns whether 7-Zip or The Unarchiver failed for want of a decoder.
    pub fn lacks_method(&self) -> bool {
        let stderr = self.stderr.to_lowercase();
        !self.is_good() && (stderr.contains("unsupported method") || stderr.contains("not fully supported"))
    }
}
