//! Summarises a browser's events for the report and the rules, and adds gaps for content that it could not reach.

use serde_json::{Value, json};
use vivarium_model::evidence::{Manifest, RunRecord};
use vivarium_model::launcher::Launcher;
use vivarium_model::page::{Content, Download, MAX_COMMANDS, PageEvent, Visit, canonical_url, payload_keys};
use vivarium_model::policy::NetworkMode;
use vivarium_model::report::{GapCode, IndicatorKind, Source};
use vivarium_model::text::shorten;

use super::clipboard;
use crate::carried;
use crate::notes::Notes;
use crate::strings::host_of;

const MAX_ENTRIES: usize = 1000;
const MAX_DIALOG_CHARACTERS: usize = 1000;
/// The resource types that a page can act on. A missing image or font does not change its behaviour.
const ACTIVE_KINDS: [&str; 5] = ["document", "script", "fetch", "xhr", "websocket"];
/// The URL schemes that the browser handles itself. It hands any other scheme to an external program.
const OWN_SCHEMES: [&str; 10] =
    ["http", "https", "file", "about", "blob", "data", "javascript", "mailto", "tel", "chrome-error"];

pub fn apply(visit: &mut Visit, event: &PageEvent, record: &RunRecord, notes: &mut Notes) {
    match event.clone() {
        PageEvent::Navigation(navigation) => visit.redirects.push(navigation),
        PageEvent::Request(request) => {
            is_remote(&request.url).then(|| notes.indicators.add(IndicatorKind::Url, &request.url, Source::Network));
            visit.requests.push(request);
        }
        PageEvent::Content(content) => {
            let mut forms = std::mem::take(&mut visit.content.forms);
            for form in content.forms.iter().filter(|form| is_remote(&form.target)) {
                notes.indicators.add(IndicatorKind::Url, &form.target, Source::Behaviour);
            }
            forms.retain(|form| !content.forms.contains(form));
            forms.truncate(MAX_ENTRIES);
            visit.content = Content { forms: [forms, content.forms.clone()].concat(), ..content };
        }
        PageEvent::Clipboard { text } => {
            notes.indicators.scan_text(text.as_bytes(), Source::Behaviour);
            match clipboard::command(&text).filter(|command| !visit.commands.contains(command)) {
                Some(_) if visit.commands.len() == MAX_COMMANDS => {
                    let detail = format!("only the first {MAX_COMMANDS} commands on the clipboard were run");
                    notes.gap(GapCode::LimitExceeded, detail);
                }
                command => visit.commands.extend(command),
            }
            visit.clipboard.push(text);
        }
        PageEvent::Dialog { text } => visit.dialogs.push(shorten(&text, MAX_DIALOG_CHARACTERS)),
        PageEvent::Download { url, name, path } => {
            let sha256 = record.dropped.iter().rfind(|file| file.path == path).map(|file| file.sha256.clone());
            visit.downloads.push(Download { url, name, sha256 });
        }
    }
}

pub fn finish(mut visit: Visit, launcher: Launcher, manifest: &Manifest, notes: &mut Notes) -> Visit {
    let supplied: Vec<_> = manifest.payloads.iter().map(|payload| canonical_url(&payload.name)).collect();
    let is_supplied = |url: &str| payload_keys(url).iter().any(|key| supplied.contains(key));
    let unanswered = visit
        .requests
        .iter()
        .filter(|request| ACTIVE_KINDS.contains(&request.kind.as_str()) && !request.follows_password);
    let remote = unanswered.map(|request| &request.url).chain(visit.downloads.iter().map(|download| &download.url));
    let missed = remote.into_iter().find(|url| is_remote(url) && !is_supplied(url));
    match (launcher, missed) {
        _ if manifest.options.network == NetworkMode::Internet => {}
        (Launcher::Link, _) => notes.gap(
            GapCode::PayloadUnavailable,
            "a link cannot be judged without the real internet, and this one was opened without it; use --network internet",
        ),
        (_, Some(url)) => notes.gap(
            GapCode::PayloadUnavailable,
            format!("the page went on to {}, whose real answer was not seen; use --network internet, or --payload URL=FILE", shorten(url, 300)),
        ),
        _ => {}
    }
    for hop in
        visit.redirects.iter().filter(|hop| !OWN_SCHEMES.contains(&hop.url.split(':').next().unwrap_or_default()))
    {
        notes.gap(
            GapCode::Unsupported,
            format!("the page handed {} to a program that the guest lacks", shorten(&hop.url, 300)),
        );
    }
    notes.keep("redirects", &mut visit.redirects, MAX_ENTRIES);
    notes.keep("requests", &mut visit.requests, MAX_ENTRIES);
    notes.keep("clipboard", &mut visit.clipboard, MAX_ENTRIES);
    notes.keep("dialogs", &mut visit.dialogs, MAX_ENTRIES);
    notes.keep("downloads", &mut visit.downloads, MAX_ENTRIES);
    notes.fit("redirects", &mut visit.redirects, |hop| hop.url.len());
    notes.fit("requests", &mut visit.requests, |request| request.url.len() + request.page.len() + request.body.len());
    notes.fit("dialogs", &mut visit.dialogs, String::len);
    visit
}

