use std::time::{Duration, UNIX_EPOCH};

use cavalcade::chess::Position;
use cavalcade::notation::text::{LONGEST_LINE, Lines, TooLong};
use cavalcade::notation::{coordinate, epd, fen, pgn, san};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn every_legal_move_survives_writing_and_reading() {
    for position in random_positions(0..20) {
        for mv in position.legal_moves() {
            assert_eq!(san::parse(&position, &san::write(&position, mv)), Ok(mv));
            for chess960 in [false, true] {
                assert_eq!(
                    coordinate::parse(&position, &coordinate::write(mv, chess960)),
                    Some(mv)
                );
                assert_eq!(
                    san::parse(&position, &coordinate::write(mv, chess960)),
                    Ok(mv)
                );
            }
        }
    }
}

const BUSY: &str = "r3k2r/1P6/8/3pP3/2n5/1P1B4/8/RN2KN1R w KQkq d6 0 1";

#[test]
fn moves_are_read_as_people_write_them() {
    let cases = [
        ("b8=Q+", "b8Q|b8=Q|b8q|b8(Q)|b7b8q|b7-b8=Q +|b8=Q+!?"),
        ("exd6", "exd6 e.p.|exd6ep|ed6|e5d6|e5xd6|e:d6"),
        ("bxc4", "bxc4|bc4"),
        ("Bxc4", "Bxc4|Bc4|Bd3xc4|D3C4"),
        ("Be4", "be4|Be4!!"),
        ("Nbd2", "Nbd2|nbd2|Nb1-d2"),
    ];
    let busy = position(BUSY);
    for (proper, forms) in cases {
        for form in forms.split('|') {
            assert_eq!(
                san::parse(&busy, form)
                    .map(|mv| san::write(&busy, mv))
                    .as_deref(),
                Ok(proper),
                "{form}"
            );
        }
    }
    for form in ["O-O", "0-0", "o-o", "OO", "e1g1", "e1h1", "Kg1", "0-0 +"] {
        assert!(
            san::parse(&position(KIWIPETE), form).unwrap().is_castle(),
            "{form}"
        );
    }
    assert_eq!(
        san::split_moves("Qd1 + exd6 e.p.  Nf3,e4 !?"),
        ["Qd1 +", "exd6 e.p.", "Nf3", "e4 !?"]
    );
}

#[test]
fn a_refused_move_gets_its_reason() {
    let pinned = "4r1k1/8/8/8/8/8/4N3/R3K2R w K - 0 1";
    let cases = [
        (BUSY, "Nd2", "Nbd2 or Nfd2"),
        (BUSY, "b8", "b8=Q+ or b8=N"),
        (BUSY, "b8=K", "cannot promote to a king"),
        (BUSY, "e4e5", "e4 is an empty square"),
        (BUSY, "d5d4", "opponent's piece"),
        (BUSY, "d3b5", "blocked on c4"),
        (BUSY, "d3d4", "a bishop cannot move"),
        (BUSY, "Qd1", "no queen"),
        (BUSY, "Bxe4", "nothing to capture"),
        (BUSY, "a1b1", "own knight"),
        (BUSY, "O-O", "blocked on f1"),
        (BUSY, "Bcx3", "not a move"),
        (pinned, "Nc3", "king in check"),
        (pinned, "O-O-O", "no right"),
        ("5rk1/8/8/8/8/8/8/4K2R w K - 0 1", "e1g1", "pass through"),
    ];
    for (start, text, reason) in cases {
        let message = san::parse(&position(start), text).unwrap_err().to_string();
        assert!(
            message.contains(reason) && message.contains(text),
            "{message}"
        );
    }
}

#[test]
fn untidy_fens_are_repaired() {
    let cases = [
        ("4k3/8/8/8/8/8/8/4K2R w", "4k3/8/8/8/8/8/8/4K2R w - - 0 1"),
        (
            "4k3/8/8/8/8/8/8/4K2R  w\tKQkq e6 3 0",
            "4k3/8/8/8/8/8/8/4K2R w K - 3 1",
        ),
        (
            "4k3/8/8/8/8/8/8/4K1R1 w K - 0 1",
            "4k3/8/8/8/8/8/8/4K1R1 w - - 0 1",
        ),
        (
            "r3k3/8/8/8/8/8/8/4K2R w Ha - 0 1",
            "r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1",
        ),
    ];
    for (untidy, tidy) in cases {
        assert_eq!(fen::write(&position(untidy)), tidy);
    }
    let x_fen = fen::parse_variant("1r1k4/1p6/8/8/8/8/8/RK2R2R w EQq - 0 1", true).unwrap();
    assert_eq!(fen::write(&x_fen), "1r1k4/1p6/8/8/8/8/8/RK2R2R w EAb - 0 1");
}

