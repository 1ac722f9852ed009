//! Configuration extractors: the worked example, and modules that misbehave.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::harness::*;
use crate::own_rules::Desk;

fn build(desk: &Desk, source: &str) {
    desk.write("marmot.c", source);
    let flags = "--target=wasm32 -O2 -nostdlib -Wl,--no-entry,--allow-undefined -o marmot/marmot.wasm marmot.c";
    succeed(Command::new("clang").current_dir(desk.0.path()).args(flags.split(' ')));
}

fn with_example() -> (Desk, String) {
    let desk = Desk(home_with(""));
    succeed(Command::new("cp").args(["-r", &format!("{SIGNATURES}/examples/marmot")]).arg(desk.0.path()));
    let source = fs::read_to_string(desk.0.path().join("marmot/marmot.c")).unwrap();
    (desk, source)
}

#[test]
fn the_example_reads_a_configuration_out_of_memory() {
    let (desk, source) = with_example();
    build(&desk, &source);
    assert!(desk.ok("rules test marmot").ends_with("2 of 2 samples behave\n"));
    desk.ok("rules import marmot");
    let report = desk.json("analyze marmot/fires.sh");
    let found = find(&report["configurations"], "keys", json!({ "session": "acorn-2291" }));
    assert_eq!([&report["families"][0], &found["addresses"][0]], ["Marmot", "https://burrow.marmot.test/gate"]);
    assert!(found["file"].as_str().unwrap().contains("/memory/"));
    assert_eq!(find(&report["indicators"], "value", "burrow.marmot.test")["sources"][0], "configuration");
}

#[test]
fn an_extractor_gets_nothing_but_bytes_and_a_failure_is_a_gap() {
    let (desk, source) = with_example();
    desk.write("a.txt", "MARMOT1:0000000000000000");
    let with_body =
        |body: &str| source.replace("unsigned size) {\n    for", &format!("unsigned size) {{\n    {body}\n    for"));
    build(&desk, &with_body("extern void open_file(void); open_file();"));
    let (status, said) = desk.run("rules import marmot/marmot.wasm");
    assert!(status == 2 && said.contains("imports env.open_file"), "{said}");
    for (body, code, word) in [
        ("for (volatile int turn = 0;; turn = 0) {}", "limit_exceeded", "fuel"),
        ("__builtin_wasm_memory_grow(0, 20000);", "crashed", "memory"),
        ("return \"not JSON\";", "crashed", "JSON"),
    ] {
        build(&desk, &with_body(body));
        desk.ok("rules import marmot");
        let report = desk.json("analyze a.txt");
        let gap = find(&report["gaps"], "code", code);
        assert!(gap["detail"].as_str().unwrap().contains(word) && report["verdict"] == "malicious", "{gap}");
    }
}
