//! Finds the simple commands of a shell script, wherever they are nested. It accepts any text.

use std::ops::RangeInclusive;
use std::rc::Rc;

use tree_sitter::{Node, Parser};
use vivarium_model::text::last_part;

use super::trace::Span;

const COMMANDS: [&str; 5] =
    ["command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments"];
const SUBSTITUTIONS: [&str; 2] = ["command_substitution", "process_substitution"];
/// These programs run the command that follows their options.
const WRAPPERS: [&str; 13] = [
    "sudo", "doas", "env", "nohup", "exec", "time", "timeout", "nice", "busybox", "setsid", "xargs", "command",
    "builtin",
];

#[derive(Clone)]
pub struct Command {
    pub span: Span,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    /// The words without their quotes, from the program that really runs. A bare assignment reads as an `export`.
    pub words: Vec<String>,
    /// The command's letters and digits, apart from redirections and substituted commands. Shells keep a command in
    /// forms of their own, and all agree on these.
    pub letters: String,
    pub place: Place,
}

/// What the constructs around a command add to it.
#[derive(Clone, Default)]
pub struct Place {
    pub redirections: Rc<str>,
    pub function: Option<Rc<str>>,
    /// Whether the command's output is the name of another command.
    pub names_a_command: bool,
}

pub struct Shell(Parser);

impl Shell {
    pub fn new() -> Self {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar fits the library");
        Self(parser)
    }

    /// Returns the commands in the order in which they begin.
    pub fn commands(&mut self, script: &[u8]) -> Vec<Command> {
        let Some(tree) = self.0.parse(script, None) else { return Vec::new() };
        let (mut all, mut waiting) = (Vec::new(), vec![(tree.root_node(), None::<Node>, Place::default())]);
        while let Some((node, parent, mut place)) = waiting.pop() {
            let (text, children) = (|node: Node| text_of(node, script), children(node));
            let redirections = children.iter().filter(|child| child.kind().ends_with("_redirect"));
            let files = redirections.flat_map(|it| self::children(*it).into_iter().chain([*it]));
            let files: Vec<_> = files.filter(|it| it.kind() == "file_redirect").map(text).collect();
            if !files.is_empty() {
                place.redirections = files.join(" ").into();
            }
            match node.kind() {
                "function_definition" => place.function = node.child_by_field_name("name").map(|it| text(it).into()),
                "command_name" => place.names_a_command = true,
                kind if is_command(node, parent, script) => {
                    let whole = parent.filter(|parent| parent.kind() == "redirected_statement").unwrap_or(node);
                    let own = children.iter().filter(|child| !child.kind().ends_with("_redirect"));
                    let words = match kind {
                        "variable_assignment" | "test_command" => vec![text(node)],
                        _ => own.map(|child| text(*child)).collect(),
                    };
                    let command = Command {
                        span: (node.start_byte(), whole.end_byte()),
                        lines: node.start_position().row + 1..=whole.end_position().row + 1,
                        words: if kind == "test_command" { vec!["[".into(), text(node)] } else { unwrapped(&words) },
                        letters: letters(node, script),
                        place: place.clone(),
                    };
                    let trapped = self.trapped(&command, &words);
                    all.extend([command].into_iter().chain(trapped));
                }
                _ => {}
            }
            waiting.extend(children.into_iter().rev().map(|child| (child, Some(node), place.clone())));
        }
        all
    }

    /// Returns the commands that a `trap` keeps for later, as if they stood in its place.
    fn trapped(&mut self, trap: &Command, words: &[String]) -> Vec<Command> {
        let [name, action, _, ..] = words else { return Vec::new() };
        let action = action.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\''])).unwrap_or(action);
        let inner = if name == "trap" && action != "-" { self.commands(action.as_bytes()) } else { Vec::new() };
        inner.into_iter().map(|it| Command { span: trap.span, lines: trap.lines.clone(), ..it }).collect()
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn text_of(node: Node, script: &[u8]) -> String {
    String::from_utf8_lossy(&script[node.byte_range()]).into()
}

