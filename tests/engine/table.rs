use cavalcade::chess::ShortMove;
use cavalcade::eval::Score;
use cavalcade::platform::Random;
use cavalcade::tt::{Bound, Entry, Table};

/// Every field follows from the key, so a mixture of two writes would show.
fn entry_for(key: u64, depth: i32) -> Entry {
    let bits = Random::scramble(key);
    Entry {
        best: ShortMove(bits as u16 | 1),
        score: Score(i32::from((bits >> 16) as i16)),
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
                    table.write(written, table.pack(entry_for(written, 5)));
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
    (1..=4).for_each(|key| table.write(key, table.pack(entry_for(key, 10 + key as i32))));
    table.write(5, table.pack(entry_for(5, 1)));
    assert_eq!(
        [1, 2, 5].map(|key| table.probe(key).is_some()),
        [false, true, true]
    );
    (0..10).for_each(|_| table.begin_search());
    (6..=9).for_each(|key| table.write(key, table.pack(entry_for(key, 1))));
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
        .for_each(|&key| table.write(key, table.pack(entry_for(key, 1))));
    assert!(keys.iter().all(|&key| table.probe(key).is_some()));
    table.clear();
    assert!(keys.iter().all(|&key| table.probe(key).is_none()));
}

/// A few writes are undone one by one, and many by clearing everything.
#[test]
fn clearing_leaves_nothing_however_much_was_written() {
    let (mut table, mut random) = (Table::new(2).unwrap(), Random::new(2));
    assert!(!table.is_nearly_empty());
    table.clear();
    for writes in [1, 16_383, 16_384, 16_385, 40_000, 10] {
        let keys = (0..writes).map(|_| random.bits());
        keys.for_each(|key| table.write(key, table.pack(entry_for(key, 1))));
        assert_eq!(table.is_nearly_empty(), writes < 16_384);
        assert!(table.entries().count() > 0);
        table.clear();
        assert_eq!(table.entries().count(), 0, "{writes}");
    }
}
