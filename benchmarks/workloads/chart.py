"""Draws race.py's records in one picture: a row for each, and a dot for each workload."""

import argparse
import json
import random
import statistics
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

TICKS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="such as x.svg")
    parser.add_argument("records", type=Path, nargs="+", help="their names label the rows")
    options = parser.parse_args()
    matplotlib.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "mrt"})
    figure = Figure(figsize=(9, 1 + 0.36 * len(options.records)), layout="constrained")
    panel = figure.subplots()
    scatter = random.Random(0)
    for row, record in enumerate(options.records):
        everything: dict[str, float] = json.loads(record.read_text())
        shares = {name: x for name, x in everything.items() if not name.startswith("quant_")}
        places = [max(share, TICKS[0]) for share in shares.values()]
        heights = [row + scatter.uniform(-0.2, 0.2) for _ in places]
        panel.scatter(places, heights, s=9, color="#9aa5b1", linewidths=0)
        panel.vlines(statistics.geometric_mean(shares.values()), row - 0.35, row + 0.35, "#d1495b")
        worst = max(shares, key=shares.__getitem__)
        panel.text(
            1.01,
            row,
            f"{shares[worst]:.2f} {worst}",
            va="center",
            transform=panel.get_yaxis_transform(),
        )
    panel.axvline(1, color="black", linewidth=0.8)
    panel.set_xscale("log", base=2)
    panel.set_xticks(TICKS, [f"≤ {TICKS[0]:.2f}", *(f"{tick:.2g}" for tick in TICKS[1:])])
    panel.set_yticks(range(len(options.records)), [record.stem for record in options.records])
    panel.invert_yaxis()
    panel.set_title(
        "mrt's time over the faster peer's. Red is the geometric mean; on the right is the worst"
    )
    panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(options.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
