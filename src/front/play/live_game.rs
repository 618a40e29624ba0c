//! The course of a game, whichever way it is shown: whose turn it is, the clocks and the result.

use std::time::{Duration, Instant};

use super::analyst::{Analyst, Review};
use super::archive::{Archived, Collections, Heading};
use super::clock::{self, TimeControl};
use super::opponent::{Opponent, Purpose, Strength, accepts_draw};
use super::question::Question;
use super::scoresheet::{Scoresheet, Termination};
use crate::chess::{Color, Move, Position};
use crate::engine::Engine;
use crate::front::diagram;
use crate::notation::pgn::{self, Element};
use crate::notation::{printable, san};
use crate::platform::Random;
use crate::search::{GameClock, Limits};

/// What the engine keeps back on its clock, for the screen to notice its move.
const SCREEN_DELAY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Player {
    Human,
    Engine,
}

/// What was settled before the first move.
#[derive(Clone, Copy)]
pub struct Terms {
    pub players: [Player; 2],
    /// None for a random Chess960 start in each new game.
    pub start: Option<Position>,
    pub strength: Strength,
    /// For a hint, and for each of the engine's moves if there is no clock.
    pub thinking_time: Duration,
    pub clock: Option<TimeControl>,
}

pub struct LiveGame {
    pub(super) terms: Terms,
    pub(super) sheet: Scoresheet,
    pub(super) heading: Heading,
    pub(super) collections: Collections,
    /// Why the last save that failed did.
    pub(super) failed_save: Option<String>,
    pub(super) opponent: Opponent,
    pub(super) analyst: Analyst,
    pub(super) review: Option<Review>,
    /// A script is asked nothing that it did not expect, and claims every draw.
    pub(super) is_on_screen: bool,
    pub(super) is_flipped: bool,
    pub(super) shows_line: bool,
    pub(super) has_quit: bool,
    pub(super) question: Option<Question>,
    pub(super) hint: Option<Move>,
    /// How many moves are shown, while the players look back. The game goes on meanwhile.
    pub(super) looking_back: Option<usize>,
    /// What there is to tell the players. Whoever shows these removes them.
    pub(super) messages: Vec<String>,
    /// The moves before this one were not played on the present clock.
    first_timed_ply: usize,
    /// When the clock was last read. None while it waits for an opened game to go on.
    last_tick: Option<Instant>,
    /// The time that the side to move has taken so far.
    spent: Duration,
}

impl Terms {
    fn blank_game(&self) -> Archived {
        let any_chess960 = || Position::chess960(Random::unpredictable().below(960));
        let start = self.start.unwrap_or_else(any_chess960);
        let mut heading = Heading::new(start);
        for color in Color::BOTH {
            heading.sign(color, self.players[color.index()], self.strength);
        }
        Archived {
            heading,
            sheet: Scoresheet::new(start),
            collections: Collections::new(),
        }
    }
}

impl LiveGame {
    pub fn new(engine: Engine, terms: Terms, opened: Option<Archived>, is_on_screen: bool) -> Self {
        let is_opened = opened.is_some();
        let reclocked = opened.as_ref().filter(|game| game.clock() != terms.clock);
        let first_timed_ply = reclocked.map_or(0, |game| game.sheet.turns().len());
        let archived = opened.unwrap_or_else(|| terms.blank_game());
        let mut game = Self {
            terms,
            sheet: archived.sheet,
            heading: archived.heading,
            collections: archived.collections,
            failed_save: None,
            opponent: Opponent::new(engine, terms.strength),
            analyst: Analyst::default(),
            review: None,
            is_on_screen,
            is_flipped: terms.players == [Player::Engine, Player::Human],
            shows_line: false,
            has_quit: false,
            question: None,
            hint: None,
            looking_back: None,
            messages: Vec::new(),
            first_timed_ply,
            last_tick: (!is_opened).then(Instant::now),
            spent: Duration::ZERO,
        };
        game.begin_turn();
        game
    }

    pub(super) fn start_again(&mut self) {
        let blank = self.terms.blank_game();
        (self.heading, self.sheet) = (blank.heading, blank.sheet);
        self.collections
            .values_mut()
            .for_each(|place| *place = None);
        self.opponent.new_game();
        self.review = None;
        (self.looking_back, self.first_timed_ply) = (None, 0);
        self.last_tick = Some(Instant::now());
        self.tell("New game.");
        self.begin_turn();
    }

    pub(super) fn position(&self) -> &Position {
        self.sheet.game().position()
    }

    pub(super) fn shown_plies(&self) -> usize {
        self.looking_back.unwrap_or(self.sheet.turns().len())
    }

    pub(super) fn shown_position(&self) -> &Position {
        self.sheet.position_at(self.shown_plies())
    }

    pub(super) fn player(&self, color: Color) -> Player {
        self.terms.players[color.index()]
    }

    pub(super) fn is_between_people(&self) -> bool {
        self.terms.players == [Player::Human; 2]
    }

    pub(super) fn awaits(&self, player: Player) -> bool {
        self.player(self.position().side_to_move()) == player && self.result().is_none()
    }

    /// Whether there is a draw that nobody has claimed. The engine claims every one.
    fn awaits_claim(&self) -> bool {
        self.is_on_screen && self.is_between_people() && self.sheet.claimable().is_some()
    }

