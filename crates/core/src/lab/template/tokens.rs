//! Finding a template's tags and their words. Tera does not export its lexer, and this must cut where that does.

/// A `{{ }}` or a `{% %}`.
pub struct Tag<'a> {
    pub is_statement: bool,
    pub tokens: Vec<Token<'a>>,
    /// Where its closing mark starts, with any `-`.
    pub close: usize,
    pub start: usize,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn is_literal(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit() || QUOTES.contains(&first))
            || ["true", "True", "false", "False", "none", "None", "null"].contains(&self.text)
    }
}

const QUOTES: [char; 3] = ['"', '\'', '`'];
const LONG_OPERATORS: [&str; 10] = ["...", "//", "**", "==", "!=", ">=", "<=", "</", "?.", "?["];

/// The tags outside comments and raw blocks. They end early where Tera will find a syntax error.
pub fn tags(source: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + source[at..].find('{')?;
            let opening = source.get(start..start + 2).unwrap_or_default();
            if !["{{", "{%", "{#"].contains(&opening) {
                at = start + 1;
                continue;
            }
            at = start + 2 + usize::from(source[start + 2..].starts_with('-'));
            if opening == "{#" {
                at += source[at..].find("#}")? + 2;
            } else if let Some(body) = after_word(&source[at..], "raw").filter(|_| opening == "{%") {
                let rest = body.match_indices("{%").find_map(|(end, _)| after_word(&body[end + 2..], "endraw"))?;
                at = source.len() - rest.len();
            } else {
                return Some(tag(source, start, &mut at));
            }
        }
    })
}

/// What follows a statement that is only `word`.
fn after_word<'a>(inside: &'a str, word: &str) -> Option<&'a str> {
    let without_dash = |text: &'a str| text.strip_prefix('-').unwrap_or(text);
    without_dash(without_dash(inside).trim_ascii_start().strip_prefix(word)?.trim_ascii_start()).strip_prefix("%}")
}

fn tag<'a>(source: &'a str, start: usize, at: &mut usize) -> Tag<'a> {
    let is_statement = source[start..].starts_with("{%");
    let closing = if is_statement { "%}" } else { "}}" };
    let mut tokens = Vec::new();
    loop {
        let rest = source[*at..].trim_ascii_start();
        let here = source.len() - rest.len();
        let after = rest.strip_prefix('-').unwrap_or(rest).strip_prefix(closing);
        if after.is_some() || rest.is_empty() {
            *at = source.len() - after.map_or(0, str::len);
            return Tag { is_statement, tokens, close: here, start };
        }
        *at = here + token_length(rest);
        tokens.push(Token { text: &source[here..*at], start: here });
    }
}

fn token_length(rest: &str) -> usize {
    let run = |from: usize, holds: fn(&u8) -> bool| from + rest[from..].bytes().take_while(holds).count();
    match rest.chars().next() {
        Some(quote) if QUOTES.contains(&quote) => {
            let mut is_escaped = false;
            let is_end = |(_, letter): &(usize, char)| {
                let is_plain = !is_escaped;
                is_escaped = is_plain && *letter == '\\';
                is_plain && *letter == quote
            };
            rest.char_indices().skip(1).find(is_end).map_or(rest.len(), |(end, _)| end + 1)
        }
        Some('0'..='9') => {
            let whole = run(0, u8::is_ascii_digit);
            if rest[whole..].starts_with('.') { run(whole + 1, u8::is_ascii_digit) } else { whole }
        }
        Some('a'..='z' | 'A'..='Z' | '_') => run(0, |byte| byte.is_ascii_alphanumeric() || *byte == b'_'),
        other => {
            let long = LONG_OPERATORS.iter().find(|operator| rest.starts_with(**operator));
            long.map_or(other.map_or(0, char::len_utf8), |operator| operator.len())
        }
    }
}
