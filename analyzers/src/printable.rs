//! Finds strings of printable ASCII characters, encoded as single bytes or as UTF-16.

const MIN_CHARACTERS: usize = 5;

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub start: usize,
    pub bytes: &'a [u8],
    pub is_wide: bool,
}

impl<'a> Run<'a> {
    pub fn characters(self) -> impl Iterator<Item = u8> + 'a {
        self.bytes.iter().copied().step_by(1 + usize::from(self.is_wide))
    }

    pub fn text(self, most: usize) -> String {
        self.characters().take(most).map(char::from).collect()
    }
}

pub fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\t')
}

/// Returns the printable runs in the order in which they occur.
pub fn runs(bytes: &[u8]) -> impl Iterator<Item = Run<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(|byte| is_printable(*byte))?;
            let rest = &bytes[start..];
            let is_wide = rest.get(1) == Some(&0);
            let (count, width) = match is_wide {
                true => (rest.chunks_exact(2).take_while(|pair| is_printable(pair[0]) && pair[1] == 0).count(), 2),
                false => (rest.iter().take_while(|byte| is_printable(**byte)).count(), 1),
            };
            if count >= MIN_CHARACTERS {
                at = start + width * count;
                return Some(Run { start, bytes: &rest[..width * count], is_wide });
            }
            // The last of a few narrow characters may be the first of a wide run.
            at = start + (count - 1).max(1);
        }
    })
}

/// Returns all the UTF-16 runs as ASCII, one per line. It is faster than [`runs`], because it skips single-byte runs.
pub fn wide_text(bytes: &[u8]) -> Vec<u8> {
    static WIDE: std::sync::LazyLock<regex::bytes::Regex> =
        std::sync::LazyLock::new(|| regex::bytes::Regex::new(r"(?-u)(?:[ -~\t]\x00){5,}").expect("it is valid"));
    WIDE.find_iter(bytes).flat_map(|run| run.as_bytes().iter().step_by(2).chain(b"\n")).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_and_wide_runs_are_found_with_their_places() {
        let bytes = b"\xffab\0\0hello\x01xw\0i\0d\0e\0r\0\xfftiny";
        assert_eq!(
            runs(bytes).map(|run| (run.start, run.text(9))).collect::<Vec<_>>(),
            [(5, "hello".into()), (12, "wider".into())]
        );
        assert_eq!(wide_text(bytes), b"wider\n");
    }
}
