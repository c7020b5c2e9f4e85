"""Checks mrt's operators against PyTorch's own tests of its operators, the OpInfo database.

    tools/bazel build //c_api:libmrt.so && tools/python -m tools.conformance

Each sample becomes a model of one call, which runs on mrt and on PyTorch's lite interpreter. The
run fails if mrt crashes, hangs, gives another result, accepts an invalid input, or refuses a valid
one without saying that it is unsupported.
"""

import argparse
import fnmatch
import gc
import multiprocessing
import signal
import sys
import warnings
from pathlib import Path
from typing import Any

import torch

from tools.conformance import cases
from tools.conformance.check import FAILED, PASSED, REFUSED, Report, check
from tools.conformance.library import Library

SECONDS_PER_CASE = 60


def check_in_own_process(entry: Any, options: argparse.Namespace) -> Report:
    """A crash or a hang then costs one entry, and the case that caused it is known."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)
    stage: Any = forking.RawArray("c", 256)

    def announce(label: str) -> None:
        stage.value = label.encode()[:255]
        signal.alarm(SECONDS_PER_CASE)

    def work() -> None:
        stage.value = b"the export from PyTorch"
        suite = cases.suite_of(entry, cases.Sampling(options.sample, options.seed))
        sender.send(check(Library(options.library), entry.full_name, suite, announce))

    process = forking.Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        report = Report()
        report.fail(
            "crashes", f"{entry.full_name}, {stage.value.decode()}: exit status {process.exitcode}"
        )
        return report
    finally:
        process.join()


def print_totals(report: Report) -> None:
    print("\n| Samples | Passed | Refused by name | Failed | Share passed |\n|---|---|---|---|---|")
    for group in dict.fromkeys(group for group, _ in report.counts):
        passed, refused, failed = (
            report.counts[group, outcome] for outcome in (PASSED, REFUSED, FAILED)
        )
        share = passed / (passed + refused + failed)
        print(f"| {group} | {passed} | {refused} | {failed} | {share:.1%} |")
    passed = sum(count for (_, outcome), count in report.counts.items() if outcome == PASSED)
    print(f"\n{passed} passed, {len(report.failures)} failed")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--library", type=Path, default=Path("bazel-bin/c_api/libmrt.so"))
    parser.add_argument(
        "--only",
        nargs="+",
        default=["*"],
        metavar="PATTERN",
        help="entries, such as 'nn.functional.conv*'",
    )
    parser.add_argument(
        "--sample", type=int, metavar="N", help="take N samples of each entry for each dtype"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the choice that --sample makes")
    parser.add_argument(
        "--verbose", action="store_true", help="list refusals, and every failure of an entry"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    entries = [
        entry
        for entry in cases.entries()
        if any(fnmatch.fnmatchcase(entry.full_name, pattern) for pattern in options.only)
    ]
    if not entries:
        parser.error("no entry matches")
    gc.freeze()  # Or each process would copy PyTorch's whole heap to look for garbage in it.
    total = Report()
    for entry in entries:
        report = check_in_own_process(entry, options)
        shown = report.failures if options.verbose else report.failures[:3]
        for failure in shown:
            print("FAILED", failure, flush=True)
        if len(shown) < len(report.failures):
            print(f"  and {len(report.failures) - len(shown)} more", flush=True)
        for message, count in report.refusals.items() if options.verbose else ():
            print(f"refused {count} of {message}", flush=True)
        total.counts.update(report.counts)
        total.failures += report.failures
    print_totals(total)
    sys.exit(1 if total.failures else 0)


if __name__ == "__main__":
    main()
