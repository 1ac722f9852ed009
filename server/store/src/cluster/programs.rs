//! Runs PostgreSQL's own programs on the private cluster, never as root.

use std::ffi::CString;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::prctl::set_pdeathsig;
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::{User, geteuid, setgid, setgroups, setuid};

use super::{DATA, PORT, ROLE};

const VERSIONS: &str = "/usr/lib/postgresql";
/// Where the data folder is bind-mounted for the `postgres` user, who may not be able to traverse its real path.
const MOUNTED: &str = "/mnt";
const SETTINGS: [&str; 6] = [
    "listen_addresses=",
    // The socket is in the data folder, which only its owner can enter. There is no other authentication.
    "unix_socket_directories=.",
    "max_connections=200",
    // This is well under the free space that Vivarium reserves on the disk.
    "max_wal_size=256MB",
    // A failed statement's values may be secrets or a sample's strings.
    "log_error_verbosity=terse",
    // Compiling a query takes longer than running any of ours.
    "jit=off",
];

/// Returns the path of a program from the newest installed version of PostgreSQL.
pub fn program(name: &str) -> Result<PathBuf> {
    let versions = fs::read_dir(VERSIONS).into_iter().flatten().flatten();
    let numbered = versions.filter_map(|entry| Some((entry.file_name().to_str()?.parse::<u32>().ok()?, entry.path())));
    let newest = numbered.filter(|(_, folder)| folder.join("bin/postgres").exists()).max();
    let (_, folder) = newest.context("install the package postgresql, as scripts/run does, or set DATABASE_URL")?;
    Ok(folder.join("bin").join(name))
}

/// Creates the cluster under a temporary name and then renames it, so that the data folder is never incomplete.
pub fn create(folder: &Path) -> Result<()> {
    let new = folder.join("data.new");
    if new.exists() {
        fs::remove_dir_all(&new)?;
    }
    DirBuilder::new().mode(0o700).create(&new)?;
    let mut initdb = command(&program("initdb")?, &new)?;
    let done = initdb.args(["--username", ROLE, "--auth=trust", "--encoding=UTF8", "--locale=C"]).output()?;
    ensure!(done.status.success(), "initdb failed: {}", String::from_utf8_lossy(&done.stderr).trim());
    fs::rename(new, folder.join(DATA))?;
    Ok(File::open(folder)?.sync_all()?)
}

/// Returns the path of the server program of the version that created the cluster.
pub fn server_program(folder: &Path) -> Result<PathBuf> {
    let version =
        fs::read_to_string(folder.join(DATA).join("PG_VERSION")).context("the data folder has no PG_VERSION")?;
    let version = version.trim();
    let program = Path::new(VERSIONS).join(version).join("bin/postgres");
    ensure!(
        program.exists(),
        "this cluster was made by PostgreSQL {version}, which is not installed; nothing was changed. Install the package \
         postgresql-{version}, and it starts as it is. To leave that version behind, see Upgrading in docs/service.md"
    );
    Ok(program)
}

pub fn server(folder: &Path) -> Result<Command> {
    let mut server = command(&server_program(folder)?, &folder.join(DATA))?;
    server.args(["-p", &PORT.to_string()]).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    Ok(server)
}

fn command(program: &Path, data: &Path) -> Result<Command> {
    let user =
        geteuid().is_root().then(|| User::from_name("postgres")?.context("there is no user postgres")).transpose()?;
    if let Some(user) =
        user.as_ref().filter(|user| !data.metadata().is_ok_and(|found| found.uid() == user.uid.as_raw()))
    {
        // The folder is new, or was restored from a backup without its owner.
        for entry in walkdir::WalkDir::new(data).into_iter().flatten().filter(|entry| !entry.path_is_symlink()) {
            chown(entry.path(), Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        }
    }
    let mut command = Command::new(program);
    command.env_clear().current_dir("/").stdin(Stdio::null());
    command.arg("-D").arg(if user.is_some() { Path::new(MOUNTED) } else { data });
    let source = CString::new(data.as_os_str().as_encoded_bytes())?;
    // SAFETY: the closure makes only system calls, on values that were prepared before the fork.
    unsafe {
        command.pre_exec(move || {
            const NONE: Option<&str> = None;
            if let Some(user) = &user {
                unshare(CloneFlags::CLONE_NEWNS)?;
                mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_SLAVE, NONE)?;
                mount(Some(source.as_c_str()), MOUNTED, NONE, MsFlags::MS_BIND, NONE)?;
                setgroups(&[])?;
                setgid(user.gid)?;
                setuid(user.uid)?;
            }
            SigSet::empty().thread_set_mask()?;
            Ok(set_pdeathsig(Signal::SIGINT)?)
        });
    }
    Ok(command)
}
