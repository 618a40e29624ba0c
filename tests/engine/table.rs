use cavalcade::chess::ShortMove;
use cavalcade::eval::Score;
use cavalcade::platform::Random;
use cavalcade::tt::{Access, Bound, Claim, Entry, Table, Writes};

use crate::support::game;

/// Every field follows from the key, so a mixture of two writes would show.
fn entry_for(key: u64, depth: i32) -> Entry {
    let bits = Random::scramble(key);
    let score = |shift: u32| Score(i32::from((bits >> shift) as i16));
    Entry {
        best: ShortMove(bits as u16 | 1),
        score: score(16),
        eval: score(32),
        depth,
        bound: Bound::Exact,
        was_pv: bits >> 63 == 1,
    }
}

#[test]
fn many_threads_in_one_bucket_never_read_a_mixed_entry() {
    let table = Table::new(1).unwrap();
    std::thread::scope(|scope| {
        for seed in 0..16 {
            let table = &table;
            scope.spawn(move || {
                let (mut random, mut hits) = (Random::new(seed), 0);
                for _ in 0..300_000 {
                    // Small keys all choose the first bucket.
                    let [written, read] = [(); 2].map(|()| 1 + random.below(12) as u64);
                    table.store(written, entry_for(written, 5));
                    if let Some(entry) = table.probe(read) {
                        assert_eq!(entry, entry_for(read, 5));
                        hits += 1;
                    }
                }
                assert!(hits > 1000);
            });
        }
    });
}

#[test]
fn shallow_and_old_entries_give_way() {
    let mut table = Table::new(3).unwrap();
    (1..=4).for_each(|key| table.store(key, entry_for(key, 10 + key as i32)));
    table.store(5, entry_for(5, 1));
    assert_eq!(
        [1, 2, 5].map(|key| table.probe(key).is_some()),
        [false, true, true]
    );
    (0..10).for_each(|_| table.begin_search());
    (6..=9).for_each(|key| table.store(key, entry_for(key, 1)));
    assert!((6..=9).all(|key| table.probe(key).is_some()));
    assert_eq!(table.permille_full(), 4);
    table.clear();
    assert_eq!(table.probe(9), None);
}

#[test]
fn a_large_table_is_cleared_throughout() {
    let (mut table, mut random) = (Table::new(97).unwrap(), Random::new(1));
    let keys: Vec<_> = (0..1000).map(|_| random.bits()).chain([u64::MAX]).collect();
    keys.iter()
        .for_each(|&key| table.store(key, entry_for(key, 1)));
    assert!(keys.iter().all(|&key| table.probe(key).is_some()));
    table.clear();
    assert!(keys.iter().all(|&key| table.probe(key).is_none()));
}

#[test]
fn deferred_writes_are_private_until_they_are_published() {
    let (table, mut writes) = (Table::new(1).unwrap(), Writes::default());
    let [mut first, mut second] = [(); 2].map(|()| Access::new(&table, true));
    let evaluation = Entry {
        bound: Bound::None,
        ..entry_for(7, 0)
    };
    first.store(7, entry_for(7, 2));
    second.insert(7, evaluation);
    second.store_payload(8, 99, 3);
    assert_eq!(
        [first.probe(7), second.probe(7), table.probe(7)],
        [Some(entry_for(7, 2)), Some(evaluation), None]
    );
    for access in [&mut first, &mut second] {
        access.hand_over(&mut writes);
        writes.publish(&table);
    }
    assert_eq!(
        (second.probe(7), first.probe_payload(8)),
        (Some(entry_for(7, 2)), Some(99))
    );
}

#[test]
fn a_claim_is_on_one_move_of_one_position_for_one_search() {
    let position =
        |clock: u32| *game(&format!("7k/P7/8/8/8/8/8/K7 w - - {clock} 60"), "").position();
    let (fresh, stale) = (position(0), position(60));
    let (table, moves) = (Table::new(1).unwrap(), fresh.legal_moves());
    let mut access = Access::new(&table, false);
    let failed = Claim::FailedLow {
        depth: 9,
        score: Score(-35),
    };
    for &mv in &moves {
        for claim in [Claim::Searching, Claim::Open, failed] {
            access.set_claim(&fresh, mv, claim);
            for &other in &moves {
                let expected = if other == mv { claim } else { Claim::Open };
                assert_eq!(access.claim_on(&fresh, other), expected);
                assert_eq!(access.claim_on(&stale, other), Claim::Open);
                assert_eq!(access.probe(fresh.after(other).key()), None);
            }
        }
        table.begin_search();
        assert_eq!(access.claim_on(&fresh, mv), Claim::Open);
    }
}
