//! The keys that the pane answers to.

use std::io::IsTerminal;

use crossterm::event::{Event, EventStream, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use futures::StreamExt;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Quit,
    Hint,
    Up,
    Down,
    PageUp,
    PageDown,
}

pub(super) enum Input {
    Key(Key),
    Resize,
}

/// Keeps the terminal in raw mode until it is dropped.
pub(super) struct Keyboard {
    inputs: mpsc::UnboundedReceiver<Input>,
    /// A task of its own, so that Ctrl-C is seen while the pane's owner is busy.
    reader: JoinHandle<()>,
}

impl Keyboard {
    /// There is none unless standard input is a terminal.
    pub fn open() -> Option<Self> {
        if !std::io::stdin().is_terminal() {
            return None;
        }
        enable_raw_mode().ok()?;
        let (sender, inputs) = mpsc::unbounded_channel();
        Some(Self { inputs, reader: tokio::spawn(read(sender)) })
    }

    /// Never ends once the terminal is gone.
    pub async fn next(&mut self) -> Input {
        match self.inputs.recv().await {
            Some(input) => input,
            None => std::future::pending().await,
        }
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.reader.abort();
        let _ = disable_raw_mode();
    }
}

async fn read(sender: mpsc::UnboundedSender<Input>) {
    let mut events = EventStream::new();
    while let Some(Ok(event)) = events.next().await {
        let input = match event {
            Event::Key(KeyEvent { code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL, .. }) => break,
            Event::Key(pressed) => key(pressed).map(Input::Key),
            Event::Resize(..) => Some(Input::Resize),
            _ => None,
        };
        if input.is_some_and(|input| sender.send(input).is_err()) {
            return;
        }
    }
    // In raw mode Ctrl-C sends no signal. A terminal that cannot be read could never pass it on, so that ends labrun too.
    let _ = disable_raw_mode();
    let _ = kill(Pid::this(), Signal::SIGINT);
}

fn key(pressed: KeyEvent) -> Option<Key> {
    match pressed.code {
        _ if pressed.modifiers.contains(KeyModifiers::CONTROL) => None,
        KeyCode::Up | KeyCode::Char('k') => Some(Key::Up),
        KeyCode::Down | KeyCode::Enter | KeyCode::Char('j') => Some(Key::Down),
        KeyCode::PageUp | KeyCode::Char('b') => Some(Key::PageUp),
        KeyCode::PageDown | KeyCode::Char(' ') => Some(Key::PageDown),
        KeyCode::Char('h') => Some(Key::Hint),
        KeyCode::Char('q') => Some(Key::Quit),
        _ => None,
    }
}
