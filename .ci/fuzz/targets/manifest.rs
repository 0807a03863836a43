//! YAML and JSON, as a learner's manifest.
#![no_main]

use labrun_core::{record, text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = text::decode(bytes) else { return };
    let last_line = text.lines().count() + 1;
    match text::objects(&text) {
        Ok(documents) => {
            for document in documents {
                assert!((1..=last_line).contains(&document.line(&["metadata".into()])));
                record::as_written(&document.value);
            }
        }
        Err(error) => assert!((1..=last_line).contains(&error.line)),
    }
});
