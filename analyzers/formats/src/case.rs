//! Holds the state of one file's examination: the input that a parser reads, and the members, features, links and gaps
//! that it reports.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vivarium_model::evidence::{Examination, FileType, Treatment};
use vivarium_model::report::{Details, Feature, FeatureKind, GapCode, Link};
use vivarium_model::text::{from_bytes, shorten};

use crate::{filetype, links, names, passwords};

const MAX_GAPS: usize = 20;
/// Rules see all that is within these limits, and going beyond one leaves a gap. The report lists fewer.
const MAX_FEATURES_PER_KIND: usize = 10_000;
const MAX_DETAIL_CHARACTERS: usize = 1 << 20;
const MAX_LINKS: usize = 200_000;
/// A longer link is cut, which leaves a gap only if that loses its host.
const MAX_LINK_CHARACTERS: usize = 4000;
const MAX_LINK_TEXT_CHARACTERS: usize = 200;
/// This much of a document's text shows whether it has few words. Its excerpt gives the other password candidates.
const SHOWN_WORDS_CHARACTERS: usize = 3000;

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub bytes: &'a [u8],
    /// A file with the same bytes, for external tools to read.
    pub path: &'a Path,
    pub name: &'a str,
    pub is_excerpt: bool,
    pub password_time: Duration,
    /// Whether to read the writing in its pictures, which takes too long to be done for every one.
    pub reads_pictures: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub is_excerpt: bool,
    /// The size that the container declares, which may be false.
    pub size: Option<u64>,
}

/// A file that came with the subject, in the same container or submission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sibling {
    pub name: String,
    pub path: PathBuf,
    /// Whether it is examined in its turn, as the subject is. A file that a user gives beside a sample is not.
    pub is_item: bool,
}

/// Receives the extracted members, and supplies password candidates.
pub trait MemberSink {
    /// Starts a member. Returns how many bytes it may have, or None if no more members are accepted.
    fn begin(&mut self, member: Member) -> Option<u64>;
    /// Stores the content of the member just begun, and returns its size. Bytes read before an error are kept.
    fn write_member(&mut self, content: &mut dyn Read) -> io::Result<u64>;
    /// Returns password candidates, the likeliest first. They include `own_words`, those found in the subject so far.
    fn passwords(&mut self, own_words: Vec<String>) -> Vec<String>;
    /// Returns the files whose names begin with `stem` in any case, among the subject and those that came with it.
    fn siblings(&mut self, _stem: &str) -> Vec<Sibling> {
        Vec::new()
    }
    /// Returns the operator's files of trusted root certificates, each in PEM or DER.
    fn trusted_roots(&mut self) -> Vec<Vec<u8>> {
        Vec::new()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Examined {
    pub examination: Examination,
    /// Password candidates from the file's content and name, the likeliest first.
    pub words: Vec<String>,
    pub pictures: PictureSigns,
}

/// What decides whether a file is opened again, to read the writing in its pictures.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PictureSigns {
    /// It is or shows a picture that has not been read.
    pub is_unread: bool,
    /// That picture seems to hold a line of writing, and more than a logo does.
    pub looks_written: bool,
    /// For a mail or a document: whether its own words leave its message to a picture.
    pub leans_on_pictures: Option<bool>,
}

/// The error that stops a parser when the sink accepts no more members. The sink reports which limit was hit.
#[derive(Debug, thiserror::Error)]
#[error("no more members are taken")]
pub struct Full;

pub struct Case<'a> {
    pub subject: Subject<'a>,
    pub file_type: FileType,
    pub role: Role,
    pub details: Details,
    pub imphash: Option<String>,
    pub words: passwords::Words,
    pub pictures: PictureSigns,
    /// Whether to skip the search for appended archives, because the parser has done it or it would find only the
    /// file's own members.
    pub has_searched: bool,
    /// The sizes of the extracted members. The search for appended archives recognises an uncompressed member by its
    /// size.
    pub member_sizes: HashSet<u64>,
    gaps: Vec<(GapCode, String)>,
    /// The details of the features, and the texts of the links, that have been recorded.
    known_features: HashMap<FeatureKind, HashSet<String>>,
    known_links: HashMap<String, HashSet<Option<String>>>,
    sink: &'a mut dyn MemberSink,
    candidates: Option<Vec<String>>,
    guessing_time: Duration,
}

