//! The engine, a search under way, and the handle that stops it.

use std::sync::Weak;

use derive_more::Debug;

use super::{
    Analysis, Answer, Game, HashFileError, IllegalMove, Limits, Move, Position, ResourceError,
    Score, Setting, SettingError, Settings,
};
use crate::engine::{self as inner, Report, RunningSearch};

use crate::tt::Bound;

/// Searches games for their best moves, one at a time, on threads of its own.
///
/// It keeps what it learns from search to search. On one thread, at full skill and with no limit
/// of time, a search after [`new_game`](Self::new_game) always gives the same answer.
///
/// ```
/// use cavalcade::{Engine, Game, Limits, Score, Setting};
///
/// let mut engine = Engine::new()?;
/// engine.set(Setting::Threads(2))?;
/// let game = Game::new("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1".parse()?);
/// let answer = engine.search(&game, &Limits::new().depth(6))?;
/// assert_eq!(answer.best_move, Some(game.position().parse_move("Ra8")?));
/// assert_eq!(answer.analysis.lines[0].score, Score::Mate(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[debug("Engine({:?})", self.settings())]
pub struct Engine(pub(super) inner::Engine);

impl Engine {
    /// An engine with the default [`Settings`].
    ///
    /// # Errors
    /// If the system refuses its thread or its memory.
    pub fn new() -> Result<Self, ResourceError> {
        Ok(Self(inner::Engine::new()?))
    }

    /// The present settings.
    pub fn settings(&self) -> &Settings {
        self.0.settings()
    }

    /// Changes one setting. Returns any messages for the user, such as which tablebases were found
    /// and which are damaged.
    ///
    /// # Errors
    /// If the value is out of range, or the system refuses it. The setting is then unchanged.
    pub fn set(&mut self, setting: Setting) -> Result<Vec<String>, SettingError> {
        self.0.set(setting)
    }

    /// Returns the messages for the user that have come up since the last call. They name the
    /// tablebase files that were found to be damaged when a search came to need them, and tell
    /// whether the latest search played from the book or set loaded scores aside.
    pub fn take_messages(&mut self) -> Vec<String> {
        self.0.take_messages()
    }

    /// Whether the system has put the transposition table on huge pages, which is faster.
    pub fn has_huge_pages(&self) -> bool {
        self.0.has_huge_pages()
    }

    /// Forgets all that searches have learnt. A table that was just loaded stays.
    pub fn new_game(&mut self) {
        self.0.new_game();
    }

