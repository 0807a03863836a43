//! The ways to damage one solved file. Nothing here does I/O.

use serde_json::Value;

use super::edit::{Edit, edits, next_letter, other_text, plain};
use crate::evidence::find_object;
use crate::lab::{Lab, Shape, Source};
use crate::text::{self, Document, Path, path_text, value_at};

/// What a file holds, going by how the lab reads it and by its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Script,
    Yaml,
    Table,
    KeyValue,
    Text,
}

#[derive(Clone, Debug)]
pub(super) struct Damage {
    /// What was done, for people.
    pub what: String,
    pub line: Option<usize>,
    /// The names under which `free` can excuse it, the fullest first.
    pub names: Vec<String>,
    /// `None` if the file is gone.
    pub text: Option<String>,
    pub change: Option<Change>,
}

/// One edit, with the document or the manifest's object that it is made in.
#[derive(Clone, Debug)]
pub(super) struct Change {
    pub edit: Edit,
    pub before: Value,
    pub after: Value,
    pub path: Path,
}

/// How the lab's checks read a file.
pub(super) fn sources<'a>(lab: &'a Lab, path: &'a str) -> impl Iterator<Item = &'a Source> {
    let read = lab.steps.iter().flat_map(|step| &step.checks).flat_map(|check| &check.reads);
    read.filter(move |source| source.file() == Some(path))
}

impl Content {
    pub fn of(lab: &Lab, path: &str, text: &str) -> Self {
        let read_as = |shapes: &[Shape]| {
            sources(lab, path).any(|source| matches!(source, Source::File(file) if shapes.contains(&file.shape)))
        };
        let named = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
        if sources(lab, path).any(|source| matches!(source, Source::Run(_))) || named(&[".sh"]) {
            Self::Script
        } else if read_as(&[Shape::KeyValue]) {
            Self::KeyValue
        } else if read_as(&[Shape::Table]) || named(&[".tsv"]) {
            Self::Table
        } else if (read_as(&[Shape::Yaml, Shape::Applied]) || named(&[".yaml", ".yml", ".json"]))
            && Document::parse_all(text).is_ok()
        {
            Self::Yaml
        } else {
            Self::Text
        }
    }
}

impl Damage {
    fn whole(what: &str, text: Option<&str>) -> Self {
        Self { what: what.to_owned(), line: None, names: Vec::new(), text: text.map(str::to_owned), change: None }
    }
}

/// `objects` are those that the lab expects, if the file is a manifest. It ignores any others, so they are left alone.
pub(super) fn all(text: &str, content: Content, objects: &[&str]) -> Vec<Damage> {
    let mut damage = vec![Damage::whole("removed", None), Damage::whole("emptied", Some(""))];
    match content {
        Content::Script => damage.extend(["exit 0", "exit 1"].map(|body| {
            Damage::whole(&format!("swapped for `{body}`"), Some(&format!("#!/usr/bin/env bash\n{body}\n")))
        })),
        Content::Yaml => damage.extend(of_yaml(text, objects)),
        _ => damage.extend(of_lines(text, content)),
    }
    damage
}

fn of_lines(text: &str, content: Content) -> Vec<Damage> {
    let mut damage = Vec::new();
    let filled = (1..).zip(text.lines()).filter(|(_, line)| line.contains(char::is_alphanumeric));
    for (number, line) in filled.filter(|(_, line)| content == Content::Text || !line.trim_start().starts_with('#')) {
        let mut add = |name: String, what: String, changed: String| {
            let text = Some(with_line(text, number, &changed));
            damage.push(Damage { what, line: Some(number), names: vec![name], text, change: None });
        };
        match (content, line.split_once('=').filter(|(key, _)| !key.trim().contains(char::is_whitespace))) {
            (Content::KeyValue, Some((key, value))) => {
                let other = other_text(value.trim().trim_matches(['"', '\'']));
                add(key.trim().to_owned(), describe(key.trim(), value, &other), format!("{key}={other}"));
            }
            (Content::Table, _) => {
                for (index, cell) in line.split('\t').enumerate().filter(|(_, cell)| !cell.trim().is_empty()) {
                    let (name, other) = (format!("column {}", index + 1), other_text(cell.trim()));
                    let mut cells: Vec<&str> = line.split('\t').collect();
                    cells[index] = &other;
                    add(name.clone(), describe(&name, cell, &other), cells.join("\t"));
                }
            }
            _ => {
                let what = format!("`{}` garbled", text::shorten(line.trim(), 60));
                add(line.trim().to_owned(), what, line.chars().map(next_letter).collect());
            }
        }
    }
    damage
}

