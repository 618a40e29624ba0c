use std::collections::BTreeSet;

use cavalcade::chess::{
    Bitboard, Color, Ending, MAX_MOVES, MoveList, Position, ShortMove, Square, sliders,
};
use cavalcade::notation::{coordinate, fen, san};
use cavalcade::platform::{Baseline, CodePath, Cpu, Random, dispatch};
use proptest::prelude::*;

use crate::support::*;

fn cozy_board(position: &Position) -> cozy_chess::Board {
    fen::write(position).parse().unwrap()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn legal_moves_agree_with_cozy_chess(seed: u64) {
        let game = random_game(seed);
        let (mut position, mut cozy) = (*game.start(), cozy_board(game.start()));
        for &mv in game.moves() {
            let mut theirs = Vec::new();
            cozy.generate_moves(|moves| {
                theirs.extend(moves.into_iter().map(|mv| mv.to_string()));
                false
            });
            let mut ours: Vec<_> = position.legal_moves().iter().map(|&mv| coordinate::write(mv, true)).collect();
            ours.sort();
            theirs.sort();
            prop_assert_eq!(ours, theirs, "in {}", fen::write(&position));
            cozy.play(coordinate::write(mv, true).parse().unwrap());
            position = position.after(mv);
        }
    }

    #[test]
    fn incremental_keys_and_state_equal_fresh_ones(seed: u64) {
        for position in random_positions(seed / 2..seed / 2 + 1) {
            prop_assert_eq!(fen::parse(&fen::write(&position)).unwrap(), position);
            if !position.in_check() {
                let mut passed = position;
                passed.pass();
                prop_assert_eq!(fen::parse(&fen::write(&passed)).unwrap(), passed);
            }
        }
    }
}

#[test]
fn all_short_moves_are_judged_as_the_generator_would() {
    let is_unusual = |position: &Position| {
        position.in_check()
            || position
                .legal_moves()
                .iter()
                .any(|mv| mv.is_castle() || mv.is_en_passant() || mv.promotion().is_some())
    };
    let (unusual, usual): (Vec<_>, Vec<_>) = random_positions(0..40).partition(is_unusual);
    for position in unusual.iter().chain(usual.iter().step_by(10)) {
        let accepted: Vec<_> = (0..=u16::MAX)
            .filter_map(|bits| position.legal_move(Baseline, ShortMove(bits)))
            .collect();
        let mut generated = position.legal_moves();
        generated.sort_by_key(|mv| mv.short().0);
        assert_eq!(
            accepted,
            generated.as_slice(),
            "in {}",
            fen::write(position)
        );
    }
}

#[test]
fn noisy_and_quiet_moves_make_up_all_moves() {
    for position in random_positions(0..50) {
        let (mut noisy, mut quiet) = (MoveList::new(), MoveList::new());
        position.append_moves::<true, false>(Baseline, &mut noisy);
        position.append_moves::<false, true>(Baseline, &mut quiet);
        let (expected_quiet, expected_noisy): (MoveList, MoveList) = position
            .legal_moves()
            .into_iter()
            .partition(|mv| mv.is_quiet());
        assert_eq!((noisy, quiet), (expected_noisy, expected_quiet));
    }
}

#[test]
fn slider_tables_agree_with_cozy_chess_on_every_path() {
    let mut random = Random::new(3);
    for path in CodePath::available() {
        for round in 0..64 * 300 {
            let (from, occupied) = (Square::from_index(round), random.bits() & random.bits());
            let (cozy_from, blockers) = (
                cozy_chess::Square::index(from.index()),
                cozy_chess::BitBoard(occupied),
            );
            let ours = dispatch!(path, |cpu| [
                sliders::rook(cpu, from, Bitboard(occupied)).0,
                sliders::bishop(cpu, from, Bitboard(occupied)).0,
                sliders::rook(cpu.with_compact_tables(), from, Bitboard(occupied)).0,
                sliders::bishop(cpu.with_compact_tables(), from, Bitboard(occupied)).0
            ]);
            let rook = cozy_chess::get_rook_moves(cozy_from, blockers).0;
            let bishop = cozy_chess::get_bishop_moves(cozy_from, blockers).0;
            assert_eq!(ours, [rook, bishop, rook, bishop]);
        }
    }
}

