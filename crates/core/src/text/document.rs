//! YAML and JSON documents that remember the line of every value.

use std::fmt::{self, Write};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

use super::{Lines, shorten};

pub const MAX_DEPTH: usize = 48;
const MAX_ALIASES: usize = 200;
const MAX_DOCUMENTS: usize = 100;
const MAX_VALUES: usize = 50_000;
/// Of keys and scalars together, once aliases are expanded.
const MAX_TEXT: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl Segment {
    pub fn of<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Index(index) => value.get(index),
        }
    }
}

/// The way from a document's root to one of its values.
pub type Path = Vec<Segment>;

pub fn value_at<'a>(root: &'a Value, path: &[Segment]) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, segment| segment.of(value))
}

pub fn value_at_mut<'a>(root: &'a mut Value, path: &[Segment]) -> Option<&'a mut Value> {
    path.iter().try_fold(root, |value, segment| match segment {
        Segment::Key(key) => value.get_mut(key),
        Segment::Index(index) => value.get_mut(index),
    })
}

/// A path as people write it: `spec.versions[0].name`.
pub fn path_text(path: &[Segment]) -> String {
    let mut text = String::new();
    for segment in path {
        let _ = match segment {
            Segment::Key(key) if text.is_empty() => write!(text, "{key}"),
            Segment::Key(key) => write!(text, ".{key}"),
            Segment::Index(index) => write!(text, "[{index}]"),
        };
    }
    text
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

/// A value read from a file.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub value: Value,
    pub lines: Lines,
}

impl Document {
    /// Reads every document in `text`, leaving out empty ones.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, SyntaxError> {
        let nodes = read(text, DuplicateKeyPolicy::Error).map_err(|error| explain(&error, text))?;
        Tally::default().documents(nodes)
    }

    /// Reads a file that holds exactly one document.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut documents = Self::parse_all(text)?;
        match documents.len() {
            0 => Err(SyntaxError { line: 1, message: "it is empty".to_owned() }),
            1 => Ok(documents.remove(0)),
            _ => Err(SyntaxError { line: documents[1].line(&[]), message: "a second document starts here".to_owned() }),
        }
    }

    /// The line of the value at `path`, or of the nearest value above it that exists.
    pub fn line(&self, path: &[Segment]) -> usize {
        self.lines.nearest(path).unwrap_or(1)
    }
}

/// The root of each document. The parser's limits only bound its work; [`Tally`] counts documents and values.
pub(super) fn read(text: &str, repeated_keys: DuplicateKeyPolicy) -> Result<Vec<Spanned<Node>>, serde_saphyr::Error> {
    if text.trim_start().starts_with(['{', '[']) && text.contains('\t') {
        // JSON may be indented with tabs, which YAML forbids. A string in JSON holds no raw tab.
        return read(&text.replace('\t', " "), repeated_keys);
    }
    // The parser also counts keys, empty documents, and the end of each list and map.
    let documents = 10 * MAX_DOCUMENTS;
    let nodes = 2 * MAX_VALUES + documents;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_aliases: MAX_ALIASES,
            enforce_alias_anchor_ratio: false,
            max_documents: documents,
            max_nodes: nodes,
            max_anchors: nodes,
            max_merge_keys: nodes,
            max_total_scalar_bytes: MAX_TEXT,
            max_recorded_anchor_events: 4 * nodes,
            max_recorded_anchor_bytes: 4 * MAX_TEXT,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 2 * nodes },
        duplicate_keys: repeated_keys,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        legacy_octal_numbers: true,
    emit_comments: false,
    with_snippet: false,
    };
    serde_saphyr::from_multiple_with_options(text, options)
}

/// How much of one file has been read, which may happen in pieces.
#[derive(Default)]
pub(super) struct Tally {
    pub lines_before: usize,
    documents: usize,
    values: usize,
}

impl Tally {
    /// Leaves out the empty ones.
    pub fn documents(&mut self, roots: Vec<Spanned<Node>>) -> Result<Vec<Document>, SyntaxError> {
        let filled = roots.into_iter().filter(|root| !matches!(root.value, Node::Scalar(Value::Null)));
        let document = |root: Spanned<Node>| {
            self.documents += 1;
            self.document(root.value, root.referenced.line())
        };
        filled.map(document).collect()
    }

    fn document(&mut self, node: Node, line: u64) -> Result<Document, SyntaxError> {
        let line = self.lines_before + (line as usize).max(1);
        self.values += 1;
        if self.values > MAX_VALUES || self.documents > MAX_DOCUMENTS {
            return Err(past_the_limits(line));
        }
        let mut lines = Lines::at(line);
        let value = match node {
            Node::Scalar(value) => value,
            Node::List(items) => {
                let mut values = Vec::with_capacity(items.len());
                for item in items {
                    let item = self.document(item.value, item.referenced.line())?;
                    lines.items.push(item.lines);
                    values.push(item.value);
                }
                Value::Array(values)
            }
            Node::Map(entries) => {
                let mut values = serde_json::Map::with_capacity(entries.len());
                for (key, node) in entries {
                    let field = self.document(node, key.referenced.line())?;
                    lines.fields.insert(key.value.clone(), field.lines);
                    values.insert(key.value, field.value);
                }
                Value::Object(values)
            }
        };
        Ok(Document { value, lines })
    }
}

