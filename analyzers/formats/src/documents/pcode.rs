//! Compares a VBA module's compiled code with its source. Office runs the compiled code if its own version made it, so
//! an author can leave a harmless source for scanners to read.
//!
//! The compiled code has a list of instructions for each line of the source. The two agree if each line's names,
//! strings and whole numbers are in that line of the source.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use memchr::memmem;

use crate::binary::Reader;
use crate::text;

/// Precedes the table of lines in a module's compiled code.
const LINE_TABLE: &[u8] = b"\xfe\xca\x01\x00";
/// `Option Explicit` and its like compile to this many bytes at most. No statement that acts is as short.
const MAX_OPTION_BYTES: usize = 2;
/// Precedes the table of names in a project's `_VBA_PROJECT` stream.
const NAME_TABLE: &[u8] = b"\x80\0\0\0\0\0";
/// The first version of VBA 6, which Office 2000 has.
const VBA_6: u16 = 0x6b;
/// The ids below this are the language's own words, and so is the last.
const FIRST_NAME: u16 = 0x100;
const ME: u16 = 0x7fff;

/// What all modules of a project share.
pub struct Project {
    names: HashMap<u16, String>,
    code_page: Option<u16>,
    /// The instructions that later versions added. Each is missing from this version's numbers.
    lacks: &'static [u16],
    version: u16,
    is_64_bit: bool,
}

pub enum Comparison {
    Agrees,
    /// Holds the names and strings of the compiled code, line by line.
    Differs(String),
    Unreadable,
}

/// What a line names and spells out. A source's names are in lower case.
#[derive(Default)]
struct Line {
    words: Vec<String>,
    strings: Vec<String>,
    numbers: Vec<u32>,
    is_statement: bool,
}

impl Project {
    pub fn read(stream: &[u8], code_page: Option<u16>, is_64_bit: bool) -> Result<Self> {
        let version = Reader::at(stream, 2).u16()?;
        let mut tables = memmem::find_iter(stream, NAME_TABLE).map(|at| Reader::at(stream, at + NAME_TABLE.len()));
        let names = tables.find_map(|table| names(table, code_page).ok()).context("it has no table of names")?;
        let lacks: &[u16] = match version {
            _ if is_64_bit => &[],
            VBA_6.. => &[174, 177, 181],
            _ => &[69, 73, 74, 116, 117, 118, 119, 159, 174, 177, 181],
        };
        Ok(Self { names, code_page, lacks, version, is_64_bit })
    }

    fn line(&self, code: &[u8], declarations: &[u8]) -> Result<Line> {
        let (mut rest, mut line) = (Reader(code), Line::default());
        while !rest.0.is_empty() {
            let word = rest.u16()?;
            let (number, flags) =
                (self.lacks.iter().fold(word & 0x3ff, |it, lacking| it + u16::from(it >= *lacking)), word >> 10);
            line.is_statement |= ![166, 208, 209, 227, 231].contains(&number);
            let mut name = None;
            match number {
                // `On Error` and `Resume` name a label only in their plain forms.
                204 | 232 if flags != 0 => _ = rest.u16()?,
                31..=34
                | 39..=41
                | 46..=48
                | 53
                | 54
                | 57
                | 58
                | 61
                | 62
                | 73
                | 74
                | 153
                | 154
                | 163
                | 168
                | 204
                | 212
                | 232
                | 251
                | 261 => name = Some(rest.u16()?),
                36..=38 | 43..=45 | 50..=52 | 55 | 56 | 59 | 60 | 63..=68 | 117..=119 => {
                    name = Some(rest.u32()? as u16)
                }
                194..=197 | 228 | 229 => name = Some(rest.u64()? as u16),
                // A procedure's name is in the table of declarations.
                116 | 150 | 151 => name = Reader::at(declarations, u64::from(rest.u32()?) + 2).u16().ok(),
                172 | 175 | 179 => line.numbers.push(rest.u16()?.into()),
                173 | 176 | 180 => line.numbers.push(rest.u32()?),
                35 | 42 | 49 | 70 | 85 | 86 | 102 | 114 | 138 | 145 | 148 | 157 | 158 | 165 | 201 | 207 | 225 | 235
                | 238 => _ = rest.skip(2)?,
                92 | 182 | 241 | 243 => _ = rest.skip(4)?,
                90 => _ = rest.skip(if self.is_64_bit { 8 } else { 4 })?,
                245 => _ = rest.skip(if flags & 0x10 == 0 { 4 } else { 6 })?,
                159 | 169 | 170 | 174 | 177 | 181 | 183 => _ = rest.skip(8)?,
                166 | 185 | 205 | 206 | 227 | 230 | 231 => {
                    let length = rest.skip(if number == 227 { 2 } else { 0 })?.u16()?;
                    let content = rest.take(length)?;
                    rest.take_up_to(length % 2);
                    line.strings.extend((number == 185).then(|| text::from_code_page(content, self.code_page)));
                }
                263.. => bail!("an unknown instruction"),
                _ => {}
            }
            if let Some(id) = name.map(|name| name >> 1).filter(|id| (FIRST_NAME..ME).contains(id)) {
                line.words.push(self.names.get(&id).context("an unknown name")?.clone());
            }
        }
        Ok(line)
    }

