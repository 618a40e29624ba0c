use cavalcade::chess::{Bitboard, Color, Piece, PieceKind, Position, Setup, Square};
use cavalcade::notation::{epd, fen};
use cavalcade::perft::{Method, Perft, PerftError, Progress, Shard};
use cavalcade::platform::{CodePath, Random};

use crate::support::*;

const METHODS: [Method; 3] = [Method::Bulk, Method::Make, Method::Reuse];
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
            perft.shard = Shard { number, count: 3 };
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
            setup.pieces[Square::new(random.below(8 * ranks))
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

#[test]
fn statistics_match_the_published_table() {
    let perft = Perft::new(Method::Make, 2, 0).unwrap();
    let gather = |depth| {
        perft
            .statistics(&position(KIWIPETE), depth, &Progress::default())
            .unwrap()
            .total
            .0
    };
    assert_eq!(gather(1), [48, 8, 0, 2, 0, 0, 0]);
    assert_eq!(
        gather(4),
        [4_085_603, 757_163, 1929, 128_013, 15_172, 25_523, 43]
    );
}

#[test]
fn counts_pass_64_bits_and_depth_is_limited() {
    let (perft, kings) = (
        Perft::new(Method::Bulk, 1, 16).unwrap(),
        position("k7/8/8/8/8/8/8/7K w - - 0 1"),
    );
    assert!(count(&perft, &kings, 26) > u64::MAX.into());
    assert!(matches!(
        perft.count(&kings, 65, &Progress::default()),
        Err(PerftError::TooDeep(65))
    ));
}
