//! Splits a search into words, and groups those that `OR` joins.

const MAX_WORDS: usize = 200;

pub struct Word {
    pub text: String,
    /// The length of the text before the first quote. Only that part can name a filter.
    pub bare: usize,
    pub is_negated: bool,
}

impl Word {
    pub fn is_quoted(&self) -> bool {
        self.bare < self.text.len()
    }

    fn is(&self, operator: &str) -> bool {
        !self.is_quoted() && self.text.eq_ignore_ascii_case(operator)
    }
}

/// Returns the groups of words. All groups must match, each by any one of its words.
pub fn groups(text: &str) -> Result<Vec<Vec<Word>>, String> {
    let words = split(&tightened(text));
    if words.len() > MAX_WORDS {
        return Err(format!("a search has at most {MAX_WORDS} words"));
    }
    let count = words.len();
    // Without an operator or a filter, brackets are part of a name.
    let has_groups = words.iter().any(|word| word.is("OR") || word.text.starts_with('(') && word.text.contains(':'));
    let (mut groups, mut joins, mut negates, mut is_open) = (Vec::<Vec<Word>>::new(), false, false, false);
    for (place, mut word) in words.into_iter().enumerate() {
        let is_between = !groups.is_empty() && place + 1 < count && !joins;
        if word.is("OR") && is_between {
            joins = true;
        } else if word.text == "OR" && !word.is_quoted() {
            return Err("OR needs a word on each side".into());
        } else if word.text == "NOT" && !word.is_quoted() && place + 1 < count {
            negates = true;
        } else if !(word.text == "AND" && word.is("AND") && is_between) {
            if is_open && !joins {
                return Err("brackets can only hold words that OR joins, as in (a OR b) c".into());
            }
            if has_groups && word.bare > 0 && word.text.len() > 1 && word.text.starts_with('(') {
                if negates {
                    return Err("NOT takes one word, as in NOT a NOT b".into());
                }
                (word.text, word.bare, is_open) = (word.text[1..].into(), word.bare - 1, true);
            }
            if is_open && word.text.ends_with(')') {
                word.text.pop();
                (word.bare, is_open) = (word.bare.min(word.text.len()), false);
            }
            word.is_negated = std::mem::take(&mut negates);
            match groups.last_mut().filter(|_| std::mem::take(&mut joins)) {
                Some(group) => group.push(word),
                None => groups.push(vec![word]),
            }
        }
    }
    Ok(groups)
}

/// Joins each bracket that stands alone to the word inside it.
fn tightened(text: &str) -> String {
    let parts = text.split('"').enumerate();
    let outside = |part: &str| part.replace("( ", "(").replace(" )", ")");
    parts.map(|(place, part)| if place % 2 == 0 { outside(part) } else { part.into() }).collect::<Vec<_>>().join("\"")
}

/// Double quotes keep a word together, and two quotes inside them stand for one.
fn split(text: &str) -> Vec<Word> {
    let (mut words, mut characters) = (Vec::new(), text.chars().peekable());
    while characters.peek().is_some() {
        let (mut text, mut bare, mut is_quoted) = (String::new(), None, false);
        while let Some(character) = characters.next() {
            match character {
                '"' if is_quoted && characters.next_if_eq(&'"').is_some() => text.push('"'),
                '"' => (is_quoted, bare) = (!is_quoted, bare.or(Some(text.len()))),
                _ if character.is_whitespace() && !is_quoted => break,
                _ => text.push(character),
            }
        }
        words.extend((!text.is_empty()).then(|| Word { bare: bare.unwrap_or(text.len()), text, is_negated: false }));
    }
    words
}
