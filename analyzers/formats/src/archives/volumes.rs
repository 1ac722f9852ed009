//! Finds the volumes of a split archive among a file's siblings. One volume is opened for all of them, and the others
//! are then only scanned. A volume that is missing is a gap.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use vivarium_model::report::GapCode;

use super::zip::spanned;
use super::{Joined, extension, file};
use crate::case::{Case, Role, Sibling};
use crate::names::file_name;

/// Each volume is an open file while they are joined.
const MAX_VOLUMES: u32 = 500;
const ARCHIVES: [&str; 10] = ["7z", "zip", "rar", "tar", "gz", "bz2", "xz", "wim", "iso", "cab"];

/// A way to name volumes. It splits a name into the set's stem and the volume's number, which counts from 1.
pub type Naming = fn(&str) -> Option<(&str, u32)>;

fn split<'a>(pattern: &Regex, name: &'a str) -> Option<(&'a str, Option<u32>)> {
    let found = pattern.captures(name)?;
    Some((found.get(1)?.as_str(), found.get(2).and_then(|number| number.as_str().parse().ok())))
}

/// `a.7z.001`: a file of any type that was simply cut up.
fn cut(name: &str) -> Option<(&str, u32)> {
    let (stem, number) = name.rsplit_once('.')?;
    let is_number = number.len() == 3 && number.bytes().all(|byte| byte.is_ascii_digit());
    Some((stem, number.parse().ok().filter(|number| is_number && *number > 0)?))
}

/// `a.z01`. The last volume is `a.zip`, and only its content tells its number.
fn zip_volume(name: &str) -> Option<(&str, u32)> {
    let (stem, ending) = name.rsplit_once('.')?;
    let number = ending.strip_prefix(['z', 'Z']).filter(|number| number.len() >= 2)?;
    Some((stem, if number.eq_ignore_ascii_case("ip") { u32::MAX } else { number.parse().ok().filter(|it| *it > 0)? }))
}

/// `a.part1.rar`, or the older `a.rar`, `a.r00`.
pub fn rar_volume(name: &str) -> Option<(&str, u32)> {
    static NEW: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)^(.*\.(?i-u:part))([0-9]{1,6})\.(?i-u:rar)$").unwrap());
    static OLD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)^(.*\.)(?i-u:rar|r([0-9]{2}))$").unwrap());
    match split(&NEW, name) {
        Some((stem, number)) => Some((stem, number?)),
        None => split(&OLD, name).map(|(stem, number)| (stem, number.map_or(1, |number| number + 2))),
    }
}

pub struct Set {
    stem: String,
    volumes: BTreeMap<u32, Sibling>,
    /// The subject's number.
    own: u32,
}

impl Set {
    /// Returns None if the subject's name is no volume's, or another file has the same place in the set.
    pub fn of(case: &mut Case, naming: Naming) -> Option<Self> {
        let (stem, own) = naming(case.subject.name).filter(|_| !case.subject.is_excerpt)?;
        let mut volumes = BTreeMap::new();
        for sibling in case.siblings(stem) {
            if let Some((_, number)) = naming(&sibling.name).filter(|(other, _)| other.eq_ignore_ascii_case(stem)) {
                volumes.entry(number).or_insert(sibling);
            }
        }
        (volumes.get(&own)?.path == case.subject.path).then(|| Self { stem: stem.into(), volumes, own })
    }

    /// Returns the volumes from the first to the one before the first that is missing.
    pub fn joinable(&self) -> Vec<&Sibling> {
        (1..=MAX_VOLUMES).map_while(|number| self.volumes.get(&number)).collect()
    }

    /// Returns whether the subject is among the joinable volumes, and adds a gap if it is not.
    pub fn holds_subject(&self, case: &mut Case) -> bool {
        let count = self.joinable().len() as u32;
        if self.own > count && count == MAX_VOLUMES {
            case.over_limit(format!("only the first {MAX_VOLUMES} volumes of a split archive are joined"));
        } else if self.own > count {
            missing(case, count + 1);
        }
        (1..=count).contains(&self.own)
    }

