//! Detects a page that came as a file and opens a site whose name its source does not spell out.

use vivarium_formats::text;
use vivarium_model::page::Visit;
use vivarium_model::report::Observation;
use vivarium_model::text::shorten;

use crate::notes::{Notes, Subject};
use crate::strings::host_of;

const DETECTOR: &str = "page-hides-destination";

/// Judges only the first document or script that the page asks for, since that one may name all the later ones.
pub fn check(visit: &Visit, source: &[u8], events: &str, notes: &mut Notes) {
    let mut requests = visit.requests.iter().filter(|request| ["document", "script"].contains(&request.kind.as_str()));
    let Some((url, host)) = requests.next().and_then(|request| Some((&request.url, host_of(&request.url)?))) else {
        return;
    };
    let source = text::from_wide_encoding(source).map_or_else(|| text::decode(source, None), Into::into).to_lowercase();
    let domain = psl::domain_str(host).unwrap_or(host);
    if !source.contains(domain) && !source.contains(&idna::domain_to_unicode(domain).0) {
        let summary = format!("opened {}, though its source does not name {domain}", shorten(url, 250));
        let seen = Observation { summary, file: events.into(), ..Observation::default() };
        notes.found_about(notes.rules.detector(DETECTOR), seen, Subject { host: Some(host), ..Subject::default() });
    }
}
