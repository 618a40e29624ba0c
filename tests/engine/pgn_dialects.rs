//! PGN beyond the standard: what is read, what is refused rather than misread, and how it comes out.

use std::io::{self, Read};

use cavalcade::chess::Color;
use cavalcade::notation::pgn::{Element, Reader};
use cavalcade::notation::san;
use cavalcade::notation::text::decoded;
use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use proptest::prelude::*;

use crate::pgn::{movetext, records, summaries};
use crate::support::*;

const ITALIAN: &str = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5";
const ITALIAN_READ: &str = "e2e4 e7e5 g1f3 g8f6 f1c4 f8c5";

fn exported(text: impl AsRef<[u8]>) -> String {
    let games = records(text).into_iter();
    String::from_utf8(games.flat_map(|game| game.to_bytes()).collect()).unwrap()
}

fn annotated(text: &str) -> String {
    String::from_utf8(run(&["analyse", "-", "--depth", "1", "--pgn"], text).stdout).unwrap()
}

fn assert_refused(text: &str, cause: &str) {
    let found = summaries(text);
    assert!(
        found.len() == 1 && found[0].contains(cause),
        "{text}: {found:?}"
    );
}

#[test]
fn an_arbiters_result_is_no_move() {
    for (tag, end, expected) in [
        ("0-0", "0-0", "0-0"),
        ("0-0", "0–0 {both late}", "0-0"),
        ("0-0", "*", "0-0"),
        ("-:-", "-:-", "0-0"),
        ("0-0", "4. 0-0", "e1g1 0-0"),
        ("0-0", "4. 0-0 0-0", "e1g1 0-0"),
        ("0-0", "0-0 {a} 0-0 0-0", "e1g1 e8g8 0-0"),
        ("0-0", "4. O-O 0-0 *", "e1g1 e8g8 0-0"),
        ("*", "0-0", "e1g1 *"),
        ("1/2-0", "½-0", "1/2-0"),
        ("?", "0-1/2", "0-1/2"),
        ("+:-", "+:-", "1-0"),
        ("0-1", "-:+", "0-1"),
        ("1 - 0", "*", "1-0"),
        ("*", "1—0", "1-0"),
    ] {
        let text = format!("[Result \"{tag}\"] {ITALIAN} {end}\n\n[Event \"b\"] 1. d4 *");
        let expected = [format!("{ITALIAN_READ} {expected}"), "d2d4 *".into()];
        assert_eq!(summaries(&text), expected, "{text}");
        assert_eq!(summaries(exported(&text)), expected, "{text}");
    }
    let castled = records(format!("[Result \"0-0\"] {ITALIAN} 0-0 {{a}} d6 0-0 {{b}}"));
    assert!(movetext(&castled[0]).ends_with("4. O-O {a} 4... d6 {b} *"));
}

#[test]
fn a_game_has_one_result() {
    let conflict = "the Result tag says 1-0, but the moves end with 0-1";
    assert_refused("[Result \"1-0\"] 1. e4 e5 0-1", conflict);
    assert_refused("[Result \"0-0\"] 1. e4 e5 ½-½", "says 0-0");
    for text in ["[Result \"1-0\"] 1. e4 *", "[Result \"*\"] 1. e4 1-0"] {
        assert!(exported(text).ends_with("[Result \"1-0\"]\n\n1. e4 1-0\n\n"));
    }
    assert!(exported("[Result \"adjourned\"] 1. e4").contains("\"adjourned\""));
}

#[test]
fn a_pieces_letter_never_becomes_a_pawns_move() {
    for (text, cause) in [
        ("[Event \"a\"] 1. N f3 d5 *", "'N' is not a move"),
        ("[Event \"a\"] N f3 *", "'N' is not a move"),
        ("1. e4 e5 2. N {a} f3 *", "'N' is not a move"),
        ("1. e4 N f6 *", "'N f6' could be"),
        ("1. e4 e5 2. Nf3 D f6 *", "'D f6' could be"),
        ("1. e4 e5 2. B c4 *", "'B' is not a move"),
        ("1. e4 e5 2. ♘ f3 *", "'♘' is not a move"),
        ("1. e4 e5 2. Cc3 *", "'Cc3' is not a move"),
        ("1. d4 e5 2. Dxe5 *", "'Dxe5' is not a move"),
        ("1. bb4 *", "'bb4' is illegal"),
    ] {
        assert_refused(text, cause);
    }
    assert_eq!(
        movetext(&records("1. e4 N e5 D 2. f4 N 2... f6 3. RR D2D4")[0]),
        "1. e4 $146 e5 $201 2. f4 $146 f6 $145 3. d4 *"
    );
}

