//! Decodes what Microsoft's Script Encoder makes: VBE and JSE files, and encoded blocks in markup.

use crate::text::from_base64;

pub const START: &str = "#@~^";
const END: &str = "^#~@";
/// A length or a checksum is four bytes in base64.
const NUMBER_BYTES: usize = 8;
/// What a tab and each code from 32 to 127 stand for, in each of the three alphabets.
const ALPHABETS: [&[u8; 97]; 3] = [
    b"{20!)[83=X:5e9\\VsfNEkbYx^}Jmq<`>S@B'Hru17MR\"TjGd- \x7f.L]~loytC&v%$+(#A4\t*D?w;UiacPgQIOFh|6pnz/_KZ,W",
    b"W.GzVBj/&IA42[vrC89pEhqO\tbD#u<~>^@wJa]\"KoN;LPg*}tT+-,0nkf5%!dMRc?{x)(sY3\x7fmUS|:_eFX1ilZH'\\=$y7`Q 6",
    b"n-uR`q^I\\b})6 |z\x7fkc3+hQfv1dTC<:>~@E,*t'7DyY/o&rj9{?8wgSG4x]0#Z[lHUpi.L!$NP\tVs5aKX;W\"mM%(FJ2A=_OBe",
];
/// Which alphabet each position uses.
const TURNS: &[u8; 64] = b"1201202002021020102011200210200211020201011201021020112001120102";

pub fn begins(text: &str) -> bool {
    text.strip_prefix(START).and_then(|rest| rest.get(..NUMBER_BYTES)).is_some_and(|length| length.ends_with("=="))
}

/// Returns the text with each encoded block decoded, and whether all blocks were intact.
pub fn decode(mut text: &str) -> (String, bool) {
    let (mut plain, mut is_intact) = (String::new(), true);
    while let Some(start) = text.find(START) {
        let is_block = begins(&text[start..]);
        plain += &text[..if is_block { start } else { start + START.len() }];
        text = &text[start + START.len()..];
        if is_block {
            let (block, rest) = text[NUMBER_BYTES..].split_once(END).unwrap_or((&text[NUMBER_BYTES..], ""));
            let (body, checksum) = block.split_at(block.floor_char_boundary(block.len().saturating_sub(NUMBER_BYTES)));
            is_intact &= from_base64(checksum.as_bytes()) == decode_block(body, &mut plain).to_le_bytes();
            text = rest;
        }
    }
    (plain + text, is_intact)
}

/// Returns the checksum. Characters beyond ASCII are not encoded, and are not counted.
fn decode_block(body: &str, plain: &mut String) -> u32 {
    let (mut characters, mut place, mut sum) = (body.chars(), 0, 0_u32);
    while let Some(character) = characters.next() {
        let alphabet = ALPHABETS[usize::from(TURNS[place % TURNS.len()] - b'0')];
        let decoded = match character {
            '@' => match characters.next() {
                Some('#') => '\r',
                Some('&') => '\n',
                Some('!') => '<',
                Some('*') => '>',
                _ => '@',
            },
            '\t' => alphabet[0].into(),
            ' '..='\x7f' => alphabet[character as usize - 31].into(),
            other => other,
        };
        plain.push(decoded);
        if decoded.is_ascii() {
            (place, sum) = (place + 1, sum.wrapping_add(decoded.into()));
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_decoded_and_its_checksum_compared() {
        let block = "#@~^DgAAAA==\\ko$K6,JC\x7fV^GJqAQAAA==^#~@";
        assert_eq!(decode(&format!("a {block} b")), ("a MsgBox \"Hello\" b".into(), true));
        assert!(!decode(&block.replace("K6", "K7")).1);
    }
}
