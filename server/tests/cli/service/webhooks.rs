//! Deliveries to a receiver on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use ring::hmac;
use serde_json::Value;

use super::rig::*;

pub const SECRET: &str = "a secret of some length";

/// Takes one request, checks its signature, and answers with this head.
pub fn receive(listener: &TcpListener, answer: &str) -> Value {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let lines: Vec<_> = (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    assert_eq!(lines[0], "POST /hook?key=hush HTTP/1.1");
    let headers: HashMap<_, _> = lines.iter().filter_map(|line| line.split_once(": ")).collect();
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    write!(stream.get_mut(), "HTTP/1.1 {answer}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").unwrap();
    let signed = [headers["x-vivarium-timestamp"].as_bytes(), b".", &body].concat();
    let signature = hex::decode(headers["x-vivarium-signature"].strip_prefix("sha256=").unwrap()).unwrap();
    hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), &signed, &signature).unwrap();
    serde_json::from_slice(&body).unwrap()
}

#[test]
fn a_delivery_is_signed_retried_and_never_redirected() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/hook?key=hush", listener.local_addr().unwrap());
    let service = Service::start(
        &format!("[[webhook]]\nname = 'siem'\nurl = '{url}'\nsecret = '{SECRET}'\nverdicts = ['inconclusive']"),
        1,
    );
    let client = service.client("gateway", "submit");
    assert_eq!(client.post("a.txt", "a", &[("webhook", &url)]).status(), 400);
    client.submit("a.txt", "clean", &[WAIT]);
    let wanted = client.submit("a.sh", "true", &[WAIT, STATIC]);

    let tries = ["500 No", "307 There\r\nLocation: /other", "204 Yes"].map(|answer| receive(&listener, answer));
    assert!(tries.iter().all(|delivery| *delivery == tries[0]));
    assert_eq!((&tries[0]["event"], &tries[0]["analysis"]), (&"analysis.done".into(), &wanted));
    wait_until("the outbox was empty", || service.sql("SELECT count(*) FROM deliveries") == "0");
    assert!(
        service.log().contains("not delivered") && !service.log().contains("hush") && !service.log().contains(SECRET)
    );
}
