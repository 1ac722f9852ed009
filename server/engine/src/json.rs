//! Writes JSON that is safe to display, whatever a sample has put in its strings.

use anyhow::Result;
use vivarium_model::text::is_deceptive;

/// Also escapes deceptive characters, because JSON escapes only the ASCII controls and the text may go to a terminal.
pub fn pretty(value: &impl serde::Serialize) -> Result<String> {
    Ok(harmless(&serde_json::to_string_pretty(value)?))
}

pub fn harmless(json: &str) -> String {
    let mut text = String::new();
    for character in json.chars().chain(['\n']) {
        if character != '\n' && is_deceptive(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}
