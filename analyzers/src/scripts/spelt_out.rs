//! Finds the commands that a script spells out, so that they can be judged as what they are and not as unknown code.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::acts::pattern;

/// A call that starts a program, with a list whose first word is a literal, or with one string that is all literal.
static LITERAL_CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(?:subprocess\.\w+|os\.(?:system|popen)|system|shell_exec|execSync|execFileSync|spawnSync)\s*\(\s*
        (?: \[\s*(?<list>["'][\w./-]+["'](?:[^\[\]()]|\([^\[\]()]*\))*)\]
          | (?<words>["'][\w./-]+["']\s*,\s*[\["'$](?:[^()]|\([^()]*\))*)\)
          | (?:"(?<double>[^"$@\\{]*)"|'(?<single>[^'\\]*)')\s*[,)] )
        | =\s*`(?<backticks>[^`$@\\]*)`"#,
    )
});
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([^"]*)"|'([^']*)'|[^\s,\[\]]+"#));
/// A shell variable's name wherever it is not expanded, with the plain words that are assigned to it there, if any.
static SHELL_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?<expanded>\$\{?)?\b(?<name>[A-Za-z_]\w*)(?:=(?<plain>"[\w\ ./-]*"|'[\w\ ./-]*'|[\w./-]*)(?:[\s;]|$)|(?<defaulted>:?=))?"#,
    )
});

/// Removes from the code each call with a literal command that `is_harmless`.
pub fn without_harmless_calls(code: &str, mut is_harmless: impl FnMut(&str) -> bool) -> String {
    let replace = |call: &Captures| {
        let quoted = |word: Captures| match word.get(1).or(word.get(2)) {
            Some(literal) => format!("'{}'", literal.as_str().replace('\'', "")),
            None => "$unknown".into(),
        };
        let list = call.name("list").or(call.name("words"));
        let words = list.map(|list| WORD.captures_iter(list.as_str()).map(quoted).collect::<Vec<_>>().join(" "));
        let line = words
            .or_else(|| Some(call.name("double").or(call.name("single")).or(call.name("backticks"))?.as_str().into()));
        // The arguments stay, since they may hold calls of their own.
        let arguments = list.map_or("", |list| list.as_str());
        if line.is_some_and(|line| is_harmless(&line)) { format!(" {arguments} ") } else { call[0].into() }
    };
    LITERAL_CALL.replace_all(code, replace).into()
}

/// Returns the values of the shell variables that only ever get plain words. Any other mention of a name, as by `read`
/// or `for`, could give it any value.
pub fn plain_variables(script: &str) -> HashMap<String, Vec<String>> {
    let mut all = HashMap::<_, Option<Vec<_>>>::new();
    for found in SHELL_NAME.captures_iter(script).filter(|it| it.name("expanded").is_none() || it[0].contains('=')) {
        match (all.entry(found["name"].to_owned()).or_insert(Some(Vec::new())), found.name("plain")) {
            (Some(values), Some(plain)) => values.push(plain.as_str().trim_matches(['"', '\'']).to_owned()),
            (values, _) => *values = None,
        }
    }
    all.into_iter().filter_map(|(name, values)| Some((name, values?))).collect()
}
