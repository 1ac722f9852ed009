//! Defines what a submitter asks for. Submissions with an equal [`Request`] share one analysis.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use vivarium_engine::input::Input;
use vivarium_engine::pipeline::Submission;
use vivarium_model::evidence::{StoredFile, item_path};
use vivarium_model::hash::Sha256;
use vivarium_model::policy::Options;
use vivarium_model::text::{spell, unspell};

use super::evidence::EvidenceFile;
use super::mails::Arrival;
use super::objects::Blob;

/// The files and options of a submission, stored as JSON. File names are escaped so that their exact bytes survive.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub sample: StoredFile,
    pub companions: Vec<StoredFile>,
    pub payloads: Vec<StoredFile>,
    pub options: Options,
}

pub fn described(name: &[u8], blob: &Blob) -> StoredFile {
    StoredFile { name: spell(name), size: blob.size, sha256: blob.sha256.clone() }
}

impl Request {
    pub(super) fn key(&self) -> Result<String> {
        Ok(Sha256::of(&serde_json::to_vec(self)?).to_string())
    }

    pub fn files(&self) -> Vec<EvidenceFile> {
        let place = |file: &StoredFile| EvidenceFile {
            path: item_path(&file.sha256),
            sha256: file.sha256.to_string(),
            size: file.size.cast_signed(),
            line_offsets: Vec::new(),
        };
        [&self.sample].into_iter().chain(&self.companions).chain(&self.payloads).map(place).collect()
    }

    /// Converts the request into the pipeline's input, opening each file with `open`.
    pub fn submission(&self, open: impl Fn(&Sha256) -> Result<Box<dyn std::io::Read + Send>>) -> Result<Submission> {
        let input = |file: &StoredFile| Ok(Input { name: unspell(&file.name), content: open(&file.sha256)? });
        Ok(Submission {
            companions: self.companions.iter().map(input).collect::<Result<_>>()?,
            payloads: self.payloads.iter().map(input).collect::<Result<_>>()?,
            ..Submission::of(input(&self.sample)?, self.options.clone())
        })
    }
}

/// The options of a submission that do not affect its result.
#[derive(Clone, Debug, Default)]
pub struct Handling {
    pub force: bool,
    pub priority: Priority,
    pub keep: Keep,
    /// The batch, and the input's path in it.
    pub batch: Option<(i64, String)>,
    /// Whether a client is waiting for the answer.
    pub is_awaited: bool,
    pub mail: Option<Arrival>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[repr(i16)]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

/// The most that a submitter wants kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    /// The sample, the evidence and the report.
    #[default]
    All,
    /// Only the report if it is clean, and otherwise all.
    Flagged,
    /// Only the report.
    Report,
    /// Only the hashes and the verdict.
    #[value(skip)]
    Verdict,
}

/// How much of an analysis there is. Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[repr(i16)]
pub enum Kept {
    Verdict,
    Report,
    Evidence,
}

impl Keep {
    pub fn level(self, is_clean: bool) -> Kept {
        match self {
            Self::Verdict => Kept::Verdict,
            Self::Report => Kept::Report,
            Self::Flagged if is_clean => Kept::Report,
            Self::Flagged | Self::All => Kept::Evidence,
        }
    }
}
