//! Which names and files a part of a lab may have a use for, judged by its text alone.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::text::matches_glob;

static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\{\{.*?\}\}|\{%.*?%\}").expect("the pattern is valid"));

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
        TAG.find_iter(text).for_each(|tag| self.add_words(&tag.as_str().replace("\\n", " ")));
    }

    pub fn add_script_variables(&mut self, text: &str) {
        self.0.extend(words(text).filter(|word| word.starts_with("LAB_")).map(str::to_owned));
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// Whether a script names the lab's file at `path` itself.
pub(super) fn names(script: &str, path: &str) -> bool {
    let name = if path.starts_with("steps/") { path } else { path.rsplit('/').next().unwrap_or(path) };
    has_word(script, name)
}

/// Whether a script may reach that file through its folder, or through a pattern such as `$LAB_DIR/*.yaml`.
pub(super) fn covers(script: &str, path: &str) -> bool {
    static BELOW: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\$(?:LAB_DIR\b|\{LAB_DIR\b[^}]*\})"?/?((?:[^\s;|&)<>]|\$\{\w+\})*)"#)
            .expect("the pattern is valid")
    });
    static OPEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$?\{[^}]*\}|\$\w+|\?").expect("the pattern is valid"));
    let parts: Vec<&str> = path.split('/').collect();
    BELOW.captures_iter(script).any(|found| {
        let pattern = OPEN.replace_all(&found[1], "*").replace(['"', '\''], "");
        let wanted: Vec<&str> = pattern.split('/').filter(|part| !["", "."].contains(part)).collect();
        match (&wanted[..], &parts[..]) {
            // The lab's folder itself is given to `kubectl apply -f`, or to `cd`.
            ([], [name]) => [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending)),
            ([], [folder, ..]) => *folder != "steps" && has_word(script, folder),
            _ => wanted.len() <= parts.len() && wanted.iter().zip(&parts).all(|(one, part)| matches_glob(one, part)),
        }
    })
}

/// Whether `template` can be filled in to give `text`.
pub(super) fn may_give(template: &str, text: &str) -> bool {
    let pattern = TAG.replace_all(template, "*");
    pattern.contains('*') && pattern.contains('.') && matches_glob(&pattern, text)
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part_of_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_part_of_name) && !text[at + word.len()..].starts_with(is_part_of_name))
}
