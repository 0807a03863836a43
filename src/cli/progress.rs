//! Saying on standard error what labrun is busy with.

use std::cell::RefCell;
use std::time::Duration;

use indicatif::ProgressBar;

/// A spinner on a terminal, and elsewhere one line for each thing said. It is cleared when dropped.
pub struct Spinner {
    bar: ProgressBar,
    said: RefCell<String>,
}

impl Spinner {
    /// Shows nothing until something is said.
    pub fn new() -> Self {
        Self { bar: ProgressBar::new_spinner(), said: RefCell::default() }
    }

    pub fn say(&self, message: &str) {
        if self.said.replace(message.to_owned()) == message {
            return;
        }
        if self.bar.is_hidden() {
            eprintln!("{message}");
        } else {
            self.bar.set_message(message.to_owned());
            self.bar.enable_steady_tick(Duration::from_millis(100));
        }
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
