use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use cavalcade::chess::{Bitboard, Color, Move, Piece, PieceKind, Position, Setup, Square};
use cavalcade::notation::{epd, fen};
use cavalcade::perft::{Method, Perft, PerftError, Progress, Shard, Statistics, standard_fen};
use cavalcade::platform::{CodePath, Random};

use crate::support::*;

const METHODS: [Method; 4] = [Method::Bulk, Method::Make, Method::Reuse, Method::Commute];
const SUITES: [&str; 3] = [
    include_str!("../../perft-suites/standard.epd"),
    include_str!("../../perft-suites/special-moves.epd"),
    include_str!("../../perft-suites/chess960.epd"),
];

fn count(perft: &Perft, position: &Position, depth: u32) -> u128 {
    perft
        .count(position, depth, &Progress::default())
        .unwrap()
        .total
}

fn statistics(perft: &Perft, position: &Position, depth: u32) -> Statistics {
    let counts = perft.statistics(position, depth, &Progress::default());
    counts.unwrap().total
}

fn standard(name: &str) -> Position {
    position(standard_fen(name).unwrap())
}

#[test]
fn every_method_and_path_passes_the_suites() {
    for (method, path) in METHODS.into_iter().flat_map(|method| {
        CodePath::available()
            .into_iter()
            .map(move |path| (method, path))
    }) {
        let mut perft = Perft::new(method, 1, 0).unwrap();
        perft.path = path;
        for record in SUITES
            .iter()
            .flat_map(|suite| suite.lines())
            .filter(|line| !epd::is_comment(line))
            .map(|line| epd::parse(line).unwrap())
        {
            for &(depth, expected) in record
                .perft_counts
                .iter()
                .filter(|&&(_, count)| count < 100_000)
            {
                assert_eq!(
                    count(&perft, &record.position, depth),
                    expected,
                    "{method} {}",
                    fen::write(&record.position)
                );
            }
        }
    }
}

#[test]
fn hashed_threaded_and_sharded_counts_agree() {
    let plain = Perft::new(Method::Bulk, 1, 0).unwrap();
    let mut others = METHODS.map(|method| Perft::new(method, 3, 1).unwrap());
    for (index, position) in random_positions(0..10).step_by(37).enumerate() {
        let depth = index as u32 % 5;
        let shards = others.iter_mut().zip(1..).map(|(perft, number)| {
            perft.shard = Shard { number, count: 4 };
            count(perft, &position, depth)
        });
        assert_eq!(
            shards.sum::<u128>(),
            count(&plain, &position, depth),
            "{}",
            fen::write(&position)
        );
    }
}

/// Pieces scattered at random give far more pins, checks and odd castling than games do.
fn scattered(random: &mut Random) -> Option<Position> {
    let mut setup = Setup::empty();
    for _ in 0..random.below(28) {
        let piece = Piece::new(
            Color::BOTH[random.below(2)],
            PieceKind::ALL[random.below(7).saturating_sub(2)],
        );
        setup.pieces[8 + random.below(48)] = Some(piece);
    }
    for color in Color::BOTH {
        for (kind, ranks) in [
            (PieceKind::Rook, 1),
            (PieceKind::Rook, 1),
            (PieceKind::King, 1 + 7 * random.below(2)),
        ] {
            setup.pieces[Square::from_index(random.below(8 * ranks))
                .relative_to(color)
                .index()] = Some(Piece::new(color, kind));
        }
    }
    (setup.side_to_move, setup.castling_rooks) = (Color::BOTH[random.below(2)], Bitboard::FULL);
    setup.en_passant = Some(Square::at(random.below(8), 5).relative_to(setup.side_to_move));
    setup.into_position().ok()
}

/// `make` shares no counting code with the lanes, and the baseline path has none.
#[test]
fn every_path_counts_random_positions_as_the_scalar_code_does() {
    let (mut random, make) = (Random::new(7), Perft::new(Method::Make, 1, 0).unwrap());
    let scattered = std::iter::repeat_with(|| scattered(&mut random)).flatten();
    let positions = random_positions(10..30)
        .step_by(2)
        .chain(scattered.take(6000));
    for (index, position) in positions.enumerate() {
        let depth = if index % 16 == 0 { 3 } else { 2 };
        let expected = count(&make, &position, depth);
        for (path, method) in CodePath::available()
            .into_iter()
            .flat_map(|path| [(path, Method::Bulk), (path, Method::Reuse)])
        {
            let mut perft = Perft::new(method, 1, 0).unwrap();
            perft.path = path;
            let found = perft.count_whole(&position, depth, &Progress::default());
            assert_eq!(
                found,
                expected,
                "{method} {}: {}",
                path.name(),
                fen::write(&position)
            );
        }
    }
}

fn divide(perft: &Perft, position: &Position, depth: u32) -> (u128, Vec<(Move, u128)>) {
    let counts = perft.count(position, depth, &Progress::default()).unwrap();
    (counts.total, counts.by_move)
}