impl<'a> Case<'a> {
    pub fn new(subject: Subject<'a>, file_type: FileType, sink: &'a mut dyn MemberSink) -> Self {
        let (details, imphash, words, has_searched, member_sizes, gaps, candidates, guessing_time) = Default::default();
        let role = Role::AsIdentified;
        Self {
            subject,
            file_type,
            role,
            details,
            imphash,
            words,
            pictures: PictureSigns::default(),
            has_searched,
            member_sizes,
            gaps,
            known_features: HashMap::new(),
            known_links: HashMap::new(),
            sink,
            candidates,
            guessing_time,
        }
    }

    pub fn siblings(&mut self, stem: &str) -> Vec<Sibling> {
        self.sink.siblings(stem)
    }

    pub fn trusted_roots(&mut self) -> Vec<Vec<u8>> {
        self.sink.trusted_roots()
    }

    pub fn finish(mut self) -> Examined {
        // A password that opened only the list of names, say, did not open the file.
        if self.gaps.iter().any(|(code, _)| *code == GapCode::Encrypted) && self.member_sizes.iter().all(|it| *it == 0)
        {
            self.details.password = None;
        }
        let Self { file_type, details, imphash, gaps, words, pictures, .. } = self;
        Examined { examination: Examination { file_type, details, imphash, gaps }, words: words.ranked(), pictures }
    }

    /// Replaces the file's type, for a parser that has learnt more than the first bytes showed.
    pub fn retype(&mut self, kind: &str, role: Role) {
        (self.file_type, self.role) = (filetype::unopened(kind, kind), role);
    }

    /// Passes a member to the sink. Returns false if it was cut off at a size limit.
    pub fn stream(&mut self, member: Member, content: impl Read) -> Result<bool> {
        let member = Member { name: from_bytes(member.name.as_bytes()), ..member };
        let name = shorten(&member.name, 200);
        if names::escapes(&member.name) {
            self.feature(FeatureKind::EscapingName, &member.name);
        }
        let room = self.sink.begin(member).ok_or(Full)?;
        match self.sink.write_member(&mut content.take(room.saturating_add(1))) {
            Ok(size) => {
                self.member_sizes.insert(size);
                return Ok(size <= room);
            }
            Err(error) => self.damaged(format!("{name}: {error}")),
        }
        Ok(true)
    }

    pub fn member(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let member = Member { name: name.into(), is_excerpt: false, size: Some(content.len() as u64) };
        self.stream(member, content).map(drop)
    }

    /// Adds an excerpt: a part of the subject, such as its text or a macro, that is examined but never run.
    pub fn excerpt(&mut self, name: &str, content: &[u8]) -> Result<()> {
        if content.trim_ascii().is_empty() {
            return Ok(());
        }
        self.stream(Member { name: name.into(), is_excerpt: true, size: Some(content.len() as u64) }, content).map(drop)
    }

    /// Adds the text that a document shows, whose own examination finds the links in it.
    pub fn shown_text(&mut self, text: &str) -> Result<()> {
        self.words.add_text(&shorten(text, SHOWN_WORDS_CHARACTERS));
        self.excerpt("text.txt", text.as_bytes())
    }

    /// Adds a file that is embedded in a document. Its name is often a full path on the author's disk, of which only
    /// the last part is kept.
    pub fn embedded(&mut self, kind: FeatureKind, name: &str, content: &[u8]) -> Result<()> {
        let name = names::file_name(name);
        self.feature(kind, format!("{} {name}", filetype::identify(content, name).kind));
        self.member(name, content)
    }

    /// Adds bytes that the format does not account for as a member, unless they are only padding.
    pub fn trailing_data(&mut self, content: &[u8]) -> Result<()> {
        let name = "trailing data";
        // A few bytes are enough for a command.
        if filetype::layout::is_slack(content) && filetype::identify(content, name).treatment == Treatment::Examine {
            Ok(())
        } else {
            self.member(name, content)
        }
    }

