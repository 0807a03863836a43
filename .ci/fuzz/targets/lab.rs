//! A `lab.yaml`, with its templates and its checks.
#![no_main]

use labrun_core::error::Fault;
use labrun_core::lab::{Lab, LabSource};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files = [("lab.yaml", text), ("text/en/lab.md", "# A")].map(|(path, text)| (path.to_owned(), text.to_owned()));
    if let Err(error) = Lab::load(&LabSource { files: files.into(), ..LabSource::default() }, "1", "en") {
        assert!(error.fault == Fault::Lab && !error.problems.is_empty());
    }
});
