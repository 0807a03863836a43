//! A record with any lines under a right checksum, and taking the keys out of any text.
#![no_main]

use labrun_core::hand_in::{Record, Redactor};
use sha2::{Digest, Sha256};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(Redactor::default().text(text).len(), text.len());
    let lines: String = text
        .split('\n')
        .map(str::trim_ascii_end)
        .filter(|line| !line.is_empty())
        .flat_map(|line| [line, "\n"])
        .collect();
    let label = format!(r#"{{"labrun":"hand-in","format":1,"sha256":"{}"}}"#, hex::encode(Sha256::digest(&lines)));
    let Ok(record) = Record::decode(format!("{label}\n{lines}").into_bytes()) else { return };
    for path in record.head.workspace.texts.keys() {
        assert!(path.split('/').all(|part| !["", ".", ".."].contains(&part)), "{path}");
    }
    record.head.steps.iter().for_each(|step| drop(record.step(&step.id)));
});
