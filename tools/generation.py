#!/usr/bin/env python3
"""Takes one generation from self-play to a candidate network, and an engine built with it.

The shipped network plays, or the one in EVALFILE or --eval-file.
The candidate learns from every file of games in FOLDER, the older generations' too.
Run the same command again to carry on after a stop.
Arguments after "--" go to the trainer.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from engines import SUFFIX, TARGET, cargo


def run(tool: str, *arguments: str | Path) -> None:
    if subprocess.run([TARGET / "release" / f"{tool}{SUFFIX}", *arguments], check=False).returncode:
        sys.exit(f"error: {tool} failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where games and networks are kept, outside the repository")
    parser.add_argument("generation", type=int, help="its number, which is also its seed")
    parser.add_argument("--positions", default="10000000", help="default: %(default)s")
    parser.add_argument("--nodes", help="for each move")
    parser.add_argument("--depth", help="for each move, instead")
    parser.add_argument("--classical", action="store_true", help="let the classical evaluation play")
    parser.add_argument("--eval-file", help="let this network play")
    parser.add_argument("--no-engine", action="store_true", help="stop at the network")
    words = sys.argv[1:]
    cut = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_args(words[:cut])

    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    stem = folder / f"generation-{arguments.generation:03}"
    games, network = stem.with_suffix(".games"), stem.with_suffix(".nnue")
    recipe = ["--seed", str(arguments.generation), "--positions", arguments.positions]
    recipe += ["--nodes", arguments.nodes] if arguments.nodes else []
    recipe += ["--depth", arguments.depth] if arguments.depth else []
    recipe += ["--eval-file", arguments.eval_file] if arguments.eval_file else []
    recipe += ["--classical"] if arguments.classical else []

    cargo("build", "--release", "--features", "internal", "--bin", "selfplay", "--bin", "train")
    run("selfplay", games, *recipe)
    older = sorted(path for path in folder.glob("*.games") if path != games)
    run("train", *older, games, "--output", network, *words[cut + 1 :])
    if not arguments.no_engine:
        cargo("build", "--release", "--bin", "cavalcade", "--target-dir", TARGET / "candidate", EVALFILE=str(network))
        engine = shutil.copy(TARGET / "candidate/release" / f"cavalcade{SUFFIX}", f"{stem}{SUFFIX}")
        print(f"Test the candidate with: tools/match.py {engine} .")


if __name__ == "__main__":
    main()
