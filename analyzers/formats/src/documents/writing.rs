//! Reads the writing in pictures with Tesseract, for its passwords, links and phone numbers.

use std::io::Write;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use image::GrayImage;
use image::imageops::{FilterType, resize};
use regex::Regex;
use vivarium_model::report::{FeatureKind, MailHeaders};

use crate::case::{Case, Role};
use crate::passwords::Words;
use crate::tool::Tool;

const TESSERACT: Tool = Tool { program: "tesseract", package: "tesseract-ocr" };
/// Letters of a screen's size are misread, so a picture is enlarged up to this many times, to about this many pixels.
const MAX_ENLARGEMENT: f64 = 3.0;
const WANTED_PIXELS: f64 = 5e6;
/// A larger picture is reduced. A sheet of A4 at 400 dpi is smaller, and Tesseract takes no longer side.
const MAX_PIXELS: f64 = 16e6;
const MAX_SIDE: f64 = 32_000.0;
/// No smaller picture holds a word that can be read.
const MIN_SIZE: (usize, usize) = (24, 8);
/// A row through some fifteen letters has this many edges of this contrast. One through a logo has fewer.
const MIN_EDGES: usize = 44;
const MIN_CONTRAST: u8 = 60;
const MIN_WRITTEN_ROWS: usize = 3;
/// With no more different words than these, a mail or a document says little by itself.
const FEW_WORDS: usize = 50;
/// How the words begin by which a mail points to a picture.
#[rustfmt::skip]
const POINTERS: [&str; 12] =
    ["image", "picture", "screenshot", "scan", "fax", "bild", "immagin", "afbeelding", "картинк", "изображени", "图片", "画像"];
/// The signs that Tesseract takes for each other.
const LOOKALIKES: [&str; 10] = ["0Oo", "1lI", "5Ss", "8B", "2Zz", "9gq", "Cc", "Kk", "VvWwXx", "UuPp"];
/// How many of the likeliest words are also tried in other readings, and in how many each.
const WORDS_REREAD: usize = 6;
const MAX_READINGS: usize = 30;

/// Notes whether a mail or a document gives reason to read its pictures. A mail answers for its body, an excerpt.
pub fn weigh_words(case: &mut Case) {
    let mail = case.details.mail.as_ref();
    if mail.is_some() || case.role == Role::Document && !case.subject.is_excerpt {
        case.pictures.leans_on_pictures = Some(is_left_to_pictures(&case.words.ranked(), mail));
    }
}

fn is_left_to_pictures(words: &[String], mail: Option<&MailHeaders>) -> bool {
    let plain = || words.iter().filter(|word| word.chars().all(char::is_alphabetic)).map(|word| word.to_lowercase());
    plain().nth(FEW_WORDS).is_none()
        || mail.is_some_and(|mail| {
            mail.authentication.iter().any(|result| result.ends_with("fail"))
                || plain().any(|word| POINTERS.iter().any(|pointer| word.starts_with(pointer)))
        })
}

pub fn is_large_enough(width: usize, pixels: &[u8]) -> bool {
    width >= MIN_SIZE.0 && pixels.len() / width >= MIN_SIZE.1
}

/// Returns whether some rows cross many sharp edges, and a good share of the picture has one shade, as paper has.
pub fn looks_written(width: usize, pixels: &[u8]) -> bool {
    let edges = |row: &[u8]| {
        let (mut extreme, mut is_dark) = (row[0], row[0] < 128);
        let is_edge = |pixel: &&u8| {
            extreme = if is_dark { extreme.min(**pixel) } else { extreme.max(**pixel) };
            let is_edge = pixel.abs_diff(extreme) >= MIN_CONTRAST;
            if is_edge {
                (extreme, is_dark) = (**pixel, !is_dark);
            }
            is_edge
        };
        row.iter().filter(is_edge).count()
    };
    let mut shades = [0; 16];
    pixels.iter().step_by(7).for_each(|pixel| shades[usize::from(pixel >> 4)] += 7);
    shades.windows(2).any(|pair| 3 * (pair[0] + pair[1]) >= pixels.len())
        && pixels.chunks_exact(width).filter(|row| edges(row) >= MIN_EDGES).nth(MIN_WRITTEN_ROWS - 1).is_some()
}

