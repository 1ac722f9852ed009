//! Adds the gaps that follow from how a run ended, and from the limits of its runtime, such as Wine or Mono.

use vivarium_model::evidence::{RunRecord, StoredItem};
use vivarium_model::launcher::Launcher;
use vivarium_model::report::{Ending, FeatureKind, GapCode, InterventionKind};
use vivarium_model::text::from_bytes;

use crate::behaviour::{Behaviour, stand_ins, startup, wine};
use crate::notes::Notes;

const OUTPUT_TAIL_BYTES: usize = 16 << 10;

pub fn output_tail(output: &[u8]) -> String {
    from_bytes(&output[output.len().saturating_sub(OUTPUT_TAIL_BYTES)..])
}

pub fn check_ending(record: &RunRecord, behaviour: &Behaviour, stderr: &[u8], notes: &mut Notes) {
    if let Some((code, detail)) = record.exit.and_then(|exit| startup::failure(exit, &output_tail(stderr))) {
        notes.gap(code, detail);
    }
    let was_seen = behaviour.processes.iter().any(|process| Some(process.pid) == record.pid);
    if record.ended == Ending::Exited && !was_seen {
        notes.gap(GapCode::MonitorSilent, "the monitor did not see the sample start");
    }
    if ![Ending::Exited, Ending::Repeating].contains(&record.ended) && !notes.has_gap(notes.item) {
        notes.gap(GapCode::InternalError, "the run did not finish, and left no reason");
    }
}

pub fn check_runtime(launcher: Launcher, item: &StoredItem, record: &RunRecord, notes: &mut Notes) {
    let mut features = item.examination.iter().flat_map(|known| &known.details.features);
    let ran_macro = record.interventions.iter().any(|done| done.kind == InterventionKind::Macro);
    let (code, program) =
        (record.exit.and_then(|exit| exit.code).unwrap_or(0), record.command.first().map_or("", String::as_str));
    match launcher {
        // regsvr32 exits with 3 if a library does not load, and PHP exits with 255 on a fatal error.
        Launcher::Registry | Launcher::Msi if code != 0 => failed(program, code, notes),
        Launcher::Dll if code == 3 && program.ends_with("regsvr32.exe") => failed(program, code, notes),
        Launcher::Php if code == 255 => failed(program, code, notes),
        Launcher::Jscript | Launcher::Node => stand_ins::check_evaluated(record, notes),
        Launcher::Dotnet => notes.gap(
            GapCode::Unsupported,
            "it ran under Mono on Linux, so its calls to Windows and its use of the registry were not seen",
        ),
        Launcher::Document if !ran_macro && features.any(|feature| feature.kind == FeatureKind::Macro) => {
            notes.gap(GapCode::Unsupported, "it has macros, and LibreOffice ran none of them");
        }
        _ => {}
    }
}

fn failed(program: &str, code: i32, notes: &mut Notes) {
    notes.gap(GapCode::DidNotStart, format!("{program} could not carry it out, and ended with code {code}"));
}

pub fn without_wines_lines(stdout: &[u8], stderr: &[u8], notes: &mut Notes) -> String {
    let (own, gaps) = wine::separate(&from_bytes(stderr));
    let in_output = from_bytes(stdout).lines().find_map(wine::missing_command);
    gaps.into_iter().chain(in_output).for_each(|(code, detail)| notes.gap(code, detail));
    own
}
