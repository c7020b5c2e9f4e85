"""Prints the nanoseconds of each kind of call through Python, as overhead.c does for C."""

import statistics
import timeit
from collections.abc import Callable

import numpy as np

import mrt

ROUNDS, CALLS, ELEMENTS = 21, 20_000, 16


def median(call: Callable[[], object]) -> str:
    return (
        f"{statistics.median(timeit.repeat(call, repeat=ROUNDS, number=CALLS)) / CALLS * 1e9:.0f}"
    )


def main() -> None:
    model = mrt.load("testdata/models/toolbox.ptl", threads=1)
    count, array = model.count, np.zeros((1, ELEMENTS), np.float32)
    tensor = mrt.Tensor(array)
    calls = [lambda: count(0), lambda: model.session.call_packed("forward", tensor)]
    print("Python", *map(median, [*calls, lambda: model(array)]), sep="|")


if __name__ == "__main__":
    main()
