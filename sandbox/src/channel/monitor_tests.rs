//! Tests the channel against a hostile guest that sends garbage, oversized frames, floods, lies or nothing.

use std::io::Write;

use vivarium_model::event::{Activity, Event};
use vivarium_model::evidence::{DROPPED, DUMPS, EVENTS, STDERR, STDOUT};
use vivarium_model::launcher::Launcher;
use vivarium_model::policy::Limits;
use vivarium_model::protocol::{DumpOrigin, Region};
use vivarium_model::report::{DumpReason, GapCode};

use super::*;
use crate::persona::plain_identity;

fn say(guest: &mut UnixStream, message: FromGuest, body: &[u8]) -> bool {
    frame::write(guest, &message, body).is_ok()
}

fn event() -> FromGuest {
    FromGuest::Events(vec![Event { time_us: 1, pid: 7, error: None, activity: Activity::TraceSelf }])
}

/// Runs against a guest that starts normally, sends one event, and then calls `attack`.
fn run_against(limits: Limits, attack: fn(&mut UnixStream)) -> (RunRecord, tempfile::TempDir) {
    run_watched(limits, Purpose::Analysis, &mut NoWatch, attack)
}

fn run_watched(
    limits: Limits,
    purpose: Purpose,
    watch: &mut dyn Watch,
    attack: fn(&mut UnixStream),
) -> (RunRecord, tempfile::TempDir) {
    let (host, mut guest) = UnixStream::pair().unwrap();
    thread::spawn(move || {
        let _: (ToGuest, _) = frame::read(&mut guest, MAX_GUEST_FRAME_BYTES).unwrap();
        say(&mut guest, FromGuest::Ready, &[]);
        say(&mut guest, FromGuest::Started(Default::default()), &[]);
        say(&mut guest, event(), &[]);
        attack(&mut guest);
        let _ = std::io::copy(&mut guest, &mut std::io::sink());
    });
    let mut monitor =
        Monitor::wake(host, &WakeParameters::now(RunAs::User, plain_identity()), Duration::from_secs(30), || Ok(()))
            .unwrap();
    monitor.silence = Duration::from_secs(2);
    let launch = Launch::plain("x", Launcher::Shell, limits, purpose);
    let folder = tempfile::tempdir().unwrap();
    let record = monitor.run(launch, Recorder::create(folder.path(), limits).unwrap(), watch).unwrap();
    (record, folder)
}

fn assert_lost(attack: fn(&mut UnixStream), cause: &str) {
    let (record, folder) = run_against(Limits::default(), attack);
    assert_eq!(record.ended, Ending::MonitorSilent);
    assert!(
        matches!(&record.gaps[..], [(GapCode::MonitorSilent, detail)] if detail.contains(cause)),
        "{:?}",
        record.gaps
    );
    assert_eq!(
        std::fs::read_to_string(folder.path().join(EVENTS)).unwrap().lines().count(),
        1,
        "what came first is kept"
    );
}

#[test]
fn garbage_is_a_gap() {
    assert_lost(|guest| guest.write_all(b"\x04\0\0\0\0\0\0\0\xde\xad\xbe\xef").unwrap(), "no valid message");
}

#[test]
fn an_oversized_frame_is_a_gap() {
    assert_lost(|guest| guest.write_all(&[0xff; 8]).unwrap(), "over the limit");
}

#[test]
fn silence_is_a_gap() {
    assert_lost(|_| {}, "said nothing");
}

/// Reports all of the time as stolen, or none of it. The disk is always in use.
struct Host {
    is_busy: bool,
    read_at: Instant,
}

impl Watch for Host {
    fn vitals(&mut self) -> Result<Reading> {
        let elapsed = std::mem::replace(&mut self.read_at, Instant::now()).elapsed();
        Ok(Reading { steal_time: if self.is_busy { elapsed } else { Duration::ZERO }, used_disk: true })
    }
}

