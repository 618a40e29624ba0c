//! Positions, moves and games, and their notations.

use std::collections::HashSet;

use cavalcade::{
    CastlingSide, Color, Engine, EpdReader, EpdRecord, Game, Limits, Move, Outcome,
    ParseMoveErrorKind, Perft, PerftMethod, PgnElement, PgnGame, PgnReader, Piece, PieceKind,
    Position, PositionBuilder, ReadError, Score, SetupError, Square,
};

use crate::{KIWIPETE, game, position};

fn square(name: &str) -> Square {
    name.parse().unwrap()
}

/// The positions of the perft suites, and those a move later.
fn varied_positions() -> Vec<Position> {
    let suites = [
        include_str!("../../perft-suites/standard.epd"),
        include_str!("../../perft-suites/special-moves.epd"),
        include_str!("../../perft-suites/chess960.epd"),
    ];
    let lines = suites
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.starts_with('#'));
    let roots = lines.map(|line| position(line.split(';').next().unwrap()));
    let family = |root: Position| {
        let children = root
            .legal_moves()
            .into_iter()
            .map(move |mv| root.after(mv).unwrap());
        children.chain([root])
    };
    roots.flat_map(family).collect()
}

#[test]
fn a_move_from_another_position_is_an_error() {
    let positions = varied_positions();
    let moves: HashSet<Move> = positions.iter().flat_map(Position::legal_moves).collect();
    assert!(positions.len() > 500 && moves.len() > 1000);
    for position in positions {
        let legal = position.legal_moves();
        for &mv in &moves {
            let (mut played, is_legal) = (position, legal.contains(mv));
            assert_eq!(played.play(mv).is_ok(), is_legal, "{mv} in {position}");
            assert_eq!(
                (played != position, position.is_legal(mv)),
                (is_legal, is_legal)
            );
        }
    }

    let start = Position::start();
    let opening = start.legal_moves().get(0).unwrap();
    assert!(start.after(opening).unwrap().after(opening).is_err());

    let foreign = position(KIWIPETE).parse_move("Qxf6").unwrap();
    let (mut game, limits) = (Game::default(), Limits::new().only_moves([foreign]));
    assert_eq!(game.play(foreign).unwrap_err().refused(), foreign);
    assert!(game.position().san(foreign).is_err() && game.moves().len() == 0);
    assert!(Engine::new().unwrap().search(&game, &limits).is_err());
}

/// A game keeps the position that the search uses, which makes its moves by other code.
#[test]
fn a_position_and_a_game_agree_on_every_move() {
    let perft = Perft::new(PerftMethod::Make, 1, 0).unwrap();
    for position in varied_positions() {
        let ours: HashSet<_> = position.legal_moves().into_iter().collect();
        let theirs = perft.divide(&position, 1).unwrap();
        assert_eq!(ours, theirs.iter().map(|&(mv, _)| mv).collect());
        assert_eq!(
            [position.count_legal_moves(), position.legal_moves().len()],
            [theirs.len(); 2]
        );
        for mv in ours {
            let mut game = Game::new(position);
            game.play(mv).unwrap();
            assert_eq!(position.after(mv), Ok(game.position()));
        }
    }
}

#[test]
fn positions_and_moves_survive_being_written() {
    for position in varied_positions().into_iter().step_by(5) {
        assert_eq!(position.to_string().parse(), Ok(position));
        for mv in position.legal_moves() {
            for text in [
                position.san(mv).unwrap(),
                mv.to_string(),
                mv.to_chess960_string(),
            ] {
                assert_eq!(position.parse_move(&text), Ok(mv), "{text} in {position}");
            }
        }
    }
}

#[test]
fn a_position_and_its_moves_describe_themselves() {
    let position = position("r3k3/1P6/8/3pP3/8/8/8/4K2R w Kq d6 0 9");
    let rook = Piece {
        color: Color::Black,
        kind: PieceKind::Rook,
    };
    assert_eq!(position.piece_on(square("a8")), Some(rook));
    assert_eq!(
        position
            .pieces()
            .map(|(_, piece)| piece.to_string())
            .collect::<String>(),
        "KRpPPrk"
    );
    assert_eq!(
        (position.king(Color::Black), position.en_passant()),
        (square("e8"), Some(square("d6")))
    );
    let rights = [CastlingSide::Kingside, CastlingSide::Queenside]
        .map(|side| position.castling_rook(Color::Black, side));
    assert_eq!(
        (rights, position.fullmove_number()),
        ([None, Some(square("a8"))], 9)
    );

    let [castle, promotion, en_passant] =
        ["O-O", "bxa8=N", "exd6"].map(|text| position.parse_move(text).unwrap());
    assert_eq!(
        (castle.to(), castle.castling(), castle.captured()),
        (square("g1"), Some(CastlingSide::Kingside), None)
    );
    assert_eq!(
        [castle.to_string(), castle.to_chess960_string()],
        ["e1g1", "e1h1"]
    );
    assert_eq!(
        (promotion.captured(), promotion.promotion()),
        (Some(PieceKind::Rook), Some(PieceKind::Knight))
    );
    assert!(en_passant.is_en_passant() && en_passant.from() == square("e5"));
}

