//! The evidence folder: its layout, and the records that describe it. `docs/evidence.md` is its manual.

use std::collections::HashMap;
use std::fmt::Display;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::event::Exit;
use crate::guest_kind::{GuestKind, Runtime};
use crate::hash::Sha256;
use crate::launcher::{Launcher, Platform};
use crate::policy::{Options, RunAs};
use crate::protocol::{DumpOrigin, Region};
use crate::report::{Accelerator, Details, Ending, Gap, GapCode, Intervention, Item, OtherHashes, Refusal, Verdict};

pub const FORMAT: u32 = 1;

pub const MANIFEST: &str = "manifest.json";
pub const REPORT: &str = "report.json";
/// Written only where a user asks for the evidence.
pub const HTML_REPORT: &str = "report.html";
/// Holds the submission, all that was taken out of it, its companion files and supplied payloads, each named by its hash.
pub const ITEMS: &str = "items";
/// Holds one folder per run, numbered from 1. The names below lie in such a folder.
pub const RUNS: &str = "runs";

pub const RUN_RECORD: &str = "run.json";
pub const EVENTS: &str = "events.jsonl";
pub const STDOUT: &str = "stdout";
pub const STDERR: &str = "stderr";
pub const CAPTURE: &str = "network.pcapng";
pub const DROPPED: &str = "dropped";
pub const DUMPS: &str = "memory";
pub const CHANGED_PAGES: &str = "changed-pages.bin";
pub const FULL_MEMORY: &str = "memory.raw";
/// The screen at the end.
pub const SCREENSHOT: &str = "screen.png";
/// Holds the screen after each change before that, as `1.png` and so on.
pub const SCREENS: &str = "screens";
/// The URLs, names and addresses that the untouched guest holds, sorted, one on a line.
pub const GUEST_STRINGS: &str = "guest-strings.txt";

/// Within the evidence folder.
pub fn item_path(sha256: impl Display) -> String {
    format!("{ITEMS}/{sha256}")
}