/// Returns the writing in rows of grey pixels.
pub fn read(width: usize, pixels: &[u8]) -> Result<String> {
    let (area, height) = (pixels.len() as f64, pixels.len() / width);
    let enlargement = (WANTED_PIXELS / area).sqrt().floor().clamp(1.0, MAX_ENLARGEMENT);
    let scale = enlargement.min((MAX_PIXELS / area).sqrt()).min(MAX_SIDE / width.max(height) as f64);
    let [new_width, new_height] = [width, height].map(|side| ((side as f64 * scale) as u32).max(1));
    let given = GrayImage::from_raw(width.try_into()?, height.try_into()?, pixels.to_vec()).unwrap_or_default();
    let mut file = tempfile::NamedTempFile::new()?;
    write!(file, "P5\n{new_width} {new_height}\n255\n")?;
    file.write_all(&if scale == 1.0 { given } else { resize(&given, new_width, new_height, FilterType::CatmullRom) })?;
    let path = file.path().to_string_lossy();
    // The first mode finds columns and boxes, and may take a lone word for none. The second expects a block of text.
    for mode in ["3", "6"] {
        let (text, ending) = TESSERACT.run([&*path, "-", "-l", "eng", "--psm", mode])?;
        ensure!(ending.is_good(), "Tesseract could not read its picture");
        if !text.trim_ascii().is_empty() {
            return Ok(mend_links(&String::from_utf8_lossy(&text)));
        }
    }
    Ok(String::new())
}

/// Undoes the usual misreadings of a link's start, and the spaces that are read into its host.
fn mend_links(text: &str) -> String {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)[hn][til][til]p(s?) ?[:;] ?[/il|] ?[/il|] ?((?:[a-z0-9-]+ ?\. ?)?[!-~]*)")
            .expect("it is valid")
    });
    let mend = |found: &regex::Captures| format!("http{}://{}", found[1].to_lowercase(), found[2].replace(' ', ""));
    START.replace_all(text, mend).into()
}

/// Adds what was read as an excerpt, and takes password candidates and phone numbers from it.
pub fn record(case: &mut Case, text: &str) -> Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    case.words.add_text(text);
    let mut own = Words::default();
    own.add_text(text);
    let is_likely = |word: &String| word.len() > 3 && !word.to_lowercase().starts_with("passw") && !word.contains(": ");
    let (mixed, plain): (Vec<_>, Vec<_>) = (own.ranked().into_iter().filter(is_likely).take(4 * WORDS_REREAD))
        .partition(|word| !word.chars().skip(1).all(|sign| sign.is_lowercase() || ".,: ".contains(sign)));
    for word in mixed.iter().chain(&plain).take(WORDS_REREAD) {
        other_readings(word).take(MAX_READINGS).for_each(|reading| case.words.add_guess(reading));
    }
    phone_numbers(text).for_each(|number| case.feature(FeatureKind::PhoneNumber, number));
    case.excerpt("picture-text.txt", text.as_bytes())
}

/// Yields the word without spaces, and with one sign changed for a look-alike, in one place or in all.
fn other_readings(word: &str) -> impl Iterator<Item = String> {
    let changes = LOOKALIKES.iter().flat_map(move |group| {
        let is_alike = |one: char, other: char| one != other && (group.len() <= 3 || one.eq_ignore_ascii_case(&other));
        word.char_indices().filter(|(_, sign)| group.contains(*sign)).flat_map(move |(at, sign)| {
            group.chars().filter(move |other| is_alike(sign, *other)).flat_map(move |other| {
                [format!("{}{other}{}", &word[..at], &word[at + 1..]), word.replace(sign, &other.to_string())]
            })
        })
    });
    let mut seen = std::collections::HashSet::from([word.to_owned()]);
    [word.replace(' ', "")].into_iter().chain(changes).filter(move |reading| seen.insert(reading.clone()))
}

/// Yields the numbers that have a country code, North America's form, or a word for calling before them.
fn phone_numbers(text: &str) -> impl Iterator<Item = &str> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x)(\+\ ?[1-9][0-9\ ().-]{6,20}[0-9])
            | (?:^|[^0-9-])((?:1[\ .-]?)?(?:\([2-9][0-9]{2}\)[\ -]?|[2-9][0-9]{2}[\ .-])[0-9]{3}[\ .-][0-9]{4})(?-u:\b)
            | (?i-u:\b(?:call|phone|tel|dial|helpline|hotline|anruf|appel|llam))
              [^0-9+\n]{0,30}?(\(?[0-9][0-9\ ()./-]{5,18}[0-9])";
        Regex::new(pattern).expect("it is valid")
    });
    let numbers = NUMBER.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let has_digits = |number: &&str| (9..=15).contains(&number.bytes().filter(u8::is_ascii_digit).count());
    numbers.map(|number| number.as_str()).filter(has_digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misread_link_is_mended() {
        assert_eq!(mend_links("See hitps: //a. test/x now. Thanks"), "See https://a.test/x now. Thanks");
    }

    #[test]
    fn dates_and_sums_are_not_phone_numbers() {
        let text =
            "Order 2024-0001-7788 of 01.02.2024, 1 299.00\nCall +1 (202) 555-0143 or 202-555-0188\nTel: 020 7946 0958";
        assert_eq!(Vec::from_iter(phone_numbers(text)), ["+1 (202) 555-0143", "202-555-0188", "020 7946 0958"]);
    }
}