    /// What `position` is worth to the side to move as it stands, without a search. It sees no
    /// threat, and no mate. An ending that the built-in tables hold is worth 20000, 0 or -20000.
    ///
    /// ```
    /// use cavalcade::{Engine, Score};
    ///
    /// let a_rook_up = "4k3/pppp4/8/8/8/8/PPPP4/R3K3 w".parse()?;
    /// assert!(matches!(Engine::new()?.evaluate(&a_rook_up), Score::Centipawns(200..)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn evaluate(&self, position: &Position) -> Score {
        Score::Centipawns(self.0.evaluate(&position.inner()))
    }

    /// The moves that [`Setting::BookFile`] has for `position`, with their weights, heaviest first.
    ///
    /// ```
    /// use cavalcade::{Engine, Game, Limits, Setting};
    ///
    /// # let book = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/book.bin");
    /// let (mut engine, game) = (Engine::new()?, Game::default());
    /// engine.set(Setting::BookFile(book.into()))?;
    /// engine.set(Setting::OwnBook(true))?;
    /// let known = engine.book_moves(&game.position());
    /// let played = engine.search(&game, &Limits::new().depth(30))?.best_move;
    /// assert!(known.iter().any(|&(mv, _weight)| Some(mv) == played));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn book_moves(&self, position: &Position) -> Vec<(Move, u64)> {
        let moves = self.0.book_moves(&position.inner()).into_iter();
        moves.map(|(mv, weight)| (Move::wrap(mv), weight)).collect()
    }

    /// Writes the transposition table to [`Setting::HashFile`], and returns a message for the user.
    ///
    /// ```
    /// use cavalcade::{Engine, Game, Limits, Setting};
    ///
    /// let file = std::env::temp_dir().join(format!("analysis-{}.hash", std::process::id()));
    /// let (mut today, mut tomorrow) = (Engine::new()?, Engine::new()?);
    /// let (game, limits) = (Game::default(), Limits::new().depth(8));
    /// let first = today.search(&game, &limits)?;
    /// today.set(Setting::HashFile(file.clone()))?;
    /// today.save_hash()?;
    ///
    /// tomorrow.set(Setting::HashFile(file.clone()))?;
    /// tomorrow.load_hash()?;
    /// assert!(tomorrow.search(&game, &limits)?.analysis.nodes < first.analysis.nodes);
    /// # std::fs::remove_file(file)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the table is empty, the file holds something else, or it cannot be written.
    pub fn save_hash(&mut self) -> Result<String, HashFileError> {
        self.0.save_hash()
    }

    /// Fills the table from [`Setting::HashFile`], whatever size it was saved at, and returns a
    /// message for the user. A search without a clock then carries on from the depth that was saved.
    /// If the file was made with another network, only its moves and mates are kept.
    ///
    /// # Errors
    /// If the file is missing, damaged, or not a hash file.
    pub fn load_hash(&mut self) -> Result<String, HashFileError> {
        self.0.load_hash()
    }

    /// Searches the game's position until a limit is reached.
    ///
    /// # Errors
    /// If [`Limits::only_moves`] holds a move that is not legal there.
    pub fn search(&mut self, game: &Game, limits: &Limits) -> Result<Answer, IllegalMove> {
        Ok(self.start(game, limits)?.finish())
    }

    /// Starts that search, and returns at once.
    ///
    /// # Errors
    /// If [`Limits::only_moves`] holds a move that is not legal there.
    pub fn start(&mut self, game: &Game, limits: &Limits) -> Result<Search<'_>, IllegalMove> {
        let limits = limits.checked(&game.position())?;
        // The last search may have been leaked rather than dropped.
        self.0.cancel();
        self.0.start(&game.0, limits);
        Ok(Search {
            engine: &mut self.0,
            answer: None,
        })
    }

    /// Starts a search on the opponent's time. `game` ends with the move that the opponent is expected
    /// to play, which is usually [`Answer::ponder_move`], and `limits` are those of our reply.
    ///
    /// The search holds its answer back, and spends none of its time, until it is stopped or told of a
    /// [ponder hit](StopHandle::ponder_hit). If the opponent plays another move, drop it and start
    /// another. What it has learnt stays in the table.
    ///
    /// ```
    /// use cavalcade::{Engine, Game, Limits};
    ///
    /// let (mut engine, mut game, limits) = (Engine::new()?, Game::default(), Limits::new().depth(6));
    /// let answer = engine.search(&game, &limits)?;
    /// game.play(answer.best_move.unwrap())?;
    /// game.play(answer.ponder_move.unwrap())?;
    ///
    /// let search = engine.ponder(&game, &limits)?;
    /// // The opponent thinks, and then plays the expected move.
    /// search.stop_handle().ponder_hit();
    /// game.play(search.finish().best_move.unwrap())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If [`Limits::only_moves`] holds a move that is not legal there.
    pub fn ponder(&mut self, game: &Game, limits: &Limits) -> Result<Search<'_>, IllegalMove> {
        let mut limits = limits.clone();
        limits.0.ponder = true;
        self.start(game, &limits)
    }
}

/// A search under way. As an iterator, it waits for each deeper [`Analysis`] until the search ends.
/// With [`Limits::clock`], some of the first, quick depths are left out. Dropping it ends the search.
///
/// ```
/// use cavalcade::{Engine, Game, Limits};
///
/// let mut engine = Engine::new()?;
/// let mut search = engine.start(&Game::default(), &Limits::new())?;
/// let handle = search.stop_handle();
/// for analysis in &mut search {
///     if analysis.lines[0].depth >= 5 {
///         handle.stop();
///     }
/// }
/// assert!(search.finish().best_move.is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "dropping a search ends it"]
#[derive(Debug)]
#[debug("Search {{ .. }}")]
pub struct Search<'a> {
    engine: &'a mut inner::Engine,
    answer: Option<Answer>,
}

impl Search<'_> {
    /// A handle that can stop this search from any thread.
    pub fn stop_handle(&self) -> StopHandle {
        StopHandle(self.engine.running())
    }

    /// Waits until the search reaches a limit or is stopped.
    pub fn finish(mut self) -> Answer {
        loop {
            if let Some(answer) = self.answer.take() {
                return answer;
            }
            self.next();
        }
    }
}

impl Iterator for Search<'_> {
    type Item = Analysis;

    fn next(&mut self) -> Option<Analysis> {
        while self.answer.is_none() {
            match self.engine.reports().recv().ok()? {
                Report::Finished(answer) => self.answer = Some(Answer::wrap(&answer)),
                Report::Analysis(analysis)
                    if analysis
                        .lines
                        .first()
                        .is_some_and(|line| line.bound == Bound::Exact) =>
                {
                    return Some(Analysis::wrap(&analysis));
                }
                _ => {}
            }
        }
        None
    }
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        self.engine.cancel();
    }
}

/// Stops one [`Search`], or ends its pondering. Once it is over, this does nothing, to it or to later ones.
#[derive(Clone, Debug)]
#[debug("StopHandle {{ .. }}")]
pub struct StopHandle(Weak<RunningSearch>);

impl StopHandle {
    /// Asks the search to answer now.
    pub fn stop(&self) {
        self.0.upgrade().inspect(|search| search.stop());
    }

    /// Tells a [pondering](Engine::ponder) search that the expected move was played. Its clock starts now.
    pub fn ponder_hit(&self) {
        self.0.upgrade().inspect(|search| search.ponder_hit());
    }
}
