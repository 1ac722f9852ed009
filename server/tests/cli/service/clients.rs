//! The tests that are written in Python, since they drive other people's programs: the gateways' clients, backups and upgrades.

use std::path::Path;
use std::process::Command;

use super::rig::*;

fn unittest(folder: &str, module: &str) {
    let home = home_with("");
    let mut python = Command::new(tool("GATEWAY_PYTHON"));
    python.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).env_remove("DATABASE_URL");
    succeed(python.args(["-B", "-m", "unittest", module]).env("VIVARIUM", PROGRAM).env("VIVARIUM_HOME", home.path()));
}

#[test]
fn rspamd_and_c_icap_work_over_icap() {
    unittest("gateways", "test_rspamd");
}

#[test]
fn postfix_works_with_the_milter() {
    unittest("gateways", "test_postfix");
}

#[test]
fn clients_of_cuckoo_work() {
    unittest("gateways", "test_cuckoo");
}

#[test]
fn a_backup_is_restored_by_the_documented_steps() {
    unittest("operations", "test_backup");
}

#[test]
fn what_earlier_releases_stored_opens_whole() {
    unittest("operations", "test_upgrade");
}
