//! Judges code that did not run: would it decode, fetch, execute, touch secrets, plant a job or destroy something?

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use vivarium_model::text::last_part;

use super::shell::{self, Command, Shell};
use super::trace::POWERSHELL;
use super::{powershell, spelt_out};

/// How many functions deep an act is traced back to its callers.
const MAX_CALL_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    TouchSecrets,
    Fetch,
    Execute,
    Decode,
    Plant,
    Destroy,
}

impl fmt::Display for Act {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::TouchSecrets => "touch secrets",
            Self::Fetch => "use the network",
            Self::Execute => "run other code",
            Self::Decode => "decode data",
            Self::Plant => "plant a job or an account",
            Self::Destroy => "destroy data",
        })
    }
}

pub(super) type Table = LazyLock<Vec<(Act, Regex)>>;

/// White space in a pattern means nothing.
pub fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?x){text}")).expect("it is a valid pattern")
}

pub(super) fn table(rows: &[(Act, &str)]) -> Vec<(Act, Regex)> {
    rows.iter().map(|(act, text)| (*act, pattern(text))).collect()
}

pub(super) fn first(table: &Table, text: &str) -> Option<Act> {
    table.iter().find(|(_, pattern)| pattern.is_match(text)).map(|(act, _)| *act)
}

/// The files that say enough by themselves, in any language.
static PATHS: Table = LazyLock::new(|| {
    table(&[
        (
            Act::TouchSecrets,
            r"(^|[^\w])\.(aws|ssh|kube|gnupg|docker|netrc|pgpass|git-credentials|electrum|bitcoin|mozilla|bash_history)\b
            | /etc/g?shadow | \bid_(rsa|ed25519|ecdsa)\b | wallet\.dat | logins\.json | Login\ Data | /keyrings/",
        ),
        (Act::Fetch, r"/dev/(tcp|udp)/"),
        (Act::Plant, r"/etc/(cron|ld\.so\.preload|rc\.local|sudoers) | /spool/cron | \.config/(autostart|systemd)"),
    ])
});

