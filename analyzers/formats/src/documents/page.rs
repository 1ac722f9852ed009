//! Finds scripts, redirects, forms and links in HTML and SVG.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use vivarium_model::report::FeatureKind;

use super::{drawn, hta, smuggling};
use crate::case::Case;
use crate::markup::{Piece, Tag, pieces};
use crate::scripts::wrapped::is_vbscript;
use crate::{links, text};

/// Matches a redirect through `location` in a script that is not obfuscated.
static NAVIGATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u:\b)location(?:\.href|\.replace|\.assign)?[ \t]*[=(][ \t]*["'`]((?:https?:)?//[^"'`]+)"#;
    Regex::new(pattern).expect("it is valid")
});
const INLINE_TAGS: [&str; 10] = ["a", "b", "i", "u", "em", "span", "strong", "font", "wbr", "tspan"];
const LINK_ATTRIBUTES: [&str; 6] = ["href", "src", "action", "formaction", "data", "background"];

#[derive(Default)]
struct Page {
    /// The source of the script element that is being read.
    script: Option<String>,
    /// The action URL of each form, and whether the form has a password field.
    forms: Vec<(String, bool)>,
    /// The file name in a link's `download` attribute.
    download: Option<String>,
}

/// Returns the page's visible text, and the target and text of each link.
pub fn text_and_links(html: &str) -> (String, Vec<(String, String)>) {
    let (mut text, mut links, mut open, mut is_hidden) = (String::new(), Vec::new(), None, false);
    for piece in pieces(html, true) {
        let name = match &piece {
            Piece::Start(tag) => &tag.name,
            Piece::End(name) => name,
            Piece::Text(_) => "span",
        };
        if name == "a" || name == "area" {
            links.extend(open.take().map(|(target, start): (String, usize)| {
                (target, text[start..].trim_start().chars().take(400).collect())
            }));
        }
        text.extend((!INLINE_TAGS.contains(&name)).then_some('\n'));
        match piece {
            Piece::Start(tag) if ["a", "area"].contains(&&*tag.name) => {
                open = Some((tag.get("href").into(), text.len()))
            }
            Piece::Start(tag) => is_hidden = ["script", "style"].contains(&&*tag.name),
            Piece::End(_) => is_hidden = false,
            Piece::Text(more) if !is_hidden => text += &more,
            Piece::Text(_) => {}
        }
    }
    links.extend(open.map(|(target, _)| (target, String::new())));
    (text, links)
}

pub fn open(case: &mut Case) -> Result<()> {
    let (bytes, is_body) = (case.subject.bytes, case.subject.is_excerpt);
    let html = text::decode(bytes, declared_encoding(bytes).filter(|_| !is_body));
    let (text, links) = text_and_links(&html);
    case.words.add_text(&text);
    // The links in a mail's body are reported on the mail itself.
    links.iter().filter(|_| !is_body).for_each(|(target, text)| case.link(target, text));
    case.links_in(if is_body { "" } else { &text });

    let (mut page, lower) = (Page::default(), html.to_ascii_lowercase());
    let is_svg = case.file_type.kind == "svg";
    // Elements whose content is raw text in HTML can contain tags inside SVG or MathML, so such a page is read both
    // ways.
    let has_foreign_part = is_svg || lower.contains("<svg") || lower.contains("<math");
    for is_html in [true, false].into_iter().take(1 + usize::from(has_foreign_part)) {
        page.read(case, &html, is_html);
    }
    let drawings = drawn::search(case, &html);
    drawn::search_text(case, &text);
    let entities = lower.split("<!entity").skip(1).filter_map(|rest| rest.split('>').next());
    if entities.into_iter().any(|entity| entity.contains('<') || entity.contains("&#")) {
        case.feature(FeatureKind::Script, "tags that are hidden in an XML entity");
    }
    for (target, has_password) in &page.forms {
        case.feature(FeatureKind::Form, format!("{} {target}", if *has_password { "password" } else { "other" }));
    }
    if hta::is_hta(case, &html) {
        hta::open(case, &html)?;
    }
    if lower.contains("vbscript")
        && !hta::is_hta(case, &html)
        && pieces(&html, true).any(|piece| matches!(piece, Piece::Start(tag) if is_vbscript(&tag)))
    {
        case.feature(FeatureKind::Control, "VBScript");
    }
    let has_script = case.details.features.iter().any(|feature| feature.kind == FeatureKind::Script);
    smuggling::search(case, &html, page.download.as_deref(), has_script).and(drawings)
}

