//! Draws the name of the guests' user, which differs between installations so that no sample can look for it.

use super::pattern::seeded_rng;

const FIRST_NAMES: &str = "amelia andre bianca carlos chloe daniel elena erik fatima felix grace hannah henrik ines ivan \
    jonas julia karim laura leon lucas marco maya nadia nina oliver omar paula priya rafael rosa sofia stefan tessa \
    tomas vera victor yusuf zoe";
const SURNAMES: &str = "adler becker brandt carter costa dalton evans fischer flores garcia hansen hughes jensen keller \
    kowal larsen lindgren marino meyer moreau novak olsen ortiz patel porter reyes romano santos silva sutton tanaka \
    turner vargas wagner walsh weber young";

pub fn draw(secret: &[u8]) -> String {
    let mut rng = seeded_rng(secret, "user name");
    let [first, last] =
        [FIRST_NAMES, SURNAMES].map(|names| rng.choice(names.split(' ').collect::<Vec<_>>()).unwrap_or_default());
    match rng.u8(..3) {
        0 => format!("{}{last}", &first[..1]),
        1 => format!("{first}{}", &last[..1]),
        _ => format!("{first}{last}"),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn an_installation_keeps_a_name_that_few_others_have() {
        let names: HashSet<_> = (0..100_u8).map(|secret| draw(&[secret])).collect();
        assert!(names.len() > 90 && names.contains(&draw(&[7])));
        assert!(names.iter().all(|name| name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_lowercase())));
    }
}
