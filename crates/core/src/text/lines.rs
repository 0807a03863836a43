//! The line of every value of a document, as a tree of the document's own shape.

use std::collections::HashMap;

use super::Segment;

#[derive(Clone, Debug, Default)]
pub struct Lines {
    /// Absent where a file has no one line for the value, as for the whole of a table.
    pub own: Option<usize>,
    pub items: Vec<Lines>,
    /// A field's line is that of its key.
    pub fields: HashMap<String, Lines>,
}

impl Lines {
    pub fn at(line: usize) -> Self {
        Self { own: Some(line), ..Self::default() }
    }

    pub fn child(&self, segment: &Segment) -> Option<&Self> {
        match segment {
            Segment::Key(key) => self.fields.get(key),
            Segment::Index(index) => self.items.get(*index),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_none() && self.items.is_empty() && self.fields.is_empty()
    }

    /// Whether the value at `path` has a line of its own.
    pub fn has_line(&self, path: &[Segment]) -> bool {
        path.iter().try_fold(self, Self::child).is_some_and(|found| found.own.is_some())
    }

    /// The line of the value at `path`, or of the nearest value above it that has one.
    pub fn nearest(&self, path: &[Segment]) -> Option<usize> {
        let below = path.split_first().and_then(|(first, rest)| self.child(first)?.nearest(rest));
        below.or(self.own)
    }

    /// The first line with such a key, at any depth.
    pub fn first_key(&self, is_wanted: fn(&str) -> bool) -> Option<usize> {
        let here = self.fields.iter().filter(|(key, _)| is_wanted(key)).filter_map(|(_, field)| field.own);
        let below = self.fields.values().chain(&self.items).filter_map(|child| child.first_key(is_wanted));
        here.chain(below).min()
    }
}
