//! Perft, searches and reviews.

use std::time::Duration;

use cavalcade::{
    Engine, Game, Limits, Perft, PerftError, PerftMethod, PgnElement, PgnGame, Position, Score,
    Setting, StopHandle, Verdict,
};

use crate::{KIWIPETE, game, position};

#[test]
fn perft_counts_by_every_method_and_refuses_what_it_cannot() {
    let kiwipete = position(KIWIPETE);
    for (method, threads, hash) in [
        (PerftMethod::Bulk, 1, 0),
        (PerftMethod::Make, 2, 1),
        (PerftMethod::Reuse, 3, 1),
        (PerftMethod::Commute, 1, 0),
    ] {
        let perft = Perft::new(method, threads, hash).unwrap();
        assert_eq!(
            [0, 3].map(|depth| perft.count(&kiwipete, depth).unwrap()),
            [1, 97_862]
        );
        let parts = perft.divide(&kiwipete, 2).unwrap();
        assert_eq!(
            (parts.len(), parts.iter().map(|part| part.1).sum()),
            (48, 2039u128)
        );
        assert!(matches!(
            perft.count(&kiwipete, Perft::MAX_DEPTH + 1),
            Err(PerftError::TooDeep(_))
        ));
    }
    let new = |threads, hash| Perft::new(PerftMethod::Bulk, threads, hash);
    assert!(matches!(new(0, 0), Err(PerftError::ThreadCount(0))));
    assert!(matches!(new(1, usize::MAX), Err(PerftError::Refused(_))));
}

#[test]
fn the_deepest_perft_needs_no_large_stack() {
    let forced = position("5b1k/4p1p1/4P1P1/8/8/1p1p4/1P1P4/K1B5 w");
    let count = move || {
        let perft = Perft::new(PerftMethod::Bulk, 1, 0).unwrap();
        [8, Perft::MAX_DEPTH].map(|depth| perft.count(&forced, depth).unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(count);
    assert_eq!(thread.unwrap().join().unwrap(), [1, 1]);
}

#[test]
fn a_search_reports_each_depth_and_then_answers() {
    let (mut engine, game) = (Engine::new().unwrap(), Game::new(position(KIWIPETE)));
    engine.set(Setting::MultiPv(3)).unwrap();
    let mut search = engine.start(&game, &Limits::new().depth(4)).unwrap();
    let shapes: Vec<_> = search
        .by_ref()
        .map(|analysis| (analysis.lines[0].depth, analysis.lines.len()))
        .collect();
    assert_eq!(shapes, [(1, 3), (2, 3), (3, 3), (4, 3)]);
    let answer = search.finish();
    assert_eq!(answer.best_move, Some(answer.analysis.lines[0].moves[0]));

    let only = game.position().parse_move("a3").unwrap();
    let answer = engine.search(&game, &Limits::new().depth(3).only_moves([only]));
    assert_eq!(answer.unwrap().best_move, Some(only));
}

#[test]
fn mates_are_scored_and_a_finished_game_has_no_move() {
    let (mut engine, limits) = (Engine::new().unwrap(), Limits::new().mate(1));
    let mut game = game(Position::start(), "f3 e5 g4");
    let answer = engine.search(&game, &limits).unwrap();
    let line = &answer.analysis.lines[0];
    assert_eq!((line.score, line.wdl.wins), (Score::Mate(1), 1000));
    game.play(line.moves[0]).unwrap();
    assert_eq!(
        engine.search(&game, &Limits::new()).unwrap().best_move,
        None
    );
}

#[test]
fn extreme_limits_still_give_a_move() {
    let (mut engine, shallow) = (Engine::new().unwrap(), || Limits::new().depth(2));
    for limits in [
        Limits::new().depth(0),
        Limits::new().nodes(0),
        Limits::new().mate(0),
        Limits::new().move_time(Duration::ZERO),
        Limits::new().clock(Duration::ZERO, Duration::ZERO, Some(0)),
        Limits::new().depth(u32::MAX).nodes(100),
        shallow().mate(u32::MAX).nodes(u64::MAX),
        shallow().move_time(Duration::MAX),
        shallow().clock(Duration::MAX, Duration::MAX, Some(u32::MAX)),
    ] {
        let answer = engine.search(&Game::default(), &limits).unwrap();
        assert!(answer.best_move.is_some(), "{limits:?}");
    }
}

#[test]
fn a_handle_stops_its_own_search_and_no_other() {
    let (mut engine, game) = (Engine::new().unwrap(), Game::default());
    let nodes_to_depth_6 = |engine: &mut Engine, stale: Option<&StopHandle>| {
        engine.new_game();
        let search = engine.start(&game, &Limits::new().depth(6)).unwrap();
        stale.inspect(|handle| handle.stop());
        search.finish().analysis.nodes
    };
    let expected = nodes_to_depth_6(&mut engine, None);

    let search = engine.start(&game, &Limits::new()).unwrap();
    let (handle, sent) = (search.stop_handle(), search.stop_handle());
    std::thread::spawn(move || sent.stop());
    assert!(search.finish().best_move.is_some());
    assert_eq!(nodes_to_depth_6(&mut engine, Some(&handle)), expected);

    drop(engine.start(&game, &Limits::new()).unwrap());
    assert_eq!(nodes_to_depth_6(&mut engine, None), expected);
}

#[test]
fn the_types_can_cross_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Engine, StopHandle, Perft, Game, Limits, PerftError)>();
    let mut engine = Engine::new().unwrap();
    let search = move || engine.search(&Game::default(), &Limits::new().depth(1));
    assert!(
        std::thread::spawn(search)
            .join()
            .unwrap()
            .unwrap()
            .best_move
            .is_some()
    );
}

