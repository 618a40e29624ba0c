//! The search's tunable numbers. Each is a constant, or under the `tune` feature a UCI option.
//!
//! Margins are in evaluation units, and reductions in 1024ths of a ply.

use std::sync::atomic::AtomicI32;

/// One ply, in the units of a reduction.
pub const PLY: i32 = 1024;

pub struct Tunable {
    pub name: &'static str,
    pub default: i32,
    pub min: i32,
    pub max: i32,
    pub value: &'static AtomicI32,
}

macro_rules! params {
    ($($name:ident = $default:literal in $min:literal..=$max:literal;)*) => {
        $(
            #[inline(always)]
            pub fn $name() -> i32 {
                #[cfg(feature = "tune")]
                return values::$name.load(std::sync::atomic::Ordering::Relaxed);
                #[cfg(not(feature = "tune"))]
                $default
            }
            const _: () = assert!($min <= $default && $default <= $max);
        )*

        #[cfg(feature = "tune")]
        #[allow(non_upper_case_globals)]
        mod values {
            $(pub static $name: super::AtomicI32 = super::AtomicI32::new($default);)*
        }

        /// There are none without the `tune` feature.
        pub static TUNABLES: &[Tunable] = &[$(
            #[cfg(feature = "tune")]
            Tunable { name: stringify!($name), default: $default, min: $min, max: $max, value: &values::$name },
        )*];
    };
}

