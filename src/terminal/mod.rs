//! The terminal that labrun was started from: remarks, progress and signals.

/// Writes a line to standard error, and goes on if nobody reads it.
macro_rules! note {
    ($($format:tt)*) => {
        $crate::terminal::write_note(&(format!($($format)*) + "\n"))
    };
}

pub mod progress;
pub mod signals;

use std::io::Write;

use crate::error::Error;

pub fn write_note(text: &str) {
    progress::clear();
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Prints an error on standard error. Lines are not wrapped, so that a command in one can be copied.
pub fn complain(error: &Error) {
    let _ = miette::set_hook(Box::new(|_| Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())));
    write_note(&format!("{:?}", miette::Report::new(error.clone())));
}