#[test]
fn games_end_by_each_rule() {
    let cases = [
        (
            "",
            "f3 e5 g4 Qh4",
            Some(Ending::Checkmate {
                winner: Color::Black,
            }),
        ),
        (
            "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",
            "",
            Some(Ending::Stalemate),
        ),
        ("", "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1", None),
        (
            "",
            "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8",
            Some(Ending::Repetition),
        ),
        // A double push that cannot be taken en passant leaves an ordinary position.
        (
            "4k3/8/8/8/4p3/8/3P4/K3R3 w - - 0 1",
            "d4 Ke7 Kb1 Ke8 Ka1 Ke7 Kb1 Ke8 Ka1",
            Some(Ending::Repetition),
        ),
        (
            "4k3/8/8/8/4p3/8/3P4/K6R w - - 0 1",
            "d4 Ke7 Kb1 Ke8 Ka1 Ke7 Kb1 Ke8 Ka1",
            None,
        ),
        (
            "6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80",
            "Ra7",
            Some(Ending::FiftyMoves),
        ),
        (
            "6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80",
            "Ra8",
            Some(Ending::Checkmate {
                winner: Color::White,
            }),
        ),
        (
            "7k/8/8/8/8/8/8/KN6 w - - 0 1",
            "",
            Some(Ending::InsufficientMaterial),
        ),
        (
            "6bk/8/8/8/8/8/8/KB6 w - - 0 1",
            "",
            Some(Ending::InsufficientMaterial),
        ),
        ("5b1k/8/8/8/8/8/8/KB6 w - - 0 1", "", None),
        ("6nk/8/8/8/8/8/8/KN6 w - - 0 1", "", None),
    ];
    for (start, moves, ending) in cases {
        assert_eq!(game(start, moves).ending(), ending, "{start} {moves}");
    }
}

#[test]
fn exchanges_have_their_exact_values() {
    let cases = [
        ("4k3/8/8/4p3/8/8/8/K3R3 w - - 0 1", "Rxe5", 100),
        ("4k3/8/3p4/4p3/8/8/8/K3R3 w - - 0 1", "Rxe5", -400),
        ("4k3/8/3p4/4p3/8/8/4R3/K3R3 w - - 0 1", "Rxe5", -300),
        ("k3r3/8/8/4p3/8/8/4R3/K3R3 w - - 0 1", "Rxe5", 100),
        ("8/8/4k3/4p3/8/8/4R3/K3R3 w - - 0 1", "Rxe5", 100),
        ("k7/8/8/3pP3/8/8/8/K7 w - d6 0 1", "exd6", 100),
        ("k6r/4P3/8/8/8/8/8/K7 w - - 0 1", "e8=Q", -100),
    ];
    for (start, text, value) in cases {
        let position = position(start);
        let mv = san::parse(&position, text).unwrap();
        assert!(
            position.see(Baseline, mv, value) && !position.see(Baseline, mv, value + 1),
            "{start} {text}"
        );
    }
}

#[test]
fn an_unreachable_crowd_of_queens_is_playable() {
    let moves = position("QQQQQQBk/Q5RB/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1").legal_moves();
    assert!((219..=MAX_MOVES).contains(&moves.len()), "{}", moves.len());
}

#[test]
fn random_starts_cover_chess960() {
    let mut random = Random::new(1);
    let ranks: BTreeSet<_> = (0..20_000)
        .map(|_| fen::write(&Position::random_start(&mut random))[..8].to_owned())
        .collect();
    assert_eq!(ranks.len(), 960);
}
