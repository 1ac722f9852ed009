//! Tells shell, Python and Perl from each other and from prose, line by line.

use std::sync::LazyLock;

use regex::RegexSet;
use vivarium_model::launcher::Launcher;

use super::{FileType, Treatment};

const LINES_READ: usize = 400;

/// Commands that are not English words, so that one alone is evidence of a script.
const COMMANDS: &str = "apt|apt-get|awk|base64|bash|busybox|cd|chattr|chmod|chown|chpasswd|cp|crontab|curl|dd|df|dmesg|\
    dpkg|eval|gcc|getent|grep|gunzip|gzip|hostname|ifconfig|insmod|ip|iptables|killall|ln|ls|lsmod|mkdir|mkfifo|mktemp|\
    modprobe|mv|nc|netstat|nohup|nproc|nslookup|openssl|passwd|perl|pgrep|pip3?|pkill|printf|ps|pwd|python[23]?|rm|rmdir|\
    scp|sed|seq|setsid|sh|sha256sum|ssh|ssh-keygen|su|sudo|sysctl|systemctl|tftp|ulimit|umask|uname|unset|unzip|useradd|\
    usermod|wc|wget|whoami|xargs|xxd|yum";
/// Commands that are also English words. They count only when alone on a line or followed by shell syntax.
const WORDS: &str = "alias|cat|cut|date|env|exec|exit|export|false|find|free|head|history|host|id|install|kill|local|make|\
    mount|ping|read|service|set|shred|sleep|sort|source|stat|tail|tar|tee|test|timeout|touch|tr|trap|true|uptime|wait|which|who|zip";

struct Language {
    kind: &'static str,
    description: &'static str,
    launcher: Launcher,
    interpreters: &'static [&'static str],
    extensions: &'static [&'static str],
    lines: LazyLock<RegexSet>,
}

fn patterns(patterns: &[&str]) -> RegexSet {
    RegexSet::new(patterns).expect("the patterns are valid")
}

static LANGUAGES: [Language; 3] = [
    Language {
        kind: "perl",
        description: "Perl script",
        launcher: Launcher::Perl,
        interpreters: &["perl"],
        extensions: &["pl", "pm", "perl"],
        lines: LazyLock::new(|| {
            patterns(&[
                r"^use [A-Za-z][A-Za-z0-9_:.]*( .*)?;",
                r"^(my|our|local) [$@%(]",
                r"^(sub [A-Za-z0-9_]+ *\{|foreach |elsif |unless \()",
                r"^[$@%][A-Za-z_{][^ ]* *[.+-]?=~? *.*;",
                r#"^(print|say|die|system|exec|open|close|unlink|chomp|socket|mkdir)[ (].*(["'$].*;|\\n")$"#,
            ])
        }),
    },
    Language {
        kind: "python",
        description: "Python script",
        launcher: Launcher::Python,
        interpreters: &["python", "pypy"],
        extensions: &["py", "pyw"],
        lines: LazyLock::new(|| {
            patterns(&[
                r"^import [A-Za-z0-9_.]+( as [A-Za-z0-9_]+)?(, *[A-Za-z0-9_.]+( as [A-Za-z0-9_]+)?)* *(;.*|#.*)?$",
                r"^from [A-Za-z0-9_.]+ import ",
                r"^(def [A-Za-z0-9_]+\(|class [A-Za-z0-9_]+(\(.*\))?:$|try:$|except.*:$|with .*\(.*:|while True:|raise [A-Z])",
                r"^(for [A-Za-z0-9_, ]+ in .*[(\[].*|(el)?if .*[=(<>].*):$",
                r"^(print|exec|eval|open|__import__|[a-z_]+(\.[A-Za-z0-9_]+)+)\(.*\)$",
                r"^[A-Za-z_][A-Za-z0-9_]* = [A-Za-z_.0-9]+\(.*\)$",
            ])
        }),
    },
    Language {
        kind: "shell",
        description: "shell script",
        launcher: Launcher::Shell,
        interpreters: &["sh", "bash", "dash", "ash", "ksh", "zsh"],
        extensions: &["sh", "bash", "ksh", "zsh", "command", "run"],
        lines: LazyLock::new(|| {
            patterns(&[
                &format!(r"^[({{ ]*([A-Za-z_]+=[^ ]* +)*({COMMANDS}|echo)(;|$| +[^=:( ])"),
                &format!(
                    r#"^[({{ ]*({WORDS})($|;( |({COMMANDS}|echo)( |;|$))| +[0-9]+$| +([^= ]+ +)?([-+/~$"'<>|&]|\.[ /a-z])| +[A-Za-z0-9_]+[=./][^ ])"#
                ),
                r"^(touch|cat) [A-Za-z0-9_]+$",
                r"^(\./|/(usr/)?s?bin/|/tmp/|/dev/shm/|\. +[/~$])[^ :]+( |;|$)",
                r#"^[A-Za-z_][A-Za-z0-9_]*=("?\$\(|`|[^ ]*; )"#,
                r"^(if|while|until|for|case) .*(; *(then|do)($| )|\$.* in$)|^(if|while) (\[|!)|^(fi|done|esac|then|do)$",
                r"^(function )?[A-Za-z_:][A-Za-z0-9_]* *\(\) *\{",
                r#"^("?\$[{(A-Za-z][^ ]* |\[ [^ ]+ .* \]|\[ ["$].* \]|:? *>>? *[/~$])"#,
                &format!(r"(\||&&) *({COMMANDS})( +-|$)|2>&1|> */dev/null"),
            ])
        }),
    },
];

