//! Tells when a host passes itself off as a brand's, or as the recipient's own.

use std::sync::LazyLock;

use serde_json::Value;
use unicode_security::skeleton;

use crate::rules::built_in::BRANDS;

/// Shorter names are one slip away from too many words.
const MIN_MISSPELT_LETTERS: usize = 6;
const MIN_NAME_LETTERS: usize = 4;
const MAX_RECIPIENTS: usize = 20;

#[derive(Clone)]
struct Name {
    /// The first is the name, and the rest are other labels that it owns.
    labels: Vec<String>,
    looks: String,
}

impl Name {
    fn of(labels: Vec<String>) -> Option<Self> {
        Some(Self { looks: looks(labels.first()?), labels })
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

pub fn registered(host: &str) -> &str {
    psl::domain_str(host).unwrap_or(host)
}

/// The part of a host that its owner chose when registering it.
fn label(host: &str) -> &str {
    registered(host).split('.').next().unwrap_or_default()
}

/// The same for texts that a reader takes for each other.
fn looks(text: &str) -> String {
    let plain = skeleton(&text.to_lowercase()).filter(|it| !('\u{300}'..'\u{370}').contains(it)).collect::<String>();
    plain.to_lowercase().replace("vv", "w").replace('i', "l").replace('5', "s").replace('3', "e")
}

/// The brands, and these.
pub struct Names(Vec<Name>);

impl Names {
    pub fn with(recipients: impl Iterator<Item = String>) -> Self {
        let labels = recipients.take(MAX_RECIPIENTS).map(|host| label(&host).to_owned());
        Self(labels.filter(|label| label.len() >= MIN_NAME_LETTERS).filter_map(|label| Name::of(vec![label])).collect())
    }

    /// Sets `Imitates`, `Misspells` and `Borrows`.
    pub fn compare(&self, host: Option<&str>, fields: &mut Value) {
        let Some(host) = host.filter(|host| !KNOWN.iter().any(|name| name.owns(host))) else { return };
        // The sender writes the recipients, so being one of them excuses no likeness to a brand.
        let recipients = if self.0.iter().any(|name| name.owns(host)) { &[][..] } else { &self.0 };
        let readable = |text: &str| idna::domain_to_unicode(text).0;
        let (own, front) = (readable(label(host)), readable(host.strip_suffix(registered(host)).unwrap_or_default()));
        let words: Vec<_> =
            own.split('-').chain([&*own]).chain(front.split(['.', '-'])).map(|word| (word, looks(word))).collect();
        let first = |test: &dyn Fn(&str, &Name) -> bool| {
            Value::from(
                KNOWN.iter().chain(recipients).find(|it| test(&it.labels[0], it)).map(|it| it.labels[0].as_str()),
            )
        };
        fields["Imitates"] = first(&|name, it| words.iter().any(|(word, looks)| *word != name && *looks == it.looks));
        fields["Misspells"] =
            first(&|name, _| name.len() >= MIN_MISSPELT_LETTERS && strsim::osa_distance(name, &own) == 1);
        fields["Borrows"] = first(&|name, _| words.iter().any(|(word, _)| *word == name));
    }

    /// A brand that a sender's name has as a word, or as two, and that is not the owner of its host.
    pub fn claimed(&self, sender: &str, host: &str) -> Option<&'static str> {
        let words: Vec<_> =
            sender.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(looks).collect();
        let is_named =
            |name: &Name| (1..=3).any(|count| words.windows(count).any(|words| words.concat() == name.looks));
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
        let likeness = |host: &str| {
            let mut fields = json!({});
            names.compare(Some(&idna::domain_to_ascii(host).unwrap()), &mut fields);
            ["Imitates", "Misspells", "Borrows"].map(|name| fields[name] == "northfield")
        };
        assert_eq!(likeness("www.northfield.test"), [false; 3]);
        assert_eq!(likeness("n0rthfie1d.example"), [true, false, false]);
        assert_eq!(likeness("n\u{43e}rthfi\u{e9}ld.example"), [true, false, false]);
        assert_eq!(likeness("northfeild.example"), [false, true, false]);
        assert_eq!(likeness("northfield.example.help.test"), [false, false, true]);
        assert_eq!(likeness("southfield.example"), [false; 3]);
    }
}
