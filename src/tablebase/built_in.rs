//! The tables that are part of the program, and the search's quick way to their results.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use once_cell::sync::Lazy;

use super::countdown::Countdown;
use super::file::TableFile;
use super::material::Material;
use super::table::Kind;
use super::{Outcome, Tablebases, Wdl};
use crate::chess::Position;

/// Every ending of up to so many men is built in.
pub const BUILT_IN_MEN: u32 = 4;

macro_rules! files {
    ($($name:ident)*) => {
        &[$(files!($name, Wdl, ".rtbw"), files!($name, Dtz, ".rtbz")),*]
    };
    ($name:ident, $kind:ident, $extension:literal) => {(
        stringify!($name),
        Kind::$kind,
        include_bytes!(concat!("../../syzygy/", stringify!($name), $extension)),
    )};
}

static FILES: &[(&str, Kind, &[u8])] = files! {
    KBBvK KBNvK KBPvK KBvK KBvKB KBvKN KBvKP KNNvK KNPvK KNvK KNvKN KNvKP
    KPPvK KPvK KPvKP KQBvK KQNvK KQPvK KQQvK KQRvK KQvK KQvKB KQvKN KQvKP
    KQvKQ KQvKR KRBvK KRNvK KRPvK KRRvK KRvK KRvKB KRvKN KRvKP KRvKR
};

static TABLES: Lazy<Arc<Tablebases>> = Lazy::new(|| {
    let copies = FILES.iter().filter_map(|&(name, kind, bytes)| {
        let named = Material::from_name(name)?;
        let file = TableFile::built_in(bytes, kind, named);
        Some(((kind, named.canonical()), vec![Arc::new(file)]))
    });
    Arc::new(Tablebases {
        files: copies.collect(),
        most_men: BUILT_IN_MEN,
        ..Tablebases::default()
    })
});

/// A search meets the same positions again and again, and decoding one costs several nodes. A word
/// is a key, with one more than the result in its lowest bits.
static RECENT: [AtomicU64; 1 << 15] = [const { AtomicU64::new(0) }; _];
const RESULT_BITS: u64 = 7;

impl Tablebases {
    pub fn built_in() -> Arc<Self> {
        TABLES.clone()
    }

    /// Puts the built-in tables behind these, as if they were in one more folder.
    pub fn with_built_in(mut self) -> Self {
        for (&key, copies) in &TABLES.files {
            self.files.entry(key).or_default().extend_from_slice(copies);
        }
        self.most_men = self.most_men.max(BUILT_IN_MEN);
        self
    }
}

/// The result by the built-in tables, given the position's own fifty-move count.
#[inline(never)]
pub fn built_in_outcome(position: &Position, has_fifty_move_rule: bool) -> Option<Outcome> {
    let (wdl, count) = (cached_wdl(position)?, position.halfmove_clock() as u32);
    let outcome = Outcome::of(wdl, has_fifty_move_rule);
    let is_in_time = count == 0
        || outcome == Outcome::Draw
        || !has_fifty_move_rule
        || Countdown::new(&TABLES, None).is_in_time(position, wdl, 100u32.saturating_sub(count))?;
    Some(if is_in_time { outcome } else { Outcome::Draw })
}

/// The result and the exact plies to mate, in an ending whose distances are to the mate.
pub fn built_in_mate(position: &Position) -> Option<(Outcome, u32)> {
    let wdl = cached_wdl(position)?;
    let plies = TABLES.dtz(position, wdl).ok()?.plies;
    // A distance may be one ply short, but the winner moves last.
    let is_short = (plies % 2 == 1) != (wdl == Wdl::Win);
    Some((Outcome::of(wdl, true), plies + u32::from(is_short)))
}

fn cached_wdl(position: &Position) -> Option<Wdl> {
    let slot = &RECENT[position.key() as usize % RECENT.len()];
    let tag = position.key() & !RESULT_BITS;
    if let found @ 1..=RESULT_BITS = slot.load(Relaxed) ^ tag {
        return Wdl::ALL.get(found as usize - 1).copied();
    }
    let wdl = TABLES.wdl(position).ok()?;
    slot.store(tag | (wdl as u64 + 1), Relaxed);
    Some(wdl)
}
