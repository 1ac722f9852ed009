//! Detects lookalike domains, which imitate a known brand or the domain of a mail's recipient.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::Value;
use unicode_security::skeleton;

use crate::rules::built_in::BRANDS;

/// A shorter name is one typo away from too many ordinary words.
const MIN_MISSPELT_LETTERS: usize = 6;
const MIN_NAME_LETTERS: usize = 4;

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

/// The names of a mail's recipient domains. A host is compared with these and with the built-in brands.
pub struct Names(Vec<Name>);

impl Names {
    pub fn with(recipients: impl Iterator<Item = String>) -> Self {
        let mut seen = HashSet::new();
        let labels = recipients.map(|host| label(&host).to_owned()).filter(|label| seen.insert(label.clone()));
        Self(labels.filter(|label| label.len() >= MIN_NAME_LETTERS).filter_map(|label| Name::of(vec![label])).collect())
    }

    /// Sets `Imitates`, `Misspells` and `Borrows`.
    pub fn compare(&self, host: Option<&str>, fields: &mut Value) {
        let Some(host) = host.filter(|host| !KNOWN.iter().any(|name| name.owns(host))) else { return };
        // The sender controls the recipient list, so a host on that list is still compared with the brands.
        let recipients = if self.0.iter().any(|name| name.owns(host)) { &[][..] } else { &self.0 };
        let readable = |text: &str| idna::domain_to_unicode(text).0;
        let (own, front) = (readable(label(host)), readable(host.strip_suffix(registered(host)).unwrap_or_default()));
        let words: Vec<_> =
            own.split('-').chain([&*own]).chain(front.split(['.', '-'])).map(|word| (word, visual_key(word))).collect();
        let first = |test: &dyn Fn(&str, &Name) -> bool| {
            Value::from(
                KNOWN.iter().chain(recipients).find(|it| test(&it.labels[0], it)).map(|it| it.labels[0].as_str()),
            )
        };
        fields["Imitates"] =
            first(&|name, it| words.iter().any(|(word, visual_key)| *word != name && *visual_key == it.visual_key));
        fields["Misspells"] =
            first(&|name, _| name.len() >= MIN_MISSPELT_LETTERS && strsim::osa_distance(name, &own) == 1);
        fields["Borrows"] = first(&|name, _| words.iter().any(|(word, _)| *word == name));
    }

    /// Returns a brand that the sender's display name contains, as up to three words, unless a
    /// named brand owns the host.
    pub fn claimed(&self, sender: &str, host: &str) -> Option<&'static str> {
        let words: Vec<_> =
            sender.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(visual_key).collect();
        let is_named =
            |name: &Name| (1..=3).any(|count| words.windows(count).any(|words| words.concat() == name.visual_key));
        let mut named = KNOWN.iter().filter(|name| is_named(name));
        named.clone().all(|name| !name.owns(host)).then(|| named.next())?.map(|name| name.labels[0].as_str())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_host_is_compared_with_the_recipients_own() {
        let names = Names::with(["mail.northfield.example".into()].into_iter());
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
