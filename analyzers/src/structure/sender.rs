//! Maps a mail's headers to the fields that say who sent it, and how well that is proven.

use serde_json::{Value, json};
use vivarium_model::report::MailHeaders;

use super::lookalike::{Names, is_of_brand, registered};
use super::lures;
use crate::strings;

/// Splits `Name <address>` into the name and the address.
fn split(mailbox: &str) -> (&str, &str) {
    mailbox.rsplit_once('<').map_or(("", mailbox), |(name, address)| (name.trim(), address.trim_end_matches('>')))
}

pub fn domain_in(mailbox: &str) -> Option<String> {
    idna::domain_to_ascii(split(mailbox).1.rsplit_once('@')?.1.trim_end_matches('.')).ok()
}

/// Returns a mailbox's address in lower case, with its domain in ASCII.
pub fn address_in(mailbox: &str) -> Option<String> {
    Some(format!("{}@{}", split(mailbox).1.rsplit_once('@')?.0.to_lowercase(), domain_in(mailbox)?))
}

pub fn describe(headers: &MailHeaders) -> String {
    let reply = headers.reply_to.first().map(|address| format!(", replies to {address}")).unwrap_or_default();
    let server = headers.sending_ip.as_ref().map(|address| format!(", sent by {address}")).unwrap_or_default();
    let (from, results) = (headers.from.join(", "), headers.authentication.join(" "));
    format!("from {from}{reply}{server}: {} {results}", headers.subject).trim_end().into()
}

pub fn fields(headers: &MailHeaders, names: &Names) -> Value {
    let [(name, from), (_, reply_to)] =
        [&headers.from, &headers.reply_to].map(|all| split(all.first().map_or("", String::as_str)));
    let [host, reply_host, return_host] =
        [from, reply_to, headers.return_path.as_deref().unwrap_or_default()].map(domain_in);
    let domain = host.as_deref().map(registered);
    let is_own = host.as_deref().is_some_and(|host| names.is_own(host));
    let differs = |other: &str| Some(registered(other)) != domain && !(is_own && names.is_own(other));
    let mut named = name.split([' ', '<', '>', '"', '\'', '(', ')', ',']).filter_map(domain_in);

    // Older evidence has only the list of all results.
    let listed = |method: &str| headers.authentication.iter().find_map(|it| it.strip_prefix(method)?.strip_prefix('='));
    let [spf, dkim, dmarc] = [(&headers.spf, "spf"), (&headers.dkim, "dkim"), (&headers.dmarc, "dmarc")]
        .map(|(result, method)| result.as_deref().or_else(|| listed(method)));
    let passes = |result: Option<&str>| result == Some("pass");
    // Forwarding breaks SPF and a list's footer breaks DKIM, but the other check then passes.
    let only_fails = (matches!(spf, Some("fail" | "softfail")) || dkim == Some("fail"))
        && ![spf, dkim, dmarc, listed("arc")].into_iter().any(passes);
    let return_path_differs = return_host.as_deref().is_some_and(differs);
    let is_disowned = dmarc == Some("fail") || listed("compauth") == Some("fail") || only_fails;
    let mut fields = json!({
        "From": from,
        "FromName": name,
        "FromDomain": domain,
        "FromOwnDomain": is_own,
        "FromReadersDomain": host.as_deref().is_some_and(|host| names.is_readers(host)),
        "FromBrand": host.as_deref().is_some_and(is_of_brand),
        "ReplyTo": (!reply_to.is_empty()).then_some(reply_to),
        "ReplyToDomain": reply_host.as_deref().map(registered),
        "ReplyToDiffers": reply_host.as_deref().is_some_and(differs),
        "NameHasOtherAddress": named.any(|other| strings::is_domain(&other) && differs(&other)),
        "NameClaims": names.claimed(name, host.as_deref().unwrap_or_default()),
        "NameHasReader": names.names_reader(name),
        "NameIsRole": lures::is_role(name) || lures::is_role(from.split('@').next().unwrap_or_default()),
        "Subject": headers.subject,
        "Authentication": headers.authentication,
        "Spf": spf,
        "Dkim": dkim,
        "Dmarc": dmarc,
        "Disowned": is_disowned,
        "Proven": !is_disowned && (passes(dmarc) || (!return_path_differs && (passes(spf) || passes(dkim)))),
        "ReturnPath": headers.return_path,
        "ReturnPathDiffers": return_path_differs,
        "SendingIp": headers.sending_ip,
        "SendingHost": headers.sending_host,
        "SentFromElsewhere": headers.sending_ip.is_some() && headers.sending_host.as_deref().is_none_or(differs),
        "ViaList": headers.list.is_some(),
    });
    names.compare(host.as_deref(), &mut fields);
    fields
}
