//! Tells a mail from other text that begins with something like headers.

use super::{FileType, language};

/// Returns whether the first line is a header to a mail server, which allows more characters in a name than any client
/// writes.
pub fn begins_with_header(bytes: &[u8]) -> bool {
    let name = bytes.iter().take_while(|byte| byte.is_ascii_graphic() && **byte != b':').count();
    name > 0 && bytes[name..].iter().find(|byte| !b" \t".contains(byte)) == Some(&b':')
}

/// Returns "mail" or "mbox" if the text begins with headers, at least two of them typical of mail. A mailbox has a
/// `From ` line before them.
pub fn kind(text: &str) -> Option<&'static str> {
    const MAIL_HEADERS: [&str; 8] =
        ["from", "to", "received", "return-path", "message-id", "mime-version", "content-type", "subject"];
    let text = text.trim_start();
    let (kind, skipped) =
        if text.starts_with("From ") && !text.starts_with("From :") { ("mbox", 1) } else { ("mail", 0) };
    let line_end = if text.trim_end().contains('\n') { '\n' } else { '\r' };
    let head: Vec<_> =
        text.split(line_end).skip(skipped).take_while(|line| !line.trim_end_matches('\r').is_empty()).collect();
    let name = |line: &str| line.split_once(':').map(|(name, _)| name.trim_end().to_lowercase()).unwrap_or_default();
    let typical: Vec<_> = head.iter().filter(|line| MAIL_HEADERS.contains(&&*name(line))).collect();
    let is_technical = |line: &&&str| line.contains('@') || name(line).contains('-');
    (is_field(head.first()?.as_bytes()) && typical.len() >= 2 && typical.iter().any(is_technical)).then_some(kind)
}

/// Returns the script type of a file that only poses as a mail. A shell would skip the few header-like lines and run
/// the rest. A mail that has passed through a server has more headers than this allows.
pub fn as_script(text: &str) -> Option<FileType> {
    let (head, body) = text.split_once("\n\n")?;
    let is_bare =
        |line: &str| !line.split(':').next().unwrap_or_default().contains('-') && !line.starts_with("Received");
    (head.lines().all(is_bare) && language::guess(body, "").is_some()).then(|| language::guess(text, "sh"))?
}

/// Whether a line begins a header.
pub fn is_field(line: &[u8]) -> bool {
    let name = memchr::memchr(b':', &line[..line.len().min(100)]).map(|colon| line[..colon].trim_ascii_end());
    name.is_some_and(|name| {
        !name.is_empty() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
    })
}
