//! Judges a statement of PowerShell that did not run.

use std::sync::LazyLock;

use regex::Regex;

use super::acts::{Act, Table, first, pattern, table};

/// A statement that only shows a message, with no command inside it.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)^(write-(host|output|warning|error|verbose|debug)|throw|echo)\s+("([^"$]|\$[^(]|\$\(\$[\w.:]+\))*\$?"|'[^']*')[\w\s:-]*$"#,
    )
});
/// The name of a command or a method is worked out when it runs, or is spelt with escapes.
static UNKNOWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(^|[\s|;({=])(&\s*|\.\s+|\.)[$("'] | (\.|::)([$"'][^\s(]+|\(.*\))(\.invoke)?\( | \w`[\w&&[^nrt0]]|\w`[nrt]\w*-"#,
    )
});
static ACTS: Table = LazyLock::new(|| {
    table(&[
        (
            Act::TouchSecrets,
            r"(?i)ProtectedData | PasswordVault | \\User\ Data\b | \b(get-clipboard|gcb|cmdkey|vaultcmd)\b | GetAsyncKeyState | CopyFromScreen",
        ),
        (
            Act::Fetch,
            r"(?i)\b(invoke-(webrequest|restmethod)|iwr|irm|curl|wget|start-bitstransfer|bitsadmin|resolve-dnsname|nslookup|send-mailmessage)\b
            | \b(WebClient|HttpClient|(Http|Ftp)?WebRequest|(Tcp|Udp|Smtp)Client|Sockets\.Socket|XMLHTTP|WinHttpRequest)\b | Net\.Dns\]
            | \.(Download|Upload)(String|File|Data|Values)",
        ),
        (
            Act::Plant,
            r"(?i)\b((register|set)-scheduled(task|job)|schtasks|new-service|new-localuser|add-localgroupmember|set-wmiinstance|(add|set)-mppreference)\b
            | CurrentVersion\\+(Run|Winlogon) | \bStartup\b['\x22\\] | \$PROFILE\b | \bnet1?(\.exe)?\s+(user|localgroup)\b.*/add",
        ),
        (
            Act::Execute,
            r"(?i)\b(iex|invoke-(expression|command|item|wmimethod|cimmethod)|icm|start-(process|job)|saps|add-type|set-alias|new-alias|sal|nal)\b
            | (^|[|;({=]\s*)(start|ii|cmd|powershell|pwsh|mshta|[wc]script|rundll32|regsvr32|msiexec|certutil|wmic|conhost|forfiles|reg)(\.exe)?(\s|$)
            | (^|[|;({=]\s*)(\.\.?|\w:)[\\/] | \]::(Start|Load\w*|Create(Instance)?)\( | \.(Invoke\w*|Run|Exec|ShellExecute|Start|Create|Load|NewScriptBlock)\(
            | \bMarshal\]",
        ),
        (Act::Decode, r"(?i)FromBase64 | CreateDecryptor | \b(GZip|Deflate)Stream\b | -bxor\b | \[char(\[\])?\]"),
        (
            Act::Destroy,
            r"(?i)\b(vssadmin|wbadmin|bcdedit|wevtutil|clear-eventlog|format-volume|clear-disk|CreateEncryptor|Win32_ShadowCopy)\b
            | \b(remove-item|rm|del|ri)\b.*(\$HOME|\$env:USERPROFILE|\\Documents|\\Desktop|\bC:\\[\s'\x22*])",
        ),
    ])
});

/// `of_paths` judges the files that the statement names.
pub fn act_of(statement: &str, of_paths: impl Fn(&str) -> Option<Act>) -> Option<Act> {
    if MESSAGE.is_match(statement) {
        return None;
    }
    of_paths(statement).or_else(|| first(&ACTS, statement)).or(UNKNOWN_NAME.is_match(statement).then_some(Act::Execute))
}

#[cfg(test)]
mod tests {
    use Act::{Decode, Execute, Fetch, Plant};

    use super::*;

    #[test]
    fn a_statement_is_judged_by_what_it_would_do() {
        for (statement, act) in [
            ("IWR $address -OutFile $path", Some(Fetch)),
            ("$client.DownloadString($address)", Some(Fetch)),
            (r"sp HKCU:\Software\Microsoft\Windows\CurrentVersion\Run a $path", Some(Plant)),
            ("& ($name[1] + 'ex') $text", Some(Execute)),
            ("$text | .($name)", Some(Execute)),
            ("$client.$method($address)", Some(Execute)),
            ("$client.('Down' + 'load')($address)", Some(Execute)),
            ("i`ex $text", Some(Execute)),
            (r".\next.exe", Some(Execute)),
            ("[Convert]::FromBase64String($text)", Some(Decode)),
            ("Write-Warning \"Install curl, then run Start-Process for $($_.Name).\"", None),
            ("Write-Host \"$(iex $text)\"", Some(Execute)),
            ("New-Item -ItemType Directory $folder | Out-Null", None),
            ("Add-Content $log \"done`n\"", None),
            ("Move-Item $log \"$log.$($number + 1)\"", None),
            ("Remove-Item $file.FullName", None),
        ] {
            assert_eq!(act_of(statement, |_| None), act, "{statement}");
        }
    }
}
