//! Times the analysis of a packet capture against tshark, and again at ten times the size.
//!
//! The capture consists of copies of a real run's DNS, HTTP, TLS and mail. tshark extracts the same fields except JA4,
//! which its version 4.0 lacks. Memory is the peak of the largest process.

use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;

use anyhow::{Result, ensure};
use memchr::memmem;
use vivarium_engine::input::Input;
use vivarium_engine::pipeline::{self, Submission};
use vivarium_model::evidence::{CAPTURE, run_path};
use vivarium_model::policy::Options;

use super::{Bench, Outcome, measure, medians};

const COPIES: u16 = 40;
/// The most that time and memory may grow for ten times the input, and still count as proportional.
const MAX_GROWTH: f64 = 12.0;
const FIELDS: &str = "ip.dst tcp.dstport udp.dstport dns.qry.name dns.a http.request.method http.request.full_uri \
    http.file_data tls.handshake.extensions_server_name tls.handshake.ja3 smtp.req.parameter";

pub fn against_tshark(bench: &Bench) -> Result<Vec<Outcome>> {
    let submission =
        Submission::of(Input::from_text("traffic.py", include_str!("samples/traffic.py")), Options::default());
    let analysis = pipeline::analyse(bench.installation, submission, &|_| {})?;
    ensure!(
        analysis.report.runs.first().is_some_and(|run| run.exit_code == Some(0)),
        "no traffic was made: {:?}",
        analysis.report.gaps
    );
    let capture = fs::read(analysis.evidence.path().join(run_path(1)).join(CAPTURE))?;
    let guest = analysis.report.runs[0].addresses[0].parse()?;
    let [small, large] = ["small", "large"].map(|name| analysis.evidence.path().join(name).display().to_string());
    fs::write(&small, multiplied(&capture, guest, COPIES))?;
    fs::write(&large, multiplied(&capture, guest, 10 * COPIES))?;

    let program = crate::program()?;
    let mut extraction = vec!["-n", "-r", &small, "-T", "fields"];
    extraction.extend(FIELDS.split_whitespace().flat_map(|field| ["-e", field]));
    let [tshark, time, memory, large_time, large_memory] = medians(|| {
        let [time, memory] = measure(&program, &["analyze", "--json", &small], &[0, 1])?;
        let [large_time, large_memory] = measure(&program, &["analyze", "--json", &large], &[0, 1])?;
        Ok([measure(Path::new("tshark"), &extraction, &[0])?[0], time, memory, large_time, large_memory])
    })?;
    let size = (capture.len() * usize::from(COPIES)) >> 20;
    let (time_growth, memory_growth) = (large_time / time, large_memory / memory);
    Ok(vec![
        Outcome {
            figures: format!(
                "{time:.2} s for {size} MiB against tshark's {tshark:.2} s: {:.1} times faster (target: 1)",
                tshark / time
            ),
            is_met: time <= tshark,
        },
        Outcome {
            figures: format!(
                "at ten times the size, {time_growth:.1} times the time and {memory_growth:.1} times the memory, \
                 {large_memory:.0} MiB (target: at most {MAX_GROWTH})"
            ),
            is_met: time_growth <= MAX_GROWTH && memory_growth <= MAX_GROWTH,
        },
    ])
}

/// Concatenates copies of a capture, which pcapng allows. Each copy gets its own client address, so that no
/// conversation is a repeat.
fn multiplied(capture: &[u8], guest: Ipv4Addr, copies: u16) -> Vec<u8> {
    let places: Vec<_> = memmem::find_iter(capture, &guest.octets()).collect();
    let copy = |number: u16| {
        let mut copy = capture.to_vec();
        places.iter().for_each(|at| copy[*at..at + 4].copy_from_slice(&[10, 1, (number >> 8) as u8, number as u8]));
        copy
    };
    (0..copies).flat_map(copy).collect()
}
