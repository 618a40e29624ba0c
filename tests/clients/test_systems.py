"""The tools that check other systems and make releases."""

import re
import subprocess
import sys

import cross
import pgo
import pytest
from engines import ROOT

# Like a code path that the building machine lacks, `untrained` never runs.
TWO_PATHS = """
#[inline(always)]
fn sum(numbers: &[u32]) -> u32 {
    numbers.iter().fold(0, |sum, number| sum.wrapping_add(number.wrapping_mul(*number)))
}
#[no_mangle] #[inline(never)] fn trained(numbers: &[u32]) -> u32 { sum(numbers) }
#[no_mangle] #[inline(never)] fn untrained(numbers: &[u32]) -> u32 { !sum(numbers) }
fn main() {
    let numbers = std::hint::black_box(vec![3; 1_000_000]);
    let total = if std::env::args().len() > 1 { untrained(&numbers) } else { trained(&numbers) };
    std::hint::black_box(total);
}
"""
FIRST_FOR_NODE_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6, "download-artifact": 7}


def test_code_that_training_cannot_run_is_still_compiled_for_speed(tmp_path):
    def build(flags):
        command = ["rustc", "-", "-Copt-level=3", "-Ccodegen-units=1", "--emit=link,llvm-ir", "--out-dir", tmp_path]
        subprocess.run([*command, "--crate-name=paths", *flags], input=TWO_PATHS, text=True, cwd=ROOT, check=True)
        return tmp_path / "paths"

    code = pgo.profile_guided(build, subprocess.check_call).with_suffix(".ll").read_text()
    trained, untrained = (
        re.findall(rf"^define [^\n]*@{it}\(.*?^}}", code, re.M | re.S)[0] for it in ("trained", "untrained")
    )
    assert "!prof" in trained and "<4 x i32>" in trained and "<4 x i32>" in untrained


@pytest.mark.parametrize(
    ("seconds", "status", "last_line"),
    [("1000", 0, "Every target passed."), ("-1", 3, f"Only linted, for lack of time: {cross.WINDOWS}, {cross.ARM}.")],
)
def test_the_last_line_names_what_there_was_no_time_for(monkeypatch, capsys, program, seconds, status, last_line):
    for slow_step in ("cargo_for", "check_system", "windows_command", "arm_command"):
        monkeypatch.setattr(cross, slow_step, lambda *_: None)
    arguments = ["--native", program, f"--seconds={seconds}", *cross.LINTED, cross.WINDOWS, cross.ARM]
    monkeypatch.setattr(sys, "argv", ["cross.py", *arguments])
    assert (cross.main(), capsys.readouterr().out.splitlines()[-1]) == (status, last_line)


def test_no_action_needs_a_retired_node():
    workflows = "".join(path.read_text() for path in (ROOT / ".github/workflows").iterdir())
    actions = re.findall(r"uses: actions/([\w-]+)@v(\d+)", workflows)
    assert len(actions) == workflows.count("uses:") > 0
    assert all(int(version) >= FIRST_FOR_NODE_24[name] for name, version in actions)
