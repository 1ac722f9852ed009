//! Extracts the install scripts and the payload of an RPM package.

use anyhow::{Result, ensure};
use vivarium_model::report::FeatureKind;

use crate::binary::Reader;
use crate::case::Case;
use crate::filetype::identify;

const LEAD_BYTES: usize = 96;
/// The header tags of the scripts that run when the package is installed, removed or verified.
const SCRIPTS: [(u32, &str); 10] = [
    (1023, "prein"),
    (1024, "postin"),
    (1025, "preun"),
    (1026, "postun"),
    (1065, "trigger"),
    (1079, "verify"),
    (1151, "pretrans"),
    (1152, "posttrans"),
    (5066, "filetrigger"),
    (5076, "transfiletrigger"),
];

/// Reads one header. Returns its index and the data that the index points into.
fn header<'a>(rest: &mut Reader<'a>) -> Result<(&'a [u8], &'a [u8])> {
    ensure!(rest.take(8)?.starts_with(b"\x8e\xad\xe8"), "a header is missing");
    let (count, size) = (rest.u32_be()?, rest.u32_be()?);
    Ok((rest.take(u64::from(count) * 16)?, rest.take(size)?))
}

pub fn open(case: &mut Case) -> Result<()> {
    let mut rest = Reader::at(case.subject.bytes, LEAD_BYTES);
    let (_, signatures) = header(&mut rest)?;
    rest.skip(signatures.len().next_multiple_of(8) - signatures.len())?;
    let (index, values) = header(&mut rest)?;
    for (tag, name) in SCRIPTS {
        if let Some(entry) = index.chunks(16).find(|entry| entry.starts_with(&tag.to_be_bytes())) {
            let script = Reader::at(values, Reader::at(entry, 8).u32_be()?).terminated();
            case.feature(FeatureKind::Script, format!("{name}: {}", String::from_utf8_lossy(script)));
            case.excerpt(&format!("{name}.sh"), script)?;
        }
    }
    match identify(rest.0, "").kind.as_str() {
        "cpio" => case.member("payload.cpio", rest.0),
        kind @ ("gz" | "xz" | "zst" | "bz2") => case.member(&format!("payload.cpio.{kind}"), rest.0),
        _ => anyhow::bail!("its payload is missing, or packed in an unknown way"),
    }
}
