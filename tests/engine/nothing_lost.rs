//! Whatever a game holds comes through `play --open` and `save`, and through a review.

use std::fs;

use cavalcade::chess::Position;
use cavalcade::engine::review::annotate::{Notes, without_commands};
use cavalcade::notation::pgn::{Element, Ply, Record, judgement_symbol};
use cavalcade::notation::{fen, san};
use cavalcade::platform::Random;

use crate::pgn::records;
use crate::play::play_in;
use crate::support::*;

const GAMES: u64 = 150;

const TAGS: [(&str, &[&str]); 13] = [
    ("Site", &["", "C:\\games", "a \"b\" [c] {d"]),
    ("Date", &["2001.??.??", "May"]),
    ("White", &["Dvořák, Šimon", "Human", "\u{200f}גלפנד"]),
    ("Black", &["?", "羽生"]),
    ("black", &["Another"]),
    ("WhiteElo", &["2400", "-"]),
    ("SkillLevel", &["3"]),
    ("Termination", &["Normal", "time forfeit", "adjudication"]),
    ("PlyCount", &["7"]),
    ("TimeControl", &["300", "60.0+1", "40/7200:3600", "-"]),
    ("Annotator", &["Club, The", "Cavalcade Chess Club"]),
    ("Own_tag", &["1", "2"]),
    ("Event", &["Open"]),
];

/// A `Result` tag, the end of the moves, and the result that they give.
const RESULTS: [(&str, &str, &str); 12] = [
    ("1-0", "1-0", "1-0"),
    ("0-1", "*", "0-1"),
    ("1/2-1/2", "", "1/2-1/2"),
    ("*", "*", "*"),
    ("*", "", "*"),
    ("1/2-0", "1/2-0", "1/2-0"),
    ("0-1/2", "*", "0-1/2"),
    ("0-0", "*", "0-0"),
    ("+:-", "+:-", "1-0"),
    ("-:-", "-:-", "0-0"),
    ("1-0 ff", "1-0", "1-0"),
    ("adjourned", "*", "*"),
];

/// Some look like a review's.
const COMMENTS: [&str; 9] = [
    "+0.25",
    "#3",
    "[%eval 0.2]",
    "[%clk 0:01:00]",
    "Good [%eval -1.5] enough [%cal Ge2e4]",
    "1-0 (see 2. d4) ; $1",
    "% [Event \"a\"]",
    "マスター \u{200f}טוב",
    "A remark that is long enough to be broken over two lines, wherever on its line it may start",
];

/// Short games from these are mated, drawn by rule, or blundered away.
const STARTS: [&str; 5] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    KIWIPETE,
    "1r2k3/8/8/8/8/8/8/5KR1 b Gb - 0 9",
    "7k/5Q2/6K1/8/8/8/8/8 w - - 97 80",
    "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",
];

/// A game's text, with what went into it.
struct Sample {
    random: Random,
    text: String,
    tags: Vec<(&'static str, &'static str)>,
    movetext: Vec<Element>,
    result: &'static str,
}

