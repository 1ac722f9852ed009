//! Judges a mail as a whole. If it has a lure or a QR code, or fails authentication, each link in it or its attachments
//! becomes an event that has the sender's fields too.

use std::collections::HashSet;

use serde_json::Value;
use vivarium_formats::{links, text_and_links};
use vivarium_model::evidence::{StoredItem, item_path};
use vivarium_model::report::{FeatureKind, Link, MailHeaders};
use vivarium_model::text::shorten;

use super::lookalike::{Names, is_of_brand, registered};
use super::lures::{self, Lures};
use super::{RuleInput, details, kind, link, sender};
use crate::carried;
use crate::folder::Folder;
use crate::notes::Notes;

/// Lures are looked for in this much of each text, and in this much of all of a mail's texts.
const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_ALL_TEXT_BYTES: usize = 16 << 20;
/// If a mail has no more links than this, each is what its text points to.
const FEW_LINKS: usize = 2;
const LIKENESSES: [&str; 3] = ["Imitates", "Misspells", "Borrows"];

pub struct Request<'a> {
    pub headers: &'a MailHeaders,
    /// The mail's own fields.
    pub fields: Value,
    pub lures: Lures,
    /// The mail, and what it holds.
    pub parts: Vec<&'a StoredItem>,
    pub names: &'a Names<'a>,
}

/// Returns what the reader reads: the subject, the bodies, and the text that parsers took out of attachments.
pub fn text(subject: &str, parts: &[&StoredItem], folder: &Folder) -> String {
    let mut all = subject.to_owned();
    for part in parts.iter().filter(|part| part.is_excerpt && matches!(kind(part), Some("text" | "html"))) {
        let Some(Ok(bytes)) = (all.len() < MAX_ALL_TEXT_BYTES).then(|| folder.read(&item_path(&part.file.sha256)))
        else {
            continue;
        };
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_TEXT_BYTES)]);
        let text = if kind(part) == Some("html") { text_and_links(&text).0.into() } else { text };
        // The words of a link, such as those of `/account/update`, are no sentence.
        all.extend(text.split_whitespace().filter(|word| !word.contains("://")).flat_map(|word| [" ", word]));
    }
    all
}

pub fn add_fields(lures: &Lures, headers: &MailHeaders, names: &Names, fields: &mut Value) {
    fields["Lures"] = lures.found.keys().copied().chain(headers.offers_unsubscribe.then_some("newsletter")).collect();
    fields["Words"] = lures.words.into();
    if !lures.found.is_empty() {
        let around = lures.found.values().fold(headers.subject.clone(), |all, words| format!("{all} {words}"));
        let host = headers.from.first().and_then(|from| sender::domain_in(from)).unwrap_or_default();
        fields["LureClaims"] = names.claimed(&around, &host).into();
    }
}

pub fn check(Request { headers, fields, lures, parts, names }: &Request, input: &RuleInput, notes: &mut Notes) {
    let known = || parts.iter().filter_map(|part| details(part));
    let codes = known().flat_map(|it| &it.features).filter(|feature| feature.kind == FeatureKind::QrCode);
    let coded = codes.flat_map(|code| links::find(&code.detail)).filter_map(links::absolute);
    let coded: HashSet<_> = coded.map(|url| links::unwrap(&url).unwrap_or(url)).collect();
    let words = lures.found.iter().find(|(lure, _)| **lure != "newsletter").map(|(_, words)| words);
    if words.is_none() && coded.is_empty() && fields["Disowned"] != true {
        return;
    }
    let words = words.unwrap_or(&headers.subject);
    let all: Vec<&Link> = known().flat_map(|it| &it.links).collect();
    let has_few = all.iter().map(|link| &link.url).collect::<HashSet<_>>().len() <= FEW_LINKS;
    let recipients: HashSet<_> = headers.recipients.iter().filter_map(|it| sender::address_in(it)).collect();
    let bounces = headers.return_path.as_deref().and_then(sender::domain_in);
    let from = shorten(fields["From"].as_str().unwrap_or_default(), 100);
    // Many services write from a host that is named after their customer, so only the domain itself can borrow.
    let is_in_domain = |name: &&str| fields["FromDomain"].as_str().is_some_and(|domain| domain.contains(name));
    let [imitated, misspelt, borrowed] = LIKENESSES.map(|name| fields[name].as_str());
    let resembled = imitated.or(misspelt).or(borrowed.filter(is_in_domain));
    let name = fields["FromName"].as_str().unwrap_or_default().to_lowercase();
    let words_of_name = name.split(|it: char| !it.is_alphanumeric());
    let unrelated: Vec<_> = words_of_name.filter(|word| lures::is_proper(word) && !is_in_domain(word)).collect();
    for link in all {
        let Some(Value::Object(own)) = link::fields(link, true, names) else { continue };
        let mut event = fields.clone();
        event["SenderResembles"] = resembled.into();
        LIKENESSES.iter().for_each(|name| event[name] = Value::Null);
        own.into_iter().for_each(|(name, value)| event[name] = value);
        let field = |name: &str| event[name].as_str().unwrap_or_default();
        let owner = match field("Host") {
            host if names.is_own(host) => "reader",
            host if is_of_brand(host) => "brand",
            _ if event["Domain"] == fields["FromDomain"] => "sender",
            // A mailing service counts clicks under the domain that takes its bounces.
            host if fields["Proven"] == true && bounces.as_deref().map(registered) == Some(registered(host)) => {
                "sender"
            }
            host if names.is_readers(host) => "reader",
            _ => "other",
        };
        let is_coded = coded.contains(&link.url);
        let says = format!("{} {} {}", field("Text"), field("Host"), field("Path"));
        let front = field("Host").strip_suffix(field("Domain")).unwrap_or_default();
        let is_named = |label: &str| unrelated.contains(&label);
        event["HostHasName"] = front.split(['.', '-']).any(is_named).into();
        event["Invites"] = (is_coded || has_few || lures::invites(&says)).into();
        event["HasRecipient"] = carried::addresses(&link.url).any(|address| recipients.contains(&address)).into();
        (event["Owner"], event["InQrCode"]) = (owner.into(), is_coded.into());
        let how = if is_coded { "QR code" } else { "link" };
        let summary = format!("{how} to {} from {from}, who writes: {words}", shorten(&link.url, 250));
        input.one("mail_request", event, &summary, notes);
    }
}
