//! Plants canaries on the host (a secret, a file and a listener) that jails and guests must fail to reach.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, ensure};
use memchr::memmem;
use tempfile::NamedTempFile;

pub const VARIABLE: &str = "VIVARIUM_SELFTEST_SECRET";

pub struct Canary {
    /// The secret that is planted in this process's environment and in the file.
    pub secret: String,
    file: NamedTempFile,
    listener: TcpListener,
}

impl Canary {
    pub fn plant() -> Result<Self> {
        let secret = fs::read_to_string("/proc/sys/kernel/random/uuid")?.trim().to_owned();
        // SAFETY: the only other thread waits for a signal, and reads no environment.
        unsafe { std::env::set_var(VARIABLE, &secret) };
        // The file is world-readable, so that only the sandbox's isolation protects it.
        let mut file = tempfile::Builder::new().prefix("vivarium-selftest-").tempfile()?;
        file.as_file().set_permissions(Permissions::from_mode(0o644))?;
        file.write_all(secret.as_bytes())?;
        let listener = TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        Ok(Self { secret, file, listener })
    }

    pub fn path(&self) -> String {
        self.file.path().display().to_string()
    }

    pub fn port(&self) -> Result<u16> {
        Ok(self.listener.local_addr()?.port())
    }

    /// Fails if anything connected to the listener. Then connects itself, to show that a connection would have been
    /// noticed.
    pub fn assert_not_reached(&self) -> Result<()> {
        ensure!(
            self.listener.accept().is_err_and(|error| error.kind() == ErrorKind::WouldBlock),
            "the host's listener was reached"
        );
        let _own = TcpStream::connect(self.listener.local_addr()?)?;
        self.listener.set_nonblocking(false)?;
        self.listener.accept()?;
        Ok(self.listener.set_nonblocking(true)?)
    }

    /// Fails if any file under `path` contains the secret. Returns how many files it searched.
    pub fn assert_absent_from(&self, path: &Path) -> Result<usize> {
        if path.is_dir() {
            return fs::read_dir(path)?.map(|entry| self.assert_absent_from(&entry?.path())).sum();
        }
        ensure!(
            memmem::find(&fs::read(path)?, self.secret.as_bytes()).is_none(),
            "the secret is in {}",
            path.display()
        );
        Ok(1)
    }
}
