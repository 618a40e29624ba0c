"""The engine is shown made-up cgroup files, in a mount namespace of its own. No real limit changes."""

import shutil
import subprocess
from pathlib import Path

import pytest

PRETEND = 'mount --bind "$0/cgroup" /proc/$$/cgroup && mount --bind "$0/mountinfo" /proc/$$/mountinfo && exec "$@"'
UNSHARE = ["unshare", "--map-root-user", "--mount"]
# The line in /proc/self/cgroup, the file system, the files of the limit and the usage, and how no limit is written.
VERSIONS = {
    1: ("4:memory:/parent/own", "cgroup cgroup rw,memory", "memory.limit_in_bytes", "memory.usage_in_bytes", 1 << 62),
    2: ("0::/parent/own", "cgroup2 cgroup2 rw", "memory.max", "memory.current", "max"),
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("limited", ["own", "parent", "parent alone"])
def test_a_hash_beyond_a_cgroup_limit_is_refused(program: str, tmp_path: Path, version: int, limited: str) -> None:
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"], check=False).returncode:
        pytest.skip("this system gives no mount namespace")
    membership, file_system, limit, usage, unlimited = VERSIONS[version]
    root = tmp_path / "root"
    for group in [root, root / "parent", root / "parent/own"]:
        group.mkdir()
        if limited == "parent alone" and group.name == "own":
            continue  # It lacks the memory controller, as the group of a Slurm task may.
        (group / limit).write_text(f"{200 << 20 if group.name == limited.split()[0] else unlimited}\n")
        # Nearly all of the usage is cached files, which would make way.
        (group / usage).write_text(f"{190 << 20}\n")
        (group / "memory.stat").write_text(f"anon {20 << 20}\ntotal_rss {20 << 20}\n")
    (tmp_path / "cgroup").write_text(membership + "\n")
    (tmp_path / "mountinfo").write_text(f"1 0 0:1 / {root} rw - {file_system}\n")

    commands = [f"setoption name Hash value {megabytes}" for megabytes in (256, 128)]
    command = [*UNSHARE, "sh", "-c", PRETEND, str(tmp_path), program, *commands]
    replies = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert replies == "info string Hash is unchanged: the system refuses 256 MB of memory\n"
