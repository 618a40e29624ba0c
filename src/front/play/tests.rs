//! The full-screen game, driven by keys and clicks, and read off ratatui's test back end.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use itertools::Itertools;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Cell;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Rect;
use ratatui::style::Color as Paint;

use super::board_view::Look;
use super::screen::Screen;
use super::{LiveGame, Player, Strength, Terms};
use crate::chess::{Color, Position, Square};
use crate::engine::Engine;
use crate::notation::fen;

const SHUFFLE: &str = "Nf3\nNf6\nNg1\nNg8\n";

fn two_people() -> Terms {
    Terms {
        players: [Player::Human; 2],
        start: Some(Position::start()),
        strength: Strength::FULL,
        thinking_time: Duration::from_millis(5),
        clock: None,
    }
}

fn from(start: &str) -> Terms {
    let start = Some(fen::parse_guessing_variant(start).unwrap());
    Terms {
        start,
        ..two_people()
    }
}

fn timed(clock: &str, terms: Terms) -> Terms {
    let clock = Some(clock.parse().unwrap());
    Terms { clock, ..terms }
}

struct Seat {
    screen: Screen,
    terminal: Terminal<TestBackend>,
}

impl Seat {
    fn new(terms: Terms) -> Self {
        Self::sized(terms, Look::Coloured, 80, 24)
    }

    fn sized(terms: Terms, look: Look, width: u16, height: u16) -> Self {
        let game = LiveGame::new(Engine::new().unwrap(), terms, None, true);
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let screen = Screen::new(game, look);
        Self { screen, terminal }
    }

    fn rows(&mut self) -> Vec<String> {
        let frame = self.terminal.draw(|frame| self.screen.draw(frame)).unwrap();
        let rows = frame.buffer.content.chunks(frame.area.width.into());
        let first = |cell: &Cell| cell.symbol().chars().next().unwrap();
        rows.map(|row| row.iter().map(first).collect()).collect()
    }

    /// The words beside the board, without their line breaks.
    #[track_caller]
    fn shows(&mut self, words: &str) {
        let rows = self.rows();
        let left = self.screen.board.map_or(0, |board| board.area().right());
        let beside = |row: &String| String::from_iter(row.chars().skip(left.into()));
        let panel = rows.iter().map(beside).join(" ");
        let panel = panel.split_whitespace().join(" ");
        assert!(panel.contains(words), "no {words:?} in {panel:?}");
    }

    fn area_of(&mut self, name: &str) -> Rect {
        self.rows();
        let square = Square::from_name(name).unwrap();
        self.screen.board.unwrap().area_of(square)
    }

    fn text_on(&mut self, name: &str) -> String {
        let cells = self.area_of(name).positions();
        let buffer = self.terminal.backend().buffer();
        cells.map(|cell| buffer[cell].symbol()).collect()
    }

    fn press(&mut self, code: KeyCode, modifiers: KeyModifiers) {
        for kind in [KeyEventKind::Press, KeyEventKind::Release] {
            self.screen
                .handle(Event::Key(KeyEvent::new_with_kind(code, modifiers, kind)));
        }
    }

    fn types(&mut self, text: &str) {
        for letter in text.chars() {
            let code = if letter == '\n' {
                KeyCode::Enter
            } else {
                KeyCode::Char(letter)
            };
            self.press(code, KeyModifiers::NONE);
        }
    }

    fn drag(&mut self, from: (u16, u16), to: (u16, u16)) {
        let down = MouseEventKind::Down(MouseButton::Left);
        let up = MouseEventKind::Up(MouseButton::Left);
        for (kind, (column, row)) in [(down, from), (up, to)] {
            self.rows();
            let modifiers = KeyModifiers::NONE;
            self.screen.handle(Event::Mouse(MouseEvent {
                kind,
                column,
                row,
                modifiers,
            }));
        }
    }

    fn moves(&mut self, from: &str, to: &str) {
        let [from, to] = [from, to].map(|name| self.area_of(name).as_position().into());
        self.drag(from, to);
    }

    fn touches(&mut self, squares: &str) {
        squares.split(' ').for_each(|name| self.moves(name, name));
    }

    /// Clicks the lowest place that reads `label`.
    fn clicks(&mut self, label: &str) {
        let rows = self.rows();
        let mut rows = rows.iter().enumerate().rev();
        let found = rows
            .find_map(|(y, row)| Some((row[..row.find(label)?].chars().count() as u16, y as u16)));
        self.drag(found.unwrap(), found.unwrap());
    }

