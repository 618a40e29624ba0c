//! Generated games on paper, which must end neither in a flag nor in needless haste.

use std::time::Duration;

use cavalcade::platform::Random;
use cavalcade::search::{GameClock, Lag};

use crate::paper_clock::*;

const MOVES: usize = 200;
const OPENING: usize = 40;

#[derive(Debug)]
struct Trial {
    control: GameClock,
    habits: Habits,
    greed: u32,
    /// The steady lag, the moves that have it, and by how many percent it varies either way.
    lag: u64,
    lagging: std::ops::Range<usize>,
    jitter: u64,
    /// Each stall's move, and their length.
    stalls: Vec<usize>,
    stall: u64,
}

impl Trial {
    fn new(random: &mut Random) -> Self {
        let mut one_of = |choices: &[u64]| *random.choose(choices).unwrap();
        let base = 1000 * one_of(&[1, 3, 10, 20, 60, 180, 600, 5400]);
        let increment = base * one_of(&[0, 0, 0, 2, 10, 10, 20, 50]) / 1000;
        let period = one_of(&[0, 0, 0, 0, 5, 40, 40, 100]) as u32;
        let ticks = [1, 1, 1, 10, 100, 1000];
        let tick = one_of(&ticks[..ticks.partition_point(|&tick| tick <= base / 20)]);
        let habits = Habits {
            tick,
            offset: one_of(&[0, tick / 2, tick - 1]),
            is_stateless: one_of(&[0, 0, 1]) == 1,
        };
        let (greed, jitter) = (one_of(&[1, 1, 2]) as u32, one_of(&[0, 0, 20, 50]));
        let lag = one_of(&[0, 2, 10, 30, 100, 150, 300, 700]).min(base / 100);
        let (stalls, stall) = (one_of(&[0, 0, 1, 2, 3]), base * one_of(&[1, 3, 5]) / 100);
        let change = 2 + random.below(80);
        Self {
            control: GameClock {
                moves_to_go: (period > 0).then_some(period),
                ..clock(base, increment)
            },
            habits,
            greed,
            lag,
            lagging: [0..MOVES, 0..MOVES, change..MOVES, 0..change][random.below(4)].clone(),
            jitter,
            stalls: (0..stalls).map(|_| random.below(MOVES * 2 / 3)).collect(),
            // A shorter one could not be told from rounding and lag.
            stall: stall.clamp(3 * tick, 5000),
        }
    }

    fn player(&self) -> Player {
        let mut player = Player::new(self.control, self.greed);
        player.habits = self.habits;
        player
    }

    fn lag_at(&self, turn: usize) -> Duration {
        ms(self.lag) * self.lagging.contains(&turn).into()
    }

    fn losses(&self, random: &mut Random) -> Vec<Duration> {
        let loss = |turn| {
            let percent = 100 - self.jitter + random.below(2 * self.jitter as usize + 1) as u64;
            self.lag_at(turn) * percent as u32 / 100
                + ms(self.stall) * self.stalls.contains(&turn).into()
        };
        (0..MOVES).map(loss).collect()
    }

    /// The time that the opening gets from a player who is told the lag, and the stalls so far.
    fn informed_opening(&self, losses: &[Duration]) -> Duration {
        let mut player = self.player();
        for (turn, &loss) in losses.iter().enumerate().take(OPENING) {
            let known = Lag {
                usual: self.lag_at(turn),
                most: self.lag_at(turn),
                stall: ms(self.stall) * self.stalls.iter().any(|&it| it < turn).into(),
                jitter: self.lag_at(turn) * self.jitter as u32 / 100,
                tick: ms(self.habits.tick),
                first_clock: self.control.remaining,
                played: turn as u32,
            };
            if player.try_to_play(loss, Some(known)).is_none() {
                break;
            }
        }
        player.thought_in(OPENING)
    }

