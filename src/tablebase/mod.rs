//! Syzygy endgame tablebases, in Ronald de Man's format.
//!
//! Every read of a file is checked, so damage gives no answer rather than a crash. Once a file is
//! open, its probes take no lock and allocate nothing.

mod best_play;
mod built_in;
mod bytes;
mod checksum;
mod city;
mod compression;
mod countdown;
mod cross_check;
mod file;
mod folders;
mod index;
mod material;
mod probe;
mod root;
mod table;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use crossbeam::queue::SegQueue;

use crate::chess::Position;
pub use best_play::is_distance_to_mate;
pub use built_in::{BUILT_IN_MEN, built_in_mate, built_in_outcome};
use checksum::Verifier;
use file::TableFile;
use folders::Listed;
use material::Material;
pub use root::{Rank, RankedMoves};
use table::{Kind, SyzygyTable};
pub use values::{Dtz, Outcome, Wdl};

/// Why the tables have no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    #[error("the tables hold no position with a right to castle")]
    Castling,
    #[error("the position has more than the {0} men of the largest table")]
    TooManyMen(u32),
    #[error("the table {} is missing", .0.file_name(*.1))]
    Missing(Kind, Material),
    #[error("the table {} is left out, as it is or may be damaged", .0.file_name(*.1))]
    Damaged(Kind, Material),
}

/// The tables in some folders, or the built-in ones. Any thread may probe them.
#[derive(Default)]
pub struct Tablebases {
    /// By canonical material. Of several copies, the first that is sound is used.
    files: BTreeMap<(Kind, Material), Vec<Arc<TableFile>>>,
    listed: Vec<Listed>,
    most_men: u32,
    verifier: Verifier,
    messages: Arc<SegQueue<String>>,
}

impl Tablebases {
    pub fn most_pieces(&self) -> u32 {
        self.most_men
    }

    /// What has been found wrong with the files since the last call.
    pub fn take_messages(&self) -> Vec<String> {
        std::iter::from_fn(|| self.messages.pop()).collect()
    }

    fn covers(&self, position: &Position) -> Result<(), Unknown> {
        if position.occupied().len() > self.most_men {
            Err(Unknown::TooManyMen(self.most_men))
        } else if position.castling_rooks().any() {
            Err(Unknown::Castling)
        } else {
            Ok(())
        }
    }

    fn file(&self, kind: Kind, material: Material) -> Option<(&Arc<TableFile>, &SyzygyTable)> {
        let mut copies = self.files.get(&(kind, material.canonical()))?.iter();
        copies.find_map(|file| Some((file, file.table(&self.verifier)?)))
    }

    /// Applies `decode` to the position's own table. It gives None only if that is damaged.
    fn read<T>(
        &self,
        kind: Kind,
        position: &Position,
        decode: impl FnOnce(&SyzygyTable) -> Option<T>,
    ) -> Result<T, Unknown> {
        let material = Material::on_board(position).canonical();
        match self.file(kind, material) {
            Some((file, table)) => decode(table).ok_or_else(|| {
                file.suspect(&self.verifier, "part of it cannot be decoded");
                Unknown::Damaged(kind, material)
            }),
            None if self.files.contains_key(&(kind, material)) => {
                Err(Unknown::Damaged(kind, material))
            }
            None => Err(Unknown::Missing(kind, material)),
        }
    }
}
