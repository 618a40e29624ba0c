//! The facade that every front end drives: settings, and searches that report back.

mod announced;
pub mod bench;
mod book;
mod configure;
mod hash_file;
mod lag;
mod lag_estimate;
pub mod openings;
mod origins;
mod pool;
mod report;
pub mod review;
mod running;
mod settings;
mod skill;
mod table_lines;
mod throttle;

pub use book::polyglot_key;
pub use hash_file::HashFileError;
pub use lag::LagMeter;
pub use report::{Analysis, Answer, Report, ReportedScore, per_second};
pub use running::RunningSearch;
pub use settings::{Setting, SettingError, Settings};

use std::borrow::Cow;
use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, unbounded};
use crossbeam::queue::SegQueue;

use crate::chess::{Game, Move, Position};
use crate::eval::{Evaluator, Network, WdlModel, network};
use crate::notation::san;
use crate::platform::{CodePath, OutOfMemory, dispatch};
use crate::search::{Limits, SharedState};
use crate::tablebase::{Tablebases, built_in_outcome};
use crate::tt::Table;
use announced::Announced;
use book::Book;
use origins::Origins;
use pool::Pool;
use skill::Handicap;
use table_lines::TableLines;

/// What the engine calls itself.
pub const NAME: &str = concat!("Cavalcade ", env!("CARGO_PKG_VERSION"));

/// How often a caller that waits for a result looks for a reason to give up.
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The system refused something that the engine needs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResourceError {
    /// It refused the memory for a hash table.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// It refused a thread, or the memory that a thread needs.
    #[error("the system allows only {allowed} of {wanted} threads: {cause}")]
    #[non_exhaustive]
    Threads {
        /// How many could be started.
        allowed: usize,
        /// How many were asked for.
        wanted: usize,
        /// Why the next one could not.
        cause: std::io::Error,
    },
}

/// A book move is searched this deep, to have a score and a reply to ponder on.
const BOOK_DEPTH: u32 = 4;

/// What the table and the histories hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Nothing,
    /// A saved table, that no search has used yet.
    Loaded,
    /// A saved table, and the searches since.
    Resumed,
    Searched,
}

/// Runs one search at a time. Any call that changes the engine first stops the search under way.
pub struct Engine {
    settings: Settings,
    network: Arc<Network>,
    /// The network as a file, by which to tell whether another is the same.
    network_file: Cow<'static, [u8]>,
    /// Those of `SyzygyPath`, if it has any, with the built-in ones behind them.
    tablebases: Option<Arc<Tablebases>>,
    book: Option<Book>,
    table: Arc<Table>,
    contents: Contents,
    origins: Origins,
    announced: Announced,
    /// What the user should know of how the latest search began.
    remarks: SegQueue<String>,
    lag: LagMeter,
    pool: Pool,
    running: Option<Arc<RunningSearch>>,
    reporter: Sender<Report>,
    reports: Receiver<Report>,
}

impl Engine {
    pub fn new() -> Result<Self, ResourceError> {
        Self::on_path(CodePath::chosen())
    }

    pub fn on_path(path: CodePath) -> Result<Self, ResourceError> {
        let settings = Settings::default();
        // Unpacking it takes memory for a while, which would otherwise add to the table's.
        let network = Network::embedded();
        let pool = Pool::new(path, None, settings.threads)?;
        let mut table = Table::new(settings.hash_megabytes)?;
        table.clear();
        let (reporter, reports) = unbounded();
        Ok(Self {
            settings,
            network,
            network_file: network::FILE.into(),
            tablebases: None,
            book: None,
            table: Arc::new(table),
            contents: Contents::Nothing,
            origins: Origins::default(),
            announced: Announced::default(),
            remarks: SegQueue::new(),
            lag: LagMeter::default(),
            pool,
            running: None,
            reporter,
            reports,
        })
    }

    /// Whether the system has put the transposition table on huge pages.
    pub fn has_huge_pages(&self) -> bool {
        self.table.has_huge_pages()
    }

    /// Every search sends any number of progress reports here, and then one [`Report::Finished`].
    pub fn reports(&self) -> &Receiver<Report> {
        &self.reports
    }

    /// Messages for the user that have come up since the last call: how the latest search began,
    /// and what is wrong with the tablebase files that searches came to need.
    pub fn take_messages(&self) -> Vec<String> {
        let faults = self.tablebases.iter().flat_map(|it| it.take_messages());
        let remarks = std::iter::from_fn(|| self.remarks.pop());
        remarks.chain(faults).collect()
    }

    /// Starts a search of the game's position, and returns at once.
    pub fn start(&mut self, game: &Game, mut limits: Limits) {
        self.stop_and_wait();
        if let Some(clock) = limits.clock {
            limits.lag = self.lag.begin(game.position(), clock);
        }
        self.remarks = SegQueue::new();
        if let Some(mv) = self.book_move(game, &limits) {
            limits.moves = vec![mv];
            limits.depth = Some(limits.depth.unwrap_or(BOOK_DEPTH).min(BOOK_DEPTH));
        }
        let mut settings = self.search_config();
        let shown_lines = settings.lines;
        let handicap = Handicap::impose(&self.settings, game, &mut limits, &mut settings);
        let table_lines = TableLines::new(&settings);
        settings.promise = self.announced.promise(game);
        let mut shared = SharedState::new(game, limits, settings);
        shared.settings.resumption = self.ready_table(game, &shared.limits);
        let running = Arc::new(RunningSearch::new(
            shared,
            self.table.clone(),
            handicap,
            table_lines,
            shown_lines,
            self.reporter.clone(),
        ));
        self.running = Some(running.clone());
        self.pool
            .start(move |worker, thread| running.run(worker, thread));
    }