    /// The first turn on which a player could know of all that has struck up to `flag`. A first
    /// stall cannot be foreseen, nor how many will follow. Nothing shows until it outgrows the rounding.
    fn forewarned_at(&self, flag: usize) -> usize {
        let moves_to_show = 2 + (2 * self.habits.tick).div_ceil(self.lag.max(1)) as usize;
        let lag = Some(self.lagging.start + moves_to_show)
            .filter(|_| self.lagging.start <= flag && self.lag > 0);
        let stalls = self.stalls.iter().filter(|&&turn| turn < flag);
        let last_stall = stalls.max().map(|turn| turn + 1);
        let surprise =
            Some(flag + 1).filter(|_| self.stalls.contains(&flag) && last_stall.is_none());
        lag.max(last_stall).max(surprise).unwrap_or(0)
    }

    /// Whether spending only half of what the increment leaves from then on would have got past the
    /// `flag`, even had each loss been a tenth greater. `clocks` are those that each turn began with.
    fn could_avoid(&self, flag: usize, clocks: &[GameClock], losses: &[Duration]) -> bool {
        let (first, mut player) = (self.forewarned_at(flag), self.player());
        let Some(&clock) = clocks.get(first) else {
            return false;
        };
        player.clock = clock;
        player.clock.remaining = clock.remaining.saturating_sub(ms(2 * self.habits.tick));
        (first..=flag).all(|turn| {
            let thought = clock.increment.saturating_sub(self.lag_at(turn)) / 2;
            player.charge(thought + losses[turn] * 11 / 10).is_some()
        })
    }

    /// Plays a game. Returns whether the flag fell, and what was wrong.
    fn play(&self, random: &mut Random) -> (bool, Vec<String>) {
        let (losses, mut player) = (self.losses(random), self.player());
        let (mut clocks, mut faults) = (Vec::new(), Vec::new());
        let flag = losses.iter().position(|&loss| {
            clocks.push(player.clock);
            player.try_to_play(loss, None).is_none()
        });
        if let Some(flag) = flag.filter(|&flag| self.could_avoid(flag, &clocks, &losses)) {
            faults.push(format!("a flag at move {} of {self:?}", flag + 1));
        }
        let (thought, due) = (
            player.thought_in(OPENING),
            self.informed_opening(&losses[..player.thoughts.len()]),
        );
        if thought < due / 2 {
            faults.push(format!("{thought:?} of {due:?} in {self:?}"));
        }
        (flag.is_some(), faults)
    }
}

#[test]
fn ten_thousand_games_have_no_avoidable_flag_and_no_haste() {
    let (mut faults, mut flags) = (Vec::new(), 0);
    for seed in 0..10_000 {
        let mut random = Random::new(seed);
        let (has_flagged, found) = Trial::new(&mut random).play(&mut random);
        flags += usize::from(has_flagged);
        faults.extend(found.iter().map(|fault| format!("{seed}: {fault}")));
    }
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n")
    );
    // Or the excuses above could hide anything.
    assert!(flags < 1500, "{flags} flags fell");
}

/// Plays the game of this seed, and then more of its kind, with the jitter drawn anew.
fn assert_sound(seed: u64) {
    let mut random = Random::new(seed);
    let trial = Trial::new(&mut random);
    for game in 0..50 {
        let (_, faults) = trial.play(&mut random);
        assert!(faults.is_empty(), "game {game}: {faults:?}");
    }
}

#[test]
fn jitter_in_the_first_moves_is_not_taken_for_stalls() {
    assert_sound(20_327);
}

#[test]
fn jitter_does_not_wear_down_a_clock_whose_increment_just_pays_the_lag() {
    assert_sound(22_821);
}

#[test]
fn a_few_losses_that_agree_do_not_rule_out_jitter() {
    assert_sound(28_578);
}

#[test]
fn doubt_whether_the_increment_pays_the_lag_causes_no_haste() {
    assert_sound(26_535);
}

#[test]
fn thinking_resumes_when_lag_stops_under_a_rounded_clock() {
    assert_sound(17_685);
    assert_sound(29_968);
}

#[test]
fn a_stall_of_three_ticks_does_not_wipe_out_the_lag() {
    assert_sound(35_946);
}