fn is_remote(url: &str) -> bool {
    url.starts_with("http") || url.starts_with("ws")
}

pub fn category(event: &PageEvent) -> &'static [&'static str] {
    match event {
        PageEvent::Navigation(_) => &["page_navigation"],
        PageEvent::Request(_) => &["page_request"],
        PageEvent::Content(_) => &["page_content"],
        PageEvent::Clipboard { .. } => &["page_clipboard"],
        PageEvent::Dialog { .. } => &["page_dialog"],
        PageEvent::Download { .. } => &["page_download"],
    }
}

/// `visit` includes the event.
pub fn fields(event: &PageEvent, visit: &Visit) -> Value {
    let site = |url: &str| {
        host_of(url).filter(|_| is_remote(url)).map(|host| psl::domain_str(host).unwrap_or(host).to_lowercase())
    };
    match event {
        PageEvent::Navigation(hop) => json!({
            "Url": hop.url,
            "Cause": hop.cause,
            "HasAddress": carried::addresses(&hop.url).next().is_some(),
            "PageUrl": visit.redirects.iter().rev().nth(1).map(|earlier| &earlier.url),
        }),
        PageEvent::Request(request) => json!({
            "Url": request.url,
            "Method": request.method,
            "Kind": request.kind,
            "Body": request.body,
            "PageUrl": request.page,
            "SameSite": site(&request.url).is_some() && site(&request.url) == site(&request.page),
            "HasPassword": request.has_password,
            "HasAddress": carried::addresses(&request.url).next().is_some(),
        }),
        PageEvent::Content(content) => json!({
            "Url": content.url,
            "Title": content.title,
            "Text": content.text,
            "AsksForPassword": content.forms.iter().flat_map(|form| &form.fields).any(|field| field.ends_with("(password)")),
            "Fields": content.forms.iter().flat_map(|form| &form.fields).collect::<Vec<_>>(),
        }),
        PageEvent::Clipboard { text } => json!({
            "Text": text,
            "IsCommand": clipboard::command(text).is_some(),
            "Shown": clipboard::is_shown(text, &visit.content.text),
            "PageText": visit.content.text,
        }),
        PageEvent::Dialog { text } => json!({ "Text": text }),
        PageEvent::Download { url, name, .. } => json!({ "Url": url, "Name": name, "Built": !is_remote(url) }),
    }
}

pub fn describe(event: &PageEvent) -> String {
    match event {
        PageEvent::Navigation(hop) => format!("went to {} ({})", hop.url, hop.cause),
        PageEvent::Request(request) if request.has_password => format!("sent the user's password to {}", request.url),
        PageEvent::Request(request) => format!("requested {} {}", request.method, request.url),
        PageEvent::Content(content) => format!("showed {:?}: {}", content.title, shorten(&content.text, 200)),
        PageEvent::Clipboard { text } => format!("put on the clipboard: {text}"),
        PageEvent::Dialog { text } => format!("showed a dialog: {text}"),
        PageEvent::Download { url, name, .. } => format!("downloaded {name} from {}", shorten(url, 200)),
    }
}
