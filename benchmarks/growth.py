"""Times work that must grow linearly, or not at all, at one and at ten times its size.

tools/python -m benchmarks.growth
"""

import importlib
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks import timing

ROUNDS = 5


class Containers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.history: list[list[int]] = [[0]]

    @torch.jit.export
    def delete_keys(self, count: int) -> int:
        table = {key: key for key in range(count)}
        for key in range(count):
            del table[key]
        return len(table)

    @torch.jit.export
    def pop_items(self, count: int) -> int:
        table = {key: key for key in range(count)}
        return sum([table.popitem()[1] for _ in range(count)])

    @torch.jit.export
    def store_in_container(self, count: int) -> int:
        rows = [[0]]
        tables = {"rows": rows}
        for i in range(count):
            rows.append([i])
            tables["rows"] = rows
        return len(tables["rows"])

    @torch.jit.export
    def store_in_attribute(self, count: int) -> int:
        history = [[0]]
        for i in range(count):
            history.append([i])
            self.history = history
        return len(self.history)


class Search(nn.Module):
    table: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.arange(float(size)))

    def forward(self, count: int) -> int:
        return sum([int(torch.searchsorted(self.table, float(i))) for i in range(count)])


def lookups(size: int, scratch: Path) -> nn.Module:
    """Has state, and reads a constant table of `size` rows in `size / 20` places."""
    lines = [
        "import torch",
        "class Lookups(torch.nn.Module):",
        "  def __init__(self):",
        "    super().__init__()",
        f"    self.calls, self.table = 0, [[i] for i in range({size})]",
        "  def forward(self, count: int) -> int:",
        *(f"    self.calls += self.table[{i}][0]" for i in range(size // 20)),
        "    return self.calls\n",
    ]
    (scratch / f"lookups{size}.py").write_text("\n".join(lines))
    return importlib.import_module(f"lookups{size}").Lookups()


def least_ms(module: nn.Module, method: str, count: int, figure: str, scratch: Path) -> float:
    model = scratch / "model.pt"
    torch.jit.script(module).save(str(model))
    runs = (timing.bench_mrt(model, 1, 5, count, "--method", method) for _ in range(ROUNDS))
    return min(run[figure] for run in runs)


def main(scratch: Path) -> None:
    def calls(method: str) -> Callable[[int], float]:
        return lambda size: least_ms(Containers(), method, size, "median_ms", scratch)

    rows: dict[str, Callable[[int], float]] = {
        "Deleting from a dict": calls("delete_keys"),
        "popitem": calls("pop_items"),
        "Storing a growing list in a dict": calls("store_in_container"),
        "Storing it in an attribute": calls("store_in_attribute"),
        "searchsorted, with the table and the searches both growing": lambda size: least_ms(
            Search(50 * size), "forward", size, "median_ms", scratch
        ),
        "Loading state beside a constant table": lambda size: least_ms(
            lookups(size, scratch), "forward", 0, "load_ms", scratch
        ),
    }
    print("| | 2,000 | 20,000 | Ratio |\n|---|--:|--:|--:|")
    for name, measure in rows.items():
        once, tenfold = measure(2_000), measure(20_000)
        print(f"| {name} | {once:.2f} ms | {tenfold:.2f} ms | {tenfold / once:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.path.insert(0, folder)
        main(Path(folder))
