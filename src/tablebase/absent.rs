//! Stands in for the binding in a build without the `syzygy` feature.

use std::path::PathBuf;

use super::Verdict;
use crate::chess::{Move, Position};

pub enum Library {}

impl Library {
    pub fn open(_: &[PathBuf]) -> Result<Self, String> {
        Err("this build lacks the syzygy feature".into())
    }

    pub fn most_pieces(&self) -> u32 {
        match *self {}
    }

    pub fn grade(&self, _: &Position) -> Option<i32> {
        match *self {}
    }

    pub(super) fn verdicts(&self, _: &Position) -> Option<Vec<(Move, Verdict)>> {
        match *self {}
    }
}
