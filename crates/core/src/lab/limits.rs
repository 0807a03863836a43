//! How large a lab may be, and how much work loading it may take. `docs/reference/lab-format.md` lists the limits.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::text::MAX_DEPTH;

pub const MAX_STEPS: usize = 500;
/// Of variables; and in a step or a reusable check, of each of files, objects, parameters, evidence, `let` and checks.
pub const MAX_ENTRIES: usize = 1000;
/// Of `use` within `use`.
pub const MAX_NESTING: usize = 8;
pub const MAX_LANGUAGES: usize = 100;
/// Of all steps together.
pub const MAX_POINTS: u64 = 1_000_000;
/// Of `wait` and `timeout`.
pub const MAX_SECONDS: u64 = 86_400;
/// Of a variable, a value in a template, or a filled-in template.
pub const MAX_VALUE: usize = 2 << 20;
/// What a script can be given, in one variable with its name and in all of them. Linux starts no program with more.
pub const MAX_SCRIPT_VARIABLE: usize = 128 << 10;
pub const MAX_SCRIPT_VARIABLES: usize = 2000 << 10;
pub const MAX_PROBLEMS: usize = 100;
/// What a value weighs besides its text.
pub const VALUE_WEIGHT: usize = 8;
/// Hundreds of times what the largest built-in lab takes.
const MAX_WORK: usize = 64 << 20;

/// The work that loading a lab has taken, in bytes handled, so that the outcome is the same on every machine.
#[derive(Clone, Default)]
pub struct Budget(Arc<AtomicUsize>);

impl Budget {
    /// Whether there was that much left.
    pub fn spend(&self, work: usize) -> bool {
        let add = |spent: usize| Some(spent.saturating_add(work));
        let _ = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        !self.is_spent()
    }

    pub fn spend_all(&self) {
        self.spend(usize::MAX);
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) > MAX_WORK
    }

    pub fn renew(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

/// About how many bytes a copy takes.
pub fn weight(value: &impl Hash) -> usize {
    struct Counter(usize);
    impl Hasher for Counter {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }
    let mut counter = Counter(0);
    value.hash(&mut counter);
    counter.0
}

/// Whether a value that was computed is small and shallow enough to keep.
pub fn fits(value: &Value) -> bool {
    fn is_within(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels > 0 && items.iter().all(|item| is_within(item, levels - 1)),
            Value::Object(map) => levels > 0 && map.values().all(|item| is_within(item, levels - 1)),
            _ => true,
        }
    }
    is_within(value, MAX_DEPTH) && weight(value) <= MAX_VALUE
}

pub fn value_too_large() -> String {
    format!("a value is larger than {} MiB or deeper than {MAX_DEPTH} levels", MAX_VALUE >> 20)
}

pub const TOO_MUCH_WORK: &str = "loading the lab takes too much work";
pub const TOO_MUCH_WORK_FIX: &str = "use shorter loops, smaller values or fewer reusable checks";
