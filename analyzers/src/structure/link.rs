//! Maps a link to the fields that structure rules match on.

use serde_json::{Value, json};
use url::{Host, Url};
use vivarium_model::report::Link;
use vivarium_model::text::shorten;

use super::lookalike::{Names, registered};
use crate::strings;

pub fn describe(link: &Link) -> String {
    let text = link.text.as_ref().map(|text| format!(", shown as {}", shorten(text, 100))).unwrap_or_default();
    format!("link to {}{text}", shorten(&link.url, 250))
}

pub fn fields(link: &Link, is_in_mail: bool, names: &Names) -> Option<Value> {
    let url = Url::parse(&link.url).ok()?;
    let (host, is_address) = (url.host_str()?, !matches!(url.host()?, Host::Domain(_)));
    let domain = if is_address { host } else { registered(host) };
    let text = link.text.as_deref().unwrap_or_default().trim();
    // Link text claims a destination only if it is itself an address. A file name can also look like a domain.
    let shown = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") }).ok();
    let shown = shown.as_ref().filter(|shown| shown.username().is_empty() && !text.contains(' ')).and_then(Url::domain);
    let shown =
        shown.filter(|shown| strings::is_domain(shown) && (text.contains("://") || !url.path().ends_with(text)));
    let mut fields = json!({
        "Url": link.url,
        "Scheme": url.scheme(),
        "Host": host,
        "Domain": domain,
        "Port": url.port(),
        "Path": url.path(),
        "Query": url.query(),
        "Text": link.text,
        "HostIsAddress": is_address,
        "HasUser": !url.username().is_empty(),
        "TextNamesOtherDomain": shown.is_some_and(|shown| registered(shown) != domain),
        "InMail": is_in_mail,
    });
    names.compare(url.domain(), &mut fields);
    Some(fields)
}
