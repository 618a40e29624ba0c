use std::io::{self, BufReader, Read};
use std::time::UNIX_EPOCH;

use cavalcade::chess::Position;
use cavalcade::notation::pgn::{self, DEEPEST_NESTING, Element, LARGEST_GAME, Reader, Record, Tag};
use cavalcade::notation::text::decoded;
use cavalcade::notation::{coordinate, fen};
use proptest::prelude::*;

use crate::support::*;

pub fn records(text: impl AsRef<[u8]>) -> Vec<Record> {
    let games = Reader::new(decoded(text.as_ref()));
    games.map(|game| game.unwrap().unwrap()).collect()
}

/// Each game's main line and result, or its error.
pub fn summaries(text: impl AsRef<[u8]>) -> Vec<String> {
    let summary = |record: Record| {
        let write = |mv| coordinate::write(mv, record.chess960);
        let moves = record
            .main_line()
            .map(|ply| ply.mv.map_or("0000".into(), write) + " ");
        moves.collect::<String>() + record.result
    };
    Reader::new(decoded(text.as_ref()))
        .map(|game| {
            game.unwrap()
                .map_or_else(|error| error.to_string(), summary)
        })
        .collect()
}

pub fn movetext(record: &Record) -> String {
    let text = String::from_utf8(record.to_bytes()).unwrap();
    text.split_once("\n\n").unwrap().1.trim().replace('\n', " ")
}

#[test]
fn move_text_is_read_however_it_is_spelt() {
    for text in [
        "1. e4 e5 2. Nf3 *",
        "1.e4 e5 2.Nf3",
        "1 e4 1... e5 2\n.\nNf3*",
        "1. e4 {a}\n1. ... e5\n\n\n2. Nf3 ; b ( {\n*",
        "1.e4 1…e5\u{a0}2.Nf3 +/- N",
        "e2e4 e7e5 g1f3",
        "1. e2-e4, e7-e5 2. Ng1-f3+=",
        "{a} 1. e4!? $14 (1. d4 (1. c4 1-0) 1... d5 {)}) (1. f4)e5$1 2. Nf3 ()",
        "% 1. d4\n# a note\n1. e4 e5\n% {\n2. Nf3",
        "1. e4 {a\n\n[Event \"quoted\"]\n% b} e5 2. Nf3",
        "\u{feff}[Event \"a\"]\r\r[Site \"b\"] [ Round\t\"1\" ]1. e4\0 e5\r\n2. Nf3\x1a",
    ] {
        assert_eq!(summaries(text), ["e2e4 e7e5 g1f3 *"], "{text}");
    }
    assert_eq!(
        summaries("1. e4 -- 2. d4 Z0 3. c4 0000 4. Nf3 @@@@ ½-½"),
        ["e2e4 0000 d2d4 0000 c2c4 0000 g1f3 0000 1/2-1/2"]
    );
}

