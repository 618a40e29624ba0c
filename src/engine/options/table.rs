//! The one table of options, and what setting each does.

use std::ffi::OsStr;
use std::fs::OpenOptions;
use std::sync::Arc;
use std::time::Duration;

use once_cell::sync::Lazy;

use super::tuning::tunables;
use super::{Applied, Control, DEFAULT_HASH, DEFAULT_OVERHEAD, DEFAULT_PROBE_LIMIT};
use crate::engine::Engine;
use crate::engine::skill::Skill;
use crate::notation::quoted;
use crate::tablebase::Tablebases;

pub static OPTIONS: Lazy<Vec<(&str, Control)>> = Lazy::new(|| {
    let (spin, check) = (Control::spin, Control::check);
    let path = |set| Control::Path { set };
    let button = |press| Control::Button { press };
    let options = [
        ("Threads", spin(1, 1..=1024, set_threads)),
        ("Hash", spin(DEFAULT_HASH, 1..=1 << 25, set_hash)),
        ("Clear Hash", button(Engine::new_game)),
        (
            "Move Overhead",
            spin(DEFAULT_OVERHEAD, 0..=10_000, set_overhead),
        ),
        // Declaring this tells a client that it may send `go ponder`. Nothing depends on its value.
        ("Ponder", check(false, |_, _| {})),
        ("MultiPV", spin(1, 1..=256, set_lines)),
        ("Skill Level", spin(Skill::FULL.0.into(), 0..=20, set_skill)),
        ("Use NNUE", check(true, set_evaluation)),
        (
            "UCI_Chess960",
            check(false, |engine, on| engine.options.chess960 = on),
        ),
        (
            "UCI_ShowWDL",
            check(false, |engine, on| engine.options.show_chances = on),
        ),
        ("SyzygyPath", path(set_tablebases)),
        (
            "SyzygyProbeLimit",
            spin(DEFAULT_PROBE_LIMIT, 0..=7, set_probe_limit),
        ),
        ("Debug Log File", path(set_log)),
    ];
    options.into_iter().chain(tunables()).collect()
});

fn set_threads(engine: &mut Engine, _: &str, count: i64) -> Result<(), String> {
    if engine.options.search.threads != count as usize {
        engine.settle();
        engine
            .pool
            .resize(count as usize)
            .map_err(|cause| cause.to_string())?;
        engine.options.search.threads = count as usize;
    }
    Ok(())
}

fn set_hash(engine: &mut Engine, _: &str, megabytes: i64) -> Result<(), String> {
    let (old, wanted) = (engine.options.hash_megabytes, megabytes as usize);
    if old == wanted || engine.replace_table(wanted).is_ok() {
        return Ok(());
    }
    // There may be room once the old table has gone.
    let replaced = engine
        .replace_table(1)
        .and_then(|()| engine.replace_table(wanted));
    if replaced.is_err() {
        engine
            .replace_table(old)
            .map_err(|cause| format!("{cause}, and the table is down to 1 MB"))?;
    }
    replaced.map_err(|cause| cause.to_string())
}

fn set_overhead(engine: &mut Engine, _: &str, milliseconds: i64) -> Result<(), String> {
    engine.options.search.overhead = Duration::from_millis(milliseconds as u64);
    Ok(())
}

fn set_lines(engine: &mut Engine, _: &str, lines: i64) -> Result<(), String> {
    engine.options.search.lines = lines as usize;
    Ok(())
}

fn set_skill(engine: &mut Engine, _: &str, level: i64) -> Result<(), String> {
    engine.options.skill = Skill(level as u32);
    Ok(())
}

fn set_probe_limit(engine: &mut Engine, _: &str, men: i64) -> Result<(), String> {
    engine.options.search.probe_limit = men as u32;
    Ok(())
}

/// The table caches evaluations, and those of the other kind would mislead.
fn set_evaluation(engine: &mut Engine, use_network: bool) {
    if std::mem::replace(&mut engine.options.search.use_network, use_network) != use_network {
        engine.new_game();
    }
}

fn set_tablebases(engine: &mut Engine, folders: &str) -> Applied {
    if engine.options.tablebase_path == folders && engine.options.search.tablebases.is_some() {
        return Ok(Vec::new());
    }
    engine.settle();
    (
        engine.options.search.tablebases,
        engine.options.tablebase_path,
    ) = (None, folders.into());
    if folders.is_empty() {
        return Ok(Vec::new());
    }
    let (tables, messages) = Tablebases::open(OsStr::new(folders));
    engine.options.search.tablebases = tables.map(Arc::new);
    Ok(messages)
}

fn set_log(engine: &mut Engine, path: &str) -> Applied {
    if engine.options.log_path != path {
        let opened =
            (!path.is_empty()).then(|| OpenOptions::new().append(true).create(true).open(path));
        engine.options.log = opened
            .transpose()
            .map_err(|cause| format!("cannot open {}: {cause}", quoted(path)))?;
        engine.options.log_path = path.into();
    }
    Ok(Vec::new())
}
