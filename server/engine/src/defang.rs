//! Defangs URLs, domains and addresses, so that no terminal, page or ticket makes them clickable. It also escapes cells
//! that a spreadsheet would run as formulas.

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

/// Reverses defanging, since users often paste defanged indicators from a ticket.
pub fn refang(text: &str) -> String {
    let marks =
        [("[.]", "."), ("(.)", "."), ("[dot]", "."), ("[:]", ":"), ("[@]", "@"), ("[at]", "@"), ("[://]", "://")];
    let plain = marks.iter().fold(text.to_owned(), |text, (mark, plain)| text.replace(mark, plain));
    match plain.split_once("://") {
        Some((scheme, rest)) => {
            format!("{}://{rest}", scheme.to_lowercase().replace("hxxp", "http").replace("fxp", "ftp"))
        }
        None => plain,
    }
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
