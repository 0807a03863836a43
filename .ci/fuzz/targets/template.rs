//! A template, which labrun rewrites so that it cannot run for ever.
#![no_main]

use labrun_core::lab::Values;
use labrun_core::lab::template::Templates;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let values = Values::from_iter([("n".to_owned(), 3.into()), ("l".to_owned(), ["a", "b"].into())]);
    if let Err(error) = Templates::default().render(text, &values) {
        assert!(error.line <= text.lines().count() + 1);
    }
});
