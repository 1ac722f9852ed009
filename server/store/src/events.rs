//! Reads one page of a run's event log from the object store, starting at the nearest indexed line.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt};
use tokio_util::io::StreamReader;
use utoipa::{IntoParams, ToSchema};
use vivarium_engine::defang::{refang, without_escaped_dots};
use vivarium_engine::refusal::Refusal;
use vivarium_model::event_log::Line;
use vivarium_model::evidence::{EVENTS, run_path};
use vivarium_model::frame::MAX_GUEST_FRAME_BYTES;

use super::Store;
use super::paging::page_size;

/// The number of lines between two entries of `evidence.line_offsets`. It is part of the stored format.
pub const LINES_PER_OFFSET: u64 = 1000;
/// A page ends early when it reaches any of these three limits. Its `next` says where to continue.
const MAX_LINES_READ: u64 = 1_000_000;
const MAX_BYTES_READ: usize = 256 << 20;
const MAX_PAGE_BYTES: usize = 4 << 20;

#[derive(Clone, Default, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// The run's `number`. The default is 1.
    #[param(minimum = 1, maximum = 4294967295u32, nullable = false)]
    pub run: Option<u32>,
    /// The first line to look at, from 1.
    #[param(minimum = 1, maximum = 4294967295u32, nullable = false)]
    pub from: Option<u32>,
    #[param(minimum = 1, maximum = 1000, nullable = false)]
    pub limit: Option<u32>,
    #[param(maximum = 4294967295u32, nullable = false)]
    pub pid: Option<u32>,
    /// Only events of this kind, such as `exec`, `file` or `socket`.
    #[param(nullable = false)]
    pub event: Option<String>,
    /// Only events whose summary holds this text, in any case. It may be defanged.
    #[param(nullable = false)]
    pub q: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct EventPage {
    /// Each as in the log, with its `line` and a `summary` in words.
    #[schema(value_type = Vec<Object>)]
    pub events: Vec<Logged>,
    /// The `from` of the next page. Null at the end of the log.
    pub next: Option<u64>,
}

#[derive(Serialize)]
pub struct Logged {
    pub line: u64,
    pub summary: String,
    #[serde(flatten)]
    pub content: Line,
}

impl Store {
    pub async fn events(&self, analysis: i64, filter: &Filter) -> Result<EventPage> {
        let (limit, from) = (page_size(filter.limit, 200)?, u64::from(filter.from.unwrap_or(1)));
        if from == 0 {
            return Err(Refusal::Invalid("from counts from 1".into()).into());
        }
        let log = self.evidence_file(analysis, &format!("{}/{EVENTS}", run_path(filter.run.unwrap_or(1)))).await?;
        let skipped = (((from - 1) / LINES_PER_OFFSET) as usize).min(log.line_offsets.len());
        let start = skipped.checked_sub(1).map_or(0, |index| log.line_offsets[index]);
        let content = self.objects.read(&log.sha256, Some(start.cast_unsigned()..log.size.cast_unsigned())).await?;

        let typed = filter.q.as_deref().unwrap_or_default().trim();
        let texts = [typed.to_lowercase(), without_escaped_dots(&refang(typed)).to_lowercase()];
        let kind = filter.event.as_deref().filter(|kind| !kind.is_empty()).map(|kind| format!("\"event\":\"{kind}\""));
        let (mut reader, mut bytes, mut page_bytes) = (StreamReader::new(content), Vec::new(), 0);
        let (mut page, mut bytes_read) = (EventPage { events: Vec::new(), next: None }, 0);
        for line in skipped as u64 * LINES_PER_OFFSET + 1.. {
            bytes.clear();
            if (&mut reader).take(MAX_GUEST_FRAME_BYTES as u64).read_until(b'\n', &mut bytes).await? == 0 {
                break;
            }
            bytes_read += bytes.len();
            let has_read_enough = line >= from + MAX_LINES_READ || line > from && bytes_read > MAX_BYTES_READ;
            if page.events.len() >= limit as usize || page_bytes > MAX_PAGE_BYTES || has_read_enough {
                page.next = Some(line);
                break;
            }
            // Quotes inside JSON strings are escaped, so no string from a sample can be mistaken for the `event` field.
            if line < from || kind.as_ref().is_some_and(|kind| memchr::memmem::find(&bytes, kind.as_bytes()).is_none())
            {
                continue;
            }
            let Ok(content) = serde_json::from_slice::<Line>(&bytes) else { continue };
            if filter.pid.is_none_or(|pid| pid == content.event.pid) {
                let summary = vivarium_analyzers::describe(&content.event);
                let lower = summary.to_lowercase();
                if texts.iter().any(|text| lower.contains(text)) {
                    page_bytes += bytes.len();
                    page.events.push(Logged { line, summary, content });
                }
            }
        }
        Ok(page)
    }
}
