//! A file's text as a value.

use std::collections::HashMap;

use serde_json::Value;

use super::{Known, Lack};
use crate::lab::Shape;
use crate::lab::format::FileSource;
use crate::text::{self, Document, Segment};

pub(super) fn parse(source: &FileSource, text: String) -> Result<Known, Lack> {
    let text = text::strip_escapes(&text);
    let document = match source.shape {
        Shape::KeyValue => key_values(&text)?,
        Shape::Table => table(&text, source.columns)?,
        Shape::Text => Document { value: text.as_str().into(), ..Document::default() },
        Shape::Yaml | Shape::Applied => match &source.object {
            Some(object) => find_object(&text, object)?,
            None => only_document(&text)?,
        },
    };
    Ok(Known { document, text: Some(text) })
}

fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, content)| !content.trim().is_empty())
}

fn key_values(text: &str) -> Result<Document, Lack> {
    let mut document = Document { value: serde_json::json!({}), ..Document::default() };
    for (line, content) in filled_lines(text) {
        // A format string that was quoted twice leaves quotes round the whole line.
        let Some((key, value)) = unquote(content.trim()).split_once('=') else { continue };
        let (key, value) = (key.trim(), unquote(value.trim()).trim());
        if key.is_empty() || key.starts_with('#') || key.contains(char::is_whitespace) {
            continue;
        }
        let path = vec![Segment::from(key)];
        match document.value.get(key) {
            Some(earlier) if earlier != value => {
                let message = format!(
                    "{key} has two different values: this one, and {earlier} on line {}. Keep only the right one.",
                    document.line(&path)
                );
                return Err(Lack::at(text, line, message));
            }
            Some(_) => {}
            None => {
                document.value[key] = value.into();
                document.lines.insert(path, line);
            }
        }
    }
    Ok(document)
}

fn unquote(text: &str) -> &str {
    let inner = |quote: char| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| quote == '\'' || !inner.contains(quote))
    };
    inner('"').or_else(|| inner('\'')).unwrap_or(text)
}

fn table(text: &str, columns: Option<usize>) -> Result<Document, Lack> {
    let (mut rows, mut lines) = (Vec::new(), HashMap::new());
    for (line, content) in filled_lines(text).filter(|(_, content)| !content.trim_start().starts_with('#')) {
        let mut cells: Vec<&str> = content.trim_end().split('\t').map(|cell| unquote(cell.trim())).collect();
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
                return Err(Lack::at(text, line, cause));
            }
        }
        lines.insert(vec![Segment::Index(rows.len())], line);
        rows.push(Value::from(cells));
    }
    Ok(Document { value: rows.into(), lines })
}

/// Every document in `text`, with a `kind: List` opened up into its items.
fn documents(text: &str) -> Result<Vec<Document>, Lack> {
    let parsed = Document::parse_all(text)
        .map_err(|error| Lack::at(text, error.line, format!("This is not valid YAML or JSON: {}.", error.message)))?;
    let open = |document: Document| match document.value["items"].as_array() {
        Some(items) if document.value["kind"].as_str().is_some_and(|kind| kind.ends_with("List")) => {
            (0..items.len()).filter_map(|index| document.part(&["items".into(), index.into()])).collect()
        }
        _ => vec![document],
    };
    Ok(parsed.into_iter().flat_map(open).collect())
}

fn only_document(text: &str) -> Result<Document, Lack> {
    let mut documents = documents(text)?.into_iter();
    let first = documents.next().ok_or_else(|| Lack::new("The file holds no YAML or JSON document."))?;
    match documents.find(|other| other.value != first.value) {
        Some(other) => {
            Err(Lack::at(text, other.line(&[]), "A second, different document starts here. Keep only the right one."))
        }
        None => Ok(first),
    }
}

/// The object that `wanted`, a `Kind/name` or a `Kind`, names. Of two, the later counts, as with `kubectl apply`.
pub fn find_object(text: &str, wanted: &str) -> Result<Document, Lack> {
    let (kind, name) = wanted.split_once('/').map_or((wanted, None), |(kind, name)| (kind, Some(name)));
    let mut documents = documents(text)?;
    let of_kind = |document: &Document| document.value["kind"] == kind;
    if let Some(index) = documents
        .iter()
        .rposition(|found| of_kind(found) && name.is_none_or(|name| found.value["metadata"]["name"] == name))
    {
        return Ok(documents.swap_remove(index));
    }
    let wanted = wanted.replacen('/', " named ", 1);
    Err(match (documents.iter().find(|found| of_kind(found)), documents.last()) {
        (Some(found), _) => {
            Lack::at(text, found.line(&["metadata".into(), "name".into()]), format!("The task asks for a {wanted}."))
        }
        (None, Some(found)) => Lack::at(
            text,
            found.line(&["kind".into()]),
            format!("The task asks for a {wanted}, and this file holds none."),
        ),
        (None, None) => Lack::new(format!("The task asks for a {wanted}, and this file holds no object.")),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn key_values_read_in_any_ordinary_shape() {
        let text = "\n b = 2  \nthing scaled\n# c=3\na=\"x = y\"\n'd=4'\nError: x=1\nb=2\ne='it's'";
        let document = key_values(text).unwrap();
        assert_eq!(document.value, json!({"b": "2", "a": "x = y", "d": "4", "e": "it's"}));
        assert_eq!(document.line(&["a".into()]), 5);
    }

    #[test]
    fn two_values_for_a_key_are_refused_with_both_lines() {
        let lack = key_values("a=1\n\na=2\n").unwrap_err();
        assert_eq!((lack.line, lack.found.as_deref()), (Some(3), Some("a=2")));
        assert!(lack.message.contains("two different values") && lack.message.contains("line 1"));
    }

    #[test]
    fn a_table_needs_real_tabs() {
        assert_eq!(table("# head\na\t\tb \n\n\"c\"\td\t\n", Some(2)).unwrap().value, json!([["a", "b"], ["c", "d"]]));
        for (text, cause) in
            [("a\tb\nc  d\n", "spaces where a tab"), ("a\tb\nc\\td", "two characters"), ("a\tb\nc\td\te", "it has 3")]
        {
            let lack = table(text, Some(2)).unwrap_err();
            assert!(lack.message.contains(cause) && lack.line == Some(2), "{lack:?}");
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
