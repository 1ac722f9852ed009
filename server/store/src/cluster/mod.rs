//! Starts the private PostgreSQL cluster in the home folder, which runs only while a command is using it.
//!
//! Three file locks coordinate this. Each command holds a shared lock on `users`, the [keeper](keeper) holds `keeper`
//! while the server runs, and a process holds `turn` while it starts or stops the server. The kernel releases all three
//! even after `kill -9`.

pub mod keeper;
pub mod programs;

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use vivarium_sandbox::home::Home;

/// The database role that Vivarium connects as, to the database `postgres`.
pub const ROLE: &str = "vivarium";
const FOLDER: &str = "postgres";
const DATA: &str = "data";
const LOG: &str = "log";
const MAX_LOG_BYTES: u64 = 16 << 20;
const PORT: u16 = 5432;
const TICK: Duration = Duration::from_millis(10);
/// Starting can take this long because crash recovery replays up to `max_wal_size` of log.
const STARTING: Duration = Duration::from_secs(300);
const STOPPING: Duration = Duration::from_secs(30);
/// How often to try starting. The backends of a killed server take a moment to exit, and block a new server until then.
const STARTS: u32 = 6;

pub struct Cluster {
    folder: PathBuf,
    users: File,
    /// The data folder. The socket is opened through this descriptor, since the home's path may be too long for a
    /// socket address.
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

/// Starts the server unless it is running, and waits until it is ready. The caller must hold `turn`.
fn start(folder: &Path) -> Result<()> {
    let (started, mut starts, mut earlier_bytes) = (Instant::now(), 0, 0);
    loop {
        let keeper = lock_file(folder, "keeper")?;
        if keeper.try_lock().is_ok() {
            // Fails at once if the server program is missing, since retrying would not help.
            programs::server_program(folder)?;
            if starts == STARTS {
                // Every attempt logs the same error, so only the last is quoted.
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

/// Returns whether `postmaster.pid` says `ready` and the socket accepts connections. A killed server leaves the file
/// behind, so the file alone is not enough.
fn is_ready(data: &Path) -> bool {
    let says_so = fs::read_to_string(data.join("postmaster.pid")).is_ok_and(|file| file.trim_end().ends_with("ready"));
    let connect = |folder: File| {
        std::os::unix::net::UnixStream::connect(format!("/proc/self/fd/{}/.s.PGSQL.{PORT}", folder.as_raw_fd()))
    };
    says_so && File::open(data).and_then(connect).is_ok()
}

/// Starts the keeper, which inherits the lock as its standard input. Returns the offset of its output in the log.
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
