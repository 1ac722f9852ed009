//! Starts the programs that read some formats for us. They share the jail and its limits.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{
    Read, Seek, {self},
};
use std::process::{Child, Command, Stdio};

use anyhow::{Result, ensure};

/// Above the listing of the largest archive that the limits let through.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;
const MAX_COMPLAINT_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Tool {
    pub program: &'static str,
    /// Debian's.
    pub package: &'static str,
}

#[derive(Debug, thiserror::Error)]
#[error("this type is opened with {}, which is not installed; the package is {}", .0.program, .0.package)]
pub struct Missing(Tool);

/// Reading it gives the program's output. It is ended when this is dropped.
pub struct Running {
    child: Child,
    complaints: File,
}

pub struct Ending {
    pub status: Option<i32>,
    pub complaints: String,
}

impl Tool {
    pub fn start(self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Running> {
        let complaints = tempfile::tempfile()?;
        let mut command = Command::new(self.program);
        command.args(arguments).env("LC_ALL", "C.UTF-8").stdin(Stdio::null());
        // Looking through the host's fonts takes longer than drawing a page without them.
        command.env("FONTCONFIG_FILE", "/dev/null");
        match command.stdout(Stdio::piped()).stderr(complaints.try_clone()?).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Missing(self).into()),
            child => Ok(Running { child: child?, complaints }),
        }
    }

    pub fn run(self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<(Vec<u8>, Ending)> {
        let (mut running, mut output) = (self.start(arguments)?, Vec::new());
        let size = (&mut running).take(MAX_OUTPUT_BYTES).read_to_end(&mut output)?;
        ensure!((size as u64) < MAX_OUTPUT_BYTES, "{} printed more than {} MiB", self.program, MAX_OUTPUT_BYTES >> 20);
        Ok((output, running.finish()?))
    }
}

impl Running {
    /// A program that still had more to say fails.
    pub fn finish(mut self) -> Result<Ending> {
        drop(self.child.stdout.take());
        let (status, mut said) = (self.child.wait()?.code(), Vec::new());
        self.complaints.rewind()?;
        (&self.complaints).take(MAX_COMPLAINT_BYTES).read_to_end(&mut said)?;
        Ok(Ending { status, complaints: String::from_utf8_lossy(&said).into() })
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

impl Ending {
    pub fn is_good(&self) -> bool {
        self.status == Some(0)
    }
}
