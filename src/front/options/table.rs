//! The one table of options, and what setting each does.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use once_cell::sync::Lazy;

use super::{Applied, Control, Options, Setter};
use crate::engine::{Engine, HashFileError, Setting, Settings};
use crate::front::log::Log;
use crate::search::params::{TUNABLES, Tunable};

type Row = (&'static str, Control);

pub static OPTIONS: Lazy<Vec<Row>> = Lazy::new(|| {
    use Setting::*;
    let default = Settings::default();
    let overhead = default.move_overhead.as_millis() as u64;
    let options = [
        spin("Threads", default.threads, Settings::THREADS, Threads),
        spin(
            "Hash",
            default.hash_megabytes,
            Settings::HASH_MEGABYTES,
            Hash,
        ),
        ("Clear Hash", Control::Button(clear_hash)),
        spin(
            "Move Overhead",
            overhead,
            Settings::MOVE_OVERHEAD_MILLIS,
            |millis| MoveOverhead(Duration::from_millis(millis)),
        ),
        // Declaring this tells a client that it may send `go ponder`. Nothing depends on its value.
        switch("Ponder", |_, _| {}),
        spin("MultiPV", default.multi_pv, Settings::MULTI_PV, MultiPv),
        spin(
            "Skill Level",
            default.skill_level,
            Settings::SKILL_LEVEL,
            SkillLevel,
        ),
        check("UCI_LimitStrength", default.limit_strength, LimitStrength),
        spin("UCI_Elo", default.elo, Settings::ELO, Elo),
        check("Use NNUE", default.use_network, UseNetwork),
        path("EvalFile", EvalFile),
        switch("UCI_Chess960", |options, on| options.chess960 = on),
        switch("UCI_ShowWDL", |options, on| options.show_chances = on),
        path("SyzygyPath", |folders| SyzygyPath(folders.into())),
        spin(
            "SyzygyProbeLimit",
            default.syzygy_probe_limit,
            Settings::SYZYGY_PROBE_LIMIT,
            SyzygyProbeLimit,
        ),
        spin(
            "SyzygyProbeDepth",
            default.syzygy_probe_depth,
            Settings::SYZYGY_PROBE_DEPTH,
            SyzygyProbeDepth,
        ),
        check(
            "Syzygy50MoveRule",
            default.syzygy_50_move_rule,
            Syzygy50MoveRule,
        ),
        check("Repeatable", default.repeatable, Repeatable),
        check("NUMA", default.numa, Numa),
        ("Debug Log File", Control::Path(Box::new(set_log))),
        check("OwnBook", default.own_book, OwnBook),
        path("BookFile", BookFile),
        switch("UCI_AnalyseMode", |options, on| options.is_analysing = on),
        path("HashFile", HashFile),
        ("Save Hash", Control::Button(|it| report(it.save_hash()))),
        ("Load Hash", Control::Button(|it| report(it.load_hash()))),
    ];
    let tunables = TUNABLES.iter().map(tunable);
    options.into_iter().chain(tunables).collect()
});

/// Gives the engine the `setting` that a value makes.
fn setter<T>(setting: impl Fn(T) -> Setting + Send + Sync + 'static) -> Setter<T> {
    Box::new(move |engine, _, value| engine.set(setting(value)).map_err(|it| it.to_string()))
}

/// Keeps a value outside the engine, which cannot fail.
fn keeper<T>(keep: impl Fn(&mut Options, T) + Send + Sync + 'static) -> Setter<T> {
    Box::new(move |_, options, value| {
        keep(options, value);
        Ok(Vec::new())
    })
}

fn spin<T>(name: &'static str, default: T, range: RangeInclusive<T>, set: fn(T) -> Setting) -> Row
where
    T: Copy + Default + TryInto<i64> + TryFrom<i64> + 'static,
{
    let numbers = [default, *range.start(), *range.end()];
    let numbers = numbers.map(|it| it.try_into().unwrap_or(i64::MAX));
    let set = move |value: i64| set(value.try_into().unwrap_or_default());
    (name, Control::Spin(numbers, setter(set)))
}

fn check(name: &'static str, default: bool, set: fn(bool) -> Setting) -> Row {
    (name, Control::Check(default, setter(set)))
}

fn path(name: &'static str, set: fn(PathBuf) -> Setting) -> Row {
    (name, Control::Path(setter(set)))
}

fn switch(name: &'static str, keep: fn(&mut Options, bool)) -> Row {
    (name, Control::Check(false, keeper(keep)))
}

fn tunable(it: &'static Tunable) -> Row {
    let numbers = [it.default, it.min, it.max].map(i64::from);
    let set = keeper(|_, value| it.value.store(value as i32, Relaxed));
    (it.name, Control::Spin(numbers, set))
}

fn clear_hash(engine: &mut Engine) -> Applied {
    engine.clear_hash();
    Ok(Vec::new())
}

fn report(outcome: Result<String, HashFileError>) -> Applied {
    Ok(vec![outcome.map_err(|cause| cause.to_string())?])
}

fn set_log(_: &mut Engine, options: &mut Options, path: PathBuf) -> Applied {
    if options.log_path != path {
        let opened = (!path.as_os_str().is_empty()).then(|| Log::append_to(&path));
        options.log = opened
            .unwrap_or_else(|| Ok(Log::default()))
            .map_err(|cause| format!("cannot open {}: {cause}", path.display()))?;
        options.log_path = path;
    }
    Ok(Vec::new())
}