pub(super) fn explain(error: &serde_saphyr::Error, text: &str) -> SyntaxError {
    let line = error.location().map_or(1, |location| location.line() as usize).max(1);
    let said = error.render_with_formatter(&UserMessageFormatter);
    let said = said.split(" at line ").next().unwrap_or_default();
    let indent = |line: &str| line[..line.len() - line.trim_start().len()].contains('\t');
    // The parser may stop on the line before the one with the tab.
    let tabbed = text.lines().enumerate().skip(line - 1).take(2).find(|(_, line)| indent(line));
    if matches!(error, serde_saphyr::Error::Budget { .. })
        || ["limit exceeded", "limits exceeded", "too complex"].iter().any(|sign| said.contains(sign))
    {
        past_the_limits(line)
    } else if let Some((index, _)) = tabbed {
        SyntaxError {
            line: index + 1,
            message: "this line is indented with a tab, and YAML allows only spaces".to_owned(),
        }
    } else {
        SyntaxError { line, message: shorten(said, 300) }
    }
}

fn past_the_limits(line: usize) -> SyntaxError {
    let limits = format!(
        "{MAX_DEPTH} levels, {MAX_ALIASES} aliases, {MAX_DOCUMENTS} documents, {MAX_VALUES} values, {} MiB of text",
        MAX_TEXT >> 20
    );
    SyntaxError { line, message: format!("it is past the limits for YAML ({limits})") }
}

pub(super) enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Node)>),
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| access.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_know_their_lines() {
        let documents = Document::parse_all("---\n# nothing\n---\na: 1\n---\nb:\n  - x: 2\n    mode: 0644\n").unwrap();
        assert_eq!(documents.len(), 2);
        assert_eq!(documents[1].value, json!({"b": [{"x": 2, "mode": 420}]}));
        assert_eq!(documents[1].line(&["b".into(), 0.into(), "mode".into()]), 8);
        assert_eq!(documents[1].line(&["b".into(), 0.into(), "absent".into()]), 7);
    }

    #[test]
    fn json_indented_with_tabs_reads() {
        assert_eq!(Document::parse("{\n\t\"a\": [\n\t\t1\n\t]\n}").unwrap().value, json!({"a": [1]}));
    }

    #[test]
    fn faults_are_named_with_their_line() {
        let tab = Document::parse("a:\n  b: 1\n\tc: 2\n").unwrap_err();
        assert_eq!((tab.line, tab.message.contains("tab")), (3, true));
        let twice = Document::parse("a: 1\nb: 2\na: 3\n").unwrap_err();
        assert_eq!((twice.line, twice.message.contains("duplicate")), (3, true), "{twice:?}");
    }

    #[test]
    fn each_limit_holds_at_its_boundary() {
        type Shape = fn(usize) -> String;
        let shapes: [(usize, Shape); 9] = [
            (MAX_DEPTH, |count| "[".repeat(count) + &"]".repeat(count)),
            (MAX_DEPTH, |count| "- ".repeat(count) + "a"),
            (MAX_ALIASES, |count| format!("[&a 1{}]", ", *a".repeat(count))),
            (MAX_DOCUMENTS, |count| "a: 1\n---\n".repeat(count)),
            (MAX_VALUES, |count| format!("[{}]", "1,".repeat(count - 1))),
            (MAX_VALUES, |count| (1..count).map(|key| format!("k{key}: 1\n")).collect()),
            (MAX_VALUES, |count| {
                format!("[&a [{}]{}{}]", "[],".repeat(498), ", *a".repeat(99), ", 1".repeat(count - 49_901))
            }),
            (MAX_TEXT, |count| {
                format!(
                    "[&a {}{}, {}]",
                    "a".repeat(MAX_TEXT / 128),
                    ", *a".repeat(126),
                    "b".repeat(count - MAX_TEXT / 128 * 127)
                )
            }),
            (MAX_DOCUMENTS, |count| "{}\n---\n".repeat(count)),
        ];
        for (index, (most, text)) in shapes.into_iter().enumerate() {
            assert_eq!(Document::parse_all(&text(most)).err(), None, "{index}");
            let error = Document::parse_all(&text(most + 1)).err();
            assert!(
                error.as_ref().is_some_and(|error| error.message.contains("past the limits")),
                "{index}: {error:?}"
            );
        }
    }

    #[test]
    fn comments_have_no_limit() {
        let comments = "# a\n".repeat(500);
        let text = format!("{comments}a:\n{comments}  -\n{comments}    b: [\n{comments}      1]\n{comments}");
        assert_eq!(Document::parse(&text).unwrap().value, json!({"a": [{"b": [1]}]}));
    }

    #[test]
    fn a_repeated_key_called_limits_is_not_a_limit() {
        assert!(Document::parse("limits: 1\nlimits: 2").unwrap_err().message.contains("duplicate"));
    }

    #[test]
    fn a_long_key_is_held_once_for_all_that_is_below_it() {
        let key = "k".repeat(900_000);
        let document = Document::parse(&format!("? {key}\n: [{}\n  2]", "1,".repeat(49_000))).unwrap();
        assert_eq!(document.line(&[Segment::Key(key), 49_000.into()]), 3);
    }

    #[test]
    fn bombs_are_refused() {
        let mut aliases = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
        for n in 1..12 {
            aliases += &format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
        }
        for bomb in [aliases, "[".repeat(10_000), "- ".repeat(10_000)] {
            let error = Document::parse(&bomb).unwrap_err();
            assert!(error.message.contains("past the limits"), "{error:?}");
        }
    }
}
