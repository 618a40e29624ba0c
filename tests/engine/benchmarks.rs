//! The forms of `bench` and `speedtest`.

use serde_json::{Value, json};

use crate::long_counts::{refusal, report};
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
    let count = nodes(&printed(&arguments, ""));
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
    assert_eq!(nodes(&printed(&words("bench 1 1 1 - perft"), KIWIPETE)), 48);
    let over_uci = output(
        &[],
        format!("bench 1 1 1 - perft\nposition fen {KIWIPETE}\nd"),
    );
    assert!(over_uci.contains("cannot read -") && over_uci.contains(KIWIPETE));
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
        assert!(printed(&words(command), "").contains(&machine));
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

#[test]
fn bench_and_perft_give_the_median_and_the_spread() {
    for command in ["bench 2", "perft 4 --hash 1"] {
        let (once, found) = (report(command), report(&format!("{command} --runs 3")));
        let speeds: [f64; 3] = serde_json::from_value(found["nps_samples"].clone()).unwrap();
        assert!(speeds.is_sorted() && found["nps"].as_f64() == Some(speeds[1]));
        assert_eq!(
            found["nps_spread"].as_f64(),
            Some((speeds[2] - speeds[0]) / speeds[1])
        );
        assert_eq!(found["nodes"], once["nodes"]);
        let text = printed(&words(&format!("{command} --runs 3")), "");
        assert_eq!(lines_starting(&text, "Median of 3 runs: ").len(), 1);
    }
}

#[test]
fn bench_gives_stockfish_s_totals_on_standard_error() {
    let result = run(&words("bench 2 --runs 2"), "");
    let [text, totals] = [result.stdout, result.stderr].map(|it| String::from_utf8(it).unwrap());
    let (time, rest) = totals.split_once('\n').unwrap();
    assert!(
        time.strip_prefix("Total time (ms) : ")
            .unwrap()
            .parse::<u64>()
            .is_ok()
    );
    let (nodes, nps) = (nodes(&text), text.rsplit(' ').nth(1).unwrap());
    assert_eq!(
        rest,
        format!("Nodes searched  : {nodes}\nNodes/second    : {nps}\n")
    );
}

#[test]
fn a_large_number_alone_is_neither_a_depth_nor_a_hash() {
    for message in [refusal("bench 128", ""), output(&[], "bench 128")] {
        assert!(
            message.contains("'bench 128 1' for that hash, or 'bench 16 1 128' for that depth")
        );
    }
}

#[test]
fn speedtest_takes_a_list_of_threads() {
    let column = |flags: &str, key: &str| -> Value {
        let found = report(&format!("speedtest --runs 1 --hash 1 {flags}"));
        found["runs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|run| run[key].clone())
            .collect()
    };
    assert_eq!(
        column("--depth 1 --threads 3,1,2", "threads"),
        json!([3, 1, 2])
    );
    assert_eq!(column("--depth 1 --threads 3,", "threads"), json!([3]));
    assert_eq!(
        column("--movetime 1 --threads 1,3", "depth_speedup"),
        json!([1.0, null])
    );
    let text = output(&[], "speedtest --movetime 1 --threads 1,2 --runs 1");
    assert!(text.contains("movetime 1 ms") && text.contains("Nodes a second  Speed-up\n      1 "));
    for (list, cause) in [
        ("1,0", "1 to 1024"),
        ("1,,2", "1 to 1024"),
        ("2,2", "twice"),
    ] {
        assert!(refusal(&format!("speedtest --threads {list}"), "").contains(cause));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_perft_starts_no_search_thread_and_isready_does() {
    let mut client = Client::new();
    client.ask(
        "uci\nposition startpos moves e2e4\ngo perft 2",
        "Nodes searched: 600",
    );
    assert!(!client.thread_names().contains("search-0"));
    client.ask("isready", "readyok");
    assert!(client.thread_names().contains("search-0"));
}
