//! The binding to Fathom, which keeps its tables in global state.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use fathom_syzygy_sys as sys;
use parking_lot::Mutex;

use super::Verdict;
use crate::chess::{Color, Move, PieceKind, Position};

unsafe extern "C" {
    /// The crate declares this immutable, which would let the compiler keep a stale value.
    static mut TB_LARGEST: u32;
}

static IS_OPEN: AtomicBool = AtomicBool::new(false);

/// Sole ownership of Fathom's state: while it exists, nothing else loads or unloads tables.
pub struct Library {
    most_pieces: u32,
    /// The root probe is not thread-safe.
    root_probe: Mutex<()>,
}

impl Library {
    pub fn open(folders: &[PathBuf]) -> Result<Self, String> {
        let list = std::env::join_paths(folders).map_err(|cause| cause.to_string())?;
        let list =
            CString::new(list.into_encoded_bytes()).map_err(|_| "a folder's name holds a NUL")?;
        if IS_OPEN.swap(true, SeqCst) {
            return Err("another engine in this process has tables open".into());
        }
        // SAFETY: `IS_OPEN` shows that no other `Library` exists to be probing, and `list` is a
        // C string, which Fathom copies.
        let most_pieces = unsafe {
            if sys::tb_init(list.as_ptr().cast()) {
                TB_LARGEST
            } else {
                0
            }
        };
        Ok(Self {
            most_pieces,
            root_probe: Mutex::new(()),
        })
    }

    pub fn most_pieces(&self) -> u32 {
        self.most_pieces
    }

    /// The arguments that describe `position`, if it is small enough to probe.
    fn describe(&self, position: &Position) -> Option<([u64; 8], u32, u8)> {
        use PieceKind::{Bishop, King, Knight, Pawn, Queen, Rook};
        let [white, black] = Color::BOTH.map(|color| position.by_color(color).0);
        let [k, q, r, b, n, p] =
            [King, Queen, Rook, Bishop, Knight, Pawn].map(|kind| position.by_kind(kind).0);
        let en_passant = position
            .en_passant()
            .map_or(0, |square| square.index() as u32);
        let turn = u8::from(position.side_to_move() == Color::White);
        (position.occupied().len() <= self.most_pieces).then_some((
            [white, black, k, q, r, b, n, p],
            en_passant,
            turn,
        ))
    }

    pub fn grade(&self, position: &Position) -> Option<i32> {
        let ([white, black, k, q, r, b, n, p], en_passant, turn) = self.describe(position)?;
        // SAFETY: tables are loaded and cover this many pieces, and this probe is thread-safe.
        let result =
            unsafe { sys::tb_probe_wdl(white, black, k, q, r, b, n, p, 0, 0, en_passant, turn) };
        (result != sys::TB_RESULT_FAILED).then(|| grade_of(result))
    }

    pub(super) fn verdicts(&self, position: &Position) -> Option<Vec<(Move, Verdict)>> {
        let ([white, black, k, q, r, b, n, p], en_passant, turn) = self.describe(position)?;
        let clock = position.halfmove_clock().min(100) as u32;
        let mut results = [sys::TB_RESULT_FAILED; 256];
        let _alone = self.root_probe.lock();
        // SAFETY: as in `grade`; the lock keeps other root probes out, and Fathom writes at most
        // 193 results.
        let summary = unsafe {
            sys::tb_probe_root(
                white,
                black,
                k,
                q,
                r,
                b,
                n,
                p,
                clock,
                0,
                en_passant,
                turn,
                results.as_mut_ptr(),
            )
        };
        if summary == sys::TB_RESULT_FAILED {
            return None;
        }
        let verdict_on = |mv: Move| {
            let mut written = results
                .iter()
                .take_while(|&&result| result != sys::TB_RESULT_FAILED);
            let result = *written.find(|&&result| is_about(result, mv))?;
            let plies_to_zeroing = (result >> sys::TB_RESULT_DTZ_SHIFT) as i32;
            Some((
                mv,
                Verdict {
                    grade: grade_of(result),
                    plies_to_zeroing,
                },
            ))
        };
        position.legal_moves().into_iter().map(verdict_on).collect()
    }
}

fn grade_of(result: u32) -> i32 {
    (result & sys::TB_RESULT_WDL_MASK) as i32 - sys::TB_DRAW as i32
}

/// This goes by the shifts alone: the crate has two of the masks swapped.
fn is_about(result: u32, mv: Move) -> bool {
    let field = |shift: u32, mask: u32| (result >> shift & mask) as usize;
    let promotion = mv
        .promotion()
        .map_or(0, |piece| PieceKind::King.index() - piece.kind().index());
    field(sys::TB_RESULT_FROM_SHIFT, 63) == mv.from().index()
        && field(sys::TB_RESULT_TO_SHIFT, 63) == mv.to().index()
        && field(sys::TB_RESULT_PROMOTES_SHIFT, 7) == promotion
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: this is the only `Library`, so nothing is probing. An empty path unloads.
        unsafe { sys::tb_init(c"".as_ptr().cast()) };
        IS_OPEN.store(false, SeqCst);
    }
}
