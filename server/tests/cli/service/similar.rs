//! Similar samples, password-protected feeds and locked submissions, through the API.

use std::fs;

use serde_json::Value;
use vivarium_model::hash::Sha256;

use super::rig::*;

fn prose(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..4000).map(|_| if random.u8(..6) == 0 { ' ' } else { random.lowercase() }).collect()
}

#[test]
fn a_feed_is_grouped_by_what_its_wrappers_hold() {
    let (home, corpus) = (home_with(""), tempfile::tempdir().unwrap());
    let acts = |host: &str| {
        format!("id; uname; date > /tmp/{host}; curl -s http://{host}.test/\n# {}", prose(host.len() as u64))
    };
    let samples =
        [("a", prose(1)), ("b", prose(1) + "more"), ("c", prose(2)), ("d.sh", acts("one")), ("e.sh", acts("other"))];
    for (name, content) in &samples {
        fs::write(corpus.path().join(format!("{name}.zip")), zip("infected", &[(name, content.as_bytes())])).unwrap();
    }
    let out = home.path().join("out.jsonl");
    let batch = || succeed(vivarium_in(home.path()).current_dir(&corpus).args(["batch", ".", "--out"]).arg(&out));
    let (said, written) = (batch(), fs::read_to_string(&out).unwrap());
    assert!(said.contains("alike in content") && said.contains("alike in behaviour"), "{said}");
    batch();
    assert_eq!(fs::read_to_string(&out).unwrap(), written, "a wrapper's row is known again");

    let rows: Value = written.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    let [a, b, c, d, e] =
        samples.each_ref().map(|(_, content)| find(&rows, "sha256", Sha256::of(content.as_bytes()).as_str()));
    assert_eq!([&a["type"], &a["verdict"], &d["type"]], ["text", "clean", "shell"]);
    assert_eq!(a["wrapper"], Sha256::of(&fs::read(corpus.path().join("a.zip")).unwrap()).as_str());
    assert!(
        a["group"] == b["group"] && d["group"] == e["group"] && a["group"] != d["group"] && c["group"].is_null(),
        "{rows:#}"
    );

    let service = Service::start_in(home, Vec::new(), 1);
    let (analyst, gateway) = (service.client("soc", "analyst"), service.client("gateway", "submit"));
    let report = analyst.get(&at(a, "/report"));
    assert_eq!((list(&report["findings"]).len(), &report["neighbours"][0]["id"]), (0, &b["id"]));
    assert_eq!(report["neighbours"], analyst.get(&at(a, "/similar"))["neighbours"]);

    let locked = zip("not customary", &[("f", (prose(1) + "again").as_bytes())]);
    let closed = gateway.finished(&gateway.submit("f.zip", locked.clone(), &[]));
    assert_eq!([&closed["verdict"], &closed["gaps"][0]["code"]], ["inconclusive", "encrypted"]);
    let opened =
        gateway.finished(&gateway.submit("f.zip", locked, &[("password", "wrong"), ("password", "not customary")]));
    assert_eq!(opened["verdict"], "clean");
    let seen = [&gateway, &analyst].map(|client| list(&client.get(&at(&opened, "/similar"))["neighbours"]).len());
    assert!(seen[0] == 0 && seen[1] >= 2, "a submitter sees only its own: {seen:?}");
}
