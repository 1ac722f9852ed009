//! Compiles and evaluates Sigma rules. Only this folder uses the `rsigma` libraries. Loading is lazy: a file is parsed,
//! and a document compiled, when an event first passes the document's prefilter.

pub mod correlation;
mod document;
mod fault;
mod prefilter;
mod wildcards;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use anyhow::Result;
use rsigma_eval::event::JsonEvent;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vivarium_model::launcher::Platform;
use vivarium_model::text::name_of;

pub use self::document::{Parsed, Role};
use self::prefilter::{Prefilter, RequiredLiterals};
use super::bundle::{Bundle, Span, Writer};
use super::file::{Entry, File, Flaw};

/// A log source: a category and a product. The product is empty for a rule that applies to all platforms.
type Source = (String, String);
/// The index of a file, and the index of a document in it.
type Place = (usize, usize);

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The location in the bundle of each file's id and text.
    files: Vec<(Span, Span)>,
    sources: Vec<(Source, Span)>,
}

#[derive(Default)]
pub struct Builder {
    index: Index,
    sources: BTreeMap<Source, RequiredLiterals<Place>>,
}

impl Builder {
    pub(super) fn add(&mut self, file: File, bundle: &mut Writer) -> Result<Vec<Entry>, Flaw> {
        let load = |text: &str| Parsed::of(&file.id(), text)?.checked(!file.is_stored);
        let parsed = load(file.text).map_err(|error| fault::locate(file.text, &format!("{error:#}"), load))?;
        for (place, document) in parsed.documents.iter().enumerate() {
            if let Some(source) = document.source().or(document.log_source()).filter(|_| !document.matches_anything()) {
                let source = (source.0.into(), source.1.as_ref().map(name_of).unwrap_or_default());
                self.sources.entry(source).or_default().add(&document.rule.detection, (self.index.files.len(), place));
            }
        }
        self.index.files.push((bundle.bytes(file.id().as_bytes()), bundle.bytes(file.text.as_bytes())));
        let entry = |(place, rule): (usize, &super::file::Rule)| Entry {
            unfilled: parsed.unfilled(place),
            sigma_id: parsed.sigma_ids[place].clone(),
            ..Entry::of(rule.clone(), file.path)
        };
        Ok(parsed.rules.iter().enumerate().map(entry).collect())
    }

    pub fn finish(mut self, bundle: &mut Writer) -> Result<Index> {
        for (source, literals) in self.sources {
            self.index.sources.push((source, bundle.value(&literals)?));
        }
        Ok(self.index)
    }
}

pub struct Sigma {
    index: Index,
    bundle: Bundle,
    files: Vec<OnceCell<Box<Parsed>>>,
    prefilters: Vec<OnceCell<Prefilter<Place>>>,
}

/// A document that matched, and the number of its file.
pub struct Match<'a> {
    pub file: usize,
    pub parsed: &'a Parsed,
    pub role: &'a Role,
}

impl Sigma {
    pub(super) fn new(index: Index, bundle: Bundle) -> Self {
        let files = index.files.iter().map(|_| OnceCell::new()).collect();
        Self { files, prefilters: index.sources.iter().map(|_| OnceCell::new()).collect(), index, bundle }
    }

    pub fn file(&self, number: usize) -> &Parsed {
        self.files[number].get_or_init(|| {
            let (id, text) = self.index.files[number];
            let [id, text] = [id, text].map(|span| String::from_utf8_lossy(self.bundle.bytes(span)));
            Parsed::of(&id, &text).expect("it has been parsed before").into()
        })
    }

    fn prefilters(&self, platform: Platform, category: &str) -> impl Iterator<Item = &Prefilter<Place>> {
        let product = match platform {
            Platform::Linux => "linux",
            Platform::Windows => "windows",
            Platform::Browser => "browser",
        };
        let all = self.index.sources.iter().zip(&self.prefilters);
        all.filter(move |((source, _), _)| source.0 == category && (source.1.is_empty() || source.1 == product)).map(
            |((_, span), prefilter)| {
                prefilter.get_or_init(|| Prefilter::new(self.bundle.value(*span).expect("it was written so")))
            },
        )
    }

    pub fn reads(&self, platform: Platform, category: &str) -> bool {
        self.prefilters(platform, category).next().is_some()
    }

    /// Returns the matches for an event. Each rule and each step appears once, however many of its documents match.
    pub fn matches(&self, platform: Platform, category: &str, fields: &Value) -> Vec<Match<'_>> {
        let mut found = Vec::<Match>::new();
        for (file, place) in self.prefilters(platform, category).flat_map(|prefilter| prefilter.candidates(fields)) {
            let parsed = self.file(file);
            let document = &parsed.documents[place];
            let is_new = |role: &&Role| found.iter().all(|known| (known.file, known.role) != (file, role));
            let roles: Vec<_> = document.roles.iter().filter(is_new).collect();
            let compiled = document.compiled().expect("it has compiled before");
            if !roles.is_empty() && rsigma_eval::evaluate_rule(compiled, &JsonEvent::borrow(fields)).is_some() {
                found.extend(roles.into_iter().map(|role| Match { file, parsed, role }));
            }
        }
        found
    }
}
