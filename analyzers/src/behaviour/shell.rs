//! Splits a shell script into simple commands. The parser is approximate, and accepts any text.

use vivarium_model::text::last_part;

const MAX_DEPTH: usize = 4;
const KEYWORDS: [&str; 13] =
    ["if", "then", "else", "elif", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"];
/// These programs run the command that follows their options.
const WRAPPERS: [&str; 9] = ["sudo", "doas", "env", "nohup", "exec", "time", "timeout", "nice", "busybox"];
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "su", "eval"];

/// A command's offset and words.
type Command = (usize, Vec<String>);

pub fn commands(script: &str) -> Vec<Command> {
    let mut all = Vec::new();
    add(script, None, 0, &mut all);
    all
}

fn add(script: &str, outer: Option<usize>, depth: usize, all: &mut Vec<Command>) {
    for (offset, words) in split(script) {
        let (offset, words) = (outer.unwrap_or(offset), unwrapped(words));
        let runs_text = words.first().is_some_and(|name| SHELLS.contains(&last_part(name)));
        let code = words.iter().skip_while(|word| *word != "-c" && *word != "eval").nth(1).filter(|_| runs_text);
        let substituted =
            words.iter().flat_map(|word| word.split("$(").skip(1)).filter_map(|rest| rest.split(')').next());
        for inner in code.map(String::as_str).into_iter().chain(substituted).filter(|_| depth < MAX_DEPTH) {
            add(inner, Some(offset), depth + 1, all);
        }
        all.extend((!words.is_empty()).then_some((offset, words)));
    }
}

/// Strips keywords, wrappers and assignments from the front of a command. A bare assignment becomes an `export`.
fn unwrapped(mut words: Vec<String>) -> Vec<String> {
    let is_setting = |word: &str| {
        word.split_once('=').is_some_and(|(name, _)| name.chars().all(|it| it.is_alphanumeric() || it == '_'))
    };
    let (mut start, mut is_wrapped) = (0, false);
    while let Some(word) = words.get(start).map(String::as_str) {
        is_wrapped |= WRAPPERS.contains(&last_part(word));
        start += match word {
            "-u" | "-g" if is_wrapped => 2,
            _ if is_wrapped && word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => 1,
            _ if KEYWORDS.contains(&word) || WRAPPERS.contains(&last_part(word)) || is_setting(word) => 1,
            _ => break,
        };
    }
    if start >= words.len() {
        words.retain(|word| is_setting(word));
        return if words.is_empty() { words } else { [vec!["export".into()], words].concat() };
    }
    words.split_off(start)
}

/// Splits the script into commands, and leaves out redirections and here-documents.
fn split(script: &str) -> Vec<Command> {
    let (mut all, mut words, mut word, mut start) = (Vec::new(), Vec::new(), None::<String>, 0);
    let (mut quote, mut redirection, mut ending) = (None, String::new(), None::<String>);
    let mut characters = script.char_indices().chain([(script.len(), '\n')]).peekable();
    while let Some((at, character)) = characters.next() {
        match (character, quote) {
            (_, Some(open)) if character == open => quote = None,
            ('\\', None | Some('"')) => {
                characters
                    .next()
                    .filter(|(_, next)| *next != '\n')
                    .inspect(|(_, next)| word.get_or_insert_default().push(*next));
            }
            ('"' | '\'', None) => (quote, _) = (Some(character), word.get_or_insert_default()),
            ('#', None) if word.is_none() => while characters.next_if(|(_, next)| *next != '\n').is_some() {},
            ('&', None) if word.is_none() && !redirection.is_empty() => {}
            (' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '`' | '<' | '>', None) => {
                let is_redirection = matches!(character, '<' | '>');
                match word.take().filter(|word| !(is_redirection && word.len() == 1 && word.parse::<u8>().is_ok())) {
                    Some(word) if redirection == "<<" => {
                        (ending, redirection) = (Some(word.trim_start_matches('-').into()), String::new())
                    }
                    Some(_) if !redirection.is_empty() => redirection.clear(),
                    word => words.extend(word),
                }
                if is_redirection {
                    redirection.push(character);
                } else if !matches!(character, ' ' | '\t' | '\r') {
                    // A single word before `()` is the name of a function being defined, and not a command.
                    let is_name =
                        character == '(' && words.len() == 1 && characters.peek().is_some_and(|next| next.1 == ')');
                    all.extend(
                        Some((start, std::mem::take(&mut words))).filter(|(_, words)| !words.is_empty() && !is_name),
                    );
                    (start, redirection) = (at + 1, String::new());
                }
                if let Some(ending) = ending.take_if(|_| character == '\n') {
                    for line in script.get(start..).unwrap_or_default().split_inclusive('\n') {
                        start += line.len();
                        if line.trim() == ending {
                            break;
                        }
                    }
                    while characters.next_if(|(at, _)| *at < start).is_some() {}
                }
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_gives_its_simple_commands() {
        let script = "# a; b\nif [ -x \"$(which arp)\" ]; then sudo -u root A=1 arp -a 2>&1 >/dev/null | grep 'x; y'; fi\n\
                      cat <<-END >f\nreboot\nEND\nHISTSIZE=0\nf() { sh -c 'ufw \\\n disable'; }";
        let lines: Vec<_> = commands(script).into_iter().map(|(_, words)| words.join(" ")).collect();
        let expected =
            ["which arp", "[ -x $(which arp) ]", "arp -a", "grep x; y", "cat", "export HISTSIZE=0", "ufw disable"];
        assert_eq!(lines[..7], expected);
    }
}
