//! Detects HTML smuggling: extracts files that a page carries encoded in its text, for a link or a script to offer as a
//! download.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::Result;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use vivarium_model::evidence::Treatment;
use vivarium_model::report::FeatureKind;

use crate::case::Case;
use crate::filetype;
use crate::text::{from_base64, from_hex};

const PICTURES: [&str; 5] = ["png", "jpg", "gif", "bmp", "webp"];

type Decoder = fn(&str) -> Vec<u8>;

/// The pattern of each encoding, with the decoders to try on a match. The first result of a known file type wins.
static ENCODINGS: LazyLock<[(Regex, &[Decoder]); 3]> = LazyLock::new(|| {
    let pattern = |pattern| Regex::new(pattern).expect("it is valid");
    let of_letters: &[Decoder] = &[
        |text| from_base64(text.as_bytes()),
        |text| if text.bytes().all(|byte| byte.is_ascii_hexdigit()) { from_hex(text.as_bytes()) } else { Vec::new() },
        |text| from_base64(&text.bytes().rev().collect::<Vec<_>>()),
        |text| from_base64(&from_base64(text.as_bytes())),
    ];
    [
        // The text may be split over lines, or over concatenated string literals.
        (
            pattern(r#"=*[A-Za-z0-9+/]{24,}(?:(?:\\?\r?\n[ \t]*|["'][ \t\r\n]*[+,][ \t\r\n]*["'])[A-Za-z0-9+/]+)*=*"#),
            of_letters,
        ),
        (
            pattern(
                r"(?:(?:0x[0-9a-fA-F]{1,2}|[0-9]{1,3})[ \t\r\n]*,[ \t\r\n]*){15,}(?:0x[0-9a-fA-F]{1,2}|[0-9]{1,3})",
            ),
            &[numbers],
        ),
        (
            pattern(r#"(?:(?:%|\\x)[0-9a-fA-F]{2}[^%\\"'<>\r\n]{0,200}){8,}"#),
            &[|text| percent_decode_str(&text.replace("\\x", "%")).collect()],
        ),
    ]
});

fn numbers(text: &str) -> Vec<u8> {
    let number =
        |word: &str| word.strip_prefix("0x").map_or(word.parse().ok(), |digits| u8::from_str_radix(digits, 16).ok());
    text.split(',').map_while(|word| number(word.trim())).collect()
}

/// Removes the spaces and escapes with which editors break up the base64 of a quoted `data:` link.
fn join_data_links(page: &str) -> Cow<'_, str> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#";base64,((?:[A-Za-z0-9+/= \t\r\n]|%[0-9A-Fa-f]{2}|&#(?:1[03]|x[AaDd]);)+)(["')])"#)
            .expect("it is valid")
    });
    static BREAK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ \t\r\n]|&#[^;]+;").expect("it is valid"));
    LINK.replace_all(page, |link: &Captures| {
        let digits = percent_decode_str(&link[1]).decode_utf8_lossy();
        format!(";base64,{}{}", BREAK.replace_all(&digits, ""), &link[2])
    })
}

/// Extracts the encoded files in a page. `download` is the file name that a link gives, if any. On a page without
/// scripts only `data:` links are searched, since nothing else could deliver a file.
pub fn search(case: &mut Case, page: &str, download: Option<&str>, has_script: bool) -> Result<()> {
    static NAMING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\.download[ \t]*=[ \t]*["']([^"']+)"#).expect("it is valid"));
    // Matches the joint between two string literals, whose `+` must not be read as a base64 digit.
    static JOINT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"["'][^"']*["']"#).expect("it is valid"));
    let page = &*join_data_links(page);
    let mut name = download.or_else(|| Some(NAMING.captures(page)?.get(1)?.as_str()));
    let mut count = 0;
    for (pattern, decoders) in &*ENCODINGS {
        let is_data_link =
            |at: usize| memchr::memmem::rfind(&page.as_bytes()[at.saturating_sub(150)..at], b"data:").is_some();
        for stretch in pattern.find_iter(page).filter(|stretch| has_script || is_data_link(stretch.start())) {
            let (before, stretch) = (&page[..stretch.start()], JOINT.replace_all(stretch.as_str(), ""));
            let known = decoders.iter().map(|decode| decode(&stretch)).find_map(|content| {
                let file_type = filetype::identify(&content, "");
                let is_guessed = matches!(file_type.treatment, Treatment::Run(_))
                    && file_type.kind != "elf"
                    && !content.starts_with(b"#!");
                let is_named = name.is_some() && (before.ends_with("base64,") || is_guessed) && !content.is_empty();
                let is_file = (file_type.treatment != Treatment::Examine && !is_guessed) || is_named;
                let is_inline =
                    PICTURES.contains(&&*file_type.kind) || (file_type.kind == "data" && before.ends_with("base64,"));
                (is_file || is_inline).then_some((content, file_type.kind, is_file))
            });
            let Some((content, kind, is_file)) = known else { continue };
            count += 1;
            // Pages carry their own pictures and fonts in this way.
            if !is_file || PICTURES.contains(&&*kind) || kind == "svg" || kind.starts_with("woff") {
                case.member(&format!("inline-{count}.{kind}"), &content)?;
            } else {
                let name = name.take().map_or(format!("smuggled-{count}"), String::from);
                case.embedded(FeatureKind::SmuggledFile, &name, &content)?;
            }
        }
    }
    Ok(())
}