fn is_command(node: Node, parent: Option<Node>, script: &[u8]) -> bool {
    let is_part = parent.is_some_and(|it| COMMANDS.contains(&it.kind()) || it.kind() == "c_style_for_statement");
    match node.kind() {
        // `[[` is syntax, and only `[` is a command.
        "test_command" => script[node.byte_range()].starts_with(b"[ "),
        kind => COMMANDS.contains(&kind) && !is_part,
    }
}

fn letters(command: Node, script: &[u8]) -> String {
    let (mut kept, mut from, mut waiting) = (Vec::new(), command.start_byte(), vec![command]);
    while let Some(node) = waiting.pop() {
        if SUBSTITUTIONS.contains(&node.kind()) || node.kind().ends_with("_redirect") {
            kept.extend(script.get(from..node.start_byte()).unwrap_or_default());
            from = node.end_byte();
        } else {
            waiting.extend(children(node).into_iter().rev());
        }
    }
    kept.extend(script.get(from..command.end_byte()).unwrap_or_default());
    kept.into_iter().filter(u8::is_ascii_alphanumeric).map(char::from).collect()
}

/// Removes the quotes, and strips wrappers and assignments from the front of a command.
pub fn unwrapped(quoted: &[String]) -> Vec<String> {
    let mut words: Vec<_> = quoted.iter().map(|word| unquoted(word)).collect();
    let is_setting = |word: &str| {
        word.split_once('=')
            .is_some_and(|(name, _)| name.chars().all(|it| it.is_alphanumeric() || "_+[]$".contains(it)))
    };
    if words.first().is_some_and(|name| name == "command") && words.iter().any(|word| word.eq_ignore_ascii_case("-v")) {
        return words;
    }
    let (mut start, mut is_wrapped) = (0, false);
    while let Some(word) = words.get(start).map(String::as_str) {
        is_wrapped |= WRAPPERS.contains(&last_part(word));
        start += match word {
            "-u" | "-g" | "-a" | "-I" if is_wrapped => 2,
            _ if is_wrapped && word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) => 1,
            _ if WRAPPERS.contains(&last_part(word)) || is_setting(word) => 1,
            _ => break,
        };
    }
    match start < words.len() {
        true => words.split_off(start),
        false if is_wrapped => words,
        false => [vec!["export".into()], words].concat(),
    }
}

fn unquoted(word: &str) -> String {
    let (mut plain, mut quote, mut characters) = (String::new(), None, word.chars());
    while let Some(character) = characters.next() {
        match (character, quote) {
            (_, Some(open)) if character == open => quote = None,
            ('"' | '\'', None) => quote = Some(character),
            ('\\', None | Some('"')) => plain.extend(characters.next().filter(|next| *next != '\n')),
            _ => plain.push(character),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_gives_its_simple_commands() {
        let script = "# a; b\nif [ -x \"$(which arp)\" ]; then sudo -u root A=1 arp -a 2>&1 >/dev/null | grep 'x; y'; fi\n\
                      cat <<-END >f\nreboot\nEND\nHISTSIZE=0\nf() { c\\url \"a b\"; }\ntrap 'rm x' INT\n";
        let found: Vec<_> = Shell::new().commands(script.as_bytes()).iter().map(|it| it.words.join(" ")).collect();
        let expected =
            ["which arp", "arp -a", "grep x; y", "cat", "export HISTSIZE=0", "curl a b", "trap rm x INT", "rm x"];
        assert_eq!(found[1..], expected);
    }

    #[test]
    fn both_shells_forms_of_a_command_have_the_letters_of_its_source() {
        for form in ["A=$x echo \"${y:-word}\" $(date) end >/dev/null", "'A=${x}' 'echo' '${y:-word}' '' 'end'"] {
            assert_eq!(Shell::new().commands(form.as_bytes())[0].letters, "Axechoywordend");
        }
    }
}
