//! Detects lookalike domains, which imitate a known brand, the operator's own domain or that of a mail's recipient.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::Value;
use unicode_security::skeleton;

use crate::rules::built_in::BRANDS;

/// A shorter name is one typo away from too many ordinary words.
const MIN_MISSPELT_LETTERS: usize = 6;
const MIN_NAME_LETTERS: usize = 4;
/// Brands' domains under which anyone can publish a page or a form.
const OPEN_TO_ALL: [&str; 20] = [
    "amazonaws.com",
    "windows.net",
    "sharepoint.com",
    "1drv.ms",
    "onedrive.live.com",
    "forms.office.com",
    "forms.microsoft.com",
    "docs.google.com",
    "sites.google.com",
    "script.google.com",
    "drive.google.com",
    "googleapis.com",
    "googleusercontent.com",
    "githubusercontent.com",
    "dropboxusercontent.com",
    "force.com",
    "express.adobe.com",
    "acrobat.adobe.com",
    "secureserver.net",
    "lnkd.in",
];

#[derive(Clone)]
struct Name {
    /// The brand's name, followed by the other domain labels that it owns.
    labels: Vec<String>,
    visual_key: String,
}

impl Name {
    fn of(labels: Vec<String>) -> Option<Self> {
        Some(Self { visual_key: visual_key(labels.first()?), labels })
    }

    fn owns(&self, host: &str) -> bool {
        self.labels.iter().any(|own| own == label(host))
    }
}

static KNOWN: LazyLock<Vec<Name>> = LazyLock::new(|| {
    let words =
        |line: &str| line.split_whitespace().take_while(|word| !word.starts_with('#')).map(String::from).collect();
    BRANDS.lines().filter_map(|line| Name::of(words(line))).collect()
});

/// Returns whether the host is in a well-known brand's own domain. The same name under another ending may be anyone's.
pub fn is_brands(host: &str) -> bool {
    let ending = registered(host).split_once('.').unwrap_or_default().1;
    ["com", "net"].contains(&ending) && KNOWN.iter().any(|name| name.owns(host))
}

pub fn registered(host: &str) -> &str {
    psl::domain_str(host).unwrap_or(host)
}

/// Returns the first label of the registered domain, such as `example` for `www.example.com`.
fn label(host: &str) -> &str {
    registered(host).split('.').next().unwrap_or_default()
}

/// Returns a key that is equal for texts which look alike, such as `paypal` and `paypa1`.
fn visual_key(text: &str) -> String {
    let plain = skeleton(&text.to_lowercase()).filter(|it| !('\u{300}'..'\u{370}').contains(it)).collect::<String>();
    plain.to_lowercase().replace("vv", "w").replace('i', "l").replace('5', "s").replace('3', "e")
}

/// Returns whether the host is a brand's own, and not one of those that the brand lets anyone publish under.
pub fn is_of_brand(host: &str) -> bool {
    // A brand's label under a new ending may be anyone's.
    let is_usual = |ending: &str| ending.len() == 2 || ["com", "net", "org", "gov"].contains(&ending);
    let is_open = OPEN_TO_ALL.iter().any(|domain| is_under(host, domain));
    !is_open && host.rsplit('.').next().is_some_and(is_usual) && KNOWN.iter().any(|name| name.owns(host))
}

fn is_under(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|front| front.is_empty() || front.ends_with('.'))
}

fn names_of(hosts: &[String]) -> Vec<Name> {
    let mut seen = HashSet::new();
    let labels = hosts.iter().map(|host| label(host)).filter(|label| seen.insert(*label));
    let labels = labels.filter(|label| label.len() >= MIN_NAME_LETTERS);
    labels.filter_map(|label| Name::of(vec![idna::domain_to_unicode(label).0])).collect()
}

/// Returns the names that a text contains, each as up to three words.
fn named<'a>(text: &str, names: impl Iterator<Item = &'a Name>) -> Vec<&'a Name> {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(visual_key).collect();
    let phrases: HashSet<_> = (1..=3).flat_map(|count| words.windows(count).map(<[_]>::concat)).collect();
    names.filter(|name| phrases.contains(&name.visual_key.replace('-', ""))).collect()
}

/// The operator's own domains and a mail's recipient domains. A host is compared with these and with the brands.
pub struct Names<'a> {
    own_domains: &'a [String],
    own: Vec<Name>,
    recipient_domains: HashSet<String>,
    recipients: Vec<Name>,
}

