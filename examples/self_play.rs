//! The engine plays a game against a weakened copy of itself.

use std::error::Error;

use cavalcade::{Color, Engine, Game, Limits, Setting};

fn main() -> Result<(), Box<dyn Error>> {
    let (mut white, mut black) = (Engine::new()?, Engine::new()?);
    black.set(Setting::SkillLevel(2))?;
    let (mut game, limits) = (Game::default(), Limits::new().nodes(2000));

    let outcome = loop {
        if let Some(outcome) = game.outcome() {
            break outcome;
        }
        let position = game.position();
        let engine = match position.side_to_move() {
            Color::White => {
                print!("{}. ", position.fullmove_number());
                &mut white
            }
            Color::Black => &mut black,
        };
        let mv = engine
            .search(&game, &limits)?
            .best_move
            .ok_or("there is no legal move")?;
        print!("{} ", position.san(mv)?);
        game.play(mv)?;
    };
    println!("\n{outcome}");
    Ok(())
}
