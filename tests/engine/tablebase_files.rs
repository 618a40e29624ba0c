//! Finding the tables' files, and leaving out the bad ones.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use cavalcade::platform::Random;
use cavalcade::tablebase::Tablebases;

use crate::support::*;
use crate::tablebases::{facts, fixtures, folder_of, last_scores, open, random_ending, search};

/// Only h4 wins, but with one bit flipped in `KPvK.rtbw`, Kd2 seems to.
const PAWN_RACE: &str = "8/8/1k6/8/8/7P/8/2K5 w";
/// So long that its checksum is not verified unless it is suspect.
#[cfg(unix)]
const SEVEN_MEN_LONG: u64 = 5 << 30;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(name)).unwrap()
}

fn flipped_pawn_table() -> Vec<u8> {
    let mut bytes = fixture("KPvK.rtbw");
    bytes[305] ^= 0x10;
    bytes
}

/// Writes a table with a gap before its checksum, so that it passes for a large one.
fn write_stretched(path: &Path, bytes: &[u8], gap: u64) {
    let (body, checksum) = bytes.split_at(bytes.len() - 16);
    let mut file = File::create(path).unwrap();
    file.write_all(body).unwrap();
    file.seek(SeekFrom::Current(gap as i64)).unwrap();
    file.write_all(checksum).unwrap();
}

#[test]
fn names_may_have_any_case_and_folders_any_name() {
    let folder = scratch_folder("tb-été 将棋");
    for (name, copy) in [("KQvK.rtbw", "KQvK.RTBW"), ("KQvK.rtbz", "kqvk.rtbz")] {
        std::fs::write(folder.join(copy), fixture(name)).unwrap();
    }
    let text = search(&folder, "position fen 8/8/8/4k3/8/8/Q7/K7 w; go depth 2");
    assert!(text.starts_with("info string found 1 Syzygy tables of up to 3 men\n"));
    let queen = position("8/8/8/4k3/8/8/Q7/K7 w");
    assert!(facts(&open(&folder), &queen).1.is_some());
}

#[test]
fn a_bad_file_is_named_with_the_cause_and_left_out() {
    let sound = fixture("KRvK.rtbw");
    let (cut, rest) = sound.split_at(sound.len() / 128 * 64 + 16);
    let cases = [
        ("KRvK.rtbw", cut.to_vec(), "truncated"),
        ("KRvK.rtbw", Vec::new(), "truncated"),
        (
            "KRvK.rtbw",
            [cut, &vec![0; rest.len()]].concat(),
            "unfinished",
        ),
        ("KRvK.rtbw", [&sound[..], b"\r\n"].concat(), "damaged"),
        ("KRvK.rtbw", fixture("KQvK.rtbw"), "holds the table of KQvK"),
        (
            "KRvK.rtbw",
            fixture("KRvK.rtbz"),
            "not a Syzygy table of that kind",
        ),
        ("KRvKN.rtbw", sound.clone(), "holds another ending's"),
        ("KPvK.rtbw", sound.clone(), "holds another ending's"),
        ("KRvK (1).rtbw", sound.clone(), "not named after an ending"),
    ];
    let searches = [
        "8/8/8/4k3/8/8/R7/K7",
        "8/8/8/4k3/8/8/R7/K6n",
        "8/8/8/4k3/8/8/P7/K7",
    ];
    let searches = searches
        .map(|men| format!("position fen {men} w; go depth 3; "))
        .concat();
    for (name, bytes, cause) in cases {
        let folder = folder_of("tb-bad", &["KQvK.rtbw"]);
        std::fs::write(folder.join(name), bytes).unwrap();
        let text = search(&folder, &searches);
        assert_eq!(
            text.matches(&format!("{name}: {cause}")).count(),
            1,
            "{text}"
        );
        // The built-in tables stand in.
        assert!(
            !text.contains("tbhits 0") && text.contains("score mate 15 "),
            "{text}"
        );
        assert_eq!(text.matches("bestmove").count(), 3);
    }
}

