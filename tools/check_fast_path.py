#!/usr/bin/env python3
"""Fails if the hot code has fallen back to baseline instructions, or if a node has grown dearer.

It counts instructions on the baseline path and on the fastest one. A helper that is no longer
inlined runs baseline code on both, and the fast path's share rises. What a node may cost is in
the table of docs/performance.md, so a change that makes it dearer must say so there.
"""

import json
import os
import re
import subprocess
import sys

from engines import ROOT

# The most that the fast path may execute, as a share of the baseline's instructions.
LIMITS = {"attacks": 0.6, "classical": 0.75, "network": 0.75, "perft_bulk": 0.6, "perft_reuse": 0.65, "search": 0.85}
# The rows of the manual's table, with the events that each adds up.
NODE_COSTS = {
    "Instructions": ["Ir"],
    "Instruction-cache misses": ["I1mr"],
    "Data-cache misses": ["D1mr", "D1mw"],
    "Mispredictions": ["Bcm", "Bim"],
}
NODES, TOLERANCE = 600_000, 1.04
# The exit code when there is nothing to compare.
INCOMPLETE = 3

Events = dict[str, int]


def simulate(code_path: str) -> dict[str, Events]:
    command = ["cargo", "bench", "--quiet", "--bench", "instructions", "--", "--output-format=json"]
    # Benches always unwind. Letting the programs do so too saves building the library twice.
    variables = os.environ | {"CAVALCADE_CPU": code_path, "CARGO_PROFILE_RELEASE_PANIC": "unwind"}
    output = subprocess.run(command, cwd=ROOT, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout
    counts: dict[str, Events] = {}
    for report in map(json.loads, output.splitlines()):
        summary = report["profiles"][0]["summaries"]["total"]["summary"]["Callgrind"]
        metrics = {event: summary[event]["metrics"] for events in NODE_COSTS.values() for event in events}
        counts[report["id"]] = {
            event: (sides["Both"][0] if "Both" in sides else sides["Left"])["Int"] for event, sides in metrics.items()
        }
    return counts


def dearer_costs(search: Events, manual: str) -> list[str]:
    """Prints what a node costs, and returns the rows that have outgrown the manual's."""
    dearer = []
    for row, events in NODE_COSTS.items():
        announced = float(re.findall(rf"^\| {row} \| ([\d,.]+) \|", manual, re.MULTILINE)[0].replace(",", ""))
        cost = sum(search[event] for event in events) / NODES
        print(f"{row} for each node: {cost:.1f}, where the manual says {announced:g}")
        dearer += [row] * (cost > TOLERANCE * announced)
    return dearer


def main() -> int:
    baseline, fast = simulate("baseline"), simulate("")
    shares = {name: events["Ir"] / baseline[name]["Ir"] for name, events in fast.items()}
    for name, share in shares.items():
        limit = f", at most {LIMITS[name]}" if name in LIMITS else ""
        print(f"{name:12} {fast[name]['Ir']:>12} instructions, {share:.2f} of the baseline's{limit}")
    if not has_fast_path():
        print("The fast path and a node's cost were not checked, as this processor has only the baseline path.")
        return INCOMPLETE
    if slow := [name for name, limit in LIMITS.items() if shares[name] > limit]:
        print("error: these have fallen back to baseline code:", *slow)
    if dearer := dearer_costs(fast["search"], (ROOT / "docs/performance.md").read_text(encoding="utf-8")):
        print(f"error: a node costs more than docs/performance.md says: {', '.join(dearer)}")
    return bool(slow or dearer)


def has_fast_path() -> bool:
    """Asks the system, since the engine's own detection is part of what is checked."""
    with open("/proc/cpuinfo") as cpuinfo:
        return {"avx2", "bmi2", "fma"} <= set(cpuinfo.read().split())


if __name__ == "__main__":
    sys.exit(main())
