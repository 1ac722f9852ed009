//! The languages' own functions, methods and conversions that make or change a string.

use percent_encoding::percent_decode_str;

use super::value::Value;
use crate::text::{from_base64, from_wide};

/// Scripts pick letters out of these, so they have the values that they have on every Windows.
const FIXED: [(&str, &str); 6] = [
    ("comspec", "C:\\WINDOWS\\system32\\cmd.exe"),
    ("public", "C:\\Users\\Public"),
    ("programdata", "C:\\ProgramData"),
    ("programfiles", "C:\\Program Files"),
    ("systemroot", "C:\\Windows"),
    ("windir", "C:\\Windows"),
];

/// Returns an environment variable's value, or its name between percent signs.
pub fn environment(name: &str) -> String {
    let fixed = FIXED.iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
    fixed.map_or_else(|| format!("%{}%", name.to_uppercase()), |(_, value)| (*value).into())
}

pub fn constant(name: &str) -> Option<Value> {
    Some(match name {
        "vbcrlf" | "vbnewline" | "vblf" | "vbcr" => "\n".into(),
        "vbnullstring" => "".into(),
        "shellid" => "Microsoft.PowerShell".into(),
        "pshome" => "C:\\Windows\\System32\\WindowsPowerShell\\v1.0".into(),
        "verbosepreference" => "SilentlyContinue".into(),
        _ => environment(name.strip_prefix("env:")?).into(),
    })
}

pub fn cast(name: &str, value: &Value) -> Option<Value> {
    match name.trim_start_matches("system.") {
        "char" => value.character(),
        "char[]" if matches!(value, Value::Text(_)) => Some(value.characters()),
        "char[]" => value
            .items()
            .iter()
            .map(|it| it.number().map_or(Some(it.clone()), |it| Value::Number(it).character()))
            .collect(),
        "int" | "int16" | "int32" | "int64" | "long" | "byte" => value.number().or(value.code()).map(Value::Number),
        "byte[]" | "int[]" => value.items().iter().map(|it| it.number().or(it.code()).map(Value::Number)).collect(),
        "string" | "uri" | "type" => Some(value.text().into()),
        "array" | "string[]" => Some(value.clone()),
        _ => None,
    }
}

/// Calls a function, or a method of something that is not a value. `owner` is all that stands before the name.
pub fn function(owner: &str, name: &str, values: &[Value]) -> Option<Value> {
    let first = values.first();
    let text = |place: usize| values.get(place).map(Value::text);
    let number = |place: usize| values.get(place)?.number();
    let all = |from: usize| values.iter().skip(from).cloned().collect::<Value>();
    let is_wide = owner.contains("unicode");
    Some(match name {
        "chr" | "chrw" | "chrb" | "tochar" => Value::Number(number(0)?).character()?,
        "fromcharcode" => cast("char[]", &all(0))?.joined("")?,
        "asc" | "ascw" => Value::Number(u32::from(text(0)?.chars().next()?).into()),
        "cint" | "clng" | "cbyte" | "int" | "eval" => Value::Number(number(0)?),
        "toint16" | "toint32" | "tobyte" | "parseint" => {
            let radix = u32::try_from(number(1).unwrap_or(10)).ok().filter(|it| (2..=36).contains(it))?;
            Value::Number(i64::from_str_radix(text(0)?.trim_start_matches("0x"), radix).ok()?)
        }
        "len" => Value::Number(first?.length()),
        "ubound" => Value::Number(first?.length() - 1),
        "lbound" => Value::Number(0),
        "array" => all(0),
        "cstr" | "expandenvironmentstrings" => text(0)?.into(),
        "strreverse" => text(0)?.chars().rev().collect::<String>().into(),
        "lcase" => text(0)?.to_lowercase().into(),
        "ucase" => text(0)?.to_uppercase().into(),
        "trim" if owner.is_empty() => text(0)?.trim().into(),
        "mid" => first?.part(number(1)?.checked_sub(1)?, number(2))?,
        "left" => first?.part(0, number(1))?,
        "right" => first?.part(first?.length().checked_sub(number(1)?)?.max(0), None)?,
        "replace" if owner.is_empty() => first?.replaced(&text(1)?, &text(2)?)?,
        "split" if owner.is_empty() => first?.split(&text(1).unwrap_or(" ".into())),
        "join" if owner.is_empty() => first?.joined(&text(1).unwrap_or(" ".into()))?,
        "join" if owner.ends_with("string") => all(1).joined(&text(0)?)?,
        "concat" | "new" if owner.ends_with("string") => all(0).joined("")?,
        "format" if owner.ends_with("string") => first?.formatted(all(1).items())?,
        "unescape" | "decodeuricomponent" | "unescapedatastring" | "urldecode" => {
            percent_decode_str(&text(0)?).decode_utf8_lossy().into()
        }
        "matches" if text(1)? == "." && text(2)?.to_lowercase().starts_with('r') => {
            text(0)?.chars().rev().map(Value::from).collect()
        }
        "frombase64string" => Value::of_bytes(&from_base64(text(0)?.as_bytes())),
        "getstring" if is_wide => from_wide(&first?.bytes()?).into(),
        "getstring" => String::from_utf8_lossy(&first?.bytes()?).into(),
        "getbytes" if !is_wide => Value::of_bytes(text(0)?.as_bytes()),
        "join-path" | "buildpath" | "combine" if values.len() > 1 => all(0).joined("\\")?,
        "gettemppath" => "%TEMP%\\".into(),
        "getspecialfolder" if number(0) == Some(2) => "%TEMP%".into(),
        "specialfolders" | "getfolderpath" | "getenvironmentvariable" => environment(&text(0)?).into(),
        _ => return None,
    })
}

pub fn method(own: &Value, name: &str, values: &[Value], is_jscript: bool) -> Option<Value> {
    let text = |place: usize| values.get(place).map(Value::text);
    let number = |place: usize| values.get(place)?.number();
    Some(match name {
        "length" | "count" => Value::Number(own.length()),
        "tostring" if values.is_empty() => own.text().into(),
        "value" => own.clone(),
        "tolower" | "tolowercase" => own.text().to_lowercase().into(),
        "toupper" | "touppercase" => own.text().to_uppercase().into(),
        "trim" if values.is_empty() => own.text().trim().into(),
        "trimend" => own.text().trim_end_matches(&*text(0).unwrap_or(" ".into())).into(),
        "tochararray" => own.characters(),
        "reverse" => own.items().iter().rev().cloned().collect(),
        "join" => own.joined(&text(0).unwrap_or(",".into()))?,
        "concat" => values.iter().try_fold(own.clone(), |all, more| all.added(more, true))?,
        "split" => own.split(&text(0).unwrap_or(" ".into())),
        "charat" => own.at(values.first()?)?,
        "replace" if is_jscript => match text(0)?.strip_prefix('/').and_then(|it| it.rsplit_once('/')) {
            Some((pattern, flags)) => own.by_pattern(pattern, flags.contains('i'), Some(&text(1)?))?,
            None => own.text().replacen(&*text(0)?, &text(1)?, 1).into(),
        },
        "replace" => own.replaced(&text(0)?, &text(1)?)?,
        "substring" | "slice" if is_jscript => {
            own.part(number(0)?, number(1).and_then(|end| end.checked_sub(number(0)?)))?
        }
        "substring" | "substr" => own.part(number(0)?, number(1))?,
        _ => return None,
    })
}
