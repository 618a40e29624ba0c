#!/usr/bin/env python3
"""Makes the built-in network, by rounds of labelling and training with the teacher.

Each round plays its games with the last round's network, and carries on from its weights. The first
starts from the self-taught network. Run the same command again to carry on after a stop.
"""

import argparse
from pathlib import Path

from engines import ROOT, cargo

LONG = "--sibling 0.7 --batch 1048576 --least-gradient 0.025"
# For each round: the positions to label, the samples to train on, and the trainer's flags.
ROUNDS = [
    (210_000_000, 5_000_000_000, "--king-buckets 4"),
    (330_000_000, 6_000_000_000, "--king-buckets 8 --learning-rate 0.002"),
    (452_000_000, 3_500_000_000, "--width 512 --bytes --sibling 0.7 --batch 131072 --learning-rate 0.002"),
    (520_000_000, 8_850_000_000, f"{LONG} --learning-rate 0.003"),
    (520_000_000, 8_850_000_000, f"{LONG} --learning-rate 0.002"),
    (520_000_000, 8_850_000_000, f"{LONG} --learning-rate 0.0015"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where positions and networks are kept, outside the repository")
    parser.add_argument("--teacher", type=Path, default="nn-ad9b42354671.nnue", help="default: %(default)s")
    parser.add_argument("--percent", type=float, default=100, help="of the positions and samples, for a trial")
    arguments = parser.parse_args()
    if not 0 < arguments.percent <= 10_000:
        parser.error("--percent must be above 0, and at most 10000")

    last = ROOT / "networks/self-taught.nnue"
    for number, (positions, samples, flags) in enumerate(ROUNDS, 1):
        folder = arguments.folder.resolve() / f"round-{number}"
        network = folder / f"seed-{number}.nnue"
        if not network.exists():
            print(f"Round {number} of {len(ROUNDS)}", flush=True)
            positions, samples = (max(1, round(count * arguments.percent / 100)) for count in (positions, samples))
            sizes = f"--seed {number} --positions {positions} --samples {samples} {flags}".split()
            cargo("teach", folder, "--teacher", arguments.teacher.resolve(), "--player", last, "--start", last, *sizes)
        last = network
    print(f"The network is {last}")


if __name__ == "__main__":
    main()
