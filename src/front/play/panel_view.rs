//! Draws what stands beside the board: players, status, moves, messages, buttons and the input line.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph, Wrap};

use super::board_view::Look;
use super::{LiveGame, Player, Strength, clock};
use crate::chess::Color;

pub const NARROWEST: u16 = 24;
pub const WIDEST: u16 = 44;
pub const SHORTEST: u16 = 24;
/// From this width, buttons have a space on each side of their label.
const PADDED: u16 = 30;

const COMMANDS: [&str; 11] = [
    "Undo", "Redo", "Hint", "Flip", "Line", "Review", "Draw", "Resign", "Save", "New", "Quit",
];
/// Each one's label and command.
const STEPS: [(&str, &str); 5] = [
    ("|<", "first"),
    ("<", "back"),
    (">", "next"),
    (">|", "last"),
    (">?", "mistake"),
];

/// Clicking this is the same as typing its command.
pub struct Button {
    pub area: Rect,
    pub command: &'static str,
    label: &'static str,
}

pub struct Panel<'a> {
    pub game: &'a LiveGame,
    pub look: Look,
    pub message: &'a str,
    pub typed: &'a str,
}

impl Panel<'_> {
    pub fn draw(&self, frame: &mut Frame, area: Rect) -> Vec<Button> {
        let game = self.game;
        let (mut buttons, button_rows) = self.buttons(area);
        let is_thinking = game.opponent.is_thinking();
        let mut status = game.status() + if is_thinking { " (thinking)" } else { "" };
        status.extend(
            game.review
                .as_ref()
                .map(|it| format!(" (reviewing, {}%)", 100 * it.moves.len() / it.game.len())),
        );
        let notes = game.shown_notes().unwrap_or_default();
        let players = self.players(area);

        // A short window's rows go to what is needed most.
        let mut spare = area.height - 1;
        let mut take = |wanted: u16| {
            let rows = wanted.min(spare);
            spare -= rows;
            Constraint::Length(rows)
        };
        let button_rows = take(button_rows);
        let message_rows = take(rows_for(self.message, area.width));
        let status_rows = take(rows_for(&status, area.width));
        let player_rows = take(players.len() as u16);
        let line_rows = take(if game.shows_line {
            (area.height / 6).clamp(4, 5)
        } else {
            0
        });
        let note_rows = take(
            (rows_for(&notes, area.width).saturating_add(u16::from(!notes.is_empty())))
                .min(area.height / 4),
        );
        let (move_rows, input_row) = (Constraint::Fill(1), Constraint::Length(1));
        let [
            player_area,
            status_area,
            moves,
            note_area,
            line,
            notice,
            button_area,
            input,
        ] = Layout::vertical([
            player_rows,
            status_rows,
            move_rows,
            note_rows,
            line_rows,
            message_rows,
            button_rows,
            input_row,
        ])
        .areas(area);

        let titled = |title: &'static str| Block::new().borders(Borders::TOP).title(title);
        frame.render_widget(Paragraph::new(players), player_area);
        frame.render_widget(wrapped(&status).bold(), status_area);
        let rows = self.move_rows(moves.height.saturating_sub(1).into());
        frame.render_widget(Paragraph::new(rows).block(titled("Moves ")), moves);
        frame.render_widget(wrapped(&notes).block(titled("Notes ")), note_area);
        let engine_line = wrapped(game.line()).block(titled("Engine's line "));
        frame.render_widget(engine_line, line);
        let emphasis = match self.look {
            Look::Coloured => Style::new().yellow(),
            Look::Plain => Style::new(),
        };
        frame.render_widget(wrapped(self.message).style(emphasis), notice);
        for button in &mut buttons {
            button.area.y += button_area.y;
            button.area = button.area.intersection(button_area);
            // Without padding, blocks in reverse would run together.
            let label = Line::from(button.label).centered();
            let is_padded = area.width >= PADDED;
            frame.render_widget(
                if is_padded {
                    label.reversed()
                } else {
                    label.underlined()
                },
                button.area,
            );
        }
        self.draw_input(frame, input);
        buttons
    }

    /// The buttons, with their rows counted from zero, and how many rows they are given.
    fn buttons(&self, area: Rect) -> (Vec<Button>, u16) {
        let named = |command: &&'static str| (*command, *command);
        let resume = self.game.looking_back.map(|_| named(&"Resume"));
        let usual = lay_out(COMMANDS.iter().map(named).chain(STEPS).chain(resume), area);
        let rows = usual.last().map_or(0, |button| button.area.bottom());
        let Some(question) = &self.game.question else {
            return (usual, rows);
        };
        // The answers take the first row, where a second click on New or Quit cannot land.
        let answers = lay_out(question.answers().iter().map(named), area);
        let least = answers.last().map_or(0, |button| button.area.bottom());
        (answers, rows.max(least))
    }

    /// Names and clocks, or in a short window only the clocks.
    fn players(&self, area: Rect) -> Vec<Line<'static>> {
        let game = self.game;
        let clock = |color: Color| {
            let is_running = game.position().side_to_move() == color && game.result().is_none();
            let face = Span::from(format!("{} ", clock::face(game.time_left(color)?)));
            Some(if is_running { face.bold() } else { face })
        };
        let side = |color: Color| Span::from(format!("{color} ")).dim();
        if area.height < SHORTEST {
            let clocks = Color::BOTH.into_iter().filter_map(clock);
            let clocks: Vec<_> = clocks
                .zip(["W ", "B "])
                .flat_map(|(face, side)| [side.dim(), face])
                .collect();
            return Vec::from_iter((!clocks.is_empty()).then(|| clocks.into()));
        }
        let row = |color: Color| {
            let (name, strength) = (game.heading.name(color), game.terms.strength);
            let name = match game.player(color) {
                Player::Engine if strength == Strength::FULL => name,
                Player::Engine if area.width < WIDEST => strength.to_string(),
                Player::Engine => format!("{name}, {strength}"),
                Player::Human => name,
            };
            Line::from_iter(
                [side(color)]
                    .into_iter()
                    .chain(clock(color))
                    .chain([name.into()]),
            )
        };
        vec![row(Color::White), row(Color::Black), Line::default()]
    }

    /// At most `count` rows of the score, among them the move that is shown.
    fn move_rows(&self, count: usize) -> Vec<Line<'static>> {
        let (sheet, shown) = (&self.game.sheet, self.game.shown_plies());
        let start = sheet.game().start();
        let skipped = usize::from(start.side_to_move() == Color::Black);
        let rows_for = |plies: usize| {
            if plies == 0 {
                0
            } else {
                (plies + skipped).div_ceil(2)
            }
        };
        let end = rows_for(sheet.turns().len()).min((rows_for(shown) + count / 2).max(count));
        let cell = |half: usize| {
            let Some(ply) = half.checked_sub(skipped) else {
                return Span::from("...     ");
            };
            let name = sheet
                .turns()
                .get(ply)
                .map_or(String::new(), |turn| turn.marked_name());
            let cell = Span::from(format!("{name:8}"));
            if self.game.looking_back == Some(ply + 1) {
                cell.reversed()
            } else {
                cell
            }
        };
        let row = |row: usize| {
            let number = format!("{:>3}. ", u64::from(start.fullmove_number()) + row as u64);
            Line::from(vec![number.into(), cell(2 * row), cell(2 * row + 1)])
        };
        (end.saturating_sub(count)..end).map(row).collect()
    }

    /// Shows the end of what has been typed.
    fn draw_input(&self, frame: &mut Frame, area: Rect) {
        let room = usize::from(area.width) - 3;
        let mut tails = self
            .typed
            .char_indices()
            .map(|(index, _)| &self.typed[index..]);
        let shown = tails.find(|tail| Span::from(*tail).width() <= room);
        let prompt = Line::from(format!("> {}", shown.unwrap_or_default()));
        frame.set_cursor_position((area.x + prompt.width() as u16, area.y));
        frame.render_widget(prompt, area);
    }
}

