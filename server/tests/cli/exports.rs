//! Each export, read by the library that its users read it with.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::*;

#[test]
#[ignore = "scripts/test --all runs it"]
fn exports_are_read_by_stix2_and_pymisp() {
    let script = "echo '* * * * * true' | crontab -; echo a > \"/tmp/=it's\"; curl -s \"http://gate.test/it's\"; curl -sm1 192.0.2.7; crontab -r";
    let analysis = analyze("a.sh", script, &[]);
    let mut varied = analysis.report.clone();
    varied["families"] = json!(["Marmot"]);
    for (kind, value) in
        [("registry", "HKCU\\Software\\A"), ("mutex", "=1+1"), ("email", "a@b.test"), ("ip", "2001:db8::7")]
    {
        varied["indicators"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "kind": kind, "value": value, "sources": ["behaviour"] }));
    }
    let (folder, plain) = (analysis.folder.path(), analyze("a.txt", "see http://gate.test/", &[]));
    fs::write(folder.join("varied.json"), varied.to_string()).unwrap();
    let export = |format: &str, report: std::path::PathBuf| succeed(vivarium().args(["export", format]).arg(report));
    let read = |report: std::path::PathBuf| {
        ["stix", "misp"]
            .iter()
            .for_each(|format| fs::write(folder.join(format), export(format, report.clone())).unwrap());
        let mut checker = Command::new(tool("EXPORT_CHECKER"));
        serde_json::from_str::<Value>(&succeed(checker.current_dir(folder).arg(format!("{SAMPLES}/read_exports.py"))))
            .unwrap()
    };
    let found = read(folder.join("varied.json"));
    for (name, wanted) in [
        ("patterns", "[url:value = 'http://gate.test/it\\'s']"),
        ("patterns", "[ipv4-addr:value = '192.0.2.7']"),
        ("names", "Marmot"),
        ("techniques", "T1053.003"),
        ("to_ids", "gate.test"),
        ("to_ids", analysis.report["items"][0]["sha256"].as_str().unwrap()),
    ] {
        assert!(list(&found[name]).contains(&wanted.into()), "{wanted}: {found:#}");
    }
    let found = read(plain.evidence(""));
    assert_eq!([&found["patterns"], &found["to_ids"], &found["result"]], [&json!([]), &json!([]), &json!("benign")]);

    let layer: Value = serde_json::from_str(&export("navigator", analysis.evidence(""))).unwrap();
    assert_eq!(find(&layer["techniques"], "techniqueID", "T1053.003")["score"], 3);
    let sheet = export("csv", folder.join("varied.json"));
    assert!(sheet.contains(r#""domain","gate.test","network"#) && sheet.contains(r#""mutex","'=1+1""#), "{sheet}");
}
