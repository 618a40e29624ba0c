use std::sync::Arc;

use cavalcade::eval::network::FILE;
use cavalcade::eval::network::format::{FormatError, NetworkFile, Precision, SCORE_ONE};
use cavalcade::eval::{Evaluator, MAX_PLY, Network, Score, WdlModel};
use cavalcade::notation::fen;
use cavalcade::platform::{Baseline, CodePath, Random, dispatch};

use crate::networks::random_network;
use crate::support::*;

fn network(use_network: bool) -> Option<Arc<Network>> {
    use_network.then(Network::embedded)
}

/// Wanders up and down a line as a search would, with null moves, and evaluates only now and then.
#[test]
fn incremental_scores_equal_fresh_ones_on_every_path() {
    let (mut castles, mut promotions) = (0, 0);
    let networks = [
        network(true),
        None,
        Some(Arc::new(Network::new(&random_network(
            160,
            5,
            Precision::Words,
        )))),
        Some(Arc::new(Network::new(&random_network(
            96,
            3,
            Precision::Bytes,
        )))),
    ];
    for (seed, root) in random_positions(0..12).step_by(23).enumerate() {
        for (path, network) in CodePath::available()
            .into_iter()
            .flat_map(|path| networks.iter().map(move |network| (path, network.as_ref())))
        {
            let (mut random, mut evaluator, mut line) = (
                Random::new(seed as u64),
                Evaluator::new(network),
                vec![root],
            );
            dispatch!(path, |cpu| evaluator.reset(cpu, &root));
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
                        castles += usize::from(mv.is_castle());
                        promotions += usize::from(mv.promotion().is_some());
                        let child = line[height].after(mv);
                        let score = dispatch!(path, |cpu| evaluator.push(cpu, &child, mv));
                        assert_eq!(score, Evaluator::once(Baseline, &child, network));
                        line.push(child);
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
                        Evaluator::once(Baseline, position, network),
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
                Evaluator::once(Baseline, &original, network(use_network).as_ref()),
                Evaluator::once(Baseline, &flipped, network(use_network).as_ref()),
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
        assert!(!Evaluator::once(Baseline, &full, network(use_network).as_ref()).is_decisive());
    }
    // If these sums wrapped, they would be negative, and no unit would be active.
    for precision in [Precision::Bytes, Precision::Words] {
        let (mut extreme, [hidden, output]) =
            (random_network(256, 2, precision), precision.scales());
        extreme.hidden.fill(hidden.limit);
        extreme.output.fill(1);
        extreme.output[0] = output.limit;
        extreme.output[2 * 256] = output.limit;
        extreme.output_biases.fill(0);
        let network = Arc::new(Network::new(&extreme));
        let all_active = i32::from(511 + output.limit) * SCORE_ONE / i32::from(output.one);
        for path in CodePath::available() {
            assert_eq!(
                dispatch!(path, |cpu| Evaluator::once(cpu, &full, Some(&network))),
                Score(all_active)
            );
        }
    }
}

#[test]
fn a_wrong_network_file_is_refused_by_name() {
    let changed = |index: usize| {
        let mut bytes = FILE.to_vec();
        bytes[index] ^= 4;
        NetworkFile::from_bytes(&bytes).unwrap_err()
    };
    assert_eq!(
        [changed(0), changed(9), changed(999)],
        [
            FormatError::Foreign,
            FormatError::Version(1024 + u32::from(FILE[8])),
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
    for precision in [Precision::Bytes, Precision::Words] {
        let mut network = random_network(32, 5, precision);
        network.hidden[5] = precision.scales()[0].limit + 1;
        assert_eq!(
            NetworkFile::from_bytes(&network.to_bytes()),
            Err(FormatError::Range)
        );
    }
}

#[test]
fn a_hundred_centipawns_is_an_even_chance() {
    for position in random_positions(0..1).take(100).step_by(10) {
        let wdl = WdlModel::new(&position, network(true).as_ref());
        let even = (0..2000)
            .map(Score)
            .find(|&score| wdl.centipawns(score) >= 100)
            .unwrap();
        let [wins, draws, losses] = wdl.permille(even);
        assert!(wins.abs_diff(500) <= 10 && wins + draws + losses == 1000);
        assert_eq!(wdl.permille(-even), [losses, draws, wins]);
    }
}

#[test]
fn the_chances_shown_are_believable() {
    let chances = |start: &str| {
        let script =
            format!("setoption name UCI_ShowWDL value true\nposition fen {start}\ngo depth 10");
        let text = output(&[], script);
        let words = text.rsplit(" wdl ").next().unwrap().split(' ').take(3);
        words
            .map(|word| word.parse().unwrap())
            .collect::<Vec<u32>>()
    };
    let level = chances("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -");
    assert!(level[1] >= 600 && level[0] > level[2], "{level:?}");
    let knight_down = chances("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1BQKBNR w KQkq -");
    assert!(knight_down[2] > 950, "{knight_down:?}");
    assert_eq!(chances("8/8/3nnk2/8/8/8/8/2K5 w")[0], 0);
    assert_eq!(chances("8/8/3b1k2/8/8/8/P7/2K5 w")[2], 0);
}
