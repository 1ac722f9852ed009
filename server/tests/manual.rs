//! Keeps the generated parts of the manual in step with the code.

use std::{env, fs};

/// Asserts that the page has this text after `<!-- generated: NAME -->`. With `UPDATE_MANUAL=1`, writes it there.
pub fn assert_generated(page: &str, name: &str, text: &str) {
    let path = format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let (old, start, end) =
        (fs::read_to_string(&path).unwrap(), format!("<!-- generated: {name} -->\n"), "<!-- end -->");
    let (before, rest) = old.split_once(&start).unwrap();
    let (found, after) = rest.split_once(end).unwrap();
    if env::var_os("UPDATE_MANUAL").is_some() {
        fs::write(path, [before, &start, text, end, after].concat()).unwrap();
    } else {
        assert_eq!(found, text, "docs/{page} is out of date; run: UPDATE_MANUAL=1 scripts/test manual");
    }
}