fn declared_encoding(bytes: &[u8]) -> Option<&str> {
    let start = &bytes[..bytes.len().min(1024)];
    let at = start.windows(8).position(|word| word.eq_ignore_ascii_case(b"charset="))?;
    let label = start[at + 8..]
        .split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte))
        .find(|word| !word.is_empty())?;
    // A page whose declaration was readable as ASCII cannot be UTF-16, whatever it declares.
    str::from_utf8(label).ok().filter(|label| {
        encoding_rs::Encoding::for_label(label.as_bytes()).is_some_and(|named| named.output_encoding() == named)
    })
}

impl Page {
    fn read(&mut self, case: &mut Case, html: &str, is_html: bool) {
        for piece in pieces(html, is_html).chain([Piece::End("script".into())]) {
            match piece {
                Piece::Start(tag) => self.start(case, &tag),
                Piece::Text(text) => self.script.iter_mut().for_each(|script| *script += &text),
                Piece::End(name) if name == "script" => script(case, &self.script.take().unwrap_or_default()),
                Piece::End(_) => {}
            }
        }
    }

    fn start(&mut self, case: &mut Case, tag: &Tag) {
        for (name, value) in &tag.attributes {
            let plain = value.chars().filter(|character| *character > ' ').take(40).collect::<String>().to_lowercase();
            let (code, name) = (
                plain.strip_prefix("javascript:").or(plain.strip_prefix("vbscript:")),
                name.rsplit(':').next().unwrap_or(name),
            );
            // These are how authors write a link that does nothing.
            let is_code = code.is_some_and(|code| {
                plain.len() >= 40 || !["", "void(0)", "void0"].contains(&code.trim_end_matches(';'))
            });
            if is_code || (name.starts_with("on") && name.len() > 4) || name == "srcdoc" {
                script(case, value);
            } else if LINK_ATTRIBUTES.contains(&name) && !case.subject.is_excerpt {
                case.link(value, "");
            }
        }
        match tag.name.as_str() {
            // Search engines and mail clients read data out of scripts of these types. No browser runs them.
            "script" if !matches!(tag.plain("type"), Some("application/json" | "application/ld+json")) => {
                self.script.get_or_insert_default();
                script(case, &[tag.get("src"), tag.get("href")].concat());
            }
            "meta" if tag.get("http-equiv").trim().eq_ignore_ascii_case("refresh") => {
                let target = tag.get("content").split_once([';', ',', ' ']).unwrap_or_default().1.trim();
                let target = target
                    .split_once('=')
                    .filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"))
                    .map_or(target, |(_, url)| url);
                redirect(case, target.trim().trim_matches(['"', '\'']));
            }
            "iframe" | "frame" | "embed" | "object" => {
                let source = [tag.get("src"), tag.get("data")].concat();
                links::absolute(&source).inspect(|source| case.feature(FeatureKind::ExternalObject, source));
                if !tag.get("classid").is_empty() {
                    case.feature(FeatureKind::Control, "ActiveX");
                }
            }
            "form" => self.forms.push((tag.get("action").into(), false)),
            "input" if tag.get("type").eq_ignore_ascii_case("password") => match self.forms.last_mut() {
                Some((_, has_password)) => *has_password = true,
                None => self.forms.push((String::new(), true)),
            },
            "a" if !tag.get("download").is_empty() => self.download = Some(tag.get("download").into()),
            _ => {}
        }
    }
}

fn script(case: &mut Case, source: &str) {
    if !source.trim().is_empty() {
        case.feature(FeatureKind::Script, vivarium_model::text::shorten(source.trim(), 500));
        NAVIGATION.captures_iter(source).for_each(|found| redirect(case, &found[1]));
    }
}

fn redirect(case: &mut Case, target: &str) {
    if !target.is_empty() {
        case.feature(FeatureKind::Redirect, target);
        case.link(target, "");
    }
}

/// Reads the HTML that a mail client would show as a mail's text.
pub fn mail_body(case: &mut Case, body: &str) -> Result<()> {
    let (text, links) = text_and_links(body);
    case.words.add_text(&text);
    links.iter().for_each(|(target, text)| case.link(target, text));
    case.links_in(&text);
    case.excerpt("body.html", body.as_bytes())
}