#[test]
fn games_end_with_or_without_their_results() {
    let cases: [(&str, &[&str]); 8] = [
        ("1. e4 1-0 1. d4 0-1", &["e2e4 1-0", "d2d4 0-1"]),
        ("1. e4\n[Result \"1-0\"]\n1. d4", &["e2e4 *", "d2d4 1-0"]),
        (
            "1. e4\n\n1. d4 d5\n1. c4",
            &["e2e4 *", "d2d4 d7d5 *", "c2c4 *"],
        ),
        ("[White \"a\"]\n\n[White \"b\"]\n\n1. e4", &["*", "e2e4 *"]),
        ("[Event \"a\"]\n[Event \"b\"]\n0-1", &["*", "0-1"]),
        (
            "{a}\n; b\n[Event \"a\"]\n1. e4 1-0 {c}\n\n{d}",
            &["e2e4 1-0"],
        ),
        (
            "1. e4 *\n\u{feff}[Event \"joined\"]\n1. d4 *",
            &["e2e4 *", "d2d4 *"],
        ),
        (" \n; nothing\n", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(summaries(text), expected, "{text}");
    }
}

#[test]
fn the_fen_and_variant_tags_set_the_start() {
    let cases = [
        (
            "[FEN \"4k3/P7/8/8/8/8/8/4K2R w K - 0 9\"] 9. 0-0 Ke7 a8(N)",
            "e1g1 e8e7 a7a8n *",
        ),
        (
            "[fen \"4k3/8/8/8/8/8/8/4K2R w K\"][Variant \"fischerandom\"] O-O",
            "e1h1 *",
        ),
        (
            "[FEN \"1r2k3/8/8/8/8/8/8/5KR1 w Kq - 0 1\"] O-O O-O-O",
            "f1g1 e8b8 *",
        ),
        (
            "[Variant \"From Position\"][FEN \"4k3/8/8/8/8/8/8/4K3 b - - 0 5\"] 1... Kd7",
            "e8d7 *",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(summaries(text), [expected]);
    }
    let passed = records("1. Nf3 --")[0]
        .main_line()
        .fold(Position::start(), |position, ply| {
            ply.played_from(&position)
        });
    assert!(fen::write(&passed).ends_with(" w KQkq - 2 2"));
}

#[test]
fn a_bad_game_is_named_and_the_next_is_read() {
    let (nested, long) = (
        "(1. e4 ".repeat(DEEPEST_NESTING + 1),
        "x".repeat(LARGEST_GAME),
    );
    let cases = [
        ("1. e4\ne4 2. d4 (1-0) {1-0} 1-0", "line 4: 'e4' is illegal"),
        ("1. e4 (1. e5) *", "line 3: 'e5' is illegal"),
        ("1. e4 castles *", "line 3: 'castles' is not a move"),
        ("1. e4 {open\ne5 *", "line 3: a comment is not closed"),
        ("1. e4 (1. d4\nd5 *", "line 3: a variation is not closed"),
        ("1. e4 ) *", "line 3: ')' closes nothing"),
        ("1. e4 [%clk 1] e5 *", "line 3: '[' starts no tag"),
        ("(1. d4) 1. e4 *", "line 3: a variation has no move"),
        ("1. e4 $256 *", "line 3: '$256' is not a glyph"),
        ("1. e4 f5 2. Qh5+ -- *", "line 3: a null move cannot"),
        (
            "[Site \"open\n[Round \"1\"]\n1. e4 *",
            "line 3: the tag 'Site'",
        ),
        (
            "[Site open]\n[Round \"1\"]\n1. e4 *",
            "line 3: the tag 'Site'",
        ),
        ("[FEN \"8/8 w\"]\n1. e4 *", "line 3: the FEN's board"),
        (
            "[Variant \"Atomic\"]\n1. e4 *",
            "line 3: the variant 'Atomic'",
        ),
        (&format!("1. e4 {nested}"), "line 3: variations are nested"),
        (
            &format!("1. e4 {{{long} 1-0 }} *"),
            "line 3: the game is too large",
        ),
        (
            &format!("[Site \"{long}\"] *"),
            "line 3: the game is too large",
        ),
    ];
    for (bad, cause) in cases {
        let found = summaries(format!(
            "1. c4 *\n[Event \"2\"]\n{bad}\n\n[Event \"3\"]\n1. d4 {{a}} 1-0\n1. e5"
        ));
        let [first, error, third, last] = &found[..] else {
            panic!("{cause}: {found:?}")
        };
        assert_eq!([first, third], ["c2c4 *", "d2d4 1-0"]);
        assert!(error.starts_with(&format!("game 2, {cause}")), "{error}");
        let line = 7 + bad.matches('\n').count();
        assert!(last.starts_with(&format!("game 4, line {line}:")), "{last}");
    }
    assert_eq!(
        summaries("My 2 games\n\n[Event \"a\"]\n1. e5"),
        [
            "line 1: 'My' is not a move",
            "game 1, line 4: 'e5' is illegal: a pawn cannot move from e2 to e5"
        ]
    );
    let deepest = "(1. e4 ".repeat(DEEPEST_NESTING) + &")".repeat(DEEPEST_NESTING);
    assert_eq!(summaries(format!("1. d4 {deepest} d5")), ["d2d4 d7d5 *"]);
}

#[test]
fn a_failed_read_is_not_taken_for_the_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }
    let games = Reader::new(BufReader::new(b"1. e4 *\n\n1. d4 d5".chain(Broken)));
    assert_eq!(
        games.map(|game| game.is_ok()).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn tags_keep_their_text() {
    let cases: [(&[u8], &[u8]); 6] = [
        (b"M\xfcller", "Müller".as_bytes()),
        (br#"a \"b\" \\"#, br#"a "b" \"#),
        (br#"a "b" [c]"#, br#"a "b" [c]"#),
        (br#"a \"] b"#, br#"a "] b"#),
        (br"C:\games\", br"C:\games\"),
        (b"", b""),
    ];
    for (written, value) in cases {
        let read = records([b"[White \"", written, b"\"]\n*"].concat()).remove(0);
        assert_eq!(read.tag("white").unwrap(), value);
        assert_eq!(records(read.to_bytes())[0].tag("White").unwrap(), value);
    }
}

#[test]
fn annotations_are_written_back() {
    let text = "{a} 1.e4! e5 (1...c5?! 2.-- ; b } c\n) 2.Nf3 {d\n% e} Nc6 1-0 {f}";
    assert_eq!(
        movetext(&records(text)[0]),
        "{a} 1. e4 $1 e5 ( 1... c5 $6 2. -- {b ) c} ) 2. Nf3 {d % e} 2... Nc6 {f} 1-0"
    );
}

#[test]
fn games_saved_by_the_first_release_open() {
    let saved = include_bytes!("../fixtures/saved-by-0.1.0.pgn");
    assert_eq!(summaries(saved), ["f2f3 e7e5 g2g4 d8h4 0-1", "f1g1 e8b8 *"]);
    let rewritten: Vec<_> = records(saved).iter().flat_map(Record::to_bytes).collect();
    assert_eq!(rewritten, saved);
}

#[test]
fn the_moves_flag_takes_move_text() {
    let shown = output(
        &[
            "show",
            "--moves",
            "1.e4 e5 {a} 2.Nf3",
            "(2.f4)",
            "2...",
            "Nc6",
            "!?",
        ],
        "",
    );
    assert!(
        shown.contains("FEN: r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3")
    );
    for text in ["e4 1-0 d4", "e4 --", "[FEN \"4k3/8/8/8/8/8/8/4K3 w\"] Kd2"] {
        assert!(pgn::read_moves(&Position::start(), text).is_err(), "{text}");
    }
}

/// Mostly pieces of PGN, in any order.
fn jumble() -> impl Strategy<Value = Vec<u8>> {
    let pieces = "(e4|e5|Nf3|Nf6|d4|d5|N|♘f3|→|⁈|0-0|\\+:-|\\[Result \"(0-0|1-0|x)\"\\]|\\[Variant \"960\"\\]|\x1b|--|1\\.|2\\.\\.\\.|\\$1|!\\?|1-0|\\*|\\[A \"b\"\\]|\\[A \"|\\{c\\}|[(){}\\[\\];%\"\\\\\r\n]|\\PC) ?";
    let piece = prop_oneof![20 => pieces.prop_map(String::into_bytes), 1 => any::<[u8; 1]>().prop_map(Vec::from)];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn whatever_is_accepted_as_a_game_survives_writing(bytes in jumble()) {
        for record in Reader::new(decoded(&bytes[..])).flat_map(Result::unwrap) {
            let written = record.to_bytes();
            let again = records(&written);
            prop_assert_eq!(again.len(), 1);
            prop_assert_eq!(again[0].to_bytes(), written);
        }
    }

    #[test]
    fn no_text_breaks_out_of_a_tag_or_a_comment(text in jumble()) {
        let mut record = Record::casual(&game("", "e4 e5"), ["a", "b"], UNIX_EPOCH);
        record.result = "1-0";
        record.tags.push(Tag::new("Annotator", &text));
        record.movetext.insert(1, Element::Comment(text));
        prop_assert_eq!(summaries(record.to_bytes()), ["e2e4 e7e5 1-0"]);
        prop_assert_eq!(records(record.to_bytes())[0].tags.len(), 8);
    }
}

#[test]
fn random_games_survive_writing_and_reading() {
    for game in (0..20).map(random_game) {
        let read = records(pgn::Record::casual(&game, ["a", "b"], UNIX_EPOCH).to_bytes())[0]
            .game()
            .unwrap();
        assert_eq!((read.start(), read.moves()), (game.start(), game.moves()));
    }
}
