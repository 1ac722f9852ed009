//! Detects outgoing SMTP by its commands, on any port.

/// The commands are in upper case, and one space stands for any whitespace or line end. The list goes beyond the
/// greetings because some servers accept mail, or start TLS, without one.
const COMMANDS: [&[u8]; 6] = [b"EHLO ", b"HELO ", b"LHLO ", b"STARTTLS ", b"MAIL FROM:", b"MAIL FROM :"];
/// This is longer than the longest command.
const KEPT_BYTES: usize = 16;

/// Checks the start of every line that a client sends. A mail server carries on after lines that it does not
/// understand, so a connection's first bytes cannot prove that it is not mail.
#[derive(Default)]
pub struct MailCheck {
    /// The start of the current line, normalised like [`COMMANDS`].
    line_start: Vec<u8>,
}

impl MailCheck {
    /// Returns whether these bytes, following all earlier ones, complete an SMTP command.
    pub fn finds_mail(&mut self, bytes: &[u8]) -> bool {
        bytes.iter().any(|byte| self.completes_command(*byte))
    }

    fn completes_command(&mut self, byte: u8) -> bool {
        let spelt = if byte.is_ascii_whitespace() { b' ' } else { byte.to_ascii_uppercase() };
        let is_padding = spelt == b' ' && self.line_start.last().is_none_or(|last| *last == b' ');
        if !is_padding && self.line_start.len() < KEPT_BYTES {
            self.line_start.push(spelt);
        }
        let is_command = COMMANDS.contains(&self.line_start.as_slice());
        if byte == b'\n' {
            self.line_start.clear();
        }
        is_command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_mail(text: &str, packet_bytes: usize) -> bool {
        let mut check = MailCheck::default();
        text.as_bytes().chunks(packet_bytes).any(|packet| check.finds_mail(packet))
    }

    #[test]
    fn a_command_is_found_after_any_opening_and_however_it_is_split() {
        for opening in ["", "\r\n", "NOOP\r\n", "GET / HTTP/1.1\n", &" ".repeat(100), &"RSET\r\n".repeat(5000)] {
            for command in ["EHLO bot\r\n", "helo\n", "LHLO\tbot\n", "mail  from: <a@a.test>\r\n", "STARTTLS\r\n"] {
                for packet_bytes in [1, 3, 16_384] {
                    assert!(is_mail(&format!("{opening}{command}"), packet_bytes), "{command:?} by {packet_bytes}");
                }
            }
        }
    }

    #[test]
    fn the_same_words_elsewhere_pass() {
        for text in ["HELOWORLD\r\n", "GET /EHLO HTTP/1.1\r\nX: EHLO a\r\n\r\n", "Mail from a friend\n", "EH\nLO a\n"] {
            assert!(!is_mail(text, 1), "{text:?}");
        }
    }
}
