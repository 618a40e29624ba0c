//! The work that both benchmarks measure. Each kind is set up first and then run.

use std::hint::black_box;

use cavalcade::chess::{Bitboard, Game, MoveList, Position, ShortMove, sliders};
use cavalcade::eval::{Evaluator, Network, Score};
use cavalcade::notation::epd;
use cavalcade::perft::{Method, Perft, Progress};
use cavalcade::platform::{CodePath, Random, dispatch, enter};
use cavalcade::search::{Limits, SearchConfig, SharedState, Worker};
use cavalcade::tt::{Bound, Entry, Table};

/// Returns a number that depends on all the work, so that none can be optimised away.
pub type Workload = Box<dyn FnMut() -> u64>;

fn middlegames() -> Vec<(Position, MoveList)> {
    let records = include_str!("middlegames.epd").lines().flat_map(epd::parse);
    records
        .map(|record| (record.position, record.position.legal_moves()))
        .collect()
}

/// Sums `$body` over the middlegames, compiled for the chosen code path.
macro_rules! over_middlegames {
    ($(using $state:ident,)? |$cpu:ident, $position:ident, $moves:pat_param| $body:expr) => {{
        let (cases, path) = (middlegames(), CodePath::chosen());
        Box::new(move || {
            let cases = &cases;
            $(let $state = &mut *$state;)?
            dispatch!(path, |$cpu| enter!($cpu, {
                let mut sum = 0u64;
                for ($position, $moves) in black_box(cases) {
                    sum = sum.wrapping_add($body);
                }
                sum
            }))
        })
    }};
}

pub fn attacks() -> Workload {
    over_middlegames!(|cpu, position, _| {
        let mut attacked = 0;
        for from in Bitboard::FULL {
            attacked += (sliders::rook(cpu, from, position.occupied())
                | sliders::bishop(cpu, from, position.occupied()))
            .len();
        }
        attacked.into()
    })
}

pub fn movegen() -> Workload {
    over_middlegames!(|cpu, position, _| {
        let mut moves = MoveList::new();
        position.append_moves::<true, true>(cpu, &mut moves);
        black_box(&moves).len() as u64
    })
}

pub fn make_move() -> Workload {
    over_middlegames!(|cpu, position, moves| {
        let mut keys = 0;
        for &mv in moves {
            let mut child = *position;
            child.play(cpu, position, mv);
            keys ^= black_box(&child).key();
        }
        keys
    })
}

/// Makes every move and evaluates incrementally.
pub fn evaluation(use_network: bool) -> Workload {
    let mut evaluator = Box::new(Evaluator::new(use_network.then(Network::embedded).as_ref()));
    over_middlegames!(using evaluator, |cpu, position, moves| {
        evaluator.reset(cpu, position);
        let mut sum = 0;
        for &mv in moves {
            let mut child = *position;
            child.play(cpu, position, mv);
            sum += evaluator.push(cpu, &child, mv).0.unsigned_abs();
            evaluator.pop();
        }
        sum.into()
    })
}

/// A thousand probes, with a store after each miss.
pub fn table() -> Workload {
    let (table, mut random) = (Table::new(16).unwrap(), Random::new(1));
    let entry = Entry {
        best: ShortMove(1),
        score: Score(1),
        depth: 1,
        bound: Bound::Exact,
        was_pv: false,
    };
    Box::new(move || {
        let keys = (0..1000).map(|_| Random::scramble(random.below(2_000_000) as u64));
        keys.filter(|&key| table.probe(key).is_none())
            .map(|key| table.write(key, table.pack(entry)))
            .count() as u64
    })
}

pub fn perft(method: Method) -> Workload {
    let (perft, position) = (Perft::new(method, 1, 0).unwrap(), middlegames()[0].0);
    Box::new(move || {
        perft
            .count(&position, 4, &Progress::default())
            .unwrap()
            .total as u64
    })
}

/// Six quiet middlegames, at 100,000 nodes each.
pub fn search() -> Workload {
    let mut table = Table::new(16).unwrap();
    let mut worker = Worker::new(CodePath::chosen()).unwrap();
    let games: Vec<_> = middlegames()[..6]
        .iter()
        .map(|it| Game::new(it.0))
        .collect();
    let (settings, mut is_used) = (SearchConfig::default(), false);
    let limits = Limits {
        nodes: Some(100_000),
        ..Limits::default()
    };
    Box::new(move || {
        if std::mem::replace(&mut is_used, true) {
            table.clear();
            worker.forget();
        }
        let search = |game| {
            let shared = SharedState::new(game, limits.clone(), settings.clone());
            table.begin_search();
            worker.search(&shared, &table, 0, &mut |_| {});
            shared.nodes()
        };
        let nodes = games.iter().map(search).sum();
        assert_eq!(nodes, 600_000, "the cost of a node is worked out from this");
        nodes
    })
}
