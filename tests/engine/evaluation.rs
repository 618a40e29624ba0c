use bytemuck::Zeroable;
use cavalcade::eval::network::FILE;
use cavalcade::eval::network::format::{FormatError, HIDDEN_LIMIT, NetworkFile};
use cavalcade::eval::{Evaluator, MAX_PLY, Score, WdlModel};
use cavalcade::notation::fen;
use cavalcade::platform::{Baseline, CodePath, Random, dispatch};

use crate::support::*;

/// Wanders up and down a line as a search would, with null moves, and evaluates only now and then.
#[test]
fn incremental_scores_equal_fresh_ones_on_every_path() {
    let (mut castles, mut promotions) = (0, 0);
    for (seed, root) in random_positions(0..12).step_by(23).enumerate() {
        for (path, use_network) in CodePath::available()
            .into_iter()
            .flat_map(|path| [(path, true), (path, false)])
        {
            let (mut random, mut evaluator, mut line) = (
                Random::new(seed as u64),
                Box::new(Evaluator::zeroed()),
                vec![root],
            );
            dispatch!(path, |cpu| evaluator.reset(cpu, &root, use_network));
            for _ in 0..150 {
                let height = line.len() - 1;
                let moves = line[height].legal_moves();
                let rare = moves
                    .iter()
                    .find(|mv| mv.is_castle() || mv.promotion().is_some())
                    .filter(|_| random.below(2) == 0);
                match (random.below(8), rare.or(random.choose(&moves))) {
                    (0, _) if !line[height].in_check() => line[height].pass(),
                    (3.., Some(&mv)) if height < MAX_PLY - 1 => {
                        // Only a prepared parent's sums are built upon.
                        if random.below(4) > 0 {
                            dispatch!(path, |cpu| evaluator.prepare(cpu, &line[height]));
                            castles += usize::from(mv.is_castle());
                            promotions += usize::from(mv.promotion().is_some());
                        }
                        evaluator.push(mv);
                        line.push(line[height].after(mv));
                    }
                    _ if height > 0 => {
                        evaluator.pop();
                        line.pop();
                    }
                    _ => {}
                }
                if let Some(position) = line.last().filter(|_| random.below(3) == 0) {
                    let incremental = dispatch!(path, |cpu| evaluator.evaluate(cpu, position));
                    assert_eq!(
                        incremental,
                        Evaluator::once(Baseline, position, use_network),
                        "{}",
                        fen::write(position)
                    );
                }
            }
        }
    }
    assert!(
        castles > 20 && promotions > 20,
        "{castles} castles, {promotions} promotions"
    );
}

#[test]
fn both_colours_are_judged_alike() {
    let swap_case = |letter: char| {
        if letter.is_uppercase() {
            letter.to_ascii_lowercase()
        } else {
            letter.to_ascii_uppercase()
        }
    };
    for original in random_positions(0..6).step_by(3) {
        let text = fen::write(&original);
        let board: String = text
            .split(' ')
            .next()
            .unwrap()
            .rsplit('/')
            .collect::<Vec<_>>()
            .join("/")
            .chars()
            .map(swap_case)
            .collect();
        let flipped = position(&format!(
            "{board} {}",
            ["b", "w"][original.side_to_move().index()]
        ));
        for use_network in [false, true] {
            assert_eq!(
                Evaluator::once(Baseline, &original, use_network),
                Evaluator::once(Baseline, &flipped, use_network),
                "{text}"
            );
        }
    }
}

/// Tests run with overflow checks.
#[test]
fn a_full_board_overflows_nothing() {
    let full = position(
        "kbQQQQQQ/bbQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQK w - - 0 1",
    );
    for use_network in [false, true] {
        assert!(!Evaluator::once(Baseline, &full, use_network).is_decisive());
    }
    assert!(65 * i32::from(HIDDEN_LIMIT) <= i16::MAX.into());
}

#[test]
fn a_wrong_network_file_is_refused_by_name() {
    let changed = |index: usize| {
        let mut bytes = FILE.to_vec();
        bytes[index] ^= 2;
        NetworkFile::from_bytes(&bytes).unwrap_err()
    };
    assert_eq!(
        [changed(0), changed(8), changed(999)],
        [
            FormatError::Foreign,
            FormatError::Version(3),
            FormatError::Checksum
        ]
    );
    assert!(matches!(changed(16), FormatError::Shape(_)));
    for length in [9, 64, FILE.len() - 1] {
        assert!(matches!(
            NetworkFile::from_bytes(&FILE[..length]),
            Err(FormatError::Length { .. })
        ));
    }
    let mut network = NetworkFile::from_bytes(FILE).unwrap();
    network.hidden[5] = HIDDEN_LIMIT + 1;
    assert_eq!(
        NetworkFile::from_bytes(&network.to_bytes()),
        Err(FormatError::Range)
    );
    assert!(FILE.len() < 2_000_000);
}

#[test]
fn a_hundred_centipawns_is_an_even_chance() {
    for position in random_positions(0..1).step_by(20) {
        let wdl = WdlModel::new(&position, true);
        let even = (0..2000)
            .map(Score)
            .find(|&score| wdl.centipawns(score) >= 100)
            .unwrap();
        let [wins, draws, losses] = wdl.permille(even);
        assert!(wins.abs_diff(500) <= 10 && wins + draws + losses == 1000);
        assert_eq!(wdl.permille(-even), [losses, draws, wins]);
    }
}