#[test]
fn keys_tell_positions_apart_and_transpositions_meet() {
    let positions = varied_positions();
    let keys: HashSet<_> = positions.iter().map(Position::key).collect();
    let without_counters = |position: &Position| {
        position
            .to_string()
            .rsplitn(3, ' ')
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        keys.len(),
        positions
            .iter()
            .map(without_counters)
            .collect::<HashSet<_>>()
            .len()
    );
    let [one, other] =
        ["e4 e5 Nf3", "Nf3 e5 e4"].map(|moves| game(Position::start(), moves).position());
    assert!(one.key() == other.key() && one != other);
}

#[test]
fn a_list_of_moves_can_be_narrowed_and_sorted() {
    let mut moves = position(KIWIPETE).legal_moves();
    moves.retain(|mv| mv.captured().is_some());
    moves.sort_unstable_by_key(|mv| std::cmp::Reverse(mv.captured()));
    assert_eq!(
        (moves.len(), moves.iter().len(), moves.get(8)),
        (8, 8, None)
    );
    assert_eq!(moves.get(0).unwrap().to_string(), "e2a6");
}

#[test]
fn bad_text_is_a_typed_error() {
    assert!(!Position::from_fen("8/8 w").unwrap_err().is_unplayable());
    assert!(
        Position::from_fen("8/8/8/8/8/8/8/8 w KQkq")
            .unwrap_err()
            .is_unplayable()
    );
    let knights = position("4k3/8/8/8/8/8/8/N1N1K3 w");
    let kinds = ["é", "Ke3", "Nb3"].map(|text| knights.parse_move(text).unwrap_err().kind());
    use ParseMoveErrorKind::{Ambiguous, Illegal, Unreadable};
    assert_eq!(kinds, [Unreadable, Illegal, Ambiguous]);
    assert!("i1".parse::<Square>().is_err() && Square::new(8, 0).is_none());
}

#[test]
fn chess960_has_its_numbered_starts() {
    let starts: HashSet<_> = (0..960)
        .map(|number| Position::chess960(number).unwrap())
        .collect();
    assert_eq!(starts.len(), 960);
    assert_eq!(Position::chess960(518), Some(Position::start()));
    let fen = |number| Position::chess960(number).unwrap().to_string();
    assert!(
        fen(0).ends_with("/BBQNNRKR w HFhf - 0 1") && fen(959).ends_with("/RKRNNQBB w CAca - 0 1")
    );
    assert_eq!([960, u32::MAX].map(Position::chess960), [None, None]);
}

#[test]
fn a_game_ends_by_each_rule() {
    let cases = [
        (
            Position::start(),
            "f3 e5 g4 Qh4",
            Outcome::Checkmate {
                winner: Color::Black,
            },
        ),
        (
            Position::start(),
            "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8",
            Outcome::Repetition,
        ),
        (position("7k/8/8/6Q1/8/8/8/K7 w"), "Qg6", Outcome::Stalemate),
        (
            position("7k/8/8/8/8/8/r7/KN6 w"),
            "Kxa2",
            Outcome::InsufficientMaterial,
        ),
        (
            position("7k/8/8/8/8/8/8/KR6 w - - 99 80"),
            "Rb2",
            Outcome::FiftyMoves,
        ),
    ];
    for (start, moves, outcome) in cases {
        let mut game = game(start, moves);
        assert_eq!(game.outcome(), Some(outcome));
        assert_eq!(
            game.position().is_stalemate(),
            outcome == Outcome::Stalemate
        );
        assert_eq!(game.position().is_checkmate(), outcome.winner().is_some());
        assert!(game.undo().is_some() && game.outcome().is_none());
    }
}

