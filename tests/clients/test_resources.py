"""What the manual says of the memory and the cores that a job takes, and what CI says that it left out."""

import re
import subprocess
from pathlib import Path

import chess.engine
from engines import ROOT

import chess


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def test_the_defaults_take_no_more_memory_than_the_manual_says(uci):
    promised = int(re.search(r"about (\d+) MB with the defaults", (ROOT / "docs/uci.md").read_text())[1])
    uci.play(chess.Board(), chess.engine.Limit(nodes=500_000))
    # Less is taken where the system gives no huge pages.
    assert 0.6 * promised < peak_megabytes(uci.transport.get_pid()) < 1.1 * promised


def test_the_cluster_recipes_limit_their_jobs_and_ask_for_their_memory():
    manual = (ROOT / "docs/perft.md").read_text().replace("\\\n", " ")
    assert re.search(r"^parallel -j \d", manual, re.MULTILINE)
    memory, table = re.search(r"^sbatch .*--mem=(\d+)M.*--hash (\d+)", manual, re.MULTILINE).groups()
    assert int(memory) > int(table) + 100


def test_ci_names_a_check_that_was_left_out_and_fails_with_one_that_failed(tmp_path):
    finish = re.search(r"^finish\(\) \{.*?^\}", (ROOT / ".ci/run").read_text(), re.MULTILINE | re.DOTALL)[0]
    (tmp_path / "job.log").write_text("Begun.\nThe fast path was not checked.\n")
    for status, expected in [(0, (0, "[]")), (3, (0, "[ The fast path was not checked.]")), (1, (1, ""))]:
        script = f'set -e; tools=.; {finish}\nexit {status} & finish $! job >/dev/null; printf "[$not_run]"'
        result = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stdout) == expected
