//! Shows the two best lines as the search deepens, until another thread stops it.

use std::error::Error;
use std::thread;
use std::time::Duration;

use cavalcade::{Engine, Game, Limits, Setting};

fn main() -> Result<(), Box<dyn Error>> {
    let mut engine = Engine::new()?;
    engine.set(Setting::MultiPv(2))?;
    let game =
        Game::new("r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3".parse()?);

    let mut search = engine.start(&game, &Limits::new())?;
    let handle = search.stop_handle();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(500));
        handle.stop();
    });
    for line in search.by_ref().flat_map(|analysis| analysis.lines) {
        println!("depth {:2} {:>6} {:?}", line.depth, line.score, line.moves);
    }

    let best = search.finish().best_move.ok_or("there is no legal move")?;
    println!("Best: {}", game.position().san(best)?);
    Ok(())
}