proptest::proptest! {
    #[test]
    fn any_text_is_a_position_or_an_error(text in "([kKqQrRpPnb1-9é]{0,9}/){7}[kKR1-8]{1,8} [wb] [KQkqA-Ha-h-]{0,5}( .{0,3}){0,4}") {
        if let Ok(position) = Position::from_fen(&text) {
            assert_eq!(position.to_string().parse(), Ok(position));
        }
    }

    #[test]
    fn any_text_is_a_legal_move_or_an_error(text in "[a-hKQRBNOx1-8=+#é -]{0,7}") {
        let position = position(KIWIPETE);
        assert!(position.parse_move(&text).ok().is_none_or(|mv| position.is_legal(mv)));
    }
}

#[test]
fn bitboards_agree_with_the_squares_and_the_moves() {
    for position in varied_positions() {
        let (us, occupied) = (position.side_to_move(), position.occupied());
        assert_eq!(occupied.len(), position.pieces().count());
        for (square, piece) in position.pieces() {
            assert!(
                (position.by_color(piece.color) & position.by_kind(piece.kind)).contains(square)
            );
        }
        assert_eq!(position.checkers().is_empty(), !position.is_check());
        for mv in position
            .legal_moves()
            .iter()
            .filter(|mv| mv.captured().is_some())
        {
            assert!(position.attackers(mv.to(), us).contains(mv.from()));
        }
    }
}

#[test]
fn every_line_of_epd_survives_writing() {
    let odd = format!(
        "{KIWIPETE} am O-O; dm -2; id \"a \\\"b\\\"; \\\\\"; ce -12; c0 \"x; y\"; hmvc 7; fmvn 9;"
    );
    let text = [
        include_str!("../../perft-suites/chess960.epd"),
        "\nnot a position\n",
        &odd,
    ]
    .concat();
    let (good, bad): (Vec<_>, Vec<_>) = EpdReader::new(text.as_bytes()).partition(Result::is_ok);
    assert!(good.len() > 3 && matches!(bad[..], [Err(ReadError::Text { .. })]));
    let records: Vec<_> = good.into_iter().flatten().collect();
    for record in &records {
        assert_eq!(&record.to_string().parse::<EpdRecord>().unwrap(), record);
    }
    let last = records.last().unwrap();
    assert_eq!((last.id(), last.mate()), (Some("a \"b\"; \\"), Some(-2)));
    assert!(
        last.other_operations()
            .eq([("ce", "-12"), ("c0", "\"x; y\"")])
    );
}

#[test]
fn a_game_that_is_written_reads_the_same() {
    let start = Position::chess960(7).unwrap();
    let mut written = PgnGame::from(&game(start, "e4 e5"));
    written.add_comment("a } b");
    written.set_tag("White", "A \"B\"\nC").unwrap();
    written.set_tag("FEN", "nonsense").unwrap();
    written.set_tag("Result", "½-½").unwrap();
    assert!(written.set_tag("A]", "").is_err() && written.set_tag("", "").is_err());
    assert!(written.play(start.parse_move("d4").unwrap()).is_ok());
    assert!(written.play(start.parse_move("c4").unwrap()).is_err());

    let text = written.to_string().repeat(2);
    let games: Vec<_> = PgnReader::new(text.as_bytes())
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        (games.len(), games[1].start(), games[1].result()),
        (2, start, "1/2-1/2")
    );
    assert_eq!(games[1].position(), written.position());
    assert_eq!(games[1].tag("white").unwrap(), "A \"B\" C");
    assert_eq!(
        games[1].elements().nth(2),
        Some(PgnElement::Comment("a ) b".into()))
    );
}

#[test]
fn a_reader_ends_when_its_input_fails() {
    struct Broken;
    impl std::io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other("broken"))
        }
    }
    assert!(matches!(
        Vec::from_iter(PgnReader::new(Broken))[..],
        [Err(ReadError::Io(_))]
    ));
    assert!(matches!(
        Vec::from_iter(EpdReader::new(Broken))[..],
        [Err(ReadError::Io(_))]
    ));
}

#[test]
fn plain_values_are_displayed_by_name_and_padded() {
    let king = Piece {
        color: Color::Black,
        kind: PieceKind::King,
    };
    let mv = Position::start().parse_move("e4").unwrap();
    assert_eq!(
        format!(
            "{:6}|{:5}|{king:2}|{:>3}|{mv:5}|{:18}|{:>6}",
            king.color,
            king.kind,
            square("e4"),
            Outcome::Stalemate,
            Score::Mate(-2)
        ),
        "Black |king |k | e4|e2e4 |Draw by stalemate |   #-2"
    );
    assert_eq!(format!("{:?}", (square("a1"), mv)), "(a1, e2e4)");
}

