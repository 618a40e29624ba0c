//! The forms of `bench` and `speedtest`.

use serde_json::{Value, json};

use crate::support::*;

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

fn nodes(text: &str) -> u64 {
    let [nodes, "nodes", _, "nps"] = words(text.lines().last().unwrap())[..] else {
        panic!("{text}")
    };
    nodes.parse().unwrap()
}

/// The nodes, on which the subcommand and the UCI command must agree.
fn bench(arguments: &[&str]) -> u64 {
    let arguments = [&["bench"], arguments].concat();
    let count = nodes(&output(&arguments, ""));
    assert_eq!(nodes(&output(&[], arguments.join(" "))), count);
    count
}

#[test]
fn bench_takes_stockfish_s_words() {
    assert_eq!(bench(&words("16 1 3 default depth")), bench(&["3"]));
    assert_eq!(bench(&words("1 1 500 default nodes")), 24 * 500);
    assert_eq!(bench(&words("1 2 3 current perft")), 8902);
    let current = format!("position fen {KIWIPETE}\nbench 1 1 2 current perft");
    assert_eq!(nodes(&output(&[], current)), 2039);
    let timed: Value = output(&words("bench 1 1 20 current movetime --json"), "")
        .parse()
        .unwrap();
    assert!(timed["movetime"] == 20 && timed["seconds"].as_f64().unwrap() >= 0.02);
}

#[test]
fn bench_reads_a_file_of_positions() {
    let file = scratch_folder("bench-file").join("positions");
    let path = file.to_str().unwrap();
    let lines = format!(
        "\u{feff}# Three\r\n{KIWIPETE}\r\n\r\n{MATE_IN_ONE} moves e1e2\r\n{MATE_IN_ONE}; c0 \"few moves\""
    );
    std::fs::write(&file, lines).unwrap();
    assert_eq!(bench(&["1", "1", "1", path, "perft"]), 48 + 8 + 15);
    std::fs::write(&file, format!("{KIWIPETE}\n{MATE_IN_ONE} moves e1e3")).unwrap();
    for (arguments, cause) in [
        (vec!["1", "1", "1", path], "line 2: "),
        (words("1 1 1 no-such.epd"), "cannot read no-such.epd"),
        (words("1 1 1 default plies"), "'plies'"),
        (words("1 1 1 default depth more"), "'more'"),
        (words("1 1 0"), "'0'"),
    ] {
        let result = run(&[&["bench"], &arguments[..]].concat(), "");
        let message = String::from_utf8_lossy(&result.stderr);
        assert!(
            result.status.code() == Some(2) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn the_text_names_the_version_and_the_processor() {
    let processor = cavalcade::platform::processor_name();
    let machine = format!("\nCavalcade {} on {processor}\n", env!("CARGO_PKG_VERSION"));
    for command in ["bench 1", "speedtest --depth 1 --threads 1 --hash 1"] {
        assert!(output(&words(command), "").contains(&machine));
    }
}

#[test]
fn speedtest_takes_stockfish_s_numbers() {
    let report: Value = output(&words("speedtest 2 3 1 --json"), "")
        .parse()
        .unwrap();
    let [run] = &report["runs"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert!(run["threads"] == 2 && report["hash_mb"] == 3 && report["movetime"] == 1000 / 24);
    let text = output(&[], "speedtest 1 16 1\nspeedtest soon");
    assert!(
        text.contains("\nNodes/second: ") && text.contains("info string speedtest: error"),
        "{text}"
    );
}

#[test]
fn speedtest_gives_perft_s_median_and_spread() {
    let command = "speedtest --perft --depth 4 --threads 2 --runs 5";
    let report: Value = output(&words(&format!("{command} --json")), "")
        .parse()
        .unwrap();
    for threads in 1..=2 {
        let run = &report["runs"][threads - 1];
        assert_eq!(
            (&run["threads"], &run["nodes"]),
            (&json!(threads), &json!(197_281))
        );
        let speeds = [0, 1, 2, 3, 4].map(|index| run["nps_samples"][index].as_f64().unwrap());
        assert!(speeds.is_sorted() && run["nps"].as_f64() == Some(speeds[2]));
        assert_eq!(
            run["nps_spread"].as_f64(),
            Some((speeds[4] - speeds[0]) / speeds[2])
        );
    }
    assert_eq!(output(&[], command).matches("(spread ").count(), 2);
}
