//! Maps an item to the fields that structure rules match on: its position among the other items, its features, its
//! links and its mail headers. `docs/rules.md` lists the same fields.

mod link;
mod listing;
mod lookalike;
mod lures;
mod request;
mod script;
mod script_acts;
mod sender;

use std::collections::HashMap;

use serde_json::{Value, json};
use vivarium_model::evidence::{FileType, Manifest, StoredItem, Treatment};
use vivarium_model::policy::CUSTOMARY_PASSWORDS;
use vivarium_model::report::{Details, Feature, FeatureKind, Observation};
use vivarium_model::text::{name_of, shorten};

pub use self::listing::shorten_lists;
use self::lookalike::Names;
pub use self::lookalike::is_brands;
use self::lures::Lures;
use self::request::Request;
pub use self::sender::address_in;
use crate::carried;
use crate::folder::Folder;
use crate::notes::Notes;

/// The containment tree of a submission's items.
pub struct Tree<'a> {
    items: &'a [StoredItem],
    /// How many files each container holds, by its id.
    members: HashMap<u32, usize>,
    children: HashMap<u32, Vec<&'a StoredItem>>,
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
        let mut children = HashMap::<_, Vec<_>>::new();
        for (parent, item) in
            manifest.items.iter().filter_map(|item| Some((item.parent.filter(|it| *it < item.id)?, item)))
        {
            children.entry(parent).or_default().push(item);
        }
        Self { items: &manifest.items, members, children }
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

    /// Returns whether a mail is only the content of another, as within a signature, and has no sender of its own.
    fn is_inner_part(&self, mail: &'a StoredItem) -> bool {
        let ancestors = self.ancestors(mail);
        let has_no_sender = details(mail).and_then(|it| it.mail.as_ref()).is_some_and(|it| it.from.is_empty());
        (has_no_sender || ancestors.first().is_some_and(|parent| kind(parent) == Some("signed")))
            && ancestors.iter().filter_map(|holder| details(holder)).any(|it| it.mail.is_some())
    }

    /// Returns a mail and all that it holds, except other mails.
    fn parts(&self, mail: &'a StoredItem) -> Vec<&'a StoredItem> {
        let (mut parts, mut next) = (vec![mail], 0);
        while let Some(holder) = parts.get(next).map(|holder| holder.id) {
            let is_part =
                |item: &&'a StoredItem| details(item).is_none_or(|it| it.mail.is_none()) || self.is_inner_part(item);
            parts.extend(self.children.get(&holder).into_iter().flatten().copied().filter(is_part));
            next += 1;
        }
        parts
    }

    pub fn check(
        &self,
        folder: &Folder,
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
        let around = own.mail.iter().chain(ancestors.iter().filter_map(|holder| details(holder)?.mail.as_ref()));
        // A signed mail's inner part names no recipients.
        let recipients = around.map(|mail| &mail.recipients).find(|all| !all.is_empty()).into_iter().flatten();
        let names = Names::with(&notes.rules.own_domains, recipients.filter_map(|it| sender::domain_in(it)));
        if let Some(headers) = own.mail.as_ref().filter(|_| !self.is_inner_part(item)) {
            let parts = self.parts(item);
            let lures = Lures::of(&request::text(&headers.subject, &parts, folder));
            let mut fields = sender::fields(headers, &names);
            request::add_fields(&lures, headers, &names, &mut fields);
            input.one("mail", fields.clone(), &sender::describe(headers), notes);
            request::check(&Request { headers, fields, lures, parts, names: &names }, &input, notes);
        }
        for link in &own.links {
            let Some(fields) = link::fields(link, mail.is_some(), &names) else { continue };
            input.one("link", fields, &link::describe(link), notes);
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
            let leads_away = matches!(kind, FeatureKind::Redirect | FeatureKind::ExternalObject | FeatureKind::QrCode);
            let has_address = leads_away && carried::addresses(detail).next().is_some();
            let fields = json!({ "Kind": kind, "Detail": detail, "HasAddress": has_address });
            self.one("file_feature", fields, &summary, notes);
        }
    }

    fn one(&self, category: &str, mut fields: Value, summary: &str, notes: &mut Notes) {
        (fields["Type"], fields["Name"]) = (self.kind.into(), self.name.into());
        let observe = || Observation { summary: summary.into(), ..self.place.clone() };
        notes.match_event((Default::default(), &[category]), 0, || fields, observe);
    }
}
