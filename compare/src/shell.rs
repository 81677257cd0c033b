//! Spells a shell command line in one way, so that equal text means equal effect.

/// Characters that the shell acts on when they are not quoted.
const ACTIVE: &str = "<>|&;*?`$()";

pub fn quoted(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-+=/.,:@%".contains(c);
    if !word.is_empty() && word.chars().all(plain) { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// The words of a line, each requoted. What the shell would act on stays outside the quotes.
pub fn words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = Word::default();
    let mut open_quote = None;
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (Some(quote), _) if quote == character => open_quote = None,
            (None, '\'' | '"') => {
                open_quote = Some(character);
                word.literal.get_or_insert_default();
            }
            (None, '\\') => word.push(characters.next().unwrap_or('\\')),
            (Some('"'), '\\') => word.push(characters.next_if(|next| "\"\\$`".contains(*next)).unwrap_or('\\')),
            (None, ' ' | '\t' | '\n') => words.extend(word.finish()),
            (None, _) if ACTIVE.contains(character) => word.push_active(character),
            (Some('"'), '$' | '`') => word.push_active(character),
            _ => word.push(character),
        }
    }
    words.extend(word.finish());
    words
}

#[derive(Default)]
struct Word {
    spelled: String,
    literal: Option<String>,
}

impl Word {
    fn push(&mut self, character: char) {
        self.literal.get_or_insert_default().push(character);
    }

    fn push_active(&mut self, character: char) {
        self.spelled.extend(self.literal.take().filter(|text| !text.is_empty()).map(|text| quoted(&text)));
        self.spelled.push(character);
    }

    fn finish(&mut self) -> Option<String> {
        self.spelled.extend(self.literal.take().map(|text| quoted(&text)));
        Some(std::mem::take(&mut self.spelled)).filter(|word| !word.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn styles_of_quoting_agree() {
        assert_eq!(words(r#"cc  -DA="\"x y\"" "" "b""#), words(r#"cc '-DA="x y"' '' b"#));
    }

    #[test]
    fn an_operator_differs_from_its_quoted_form() {
        assert_ne!(words("echo a > b"), words("echo a '>' b"));
        assert_ne!(words(r#"echo "$HOME""#), words(r#"echo "\$HOME""#));
    }
}