#[test]
fn setting_the_path_again_finds_what_has_changed_and_only_that() {
    let (folder, mut client) = (folder_of("tb-added", &["KQvK.rtbw"]), Client::new());
    let option = format!(
        "setoption name SyzygyPath value {}\nisready",
        folder.display()
    );
    assert!(client.ask(&option, "readyok").contains("found 1 "));
    let rook = fixture("KRvK.rtbw");
    for (name, bytes, reply) in [
        ("games.pgn", &b"*"[..], "readyok"),
        ("KPvK.rtbw", &fixture("KPvK.rtbw"), "found 2 "),
        ("KRvK.rtbw", &rook[..80], "truncated"),
        ("KRvK.rtbw", &rook, "found 3 "),
    ] {
        std::fs::write(folder.join(name), bytes).unwrap();
        let text = client.ask(&option, "readyok");
        assert!(
            text.contains(reply) && text.contains("found") == name.ends_with("rtbw"),
            "{text}"
        );
        assert_eq!(client.ask(&option, "readyok"), "readyok\n");
    }
}

/// A table of KNNNNvK with a wrong checksum, too long to be verified at once.
fn write_six_men(folder: &Path) {
    // No pawns, each side's order of men, and for each side to move the one value of a draw.
    let mut six = vec![
        0x71, 0xe8, 0x23, 0x5d, 0x61, 0, 0x66, 0xee, 0x22, 0x22, 0x22, 0x22, 128, 2, 128, 2,
    ];
    six.resize(64, 0);
    six.extend([1; 16]);
    write_stretched(&folder.join("KNNNNvK.rtbw"), &six, 1 << 20);
}

#[test]
fn the_probe_depth_spares_the_largest_tables_but_never_the_built_in_ones() {
    let folder = scratch_folder("tb-depth");
    write_six_men(&folder);
    let probes = |folder: &Path, men, depth| {
        let option = format!("setoption name SyzygyProbeDepth value {depth}");
        let text = search(
            folder,
            &format!("{option}; position fen {men} w; go depth 3"),
        );
        text.matches("tbhits").count() > text.matches("tbhits 0").count()
    };
    let seven = "7k/8/8/8/8/2p5/8/KNNNN3";
    assert!(probes(&folder, seven, 1) && !probes(&folder, seven, 100));
    assert!(probes(&fixtures(), "8/8/8/3k4/r7/8/n7/R3K3", 100));
}

#[test]
fn a_sound_copy_stands_in_for_a_damaged_one() {
    let folder = scratch_folder("tb-copies");
    std::fs::write(folder.join("KPvK.rtbw"), flipped_pawn_table()).unwrap();
    let folders = std::env::join_paths([folder, fixtures()]).unwrap();
    let text = search(
        folders.as_ref(),
        &format!("position fen {PAWN_RACE}; go depth 2"),
    );
    assert!(
        text.contains("KPvK.rtbw: damaged") && text.contains("bestmove h3h4"),
        "{text}"
    );
    assert!(last_scores(&text, 1)[0].starts_with("cp 199"), "{text}");
}

/// The checksum catches it at once, then either check may, and then only the cross-check can.
#[test]
fn a_flipped_bit_is_named_and_the_win_is_kept() {
    for (gap, cause) in [
        (0, ": damaged: its checksum is wrong"),
        (1 << 20, ""),
        #[cfg(unix)]
        (SEVEN_MEN_LONG, " until its checksum is verified"),
    ] {
        let folder = folder_of("tb-flipped", &["KPvK.rtbz", "KQvK.rtbw", "KRvK.rtbw"]);
        write_stretched(&folder.join("KPvK.rtbw"), &flipped_pawn_table(), gap);
        let uci = search(&folder, &format!("position fen {PAWN_RACE}; go depth 14"));
        let path = folder.display();
        let script = format!("xboard\negtpath syzygy {path}\nsetboard {PAWN_RACE}\nsd 14\ngo");
        let xboard = Client::new().ask(&script, "move");
        std::fs::remove_dir_all(folder).unwrap();
        for text in [uci, xboard] {
            let is_named = text.contains(&format!("KPvK.rtbw{cause}"));
            assert!(is_named && text.contains("move h3h4"), "{text}");
        }
    }
}

