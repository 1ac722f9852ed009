//! Decides how much of each item was seen. Only two things make an item fit to be clean: a type that is marked as
//! passive, and an [`Observed`], which only the review of its runs can give. Everything else is partial.

mod counter;
pub mod ending;
mod failure;
pub mod held_back;
mod review;
mod untraced;
mod worlds;

use std::collections::HashMap;

use vivarium_formats::filetype;
use vivarium_model::event::FileAction;
use vivarium_model::evidence::{FileType, Manifest, StoredItem, Treatment};
use vivarium_model::launcher::Launcher;
use vivarium_model::report::{Coverage, GapCode, Run};

pub use self::review::{Account, Observed, review};
use crate::notes::Notes;

/// The coverage of the items so far. Items come in the order of their ids, and so after all that account for them.
pub struct Coverages<'a> {
    manifest: &'a Manifest,
    first_copies: Vec<u32>,
    /// The items that ran, each with the outcome of its review.
    reviewed: HashMap<u32, Option<Observed>>,
    decided: Vec<Coverage>,
}

impl<'a> Coverages<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        Self { manifest, first_copies: manifest.first_copies(), reviewed: HashMap::new(), decided: Vec::new() }
    }

    pub fn add_review(&mut self, item: u32, outcome: Option<Observed>) {
        self.reviewed.insert(item, outcome);
    }

    /// Decides on the current item, and adds the gap that its type calls for.
    pub fn decide(&mut self, item: &StoredItem, file_type: &FileType, notes: &mut Notes) {
        let coverage = self.basis(item, file_type, notes).unwrap_or_else(|(code, detail)| {
            // The pipeline's own gap, such as a limit on runs, says better why nothing ran.
            if code != GapCode::NotRun || !self.manifest.gaps.iter().any(|gap| gap.item == item.id) {
                notes.gap(code, detail);
            }
            Coverage::Partial
        });
        // These say only that something is amiss, so they yield to a gap that says what.
        if [GapCode::DidNotStart, GapCode::Crashed, GapCode::Unsupported].iter().any(|code| notes.has(*code)) {
            [GapCode::Failed, GapCode::DidNothing, GapCode::UnknownFormat]
                .into_iter()
                .for_each(|it| notes.suppress(it));
        }
        self.decided.push(coverage);
    }

    /// A library cannot run alone, but it was seen at work if a program beside it mapped its code.
    pub fn credit_library(&mut self, item: &StoredItem, runs: &[Run], notes: &mut Notes) {
        let is_library = item.examination.as_ref().is_some_and(|known| filetype::is_library(&known.file_type));
        let ending = format!("/{}", item.file.name.trim_start_matches("./"));
        let has_loaded = |run: &&Run| {
            let mut mapped = run.files.iter().filter(|file| file.actions.contains(&FileAction::Execute));
            mapped.any(|file| file.path.ends_with(&ending) && file.path.contains("/Downloads/"))
        };
        if let Some(run) = runs.iter().filter(|_| is_library).find(has_loaded) {
            notes.suppress(GapCode::Unsupported);
            self.decided[item.id as usize] = self.by_runs(run.item, notes);
        }
    }

    /// A gap makes an item partial, whenever it was found.
    pub fn of(&self, item: u32, notes: &Notes) -> Coverage {
        self.decided.get(item as usize).copied().filter(|_| !notes.has_gap(item)).unwrap_or(Coverage::Partial)
    }

    fn by_runs(&self, item: u32, notes: &Notes) -> Coverage {
        match self.reviewed.get(&item) {
            Some(Some(Observed { .. })) if !notes.has_gap(item) => Coverage::Observed,
            _ => Coverage::Partial,
        }
    }

    fn basis(&self, item: &StoredItem, file_type: &FileType, notes: &mut Notes) -> Result<Coverage, (GapCode, String)> {
        let is_read = matches!(file_type.treatment, Treatment::Examine | Treatment::Unpack | Treatment::Capture);
        // An excerpt is a view of its parent, whose own coverage answers for what it could do.
        let is_inert = is_read && (filetype::is_passive(file_type) || (item.is_excerpt && file_type.kind != "data"));
        let ran = |id: &u32| self.reviewed.contains_key(id);
        let own = [item.id, self.first_copies[item.id as usize]].into_iter().find(ran);
        // A copy of a package stands for its members just as well.
        let maker = self.manifest.maker_of(item).or(item.parent.filter(|_| item.is_excerpt));
        let maker = maker.and_then(|id| [id, *self.first_copies.get(id as usize)?].into_iter().find(ran));
        if let Some(maker) = maker.filter(|_| own.is_none() && !item.is_excerpt) {
            // What a run installed or wrote is judged by that run. A run may also leave a file half written.
            notes.suppress(GapCode::Unsupported);
            if self.manifest.items[maker as usize].launcher() != Some(Launcher::Package) {
                notes.suppress(GapCode::Corrupt);
            }
        }
        match (&file_type.treatment, own, maker) {
            (Treatment::Gap(code, detail), Some(_), _) if item.examination.is_some() => Err((*code, detail.clone())),
            (_, Some(id), _) => Ok(self.by_runs(id, notes)),
            _ if is_inert => Ok(Coverage::Inert),
            (Treatment::Gap(code, detail), ..) if item.is_excerpt => Err((*code, detail.clone())),
            (_, _, Some(id)) => Ok(self.by_runs(id, notes)),
            (Treatment::Gap(code, detail), ..) => Err((*code, detail.clone())),
            (Treatment::Run(_), ..) => {
                Err((GapCode::NotRun, "it can run, but was only examined; leave out --static to run it".into()))
            }
            (Treatment::Examine | Treatment::Unpack | Treatment::Capture, ..) => {
                Err((GapCode::UnknownFormat, format!("it is {}, so it could only be scanned", file_type.description)))
            }
        }
    }
}