fn of_yaml(text: &str, objects: &[&str]) -> Vec<Damage> {
    let documents = Document::parse_all(text).unwrap_or_default();
    let values: Vec<Value> = documents.iter().map(|document| document.value.clone()).collect();
    let expected: Vec<Value> = objects.iter().filter_map(|name| Some(find_object(text, name).ok()?.value)).collect();
    let mut damage = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        for (whole_path, edit) in edits(&document.value, &mut Vec::new()) {
            // A manifest's objects may stand in a `kind: List`.
            let depth =
                if objects.is_empty() || expected.contains(&document.value) { 0 } else { whole_path.len().min(2) };
            let (above, path) = whole_path.split_at(depth);
            let Some(before) =
                value_at(&document.value, above).filter(|object| objects.is_empty() || expected.contains(object))
            else {
                continue;
            };
            let Some(old) = value_at(before, path) else { continue };
            let line = document.line(&whole_path);
            let (mut after, mut wanted) = (before.clone(), values.clone());
            edit.make(&mut after, path);
            edit.make(&mut wanted[index], &whole_path);

            let mut names = vec![path_text(path)];
            if let (true, Some(kind), Some(name)) =
                (documents.len() > 1 || depth > 0, before["kind"].as_str(), before["metadata"]["name"].as_str())
            {
                names.insert(0, format!("{kind}/{name} {}", names[0]));
            }
            let (what, text) = match &edit {
                Edit::Set(new) => {
                    (describe(&names[0], &plain(old), &plain(new)), rewritten(text, line, old, new, &wanted))
                }
                Edit::Delete => (format!("{} deleted", names[0]), as_json(&wanted)),
                Edit::Add(item) => (format!("{} widened by {}", names[0], text::brief(item)), as_json(&wanted)),
            };
            if edit == Edit::Delete {
                // A value may be free to leave out, and not free to change.
                names.extend(names.clone().iter().map(|name| format!("{name} deleted")));
            }
            let change = Change { edit, before: before.clone(), after, path: path.to_vec() };
            damage.push(Damage { what, line: Some(line), names, text: Some(text), change: Some(change) });
        }
    }
    damage
}

/// The text with one value changed in place, so that nothing else about it differs; failing that, as JSON.
fn rewritten(text: &str, number: usize, old: &Value, new: &Value, wanted: &[Value]) -> String {
    let (line, old, new) = (text.lines().nth(number - 1).unwrap_or_default(), plain(old), plain(new));
    let mut tries = line
        .match_indices(&old)
        .map(|(at, _)| with_line(text, number, &format!("{}{new}{}", &line[..at], &line[at + old.len()..])));
    let reads_right = |text: &String| {
        Document::parse_all(text).is_ok_and(|read| read.iter().map(|document| &document.value).eq(wanted))
    };
    tries.find(reads_right).unwrap_or_else(|| as_json(wanted))
}

pub(super) fn as_json(documents: &[Value]) -> String {
    documents.iter().map(|value| format!("{value:#}\n")).collect::<Vec<_>>().join("---\n")
}

fn with_line(text: &str, number: usize, changed: &str) -> String {
    (1..).zip(text.lines()).flat_map(|(at, line)| [if at == number { changed } else { line }, "\n"]).collect()
}

fn describe(name: &str, old: &str, new: &str) -> String {
    let brief = |value: &str| text::shorten(value.trim(), 40).replace('\n', " ");
    format!("{name}: {} → {}", brief(old), brief(new))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str, content: Content, objects: &[&str]) -> Vec<(String, String)> {
        all(text, content, objects).into_iter().skip(2).map(|damage| (damage.what, damage.text.unwrap())).collect()
    }

    #[test]
    fn a_changed_value_keeps_its_form() {
        for (old, new) in [
            ("500m", "501m"),
            ("9", "10"),
            ("1Gi", "2Gi"),
            ("1m30s", "2m30s"),
            ("True", "False"),
            ("web", "wec"),
            ("", "x"),
            ("*", "*x"),
            ("a.", "b."),
        ] {
            assert_eq!(other_text(old), new);
        }
    }

    #[test]
    fn yaml_is_changed_in_place_one_value_at_a_time() {
        let damaged = texts("# note\nport: {port: 80, on: true}\n", Content::Yaml, &[]);
        assert_eq!(damaged[0], ("port.port: 80 → 81".into(), "# note\nport: {port: 81, on: true}\n".into()));
        assert_eq!(damaged[1], ("port.port deleted".into(), "{\n  \"port\": {\n    \"on\": true\n  }\n}\n".into()));
        assert_eq!(damaged.len(), 4);
        assert_eq!(texts("a: |\n  one\n  two\n", Content::Yaml, &[])[0].1, "{\n  \"a\": \"one\\ntwp\\n\"\n}\n");
    }

    #[test]
    fn only_expected_objects_are_damaged() {
        let text =
            "kind: Namespace\nmetadata: {name: n1}\n---\nkind: List\nitems:\n- kind: Pod\n  metadata: {name: a}\n";
        let names: Vec<String> = texts(text, Content::Yaml, &["Pod/a"]).into_iter().map(|(what, _)| what).collect();
        assert_eq!(
            names,
            [
                "Pod/a kind: Pod → Poe",
                "Pod/a kind deleted",
                "Pod/a metadata.name: a → b",
                "Pod/a metadata.name deleted"
            ]
        );
    }

    #[test]
    fn rules_and_subjects_are_widened() {
        let damaged = texts("rules: [{verbs: [get]}]\nsubjects: [{name: a}]\nspec: {rules: []}\n", Content::Yaml, &[]);
        let widened: Vec<&str> = damaged.iter().filter_map(|(what, _)| Some(what.split_once(" widened")?.0)).collect();
        assert_eq!(widened, ["rules", "rules[0].verbs", "subjects"]);
    }

    #[test]
    fn lines_are_damaged_by_their_shape() {
        let second = |text, content| texts(text, content, &[]).into_iter().map(|(_, text)| text).collect::<Vec<_>>();
        assert_eq!(
            second("# c\na=1\nError x=1\n", Content::KeyValue),
            ["# c\na=2\nError x=1\n", "# c\na=1\nFssps y=2\n"]
        );
        assert_eq!(second("a\tb\n", Content::Table), ["b\tb\n", "a\tc\n"]);
    }
}
