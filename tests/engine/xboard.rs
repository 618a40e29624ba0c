use proptest::prelude::*;

use crate::support::*;

fn session(commands: &str) -> String {
    output(
        &[],
        format!("xboard\nnew\nsd 4\n{}", commands.replace("; ", "\n")),
    )
}

#[test]
fn the_handshake_ends_with_done() {
    let text = output(&[], "xboard\nprotover 2");
    assert!(
        text.contains("ping=1 setboard=1")
            && text.contains("option=\"Skill Level -spin 20 0 20\"")
            && text.ends_with("feature done=1\n")
    );
}

#[test]
fn it_plays_either_side_and_answers_ping_after_its_move() {
    assert!(
        matches!(session("usermove e2e4; ping 7").lines().collect::<Vec<_>>()[..], [reply, "pong 7"] if reply.starts_with("move "))
    );
    assert_eq!(lines_starting(&session("go"), "move").len(), 1);
    assert_eq!(session("force; e2e4; e7e5; ping 1"), "pong 1\n");
    assert_eq!(
        lines_starting(&session("force; playother; usermove d4"), "move").len(),
        1
    );
}

#[test]
fn results_are_claimed() {
    let text = session(&format!("force; b2b3; setboard {MATE_IN_ONE}; post; go"));
    assert!(
        text.contains(" 100001 ") && text.ends_with("move a1a8\n1-0 {Checkmate: White wins}\n"),
        "{text}"
    );
    assert_eq!(
        session("force; setboard 7k/8/6K1/8/8/8/8/5Q2 w - - 0 1; playother; usermove Qf7"),
        "1/2-1/2 {Draw by stalemate}\n"
    );
}

/// If each `undo` replayed the game, this would seem to hang.
#[test]
fn a_very_long_game_is_taken_back_to_any_move() {
    let shuffles = "g1f3; g8f6; f3g1; f6g8; ".repeat(50_000);
    let undone = "undo; ".repeat(200_000);
    let text = session(&format!("force; {shuffles}{undone}undo; f3; e5; g4; go"));
    assert!(
        text.starts_with("Error (no move to take back): undo\nmove d8h4"),
        "{text}"
    );

    let mut game = random_game(2);
    while let Some(last) = game.undo() {
        let replayed = game
            .moves()
            .iter()
            .fold(*game.start(), |it, &mv| it.after(mv));
        assert_eq!(game.position().key(), replayed.key());
        game.play(last);
        assert_eq!(game.undo(), Some(last));
    }
}

#[test]
fn moves_are_taken_back() {
    assert!(session("force; f3; e5; g4; Nc6; Nc3; remove; go").contains("move d8h4"));
    assert!(session("force; f3; e5; g4; Nc6; undo; go").contains("move d8h4"));
    assert!(session("undo").starts_with("Error (no move"));
}

#[test]
fn chess960_castling_is_written_with_letters() {
    assert!(
        session("variant fischerandom; force; setboard 4R3/8/8/8/8/5k1P/7P/1K2R3 w E - 0 1; go")
            .starts_with("move O-O\n")
    );
}

#[test]
fn every_form_of_clock_gets_a_move() {
    for clock in [
        "level 40 0:01 0.1",
        "level 0 1 0; time -5; otim 3",
        "st 0",
        "st 0.05",
        "nps 1000; st 1",
        "nps 1000; level 40 5 0",
    ] {
        assert_eq!(
            lines_starting(
                &output(
                    &[],
                    format!("xboard\nnew\n{}\ngo", clock.replace("; ", "\n"))
                ),
                "move"
            )
            .len(),
            1,
            "{clock}"
        );
    }
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("usermove e2e5", "Illegal move ("),
        ("xyzzy", "Error (unknown command): xyzzy"),
        ("cores 0", "Error (Threads must be"),
        ("level 1", "Error (bad number): level"),
        ("variant atomic", "Error (unsupported variant)"),
        ("setboard 8/8 w; go", "tellusererror Illegal position"),
    ];
    for (commands, start) in cases {
        let text = session(commands);
        assert!(
            text.starts_with(start) && lines_starting(&text, "move").is_empty(),
            "{text}"
        );
    }
}

#[test]
fn it_ponders_analyses_and_moves_when_told() {
    let mut client = Client::new();
    client.ask("xboard\nnew\nhard\npost\nsd 6\ngo", "move");
    let hint = client.ask("hint", "Hint: ");
    client.ask(
        &format!("usermove {}", hint.rsplit(' ').next().unwrap()),
        "move",
    );
    client.ask("new\nst 100000\ngo\n?", "move");
    client.ask(
        &format!("force\nsetboard {MATE_IN_ONE}\nanalyze"),
        "2 100001 ",
    );
    assert!(client.ask(".", "stat01: ").ends_with(" 0 15\n"));
    assert!(
        !client
            .ask("usermove Kd2\nundo\nexit\nping 3", "pong 3")
            .contains("move ")
    );
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_ping_is_answered_in_any_order_of_commands(commands in prop::collection::vec(
        "go|force|undo|remove|\\?|analyze|exit|hard|easy|post|hint|\\.|playother|ping 1|ping 2|e4|e5|Nf3|cores 2|result \\*|(level|time|nps|option|setboard) \\PC{0,9}", 0..40,
    )) {
        let script = commands.join("\n");
        prop_assert_eq!(lines_starting(&session(&script), "pong").len(), lines_starting(&script, "ping").len());
    }
}
