//! Extracts archives, compressed streams, disk images and packages.

pub mod appended;
pub mod folder;
pub mod iso;
mod listed;
pub mod rar;
pub mod rpm;
pub mod seven_zip;
pub mod streams;
pub mod volumes;
pub mod zip;

use std::collections::VecDeque;
use std::io::{self, Read};

use crate::case::Member;

/// Linux's limit on a link's target.
const MAX_LINK_BYTES: u64 = 4096;

/// Reads any number of parts, one after another.
struct Joined<R>(VecDeque<R>);

impl<R> Joined<R> {
    fn of(parts: impl IntoIterator<Item = R>) -> Self {
        Self(parts.into_iter().collect())
    }
}

impl<R: Read> Read for Joined<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(part) = self.0.front_mut() {
            match part.read(buffer)? {
                0 if !buffer.is_empty() => self.0.pop_front(),
                count => return Ok(count),
            };
        }
        Ok(0)
    }
}

fn file(name: impl Into<String>, size: Option<u64>) -> Member {
    Member { name: name.into(), is_excerpt: false, size }
}

/// Returns the name that a compressed file has after decompression.
fn inner_name(outer: &str) -> String {
    let outer = crate::names::file_name(outer);
    match outer.rsplit_once('.').map(|(stem, extension)| (stem, extension.to_lowercase())) {
        Some((stem, extension)) if ["tgz", "tbz", "tbz2", "txz", "tzst", "taz"].contains(&&*extension) => {
            format!("{stem}.tar")
        }
        Some((stem, extension)) if extension == "svgz" => format!("{stem}.svg"),
        Some((stem, extension))
            if ["gz", "gzip", "bz2", "xz", "zst", "z", "lzma"].contains(&&*extension) && !stem.is_empty() =>
        {
            stem.into()
        }
        _ => outer.into(),
    }
}

/// Returns the extension in lower case, cut to the three characters that an 8.3 name keeps.
fn extension(path: &str) -> String {
    let name = crate::names::file_name(path).trim_start_matches('.');
    name.rsplit_once('.').unwrap_or_default().1.chars().take(3).collect::<String>().to_lowercase()
}

/// Returns whether a symbolic link's content is a plain path. A tool that lacks links writes the content as a file, so
/// anything else must be treated as one.
fn is_only_a_path(content: &[u8]) -> bool {
    !content.iter().any(|byte| byte.is_ascii_whitespace() || b"\0$`;|&<>(".contains(byte))
}
