//! Sends ordinary mail over ICAP. It measures the share that needs a guest, the delay that the rest get, and how many
//! are answered within rspamd's timeout.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use reqwest::blocking::multipart::Part;
use vivarium_model::report::{Report, Verdict};

use super::rig::Rig;
use super::{Bench, Outcome, median, medians};

const RSPAMD_SECONDS: f64 = 8.0;

struct Answer {
    seconds: f64,
    verdict: Verdict,
    needed_guest: bool,
}

/// Sends the mails from `tools/corpus/ordinary/office_day.py`, named `NUMBER-KIND.eml`, one after the other.
pub fn ordinary(bench: &Bench) -> Result<Vec<Outcome>> {
    let folder = env::var_os("VIVARIUM_BENCH_MAILS").context("scripts/bench composes the mails; use that")?;
    let mut paths: Vec<_> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.sort();
    bench.installation.guests().get(&bench.installation.recipe("desktop")?, &|_| {})?;
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let rig = Rig::start_with(bench, 2, &format!("[gateway.icap]\nlisten = '{address}'\nwait_seconds = 900"))?;
    let [quiet] = medians(|| {
        let started = Instant::now();
        rig.submit("force&wait=600", Part::text("echo hello\n").file_name("a.sh"))?;
        Ok([started.elapsed().as_secs_f64()])
    })?;
    let mut by_kind = BTreeMap::<String, Vec<Answer>>::new();
    for path in &paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let answer = ask(&rig, TcpStream::connect(address)?, &fs::read(path)?)?;
        by_kind.entry(name.split_once('-').unwrap_or_default().1.into()).or_default().push(answer);
    }
    let all = || by_kind.values().flatten();
    let share = |holds: fn(&&Answer) -> bool| 100.0 * all().filter(holds).count() as f64 / paths.len() as f64;
    let (guestless, inconclusive, flagged) = (
        share(|answer| !answer.needed_guest),
        share(|answer| answer.verdict == Verdict::Inconclusive),
        share(|answer| answer.verdict >= Verdict::Suspicious),
    );
    let gained = median(all().filter(|answer| !answer.needed_guest).map(|answer| answer.seconds).collect());
    let in_time = by_kind.iter().map(|(kind, answers)| {
        let count = answers.iter().filter(|answer| answer.seconds <= RSPAMD_SECONDS).count();
        let typical = median(answers.iter().map(|answer| answer.seconds).collect());
        format!("{kind} {count} of {} (median {typical:.2} s)", answers.len())
    });
    Ok(vec![
        Outcome {
            figures: format!(
                "of {} mails, {guestless:.1}% needed no guest (target: 95%), {inconclusive:.1}% were inconclusive \
                 (target: at most 2%) and {flagged:.1}% flagged. Within {RSPAMD_SECONDS} s: {}",
                paths.len(),
                in_time.collect::<Vec<_>>().join(", ")
            ),
            is_met: guestless >= 95.0 && inconclusive <= 2.0,
        },
        Outcome {
            figures: format!(
                "one that needs no guest gains {gained:.3} s: {:.1}% of a quiet script's {quiet:.2} s (target: at most 10%)",
                100.0 * gained / quiet
            ),
            is_met: gained <= quiet / 10.0,
        },
    ])
}

fn ask(rig: &Rig, mut stream: TcpStream, mail: &[u8]) -> Result<Answer> {
    let head = format!(
        "RESPMOD icap://bench/scan ICAP/1.0\r\nAllow: 204\r\nEncapsulated: res-body=0\r\n\r\n{:x}\r\n",
        mail.len()
    );
    let started = Instant::now();
    stream.write_all(&[head.as_bytes(), mail, b"\r\n0\r\n\r\n"].concat())?;
    let lines: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let seconds = started.elapsed().as_secs_f64();
    let link = lines.iter().find(|line| line.starts_with("X-Vivarium-Report")).context("a mail was not taken")?;
    let summary = format!("/api/v1/analyses/{}", link.rsplit('/').next().unwrap_or_default());
    ensure!(rig.get(&format!("{summary}?wait=900")).send()?.status().is_success(), "a mail has no summary");
    let report: Report = rig.get(&format!("{summary}/report")).send()?.error_for_status()?.json()?;
    Ok(Answer { seconds, verdict: report.verdict, needed_guest: report.runs.iter().any(|run| !run.reused) })
}