/// These are matched against a command's program, followed by its arguments.
static COMMANDS: Table = LazyLock::new(|| {
    table(&[
        (
            Act::Fetch,
            r"^(curl|wget|aria2c|nc|ncat|netcat|socat|telnet|ssh|scp|sftp|t?ftp|dig|host|nslookup|sendmail|mailx?)(\ |$)
            | ^(rsync\ .*: | git\ (clone|fetch|pull|push) | openssl\ s_client | getent\ a?hosts | (pip3?|npm|gem)\ install)",
        ),
        (
            Act::Execute,
            r"^(eval|source|\.|(ba|da|z|k|a)?sh|python[\d.]*|perl|php|node|ruby|lua|su|expect|insmod)(\ |$)
            | ^[gm]?awk\ .*(system\ ?\(|\|\ *getline|/inet/) | ^find\ .*-exec\w*\ (\S*sh|curl|wget)\b",
        ),
        (
            Act::Decode,
            r"^(base(32|64|nc)\ .*-(d|D|-decode) | xxd\ .*-r | (openssl|gpg2?)\ .*-(d|-?decrypt)\b | uudecode)",
        ),
        (
            Act::Plant,
            r"^(crontab\ ([^-]|-$|-\ |-u) | (at|systemd-run|useradd|adduser|chpasswd)\  | systemctl\ .*\benable\b)
            | ^chmod\ .*([ug]\+s|\b[2-7][0-7]{3}\b)",
        ),
        (
            Act::Destroy,
            r"^(shred|mkfs|wipefs|cryptsetup) | ^dd\ .*of=/dev/[shvn][dv]
            | ^(rm\ .*-\w*[rR].*|find)\ (~|\$\{?HOME\}?|/home|/etc|/var|)(/Documents|/Desktop)?/?\*?($|\ .*-(delete|exec))",
        ),
    ])
});

/// The stock start-up files hold these, and a sample that adds a line to such a file has it traced whole.
static STOCK_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(\.|source)\ (/usr/share/[\w/-]+|/etc/[\w/.-]+|(~|\$HOME)/\.bash(rc|_aliases))$
        | ^eval\ \$\((dircolors\ -b(\ ~/\.dircolors)?|SHELL=/bin/sh\ lesspipe)\)$",
    )
});
static WRITES_STARTUP_FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r">.*(\.bashrc|profile\b|/systemd/)"));
/// The name is worked out when the command runs, or is a file that the guest did not come with.
static UNKNOWN_PROGRAM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[$`?*{] | .\[ | ^(\.\.?|~|/(tmp|var|home|root|dev|opt|run|proc|usr/local))/"));
/// The arguments of these commands are only shown.
const PRINTERS: [&str; 3] = ["echo", "printf", "logger"];

/// One table serves Python, Perl, PHP and JavaScript, since no name here is harmless in another of them.
static CALLS: Table = LazyLock::new(|| {
    table(&[
        (
            Act::Fetch,
            r#"\b(urlopen|urlretrieve|build_opener|create_connection|createConnection|HTTPS?Connection|SMTP(_SSL)?|FTP(_TLS)?
                |open_connection|getaddrinfo|gethostbyname|sendto|sendall|socket|WebSocket|p?fsockopen|curl_(init|exec)
                |stream_socket_client|stream_context_create|socket_connect|dns_get_record|post_form)\s*\(
            | (^|[^.>\w])(fetch|mail)\s*\( | \b(requests|httpx|https?|axios|net|tls|dns)\.(get|post|put|request|connect|resolve\w*)\s*\(
            | \b(IO::Socket|HTTP::Tiny|LWP::|Net::(SMTP|FTP|HTTP)) | \.connect\s*\(\s*\(
            | \b(file_get_contents|fopen|file|copy|readfile|get|post|request)\s*\(.{0,12}(https?|ftp)://
            | \b(require|import)\s*\(\s*["'](node:)?(https?|http2|net|tls|dgram|dns)["']"#,
        ),
        (
            Act::Execute,
            r#"(^|[^.>\w])(exec|eval|system|compile|Function|__import__|syscall)\s*\( | \b(os|posix|pty|builtins)\.(system|exec\w*|spawn\w*|posix_spawnp?|eval)\b
            | \b(popen|Popen|execSync|execFile\w*|spawn(Sync)?|shell_exec|passthru|proc_open|pcntl_exec|import_module|run_path
                |CDLL|LoadLibrary|create_function|call_user_func\w*|runIn\w+Context|create_subprocess_\w+)\s*\(
            | \bsubprocess\.(run|call|check_\w+|get\w*output)\b | child_process | \b(marshal|pickle)\.loads?\b
            | \b(getattr|globals|vars)\s*\(.*[)\]]\s*\( | \]\s*\( | \b(require|import)\s*\(\s*[^"'\s]"#,
        ),
        (
            Act::Decode,
            r#"\b(b(16|32|64|85)decode|urlsafe_b64decode|a85decode|unhexlify|fromhex|base64_decode|decode_base64|atob|hex2bin
                |gz(inflate|uncompress|decode)|str_rot13|openssl_decrypt|createDecipher\w*|fromCharCode|inflateSync)\b
            | \b(codecs\.decode|zlib\.decompress)\b | \bfrom\s*\(.*["'](base64|hex)["'] | \bpack\s*\(?\s*["']H"#,
        ),
    ])
});
/// Perl and PHP also run code without parentheses, and call whatever a variable holds.
static BARE_CALLS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(^|[^$@%>\w'"\ ]\s*|^\s+|\b(and|or|do|return)\s+)((system|exec|eval|include|require)(_once)?\s+[$@"'q]|qx\W|`|\$\w+\()
        | \bopen\b.*(\|-|-\||["']\s*\||\|\s*["']) | &\{\s*["$]"#,
    )
});
/// Matches the names under which a script imports or keeps something, beside what that is.
static BINDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)\bfrom\s+(?<module>[\w.]+)\s+import\s+(?<names>[\w\ ,]+) | \bimport\s+(?<import>[\w.]+)\s+as\s+(?<alias>\w+)
        | \bimport\s+(?<imported>[\w\ ,{}*]+)\s+from\s+(?<source>[\x22'][^\s;]+)
        | (?<targets>\w+|\{[\w\ ,:]+\})\s*=\s*(?<value>[\w.]+$|(require|getattr|__import__|[\w.]*socket|HTTP::Tiny|LWP::)[^;\n]*)",
    )
});
static ACTING_MODULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(subprocess|socket|urllib\.request|http\.client|requests|smtplib|ctypes)$"));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?<indent>[\ \t]*)(async\s+)?((def|sub|function)\s+(?<name>\w+)|(const|let|var)\s+(?<arrow>\w+)\s*=.*=>)",
    )
});
/// A call without arguments is left out. It can do only what the function's own lines say, and those are judged too.
static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\.|->|)\w+(?:(?:\.|->)\w+)*\s*\(\s*(?:[^\w)\s]|\b)"));
/// The `eval` with which Perl's own tools begin is there for a shell, and is as good as a comment.
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*(\#|//|eval\ 'exec\ /usr/bin/perl\ -S\ \$0\ [^;|&`(]*$).*"));

/// Judges the parts of one script. It knows the script's own names for things that act.
#[derive(Default)]
pub struct Judge {
    /// The names that act when they are called, and those whose methods do.
    acting: HashMap<String, Act>,
    acting_objects: HashMap<String, Act>,
    variables: HashMap<String, Vec<String>>,
    has_bare_calls: bool,
    is_powershell: bool,
}

impl Judge {
    pub fn for_shell(script: &[u8], commands: &[Command]) -> Self {
        let mut judge =
            Self { variables: spelt_out::plain_variables(&String::from_utf8_lossy(script)), ..Self::default() };
        let in_functions = || commands.iter().filter_map(|it| Some((it.place.function.as_deref()?, it)));
        judge.follow_calls(|judge| in_functions().filter_map(|(name, it)| Some((name, judge.command(it)?))).collect());
        judge
    }

    pub fn for_code(language: &str, text: &str) -> Self {
        // The statements of a function are parts of their own, so its callers need not be judged by it.
        if language == POWERSHELL {
            return Self { is_powershell: true, ..Self::default() };
        }
        let bindings = || BINDING.captures_iter(text);
        let acting = bindings().flat_map(|binding| bound(&binding)).collect();
        // What `getattr` fetches is nearly always plain data, unless it is itself called.
        let objects = bindings().filter(|binding| !binding[0].contains("getattr"));
        let acting_objects = objects.flat_map(|binding| bound(&binding)).collect();
        let mut judge =
            Self { acting, acting_objects, has_bare_calls: ["perl", "php"].contains(&language), ..Self::default() };
        let functions: Vec<_> = DEFINITION.captures_iter(text).filter_map(|found| function(text, &found)).collect();
        judge.follow_calls(|judge| {
            functions.iter().filter_map(|(name, body)| Some((*name, judge.code(body)?))).collect()
        });
        judge
    }

    /// A function that acts makes each of its callers act too.
    fn follow_calls<'a>(&mut self, acting_functions: impl Fn(&Self) -> Vec<(&'a str, Act)>) {
        for _ in 0..MAX_CALL_DEPTH {
            let known = self.acting.len();
            self.acting.extend(acting_functions(self).into_iter().map(|(name, act)| (name.into(), act)));
            if self.acting.len() == known {
                break;
            }
        }
    }

    /// Returns the first act of a whole shell script.
    pub fn shell_script(script: &[u8]) -> Option<Act> {
        let commands = Shell::new().commands(script);
        let judge = Self::for_shell(script, &commands);
        commands.iter().find_map(|command| judge.command(command))
    }

    pub fn command(&self, command: &Command) -> Option<Act> {
        let name = command.words.first()?.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
        let Some(values) = name.and_then(|name| self.variables.get(name)) else {
            return self.words(&command.words, command);
        };
        values.iter().find_map(|value| {
            let words: Vec<_> = value.split_whitespace().map(String::from).chain(command.words[1..].to_vec()).collect();
            self.words(&shell::unwrapped(&words), command)
        })
    }

    fn words(&self, words: &[String], Command { place, .. }: &Command) -> Option<Act> {
        let (program, arguments) = words.split_first()?;
        let arguments = arguments.join(" ");
        let line = format!("{} {arguments}", last_part(program));
        if STOCK_COMMAND.is_match(&line) {
            return None;
        }
        let is_unknown = place.names_a_command || UNKNOWN_PROGRAM.is_match(program);
        first(&PATHS, &place.redirections)
            .or_else(|| first(&PATHS, &arguments).filter(|_| !PRINTERS.contains(&program.as_str())))
            .or_else(|| first(&COMMANDS, line.trim_end()))
            .or(is_unknown.then_some(Act::Execute))
            .or(WRITES_STARTUP_FILE.is_match(&place.redirections).then_some(Act::Plant))
            .or(self.acting.get(program).copied().filter(|_| !arguments.is_empty()))
    }

    pub fn code(&self, text: &str) -> Option<Act> {
        let text = COMMENT.replace_all(text, "");
        if self.is_powershell {
            return powershell::act_of(&text, |text| first(&PATHS, text));
        }
        let text = spelt_out::without_harmless_calls(&text, |line| Self::shell_script(line.as_bytes()).is_none());
        first(&PATHS, &text)
            .or_else(|| first(&CALLS, &text))
            .or_else(|| (self.has_bare_calls && BARE_CALLS.is_match(&text)).then_some(Act::Execute))
            .or_else(|| CALL.find_iter(&text).find_map(|call| self.call(call.as_str())))
    }

    /// Judges a call by the script's own name in it: `client` in `client.post(`, and `send` in `self.send(`.
    fn call(&self, call: &str) -> Option<Act> {
        let names: Vec<_> = names(call).filter(|name| !["self", "this"].contains(name)).collect();
        match names[..] {
            _ if call.starts_with(['.', '-']) => None,
            [function] => self.acting.get(function).copied(),
            _ => self.acting_objects.get(*names.first()?).copied(),
        }
    }
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|name| !["", "as"].contains(name))
}

