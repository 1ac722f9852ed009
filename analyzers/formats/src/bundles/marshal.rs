//! Reads the part of Python's `marshal` format in which PyInstaller lists its modules, and the URLs in code.

use anyhow::{Context, Result, bail, ensure};
use memchr::memmem;

use crate::binary::Reader;

const MAX_DEPTH: usize = 8;
/// The value may be referred to later, by its position among such values.
const REMEMBERED: u8 = 0x80;

/// A number or a string. Lists, tuples and dictionaries are flattened.
#[derive(Clone, Copy)]
pub enum Atom<'a> {
    Number(u32),
    Text(&'a [u8]),
}

struct Walk<'a> {
    rest: Reader<'a>,
    atoms: Vec<Atom<'a>>,
    remembered: Vec<Option<Atom<'a>>>,
}

pub fn atoms(bytes: &[u8]) -> Result<Vec<Atom<'_>>> {
    let mut walk = Walk { rest: Reader(bytes), atoms: Vec::new(), remembered: Vec::new() };
    walk.value(0).map(|()| walk.atoms)
}

/// Returns the string constants that are web addresses. A scan for text would take the next byte for a part of each.
pub fn urls(code: &[u8]) -> impl Iterator<Item = &str> {
    memmem::find_iter(code, b"http").filter_map(|at| {
        let length = match code[..at] {
            [.., kind, length] if b"zZ".contains(&(kind & !REMEMBERED)) => length.into(),
            [.., kind, low, high, 0, 0] if b"aAsu".contains(&(kind & !REMEMBERED)) => u16::from_le_bytes([low, high]),
            _ => return None,
        };
        str::from_utf8(Reader::at(code, at).take(length).ok()?).ok().filter(|url| !url.contains(char::is_whitespace))
    })
}

impl Walk<'_> {
    fn value(&mut self, depth: usize) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "its list of modules is nested too deep");
        let (code, rest) = (self.rest.u8()?, &mut self.rest);
        let atom = match code & !REMEMBERED {
            b'i' => Some(Atom::Number(rest.u32()?)),
            b'F' | b'T' => Some(Atom::Number((code == b'T').into())),
            b's' | b't' | b'u' | b'a' | b'A' => Some(Atom::Text(rest.counted()?)),
            b'z' | b'Z' => Some(Atom::Text(rest.u8().and_then(|length| rest.take(length))?)),
            b'r' => Some(self.remembered.get(rest.u32()? as usize).copied().flatten().context("a reference is wrong")?),
            _ => None,
        };
        self.remembered.extend((code & REMEMBERED != 0).then_some(atom));
        self.atoms.extend(atom);
        let count = match code & !REMEMBERED {
            _ if atom.is_some() => 0,
            b'[' | b'(' => self.rest.u32()?,
            b')' => self.rest.u8()?.into(),
            b'{' => {
                while !self.rest.0.starts_with(b"0") {
                    self.value(depth + 1)?;
                }
                self.rest.skip(1).map(|_| 0)?
            }
            _ => bail!("its list of modules is damaged"),
        };
        (0..count).try_for_each(|_| self.value(depth + 1))
    }
}
