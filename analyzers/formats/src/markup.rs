//! Tokenises HTML and XML into tags and text, as leniently as a browser does.

use html5gum::{DefaultEmitter, Token, Tokenizer};

pub enum Piece {
    Start(Tag),
    End(String),
    Text(String),
}

/// A start tag. All names are in lower case, and `name` has no namespace prefix, since an author can choose any.
pub struct Tag {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

impl Tag {
    /// Returns an attribute's value, or "" if it is missing. An unprefixed attribute wins over a prefixed one.
    pub fn get(&self, wanted: &str) -> &str {
        let prefixed = || self.attributes.iter().find(|(name, _)| name.rsplit(':').next() == Some(wanted));
        self.plain(wanted).or_else(|| Some(&prefixed()?.1)).unwrap_or_default()
    }

    pub fn plain(&self, wanted: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }
}

/// Tokenises the markup. With `is_html`, the content of a script or style element is text even if it looks like tags.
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
        // HTML has no CDATA sections, so the tokeniser reports one as a comment.
        Token::Comment(content) => {
            content.strip_prefix(b"[CDATA[").map(|rest| Piece::Text(text(rest.strip_suffix(b"]]").unwrap_or(rest))))
        }
        _ => None,
    })
}