/// Returns the names that a binding gives to something that acts.
fn bound(binding: &regex::Captures) -> Vec<(String, Act)> {
    let group = |name| binding.name(name).map(|found| found.as_str());
    let of_module = |module: &str| ACTING_MODULE.is_match(module).then_some(Act::Execute);
    let of_value =
        |value: &str| first(&CALLS, &format!("{value}(")).or(value.starts_with("getattr").then_some(Act::Execute));
    let each = |list: Option<&str>, act: Option<Act>| -> Vec<_> {
        names(list.unwrap_or_default()).filter_map(|name| Some((name.to_owned(), act?))).collect()
    };
    if let Some((module, list)) = group("module").zip(group("names")) {
        let entry =
            |entry: &str| each(Some(entry), names(entry).next().and_then(|it| of_value(&format!("{module}.{it}"))));
        return list.split(',').flat_map(entry).collect();
    }
    let source = group("source").and_then(|source| of_value(&format!("require({source})")));
    let value = group("value").and_then(of_value);
    [
        each(group("alias"), group("import").and_then(of_module)),
        each(group("imported"), source),
        each(group("targets"), value),
    ]
    .concat()
}

/// Returns a function's name and its text, which is taken to end at the next line that is indented no further.
fn function<'a>(text: &'a str, definition: &regex::Captures<'a>) -> Option<(&'a str, &'a str)> {
    let (name, indent) = (definition.name("name").or(definition.name("arrow"))?, definition["indent"].len());
    let rest = &text[name.end()..];
    let is_inside = |(number, line): &(usize, &str)| {
        let code = line.trim_start();
        *number == 0 || code.is_empty() || code.starts_with(['{', ')']) || line.len() - code.len() > indent
    };
    let length = rest.split_inclusive('\n').enumerate().take_while(is_inside).map(|(_, line)| line.len()).sum();
    Some((name.as_str(), &rest[..length]))
}

