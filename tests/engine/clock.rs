//! Whole games on a simulated clock.

use std::time::Duration;

use cavalcade::engine::{Engine, Report};
use cavalcade::platform::Random;
use cavalcade::search::{GameClock, Lag, Limits};

use crate::paper_clock::*;
use crate::support::*;

fn is_near(measured: Duration, millis: u64) -> bool {
    measured.abs_diff(ms(millis)) <= ms(1)
}

fn is_steady(lag: Lag, millis: u64) -> bool {
    is_near(lag.usual, millis) && lag.most <= ms(millis + 5)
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
        (clock(60_000, 0), 100, 200),
        (clock(60_000, 0), 200, 150),
        (clock(180_000, 0), 300, 200),
        (clock(2000, 0), 2, 300),
        (clock(10_000, 100), 100, 500),
        (clock(10_000, 100), 115, 200),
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
    assert!(is_steady(player.play_many(3, ms(200)), 200));
    player.play_many(200, ms(200));
    assert!(is_steady(player.play_many(3, ms(0)), 0));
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
        let lag = player.play(ms(0));
        assert!(is_near(lag.usual, 0) && is_near(lag.stall, 3000), "{lag:?}");
        let (clock, lag) = (player.clock, player.play(ms(0)));
        assert!(budget(clock, lag).0 > budget(clock, Lag::default()).0 * 9 / 10);
    }
}

#[test]
fn a_stall_is_kept_in_reserve_on_top_of_lag_that_begins_later() {
    let mut player = Player::new(clock(60_000, 1000), 1);
    for loss in [0, 0, 0, 600, 0, 0, 0] {
        player.play(ms(loss));
    }
    let lag = player.play_many(10, ms(150));
    assert!(is_steady(lag, 150) && is_near(lag.stall, 600), "{lag:?}");
}

#[test]
fn a_stall_on_the_last_move_of_a_period_is_seen_if_the_next_period_is_like_it() {
    for (next_period, stall) in [(60_000, 1800), (30_000, 0)] {
        let control = GameClock {
            moves_to_go: Some(5),
            ..clock(60_000, 0)
        };
        let mut player = Player::new(control, 1);
        player.play_many(4, ms(0));
        player.play(ms(1800));
        player.clock.remaining -= control.remaining - ms(next_period);
        let lag = player.play_many(2, ms(0));
        assert!(is_steady(lag, 0) && is_near(lag.stall, stall), "{lag:?}");
    }
}

/// Each of the first 40 moves gets at least two fifths of what its clock would give without lag.
fn assert_unhurried(mut player: Player, loss_at: impl Fn(u32) -> Duration) {
    while player.number <= 40 {
        let plain = budget(player.clock, Lag::default()).0;
        let lag = player.play(loss_at(player.number));
        let thought = *player.thoughts.last().unwrap();
        assert!(
            thought >= plain * 2 / 5,
            "{thought:?} of {plain:?} before move {}: {lag:?}",
            player.number
        );
    }
    player.play_many(160, ms(0));
}

#[test]
fn thinking_goes_on_after_isolated_stalls() {
    for (time, stall) in [(180_000, 5000), (20_000, 700)] {
        let loss_at = |number| ms(stall) * [3, 8].contains(&number).into();
        assert_unhurried(Player::new(clock(time, 0), 1), loss_at);
    }
}

#[test]
fn a_rounded_clock_is_no_lag() {
    for (control, tick) in [
        (clock(60_000, 0), 1000),
        (clock(60_000, 1000), 1000),
        (clock(10_000, 0), 100),
    ] {
        for offset in [0, tick / 2, tick - 1] {
            let mut player = Player::new(control, 1);
            player.habits = Habits {
                tick,
                offset,
                ..EXACT
            };
            assert_unhurried(player, |_| ms(0));
        }
    }
}

#[test]
fn a_clock_that_stands_still_is_neither_lag_nor_rounding() {
    let (mut player, control) = (Player::new(clock(1000, 500), 1), clock(1000, 500));
    for _ in 0..10 {
        player.clock = control;
        assert_eq!(
            budget(control, player.play(ms(0))),
            budget(control, Lag::default())
        );
    }
}

#[test]
fn what_the_lag_leaves_is_mostly_spent_early_even_for_a_stateless_client() {
    for is_stateless in [false, true] {
        let mut player = Player::new(clock(60_000, 0), 1);
        player.habits.is_stateless = is_stateless;
        player.play_many(200, ms(100));
        // The lag of 200 moves leaves 40 seconds.
        assert!(player.thought_in(60) > ms(32_000));
    }
}

#[test]
fn a_game_lasts_nearly_as_long_as_the_lag_allows() {
    for (control, calm_moves, loss) in [(clock(60_000, 0), 29, 100), (clock(10_000, 100), 0, 150)] {
        let mut player = Player::new(control, 1);
        (0..calm_moves).for_each(|_| _ = player.play(ms(0)));
        // It takes two moves to tell lag from a stall.
        player.play_many(2, ms(loss));
        let allowed = player
            .clock
            .remaining
            .div_duration_f64(ms(loss) - control.increment);
        player.play_many((0.95 * allowed) as u32, ms(loss));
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
        assert!(is_steady(lag, 50) && lag.stall <= ms(2), "{lag:?}");
    }
}

#[test]
fn a_new_game_forgets_the_lag_unless_the_old_one_goes_on() {
    let mut player = Player::new(clock(60_000, 100), 1);
    for _ in 0..5 {
        player.meter.new_game();
        player.play(ms(50));
    }
    assert!(is_steady(player.play(ms(50)), 50));
    player.meter.new_game();
    (player.number, player.clock) = (20, clock(5000, 100));
    assert_eq!(player.play(ms(0)).most, ms(0));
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
