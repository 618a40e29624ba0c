//! Checkpoints, shards and the figures that people quote.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

fn words(command: &str) -> Vec<&str> {
    command
        .split('|')
        .flat_map(|part| {
            part.strip_prefix('=')
                .map_or(part.split_whitespace().collect(), |whole| vec![whole])
        })
        .collect()
}

/// A part of `command` between bars that starts with `=` is one argument.
pub fn report(command: &str) -> Value {
    serde_json::from_str(&output(&words(&format!("{command}|--json")), "")).unwrap()
}

pub fn refusal(command: &str, input: &str) -> String {
    let result = run(&words(command), input);
    assert_eq!((result.status.code(), result.stdout.len()), (Some(2), 0));
    String::from_utf8(result.stderr).unwrap()
}

fn with_checkpoint(arguments: &str, file: &Path) -> String {
    format!("perft {arguments} --checkpoint|={}", file.display())
}

#[test]
fn a_count_carries_on_from_wherever_its_log_ends() {
    let file = scratch_folder("checkpoint").join("count");
    for arguments in ["5 --divide", "5 --shard 2/3", "4 --stats"] {
        let _ = fs::remove_file(&file);
        let expected = report(&with_checkpoint(arguments, &file));
        assert_eq!(
            expected["nodes"],
            report(&format!("perft {arguments}"))["nodes"]
        );
        let (whole, mut earlier) = (fs::read(&file).unwrap(), Vec::new());
        for length in [3, 40, whole.len() / 2, whole.len() - 1, whole.len()] {
            fs::write(&file, &whole[..length]).unwrap();
            let resumed = report(&with_checkpoint(
                &format!("{arguments} --threads 2 --method reuse"),
                &file,
            ));
            for field in ["nodes", "divide", "stats"] {
                assert_eq!(resumed[field], expected[field]);
            }
            assert_eq!(fs::read(&file).unwrap().len(), whole.len());
            earlier.push(resumed["resumed_nodes"].as_u64().unwrap());
        }
        assert!(
            earlier[1] == 0
                && earlier[1..].is_sorted_by(|a, b| a < b)
                && expected["nodes"] == earlier[4]
        );
    }
}

