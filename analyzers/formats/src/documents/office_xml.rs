//! Finds active content in the XML parts of an Office Open XML or OpenDocument file.

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use super::excel::cells;
use super::{fields, vba};
use crate::case::Case;
use crate::markup::{Piece, Tag, pieces};
use crate::{names, text};

#[derive(Default)]
pub struct Parts {
    /// The document's visible text.
    pub text: String,
    /// The instruction of each field that is open, which may be split over many runs.
    fields: Vec<String>,
    /// The text since the last tag, and the `name` attribute of the last element that holds a macro or a file.
    inner: String,
    inner_name: String,
    has_start_event: bool,
}

impl Parts {
    /// Returns the name of the part's first tag.
    pub fn read(&mut self, case: &mut Case, part: &str, xml: &str) -> Result<String> {
        let mut root = None;
        for piece in pieces(xml, false) {
            match piece {
                Piece::Start(tag) => {
                    self.start(case, part, &tag);
                    root.get_or_insert(tag.name);
                }
                Piece::Text(text) => self.inner += &text,
                Piece::End(name) => self.end(case, &name)?,
            }
        }
        super::drawn::search_word(case, xml);
        self.fields.drain(..).for_each(|instruction| fields::check(case, &instruction));
        Ok(root.unwrap_or_default())
    }

    fn start(&mut self, case: &mut Case, part: &str, tag: &Tag) {
        self.keep_text();
        match tag.name.as_str() {
            "relationship" => relationship(case, tag),
            "fldchar" if tag.get("fldchartype") == "begin" => self.fields.push(String::new()),
            "fldchar" if tag.get("fldchartype") == "end" => fields::check(case, &self.fields.pop().unwrap_or_default()),
            "fldsimple" => fields::check(case, tag.get("instr")),
            "ddelink" => case.feature(FeatureKind::Dde, format!("{}|{}", tag.get("ddeservice"), tag.get("ddetopic"))),
            "dde-source" | "dde-connection-decl" => {
                case.feature(FeatureKind::Dde, format!("{}|{}", tag.get("dde-application"), tag.get("dde-topic")));
            }
            // A link ends where its line does.
            "br" | "tab" | "line-break" | "s" => self.text.push(' '),
            "macrosheet" => case.feature(FeatureKind::Excel4Macro, names::file_name(part)),
            "ocx" => case.feature(FeatureKind::Control, "ActiveX"),
            "hlinkclick" | "hlinkhover" | "hlinkmouseover" if tag.get("action").contains("://program") => {
                case.feature(FeatureKind::Action, "Launch a program from a slide");
            }
            "webpr" => fields::external(case, FeatureKind::ExternalObject, tag.get("url")),
            "attachedtemplate" => fields::external(case, FeatureKind::ExternalTemplate, tag.get("val")),
            "object" | "object-ole" | "floating-frame" | "section-source" => {
                fields::external(case, FeatureKind::ExternalObject, tag.get("href"))
            }
            "a" | "image" => case.link(tag.get("href"), ""),
            "hlink" => case.link(tag.get("dest"), ""),
            "event-listener" if !tag.get("language").is_empty() => {
                self.has_start_event |= tag.get("event-name").contains("load");
                case.feature(FeatureKind::Script, format!("on {}: {}", tag.get("event-name"), tag.get("href")));
            }
            "cell" | "table-cell" => _ = cells::check(case, tag.get("formula")),
            "module" | "bindata" | "part" => self.inner_name = tag.get("name").into(),
            _ => {}
        }
    }

    fn end(&mut self, case: &mut Case, name: &str) -> Result<()> {
        match name {
            "instrtext" if self.fields.is_empty() => self.fields.push(self.inner.clone()),
            "instrtext" => self.fields.last_mut().into_iter().for_each(|field| *field += &self.inner),
            "module" | "source-code" => vba::module(case, &self.inner_name, &self.inner)?,
            "bindata" | "binarydata" | "binary-data" => {
                case.member(names::file_name(&self.inner_name), &text::from_base64(self.inner.as_bytes()))?;
            }
            _ => {
                if ["f", "definedname"].contains(&name) {
                    cells::check(case, &self.inner);
                }
                self.keep_text();
                let parts_words = ["p", "h", "si", "c", "cell", "f", "definedname"].contains(&name);
                self.text.extend((parts_words && !self.text.ends_with('\n')).then_some('\n'));
            }
        }
        self.inner.clear();
        Ok(())
    }

    fn keep_text(&mut self) {
        self.text += &self.inner;
        self.inner.clear();
    }

    pub fn finish(self, case: &mut Case) -> Result<()> {
        let macros =
            case.details.features.iter().filter(|feature| feature.kind == FeatureKind::Macro && self.has_start_event);
        let started: Vec<_> = macros.map(|feature| format!("load {}", feature.detail)).collect();
        started.iter().for_each(|detail| case.feature(FeatureKind::AutoRun, detail));
        case.shown_text(&self.text)
    }
}

fn relationship(case: &mut Case, tag: &Tag) {
    let (kind, target) = (tag.get("type").rsplit('/').next().unwrap_or_default(), tag.get("target"));
    match kind {
        "xlMacrosheet" | "xlIntlMacrosheet" => case.feature(FeatureKind::Excel4Macro, names::file_name(target)),
        _ if !tag.get("targetmode").eq_ignore_ascii_case("external") => {}
        "attachedTemplate" => fields::external(case, FeatureKind::ExternalTemplate, target),
        // These are fetched only on a click, or are no more than a picture.
        "hyperlink" | "image" | "video" | "audio" | "media" | "externalLinkPath" | "xlPathMissing"
        | "mailMergeSource" => case.link(target, ""),
        _ => fields::external(case, FeatureKind::ExternalObject, target),
    }
}
