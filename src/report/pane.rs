//! The screen of `check --watch`: a step's task, with its checks below.

use std::io::{self, IsTerminal, Write};

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::style::Print;
use crossterm::terminal::{Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{execute, queue};
use textwrap::core::{Word, display_width};

pub use super::keyboard::Key;
use super::keyboard::{Input, Keyboard};
use super::layout::{self, DIM};

/// What there is to show.
#[derive(Clone, Default, PartialEq)]
pub struct Frame {
    pub heading: String,
    pub task: String,
    pub checks: String,
}

/// Takes over a terminal until it is dropped. Anywhere else, it prints what has changed.
pub struct Pane {
    is_screen: bool,
    keyboard: Option<Keyboard>,
    frame: Frame,
    /// How many lines of the task are above the screen.
    scroll: usize,
    drawn: Vec<String>,
}

impl Pane {
    pub fn open() -> Self {
        let is_screen = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let keyboard = is_screen.then(Keyboard::open).flatten();
        if is_screen {
            let _ = execute!(io::stdout(), EnterAlternateScreen, Hide);
        }
        Self { is_screen, keyboard, frame: Frame::default(), scroll: 0, drawn: Vec::new() }
    }

    /// Gives false once nobody reads any more, as after `| head`.
    pub fn show(&mut self, frame: Frame) -> bool {
        let before = std::mem::replace(&mut self.frame, frame);
        let Frame { heading, task, checks } = &self.frame;
        if *task != before.task {
            // A hint is added at the end, and should be seen.
            self.scroll = if !before.task.is_empty() && task.starts_with(&before.task) { usize::MAX } else { 0 };
        }
        let news = match (*task != before.task, *checks != before.checks) {
            _ if self.is_screen => {
                self.draw();
                return true;
            }
            (true, _) => format!("{heading}\n{task}\n{checks}\n"),
            (false, true) => format!("{checks}\n"),
            (false, false) => return true,
        };
        let mut out = anstream::stdout().lock();
        out.write_all(news.as_bytes()).and_then(|()| out.flush()).is_ok()
    }

    /// Scrolls as the learner asks, until they press a key that is not about scrolling.
    pub async fn key(&mut self) -> Key {
        loop {
            let Some(keyboard) = &mut self.keyboard else { return std::future::pending().await };
            let Input::Key(key) = keyboard.next().await else {
                // The terminal may have moved the old lines about, even if it is back at the same size.
                self.drawn.clear();
                self.draw();
                continue;
            };
            let page = layout::terminal_size().map_or(1, |(_, rows)| (rows / 3).max(1));
            self.scroll = match key {
                Key::Quit | Key::Hint => return key,
                Key::Up => self.scroll.saturating_sub(1),
                Key::Down => self.scroll.saturating_add(1),
                Key::PageUp => self.scroll.saturating_sub(page),
                Key::PageDown => self.scroll.saturating_add(page),
            };
            self.draw();
        }
    }

    fn draw(&mut self) {
        let (columns, rows) = layout::terminal_size().unwrap_or((80, 24));
        let mut screen = compose(&self.frame, columns, rows, &mut self.scroll);
        if !layout::is_styled() {
            screen.iter_mut().for_each(|line| *line = anstream::adapter::strip_str(line).to_string());
        }
        if screen != self.drawn && paint(&screen).is_ok() {
            self.drawn = screen;
        }
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        if self.is_screen {
            let _ = execute!(io::stdout(), Show, LeaveAlternateScreen);
        }
    }
}

/// Writes past the filter that drops colours, which would drop the cursor's moves too.
fn paint(screen: &[String]) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for (row, line) in (0..u16::MAX).zip(screen) {
        // The line is erased first: after a full one, erasing would take its last character.
        queue!(out, MoveTo(0, row), Clear(ClearType::UntilNewLine), Print(line))?;
    }
    out.flush()
}

/// Exactly `rows` lines. The checks get up to two thirds of them, and the task scrolls in the rest.
fn compose(frame: &Frame, columns: usize, rows: usize, scroll: &mut usize) -> Vec<String> {
    let lines = |text: &str| -> Vec<String> {
        let cut = |line: &str| Word::from(line).break_apart(columns).map(|part| part.word.to_owned()).collect();
        let fitted = |line: &str| if display_width(line) <= columns { vec![line.to_owned()] } else { cut(line) };
        text.replace('\t', "    ").lines().flat_map(fitted).collect()
    };
    let (mut screen, task, mut checks) = (lines(&frame.heading), lines(&frame.task), lines(&frame.checks));
    let room = rows.saturating_sub(screen.len() + 2);
    let most = (room * 2 / 3).max(room.saturating_sub(task.len()));
    if checks.len() > most {
        checks.truncate(most.saturating_sub(1));
        checks.extend(lines(&format!("{DIM}… `labrun check` shows the rest{DIM:#}")).into_iter().take(1));
    }
    let shown = room.saturating_sub(checks.len()).min(task.len());
    *scroll = (*scroll).min(task.len() - shown);
    screen.extend_from_slice(&task[*scroll..*scroll + shown]);
    let below = task.len() - shown - *scroll;
    let more = if below > 0 { format!(" ↓ {below} more ") } else { String::new() };
    let rule = format!("──{more}{}", "─".repeat(columns));
    screen.push(format!("{DIM}{}{DIM:#}", rule.chars().take(columns.min(layout::width())).collect::<String>()));
    screen.append(&mut checks);
    screen.resize(rows.saturating_sub(1), String::new());
    screen.extend(lines(&format!("{DIM}↑↓ scroll  h hint  q quit{DIM:#}")).into_iter().take(1));
    screen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_frame_fills_any_screen_exactly() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut text = |most| (0..random.usize(..most)).map(|_| "語 x".repeat(random.usize(..40)) + "\n").collect();
            let frame = Frame { heading: text(2), task: text(60), checks: text(30) };
            let (columns, rows) = (random.usize(4..120), random.usize(1..60));
            let screen = compose(&frame, columns, rows, &mut random.usize(..));
            assert_eq!(screen.len(), rows);
            assert!(screen.iter().all(|line| display_width(line) <= columns), "{columns}: {screen:?}");
        }
    }
}