/// Three plies commute at depth 5, four at depth 6, and from depth 9 more do further down.
#[test]
fn commuting_keeps_each_first_moves_count() {
    let bulk = Perft::new(Method::Bulk, 1, 0).unwrap();
    let hashed = Perft::new(Method::Bulk, 1, 4).unwrap();
    let mut commuting = [1, 2].map(|threads| Perft::new(Method::Commute, threads, 0).unwrap());
    let mut random = Random::new(13);
    let scattered = std::iter::repeat_with(|| scattered(&mut random)).flatten();
    let small = scattered.filter(|position| count(&bulk, position, 3) < 2500);
    let chosen = [
        // En passant, castling in Chess960, promotions, and a family of over 64 lines.
        ("7k/2p1p3/8/3P4/3p4/8/2P1P3/K7 w", 7),
        ("1r2k1r1/6P1/8/8/8/8/1p6/1R2K1R1 w GBgb -", 5),
        ("7k/7p/8/2Q5/5Q2/1Q6/8/K5n1 w", 5),
        ("k7/1p6/8/8/8/8/6P1/7K w", 10),
    ];
    let chosen = chosen.map(|(fen, depth)| (position(fen), depth));
    let cases = small.zip([5, 5, 5, 6].into_iter().cycle()).take(60);
    let paths = CodePath::available().into_iter().cycle();
    for (index, ((position, depth), path)) in cases.chain(chosen).zip(paths).enumerate() {
        let perft = &mut commuting[index / 4 % 2];
        perft.path = path;
        let (found, fen) = (divide(perft, &position, depth), fen::write(&position));
        assert_eq!(found, divide(&hashed, &position, depth), "{fen}");
    }
}

#[test]
fn commuting_goes_with_shards_and_can_be_stopped() {
    let mut perft = Perft::new(Method::Commute, 1, 0).unwrap();
    let (root, progress) = (standard("position3"), Progress::default());
    assert_eq!(perft.count_whole(&root, 6, &progress), 11_030_083);
    std::thread::scope(|scope| {
        let endless = scope.spawn(|| perft.count(&root, 64, &progress).err());
        while progress.total.load(Relaxed) == 0 {
            std::thread::yield_now();
        }
        progress.stop();
        assert!(matches!(endless.join().unwrap(), Some(PerftError::Stopped)));
    });
    perft.shard = "2/3".parse().unwrap();
    assert_eq!(count(&perft, &Position::start(), 5), 1_706_034);
}

/// The rows are the Chess Programming Wiki's.
#[test]
fn statistics_match_the_published_tables() {
    let rows = [
        ("startpos", 0, "1 0 0 0 0 0 0 0 0"),
        ("startpos", 5, "4865609 82719 258 0 0 27351 6 0 347"),
        ("kiwipete", 1, "48 8 0 2 0 0 0 0 0"),
        (
            "kiwipete",
            4,
            "4085603 757163 1929 128013 15172 25523 42 6 43",
        ),
        ("position3", 5, "674624 52051 1165 0 0 52950 1292 3 0"),
    ];
    for (method, threads, hash) in [
        (Method::Bulk, 1, 0),
        (Method::Reuse, 2, 1),
        (Method::Make, 2, 4),
    ] {
        let perft = Perft::new(method, threads, hash).unwrap();
        for (name, depth, row) in rows {
            // One table serves both kinds of count.
            let nodes = count(&perft, &standard(name), depth);
            let found = statistics(&perft, &standard(name), depth);
            assert_eq!(found.nodes, nodes);
            let found = found.columns().map(|(_, count)| count.to_string());
            assert_eq!(found.join(" "), row, "{method} {name}");
        }
    }
}

#[test]
fn a_mate_is_no_discovered_or_double_check() {
    for method in [Method::Bulk, Method::Make] {
        let perft = Perft::new(method, 1, 0).unwrap();
        let checks = |fen| {
            let found = statistics(&perft, &position(fen), 1);
            [
                found.checks,
                found.discovered_checks,
                found.double_checks,
                found.mates,
            ]
        };
        // The knight has four moves. Each uncovers the rook.
        assert_eq!(checks("R1N4k/8/8/8/8/8/8/K7 w"), [4, 4, 0, 0]);
        assert_eq!(checks("R1N4k/6pp/8/8/8/8/8/K7 w"), [4, 0, 0, 4]);
        // Ne7 checks too, and the other three moves only uncover.
        assert_eq!(checks("R1N3k1/8/8/8/8/8/8/K7 w"), [4, 3, 1, 0]);
        assert_eq!(checks("R1N3k1/5ppp/8/8/8/8/8/K7 w"), [4, 0, 0, 4]);
    }
}

