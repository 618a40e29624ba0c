//! Networks that are loaded at run time.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use cavalcade::chess::Game;
use cavalcade::engine::Setting;
use cavalcade::eval::network::format::{KingBuckets, NetworkFile, Precision};
use cavalcade::eval::network::{FILE, checksum};
use cavalcade::eval::{Evaluator, Network};
use cavalcade::platform::{Baseline, Random};
use cavalcade::search::Limits;
use proptest::prelude::*;

use crate::searching::*;
use crate::support::*;

pub fn random_network(width: usize, king_buckets: u8, precision: Precision) -> NetworkFile {
    let mut random = Random::new(width as u64);
    let mut weights = |count| (0..count).map(|_| random.below(81) as i16 - 40).collect();
    let king_buckets = KingBuckets(std::array::from_fn(|square| square as u8 % king_buckets));
    NetworkFile {
        width,
        precision,
        king_buckets,
        buckets: 2,
        win_model: [200, 100, 200, 100],
        hidden: weights((king_buckets.inputs() + 1) * width),
        output: weights(4 * width),
        output_biases: weights(2),
    }
}

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

#[test]
fn every_version_gives_the_scores_that_it_gave() {
    let positions = [KIWIPETE, "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 b - -"].map(position);
    for (name, expected) in [
        ("network-1.nnue", [-550, 60]),
        ("network-2.nnue", [-628, -151]),
        // The last one, with its king buckets split.
        ("network-3.nnue", [-628, -151]),
        // The second, rounded to bytes.
        ("network-4.nnue", [-627, -152]),
        ("../../networks/self-taught.nnue", [-85, -122]),
    ] {
        let network = Network::open(&fixture(name)).unwrap();
        assert_eq!(
            positions.map(|it| Evaluator::once(Baseline, &it, Some(&network)).0),
            expected,
            "{name}"
        );
        let bytes = fs::read(fixture(name)).unwrap();
        assert!(NetworkFile::from_bytes(&bytes).unwrap().to_bytes() == bytes);
    }
}

#[test]
fn a_file_changes_the_search_and_a_bad_one_changes_nothing() {
    let (folder, mut engine) = (scratch_folder("networks"), engine_with(&[]));
    let mut search_with = |file: &Path| {
        let outcome = engine
            .set(Setting::EvalFile(file.into()))
            .map_err(|cause| cause.to_string());
        engine.new_game();
        (
            outcome.err(),
            engine
                .search(&Game::default(), Limits::to_depth(6))
                .analysis
                .lines,
        )
    };
    let (embedded, other) = (
        search_with(Path::new("")),
        search_with(&fixture("network-2.nnue")),
    );
    assert!(other.0.is_none() && other != embedded);
    for (name, bytes) in [("same", FILE), ("cut", &FILE[..999]), ("foreign", b"text")] {
        fs::write(folder.join(name), bytes).unwrap();
    }
    for name in ["cut", "foreign", "missing", "."] {
        let (error, lines) = search_with(&folder.join(name));
        assert!(
            error
                .unwrap()
                .contains(&*folder.join(name).to_string_lossy())
                && lines == other.1
        );
    }
    assert_eq!(search_with(&folder.join("same")), embedded);
    assert_eq!(search_with(Path::new("")), embedded);
}

#[test]
fn the_commands_take_a_network() {
    let file = fixture("network-1.nnue");
    for command in [
        &["bench", "3"][..],
        &["analyse", "-", "--depth", "3", "--json"],
    ] {
        let nodes = |flags: &[&str]| {
            let arguments = [
                command,
                flags,
                &["--json"][..usize::from(command[0] == "bench")],
            ]
            .concat();
            let printed = run(&arguments, KIWIPETE).stdout;
            Some(
                serde_json::from_slice::<serde_json::Value>(&printed).ok()?["nodes"]
                    .as_u64()
                    .unwrap(),
            )
        };
        let other = nodes(&["--eval-file", file.to_str().unwrap()]);
        assert!(
            other.is_some()
                && other != nodes(&[])
                && nodes(&["--eval-file", "missing.nnue"]).is_none()
        );
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// The checksum is put right, so that the damage gets past it.
    #[test]
    fn a_damaged_network_is_refused_or_can_be_used(
        changes in prop::collection::vec((0..130usize, any::<u8>()), 1..4),
        king_buckets in prop::sample::select(&[1, 2, 5]),
        precision in prop::sample::select(&[Precision::Bytes, Precision::Words]),
        cut in prop_oneof![4 => Just(usize::MAX), 1 => 0..200usize],
    ) {
        let mut bytes = random_network(32, king_buckets, precision).to_bytes();
        bytes.truncate(bytes.len() - 8);
        changes.into_iter().for_each(|(index, byte)| bytes[index] = byte);
        bytes.truncate(cut);
        bytes.extend(checksum(&bytes).to_le_bytes());
        if let Ok(file) = NetworkFile::from_bytes(&bytes) {
            let network = Arc::new(Network::new(&file));
            prop_assert!(!Evaluator::once(Baseline, &position(KIWIPETE), Some(&network)).is_decisive());
        }
    }
}
