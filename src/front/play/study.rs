//! Looking over a game: the engine's line, the review, and the notes on each move.

use std::time::Duration;

use itertools::Itertools;

use super::LiveGame;
use super::analyst::Review;
use super::scoresheet::Turn;

use crate::engine::review::Verdict;
use crate::engine::review::annotate::{Notes, annotate, noted_score, without_commands};
use crate::notation::pgn::{Element, judgement_symbol};
use crate::notation::{printable, san};

/// A position that is left on the screen is analysed no longer than this.
const LONGEST_LOOK: Duration = Duration::from_secs(60);

impl Turn {
    /// Its name with its mark, such as `Nf6??`.
    pub fn marked_name(&self) -> String {
        let symbol = Notes::new(&self.notes)
            .glyphs
            .into_iter()
            .find_map(judgement_symbol);
        self.name.clone() + symbol.unwrap_or_default()
    }

    fn is_marked(&self) -> bool {
        let glyphs = Notes::new(&self.notes).glyphs;
        Verdict::ALL
            .iter()
            .any(|verdict| glyphs.contains(&verdict.glyph()))
    }
}

impl LiveGame {
    /// While the opponent thinks about the position that is shown, the line is its own.
    fn shows_opponents_line(&self) -> bool {
        let can_wait = !self.is_on_screen && self.terms.clock.is_none();
        self.opponent.is_thinking() && self.looking_back.is_none() && !can_wait
    }

    pub(super) fn line(&self) -> &str {
        if self.shows_opponents_line() {
            &self.opponent.line
        } else {
            &self.analyst.line
        }
    }

    /// Brings the line and any review up to date. A script waits for them.
    pub(super) fn study(&mut self) {
        let wait = !self.is_on_screen;
        if self.shows_line && !self.shows_opponents_line() {
            let time = if wait {
                self.terms.thinking_time
            } else {
                LONGEST_LOOK
            };
            self.analyst
                .study(&self.sheet, self.shown_plies(), time, wait);
        } else {
            self.analyst.rest();
        }
        if let Some(review) = self.review.take_if(|review| review.listen(wait)) {
            self.finish_review(&review);
        }
    }

    pub(super) fn start_review(&mut self) {
        if self.sheet.turns().is_empty() {
            return self.tell("There is no move to review.");
        }
        match Review::start(self.sheet.game()) {
            Ok(review) => self.review = Some(review),
            Err(cause) => self.tell(format!("Cannot review: {cause}")),
        }
    }

    fn finish_review(&mut self, review: &Review) {
        if !self.sheet.game().moves().starts_with(&review.game) {
            return self.tell("The review is dropped, as its moves were taken back.");
        }
        annotate(
            &mut self.heading.record,
            &mut self.sheet.edit_notes(review.game.len()),
            &review.moves,
        );
        let marks = review.moves.iter().counts_by(|it| it.verdict);
        let count = |verdict| marks.get(&Some(verdict)).unwrap_or(&0);
        let counts = Verdict::ALL.map(|verdict| format!("{} {}", count(verdict), verdict.symbol()));
        let way = if self.is_on_screen {
            "Tab goes"
        } else {
            "Type mistake to go"
        };
        self.tell(format!(
            "Reviewed: {}. {way} to the next mistake.",
            counts.join(", ")
        ));
    }

    /// Shows the next move that has a mark. After the last comes the first.
    pub(super) fn look_at_next_mistake(&mut self) {
        let (turns, shown) = (self.sheet.turns(), self.shown_plies());
        match (shown..turns.len())
            .chain(0..shown)
            .find(|&ply| turns[ply].is_marked())
        {
            Some(ply) => self.look_at(ply + 1),
            None => self.tell("No move is marked as a mistake. Type review to look for them."),
        }
    }

    /// The score, the comments and the alternatives of the move that is shown, if it has any.
    pub(super) fn shown_notes(&self) -> Option<String> {
        let Some(ply) = self.shown_plies().checked_sub(1) else {
            return self.describe(0, &self.heading.record.movetext);
        };
        let turn = &self.sheet.turns()[ply];
        let (notes, name) = (self.describe(ply, &turn.notes), turn.marked_name());
        let number = san::move_number(self.sheet.position_at(ply));
        (notes.is_some() || name != turn.name)
            .then(|| format!("{number} {name} {}", notes.unwrap_or_default()))
    }

    fn describe(&self, ply: usize, notes: &[Element]) -> Option<String> {
        let mut parts = Vec::from_iter(noted_score(notes).map(|score| {
            let is_unsigned = score.starts_with(|first: char| first.is_ascii_digit());
            format!("[{}{score}]", if is_unsigned { "+" } else { "" })
        }));
        for note in Notes::new(notes).rest {
            parts.push(match &note[..] {
                [Element::Comment(text)] => {
                    without_commands(&String::from_utf8_lossy(text), |_| true)
                }
                variation => {
                    let unbranched = variation[1..].iter().take_while(|it| **it != Element::Open);
                    let moves: Vec<_> = unbranched
                        .filter_map(Element::ply)
                        .map_while(|it| it.mv)
                        .collect();
                    format!(
                        "({})",
                        san::write_numbered(self.sheet.position_at(ply), &moves)
                    )
                }
            });
        }
        let mut words = parts.iter().flat_map(|part| part.split_whitespace());
        Some(printable(&words.join(" "))).filter(|text| !text.is_empty())
    }
}
