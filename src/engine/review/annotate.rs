//! Writes a review into its game, in place of any earlier one, and around a person's notes.

use super::{ReviewedMove, Verdict};
use crate::engine::NAME;
use crate::notation::pgn::{Element, Record, Tag, judgement_symbol};

const SCORE_COMMAND: &str = "[%eval ";
/// These tell a later review which notes are not a person's: the one holds the mark that was added
/// to a move, and the other ends a line that was added.
const REVIEW_COMMAND: &str = "[%review ";
const LINE_SIGNATURE: &str = "[%review]";

/// `moves` are those of the main line of `record`.
pub fn annotate_game(record: &mut Record, moves: &[ReviewedMove]) {
    let mut turns = record.take_turns();
    let mut notes = Vec::from_iter(turns.iter_mut().map(|(_, notes)| notes));
    annotate(record, &mut notes, moves);
    for (ply, notes) in turns {
        record.movetext.push(Element::Ply(ply));
        record.movetext.extend(notes);
    }
}

/// `notes` are what follows each of `moves`. Only the tags of `heading` are used.
pub fn annotate(heading: &mut Record, notes: &mut [&mut Vec<Element>], moves: &[ReviewedMove]) {
    let tags = heading.tags.iter().filter(|tag| tag.is("Annotator"));
    let annotators = Vec::from_iter(tags.map(Tag::value)).join(&b", "[..]);
    let annotators = String::from_utf8_lossy(&annotators);
    let people = annotators
        .split(", ")
        .filter(|name| !is_a_release(name) && !matches!(*name, "" | "?"));
    heading.set_tag(
        "Annotator",
        Some(&Vec::from_iter(people.chain([NAME])).join(", ")),
    );
    for (notes, reviewed) in notes.iter_mut().zip(moves) {
        let mut sorted = Notes::new(notes);
        sorted.remove_review(command(notes, REVIEW_COMMAND));
        sorted.add_review(reviewed);
        let glyphs = sorted.glyphs.into_iter().map(Element::Glyph);
        **notes = glyphs.chain(sorted.rest.into_iter().flatten()).collect();
    }
}

fn is_a_release(name: &str) -> bool {
    let version = name.strip_prefix("Cavalcade ").unwrap_or_default();
    version.starts_with(|first: char| first.is_ascii_digit()) && !version.contains(' ')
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
    fn remove_review(&mut self, mark: Option<String>) {
        let is_ours = |&glyph: &u8| mark.is_some() && judgement_symbol(glyph) == mark.as_deref();
        if let Some(place) = self.glyphs.iter().position(is_ours) {
            self.glyphs.remove(place);
        }
        self.rest.retain_mut(|note| match &mut note[..] {
            [Element::Comment(text)] => {
                let is_old = |command: &str| {
                    command.starts_with(SCORE_COMMAND) || command.starts_with(REVIEW_COMMAND)
                };
                *text = without_commands(&String::from_utf8_lossy(text), is_old).into();
                !text.is_empty()
            }
            variation => !is_our_line(variation),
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
        for (score, line) in reviewed.better_lines() {
            let first_move = |note: &Vec<Element>| note.iter().find_map(Element::ply)?.mv;
            if !self
                .rest
                .iter()
                .any(|note| first_move(note) == Some(line[0]))
            {
                let moves = line.iter().map(|&mv| Element::from(mv));
                let comment = format!("{score} {LINE_SIGNATURE}");
                let end = vec![Element::Comment(comment.into()), Element::Close];
                self.rest
                    .push([vec![Element::Open], moves.collect(), end].concat());
            }
        }
        let score = reviewed.score_after().to_string();
        let mut commands = format!("{SCORE_COMMAND}{}]", score.trim_start_matches('+'));
        commands.extend(mark.map(|mark| format!(" {REVIEW_COMMAND}{}]", mark.symbol())));
        match self.rest.first_mut().map(|note| &mut note[..]) {
            Some([Element::Comment(text)]) => *text = [commands.as_bytes(), b" ", text].concat(),
            _ => self.rest.insert(0, vec![Element::Comment(commands.into())]),
        }
    }
}

/// Whether a variation is a review's, to which nobody has added: bare moves, and a signed score.
fn is_our_line(note: &[Element]) -> bool {
    let [
        Element::Open,
        moves @ ..,
        Element::Comment(text),
        Element::Close,
    ] = note
    else {
        return false;
    };
    let score = text.strip_suffix(LINE_SIGNATURE.as_bytes());
    score.is_some_and(|score| !score.trim_ascii().contains(&b' '))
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
