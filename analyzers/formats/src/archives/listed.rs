//! Splits the output of an external extractor into members. The tool lists the members and then writes them to standard
//! output, one after another. A member that fails would shift those after it, so the output is checked before any of it
//! is given a name. If it does not add up, the members are extracted again in halves, and at last one by one.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::Result;
use flate2::CrcReader;
use vivarium_model::report::GapCode;

use super::{MAX_LINK_BYTES, file, is_only_a_path};
use crate::case::{Case, Member};
use crate::tool::{Running, ToolExit, UnknownMethod};

/// This much output is held in memory to be checked. A larger member is extracted alone.
const BATCH_BYTES: u64 = 256 << 20;
/// The names of this many members fit on a command line.
const BATCH_NAMES: usize = 1000;
/// Each new attempt may have to decompress a solid archive from its start.
const MAX_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub struct Listed {
    /// The member's position in the archive's listing.
    pub index: usize,
    /// What the tool selects the member by. It may not be unique.
    pub key: String,
    pub name: String,
    pub size: Option<u64>,
    pub crc: Option<u32>,
    pub is_locked: bool,
    pub is_link: bool,
    /// Whether it is an NTFS alternate stream.
    pub is_stream: bool,
}

pub trait Extractor {
    /// Starts writing the members to standard output, in the order of the listing. None stands for all of them.
    fn start(&self, only: Option<&[&Listed]>, password: &str) -> Result<Running>;

    fn is_opened_by(&self, member: &Listed, password: &str) -> Result<bool>;

    /// Returns whether the tool's own check agrees that these members were written, with these CRCs.
    fn confirms(&self, ending: &ToolExit, written: &[(&Listed, u32)], password: &str) -> Result<bool>;

    /// Extracts members that can only be selected together, and whose output could not be split.
    fn tell_apart(&self, case: &mut Case, members: &[&Listed], _password: &str) -> Result<()> {
        case.damaged(format!("its members named {} cannot be told apart", members[0].name));
        Ok(())
    }
}

/// Sees each member with its content, or the start of a large one, and returns it as it should be added, if at all.
pub type Screen = fn(&mut Case, Member, &[u8]) -> Option<Member>;
pub const KEEP_ALL: Screen = |_, member, _| Some(member);

struct Extraction<'a> {
    extractor: &'a dyn Extractor,
    screen: Screen,
    password: String,
    listed: usize,
    deadline: Instant,
}

/// `password` is the one that opened the listing, if that was locked.
pub fn extract(
    case: &mut Case,
    extractor: &dyn Extractor,
    listing: &[Listed],
    mut password: String,
    screen: Screen,
) -> Result<()> {
    let mut members: Vec<_> = listing.iter().collect();
    // Any password opens an empty member.
    let first = listing.iter().find(|member| member.is_locked && member.size != Some(0));
    if let Some(first) = first {
        let are_names_locked = case.details.password.is_some();
        match unlock(case, extractor, first)? {
            Some(found) => password = found,
            None if are_names_locked => members.retain(|member| member.index != first.index),
            None => members.retain(|member| !member.is_locked),
        }
    }
    Extraction { extractor, screen, password, listed: listing.len(), deadline: Instant::now() + MAX_TIME }
        .take(case, &selections(members))
}

fn unlock(case: &mut Case, extractor: &dyn Extractor, member: &Listed) -> Result<Option<String>> {
    match case.unlock(&member.name, |password| Ok(extractor.is_opened_by(member, password)?.then(|| password.into()))) {
        Err(error) if error.is::<UnknownMethod>() => {
            case.gap(GapCode::Unsupported, format!("{}: {error}", member.name));
            Ok(None)
        }
        found => found,
    }
}

/// Groups the members that one key selects: those that have it, and those in a folder of that name.
fn selections(members: Vec<&Listed>) -> Vec<Vec<&Listed>> {
    let keys: HashSet<_> = members.iter().map(|member| member.key.as_str()).collect();
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<_>>::new());
    for member in members {
        let mut folders = member.key.match_indices('/').map(|(end, _)| &member.key[..end]);
        let key = folders.find(|folder| keys.contains(folder)).unwrap_or(&member.key);
        match *places.entry(key).or_insert(groups.len()) {
            place if place == groups.len() => groups.push(vec![member]),
            place => groups[place].push(member),
        }
    }
    // A file's key selects its alternate streams too, unless no stream at all is asked for.
    groups.sort_by_key(|group| group[0].is_stream);
    groups
}

