//! Text on its way to a terminal. Every line passes through here, so that no sample's control character does.

use console::Style;
use vivarium_model::text::{escape, shorten};

const MAX_LINE_CHARACTERS: usize = 400;

#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn line(&mut self, text: &str) {
        self.labelled("", &Style::new(), text);
    }

    pub fn labelled(&mut self, label: &str, style: &Style, text: &str) {
        if !label.is_empty() {
            self.0 += &style.apply_to(escape(label)).to_string();
        }
        self.0 += shorten(&escape(text), MAX_LINE_CHARACTERS).trim_end();
        self.0.push('\n');
    }

    pub fn heading(&mut self, title: &str) {
        self.0.push('\n');
        self.labelled(title, &Style::new().bold(), "");
    }

    /// Nothing at all if there are no lines.
    pub fn section(&mut self, title: &str, most: usize, lines: impl IntoIterator<Item = String>) {
        let mut lines = lines.into_iter().peekable();
        if lines.peek().is_some() {
            self.heading(title);
        }
        lines.by_ref().take(most).for_each(|line| self.line(&format!("  {line}")));
        if let more @ 1.. = lines.count() {
            self.line(&format!("  … and {more} more; --json has them"));
        }
    }
}

/// So that a terminal or a ticket does not make a link of it.
pub fn defang(indicator: &str) -> String {
    let (scheme, rest) = indicator.split_once("://").map_or((String::new(), indicator), |(scheme, rest)| {
        (format!("{}://", scheme.to_lowercase().replace("http", "hxxp").replace("ftp", "fxp")), rest)
    });
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = if host.contains('.') { host.replace('.', "[.]") } else { host.replacen(':', "[:]", 1) };
    format!("{scheme}{}{}", host.replace('@', "[@]"), path.replace("://", "[://]"))
}

/// Defangs every URL, domain and address inside a text.
pub fn defang_all(text: &str) -> String {
    let mut found: Vec<_> = vivarium_analyzers::strings::find(text.as_bytes()).map(|found| found.text).collect();
    found.sort_by_key(|indicator| std::cmp::Reverse(indicator.len()));
    found.into_iter().fold(text.into(), |text: String, indicator| text.replace(indicator, &defang(indicator)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_stays_clickable() {
        assert_eq!(defang("https://a.test/x.sh?u=http://b"), "hxxps://a[.]test/x.sh?u=http[://]b");
        assert_eq!(defang("me@a.test"), "me[@]a[.]test");
        assert_eq!(
            defang_all("curl http://203.0.113.5/a; ping b.example"),
            "curl hxxp://203[.]0[.]113[.]5/a; ping b[.]example"
        );
    }
}