#[test]
fn epd_operations_are_read() {
    let record = epd::parse(r#"6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8 + Ra7; am Kd2; c0 "x"; id "a;b"; hmvc 7;D1  15 ; D2 0"#).unwrap();
    assert_eq!(
        (
            record.best_moves.len(),
            record.avoid_moves.len(),
            record.id.as_deref()
        ),
        (2, 1, Some("a;b"))
    );
    assert_eq!(
        (record.position.halfmove_clock(), record.perft_counts),
        (7, vec![(1, 15), (2, 0)])
    );
    for (tail, cause) in [
        (";D1 2O", "D1 2O"),
        (";D1", "D1"),
        ("; bm", "bm"),
        ("; bm Rb2", "Rb2"),
        (" 20", "20"),
    ] {
        let message = epd::parse(&format!("{MATE_IN_ONE}{tail}"))
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let read = |bytes: &[u8]| {
        Lines::new(bytes)
            .map(|line| line.map(|line| (line.number, line.text)).unwrap())
            .collect::<Vec<_>>()
    };
    let clean = "one é\n\ntwo\nthree";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}\r\n")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<_>>()
    };
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{clean}\n\0\0\x1a").into_bytes(),
        clean.replace('\n', " \0\n\0").into_bytes(),
        clean.chars().map(|letter| letter as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in variants {
        assert_eq!(
            read(&variant),
            [
                (1, Ok("one é".into())),
                (3, Ok("two".into())),
                (4, Ok("three".into()))
            ]
        );
    }
    assert_eq!(
        read(("x".repeat(LONGEST_LINE + 1) + "\nnext").as_bytes()),
        [(1, Err(TooLong)), (2, Ok("next".into()))]
    );
}

#[test]
fn pgn_has_its_tags_and_numbers() {
    let leap_day = UNIX_EPOCH + Duration::from_secs(1_709_208_000);
    let mut record = pgn::Record::casual(
        &game("6k1/5ppp/8/8/8/8/8/R3K3 b - - 0 7", "Kh8 Ra8"),
        ["A \"B\"", "C"],
        leap_day,
    );
    record.result = "1-0";
    let text = String::from_utf8(record.to_bytes()).unwrap();
    for part in [
        "[Date \"2024.02.29\"]",
        "[White \"A \\\"B\\\"\"]",
        "[SetUp \"1\"]",
        "\n\n7... Kh8 8. Ra8# 1-0\n",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

/// `valid`, with a few characters replaced.
pub fn nearly(valid: &'static str) -> impl Strategy<Value = String> {
    let edit = (0..valid.len(), "[ /;\"1-9a-hKQRBNPkqrbnpw-]{0,2}|\\PC");
    prop::collection::vec(edit, 1..4).prop_map(move |edits| {
        let mut letters: Vec<_> = valid.chars().map(String::from).collect();
        edits
            .into_iter()
            .for_each(|(index, text)| letters[index] = text);
        letters.concat()
    })
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn whatever_is_accepted_as_a_position_can_be_played(text in prop_oneof!["\\PC*", nearly(KIWIPETE), nearly(BUSY), nearly("4k3/8/8/8/8/8/8/RK5R w HA - bm O-O; id \"x\";D1 5")]) {
        for position in [fen::parse(&text).ok(), epd::parse(&text).ok().map(|record| record.position)].into_iter().flatten() {
            for mv in position.legal_moves() {
                prop_assert_eq!(fen::parse(&fen::write(&position.after(mv))), Ok(position.after(mv)));
            }
        }
    }

    #[test]
    fn whatever_is_accepted_as_a_move_is_legal(text in "\\PC{0,6}|[KQRBNPOa-h1-8x=+#0-]{1,6}") {
        for position in [Position::start(), position(BUSY)] {
            let readings = [san::parse(&position, &text).ok(), coordinate::parse(&position, &text)];
            prop_assert!(readings.iter().flatten().all(|mv| position.legal_moves().contains(mv)));
        }
    }

    #[test]
    fn any_bytes_read_as_trimmed_lines(bytes: Vec<u8>) {
        for line in Lines::new(bytes.as_slice()) {
            let text = line.unwrap().text.unwrap();
            prop_assert!(!text.is_empty() && !text.contains(['\0', '\n', '\r']));
        }
    }
}