impl Extraction<'_> {
    fn take(&self, case: &mut Case, groups: &[Vec<&Listed>]) -> Result<()> {
        if Instant::now() > self.deadline {
            case.over_limit(format!("its members took over {} seconds to extract", MAX_TIME.as_secs()));
            return Ok(());
        }
        let mut members = groups.concat();
        members.sort_by_key(|member| member.index);
        match (&members[..], groups) {
            ([], _) => Ok(()),
            ([member], _) => self.take_alone(case, member),
            _ if self.take_together(case, &members)? => Ok(()),
            (_, [_]) => self.extractor.tell_apart(case, &members, &self.password),
            _ => groups.chunks(groups.len().div_ceil(2)).try_for_each(|half| self.take(case, half)),
        }
    }

    fn start(&self, members: &[&Listed], password: &str) -> Result<Running> {
        self.extractor.start((members.len() < self.listed).then_some(members), password)
    }

    /// Returns false, and adds nothing, unless each member is sure to get its own content.
    fn take_together(&self, case: &mut Case, members: &[&Listed]) -> Result<bool> {
        let total = members.iter().try_fold(0_u64, |total, member| total.checked_add(member.size?));
        let can_select = members.len() <= BATCH_NAMES || members.len() == self.listed;
        let Some(total) = total.filter(|total| *total <= BATCH_BYTES && can_select) else { return Ok(false) };
        let (mut running, mut output) = (self.start(members, &self.password)?, Vec::new());
        if (&mut running).take(total + 1).read_to_end(&mut output)? as u64 != total {
            return Ok(false);
        }
        let (ending, mut rest) = (running.finish()?, &output[..]);
        let contents: Vec<_> =
            members.iter().filter_map(|member| rest.split_off(..member.size.unwrap_or(0) as usize)).collect();
        let written: Vec<_> = members.iter().copied().zip(contents.iter().copied().map(crc32fast::hash)).collect();
        if !self.is_right(&ending, &written, &self.password)? {
            return Ok(false);
        }
        if !ending.is_good() {
            // Each member is in its place, but without a CRC one that has another password would pass as noise.
            if members.iter().any(|member| member.is_locked && member.crc.is_none()) {
                return Ok(false);
            }
            case.damaged("it is damaged, cut short, or one volume of several");
        }
        for (member, content) in members.iter().zip(contents) {
            self.add(case, member, content, std::io::empty())?;
        }
        Ok(true)
    }

    fn is_right(&self, ending: &ToolExit, written: &[(&Listed, u32)], password: &str) -> Result<bool> {
        Ok(written.iter().all(|(member, crc)| member.crc.is_none_or(|listed| listed == *crc))
            && self.extractor.confirms(ending, written, password)?)
    }

    fn take_alone(&self, case: &mut Case, member: &Listed) -> Result<()> {
        // Under a wrong password the tool may write noise, so a member that may have another one is tested first.
        let is_doubtful = member.is_locked && member.size != Some(0) && self.listed > 1;
        let password = if is_doubtful { unlock(case, self.extractor, member)? } else { Some(self.password.clone()) };
        let Some(password) = password else { return Ok(()) };
        let (mut running, mut start) = (CrcReader::new(self.start(&[member], &password)?), Vec::new());
        let most = if member.size.is_some_and(|size| size > BATCH_BYTES) { MAX_LINK_BYTES } else { BATCH_BYTES };
        let count = (&mut running).take(most).read_to_end(&mut start)? as u64;
        if count > 0 && !self.add(case, member, &start, &mut running)? {
            return Ok(());
        }
        let (written, ending) = ([(member, running.crc().sum())], running.into_inner().finish()?);
        if ending.lacks_method() {
            case.gap(GapCode::Unsupported, format!("{} is packed with a method that cannot be read here", member.name));
        } else if !ending.is_good()
            || count < member.size.unwrap_or(0).min(most)
            || !self.is_right(&ending, &written, &password)?
        {
            case.damaged(format!("{} is damaged, cut short, or in a volume that is missing", member.name));
        } else if count == 0 {
            self.add(case, member, &[], std::io::empty())?;
        }
        Ok(())
    }

    /// Returns false unless the member was read to its end.
    fn add(&self, case: &mut Case, listed: &Listed, start: &[u8], rest: impl Read) -> Result<bool> {
        let is_excerpt = listed.is_link && (start.len() as u64) < MAX_LINK_BYTES && is_only_a_path(start);
        let member = (self.screen)(case, Member { is_excerpt, ..file(&listed.name, listed.size) }, start);
        match member {
            Some(member) => case.stream(member, start.chain(rest)),
            None => Ok(false),
        }
    }
}