#[cfg(test)]
mod tests {
    use Act::{Decode, Destroy, Execute, Fetch, Plant, TouchSecrets};

    use super::*;

    #[test]
    fn a_shell_command_is_judged_by_what_it_would_do() {
        for (script, act) in [
            ("sudo /usr/bin/c\\url -s a.test", Some(Fetch)),
            ("cat < ~/.aws/credentials", Some(TouchSecrets)),
            ("echo x > /dev/tcp/a.test/80", Some(Fetch)),
            ("$(echo a | tr a b)", Some(Execute)),
            ("/usr/bin/c?rl a", Some(Execute)),
            ("base64 -d a", Some(Decode)),
            ("crontab -", Some(Plant)),
            ("rm -rf \"$HOME\"/*", Some(Destroy)),
            ("say() { wget \"$1\"; }; ask() { say $1; }; ask a", Some(Fetch)),
            ("echo 'install curl, and check ~/.ssh' >&2", None),
            ("tool=gzip; tool='xz -9'; $tool a", None),
            ("as=; as=sudo; $as curl a", Some(Fetch)),
            ("tool=gzip; read -r tool; $tool a", Some(Execute)),
            ("tool=gzip; tool=$(cat a); $tool a", Some(Execute)),
            ("command -v curl", None),
            ("rm -rf \"$work\"", None),
            ("[ -d \"$1\" ]", None),
            ("count[$name]=1", None),
            ("die() { echo \"$1\"; exit 1; }; die no", None),
        ] {
            let commands = Shell::new().commands(script.as_bytes());
            assert_eq!(
                Judge::for_shell(script.as_bytes(), &commands).command(commands.last().unwrap()),
                act,
                "{script}"
            );
        }
    }

