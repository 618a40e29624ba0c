//! The library's side of `tools/compare_interfaces.py`: `library-tasks TASK SIZE FILE`. It does the
//! task for each line of the file, which is a FEN, or for `replay` a game's moves.

use std::error::Error;

use cavalcade::{Engine, Game, Limits, Perft, PerftMethod, Position};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, task, size, file] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: library-tasks TASK SIZE FILE".into());
    };
    let (size, text): (u32, _) = (size.parse()?, std::fs::read_to_string(file)?);
    let positions = text.lines().map(Position::from_fen);
    match task.as_str() {
        "perft" | "stats" => {
            let perft = Perft::new(PerftMethod::Bulk, 1, 0)?;
            for position in positions {
                let nodes = match task.as_str() {
                    "perft" => perft.count(&position?, size)?,
                    _ => perft.statistics(&position?, size)?.nodes,
                };
                println!("Nodes searched: {nodes}");
            }
        }
        "nodes" | "mate" => {
            let limits = match task.as_str() {
                "nodes" => Limits::new().nodes(size.into()),
                _ => Limits::new().mate(size),
            };
            let mut engine = Engine::new()?;
            for position in positions {
                engine.new_game();
                let answer = engine.search(&Game::new(position?), &limits)?;
                println!("bestmove {:?}", answer.best_move.ok_or("there is no move")?);
            }
        }
        "eval" => {
            let engine = Engine::new()?;
            for position in positions {
                println!("Final evaluation {}", engine.evaluate(&position?));
            }
        }
        "replay" => {
            let mut game = Game::default();
            for word in text.split_whitespace() {
                game.play(game.position().parse_move(word)?)?;
            }
            println!("{}", game.position());
        }
        _ => return Err(format!("there is no task '{task}'").into()),
    }
    Ok(())
}