#[test]
fn statistics_in_bulk_agree_with_playing_every_move() {
    let [mut bulk, make] = [Method::Bulk, Method::Make].map(|way| Perft::new(way, 1, 0).unwrap());
    let (mut random, mut all) = (Random::new(11), [0; 9]);
    let scattered = std::iter::repeat_with(|| scattered(&mut random)).flatten();
    let positions = random_positions(30..50).chain(scattered.take(2500));
    for (position, path) in positions.zip(CodePath::available().into_iter().cycle()) {
        bulk.path = path;
        let expected = statistics(&make, &position, 2);
        let fen = fen::write(&position);
        assert_eq!(statistics(&bulk, &position, 2), expected, "{fen}");
        all = std::array::from_fn(|index| all[index] + expected.columns()[index].1);
    }
    assert!(all.iter().all(|&count| count > 100), "{all:?}");
}

#[test]
fn shards_add_up_wherever_the_frontier_lies() {
    let mut perft = Perft::new(Method::Bulk, 2, 4).unwrap();
    let kings = position("k7/8/8/8/8/8/8/7K w");
    for (position, depth, shards) in [(standard("position3"), 6, 5), (kings, 12, 300)] {
        perft.shard = Shard::WHOLE;
        let whole = statistics(&perft, &position, depth);
        let (mut nodes, mut checks) = (0, 0);
        for number in 1..=shards {
            perft.shard = Shard {
                number,
                count: shards,
            };
            let part = statistics(&perft, &position, depth);
            (nodes, checks) = (nodes + part.nodes, checks + part.checks);
        }
        assert_eq!((nodes, checks), (whole.nodes, whole.checks));
    }
}

/// Results of different versions are merged if they name the same cut, so a cut may never change.
#[test]
fn the_cut_stays_as_it_is() {
    let mut perft = Perft::new(Method::Reuse, 1, 4).unwrap();
    for (name, depth, shard, nodes) in [
        ("startpos", 3, "1/2", 5020),
        ("startpos", 5, "2/3", 1_706_034),
        ("startpos", 7, "9/64", 46_865_337),
        ("position3", 9, "9/1000", 37_288_975),
    ] {
        perft.shard = shard.parse().unwrap();
        assert_eq!(count(&perft, &standard(name), depth), nodes);
    }
}

fn unique(
    position: &Position,
    depth: u32,
    threads: usize,
    hash: usize,
) -> Result<u128, PerftError> {
    let perft = Perft::new(Method::Bulk, threads, 0)?;
    perft.unique(position, depth, hash, &Progress::default())
}

/// OEIS A083276.
#[test]
fn distinct_positions_are_counted_whole_or_in_parts() {
    let start = Position::start();
    let found = [0, 1, 2, 3, 4, 5].map(|depth| unique(&start, depth, 1, 64).unwrap());
    assert_eq!(found, [1, 20, 400, 5362, 72_078, 822_518]);
    assert_eq!(unique(&start, 4, 2, 1).unwrap(), 72_078);
    assert_eq!(unique(&start, 5, 2, 8).unwrap(), 822_518);
    assert!(matches!(
        unique(&start, 7, 1, 1),
        Err(PerftError::TooMany(1))
    ));
    assert_eq!(
        unique(&position("k7/8/8/8/8/8/8/7K w"), 64, 1, 2).unwrap(),
        3612
    );
}

/// A FEN has an en-passant square only if the capture is legal, which in position 3 it often is not.
#[test]
fn distinct_positions_are_those_with_distinct_fens() {
    let chess960 = position("1r2k1r1/6P1/8/8/8/8/1p6/1R2K1R1 w GBgb -");
    let mated = position("R5k1/5ppp/8/8/8/8/8/K7 b");
    for (root, depth) in [(standard("position3"), 4), (chess960, 3), (mated, 2)] {
        let mut positions = BTreeMap::from([(String::new(), root)]);
        for _ in 0..depth {
            let children = positions.into_values().flat_map(|parent| {
                (parent.legal_moves().into_iter()).map(move |mv| parent.after(mv))
            });
            let fields = |child| fen::write(&child).split(' ').take(4).collect();
            positions = children.map(|child| (fields(child), child)).collect();
        }
        assert_eq!(unique(&root, depth, 1, 1).unwrap(), positions.len() as u128);
    }
}

#[test]
fn counts_pass_64_bits_and_depth_is_limited() {
    let kings = position("k7/8/8/8/8/8/8/7K w");
    for method in [Method::Bulk, Method::Make] {
        let perft = Perft::new(method, 1, 16).unwrap();
        // From a sum over the two kings' squares, ply by ply.
        let expected = 216_704_261_412_396_932_345_014_524_142_128;
        assert_eq!(count(&perft, &kings, 40), expected);
        let error = |depth| perft.count(&kings, depth, &Progress::default()).err();
        assert!(matches!(error(64), Some(PerftError::Overflow)));
        assert!(matches!(error(65), Some(PerftError::TooDeep(65))));
    }
}
