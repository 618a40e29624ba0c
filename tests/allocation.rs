//! A program of its own, because it replaces the allocator.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cavalcade::chess::{Game, Position};
use cavalcade::eval::Network;
use cavalcade::platform::{CodePath, Random};
use cavalcade::search::{Limits, SearchConfig, SharedState, Worker};
use cavalcade::tt::Table;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn generating_and_making_moves_allocates_nothing() {
    let before = ALLOCATIONS.get();
    let end = Position::start().after_random_moves(300, &mut Random::new(1));
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(end.fullmove_number() > 20);
}

#[test]
fn the_public_rules_allocate_nothing_either() {
    let mut position = cavalcade::Position::start();
    // The first call picks the code path.
    position.legal_moves();
    let before = ALLOCATIONS.get();
    for ply in 0..20 {
        let moves = position.legal_moves();
        position
            .play(moves.get(ply % moves.len()).unwrap())
            .unwrap();
    }
    assert_eq!(
        (ALLOCATIONS.get(), position.fullmove_number()),
        (before, 11)
    );
}

#[test]
fn nothing_is_allocated_from_the_first_node_to_the_last() {
    for use_network in [true, false] {
        let (table, mut worker) = (
            Table::new(1).unwrap(),
            Worker::new(CodePath::chosen()).unwrap(),
        );
        let shared = SharedState::new(
            &Game::default(),
            Limits::to_depth(13),
            SearchConfig {
                network: use_network.then(Network::embedded),
                lines: 2,
                ..SearchConfig::default()
            },
        );
        let (before, mut at_first_move) = (ALLOCATIONS.get(), None);
        worker.search(&shared, &table, 0, &mut |_| {
            _ = at_first_move.get_or_insert(ALLOCATIONS.get())
        });
        assert_eq!(at_first_move, Some(ALLOCATIONS.get()));
        assert!(
            ALLOCATIONS.get() > before,
            "the lines to return were not counted"
        );
        assert!(shared.nodes() > 10_000);
    }
}
