//! HTML and XML as a run of tags and texts, read as forgivingly as a browser reads them.

use html5gum::{DefaultEmitter, Token, Tokenizer};

pub enum Piece {
    Start(Tag),
    End(String),
    Text(String),
}

/// Names are in lower case. Its own is without its namespace's prefix, which an author can choose freely.
pub struct Tag {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

impl Tag {
    /// Without a prefix, or else with any. Empty if it has none.
    pub fn get(&self, wanted: &str) -> &str {
        let prefixed = || self.attributes.iter().find(|(name, _)| name.rsplit(':').next() == Some(wanted));
        self.plain(wanted).or_else(|| Some(&prefixed()?.1)).unwrap_or_default()
    }

    pub fn plain(&self, wanted: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }
}

/// In HTML, the content of a script or a style is text whatever it looks like.
pub fn pieces(markup: &str, is_html: bool) -> impl Iterator<Item = Piece> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let local = move |name: &[u8]| text(name.rsplit(|byte| *byte == b':').next().unwrap_or(name));
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(is_html);
    Tokenizer::new_with_emitter(markup, emitter).flatten().filter_map(move |token| match token {
        Token::StartTag(tag) => {
            let attributes = tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect();
            Some(Piece::Start(Tag { name: local(&tag.name), attributes }))
        }
        Token::EndTag(tag) => Some(Piece::End(local(&tag.name))),
        Token::String(content) => Some(Piece::Text(text(&content))),
        // HTML has no such sections, and takes their start for a comment.
        Token::Comment(content) => {
            content.strip_prefix(b"[CDATA[").map(|rest| Piece::Text(text(rest.strip_suffix(b"]]").unwrap_or(rest))))
        }
        _ => None,
    })
}
