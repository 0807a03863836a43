//! A file's text as a value.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Found, Missing};
use crate::expr::means;
use crate::lab::Shape;
use crate::lab::format::FileSource;
use crate::text::{self, Document, Lines};

/// `keys` are those that the lab may ask a `key-value` file for.
pub fn parse(source: &FileSource, text: &str, keys: &[&str]) -> Result<Found, Missing> {
    let text = text::strip_escapes(text);
    let document = match (source.shape, &source.object) {
        (Shape::KeyValue, _) => Ok(key_values(&text, keys)?),
        (Shape::Table, _) => table(&text, source.columns),
        (Shape::Text, _) => Ok(Document { value: text.as_str().into(), ..Document::default() }),
        (Shape::Yaml | Shape::Applied, Some(object)) => find_object(&text, object),
        (Shape::Yaml | Shape::Applied, None) => only_document(&text),
    };
    Ok(Found { document: document.map_err(|missing| missing.naming_odd_character(&text))?, text: Some(text) })
}

fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, content)| !content.trim().is_empty())
}

fn key_values(text: &str, keys: &[&str]) -> Result<Document, Missing> {
    let mut document = Document { value: serde_json::json!({}), ..Document::default() };
    let asked = AskedKeys::new(keys);
    // A repeat is compared with the shortest spelling so far, so that it costs no more than its own line.
    let mut shortest: HashMap<String, Value> = HashMap::new();
    let length = |value: &Value| value.as_str().map_or(0, str::len);
    for (line, content) in filled_lines(text) {
        let content = text::plain(content);
        // A format string that was quoted twice leaves quotes round the whole line.
        let Some((key, value)) = unquote(content.trim()).split_once('=') else { continue };
        let key = asked.spelling(key.trim());
        if key.is_empty() || key.starts_with('#') || key.contains(char::is_whitespace) {
            continue;
        }
        let value = Value::from(typed_value(value));
        let Some(first) = document.value.get(key) else {
            document.value[key] = value;
            document.lines.fields.insert(key.to_owned(), Lines::at(line));
            continue;
        };
        let earlier = shortest.get(key).unwrap_or(first);
        if value != *earlier && !means(&value, earlier) {
            let message = format!(
                "{} has two different values: this one, and {} on line {}. Keep only the right one.",
                text::shorten(key, 160),
                text::brief(first),
                document.line(&[key.into()])
            );
            return Err(Missing::at(text, line, message));
        }
        if length(&value) < length(earlier) {
            shortest.insert(key.to_owned(), value);
        }
    }
    Ok(document)
}

struct AskedKeys<'a> {
    exact: HashSet<&'a str>,
    folded: HashMap<String, &'a str>,
}

impl<'a> AskedKeys<'a> {
    fn new(keys: &[&'a str]) -> Self {
        // Of two that fold alike, the first counts.
        let folded = keys.iter().rev().map(|key| (Self::fold(key), *key)).collect();
        Self { exact: keys.iter().copied().collect(), folded }
    }

    fn fold(key: &str) -> String {
        key.to_lowercase().replace(['-', ' '], "_")
    }

    /// The lab's spelling of a key that was typed in another case, or with another sign between its words.
    fn spelling<'k>(&'k self, key: &'k str) -> &'k str {
        if self.exact.contains(key) { key } else { self.folded.get(&Self::fold(key)).copied().unwrap_or(key) }
    }
}

/// A value without its quotes, and without a comment after it. A `#` between the quotes is part of it.
fn typed_value(value: &str) -> &str {
    let ends = value.match_indices(['"', '\'']).map(|(at, _)| value.split_at(at + 1));
    let mut quoted = ends.filter(|(_, rest)| matches!(rest.trim_start().chars().next(), None | Some('#'))).take(8);
    let whole = quoted.find(|(start, _)| unquote(start.trim()) != start.trim()).map(|(start, _)| start);
    unquote(whole.unwrap_or_else(|| text::without_comment(value)).trim()).trim()
}

fn unquote(text: &str) -> &str {
    let inner = |quote: char| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| quote == '\'' || !inner.contains(quote))
    };
    inner('"').or_else(|| inner('\'')).unwrap_or(text)
}

