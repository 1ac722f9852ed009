//! Finds the parts of a piece of code that no run reached, and those among them that would have acted.

use std::collections::{BTreeSet, HashMap};

use vivarium_model::report::Unreached;
use vivarium_model::text::{from_bytes, shorten};

use super::acts::{Act, Judge};
use super::shell::{Command, Shell};
use super::trace::{Code, SHELL, Span, Trace};

const MAX_TEXT_CHARACTERS: usize = 4000;

pub struct Part {
    pub span: Span,
    pub has_run: bool,
    /// What it would have done. Only parts that did not run are judged.
    pub act: Option<Act>,
}

/// What some runs reached, taken together.
pub struct Reach<'a> {
    traces: Vec<&'a Trace>,
    shell: Shell,
    /// The commands that shells began, each with the line that the shell gave.
    begun: Vec<(usize, Command)>,
}

impl<'a> Reach<'a> {
    pub fn of(traces: impl IntoIterator<Item = &'a Trace>) -> Self {
        let (traces, mut shell): (Vec<_>, _) = (traces.into_iter().collect(), Shell::new());
        let distinct: BTreeSet<_> = traces.iter().flat_map(|trace| &trace.commands).collect();
        let parsed =
            |(line, text): &(usize, String)| Some((*line, shell.commands(text.as_bytes()).into_iter().next()?));
        Self { begun: distinct.into_iter().filter_map(parsed).collect(), traces, shell }
    }

    /// Returns the code's parts in the order in which they begin. Code without known parts is one that did not run.
    pub fn parts(&mut self, code: &Code) -> Vec<Part> {
        if code.language == SHELL {
            let commands = self.shell.commands(&code.text);
            let (judge, ran) = (Judge::for_shell(&code.text, &commands), self.commands_run(&commands));
            let part = |(command, has_run): (&Command, bool)| Part {
                span: command.span,
                has_run,
                act: (!has_run).then(|| judge.command(command)).flatten(),
            };
            return commands.iter().zip(ran).map(part).collect();
        }
        let known = || self.traces.iter().filter_map(|trace| trace.parts.get(&code.key));
        let whole = known().next().is_none().then_some((0, code.text.len()));
        let spans: BTreeSet<Span> = known().flatten().copied().chain(whole).collect();
        let judge = Judge::for_code(&code.language, &String::from_utf8_lossy(&code.text));
        let part = |span: Span| {
            let text = code.text.get(span.0..span.1)?;
            let has_run = self.traces.iter().any(|trace| trace.ran.get(&code.key).is_some_and(|it| it.contains(&span)));
            Some(Part { span, has_run, act: (!has_run).then(|| judge.code(&String::from_utf8_lossy(text))).flatten() })
        };
        spans.into_iter().filter_map(part).collect()
    }

    /// A shell's line numbers are unreliable inside `eval`, traps and substitutions, so a command is known by its
    /// letters, and the line only chooses among equals. Where a shell has rewritten the letters, name and line must do.
    fn commands_run(&self, commands: &[Command]) -> Vec<bool> {
        let (mut by_letters, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, command) in commands.iter().enumerate() {
            by_letters.entry(&command.letters).or_default().push(index);
            by_name.entry(command.words.first()).or_default().push(index);
        }
        let mut ran = vec![false; commands.len()];
        for (line, begun) in &self.begun {
            let distance = |index: usize| {
                let lines = &commands[index].lines;
                lines.start().saturating_sub(*line).max(line.saturating_sub(*lines.end()))
            };
            let (equals, must_share_line) = match by_letters.get(&begun.letters) {
                Some(equals) => (Some(equals), begun.letters.is_empty()),
                None => (by_name.get(&begun.words.first()), true),
            };
            let candidates = equals.into_iter().flatten().copied().filter(|it| !must_share_line || distance(*it) == 0);
            if let Some(index) = candidates.min_by_key(|index| (distance(*index), ran[*index])) {
                ran[index] = true;
            }
        }
        ran
    }
}

/// Joins the parts that did not run into stretches of text, each of which ends where something ran.
pub fn stretches(text: &[u8], parts: &[Part]) -> Vec<Unreached> {
    let (mut spans, mut is_open) = (Vec::<Span>::new(), false);
    for Part { span, has_run, .. } in parts {
        match spans.last_mut() {
            _ if *has_run => {}
            Some(last) if is_open || span.0 < last.1 => last.1 = last.1.max(span.1),
            _ => spans.push(*span),
        }
        is_open = !has_run;
    }
    let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text).collect();
    let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) as u32 + 1;
    let stretch = |(start, end): Span| {
        let own = text[start..end].trim_ascii_end();
        let text = shorten(&from_bytes(&own[..own.len().min(4 * MAX_TEXT_CHARACTERS + 1)]), MAX_TEXT_CHARACTERS);
        Unreached { first_line: line_at(start), last_line: line_at(start + own.len()), text }
    };
    spans.into_iter().map(stretch).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(script: &str, begun: &[(usize, &str)]) -> Vec<(u32, u32, String)> {
        let commands = begun.iter().map(|(line, text)| (*line, (*text).into())).collect();
        let code = Code { key: String::new(), language: SHELL.into(), path: None, text: script.into(), pid: 1 };
        let parts = Reach::of([&Trace { commands, ..Trace::default() }]).parts(&code);
        stretches(&code.text, &parts).into_iter().map(|it| (it.first_line, it.last_line, it.text)).collect()
    }

    #[test]
    fn a_command_that_was_skipped_on_a_line_that_ran_is_unreached() {
        let found = left(
            "[ $(nproc) -ge 4 ] && curl a\necho done\n",
            &[(1, "'[' '' '-ge' '4' ']'"), (1, "nproc"), (2, "echo done")],
        );
        assert_eq!(found, [(1, 1, "curl a".into())]);
    }

    #[test]
    fn running_a_command_once_does_not_cover_its_twin() {
        assert_eq!(left("$x\nexit\n\n$x\nid\n", &[(1, "$x"), (2, "exit")]), [(4, 5, "$x\nid".into())]);
    }

    #[test]
    fn a_command_that_the_shell_rewrote_is_known_by_its_name_and_line() {
        assert_eq!(left("echo $'\\x41'\necho b", &[(1, "echo 'A'")]), [(2, 2, "echo b".into())]);
    }
}
