//! Reads the command line that a Windows shortcut (LNK) starts.

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use crate::binary::Reader;
use crate::case::Case;
use crate::text;

const HEADER_BYTES: usize = 76;
const HAS_ID_LIST: u32 = 1;
const HAS_LINK_INFO: u32 = 2;
/// The flag of the first of five optional strings. The next four bits are those of the others.
const HAS_DESCRIPTION: u32 = 4;
const IS_WIDE: u32 = 0x80;
const ARGUMENTS: usize = 3;
/// Windows reads at most this many characters of the strings before the arguments, whatever length they declare.
const MAX_PATH: usize = 260;
const TARGET_BY_VARIABLES: u32 = 0xa000_0001;

pub fn open(case: &mut Case) -> Result<()> {
    let flags = Reader::at(case.subject.bytes, 20).u32()?;
    let (mut rest, mut targets) = (Reader::at(case.subject.bytes, HEADER_BYTES), Vec::new());
    if flags & HAS_ID_LIST != 0 {
        let size = rest.u16()?;
        targets.push(path_by_ids(Reader(rest.take(size)?)));
    }
    if flags & HAS_LINK_INFO != 0 {
        let info = rest.take({ rest }.u32()?)?;
        targets.extend(path_by_info(info));
    }
    let mut strings: [String; 5] = Default::default();
    for (place, string) in strings.iter_mut().enumerate().filter(|(place, _)| flags & (HAS_DESCRIPTION << place) != 0) {
        let length = usize::from(rest.u16()?).min(if place < ARGUMENTS { MAX_PATH } else { usize::MAX });
        *string = if flags & IS_WIDE != 0 {
            text::from_wide(rest.take_up_to(2 * length))
        } else {
            text::from_code_page(rest.take_up_to(length), None)
        };
    }
    let [_, relative, _, arguments, icon] = strings;
    targets.insert(0, relative);
    while let Ok(size @ 8..) = rest.u32() {
        let mut block = Reader(rest.take_up_to(size - 4));
        if block.u32().is_ok_and(|kind| kind == TARGET_BY_VARIABLES) {
            targets.extend([
                text::from_code_page(Reader(block.take_up_to(MAX_PATH)).terminated(), None),
                text::from_wide(block.0),
            ]);
        }
    }
    // Arguments are padded with spaces, to push them out of the properties dialog.
    let arguments = arguments.split_whitespace().collect::<Vec<_>>().join(" ");
    let command =
        format!("{} {arguments}", targets.iter().rfind(|target| !target.is_empty()).map_or("", String::as_str));
    case.feature(FeatureKind::Command, &command);
    targets.iter().chain([&icon]).for_each(|target| case.link(target, ""));
    case.links_in(&arguments);
    case.trailing_data(rest.0)
}

/// Builds the target's path from the shell item list: a drive, then the short name of each folder and of the file.
fn path_by_ids(mut ids: Reader) -> String {
    let mut parts = Vec::new();
    while let Ok(size @ 3..) = ids.u16() {
        let id = ids.take_up_to(size - 2);
        parts.extend(match id.first().map(|class| (class & 0x70, class & 4)) {
            Some((0x20, _)) => Some(text::from_code_page(Reader::at(id, 1).terminated(), None).replace('\\', "")),
            Some((0x30, 0)) => Some(text::from_code_page(Reader::at(id, 12).terminated(), None)),
            Some((0x30, _)) => Some(text::from_wide(Reader::at(id, 12).0)),
            _ => None,
        });
    }
    parts.join("\\")
}

fn path_by_info(info: &[u8]) -> Result<String> {
    let mut fields = Reader::at(info, 16);
    let (local, share, suffix) = (fields.u32()?, fields.u32()?, fields.u32()?);
    let at = |offset: u32| text::from_code_page(Reader::at(info, offset).terminated(), None);
    let start = match (local, share) {
        (0, 0) => String::new(),
        (0, _) => at(share.saturating_add(Reader::at(info, share.saturating_add(8)).u32()?)) + "\\",
        _ => at(local),
    };
    Ok(start + &at(suffix))
}
