//! Saving each solved file again as another editor or habit would, to find what is wrongly refused.

use super::damage::{Content, as_json, sources};
use super::solved::{Copy, Solved};
use super::{Finding, Trial};
use crate::check::Status;
use crate::error::Result;
use crate::lab::{Shape, Source};
use crate::store;
use crate::text::{self, Document};

pub(super) async fn trial(name: String, solved: &Solved<'_>) -> Result<Trial> {
    let (mut count, mut findings) = (0, Vec::new());
    for (path, text) in solved.handed_in() {
        super::announce(solved.host(), &format!("Saving {path} in other ways"));
        let (lab, copy) = (solved.lab_cluster.lab, Copy::of(solved.host(), &solved.files)?);
        // Where the text is also read as a whole, its layout may be part of the answer.
        let is_layout_free =
            !sources(lab, path).any(|source| matches!(source, Source::File(file) if file.shape == Shape::Text));
        for (how, bytes) in ways(text, Content::of(lab, path, text), is_layout_free) {
            count += 1;
            store::write(&copy.workspace.root().join(path), &bytes)?;
            // Scripts are given decoded text, so they can only tell a difference that outlasts decoding.
            let differs = text::decode(&bytes).as_deref() != Ok(text);
            let rerun = |source: &Source| differs && source.file().is_none_or(|script| script == path);
            for step in solved.steps_with(path) {
                let verdict = solved.check(step, &copy, |other| other == path, rerun).await?;
                if verdict.status != Status::Passed {
                    findings.push(Finding::about(format!("wrongly refused: {path} {how}"), &verdict));
                }
            }
        }
    }
    Ok(Trial::new(name, format!("the same answers pass in {count} other forms"), findings))
}

fn ways(text: &str, content: Content, is_layout_free: bool) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let mut ways = vec![
        ("with CRLF line endings", windows.clone()),
        ("with a byte order mark", format!("\u{feff}{text}")),
        ("with blank lines at the end", format!("{text}\n\n")),
    ];
    let documents =
        || Document::parse_all(text).unwrap_or_default().into_iter().map(|document| document.value).collect::<Vec<_>>();
    // In a YAML block at the end of the file, the last line break is part of the value.
    let trimmed = text.trim_end_matches('\n');
    if content != Content::Yaml
        || Document::parse_all(trimmed)
            .is_ok_and(|read| read.into_iter().map(|document| document.value).eq(documents()))
    {
        ways.push(("without the last line break", trimmed.to_owned()));
    }
    let each_line = |change: fn(&str) -> String| text.lines().map(|line| change(line) + "\n").collect::<String>();
    match content {
        Content::Yaml if is_layout_free => {
            ways.push(("with a comment and `---` on top", format!("# My answer\n---\n{text}")));
            ways.push(("as JSON", as_json(&documents())));
        }
        Content::KeyValue if is_layout_free => {
            ways.push(("with its lines in reverse", text.lines().rev().flat_map(|line| [line, "\n"]).collect()));
            ways.push(("with spaces round =", each_line(|line| line.replacen('=', " = ", 1))));
        }
        Content::Table | Content::KeyValue | Content::Text => {
            ways.push(("with a space after each line", each_line(|line| format!("{line} "))));
        }
        Content::Yaml | Content::Script => {}
    }
    let wide = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let changed = ways.into_iter().filter(|(_, saved)| saved != text).map(|(how, saved)| (how, saved.into_bytes()));
    changed.chain([("as UTF-16", wide)]).collect()
}
