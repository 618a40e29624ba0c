//! Opening books. `tests/clients/test_books.py` compares many more positions with python-chess.

use crate::support::*;

/// At the start it has e4, d4, g4 with no weight, and an illegal move. After e4 it has a6.
const BOOK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/book.bin");

fn with_book(script: &str) -> String {
    let options =
        format!("setoption name BookFile value {BOOK}\nsetoption name OwnBook value true");
    output(&[], format!("{options}\n{}", script.replace("; ", "\n")))
}

#[test]
fn moves_come_by_their_weights() {
    let text = with_book(&"go depth 1; ".repeat(400));
    let count = |mv: &str| lines_starting(&text, &format!("bestmove {mv}")).len();
    assert_eq!(count("e2e4") + count("d2d4"), 400);
    // Seven standard deviations either way.
    assert!((40..=160).contains(&count("d2d4")), "{}", count("d2d4"));
}

#[test]
fn only_a_search_for_a_move_to_play_uses_the_book() {
    let plays_book = |commands: &str| {
        with_book(&format!("position startpos moves e2e4; {commands}")).contains("bestmove a7a6")
    };
    for commands in [
        "go depth 60",
        "go wtime 9999999 btime 9999999",
        "setoption name Skill Level value 0; go nodes 9",
    ] {
        assert!(plays_book(commands), "{commands}");
    }
    for commands in [
        "setoption name OwnBook value false; go depth 7",
        "setoption name BookFile value <empty>; go depth 7",
        "setoption name UCI_AnalyseMode value true; go depth 7",
        "setoption name MultiPV value 2; go depth 7",
        "go depth 7 searchmoves e7e5 c7c5",
        "go mate 1",
        "go infinite; stop",
    ] {
        assert!(!plays_book(commands), "{commands}");
    }
    let nodes = |text: String| {
        text.rsplit_once(" nodes ")
            .unwrap()
            .0
            .rsplit('\n')
            .next()
            .map(String::from)
    };
    assert_eq!(nodes(with_book("bench 5")), nodes(output(&[], "bench 5")));
}

#[test]
fn a_damaged_book_is_named_and_left_out() {
    let (folder, good) = (scratch_folder("books"), std::fs::read(BOOK).unwrap());
    for (name, bytes, cause) in [
        ("cut", &good[..40], "truncated"),
        (
            "turned",
            &[&good[64..], &good[..64]].concat(),
            "out of order",
        ),
        (
            "text",
            b"2. Nf3 Nc6 3.Bb51. e4 e5 2. Nf3 ",
            "not a Polyglot book",
        ),
        ("zeroes", &[0; 64], "no positions"),
        ("empty", &[], "no positions"),
    ] {
        let path = folder.join(name);
        std::fs::write(&path, bytes).unwrap();
        let text = output(
            &[],
            format!(
                "setoption name OwnBook value true\nsetoption name BookFile value {}\ngo depth 2",
                path.display()
            ),
        );
        assert!(
            text.contains(&format!("{}: it ", path.display())) && text.contains(cause),
            "{text}"
        );
        assert!(text.contains("bestmove"));
        assert_eq!(
            run(&["play", "--book", path.to_str().unwrap()], "")
                .status
                .code(),
            Some(2)
        );
    }
}

#[test]
fn xboard_and_play_use_the_book() {
    let mut client = Client::new();
    let listed = client.ask(
        &format!("xboard\nnew\noption BookFile={BOOK}\noption OwnBook=1\nbk\nping 1"),
        "pong",
    );
    assert!(listed.ends_with(" e4 30\n d4 10\n\npong 1\n"), "{listed}");
    assert!(client.ask("usermove e2e4", "move").ends_with("move a7a6\n"));
    assert!(output(&["play", "--book", BOOK], "e4\n").contains("Black plays a6"));
}
