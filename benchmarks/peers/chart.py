"""The steady calls as a picture."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.peers.tables import Row


def draw(tables: dict[str, dict[str, Row]], path: Path) -> None:
    """A panel for each table and model, with a bar for each runtime."""
    models = list(next(iter(tables.values())))
    names = list(dict.fromkeys(name for t in tables.values() for row in t.values() for name in row))
    matplotlib.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "mrt"})
    figure = Figure(figsize=(2 * len(models) + 1, 2 * len(tables)), layout="constrained")
    figure.suptitle("A steady call in ms; shorter is faster")
    grid = figure.subplots(len(tables), len(models), sharex="col", sharey=True, squeeze=False)
    for panels, (title, table) in zip(grid, tables.items(), strict=True):
        panels[0].set_ylabel(title)
        for panel, model in zip(panels, models, strict=True):
            row = table[model]
            colours = ["#d1495b" if name == "mrt" else "#9aa5b1" for name in names]
            bars = panel.barh(names, [row.get(name, 0) for name in names], color=colours)
            labels = [f"{row[name]:.1f}" if name in row else "not run" for name in names]
            panel.bar_label(bars, labels, padding=2)
            panel.set(title=model, xticks=[], xmargin=0.3, ylim=(len(names) - 0.5, -0.5))
            panel.spines[["top", "right", "bottom"]].set_visible(False)
            panel.tick_params(length=0)
    figure.savefig(path, metadata={"Date": None})