    /// The result as PGN writes it, once there is one.
    pub(super) fn result(&self) -> Option<&'static str> {
        let ending = self.sheet.game().ending().filter(|_| !self.awaits_claim());
        let by_termination = self.sheet.termination().map(Termination::result);
        by_termination.or(ending.map(|ending| pgn::result(ending.winner())))
    }

    pub(super) fn status(&self) -> String {
        if let Some(plies) = self.looking_back {
            let Some(turn) = self.sheet.turns()[..plies].last() else {
                return "Looking back at the start".into();
            };
            let number = san::move_number(self.sheet.position_at(plies - 1));
            return format!("Looking back at {number} {}", turn.marked_name());
        }
        let by_rule = || diagram::status(self.sheet.game());
        let status = self
            .sheet
            .termination()
            .map_or_else(by_rule, |termination| termination.to_string());
        match self.result() {
            Some(result) => format!("{status} ({result})"),
            None if self.awaits_claim() => {
                format!(
                    "{status} may be claimed. {} to move",
                    self.position().side_to_move()
                )
            }
            None => status,
        }
    }

    /// What `color` has left, in a game with clocks.
    pub(super) fn time_left(&self, color: Color) -> Option<Duration> {
        let base = self.terms.clock?.base;
        let timed = self
            .sheet
            .turns()
            .get(self.first_timed_ply..)
            .unwrap_or_default();
        let last = timed.iter().rfind(|turn| turn.mv.piece().color() == color);
        let banked = last.and_then(|turn| turn.clock).unwrap_or(base);
        let is_running = color == self.position().side_to_move();
        Some(if is_running {
            banked.saturating_sub(self.spent)
        } else {
            banked
        })
    }

    /// Brings the clock up to `now`, which may end the game.
    pub(super) fn tick(&mut self, now: Instant) {
        let Some(last) = self.last_tick else { return };
        self.last_tick = Some(now.max(last));
        if self.result().is_none() {
            self.spent += now.saturating_duration_since(last);
            if self.time_left(self.position().side_to_move()) == Some(Duration::ZERO) {
                self.conclude(Termination::out_of_time(self.position()));
            }
        }
    }

    /// Takes in the time and what the engine has reported: with `wait`, until its search is over.
    pub(super) fn listen(&mut self, wait: bool) {
        let decision = self.opponent.listen(wait);
        self.tick(Instant::now());
        match decision.filter(|_| self.result().is_none()) {
            Some((Purpose::Move, mv, _)) => self.play(mv),
            Some((Purpose::Hint, mv, _)) => {
                self.hint = Some(mv);
                self.tell(format!("Hint: {}", san::write(self.position(), mv)));
            }
            Some((Purpose::DrawOffer, _, score)) => {
                self.settle_offer(accepts_draw(self.position(), -score))
            }
            None => {}
        }
    }

    pub(super) fn settle_offer(&mut self, is_accepted: bool) {
        if is_accepted {
            self.tell("The draw is accepted.");
            self.conclude(Termination::Agreed);
        } else {
            self.tell("The draw is declined.");
        }
    }

    pub(super) fn think(&mut self, purpose: Purpose) {
        let left = self.time_left(self.position().side_to_move());
        let is_moving = purpose == Purpose::Move;
        let timed = self.terms.clock.zip(left).filter(|_| is_moving);
        let limits = Limits {
            clock: timed.map(|(control, left)| GameClock {
                remaining: left.saturating_sub(SCREEN_DELAY),
                increment: control.increment,
                moves_to_go: None,
            }),
            move_time: timed.is_none().then_some(self.terms.thinking_time),
            may_use_book: is_moving,
            ..Limits::default()
        };
        self.opponent.think(purpose, self.sheet.game(), limits);
    }

    /// Drops whatever was about the last position.
    fn leave_position(&mut self) {
        self.opponent.cancel();
        self.hint = None;
        self.question
            .take_if(|question| question.is_about_the_position());
    }

    pub(super) fn begin_turn(&mut self) {
        self.leave_position();
        self.spent = Duration::ZERO;
        self.first_timed_ply = self.first_timed_ply.min(self.sheet.turns().len());
        if self.awaits(Player::Engine) {
            self.think(Purpose::Move);
        }
    }

    pub(super) fn conclude(&mut self, termination: Termination) {
        self.leave_position();
        self.sheet.conclude(termination);
    }

    pub(super) fn play(&mut self, mv: Move) {
        let side = self.position().side_to_move();
        self.tell(format!("{side} plays {}", san::write(self.position(), mv)));
        let timed = self.terms.clock.zip(self.time_left(side));
        let left = timed.map(|(control, left)| left + control.increment);
        let note = left.map(|left| Element::Comment(clock::to_comment(left).into()));
        self.sheet.play(mv, left, note.into_iter().collect());
        self.heading
            .sign(side, self.player(side), self.terms.strength);
        self.last_tick.get_or_insert_with(Instant::now);
        self.begin_turn();
    }

    pub(super) fn pgn(&mut self) -> Vec<u8> {
        if let Some(control) = self.terms.clock {
            self.heading.set_clock(control);
        }
        self.heading
            .write(&self.sheet, self.result().unwrap_or(pgn::NO_RESULT))
    }

    pub(super) fn tell(&mut self, message: impl AsRef<str>) {
        self.messages.push(printable(message.as_ref()));
    }
}
