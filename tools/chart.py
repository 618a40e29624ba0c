#!/usr/bin/env python3
"""Draws the figures that `tools/compare.py --save` wrote, as an SVG bar chart beside them."""

import argparse
import json
import sys
from html import escape
from pathlib import Path

TITLES = {"perft": "Perft, one thread, no hash", "hashed": "Perft to depth 8, hashed", "search": "Search, one thread"}
WIDTH, LABELS, LONGEST_BAR, ROW, TOP = 720, 220, 430, 28, 64
OURS, PEERS = "#1f6feb", "#8c959f"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def draw(title: str, note: str, bars: list[tuple[float, str, str]]) -> str:
    height, scale = TOP + ROW * len(bars) + 8, LONGEST_BAR / max(bars)[0]
    font = 'font-family="sans-serif" font-size="14"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" {font}>',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        text(16, 26, title, 'font-size="17" font-weight="bold"'),
        text(16, 46, note, 'fill="#57606a"'),
    ]
    for row, (speed, name, colour) in enumerate(sorted(bars, reverse=True)):
        y = TOP + ROW * row
        parts.append(text(LABELS - 10, y + 15, name, 'text-anchor="end"'))
        parts.append(f'<rect x="{LABELS}" y="{y}" width="{speed * scale:.0f}" height="20" fill="{colour}"/>')
        parts.append(text(LABELS + speed * scale + 8, y + 15, f"{speed:.0f}" if speed >= 100 else f"{speed:.2f}"))
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path, help="such as docs/perft.json")
    path = parser.parse_args().figures
    try:
        figures = json.loads(path.read_bytes())
        bars = [(speed, f"Cavalcade {name.removeprefix('cavalcade')}", OURS) for name, speed in figures["ours"].items()]
        bars += [(speed, Path(name).name, PEERS) for name, speed in figures["peers"].items()]
        note = f"Millions of nodes a second: the median of {figures['turns']} turns on {figures['cpu']}"
        path.with_suffix(".svg").write_text(draw(TITLES[figures["what"]], note, bars), encoding="utf-8")
    except (OSError, ValueError, KeyError, TypeError) as cause:
        sys.exit(f"error: cannot chart {path}: {cause!r}")


if __name__ == "__main__":
    main()
