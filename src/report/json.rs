//! The report as JSON, which every other format can be made from.

use crate::check::Report;

pub fn render(report: &Report) -> String {
    let json = serde_json::to_string_pretty(report).expect("a report holds only text, numbers and lists") + "\n";
    // JSON lets these control characters stand in a string, but a terminal would act on them.
    ('\u{7f}'..='\u{9f}')
        .fold(json, |json, c| if json.contains(c) { json.replace(c, &format!("\\u{:04x}", c as u32)) } else { json })
}
