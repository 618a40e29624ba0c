//! Writes a review into its game, in place of any earlier one, and around a person's notes.

use super::{ReviewedMove, Verdict};
use crate::engine::{NAME, ReportedScore};
use crate::notation::pgn::{Element, Record, judgement_symbol};

const SCORE_COMMAND: &str = "[%eval ";
/// It tells a later review which notes are not a person's. It holds the mark that was added, or `-`
/// if only lines were.
const REVIEW_COMMAND: &str = "[%review ";

/// `notes` are what follows each of `moves`. Only the tags of `heading` are used.
pub fn annotate(heading: &mut Record, notes: &mut [&mut Vec<Element>], moves: &[ReviewedMove]) {
    let annotators = heading.text("Annotator");
    let is_ours = |name: &&str| name.starts_with("Cavalcade");
    // Version 0.1 signed nothing, but gave every move a score.
    let is_unsigned_review = !annotators.split(", ").any(|name| is_ours(&name))
        && notes
            .iter()
            .all(|notes| command(notes, SCORE_COMMAND).is_some());
    let people = annotators
        .split(", ")
        .filter(|name| !is_ours(name) && !matches!(*name, "" | "?"));
    heading.set_tag(
        "Annotator",
        Some(&Vec::from_iter(people.chain([NAME])).join(", ")),
    );
    for (notes, reviewed) in notes.iter_mut().zip(moves) {
        let mut sorted = Notes::new(notes);
        sorted.remove_review(command(notes, REVIEW_COMMAND), is_unsigned_review);
        sorted.add_review(reviewed);
        let glyphs = sorted.glyphs.into_iter().map(Element::Glyph);
        **notes = glyphs.chain(sorted.rest.into_iter().flatten()).collect();
    }
}

/// What follows one move of the main line.
pub struct Notes {
    pub glyphs: Vec<u8>,
    /// Comments and whole variations, in their order.
    pub rest: Vec<Vec<Element>>,
}

impl Notes {
    pub fn new(elements: &[Element]) -> Self {
        let (mut glyphs, mut rest, mut depth) = (Vec::new(), Vec::<Vec<_>>::new(), 0);
        for element in elements {
            match (element, rest.last_mut()) {
                (_, Some(variation)) if depth > 0 => variation.push(element.clone()),
                (Element::Glyph(glyph), _) => glyphs.push(*glyph),
                _ => rest.push(vec![element.clone()]),
            }
            depth += usize::from(*element == Element::Open);
            depth -= usize::from(*element == Element::Close);
        }
        Self { glyphs, rest }
    }

    /// Earlier scores go too, whoever gave them: a reader could not tell which of two to believe.
    fn remove_review(&mut self, signature: Option<String>, is_unsigned_review: bool) {
        let had_lines = self.rest.iter().any(|note| is_better_line(note));
        let is_our_mark = |verdict: &Verdict| match &signature {
            Some(symbol) => symbol == verdict.symbol(),
            None => is_unsigned_review && had_lines && *verdict != Verdict::Inaccuracy,
        };
        for mark in Verdict::ALL.into_iter().filter(is_our_mark) {
            self.glyphs.retain(|&glyph| glyph != mark.glyph());
        }
        let has_our_lines = signature.is_some() || is_unsigned_review;
        self.rest.retain_mut(|note| match &mut note[..] {
            [Element::Comment(text)] => {
                let is_old = |command: &str| {
                    command.starts_with(SCORE_COMMAND) || command.starts_with(REVIEW_COMMAND)
                };
                *text = without_commands(&String::from_utf8_lossy(text), is_old).into();
                !text.is_empty()
            }
            variation => !(has_our_lines && is_better_line(variation)),
        });
    }

    /// A person's verdict on the move stands, and so does their line for a better move.
    fn add_review(&mut self, reviewed: &ReviewedMove) {
        let is_judged = self
            .glyphs
            .iter()
            .any(|&glyph| judgement_symbol(glyph).is_some());
        let mark = reviewed.verdict.filter(|_| !is_judged);
        self.glyphs.splice(0..0, mark.map(Verdict::glyph));
        let persons_notes = self.rest.len();
        for (score, line) in reviewed.better_lines() {
            let first_move = |note: &Vec<Element>| note.iter().find_map(Element::ply)?.mv;
            if !self
                .rest
                .iter()
                .any(|note| first_move(note) == Some(line[0]))
            {
                let moves = line.iter().map(|&mv| Element::from(mv));
                let end = [Element::Comment(score.to_string().into()), Element::Close];
                self.rest.push(
                    [Element::Open]
                        .into_iter()
                        .chain(moves)
                        .chain(end)
                        .collect(),
                );
            }
        }
        let mut commands = score_command(reviewed.score_after());
        if mark.is_some() || self.rest.len() > persons_notes {
            commands += &format!(" {REVIEW_COMMAND}{}]", mark.map_or("-", Verdict::symbol));
        }
        match self.rest.first_mut().map(|note| &mut note[..]) {
            Some([Element::Comment(text)]) => *text = [commands.as_bytes(), b" ", text].concat(),
            _ => self.rest.insert(0, vec![Element::Comment(commands.into())]),
        }
    }
}

fn score_command(score: ReportedScore) -> String {
    format!(
        "{SCORE_COMMAND}{}]",
        score.to_string().trim_start_matches('+')
    )
}

/// Whether a variation has the form of a review's: bare moves, and then a score.
fn is_better_line(note: &[Element]) -> bool {
    let [
        Element::Open,
        moves @ ..,
        Element::Comment(text),
        Element::Close,
    ] = note
    else {
        return false;
    };
    let is_number = |digits: &[u8]| String::from_utf8_lossy(digits).parse::<f64>().is_ok();
    matches!(&text[..], [b'+' | b'-' | b'#', digits @ ..] if is_number(digits))
        && moves.iter().all(|element| element.ply().is_some())
}

/// The score that a move's notes give it, as it is written there.
pub fn noted_score(notes: &[Element]) -> Option<String> {
    command(notes, SCORE_COMMAND)
}

/// The value of a command in the move's own comments.
fn command(notes: &[Element], opening: &str) -> Option<String> {
    Notes::new(notes).rest.iter().find_map(|note| {
        let [Element::Comment(text)] = &note[..] else {
            return None;
        };
        let text = String::from_utf8_lossy(text).replace(char::is_whitespace, " ");
        Some(text.split_once(opening)?.1.split_once(']')?.0.trim().into())
    })
}

/// A comment without those of its commands, such as `[%clk 0:01:00]`, that `is_unwanted`.
pub fn without_commands(comment: &str, is_unwanted: impl Fn(&str) -> bool) -> String {
    let pieces = comment.split_inclusive(']').map(|piece| {
        let is_cut = |&start: &usize| {
            piece.ends_with(']') && is_unwanted(&piece[start..].replace(char::is_whitespace, " "))
        };
        piece
            .rfind("[%")
            .filter(is_cut)
            .map_or(piece, |start| piece[..start].trim_end())
    });
    pieces.collect::<String>().trim().into()
}