#[test]
fn a_builder_makes_every_position_that_a_fen_can() {
    for position in varied_positions() {
        assert_eq!(PositionBuilder::from(position).build(), Ok(position));
        let rights = [Color::White, Color::Black].map(|color| {
            [CastlingSide::Kingside, CastlingSide::Queenside]
                .map(|side| position.castling_rook(color, side))
        });
        let built = position
            .pieces()
            .fold(PositionBuilder::default(), |builder, (square, piece)| {
                builder.piece(square, Some(piece))
            })
            .side_to_move(position.side_to_move())
            .castling_rooks(rights.into_iter().flatten().flatten())
            .en_passant(position.en_passant())
            .counters(position.halfmove_clock() as u16, position.fullmove_number());
        assert_eq!(built.build(), Ok(position));
    }
}

#[test]
fn a_builder_says_why_a_set_up_is_illegal() {
    let start = || PositionBuilder::from(position("4k3/8/8/3p4/8/8/8/RR2K3 w"));
    let put = |name, kind| {
        start().piece(
            square(name),
            Some(Piece {
                color: Color::White,
                kind,
            }),
        )
    };
    let rooks = |names: &[&str]| start().castling_rooks(names.iter().map(|name| square(name)));
    for (builder, fault) in [
        (
            start().piece(square("e8"), None),
            SetupError::KingCount(Color::Black, 0),
        ),
        (
            put("h3", PieceKind::King),
            SetupError::KingCount(Color::White, 2),
        ),
        (
            put("h8", PieceKind::Pawn),
            SetupError::PawnOnBackRank(square("h8")),
        ),
        (
            put("e4", PieceKind::Rook),
            SetupError::OpponentInCheck(Color::Black),
        ),
        (rooks(&["h1"]), SetupError::CastlingRight(square("h1"))),
        (
            rooks(&["a1", "b1"]),
            SetupError::CastlingRight(square("b1")),
        ),
        (
            start().en_passant(Some(square("c6"))),
            SetupError::EnPassant(square("c6")),
        ),
    ] {
        assert_eq!(builder.build(), Err(fault));
    }
    let untakeable = start().en_passant(Some(square("d6"))).build();
    assert_eq!(untakeable.unwrap().en_passant(), None);
}

#[test]
fn a_null_move_passes_the_turn_but_not_in_check() {
    let before = position("4k3/8/8/8/3pP3/8/8/4K2R b K e3 0 9");
    let after = before.after_null_move().unwrap();
    assert_eq!(after, position("4k3/8/8/8/3pP3/8/8/4K2R w K - 1 10"));
    assert!(before.legal_moves().iter().all(|mv| !after.is_legal(mv)));
    assert_eq!(position("4k3/8/8/8/8/8/8/r3K3 w").after_null_move(), None);
}

#[test]
fn double_chess960_gives_each_side_its_own_number() {
    assert_eq!(
        Position::double_chess960(0, 959).unwrap().to_string(),
        "rkrnnqbb/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFca - 0 1"
    );
    assert_eq!(Position::double_chess960(518, 518), Some(Position::start()));
    assert_eq!(Position::double_chess960(0, 960), None);
    assert_eq!(Position::double_chess960(960, 0), None);
}

/// The keys are those that the format's specification gives as tests.
#[test]
fn polyglot_keys_are_the_published_ones() {
    for (moves, key) in [
        ("", 0x463b96181691fc9c),
        ("e4", 0x823c9b50fd114196),
        ("e4 d5 e5 f5", 0x22a48b5a8e47ff78),
        ("e4 d5 e5 f5 Ke2 Kf7", 0x00fdd303c946bdd9),
        ("a4 b5 h4 b4 c4", 0x3c8123ea7b067637),
        ("a4 b5 h4 b4 c4 bxc3 Ra3", 0x5c3f9b829b279560),
    ] {
        let game = game(Position::start(), moves);
        assert_eq!(
            [game.polyglot_key(), game.position().polyglot_key()],
            [key; 2],
            "{moves}"
        );
        assert_eq!(Game::new(game.position()).polyglot_key(), key);
    }
}

#[test]
fn a_game_s_polyglot_key_counts_a_pinned_pawn_s_en_passant() {
    let en_passant_part = |fen| {
        let game = game(position(fen), "d5");
        let quiet = PositionBuilder::from(game.position()).en_passant(None);
        game.polyglot_key() ^ quiet.build().unwrap().polyglot_key()
    };
    let free = en_passant_part("k7/3p4/8/4P3/8/8/8/4K3 b");
    assert_ne!(free, 0);
    assert_eq!(en_passant_part("k3r3/3p4/8/4P3/8/8/8/4K3 b"), free);
    assert_eq!(en_passant_part("k7/3p4/8/5P2/8/8/8/4K3 b"), 0);
}
