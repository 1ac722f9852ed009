//! A server and a worker with separate homes, sharing only an outside PostgreSQL and a real S3 server.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use nix::sys::signal::Signal;
use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::json;

use super::rig::*;
use super::s3_proxy::{self, SecondParts};

/// Returns it, and its S3 endpoint.
fn seaweed(folder: &std::path::Path) -> (Process, String) {
    let keys = json!({"identities": [{"name": "a", "credentials": [{"accessKey": "key", "secretKey": "secret"}], "actions": ["Admin"]}]});
    fs::write(folder.join("s3.json"), keys.to_string()).unwrap();
    let (mut weed, port) = (Command::new(tool("WEED")), free_port());
    weed.current_dir(folder).args([
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-master.telemetry=false",
        "-master.raftHashicorp",
    ]);
    weed.args([
        "-volume.max=50",
        "-master.volumeSizeLimitMB=64",
        "-s3",
        "-s3.config=s3.json",
        "-s3.port.iceberg=0",
        &format!("-s3.port={port}"),
    ]);
    for option in [
        "master.port",
        "master.port.grpc",
        "volume.port",
        "volume.port.grpc",
        "filer.port",
        "filer.port.grpc",
        "s3.port.grpc",
    ] {
        weed.arg(format!("-{option}={}", free_port()));
    }
    let weed = Process(weed.stderr(File::create(folder.join("log")).unwrap()).stdout(Stdio::null()).spawn().unwrap());
    let endpoint = format!("http://127.0.0.1:{port}");
    wait_until("the bucket was made", || s3(&["-X", "PUT", &format!("{endpoint}/evidence")]).is_some());
    (weed, endpoint)
}

fn s3(arguments: &[&str]) -> Option<String> {
    let mut curl = Command::new("curl");
    let done = curl
        .args(["-sf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", "key:secret"])
        .args(arguments)
        .output()
        .unwrap();
    done.status.success().then(|| String::from_utf8_lossy(&done.stdout).into())
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn a_worker_elsewhere_needs_only_the_database_and_the_bucket() {
    let (database, folder) = (Service::start("", 0), tempfile::tempdir().unwrap());
    let (mut weed, endpoint) = seaweed(folder.path());
    database.sql("CREATE DATABASE outside");
    std::os::unix::fs::symlink(database.home.path().join("postgres/data"), folder.path().join("socket")).unwrap();
    let environment = vec![
        ("DATABASE_URL", format!("postgres:///outside?user=vivarium&host={}", folder.path().join("socket").display())),
        ("AWS_ACCESS_KEY_ID", "key".into()),
        ("AWS_SECRET_ACCESS_KEY", "secret".into()),
    ];
    let settings = format!("[storage.s3]\nbucket = 'evidence'\nprefix = 'lab'\nendpoint = '{endpoint}'");
    let service = Service::start_in(home_with(&settings), environment.clone(), 0);
    let client = service.client("soc", "analyst");
    // Large enough to go up in parts.
    let script = format!("echo far; exit\n{}", "# padding\n".repeat(1_200_000));
    let submission = client.submit("a.sh", script, &[]);

    let worker_in = |home: &tempfile::TempDir| {
        let mut command = vivarium_in(home.path());
        command.arg("worker").envs(environment.clone());
        command
    };
    let astray = worker_in(&home_with("")).output().unwrap();
    assert!(String::from_utf8_lossy(&astray.stderr).contains("does not hold the database's evidence"));
    let elsewhere = home_with(&settings);
    let _worker = Process(worker_in(&elsewhere).stderr(Stdio::null()).spawn().unwrap());
    assert_eq!(client.finished(&submission)["verdict"], "clean");
    assert_eq!(client.get(&at(&submission, "/report"))["runs"][0]["stdout"], "far\n");
    assert!(!list(&client.get(&at(&submission, "/events?from=2"))["events"]).is_empty());
    assert!(!service.home.path().join("objects").exists() && !service.home.path().join("postgres").exists());

    let keys = || s3(&[&format!("{endpoint}/evidence")]).unwrap().matches("<Key>lab/").count();
    assert!(keys() > 5);
    assert_eq!(client.status(Method::DELETE, &at(&submission, "")), 204);
    wait_until("only the installation's mark was left", || keys() == 1);

    weed.signal(Signal::SIGKILL);
    weed.0.wait().unwrap();
    assert_eq!(json(client.send(Method::GET, "/healthz"), &[503])["problems"][0], "the object store does not answer");
    assert!(json(client.post("a.txt", "text", &[]), &[503])["error"].as_str().unwrap().contains("object store"));
    assert!(client.search("").is_empty());
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn a_bucket_behind_a_proxy_needs_no_right_to_list_and_keeps_no_interrupted_upload() {
    let folder = tempfile::tempdir().unwrap();
    let ((_weed, endpoint), second_parts) = (seaweed(folder.path()), Arc::<Mutex<SecondParts>>::default());
    let proxy = s3_proxy::start(endpoint.replace("http://", ""), second_parts.clone());
    let environment =
        vec![("AWS_PROXY_URL", proxy), ("AWS_ACCESS_KEY_ID", "key".into()), ("AWS_SECRET_ACCESS_KEY", "secret".into())];
    // Nothing listens there, so only the proxy leads to the bucket.
    let settings = format!("[storage.s3]\nbucket = 'evidence'\nendpoint = 'http://127.0.0.1:{}'", free_port());
    let mut service = Service::start_in(home_with(&settings), environment, 0);
    let client = service.client("soc", "analyst");
    let large = |word: &str| word.repeat(12 << 20);
    let uploads = || s3(&[&format!("{endpoint}/evidence?uploads=")]).unwrap().matches("<UploadId>").count();

    client.submit("small.txt", "small", &[]);
    let whole = client.submit("large.txt", large("a"), &[]);
    let hash = whole["sha256"].as_str().unwrap();
    assert!(s3(&[&format!("{endpoint}/evidence/{}/{hash}", &hash[..2])]) == Some(large("a")));

    *second_parts.lock().unwrap() = SecondParts::Refused;
    json(client.post("refused.txt", large("b"), &[]), &[503]);
    wait_until("the failed upload was aborted", || uploads() == 0 && service.sql("SELECT id FROM uploads").is_empty());

    *second_parts.lock().unwrap() = SecondParts::Unanswered;
    let form = Form::new().part("file", Part::text(large("c")).file_name("cut.txt"));
    let request = client.request(Method::POST, "analyses").multipart(form);
    let sender = thread::spawn(move || request.send().is_err());
    wait_until("the upload began", || !service.sql("SELECT id FROM uploads").is_empty());
    service.server.signal(Signal::SIGKILL);
    assert!(sender.join().unwrap() && uploads() == 1);
    service.start_again(0);
    service.sql("UPDATE uploads SET expires = now()");
    wait_until("the abandoned upload was aborted", || uploads() == 0);
}
