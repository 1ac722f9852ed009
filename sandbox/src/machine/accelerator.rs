//! Chooses between KVM and software emulation. A host that has KVM never emulates unless it is asked to.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use nix::errno::Errno;
use nix::libc;
use nix::unistd::{User, geteuid};
use vivarium_model::report::Accelerator;

pub const DEVICE: &str = "/dev/kvm";
pub const NO_KVM: &str = "this host's CPU has no vmx or svm flag, so it has no KVM";
pub const HOW_TO_GET_KVM: &str =
    "switch on VT-x or AMD-V in the host's firmware, or nested virtualisation if the host is a virtual machine";
pub const HOW_TO_EMULATE: &str =
    "To use software emulation, which is slower, set accelerator = \"tcg\" in vivarium.toml";

const KVM_CREATE_VM: libc::Ioctl = 0xae01;

/// Decides by the CPU's flags alone, so that a temporary fault of /dev/kvm never causes a silent fallback to emulation.
pub fn choose(wanted: Option<Accelerator>) -> Accelerator {
    wanted.unwrap_or_else(|| if module(&cpu_field("flags")).is_some() { Accelerator::Kvm } else { Accelerator::Tcg })
}

/// Fails, with the cause and its remedy, unless a jail of this user can open KVM.
pub fn check_access() -> Result<()> {
    explained(open(&cpu_field("flags"), DEVICE.as_ref()).map(drop))
}

/// Also makes an empty virtual machine, which is too slow to do before every run.
pub fn check_working() -> Result<()> {
    explained(open(&cpu_field("flags"), DEVICE.as_ref()).and_then(|device| create_vm(&device)))
}

fn explained(result: Result<()>) -> Result<()> {
    result.map_err(|cause| anyhow!("cannot use KVM: {cause}. {HOW_TO_EMULATE}"))
}

fn create_vm(device: &File) -> Result<()> {
    // SAFETY: this request takes a number, and touches no memory of ours.
    match Errno::result(unsafe { libc::ioctl(device.as_raw_fd(), KVM_CREATE_VM, 0) }) {
        Ok(vm) => {
            // SAFETY: the request returned a new descriptor, which nothing else owns.
            drop(unsafe { OwnedFd::from_raw_fd(vm) });
            Ok(())
        }
        Err(Errno::EINTR) => create_vm(device),
        Err(error) => Err(anyhow!(
            "it cannot make a virtual machine ({error}); stop any other hypervisor, such as VirtualBox, and see `dmesg`"
        )),
    }
}

fn open(cpu_flags: &str, device: &Path) -> Result<File> {
    let module = module(cpu_flags).ok_or_else(|| anyhow!("{NO_KVM}; {HOW_TO_GET_KVM}"))?;
    let name = device.display();
    let opened = File::options().read(true).write(true).open(device).map_err(|error| match error.kind() {
        ErrorKind::PermissionDenied => {
            let user = User::from_uid(geteuid()).ok().flatten().map_or("USER".into(), |user| user.name);
            anyhow!(
                "{user} may not open {name}; as root, run `usermod -aG kvm {user}`, and log in again. \
                 A container needs the device and its group"
            )
        }
        _ => anyhow!(
            "{name}: {error}; as root, run `modprobe {module}`, and see `dmesg` if that fails. \
             A container needs `--device {name}`"
        ),
    })?;
    ensure!(
        !geteuid().is_root() || opened.metadata()?.mode() & 0o060 == 0o060,
        "only root may open {name}, and guests never run as root; run `chgrp kvm {name} && chmod 660 {name}`"
    );
    Ok(opened)
}

/// Returns the kernel module that provides KVM on a CPU with these flags.
fn module(cpu_flags: &str) -> Option<&'static str> {
    cpu_flags.split(' ').find_map(|flag| match flag {
        "vmx" => Some("kvm_intel"),
        "svm" => Some("kvm_amd"),
        _ => None,
    })
}

/// Returns a field of the first CPU in /proc/cpuinfo.
pub fn cpu_field(name: &str) -> String {
    let lines = File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::new(file).lines());
    let mut fields = lines.map_while(Result::ok).take_while(|line| !line.is_empty());
    fields
        .find_map(|line| Some(line.strip_prefix(name)?.trim_start().strip_prefix(':')?.trim().into()))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn each_way_for_kvm_to_fail_names_its_remedy_and_is_forgotten_once_mended() {
        let folder = tempfile::tempdir().unwrap();
        let device = folder.path().join("kvm");
        let said = |flags| open(flags, &device).unwrap_err().to_string();
        assert!(said("fpu svm_lock hypervisor").contains("firmware"));
        assert!(said("fpu vmx").contains("modprobe kvm_intel") && said("svm fpu").contains("modprobe kvm_amd"));

        File::create(&device).unwrap();
        set_permissions(&device, Permissions::from_mode(0o000)).unwrap();
        assert!(said("svm").contains(if geteuid().is_root() { "chgrp kvm" } else { "usermod -aG kvm" }));

        set_permissions(&device, Permissions::from_mode(0o660)).unwrap();
        let not_kvm = open("svm", &device).unwrap();
        assert!(create_vm(&not_kvm).unwrap_err().to_string().contains("other hypervisor"));
    }
}