pub fn run_path(number: impl Display) -> String {
    format!("{RUNS}/{number}")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub options: Options,
    pub items: Vec<StoredItem>,
    pub companions: Vec<StoredFile>,
    /// Real files for the simulated internet to serve; `name` is the URL.
    pub payloads: Vec<StoredFile>,
    pub runs: Vec<StoredRun>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredItem {
    pub id: u32,
    pub parent: Option<u32>,
    #[serde(flatten)]
    pub file: StoredFile,
    #[serde(default)]
    pub is_excerpt: bool,
    /// None for an item that broke its parser, and in evidence from before items were opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub examination: Option<Examination>,
}

impl StoredItem {
    pub fn launcher(&self) -> Option<Launcher> {
        match self.examination.as_ref()?.file_type.treatment {
            Treatment::Run(launcher) => Some(launcher),
            _ => None,
        }
    }
}

impl Manifest {
    /// For each item, the first that would run alike: the same file under the same name, beside the same others.
    /// For what a package runs as it is installed, that package.
    pub fn first_copies(&self) -> Vec<u32> {
        let mut company = HashMap::<_, Vec<_>>::new();
        for item in self.items.iter().filter(|item| !item.is_excerpt) {
            company.entry(item.parent).or_default().push((&item.file.name, &item.file.sha256));
        }
        let company: HashMap<_, _> =
            company.into_iter().map(|(parent, all)| (parent, Sha256::of(format!("{all:?}").as_bytes()))).collect();
        let mut firsts = HashMap::new();
        let key = |item: &StoredItem| {
            (item.file.name.clone(), item.file.sha256.clone(), company.get(&item.parent), item.is_excerpt)
        };
        let mut all: Vec<_> = self.items.iter().map(|item| *firsts.entry(key(item)).or_insert(item.id)).collect();
        for item in &self.items {
            if let Some(first) = self.installer_of(item).and_then(|package| all.get(package as usize).copied()) {
                all.get_mut(item.id as usize).into_iter().for_each(|own| *own = first);
            }
        }
        all
    }

    /// The package whose installation runs this item.
    fn installer_of(&self, item: &StoredItem) -> Option<u32> {
        let is_script = ["preinst", "postinst"].contains(&item.file.name.trim_start_matches("./"));
        (is_script || matches!(item.launcher(), Some(Launcher::Unit | Launcher::Crontab))).then_some(())?;
        let holder = |item: &&StoredItem| self.items.get(item.parent.filter(|parent| *parent < item.id)? as usize);
        std::iter::successors(Some(item), holder)
            .find(|item| item.launcher() == Some(Launcher::Package))
            .map(|package| package.id)
    }
}

/// What opening an item showed, beside its members.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Examination {
    pub file_type: FileType,
    pub details: Details,
    pub imphash: Option<String>,
    pub gaps: Vec<(GapCode, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileType {
    pub kind: String,
    pub description: String,
    pub architecture: Option<String>,
    pub treatment: Treatment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Treatment {
    Run(Launcher),
    /// It has nothing to run.
    Examine,
    /// It is there to hold others.
    Unpack,
    Capture,
    /// It could act, but cannot be run here.
    Gap(GapCode, String),
}

impl FileType {
    pub fn new(kind: &str, description: &str, treatment: Treatment) -> Self {
        Self { kind: kind.into(), description: description.into(), architecture: None, treatment }
    }

    pub fn unsupported(kind: &str, description: &str) -> Self {
        let detail = format!("there is no launcher for this type ({description}), so it was examined but not run");
        Self::new(kind, description, Treatment::Gap(GapCode::Unsupported, detail))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredFile {
    pub name: String,
    pub size: u64,
    pub sha256: Sha256,
}

/// What the server knows of a run without asking its jail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredRun {
    pub number: u32,
    pub item: u32,
    /// Both are missing in evidence from before there was more than one template.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launcher: Option<Launcher>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_as: Option<RunAs>,
    pub template: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guest: Option<GuestKind>,
    pub persona: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    pub accelerator: Accelerator,
    /// The layers of the jail that were in force, and those that this host lacks.
    pub layers: Vec<String>,
    pub missing_layers: Vec<String>,
    pub refused: Vec<Refusal>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
}

/// How the reason of a refusal begins when a limit was met, and no rule of the policy.
pub const OVER_LIMIT: &str = "over the limit";

/// What a run's jail recorded, beside the files that it wrote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    pub pid: Option<u32>,
    pub command: Vec<String>,
    /// Where the sample lay in the guest.
    pub sample_path: Option<String>,
    pub ended: Ending,
    pub exit: Option<Exit>,
    pub seconds: f64,
    pub gaps: Vec<(GapCode, String)>,
    pub dropped: Vec<DroppedRecord>,
    pub dumps: Vec<DumpRecord>,
    pub dumps_skipped: u64,
    /// The guest-physical places of the bytes in the changed-pages file.
    pub changed_pages: Vec<Region>,
    pub stand_ins: Vec<StandIn>,
    pub host_name: Option<String>,
    pub addresses: Vec<IpAddr>,
    pub decoys: Vec<Decoy>,
    pub skipped_seconds: f64,
    /// The part of that which the sample itself had asked to wait.
    pub slept_seconds: f64,
    pub interventions: Vec<Intervention>,
    /// When each of the earlier screens was taken.
    pub screens: Vec<f64>,
}

/// A secret that was made up for one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decoy {
    pub what: String,
    /// Where it lay in each home folder. A password that is only typed has none.
    pub path: Option<String>,
    pub secret: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DroppedRecord {
    pub path: String,
    pub pid: u32,
    pub size: u64,
    pub sha256: Sha256,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DumpRecord {
    #[serde(flatten)]
    pub origin: DumpOrigin,
    pub size: u64,
    pub sha256: Sha256,
}

pub const TOKEN_PREFIX: &str = "cache-";
/// The one file in a stand-in archive.
pub const STAND_IN_MEMBER: &str = "install.sh";

/// Harmless content that the simulated internet served in place of a real download.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandIn {
    pub url: String,
    pub sha256: Sha256,
    /// When run, the content tries to open a file with this in its name, which the monitor sees.
    pub token: String,
}

impl StoredFile {
    /// The item of a report for a file that has not been examined.
    pub fn unexamined(&self, id: u32, parent: Option<u32>) -> Item {
        Item {
            id,
            parent,
            name: self.name.clone(),
            kind: "unknown".into(),
            description: "not examined".into(),
            size: self.size,
            sha256: self.sha256.clone(),
            other_hashes: OtherHashes::default(),
            architecture: None,
            verdict: Verdict::Inconclusive,
            own_verdict: Some(Verdict::Inconclusive),
            is_excerpt: false,
            details: Details::default(),
            strings: Vec::new(),
            decoded: Vec::new(),
            network: None,
        }
    }
}

impl StoredRun {
    /// What stood between the sample and the guest's kernel. Evidence that names no kind of guest is from a release
    /// whose only Windows was Wine.
    pub fn runtime(&self) -> Runtime {
        match self.launcher.map(Launcher::platform) {
            Some(Platform::Windows) => self.guest.map_or(Runtime::Wine, |guest| guest.runtime),
            _ => Runtime::Native,
        }
    }
}
