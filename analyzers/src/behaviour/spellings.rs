//! Spells a Windows value both as Sysmon does and as the monitor does, so that a rule may use either. A field that has
//! several spellings is a list, whose first entry is the value as it was recorded.

use serde_json::Value;

/// Wine gives its one user this SID.
const USER_HIVE: &str = r"HKU\S-1-5-21-0-0-0-1000";
const USER_CLASSES: &str = r"HKCU\Software\Classes";
const MACHINE_CLASSES: &str = r"HKLM\Software\Classes";
/// The SIDs of local and domain accounts, and of those in Entra ID, begin like this.
const ACCOUNT_HIVES: [&str; 2] = [r"HKU\S-1-5-21-", r"HKU\S-1-12-1-"];
const MAX_NETBIOS_CHARACTERS: usize = 15;
const REG_SZ: u32 = 1;
const REG_EXPAND_SZ: u32 = 2;
const REG_BINARY: u32 = 3;
const REG_DWORD: u32 = 4;
const REG_QWORD: u32 = 11;
const EMPTY: &str = "(Empty)";
const BINARY: &str = "Binary Data";

fn either(recorded: &str, others: impl IntoIterator<Item = String>) -> Value {
    let mut all = vec![recorded.to_owned()];
    all.extend(others.into_iter().filter(|other| other != recorded));
    if all.len() == 1 { recorded.into() } else { all.into() }
}

/// Returns the rest of a key that is `top` or lies below it.
pub fn below<'a>(key: &'a str, top: &str) -> Option<&'a str> {
    let (start, rest) = key.split_at_checked(top.len())?;
    (start.eq_ignore_ascii_case(top) && (rest.is_empty() || rest.starts_with('\\'))).then_some(rest)
}

/// Spells the path of a registry key or value.
pub fn target_object(path: &str) -> Value {
    let moved = |from: &str, to: &str| below(path, from).map(|rest| format!("{to}{rest}"));
    let top = &path[..path.match_indices('\\').nth(1).map_or(path.len(), |(place, _)| place)];
    let of_account = ACCOUNT_HIVES.iter().any(|start| top.starts_with(start));
    let others = [
        moved(USER_CLASSES, &format!("{USER_HIVE}_Classes")).or_else(|| moved("HKCU", USER_HIVE)),
        of_account.then(|| moved(top, if top.ends_with("_Classes") { USER_CLASSES } else { "HKCU" })).flatten(),
        moved(MACHINE_CLASSES, "HKCR"),
        moved("HKCR", MACHINE_CLASSES),
        moved(r"HKLM\System\ControlSet001", r"HKLM\System\CurrentControlSet"),
    ];
    either(path, others.into_iter().flatten())
}

/// Spells the data that the monitor recorded for a value of this `REG_` type.
pub fn details(data: &str, kind: Option<u32>) -> Value {
    let number = data.parse::<u64>().ok().filter(|number| number.to_string() == data);
    // Older evidence has no type, so the data's own form must tell it. A small number may as well be text.
    let kind = kind.unwrap_or(match number {
        Some(number) if u32::try_from(number).is_ok() => REG_DWORD,
        Some(_) => REG_QWORD,
        None if is_hexadecimal(data) => REG_BINARY,
        None => REG_SZ,
    });
    let sysmons = match (kind, number) {
        (REG_SZ | REG_EXPAND_SZ, _) if data.is_empty() => EMPTY.into(),
        (REG_SZ | REG_EXPAND_SZ, _) => data.replace('%', "%%"),
        (REG_DWORD, Some(number)) => format!("DWORD (0x{number:08x})"),
        (REG_QWORD, Some(number)) => format!("QWORD (0x{:08x}-0x{:08x})", number >> 32, number as u32),
        _ => BINARY.into(),
    };
    either(data, [sysmons])
}

/// Spells the data that Sysmon logged as the monitor would have.
pub fn logged(details: &str) -> Value {
    let digits = ["DWORD (0x", "QWORD (0x"].iter().find_map(|start| details.strip_prefix(start)?.strip_suffix(')'));
    let own = match digits.and_then(|digits| u64::from_str_radix(&digits.replace("-0x", ""), 16).ok()) {
        Some(number) => number.to_string(),
        None if details == EMPTY => String::new(),
        None => details.replace("%%", "%"),
    };
    either(details, [own])
}

fn is_hexadecimal(data: &str) -> bool {
    !data.is_empty()
        && data.len().is_multiple_of(2)
        && data.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub fn user(name: &str, host_name: Option<&str>) -> Value {
    let domain = host_name.map(|host| host.chars().take(MAX_NETBIOS_CHARACTERS).collect::<String>().to_uppercase());
    either(name, domain.filter(|_| !name.is_empty() && !name.contains('\\')).map(|domain| format!("{domain}\\{name}")))
}

pub fn directory(path: &str) -> Value {
    either(path, (!path.is_empty() && !path.ends_with('\\')).then(|| format!("{path}\\")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn data_is_spelt_by_its_type() {
        for (data, kind, expected) in [
            ("4489", Some(4), json!(["4489", "DWORD (0x00001189)"])),
            ("4294967298", Some(11), json!(["4294967298", "QWORD (0x00000001-0x00000002)"])),
            ("1", Some(1), json!("1")),
            ("", Some(1), json!(["", "(Empty)"])),
            (r"%TEMP%\a", Some(2), json!([r"%TEMP%\a", r"%%TEMP%%\a"])),
            ("10", Some(3), json!(["10", "Binary Data"])),
            ("a\nb", Some(7), json!(["a\nb", "Binary Data"])),
            ("1", None, json!(["1", "DWORD (0x00000001)"])),
            ("0100", None, json!(["0100", "Binary Data"])),
            ("a.exe", None, json!("a.exe")),
        ] {
            assert_eq!(details(data, kind), expected);
        }
    }

    #[test]
    fn sysmons_data_is_spelt_back() {
        for (details, own) in [
            ("DWORD (0x0000001a)", "26"),
            ("QWORD (0x00000001-0x00000002)", "4294967298"),
            ("(Empty)", ""),
            ("%%A%%", "%A%"),
        ] {
            assert_eq!(logged(details), json!([details, own]));
        }
    }

    #[test]
    fn a_key_has_the_name_of_either_hive() {
        for (path, other) in [
            (r"HKCU\Environment\a", r"HKU\S-1-5-21-0-0-0-1000\Environment\a"),
            (r"HKCU\software\classes\a", r"HKU\S-1-5-21-0-0-0-1000_Classes\a"),
            (r"HKU\S-1-5-21-1-2-3-500\Environment", r"HKCU\Environment"),
            (r"HKU\S-1-5-21-1-2-3-500_Classes\a", r"HKCU\Software\Classes\a"),
            (r"HKLM\SOFTWARE\Classes\a", r"HKCR\a"),
            (r"HKLM\System\ControlSet001\a", r"HKLM\System\CurrentControlSet\a"),
        ] {
            assert_eq!(target_object(path), json!([path, other]));
        }
        for path in [r"HKU\.DEFAULT\a", r"HKU\S-1-5-18\a", r"HKLM\Software\ClassesOfMine"] {
            assert_eq!(target_object(path), json!(path));
        }
    }
}
