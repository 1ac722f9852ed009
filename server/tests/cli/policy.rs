//! The network policy `internet`, against a proxy on loopback. The self-test covers `none` and the refusals.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use crate::harness::*;

#[test]
fn a_listed_host_is_reached_through_the_proxy_and_the_rest_is_refused() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = home_with(&format!("[internet]\nallow = ['203.0.113.5']\nproxy = '{}'", proxy.local_addr().unwrap()));
    let serving = thread::spawn(move || {
        let mut client = proxy.accept().unwrap().0;
        let mut lines = BufReader::new(client.try_clone().unwrap()).lines().map(Result::unwrap);
        ["HTTP/1.1 200 Connected\r\n\r\n", "HTTP/1.0 200 OK\r\n\r\nfrom outside\n"].map(|answer| {
            let head: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
            client.write_all(answer.as_bytes()).unwrap();
            head[0].clone()
        })
    });
    let script = "curl -s http://203.0.113.5/x; curl -s http://other.test/; echo $?; nc -z 203.0.113.5 25; echo $?; echo x > /dev/udp/203.0.113.5/9";
    let analysis = analyze_in(home.path(), "a.sh", script, &["--network", "internet"]);

    assert_eq!(analysis.output(), "from outside\n7\n1\n");
    assert_eq!(serving.join().unwrap(), ["CONNECT 203.0.113.5:80 HTTP/1.1", "GET /x HTTP/1.1"]);
    let refused = &analysis.run()["network"]["refused"];
    assert_eq!(each(refused, "reason"), ["not on the operator's list", "outgoing mail", "only TCP is carried"]);
    assert_eq!(refused[0]["host"], "other.test");
}
