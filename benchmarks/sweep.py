"""Times every operator that conformance knows on large images, beside the lite interpreter.

    tools/bazel build //python && tools/python -m benchmarks.sweep

Arguments are made up from each schema, so operators that need particular ones are left out. A time
is the least CPU time of a few calls on one thread.
The calls on which mrt is slowest are printed first.
"""

import argparse
import multiprocessing
import signal
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

import torch

from tools.conformance import aliases, layouts
from tools.conformance.export import Call, exports, lite_module, loaded
from tools.conformance.library import Library, MrtError

SHAPE = (1, 32, 64, 64)
TRIAL_SHAPE = (1, 8, 16, 16)
MOST_GROWTH = 8  # Of the result over the input. Outer products and their kin would fill the memory.
LEAST_MS = 0.02  # Below it, PyTorch made a view or answered a question.
SECONDS_PER_OPERATOR = 20
INPUTS = {
    "row-major": ("row-major", torch.float32),
    "channels-last": ("channels last", torch.float32),
    "uint8": ("row-major", torch.uint8),
}


class Timing(NamedTuple):
    operator: str
    inputs: str
    mrt_ms: float
    lite_ms: float

    @property
    def share(self) -> float:
        return self.mrt_ms / self.lite_ms


def call_on(name: str, inputs: str, shape: tuple[int, ...]) -> Call | None:
    layout, dtype = INPUTS[inputs]

    def images(place: int) -> list[torch.Tensor]:
        dtypes = [dtype, torch.int64, torch.bool] if place > 0 else [dtype]
        tensors = [layouts.image(shape, layout, each) for each in dtypes]
        return [tensor + 1 if tensor.dtype == torch.uint8 else tensor for tensor in tensors]

    return layouts.first_valid_call(layouts.operator_named(name), images)


def is_worth_timing(call: Call | None) -> bool:
    if call is None or isinstance(call.function, str):
        return False
    results = aliases.tensors_in(call.function(*call.args, **call.kwargs))
    source = call.tensors()[0]
    is_view = any(result._base is source or result is source for result in results)
    return not is_view and all(r.numel() <= MOST_GROWTH * source.numel() for r in results)


def least_ms(run: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 2 or (len(times) < 10 and sum(times) < 20):
        start = time.thread_time()
        run()
        times.append(1e3 * (time.thread_time() - start))
    return min(times)


def time_of(name: str, inputs: str, model: bytes, arguments: bytes) -> Timing:
    lite, values = lite_module(model), loaded(arguments)
    with Library().prepared(model, arguments) as run:
        return Timing(name, inputs, least_ms(run), least_ms(lambda: lite(*values)))


def timings_of(name: str, kinds: list[str]) -> Iterator[Timing]:
    for inputs in kinds:
        if not is_worth_timing(call_on(name, inputs, TRIAL_SHAPE)):
            continue
        call = call_on(name, inputs, SHAPE)
        export = next(exports(call), None) if call else None
        try:
            if export and (measured := time_of(name, inputs, *export)).lite_ms >= LEAST_MS:
                yield measured
        except (MrtError, RuntimeError):  # Refusals are conformance's business.
            continue


def in_own_process(name: str, kinds: list[str]) -> list[Timing]:
    """PyTorch crashes on some of the arguments."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)

    def work() -> None:
        signal.alarm(SECONDS_PER_OPERATOR)
        sender.send(list(timings_of(name, kinds)))

    process = forking.Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        print(f"{name} crashed or took too long", flush=True)
        return []
    finally:
        process.join()


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name.removeprefix("aten::"), pattern) for pattern in patterns)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    option = parser.add_argument
    option("--only", nargs="+", default=["*"], metavar="PATTERN", help="as in 'cum*'")
    option("--without", nargs="+", default=[], metavar="PATTERN")
    option("--inputs", nargs="+", default=list(INPUTS), choices=INPUTS)
    option("--above", type=float, default=2, help="list the calls whose share is above this")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    timings = [
        measured
        for name in sorted(layouts.overloads())
        if matches(name, options.only) and not matches(name, options.without)
        for measured in in_own_process(name, options.inputs)
    ]
    print(f"{'':60}{'mrt, ms':>10}{'lite, ms':>10}{'share':>8}")
    for row in sorted(timings, key=lambda row: -row.share):
        if row.share > options.above:
            figures = f"{row.mrt_ms:10.3f}{row.lite_ms:10.3f}{row.share:8.2f}"
            print(f"{row.operator:46.45}{row.inputs:14}{figures}")
    for inputs in options.inputs:
        if shares := [row.share for row in timings if row.inputs == inputs]:
            above = sum(share > options.above for share in shares)
            mean = statistics.geometric_mean(shares)
            print(f"{inputs}: mean {mean:.2f}; above {options.above} on {above} of {len(shares)}")


if __name__ == "__main__":
    main()
