//! The private PostgreSQL cluster in the home. It runs while any command uses it, and no longer.
//!
//! Three file locks arrange that: every user shares `users`, the [keeper](keeper) holds `keeper` while the server
//! runs, and whoever starts or stops the server holds `turn`. The kernel frees all three after `kill -9`.

pub mod keeper;
mod programs;

use std::fs::{
    File, {self},
};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use vivarium_sandbox::home::Home;

pub use self::programs::program;

/// The cluster's role. Its database is `postgres`.
pub const ROLE: &str = "vivarium";
const FOLDER: &str = "postgres";
const DATA: &str = "data";
const LOG: &str = "log";
const MAX_LOG_BYTES: u64 = 16 << 20;
const PORT: u16 = 5432;
const TICK: Duration = Duration::from_millis(10);
/// Recovery after a crash replays up to `max_wal_size` of log.
const STARTING: Duration = Duration::from_secs(300);
const STOPPING: Duration = Duration::from_secs(30);
/// The backends of a server that was killed take a moment to notice, and no new one starts until they have.
const STARTS: u32 = 6;

pub struct Cluster {
    folder: PathBuf,
    users: File,
    /// The socket is reached through this, since the home's path may be too long for a socket's.
    data: File,
}

impl Cluster {
    pub fn exists(home: &Home) -> bool {
        home.path().join(FOLDER).join(DATA).exists()
    }

    pub fn join(home: &Home) -> Result<Self> {
        let folder = home.folder(FOLDER)?;
        let join = || {
            let _turn = take(&folder, "turn")?;
            let users = lock_file(&folder, "users")?;
            users.lock_shared()?;
            if !folder.join(DATA).exists() {
                programs::create(&folder)?;
            }
            start(&folder)?;
            anyhow::Ok(Self { users, data: File::open(folder.join(DATA))?, folder: folder.clone() })
        };
        join().with_context(|| format!("cannot start the private PostgreSQL in {}", folder.display()))
    }

    pub fn options(&self) -> PgConnectOptions {
        let socket = format!("/proc/self/fd/{}", self.data.as_raw_fd());
        let options = PgConnectOptions::new_without_pgpass().socket(socket).port(PORT);
        options.username(ROLE).database("postgres").ssl_mode(PgSslMode::Disable)
    }

    /// Starts the server again if it has died.
    pub fn revive(&self) -> Result<()> {
        let _turn = take(&self.folder, "turn")?;
        start(&self.folder)
    }

    pub fn leave(&self) {
        let started = Instant::now();
        let is_unused = || take(&self.folder, "turn").is_ok_and(|_turn| is_free(&self.folder, "users"));
        if self.users.unlock().is_ok() {
            while is_unused() && !is_free(&self.folder, "keeper") && started.elapsed() < STOPPING {
                thread::sleep(TICK);
            }
        }
    }
}

/// The caller holds `turn`.
fn start(folder: &Path) -> Result<()> {
    let (started, mut starts, mut earlier_bytes) = (Instant::now(), 0, 0);
    loop {
        let keeper = lock_file(folder, "keeper")?;
        if keeper.try_lock().is_ok() {
            // Trying again does not mend a missing program.
            programs::server_program(folder)?;
            if starts == STARTS {
                // Every start leaves the same complaint, so only the last one is quoted.
                let log = fs::read(folder.join(LOG))?;
                let log = String::from_utf8_lossy(log.get(earlier_bytes..).unwrap_or(&log));
                let last: Vec<_> = log.lines().rev().take(3).collect();
                bail!("it stopped at once: {}", last.into_iter().rev().collect::<Vec<_>>().join("\n"));
            }
            thread::sleep(Duration::from_millis(200) * starts);
            starts += 1;
            earlier_bytes = spawn_keeper(folder, keeper)?;
        } else if is_ready(&folder.join(DATA)) {
            return Ok(());
        }
        ensure!(started.elapsed() < STARTING, "it is still not ready; see {}", folder.join(LOG).display());
        thread::sleep(TICK);
    }
}

/// The server says so in its lock file. One that was killed leaves that behind, but nothing listens on its socket.
fn is_ready(data: &Path) -> bool {
    let says_so = fs::read_to_string(data.join("postmaster.pid")).is_ok_and(|file| file.trim_end().ends_with("ready"));
    let connect = |folder: File| {
        std::os::unix::net::UnixStream::connect(format!("/proc/self/fd/{}/.s.PGSQL.{PORT}", folder.as_raw_fd()))
    };
    says_so && File::open(data).and_then(connect).is_ok()
}

/// The lock goes with the keeper as its standard input. Returns where in the log its output begins.
fn spawn_keeper(folder: &Path, lock: File) -> Result<usize> {
    let log = File::options().create(true).append(true).open(folder.join(LOG))?;
    if log.metadata()?.len() > MAX_LOG_BYTES {
        log.set_len(0)?;
    }
    let earlier_bytes = log.metadata()?.len() as usize;
    let mut command = Command::new("/proc/self/exe");
    command.arg0("postgres-keeper").arg(keeper::ARGUMENT).arg(folder).current_dir("/").process_group(0);
    let mut keeper = command.stdin(lock).stdout(Stdio::null()).stderr(log).spawn()?;
    thread::spawn(move || keeper.wait());
    Ok(earlier_bytes)
}

fn lock_file(folder: &Path, name: &str) -> std::io::Result<File> {
    File::options().create(true).append(true).open(folder.join(name))
}

fn take(folder: &Path, name: &str) -> std::io::Result<File> {
    let file = lock_file(folder, name)?;
    file.lock()?;
    Ok(file)
}

fn is_free(folder: &Path, name: &str) -> bool {
    File::open(folder.join(name)).map_or(true, |file| file.try_lock().is_ok())
}
