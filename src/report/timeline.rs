//! The changes to an object's fields, as a table.

use serde_json::Value;

use super::sanitize;
use crate::text::shorten;

const WIDEST_VALUE: usize = 60;

/// `changes` are a timeline's, in which each of `fields` is its own name.
pub fn render(fields: &[String], changes: &[Value]) -> String {
    let titles = ["TIME (UTC)", "BY", "MANAGER", "REQUEST"]
        .map(str::to_owned)
        .into_iter()
        .chain(fields.iter().map(|field| title(field, fields)));
    let rows: Vec<Vec<String>> =
        [titles.collect()].into_iter().chain(changes.iter().map(|change| row(fields, change))).collect();
    super::layout::table(&rows)
}

/// A field's last word, if that tells it from the others.
fn title(field: &str, all: &[String]) -> String {
    let last = |field: &str| field.rsplit('.').next().unwrap_or_default().to_uppercase();
    let clear = !field.ends_with(']') && all.iter().filter(|other| last(other) == last(field)).count() == 1;
    if clear { last(field) } else { field.to_owned() }
}

fn row(fields: &[String], change: &Value) -> Vec<String> {
    let time = change["time"].as_str().and_then(|time| time.get(11..21)).unwrap_or_default();
    let request = format!("{} {}", cell(&change["verb"]), cell(&change["subresource"]));
    let values = fields.iter().map(|field| match (&change["was"][field], &change["now"][field]) {
        (was, now) if was == now || was.is_null() => cell(now),
        (was, now) => format!("{} → {}", cell(was), cell(now)),
    });
    [time.to_owned(), cell(&change["by"]), cell(&change["manager"]), request.trim_end().to_owned()]
        .into_iter()
        .chain(values)
        .collect()
}

fn cell(value: &Value) -> String {
    let text = match value {
        Value::Null => "<none>".to_owned(),
        Value::String(text) => text.replace(['\n', '\t'], " "),
        other => other.to_string(),
    };
    sanitize(&shorten(&text, WIDEST_VALUE))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_change_shows_both_values_and_a_value_stays_text() {
        let change = |by, subresource, was: Value, now: Value| {
            let values = |values: Value| json!({ "spec.replicas": values[0], "data.note": values[1] });
            json!({ "time": "2026-01-02T03:04:05.678901Z", "by": by, "manager": "tool", "verb": "patch", "subresource": subresource, "was": values(was), "now": values(now) })
        };
        let changes = [
            change("learner", "", json!([]), json!([4])),
            change("dpa", "scale", json!([4]), json!([2, "a\n\u{1b}[m"])),
        ];
        assert_eq!(
            render(&["spec.replicas".into(), "data.note".into()], &changes),
            "TIME (UTC)  BY       MANAGER  REQUEST      REPLICAS  NOTE\n\
             03:04:05.6  learner  tool     patch        4         <none>\n\
             03:04:05.6  dpa      tool     patch scale  4 → 2     a \\u{1b}[m\n"
        );
    }
}
