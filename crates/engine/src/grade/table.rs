//! Reading a table as a spreadsheet saves it.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::text;

const MAX_FILE: u64 = 32 << 20;

#[derive(Clone, Debug)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub fn read(path: &Path) -> Result<String> {
    let wrong = |why: String| Error::usage(format!("{} {why}", path.display()));
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| wrong(format!("cannot be read: {error}")))? as u64 > MAX_FILE {
        return Err(wrong(format!("is larger than the limit of {} MiB", MAX_FILE >> 20)));
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(wrong("is a workbook or a zip, not CSV".into()).with_help("save it as \"CSV UTF-8\""));
    }
    text::decode(&bytes).map_err(|why| wrong(format!("cannot be read: {why}")))
}

/// Refuses a text that had bytes that could not be decoded.
pub fn ensure_utf8(file: &str, text: &str) -> Result<()> {
    let damaged = (1..).zip(text.lines()).find(|(_, line)| line.contains(char::REPLACEMENT_CHARACTER));
    let Some((number, line)) = damaged else { return Ok(()) };
    Err(Error::usage(format!("{file}:{number}: this line is not UTF-8: {}", text::shorten(line, 80)))
        .with_help("save the file again as \"CSV UTF-8\"; a spreadsheet's plain \"CSV\" is in a legacy encoding"))
}

/// Without those that are blank. Any text can be read as rows, so nothing here fails.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
        // A record's position is before the empty lines that precede it.
        let line = record.position().map_or(1, |at| {
            at.line() + text.as_bytes()[at.byte() as usize..].iter().take_while(|byte| **byte == b'\n').count() as u64
        });
        Row { line, cells: record.iter().map(str::to_owned).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}
