//! Seeded properties of the readers of a learner's files.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::relocate::Layout;
use super::{Found, Missing, as_written, file};
use crate::arbitrary::{self, pick};
use crate::lab::Shape;
use crate::lab::format::FileSource;

const ANSWERS: [&str; 8] = ["5", "500m", "a b", "a=b", "a#b", "it's", "値", "/x/y.z"];

fn parse(shape: Shape, columns: Option<usize>, text: &str) -> Result<Found, Missing> {
    file::parse(&FileSource { path: "a".to_owned(), shape, object: None, columns }, text, &["cpu_per_pod", "a", "b"])
}

fn quoted(rng: &mut Rng, answer: &str) -> String {
    pick(rng, &["@", "\"@\"", "'@'", "“@”", " @ "]).replace('@', answer)
}

#[test]
fn answers_read_back_however_they_are_typed() {
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let mut text = String::new();
        let mut wanted = Map::new();
        let mut lines = Vec::new();
        for (key, spellings) in
            [("cpu_per_pod", ["CPU per pod", "cpu-per-pod"]), ("a", ["a", "Ａ"]), ("b", ["b", " B"])]
        {
            text += &arbitrary::text(&mut rng, &["\n", "# a=0\n", "pod/web scaled\n"], 2);
            let answer = pick(&mut rng, &ANSWERS);
            lines.push((key, text.lines().count() + 1));
            text += pick(&mut rng, &spellings);
            text += pick(&mut rng, &["=", " = ", "＝"]);
            text += &quoted(&mut rng, answer);
            text += pick(&mut rng, &["\n", " # why\n", "\t\n"]);
            wanted.insert(key.to_owned(), answer.into());
        }
        let document = parse(Shape::KeyValue, None, &text).unwrap().document;
        assert_eq!(document.value, Value::Object(wanted), "{text}");
        assert!(lines.iter().all(|(key, line)| document.line(&[(*key).into()]) == *line), "{text}");
    }
}

#[test]
fn a_table_reads_back_however_it_is_typed() {
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let rows: Vec<[&str; 3]> = (0..rng.usize(..5)).map(|_| [(); 3].map(|()| pick(&mut rng, &ANSWERS))).collect();
        let mut text = String::new();
        for row in &rows {
            let cells = row.map(|cell| quoted(&mut rng, cell));
            text += &cells.join(pick(&mut rng, &["\t", "\t\t"]));
            text += pick(&mut rng, &["\n", " # why\n", "\t\n", "\n\n", "\n# a\tb\n"]);
        }
        assert_eq!(parse(Shape::Table, Some(3), &text).unwrap().document.value, json!(rows), "{text}");
    }
}

#[test]
fn any_answer_file_is_read_or_refused_at_one_of_its_lines() {
    let pieces = ["a", "A", "=", "1", "\n", "\t", " ", "#", "\"", "'", "＝", "\u{200b}", "\x1b[1m", "\\t", "値"];
    let mut rng = Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..5000 {
        let text = arbitrary::text(&mut rng, &pieces, 14);
        for missing in [Shape::KeyValue, Shape::Table].map(|shape| parse(shape, Some(2), &text).err()).iter().flatten()
        {
            assert!(missing.line.is_some_and(|line| (1..=text.lines().count()).contains(&line)), "{text:?}");
            refused += 1;
        }
    }
    assert!(refused > 1000, "{refused}");
}

#[test]
fn a_script_changes_only_in_its_paths_to_the_workspace() {
    let layout = Layout { workspace: "/W", tmp: "/T", files: &["table.tsv"], folder_names: &[] };
    let others = ["echo a", "x=$(date)", "cat ./table.tsv", "ls /usr/share", "sed 's/a/b/'", "# 値", ""];
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let folder = pick(&mut rng, &["/home/a", "~", "$HOME", "/srv"]).to_owned()
            + &arbitrary::text(&mut rng, &["/labs", "/演習", "/k8s-1.34"], 3);
        let lines = (0..5).map(|_| match rng.u8(..3) {
            0 => pick(&mut rng, &["cat @/table.tsv", "t=@/table.tsv", "sort <@/table.tsv"]),
            _ => pick(&mut rng, &others),
        });
        let script = lines.collect::<Vec<_>>().join("\n");
        assert_eq!(layout.relocate(&script.replace('@', &folder)), script.replace('@', "/W"), "{folder}");
    }
}

#[test]
fn what_a_server_adds_to_an_object_is_all_that_goes() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let written = json!({ "kind": "Thing", "metadata": { "name": "a" }, "spec": arbitrary::value(&mut rng, 3) });
        let mut stored = written.clone();
        stored["status"] = arbitrary::value(&mut rng, 2);
        stored["metadata"][pick(&mut rng, &["uid", "generation", "managedFields"])] = arbitrary::value(&mut rng, 2);
        assert_eq!(as_written(&stored), written);
    }
}
