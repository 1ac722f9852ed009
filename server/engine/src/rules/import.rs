//! Validates the operator's rule files and known-bad lists, and imports them into the library.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use vivarium_analyzers::rules::own::CustomRules;
use vivarium_analyzers::rules::{self, Entry, Fault, known_bad};

use super::files::{Files, OWN_PACK, decode};
use crate::defang::refang;
use crate::input::Input;
use crate::refusal::Refusal;

const MAX_NAME_CHARACTERS: usize = 80;
const MAX_LIST_BYTES: u64 = 512 << 20;
const SKIPPED_SHOWN: usize = 5;

#[derive(Serialize)]
pub struct Checked {
    pub pack: String,
    /// The number of files that load. `rules` is the number of rules in them.
    pub files: usize,
    pub rules: usize,
    pub refused: Vec<Fault>,
    pub unfilled: Vec<Unfilled>,
    #[serde(skip)]
    pub sound: BTreeMap<String, String>,
    /// Whether the import replaces the whole pack, as a folder or an archive does. A single file is added to it.
    #[serde(skip)]
    is_whole: bool,
}

#[derive(Serialize)]
pub struct Unfilled {
    pub rule: String,
    pub reason: String,
}

fn tidy(name: &str) -> Result<String> {
    let plain = name.chars().map(|it| if it.is_alphanumeric() || "-_.".contains(it) { it } else { '-' });
    let plain = plain.take(MAX_NAME_CHARACTERS).collect::<String>().trim_matches(['-', '.']).to_owned();
    Ok(Some(plain)
        .filter(|plain| !plain.is_empty())
        .ok_or_else(|| Refusal::Invalid(format!("{name:?} is no name; give one")))?)
}

pub fn check(files: Files, name: Option<&str>) -> Result<Checked> {
    let pack = tidy(name.or(files.pack.as_deref()).unwrap_or(OWN_PACK))?;
    let (refused, unfilled, sound) = Default::default();
    let is_whole = files.pack.is_some() && pack != OWN_PACK;
    let mut checked = Checked { pack, files: 0, rules: 0, refused, unfilled, sound, is_whole };
    let mut taken = HashMap::new();
    for (path, text) in files.texts {
        // Packs of YARA rules often carry one rule in several files.
        let is_sigma = path.to_lowercase().ends_with("ml");
        let unique = |entries: Vec<Entry>| match entries
            .first()
            .filter(|_| is_sigma)
            .map(|entry| taken.entry(entry.rule.id.clone()).or_insert(path.clone()))
        {
            Some(other) if *other != path => Err(Fault {
                file: path.clone(),
                line: 1,
                cause: format!("a rule's id is its file's name, and {other} has the same"),
            }),
            _ => Ok(entries),
        };
        match rules::check(&format!("{}/{path}", checked.pack), &text).and_then(unique) {
            Ok(entries) => {
                (checked.files, checked.rules) = (checked.files + 1, checked.rules + entries.len());
                let lacking = entries.into_iter().filter(|entry| !entry.unfilled.is_empty());
                let line = |Entry { rule, unfilled, .. }| Unfilled { rule: rule.id, reason: unfilled.join("; ") };
                checked.unfilled.extend(lacking.map(line));
                checked.sound.insert(path, text);
            }
            Err(fault) => checked.refused.push(Fault { file: path, ..fault }),
        }
    }
    Ok(checked)
}

impl Checked {
    /// Fails with the faults if no file loads.
    pub fn usable(self) -> Result<Self> {
        let faults: Vec<_> = self.refused.iter().map(Fault::to_string).collect();
        if self.sound.is_empty() { Err(Refusal::Invalid(faults.join("\n")).into()) } else { Ok(self) }
    }
}

/// Adds the checked files to the operator's packs. If a file was refused, its earlier version stays.
pub fn add_all(all: &[Checked], own: &mut CustomRules) -> Result<()> {
    if let Some(Checked { pack, .. }) = all.iter().find(|checked| own.lists.contains_key(&checked.pack)) {
        return Err(Refusal::Invalid(format!("a list is named {pack} already; give the pack another name")).into());
    }
    let was_refused = |path: &String| all.iter().flat_map(|checked| &checked.refused).any(|fault| fault.file == *path);
    for checked in all.iter().filter(|checked| checked.is_whole) {
        own.packs.entry(checked.pack.clone()).or_default().retain(|path, _| was_refused(path));
    }
    all.iter().for_each(|checked| own.packs.entry(checked.pack.clone()).or_default().extend(checked.sound.clone()));
    Ok(())
}

#[derive(Serialize)]
pub struct List {
    pub list: String,
    pub entries: usize,
    /// The number of lines that are neither an entry nor a comment. `skipped_lines` numbers the first few.
    pub skipped: usize,
    pub skipped_lines: Vec<usize>,
    #[serde(skip)]
    text: String,
}

impl List {
    /// Reads the list at `path`. `file` is the name that the user knows it by.
    pub fn read(path: &Path, file: &str, name: Option<&str>) -> Result<Self> {
        let mut bytes = Vec::new();
        if Input::open_file(path)?.take(MAX_LIST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_LIST_BYTES {
            return Err(Refusal::Invalid(format!("{file} is over the limit of {} MiB", MAX_LIST_BYTES >> 20)).into());
        }
        let (mut entries, mut skipped) = (BTreeSet::new(), Vec::new());
        for (number, line) in (1..).zip(decode(&bytes).lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with(['#', ';', '!']) {
                match known_bad::entry(&refang(line)) {
                    Some(entry) => drop(entries.insert(entry)),
                    None => skipped.push(number),
                }
            }
        }
        if entries.is_empty() {
            return Err(Refusal::Invalid(format!("{file} holds no hash, domain, address or URL")).into());
        }
        Ok(Self {
            list: tidy(name.unwrap_or(&Path::new(file).file_stem().unwrap_or_default().to_string_lossy()))?,
            entries: entries.len(),
            skipped: skipped.len(),
            skipped_lines: skipped.into_iter().take(SKIPPED_SHOWN).collect(),
            text: Vec::from_iter(entries).join("\n"),
        })
    }

    pub fn add_to(&self, own: &mut CustomRules) -> Result<()> {
        if own.packs.contains_key(&self.list) {
            return Err(
                Refusal::Invalid(format!("a pack is named {} already; give the list another name", self.list)).into()
            );
        }
        own.lists.insert(self.list.clone(), self.text.clone());
        Ok(())
    }
}
