//! Plays out a short game from its notation, and looks at a Chess960 start.

use std::error::Error;

use cavalcade::{Game, Position};

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Game::default();
    for text in "e4 e5 Bc4 Nc6 d1h5 g8f6 Qxf7".split(' ') {
        let position = game.position();
        let mv = position.parse_move(text)?;
        let choices = position.legal_moves().len();
        println!("{:6} {mv}, one of {choices} legal moves", position.san(mv)?);
        game.play(mv)?;
    }
    println!("{}", game.position());
    println!("{}", game.outcome().ok_or("the game is not over")?);

    let start = Position::chess960(0).ok_or("there is no such start")?;
    println!("\nThe first start of Chess960 is {start}");
    if let Err(cause) = start.parse_move("O-O") {
        println!("There, {cause}");
    }
    Ok(())
}
