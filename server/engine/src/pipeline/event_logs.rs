//! Has the jail read each submitted Windows event log, and stores its events in the folder of a run.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use vivarium_model::event_log::{KIND, Losses, MAX_TRANSCRIPT_BYTES, StoredLog};
use vivarium_model::evidence::{EVENTS, Manifest, StoredItem};
use vivarium_model::report::{Gap, GapCode};
use vivarium_sandbox::jail::{self, Cancellation, Jail};

use super::analyst::{self, Question};
use super::detonate::next_number;
use super::evidence::Evidence;
use super::failure;

/// All the logs of one computer are about 400, and most of those are empty and do not count.
const MAX_LOGS: usize = 1000;

/// Uses `jail` if there is one, and leaves it for further questions unless it fails.
pub fn transcribe(
    evidence: &Evidence,
    manifest: &mut Manifest,
    jail: &mut Option<Jail>,
    cancellation: &Cancellation,
) -> Result<()> {
    let is_log = |item: &&StoredItem| item.examination.as_ref().is_some_and(|known| known.file_type.kind == KIND);
    let logs: Vec<_> = manifest.items.iter().filter(is_log).map(|item| (item.id, item.file.clone())).collect();
    let seconds = manifest.options.limits.unpack_seconds;
    let (deadline, mut room) = (Instant::now() + Duration::from_secs(seconds.into()), MAX_TRANSCRIPT_BYTES);
    for (item, file) in logs {
        let time = deadline.saturating_duration_since(Instant::now());
        if time.is_zero() || manifest.logs.len() == MAX_LOGS {
            let detail =
                format!("only {MAX_LOGS} event logs are read, within {seconds} seconds (limits.unpack_seconds)");
            manifest.gaps.push(Gap { code: GapCode::LimitExceeded, item, detail });
            continue;
        }
        let mut reader = jail.take().map_or_else(|| analyst::start(evidence.path(), cancellation), Ok)?;
        reader.allow(time);
        let number = next_number(manifest);
        let folder = evidence.create_run(number)?;
        let (mut events, room_before) = (evidence.writing(File::create(folder.join(EVENTS)))?, room);
        let mut outcome = reader.send(&Question::Transcribe { file, room }, None).map(|()| None);
        while let Ok(None) = outcome {
            outcome = match reader.receive_with_body::<Option<Losses>>() {
                Ok((_, lines)) if lines.len() as u64 > room => Err(anyhow!("the jail sent too much")),
                Ok((losses, lines)) => {
                    room -= lines.len() as u64;
                    evidence.writing(events.write_all(&lines))?;
                    Ok(losses)
                }
                Err(error) => Err(error),
            };
        }
        match outcome {
            Ok(losses) => {
                manifest.gaps.extend(gaps(item, losses.unwrap_or_default()));
                *jail = Some(reader);
            }
            Err(error) => manifest.gaps.push(failure(item, "reading the event log", &error)),
        }
        if room == room_before {
            evidence.writing(fs::remove_dir_all(folder))?;
        } else {
            jail::make_readable(&folder.join(EVENTS))?;
            manifest.logs.push(StoredLog { number, item });
        }
    }
    Ok(())
}

fn gaps(item: u32, Losses { damaged_chunks, damaged_records, is_cut }: Losses) -> impl Iterator<Item = Gap> {
    let damage = (damaged_chunks > 0 || damaged_records > 0).then(|| {
        let detail =
            format!("the log is damaged in {damaged_chunks} of its chunks and {damaged_records} of its records");
        Gap { code: GapCode::Corrupt, item, detail }
    });
    let cut = is_cut.then(|| {
        let mib = MAX_TRANSCRIPT_BYTES >> 20;
        let detail = format!("only {mib} MiB of events are read in a submission, so the log's oldest were left out");
        Gap { code: GapCode::LimitExceeded, item, detail }
    });
    damage.into_iter().chain(cut)
}
