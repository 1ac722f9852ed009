//! Reads the paths that containers give their members.

use vivarium_model::text::last_part;

/// The last part of a path, or a placeholder if that is empty.
pub fn file_name(path: &str) -> &str {
    Some(last_part(path)).filter(|name| !name.is_empty()).unwrap_or("unnamed")
}

/// Whether a careless tool would write it outside the folder that it unpacks into.
pub fn escapes(path: &str) -> bool {
    path.split(['/', '\\']).any(|part| part == "..")
        || path.starts_with(['/', '\\'])
        || matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}
