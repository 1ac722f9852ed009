//! Changing rules through the API, and distributing them to a worker that has its own home.

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};

use super::rig::*;
use crate::own_rules::SIGMA;

fn upload(client: &Client, task: &str, text: &str, fields: &[(&str, String)], status: u16) -> Value {
    let form = Form::new().part("file", Part::text(text.to_owned()).file_name("acorns.yml"));
    let form = fields.iter().fold(form, |form, (name, value)| form.text(name.to_string(), value.clone()));
    json(client.request(Method::POST, &format!("rules/{task}")).multipart(form).send().unwrap(), &[status])
}

#[test]
fn a_worker_on_another_home_takes_a_new_set_without_a_restart() {
    let service = Service::start("", 0);
    let (admin, analyst) = (service.client("admin", "admin"), service.client("analyst", "analyst"));
    let place = service.home.path();
    let elsewhere = home_with(&format!("[storage]\nfolder = {:?}", place.join("objects")));
    let socket = std::fs::File::open(place.join("postgres/data")).unwrap();
    let socket_folder = format!("/proc/{}/fd/{}", std::process::id(), std::os::fd::AsRawFd::as_raw_fd(&socket));
    let mut worker = vivarium_in(elsewhere.path());
    worker.env("DATABASE_URL", format!("postgres://vivarium@localhost/postgres?host={socket_folder}"));
    let _worker =
        Process(worker.args(["worker", "--workers", "1"]).stderr(std::process::Stdio::null()).spawn().unwrap());

    let (first, other) = (admin.submit("a.sh", "/bin/echo acorns", &[WAIT]), admin.submit("b.txt", "oak", &[WAIT]));
    assert_eq!(first["verdict"], "clean");
    let tried = upload(&analyst, "try", SIGMA, &[("q", "a.sh".into())], 200);
    assert_eq!(tried["tried"][0]["findings"][0]["rule"], "own/acorns");
    let cases = [("fires", format!("{} {}", first["id"], other["id"])), ("near_misses", other["id"].to_string())];
    assert_eq!(upload(&analyst, "test", SIGMA, &cases, 200)["failed"], json!([other["id"]]));
    upload(&analyst, "import", SIGMA, &[], 403);
    upload(&admin, "import", SIGMA, &[], 200);
    let refused = upload(&admin, "import", &SIGMA.replace("condition: run", "condition: walk"), &[], 400);
    assert!(refused["error"].as_str().unwrap().starts_with("acorns.yml:9: "), "{refused}");

    let again = admin.submit("a.sh", "/bin/echo acorns", &[WAIT]);
    assert_eq!([&again["verdict"], &again["families"][0]], ["suspicious", "Squirrel"]);
    assert_eq!(admin.get(&at(&again, "/report"))["rule_set"], analyst.get("rules")["rule_set"]);
    assert_eq!(admin.search("family:squirrel"), ids(&[&again]));
    assert_eq!(find(&admin.get(&at(&again, "/export?format=stix"))["objects"], "type", "malware")["name"], "Squirrel");
    assert_eq!(admin.status(Method::GET, &at(&again, "/export?format=pdf")), 400);

    let change = json!({ "action": "off", "name": "own/acorns", "reason": "autumn" });
    json(admin.request(Method::POST, "rules").json(&change).send().unwrap(), &[200]);
    let last = admin.submit("a.sh", "/bin/echo acorns", &[WAIT]);
    assert_eq!([&last["verdict"], &admin.get(&at(&last, "/report"))["adjustments"][0]["reason"]], ["clean", "autumn"]);
    assert_eq!(
        service.sql("SELECT detail FROM audit WHERE action = 'rules' ORDER BY id"),
        "import own from acorns.yml: 1 loaded\noff own/acorns autumn"
    );
}
