//! `--compare`.

use serde_json::{Value, json};

use crate::long_counts::{refusal, report};
use crate::support::*;

const COMMANDS: [&str; 3] = [
    "bench 2 --runs 2",
    "perft 3 --runs 2",
    "speedtest --perft --depth 3 --threads 1, --runs 2",
];

fn compared(command: &str, old: &Value) -> String {
    let command = format!("{command} --compare -");
    printed(&Vec::from_iter(command.split(' ')), &old.to_string())
}

fn figures(result: &mut Value) -> &mut Value {
    if result.get("runs").is_some() {
        &mut result["runs"][0]
    } else {
        result
    }
}

#[test]
fn a_comparison_gives_each_ratio_and_what_changed() {
    for command in COMMANDS {
        let mut old = report(command);
        old["cpu"] = json!("An abacus");
        figures(&mut old)["nps"] = json!(1000);
        let mut new: Value = compared(&format!("{command} --json"), &old)
            .parse()
            .unwrap();
        let comparison = new["comparison"].take();
        assert_eq!(
            comparison["changed"]["cpu"],
            json!(["An abacus", new["cpu"]])
        );
        assert!(comparison["changed"].get("commit").is_none());
        for key in ["nps", "nodes", "seconds"] {
            let [new, old] = [&mut new, &mut old].map(|it| figures(it)[key].as_f64().unwrap());
            assert_eq!(comparison["ratios"][0][key].as_f64(), Some(new / old));
        }
        let text = compared(command, &old);
        assert!(text.contains("Changed cpu: \"An abacus\" to ") && text.contains("nodes x1.000, "));
    }
}

#[test]
fn a_comparison_weighs_the_gap_against_the_noise() {
    let mut old = report("perft 3 --runs 3");
    old["nps_spread"] = json!(1e9);
    assert!(compared("perft 3", &old).contains("within the noise of 100000000000.0%"));
    let new: Value = compared("perft 3 --json", &old).parse().unwrap();
    assert_eq!(new["nps_samples"].as_array().unwrap().len(), 3);
    assert!(compared("perft 3 --runs 1", &old).contains("noise unknown"));

    // The median of two is the faster, so their spread is below 1, and these gaps are all but 1.
    old["nps_spread"] = json!(0);
    for (nps, verdict) in [(1e-30, "faster beyond"), (1e30, "slower beyond")] {
        old["nps"] = json!(nps);
        assert!(compared("perft 3 --runs 2", &old).contains(verdict));
    }
}

#[test]
fn speed_tests_are_compared_by_their_threads() {
    let command = "speedtest --perft --depth 2 --threads";
    let old = report(&format!("{command} 3,1"));
    let file = scratch_folder("compare").join("old.json");
    std::fs::write(&file, format!("\u{feff}{old:#}\r\n")).unwrap();
    let text = output(&[], format!("{command} 2,3 --compare {}", file.display()));
    let rows = lines_starting(&text, "  Threads ");
    assert!(
        rows.len() == 1 && rows[0].starts_with("  Threads 3: "),
        "{text}"
    );
    let message = refusal(&format!("{command} 2,4 --compare -"), &old.to_string());
    assert!(message.contains("no run on threads [2, 4]"), "{message}");
}

#[test]
fn another_kind_of_run_is_refused_before_any_work() {
    for (old, new, cause) in [
        ("perft 2", "bench 2", "run: perft (depth 2, fen "),
        (
            "bench 2",
            "speedtest --depth 2",
            "bench (depth 2), and this is speedtest (depth 2)",
        ),
        (
            "bench 2",
            "bench 3",
            "bench (depth 2), and this is bench (depth 3)",
        ),
        (
            "bench 2",
            "bench 16 1 2 default nodes",
            "this is bench (node_limit 2)",
        ),
        (
            "bench 16 1 2 current",
            "bench 2",
            "bench (depth 2, positions ",
        ),
        (
            "speedtest --depth 1 --threads 1",
            "speedtest --perft",
            "speedtest (perft 7)",
        ),
        ("perft 2", "perft 2 kiwipete", KIWIPETE),
        ("perft 2 --shard 1/2", "perft 2", "shard \"1/2\""),
        ("perft 2 --stats", "perft 2", "perft --stats"),
        ("perft 2 --table", "perft 2", "perft --table"),
        (
            "perft --suite standard --max-depth 1",
            "perft 1",
            "perft --suite",
        ),
        (
            "perft 1 --moves f3 e5 g4 Qh4",
            "perft 1 --moves f3 e5 g4 Qh4",
            "no speed",
        ),
    ] {
        let message = refusal(&format!("{new} --compare -"), &report(old).to_string());
        assert!(message.contains(cause), "{message}");
    }
    let twice = report("bench 2").to_string().repeat(2);
    for text in [
        "",
        "[1]",
        "12 nodes 3 nps",
        r#"{"code_path":"neon","depth":2}"#,
        &twice,
    ] {
        let message = refusal("bench 2 --compare -", text);
        assert!(
            message.contains("not one result of bench --json"),
            "{message}"
        );
    }
    assert!(refusal("bench --compare no-such.json", "").contains("no-such.json"));
}