params! {
    aspiration_depth = 4 in 2..=8;
    aspiration_width = 18 in 4..=40;
    aspiration_growth_percent = 60 in 25..=120;

    hindsight_reduction = 3 in 1..=6;
    hindsight_margin = 120 in 20..=300;
    iir_depth = 4 in 2..=8;
    alpha_raise_depth = 12 in 3..=20;

    fade_plies = 170 in 100..=400;
    fade_plies_of_five_men = 24 in 10..=100;
    fade_plies_per_man = 22 in 0..=100;
    attack_force = 3 in 0..=6;
    danger_force = 2 in 0..=6;

    reverse_futility_depth = 9 in 4..=14;
    reverse_futility_margin = 80 in 30..=150;
    reverse_futility_growth = 8 in 0..=20;
    reverse_futility_improving = 56 in 0..=150;
    reverse_futility_danger = 33 in 0..=250;
    razoring_depth = 4 in 1..=8;
    razoring_margin = 320 in 100..=1000;

    null_move_depth = 2 in 1..=6;
    null_move_margin = 63 in 0..=200;
    null_move_slope = 9 in 0..=30;
    null_move_reduction = 4 in 2..=6;
    null_move_depth_divisor = 3 in 2..=6;
    null_move_eval_divisor = 214 in 80..=400;
    null_move_eval_limit = 3 in 1..=6;
    null_move_verify_depth = 14 in 8..=20;

    probcut_depth = 5 in 3..=8;
    probcut_margin = 214 in 100..=350;
    probcut_improving = 56 in 0..=100;
    probcut_reduction = 4 in 3..=6;

    late_move_base = 3 in 1..=8;
    sound_move_margin = 100 in 0..=400;
    futility_depth = 8 in 3..=12;
    futility_base = 102 in 30..=300;
    futility_margin = 102 in 30..=200;
    futility_danger = 33 in 0..=200;
    futility_history_divisor = 180 in 50..=500;
    noisy_futility_base = 159 in 0..=500;
    noisy_futility_margin = 123 in 40..=300;
    history_pruning_depth = 5 in 2..=8;
    history_pruning_margin = 2500 in 400..=3000;
    pruning_history_divisor = 3960 in 1500..=8000;
    quiet_exchange_margin = 26 in 8..=60;
    noisy_exchange_margin = 113 in 40..=160;
    check_exchange_margin = 135 in 40..=300;
    noisy_history_divisor = 26 in 8..=64;

    check_extension_replies = 2 in 0..=4;
    shallow_singular_margin = 52 in 0..=200;
    singular_depth = 5 in 4..=10;
    singular_table_slack = 3 in 2..=5;
    singular_margin_sixteenths = 19 in 6..=48;
    double_extension_margin = 21 in 0..=60;
    triple_extension_margin = 90 in 30..=200;

    reduction_base = 1080 in 0..=1800;
    reduction_scale = 420 in 250..=700;
    reduction_noisy = 1100 in 0..=2048;
    reduction_not_pv = 1220 in 0..=2048;
    reduction_was_pv = 1200 in 0..=2048;
    reduction_root = 1300 in 0..=2048;
    reduction_cut_node = 2060 in 0..=3072;
    reduction_not_improving = 630 in 0..=2048;
    reduction_evasion = 630 in 0..=2048;
    reduction_check = 1030 in 0..=3072;
    reduction_attacking_check = 980 in 0..=2048;
    reduction_near_king = 1150 in 0..=2048;
    reduction_sacrifice = 1280 in 0..=3072;
    reduction_killer = 600 in 0..=2048;
    reduction_correction = 8 in 0..=40;
    reduction_noisy_tt_move = 720 in 0..=2048;
    reduction_failed_low = 520 in 0..=2048;
    reduction_cutoffs = 1040 in 0..=2048;
    reduction_cutoff_count = 3 in 1..=6;
    reduction_history_divisor = 5 in 2..=12;
    deeper_margin = 48 in 10..=120;

    quiescence_futility = 160 in 50..=350;
    quiescence_exchange = 36 in 0..=120;
    quiescence_moves = 3 in 2..=8;
    quiescence_depth = 6 in 2..=8;
    quiescence_check_margin = 175 in 0..=500;

    ordering_escape = 4600 in 0..=5000;
    ordering_danger = 3095 in 0..=8000;
    ordering_check = 3015 in 0..=3150;
    victim_weight = 8 in 2..=13;
    history_bonus_slope = 195 in 40..=250;
    history_bonus_offset = 50 in 0..=200;
    history_bonus_limit = 975 in 400..=2000;
    history_malus_slope = 148 in 40..=250;
    history_malus_offset = 36 in 0..=200;
    history_malus_limit = 520 in 400..=2000;
    history_fail_low_percent = 104 in 0..=200;
    history_surplus = 78 in 20..=300;
    history_kept_64ths = 44 in 16..=64;
    history_eval_limit = 285 in 0..=1000;
    history_eval_slope = 3 in 0..=10;
    history_eval_offset = 26 in 0..=100;

    correction_pawn_weight = 31 in 0..=128;
    correction_non_pawn_weight = 36 in 0..=128;
    correction_minor_weight = 18 in 0..=128;
    correction_move_weight = 27 in 0..=128;
    correction_pair_weight = 45 in 0..=128;
    correction_rate = 315 in 32..=384;

    hunt_score = 900 in 200..=1500;
    hunt_lopsided_permille = 1000 in 0..=3000;
    hunt_permille = 4 in 0..=100;
    hunt_moves = 20 in 5..=40;
    proof_check = 4 in 1..=20;
    proof_quiet = 24 in 1..=60;
    proof_reply = 3 in 0..=10;
    proof_killer = 32 in 0..=64;
    proof_defence = 8 in 1..=20;
    proof_flight = 14 in 0..=30;
    proof_capture_divisor = 38 in 10..=200;
    proof_patience = 6 in 1..=20;

    sharing_depth = 3 in 2..=12;
    sharing_depth_of_three = 7 in 2..=16;
    claim_slack = 1 in 0..=3;

    time_horizon = 22 in 12..=40;
    time_first_permille = 580 in 300..=1000;
    time_growth_permille = 7 in 0..=20;
    time_hard_percent = 560 in 200..=700;
    time_unstable_percent = 142 in 100..=250;
    time_stability_step = 9 in 2..=20;
    time_stable_percent = 86 in 50..=100;
    time_score_drop_limit = 60 in 10..=100;
    time_share_base_percent = 205 in 190..=300;
    time_share_slope_percent = 167 in 80..=185;
}
