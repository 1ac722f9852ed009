//! Finds and decodes QR codes in pictures and in rendered PDF pages.

use std::io::Cursor;
use std::panic::catch_unwind;

use anyhow::Result;
use image::{ImageError, ImageReader, Limits};
use rqrr::PreparedImage;
use vivarium_model::report::{FeatureKind, GapCode};

use crate::binary::Reader;
use crate::case::Case;

/// The limit on a decoded picture's size. A photograph of 100 megapixels fits.
const MAX_PICTURE_BYTES: u64 = 512 << 20;
/// The smallest code has this many modules on a side.
const MIN_SIDE: usize = 21;
/// Pictures are scaled into this range: the QR decoder needs a few pixels per module, and is slow on large pictures.
const SMALL_SIDE: usize = 400;
const LARGE_SIDE: usize = 2500;
const MARGIN: usize = 16;

struct Grey<'a> {
    width: usize,
    height: usize,
    pixels: &'a [u8],
}

pub fn open(case: &mut Case) -> Result<()> {
    let (mut reader, mut limits) =
        (ImageReader::new(Cursor::new(case.subject.bytes)).with_guessed_format()?, Limits::default());
    limits.max_alloc = Some(MAX_PICTURE_BYTES);
    reader.limits(limits);
    match reader.decode() {
        Ok(picture) => {
            let picture = picture.into_luma_alpha8();
            // Mail clients show transparent pixels on a white background.
            let on_white = |[grey, alpha]: &[u8; 2]| 255 - (u16::from(255 - grey) * u16::from(*alpha) / 255) as u8;
            let pixels: Vec<_> = picture.as_chunks().0.iter().map(on_white).collect();
            Grey { width: picture.width() as usize, height: picture.height() as usize, pixels: &pixels }.scan(case);
        }
        Err(ImageError::Limits(_)) => {
            case.gap(GapCode::LimitExceeded, "the picture is too large to be searched for QR codes")
        }
        // A picture that cannot be decoded cannot show a QR code to its reader either.
        Err(_) => {}
    }
    Ok(())
}

/// Scans a sequence of pages in the binary PGM format.
pub fn scan_pages(case: &mut Case, mut rest: &[u8]) {
    let mut next = || {
        let [_, size, _, pixels] = rest.splitn(4, |byte| *byte == b'\n').collect::<Vec<_>>()[..] else { return None };
        let (width, height) = str::from_utf8(size).ok()?.split_once(' ')?;
        let (width, height, mut pixels): (usize, usize, _) =
            (width.parse().ok()?, height.parse().ok()?, Reader(pixels));
        let page = Grey { width, height, pixels: pixels.take(width.checked_mul(height)?).ok()? };
        rest = pixels.0;
        Some(page)
    };
    while let Some(page) = next() {
        page.scan(case);
    }
}

impl Grey<'_> {
    fn scan(&self, case: &mut Case) {
        let longer = self.width.max(self.height);
        if self.width.min(self.height) < MIN_SIDE {
            return;
        }
        let is_dark = self.pixels.iter().step_by(7).filter(|pixel| **pixel < 128).count() * 14 > self.pixels.len();
        let scale = if longer < SMALL_SIDE { (SMALL_SIDE / longer + 1, 1) } else { (1, longer.div_ceil(LARGE_SIDE)) };
        // A QR code on a dark background may be inverted.
        for is_inverted in [false, true].into_iter().take(1 + usize::from(is_dark)) {
            // The decoder panics on some patterns that are not QR codes.
            for content in catch_unwind(|| self.codes(scale, is_inverted)).unwrap_or_default() {
                case.feature(FeatureKind::QrCode, &content);
                case.link(&content, "");
                case.links_in(&content);
            }
        }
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
