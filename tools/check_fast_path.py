#!/usr/bin/env python3
"""Fails if the portable build's hot code has fallen back to baseline instructions.

It counts instructions on the baseline path and on the fastest one. A helper that is no longer
inlined runs baseline code on both, and the fast path's share rises.
"""

import json
import os
import subprocess
import sys

from engines import ROOT

# The most that the fast path may execute, as a share of the baseline's instructions.
LIMITS = {"attacks": 0.6, "classical": 0.75, "network": 0.75, "perft_bulk": 0.6, "perft_reuse": 0.65, "search": 0.85}


def count_instructions(code_path: str) -> dict[str, int]:
    command = ["cargo", "bench", "--quiet", "--bench", "instructions", "--", "--output-format=json"]
    # Benches always unwind. Letting the programs do so too saves building the library twice.
    variables = os.environ | {"CAVALCADE_CPU": code_path, "CARGO_PROFILE_RELEASE_PANIC": "unwind"}
    output = subprocess.run(command, cwd=ROOT, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout
    counts = {}
    for report in map(json.loads, output.splitlines()):
        metrics = report["profiles"][0]["summaries"]["total"]["summary"]["Callgrind"]["Ir"]["metrics"]
        counts[report["id"]] = (metrics["Both"][0] if "Both" in metrics else metrics["Left"])["Int"]
    return counts


def main() -> int:
    baseline, fast = count_instructions("baseline"), count_instructions("")
    for name, count in fast.items():
        limit = f", at most {LIMITS[name]}" if name in LIMITS else ""
        print(f"{name:12} {count:>12} instructions, {count / baseline[name]:.2f} of the baseline's{limit}")
    if not has_fast_path():
        print("This processor has only the baseline path, so there is nothing to compare.")
        return 0
    slow = [name for name, limit in LIMITS.items() if fast[name] > limit * baseline[name]]
    if slow:
        print("error: these have fallen back to baseline code:", *slow)
    return bool(slow)


def has_fast_path() -> bool:
    """Asks the system, since the engine's own detection is part of what is checked."""
    with open("/proc/cpuinfo") as cpuinfo:
        return {"avx2", "bmi2", "fma"} <= set(cpuinfo.read().split())


if __name__ == "__main__":
    sys.exit(main())
