//! Maps an item to the fields that structure rules match on: its position among the other items, its features, its
//! links and its mail headers. `docs/rules.md` lists the same fields.

mod listing;
mod lookalike;

use std::collections::HashMap;

use serde_json::{Value, json};
use url::{Host, Url};
use vivarium_model::evidence::{FileType, Manifest, StoredItem, Treatment};
use vivarium_model::policy::CUSTOMARY_PASSWORDS;
use vivarium_model::report::{Details, Feature, Link, MailHeaders, Observation};
use vivarium_model::text::{name_of, shorten};

pub use self::listing::shorten_lists;
pub use self::lookalike::is_brands;
use self::lookalike::{Names, registered};
use crate::notes::Notes;
use crate::strings;

/// The containment tree of a submission's items.
pub struct Tree<'a> {
    items: &'a [StoredItem],
    /// How many files each container holds, by its id.
    members: HashMap<u32, usize>,
}

fn details(item: &StoredItem) -> Option<&Details> {
    item.examination.as_ref().map(|known| &known.details)
}

fn kind(item: &StoredItem) -> Option<&str> {
    item.examination.as_ref().map(|known| known.file_type.kind.as_str())
}

impl<'a> Tree<'a> {
    pub fn of(manifest: &'a Manifest) -> Self {
        let mut members = HashMap::new();
        let parents = manifest.items.iter().filter(|item| !item.is_excerpt).filter_map(|item| item.parent);
        parents.for_each(|parent| *members.entry(parent).or_default() += 1);
        Self { items: &manifest.items, members }
    }

    /// Returns whether the item is a malware feed's password-protected wrapper. Feeds ship every sample in one, so it
    /// says nothing about the sample.
    fn is_wrapper(&self, item: &StoredItem) -> bool {
        let password = details(item).and_then(|details| details.password.as_deref());
        item.parent.is_none()
            && matches!(kind(item), Some("zip" | "7z"))
            && self.members.get(&item.id) == Some(&1)
            && password.is_some_and(|password| CUSTOMARY_PASSWORDS.contains(&password))
    }

    /// Returns the containers around an item, nearest first, without a feed's wrapper.
    fn ancestors(&self, item: &'a StoredItem) -> Vec<&'a StoredItem> {
        let holder = |item: &&StoredItem| self.items.get(item.parent.filter(|parent| *parent < item.id)? as usize);
        std::iter::successors(Some(item), holder).skip(1).filter(|holder| !self.is_wrapper(holder)).collect()
    }

    pub fn check(
        &self,
        item: &'a StoredItem,
        file_type: &FileType,
        own: &Details,
        place: &Observation,
        notes: &mut Notes,
    ) {
        let (ancestors, name) = (self.ancestors(item), &item.file.name);
        let input = RuleInput { kind: &file_type.kind, name, place };
        if !item.is_excerpt && !self.is_wrapper(item) {
            let siblings =
                ancestors.first().and_then(|parent| self.members.get(&parent.id)).map_or(0, |count| count - 1);
            // Windows drops the dots and spaces at a name's end.
            let last = name.rsplit('/').next().unwrap_or_default().trim_end_matches(['.', ' ']);
            let fields = json!({
                "Extension": last.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.trim().to_lowercase()),
                "Size": item.file.size,
                "Description": file_type.description,
                "Runnable": matches!(file_type.treatment, Treatment::Run(_) | Treatment::Gap(..)),
                "Features": own.features.iter().map(|feature| feature.kind).collect::<Vec<_>>(),
                "Links": own.links.len(),
                "Depth": ancestors.len(),
                "ParentType": ancestors.first().and_then(|parent| kind(parent)),
                "Ancestors": ancestors.iter().filter_map(|holder| kind(holder)).collect::<Vec<_>>(),
                "Siblings": siblings,
                "WasLocked": ancestors.iter().filter_map(|holder| details(holder)).any(|it| it.password.is_some()),
            });
            let holders: String =
                ancestors.iter().map(|holder| format!(" in {}", shorten(&holder.file.name, 60))).collect();
            input.one("item", fields, &format!("{name} ({}){holders}", file_type.description), notes);
        }
        let mail = own.mail.as_ref().or_else(|| ancestors.iter().find_map(|holder| details(holder)?.mail.as_ref()));
        let recipients = mail.iter().flat_map(|mail| &mail.recipients).filter_map(|it| domain_of(split(it).1));
        let names = Names::with(recipients);
        if let Some(headers) = &own.mail {
            let reply = headers.reply_to.first().map(|address| format!(", replies to {address}")).unwrap_or_default();
            let summary = format!(
                "from {}{reply}: {} {}",
                headers.from.join(", "),
                headers.subject,
                headers.authentication.join(" ")
            );
            input.one("mail", of_mail(headers, &names), summary.trim_end(), notes);
        }
        for (link, fields) in own.links.iter().filter_map(|link| Some((link, of_link(link, mail.is_some(), &names)?))) {
            let text = link.text.as_ref().map(|text| format!(", shown as {}", shorten(text, 100))).unwrap_or_default();
            input.one("link", fields, &format!("link to {}{text}", shorten(&link.url, 250)), notes);
        }
        input.features(&own.features, notes);
        notes.conclude();
    }
}

/// The file that structure rules are being matched against.
pub struct RuleInput<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub place: &'a Observation,
}

impl RuleInput<'_> {
    pub fn features(&self, features: &[Feature], notes: &mut Notes) {
        for Feature { kind, detail } in features {
            let summary = format!("{}: {detail}", name_of(kind).replace('_', " "));
            self.one("file_feature", json!({ "Kind": kind, "Detail": detail }), &summary, notes);
        }
    }

    fn one(&self, category: &str, mut fields: Value, summary: &str, notes: &mut Notes) {
        (fields["Type"], fields["Name"]) = (self.kind.into(), self.name.into());
        let observe = || Observation { summary: summary.into(), ..self.place.clone() };
        notes.match_event((Default::default(), &[category]), 0, || fields, observe);
    }
}

/// Splits `Name <address>` into the name and the address.
fn split(mailbox: &str) -> (&str, &str) {
    mailbox.rsplit_once('<').map_or(("", mailbox), |(name, address)| (name.trim(), address.trim_end_matches('>')))
}

fn domain_of(address: &str) -> Option<String> {
    idna::domain_to_ascii(address.rsplit_once('@')?.1).ok()
}

fn of_mail(headers: &MailHeaders, names: &Names) -> Value {
    let [(name, from), (_, reply_to)] =
        [&headers.from, &headers.reply_to].map(|all| split(all.first().map_or("", String::as_str)));
    let [host, reply_host] = [from, reply_to].map(domain_of);
    let [domain, reply_domain] = [&host, &reply_host].map(|host| host.as_deref().map(registered));
    let mut named = name.split([' ', '<', '>', '"', '\'', '(', ')', ',']).filter_map(domain_of);
    let mut fields = json!({
        "From": from,
        "FromName": name,
        "FromDomain": domain,
        "ReplyTo": (!reply_to.is_empty()).then_some(reply_to),
        "ReplyToDomain": reply_domain,
        "ReplyToDiffers": reply_domain.is_some() && reply_domain != domain,
        "NameHasOtherAddress": named.any(|other| strings::is_domain(&other) && Some(registered(&other)) != domain),
        "NameClaims": names.claimed(name, host.as_deref().unwrap_or_default()),
        "Subject": headers.subject,
        "Authentication": headers.authentication,
    });
    names.compare(host.as_deref(), &mut fields);
    fields
}

fn of_link(link: &Link, is_in_mail: bool, names: &Names) -> Option<Value> {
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