#[test]
fn a_large_file_is_verified_while_it_is_in_use() {
    let folder = folder_of("tb-background", &["KRvK.rtbw"]);
    write_stretched(&folder.join("KRvK.rtbz"), &fixture("KRvK.rtbz"), 1 << 20);
    let tables = cavalcade::Tablebases::open(folder).unwrap();
    let position = "8/8/8/4k3/8/8/R7/K7 w".parse().unwrap();
    let refusal = (0..60_000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        tables.probe_dtz(&position).err()
    });
    assert_eq!(
        refusal.unwrap().kind(),
        cavalcade::ProbeErrorKind::DamagedTable
    );
    assert!(
        tables
            .take_messages()
            .concat()
            .contains("KRvK.rtbz: damaged")
    );
}

/// Both checksums are wrong. The verifier takes the shortest first, and so would name the six men.
#[test]
fn a_table_of_six_men_is_not_read_whole() {
    let folder = folder_of("tb-six-men", &["KRvK.rtbw"]);
    write_six_men(&folder);
    write_stretched(&folder.join("KRvK.rtbz"), &fixture("KRvK.rtbz"), 2 << 20);
    let tables = open(&folder);
    assert!(tables.wdl(&position("8/8/8/4k3/8/8/8/KNNNN3 w")).is_ok());
    let (rook, mut messages) = (position("8/8/8/4k3/8/8/R7/K7 w"), String::new());
    facts(&tables, &rook);
    for _ in (0..60_000).take_while(|_| {
        messages += &tables.take_messages().concat();
        !messages.contains("KRvK.rtbz")
    }) {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!(
        messages.contains("KRvK.rtbz") && !messages.contains("KNNNN"),
        "{messages}"
    );
}

#[cfg(unix)]
#[test]
fn the_cross_check_refuses_every_wrong_result_and_no_sound_file() {
    let folder = folder_of("tb-cross-check", &["KQvK.rtbw", "KRvK.rtbw"]);
    let judge = cavalcade::Tablebases::open(fixtures()).unwrap();
    let (mut random, mut refusals) = (Random::new(4), Vec::new());
    for bytes in [fixture("KPvK.rtbw"), flipped_pawn_table()] {
        write_stretched(&folder.join("KPvK.rtbw"), &bytes, SEVEN_MEN_LONG);
        let tables = cavalcade::Tablebases::open(&folder).unwrap();
        let endings = (0..5000).map(|_| random_ending("KPvK", &mut random));
        let refused = endings.filter(|ending| {
            let position = cavalcade::notation::fen::write(ending).parse().unwrap();
            let found = tables.probe_wdl(&position);
            assert!(found.is_err() || found == judge.probe_wdl(&position));
            found.is_err()
        });
        refusals.push(refused.count() > 0);
    }
    std::fs::remove_dir_all(folder).unwrap();
    assert_eq!(refusals, [false, true]);
}

/// Each side's men beside its king, in every way that has at most `most`.
fn sides(most: usize, letters: &str) -> Vec<String> {
    let mut all = vec![String::new()];
    for start in (0..letters.len()).filter(|_| most > 0) {
        let rests = sides(most - 1, &letters[start..]);
        all.extend(
            rests
                .iter()
                .map(|rest| format!("{}{rest}", &letters[start..=start])),
        );
    }
    all
}

/// The files are empty, so any that was opened would be named.
#[test]
fn a_full_set_is_not_opened_until_it_is_needed() {
    let (folder, sides) = (scratch_folder("tb-full"), sides(5, "QRBNP"));
    for (index, white) in sides.iter().enumerate() {
        for black in sides[..=index]
            .iter()
            .filter(|it| (3..=5).contains(&(it.len() + white.len())))
        {
            for extension in ["rtbw", "rtbz"] {
                File::create(folder.join(format!("K{white}vK{black}.{extension}"))).unwrap();
            }
        }
    }
    let text = search(
        &folder,
        "isready; position fen 1r6/8/8/4k3/8/8/RP6/K7 w; go depth 1",
    );
    let ready = "info string found 1476 Syzygy tables of up to 7 men\nreadyok\n";
    assert!(text.starts_with(ready), "{text}");
    assert!(
        text.contains(".rtbw: truncated") && text.contains("bestmove"),
        "{text}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_that_cannot_be_mapped_is_named_and_the_search_goes_on() {
    let folder = folder_of("tb-unmappable", &["KQvK.rtbw", "KRvK.rtbw"]);
    let file = File::options().write(true).open(folder.join("KRvK.rtbw"));
    file.unwrap().set_len(8 << 30).unwrap();
    let output = std::process::Command::new("sh")
        .args([
            "-c",
            "ulimit -v 4000000; exec \"$@\"",
            "sh",
            env!("CARGO_BIN_EXE_cavalcade"),
        ])
        .arg(format!(
            "setoption name SyzygyPath value {}",
            folder.display()
        ))
        .args(["position fen 8/8/8/4k3/8/8/R7/K7 w", "go depth 3"])
        .output()
        .unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.contains("KRvK.rtbw: cannot be read") && text.contains("bestmove"),
        "{text}"
    );
    assert!(output.status.success() && output.stderr.is_empty());
}

fn damage(bytes: &mut Vec<u8>, other: &str, round: usize, random: &mut Random) {
    let (length, point) = (bytes.len(), random.below(bytes.len()));
    match round % 6 {
        0 => bytes.truncate(point),
        1 => bytes[point..].fill(0),
        2 => *bytes = fixture(other),
        3 => bytes[point / 512 * 512..length.min(point / 512 * 512 + 2048)].fill(0),
        4 => bytes[point] ^= 1 << random.below(8),
        _ => {
            for reach in [length, length.min(300), length.min(40)] {
                bytes[random.below(reach)] ^= 1 << random.below(8);
            }
        }
    }
}

/// Damages one file at a time, and compares the answers with those of the sound tables. A stretched
/// file is decoded before its checksum is known, which must at least cause no crash.
#[test]
fn damage_causes_no_crash_and_no_wrong_answer() {
    let (judge, mut random) = (open(&fixtures()), Random::new(3));
    let endings = ["KQvK", "KRvK", "KPvK", "KRvKR", "KNNvK", "KPPvK", "KPvKP"];
    for round in 0..420 {
        let ending = *random.choose(&endings).unwrap();
        let files = ["rtbw", "rtbz"].map(|extension| format!("{ending}.{extension}"));
        let (folder, name) = (
            folder_of("tb-damaged", &files),
            random.choose(&files).unwrap(),
        );
        let mut bytes = fixture(name);
        damage(&mut bytes, "KQvKQ.rtbw", round, &mut random);
        let is_stretched = cfg!(unix) && round % 12 >= 10;
        if is_stretched {
            write_stretched(&folder.join(name), &bytes, 5 << 30);
        } else {
            std::fs::write(folder.join(name), &bytes).unwrap();
        }
        let (tables, mut messages) = Tablebases::open(folder.as_os_str());
        let tables = tables.unwrap_or_default();
        for _ in 0..60 {
            let position = random_ending(ending, &mut random);
            let (found, known) = (facts(&tables, &position), facts(&judge, &position));
            let is_right = found.0.or(known.0) == known.0 && found.1.or(known.1) == known.1;
            assert!(is_right || is_stretched, "round {round}: {name}");
        }
        messages.extend(tables.take_messages());
        let is_named = messages.concat().contains(&format!("{name}: "));
        assert!(
            is_named || is_stretched || bytes == fixture(name),
            "round {round}: {name}"
        );
    }
    scratch_folder("tb-damaged");
}
