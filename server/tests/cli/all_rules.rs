//! Every rule's samples, from the evidence that real runs of them left.

use std::fs;

use crate::harness::*;

#[test]
fn every_rule_fires_on_its_sample_and_not_on_its_near_miss() {
    let recorded = format!("{SIGNATURES}/recorded");
    let said = succeed(vivarium().args(["rules", "test", SIGNATURES, "--replay", &recorded]));
    assert!(said.lines().count() > 2 * succeed(vivarium().args(["rules", "list"])).lines().count());
    for file in fs::read_dir(recorded).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let sample = name.trim_end_matches(".tar.gz").replacen('.', "/", 1);
        assert!(said.contains(&format!(" {sample}: ")), "{name} has no sample any more");
    }
}