    /// What `position` is worth to the side to move by the network or the classical terms, unsearched.
    pub fn static_centipawns(&self, position: &Position, use_network: bool) -> i32 {
        let network = use_network.then_some(&self.network);
        let score = dispatch!(self.pool.path, |cpu| Evaluator::once(
            cpu, position, network
        ));
        WdlModel::new(position, network).centipawns(score)
    }

    /// The same as the settings have it. The built-in tables answer, if they are on and hold it.
    pub fn evaluate(&self, position: &Position) -> i32 {
        let is_allowed = position.occupied().len() <= self.settings.syzygy_probe_limit;
        match built_in_outcome(position, self.settings.syzygy_50_move_rule).filter(|_| is_allowed) {
            Some(outcome) => report::TABLEBASE_CENTIPAWNS * outcome.score_at(0).0.signum(),
            None => self.static_centipawns(position, self.settings.use_network),
        }
    }

    /// The book's moves with their weights, heaviest first, whether or not the engine plays them.
    pub fn book_moves(&self, position: &Position) -> Vec<(Move, u64)> {
        self.book
            .as_ref()
            .map_or(Vec::new(), |book| book.moves(position))
    }

    fn book_move(&self, game: &Game, limits: &Limits) -> Option<Move> {
        let is_analysis =
            !limits.is_bounded() || limits.mate.is_some() || self.settings.multi_pv > 1;
        if is_analysis || !limits.may_use_book || !self.settings.own_book {
            return None;
        }
        let Some(book) = &self.book else {
            self.remarks
                .push("OwnBook is on, but BookFile names no book".into());
            return None;
        };
        let mut moves = book.moves(game.position());
        moves.retain(|(mv, _)| limits.moves.is_empty() || limits.moves.contains(mv));
        moves.retain(|&(mv, _)| !book::risks_a_draw(game, mv));
        let mv = book::draw(&moves)?;
        let name = san::write(game.position(), mv);
        self.remarks.push(format!("book move {name}"));
        Some(mv)
    }

    /// Searches until a limit is reached, which `limits` must see to.
    pub fn search(&mut self, game: &Game, limits: Limits) -> Answer {
        let answer = self.search_unless(game, limits, &mut || false);
        answer.expect("only `must_stop` gives up")
    }

    /// As [`Engine::search`], but gives up, with no answer, once `must_stop` says so.
    pub fn search_unless(
        &mut self,
        game: &Game,
        limits: Limits,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Option<Answer> {
        self.cancel();
        self.start(game, limits);
        while !must_stop() {
            if let Ok(Report::Finished(answer)) = self.reports.recv_timeout(POLL_INTERVAL) {
                return Some(*answer);
            }
        }
        self.cancel();
        None
    }

    /// How many nodes the present search has visited.
    pub fn nodes(&self) -> u64 {
        self.running
            .as_ref()
            .map_or(0, |running| running.shared.nodes())
    }

    /// Asks the search to answer now.
    pub fn stop(&self) {
        self.running.iter().for_each(|running| running.stop());
    }

    /// The search under way, for any thread to signal. It is gone once the engine has moved on.
    pub fn running(&self) -> Weak<RunningSearch> {
        self.running.as_ref().map_or_else(Weak::new, Arc::downgrade)
    }

    pub fn ponder_hit(&self) {
        self.running.iter().for_each(|running| running.ponder_hit());
    }

    /// Ends the search and throws away its reports.
    pub fn cancel(&mut self) {
        self.stop_and_wait();
        self.reports.try_iter().for_each(drop);
    }

    /// Whether the search would run for ever, or never answer, without another command.
    pub fn needs_release(&self) -> bool {
        self.running.as_ref().is_some_and(|running| {
            let shared = &running.shared;
            !shared.is_stopped() && (shared.is_pondering() || !shared.limits.is_bounded())
        })
    }

    /// Forgets everything that searches have learnt, so that the next one is repeatable. A table
    /// that was just loaded stays, since clients announce a new game before their first search.
    pub fn new_game(&mut self) {
        self.stop_and_wait();
        self.lag.new_game();
        if self.contents != Contents::Loaded {
            self.clear_hash();
        }
    }

    /// Empties the table and the histories.
    pub fn clear_hash(&mut self) {
        self.stop_and_wait();
        if std::mem::replace(&mut self.contents, Contents::Nothing) != Contents::Nothing {
            self.pool.start(|worker, _| worker.forget());
            self.clear_table();
        }
    }

    /// Stops any search, and waits until no thread holds the table or the tablebases.
    fn stop_and_wait(&mut self) {
        self.stop();
        self.pool.wait_until_idle();
        if let Some(running) = self.running.take() {
            self.lag.end(running.time_on_clock());
            if let Some(line) = running.played.get() {
                self.announced.note(&running.shared, line);
            }
        }
    }

    fn clear_table(&mut self) {
        self.stop_and_wait();
        (self.origins, self.announced) = Default::default();
        let (table, threads) = (&mut self.table, self.settings.threads);
        match Arc::get_mut(table) {
            Some(table) if threads == 1 || table.is_nearly_empty() => table.clear(),
            _ => {
                let table = table.clone();
                self.pool
                    .start(move |_, thread| table.clear_part(thread, threads));
                self.pool.wait_until_idle();
            }
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop_and_wait();
    }
}
