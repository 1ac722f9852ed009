//! Splits a process's command line into the program's name and its arguments, for the `Program` and `Args` fields.

use vivarium_model::report::Process;
use vivarium_model::text::last_part;

use super::is_windows_image;

const INTERPRETERS: [&str; 4] = ["dash", "bash", "perl", "python"];
const SEVERAL_NAMES: [&str; 11] =
    ["busybox", "kmod", "systemctl", "pgrep", "xz", "last", "hostname", "newgrp", "setarch", "nc.openbsd", "sudo"];
/// The `#!` lines of the guest's own scripts have these options. Any other could be followed by code.
const SCRIPT_OPTIONS: [&str; 9] = ["-e", "-eu", "-u", "-f", "-w", "-T", "-s", "-I", "-Es"];
/// Each program of the guest with the name under which it is usually started.
const ALIASES: [(&str, &str); 6] =
    [("dash", "sh"), ("mawk", "awk"), ("gawk", "awk"), ("bash", "rbash"), ("gzip", "gunzip"), ("wtmpdb", "last")];
const MAX_NAME_BYTES: usize = 1024;
const PROGRAM_FOLDERS: [&str; 4] = ["/usr/bin/", "/usr/sbin/", "/bin/", "/sbin/"];

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap_or((line, ""))
}

/// Returns the program's name and its arguments. This runs for every event, so it searches only the start of the
/// command line for the name.
pub fn split(Process { image, command_line: whole, .. }: &Process) -> (String, &str) {
    let start = &whole[..whole.floor_char_boundary(MAX_NAME_BYTES)];
    let (name, rest) = split_start(image, start);
    (name, &whole[start.len() - rest.len()..])
}

fn split_start<'a>(image: &str, command_line: &'a str) -> (String, &'a str) {
    if is_windows_image(image) {
        let quoted = command_line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let rest = command_line.strip_prefix(image).unwrap_or(quoted.unwrap_or(first_word(command_line)).1);
        return (last_part(image).to_lowercase().trim_end_matches(".exe").into(), rest.trim_start());
    }
    let (first, rest) = first_word(command_line);
    let after_option = if SCRIPT_OPTIONS.contains(&first_word(rest).0) { first_word(rest).1 } else { rest };
    let is_guests_script = INTERPRETERS.iter().any(|name| last_part(image).starts_with(name))
        && is_name_of(last_part(first), last_part(image))
        && !(image.contains("perl") && rest.starts_with("-e"))
        && PROGRAM_FOLDERS.iter().any(|folder| after_option.starts_with(folder));
    let (name, rest) = match last_part(first) {
        _ if is_guests_script => first_word(after_option),
        "busybox" if !rest.is_empty() => first_word(rest),
        _ => (first, rest),
    };
    let (name, real) = (last_part(name).trim_start_matches('-'), last_part(image));
    // A caller can set `argv[0]` to anything, so a program keeps its real name unless it has known aliases.
    let is_true =
        is_guests_script || SEVERAL_NAMES.contains(&real) && image.starts_with("/usr/") || is_name_of(name, real);
    (if is_true { name } else { real }.into(), rest)
}

/// Returns whether a link of this name leads to the program, as `python3` does to `python3.11`, and `gcc` to
/// `x86_64-linux-gnu-gcc-12`.
fn is_name_of(name: &str, real: &str) -> bool {
    let rest = real.trim_start_matches("x86_64-linux-gnu-").strip_prefix(name);
    let is_version = |rest: &str| rest.starts_with('.') || !rest.contains(char::is_alphabetic);
    (!name.is_empty() && rest.is_some_and(is_version)) || name == real || ALIASES.contains(&(real, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_known_by_the_name_that_was_typed() {
        for (image, line, name, rest) in [
            ("/usr/bin/mawk", "awk -f a", "awk", "-f a"),
            ("/usr/bin/wtmpdb", "last -n 5", "last", "-n 5"),
            ("/usr/bin/dash", "/bin/sh -e /usr/sbin/service cron stop", "service", "cron stop"),
            ("/usr/bin/dash", "sh -c /usr/bin/id", "sh", "-c /usr/bin/id"),
            ("/usr/bin/cat", "git a", "cat", "a"),
            ("/usr/bin/ssh-keygen", "ssh -y", "ssh-keygen", "-y"),
            ("/usr/bin/python3.11", "python3 a.py", "python3", "a.py"),
            ("/usr/bin/perl", "perl -eprint /usr/bin/dpkg", "perl", "-eprint /usr/bin/dpkg"),
            ("/tmp/own", "dpkg -i", "own", "-i"),
            ("/usr/bin/busybox", "/bin/busybox wget x", "wget", "x"),
            ("C:\\A b\\REG.EXE", "\"C:\\A b\\reg\" add x", "reg", "add x"),
        ] {
            let process = Process { image: image.into(), command_line: line.into(), ..Process::default() };
            assert_eq!(split(&process), (name.into(), rest));
        }
    }
}
