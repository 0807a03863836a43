//! What a terminal shows. A page that connects is sent that, and not the output, whose queries it would answer again.

use std::num::NonZeroU16;

use vt100::capture::BasicFormattedCaptureRange;

const SCROLLBACK: usize = 1000;
const ENTER_ALTERNATE: &str = "\x1b[?1049h";
const LEAVE_ALTERNATE: &str = "\x1b[?1049l";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Size {
    /// The nearest size that a terminal may have.
    pub fn new(columns: u16, rows: u16) -> Self {
        Self { columns: columns.clamp(10, 400), rows: rows.clamp(2, 200) }
    }

    fn rows_and_columns(self) -> [NonZeroU16; 2] {
        [self.rows, self.columns].map(|count| NonZeroU16::new(count).unwrap_or(NonZeroU16::MIN))
    }
}

pub struct Screen(vt100::Parser);

impl Screen {
    pub fn new(size: Size) -> Self {
        let [rows, columns] = size.rows_and_columns();
        Self(vt100::Parser::new(rows, columns, SCROLLBACK))
    }

    pub fn size(&self) -> Size {
        let (rows, columns) = self.0.screen().size();
        Size { columns: columns.get(), rows: rows.get() }
    }

    pub fn print(&mut self, bytes: &[u8]) {
        self.0.process(bytes);
    }

    pub fn resize(&mut self, size: Size) {
        let [rows, columns] = size.rows_and_columns();
        self.0.set_size(rows, columns);
    }

    /// The output that brings a new terminal of this size to the same state.
    pub fn redraw(&self) -> String {
        let screen = self.0.screen();
        if screen.alternate_screen() {
            // What comes back when the editor is left.
            let mut below = Self::new(self.size());
            below.0.screen_mut().clone_from(screen);
            below.print(LEAVE_ALTERNATE.as_bytes());
            return below.redraw() + ENTER_ALTERNATE + &screen.state_formatted();
        }
        let mut lines = String::new();
        let _ = screen
            .write_contents_formatted_basic(&mut lines, BasicFormattedCaptureRange::Full(&mut Default::default()));
        lines.replace('\n', "\r\n") + &screen.state_formatted()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copy(screen: &Screen) -> Screen {
        let mut copy = Screen::new(screen.size());
        copy.print(screen.redraw().as_bytes());
        copy
    }

    #[test]
    fn a_redrawn_screen_has_the_same_text_history_and_modes_and_asks_nothing() {
        let mut screen = Screen::new(Size::new(20, 3));
        screen.print("one\r\n\x1b[31mtwo\x1b[m\r\n三\r\nfour\r\n\x1b[6n\x1b[c\x1b[?2004h$ ".as_bytes());
        screen.print(format!("{ENTER_ALTERNATE}\x1b[Hin the editor").as_bytes());
        assert!(!screen.redraw().contains("[6n") && !screen.redraw().contains("[c"));

        let mut copy = copy(&screen);
        assert_eq!(copy.0.screen().contents(), "in the editor");
        assert!(copy.0.screen().bracketed_paste());
        copy.print(format!("{LEAVE_ALTERNATE}ls").as_bytes());
        assert_eq!(copy.0.screen().contents(), "三\nfour\n$ ls");
        copy.0.screen_mut().set_scrollback(2);
        assert_eq!(copy.0.screen().contents(), "one\ntwo\n三");
    }

    #[test]
    fn any_output_at_any_size_can_be_redrawn() {
        let pieces =
            ["字", "e\u{301}", "x", "\r\n", "\t", "\x08", "\x1b[9999C", "\x1b[99@", "\x1b[9P", "\x1b[2;3r", "\x1bM"];
        let pieces =
            [&pieces[..], &["\x1b7", "\x1b8", "\x1b[9L", "\x1b[1J", ENTER_ALTERNATE, LEAVE_ALTERNATE]].concat();
        for seed in 0..100 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut screen = Screen::new(Size::new(12, 4));
            for _ in 0..200 {
                screen.print(rng.choice(&pieces).unwrap().as_bytes());
                if rng.u8(..20) == 0 {
                    screen.resize(Size::new(rng.u16(..16), rng.u16(..6)));
                }
            }
            assert_eq!(copy(&screen).0.screen().alternate_screen(), screen.0.screen().alternate_screen(), "{seed}");
        }
    }
}