    /// Returns whether it falls to the subject to open the set.
    pub fn is_led_by_subject(&self) -> bool {
        self.volumes.range(1..self.own).all(|(_, volume)| !volume.is_item)
    }
}

pub fn missing(case: &mut Case, number: u32) {
    case.gap(
        GapCode::Corrupt,
        format!("it is one volume of a split archive, whose volume {number} did not come with it; add it with --with"),
    );
}

/// Leaves the subject's content to the volume that opens the set.
pub fn leave_to_set(case: &mut Case) {
    case.retype("volume", Role::Container);
    case.has_searched = true;
}

/// Adds the whole of a file that was cut up, or of a split ZIP archive, as a member of its first volume.
pub fn join(case: &mut Case) -> Result<()> {
    // A volume that is a script or a program by itself could be started as one, so it keeps its type.
    let is_fragment = case.file_type.kind == "data" || ARCHIVES.contains(&case.file_type.kind.as_str());
    let is_joined = match zip_volume(case.subject.name) {
        Some((_, u32::MAX)) if spanned::count(case.subject.bytes).is_none() => false,
        Some(_) => join_zip(case)?,
        None => join_cut(case)?,
    };
    if is_joined && is_fragment {
        leave_to_set(case);
    }
    Ok(())
}

fn join_cut(case: &mut Case) -> Result<bool> {
    let Some(set) = Set::of(case, cut) else { return Ok(false) };
    let (volumes, is_alone) = (set.joinable(), set.volumes.len() == 1);
    if is_alone && !ARCHIVES.contains(&extension(&set.stem).as_str()) || !set.holds_subject(case) || volumes.len() < 2 {
        return Ok(false);
    }
    if set.is_led_by_subject() {
        let files = volumes.iter().map(|volume| File::open(&volume.path)).collect::<Result<Vec<_>, _>>()?;
        let size = files.iter().map(|file| Ok(file.metadata()?.len())).sum::<Result<u64>>()?;
        case.stream(file(file_name(&set.stem), Some(size)), Joined::of(files))?;
    }
    Ok(true)
}

fn join_zip(case: &mut Case) -> Result<bool> {
    let Some(mut set) = Set::of(case, zip_volume) else { return Ok(false) };
    let count = set.volumes.get(&u32::MAX).map(|last| spanned::count_in(&last.path)).transpose()?.flatten();
    let Some((count, last)) = count.zip(set.volumes.remove(&u32::MAX)) else {
        if ["data", "zip"].contains(&case.file_type.kind.as_str()) {
            case.gap(GapCode::Corrupt, "it is one volume of a split archive, whose .zip file did not come with it");
        }
        return Ok(false);
    };
    if set.own != u32::MAX && set.own >= count {
        return Ok(false);
    }
    set.own = set.own.min(count);
    set.volumes.split_off(&count);
    set.volumes.insert(count, last);
    // The directory is in the last volume, so none can be joined unless all can.
    let own = std::mem::replace(&mut set.own, count);
    if !set.holds_subject(case) {
        return Ok(false);
    }
    set.own = own;
    if set.is_led_by_subject() {
        let paths: Vec<_> = set.joinable().into_iter().map(|volume| volume.path.as_path()).collect();
        spanned::join(case, &format!("{}.zip", file_name(&set.stem)), &paths)?;
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_the_set_and_the_number() {
        assert_eq!(["a.7z.012", "a.000", "a.12", "a.+12"].map(cut), [Some(("a.7z", 12)), None, None, None]);
        assert_eq!(["a.Z02", "a.ZIP", "a.z"].map(zip_volume), [Some(("a", 2)), Some(("a", u32::MAX)), None]);
        let names = ["a.Part02.rar", "a.rar", "a.r00", "a.r"];
        assert_eq!(names.map(rar_volume), [Some(("a.Part", 2)), Some(("a.", 1)), Some(("a.", 2)), None]);
    }
}