    #[test]
    fn other_code_is_judged_by_its_calls_under_any_name() {
        for (language, earlier, part, act) in [
            ("python", "", "urllib.request.urlopen(url, data)", Some(Fetch)),
            ("python", "from subprocess import PIPE, run as go", "go(words)", Some(Execute)),
            ("python", "import subprocess as sp", "sp.run(words)", Some(Execute)),
            ("python", "", "subprocess.run(['file', '-b', str(path)], check=True)", None),
            ("python", "", "subprocess.run(['sudo', tool])", Some(Execute)),
            ("python", "", "subprocess.run(['sh', '-c', line])", Some(Execute)),
            ("python", "", "os.system('ls ' + line)", Some(Execute)),
            ("python", "import sys\nfrom os import path", "sys.exit(problem)", None),
            ("python", "name = getattr(file, 'name')", "name.replace(a, b)", None),
            ("python", "act = getattr(os, name)", "act(line)", Some(Execute)),
            ("python", "def get(url):\n    urlopen(url)", "dict(pairs).get(key)", None),
            ("perl", "", "my $place = `pwd`;", None),
            ("python", "act = os.system", "act(line)", Some(Execute)),
            (
                "python",
                "def tell(line):\n    os.system(line)\ndef log(line):\n    print(line)",
                "tell(x)",
                Some(Execute),
            ),
            ("python", "def tell(line):\n    os.system(line)\ndef log(line):\n    print(line)", "log(x)", None),
            ("python", "", "print('cannot run the system', file=sys.stderr); re.compile(a)", None),
            ("javascript", "const { get: ask } = require('https');", "ask(url)", Some(Fetch)),
            ("javascript", "", "Buffer.from(text, 'base64')", Some(Decode)),
            ("javascript", "", "console.error(`no ${pattern.exec(line)}`)", None),
            ("perl", "", "system \"id\"", Some(Execute)),
            ("perl", "", "my $out = `$line`;", Some(Execute)),
            ("perl", "", "die \"cannot open the system file $name: $!\"", None),
            ("php", "", "$name($argument);", Some(Execute)),
            ("php", "", "$row = $query->fetch();", None),
        ] {
            assert_eq!(Judge::for_code(language, earlier).code(part), act, "{part}");
        }
    }
}
