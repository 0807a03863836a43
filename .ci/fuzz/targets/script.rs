//! The paths in a learner's script.
#![no_main]

use labrun_core::record::relocate::Layout;

libfuzzer_sys::fuzz_target!(|script: &str| {
    let layout = Layout { workspace: "/W", tmp: "/T", files: &["table.tsv"], folder_names: &["demo"] };
    let moved = layout.relocate(script);
    assert!(script.contains('/') || moved == script);
});
