//! A home with its service, and clients for it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::Value;
use tempfile::TempDir;

pub use crate::endings::{descendants, is_qemu, wait_until};
pub use crate::harness::*;

pub const STATIC: (&str, &str) = ("static", "true");
pub const WAIT: (&str, &str) = ("wait", "240");

/// A process of the test's own, which does not outlive it.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }

    pub fn guests(&self) -> Vec<u32> {
        descendants(self.0.id()).into_iter().filter(is_qemu).collect()
    }

    pub fn stop(&mut self) {
        self.signal(Signal::SIGTERM);
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            for _ in 0..2 {
                self.signal(Signal::SIGTERM);
                thread::sleep(std::time::Duration::from_millis(20));
            }
            if !(0..100)
                .any(|_| (thread::sleep(std::time::Duration::from_millis(50)), self.0.try_wait().unwrap()).1.is_some())
            {
                self.0.kill().unwrap();
            }
            self.0.wait().unwrap();
        }
    }
}

pub struct Service {
    pub server: Process,
    pub url: String,
    pub home: TempDir,
    pub environment: Vec<(&'static str, String)>,
}

fn start(home: &Path, environment: &[(&str, String)], log: &str, arguments: &[&str]) -> Process {
    let mut command = vivarium_in(home);
    command.args(arguments).envs(environment.iter().cloned());
    Process(
        command
            .stdout(File::create(home.join(format!("{log}.out"))).unwrap())
            .stderr(File::create(home.join(log)).unwrap())
            .spawn()
            .unwrap(),
    )
}

fn serve(home: &Path, environment: &[(&str, String)], address: &str, workers: u32) -> (Process, String) {
    let mut server =
        start(home, environment, "log", &["serve", "--listen", address, "--workers", &workers.to_string()]);
    let mut url = None;
    wait_until("the service listened", || {
        let log = fs::read_to_string(home.join("log")).unwrap();
        assert!(server.0.try_wait().unwrap().is_none(), "{log}");
        url = log.lines().find_map(|line| Some(serde_json::from_str::<Value>(line).ok()?["url"].as_str()?.to_owned()));
        url.is_some()
    });
    (server, url.unwrap())
}

impl Service {
    pub fn start(settings: &str, workers: u32) -> Self {
        Self::start_in(home_with(settings), Vec::new(), workers)
    }

    pub fn start_in(home: TempDir, environment: Vec<(&'static str, String)>, workers: u32) -> Self {
        let (server, url) = serve(home.path(), &environment, "127.0.0.1:0", workers);
        Self { server, url, home, environment }
    }

    /// On the same port, so that clients stay valid.
    pub fn start_again(&mut self, workers: u32) {
        self.server = serve(self.home.path(), &self.environment, self.address(), workers).0;
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// Of a gateway protocol's listener.
    pub fn address_of(&self, protocol: &str) -> String {
        let lines = self.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect::<Vec<Value>>();
        find(&lines.into(), "protocol", protocol)["address"].as_str().unwrap().into()
    }

    pub fn worker(&self, guests: &str) -> Process {
        start(self.home.path(), &self.environment, "worker.log", &["worker", "--workers", guests])
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = vivarium_in(self.home.path());
        command.args(arguments).envs(self.environment.iter().cloned());
        command
    }

    pub fn client(&self, name: &str, role: &str) -> Client {
        Client::new(
            &self.url,
            succeed(&mut self.command(&["token", "create", name, "--role", role])).strip_suffix('\n').unwrap(),
        )
    }

    pub fn sql(&self, statement: &str) -> String {
        sql(self.home.path(), statement)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.path().join("log")).unwrap()
    }

    pub fn objects(&self) -> Vec<String> {
        let files = walkdir::WalkDir::new(self.home.path().join("objects")).min_depth(2).into_iter().flatten();
        files.map(|file| file.file_name().to_string_lossy().into()).collect()
    }

    /// Sends bytes as they are, and returns the answer's status and JSON.
    pub fn raw(&self, request: &[u8]) -> (u16, Value) {
        let mut stream = TcpStream::connect(self.address()).unwrap();
        stream.write_all(request).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_else(|_| panic!("{answer}")))
    }
}

pub fn sql(home: &Path, statement: &str) -> String {
    let mut psql = Command::new("psql");
    psql.current_dir(home.join("postgres/data")).args([
        "-XAtq",
        "-h",
        "/proc/self/cwd",
        "-U",
        "vivarium",
        "postgres",
        "-c",
        statement,
    ]);
    succeed(psql.stdin(Stdio::null())).trim().into()
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub struct Client {
    pub token: String,
    url: String,
    http: reqwest::blocking::Client,
}

pub fn json(response: Response, statuses: &[u16]) -> Value {
    let (status, text) = (response.status().as_u16(), response.text().unwrap());
    assert!(statuses.contains(&status), "{status} {text}");
    serde_json::from_str(&text).unwrap_or_default()
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        #[expect(deprecated, reason = "no test speaks TLS")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::blocking::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        Self {
            token: token.into(),
            url: url.into(),
            http: http.timeout(None).pool_max_idle_per_host(0).build().unwrap(),
        }
    }

