//! A learner's `key-value` file or table.
#![no_main]

use labrun_core::lab::Shape;
use labrun_core::lab::format::FileSource;
use labrun_core::{expr, record};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for shape in [Shape::KeyValue, Shape::Table] {
        let source = FileSource { path: "a".to_owned(), shape, object: None, columns: Some(2) };
        match record::file::parse(&source, text, &["a_b"]) {
            Ok(found) => assert!(expr::alike(&found.document.value, &found.document.value)),
            Err(missing) => assert!(missing.line.is_some_and(|line| line <= text.lines().count())),
        }
    }
    assert!(expr::quantity(&text.into()).is_none_or(f64::is_finite));
});
