//! Takes the content out of an opaque signature (CMS, RFC 5652), as S/MIME and signed invoices have it, or out of
//! CMS's compressed data (RFC 3274). The signature is not verified.

use anyhow::{Context, Result, ensure};
use flate2::read::ZlibDecoder;

use crate::binary::Reader;
use crate::case::{Case, Member};
use crate::filetype::mail::begins_with_header;
use crate::filetype::signed::{Content, MAX_NESTING, content, header, skip};
use crate::names;

pub fn open(case: &mut Case) -> Result<()> {
    let Content { start, is_compressed } = content(case.subject.bytes).context("it holds no content")?;
    let mut bytes = Vec::new();
    let read = collect(&mut Reader::at(case.subject.bytes, start), &mut bytes, 0);
    let own = names::file_name(case.subject.name);
    let inner = own.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| stem.contains('.'));
    let is_mail = is_compressed || begins_with_header(&bytes);
    let name = inner.unwrap_or(if is_mail { "signed.eml" } else { "signed content" });
    if is_compressed {
        case.stream(Member { name: name.into(), is_excerpt: false, size: None }, ZlibDecoder::new(&bytes[..]))?;
    } else {
        case.member(name, &bytes)?;
    }
    read?;
    let mut rest = Reader(case.subject.bytes);
    skip(&mut rest, 0)?;
    if rest.0.is_empty() { Ok(()) } else { case.trailing_data(rest.0) }
}

/// Collects an octet string, which a sender that streams cuts into many.
fn collect(rest: &mut Reader, octets: &mut Vec<u8>, nesting: usize) -> Result<()> {
    const CONSTRUCTED: u8 = 0x20;
    ensure!(nesting < MAX_NESTING, "its elements are nested more than {MAX_NESTING} deep");
    let (tag, length) = header(rest)?;
    let Some(length) = length else {
        while !rest.0.starts_with(&[0, 0]) {
            collect(rest, octets, nesting + 1)?;
        }
        return rest.skip(2).map(drop);
    };
    // The caller notices if it is cut short.
    let mut value = Reader(rest.take_up_to(length));
    while tag & CONSTRUCTED != 0 && !value.0.is_empty() {
        collect(&mut value, octets, nesting + 1)?;
    }
    octets.extend(value.0);
    Ok(())
}