fn table(text: &str, columns: Option<usize>) -> Result<Document, Missing> {
    let mut rows = Vec::new();
    let mut lines = Lines::default();
    for (line, content) in filled_lines(text).filter(|(_, content)| !content.trim_start().starts_with('#')) {
        let content = text::plain(content);
        let mut cells: Vec<&str> = content.trim_end().split('\t').collect();
        // A comment may follow the last cell, after a tab or after a space.
        if cells.last().is_some_and(|last| last.trim_start().starts_with("# ")) && Some(cells.len()) != columns {
            cells.pop();
        }
        let last =
            cells.pop().map(|last| if last.trim_start().starts_with('#') { last.trim() } else { typed_value(last) });
        let mut cells: Vec<&str> = cells.into_iter().map(|cell| unquote(cell.trim())).chain(last).collect();
        if let Some(columns) = columns.filter(|columns| *columns != cells.len()) {
            // Extra tabs that only line the columns up do no harm.
            cells.retain(|cell| !cell.is_empty());
            if cells.len() != columns {
                let cause = if content.contains("\\t") {
                    "This row has the two characters \\t where a tab belongs. printf turns them into a tab; echo may not.".to_owned()
                } else if content.split_whitespace().count() == columns {
                    "This row has spaces where a tab belongs. Some editors turn tabs into spaces; printf 'a\\tb\\n' does not.".to_owned()
                } else {
                    format!("This row should have {columns} cells with a tab between them, and it has {}.", cells.len())
                };
                return Err(Missing::at(text, line, cause));
            }
        }
        lines.items.push(Lines::at(line));
        rows.push(Value::from(cells));
    }
    Ok(Document { value: rows.into(), lines })
}

fn documents(text: &str) -> Result<Vec<Document>, Missing> {
    let documents = read_objects(text)?;
    ensure_plain_keys(&documents, text)?;
    Ok(documents)
}

fn read_objects(text: &str) -> Result<Vec<Document>, Missing> {
    text::objects(text)
        .map_err(|error| Missing::at(text, error.line, format!("This is not valid YAML or JSON: {}.", error.message)))
}

/// An invisible character in place of an indent parses, as the start of a key.
fn ensure_plain_keys(documents: &[Document], text: &str) -> Result<(), Missing> {
    let is_odd = |key: &str| key.starts_with(text::is_invisible) || key.ends_with(text::is_invisible);
    match documents.iter().filter_map(|document| document.lines.first_key(is_odd)).min() {
        Some(line) => Err(Missing::at(text, line, "This key is not what it looks like.")),
        None => Ok(()),
    }
}

fn only_document(text: &str) -> Result<Document, Missing> {
    let mut documents = documents(text)?.into_iter();
    let first = documents.next().ok_or_else(|| Missing::new("The file holds no YAML or JSON document."))?;
    match documents.find(|other| other.value != first.value) {
        Some(other) => Err(Missing::at(
            text,
            other.line(&[]),
            "A second, different document starts here. Keep only the right one.",
        )),
        None => Ok(first),
    }
}

/// The object that `wanted`, a `Kind/name` or a `Kind`, names. Of two, the later counts, as with `kubectl apply`.
pub fn find_object(text: &str, wanted: &str) -> Result<Document, Missing> {
    let mut documents = documents(text)?;
    let index = position_of(&documents, text, wanted)?;
    Ok(documents.swap_remove(index))
}

/// Every object in `text`, and the index among them that [`find_object`] would give for each of `wanted`.
pub fn find_objects(text: &str, wanted: &[String]) -> (Vec<Document>, Vec<Result<usize, Missing>>) {
    let documents = match read_objects(text) {
        Ok(documents) => documents,
        Err(missing) => return (Vec::new(), vec![Err(missing); wanted.len()]),
    };
    let plain = ensure_plain_keys(&documents, text);
    let positions =
        wanted.iter().map(|name| plain.clone().and_then(|()| position_of(&documents, text, name))).collect();
    (documents, positions)
}

