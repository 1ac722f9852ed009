//! The static analysis that every file gets, whatever its type: YARA rules, strings, decoded strings and indicators.

use std::collections::BTreeSet;

use vivarium_model::report::{Decoded, Encoding, Feature, FeatureKind, GapCode, Observation, Source};
use vivarium_model::text::{from_bytes, from_utf16, shorten};

use crate::notes::Notes;
use crate::rules::Scope;
use crate::{decoding, printable, reputation};

const STRINGS_LISTED: usize = 100;
/// Shorter strings are mostly fragments of machine code.
const MIN_STRING_CHARACTERS: usize = 8;
const MAX_STRING_CHARACTERS: usize = 200;
const DECODED_LISTED: usize = 20;
const MAX_DECODED_CHARACTERS: usize = 4000;
/// The listed strings come from this many bytes at the start of the file.
const HEAD_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum ContentOrigin {
    /// A person wrote the file, so a string counts as an indicator even if the clean guest also holds it.
    Text,
    Binary,
    /// The file's strings are those of its members, or pieces of them, so it is not searched for indicators.
    Container,
}

#[derive(Clone, Default)]
pub struct Content {
    pub strings: Vec<String>,
    pub decoded: Vec<Decoded>,
    /// PowerShell's encoded commands, all of them and whole, whatever `decoded` lists.
    commands: BTreeSet<String>,
}

impl Content {
    pub fn features(&self) -> impl Iterator<Item = Feature> {
        self.commands.iter().map(|command| Feature { kind: FeatureKind::EncodedPowershell, detail: command.clone() })
    }
}

pub fn examine(bytes: &[u8], origin: ContentOrigin, source: Source, place: &Observation, notes: &mut Notes) -> Content {
    notes.match_content(bytes, Scope::File, place);
    let strings = printable::runs(&bytes[..bytes.len().min(HEAD_BYTES)])
        .filter(|run| run.characters().count() >= MIN_STRING_CHARACTERS);
    let strings = strings.take(STRINGS_LISTED).map(|run| run.text(MAX_STRING_CHARACTERS));
    let mut content = Content { strings: strings.collect(), ..Content::default() };
    if origin != ContentOrigin::Container {
        search(bytes, origin, source, place, &mut content, notes);
        reputation::note_unchecked(notes);
    }
    notes.fit("strings", &mut content.strings, String::len);
    notes.fit("decoded", &mut content.decoded, |decoded| decoded.text.len());
    content
}

fn search(
    bytes: &[u8],
    origin: ContentOrigin,
    source: Source,
    place: &Observation,
    content: &mut Content,
    notes: &mut Notes,
) {
    let scan = |notes: &mut Notes, bytes: &[u8]| match origin {
        ContentOrigin::Text => notes.indicators.scan_text(bytes, source),
        _ => notes.indicators.scan(bytes, source),
    };
    let wide = match from_utf16(bytes).filter(|_| origin == ContentOrigin::Text) {
        Some(text) => {
            // After the byte order mark, two bytes stand for each unit.
            let in_file = |offset: u64| Some(2 + 2 * text.get(..offset as usize)?.encode_utf16().count() as u64);
            notes.match_mapped(text.as_bytes(), Scope::File, place, in_file);
            text.into()
        }
        None => printable::wide_text(bytes),
    };
    let mut all_decoded = String::new();
    for bytes in [bytes, &wide] {
        scan(notes, bytes);
        let found = decoding::find(bytes);
        if found.len() == decoding::MAX_FOUND {
            let detail = format!("only the first {} encoded strings in {} were decoded", found.len(), place.summary);
            notes.gap(GapCode::LimitExceeded, detail);
        }
        for decoding::Found { encoding, text } in found {
            content.commands.extend((encoding == Encoding::Powershell).then(|| from_bytes(text.as_bytes())));
            let decoded = Decoded { encoding, text: from_bytes(shorten(&text, MAX_DECODED_CHARACTERS).as_bytes()) };
            let most = DECODED_LISTED * (1 + usize::from(encoding == Encoding::Powershell));
            if content.decoded.len() < most && !content.decoded.contains(&decoded) {
                content.decoded.push(decoded);
            }
            all_decoded.extend([&text, "\n"]);
        }
    }
    if !all_decoded.is_empty() {
        scan(notes, all_decoded.as_bytes());
        let place = Observation { summary: format!("{}, decoded", place.summary), ..place.clone() };
        notes.match_mapped(all_decoded.as_bytes(), Scope::File, &place, |_| None);
    }
}
