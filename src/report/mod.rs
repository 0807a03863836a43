//! The only code that prints results. One file for each format.

pub mod json;
pub mod markdown;
pub mod text;

use std::io::Write;

use crate::error::{Doing, Result};

/// Writes to standard output, dropping the colours where it is no terminal or `NO_COLOR` is set.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        // `labrun show | head` is no failure.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written.doing("write to standard output"),
    }
}

/// A learner's text without the characters that could drive a terminal or reorder a line.
pub fn harmless(text: &str) -> String {
    let is_unsafe = |letter: char| {
        (letter.is_control() && letter != '\n' && letter != '\t')
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_unsafe, "\u{fffd}")
}
