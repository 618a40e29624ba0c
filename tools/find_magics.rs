//! Finds the magic factors of the slider tables, and prints `src/chess/magic_factors.rs`.

use cavalcade::chess::sliders::Rays;
use cavalcade::chess::{Bitboard, Square};
use cavalcade::platform::Random;
use clap::Parser;

/// Prints the source of src/chess/magic_factors.rs.
#[derive(Parser)]
struct Arguments {
    /// The default gives the factors that the engine uses
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// Tries sparse random factors until one sends no two different attack sets to the same slot.
fn find_factor(square: Square, straight: bool, random: &mut Random) -> u64 {
    let rays = Rays::of(square, straight);
    let mask = rays.blocker_mask();
    let next_subset =
        |subset: &u64| Some(subset.wrapping_sub(mask) & mask).filter(|&next| next != 0);
    let cases: Vec<_> = std::iter::successors(Some(0), next_subset)
        .map(|blockers| (blockers, rays.attacks(blockers)))
        .collect();
    // Each slot remembers the factor that wrote it, which saves clearing between tries.
    let mut slots = vec![(0, 0); cases.len()];
    loop {
        let factor = random.bits() & random.bits() & random.bits();
        let fits = |&(blockers, attacks): &(u64, u64)| {
            let slot = &mut slots[(blockers.wrapping_mul(factor) >> mask.count_zeros()) as usize];
            let (writer, written) = std::mem::replace(slot, (factor, attacks));
            writer != factor || written == attacks
        };
        if cases.iter().all(fits) {
            return factor;
        }
    }
}

fn main() {
    let mut random = Random::new(Arguments::parse().seed);
    println!("//! Written by `cargo find-magics`.");
    for (name, straight) in [("ROOK", true), ("BISHOP", false)] {
        println!("\n#[rustfmt::skip]\npub const {name}: [u64; 64] = [");
        let factors: Vec<_> = Bitboard::FULL
            .into_iter()
            .map(|square| format!("{:#018x},", find_factor(square, straight, &mut random)))
            .collect();
        for row in factors.chunks(4) {
            println!("    {}", row.join(" "));
        }
        println!("];");
    }
}
