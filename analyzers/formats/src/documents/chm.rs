//! Opens compiled HTML help. Windows shows its pages with the rights of a local program, which no guest's browser does,
//! so their active content is recorded for the help file as well.

use anyhow::Result;
use vivarium_model::report::FeatureKind;

use crate::archives::seven_zip::Archive;
use crate::case::{Case, Member};
use crate::markup::{Piece, pieces};
use crate::{filetype, text};

/// The tables that the help compiler adds for the viewer.
#[rustfmt::skip]
const TABLES: [&str; 24] = [
    "#IDXHDR", "#ITBITS", "#IVB", "#STRINGS", "#SUBSETS", "#SYSTEM", "#TOCIDX", "#TOPICS", "#URLSTR", "#URLTBL",
    "#WINDOWS", "$FIftiMain", "$OBJINST", "$WWAssociativeLinks/BTree", "$WWAssociativeLinks/Data",
    "$WWAssociativeLinks/Map", "$WWAssociativeLinks/Property", "$WWKeywordLinks/BTree", "$WWKeywordLinks/Data",
    "$WWKeywordLinks/Map", "$WWKeywordLinks/Property", "::DataSpace/NameList", "#BSSC", "#GRPINF",
];

pub fn open(case: &mut Case) -> Result<()> {
    Archive { path: case.subject.path, format: Some("chm") }.extract_through(case, screen)
}

fn screen(case: &mut Case, member: Member, content: &[u8]) -> Option<Member> {
    // Paths in a help file begin at its own root.
    let name = member.name.trim_start_matches('/').to_owned();
    let text = text::decode(content, None);
    // The viewer takes any member for a page, whatever its name.
    find_active_content(case, &text);
    if TABLES.contains(&name.as_str()) && filetype::identify(content, "").kind == "data" {
        text.split('\0').for_each(|string| case.links_in(string));
        return None;
    }
    Some(Member { name, ..member })
}

fn find_active_content(case: &mut Case, page: &str) {
    let mut is_shortcut = false;
    let mut items = Vec::new();
    for piece in pieces(page, true) {
        let Piece::Start(tag) = piece else { continue };
        let (name, value) = (tag.get("name").to_ascii_lowercase(), tag.get("value"));
        match tag.name.as_str() {
            "script" => case.feature(FeatureKind::Script, "in a page of the help file"),
            "object" if !tag.get("classid").is_empty() => case.feature(FeatureKind::Control, tag.get("classid")),
            "param" if name == "command" => is_shortcut |= value.to_ascii_lowercase().contains("shortcut"),
            "param" if name == "item1" => items.push(value.to_owned()),
            _ => {}
        }
    }
    // A shortcut's item is a window class, a program and its arguments.
    for (_, command) in items.iter().filter(|_| is_shortcut).filter_map(|item| item.split_once(',')) {
        case.feature(FeatureKind::Command, command.trim().replacen(',', " ", 1));
    }
}
