//! Runs a parser jail under gVisor, whose kernel stands between the parser and the host's. `runsc` itself runs under
//! bubblewrap.

use std::fs::{self, File};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use nix::sched::{CpuSet, sched_getaffinity};
use nix::unistd::Pid;
use serde_json::json;

use super::bubblewrap::{INNER_ID, PATH};
use super::{ARGUMENT, Limits, Plan, SCRATCH, watchdog};

/// The parser's root, as bubblewrap lays it out. gVisor's file server confines itself to it, away from runsc's /proc.
pub const ROOT: &str = "/bundle/root";
pub const CONFIGURATION: &str = "/bundle/config.json";
/// The path of a copy of this program. gVisor starts a program only by path, and an upgrade may have replaced the
/// original file.
pub const PROGRAM: &str = "/vivarium";
/// gVisor mounts its own file systems on these, and cannot make them in a root that is read-only.
pub const MOUNT_POINTS: [&str; 4] = ["/proc", "/dev", "/sys", SCRATCH];
pub const COMMAND: &str =
    "runsc --root=/tmp/state --rootless --network=none --ignore-cgroups run --bundle=/bundle jail";
pub const REMEDY: &str = "cannot start a jail under gVisor, which needs nested user namespaces and ptrace \
    (see the sysctl settings user.max_user_namespaces, kernel.apparmor_restrict_unprivileged_userns and \
    kernel.yama.ptrace_scope); mend that, or set parsers = \"namespaces\" under [jail] in vivarium.toml";

/// The extra memory for gVisor's own processes and for the copy of this program.
const OWN_MEMORY_BYTES: u64 = 256 << 20;
/// The extra host tasks for gVisor, which uses several for each thread inside. The parser's own limit applies inside.
const OWN_TASKS: u64 = 1024;
const MEMORY_FILE: &str = "/memfd:runsc-memory";

pub fn ensure_installed() -> Result<()> {
    ensure!(
        PATH.split(':').any(|folder| Path::new(folder).join("runsc").is_file()),
        "the parsers are to run under gVisor, but runsc is not in {PATH}; install the package runsc, \
         or set parsers = \"namespaces\" under [jail] in vivarium.toml"
    );
    Ok(())
}

/// Returns runsc's configuration in the OCI runtime format. No bind mount is marked read-only, since bubblewrap has
/// already made it so and the kernel would not let runsc remount it.
pub fn configuration(plan: &Plan) -> Result<Vec<u8>> {
    ensure!(plan.output.is_none(), "a jail under gVisor has no output folder");
    let size = format!("size={}", plan.limits.scratch_bytes);
    let scratch = json!({ "destination": SCRATCH, "type": "tmpfs", "options": ["noexec", "mode=1777", size] });
    let no_shared_memory = json!({ "destination": "/dev/shm", "type": "tmpfs", "options": ["ro"] });
    // gVisor caches the root's content but not a mount's, so the inputs are mounts, in which it finds later files.
    let inputs =
        plan.inputs.iter().map(|(_, at)| json!({ "destination": at, "type": "bind", "source": format!("{ROOT}{at}") }));
    Ok(serde_json::to_vec(&json!({
        "ociVersion": "1.0.0",
        "hostname": "jail",
        "root": { "path": ROOT },
        "mounts": inputs.chain([scratch, no_shared_memory]).collect::<Vec<_>>(),
        "process": {
            "args": [PROGRAM, ARGUMENT, plan.role],
            "cwd": "/",
            "env": [format!("PATH={PATH}"), format!("HOME={SCRATCH}")],
            "user": { "uid": INNER_ID, "gid": INNER_ID },
            "noNewPrivileges": true,
        },
    }))?)
}

/// Raises the limits for the cgroups, which hold gVisor as well as the parser.
pub fn with_overhead(limits: Limits) -> Limits {
    Limits { memory_bytes: limits.memory_bytes + OWN_MEMORY_BYTES, tasks: limits.tasks + OWN_TASKS, ..limits }
}

/// Picks whole cores, round-robin, to enforce the jail's CPU share. The watchdog cannot pause gVisor as it does other
/// jails, because gVisor keeps some of its processes stopped and `SIGCONT` would resume them.
pub fn cores(limits: &Limits) -> Result<CpuSet> {
    static NEXT: LazyLock<AtomicUsize> = LazyLock::new(|| usize::from(fastrand::u16(..)).into());
    let allowed = sched_getaffinity(Pid::from_raw(0))?;
    let allowed: Vec<_> = (0..CpuSet::count()).filter(|core| allowed.is_set(*core) == Ok(true)).collect();
    let mut cores = CpuSet::new();
    for _ in 0..limits.cpu_percent.div_ceil(100) {
        cores.set(allowed[NEXT.fetch_add(1, Ordering::Relaxed) % allowed.len()])?;
    }
    Ok(cores)
}

/// Opens the file that holds the parser's memory and scratch space. Little of it shows in any process's resident size.
pub fn memory_file(jail: u32) -> Result<File> {
    let descriptors = watchdog::descendants(jail).into_iter().flat_map(|pid| fs::read_dir(format!("/proc/{pid}/fd")));
    let mut paths = descriptors.flatten().flatten().map(|descriptor| descriptor.path());
    let path = paths
        .find(|path| fs::read_link(path).is_ok_and(|file| file.to_string_lossy().starts_with(MEMORY_FILE)))
        .context("the memory of this version of runsc cannot be measured, and so cannot be limited")?;
    Ok(File::open(path)?)
}

/// Returns whether this process runs under gVisor. Linux denies a jail its kernel log, whereas gVisor makes one up that
/// begins with its name.
pub fn is_the_kernel() -> bool {
    const READ_ALL: i32 = 3;
    let mut log = [0_u8; 4096];
    // SAFETY: the kernel writes no more than the length that it is given.
    unsafe { libc::klogctl(READ_ALL, log.as_mut_ptr().cast(), log.len() as i32) };
    String::from_utf8_lossy(&log).contains("Starting gVisor")
}