pub fn wrapped(text: &str) -> Paragraph<'_> {
    Paragraph::new(text).wrap(Wrap { trim: true })
}

/// How many rows `text` takes when it is wrapped at its spaces.
fn rows_for(text: &str, width: u16) -> u16 {
    let (width, mut rows) = (usize::from(width), 0);
    for line in text.lines() {
        let mut column = width;
        for length in line.split_whitespace().map(|word| Span::from(word).width()) {
            column += 1 + length;
            if column > width {
                rows += length.div_ceil(width);
                column = length.saturating_sub(1) % width + 1;
            }
        }
    }
    rows.try_into().unwrap_or(u16::MAX)
}

/// Places labelled commands in rows as wide as `panel`.
fn lay_out(
    commands: impl Iterator<Item = (&'static str, &'static str)>,
    panel: Rect,
) -> Vec<Button> {
    let padding = if panel.width >= PADDED { 2 } else { 0 };
    let (mut x, mut y) = (0, 0);
    let place = |(label, command): (&'static str, &'static str)| {
        let length = label.len() as u16 + padding;
        // The steps have a row to themselves, if rows are not scarce.
        if x + length > panel.width || (label, command) == STEPS[0] && panel.height >= SHORTEST {
            (x, y) = (0, y + 1);
        }
        let area = Rect::new(panel.x + x, y, length, 1);
        x += length + 1;
        Button {
            area,
            command,
            label,
        }
    };
    commands.map(place).collect()
}
