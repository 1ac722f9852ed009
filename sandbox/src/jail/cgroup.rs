//! Limits a jail's memory, tasks and CPU with cgroups. If this user cannot create any, the watchdog takes over.

use std::ffi::CStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;

use super::Limits;

const ROOT: &str = "/sys/fs/cgroup";
const PREFIX: &str = "vivarium-";
/// The child group into which the processes of a delegated group are moved. The jails' groups are its siblings.
const LEAF: &str = "main";
const MAX_MOVES: u32 = 5;
const CPU_PERIOD_US: u64 = 100_000;

struct Group {
    path: PathBuf,
    /// A process joins by writing `0` here.
    join_file: File,
    _lock: File,
}

/// A jail's cgroups. The list is empty unless memory, tasks and CPU can all be limited.
pub struct Cgroups(Vec<Group>);

impl Cgroups {
    pub fn create(limits: &Limits) -> Self {
        let own = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        Self(version_1(&own, limits).or_else(|| version_2(&own, limits)).unwrap_or_default())
    }

    pub fn is_complete(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn join_files(&self) -> Vec<RawFd> {
        self.0.iter().map(|group| group.join_file.as_raw_fd()).collect()
    }
}

/// Returns the memory, task and CPU limits. The kernel's memory limit is set above the watchdog's, because the watchdog
/// can report why it ended a jail.
fn settings(limits: &Limits) -> [String; 3] {
    let quota = CPU_PERIOD_US * u64::from(limits.cpu_percent) / 100;
    [limits.memory_bytes + limits.memory_bytes / 4, limits.tasks, quota].map(|number| number.to_string())
}

fn version_1(own: &str, limits: &Limits) -> Option<Vec<Group>> {
    let files = [("memory", "memory.limit_in_bytes"), ("pids", "pids.max"), ("cpu", "cpu.cfs_quota_us")];
    let create = |((controller, file), value): ((&str, &str), String)| {
        let parent = Path::new(ROOT).join(controller).join(own_group(own, controller)?);
        Group::create(&parent, "tasks", &[(file, value)]).ok()
    };
    files.into_iter().zip(settings(limits)).map(create).collect()
}

/// In cgroups v2 a group that holds processes cannot have limited children, so the jail's group is a sibling of this
/// process's.
fn version_2(own: &str, limits: &Limits) -> Option<Vec<Group>> {
    let parent = delegated_parent(Path::new(own_group(own, "")?))?;
    let [memory, tasks, quota] = settings(limits);
    let settings = [("memory.max", memory), ("pids.max", tasks), ("cpu.max", format!("{quota} {CPU_PERIOD_US}"))];
    let group = Group::create(&parent, "cgroup.procs", &settings).ok()?;
    // Swap would let a jail exceed its memory limit. A kernel without swap accounting has no such file.
    let _ = fs::write(group.path.join("memory.swap.max"), "0");
    Some(vec![group])
}

/// Returns the group in which this process may create others. If that is its own group, as at the start of a container
/// or of a unit with `Delegate=`, the processes in it are first moved one level down.
fn delegated_parent(own: &Path) -> Option<PathBuf> {
    let is_leaf = own.ends_with(LEAF);
    if let Some(parent) = own.parent().filter(|parent| is_delegated(parent)).map(|parent| Path::new(ROOT).join(parent))
    {
        // Another process may have moved this one into the leaf, and not yet have enabled the controllers.
        return (!is_leaf || move_to_leaf(&parent).is_ok()).then_some(parent);
    }
    let group = Path::new(ROOT).join(own);
    (is_delegated(own) && move_to_leaf(&group).is_ok()).then_some(group)
}

/// systemd delegates a group to a user by ownership, and to root by an extended attribute. A container also owns the
/// root of its tree.
fn is_delegated(group: &Path) -> bool {
    let path = Path::new(ROOT).join(group);
    let Ok(folder) = File::open(&path) else { return false };
    if !geteuid().is_root() {
        return folder.metadata().is_ok_and(|found| found.uid() == geteuid().as_raw());
    }
    let is_marked = |mark: &CStr| {
        // SAFETY: the name outlives the call, which with a size of 0 writes nothing.
        unsafe { libc::fgetxattr(folder.as_raw_fd(), mark.as_ptr(), std::ptr::null_mut(), 0) > 0 }
    };
    // The host's root group is the only one without a `cgroup.type` file.
    let is_containers = group.as_os_str().is_empty() && path.join("cgroup.type").exists();
    is_containers || [c"trusted.delegate", c"user.delegate"].into_iter().any(is_marked)
}

fn move_to_leaf(group: &Path) -> io::Result<()> {
    let turn = File::open(group)?;
    turn.lock()?;
    fs::create_dir_all(group.join(LEAF))?;
    let mut enabled = Ok(());
    // A process may be forked while the others are moved.
    for _ in 0..MAX_MOVES {
        for pid in fs::read_to_string(group.join("cgroup.procs"))?.lines() {
            // It may have ended since it was listed.
            let _ = fs::write(group.join(LEAF).join("cgroup.procs"), pid);
        }
        enabled = fs::write(group.join("cgroup.subtree_control"), "+cpu +memory +pids");
        if enabled.is_ok() {
            break;
        }
    }
    enabled
}

fn own_group<'a>(own: &'a str, controller: &str) -> Option<&'a str> {
    own.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
        controllers.split(',').any(|name| name == controller).then_some(path)
    })
}

impl Group {
    fn create(parent: &Path, join_file: &str, settings: &[(&str, String)]) -> io::Result<Self> {
        // This lock keeps other processes from removing the new group before it has its own lock.
        let turn = File::open(parent)?;
        turn.lock()?;
        for entry in fs::read_dir(parent)?.flatten() {
            let is_ours = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes());
            if is_ours && File::open(entry.path()).is_ok_and(|group| group.try_lock().is_ok()) {
                // A killed process left this group behind. The kernel refuses to remove it while it has members.
                let _ = fs::remove_dir(entry.path());
            }
        }
        let path = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?.keep();
        let lock = File::open(&path)?;
        lock.lock()?;
        let group = Self { join_file: File::options().write(true).open(path.join(join_file))?, path, _lock: lock };
        settings.iter().try_for_each(|(file, value)| fs::write(group.path.join(file), value))?;
        Ok(group)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // If this fails, the next jail's start removes the group.
        let _ = fs::remove_dir(&self.path);
    }
}
