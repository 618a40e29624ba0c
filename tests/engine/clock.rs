//! Whole games on a simulated clock.

use std::time::Duration;

use cavalcade::chess::Position;
use cavalcade::engine::{Engine, LagMeter, Report};
use cavalcade::platform::Random;
use cavalcade::search::{Budget, GameClock, Lag, Limits};

use crate::support::*;

const OVERHEAD: Duration = ms(10);

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn at_move(number: u32) -> Position {
    position(&format!("4k3/8/8/8/8/8/4P3/4K3 w - - 0 {number}"))
}

fn clock(remaining: u64, increment: u64) -> GameClock {
    GameClock {
        remaining: ms(remaining),
        increment: ms(increment),
        moves_to_go: None,
    }
}

fn budget(clock: GameClock, lag: Lag) -> (Duration, Duration) {
    let clock = Some(clock);
    let budget = Budget::new(
        &Limits {
            clock,
            lag,
            ..Limits::default()
        },
        OVERHEAD,
    );
    (budget.soft.unwrap(), budget.hard.unwrap())
}

/// One side of a game. `control.moves_to_go` is the length of a period.
struct Player {
    meter: LagMeter,
    control: GameClock,
    clock: GameClock,
    number: u32,
    /// How many times its soft limit each search would like to take.
    greed: u32,
}

impl Player {
    fn new(control: GameClock, greed: u32) -> Self {
        Self {
            meter: LagMeter::default(),
            control,
            clock: control,
            number: 1,
            greed,
        }
    }

    /// Makes a move that loses `loss` on its way. Returns the lag that was allowed for.
    fn play(&mut self, loss: Duration) -> Lag {
        let remaining = ms(self.clock.remaining.as_millis() as u64);
        let told = GameClock {
            remaining,
            ..self.clock
        };
        let lag = self.meter.begin(&at_move(self.number), told);
        let (soft, hard) = budget(told, lag);
        assert!(soft <= hard);
        let spent = (soft * self.greed).min(hard);
        self.meter.end(Some(spent));
        let Some(left) = self.clock.remaining.checked_sub(spent + loss) else {
            panic!(
                "the flag fell at move {} of {:?}, with {loss:?} lost and a greed of {}",
                self.number, self.control, self.greed
            );
        };
        self.clock.remaining = left + self.clock.increment;
        self.clock.moves_to_go = self.clock.moves_to_go.map(|moves| moves - 1);
        if self.clock.moves_to_go == Some(0) {
            self.clock.remaining += self.control.remaining;
            self.clock.moves_to_go = self.control.moves_to_go;
        }
        self.number += 1;
        lag
    }

    fn play_many(&mut self, moves: u32, loss: Duration) -> Lag {
        (0..moves).map(|_| self.play(loss)).last().unwrap()
    }
}

fn is_near(measured: Duration, millis: u64) -> bool {
    measured.abs_diff(ms(millis)) <= ms(1)
}

#[test]
fn no_flag_falls_however_long_each_search_wants() {
    let periods = |moves, time| GameClock {
        moves_to_go: Some(moves),
        ..clock(time, 0)
    };
    for (control, loss, moves) in [
        (clock(3000, 250), 200, 1000),
        (clock(12_000, 0), 8, 300),
        (clock(60_000, 0), 10, 300),
        (clock(60_000, 0), 100, 300),
        (clock(60_000, 0), 200, 150),
        (clock(180_000, 0), 300, 300),
        (clock(2000, 0), 2, 300),
        (clock(10_000, 100), 100, 500),
        (clock(10_000, 100), 115, 300),
        (clock(1000, 10), 9, 1000),
        (clock(15_000, 1000), 700, 1000),
        (periods(40, 10_000), 100, 400),
        (periods(5, 2000), 150, 400),
        (periods(100, 10_000), 50, 400),
    ] {
        for greed in [1, 2, 100] {
            Player::new(control, greed).play_many(moves, ms(loss));
        }
    }
}

#[test]
fn no_flag_falls_when_the_lag_varies() {
    for seed in 0..50 {
        let mut random = Random::new(seed);
        for (control, most) in [
            (clock(3000, 250), 400),
            (clock(12_000, 0), 16),
            (clock(60_000, 0), 120),
        ] {
            let mut player = Player::new(control, 1 + seed as u32 % 2);
            for _ in 0..300 {
                player.play(ms(random.below(most) as u64));
            }
        }
    }
}

#[test]
fn lag_that_begins_late_is_learnt_in_two_moves() {
    let mut player = Player::new(clock(3000, 250), 1);
    player.play_many(80, ms(0));
    assert!(is_near(player.play_many(3, ms(200)).usual, 200));
    player.play_many(200, ms(200));
    assert!(player.play_many(40, ms(0)).worst <= ms(1));
}

