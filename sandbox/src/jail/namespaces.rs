//! Checks whether this host allows user namespaces, and suggests a remedy if it does not.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

/// Fails with a remedy if user namespaces are refused. Callers use it only to diagnose a failure, or before a step that
/// would hang.
pub fn check_allowed(mut unshare: Command) -> Result<()> {
    // AppArmor lets the namespace be made, and refuses what is done inside it.
    unshare.args(["--user", "--map-root-user", "--mount", "true"]).stdin(Stdio::null()).stderr(Stdio::null());
    if unshare.status().is_ok_and(|status| !status.success()) {
        bail!("this host refuses user namespaces; {}", remedy("/proc/sys".as_ref()));
    }
    Ok(())
}

fn remedy(sysctls: &Path) -> &'static str {
    let is = |name: &str, value: &str| fs::read_to_string(sysctls.join(name)).is_ok_and(|found| found.trim() == value);
    if is("user/max_user_namespaces", "0") {
        "as root, run: sysctl user.max_user_namespaces=15000"
    } else if is("kernel/unprivileged_userns_clone", "0") {
        "as root, run: sysctl kernel.unprivileged_userns_clone=1"
    } else if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
        "AppArmor allows them only to a program with a profile. The Debian package and scripts/run each install one: \
         start Vivarium through either, or see \"Ubuntu\" in docs/install.md"
    } else {
        "in a container, give it the permissions under \"A container\" in docs/install.md. \
         Elsewhere, as root, run: sysctl user.max_user_namespaces=15000"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apparmor_is_answered_with_a_profile_and_is_not_switched_off() {
        let sysctls = tempfile::tempdir().unwrap();
        fs::create_dir(sysctls.path().join("kernel")).unwrap();
        fs::write(sysctls.path().join("kernel/apparmor_restrict_unprivileged_userns"), "1\n").unwrap();
        let said = remedy(sysctls.path());
        assert!(said.contains("profile") && !said.contains("sysctl"), "{said}");
    }
}
