//! The report as JSON, which every other format can be made from.

use crate::check::Report;

pub fn render(report: &Report) -> String {
    serde_json::to_string_pretty(report).expect("a report holds only text, numbers and lists") + "\n"
}
