//! Malformed and oversized HTTP requests.

use std::process::Command;

use reqwest::Method;
use serde_json::Value;

use super::rig::*;

fn part(disposition: &[u8], content: &[u8]) -> Vec<u8> {
    [b"--b\r\nContent-Disposition: form-data; ", disposition, b"\r\n\r\n", content, b"\r\n"].concat()
}

#[test]
fn each_bad_request_is_told_its_cause_and_leaves_nothing() {
    let service = Service::start("[service]\nmax_upload_mib = 1\nupload_stall_seconds = 1", 1);
    let client = service.client("gateway", "analyst");
    let send = |length: usize, body: &[u8]| {
        let head = format!(
            "POST /api/v1/analyses?wait=240 HTTP/1.1\r\nHost: a\r\nConnection: close\r\nAuthorization: Bearer {}\r\n\
             Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {length}\r\n\r\n",
            client.token
        );
        service.raw(&[head.as_bytes(), body].concat())
    };
    let form = |parts: &[&[u8]]| {
        let body = [&parts.concat()[..], b"--b--\r\n"].concat();
        send(body.len(), &body)
    };
    let file = &part(b"name=file; filename=a.txt", b"text")[..];
    let with_option = |name: &str, value: &[u8]| form(&[file, &part(format!("name={name}").as_bytes(), value)]);
    let refused = |(status, answer): (u16, Value), expected, cause: &str| {
        assert!(status == expected && answer["error"].as_str().unwrap().contains(cause), "{cause}: {status} {answer}");
    };
    refused(send(file.len(), file), 400, "multipart body is broken");
    refused(send(5 << 20, &vec![b'x'; 5 << 20]), 400, "no boundary");
    refused(send(1000, file), 408, "stalled");
    refused(send(100 << 30, file), 413, "1 MiB");
    refused(form(&[&part(b"name=file", &vec![0; 3 << 20])]), 413, "1 MiB");
    refused(form(&[]), 400, "`file`");
    refused(form(&[file, file]), 400, "one file");
    refused(form(&[&part(b"name=file; filename=\"a\0\"", b"text")]), 400, "multipart body is broken");
    refused(with_option("colour", b"red"), 400, "unknown option \"colour\"");
    refused(with_option("arg", b"a\0"), 400, "arg: it cannot hold a NUL");
    refused(with_option("env", b"a=\xff"), 400, "env: it is not valid UTF-8");
    refused(with_option("max_seconds", b"-1"), 400, "max_seconds");
    refused(with_option("max_seconds", b"86400"), 400, "at most 3600");
    refused(with_option("as", b"nobody"), 400, "`user` or `root`");
    refused(with_option("template", b"../x"), 400, "no template");
    refused(with_option("network", b"internet"), 400, "turned off");
    refused(form(&[&part(b"name=url", b"not a link")]), 400, "url: ");
    for (method, path, status) in [
        (Method::GET, "analyses/x", 400),
        (Method::GET, "analyses/99999999999999999999", 400),
        (Method::GET, "analyses/1?wait=NaN", 400),
        (Method::GET, "analyses?limit=0", 400),
        (Method::GET, "analyses?cursor=%00", 400),
        (Method::GET, "hashes/%ff", 400),
        (Method::GET, "nothing", 404),
        (Method::PATCH, "analyses", 405),
    ] {
        assert!(json(client.send(method, path), &[status])["error"].is_string(), "{path}");
    }
    assert_eq!((service.sql("SELECT count(*) FROM analyses"), service.objects()), ("0".into(), vec![]));

    let (_, odd) = form(&[&part(b"name=file; filename=\"../\xff.txt\"", b"\0")]);
    let (_, renamed) = with_option("name", b"a\0\xfe");
    assert_eq!([&odd["name"], &renamed["name"], &renamed["verdict"]], ["../\\xff.txt", "a\\x00\\xfe", "clean"]);
    assert_eq!(list(&client.get("analyses?q=%00%ff+source:%00+tag:%00")["analyses"]).len(), 0);
    assert_eq!(client.status(Method::GET, &at(&odd, "/evidence/file?path=%00../")), 404);
    let (_, link) = form(&[&part(b"name=url", b"https://link.test/a"), &part(b"name=static", b"true")]);
    assert_eq!([&link["verdict"], &link["gaps"][0]["code"]], ["inconclusive", "not_run"]);
    assert_eq!(client.search("link.test"), ids(&[&link]));
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn schemathesis_finds_nothing() {
    let mut service = Service::start("", 1);
    let client = service.client("fuzzer", "admin");
    client.submit("a.sh", "echo a > /tmp/a", &[WAIT]);
    // Nothing that it submits is run.
    service.server.stop();
    service.start_again(0);
    let mut schemathesis = Command::new(tool("SCHEMATHESIS"));
    schemathesis
        .current_dir(service.home.path())
        .arg("--config-file")
        .arg(in_checkout("server/tests/schemathesis.toml"));
    schemathesis.args([
        "run",
        &format!("{}/api/v1/openapi.json", service.url),
        "--header",
        &format!("Authorization: Bearer {}", client.token),
    ]);
    succeed(schemathesis.env("NO_PROXY", "*"));
    assert!(!service.log().contains("\"ERROR\""), "{}", service.log());
}