    /// A path without a leading slash lies under `/api/v1/`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = if path.starts_with('/') { "" } else { "/api/v1/" };
        self.http.request(method, format!("{}{base}{path}", self.url)).bearer_auth(&self.token)
    }

    pub fn send(&self, method: Method, path: &str) -> Response {
        self.request(method, path).send().unwrap()
    }

    pub fn status(&self, method: Method, path: &str) -> u16 {
        self.send(method, path).status().as_u16()
    }

    pub fn get(&self, path: &str) -> Value {
        json(self.send(Method::GET, path), &[200])
    }

    pub fn post(&self, name: &str, content: impl Into<Vec<u8>>, fields: &[(&str, &str)]) -> Response {
        let form = Form::new().part("file", Part::bytes(content.into()).file_name(name.to_owned()));
        let form = fields.iter().fold(form, |form, (name, value)| form.text(name.to_string(), value.to_string()));
        self.request(Method::POST, "analyses").multipart(form).send().unwrap()
    }

    pub fn submit(&self, name: &str, content: impl Into<Vec<u8>>, fields: &[(&str, &str)]) -> Value {
        json(self.post(name, content, fields), &[200, 202])
    }

    pub fn now(&self, summary: &Value) -> Value {
        self.get(&at(summary, ""))
    }

    pub fn finished(&self, summary: &Value) -> Value {
        let summary = self.get(&at(summary, "?wait=240"));
        assert_eq!(summary["status"], "done");
        summary
    }

    pub fn wait_for(&self, summary: &Value, status: &str) {
        wait_until(&format!("it was {status}"), || self.now(summary)["status"] == status);
    }

    pub fn search(&self, query: &str) -> Vec<Value> {
        let query: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
        list(&self.get(&format!("analyses?q={query}"))["analyses"])
            .iter()
            .map(|summary| summary["id"].clone())
            .collect()
    }
}

/// The path of a submission, or of something under it.
pub fn at(summary: &Value, rest: &str) -> String {
    format!("analyses/{}{rest}", summary["id"])
}

/// A mail with these files attached.
pub fn mail(id: &str, files: &[(&str, &str)]) -> String {
    let part = |(name, content): &(&str, &str)| {
        format!("--b\r\nContent-Disposition: attachment; filename={name}\r\n\r\n{content}\r\n")
    };
    format!(
        "From: a@sender.test\r\nTo: b@office.test\r\nMessage-ID: <{id}@sender.test>\r\nSubject: {id}\r\n\
         Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nAbout {id}.\r\n{}--b--\r\n",
        files.iter().map(part).collect::<String>()
    )
}

pub fn ids(summaries: &[&Value]) -> Vec<Value> {
    summaries.iter().map(|summary| summary["id"].clone()).collect()
}
