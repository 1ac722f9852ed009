//! Decodes pictures, and the QR codes in them.

use std::borrow::Cow;
use std::io::Cursor;
use std::panic::catch_unwind;

use anyhow::Result;
use image::{ImageError, ImageReader, Limits};
use rqrr::PreparedImage;
use vivarium_model::report::{FeatureKind, GapCode};

use super::{finder, picture_end, writing};
use crate::case::Case;

/// The limit on a decoded picture's size. A photograph of 100 megapixels fits.
const MAX_PICTURE_BYTES: u64 = 512 << 20;
/// The smallest code has this many modules on a side.
const MIN_SIDE: usize = 21;
/// Pictures are scaled into this range: the QR decoder needs a few pixels per module, and is slow on large pictures.
const SMALL_SIDE: usize = 400;
const LARGE_SIDE: usize = 2500;
const MARGIN: usize = 16;
const PNG_END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

struct Grey<'a> {
    width: usize,
    height: usize,
    pixels: &'a [u8],
}

pub fn open(case: &mut Case) -> Result<()> {
    let mut bytes = Cow::from(case.subject.bytes);
    // Some writers leave out the last chunk, which holds nothing.
    if case.file_type.kind == "png" && memchr::memmem::rfind(&bytes, PNG_END).is_none() {
        bytes.to_mut().extend(PNG_END);
    }
    match decode(&bytes) {
        Ok((width, pixels)) => {
            let text = look_at(case, width, &pixels);
            case.trailing_data(picture_end::trailer(&case.file_type.kind, case.subject.bytes))?;
            return writing::record(case, &text?);
        }
        Err(ImageError::Limits(_)) => {
            case.gap(GapCode::LimitExceeded, "the picture is too large to be searched for QR codes")
        }
        // Browsers show much of what this decoder refuses, and magic bytes alone may be a payload's disguise.
        Err(error) => case.damaged(error.to_string()),
    }
    case.trailing_data(picture_end::trailer(&case.file_type.kind, case.subject.bytes))
}

/// A TIFF file's structure is checked when it is identified. It has more encodings than the decoder knows.
pub fn open_tiff(case: &mut Case) -> Result<()> {
    let bytes = case.subject.bytes;
    let Ok(Ok((width, pixels))) = catch_unwind(|| decode(bytes)) else { return Ok(()) };
    let text = look_at(case, width, &pixels)?;
    writing::record(case, &text)
}

/// Returns a picture's width, and its rows of grey pixels.
pub fn decode(bytes: &[u8]) -> Result<(usize, Vec<u8>), ImageError> {
    let (mut reader, mut limits) = (ImageReader::new(Cursor::new(bytes)).with_guessed_format()?, Limits::default());
    limits.max_alloc = Some(MAX_PICTURE_BYTES);
    reader.limits(limits);
    let picture = reader.decode()?.into_luma_alpha8();
    // Mail clients show transparent pixels on a white background.
    let on_white = |[grey, alpha]: &[u8; 2]| 255 - (u16::from(255 - grey) * u16::from(*alpha) / 255) as u8;
    Ok((picture.width() as usize, picture.as_chunks().0.iter().map(on_white).collect()))
}

/// Scans a picture for codes. Returns its writing if that is to be read, and otherwise notes the signs of it.
pub fn look_at(case: &mut Case, width: usize, pixels: &[u8]) -> Result<String> {
    if !scan_grey(case, width, pixels) && finder::has_corners(pixels, width) {
        scan_smoothed(case, width, pixels);
    }
    // A document's preview repeats its text, in letters that are too small to be read right.
    let is_preview =
        ["Thumbnails/thumbnail.", "docProps/thumbnail."].iter().any(|it| case.subject.name.starts_with(it));
    if writing::is_large_enough(width, pixels) && !is_preview {
        if case.subject.reads_pictures {
            return writing::read(width, pixels);
        }
        case.pictures.is_unread = true;
        case.pictures.looks_written |= writing::looks_written(width, pixels);
    }
    Ok(String::new())
}

/// Scans rows of grey pixels, and returns whether they show a code.
pub fn scan_grey(case: &mut Case, width: usize, pixels: &[u8]) -> bool {
    Grey { width, height: pixels.len() / width.max(1), pixels }.scan(case)
}

/// Scans smaller copies, in which the seams between rounded or dotted modules are averaged away.
pub fn scan_smoothed(case: &mut Case, width: usize, pixels: &[u8]) -> bool {
    [2, 4, 8].into_iter().filter(|side| width / side >= 2 * MIN_SIDE).any(|side| {
        let squares =
            pixels.chunks_exact(side * width).flat_map(|band| (0..width / side).map(move |x| (band, x * side)));
        let mean = |(band, left): (&[u8], usize)| {
            let square = band.chunks_exact(width).flat_map(|row| &row[left..left + side]);
            (square.map(|pixel| usize::from(*pixel)).sum::<usize>() / (side * side)) as u8
        };
        scan_grey(case, width / side, &squares.map(mean).collect::<Vec<_>>())
    })
}

impl Grey<'_> {
    fn scan(&self, case: &mut Case) -> bool {
        let longer = self.width.max(self.height);
        if self.width.min(self.height) < MIN_SIDE {
            return false;
        }
        let mut is_found = false;
        let is_dark = self.pixels.iter().step_by(7).filter(|pixel| **pixel < 128).count() * 14 > self.pixels.len();
        let scale = if longer < SMALL_SIDE { (SMALL_SIDE / longer + 1, 1) } else { (1, longer.div_ceil(LARGE_SIDE)) };
        // A QR code on a dark background may be inverted.
        for is_inverted in [false, true].into_iter().take(1 + usize::from(is_dark)) {
            // The decoder panics on some patterns that are not QR codes.
            for content in catch_unwind(|| self.codes(scale, is_inverted)).unwrap_or_default() {
                case.feature(FeatureKind::QrCode, &content);
                case.link(&content, "");
                case.links_in(&content);
                is_found = true;
            }
        }
        is_found
    }

    fn codes(&self, (times, over): (usize, usize), is_inverted: bool) -> Vec<String> {
        let (width, height) = (self.width * times / over, self.height * times / over);
        let place = |at: usize, most: usize| at.checked_sub(MARGIN).filter(|at| *at < most).map(|at| at * over / times);
        let columns: Vec<_> = (0..width + 2 * MARGIN).map(|x| place(x, width)).collect();
        let rows: Vec<_> = (0..height + 2 * MARGIN).map(|y| place(y, height)).collect();
        let mut prepared = PreparedImage::prepare_from_greyscale(columns.len(), rows.len(), |x, y| {
            let pixel = columns[x].zip(rows[y]).map(|(x, y)| self.pixels[y * self.width + x]);
            pixel.map_or(255, |pixel| if is_inverted { 255 - pixel } else { pixel })
        });
        let read = |grid: rqrr::Grid<_>| {
            let mut content = Vec::new();
            grid.decode_to(&mut content).ok().map(|_| crate::text::decode(&content, None).into())
        };
        prepared.detect_grids().into_iter().filter_map(read).collect()
    }
}
