//! Tells who in a mail is to blame from who only received or reported it.

use std::collections::HashSet;

use vivarium_model::report::{Item, MailHeaders, Report, Verdict};

use super::is_flagged_itself;
use crate::strings::host_of;
use crate::structure::is_brands;

/// How mail programs begin the subject of a forward, in English, German, French, Spanish, Portuguese and Dutch.
const FORWARDS: [&str; 7] = ["fw:", "fwd:", "wg:", "tr:", "rv:", "enc:", "doorst:"];

fn mails(report: &Report) -> impl Iterator<Item = (&Item, &MailHeaders)> {
    report.items.iter().filter_map(|item| Some((item, item.details.mail.as_ref()?)))
}

/// Returns the address in `Name <address>`, in lower case.
pub fn address(mailbox: &str) -> String {
    mailbox.rsplit('<').next().unwrap_or_default().trim_end_matches('>').trim().to_lowercase()
}

fn site(host: &str) -> &str {
    psl::domain_str(host).unwrap_or(host)
}

fn domain(address: &str) -> &str {
    site(address.rsplit('@').next().unwrap_or_default())
}

/// Returns an address's domain, unless anyone can have an address there.
fn organisation(address: &str) -> Option<String> {
    Some(domain(address)).filter(|domain| !is_brands(domain)).map(String::from)
}

fn is_forward(mail: &MailHeaders) -> bool {
    let subject = mail.subject.to_lowercase();
    FORWARDS.iter().any(|start| subject.starts_with(start))
}

/// A sender of bulk mail often names itself as the recipient, which says nothing of who received it.
fn recipients(mail: &MailHeaders) -> impl Iterator<Item = String> {
    let own: Vec<_> = mail.from.iter().map(|it| address(it)).collect();
    mail.recipients.iter().map(|it| address(it)).filter(move |it| !own.contains(it))
}

/// Returns the nearest mail around an item, or the item itself if it is one.
fn mail_around(report: &Report, id: u32) -> Option<&Item> {
    report.lineage(id).find(|item| item.details.mail.is_some())
}

/// Returns the addresses of the recipients, and of a colleague who forwarded the mail.
pub fn bystanders(report: &Report) -> HashSet<String> {
    let mut all: HashSet<_> = mails(report).flat_map(|(_, mail)| recipients(mail)).collect();
    let domains: HashSet<_> = all.iter().filter_map(|it| organisation(it)).collect();
    let holders = mails(report).filter_map(|(inner, _)| Some(mail_around(report, inner.parent?)?.id));
    let holders: HashSet<_> = holders.collect();
    for (item, mail) in mails(report) {
        if holders.contains(&item.id) || is_forward(mail) {
            let senders = mail.from.iter().chain(&mail.reply_to).map(|it| address(it));
            all.extend(senders.filter(|sender| domains.contains(domain(sender))));
        }
    }
    all
}

/// Returns the senders of the mails that are flagged, or that carry a flagged file. One in the recipient's own domain is
/// left out: it is forged or a colleague's, and blocking it would stop their real mail. So is the sender of a
/// forward, who may be reporting it.
pub fn senders(report: &Report) -> HashSet<String> {
    let flagged = report.items.iter().filter(|item| item.verdict >= Verdict::Suspicious && is_flagged_itself(item));
    let guilty: HashSet<_> = flagged.filter_map(|item| Some(mail_around(report, item.id)?.id)).collect();
    let of_mail = |(_, mail): (_, &MailHeaders)| {
        let own: Vec<_> = recipients(mail).filter_map(|it| organisation(&it)).collect();
        let senders = mail.from.iter().chain(&mail.reply_to).map(|it| address(it));
        senders.filter(|sender| !own.iter().any(|own| own == domain(sender))).collect::<Vec<_>>()
    };
    mails(report).filter(|(item, mail)| guilty.contains(&item.id) && !is_forward(mail)).flat_map(of_mail).collect()
}

/// Returns the links that lead to the sender's own domain, in a mail that is flagged for its headers or its text. A
/// mail that fails DMARC may not be from that domain, whose links are then only its disguise.
pub fn lures(report: &Report) -> Vec<&str> {
    let senders = senders(report);
    let is_text = |item: &Item| item.is_excerpt || item.details.mail.is_some();
    let mail_of = |item: &Item| mail_around(report, item.id).filter(|_| is_text(item));
    let flagged = report.items.iter().filter(|item| is_flagged_itself(item));
    let flagged: HashSet<_> = flagged.filter_map(|item| Some(mail_of(item)?.id)).collect();
    let mut found = Vec::new();
    for item in &report.items {
        let mail = mail_of(item).filter(|mail| flagged.contains(&mail.id)).and_then(|mail| mail.details.mail.as_ref());
        let from = mail.filter(|mail| mail.dmarc.as_deref() != Some("fail")).and_then(|mail| mail.from.first());
        if let Some(from) = from.map(|it| address(it)).filter(|from| senders.contains(from)) {
            let is_own = |url: &&str| host_of(url).is_some_and(|host| site(&host.to_lowercase()) == domain(&from));
            found.extend(item.details.links.iter().map(|link| link.url.as_str()).filter(is_own));
        }
    }
    found
}
