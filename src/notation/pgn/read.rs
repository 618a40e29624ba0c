//! From tokens to games.

use std::io::{self, BufRead};
use std::ops::Range;

use super::draft::Draft;
use super::lexer::{Gap, Lexeme, Lexer, Token};
use super::{Fault, PgnError, Record, words};
use crate::chess::{Game, Position};
use crate::notation::intent;

/// Reads one game at a time, and goes on after a bad one.
pub struct Reader<R> {
    lexer: Lexer<R>,
    /// The tokens that ended the last game by beginning another, the first one last.
    held: Vec<Lexeme>,
    start: Position,
    games: usize,
    lines: Range<usize>,
    has_only_tags: bool,
    waits_for_remarks: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Self {
            lexer: Lexer::new(input),
            held: Vec::new(),
            start: Position::start(),
            games: 0,
            lines: 0..0,
            has_only_tags: false,
            waits_for_remarks: true,
        }
    }

    /// Ends each game at the blank line after its result, so that one from a pipe need not wait for
    /// the next. That loses any comment beyond the line, so it is for callers that write none.
    pub fn without_final_remarks(mut self) -> Self {
        self.waits_for_remarks = false;
        self
    }

    /// How many games have been read, good or bad.
    pub fn games(&self) -> usize {
        self.games
    }

    /// The lines that the last game stood on.
    pub fn lines(&self) -> Range<usize> {
        self.lines.clone()
    }

    /// Whether the last game had neither moves nor a result after its tags.
    pub fn has_only_tags(&self) -> bool {
        self.has_only_tags
    }

    fn read_draft(&mut self) -> Draft {
        let mut draft = Draft::new(self.start);
        while let Some(lexeme) = self.held.pop().or_else(|| self.lexer.next()) {
            if draft.ends_before(&lexeme) {
                self.held.push(lexeme);
                break;
            }
            draft.add(lexeme);
            if draft.is_finished {
                self.read_final_remarks(&mut draft);
                break;
            }
        }
        draft
    }

    /// The comments after a result belong to its game, but for one that opens a game with no tags.
    fn read_final_remarks(&mut self, draft: &mut Draft) {
        let mut remark: Option<Lexeme> = None;
        while (self.waits_for_remarks || !self.lexer.is_at_blank_line())
            && let Some(next) = self.lexer.next()
        {
            if matches!(next.token, Token::Comment(_)) {
                remark
                    .replace(next)
                    .into_iter()
                    .for_each(|earlier| draft.add(earlier));
                continue;
            }
            let goes_on = next.gap < Gap::BlankLine && !matches!(next.token, Token::Tag(_));
            self.held.push(next);
            self.held
                .extend(remark.take_if(|remark| goes_on && remark.gap == Gap::BlankLine));
            break;
        }
        remark.into_iter().for_each(|last| draft.add(last));
    }

    fn number(&mut self, draft: Draft) -> Option<Result<Record, PgnError>> {
        self.games += usize::from(draft.is_game);
        self.lines = draft.lines.clone().unwrap_or_default();
        self.has_only_tags = draft.is_game && !draft.is_past_tags;
        let game = draft.is_game.then_some(self.games);
        let outcome = draft.finish()?;
        Some(outcome.map_err(|(line, fault)| PgnError { game, line, fault }))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = io::Result<Result<Record, PgnError>>;

    fn next(&mut self) -> Option<Self::Item> {
        let draft = self.read_draft();
        match self.lexer.source.error.take_if(|_| !draft.is_finished) {
            Some(cause) => Some(Err(cause)),
            None => self.number(draft).map(Ok),
        }
    }
}

/// The main line of move text such as `1.e4 e5 2.Nf3`, played from `start`.
pub fn read_moves(start: &Position, text: &str) -> Result<Game, Fault> {
    let mut reader = Reader::new(text.as_bytes());
    reader.start = *start;
    let Some(Ok(record)) = reader.next() else {
        return Ok(Game::new(*start));
    };
    let record = record.map_err(|error| error.fault)?;
    if !record.tags.is_empty() || reader.next().is_some() {
        return Err(Fault::NotOneGame);
    }
    record.game().ok_or(Fault::NullMove)
}

/// Whether a line starts with a tag or a move, and so shows its file to be PGN.
pub fn opens_a_game(line: &[u8]) -> bool {
    let mut lexer = Lexer::new(line);
    let mut tokens = std::iter::from_fn(|| lexer.next()).map(|lexeme| lexeme.token);
    match tokens.find(|token| !matches!(token, Token::Comment(_) | Token::Number { .. })) {
        Some(Token::Tag(tag)) => tag.is_ok(),
        Some(Token::Word(word)) => intent::is_move_shaped(words::split_glyphs(&word).0),
        _ => false,
    }
}