#[test]
fn a_killed_count_keeps_its_work() {
    let file = scratch_folder("killed").join("count");
    let command = with_checkpoint("6", &file);
    let mut count = program()
        .args(words(&format!("{command}|--method make")))
        .spawn()
        .unwrap();
    while file.metadata().map_or(0, |facts| facts.len()) < 500 {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    count.kill().and_then(|()| count.wait()).unwrap();
    let resumed = report(&command);
    assert!(resumed["nodes"] == 119_060_324 && resumed["resumed_nodes"] != 0);
}

#[test]
fn a_file_from_elsewhere_is_refused_and_left_alone() {
    let file = scratch_folder("other-count").join("count");
    let stored = include_bytes!("../fixtures/perft-1.checkpoint");
    fs::write(&file, stored).unwrap();
    for other in ["4", "3 --moves e4", "3 --shard 1/2", "3 --stats"] {
        assert!(
            refusal(&with_checkpoint(other, &file), "").contains("another count: nodes 3 1/1 rnbq")
        );
    }
    assert_eq!(report(&with_checkpoint("3", &file))["resumed_nodes"], 8902);
    assert_eq!(fs::read(&file).unwrap(), stored);

    let changed = |index: usize| {
        let mut bytes = stored.to_vec();
        bytes[index] ^= 2;
        bytes
    };
    for (bytes, cause) in [
        (b"my notes".to_vec(), "not a perft checkpoint"),
        (changed(8), "version 3"),
        (changed(200), "damaged"),
    ] {
        fs::write(&file, &bytes).unwrap();
        assert!(
            refusal(&with_checkpoint("3", &file), "").contains(cause),
            "{cause}"
        );
        assert_eq!(fs::read(&file).unwrap(), bytes);
    }
}

fn stored_checkpoint(name: &str) -> PathBuf {
    let (fixtures, file) = (
        Path::new("tests/fixtures"),
        scratch_folder(name).join("count"),
    );
    fs::copy(fixtures.join(format!("{name}.checkpoint")), &file).unwrap();
    file
}

#[test]
fn unfinished_checkpoints_of_each_version_carry_on() {
    for (name, arguments, nodes, cut) in [
        ("perft-1-shard", "5 --shard 2/3", 1_575_627, json!(1)),
        ("perft-1-stats", "4 --stats", 197_281, json!(null)),
        ("perft-2", "5 --shard 2/3 --stats", 1_706_034, json!(2)),
    ] {
        let command = with_checkpoint(arguments, &stored_checkpoint(name));
        let [first, again] = [report(&command), report(&command)];
        assert!((1..nodes).contains(&first["resumed_nodes"].as_u64().unwrap()));
        assert!(first["nodes"] == nodes && again["resumed_nodes"] == nodes && first["cut"] == cut);
        let mut stats = report(&format!("perft {arguments}"))["stats"].take();
        if name == "perft-1-stats" {
            let known = stats.as_object_mut().unwrap();
            known.retain(|name, _| !name.ends_with("_checks"));
        }
        assert!(first["stats"] == stats && again["stats"] == stats);
    }
}

#[test]
fn shards_merge_only_if_they_were_cut_alike() {
    let released = [("1/3", 1_698_485), ("3/3", 1_591_497)].map(|(shard, nodes)| {
        let fen = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
        json!({"fen": fen, "depth": 5, "nodes": nodes, "seconds": 1, "shard": shard, "version": "0.1.0"})
    });
    let with = |shard: Value| format!("{}{shard}{}", released[0], released[1]);
    let error = refusal("perft --merge -", &with(report("perft 5 --shard 2/3")));
    assert!(error.contains("shard 2/3 in - was cut from the tree as another release"));

    let file = scratch_folder("cut-alike").join("count");
    fs::write(
        &file,
        include_bytes!("../fixtures/perft-1-shard.checkpoint"),
    )
    .unwrap();
    let resumed = report(&with_checkpoint("5 --shard 2/3", &file));
    assert!(
        output(&["perft", "--merge", "-"], with(resumed)).contains("Nodes searched: 4865609\n")
    );
}

#[test]
fn a_shards_text_stays_text() {
    let shard = |name: &str, text: &str| {
        let divide_stats = json!({text: {text: 1}});
        let counts = json!({"fen": text, "depth": 1, "nodes": 1, "seconds": 1, "shard": name,
            "divide": {text: 1}, "stats": {text: 1}, "divide_stats": divide_stats});
        counts.to_string()
    };
    let text = "red\u{1b}[31m\u{9b}2J\u{7}";
    for (input, code) in [
        (shard("1/2", text) + &shard("2/2", text), 0),
        (shard("1/2", text) + &shard("2/2", KIWIPETE), 2),
        (json!({"depth": text}).to_string(), 2),
    ] {
        for arguments in ["perft --merge -", "perft --merge - --json"] {
            let result = run(&words(arguments), &input);
            let printed = String::from_utf8([result.stdout, result.stderr].concat()).unwrap();
            assert!(result.status.code() == Some(code) && printed.contains("red"));
            assert!(printed.chars().all(|c| c == '\n' || !c.is_control()));
        }
    }
}

#[test]
fn shards_merge_exactly() {
    let (folder, count) = (
        scratch_folder("merge"),
        format!("perft 3 --stats --divide --fen|={KIWIPETE}"),
    );
    let mut command = "perft --merge".to_owned();
    for number in [3, 1, 2] {
        let file = folder.join(format!("shard {number}.json"));
        let shard = report(&format!("{count}|--shard {number}/3"));
        fs::write(&file, format!("\u{feff}\r\n{shard:#}\r\n")).unwrap();
        command += &format!("|={}", file.display());
    }
    let (merged, whole) = (report(&command), report(&count));
    for field in ["nodes", "fen", "depth", "divide", "stats", "divide_stats"] {
        assert_eq!(merged[field], whole[field]);
    }
    assert!(output(&words(&command), "").contains("Nodes searched: 97862\nCaptures: 17102"));
}

#[test]
fn a_missing_doubled_or_foreign_shard_is_named() {
    let shard = |name: &str, depth: u32, nodes: u128| {
        json!({"fen": KIWIPETE, "depth": depth, "nodes": nodes, "seconds": 1.5, "shard": name})
            .to_string()
    };
    let [first, second, third] = ["1/3", "2/3", "3/3"].map(|name| shard(name, 20, (1 << 100) + 1));
    let merged = output(
        &["perft", "--merge", "-"],
        format!("{first}{second}\n\n{third}"),
    );
    assert!(merged.contains(&format!("Nodes searched: {}\n", (3u128 << 100) + 3)));
    for (rest, cause) in [
        (String::new(), "shard 2/3 is missing"),
        (second.repeat(2), "shard 2/3 in - is doubled"),
        (
            shard("2/3", 19, 1),
            "shard 2/3 in - is from another count: it has depth 19",
        ),
        (shard("2/4", 20, 1), "shard 2/4 in - is from another count"),
        (
            second.replace(" w ", " b "),
            "shard 2/3 in - is from another count: it has position",
        ),
        (shard("2/3", 20, u128::MAX), "128 bits"),
        (shard("4/3", 20, 1), "names no shard"),
        ("Nodes searched: 5".into(), "not a result of perft --json"),
    ] {
        let error = refusal("perft --merge -", &format!("{rest}\n{first}\n{third}"));
        assert!(error.contains(cause), "{error}");
    }
    assert!(refusal("perft --merge -", "").contains("empty"));
}

#[test]
fn every_benchmark_says_what_it_was_measured_with() {
    let [bench, perft, speedtest] = [
        "bench 4",
        "perft 4 --hash 2",
        "speedtest --depth 3 --threads 2",
    ]
    .map(report);
    for figures in [&bench, &perft, &speedtest] {
        assert_eq!(figures["version"], env!("CARGO_PKG_VERSION"));
        assert!(figures["cpu"].as_str().unwrap().len() > 2 && figures["code_path"].is_string());
        assert!(figures["hash_mb"].is_u64() && figures["huge_pages"].is_boolean());
    }
    for figures in [&bench, &perft, &speedtest["runs"][1]] {
        assert!(
            ["nodes", "nps", "threads"]
                .iter()
                .all(|field| figures[field].as_u64() > Some(0))
        );
    }
    assert!(printed(&["bench", "4"], "").contains(&format!("\n{} nodes ", bench["nodes"])));
}
