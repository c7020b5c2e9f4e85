"""Checks mrt's operators against PyTorch's own tests of its operators, the OpInfo database.

    tools/bazel build //python && tools/python -m tools.conformance

Each sample becomes a model of one call, which runs on mrt and on PyTorch's lite interpreter. The
run fails if mrt crashes, hangs, gives another result, accepts an invalid input, or refuses a valid
one that refusals.tsv does not list.
"""

import argparse
import fnmatch
import gc
import multiprocessing
import platform
import signal
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from tools.conformance import cases, document, layouts, refusals
from tools.conformance.check import PASSED, Report, check
from tools.conformance.library import Library

SECONDS_PER_CASE = 60


def check_in_own_process(name: str, make_suite: Callable[[], cases.Suite]) -> Report:
    """A crash or a hang then costs one entry, and the case that caused it is known."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)
    stage: Any = forking.RawArray("c", 256)

    def announce(label: str) -> None:
        stage.value = label.encode()[:255]
        signal.alarm(SECONDS_PER_CASE)

    def work() -> None:
        stage.value = b"the export from PyTorch"
        sender.send(check(Library(), name, make_suite(), announce))

    process = forking.Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        report = Report()
        report.fail("crashes", f"{name}, {stage.value.decode()}: exit status {process.exitcode}")
        return report
    finally:
        process.join()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    option = parser.add_argument
    option("--only", nargs="+", default=["*"], metavar="PATTERN", help="entries, as in 'linalg.*'")
    option("--dtypes", nargs="+", default=cases.Sampling.dtypes, metavar="DTYPE")
    option("--extended", action="store_true", help="add extreme values and mixed dtypes")
    option("--sample", type=int, metavar="N", help="take N samples of each entry for each dtype")
    option("--seed", type=int, default=0, help="of the choice that --sample makes")
    option("--verbose", action="store_true", help="list refusals, and every failure of an entry")
    option("--document", action="store_true", help="write the figures to docs/operators.md")
    return parser.parse_args()


def print_findings(report: Report, verbose: bool) -> None:
    shown = report.failures if verbose else report.failures[:3]
    for failure in shown:
        print("FAILED", failure)
    if len(shown) < len(report.failures):
        print(f"  and {len(report.failures) - len(shown)} more")
    for (entry, group, cause), count in report.refusals.items() if verbose else ():
        print(f"refused {count} of {entry}, {group}: {cause}")
    sys.stdout.flush()


def figures(report: Report, entry_count: int) -> str:
    setting = f"PyTorch {torch.__version__} on {platform.machine()}, over {entry_count} entries"
    return f"With {setting}:\n\n{report.table()}"


def main() -> None:
    options = parse_options()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    sampling = cases.Sampling(options.sample, options.seed, tuple(options.dtypes), options.extended)
    is_whole = sampling == cases.Sampling(None, options.seed)
    has_figures = is_whole and options.only == ["*"]
    if options.document and not has_figures:
        sys.exit("--document needs a run over all entries and samples, with the usual dtypes.")
    listed = refusals.listed()
    entries = cases.entries()
    suites: dict[str, Callable[[], cases.Suite]] = {
        entry.full_name: partial(cases.suite_of, entry, sampling) for entry in entries
    }
    suites[cases.LAYOUTS] = layouts.suite
    gc.freeze()  # Or each process would copy PyTorch's whole heap to look for garbage in it.
    total = Report()
    for name, make_suite in suites.items():
        if not any(fnmatch.fnmatchcase(name, pattern) for pattern in options.only):
            continue
        report = check_in_own_process(name, make_suite)
        allowed = Counter({refusal: n for refusal, n in listed.items() if refusal.entry == name})
        report.failures += refusals.surprises(report.refusals, allowed, is_whole)
        print_findings(report, options.verbose)
        total.add(report)
    if has_figures:
        page = document.page(figures(total, len(entries)))
        if options.document:
            document.PATH.write_text(page)
        elif page != document.PATH.read_text():
            total.failures.append("docs/operators.md is stale; --document rewrites it")
            print("FAILED", total.failures[-1])
    print(f"\n{total.table()}\n\n{total.total(PASSED)} passed, {len(total.failures)} failed")
    sys.exit(0 if total.total(PASSED) > 0 and not total.failures else 1)


if __name__ == "__main__":
    main()