#[test]
fn with_an_increment_and_no_lag_the_budgets_are_those_of_the_clock_alone() {
    for control in [clock(2000, 20), clock(10_000, 100), clock(180_000, 2000)] {
        let mut player = Player::new(control, 1);
        for _ in 0..200 {
            let (clock, lag) = (player.clock, player.play(ms(2)));
            assert_eq!(budget(clock, lag), budget(clock, Lag::default()));
        }
    }
}

#[test]
fn the_reserve_leaves_most_of_the_clock_to_think_with() {
    let mut player = Player::new(clock(60_000, 0), 1);
    player.play_many(60, ms(10));
    assert!(player.clock.remaining < ms(10_000));
}

#[test]
fn one_stall_is_kept_in_reserve_and_is_not_taken_for_lag() {
    for before in [0, 10] {
        let mut player = Player::new(clock(60_000, 0), 1);
        (0..before).for_each(|_| _ = player.play(ms(0)));
        player.play(ms(3000));
        let (clock, lag) = (player.clock, player.play(ms(0)));
        assert!(is_near(lag.usual, 0) && is_near(lag.worst, 3000), "{lag:?}");
        assert!(budget(clock, lag).0 > budget(clock, Lag::default()).0 * 9 / 10);
    }
}

#[test]
fn only_the_clocks_of_two_moves_in_a_row_are_compared() {
    let breaks: [fn(&mut Player); 5] = [
        |player| player.number -= 3,
        |player| player.number += 5,
        |player| player.number = 1,
        |player| player.clock.increment = ms(500),
        |player| {
            player.clock.moves_to_go = Some(1);
            player.play(ms(50));
        },
    ];
    for change in breaks {
        let mut player = Player::new(clock(60_000, 100), 1);
        player.play_many(10, ms(50));
        change(&mut player);
        player.clock.remaining = ms(5000);
        let lag = player.play(ms(50));
        assert!(is_near(lag.usual, 50) && is_near(lag.worst, 50), "{lag:?}");
    }
}

#[test]
fn a_new_game_forgets_the_lag_unless_the_old_one_goes_on() {
    let mut player = Player::new(clock(60_000, 100), 1);
    for _ in 0..5 {
        player.meter.new_game();
        player.play(ms(50));
    }
    assert!(is_near(player.play(ms(50)).usual, 50));
    player.meter.new_game();
    (player.number, player.clock) = (20, clock(5000, 100));
    assert_eq!(player.play(ms(0)).worst, ms(0));
}

/// The searches are one ply deep, and spend next to nothing of what the clock loses.
#[test]
fn the_engine_learns_from_both_sides_moves_and_not_from_pondering_in_vain() {
    let (mut engine, mut game) = (Engine::new().unwrap(), game("", ""));
    let limits = |remaining, ponder| Limits {
        clock: Some(clock(remaining, 0)),
        ponder,
        ..Limits::to_depth(1)
    };
    for ply in 0..8 {
        let remaining = 10_000_000 - 100_000 * (ply / 2);
        engine.start(&game, limits(1000, true));
        engine.cancel();
        engine.start(&game, limits(remaining, ply % 4 < 2));
        engine.ponder_hit();
        let answer = engine.reports().iter().find_map(|report| match report {
            Report::Finished(answer) => answer.best,
            _ => None,
        });
        game.play(answer.unwrap());
    }
    // Each move has been charged 100 seconds, so with 90 left there is no time to search at all.
    let last = Limits {
        depth: Some(12),
        ..limits(90_000, false)
    };
    assert!(engine.search(&game, last).analysis.nodes < 1000);
}

#[test]
fn both_protocols_learn_the_lag() {
    let (mut uci, mut xboard) = (Client::new(), Client::new());
    xboard.ask("xboard\nnew\nlevel 0 100 0\npost\nping 1", "pong");
    let mut depths = [0, 0];
    for (number, seconds, depth) in [(1, 390, 1), (2, 290, 1), (3, 190, 1), (4, 90, 12)] {
        let fen = KIWIPETE.replace(" 0 1", &format!(" 0 {number}"));
        let text = uci.ask(
            &format!("position fen {fen}\ngo wtime {seconds}000 depth {depth}"),
            "bestmove",
        );
        depths[0] = lines_starting(&text, "info")
            .pop()
            .unwrap()
            .split(' ')
            .nth(2)
            .unwrap()
            .parse()
            .unwrap();
        let text = xboard.ask(
            &format!("force\nsetboard {fen}\nsd {depth}\ntime {seconds}00\ngo"),
            "move",
        );
        depths[1] = text
            .lines()
            .nth_back(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap();
    }
    assert!(depths.iter().all(|&depth| depth < 5), "{depths:?}");
}