    fn waits(&mut self, seconds: u64) {
        self.screen
            .game
            .tick(Instant::now() + Duration::from_secs(seconds));
    }
}

#[test]
fn pieces_move_by_clicks_and_by_dragging_from_either_side() {
    let mut seat = Seat::new(two_people());
    seat.touches("e2");
    assert!(seat.text_on("e4").contains('●') && !seat.text_on("e5").contains('●'));
    seat.touches("e4");
    seat.clicks("Flip");
    seat.moves("g8", "f6");
    seat.shows("1. e4 Nf6");
    seat.touches("d1 d5");
    seat.shows("illegal");
}

#[test]
fn the_mouse_promotes_and_castles_in_chess960() {
    let mut seat = Seat::new(from("4k3/P7/8/8/8/8/8/5KR1 w G - 0 1"));
    seat.touches("f1 g1 e8 d7 a7 a8");
    seat.clicks("Knight");
    seat.shows("1. O-O Kd7 2. a8=N");
}

#[test]
fn keys_edit_the_input_as_any_terminal_sends_them() {
    let mut seat = Seat::new(two_people());
    seat.types("e45x");
    seat.press(KeyCode::Backspace, KeyModifiers::NONE);
    seat.press(KeyCode::Char('h'), KeyModifiers::CONTROL);
    seat.press(KeyCode::Char('j'), KeyModifiers::CONTROL);
    seat.shows("1. e4");
    seat.press(
        KeyCode::Char('\\'),
        KeyModifiers::CONTROL | KeyModifiers::ALT,
    );
    seat.shows("> \\");
}

#[test]
fn an_unsaved_game_is_not_left_without_a_question() {
    for leaving in [
        "new\n",
        "fen kiwipete\n",
        "quit\n",
        "undo\nquit\n",
        "first\nresume\n",
    ] {
        let mut seat = Seat::new(two_people());
        seat.types(&format!("e4\n{leaving}"));
        seat.shows("The game is not saved.");
        seat.clicks("No ");
        seat.types("redo\n");
        seat.shows("1. e4");
        assert!(!seat.screen.game.has_quit);
    }
    let mut seat = Seat::new(two_people());
    seat.types("e4\nnew\ny\n");
    seat.shows("New game.");
    seat.types("d4\n");
    for has_quit in [false, true] {
        seat.press(KeyCode::Char('c'), KeyModifiers::CONTROL);
        assert_eq!(seat.screen.game.has_quit, has_quit);
    }
}

#[test]
fn only_what_no_file_holds_is_asked_about() {
    for (typed, is_asked) in [
        ("", false),
        ("e4\nSAVE\n", false),
        ("e4\nSAVE\nundo\n", false),
        ("e4\nSAVE\ne5\n", true),
        ("e4\nSAVE\nresign\n", true),
        ("e4\ne5\nundo\nSAVE\nredo\n", true),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mut seat = Seat::new(two_people());
        let save = format!("save {}/game.pgn", folder.path().display());
        seat.types(&(typed.replace("SAVE", &save) + "quit\n"));
        assert_eq!(seat.screen.game.has_quit, !is_asked, "{typed}");
    }
}

#[test]
fn each_piece_is_named_on_a_classic_terminal() {
    let mut seat = Seat::new(two_people());
    let mut pictures = HashSet::new();
    for (file, letter) in "abcdefgh".chars().zip("RNBQKBNR".chars()) {
        for rank in [1, 8] {
            let text = seat.text_on(&format!("{file}{rank}"));
            assert!(text.contains(letter), "{text}");
            pictures.extend(text.chars().filter(|glyph| ('♔'..='♟').contains(glyph)));
        }
    }
    assert_eq!(pictures.len(), 10);
}

#[test]
fn without_colour_the_text_alone_shows_everything() {
    for (width, height) in [(80, 24), (160, 50), (48, 10)] {
        let mut seat = Seat::sized(two_people(), Look::Plain, width, height);
        seat.touches("g1");
        for (square, text) in [("g1", "[N]"), ("f3", "( )"), ("g8", " n "), ("d4", "░")] {
            assert!(seat.text_on(square).contains(text), "{square}");
        }
        assert!(!seat.text_on("e4").contains('░'));
        let cells = &seat.terminal.backend().buffer().content;
        assert!(
            cells
                .iter()
                .all(|cell| [cell.fg, cell.bg] == [Paint::Reset; 2])
        );
    }
}

