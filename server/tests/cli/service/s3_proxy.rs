//! An HTTP proxy in front of the real S3 server. It answers as Amazon does to a caller who may not list the bucket,
//! and can refuse or hold up the parts of an upload.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum SecondParts {
    #[default]
    Passed,
    Refused,
    Unanswered,
}

const FORBIDDEN: &[u8] = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

/// Returns its URL. Whatever host a request names, it goes to `server`.
pub fn start(server: String, second_parts: Arc<Mutex<SecondParts>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (server, second_parts) = (server.clone(), *second_parts.lock().unwrap());
            thread::spawn(move || relay(client, &server, second_parts));
        }
    });
    url
}

fn relay(mut client: TcpStream, server: &str, second_parts: SecondParts) -> io::Result<()> {
    let (mut request, mut head) = (BufReader::new(client.try_clone()?), String::new());
    while request.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    request.read_exact(&mut body)?;
    match second_parts {
        _ if !head.contains("partNumber=2&") => {}
        SecondParts::Passed => {}
        SecondParts::Refused => return client.write_all(FORBIDDEN),
        SecondParts::Unanswered => return request.read_to_end(&mut Vec::new()).map(drop),
    }
    let (mut server, mut answer) = (TcpStream::connect(server)?, Vec::new());
    server.write_all(&[head.replacen("\r\n", "\r\nConnection: close\r\n", 1).as_bytes(), &body].concat())?;
    server.read_to_end(&mut answer)?;
    let is_missing = head.starts_with("HEAD ") && answer.starts_with(b"HTTP/1.1 404");
    client.write_all(if is_missing { FORBIDDEN } else { &answer })
}
