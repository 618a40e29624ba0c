//! Draws what stands beside the board: status, moves, messages, buttons and the input line.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Wrap};

use super::Contest;
use super::contest::Question;
use crate::chess::{Color, Game};
use crate::notation::san;

pub const NARROWEST: u16 = 24;
pub const WIDEST: u16 = 44;
pub const SHORTEST: u16 = 24;

/// Clicking this is the same as typing its command.
pub struct Button {
    pub area: Rect,
    pub command: &'static str,
}

pub fn draw(
    frame: &mut Frame,
    area: Rect,
    contest: &Contest,
    message: &str,
    typed: &str,
) -> Vec<Button> {
    let commands: &[_] = match contest.question {
        Some(Question::Promotion(_)) => &["Queen", "Rook", "Bishop", "Knight"],
        Some(Question::Overwrite(_)) => &["Yes", "No"],
        None => &[
            "Undo", "Hint", "Flip", "Line", "Save", "New", "Resign", "Quit",
        ],
    };
    let mut buttons = lay_out(commands, area.width);
    let is_roomy = area.height >= SHORTEST;
    let thinking = if contest.is_thinking() {
        " (thinking)"
    } else {
        ""
    };
    let status = contest.status() + thinking;
    // Wrapping at words wastes some of each row.
    let rows_for = |text: &str| (text.chars().count() as u16).div_ceil(area.width * 4 / 5);
    let [
        players,
        status_area,
        moves,
        line,
        notice,
        button_area,
        input,
    ] = Layout::vertical([
        Constraint::Length(if is_roomy { 3 } else { 0 }),
        Constraint::Length(rows_for(&status)),
        Constraint::Fill(1),
        Constraint::Max(if contest.shows_line { 5 } else { 0 }),
        Constraint::Max(rows_for(message) + u16::from(is_roomy)),
        Constraint::Length(buttons.last().map_or(0, |button| button.area.bottom())),
        Constraint::Length(1),
    ])
    .areas(area);

    let wrapped = |text: &str| Paragraph::new(text.to_owned()).wrap(Wrap { trim: true });
    let titled = |title: &'static str| Block::new().borders(Borders::TOP).title(title);
    let names = Color::BOTH
        .map(|color| Line::from(vec![format!("{color}  ").dim(), contest.name(color).into()]));
    frame.render_widget(Paragraph::new(names.to_vec()), players);
    frame.render_widget(wrapped(&status).bold(), status_area);
    let rows = move_rows(&contest.game);
    let hidden = rows
        .len()
        .saturating_sub(usize::from(moves.height.saturating_sub(1)));
    frame.render_widget(
        Paragraph::new(rows[hidden..].join("\n")).block(titled("Moves ")),
        moves,
    );
    frame.render_widget(wrapped(&contest.line).block(titled("Engine's line ")), line);
    frame.render_widget(wrapped(message).yellow(), notice);

    for button in &mut buttons {
        button.area = Rect {
            x: button_area.x + button.area.x,
            y: button_area.y + button.area.y,
            ..button.area
        }
        .intersection(button_area);
        frame.render_widget(
            Line::from(button.command).centered().reversed(),
            button.area,
        );
    }
    let shown: String = typed
        .chars()
        .skip(
            typed
                .chars()
                .count()
                .saturating_sub(usize::from(area.width) - 3),
        )
        .collect();
    let prompt = Line::from(format!("> {shown}"));
    frame.set_cursor_position((input.x + prompt.width() as u16, input.y));
    frame.render_widget(prompt, input);
    buttons
}

/// Places buttons in rows, from the origin.
fn lay_out(commands: &[&'static str], width: u16) -> Vec<Button> {
    let padding = if width >= 30 { 2 } else { 0 };
    let (mut x, mut y) = (0, 0);
    let place = |&command: &&'static str| {
        let length = command.len() as u16 + padding;
        if x + length > width {
            (x, y) = (0, y + 1);
        }
        x += length + 1;
        Button {
            area: Rect::new(x - length - 1, y, length, 1),
            command,
        }
    };
    commands.iter().map(place).collect()
}

fn move_rows(game: &Game) -> Vec<String> {
    let (mut position, mut rows) = (*game.start(), Vec::<String>::new());
    for &mv in game.moves() {
        let (text, is_white) = (
            san::write(&position, mv),
            position.side_to_move() == Color::White,
        );
        match rows.last_mut() {
            Some(row) if !is_white => *row += &text,
            _ if is_white => rows.push(format!("{:>3}. {text:8}", position.fullmove_number())),
            _ => rows.push(format!(
                "{:>3}. {:8}{text}",
                position.fullmove_number(),
                "..."
            )),
        }
        position = position.after(mv);
    }
    rows
}