impl Language {
    fn file_type(&self) -> FileType {
        FileType::new(self.kind, self.description, Treatment::Run(self.launcher))
    }
}

pub fn is_script_extension(extension: &str) -> bool {
    LANGUAGES.iter().any(|language| language.extensions.contains(&extension))
}

pub fn from_shebang(text: &str) -> Option<FileType> {
    let line = text.trim_start().strip_prefix("#!")?.split(['\n', '\r']).next()?;
    // Rust's inner attributes begin the same way.
    let mut names = line.split_whitespace().filter(|word| !word.starts_with(['-', '[']) && !word.contains('='));
    let name = names.find_map(|word| word.rsplit('/').next().filter(|name| *name != "env"))?;
    let family = name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');
    Some(match LANGUAGES.iter().find(|language| language.interpreters.contains(&family)) {
        Some(language) => language.file_type(),
        None => {
            let name = vivarium_model::text::shorten(name, 40);
            let launcher = match family {
                "php" => Launcher::Php,
                "node" | "nodejs" => Launcher::Node,
                _ => Launcher::Shebang,
            };
            FileType::new("script", &format!("script for {name}"), Treatment::Run(launcher))
        }
    })
}

/// Guesses the language of a script without a `#!` line. It leans towards a script, because running prose is harmless,
/// while mistaking a script for prose would report it as clean without running it.
pub fn guess(text: &str, extension: &str) -> Option<FileType> {
    // Every second stretch between triple quotes is a Python string, which may hold prose.
    let has_strings = text.lines().any(|line| line.trim_start().starts_with("\"\"\""));
    let code =
        text.split("\"\"\"").step_by(1 + usize::from(has_strings)).flat_map(|stretch| stretch.split(['\n', '\r']));
    let is_telling = |line: &&str| line.len() > 1 && !line.starts_with('#') && !is_plain_assignment(line);
    let lines: Vec<_> = code.map(str::trim).filter(is_telling).take(LINES_READ).collect();
    let score = |language: &Language| {
        let is_named = language.extensions.contains(&extension);
        let hits = lines.iter().filter(|line| language.lines.is_match(line)).count();
        let opens = lines.first().is_some_and(|line| language.lines.is_match(line));
        (is_named || opens || (hits > 0 && hits * 5 >= lines.len() * 2)).then_some((hits, is_named))
    };
    let scored =
        LANGUAGES.iter().filter_map(|language| score(language).map(|(hits, is_named)| (language, hits, is_named)));
    // The name wins unless the content is clearly of another language.
    let best = scored.max_by_key(|(_, hits, is_named)| if *is_named { hits * 6 + 1 } else { hits * 2 });
    best.map(|(language, ..)| language.file_type())
}

/// Returns whether the line is a bare `name=value`, which could be configuration as well as code.
fn is_plain_assignment(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, value)| {
        name.trim_end().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !value.contains(['(', '`', ';', '|', '&'])
            && value.trim().split_once(' ').is_none_or(|(first, _)| first.starts_with(['"', '\'']))
    })
}
