//! Extracts RAR archives with The Unarchiver (`lsar` and `unar`).

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use vivarium_model::policy::MAX_INPUT_BYTES;

use super::listed::{self, Extractor, KEEP_ALL, Listed};
use super::volumes::{self, Set};
use crate::binary::Reader;
use crate::case::Case;
use crate::tool::{Running, Tool, ToolExit};

const LISTER: Tool = Tool { program: "lsar", package: "unar" };
const EXTRACTOR: Tool = Tool { program: "unar", package: "unar" };
/// The Unarchiver's error code for a wrong or missing password.
const PASSWORD_ERROR: u64 = 15;
/// The tool would prompt for a password if it were given none.
const NO_PASSWORD: &str = "?";
/// The flags in the main header of RAR 3 and 4.
const VOLUME: u8 = 1;
const NEW_NUMBERING: u8 = 0x10;
const LOCKED_NAMES: u8 = 0x80;
/// The main header and the end header each lie within this many bytes of a volume's ends.
const EDGE_BYTES: u64 = 256;

struct Archive {
    path: String,
    members: Vec<Listed>,
}

/// Returns the members, and the code of the error that ended the listing, if any.
fn list(path: &str, password: &str) -> Result<(Vec<Listed>, Option<u64>)> {
    let (output, _) = LISTER.run(["-j", "-nr", "-p", password, path])?;
    let listing: Value = serde_json::from_str(&String::from_utf8_lossy(&output)).unwrap_or_default();
    let member = |(index, entry): (usize, &Value)| {
        let has = |flag: &str| entry[flag] == 1 || entry[flag] == true;
        let crc = ["RARCRC32", "RAR5CRC32"].iter().find_map(|field| entry[field].as_i64());
        // `unar` writes no output for a link.
        (!has("XADIsDirectory") && !has("XADIsLink") && entry["XADLinkDestination"].is_null()).then(|| Listed {
            index,
            key: index.to_string(),
            name: entry["XADFileName"].as_str().unwrap_or("unnamed").into(),
            size: entry["XADFileSize"].as_u64(),
            // RAR 5 mixes the password into the CRC.
            crc: crc.filter(|_| !has("XADIsEncrypted")).map(|crc| crc as u32),
            is_locked: has("XADIsEncrypted"),
            ..Listed::default()
        })
    };
    let entries = listing["lsarContents"].as_array();
    let error = listing["lsarError"].as_u64().or(entries.is_none().then_some(0));
    Ok((entries.into_iter().flatten().enumerate().filter_map(member).collect(), error))
}

impl Extractor for Archive {
    fn start(&self, only: Option<&[&Listed]>, password: &str) -> Result<Running> {
        let members = only.map_or_else(|| self.members.iter().collect(), <[_]>::to_vec);
        let options = ["-q", "-nr", "-o", "-", "-p", password, "-i", &self.path];
        EXTRACTOR.start(options.into_iter().chain(members.iter().map(|member| member.key.as_str())))
    }

    fn is_opened_by(&self, member: &Listed, password: &str) -> Result<bool> {
        self.test(&[member], password)
    }

    /// `unar` checks nothing when it writes to standard output, so the members without a listed CRC are tested.
    fn confirms(&self, _: &ToolExit, written: &[(&Listed, u32)], password: &str) -> Result<bool> {
        let members = written.iter().map(|(member, _)| *member);
        let unchecked: Vec<_> = members.filter(|member| member.crc.is_none() && member.size != Some(0)).collect();
        Ok(unchecked.is_empty() || self.test(&unchecked, password)?)
    }
}

impl Archive {
    fn test(&self, members: &[&Listed], password: &str) -> Result<bool> {
        let keys = members.iter().map(|member| member.key.as_str());
        Ok(LISTER.run(["-t", "-nr", "-p", password, "-i", &self.path].into_iter().chain(keys))?.1.is_good())
    }
}

pub fn open(case: &mut Case) -> Result<()> {
    let set = is_volume(case.subject.bytes).then(|| Set::of(case, volumes::rar_volume)).flatten();
    let Some(set) = set.filter(|set| set.holds_subject(case)) else { return open_volumes(case, &[case.subject.path]) };
    let paths: Vec<_> = set.joinable().into_iter().map(|volume| volume.path.as_path()).collect();
    for path in &paths {
        if !is_volume(&edge(path, false)?) {
            case.damaged("a file that is named as one of its volumes is none");
            return open_volumes(case, &[case.subject.path]);
        }
    }
    if set.is_led_by_subject() {
        return open_volumes(case, &paths);
    }
    volumes::leave_to_set(case);
    Ok(())
}

