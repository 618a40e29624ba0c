//! The one table of options, and what setting each does.

use std::path::PathBuf;
use std::time::Duration;

use once_cell::sync::Lazy;

use super::tuning::tunables;
use super::{Applied, Control, ProtocolEngine};
use crate::engine::{HashFileError, Setting, Settings};
use crate::front::log::Log;

pub static OPTIONS: Lazy<Vec<(&str, Control)>> = Lazy::new(|| {
    let default = Settings::default();
    let path = |set| Control::Path { set };
    let button = |press| Control::Button { press };
    let options = [
        (
            "Threads",
            Control::spin(default.threads, Settings::THREADS, |engine, _, count| {
                engine.apply(Setting::Threads(count as usize))
            }),
        ),
        (
            "Hash",
            Control::spin(
                default.hash_megabytes,
                Settings::HASH_MEGABYTES,
                |engine, _, size| engine.apply(Setting::Hash(size as usize)),
            ),
        ),
        (
            "Clear Hash",
            button(|engine| {
                engine.clear_hash();
                Ok(Vec::new())
            }),
        ),
        (
            "Move Overhead",
            Control::spin(
                default.move_overhead.as_millis() as u64,
                Settings::MOVE_OVERHEAD_MILLIS,
                |engine, _, time| {
                    engine.apply(Setting::MoveOverhead(Duration::from_millis(time as u64)))
                },
            ),
        ),
        // Declaring this tells a client that it may send `go ponder`. Nothing depends on its value.
        ("Ponder", Control::check(false, |_, _| Ok(Vec::new()))),
        (
            "MultiPV",
            Control::spin(default.multi_pv, Settings::MULTI_PV, |engine, _, lines| {
                engine.apply(Setting::MultiPv(lines as usize))
            }),
        ),
        (
            "Skill Level",
            Control::spin(
                default.skill_level,
                Settings::SKILL_LEVEL,
                |engine, _, level| engine.apply(Setting::SkillLevel(level as u32)),
            ),
        ),
        (
            "UCI_LimitStrength",
            Control::check(default.limit_strength, |engine, on| {
                engine.apply(Setting::LimitStrength(on))
            }),
        ),
        (
            "UCI_Elo",
            Control::spin(default.elo, Settings::ELO, |engine, _, elo| {
                engine.apply(Setting::Elo(elo as u32))
            }),
        ),
        (
            "Use NNUE",
            Control::check(default.use_network, |engine, on| {
                engine.apply(Setting::UseNetwork(on))
            }),
        ),
        (
            "EvalFile",
            path(|engine, file| engine.apply(Setting::EvalFile(file))),
        ),
        (
            "UCI_Chess960",
            Control::check(false, |engine, on| switch(&mut engine.options.chess960, on)),
        ),
        (
            "UCI_ShowWDL",
            Control::check(false, |engine, on| {
                switch(&mut engine.options.show_chances, on)
            }),
        ),
        (
            "SyzygyPath",
            path(|engine, folders| engine.apply(Setting::SyzygyPath(folders.into()))),
        ),
        (
            "SyzygyProbeLimit",
            Control::spin(
                default.syzygy_probe_limit,
                Settings::SYZYGY_PROBE_LIMIT,
                |engine, _, men| engine.apply(Setting::SyzygyProbeLimit(men as u32)),
            ),
        ),
        (
            "SyzygyProbeDepth",
            Control::spin(
                default.syzygy_probe_depth,
                Settings::SYZYGY_PROBE_DEPTH,
                |engine, _, depth| engine.apply(Setting::SyzygyProbeDepth(depth as u32)),
            ),
        ),
        (
            "Syzygy50MoveRule",
            Control::check(default.syzygy_50_move_rule, |engine, on| {
                engine.apply(Setting::Syzygy50MoveRule(on))
            }),
        ),
        (
            "Repeatable",
            Control::check(default.repeatable, |engine, on| {
                engine.apply(Setting::Repeatable(on))
            }),
        ),
        (
            "NUMA",
            Control::check(default.numa, |engine, on| engine.apply(Setting::Numa(on))),
        ),
        ("Debug Log File", path(set_log)),
        (
            "OwnBook",
            Control::check(default.own_book, |engine, on| {
                engine.apply(Setting::OwnBook(on))
            }),
        ),
        (
            "BookFile",
            path(|engine, file| engine.apply(Setting::BookFile(file))),
        ),
        (
            "UCI_AnalyseMode",
            Control::check(false, |engine, on| {
                switch(&mut engine.options.is_analysing, on)
            }),
        ),
        (
            "HashFile",
            path(|engine, file| engine.apply(Setting::HashFile(file))),
        ),
        ("Save Hash", button(|engine| report(engine.save_hash()))),
        ("Load Hash", button(|engine| report(engine.load_hash()))),
    ];
    options.into_iter().chain(tunables()).collect()
});

fn report(outcome: Result<String, HashFileError>) -> Applied {
    Ok(vec![outcome.map_err(|cause| cause.to_string())?])
}

fn switch(option: &mut bool, on: bool) -> Applied {
    *option = on;
    Ok(Vec::new())
}

fn set_log(engine: &mut ProtocolEngine, path: PathBuf) -> Applied {
    if engine.options.log_path != path {
        let opened = (!path.as_os_str().is_empty()).then(|| Log::append_to(&path));
        engine.options.log = opened
            .unwrap_or_else(|| Ok(Log::default()))
            .map_err(|cause| format!("cannot open {}: {cause}", path.display()))?;
        engine.options.log_path = path;
    }
    Ok(Vec::new())
}