fn position_of(documents: &[Document], text: &str, wanted: &str) -> Result<usize, Missing> {
    let (kind, name) = wanted.split_once('/').map_or((wanted, None), |(kind, name)| (kind, Some(name)));
    let of_kind = |document: &Document| document.value["kind"] == kind;
    if let Some(index) = documents
        .iter()
        .rposition(|found| of_kind(found) && name.is_none_or(|name| found.value["metadata"]["name"] == name))
    {
        return Ok(index);
    }
    let article = if wanted.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" };
    let wanted = format!("{article} {}", wanted.replacen('/', " named ", 1));
    Err(match (documents.iter().find(|found| of_kind(found)), documents.last()) {
        (Some(found), _) => {
            Missing::at(text, found.line(&["metadata".into(), "name".into()]), format!("The task asks for {wanted}."))
        }
        (None, Some(found)) => Missing::at(
            text,
            found.line(&["kind".into()]),
            format!("The task asks for {wanted}, and this file holds none."),
        ),
        (None, None) => Missing::new(format!("The task asks for {wanted}, and this file holds no object.")),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn key_values_read_in_any_ordinary_shape() {
        let text = "\n b = 2  \nthing scaled\n# c=3\na=\"x = y\"\n'd=4'\nError: x=1\nb=2\ne='it's'";
        let document = key_values(text, &[]).unwrap();
        assert_eq!(document.value, json!({"b": "2", "a": "x = y", "d": "4", "e": "it's"}));
        assert_eq!(document.line(&["a".into()]), 5);
    }

    #[test]
    fn key_values_read_as_people_type_them() {
        let text = "cpu per pod＝５ｍ  # 10 / 2\nname=“a # b” # c\nPATH=a#b\nsaid=it’s \"x\" # \"y\"\nnone= # later";
        let read = key_values(text, &["CPU_PER_POD", "NAME", "path", "PATH"]).unwrap().value;
        assert_eq!(
            read,
            json!({"CPU_PER_POD": "5m", "NAME": "a # b", "PATH": "a#b", "said": "it's \"x\"", "none": ""})
        );
    }

    #[test]
    fn two_values_for_a_key_are_refused_with_both_lines() {
        let missing = key_values("a=1\n\nA=2\n", &["a"]).unwrap_err();
        assert_eq!((missing.line, missing.found.as_deref()), (Some(3), Some("A=2")));
        assert!(missing.message.contains("two different values") && missing.message.contains("line 1"));
    }

    #[test]
    fn a_long_line_is_not_read_again_for_each_repeat_or_quote() {
        let spaces = " ".repeat(400_000);
        let repeats = format!("a=x{spaces}y\n{}", "a=x y\n".repeat(50_000));
        assert_eq!(key_values(&repeats, &[]).unwrap().line(&["a".into()]), 1);
        let quotes = "\"".repeat(400_000);
        assert_eq!(key_values(&format!("'a={quotes}{spaces}'"), &[]).unwrap().value["a"], quotes);
    }

    #[test]
    fn a_table_needs_real_tabs() {
        assert_eq!(table("# head\na\t\tb \n\n\"c\"\td\t\n", Some(2)).unwrap().value, json!([["a", "b"], ["c", "d"]]));
        let commented = table("a\t\"b # c\" # d\n#1 # e\na # b\t#1\na\tb\t# c\n", Some(2));
        assert_eq!(commented.unwrap().value, json!([["a", "b # c"], ["a # b", "#1"], ["a", "b"]]));
        for (text, cause) in
            [("a\tb\nc  d\n", "spaces where a tab"), ("a\tb\nc\\td", "two characters"), ("a\tb\nc\td\te", "it has 3")]
        {
            let missing = table(text, Some(2)).unwrap_err();
            assert!(missing.message.contains(cause) && missing.line == Some(2), "{missing:?}");
        }
    }

    #[test]
    fn an_object_is_found_among_others() {
        let several = "kind: Namespace\n---\nkind: List\nitems:\n- kind: Pod\n  metadata: {name: a}\n- kind: Pod\n  metadata: {name: b}\n";
        assert_eq!(find_object(several, "Pod/b").unwrap().line(&["metadata".into()]), 8);
        assert_eq!(find_object(several, "Pod/c").unwrap_err().message, "The task asks for a Pod named c.");
        assert!(find_object(r#"{"kind": "Pod", "metadata": {"name": "a"}}"#, "Pod").is_ok());
        assert!(find_object("just words", "Pod").is_err());
    }
}