#[test]
fn typeset_games_are_read() {
    let text = "1.\u{202f}e4‼\u{2009}e5⁉→ 2.\u{3000}♘f3⁈± ♞\u{fe0e}f6⁇ 3.♗c4→ ♝c5+− \
        4.O—O \u{41e}‑\u{41e} 5.♘×e5⨀ ♟d6 1—0";
    assert_eq!(
        movetext(&records(text)[0]),
        "1. e4 $3 e5 $5 $41 2. Nf3 $6 $16 Nf6 $4 3. Bc4 $40 Bc5 $18 4. O-O O-O 5. Nxe5 $23 d6 1-0"
    );
    assert_eq!(
        summaries("[FEN\u{a0}\"4k3/P7/8/8/8/8/8/4K3 w\"] a8=♕†"),
        ["a7a8q *"]
    );
}

#[test]
fn a_comment_may_quote_another() {
    for (text, expected) in [
        (
            "{line: 1... c5 {+0.25/18} } e5",
            "{line: 1... c5 (+0.25/18)} 1... e5",
        ),
        (
            "{a {b} c5\nd4 {c {d}}} e5 {e}",
            "{a (b) c5 d4 (c (d))} 1... e5 {e}",
        ),
        ("{a { b} e5 {c} Nf3", "{a ( b} 1... e5 {c} 2. Nf3"),
        ("{a { b} e5 ; }\n", "{a ( b} 1... e5 {)}"),
    ] {
        let read = records(format!("1. e4 {text} *\n[Event \"}}\"] *"));
        assert_eq!(movetext(&read[0]), format!("1. e4 {expected} *"));
        assert_eq!(read.len(), 2);
    }
    assert_refused("1. e4 {a} e5 } *", "'}' closes nothing");
}

#[test]
fn a_remark_after_the_result_stays_with_its_game() {
    for (text, expected) in [
        ("\n\n{a}", &["1. e4 {a} 1-0"][..]),
        (" {a}\n\n\n{b}\n\n; c\n", &["1. e4 {a} {b} {c} 1-0"]),
        ("\n\n{a}\n[Event \"b\"] d4", &["1. e4 {a} 1-0", "1. d4 *"]),
        ("\n\n{a}\n\n{b} 1. d4", &["1. e4 {a} 1-0", "{b} 1. d4 *"]),
        (" {a}\n1. d4", &["1. e4 {a} 1-0", "1. d4 *"]),
    ] {
        let read = records(format!("1. e4 1-0{text}"));
        assert_eq!(read.iter().map(movetext).collect::<Vec<_>>(), expected);
    }
    let reviewed = annotated("1. e4 e5 1-0\n\n{Remark}");
    assert!(reviewed.contains("Remark}"), "{reviewed}");
}

#[test]
fn a_game_from_a_pipe_need_not_wait_for_the_next() {
    struct Silent;
    impl Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("this would wait for ever")
        }
    }
    let pipe = decoded("1. e4 {café {} 1-0 {a}\n\n".as_bytes().chain(Silent));
    let game = Reader::new(pipe).without_final_remarks().next();
    assert_eq!(
        movetext(&game.unwrap().unwrap().unwrap()),
        "1. e4 {café (} {a} 1-0"
    );
}

#[test]
fn a_game_reads_the_same_in_any_encoding() {
    let western = "[White \"Šulskis\"]\n[Black \"Bjørn Hübner\"]\n\n\
        1.\u{a0}e4 {«D»} e5± {l’œuvre} 2.Nf3 2…Nc6 ½–½\n\n";
    let clean = exported(western);
    assert!(clean.contains("\"Šulskis\"") && clean.contains("Nc6 1/2-1/2"));
    assert_eq!(
        exported(format!("\u{feff}{western}").repeat(2)),
        clean.repeat(2)
    );
    let late = format!("{}1. e4 {{très bien}} *", "\n".repeat(1_100_000));
    for (encoding, text) in [
        (WINDOWS_1252, western),
        (WINDOWS_1252, &late),
        (WINDOWS_1251, "[White \"Таль\"]\n\n1. e4 {Лучший ход} *"),
        (
            WINDOWS_1250,
            "[White \"Dvořák, Šimon\"]\n\n1. e4 {Černý měl příliš málo času} *",
        ),
        (SHIFT_JIS, "1. e4 {マスターの手です} e5 *"),
        (
            SHIFT_JIS,
            "[Event \"ソフトの能力表\"]\n1. e4 {ボードのマス} e5 *",
        ),
        (GBK, "1. e4 {这是一步好棋，白方占优} e5 *"),
        (BIG5, "1. e4 {這是一步好棋，白方成功了} e5 *"),
        (EUC_KR, "1. e4 {아주 좋은 수입니다} e5 *"),
    ] {
        assert_eq!(exported(encoding.encode(text).0), exported(text));
    }
    let doubtful = b"[White \"C\xe1mpora\"]\n[Result \"\xbd-\xbd\"]\n\n1. e4 e5 \xbd-\xbd";
    assert_eq!(summaries(doubtful), ["e2e4 e7e5 1/2-1/2"]);
    assert_eq!(summaries(b"1.\xa0e4 e5 \xbd-\xbd"), ["e2e4 e7e5 1/2-1/2"]);

    let long = "é♘ ".repeat(30_000);
    let comment = Element::Comment(long.trim().into());
    assert_eq!(records(format!("{{{long}}} *"))[0].movetext, [comment]);
}