fn open_volumes(case: &mut Case, paths: &[&Path]) -> Result<()> {
    // The tool finds the volumes by their names, in the style that the first one's header gives.
    let (scratch, flags) = (tempfile::tempdir()?, old_flags(&edge(paths[0], false)?));
    let place = |index: usize| {
        scratch.path().join(match index {
            _ if flags.is_none_or(|flags| flags & NEW_NUMBERING != 0) => format!("v.part{:03}.rar", index + 1),
            0 => "v.rar".into(),
            _ => format!("v.r{:02}", index - 1),
        })
    };
    let path = match paths {
        [only] => only.to_string_lossy().into_owned(),
        _ if paths.iter().map(|path| Ok(path.metadata()?.len())).sum::<Result<u64>>()? > MAX_INPUT_BYTES => {
            case.over_limit("its volumes together are over the size limit of 1 GiB");
            return Ok(());
        }
        _ => {
            // The jail allows no links.
            for (index, path) in paths.iter().enumerate() {
                io::copy(&mut File::open(path)?, &mut File::create(place(index))?)?;
            }
            place(0).to_string_lossy().into_owned()
        }
    };
    let ((mut members, mut error), mut password) = (list(&path, NO_PASSWORD)?, String::from(NO_PASSWORD));
    if members.is_empty() && (error == Some(PASSWORD_ERROR) || flags.is_some_and(|flags| flags & LOCKED_NAMES != 0)) {
        let opens = |password: &str| {
            Ok(Some((list(&path, password)?, password.into())).filter(|((members, _), _)| !members.is_empty()))
        };
        let Some(opened) = case.unlock("the archive", opens)? else { return Ok(()) };
        ((members, error), password) = opened;
    }
    let (archive, last) = (Archive { path, members }, paths.len() - 1);
    if has_next_volume(&edge(paths[last], true)?) {
        volumes::missing(case, paths.len() as u32 + 1);
    }
    listed::extract(case, &archive, &archive.members, password.clone(), KEEP_ALL)?;
    ensure!(error.is_none(), "its headers are damaged or cut short");
    // The other volumes are left to this one, so it must not pass over a volume that follows the archive's end.
    if last > 0 {
        fs::remove_file(place(last))?;
        let (fewer, error) = list(&archive.path, &password)?;
        let is_same = fewer.len() == archive.members.len() && error.is_none();
        let is_whole_without = match archive.members.last() {
            Some(member) if is_same => archive.is_opened_by(member, &password)?,
            _ => is_same,
        };
        ensure!(!is_whole_without, "its volume {} lies beyond its end", paths.len());
    }
    Ok(())
}

fn edge(path: &Path, is_end: bool) -> Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(if is_end { file.metadata()?.len().saturating_sub(EDGE_BYTES) } else { 0 }))?;
    file.take(EDGE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn old_flags(bytes: &[u8]) -> Option<u8> {
    if let [b'R', b'a', b'r', b'!', _, _, 0, _, _, 0x73, flags, ..] = bytes { Some(*flags) } else { None }
}

/// RAR 5 hides this along with the names, and then it is assumed.
fn is_volume(bytes: &[u8]) -> bool {
    const ENCRYPTION_HEADER: u8 = 4;
    let in_version_5 = || {
        let mut header = Reader::at(bytes.strip_prefix(b"Rar!\x1a\x07\x01\0")?, 4);
        // Only the low bits of each variable-length number matter here.
        let mut number = || header.take(header.0.iter().position(|byte| *byte < 0x80)? + 1).ok().map(|all| all[0]);
        let (_size, kind, flags) = (number()?, number()?, number()?);
        if flags & 1 != 0 {
            number()?;
        }
        Some(kind == ENCRYPTION_HEADER || number()? & VOLUME != 0)
    };
    old_flags(bytes).map(|flags| flags & VOLUME != 0).or_else(in_version_5).unwrap_or(false)
}

/// Returns whether the end header, known by its CRC, announces another volume.
fn has_next_volume(tail: &[u8]) -> bool {
    (0..tail.len()).any(|at| match &tail[at..] {
        [a, b, c, d, 3, 5, _, 1, ..] => crc32fast::hash(&tail[at + 4..at + 8]).to_le_bytes() == [*a, *b, *c, *d],
        [a, b, 0x7b, flags, _, size @ 7..=255, 0, ..] if flags & 1 != 0 => tail
            .get(at + 2..at + usize::from(*size))
            .is_some_and(|header| crc32fast::hash(header).to_le_bytes().starts_with(&[*a, *b])),
        _ => false,
    })
}
