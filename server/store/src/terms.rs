//! Builds the search index, which lists each analysis under every exact value that a user can search for.

use std::collections::BTreeMap;

use anyhow::Result;
use sqlx::PgConnection;
use vivarium_analyzers::actionable::address;
use vivarium_model::hash::Sha256;
use vivarium_model::report::{IndicatorKind, MailHeaders, OtherHashes, Report, Severity};
use vivarium_model::text::{last_part, name_of};

use super::mails::bare;

/// The kinds of term for file hashes, one for each role that a file can have in an analysis.
pub const HASH_KINDS: [&str; 3] = ["sample", "member", "dropped"];
/// PostgreSQL limits an index entry to about 2,700 bytes. A longer value is indexed as its prefix plus its hash.
const MAX_VALUE_BYTES: usize = 512;
const MAX_WORDS_PER_NAME: usize = 32;
const MAX_PARENT_DOMAINS: usize = 4;
/// The kind of term for each tail of a name, by whose start any part of the name is found.
pub const ENDING: &str = "ending";
/// A shorter part or prefix would match too much of the index.
pub const MIN_PART_BYTES: usize = 3;
/// Tails are many, so only this many files have them, and each for this many characters. The others are found by their
/// words and extensions.
const ITEMS_WITH_ENDINGS: usize = 30;
const MAX_ENDINGS: usize = 80;
const MAX_SUBJECT_WORDS: usize = 64;
const MAX_RECIPIENTS: usize = 1000;

