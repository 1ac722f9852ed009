//! Provides the sample's pseudo-terminal, and answers its prompts as a user would.

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{OpenOptionsExt, fchown};

use anyhow::Result;
use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::pty::{posix_openpt, ptsname_r, unlockpt};
use nix::sys::termios::{LocalFlags, tcgetattr};
use vivarium_model::text::from_bytes;

use crate::accounts::Account;

const END_OF_FILE: &str = "\x04";
const OTHER_PASSWORD: &str = "Autumn-leaves-41";
/// The prompt text that is assumed for a full-screen dialog.
const FULL_SCREEN: &str = "press a button of a dialog";
const REMEMBERED_BYTES: usize = 200;
/// After this many answers, the monitor stops answering a program that keeps asking.
const MAX_ANSWERS: u32 = 30;

pub struct Terminal {
    pub number: u64,
    master: File,
    /// The slave is kept open so that the master does not hang up between two programs.
    slave: File,
    /// The end of what was printed since the last answer.
    printed: Vec<u8>,
    answers: u32,
    has_pressed_enter: bool,
    user: String,
}

impl Terminal {
    pub fn open(account: &Account) -> Result<Self> {
        let master = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC | OFlag::O_NONBLOCK)?;
        unlockpt(&master)?;
        let name = ptsname_r(&master)?;
        let slave = File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(&name)?;
        fchown(&slave, Some(account.uid), None)?;
        let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: this request reads that structure.
        Errno::result(unsafe { libc::ioctl(slave.as_raw_fd(), libc::TIOCSWINSZ, &size) })?;
        let (number, master) = (name.trim_start_matches("/dev/pts/").parse()?, OwnedFd::from(master).into());
        let user = account.name.clone();
        Ok(Self { number, master, slave, printed: Vec::new(), answers: 0, has_pressed_enter: false, user })
    }

    /// Returns the descriptor from which a program reads its input.
    pub fn input(&self) -> Result<OwnedFd> {
        Ok(self.slave.try_clone()?.into())
    }

    /// Returns the master, which yields what programs write to the terminal and the echo of what is typed.
    pub fn output(&self) -> Result<File> {
        Ok(self.master.try_clone()?)
    }

    pub fn note_output(&mut self, bytes: &[u8]) {
        self.printed.extend(&bytes[bytes.len().saturating_sub(REMEMBERED_BYTES)..]);
        self.printed.drain(..self.printed.len().saturating_sub(REMEMBERED_BYTES));
    }

    /// Types the input that a waiting program needs. If that answers a prompt, returns a description for the report.
    pub fn answer(&mut self, is_reading: bool, password: &str) -> Option<String> {
        let modes = tcgetattr(&self.slave).ok()?.local_flags;
        let printed = from_bytes(&std::mem::take(&mut self.printed));
        self.answers += 1;
        let takes_lines = modes.contains(LocalFlags::ICANON);
        let question = if !takes_lines && moves_cursor(&printed) { Some(FULL_SCREEN) } else { question(&printed) };
        let question = question.filter(|_| self.answers <= MAX_ANSWERS);
        let is_secret = takes_lines && !modes.contains(LocalFlags::ECHO);
        let reply = question.map(|question| reply(question, is_secret, &self.user, password));
        let enter = if takes_lines { "\n" } else { "\r" };
        let keys = match &reply {
            // A program that takes single keys must not find a stray Enter at its next question.
            Some(key) if key.len() == 1 && !takes_lines => key.clone(),
            Some(line) => format!("{line}{enter}"),
            None if (is_reading || !takes_lines) && !self.has_pressed_enter => enter.into(),
            None => END_OF_FILE.into(),
        };
        self.has_pressed_enter = keys == enter && reply.is_none();
        // The write fails if the terminal's buffer is full, and then the program has input enough.
        let _ = self.master.write_all(keys.as_bytes());
        Some(format!("answered {:?} with {:?}", question?, reply?))
    }
}

fn moves_cursor(printed: &str) -> bool {
    let is_place = |character: char| character.is_ascii_digit() || character == ';';
    printed.split("\x1b[").skip(1).any(|sequence| sequence.trim_start_matches(is_place).starts_with('H'))
}

/// Returns the prompt at the end of the output. A shell prompt does not count, because a command typed there would be
/// attributed to the sample.
fn question(printed: &str) -> Option<&str> {
    let line = printed.trim_end().lines().last()?.trim();
    let is_open = !printed.ends_with('\n') || line.ends_with(['?', ':', ']']) || line.to_lowercase().contains("press ");
    (is_open && !line.ends_with(['$', '#', '%']) && !line.ends_with(">>>")).then_some(line)
}

fn reply(question: &str, is_secret: bool, user: &str, password: &str) -> String {
    let question = question.to_lowercase();
    let asks = |words: &[&str]| words.iter().any(|word| question.contains(word));
    let is_password = is_secret || asks(&["password", "passphrase"]);
    match () {
        () if asks(&["yes"]) => "yes".into(),
        () if asks(&["y/n", "y,n", "y or n"]) => "y".into(),
        () if asks(&["press", "any key"]) => String::new(),
        // Only a prompt that poses as the system gets the decoy password. Other programs may legitimately send the
        // password that they are given.
        () if is_password && asks(&["sudo", "root", "admin", &format!("for {user}")]) => password.into(),
        () if is_password => OTHER_PASSWORD.into(),
        () if asks(&["mail"]) => format!("{user}@example.com"),
        () if asks(&["name", "login"]) => user.into(),
        () if asks(&["number", "choice", "choose", "select", "option", "how many", "#?"]) => "1".into(),
        () => "y".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_get_fitting_answers_and_other_output_gets_none() {
        let answer = |printed| question(printed).map(|question| reply(question, false, "alex", "secret"));
        for (printed, expected) in [
            ("Done.\nContinue? [y/N] ", Some("y")),
            ("Type YES to go on:\n", Some("yes")),
            ("[sudo] password for alex: ", Some("secret")),
            ("Password for the mail server: ", Some(OTHER_PASSWORD)),
            ("Press Enter to begin\n", Some("")),
            ("Select an option> ", Some("1")),
            ("Unpacking\n", None),
            ("alex@desk:~$ ", None),
            ("\n", None),
        ] {
            assert_eq!(answer(printed).as_deref(), expected, "{printed:?}");
        }
    }
}