impl<'a> Names<'a> {
    pub fn with(own_domains: &'a [String], recipients: impl Iterator<Item = String>) -> Self {
        let hosts: Vec<_> = recipients.collect();
        let recipient_domains = hosts.iter().map(|host| registered(host).into()).collect();
        Self { own_domains, own: names_of(own_domains), recipient_domains, recipients: names_of(&hosts) }
    }

    pub fn is_own(&self, host: &str) -> bool {
        self.own_domains.iter().any(|domain| is_under(host, domain))
    }

    /// Returns whether the host is the reader's. The sender writes the list of recipients, so that counts only if the
    /// operator has named no domains.
    pub fn is_readers(&self, host: &str) -> bool {
        self.is_own(host) || (self.own_domains.is_empty() && self.recipient_domains.contains(registered(host)))
    }

    /// Sets `Imitates`, `Misspells` and `Borrows`.
    pub fn compare(&self, host: Option<&str>, fields: &mut Value) {
        let is_known = |host: &str| self.is_own(host) || KNOWN.iter().any(|name| name.owns(host));
        let Some(host) = host.filter(|host| !is_known(host)) else { return };
        // The sender controls the recipient list, so a host on that list is still compared with the other names.
        let is_recipient = self.recipient_domains.iter().any(|domain| label(domain) == label(host));
        let recipients = if is_recipient { &[][..] } else { &self.recipients };
        let readable = |text: &str| idna::domain_to_unicode(text).0;
        let (own, front) = (readable(label(host)), readable(host.strip_suffix(registered(host)).unwrap_or_default()));
        let words: Vec<_> =
            own.split('-').chain([&*own]).chain(front.split(['.', '-'])).map(|word| (word, visual_key(word))).collect();
        let first = |test: &dyn Fn(&str, &Name) -> bool| {
            Value::from(
                self.own
                    .iter()
                    .chain(&*KNOWN)
                    .chain(recipients)
                    .find(|it| test(&it.labels[0], it))
                    .map(|it| it.labels[0].as_str()),
            )
        };
        fields["Imitates"] =
            first(&|name, it| words.iter().any(|(word, visual_key)| *word != name && *visual_key == it.visual_key));
        fields["Misspells"] =
            first(&|name, _| name.len() >= MIN_MISSPELT_LETTERS && strsim::osa_distance(name, &own) == 1);
        fields["Borrows"] = first(&|name, _| words.iter().any(|(word, _)| *word == name));
        let is_within = |name: &&String| name.len() >= MIN_MISSPELT_LETTERS && own.contains(*name);
        if let Some(name) = self.own.iter().map(|it| &it.labels[0]).find(is_within) {
            fields["Borrows"] = name.as_str().into();
        }
    }

    /// Returns a brand or an own name that the text contains, unless the host belongs to one that it contains.
    pub fn claimed(&self, text: &str, host: &str) -> Option<&str> {
        let (own, brands) = (named(text, self.own.iter()), named(text, KNOWN.iter()));
        let is_theirs = self.is_own(host) || brands.iter().any(|name| name.owns(host));
        own.into_iter().chain(brands).next().filter(|_| !is_theirs).map(|name| name.labels[0].as_str())
    }

    /// Returns whether the text has the name of the reader's organisation.
    pub fn names_reader(&self, text: &str) -> bool {
        !named(text, self.own.iter().chain(&self.recipients)).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_host_is_compared_with_the_recipients_own() {
        let names = Names::with(&[], ["mail.northfield.example".into()].into_iter());
        let similarity = |host: &str| {
            let mut fields = json!({});
            names.compare(Some(&idna::domain_to_ascii(host).unwrap()), &mut fields);
            ["Imitates", "Misspells", "Borrows"].map(|name| fields[name] == "northfield")
        };
        assert_eq!(similarity("www.northfield.test"), [false; 3]);
        assert_eq!(similarity("n0rthfie1d.example"), [true, false, false]);
        assert_eq!(similarity("n\u{43e}rthfi\u{e9}ld.example"), [true, false, false]);
        assert_eq!(similarity("northfeild.example"), [false, true, false]);
        assert_eq!(similarity("northfield.example.help.test"), [false, false, true]);
        assert_eq!(similarity("southfield.example"), [false; 3]);
    }
}
