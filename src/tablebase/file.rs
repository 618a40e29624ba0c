//! A table's file, which is opened when it is first needed, and how far it can be trusted.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crossbeam::atomic::AtomicCell;
use crossbeam::queue::SegQueue;

use super::bytes::{Contents, Fault};
use super::checksum::{Verification, Verifier};
use super::material::Material;
use super::table::{Kind, SyzygyTable};
use crate::platform::map_file;

/// Reading so much takes about as long as one probe of a cold disk, so such a file is verified
/// before its first use. Every table of up to four men is as small.
const VERIFIED_AT_ONCE: u64 = 512 << 10;
/// Each process would read a file whole to verify it, and push the pages in use out of the cache.
/// So beyond this many men or bytes, only a suspect file is verified.
const MEN_VERIFIED_IN_BACKGROUND: usize = 5;
const VERIFIED_IN_BACKGROUND: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    Unverified,
    /// Set aside until its checksum is known.
    Suspect,
    Sound,
    Damaged,
}

pub struct TableFile {
    path: PathBuf,
    /// If there is this, there is no path.
    built_in: Option<&'static [u8]>,
    kind: Kind,
    named: Material,
    table: OnceLock<Option<SyzygyTable>>,
    trust: AtomicCell<Trust>,
    messages: Arc<SegQueue<String>>,
}

impl TableFile {
    /// This does not touch the disk. What is later found wrong is told in `messages`.
    pub fn new(
        path: PathBuf,
        kind: Kind,
        named: Material,
        messages: Arc<SegQueue<String>>,
    ) -> Self {
        Self {
            path,
            built_in: None,
            kind,
            named,
            table: OnceLock::new(),
            trust: AtomicCell::new(Trust::Unverified),
            messages,
        }
    }

    /// A test has verified its checksum.
    pub fn built_in(bytes: &'static [u8], kind: Kind, named: Material) -> Self {
        Self {
            built_in: Some(bytes),
            trust: AtomicCell::new(Trust::Sound),
            ..Self::new(PathBuf::new(), kind, named, Arc::default())
        }
    }

    /// None if the file is left out or set aside.
    pub fn table(self: &Arc<Self>, verifier: &Verifier) -> Option<&SyzygyTable> {
        let table = self.table.get_or_init(|| self.open(verifier));
        table.as_ref().filter(|_| !self.is_left_out())
    }

    pub fn is_left_out(&self) -> bool {
        matches!(self.trust.load(), Trust::Suspect | Trust::Damaged)
    }

    pub fn is_verified(&self) -> bool {
        self.trust.load() == Trust::Sound
    }

    /// Sets an open file aside until its checksum is known, unless that has been verified already.
    pub fn suspect(self: &Arc<Self>, verifier: &Verifier, reason: &str) {
        if let Some(Some(table)) = self.table.get()
            && let Ok(_) = (self.trust).compare_exchange(Trust::Unverified, Trust::Suspect)
        {
            let path = self.path.display();
            self.messages.push(format!(
                "left out the Syzygy table {path} until its checksum is verified: {reason}"
            ));
            if !self.is_always_verified(table) {
                self.verify_later(table, verifier);
            }
        }
    }

    fn open(self: &Arc<Self>, verifier: &Verifier) -> Option<SyzygyTable> {
        let read = |contents| SyzygyTable::new(contents, self.kind, self.named);
        if let Some(bytes) = self.built_in {
            return read(Contents::Right(bytes)).ok();
        }
        let mapped = map_file(&self.path).map_err(Fault::from);
        let table = mapped.and_then(|(_, file)| read(Contents::Left(file)));
        let table = table.map_err(|fault| self.conclude(Err(fault))).ok()?;
        if table.length() <= VERIFIED_AT_ONCE {
            self.conclude(Verification::new(self.path.clone(), table.length()).finish());
        } else if self.is_always_verified(&table) {
            self.verify_later(&table, verifier);
        }
        (self.trust.load() != Trust::Damaged).then_some(table)
    }

    fn is_always_verified(&self, table: &SyzygyTable) -> bool {
        self.named.men() <= MEN_VERIFIED_IN_BACKGROUND && table.length() <= VERIFIED_IN_BACKGROUND
    }

    fn verify_later(self: &Arc<Self>, table: &SyzygyTable, verifier: &Verifier) {
        let file = Arc::downgrade(self);
        let conclude = move |verdict| _ = file.upgrade().map(|file| file.conclude(verdict));
        verifier.add(
            Verification::new(self.path.clone(), table.length()),
            conclude,
        );
    }

    fn conclude(&self, verdict: Result<(), Fault>) {
        let path = self.path.display();
        if let Err(fault) = verdict {
            self.messages
                .push(format!("left out the Syzygy table {path}: {fault}"));
            self.trust.store(Trust::Damaged);
        } else if self.trust.swap(Trust::Sound) == Trust::Suspect {
            self.messages.push(format!(
                "the Syzygy table {path} is sound, and is used again"
            ));
        }
    }
}