impl Sample {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let (result_tag, end, result) = *random.choose(&RESULTS).unwrap();
        let start = *random.choose(&STARTS).unwrap();
        let mut tags = vec![("Result", result_tag), ("FEN", start)];
        for (name, values) in TAGS {
            let some = values.iter().filter(|_| random.below(3) == 0);
            tags.extend(some.map(|&value| (name, value)));
        }
        let mut sample = Self {
            random,
            text: String::new(),
            tags,
            movetext: Vec::new(),
            result,
        };
        sample.comment();
        for (name, value) in &sample.tags {
            sample.text += &format!("[{name} \"{value}\"]\n");
        }
        sample.line(fen::parse_guessing_variant(start).unwrap(), 0);
        sample.text += &format!("{end}\n");
        sample.comment();
        sample
    }

    fn add(&mut self, text: &str, element: Element) {
        self.text.extend([text, [" ", "\n"][self.random.below(2)]]);
        self.movetext.push(element);
    }

    fn comment(&mut self) {
        let text = *self.random.choose(&COMMENTS).unwrap();
        let forms = [format!("{{{text}}}"), format!("; {text}\n")];
        if let Some(form) = forms.get(self.random.below(4)) {
            self.add(form, Element::Comment(text.into()));
        }
    }

    fn line(&mut self, mut position: Position, depth: usize) {
        for _ in 0..self.random.below(7 - 2 * depth) {
            let Some(&mv) = self.random.choose(&position.legal_moves()) else {
                break;
            };
            self.add(&san::write(&position, mv), mv.into());
            while let Some(&glyph) = [1, 2, 4, 6, 14].get(self.random.below(20)) {
                self.add(&format!("${glyph}"), Element::Glyph(glyph));
            }
            self.comment();
            while depth < 2 && self.random.below(3) == 0 {
                self.add("(", Element::Open);
                self.line(position, depth + 1);
                match self.random.below(4) {
                    0 => self.add("0-1", Element::Comment("0-1".into())),
                    1 => self.add("{-0.40}", Element::Comment("-0.40".into())),
                    _ => {}
                }
                self.add(")", Element::Close);
                self.comment();
            }
            position = position.after(mv);
        }
    }

    /// Checks the tags and the result of the one game in `written`, and returns it.
    #[track_caller]
    fn found_in(&self, written: &[u8]) -> Record {
        let both = format!(
            "{}\nbecame\n{}",
            self.text,
            String::from_utf8_lossy(written)
        );
        let [mut record] = <[_; 1]>::try_from(records(written)).expect(&both);
        assert_eq!(record.result, self.result, "{both}");
        for &(name, value) in &self.tags {
            let named = record.tags.iter().filter(|tag| tag.is(name));
            let mut values = named.map(|tag| String::from_utf8(tag.value()).unwrap());
            let is_kept = |it: String| it == value || name == "Annotator" && it.contains(value);
            assert!(values.any(is_kept), "{name}: {both}");
        }
        for element in &mut record.movetext {
            if let Element::Ply(Ply { line, .. }) = element {
                *line = 0;
            }
        }
        record
    }
}

/// The move text without the main line's scores and all that is signed, and with glyphs first.
fn unsigned(mut record: Record) -> Vec<Element> {
    let turns = record.take_turns();
    for (ply, notes) in turns {
        let (Notes { mut glyphs, rest }, mut kept) = (Notes::new(&notes), Vec::new());
        for note in rest {
            match &note[..] {
                [Element::Comment(text)] => {
                    let text = str::from_utf8(text).unwrap();
                    if let Some((_, mark)) = text.split_once("[%review ") {
                        let added = judgement_symbol(glyphs.remove(0));
                        assert_eq!(added, mark.split(']').next());
                    }
                    let is_ours = |it: &str| it.starts_with("[%eval") || it.starts_with("[%review");
                    let text = without_commands(text, is_ours);
                    kept.extend((!text.is_empty()).then(|| Element::Comment(text.into())));
                }
                [.., Element::Comment(text), _] if text.ends_with(b"[%review]") => {}
                _ => kept.extend(note),
            }
        }
        record.movetext.push(Element::Ply(ply));
        let glyphs = glyphs.into_iter().map(Element::Glyph);
        record.movetext.extend(glyphs.chain(kept));
    }
    record.movetext
}

#[test]
fn a_game_that_is_opened_and_saved_loses_nothing() {
    let folder = scratch_folder("nothing-lost");
    let flags = ["--open", "in.pgn", "--black", "human", "--hash", "1"];
    for (seed, sample) in (0..GAMES).map(Sample::new).enumerate() {
        fs::write(folder.join("in.pgn"), &sample.text).unwrap();
        let dithering = ["", "undo\nredo\n", "first\n"][seed % 3];
        play_in(&folder, &flags, &format!("{dithering}save in.pgn\nyes\n"));
        let saved = sample.found_in(&fs::read(folder.join("in.pgn")).unwrap());
        assert_eq!(saved.movetext, sample.movetext, "{}", sample.text);
    }
}

#[test]
fn two_reviews_lose_nothing_that_they_did_not_sign() {
    let mut signed_lines = 0;
    for sample in (0..GAMES).map(Sample::new) {
        let mut pgn = sample.text.clone().into_bytes();
        for depth in ["1", "2"] {
            let flags = ["--pgn", "--jobs", "1", "--multipv", "2", "--depth", depth];
            pgn = run(&[&["analyse", "-"], &flags[..]].concat(), pgn).stdout;
            let reviewed = sample.found_in(&pgn);
            let original = Record {
                movetext: sample.movetext.clone(),
                ..reviewed.clone()
            };
            assert_eq!(unsigned(reviewed), unsigned(original), "{}", sample.text);
        }
        signed_lines += String::from_utf8_lossy(&pgn).matches("[%review]").count();
    }
    assert!(signed_lines > 20, "{signed_lines}");
}
