"""Prints the chart of docs/performance.md, from that page's table: python3 tests/chart.py >docs/performance.svg"""

import math
import re
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW = 1080, 580, 60, 56, 40
SLOWEST, FASTEST = 0.5, 128
# Only times beside another program are drawn, and not budgets or Scenekeep beside itself.
OWN = re.compile(r"the budget|among |a tenth|10,000|5,000|opening the world|with an empty|on one")
TIME = re.compile(r"[\d.]+ (s|ms|µs)\b")


def speed(ratio: str) -> float:
    """How many times faster a ratio of times says that Scenekeep is."""
    ratio = ratio.removeprefix("≤ ")
    return float(ratio[2:]) if ratio.startswith("1/") else 1 / float(ratio)


def across(times: float) -> float:
    share = math.log(min(max(times, SLOWEST), FASTEST) / SLOWEST) / math.log(FASTEST / SLOWEST)
    return round(LEFT + share * (WIDTH - LEFT - RIGHT), 1)


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x}" y="{y}" {more}>{escape(words.replace("`", ""))}</text>'


def main() -> None:
    page = (Path(__file__).parent.parent / "docs/performance.md").read_text(encoding="utf-8")
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.endswith(("| yes |", "| no |"))]
    rows = [row for row in rows if TIME.match(row[1]) and not OWN.match(row[2])]
    height = TOP + ROW * len(rows) + 8
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">')
    print(f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>')
    print(text(LEFT, 20, "Times faster than the peer. Tick: the goal. Orange: missed.", 'font-weight="bold"'))
    for times in (0.5, 1, 2, 4, 8, 16, 32, 64, 128):
        print(f'<path d="M{across(times)} {TOP - 8}V{height}" stroke="{"#555" if times == 1 else "#e4e4e4"}"/>')
        print(text(across(times), TOP - 14, f"{times}×", 'text-anchor="middle" fill="#555"'))
    for at, (name, _, peer, ratio, goal, met) in enumerate(rows):
        y, (start, end) = TOP + at * ROW, sorted([across(1), across(speed(ratio))])
        print(text(LEFT - 12, y + 14, name, 'text-anchor="end"'))
        print(text(LEFT - 12, y + 29, "beside " + peer.rsplit(": ", 1)[0], 'text-anchor="end" fill="#666" font-size="11"'))
        colour = "#2f6f9f" if met == "yes" else "#d9822b"
        print(f'<rect x="{start}" y="{y + 8}" width="{max(end - start, 1):.1f}" height="18" fill="{colour}"/>')
        print(f'<path d="M{across(speed(goal))} {y + 4}v26" stroke="#000" stroke-width="2"/>')
        print(text(max(end, across(speed(goal))) + 6, y + 22, f"{speed(ratio):.{1 if speed(ratio) < 10 else 0}f}×"))
    print("</svg>")


if __name__ == "__main__":
    main()
