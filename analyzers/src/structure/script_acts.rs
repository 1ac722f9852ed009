//! Names what a statement of a Windows script does, for the `Does` field. The same words serve every language, because
//! scripts write and start each other.

use std::net::Ipv4Addr;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use vivarium_formats::links;
use vivarium_formats::scripts::Language;
use vivarium_formats::scripts::spelling::Statement;

use crate::strings::host_of;

const ACTS: [(&str, &str); 12] = [
    (
        "download",
        r#"\bdownload(file|string|data)(task)?(async)?\b | (^|[^\w./\\-])(invoke-(webrequest|restmethod)|iwr|irm|start-bitstransfer)\b
        | \b(curl|wget)(\.exe)?"?\s | xmlhttp | winhttprequest | net\.(http)?webrequest | \bhttpclient\b | urldownloadtofile
        | certutil.*[-/](urlcache|verifyctl) | bitsadmin.*/(transfer|addfile) | ^emulated:\ fetch"#,
    ),
    (
        "save",
        r"\bdownloadfile | \s-outf | savetofile | writeallbytes | start-bitstransfer | urldownloadtofile | -encoding\ byte
        | \b(curl|wget|iwr)\b.*\s(-[a-z]*o|--output)\s | certutil.*[-/](urlcache|verifyctl|decode)
        | bitsadmin.*/(transfer|addfile) | ^emulated:\ download",
    ),
    (
        "start",
        r#"\b(start-process|saps|invoke-item|shellexecute|rundll32|regsvr32)\b | (^|[\s(])(start|call)\s+["/%$a-z]\S*(\s.*)?\.\w{2,3}\b
        | ^(start|ii)\s | \.(run|exec)\b | process\]::start | win32_process\b.*create | (^|[{(=]\s?)[&.]\s?["$]
        | ^"?(%\w+%|[a-z]:|\.)\\[^"]*\.(exe|scr|com|bat|cmd|vbs|js)\b | ^(cmd|[wc]script|mshta|powershell)(\.exe)?\s.*\\
        | ^emulated:\ run"#,
    ),
    (
        "evaluate",
        r"\b(iex|invoke-expression|invokescript|executeglobal)\b | scriptblock\]::create | (^|[:\s])(execute|eval)[\s(]
        | \|\s?(powershell|cmd)(\.exe)?(\s-)?$ | ^emulated:\ evaluate",
    ),
    (
        "decode",
        r"frombase64string | bin\.(base64|hex) | -bxor\b | (gzip|deflate)stream | createdecryptor | certutil.*[-/]decode",
    ),
    (
        "autostart",
        r#"(\breg(\.exe)?"?\s+add|regwrite|(set|new)-itemproperty|\bsp\b|set(expanded)?(string)?value|^emulated:\ registry)
          .*\\(currentversion\\+(policies\\+explorer\\+)?run(once)?\b|winlogon\b.*\b(shell|userinit)\b|environment\b.*userinitmpr)
        | (opensubkey|createsubkey).*currentversion\\run | (programs\\+startup|%(common|allusers)?startup%)\\+[^"\s*]
        | \b(copy|copy-item|copyfile|move|move-item)\b.*(programs\\+startup|startup%) | commandlineeventconsumer"#,
    ),
    (
        "schedule",
        r#"schtasks(\.exe)?"?\s.*/create | register-scheduled(task|job) | registertask(definition)?\b | ^emulated:\ task"#,
    ),
    (
        "hide",
        r#"\s[-/]w[a-z]*[\s",]+(hidden|hid|h|1)\b | \.run\b.*,\s?0\b | shellexecute.*,\s?0\)?$ | conhost.*--headless | attrib\s.*\+h"#,
    ),
    ("program_link", r#"https?://[^\s"'/]+/[^\s"']*\.(exe|dll|scr|cpl|ps1|vb[se]|jse?|wsf|hta|bat|cmd|jar)\b"#),
    // It names a program or a script in a folder that any user can write to.
    (
        "stage",
        r#"(%(te?mp|(local)?app(lication)?data)%|\$env:(te?mp|(local)?appdata|public)|\\appdata|\\users\\+public|\\windows\\+(temp|tasks))
          .*\.(exe|dll|scr|com|pif|cpl|ps1|vb[se]|jse?|wsf|hta|bat|cmd|lnk|jar)\b"#,
    ),
    // It installs without questions, or checks what it fetched, as administrators' scripts do.
    (
        "install",
        r#"\bmsiexec\b | [\s"'](/|--?)(quiet|qn|qb|silent|verysilent|passive|norestart|install|accepteula)\b.*(\.exe|-wait)
        | \.exe\b.*[\s"'](/|--?)(quiet|qn|qb|silent|verysilent|passive|norestart|install|accepteula|(?-i:S))\b
        | get-(filehash|authenticodesignature) | -hashfile"#,
    ),
    (
        "upload",
        r"\bupload(file|string|data|values)\b | -method\s.?(post|put)\b | \.open\b.{0,3}(post|put)\b | \bcurl\b.*\s(?-i:-[dFT])\s",
    ),
];
/// An honest script has no reason to spell one of these in pieces or in code.
const TELLING_WORDS: [&str; 22] = [
    "http",
    "wscript.shell",
    "shell.application",
    "adodb.stream",
    "filesystemobject",
    "savetofile",
    "winmgmts",
    "webclient",
    "downloadstring",
    "downloadfile",
    "invoke-expression",
    "invoke-webrequest",
    "invoke-restmethod",
    "start-process",
    "iex",
    "powershell",
    "mshta",
    "certutil",
    "bitsadmin",
    "schtasks",
    "regsvr32",
    "rundll32",
];

fn loose(pattern: &str) -> String {
    format!("(?ix){}", pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9_]"))
}

fn pattern(text: &str) -> Regex {
    Regex::new(&loose(text)).expect("it is valid")
}

static PATTERNS: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(ACTS.map(|(_, pattern)| loose(pattern))).expect("they are valid"));
static TELLING: LazyLock<RegexSet> = LazyLock::new(|| {
    let whole =
        |word| loose(&format!(r"(^|[^\\\w]|[\\]{{2}}){}(s?:|\b)", regex::escape(word)).replace(r"\w]", "a-z0-9]"));
    RegexSet::new(TELLING_WORDS.map(whole)).expect("they are valid")
});

/// Which of the telling words a script shows as they are, outside its comments.
pub struct Shown([bool; TELLING_WORDS.len()]);

impl Shown {
    pub fn of(written: &str) -> Self {
        let written = written.to_lowercase();
        Self(TELLING_WORDS.map(|word| written.contains(word)))
    }

    pub fn lacks_a_word_of(&self, plain: &str) -> bool {
        TELLING.matches(plain).iter().any(|place| !self.0[place])
    }
}

pub fn of(Statement { language, written, plain }: &Statement, shown: &Shown) -> Vec<&'static str> {
    // Spelling a value out takes away the call that decoded it. A batch file's line may hold several statements.
    let as_written =
        PATTERNS.matches(if *language == Language::Batch || written == plain { "" } else { written.trim() });
    let spelt = PATTERNS.matches(plain);
    let named = ACTS.iter().enumerate().filter(|(place, _)| spelt.matched(*place) || as_written.matched(*place));
    let is_public = |address: Ipv4Addr| !address.is_private() && !address.is_loopback() && !address.is_link_local();
    let names_address = links::find(plain).filter_map(|link| host_of(link)?.parse().ok()).any(is_public);
    let others = [("disguise", shown.lacks_a_word_of(plain)), ("bare_address", names_address)];
    named.map(|(_, (name, _))| *name).chain(others.into_iter().filter(|it| it.1).map(|it| it.0)).collect()
}

/// Returns whether a statement only shows text, which may well name a command.
pub fn is_message(plain: &str) -> bool {
    static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"^(write-(host|output|warning|verbose|error)|wscript\.echo|msgbox)[\s(]*"[^"$]*"[^|>(]*$ | ^echo\s[^|>(]*$"#,
        )
    });
    MESSAGE.is_match(plain)
}

pub fn asks_for_objects(code: &str) -> bool {
    static OBJECTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("WScript|ActiveXObject|GetObject").expect("it is valid"));
    OBJECTS.is_match(code)
}

pub fn names_script_host(plain: &str) -> bool {
    static HOST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"wscript\.(shell|createobject) | shell\.application | adodb\.stream | winmgmts | schedule\.service | ^emulated:\ (run|fetch|write)",
        )
    });
    HOST.is_match(plain)
}
