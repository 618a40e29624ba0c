//! The full-screen game: its terminal, its keys and its mouse.

use std::io;
use std::time::Duration;

use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyEvent, KeyEventKind,
    KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::crossterm::execute;
use ratatui::layout::{Position as Point, Rect};
use ratatui::widgets::{Paragraph, Wrap};
use ratatui::{DefaultTerminal, Frame};

use super::Contest;
use super::board_view::BoardView;
use super::contest::Question;
use super::panel_view::{self, Button};
use crate::chess::Square;
use crate::platform::termination;

/// How often the screen catches up with the engine.
const FRAME: Duration = Duration::from_millis(50);
const LONGEST_INPUT: usize = 500;

struct Screen {
    contest: Contest,
    typed: String,
    message: String,
    selected: Option<Square>,
    /// Where things were last drawn, to tell what a click is on.
    board: Option<BoardView>,
    buttons: Vec<Button>,
}

pub fn run(contest: Contest) -> io::Result<()> {
    termination::intercept();
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        default_hook(panic);
    }));
    let mut screen = Screen {
        contest,
        typed: String::new(),
        message: String::new(),
        selected: None,
        board: None,
        buttons: Vec::new(),
    };
    let played = ratatui::try_init().and_then(|mut terminal| screen.play(&mut terminal));
    restore();
    played
}

fn restore() {
    let _ = execute!(io::stdout(), DisableMouseCapture);
    let _ = ratatui::try_restore();
}

impl Screen {
    fn play(&mut self, terminal: &mut DefaultTerminal) -> io::Result<()> {
        execute!(io::stdout(), EnableMouseCapture)?;
        while !self.contest.has_quit && !termination::is_requested() {
            self.contest.listen(false);
            if let Some(message) = self.contest.messages.drain(..).next_back() {
                self.message = message;
            }
            terminal.draw(|frame| self.draw(frame))?;
            if event::poll(FRAME)? {
                match event::read()? {
                    Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
                    Event::Mouse(mouse) => self.point(mouse),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn draw(&mut self, frame: &mut Frame) {
        let area = frame.area();
        self.board = BoardView::fitting(
            Rect {
                width: area.width.saturating_sub(panel_view::NARROWEST),
                ..area
            },
            self.contest.is_flipped,
        );
        self.buttons.clear();
        let Some(board) = self.board else {
            let notice = format!(
                "The window is too small for the board. {} > {}",
                self.contest.status(),
                self.typed
            );
            return frame.render_widget(Paragraph::new(notice).wrap(Wrap { trim: true }), area);
        };
        board.draw(frame.buffer_mut(), &self.contest, self.selected);
        let left = board.area().right() + 1;
        let height = board
            .area()
            .height
            .max(area.height.min(panel_view::SHORTEST));
        let panel = Rect::new(
            left,
            area.y,
            (area.right() - left).min(panel_view::WIDEST),
            height,
        );
        self.buttons = panel_view::draw(frame, panel, &self.contest, &self.message, &self.typed);
    }

    fn submit(&mut self, text: &str) {
        (self.selected, self.message) = (None, String::new());
        self.contest.submit(text);
    }

    fn press(&mut self, key: KeyEvent) {
        let is_promoting =
            matches!(self.contest.question, Some(Question::Promotion(_))) && self.typed.is_empty();
        match key.code {
            KeyCode::Char('c' | 'd') if key.modifiers == KeyModifiers::CONTROL => {
                self.contest.has_quit = true
            }
            KeyCode::Char(_) if key.modifiers == KeyModifiers::CONTROL => {}
            KeyCode::Char(letter) if is_promoting && "qrbnQRBN".contains(letter) => {
                self.submit(&letter.to_string())
            }
            KeyCode::Char(letter) if self.typed.len() < LONGEST_INPUT => self.typed.push(letter),
            KeyCode::Backspace => _ = self.typed.pop(),
            KeyCode::Enter if self.typed.is_empty() => {}
            KeyCode::Enter => {
                let typed = std::mem::take(&mut self.typed);
                self.submit(&typed);
            }
            KeyCode::Esc => {
                self.typed.clear();
                self.submit("");
            }
            _ => {}
        }
    }

    /// A piece is moved by two clicks, or by dragging it.
    fn point(&mut self, mouse: MouseEvent) {
        let point = Point::new(mouse.column, mouse.row);
        let square = self.board.and_then(|board| board.square_at(point));
        let button = self
            .buttons
            .iter()
            .find(|button| button.area.contains(point));
        match (mouse.kind, square, button) {
            (MouseEventKind::Down(MouseButton::Left), _, Some(&Button { command, .. })) => {
                self.submit(command)
            }
            (MouseEventKind::Down(MouseButton::Left), Some(square), _) => self.touch(square),
            (MouseEventKind::Up(MouseButton::Left), Some(square), _)
                if self.selected.is_some_and(|from| from != square) =>
            {
                self.touch(square)
            }
            (MouseEventKind::Down(_), ..) => self.selected = None,
            _ => {}
        }
    }

    fn touch(&mut self, square: Square) {
        let position = *self.contest.game.position();
        let is_own = position.by_color(position.side_to_move()).contains(square);
        let castles = |from: Square| {
            position
                .legal_moves()
                .iter()
                .any(|mv| mv.from() == from && mv.to() == square)
        };
        match self.selected {
            Some(from) if from == square => self.selected = None,
            Some(from) if !is_own || castles(from) => self.submit(&format!("{from}{square}")),
            _ if !self.contest.awaits_human() => self.submit(&square.to_string()),
            _ if is_own => {
                self.submit("");
                self.selected = Some(square);
            }
            _ if position.piece_on(square).is_some() => {
                self.message = format!("The piece on {square} is the opponent's.")
            }
            _ => self.message = format!("{square} is an empty square."),
        }
    }
}
