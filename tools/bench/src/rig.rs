//! Starts a service for a benchmark, in a scratch home with its own database.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;
use vivarium_sandbox::home::Scratch;
use vivarium_store::cluster;

use super::Bench;

pub struct Rig {
    pub server: Child,
    pub url: String,
    pub token: String,
    pub client: Client,
    home: Scratch,
}

pub fn output(command: &mut Command) -> Result<String> {
    let done = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(done.status.success(), "{:?} failed: {}", command.get_program(), String::from_utf8_lossy(&done.stderr));
    Ok(String::from_utf8_lossy(&done.stdout).trim().into())
}

pub fn vivarium(home: &Path) -> Result<Command> {
    let mut command = Command::new(crate::program()?);
    command.env("VIVARIUM_HOME", home).env_remove("DATABASE_URL");
    Ok(command)
}

/// Creates a scratch home that shares the built guests and the compiled rules through hard links.
pub fn scratch_home(bench: &Bench, settings: &str) -> Result<Scratch> {
    bench.installation.rules.current()?.bundle()?;
    let (own, home) = (bench.installation.home.path(), bench.installation.home.scratch()?);
    output(
        Command::new("cp")
            .arg("-al")
            .args(["guests", "authority", "rules"].map(|part| own.join(part)))
            .arg(home.path()),
    )?;
    fs::write(home.path().join(vivarium_engine::settings::FILE), settings)?;
    Ok(home)
}

impl Rig {
    pub fn start(bench: &Bench, workers: u32) -> Result<Self> {
        Self::start_with(bench, workers, "")
    }

    pub fn start_with(bench: &Bench, workers: u32, settings: &str) -> Result<Self> {
        vivarium_service::enable_tls();
        // There is only one persona, since baking another while idle would take a core from the measurement.
        let own = "[service]\nsubmissions_per_minute = 10_000_000\n[personas]\ncount = 1";
        let home = scratch_home(bench, &format!("{own}\n{settings}"))?;
        let token = output(vivarium(home.path())?.args(["token", "create", "bench", "--role", "analyst"]))?;
        let address = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
        let log = File::create(home.path().join("log"))?;
        let mut serve = vivarium(home.path())?;
        serve
            .args(["serve", "--listen", &address, "--workers", &workers.to_string()])
            .stdout(log.try_clone()?)
            .stderr(log);
        let client = Client::builder()
            .no_proxy()
            .timeout(None)
            .pool_idle_timeout(Duration::from_secs(30))
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        let rig = Self { server: serve.spawn()?, url: format!("http://{address}"), token, client, home };
        let started = Instant::now();
        while rig.get("/healthz").send().is_err() {
            ensure!(started.elapsed() < Duration::from_secs(60), "the service did not start");
            thread::sleep(Duration::from_millis(50));
        }
        Ok(rig)
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    pub fn submit(&self, query: &str, file: Part) -> Result<Value> {
        let request = self.client.post(format!("{}/api/v1/analyses?{query}", self.url)).bearer_auth(&self.token);
        Ok(request.multipart(Form::new().part("file", file)).send()?.error_for_status()?.json()?)
    }

    pub fn command(&self, arguments: &[&str]) -> Result<String> {
        output(vivarium(self.home.path())?.args(arguments))
    }

    pub fn folder(&self) -> PathBuf {
        self.home.path().into()
    }

    /// Returns a command for a PostgreSQL client program that connects to this service's database.
    pub fn postgres(&self, program: &str) -> Result<Command> {
        let mut command = Command::new(cluster::programs::program(program)?);
        command.current_dir(self.home.path().join("postgres/data"));
        command.envs([
            ("PGHOST", "/proc/self/cwd"),
            ("PGPORT", "5432"),
            ("PGUSER", cluster::ROLE),
            ("PGDATABASE", "postgres"),
        ]);
        Ok(command)
    }
}

impl Drop for Rig {
    /// Stops the server. Errors are ignored, since they only mean that it has already ended.
    fn drop(&mut self) {
        let _ = kill(Pid::from_raw(self.server.id().cast_signed()), Signal::SIGTERM);
        let _ = self.server.wait();
    }
}
