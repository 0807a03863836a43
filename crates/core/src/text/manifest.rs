//! A file of objects, read as kubectl reads it. That is more lenient than YAML 1.2.

use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, Spanned};

use super::document::{self, Document, Node, SyntaxError, Tally, explain};

/// How many places in one file are mended, each at the price of reading it again.
const MAX_MENDS: usize = 30;
/// How many bytes are read again in all, so that a large file gets fewer mends.
const MAX_REREAD: usize = 2 << 20;
/// No kind or apiVersion that a server has is longer.
const MAX_TYPE_NAME: usize = 320;

/// Every document in `text`, with a list opened up into its items. Of a repeated key, the last counts.
pub fn objects(text: &str) -> Result<Vec<Document>, SyntaxError> {
    let mut documents = Vec::new();
    let mut tally = Tally::default();
    for piece in pieces(text) {
        let roots = read(piece).map_err(|error| SyntaxError { line: error.line + tally.lines_before, ..error })?;
        documents.extend(tally.documents(roots)?.into_iter().flat_map(items));
        tally.lines_before += piece.matches('\n').count();
    }
    Ok(documents)
}

/// Each object of a stream of JSON objects, or else the whole text.
fn pieces(text: &str) -> Vec<&str> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut pieces = Vec::new();
    let mut start = 0;
    while text[start..].trim_start().starts_with('{') && matches!(stream.next(), Some(Ok(_))) {
        pieces.push(&text[start..stream.byte_offset()]);
        start = stream.byte_offset();
    }
    pieces.extend(Some(&text[start..]).filter(|rest| !rest.trim().is_empty()));
    pieces
}

fn read(text: &str) -> Result<Vec<Spanned<Node>>, SyntaxError> {
    // kubectl ends the last line too, which a block at the end of the file then has in its value.
    let mut text = format!("{}\n", text.strip_suffix('\n').unwrap_or(text));
    let most = MAX_MENDS.min(MAX_REREAD / text.len());
    let mut mends = 0;
    loop {
        let error = match document::read(&text, DuplicateKeyPolicy::PassThrough) {
            Ok(roots) => return Ok(roots),
            Err(error) => error,
        };
        match mended(&text, &error).filter(|_| mends < most) {
            Some(better) => (text, mends) = (better, mends + 1),
            None => return Err(explain(&error, &text)),
        }
    }
}

/// The text as YAML 1.2 wants it, if that stopped at something that kubectl lets pass. No line moves.
fn mended(text: &str, error: &serde_saphyr::Error) -> Option<String> {
    let place = error.location()?;
    let lines_before = text.split_inclusive('\n').take(usize::try_from(place.line()).ok()?.checked_sub(1)?);
    let start: usize = lines_before.map(str::len).sum();
    let (column, _) = text[start..].char_indices().nth(usize::try_from(place.column()).ok()?.checked_sub(1)?)?;
    match text.split_at(start + column) {
        (before, after) if after.starts_with('#') && before.ends_with(['"', '\'', ']', '}']) => {
            Some(format!("{before} {after}"))
        }
        (before, after) if after.starts_with("-,") || after.starts_with("-]") => {
            Some(format!("{before}'-'{}", &after[1..]))
        }
        _ => None,
    }
}

