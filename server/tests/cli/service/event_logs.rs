//! A Windows event log is served as a run.

use std::fs;
use std::process::Command;

use reqwest::Method;

use super::rig::*;

#[test]
fn a_logs_events_come_with_their_records() {
    let folder = tempfile::tempdir().unwrap();
    let builder = format!("{}/formats/event_logs.py", crate::harness::SAMPLES);
    assert!(Command::new("/usr/bin/python3").args(["-B", &builder]).arg(folder.path()).status().unwrap().success());
    let service = Service::start("", 1);
    let client = service.client("soc", "analyst");
    let log = client.submit("sysmon.evtx", fs::read(folder.path().join("sysmon.evtx")).unwrap(), &[WAIT]);
    assert_eq!(log["verdict"], "malicious", "{log}");
    let page = client.get(&at(&log, "/events?event=registry"));
    assert_eq!(page["events"][0]["record"]["fields"]["Details"], "DWORD (0x00000000)");
    let html = client.send(Method::GET, &at(&log, "/report.html")).text().unwrap();
    for words in ["Recorded on", "from an event log", "winword letter.docm", "not logged"] {
        assert!(html.contains(words), "{words}");
    }
}
