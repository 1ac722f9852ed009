//! Explains what an analyst can do about each gap, and offers a button to run again where one option would fix it.

use serde_json::{Value, json};
use vivarium_model::policy::{Options, RunAs};
use vivarium_model::report::{Gap, GapCode};
use vivarium_store::brief::Brief;

const LONGER: u32 = 5;

fn button(label: &str, field: &str, value: impl ToString) -> Value {
    json!({ "label": label, "field": field, "value": value.to_string() })
}

pub fn for_gap(gap: &Gap, item: Option<&str>, options: Option<&Options>, max_seconds: u32) -> Value {
    let longer = options
        .map(|options| options.limits.seconds.saturating_add(options.limits.extra_seconds))
        .filter(|now| *now < max_seconds)
        .map(|now| max_seconds.min(now * LONGER));
    let again = || Some(button("Run again", "force", true));
    let (title, remedy, button) = match gap.code {
        GapCode::LimitExceeded if gap.detail.contains("--max-seconds") => (
            "It was still running when time ran out",
            "What it would have done later is unknown. Run it for longer.",
            longer.map(|seconds| button(&format!("Run for {seconds} seconds"), "max_seconds", seconds)),
        ),
        GapCode::LimitExceeded | GapCode::NotRun if gap.detail.contains("--entry") => {
            ("It was not run", "Only its content was examined.", item.map(|name| button("Run this one", "entry", name)))
        }
        GapCode::Encrypted => match options.map_or(0, |options| options.passwords.len()) {
            0 => ("It is locked", "What it holds is unknown. If you can learn the password, give it here.", None),
            1 => ("The password was wrong", "The one that was given does not open it. Try another.", None),
            _ => ("The passwords were wrong", "None of those that were given opens it. Try another.", None),
        },
        GapCode::LimitExceeded => {
            ("A limit was met", "The operator can raise the limit that is named. Then run it again.", None)
        }
        GapCode::NotRun => {
            ("It was not run", "Only its content was examined.", Some(button("Run it", "static", false)))
        }
        GapCode::Unsupported => (
            "Not all of it can be run here",
            "What it does on its own system is unknown. Judge it by its content, under Items.",
            None,
        ),
        GapCode::DidNotStart => (
            "It did not get going",
            "Run it again with what it lacks as a companion file, or with the arguments that it expects.",
            None,
        ),
        GapCode::Crashed => (
            "It crashed",
            "Check that the file is whole. Some programs crash when they lack privileges.",
            options.filter(|options| options.run_as == RunAs::User).map(|_| button("Run as root", "as", "root")),
        ),
        GapCode::PayloadUnavailable if gap.detail.contains("--network internet") => (
            "What the real internet would answer is unknown",
            "If the operator allows it, run it again on the real internet. Or have a saved file served for the link.",
            None,
        ),
        GapCode::PayloadUnavailable => (
            "Its next stage was not available",
            "If you can get the real download safely, run it again and have that file served for the link.",
            None,
        ),
        GapCode::EventsLost => (
            "Some events were lost",
            "They came faster than they could be sent. Try when the host is less busy.",
            again(),
        ),
        GapCode::MonitorSilent => (
            "The monitor was cut off",
            "The last events show what led to it. The network capture is still whole.",
            again(),
        ),
        GapCode::Evaded => (
            "It may have noticed the sandbox",
            "It was run twice. The findings show what it looked for; another persona or root may draw it out.",
            options.filter(|options| options.run_as == RunAs::User).map(|_| button("Run as root", "as", "root")),
        ),
        GapCode::DidNothing => (
            "It did nothing",
            "It may be waiting for something that the guest lacks. Ask the sender how it is used, and run it that way.",
            None,
        ),
        GapCode::Failed => (
            "It failed",
            "Read its output, under Processes. Then run it again with the arguments or files that it expects.",
            None,
        ),
        GapCode::NotReached => (
            "A part of it never ran",
            "Read that code before you trust the file. If you can tell what it waits for, run it again with that.",
            None,
        ),
        GapCode::UnknownFormat => (
            "Its format is unknown",
            "It could be an encrypted payload. Ask the sender what it is, and which program opens it.",
            None,
        ),
        GapCode::Corrupt => ("The file is damaged", "Only its readable part was examined. Submit a whole copy.", None),
        GapCode::InternalError => {
            ("The sandbox failed", "If it fails again, the operator should run vivarium selftest.", again())
        }
    };
    // Advice about command-line options does not apply to a web page.
    let (detail, _) = gap.fact_and_option();
    json!({ "code": gap.code, "item": item, "title": title, "detail": detail, "remedy": remedy, "button": button.filter(|_| options.is_some()) })
}

/// Offers to run as root if the guest refused changes to system files. That is not a gap, since the attempts were seen,
/// but what would have followed them was not.
pub fn as_root(brief: &Brief, options: Option<&Options>) -> Option<Value> {
    options
        .filter(|_| brief.counts.refused_files > 0 && brief.report.runs.iter().all(|run| run.run_as == RunAs::User))
        .filter(|options| options.run_as == RunAs::User)
        .map(|_| button("Run as root", "as", "root"))
}