    fn lines(&self, compiled: &[u8]) -> Result<Vec<Line>> {
        let mut tables = memmem::find_iter(compiled, LINE_TABLE);
        let (declarations, at) = if self.version >= VBA_6 {
            let start = u64::from(Reader::at(compiled, 0x11).u32()?) + if self.is_64_bit { 12 } else { 10 };
            (Reader::at(compiled, start).counted()?, Reader::at(compiled, 0x19).u32()? as usize + 0x3c)
        } else {
            // Office 97's header is not read, so the table must be the only one.
            (&[][..], tables.next().filter(|_| tables.next().is_none()).context("it has no table of lines")?)
        };
        line_table(compiled, at)?.into_iter().map(|code| self.line(code, declarations)).collect()
    }
}

/// The table gives the last id, the number of entries and the id before the first. A word of the language has its own.
fn names(mut rest: Reader, code_page: Option<u16>) -> Result<HashMap<u16, String>> {
    let (last, count, mut id) = (rest.u16()?, rest.u16()?, rest.u16()?);
    ensure!((FIRST_NAME - 1..last).contains(&id) && last - id <= count);
    let mut names = HashMap::new();
    rest.skip(4)?;
    for _ in 0..count {
        let is_keyword = rest.0.starts_with(&[0, 0]);
        let (length, flags) = (rest.skip(if is_keyword { 4 } else { 0 })?.u8()?, rest.u8()?);
        let name = rest.skip(if flags & 0x80 == 0 { 0 } else { 6 })?.take(length)?;
        if !is_keyword {
            rest.skip(4)?;
            id = id.checked_add(1).context("it has too many names")?;
            names.insert(id, text::from_code_page(name, code_page));
        }
    }
    ensure!(id == last);
    Ok(names)
}

fn line_table(compiled: &[u8], at: usize) -> Result<Vec<&[u8]>> {
    let mut rest = Reader::at(compiled, at);
    ensure!(rest.take(LINE_TABLE.len())? == LINE_TABLE);
    let count = usize::from(rest.u16()?);
    let (entries, code, mut room) = (rest.take(12 * count)?, Reader::at(rest.0, 10).0, compiled.len());
    let line = |entry| {
        let mut fields = Reader::at(entry, 4);
        let length = fields.u16()?;
        room = room.checked_sub(length.into()).context("its lines overlap")?;
        Reader::at(code, fields.skip(2)?.u32()?).take(length)
    };
    entries.chunks_exact(12).map(line).collect()
}

/// Returns whether a module's compiled code may do anything.
fn has_statements(compiled: &[u8]) -> bool {
    let is_empty = |at: usize| -> Result<bool> {
        let mut table = Reader::at(compiled, at + LINE_TABLE.len());
        let count = usize::from(table.u16()?);
        let length = |line: &[u8]| usize::from(u16::from_le_bytes([line[4], line[5]]));
        Ok(table.take(12 * count)?.chunks_exact(12).all(|line| length(line) <= MAX_OPTION_BYTES))
    };
    let mut tables = memmem::find_iter(compiled, LINE_TABLE).peekable();
    match tables.peek() {
        Some(_) => !tables.all(|at| is_empty(at).unwrap_or(false)),
        None => compiled.iter().any(|byte| *byte != 0),
    }
}

