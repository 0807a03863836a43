//! YAML and JSON documents that remember the line of every value.

use std::collections::HashMap;
use std::fmt::{self, Write};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

const MAX_DEPTH: usize = 48;
const MAX_ALIASES: usize = 200;
pub(super) const MAX_DOCUMENTS: usize = 100;
const MAX_NODES: usize = 50_000;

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
    pub lines: HashMap<Path, usize>,
}

impl Document {
    /// Reads every document in `text`, leaving out empty ones.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, SyntaxError> {
        Self::read(text, DuplicateKeyPolicy::Error).map_err(|error| explain(&error, text))
    }

    pub(super) fn read(text: &str, repeated_keys: DuplicateKeyPolicy) -> Result<Vec<Self>, serde_saphyr::Error> {
        if text.trim_start().starts_with(['{', '[']) && text.contains('\t') {
            // JSON may be indented with tabs, which YAML forbids. A string in JSON holds no raw tab.
            return Self::read(&text.replace('\t', " "), repeated_keys);
        }
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                max_depth: MAX_DEPTH,
                max_aliases: MAX_ALIASES,
                max_documents: MAX_DOCUMENTS,
                max_nodes: MAX_NODES,
            },
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_NODES },
            duplicate_keys: repeated_keys,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
            legacy_octal_numbers: true,
            with_snippet: false,
        };
        let nodes: Vec<Spanned<Node>> = serde_saphyr::from_multiple_with_options(text, options)?;
        Ok(nodes.into_iter().map(Self::from_node).filter(|document| !document.value.is_null()).collect())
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

    fn from_node(node: Spanned<Node>) -> Self {
        let mut lines = HashMap::new();
        let value = node.value.flatten(node.referenced.line(), &mut Vec::new(), &mut lines);
        Self { value, lines }
    }

    /// The line of the value at `path`, or of the nearest value above it that exists.
    pub fn line(&self, path: &[Segment]) -> usize {
        (0..=path.len()).rev().find_map(|length| self.lines.get(&path[..length]).copied()).unwrap_or(1)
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
        || ["limit", "too complex"].iter().any(|sign| said.contains(sign))
    {
        past_the_limits(line)
    } else if let Some((index, _)) = tabbed {
        SyntaxError {
            line: index + 1,
            message: "this line is indented with a tab, and YAML allows only spaces".to_owned(),
        }
    } else {
        SyntaxError { line, message: said.to_owned() }
    }
}

pub(super) fn past_the_limits(line: usize) -> SyntaxError {
    let limits = format!("{MAX_DEPTH} levels, {MAX_ALIASES} aliases, {MAX_DOCUMENTS} documents, {MAX_NODES} values");
    SyntaxError { line, message: format!("it is past the limits for YAML ({limits})") }
}

enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Node)>),
}

impl Node {
    fn flatten(self, line: u64, path: &mut Path, lines: &mut HashMap<Path, usize>) -> Value {
        lines.insert(path.clone(), (line as usize).max(1));
        let mut child = |segment: Segment, line: u64, node: Self| {
            path.push(segment);
            let value = node.flatten(line, path, lines);
            path.pop();
            value
        };
        match self {
            Self::Scalar(value) => value,
            Self::List(items) => items
                .into_iter()
                .enumerate()
                .map(|(index, item)| child(index.into(), item.referenced.line(), item.value))
                .collect(),
            Self::Map(entries) => entries
                .into_iter()
                .map(|(key, node)| (key.value.clone(), child(Segment::Key(key.value), key.referenced.line(), node)))
                .collect(),
        }
    }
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
