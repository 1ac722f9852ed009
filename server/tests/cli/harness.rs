//! Starts the program, and reads its reports as any other program would: as JSON.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_vivarium");
pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/samples");
pub const SIGNATURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../signatures");

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Kept between runs, with its guest built and its rules compiled.
pub static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let home =
        env::var_os("VIVARIUM_TEST_HOME").map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("home"), PathBuf::from);
    succeed(vivarium_in(&home).args(["guest", "build"]));
    succeed(vivarium_in(&home).args(["rules", "status"]));
    home
});

/// The name that the tests' installation drew for its guests' user.
pub static USER: LazyLock<String> = LazyLock::new(|| analyze("a.sh", "id -un", &[]).output().trim().into());

pub fn vivarium_in(home: &Path) -> Command {
    let mut command = Command::new(PROGRAM);
    command.env("VIVARIUM_HOME", home).env_remove("DATABASE_URL");
    command
}

pub fn vivarium() -> Command {
    vivarium_in(&HOME)
}

pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&stdout).into_owned();
    assert!(status.success(), "{command:?}: {status}\n{stdout}\n{}", String::from_utf8_lossy(&stderr));
    stdout
}

pub fn assert_refused(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && said.contains(cause) && output.stdout.is_empty(),
        "{command:?}: {} {said}",
        output.status
    );
}

/// A home of its own with these settings, which shares the built guest through hard links.
pub fn home_with(settings: &str) -> TempDir {
    let home = tempfile::tempdir_in(HOME.parent().unwrap()).unwrap();
    succeed(
        Command::new("cp")
            .arg("-al")
            .args(["guests", "authority", "rules"].map(|part| HOME.join(part)))
            .arg(home.path()),
    );
    fs::write(home.path().join("vivarium.toml"), settings).unwrap();
    home
}

/// One of the programs that `scripts/test` installs.
pub fn tool(name: &str) -> PathBuf {
    env::var_os(format!("VIVARIUM_TEST_{name}")).expect("run the tests through scripts/test").into()
}

pub struct Analysis {
    pub report: Value,
    pub folder: TempDir,
}

pub fn analyze(name: impl AsRef<OsStr>, content: impl AsRef<[u8]>, options: &[&str]) -> Analysis {
    analyze_in(&HOME, name, content, options)
}

pub fn analyze_sample(name: &str, options: &[&str]) -> Analysis {
    analyze(name, fs::read(Path::new(SAMPLES).join(name)).unwrap(), options)
}

/// Also holds every report to what the exit status and the score promise.
pub fn analyze_in(home: &Path, name: impl AsRef<OsStr>, content: impl AsRef<[u8]>, options: &[&str]) -> Analysis {
    let folder = tempfile::tempdir().unwrap();
    let sample = folder.path().join(name.as_ref());
    fs::write(&sample, content).unwrap();
    let output = vivarium_in(home)
        .args(["analyze", "--json", "--out"])
        .arg(folder.path().join("out"))
        .args(options)
        .arg(sample)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let status = match report["verdict"].as_str().unwrap() {
        "clean" => 0,
        "inconclusive" => 3,
        _ => 1,
    };
    assert_eq!(output.status.code(), Some(status));
    let by_item = list(&report["findings"]).chunk_by(|a, b| a["item"] == b["item"]);
    let points = by_item.map(|findings| findings.iter().map(|finding| finding["points"].as_f64().unwrap()).sum());
    assert_eq!(report["score"], points.fold(0.0, f64::max));
    Analysis { report, folder }
}

/// Keeps a guest at work for three real seconds. A sleep would be skipped.
pub const WORK: &str = "while ((SECONDS < 3)); do :; done";

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

/// One text field of each entry in a list.
pub fn each<'a>(entries: &'a Value, field: &str) -> Vec<&'a str> {
    list(entries).iter().filter_map(|entry| entry[field].as_str()).collect()
}

pub fn find<'a>(entries: &'a Value, field: &str, value: impl Into<Value>) -> &'a Value {
    let value = value.into();
    list(entries)
        .iter()
        .find(|entry| entry[field] == value)
        .unwrap_or_else(|| panic!("no {field} is {value} in {entries:#}"))
}

impl Analysis {
    pub fn run(&self) -> &Value {
        &self.report["runs"][0]
    }

    pub fn evidence(&self, file: &str) -> PathBuf {
        self.folder.path().join("out").join(file)
    }

    /// What a sample printed that ran to its end with nothing missed.
    pub fn output(&self) -> &str {
        assert!(
            self.run()["exit_code"] == 0 && list(&self.report["gaps"]).is_empty(),
            "{} {}",
            self.report["gaps"],
            self.run()["stderr"]
        );
        self.run()["stdout"].as_str().unwrap()
    }

    pub fn rules(&self) -> Vec<&str> {
        each(&self.report["findings"], "rule")
    }

    /// Asserts that one of the sample's processes asked for each of these.
    pub fn assert_fetched(&self, urls: &[&str]) {
        for url in urls {
            assert!(find(&self.run()["network"]["http"], "url", *url)["pid"].is_number(), "{url} has no process");
        }
    }

    pub fn assert_gap(&self, code: &str, words: &str) {
        let is_it = |gap: &Value| gap["code"] == code && gap["detail"].as_str().unwrap().contains(words);
        assert!(list(&self.report["gaps"]).iter().any(is_it), "no {code} gap says {words:?}: {}", self.report["gaps"]);
        assert_ne!(self.report["verdict"], "clean");
    }
}

/// Compiles a sample from `samples/`. The result is only ever run in a guest.
pub fn compile(source: &str, flags: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        Command::new("cc")
            .arg(Path::new(SAMPLES).join(source))
            .arg("-o")
            .arg(folder.path().join("program"))
            .args(flags),
    );
    fs::read(folder.path().join("program")).unwrap()
}

/// What a command writes to `out` in a folder that holds these files.
pub fn packed(command: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), content).unwrap();
    }
    succeed(Command::new("sh").args(["-c", command]).current_dir(&folder));
    fs::read(folder.path().join("out")).unwrap()
}

/// Locked, unless the password is empty.
pub fn zip(password: &str, files: &[(&str, &[u8])]) -> Vec<u8> {
    packed(&format!("7zz a -tzip '-p{password}' out.zip * && mv out.zip out").replace("'-p'", ""), files)
}
