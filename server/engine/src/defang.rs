//! Defangs URLs, domains and addresses, so that no terminal, page or ticket makes them clickable. It also escapes cells
//! that a spreadsheet would run as formulas.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use vivarium_analyzers::strings;

pub fn defang(indicator: &str) -> String {
    let (scheme, rest) = indicator.split_once("://").map_or((String::new(), indicator), |(scheme, rest)| {
        (format!("{}://", scheme.to_lowercase().replace("http", "hxxp").replace("ftp", "fxp")), rest)
    });
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = if host.contains('.') { host.replace('.', "[.]") } else { host.replacen(':', "[:]", 1) };
    format!("{scheme}{}{}", host.replace('@', "[@]"), path.replace("://", "[://]"))
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula, or turning it into a number or a date.
pub fn as_text(text: &str) -> String {
    let starts_badly =
        text.starts_with(|first: char| "=+-@'＝＋－＠".contains(first) || first.is_whitespace() || first.is_control());
    let is_date = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit() || b"-/:%, ".contains(&byte));
    let is_value = is_date || text.parse::<f64>().is_ok() || ["true", "false"].contains(&text.to_lowercase().as_str());
    format!("{}{text}", if starts_badly || is_value { "'" } else { "" })
}

/// Defangs every URL, domain and address inside a text.
pub fn defang_all(text: &str) -> String {
    let mut found: Vec<_> = strings::find(text.as_bytes())
        .map(|found| (found.text.as_ptr().addr() - text.as_ptr().addr(), found.text))
        .collect();
    found.sort_by_key(|(start, indicator)| (*start, std::cmp::Reverse(indicator.len())));
    let (mut defanged, mut done) = (String::with_capacity(text.len()), 0);
    for (start, indicator) in found {
        if start >= done {
            defanged += &text[done..start];
            defanged += &defang(indicator);
            done = start + indicator.len();
        }
    }
    defanged + &text[done..]
}

/// Reverses the usual kinds of defanging, since users often paste indicators from a ticket or a report.
pub fn refang(text: &str) -> String {
    static MARKS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?i) ?[\[({] ?(dot|at) ?[\])}] ?| ?[\[({] ?(\.|@|:|://|/) ?[\])}] ?",
            r"(?i)\b(?:h(?:xx|\*\*|__|\[tt\])p|(fxp))(s?://)",
        ]
        .map(|pattern| Regex::new(pattern).expect("it is a valid pattern"))
    });
    let plain = MARKS[0].replace_all(text, |found: &Captures| match found.get(1) {
        Some(word) => if word.len() == "dot".len() { "." } else { "@" }.into(),
        None => found[2].to_owned(),
    });
    let scheme = |found: &Captures| format!("{}{}", if found.get(1).is_some() { "ftp" } else { "http" }, &found[2]);
    let plain = MARKS[1].replace_all(&plain, scheme).into_owned();
    match plain.split_once("://").filter(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic())) {
        Some((scheme, rest)) => format!("{}://{rest}", scheme.to_lowercase()),
        None => plain,
    }
}

/// Reads `a\.test` as `a.test`. Only a search may do that, and not in what looks like a Windows path.
pub fn without_escaped_dots(text: &str) -> String {
    let is_path = text.replace("\\.", "").contains('\\') || text.contains(":\\");
    if is_path { text.into() } else { text.replace("\\.", ".") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_defangings_are_undone() {
        for text in ["hXXps[://]a(.)test[/]x", "hxxps[:]//a{.}test/x", "h**ps://a [dot] test/x", "HTTPS://a(DOT)test/x"]
        {
            assert_eq!(refang(text), "https://a.test/x", "{text}");
        }
        for text in ["me[@]a[.]test", "me(at)a[ . ]test", "me [at] a [.] test"] {
            assert_eq!(refang(text), "me@a.test", "{text}");
        }
        assert_eq!(refang("Get hxxp://2001[:]db8::1 (1).pdf"), "Get http://2001:db8::1 (1).pdf");
    }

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
