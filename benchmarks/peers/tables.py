"""Taking turns, and printing the figures as Markdown."""

import statistics
import time
from collections.abc import Callable, Mapping

Turns = Mapping[str, Callable[[], float]]
Row = dict[str, float]


def await_idle_threads() -> None:
    """Some peers' threads spin long after a call, and would slow the next runtime's turn."""
    busy = True
    while busy:
        before = time.process_time()
        time.sleep(0.01)
        busy = time.process_time() - before > 0.002


def interleave(turns: Turns, rounds: int) -> Row:
    results: dict[str, list[float]] = {name: [] for name in turns}
    for _ in range(rounds):
        for name, turn in turns.items():
            await_idle_threads()
            results[name].append(turn())
    return {name: statistics.median(figures) for name, figures in results.items()}


def print_table(title: str, rows: dict[str, Row], shares: bool = True) -> None:
    """With `shares`, each later column also gives the first as a share of itself."""
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))

    def cell(row: Row, name: str) -> str:
        if name not in row:
            return "not run"
        share = f" ({row[columns[0]] / row[name]:.3f})" if shares and name != columns[0] else ""
        return f"{row[name]:.{2 if 0 < row[name] < 100 else 0}f}{share}"

    print(f"\n{title}\n\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for label, row in rows.items():
        print(f"| {label} | {' | '.join(cell(row, name) for name in columns)} |", flush=True)