pub fn compare(project: Option<&Project>, compiled: &[u8], source: &str) -> Comparison {
    if !has_statements(compiled) {
        return Comparison::Agrees;
    }
    let joined = source.replace("\r\n", "\n").replace(" _\n", " ");
    let written: Vec<_> = joined.lines().filter(|line| !line.starts_with("Attribute ")).map(Line::of_source).collect();
    let written: Vec<_> = written.iter().filter(|line| line.is_statement).collect();
    let Some(Ok(lines)) = project.map(|project| project.lines(compiled)) else { return Comparison::Unreadable };
    let lines: Vec<_> = lines.iter().filter(|line| line.is_statement).collect();
    if lines.len() == written.len()
        && lines.iter().zip(&written).all(|(line, written)| Vocabulary::of(&[written]).covers(line))
    {
        return Comparison::Agrees;
    }
    // Lines that only fail to pair up may be a layout that is misread here, and are no ground for a finding.
    let whole = Vocabulary::of(&written);
    if lines.iter().all(|line| whole.covers(line)) {
        return Comparison::Unreadable;
    }
    let listed = |line: &&Line| {
        let strings = line.strings.iter().map(|string| format!("\"{}\"", string.replace('"', "\"\"")));
        let parts = line.words.iter().rev().cloned().chain(strings).chain(line.numbers.iter().map(u32::to_string));
        parts.collect::<Vec<_>>().join(" ") + "\n"
    };
    Comparison::Differs(lines.iter().map(listed).filter(|line| line.len() > 1).collect())
}

impl Line {
    fn of_source(text: &str) -> Self {
        let (mut line, mut rest) = (Self::default(), text.trim());
        line.is_statement = !rest.is_empty() && !rest.starts_with('\'');
        while let Some(first) = rest.chars().next().filter(|first| *first != '\'') {
            let is_word = |sign: char| sign.is_alphanumeric() || sign == '_' || !sign.is_ascii();
            let mut end = rest.find(|sign| !is_word(sign)).unwrap_or(rest.len()).max(first.len_utf8());
            if first == '"' || first == '[' {
                let close = if first == '"' { '"' } else { ']' };
                // Two quotes stand for one.
                end = 0;
                while rest[end..].starts_with(first) {
                    end = rest[end + 1..].find(close).map_or(rest.len(), |length| end + length + 2);
                }
                let inner = rest[1..end].strip_suffix(close).unwrap_or(&rest[1..end]);
                if first == '"' {
                    line.strings.push(inner.replace("\"\"", "\""))
                } else {
                    line.words.push(inner.to_lowercase())
                }
            } else if is_word(first) {
                let word = rest[..end].to_lowercase();
                let in_base = |letter, base| u32::from_str_radix(word.strip_prefix(letter)?, base).ok();
                line.numbers.extend(word.parse().ok().or_else(|| in_base('h', 16)).or_else(|| in_base('o', 8)));
                line.words.push(word);
            }
            rest = &rest[end..];
        }
        line.is_statement &= line.words.first().is_none_or(|word| word != "rem" && word != "option");
        line
    }
}

/// All that some lines of a source name and spell out.
#[derive(Default)]
struct Vocabulary<'a> {
    words: HashSet<&'a String>,
    strings: HashSet<&'a String>,
    numbers: HashSet<u32>,
}

impl<'a> Vocabulary<'a> {
    fn of(lines: &[&'a Line]) -> Self {
        let mut all = Self::default();
        for line in lines {
            all.words.extend(&line.words);
            all.strings.extend(&line.strings);
            all.numbers.extend(&line.numbers);
        }
        all
    }

    fn covers(&self, compiled: &Line) -> bool {
        compiled.words.iter().all(|word| self.words.contains(&word.to_lowercase()))
            && compiled.strings.iter().all(|string| self.strings.contains(string))
            && compiled.numbers.iter().all(|number| self.numbers.contains(number))
    }
}
