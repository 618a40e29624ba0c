//! Taking over the terminal for the full-screen game, and giving it back.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam::channel::{Receiver, bounded};
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event};
use ratatui::crossterm::{cursor, execute};

use super::board_view::Look;
use super::screen::Screen;
use super::{LiveGame, saving};
use crate::platform::termination::Interception;

/// How often the screen catches up with the clocks and the engine.
const FRAME: Duration = Duration::from_millis(50);
/// The engine's clock runs until its move is noticed.
const THINKING_FRAME: Duration = Duration::from_millis(15);
const QUEUED_EVENTS: usize = 256;

pub fn run(game: LiveGame) -> io::Result<()> {
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        default_hook(panic);
    }));
    let signals = Interception::begin()?;
    let look = match std::env::var_os("NO_COLOR") {
        Some(value) if !value.is_empty() => Look::Plain,
        _ => Look::Coloured,
    };
    let mut screen = Screen::new(game, look);
    let played = play(&mut screen, &signals);
    restore();

    let game = &mut screen.game;
    if !game.has_quit && game.sheet.is_unsaved() {
        // There is nobody left to ask.
        game.save_as(saving::free_name("interrupted"));
    }
    for message in &game.messages {
        let _ = writeln!(io::stdout(), "{message}");
    }
    played.or_else(|cause| if is_open() { Err(cause) } else { Ok(()) })
}

fn play(screen: &mut Screen, signals: &Interception) -> io::Result<()> {
    let mut terminal = ratatui::try_init()?;
    execute!(io::stdout(), EnableMouseCapture)?;
    let listener = Arc::new(());
    let events = read_events(Arc::downgrade(&listener))?;
    while !screen.game.has_quit && !signals.is_exit_requested() && is_open() {
        screen.game.listen(false);
        screen.game.study();
        terminal.draw(|frame| screen.draw(frame))?;
        let is_thinking = screen.game.opponent.is_thinking();
        let frame = if is_thinking { THINKING_FRAME } else { FRAME };
        if let Ok(event) = events.recv_timeout(frame) {
            screen.handle(event?);
        }
    }
    Ok(())
}

/// A terminal that has been closed no longer answers as one.
fn is_open() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn restore() {
    let _ = execute!(io::stdout(), DisableMouseCapture, cursor::Show);
    let _ = ratatui::try_restore();
}

/// Events are read on a thread of their own, because crossterm never returns from reading a
/// terminal that has been closed. The thread ends when `listener` has gone.
fn read_events(listener: Weak<()>) -> io::Result<Receiver<io::Result<Event>>> {
    let (sender, events) = bounded(QUEUED_EVENTS);
    let read = move || {
        while listener.strong_count() > 0 {
            let event =
                event::poll(FRAME).and_then(|is_ready| is_ready.then(event::read).transpose());
            if let Some(event) = event.transpose() {
                let _ = sender.send(event);
            }
        }
    };
    std::thread::Builder::new()
        .name("input".into())
        .spawn(read)?;
    Ok(events)
}
