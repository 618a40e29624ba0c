"""What the scripts share: finding, building and starting engines."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
SUFFIX = ".exe" if os.name == "nt" else ""
WORKING_TREE = "."


def find_program(name: str) -> Path | None:
    """Debian keeps its engines in /usr/games, which is not on every PATH."""
    found = shutil.which(name) or shutil.which(name, path="/usr/games")
    return Path(found).absolute() if found else None


def require_program(name: str) -> Path:
    return find_program(name) or sys.exit(f"error: cannot find the program {name}")


def code_paths(command: list[str]) -> list[str]:
    """The code paths that an engine can run where it is. It lists them when asked for another."""
    variables = os.environ | {"CAVALCADE_CPU": "?"}
    refusal = subprocess.run([*command, "perft", "0"], env=variables, capture_output=True, text=True, check=False)
    _, found, names = refusal.stderr.partition("this processor runs: ")
    return names.strip().split(", ") if found else sys.exit(f"error: {command[-1]} said: {refusal.stderr}")


def cargo(*arguments: str | Path, folder: Path = ROOT, **variables: str) -> None:
    try:
        subprocess.run(["cargo", *arguments], cwd=folder, env=os.environ | variables, check=True)
    except subprocess.CalledProcessError:
        sys.exit(f"error: cargo {arguments[0]} failed")
    except KeyboardInterrupt:
        sys.exit(130)


def build_working_tree(features: str = "") -> Path:
    cargo("build", "--release", "--quiet", "--bin", "cavalcade", "--features", features)
    return TARGET / "release" / f"cavalcade{SUFFIX}"


def build_revision(revision: str) -> Path | None:
    """The engine as it was at a git revision, or None if there is no such revision."""
    query = ["git", "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}"]
    found = subprocess.run(query, cwd=ROOT, capture_output=True, text=True, check=False)
    if found.returncode:
        return None
    commit, store = found.stdout.strip(), TARGET / "revisions"
    engine = store / f"cavalcade-{commit[:12]}{SUFFIX}"
    if not engine.exists():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
            subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
            cargo("build", "--release", "--bin", "cavalcade", "--target-dir", store, folder=Path(folder))
        shutil.copy(store / "release" / f"cavalcade{SUFFIX}", engine)
    return engine


def resolve(name: str) -> Path:
    """An engine named as "." for the working tree, a program, or a git revision."""
    if name == WORKING_TREE:
        return build_working_tree()
    engine = find_program(name) or build_revision(name)
    return engine or sys.exit(f"error: {name} is neither a program nor a git revision")
