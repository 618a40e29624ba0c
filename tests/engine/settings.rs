use std::process::ExitCode;
use std::time::Duration;

use cavalcade::engine::{Engine, Setting, SettingError, Settings};
use cavalcade::search::Limits;

use crate::support::*;

#[test]
fn a_value_out_of_range_changes_nothing() {
    let mut engine = Engine::new().unwrap();
    for setting in [
        Setting::Threads(0),
        Setting::Threads(1025),
        Setting::Hash(0),
        Setting::Hash(usize::MAX),
        Setting::MoveOverhead(Duration::MAX),
        Setting::MultiPv(0),
        Setting::SkillLevel(21),
        Setting::SyzygyProbeLimit(8),
        Setting::SyzygyProbeDepth(0),
    ] {
        let result = engine.set(setting.clone());
        assert!(
            matches!(result, Err(SettingError::OutOfRange { .. })),
            "{setting:?}"
        );
    }
    assert_eq!(engine.settings(), &Settings::default());
}

#[test]
fn a_refused_hash_leaves_the_table_as_it_was() {
    let second_search = |hash: Option<usize>| {
        let (mut engine, game) = (Engine::new().unwrap(), game(KIWIPETE, ""));
        engine.search(&game, Limits::to_depth(8));
        let result = hash.map(|megabytes| engine.set(Setting::Hash(megabytes)));
        let is_refused = matches!(result, Some(Err(SettingError::Refused(_))));
        (
            is_refused,
            engine.search(&game, Limits::to_depth(8)).analysis.nodes,
        )
    };
    let (_, undisturbed) = second_search(None);
    assert_ne!(second_search(Some(17)).1, undisturbed);
    // Other systems may promise 32 TB.
    if cfg!(target_os = "linux") {
        assert_eq!(
            second_search(Some(*Settings::HASH_MEGABYTES.end())),
            (true, undisturbed)
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn too_many_threads_are_named_as_the_cause() {
    let script = r#"ulimit -v 500000; exec "$0" "setoption name Threads value 1024" "go depth 2""#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_cavalcade")])
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        text.contains("Threads is unchanged: the system allows only")
            && text.contains("of 1024 threads: out of memory")
            && text.contains("bestmove"),
        "{text}"
    );
}

#[test]
fn run_returns_where_the_program_would_exit() {
    assert_eq!(
        cavalcade::run(["cavalcade", "--version"]),
        ExitCode::SUCCESS
    );
    assert_eq!(
        cavalcade::run(["cavalcade", "perftree", "--help"]),
        ExitCode::SUCCESS
    );
    assert_eq!(
        cavalcade::run(["cavalcade", "perft", "--no-such-flag"]),
        ExitCode::from(2)
    );
}

#[test]
fn a_first_command_of_one_letter_is_answered_at_once() {
    assert!(Client::new().ask("d", "Checkers").contains("Fen: rnbqkbnr"));
}

#[cfg(target_os = "linux")]
#[test]
fn huge_pages_are_claimed_only_where_the_kernel_has_given_some() {
    let untouched = cavalcade::platform::Pages::<u8>::zeroed(8 << 20).unwrap();
    assert!(!untouched.has_huge_pages());
    let engine = Engine::new().unwrap();
    let totals = std::fs::read_to_string("/proc/self/smaps_rollup").unwrap();
    let line = lines_starting(&totals, "AnonHugePages:")[0];
    assert!(!engine.has_huge_pages() || !line.ends_with(" 0 kB"));
}
