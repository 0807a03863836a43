//! An audit log, whole and in two pieces.
#![no_main]

use labrun_core::record::history::History;

libfuzzer_sys::fuzz_target!(|log: &[u8]| {
    let (start, end) = log.split_at(log.len() / 2);
    let mut followed = History::new(start.to_vec());
    followed.learners(&[]).for_each(drop);
    followed.extend(end);
    let whole = History::new(log.to_vec());
    assert!(followed.entries(&[]).eq(whole.entries(&[])));
    assert!(followed.learners(&[]).eq(whole.learners(&[])));
});
