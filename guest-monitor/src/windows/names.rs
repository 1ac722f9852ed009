//! Converts paths, registry keys and command lines to the forms that Windows users know.

use vivarium_model::text::from_bytes;

/// The location of drive C:, relative to the user's home.
pub const DRIVE: &str = ".wine/drive_c";
/// Wine spells these in lower case, so their usual capitals are restored.
const FOLDERS: [&str; 4] = [r"C:\Users", r"C:\Windows", r"C:\Windows\System32", r"C:\Windows\SysWOW64"];
/// The first matching prefix wins.
const HIVES: [(&str, &str); 3] =
    [(r"\Registry\Machine", "HKLM"), (r"\Registry\User\S-1-5-21-0-0-0-1000", "HKCU"), (r"\Registry\User", "HKU")];

/// Returns the rest of `name` after `start`, if `name` equals `start` or lies below it.
pub fn below<'a>(name: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = name.split_at_checked(start.len())?;
    (head.eq_ignore_ascii_case(start) && (rest.is_empty() || rest.starts_with('\\'))).then_some(rest)
}

/// Converts an NT path to a Win32 path. Returns None for Wine's devices and pipes, and for the guest's Linux files.
pub fn path(name: &str) -> Option<String> {
    let name = name.strip_prefix(r"\??\").or(name.strip_prefix(r"\\?\")).unwrap_or(name);
    if let Some(share) = below(name, "UNC") {
        return Some(format!(r"\{share}"));
    }
    if name.to_lowercase().starts_with("physicaldrive") {
        return Some(format!(r"\\.\{name}"));
    }
    let mut path = name.get(1..2).filter(|colon| *colon == ":").map(|_| name[..1].to_uppercase() + &name[1..])?;
    for folder in FOLDERS {
        if below(&path, folder).is_some() {
            path.replace_range(..folder.len(), folder);
        }
    }
    Some(if path.len() > 3 { path.trim_end_matches('\\').into() } else { path })
}

/// Converts a Linux path to a Windows path, if it lies on drive C:.
pub fn path_on_drive(unix: &[u8]) -> Option<String> {
    let unix = from_bytes(unix);
    path(&format!("C:{}", unix.split_once(DRIVE)?.1.replace('/', "\\")))
}

pub fn key(name: &str) -> String {
    let short = HIVES.iter().find_map(|(hive, short)| Some(format!("{short}{}", below(name, hive)?)));
    let mut parts: Vec<_> = short.as_deref().unwrap_or(name).split('\\').collect();
    parts.dedup_by(|part, _| part.is_empty());
    parts.join("\\")
}

pub fn command_line(words: &[String]) -> String {
    let quoted = |word: &String| {
        let escaped = word.replace('"', "\\\"");
        if word.is_empty() || word.contains([' ', '\t']) { format!("\"{escaped}\"") } else { escaped }
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// Splits a command line as the C runtime does, except for runs of backslashes before a quote.
pub fn words(command_line: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = command_line.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.next_if_eq(&'"').is_some() => word.get_or_insert_default().push('"'),
            '"' => (is_quoted, _) = (!is_quoted, word.get_or_insert_default()),
            ' ' | '\t' if !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_one_path_by_either_of_its_names() {
        let expected = Some(r"C:\Windows\System32\a b.exe".to_owned());
        assert_eq!(path(r"\??\c:\windows\system32\a b.exe"), expected);
        assert_eq!(path_on_drive(b"/home/alex/.wine/drive_c/windows/system32/a b.exe"), expected);
        assert_eq!(path(r"\??\UNC\files.test\a").unwrap(), r"\\files.test\a");
        assert_eq!([path(r"\Device\Afd"), path(r"\??\unix\usr"), path("é"), path("")], [None, None, None, None]);
    }

    #[test]
    fn keys_begin_with_their_hive() {
        assert_eq!(key(r"\Registry\User\S-1-5-21-0-0-0-1000\Software\\A\"), r"HKCU\Software\A");
        assert_eq!(key(r"\REGISTRY\MACHINE"), "HKLM");
    }

    #[test]
    fn a_command_line_survives_splitting() {
        let line = r#""C:\a b\c.exe" /x "" say\"hi\""#;
        assert_eq!(words(line), [r"C:\a b\c.exe", "/x", "", "say\"hi\""]);
        assert_eq!(command_line(&words(line)), line);
    }
}
