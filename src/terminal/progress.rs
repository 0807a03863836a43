//! Saying on standard error what the engine is busy with: a bar on a terminal, and elsewhere a line for each thing.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use labrun_core::event::{Event, EventKind, Observer, Progress};

use crate::report::{self, sanitize};

const SPINNER: &str = "{spinner} {msg}";
const DOWNLOAD: &str = "{msg:44!} {wide_bar} {bytes}/{total_bytes}";
const CLASS: &str = "Grading {wide_bar} {pos}/{len}, {eta} left";

/// There is one terminal, so there is one of these.
static SHOWN: Mutex<Shown> = Mutex::new(Shown { bar: None, line: String::new(), reused: 0, kept: String::new() });

struct Shown {
    /// With its template.
    bar: Option<(&'static str, ProgressBar)>,
    /// The last line that stood in for a bar.
    line: String,
    reused: usize,
    /// What is still to be said of the learner's files that were replaced.
    kept: String,
}

fn shown() -> MutexGuard<'static, Shown> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the bar away, to make room for other output.
pub fn clear() {
    shown().bar.take().inspect(|(_, bar)| bar.finish_and_clear());
}

/// Which of the learner's files have been replaced since this was last asked, and where they are.
pub fn take_kept_files() -> String {
    std::mem::take(&mut shown().kept)
}

/// How many verdicts were taken over from a grading that was cut short.
pub fn reused_verdicts() -> usize {
    shown().reused
}

/// `count` is how far the work is, and of how much.
fn show(template: &'static str, message: &str, count: Option<(u64, u64)>) {
    let message = sanitize(message);
    let mut shown = shown();
    if !std::io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        if !message.is_empty() && shown.line != message {
            let _ = writeln!(std::io::stderr(), "{message}");
            shown.line = message;
        }
        return;
    }
    shown.bar.take_if(|(own, _)| *own != template).inspect(|(_, bar)| bar.finish_and_clear());
    let (_, bar) = shown.bar.get_or_insert_with(|| {
        let bar =
            ProgressBar::no_length().with_style(ProgressStyle::with_template(template).expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(100));
        (template, bar)
    });
    bar.set_message(message);
    if let Some((done, total)) = count {
        bar.set_length(total);
        bar.set_position(done);
    }
}

pub struct Console;

impl Observer for Console {
    fn event(&self, event: &Event) {
        match &event.kind {
            EventKind::Moved { from, to } => note!("The attempt in {} has moved to {}.", from.display(), to.display()),
            EventKind::FilesKept { folder, names } => shown().kept += &report::attempt::kept(folder, names),
            _ => {}
        }
    }

    fn progress(&self, progress: &Progress) {
        let spin = |message: &str| show(SPINNER, message, None);
        match progress {
            Progress::Fetching { file, bytes, total } => {
                show(DOWNLOAD, &format!("Fetching {file}"), Some((*bytes, *total)))
            }
            Progress::Fetched => clear(),
            Progress::WaitingToRetry { why, seconds } => spin(&format!("Trying again in {seconds} s ({why})")),
            Progress::PullingImage { image } => spin(&format!("Pulling {image}")),
            Progress::BuildingPage => spin("Building the web page"),
            Progress::StartingCluster => spin("Starting the cluster"),
            Progress::RedoingStep { number } => spin(&format!("Taking the cluster through step {number}")),
            Progress::WaitingForAnotherCommand => note!("Waiting for another labrun command on this attempt."),
            Progress::BeginningStep { number } => spin(&format!("Setting up step {number}")),
            Progress::WaitingForCheck { title } => spin(&format!("Waiting for the cluster to confirm: {title}")),
            Progress::WaitingForScript { path } => spin(&format!("Waiting for the scenario's {path}")),
            Progress::RunningSolution => spin("Running the solution"),
            Progress::LanguageMissing { asked, offered } => {
                note!("This lab has no text in `{asked}`, so it is in English. It has: {}.", offered.join(", "));
            }
            Progress::Graded { done, reused, total } => {
                shown().reused = *reused;
                let line = if *done > 0 && *total > 1 { format!("Graded {done} of {total}") } else { String::new() };
                show(CLASS, &line, Some((*done as u64, *total as u64)));
            }
            Progress::Testing { what } => spin(what),
        }
    }
}
