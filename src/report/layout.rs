//! Fitting text to a terminal, in scripts with and without spaces.

use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};
use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const CODE: Style = AnsiColor::Cyan.on_default();

/// Longer lines are hard to read.
const WIDEST: usize = 80;
const NARROWEST: usize = 20;
/// A command between backquotes is kept on one line, to be copied, unless it is longer than this.
const LONGEST_COMMAND: usize = 60;

/// The columns and rows of the terminal on standard output.
pub fn terminal_size() -> Option<(usize, usize)> {
    let size = std::io::stdout().is_terminal().then(crossterm::terminal::window_size)?.ok()?;
    (size.columns > 0 && size.rows > 0).then(|| (size.columns.into(), size.rows.into()))
}

pub fn width() -> usize {
    terminal_size().map_or(WIDEST, |(columns, _)| columns.clamp(NARROWEST, WIDEST))
}

/// Whether styles reach the reader.
pub fn is_styled() -> bool {
    anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
}

pub fn is_wide(letter: char) -> bool {
    letter.width() == Some(2)
}

/// Rows in aligned columns. The first is the longest.
pub fn table(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width() + 2)));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// Wraps at spaces and beside wide characters. Long words, such as names and paths, stay whole, as does a short `command`.
pub fn fill(text: &str, width: usize, first_indent: &str, indent: &str) -> String {
    let options = Options::new(width).initial_indent(first_indent).subsequent_indent(indent).break_words(false);
    let options = options.word_separator(WordSeparator::Custom(words)).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options.wrap_algorithm(WrapAlgorithm::FirstFit)) + "\n"
}

fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let may_break = |before: char, after: char| {
        let joined = "、。，．：；！？）」』】ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ・,.:;!?) \u{a0}".contains(after)
            || "（「『【(\u{a0}".contains(before);
        (before == ' ' && after != ' ') || ((is_wide(before) || is_wide(after)) && !joined)
    };
    let ticks: Vec<usize> = line.match_indices('`').map(|(at, _)| at).collect();
    let is_in_command = |index: usize| {
        let next = ticks.partition_point(|tick| *tick < index);
        next % 2 == 1 && ticks.get(next).is_some_and(|end| end - ticks[next - 1] <= LONGEST_COMMAND)
    };
    let (mut words, mut start, mut last, mut in_escape) = (Vec::new(), 0, None::<(char, usize)>, false);
    for (index, letter) in line.char_indices() {
        if in_escape || letter == '\x1b' {
            in_escape = letter != 'm';
            continue;
        }
        if let Some((_, end)) = last.filter(|(before, _)| may_break(*before, letter) && !is_in_command(index)) {
            words.push(Word::from(&line[start..end]));
            start = end;
        }
        last = Some((letter, index + letter.len_utf8()));
    }
    words.push(Word::from(&line[start..]));
    Box::new(words.into_iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_not_cut_in_two() {
        assert_eq!(fill("Now run `labrun reset 2` and go on.", 20, "", ""), "Now run\n`labrun reset 2` and\ngo on.\n");
    }
}
