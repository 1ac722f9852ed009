//! Splits the output of an external extractor into members. The tool lists the members and then writes them all to
//! standard output, so no name from an archive is ever used as a path.

use std::io::Read;

use anyhow::Result;
use vivarium_model::report::GapCode;

use super::{MAX_LINK_BYTES, file, is_only_a_path};
use crate::case::Case;
use crate::tool::Running;

#[derive(Clone, Default)]
pub struct Listed {
    /// The member's position in the archive's listing.
    pub index: usize,
    pub name: String,
    pub size: u64,
    pub is_locked: bool,
    pub is_link: bool,
}

pub fn split(case: &mut Case, members: &[Listed], mut output: Running) -> Result<()> {
    let mut is_short = false;
    for Listed { name, size, is_link, .. } in members {
        let mut content = (&mut output).take(*size);
        let mut start = Vec::new();
        (&mut content).take(MAX_LINK_BYTES).read_to_end(&mut start)?;
        if start.is_empty() && *size > 0 {
            is_short = true;
            break;
        }
        if *is_link && content.limit() == 0 && is_only_a_path(&start) {
            case.excerpt(name, &start)?;
        } else if !case.stream(file(name, Some(*size)), start.chain(&mut content))? {
            // This member is over a limit, and the next one cannot be reached without reading the rest of it.
            return Ok(());
        }
        is_short |= content.limit() > 0;
    }
    let is_long = output.read(&mut [0])? > 0;
    let ending = output.finish()?;
    let stderr = ending.stderr.to_lowercase();
    if stderr.contains("unsupported method") || stderr.contains("not fully supported") {
        case.gap(GapCode::Unsupported, "it is packed with a method that cannot be read here");
    } else if !ending.is_good() && members.iter().any(|member| member.is_locked) {
        case.gap(GapCode::Encrypted, "some of it is damaged, or has another password");
    } else if is_short || is_long || !ending.is_good() {
        case.damaged("it is damaged, cut short, or one volume of several");
    }
    Ok(())
}