/// Returns the text in lower case if it is an MD5, a SHA-1 or a SHA-256.
pub fn as_hash(text: &str) -> Option<String> {
    let is_one = [32, 40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_one.then(|| text.to_ascii_lowercase())
}

/// Normalises a value for both indexing and searching.
pub fn normal(value: &str) -> String {
    let value = value.to_lowercase().replace('\0', "\\x00");
    if value.len() <= MAX_VALUE_BYTES {
        return value;
    }
    format!("{}{}", &value[..value.floor_char_boundary(MAX_VALUE_BYTES)], Sha256::of(value.as_bytes()))
}

/// Each value and kind, with the item that a hash belongs to.
#[derive(Default)]
pub struct SearchTerms(BTreeMap<(String, String), Option<i32>>);

impl SearchTerms {
    pub fn of_sample<'a>(name: &str, hashes: impl Iterator<Item = &'a str>) -> Self {
        let mut terms = Self::default();
        terms.add_name(name, true);
        hashes.for_each(|hash| terms.add("sample", hash));
        terms
    }

    pub fn of_report(report: &Report) -> Self {
        let mut terms = Self::default();
        for (place, item) in report.items.iter().filter(|item| !item.is_excerpt).enumerate() {
            terms.add_name(&item.name, place < ITEMS_WITH_ENDINGS);
            terms.add("type", &item.kind);
        }
        report.wrapped_sample().or(report.items.first()).iter().for_each(|sample| terms.add("format", &sample.kind));
        for item in &report.items {
            let kind = if item.parent.is_none() { "sample" } else { "member" };
            terms.add_hashes(kind, &item.sha256, &item.other_hashes, Some(item.id));
            item.details.mail.iter().for_each(|mail| terms.add_mail(mail));
            item.other_hashes.imphash.iter().for_each(|hash| terms.add("imphash", hash));
            item.architecture.iter().for_each(|architecture| terms.add("architecture", architecture));
        }
        for dropped in report.runs.iter().flat_map(|run| &run.dropped).filter(|file| !file.is_stand_in) {
            let item = report.items.iter().find(|item| item.sha256 == dropped.sha256);
            terms.add_hashes("dropped", &dropped.sha256, &dropped.other_hashes, item.map(|item| item.id));
        }
        let captured = report.items.iter().filter_map(|item| item.network.as_ref());
        for handshake in report.runs.iter().map(|run| &run.network).chain(captured).flat_map(|network| &network.tls) {
            terms.add("ja3", &handshake.ja3);
            terms.add("ja4", &handshake.ja4);
        }
        for finding in &report.findings {
            terms.add("rule", &finding.rule);
            if finding.severity > Severity::Informational {
                terms.add("finding", &finding.rule);
            }
            for technique in &finding.attack {
                terms.add("technique", technique);
                terms.add("technique", technique.split('.').next().unwrap_or_default());
            }
        }
        report.families.iter().for_each(|family| terms.add("family", family));
        report.gaps.iter().for_each(|gap| terms.add("gap", &name_of(&gap.code)));
        for indicator in &report.indicators {
            terms.add(&name_of(&indicator.kind), &indicator.value);
            if indicator.kind == IndicatorKind::Domain {
                terms.add("host", &indicator.value);
                terms.add_parents("domain", &indicator.value);
            }
        }
        terms
    }

    fn add(&mut self, kind: &str, value: &str) {
        if !value.is_empty() {
            self.0.entry((normal(value), kind.into())).or_default();
        }
    }

    fn add_hashes(&mut self, kind: &str, sha256: &Sha256, others: &OtherHashes, item: Option<u32>) {
        for hash in others.md5.iter().chain(&others.sha1).map(String::as_str).chain([sha256.as_str()]) {
            self.0.entry((normal(hash), kind.into())).or_insert(item.map(u32::cast_signed));
        }
    }

    /// Indexes the domains that a host lies in. The last label keeps its dot, so that it is not taken for a word.
    fn add_parents(&mut self, kind: &str, host: &str) {
        for (place, (dot, _)) in host.rmatch_indices('.').take(1 + MAX_PARENT_DOMAINS).enumerate() {
            self.add(kind, &host[dot + usize::from(place > 0)..]);
        }
    }

    /// Indexes the whole name, the name without its extension, each word in it, and its endings.
    fn add_name(&mut self, name: &str, has_endings: bool) {
        self.add("name", name);
        self.add("name", name.rsplit_once('.').unwrap_or_default().0);
        let words = name.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
        name.split_whitespace().chain(words).take(MAX_WORDS_PER_NAME).for_each(|word| self.add("name", word));
        let own = last_part(name);
        own.rfind('.').iter().for_each(|dot| self.add(ENDING, &own[*dot..]));
        // A corpus names its files by their hashes.
        let is_hash = as_hash(own.split('.').next().unwrap_or_default()).is_some();
        let endings = own.char_indices().map(|(start, _)| &own[start..]).filter(|it| it.len() >= MIN_PART_BYTES);
        endings.take(if has_endings && !is_hash { MAX_ENDINGS } else { 0 }).for_each(|it| self.add(ENDING, it));
    }

    fn add_mail(&mut self, mail: &MailHeaders) {
        mail.message_id.iter().for_each(|id| self.add("message", &bare(id)));
        mail.sending_ip.iter().for_each(|sender| self.add("ip", sender));
        let senders = mail.from.iter().chain(&mail.reply_to).chain(&mail.return_path).map(|it| ("sender", it));
        for (kind, mailbox) in senders.chain(mail.recipients.iter().map(|it| ("recipient", it))).take(MAX_RECIPIENTS) {
            let address = address(mailbox);
            let host = address.rsplit('@').next().unwrap_or_default();
            let name = mailbox.rsplit_once('<').unwrap_or_default().0.trim().trim_matches('"');
            [&address, host, name].into_iter().for_each(|value| self.add(kind, value));
            self.add_parents(kind, host);
        }
        // The subject is indexed from each word on. East Asian scripts put no spaces between words.
        let subject = mail.subject.split_whitespace().collect::<Vec<_>>().join(" ");
        let starts = subject.char_indices().filter(|(start, character)| {
            let before = subject[..*start].chars().next_back().unwrap_or(' ');
            before == ' ' || character.is_alphanumeric() && (!before.is_alphanumeric() || *character >= '\u{2e80}')
        });
        starts.take(MAX_SUBJECT_WORDS).for_each(|(start, _)| self.add("subject", &subject[start..]));
    }

    pub async fn replace(self, database: &mut PgConnection, analysis: i64) -> Result<()> {
        sqlx::query("DELETE FROM terms WHERE analysis = $1").bind(analysis).execute(&mut *database).await?;
        let ((values, kinds), items): ((Vec<_>, Vec<_>), Vec<_>) = self.0.into_iter().unzip();
        let insert =
            sqlx::query("INSERT INTO terms (analysis, value, kind, item) SELECT $1, * FROM unnest($2, $3, $4)");
        insert.bind(analysis).bind(values).bind(kinds).bind(items).execute(database).await?;
        Ok(())
    }
}

pub async fn keep_only_hashes(database: &mut PgConnection, analysis: i64) -> Result<()> {
    let delete = sqlx::query("DELETE FROM terms WHERE analysis = $1 AND kind NOT IN ('sample', 'member')");
    delete.bind(analysis).execute(database).await?;
    Ok(())
}
