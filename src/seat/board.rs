//! All that a page shows of a seat. A page gets the whole of it on connecting, and from then on each change.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use indexmap::IndexMap;
use labrun_engine::attempt::{Change, NewChanges};
use labrun_engine::store;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::broadcast::{Receiver, Sender};

use super::lock;
use super::protocol::{FromSeat, json};
use super::screen::{Screen, Size};
use crate::error::Result;

/// A page that falls this many messages behind is sent the whole again.
const BACKLOG: usize = 256;
const MAX_CHANGES: usize = 2000;
const LAB: &str = "lab";

pub struct Board {
    shown: Mutex<Shown>,
    changes: Sender<Arc<str>>,
}

#[derive(Default)]
struct Shown {
    /// The last message on each topic.
    latest: IndexMap<String, Arc<str>>,
    view: Value,
    screens: BTreeMap<u32, Screen>,
    record: Vec<Change>,
    watchers: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredView {
    view: Value,
}

impl Board {
    pub fn new(view_file: &Path) -> Self {
        let view = store::load::<StoredView>(view_file).ok().flatten().map_or(Value::Null, |stored| stored.view);
        Self { shown: Mutex::new(Shown { view, ..Shown::default() }), changes: Sender::new(BACKLOG) }
    }

    /// The messages that give the whole, and then those that change it. The layout is only for a page that has none yet.
    pub fn subscribe(&self, with_view: bool) -> (Vec<Arc<str>>, Receiver<Arc<str>>) {
        let shown = lock(&self.shown);
        let mut first = Vec::from_iter(with_view.then_some(FromSeat::View { view: &shown.view }));
        first.push(shown.terminals());
        first.extend(shown.screens.iter().map(|(terminal, screen)| {
            let Size { columns, rows } = screen.size();
            FromSeat::Screen { terminal: *terminal, columns, rows, data: STANDARD.encode(screen.redraw()) }
        }));
        first.extend([
            FromSeat::Record { changes: &shown.record, replace: true },
            FromSeat::Watched { by: shown.watchers },
        ]);
        let topics = |is_lab: bool| {
            shown.latest.iter().filter(move |(topic, _)| (*topic == LAB) == is_lab).map(|(_, text)| Arc::clone(text))
        };
        let whole = topics(true).chain(first.iter().map(|message| json(message).into())).chain(topics(false));
        (whole.collect(), self.changes.subscribe())
    }

    pub fn has_pages(&self) -> bool {
        self.changes.receiver_count() > 0
    }

    /// Tells the pages that are open now, and no later one.
    pub fn announce(&self, message: &FromSeat) {
        let _ = self.changes.send(json(message).into());
    }

    /// Replaces the last message on `topic`. Says whether this one differs.
    pub fn set(&self, topic: &str, message: &FromSeat) -> bool {
        let text: Arc<str> = json(message).into();
        let mut shown = lock(&self.shown);
        let is_new = shown.latest.insert(topic.to_owned(), Arc::clone(&text)).as_ref() != Some(&text);
        if is_new {
            let _ = self.changes.send(text);
        }
        is_new
    }

    pub fn set_lab(&self, lab: super::protocol::Lab) {
        self.set(LAB, &FromSeat::Lab { lab });
    }

    pub fn store_view(&self, view: Value, file: &Path) -> Result<()> {
        lock(&self.shown).view = view.clone();
        store::save(file, &StoredView { view })
    }

    pub fn add_changes(&self, NewChanges { changes, replace, .. }: NewChanges) {
        let mut shown = lock(&self.shown);
        self.announce(&FromSeat::Record { changes: &changes, replace });
        let kept = if replace { 0 } else { MAX_CHANGES.saturating_sub(changes.len()) };
        let surplus = shown.record.len().saturating_sub(kept);
        shown.record.drain(..surplus);
        shown.record.extend(changes);
    }

    pub fn count_watchers(&self, more: isize) {
        let mut shown = lock(&self.shown);
        shown.watchers = shown.watchers.saturating_add_signed(more);
        self.announce(&FromSeat::Watched { by: shown.watchers });
    }

    pub fn add_screen(&self, terminal: u32, size: Size) {
        let mut shown = lock(&self.shown);
        shown.screens.insert(terminal, Screen::new(size));
        self.announce(&shown.terminals());
        self.announce(&FromSeat::Screen { terminal, columns: size.columns, rows: size.rows, data: String::new() });
    }

    pub fn remove_screen(&self, terminal: u32) {
        let mut shown = lock(&self.shown);
        shown.screens.remove(&terminal);
        self.announce(&shown.terminals());
    }

    pub fn print(&self, terminal: u32, bytes: &[u8]) {
        if let Some(screen) = lock(&self.shown).screens.get_mut(&terminal) {
            screen.print(bytes);
            self.announce(&FromSeat::Output { terminal, data: STANDARD.encode(bytes) });
        }
    }

    pub fn resize(&self, terminal: u32, size: Size) {
        if let Some(screen) = lock(&self.shown).screens.get_mut(&terminal) {
            screen.resize(size);
            self.announce(&FromSeat::Resized { terminal, columns: size.columns, rows: size.rows });
        }
    }
}

impl Shown {
    fn terminals(&self) -> FromSeat<'static> {
        FromSeat::Terminals { ids: self.screens.keys().copied().collect() }
    }
}
