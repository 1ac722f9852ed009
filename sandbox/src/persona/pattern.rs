//! Generates random text from patterns such as `CZC{d3}{U4}`. The same secret and purpose always give the same text.

use anyhow::{Context, Result};
use fastrand::Rng;
use ring::digest::{SHA256, digest};

const DIGITS: &str = "0123456789";
const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

pub fn seeded_rng(secret: &[u8], purpose: &str) -> Rng {
    let hash = digest(&SHA256, &[secret, purpose.as_bytes()].concat());
    Rng::with_seed(u64::from_le_bytes(std::array::from_fn(|index| hash.as_ref()[index])))
}

/// Returns the text, and the number of random characters in it.
pub fn draw(pattern: &str, rng: &mut Rng) -> Result<(String, usize)> {
    let mut parts = pattern.split('{');
    let (mut text, mut drawn) = (parts.next().unwrap_or_default().to_owned(), 0);
    for part in parts {
        let read = || {
            let (field, rest) = part.split_once('}')?;
            let (kind, count) = field.split_at_checked(1)?;
            let alphabet = match kind {
                "d" => DIGITS.into(),
                "a" => LOWER.into(),
                "A" => UPPER.into(),
                "x" => [DIGITS, &LOWER[..6]].concat(),
                "X" => [DIGITS, &UPPER[..6]].concat(),
                "U" => [DIGITS, UPPER].concat(),
                "m" => [DIGITS, UPPER, LOWER].concat(),
                _ => return None,
            };
            Some((alphabet, count.parse::<u8>().ok()?, rest))
        };
        let (alphabet, count, rest) =
            read().context("a drawn part is written {KN}: N characters of kind d, a, A, x, X, U or m")?;
        text.extend((0..count).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])));
        text.push_str(rest);
        drawn += usize::from(count);
    }
    Ok((text, drawn))
}
