//! Text as people type it: with an input method, in a word processor, or pasted from a page.

use icu_normalizer::ComposingNormalizerBorrowed;

/// `text` with full-width forms, curly quotes, dashes and odd spaces as their ASCII twins, and nothing of zero width.
pub fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let twin = |letter: char| match letter {
        '‘' | '’' | '‚' | '′' => '\'',
        '“' | '”' | '„' => '"',
        '\u{2010}'..='\u{2015}' | '−' => '-',
        other => other,
    };
    let normal = ComposingNormalizerBorrowed::new_nfkc().normalize(text);
    normal.chars().filter(|letter| !has_no_width(*letter)).map(twin).collect()
}

/// The form in which ids and names are compared.
pub fn caseless(text: &str) -> String {
    plain(text).to_lowercase()
}

/// `text` up to a `#` that follows white space.
pub fn without_comment(text: &str) -> &str {
    let start = text.match_indices('#').find(|(at, _)| text[..*at].ends_with(char::is_whitespace));
    start.map_or(text, |(at, _)| text[..at].trim_end())
}

fn has_no_width(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Whether a reader takes it for a space or for nothing, while a parser takes it for a letter.
pub fn is_invisible(letter: char) -> bool {
    has_no_width(letter) || ((letter.is_whitespace() || letter.is_control()) && !matches!(letter, ' ' | '\t' | '\n'))
}

/// The first line with a character, outside a comment, that is not what it looks like; and a sentence that names it.
pub fn odd_character(text: &str) -> Option<(usize, String)> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start_matches([' ', '\t']).starts_with('#'));
    lines.into_iter().find_map(|(number, line)| {
        let code = line.split(" #").next().unwrap_or(line);
        let odd = code.chars().find(|letter| is_invisible(*letter) || *letter == char::REPLACEMENT_CHARACTER)?;
        let said = if odd == char::REPLACEMENT_CHARACTER {
            format!("Line {number} has bytes that are not UTF-8, shown as U+FFFD. Save the file as UTF-8.")
        } else {
            let point = u32::from(odd);
            format!("Line {number} has the invisible character U+{point:04X}. Delete it, or type a plain space there.")
        };
        Some((number, said))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typography_is_undone() {
        assert_eq!(plain("ＲＥＰ＝５\u{3000}“it’s”\u{a0}a–b\u{200b} 値"), "REP=5 \"it's\" a-b 値");
    }

    #[test]
    fn a_comment_needs_a_space_before_it() {
        assert_eq!([without_comment("6\t# a # b"), without_comment("a#b"), without_comment("#a")], ["6", "a#b", "#a"]);
    }

    #[test]
    fn an_odd_character_is_named_unless_it_is_in_a_comment() {
        assert_eq!(odd_character("# \u{3000}\na: 1 # \u{fffd}\n"), None);
        for (text, named) in
            [("a:\n\u{3000}b: 1", "U+3000"), ("a: 1\nb:\u{a0}2", "U+00A0"), ("\nb=\u{fffd}", "not UTF-8")]
        {
            assert!(odd_character(text).is_some_and(|(line, said)| line == 2 && said.contains(named)), "{text}");
        }
    }
}
