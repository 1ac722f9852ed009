//! Each kind of item in its guest, as `samples/launchers` builds them. A new case needs no code here.
//! A run's evidence is kept, and only judged again, until the samples or the code that runs them change.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use vivarium_model::hash::Sha256;

use crate::expectations::{faults, texts};
use crate::harness::*;

/// The sources that decide how a run goes.
const DECIDING: [&str; 8] = [
    "model/src",
    "guest-monitor",
    "sandbox/src",
    "vm-templates",
    "analyzers/formats/src",
    "server/engine/src/pipeline/choice.rs",
    "server/engine/src/pipeline/detonate.rs",
    "server/engine/src/pipeline/layout.rs",
];

/// Returns the folder that holds the group's samples.
fn build(group: &str) -> PathBuf {
    let folder = cache(&format!("launcher-samples/{group}"), &["server/tests/samples/launchers"]);
    if !folder.join("expected.json").exists() {
        let builder = format!("{SAMPLES}/launchers/cases.py");
        succeed(
            Command::new("/usr/bin/python3")
                .env("SOURCE_DATE_EPOCH", "1")
                .args(["-B", &builder])
                .arg(&folder)
                .args([group, &USER]),
        );
    }
    folder
}

/// A folder that is emptied when any of these sources changes.
fn cache(name: &str, sources: &[&str]) -> PathBuf {
    let files = sources.iter().flat_map(|folder| walkdir::WalkDir::new(in_checkout(folder)).sort_by_file_name());
    let contents: Vec<_> = files.flatten().filter_map(|file| fs::read(file.path()).ok()).collect();
    let current = HOME.join(name).join(Sha256::of(&contents.concat()).as_str());
    if !current.exists() {
        let _ = fs::remove_dir_all(HOME.join(name));
        fs::create_dir_all(&current).unwrap();
    }
    current
}

fn check(group: &str) {
    let (folder, cache, mut all) = (build(group), cache(&format!("launcher-evidence/{group}"), &DECIDING), Vec::new());
    let cases: Value = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for (name, expected) in cases.as_object().unwrap() {
        let asked = [fs::read(folder.join(name)).unwrap(), expected["options"].to_string().into()].concat();
        let saved = cache.join(format!("{name}-{}", Sha256::of(&asked)));
        let replayed = vivarium().args(["rescore", "--json"]).arg(&saved).output().unwrap();
        if serde_json::from_slice(&replayed.stdout).is_ok_and(|report| faults(&report, expected).is_empty()) {
            continue;
        }
        let _ = fs::remove_dir_all(&saved);
        let mut options = texts(&expected["options"]);
        // Two emulated guests share two cores with the other tests.
        options.extend(
            ["--max-seconds", "300"].into_iter().filter(|_| !expected["options"].to_string().contains("--max-seconds")),
        );
        let attempt = || analyze(name, fs::read(folder.join(name)).unwrap(), &options);
        let mut earlier = (1..expected["attempts"].as_u64().unwrap_or(1)).map(|_| attempt());
        let analysis = earlier.find(|it| faults(&it.report, expected).is_empty()).unwrap_or_else(attempt);
        let found = faults(&analysis.report, expected);
        if found.is_empty() {
            succeed(Command::new("cp").arg("-a").arg(analysis.evidence("")).arg(&saved));
            // They are most of its size, and no case depends on them.
            succeed(Command::new("find").arg(&saved).args(["-name", "changed-pages.bin", "-delete"]));
        }
        all.extend(found.into_iter().map(|fault| format!("{name}: {fault}; {}", analysis.report["gaps"])));
    }
    assert!(cases.as_object().unwrap().len() > 10 && all.is_empty(), "{all:#?}");
}

#[test]
fn windows_items_run_under_wine() {
    check("windows");
}

#[test]
fn windows_scripts_run_to_their_end() {
    check("scripts");
}

#[test]
fn pages_and_documents_open_in_their_viewers() {
    check("desktop");
}

#[test]
fn a_servers_files_run() {
    check("server");
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn programs_for_other_cpus_run() {
    check("cpus");
}

#[test]
fn a_chain_is_followed_from_the_mail_to_the_request() {
    let folder = build("chain");
    let [mail, program] = ["chain.eml", "greeter.exe"].map(|name| fs::read(folder.join(name)).unwrap());
    let analysis = analyze("chain.eml", mail, &["--max-seconds", "300"]);
    let (report, run, path) =
        (&analysis.report, analysis.run(), &*format!(r"C:\Users\{}\AppData\Local\Temp\greeter.exe", *USER));
    let on_path = list(&report["verdict_path"]).iter().map(|id| &find(&report["items"], "id", id.clone())["name"]);
    assert_eq!(on_path.collect::<Vec<_>>(), ["chain.eml", "invoice.zip", "invoice.vbs"]);
    assert_eq!(find(&run["dropped"], "path", path)["sha256"], Sha256::of(&program).as_str());
    let (script, greeter) = (&run["processes"][0], find(&run["processes"], "image", path));
    assert_eq!(greeter["ppid"], script["pid"]);
    let value = find(&run["registry"], "value", "Greeter");
    assert_eq!(value["key"], r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run");
    assert!(value["data"].as_str().unwrap().eq_ignore_ascii_case(path));
    assert_eq!(
        [&value["pid"], &find(&run["network"]["http"], "url", "http://chain.test/hello")["pid"]],
        [&greeter["pid"]; 2]
    );
    for rule in ["windows-autostart", "windows-script-runs-dropped-program"] {
        assert!(analysis.rules().contains(&rule), "{:?}", analysis.rules());
    }
    assert_eq!((list(&report["gaps"]), &report["links_not_visited"]), (&[][..], &1.into()));

    let said =
        String::from_utf8(vivarium().arg("rescore").arg(analysis.evidence("")).output().unwrap().stdout).unwrap();
    let page = fs::read_to_string(analysis.evidence("report.html")).unwrap();
    for shown in [said, page] {
        assert!(["Wine", "1 link not visited", "Greeter"].iter().all(|words| shown.contains(words)), "{shown}");
    }
}

/// The operator's list has another host, so the broker refuses this one without looking its name up.
#[test]
fn links_are_followed_only_on_request_and_on_the_real_internet() {
    let (letter, follow) =
        ("Dear Sam,\nsee http://linked.test/a for the agenda.\n", ["--follow-links", "--network", "internet"]);
    let unasked = analyze("letter.txt", letter, &[]).report;
    assert_eq!((&unasked["verdict"], &unasked["links_not_visited"]), (&"clean".into(), &1.into()));
    let refused = vivarium().args(["analyze", "--follow-links", "http://linked.test/a"]).output().unwrap();
    assert!(
        refused.status.code() == Some(2) && String::from_utf8_lossy(&refused.stderr).contains("--network internet")
    );

    succeed(vivarium().args(["guest", "build", "desktop"]));
    let home = home_with("[internet]\nallow = ['other.test']");
    let followed = analyze_in(home.path(), "letter.txt", letter, &follow);
    assert_eq!(find(&followed.report["items"], "name", "http://linked.test/a")["parent"], 0);
    find(&followed.run()["network"]["refused"], "host", "linked.test");
    followed.assert_gap("payload_unavailable", "http://linked.test/a could not be loaded");
}