#[test]
fn pondering_spends_no_time_until_the_hit() {
    let (mut engine, game) = (Engine::new().unwrap(), Game::default());
    let no_time = Limits::new().move_time(Duration::ZERO);
    let mut search = engine.ponder(&game, &no_time).unwrap();
    assert!(search.any(|analysis| analysis.lines[0].depth >= 9));
    search.stop_handle().ponder_hit();
    assert!(search.finish().analysis.lines[0].depth >= 9);

    // A miss drops a search that is holding its answer back.
    let mut search = engine.ponder(&game, &Limits::new().depth(1)).unwrap();
    assert!(search.next().is_some());
    drop(search);
    assert!(engine.search(&game, &no_time).unwrap().best_move.is_some());
}

#[test]
fn a_review_judges_each_move_and_annotates_as_the_program_does() {
    let moves = "e4 e5 Nf3 Nc6 Ng1 Nb8 Bc4 Nc6 Qh5 Nf6 Qxf7#";
    let (game, limits) = (game(Position::start(), moves), Limits::new().depth(5));
    let mut engine = Engine::new().unwrap();
    engine.set(Setting::Hash(1)).unwrap();
    let reviewed = Vec::from_iter(engine.review(&game, &limits));
    assert!(reviewed.iter().map(|it| it.played).eq(game.moves()));
    let (blunder, mate) = (&reviewed[9], &reviewed[10]);
    assert_eq!(
        (blunder.verdict, blunder.score),
        (Some(Verdict::Blunder), Score::Mate(-1))
    );
    assert!(
        blunder.best_line[0] != blunder.played && blunder.loss > 15.0 && blunder.accuracy < 50.0
    );
    assert_eq!(
        (mate.verdict, mate.best_score, mate.accuracy),
        (None, Score::Mate(1), 100.0)
    );

    let mut pgn = PgnGame::from(&game);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, pgn.to_string()).unwrap();
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_cavalcade"));
    let flags = ["analyse", "--depth", "5", "--hash", "1", "--pgn"];
    let printed = program
        .args(flags)
        .arg(file.path())
        .output()
        .unwrap()
        .stdout;
    engine.annotate(&mut pgn, &limits);
    assert_eq!(pgn.to_string(), String::from_utf8(printed).unwrap());
    assert!(pgn.elements().any(|it| it == PgnElement::Glyph(4)));
}
