//! Builds the search index, which lists each analysis under every exact value that a user can search for.

use std::collections::BTreeSet;

use anyhow::Result;
use sqlx::PgConnection;
use vivarium_model::hash::Sha256;
use vivarium_model::report::{IndicatorKind, OtherHashes, Report};
use vivarium_model::text::name_of;

/// The kinds of term for file hashes, one for each role that a file can have in an analysis.
pub const HASH_KINDS: [&str; 3] = ["sample", "member", "dropped"];
/// PostgreSQL limits an index entry to about 2,700 bytes. A longer value is indexed as its prefix plus its hash.
const MAX_VALUE_BYTES: usize = 512;
const MAX_WORDS_PER_NAME: usize = 32;
const MAX_PARENT_DOMAINS: usize = 4;

/// Normalises a value for both indexing and searching.
pub fn normal(value: &str) -> String {
    let value = value.to_lowercase().replace('\0', "\\x00");
    if value.len() <= MAX_VALUE_BYTES {
        return value;
    }
    format!("{}{}", &value[..value.floor_char_boundary(MAX_VALUE_BYTES)], Sha256::of(value.as_bytes()))
}

#[derive(Default)]
pub struct SearchTerms(BTreeSet<(String, String)>);

impl SearchTerms {
    pub fn of_sample(name: &str, sha256: &Sha256) -> Self {
        let mut terms = Self::default();
        terms.add_name(name);
        terms.add("sample", sha256.as_str());
        terms
    }

    pub fn of_report(report: &Report) -> Self {
        let mut terms = Self::default();
        for item in &report.items {
            terms.add_hashes(if item.parent.is_none() { "sample" } else { "member" }, &item.sha256, &item.other_hashes);
            if !item.is_excerpt {
                terms.add_name(&item.name);
                terms.add("type", &item.kind);
            }
            item.other_hashes.imphash.iter().for_each(|hash| terms.add("imphash", hash));
            item.architecture.iter().for_each(|architecture| terms.add("architecture", architecture));
        }
        for dropped in report.runs.iter().flat_map(|run| &run.dropped) {
            terms.add_hashes("dropped", &dropped.sha256, &dropped.other_hashes);
        }
        let captured = report.items.iter().filter_map(|item| item.network.as_ref());
        for handshake in report.runs.iter().map(|run| &run.network).chain(captured).flat_map(|network| &network.tls) {
            terms.add("ja3", &handshake.ja3);
            terms.add("ja4", &handshake.ja4);
        }
        for finding in &report.findings {
            terms.add("rule", &finding.rule);
            for technique in &finding.attack {
                terms.add("technique", technique);
                terms.add("technique", technique.split('.').next().unwrap_or_default());
            }
        }
        report.families.iter().for_each(|family| terms.add("family", family));
        report.gaps.iter().for_each(|gap| terms.add("gap", &name_of(&gap.code)));
        for indicator in &report.indicators {
            let value = &indicator.value;
            terms.add(&name_of(&indicator.kind), value);
            if indicator.kind == IndicatorKind::Domain {
                let parents = value.rmatch_indices('.').skip(1).take(MAX_PARENT_DOMAINS);
                parents.for_each(|(dot, _)| terms.add("domain", &value[dot + 1..]));
            }
        }
        terms
    }

    fn add(&mut self, kind: &str, value: &str) {
        if !value.is_empty() {
            self.0.insert((normal(value), kind.into()));
        }
    }

    fn add_hashes(&mut self, kind: &str, sha256: &Sha256, others: &OtherHashes) {
        self.add(kind, sha256.as_str());
        others.md5.iter().chain(&others.sha1).for_each(|hash| self.add(kind, hash));
    }

    /// Indexes the whole name, the name without its extension, and each word in it.
    fn add_name(&mut self, name: &str) {
        self.add("name", name);
        self.add("name", name.rsplit_once('.').unwrap_or_default().0);
        let words = name.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
        name.split_whitespace().chain(words).take(MAX_WORDS_PER_NAME).for_each(|word| self.add("name", word));
    }

    pub async fn replace(self, database: &mut PgConnection, analysis: i64) -> Result<()> {
        sqlx::query("DELETE FROM terms WHERE analysis = $1").bind(analysis).execute(&mut *database).await?;
        let (values, kinds): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
        let insert = sqlx::query("INSERT INTO terms (analysis, value, kind) SELECT $1, * FROM unnest($2, $3)");
        insert.bind(analysis).bind(values).bind(kinds).execute(database).await?;
        Ok(())
    }
}

pub async fn keep_only_hashes(database: &mut PgConnection, analysis: i64) -> Result<()> {
    let delete = sqlx::query("DELETE FROM terms WHERE analysis = $1 AND kind NOT IN ('sample', 'member')");
    delete.bind(analysis).execute(database).await?;
    Ok(())
}
