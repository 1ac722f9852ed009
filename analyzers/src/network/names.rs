//! Tests whether a domain name looks machine-generated, from how common its letter pairs are.

/// For each letter from a to z, the letters that commonly follow it in English words and in names.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwyz",
    "aeilorsuy",
    "acehiklorstuy",
    "adeginorsuy",
    "abcdefgilmnoprstvwxy",
    "aefilortu",
    "aeghilnorsu",
    "aeiortu",
    "abcdefgklmnoprstvxz",
    "aeou",
    "aeilsy",
    "adefiklmopstuy",
    "abeimopsuy",
    "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvwxy",
    "aehiloprstu",
    "u",
    "acdegiklmnoprstuvy",
    "acehiklmnopstuwy",
    "acehilorstuwy",
    "abcdegilmnprst",
    "aeio",
    "aehinos",
    "ceipt",
    "aeimnopst",
    "aeio",
];
const MIN_RANDOM_CHARACTERS: usize = 7;
/// About six in ten pairs of random letters are uncommon, against hardly one in ten in a word.
const UNCOMMON_SHARE: f64 = 0.4;

pub fn looks_random(label: &str) -> bool {
    let is_uncommon = |pair: &&[u8]| match **pair {
        [first @ b'a'..=b'z', second @ b'a'..=b'z'] => {
            !FOLLOWERS[usize::from(first - b'a')].contains(char::from(second))
        }
        [first, second] => {
            first.is_ascii_alphanumeric()
                && second.is_ascii_alphanumeric()
                && first.is_ascii_digit() != second.is_ascii_digit()
        }
        _ => false,
    };
    let is_long_hex = label.len() >= 12 && label.bytes().all(|byte| byte.is_ascii_hexdigit());
    let uncommon = label.as_bytes().windows(2).filter(is_uncommon).count();
    label.len() >= MIN_RANDOM_CHARACTERS
        && !label.starts_with("xn--")
        && (is_long_hex || uncommon as f64 >= UNCOMMON_SHARE * (label.len() - 1) as f64)
}

/// Splits a name into its subdomain part and its registered domain.
pub fn split(name: &str) -> Option<(&str, &str)> {
    let domain = psl::domain_str(name)?;
    Some((name.strip_suffix(domain)?.trim_end_matches('.'), domain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_not_random_and_generated_labels_are() {
        for label in
            ["stackoverflow", "githubusercontent", "cloudflare", "wikipedia", "office365", "deutschebahn", "my-shop24"]
        {
            assert!(!looks_random(label), "{label}");
        }
        for label in ["xkqjzvbwpt", "qhgdwuxfmr", "a8f3k2m9x1", "6c6f67696e3a70"] {
            assert!(looks_random(label), "{label}");
        }
    }
}
