//! Seeded properties of the readers of text.

use fastrand::Rng;
use regex::Regex;
use serde_json::{Value, json};

use super::*;
use crate::arbitrary::{self, pick};

const YAML_PIECES: &str =
    "a|b: |- |\n|\n  |\t|---\n|[|]|{|}|,|\"|'|#|&x |*x|<<: |? |!!str |>\n|1|値|kind: List\n|items: ";

/// `value` in block style, with each scalar on a line of its own and written as JSON.
fn block(value: &Value, indent: &str) -> String {
    let inner = format!("{indent}  ");
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("\n{indent}-{}", block(item, &inner))).collect()
        }
        Value::Object(map) if !map.is_empty() => {
            map.iter().map(|(key, item)| format!("\n{indent}{key}:{}", block(item, &inner))).collect()
        }
        scalar => format!(" {scalar}"),
    }
}

fn scalars(value: &Value, path: Path) -> Vec<(Path, &Value)> {
    let below = |segment: Segment, item| scalars(item, [path.clone(), vec![segment]].concat());
    match value {
        Value::Array(items) => items.iter().enumerate().flat_map(|(index, item)| below(index.into(), item)).collect(),
        Value::Object(map) => map.iter().flat_map(|(key, item)| below(key.as_str().into(), item)).collect(),
        scalar => vec![(path.clone(), scalar)],
    }
}

#[test]
fn objects_read_back_from_yaml_and_from_a_stream_of_json() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let written: Vec<Value> = (0..rng.usize(1..4)).map(|_| json!({ "v": arbitrary::value(&mut rng, 3) })).collect();
        let forms: [fn(&Value) -> String; 4] = [
            |value| format!("---{}\n", block(value, "")),
            |value| format!("{value}"),
            |value| format!("{value:#}\n").replace("\n  ", "\n\t"),
            |value| format!("--- # {value}\n{value}\n"),
        ];
        for form in forms {
            let text: String = written.iter().map(form).collect();
            let read: Vec<Value> = objects(&text).unwrap().into_iter().map(|document| document.value).collect();
            assert_eq!(read, written, "{text}");
        }
    }
}

#[test]
fn each_value_is_on_the_line_that_is_given_for_it() {
    for seed in 0..300 {
        let value = json!({ "v": arbitrary::value(&mut Rng::with_seed(seed), 3) });
        for text in [block(&value, ""), format!("{value:#}")] {
            let document = Document::parse(&text).unwrap();
            for (path, scalar) in scalars(&value, Vec::new()) {
                let line = text.lines().nth(document.line(&path) - 1).unwrap();
                assert!(line.contains(&scalar.to_string()), "{path:?} in {text}");
            }
        }
    }
}

#[test]
fn any_text_is_read_or_refused_at_one_of_its_lines() {
    let pieces: Vec<&str> = YAML_PIECES.split('|').collect();
    let mut rng = Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..5000 {
        let text = arbitrary::text(&mut rng, &pieces, 9);
        if let Err(error) = objects(&text) {
            assert!((1..=text.lines().count() + 1).contains(&error.line), "{text:?}: {error:?}");
            assert!(
                !error.message.is_empty() && Document::parse_all(&text).is_err() | !text.ends_with('\n'),
                "{text:?}"
            );
            refused += 1;
        }
    }
    assert!((500..4500).contains(&refused), "{refused}");
}

#[test]
fn text_decodes_alike_in_every_encoding_and_with_every_line_ending() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let text = arbitrary::text(&mut rng, &["a", "=", "\n", " ", "値", "é", "😀"], 12);
        let saved = text.replace('\n', pick(&mut rng, &["\n", "\r\n", "\r"]));
        let marked = format!("\u{feff}{saved}");
        let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        for bytes in [saved.clone().into(), marked.clone().into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            assert_eq!(decode(&bytes).as_ref(), Ok(&text), "{bytes:?}");
        }
    }
}

#[test]
fn a_glob_matches_what_its_regular_expression_does() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let pattern = arbitrary::text(&mut rng, &["a", "b", "*", "値"], 5);
        let regex = Regex::new(&format!("^{}$", pattern.replace('*', ".*"))).unwrap();
        for _ in 0..20 {
            let text = arbitrary::text(&mut rng, &["a", "b", "値"], 5);
            assert_eq!(matches_glob(&pattern, &text), regex.is_match(&text), "{pattern} {text}");
        }
    }
}

#[test]
fn slips_are_the_edit_distance_up_to_the_most_that_is_asked() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..2000 {
        let [one, other] = [(); 2].map(|()| arbitrary::text(&mut rng, &["a", "b", "値"], 6));
        let most = rng.usize(..4);
        let distance = strsim::damerau_levenshtein(&one, &other);
        assert_eq!(slips(&one, &other, most), (distance <= most).then_some(distance), "{one} {other}");
    }
}
