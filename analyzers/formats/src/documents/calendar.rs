//! Reads invitations and contact cards (iCalendar, vCalendar and vCard): their text, links and attachments.

use std::borrow::Cow;

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::page;
use crate::case::Case;
use crate::{filetype, text};

/// The properties that hold a file, or point to one.
const FILES: [&str; 6] = ["attach", "image", "photo", "logo", "sound", "key"];
/// The parameters in which Outlook, Apple's and other calendars name an attachment.
const NAMES: [&str; 5] = ["filename", "x-filename", "x-apple-filename", "x-label", "x-oracle-filename"];

struct Property<'a> {
    name: String,
    /// Each parameter's name in lower case, and its value. A bare word, as the first versions allow, has no name.
    parameters: Vec<(String, &'a str)>,
    value: &'a str,
}

pub fn open(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let bytes = text::from_wide_encoding(bytes).map_or(Cow::from(bytes), |text| text.into_bytes().into());
    // A fold may fall within a character, so the text is decoded afterwards.
    let (unfolded, mut shown) = (unfold(&bytes), String::new());
    for line in text::decode(&unfolded, None).lines() {
        match Property::parse(line) {
            Some(property) => property.read(case, &mut shown)?,
            None => shown.extend([line, "\n"]),
        }
    }
    case.words.add_text(&shown);
    case.links_in(&shown);
    case.excerpt("body.txt", shown.as_bytes())
}

/// Reads a calendar that was identified as something else. Clients pass over what stands before its first line.
pub fn check_polyglot(case: &mut Case) -> Result<()> {
    let head = &case.subject.bytes[..case.subject.bytes.len().min(filetype::HEAD_BYTES)];
    let is_other = filetype::is_text(&case.file_type) && !["mail", "mbox"].contains(&case.file_type.kind.as_str());
    let begins = || head.split(|byte| b"\r\n".contains(byte)).any(filetype::begins_calendar);
    if is_other && begins() { open(case) } else { Ok(()) }
}

/// Joins each line to the one before it if it is indented, or if that one ends in a soft break of quoted-printable.
fn unfold(bytes: &[u8]) -> Vec<u8> {
    let (mut whole, mut is_quoted) = (Vec::with_capacity(bytes.len()), false);
    for line in bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()) {
        if is_quoted && whole.pop_if(|last| *last == b'=').is_some() {
            whole.extend(line);
        } else if let [b' ' | b'\t', rest @ ..] = line {
            whole.extend(rest);
        } else {
            let head = line.split(|byte| *byte == b':').next().unwrap_or_default().to_ascii_lowercase();
            is_quoted = memchr::memmem::find(&head, b"quoted-printable").is_some();
            whole.extend(b"\n".iter().chain(line));
        }
    }
    whole
}

impl<'a> Property<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (mut fields, mut start, mut is_quoted) = (Vec::new(), 0, false);
        for (at, mark) in line.match_indices(['"', ';', ':']) {
            is_quoted ^= mark == "\"";
            if mark != "\"" && !is_quoted {
                fields.push(&line[start..at]);
                start = at + 1;
                if mark == ":" {
                    let parameter = |field: &&'a str| {
                        let (name, value) = field.split_once('=').unwrap_or(("", field));
                        (name.trim().to_lowercase(), value.trim().trim_matches('"'))
                    };
                    // A card may put a group's name and a dot before the property's.
                    let name = fields[0].rsplit('.').next()?.to_lowercase();
                    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
                    let (parameters, value) = (fields[1..].iter().map(parameter).collect(), &line[start..]);
                    return (is_name && !value.starts_with("//")).then_some(Self { name, parameters, value });
                }
            }
        }
        None
    }

    fn parameter(&self, names: &[&str]) -> Option<&'a str> {
        self.parameters.iter().find(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| *value)
    }

    fn has(&self, names: &[&str], wanted: &str) -> bool {
        self.parameters.iter().any(|(name, value)| names.contains(&name.as_str()) && value.eq_ignore_ascii_case(wanted))
    }

    fn read(&self, case: &mut Case, shown: &mut String) -> Result<()> {
        let is_in = |encoding| self.has(&["encoding", ""], encoding);
        let is_file = FILES.contains(&self.name.as_str());
        let decoded = if is_in("base64") || is_in("b") || self.has(&["value"], "binary") {
            Some(text::from_base64(self.value.as_bytes()))
        } else if is_in("quoted-printable") {
            Some(percent_decode_str(&self.value.replace('%', "%25").replace('=', "%")).collect())
        } else {
            from_data_link(self.value)
        };
        for (_, value) in &self.parameters {
            match from_data_link(value) {
                // Thunderbird keeps a description's HTML in this way.
                Some(html) => page::mail_body(case, &text::decode(&html, None))?,
                None => case.links_in(value),
            }
        }
        let value = match &decoded {
            Some(content) if is_file || content.contains(&0) => {
                return case.member(&self.file_name(), content);
            }
            Some(content) => text::decode(content, self.parameter(&["charset"])).into_owned(),
            None => unescape(self.value),
        };
        if is_file || self.name == "url" {
            // This may be a path to a share, whose backslashes are no escapes.
            case.link(if self.value.starts_with("\\\\") { self.value } else { &value }, "");
        }
        if self.name == "x-alt-desc" || (!is_file && self.has(&["fmttype"], "text/html")) {
            return page::mail_body(case, &value);
        }
        shown.extend([&self.name.to_uppercase(), ": ", &value, "\n"]);
        Ok(())
    }

    fn file_name(&self) -> String {
        let is_page = self.has(&["fmttype"], "text/html") || self.value.starts_with("data:text/html");
        let unnamed = if is_page { "attachment.html" } else { "attachment" };
        crate::names::file_name(self.parameter(&NAMES).unwrap_or(unnamed)).into()
    }
}

fn from_data_link(value: &str) -> Option<Vec<u8>> {
    let (kind, data) =
        value.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("data:")).and(value.split_once(','))?;
    let data: Vec<_> = percent_decode_str(data).collect();
    kind.contains(['/', ';'])
        .then(|| if kind.to_lowercase().contains("base64") { text::from_base64(&data) } else { data })
}

fn unescape(value: &str) -> String {
    let piece = |piece: &str| piece.replace("\\n", "\n").replace("\\N", "\n").replace("\\,", ",").replace("\\;", ";");
    value.split("\\\\").map(piece).collect::<Vec<_>>().join("\\")
}