/// The items of a typed list, such as a `PodList`, need not repeat their kind.
fn items(mut list: Document) -> Vec<Document> {
    let kind = list.value["kind"].as_str().and_then(|kind| kind.strip_suffix("List")).map(str::to_owned);
    let Some(kind) = kind else { return vec![list] };
    let Some(Value::Array(values)) = list.value.get_mut("items") else { return vec![list] };
    let values = std::mem::take(values);
    let lines = list.lines.fields.remove("items").unwrap_or_default().items;
    let version = list.value["apiVersion"].as_str().filter(|version| version.len() <= MAX_TYPE_NAME);
    let is_typed = (1..=MAX_TYPE_NAME).contains(&kind.len());
    let mut items: Vec<Document> =
        values.into_iter().zip(lines).map(|(value, lines)| Document { value, lines }).collect();
    for fields in items.iter_mut().filter_map(|item| item.value.as_object_mut()) {
        if is_typed && !fields.contains_key("kind") && !fields.contains_key("apiVersion") {
            fields.insert("kind".to_owned(), kind.as_str().into());
            fields.insert("apiVersion".to_owned(), version.into());
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The values are what kubectl 1.34 makes of each.
    #[test]
    fn a_value_reads_as_kubectl_reads_it() {
        let mut wrong = Vec::new();
        for (text, value) in [
            ("v: 1\nv: 2", json!(2)),
            ("v: {a: 1}\nv: {b: 2}", json!({"b": 2})),
            ("v: [y, N, yes, No, on, OFF, ~, Null]", json!([true, false, true, false, true, false, null, null])),
            ("v: [0644, 0o14, 0x1F, 1_000, 0b11, +1, 1:30]", json!([420, 12, 31, 1000, 3, 1, "1:30"])),
            ("v: 2001-12-14", json!("2001-12-14")),
            ("v: {80: a, 1.5: b, true: c}", json!({"80": "a", "1.5": "b", "true": "c"})),
            ("v:\n  w: {a: 1,\n  b: [2,\n3,]\n}", json!({"w": {"a": 1, "b": [2, 3]}})),
            ("v:\n  w: \"a\nb\n  c\"\n  x: 'd\n  e'", json!({"w": "a b c", "x": "d e"})),
            ("v:\tx\t# c", json!("x")),
            ("v: \"a\"#c", json!("a")),
            ("v: [a]#c", json!(["a"])),
            ("b: &b {x: 1, z: 3}\nv:\n  <<: *b\n  x: 2", json!({"x": 2, "z": 3})),
            ("v: [!!str 5, !!binary aGk=, a:b, -, =]", json!(["5", "hi", "a:b", "-", "="])),
            ("v: |\n  a\n  b", json!("a\nb\n")),
            ("v: 1\n...\n--- # c\n---", json!(1)),
            ("{\"v\": 1, \"v\": \"\\ud83d\\ude00\\/\"}", json!("😀/")),
        ] {
            let read = objects(text).map(|found| found.iter().map(|it| it.value["v"].clone()).collect::<Vec<_>>());
            if read != Ok(vec![value]) {
                wrong.push((text, read));
            }
        }
        assert_eq!(wrong, []);
    }

    #[test]
    fn a_stream_of_json_keeps_its_lines() {
        let read = objects("{\"a\": 1}{\"a\": 2}\n\n{\n\t\"a\": 3\n}\n---\na: 4\n").unwrap();
        let found: Vec<_> = read.iter().map(|it| json!([it.value["a"], it.line(&["a".into()])])).collect();
        assert_eq!(found, [json!([1, 1]), json!([2, 1]), json!([3, 4]), json!([4, 7])]);
        assert_eq!(objects("{\"a\": 1}\n{\"a\": [}").unwrap_err().line, 2);
        assert!(objects(&"{}".repeat(101)).unwrap_err().message.contains("past the limits"));
    }

    #[test]
    fn the_pieces_of_a_stream_share_the_limits() {
        assert_eq!(objects(&"{}".repeat(100)).unwrap().len(), 100);
        let half = format!("{{\"a\": [{}1]}}\n", "1,".repeat(25_000));
        assert!(objects(&half.repeat(2)).unwrap_err().message.contains("past the limits"));
    }

    #[test]
    fn a_long_kind_or_version_is_not_copied_into_each_item() {
        let long = "k".repeat(400_000);
        for (kind, item) in [(long.as_str(), json!({})), ("Pod", json!({"kind": "Pod", "apiVersion": null}))] {
            let text = format!("apiVersion: {long}\nkind: {kind}List\nitems: [{}]", "{},".repeat(20_000));
            assert_eq!(objects(&text).unwrap()[19_999].value, item);
        }
    }

    #[test]
    fn a_typed_list_gives_its_items_their_kind() {
        let read = objects("apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n").unwrap();
        assert_eq!((&read[0].value["kind"], read[0].line(&["metadata".into()])), (&json!("Pod"), 4));
    }
}
