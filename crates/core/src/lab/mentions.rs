//! Which names and files a part of a lab may have a use for, judged by its text alone.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// The keys whose values are for people, and name variables only in templates.
const PROSE: [&str; 6] = ["title", "message", "look", "about", "id", "use"];

/// The names that some expressions, templates and scripts may use.
#[derive(Default)]
pub(super) struct Mentions(BTreeSet<String>);

impl Mentions {
    pub fn of(value: &Value) -> Self {
        let mut mentions = Self::default();
        mentions.add(value);
        mentions
    }

    /// Scripts have a variable's name in upper case.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name) || self.0.contains(&format!("LAB_{}", name.to_uppercase()))
    }

    pub fn add(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add_words(text),
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            Value::Object(map) => {
                for (key, value) in map {
                    self.add_templates(key);
                    match value.as_str().filter(|_| PROSE.contains(&key.as_str())) {
                        Some(prose) => self.add_templates(prose),
                        None => self.add(value),
                    }
                }
            }
            _ => {}
        }
    }

    fn add_words(&mut self, text: &str) {
        self.0.extend(words(text).map(str::to_owned));
    }

    pub fn add_templates(&mut self, text: &str) {
        static TAG: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?s)\{\{.*?\}\}|\{%.*?%\}").expect("the pattern is valid"));
        TAG.find_iter(text).for_each(|tag| self.add_words(&tag.as_str().replace("\\n", " ")));
    }

    pub fn add_script_variables(&mut self, text: &str) {
        self.0.extend(words(text).filter(|word| word.starts_with("LAB_")).map(str::to_owned));
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// Whether a script or a lab file may mean the file at `path`: by its name, or outside `steps/` by its folder or its ending.
pub(super) fn names(text: &str, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_part_of_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let has = |word: &str| {
        text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(is_part_of_name) && !text[at + word.len()..].starts_with(is_part_of_name)
        })
    };
    if path.starts_with("steps/") {
        let folder = &path[..path.len() - name.len() - 1];
        return has(path)
            || has(folder) && (text.contains(&format!("{folder}/*")) || !text.contains(&format!("{folder}/")));
    }
    let by_pattern = text.lines().any(|line| line.contains("LAB_DIR") && line.contains('*'));
    has(name) || path.split_once('/').map_or(by_pattern, |(folder, _)| has(folder))
}