#[test]
fn a_question_is_whole_in_a_window_of_any_size() {
    for look in [Look::Coloured, Look::Plain] {
        let mut seat = Seat::sized(timed("5+3", two_people()), look, 80, 24);
        seat.types("e4\nline\nback\nquit\n");
        for (width, height) in [
            (1, 1),
            (39, 7),
            (40, 8),
            (49, 9),
            (64, 16),
            (80, 24),
            (200, 60),
        ] {
            seat.terminal.backend_mut().resize(width, height);
            seat.shows(if width > 1 {
                "Quit anyway? (yes, no, save)"
            } else {
                "T"
            });
        }
    }
}

#[test]
fn a_move_gains_the_increment_and_a_fallen_flag_loses() {
    let mut seat = Seat::new(timed("90+30", two_people()));
    seat.waits(600);
    seat.types("e4\n");
    let left = seat.screen.game.time_left(Color::White).unwrap();
    assert!((4800..=4830).contains(&left.as_secs()) && left > Duration::from_secs(4800));
    seat.shows("Black 1:30:00");
    seat.waits(600 + 5401);
    seat.shows("Black is out of time: White wins (1-0)");
    seat.types("e5\n");
    seat.shows("The game is over.");
}

#[test]
fn a_flag_loses_only_to_material_that_could_mate() {
    for (pieces, result) in [
        ("7k/8/8/8/8/8/P7/K7", "1/2-1/2"),
        ("6nk/8/8/8/8/8/8/KQ6", "1/2-1/2"),
        ("6bk/8/8/8/8/8/8/KR6", "1/2-1/2"),
        ("6nk/8/8/8/8/8/8/KR6", "0-1"),
        ("6bk/8/8/8/8/8/P7/K7", "0-1"),
        ("7k/7p/8/8/8/8/8/K7", "0-1"),
    ] {
        let mut seat = Seat::new(timed("1", from(&format!("{pieces} w"))));
        seat.waits(61);
        seat.shows("White is out of time");
        assert_eq!(seat.screen.game.result(), Some(result), "{pieces}");
    }
}

#[test]
fn two_people_claim_a_third_repetition_but_not_a_fifth() {
    let mut seat = Seat::new(two_people());
    seat.types(&SHUFFLE.repeat(2));
    seat.shows("repetition may be claimed");
    seat.clicks("Draw");
    seat.shows("threefold repetition (1/2-1/2)");
    seat.types(&format!("undo\nNg8\n{SHUFFLE}"));
    seat.shows("may be claimed");
    seat.types(SHUFFLE);
    seat.shows("(1/2-1/2)");
}

#[test]
fn looking_back_changes_the_board_but_not_the_game() {
    let mut seat = Seat::new(two_people());
    seat.types("e4\ne5\nNf3\n");
    seat.press(KeyCode::Left, KeyModifiers::NONE);
    seat.shows("Looking back at 1... e5");
    assert!(seat.text_on("g1").contains('N'));
    seat.touches("d2 d4");
    seat.clicks(">|");
    seat.shows("Black to move");
    seat.clicks("|<");
    seat.clicks("Resume");
    seat.clicks("Yes");
    seat.touches("d2 d4");
    seat.shows("1. d4");
}

#[test]
fn the_engine_answers_a_click_on_its_clock() {
    let mut seat = Seat::new(Terms {
        players: [Player::Human, Player::Engine],
        strength: Strength::Elo(1500),
        ..timed("60", two_people())
    });
    seat.touches("e2 e4 d2");
    seat.shows("It is the engine's move.");
    seat.screen.game.listen(true);
    seat.shows("Black plays");
    seat.shows("1500 Elo");
}

#[test]
fn tab_goes_to_the_next_mistake_of_a_review() {
    let mut seat = Seat::new(two_people());
    seat.types("e4\ne5\nBa6\n");
    seat.clicks("Review");
    seat.shows("(reviewing, 0%)");
    seat.screen.game.review.as_mut().unwrap().listen(true);
    seat.screen.game.study();
    seat.press(KeyCode::Home, KeyModifiers::NONE);
    seat.press(KeyCode::Tab, KeyModifiers::NONE);
    seat.shows("2. Ba6?? [-");
    assert!(seat.text_on("a6").contains('B'));
}
