//! The full-screen game: its layout, its keys and its mouse.

use ratatui::Frame;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::{Position as Point, Rect};

use super::board_view::{BoardView, Look};
use super::panel_view::{self, Button, Panel};
use super::question::{Departure, Question};
use super::{LiveGame, Player};
use crate::chess::Square;

const LONGEST_INPUT: usize = 500;
const GREETING: &str = "Click or drag a piece, or type a move. The arrow keys look back.";

pub struct Screen {
    pub game: LiveGame,
    look: Look,
    typed: String,
    message: String,
    selected: Option<Square>,
    /// Where things were last drawn, to tell what a click is on.
    pub board: Option<BoardView>,
    buttons: Vec<Button>,
}

impl Screen {
    pub fn new(game: LiveGame, look: Look) -> Self {
        Self {
            game,
            look,
            typed: String::new(),
            message: GREETING.into(),
            selected: None,
            board: None,
            buttons: Vec::new(),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        if !self.game.messages.is_empty() {
            self.message = std::mem::take(&mut self.game.messages).join("\n");
        }
        self.selected.take_if(|_| !self.game.awaits(Player::Human));
        let question = self.game.question.as_ref().map(ToString::to_string);
        let message = question.as_ref().unwrap_or(&self.message);
        let area = frame.area();
        let space = Rect {
            width: area.width.saturating_sub(panel_view::NARROWEST),
            ..area
        };
        self.board = BoardView::fitting(space, self.game.is_flipped, self.look);
        self.buttons.clear();
        let Some(board) = self.board else {
            let (status, typed) = (self.game.status(), &self.typed);
            let notice =
                format!("The window is too small for the board. {status}. {message} > {typed}");
            // Ratatui panics if it leaves the cursor hidden on a terminal that has been closed.
            frame.set_cursor_position(area.as_position());
            return frame.render_widget(panel_view::wrapped(&notice), area);
        };
        board.draw(frame.buffer_mut(), &self.game, self.selected);
        let left = board.area().right() + 1;
        let width = (area.right() - left).min(panel_view::WIDEST);
        let height = board
            .area()
            .height
            .max(area.height.min(panel_view::SHORTEST));
        let panel = Panel {
            game: &self.game,
            look: self.look,
            message,
            typed: &self.typed,
        };
        self.buttons = panel.draw(frame, Rect::new(left, area.y, width, height));
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            // Windows also tells of each key's release.
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    fn submit(&mut self, text: &str) {
        (self.selected, self.message) = (None, String::new());
        self.game.submit(text);
    }

    fn press(&mut self, key: KeyEvent) {
        // On Windows, AltGr arrives as Control with Alt, and is for typing.
        let is_control =
            key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT) == KeyModifiers::CONTROL;
        let is_promoting =
            matches!(self.game.question, Some(Question::Promotion(_))) && self.typed.is_empty();
        match key.code {
            KeyCode::Char(letter) if is_control => self.control(letter.to_ascii_lowercase()),
            KeyCode::Char(letter) if is_promoting && "qrbnQRBN".contains(letter) => {
                self.submit(&letter.to_string())
            }
            KeyCode::Char(letter) if self.typed.len() < LONGEST_INPUT => self.typed.push(letter),
            KeyCode::Backspace => self.control('h'),
            KeyCode::Enter => self.control('j'),
            KeyCode::Esc => {
                self.typed.clear();
                self.submit("");
            }
            KeyCode::Tab => self.submit("mistake"),
            KeyCode::Left => self.submit("back"),
            KeyCode::Right => self.submit("next"),
            KeyCode::Home | KeyCode::Up => self.submit("first"),
            KeyCode::End | KeyCode::Down => self.submit("last"),
            _ => {}
        }
    }

    /// Some terminals send Backspace as Ctrl-H, and Enter as Ctrl-J.
    fn control(&mut self, letter: char) {
        let was_asked = matches!(self.game.question, Some(Question::Abandon(Departure::Quit)));
        match letter {
            'c' | 'd' => {
                self.typed.clear();
                self.submit(if was_asked { "yes" } else { "quit" });
            }
            'h' => _ = self.typed.pop(),
            'j' if !self.typed.is_empty() => {
                let typed = std::mem::take(&mut self.typed);
                self.submit(&typed);
            }
            'u' => self.typed.clear(),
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
        let position = *self.game.position();
        let is_own = position.by_color(position.side_to_move()).contains(square);
        let castles = |from: Square| {
            let moves = position.legal_moves();
            moves
                .iter()
                .any(|mv| mv.from() == from && mv.to() == square)
        };
        let may_move = self.game.awaits(Player::Human) && self.game.looking_back.is_none();
        match self.selected {
            Some(from) if from == square => self.selected = None,
            Some(from) if !is_own || castles(from) => self.submit(&format!("{from}{square}")),
            // The game says why not.
            _ if !may_move => self.submit(&square.to_string()),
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