    pub fn feature(&mut self, kind: FeatureKind, detail: impl AsRef<str>) {
        if detail.as_ref().trim().chars().nth(MAX_DETAIL_CHARACTERS).is_some() {
            self.over_limit(format!(
                "rules saw only the first {MAX_DETAIL_CHARACTERS} characters of a macro or command"
            ));
        }
        let (detail, known) =
            (clean(detail.as_ref(), MAX_DETAIL_CHARACTERS), self.known_features.entry(kind).or_default());
        if known.contains(&detail) {
            return;
        }
        if known.len() == MAX_FEATURES_PER_KIND {
            return self.over_limit(format!("only its first {MAX_FEATURES_PER_KIND} features of one kind were judged"));
        }
        known.insert(detail.clone());
        self.details.features.push(Feature { kind, detail });
    }

    /// Records a link, unless it does not lead to another host.
    pub fn link(&mut self, target: &str, text: &str) {
        let Some(given) = links::absolute(target) else { return };
        let inner = links::unwrap(&given);
        if inner.as_deref().and_then(links::unwrap).is_some() {
            self.over_limit(format!("a link is inside more than {} wrappers", links::MAX_WRAPPINGS));
        }
        let whole = inner.as_ref().unwrap_or(&given);
        let url = clean(whole, MAX_LINK_CHARACTERS);
        if whole.chars().nth(MAX_LINK_CHARACTERS).is_some() && !links::has_more_than_host(&url) {
            self.over_limit(format!("a link's host is not within its first {MAX_LINK_CHARACTERS} characters"));
        }
        let text = Some(clean(text, MAX_LINK_TEXT_CHARACTERS)).filter(|text| !text.is_empty());
        if self.known_links.get(&url).is_some_and(|texts| text.is_none() || texts.contains(&text)) {
            return;
        }
        if self.details.links.len() == MAX_LINKS {
            return self.over_limit(format!("only its first {MAX_LINKS} links were judged"));
        }
        self.known_links.entry(url.clone()).or_default().insert(text.clone());
        self.details.links.push(Link { url, text, wrapper: inner.map(|_| clean(&given, MAX_LINK_CHARACTERS)) });
    }

    pub fn links_in(&mut self, text: &str) {
        links::find(text).for_each(|url| self.link(url, ""));
    }

    pub fn over_limit(&mut self, detail: impl AsRef<str>) {
        self.gap(GapCode::LimitExceeded, detail);
    }

    pub fn gap(&mut self, code: GapCode, detail: impl AsRef<str>) {
        let gap = (code, clean(detail.as_ref(), 500));
        let is_new_code = self.gaps.iter().all(|(known, _)| *known != code);
        if (self.gaps.len() < MAX_GAPS || is_new_code) && !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    pub fn damaged(&mut self, cause: impl AsRef<str>) {
        self.gap(GapCode::Corrupt, format!("only part of it could be read: {}", cause.as_ref()));
    }

    /// Tries password candidates until `open` returns a value. If none works, records a gap that names `what`.
    pub fn unlock<T>(&mut self, what: &str, mut open: impl FnMut(&str) -> Result<Option<T>>) -> Result<Option<T>> {
        let candidates = self.candidates.get_or_insert_with(|| self.sink.passwords(self.words.ranked()));
        let mut tried = 0;
        while tried < candidates.len() && (tried == 0 || self.guessing_time < self.subject.password_time) {
            let started = Instant::now();
            if let Some(opened) = open(&candidates[tried])? {
                // The next member most likely has the same password, so this one moves to the front.
                candidates[..=tried].rotate_right(1);
                self.details.password.get_or_insert_with(|| candidates[0].clone());
                return Ok(Some(opened));
            }
            (tried, self.guessing_time) = (tried + 1, self.guessing_time + started.elapsed());
        }
        let what = shorten(what, 200);
        let hurry = if tried < candidates.len() { " in the time allowed (limits.password_seconds)" } else { "" };
        self.gap(
            GapCode::Encrypted,
            format!("{what} is locked, and no password that was tried{hurry} opens it; give one with --password"),
        );
        Ok(None)
    }
}

/// Makes text safe for a report: trims it, shortens it to `most` characters, and escapes NUL.
pub fn clean(text: &str, most: usize) -> String {
    from_bytes(shorten(text.trim(), most).as_bytes())
}

/// The role of a parsed file, which decides whether it is unpacked, examined or run.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its members are judged in its place.
    Container,
    /// It has nothing to run, unless its parser finds active content.
    Document,
    AsIdentified,
}
