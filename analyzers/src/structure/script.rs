//! Judges the text of a Windows script, whether or not it ran. Each statement, spelt out, is one `script_statement`
//! event. So is each act that the JScript emulator recorded.

use std::collections::BTreeSet;

use serde_json::json;
use vivarium_formats::links;
use vivarium_formats::scripts::spelling::{Statement, spell};
use vivarium_formats::scripts::{self, EXCERPT_STEM, Language, WRAPPERS};
use vivarium_model::evidence::{StoredItem, item_path};
use vivarium_model::report::{Decoded, Details, Encoding, FeatureKind, GapCode, Source};
use vivarium_model::text::{from_bytes, shorten};

use super::script_acts::{self as acts, Shown};
use super::{RuleInput, Tree, details, kind};
use crate::folder::Folder;
use crate::notes::Notes;

const MAX_LISTED: usize = 20;
const MAX_LISTED_CHARACTERS: usize = 1000;

type Pieces = Vec<(Language, String)>;

fn is_script(kind: &str) -> bool {
    Language::named(kind).is_some() || WRAPPERS.contains(&kind)
}

fn features(details: &Details, kind: FeatureKind) -> impl Iterator<Item = &str> {
    details.features.iter().filter(move |it| it.kind == kind).map(|it| it.detail.as_str())
}

impl Tree<'_> {
    /// Adds to `decoded` the statements that hold an address or a telling word which the script does not show.
    pub fn check_script(
        &self,
        folder: &Folder,
        item: &StoredItem,
        input: &RuleInput,
        decoded: &mut Vec<Decoded>,
        notes: &mut Notes,
    ) {
        let parent = item.parent.and_then(|id| self.items.get(id as usize));
        // A script's excerpts are judged with it, so that what they do adds up.
        if (!is_script(input.kind) && input.kind != "lnk")
            || (item.is_excerpt && parent.and_then(kind).is_some_and(is_script))
        {
            return;
        }
        let emulated: Vec<_> = details(item).into_iter().flat_map(|it| features(it, FeatureKind::Emulated)).collect();
        let (own, mut layers) = self.pieces(folder, item, input.kind);
        let may_be_for_windows = own.iter().any(|(_, code)| acts::asks_for_objects(code)) || !emulated.is_empty();
        if input.kind == "javascript" && !may_be_for_windows {
            return;
        }
        layers.extend(emulated.iter().filter_map(|act| Some((Language::Batch, act.strip_prefix("run ")?.into()))));
        let mut spelling = spell(own, layers);
        if spelling.is_cut {
            notes.gap(GapCode::LimitExceeded, "the script is so long that rules judged only the start of its text");
        }
        spelling.statements.extend(emulated.iter().filter(|act| !act.starts_with("stopped")).map(|act| Statement {
            language: Language::Jscript,
            written: String::new(),
            plain: format!("emulated: {act}"),
        }));
        let shown = Shown::of(&spelling.shown);
        list_hidden(&spelling.statements, &shown, decoded, notes);
        // A library for browsers also asks for XMLHTTP, and evaluates what it gets.
        if input.kind != "javascript" || spelling.statements.iter().any(|it| acts::names_script_host(&it.plain)) {
            judge(&spelling.statements, &shown, input, notes);
        }
    }

    /// Returns the code that the item shows, and that which its emulation made.
    fn pieces(&self, folder: &Folder, item: &StoredItem, own_kind: &str) -> (Pieces, Pieces) {
        let read = |item: &StoredItem, kind: &str| {
            Some((Language::named(kind)?, scripts::source(&folder.read(&item_path(&item.file.sha256)).ok()?).into()))
        };
        let commands = details(item).into_iter().flat_map(|it| features(it, FeatureKind::Command));
        let mut own: Pieces = commands.map(|line| (Language::Batch, line.into())).chain(read(item, own_kind)).collect();
        let mut made = Vec::new();
        let excerpts =
            self.children.get(&item.id).into_iter().flatten().filter(|it| it.is_excerpt && is_script(own_kind));
        for excerpt in excerpts {
            let (stem, extension) = excerpt.file.name.rsplit_once('.').unwrap_or_default();
            let code = read(excerpt, &extension.to_lowercase()).or_else(|| read(excerpt, kind(excerpt)?));
            // A page or a job that the script wrote has excerpts of its own.
            made.extend(
                kind(excerpt)
                    .filter(|it| WRAPPERS.contains(it))
                    .into_iter()
                    .flat_map(|it| self.pieces(folder, excerpt, it).0),
            );
            if stem == EXCERPT_STEM && WRAPPERS.contains(&own_kind) { &mut own } else { &mut made }.extend(code);
        }
        (own, made)
    }
}

fn list_hidden(statements: &[Statement], shown: &Shown, decoded: &mut Vec<Decoded>, notes: &mut Notes) {
    let addresses: BTreeSet<_> = statements.iter().flat_map(|it| links::find(&it.plain)).collect();
    // An address that another goes on from is one of its pieces. One with a variable in its host is not yet known.
    let is_whole = |address: &&str| {
        let host = address.split('/').nth(2).unwrap_or_default();
        !host.contains(['$', '%', '{', '!'])
            && !addresses.range(*address..).nth(1).is_some_and(|it| it.starts_with(address))
    };
    let (mut seen, most) = (BTreeSet::new(), decoded.len() + MAX_LISTED);
    for Statement { plain, written, .. } in statements {
        let (mut is_hidden, open) = (shown.lacks_a_word_of(plain), BTreeSet::from_iter(links::find(written)));
        for address in links::find(plain).filter(is_whole).filter(|it| seen.insert(*it) && !open.contains(it)) {
            notes.indicators.scan_text(address.as_bytes(), Source::Sample);
            is_hidden = true;
        }
        if is_hidden && decoded.len() < most && !plain.starts_with("emulated: ") {
            let text = from_bytes(shorten(plain, MAX_LISTED_CHARACTERS).as_bytes());
            if decoded.iter().all(|known| !known.text.contains(&text)) {
                decoded.push(Decoded { encoding: Encoding::Pieces, text });
            }
        }
    }
}

fn judge(statements: &[Statement], shown: &Shown, input: &RuleInput, notes: &mut Notes) {
    let acting = statements.iter().filter(|it| !acts::is_message(&it.plain));
    let all: Vec<_> = acting.map(|statement| (statement, acts::of(statement, shown))).collect();
    let whole: BTreeSet<_> = all.iter().flat_map(|(_, acts)| acts).collect();
    for (Statement { language, plain, .. }, acts) in &all {
        let fields = json!({ "Statement": plain, "Language": language, "Does": acts, "ScriptDoes": whole });
        input.one("script_statement", fields, &from_bytes(plain.as_bytes()), notes);
    }
}
