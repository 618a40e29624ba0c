//! Writes a review into its game, around whatever notes the game has.

use std::ops::RangeInclusive;

use super::review::ReviewedMove;
use crate::chess::Move;
use crate::engine::ReportedScore;
use crate::notation::pgn::{Element, Record};

/// The glyphs that judge a move, from `!` to `?!`.
const JUDGEMENTS: RangeInclusive<u8> = 1..=6;

/// What follows one move of the main line.
#[derive(Default)]
struct Notes {
    glyphs: Vec<u8>,
    /// Comments and variations, in their order.
    rest: Vec<Element>,
    /// The first move of each variation.
    alternatives: Vec<Option<Move>>,
}

pub fn annotated(record: &Record, moves: &[ReviewedMove]) -> Record {
    let mut notes = notes(record).into_iter();
    let mut movetext: Vec<_> = notes.next().unwrap_or_default().into_elements().collect();
    for (reviewed, mut notes) in moves.iter().zip(notes) {
        notes.add_review(reviewed);
        movetext.push(Element::Ply(reviewed.ply));
        movetext.extend(notes.into_elements());
    }
    Record {
        tags: record.tags.clone(),
        movetext,
        ..*record
    }
}

/// What comes before the first move, and then after each. Earlier scores are left out of the main
/// line's comments, since a reader could not tell which of two to believe.
fn notes(record: &Record) -> Vec<Notes> {
    let (mut all, mut notes) = (Vec::new(), Notes::default());
    let (mut depth, mut awaits_first_move) = (0, false);
    for element in &record.movetext {
        match element {
            Element::Ply(_) if depth == 0 => all.push(std::mem::take(&mut notes)),
            Element::Glyph(glyph) if depth == 0 => notes.glyphs.push(*glyph),
            Element::Comment(text) if depth == 0 && !all.is_empty() => {
                notes.rest.push(Element::Comment(without_scores(text)));
            }
            _ => notes.rest.push(element.clone()),
        }
        match element {
            Element::Open => (depth, awaits_first_move) = (depth + 1, depth == 0),
            Element::Close => (depth, awaits_first_move) = (depth - 1, false),
            Element::Ply(ply) if std::mem::take(&mut awaits_first_move) => {
                notes.alternatives.push(ply.mv)
            }
            _ => {}
        }
    }
    all.push(notes);
    all
}

impl Notes {
    /// The game's own verdict on a move stands, and so does its own line for a better move.
    fn add_review(&mut self, reviewed: &ReviewedMove) {
        let is_judged = self.glyphs.iter().any(|glyph| JUDGEMENTS.contains(glyph));
        if let Some(judgement) = reviewed.judgement.filter(|_| !is_judged) {
            self.glyphs.insert(0, judgement.spellings().2);
        }
        let score = eval_command(reviewed.score_after);
        match self.rest.first_mut() {
            Some(Element::Comment(text)) => {
                *text = [&score[..], b" ", text].concat().trim_ascii().into()
            }
            _ => self.rest.insert(0, Element::Comment(score)),
        }
        for (score, line) in reviewed.better_lines() {
            if !self.alternatives.contains(&line.first().copied()) {
                self.rest.push(Element::Open);
                self.rest.extend(line.iter().map(|&mv| Element::from(mv)));
                self.rest
                    .extend([Element::Comment(score.to_string().into()), Element::Close]);
            }
        }
    }

    fn into_elements(self) -> impl Iterator<Item = Element> {
        self.glyphs.into_iter().map(Element::Glyph).chain(self.rest)
    }
}

fn eval_command(score: ReportedScore) -> Vec<u8> {
    format!("[%eval {}]", score.to_string().trim_start_matches('+')).into()
}

fn without_scores(comment: &[u8]) -> Vec<u8> {
    const COMMAND: &[u8] = b"[%eval ";
    let pieces = comment.split_inclusive(|&byte| byte == b']').map(|piece| {
        let start = piece.iter().rposition(|&byte| byte == b'[');
        match start.filter(|&start| piece[start..].starts_with(COMMAND) && piece.ends_with(b"]")) {
            Some(start) => piece[..start].trim_ascii_end(),
            None => piece,
        }
    });
    pieces
        .flatten()
        .copied()
        .collect::<Vec<_>>()
        .trim_ascii()
        .into()
}