#[test]
fn the_variant_tag_is_believed() {
    let fen = "[FEN \"1k6/pppp4/8/8/8/8/PPP5/1K4R1 w Kq - 0 1\"]";
    for tags in [
        format!("[Variant \"Chess960\"]{fen}"),
        format!("{fen}[Variant \"960\"]"),
    ] {
        assert_eq!(summaries(format!("{tags} 1. O-O *")), ["b1g1 *"]);
    }
    let stale = "[Variant \"Standard\"][FEN \"4k3/8/8/8/8/8/8/1R2K3 w Q - 0 1\"] 1. O-O-O *";
    assert_refused(stale, "no right to castle");
    for name in [
        "Odds Chess",
        "Knight odds",
        "wild/0",
        "wild/8a",
        "Standard Chess",
    ] {
        assert_eq!(summaries(format!("[Variant \"{name}\"] e4")), ["e2e4 *"]);
    }
    for name in ["Antichess", "wild/17", "Crazyhouse960", "Three-check"] {
        assert_refused(&format!("[Variant \"{name}\"] e4"), name);
    }
}

#[test]
fn games_come_out_in_export_format() {
    let tags_after_result = |text: &str| {
        let text = exported(text);
        let tags = text.lines().skip(7).take_while(|line| !line.is_empty());
        tags.collect::<String>()
    };
    assert_eq!(
        tags_after_result("[fen \"4k3/8/8/8/8/8/8/4K2R w K\"][SetUp \"0\"][A \"b\"] O-O"),
        "[SetUp \"1\"][FEN \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\"][A \"b\"]"
    );
    assert_eq!(
        tags_after_result("[FEN \"1r2k3/8/8/8/8/8/8/5KR1 w Kq - 0 1\"] O-O"),
        "[Variant \"Chess960\"][SetUp \"1\"][FEN \"1r2k3/8/8/8/8/8/8/5KR1 w Kq - 0 1\"]"
    );
    let text = exported(format!("e4 {{{}}}", "50 % [a] [%clk 0:01:00] ".repeat(30)));
    assert_eq!(text.matches("[%clk 0:01:00]").count(), 30);
    for line in text.lines().skip(7) {
        assert!(line.len() < 80 && !line.starts_with(['%', '[']), "{line}");
    }
}

#[test]
fn nothing_in_a_game_commands_the_terminal() {
    let text = "[White \"a\x1b[2J\u{9b}\x07\"][A \"\x1b\x7f\"] 1. e4 {\x1b]0;b\u{9c}} *";
    let written = annotated(text);
    assert!(
        !written.replace('\n', "").contains(char::is_control),
        "{written:?}"
    );
    assert!(written.contains("[White \"a [2J  \"]"), "{written}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_decoration_changes_a_games_moves(
        seed in 0..1000_u64,
        gaps in prop::collection::vec(
            "[ \n\u{a0}\u{2003}]{1,2}|\r\n|(!\\?|⁈|→|±| \\+-| \\$7) | ?\\{[a-h1-8 N(é.]{0,9}(\\{e4\\})?\\} ?| ;[a-h1-8 {}]{0,9}\n",
            1..30,
        ),
    ) {
        let game = random_game(seed);
        let mut text = format!("[FEN \"{}\"]", cavalcade::notation::fen::write(game.start()));
        let moves = san::write_each(game.start(), game.moves()).map(|(position, name)| {
            match position.side_to_move() {
                Color::White => format!("{} {name}", san::move_number(&position)),
                Color::Black => name,
            }
        });
        for (mv, gap) in moves.zip(gaps.iter().cycle()) {
            text.extend([mv.replace('N', "♘").replace('-', "–"), gap.clone()]);
        }
        let read = records(&text)[0].game().unwrap();
        prop_assert_eq!(read.moves(), game.moves());
    }
}
