//! Thinking, pondering and analysing: when each starts, and what the client hears of it.

use std::io;
use std::time::{Duration, Instant};

use super::{Role, Session, output};
use crate::chess::Move;
use crate::engine::{Analysis, Answer, Report};
use crate::notation::san;
use crate::search::Limits;

const HINT_NODES: u64 = 50_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Thinking,
    /// Searching the position after the opponent's expected move.
    Pondering {
        reply: Move,
        time_left: Duration,
    },
    Analysing,
}

pub struct Search {
    activity: Activity,
    /// When the activity began.
    since: Instant,
    /// The depth and the move of the latest best line.
    best: Option<(u32, Move)>,
    /// The root move being searched, and how many have been begun, if the search has told.
    current: Option<(Move, usize)>,
}

impl Session {
    pub(super) fn activity(&self) -> Option<Activity> {
        self.search.as_ref().map(|search| search.activity)
    }

    pub(super) fn interrupt(&mut self) {
        self.engine.cancel();
        (self.search, self.expected_reply) = (None, None);
    }

    /// Ends any pondering, so that it starts again with the present settings, if at all.
    pub(super) fn reconsider_pondering(&mut self) {
        if let Some(Activity::Pondering { reply, .. }) = self.activity() {
            self.interrupt();
            self.expected_reply = Some(reply);
        }
    }

    /// Goes on with a search that expected `mv`, unless it counted on more time than there is.
    pub(super) fn follow(&mut self, mv: Move) {
        let is_hit = matches!(self.activity(), Some(Activity::Pondering { reply, time_left })
            if reply == mv && self.timing.time_left() >= time_left * 3 / 4);
        match &mut self.search {
            Some(search) if is_hit && self.record.game().ending().is_none() => {
                self.engine.ponder_hit();
                (search.activity, search.since) = (Activity::Thinking, Instant::now());
            }
            _ => self.interrupt(),
        }
    }

    /// Starts the search that the state calls for.
    pub(super) fn resume(&mut self) -> io::Result<()> {
        let is_pointless = self.is_board_lost || self.has_quit || self.console.is_answer_unwanted();
        let (position, plies) = (*self.record.position(), self.record.plies());
        match (self.role, self.expected_reply) {
            _ if self.search.is_some() || is_pointless => {}
            (Role::Observer, _) => {}
            (Role::Analyst, _) => return self.analyse(),
            _ if self.record.game().ending().is_some() => {}
            (Role::Player(side), _) if side == position.side_to_move() => {
                self.engine
                    .start(self.record.game(), self.timing.limits(plies));
                self.begin(Activity::Thinking);
            }
            (Role::Player(_), Some(reply)) if self.may_ponder => {
                let (mut game, mut limits) =
                    (self.record.game().clone(), self.timing.limits(plies + 1));
                game.play(reply);
                limits.ponder = true;
                self.engine.start(&game, limits);
                let time_left = self.timing.time_left();
                self.begin(Activity::Pondering { reply, time_left });
            }
            (Role::Player(_), _) => {}
        }
        Ok(())
    }

    fn analyse(&mut self) -> io::Result<()> {
        self.begin(Activity::Analysing);
        let mut moves = self.record.candidates();
        if self.record.excluded.is_empty() {
            if moves.is_empty() {
                return self.say(output::no_moves(self.record.position()));
            }
            moves.clear();
        } else if moves.is_empty() {
            // The client is about to include some.
            return Ok(());
        }
        let limits = Limits {
            infinite: true,
            moves,
            ..Limits::default()
        };
        self.engine.start(self.record.game(), limits);
        Ok(())
    }

    fn begin(&mut self, activity: Activity) {
        self.search = Some(Search {
            activity,
            since: Instant::now(),
            best: None,
            current: None,
        });
    }

    pub(super) fn take_report(&mut self, report: Report) -> io::Result<()> {
        let Some(search) = &mut self.search else {
            return Ok(());
        };
        match report {
            Report::Analysis(analysis) => {
                search.best = analysis.lines.first().map(|line| (line.depth, line.best()));
                search.current = None;
                self.post(&analysis)?;
            }
            Report::Considering { mv, number, .. } => search.current = Some((mv, number)),
            Report::Finished(answer) if search.activity == Activity::Thinking => {
                let spent = search.since.elapsed();
                self.make_move(&answer, spent)?;
            }
            Report::Finished(_) => {}
        }
        Ok(())
    }

    fn post(&self, analysis: &Analysis) -> io::Result<()> {
        let assumed = match self.activity() {
            Some(Activity::Pondering { reply, .. }) => Some(reply),
            _ => None,
        };
        if self.shows_thinking || self.role == Role::Analyst {
            self.say(output::thinking(analysis, self.record.position(), assumed))?;
        }
        Ok(())
    }

    fn make_move(&mut self, answer: &Answer, spent: Duration) -> io::Result<()> {
        (self.search, self.expected_reply) = (None, answer.ponder);
        let Some(mv) = answer.best else {
            return Ok(());
        };
        self.post(&answer.analysis)?;
        self.timing
            .charge(spent, answer.analysis.nodes, self.record.plies());
        let text = output::write_move(self.record.position(), mv, self.options.chess960);
        self.record.play(mv);
        self.say(format_args!("move {text}"))?;
        self.claim_result()
    }

    pub(super) fn hint(&mut self) -> io::Result<()> {
        let best = self.search.as_ref().and_then(|search| search.best);
        let mut hint = self.expected_reply.or(best.map(|(_, mv)| mv));
        if hint.is_none() && !self.is_board_lost {
            self.interrupt();
            let limits = Limits::to_nodes(HINT_NODES);
            hint = self.engine.search(self.record.game(), limits).best;
        }
        let hint = hint.map(|mv| san::write(self.record.position(), mv));
        hint.map_or(Ok(()), |hint| self.say(format_args!("Hint: {hint}")))
    }

    /// XBoard stops asking if it is once not answered, so even a search just begun has figures.
    pub(super) fn report_status(&self) -> io::Result<()> {
        let Some(search) = &self.search else {
            return Ok(());
        };
        let depth = search.best.map_or(0, |(depth, _)| depth);
        let moves = self.record.candidates().len();
        let current = search
            .current
            .filter(|_| search.activity == Activity::Analysing);
        let left = current.map_or(0, |(_, number)| moves.saturating_sub(number));
        let name = current.map(|(mv, _)| format!(" {}", san::write(self.record.position(), mv)));
        self.say(format_args!(
            "stat01: {} {} {depth} {left} {moves}{}",
            search.since.elapsed().as_millis() / 10,
            self.engine.nodes(),
            name.unwrap_or_default()
        ))
    }
}
