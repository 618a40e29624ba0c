//! `perft --merge`: the sum of the shards of one count.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;

use super::tally::{Named, Tally};
use crate::front::Fallible;
use crate::front::cli::Outcome;
use crate::front::cli::shared::{emit_json, open};
use crate::front::json::joined;
use crate::notation::{fen, printable};
use crate::perft::{Cut, PerftError, Shard};

/// How many missing shards an error names.
const MOST_NAMED: usize = 10;

struct Part {
    file: String,
    shard: Shard,
    tally: Tally,
}

impl Part {
    fn name(&self) -> String {
        format!("shard {} in {}", self.shard, self.file)
    }

    /// Shards belong together if these are equal.
    fn identity(&self) -> [String; 5] {
        [
            format!("position {}", fen::without_counters(&self.tally.fen)),
            format!("depth {}", self.tally.depth),
            format!("{} shards", self.shard.count),
            format!("cut {}", self.tally.cut.unwrap_or(Cut::ByKey as u32)),
            format!("chess960 {}", self.tally.chess960),
        ]
    }
}

pub fn run(files: &[PathBuf], as_json: bool) -> Outcome {
    let mut parts = Vec::new();
    for file in files {
        read(file, &mut parts)?;
    }
    check_whole(&parts)?;
    let shards = parts.len();
    let mut tallies = parts.into_iter().map(|part| part.tally);
    let first = tallies.next().ok_or("there is nothing to merge")?;
    let mut tally = tallies.try_fold(first, add)?;
    (tally.shard, tally.cut) = (None, None);
    if as_json {
        let merged = json!({ "version": env!("CARGO_PKG_VERSION"), "shards": shards });
        emit_json(&joined(&[merged, json!(tally)]))?;
    } else {
        tally.print(&format!(
            "Merged {shards} shards of depth {} from {}",
            tally.depth, tally.fen
        ))?;
    }
    Ok(true)
}

/// A file may hold several results, one after another.
fn read(file: &Path, parts: &mut Vec<Part>) -> Fallible<()> {
    let (name, earlier) = (file.display().to_string(), parts.len());
    for tally in serde_json::Deserializer::from_reader(open(file)?).into_iter::<Tally>() {
        let mut tally =
            tally.map_err(|cause| format!("{name} is not a result of perft --json: {cause}"))?;
        // This text is printed again, and a terminal must find no commands in it.
        tally.fen = printable(&tally.fen);
        let by_move = tally.divide_stats.iter_mut().flat_map(BTreeMap::values_mut);
        let breakdowns = by_move.chain(&mut tally.divide).chain(&mut tally.stats);
        breakdowns.for_each(make_printable);
        tally.divide_stats.iter_mut().for_each(make_printable);
        let shard = tally.shard.as_deref().map_or(Ok(Shard::WHOLE), str::parse);
        let shard = shard.map_err(|cause| format!("{name} names no shard: {cause}"))?;
        let file = name.clone();
        parts.push(Part { file, shard, tally });
    }
    if parts.len() == earlier {
        return Err(format!("{name} is empty: its shard did not finish").into());
    }
    Ok(())
}

fn make_printable<T>(named: &mut BTreeMap<String, T>) {
    let entries = std::mem::take(named).into_iter();
    named.extend(entries.map(|(name, value)| (printable(&name), value)));
}

fn check_whole(parts: &[Part]) -> Result<(), String> {
    // The count is the one that most shards belong to.
    let votes = parts.iter().counts_by(Part::identity);
    let Some(model) = parts.iter().rev().max_by_key(|it| votes[&it.identity()]) else {
        return Ok(());
    };
    let mut found = BTreeMap::new();
    for part in parts {
        let mut facts = part.identity().into_iter().zip(model.identity());
        if let Some((own, usual)) = facts.find(|(own, usual)| own != usual) {
            let (name, other) = (part.name(), model.name());
            let problem = if own.starts_with("cut") {
                "was cut from the tree as another release cuts it"
            } else {
                "is from another count"
            };
            return Err(format!(
                "{name} {problem}: it has {own}, and {other} has {usual}"
            ));
        } else if let Some(first) = found.insert(part.shard.number, &part.file) {
            return Err(format!("{} is doubled: it is also in {first}", part.name()));
        }
    }
    let count = model.shard.count;
    let missing = (1..=count).filter(|number| !found.contains_key(number));
    let names: Vec<_> = missing
        .take(MOST_NAMED)
        .map(|number| Shard { number, count }.to_string())
        .collect();
    match count as usize - found.len() {
        0 => Ok(()),
        1 => Err(format!("shard {} is missing", names[0])),
        many => Err(format!(
            "{many} shards are missing: {}{}",
            names.join(", "),
            if many > MOST_NAMED { "..." } else { "" }
        )),
    }
}

/// A breakdown is kept if every shard has it.
fn add(sum: Tally, part: Tally) -> Result<Tally, PerftError> {
    let plus = |one: u128, other: u128| one.checked_add(other).ok_or(PerftError::Overflow);
    let counts = |(sums, more): (Named, Named)| add_by_name(sums, more, plus);
    let by_move = |(sums, more)| add_by_name(sums, more, |one, other| counts((one, other)));
    Ok(Tally {
        nodes: plus(sum.nodes, part.nodes)?,
        seconds: sum.seconds + part.seconds,
        divide: sum.divide.zip(part.divide).map(counts).transpose()?,
        stats: sum.stats.zip(part.stats).map(counts).transpose()?,
        divide_stats: (sum.divide_stats.zip(part.divide_stats).map(by_move)).transpose()?,
        ..sum
    })
}

/// A name that only one side has is left out, as its sum would be short.
fn add_by_name<T>(
    sums: BTreeMap<String, T>,
    mut more: BTreeMap<String, T>,
    plus: impl Fn(T, T) -> Result<T, PerftError>,
) -> Result<BTreeMap<String, T>, PerftError> {
    let pairs = (sums.into_iter()).filter_map(|(name, sum)| Some((more.remove(&name)?, sum, name)));
    pairs
        .map(|(part, sum, name)| Ok((name, plus(sum, part)?)))
        .collect()
}