#[test]
fn a_busy_host_or_a_bake_excuses_silence_and_a_busy_disk_does_not() {
    for (is_busy, purpose, ending) in [
        (true, Purpose::Analysis, Ending::Exited),
        (false, Purpose::Preparation, Ending::Exited),
        (false, Purpose::Analysis, Ending::MonitorSilent),
    ] {
        let (record, _) =
            run_watched(Limits::default(), purpose, &mut Host { is_busy, read_at: Instant::now() }, |guest| {
                thread::sleep(Duration::from_secs(5));
                say(guest, FromGuest::Finished(Finish::Exited), &[]);
            });
        assert_eq!(record.ended, ending);
    }
}

#[test]
fn half_a_frame_is_silence() {
    assert_lost(|guest| guest.write_all(b"\x40\0\0\0\0\0\0\0{").unwrap(), "said nothing");
}

#[test]
fn a_closed_channel_is_a_gap() {
    assert_lost(|guest| guest.shutdown(Shutdown::Both).unwrap(), "closed");
}

#[test]
fn a_flood_is_cut_off_at_its_limits() {
    let limits = Limits { output_mib: 1, events: 10, dropped_files: 3, ..Limits::default() };
    let (record, folder) = run_against(limits, |guest| {
        for round in 0..50 {
            say(guest, FromGuest::Stdout, &[b'x'; 100_000]);
            say(guest, event(), &[]);
            say(guest, FromGuest::Dropped { path: format!("../../{round}"), pid: 7 }, b"x");
        }
        say(guest, FromGuest::Finished(Finish::Exited), &[]);
    });
    assert_ne!(record.ended, Ending::Exited);
    assert_eq!(folder.path().join(STDOUT).metadata().unwrap().len(), 1 << 20);
    assert_eq!(std::fs::read_to_string(folder.path().join(EVENTS)).unwrap().lines().count(), 10);
    assert_eq!(record.dropped.len(), 3);
    assert!(record.gaps.iter().any(|(_, detail)| detail.contains("dropped_files = 3")), "{:?}", record.gaps);
}

#[test]
fn a_monitor_that_never_answers_is_an_error() {
    let (host, _guest) = UnixStream::pair().unwrap();
    let error =
        Monitor::wake(host, &WakeParameters::now(RunAs::User, plain_identity()), Duration::from_millis(200), || {
            bail!("stuck")
        })
        .err()
        .unwrap();
    assert!(error.to_string().contains("did not answer"));
}

#[test]
fn fuzzed_messages_leave_only_plain_names_in_the_folder() {
    let events = include_str!("../../../server/tests/samples/seeds/events.jsonl").lines();
    let events = FromGuest::Events(events.take(8).map(|line| serde_json::from_str(line).unwrap()).collect());
    let messages = [
        events,
        FromGuest::Dropped { path: "/tmp/1".into(), pid: 7 },
        FromGuest::Dump(DumpOrigin {
            pid: 7,
            time_us: 1,
            reason: DumpReason::Executable,
            partial: false,
            regions: vec![Region { address: 4096, size: 4096 }],
        }),
        FromGuest::DumpsSkipped(3),
        FromGuest::Gap(GapCode::Unsupported, "1".into()),
        FromGuest::Stdout,
        FromGuest::Chunk,
    ];
    let seeds = messages.map(|message| serde_json::to_vec(&message).unwrap());
    vivarium_fuzzing::fuzz(&seeds.each_ref().map(Vec::as_slice), |json| {
        if serde_json::from_slice::<FromGuest>(json).is_err() {
            return true;
        }
        let folder = tempfile::tempdir().unwrap();
        let mut recorder = Recorder::create(folder.path(), Limits::default()).unwrap();
        (0..2).for_each(|_| recorder.record(serde_json::from_slice(json).unwrap(), &[7; 4096]).unwrap());
        recorder.finish(Ending::Exited, 1.0).unwrap();
        let mut names = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name());
        names.all(|name| [EVENTS, STDOUT, STDERR, DROPPED, DUMPS].iter().any(|known| name == *known))
    });
}
