"""Writes docs/operators.md from the sources and the list of refusals, and keeps its figures.

Those come from `tools.conformance --document`.
"""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tools.conformance import inventory, refusals

PATH = Path(__file__).parents[2] / "docs/operators.md"
FIGURES = re.compile(r"^With PyTorch .*:\n(\n\|.*)+", re.MULTILINE)
PAGE = """\
# Operators

`tools/python -m tools.conformance.document` writes this page, and CI fails when it is stale.
`mrt info MODEL` names the operators that a model needs and this build lacks. Whatever mrt cannot
compute, it refuses by name.

## Conformance

    tools/bazel build //python
    tools/python -m tools.conformance --document            # all samples, for the figures below
    tools/python -m tools.conformance --sample 1 --seed 1   # one of each entry and dtype
    tools/python -m tools.conformance --only 'linalg.*' --verbose

Each sample in PyTorch's OpInfo database becomes a model of one call, scripted if it can be and
traced otherwise, which runs on mrt and on PyTorch's lite interpreter. float32 samples run as given,
with gaps between their elements, channels-last, with one tensor's dimensions reversed in memory,
and in place. Samples of the other dtypes alternate between the first two. Samples that the lite
interpreter cannot run are left out, as are the entries for gradients, sparse tensors and CUDA.
Models are cached in `~/.cache/mrt/conformance`.

{figures}

- `invalid` counts OpInfo's error inputs, which pass if mrt refuses them. `alias marks` counts the
  writes and aliases seen in PyTorch, which pass if `cc/ops/signatures.txt` marks them.
- Strides must be equal, but for dimensions of size 1 and empty tensors. Where a result has gaps or
  overlaps, a second model returns its strides: those are the `strides of views`.
- `layouts` calls each operator on channels-last and permuted images, with other arguments made up
  from its schema, and compares shapes and strides.
- Shapes, dtypes, integers and bools must be equal. A float32 may be off by 1e-4 of itself plus 1e-5
  of the largest in its tensor (of 0.1 at least), and a float16 by 4e-3 plus 2e-3, from PyTorch's
  result or from the one that it gives in float64.
- Random and uninitialised results are compared by shape, strides and dtype. Results that depend on
  a choice are compared by what is determined: a decomposition by its product, indices by the
  values there.

`tools/bazel test //testdata/goldens:all` replays recorded calls of several hundred operators, with
their strides, and with no PyTorch.

## Differences from PyTorch

- Random operators draw other numbers.
- Sorting is always stable. Among equal elements, `topk`, `kthvalue` and `mode` may pick another.
- Singular vectors and eigenvectors may have another sign or phase, and the eigenvalues of a general
  matrix another order. A matrix with NaN or an infinity is refused there.
- `conj` of a complex tensor is a copy, not a view.
- `resize_` moves a tensor that grows to new storage, so its earlier views stay with the old one.
- A NaN, an infinity or a float out of range becomes the same integer on every CPU, where PyTorch's
  depends on the CPU.
- PyTorch's layouts for Fourier transforms and 3-d convolutions depend on its build. These are those
  of an x86-64 build with MKL and oneDNN, on one thread. A clamp keeps a quint8 image
  channels-last, where QNNPACK makes it row-major.
- The fused transformer operators add a float mask to the scores, as the layers' unfused code does.
  PyTorch's take it for bools.
- `searchsorted` checks only the indices of a sorter that it reads.
- `torchaudio::forced_align` gives one score a frame, as up to torchaudio 2.8, and
  `torchaudio::rnnt_loss` gives no gradient. The Kaldi, SoX and room operators are absent.
- Many operators accept dtypes that PyTorch refuses on a CPU, and `out` may overlap an input.

## Cancelling

Long operators look for a cancel or a deadline as they work, by `cc/ops/engine/pacer.h`.

    tools/python -m benchmarks.cancel

cancels each of about 50 large calls at several points, and fails if one takes over 200 ms to end.
On one core of an x86-64 server, with `--longest-delay 2`, the slowest took 64 ms.

## Refused by name

`tools/conformance/refusals.tsv` lists these with their counts. A run fails on any other refusal,
and a whole run also on a count that has fallen.

{refusals}

## Implemented

The names are in `aten::` unless they say otherwise. In-place, `out` and `_copy` forms are derived
from these, for {overloads} overloads in all.

| Family | Operators |
|---|---|
{families}
"""


def _names(names: set[str]) -> str:
    return " ".join(f"`{name}`" for name in sorted(names))


def _refusal_rows() -> Iterator[str]:
    entries = defaultdict(set)
    for entry, _, cause in refusals.listed():
        entries[cause].add(entry)
    yield "| Cause | OpInfo entries |\n|---|---|"
    yield from (f"| {cause} | {_names(names)} |" for cause, names in sorted(entries.items()))


def page(figures: str) -> str:
    operators = inventory.implemented()
    families = defaultdict(set)
    for name, (family, is_derived) in operators.items():
        if not is_derived:
            families[family].add(name.partition(".")[0].removeprefix("aten::"))
    return PAGE.format(
        figures=figures,
        refusals="\n".join(_refusal_rows()),
        overloads=len(operators),
        families="\n".join(
            f"| {family} | {_names(names)} |" for family, names in sorted(families.items())
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if the page is stale")
    options = parser.parse_args()
    old = PATH.read_text()
    figures = FIGURES.search(old)
    if not figures:
        sys.exit(f"{PATH} has lost its figures. `tools.conformance --document` writes them.")
    new = page(figures[0])
    if not options.check:
        PATH.write_text(new)
    elif new != old:
        sys.exit(f"{PATH} is stale. Run tools/python -m tools.conformance.document.")


if __name__ == "__main__":
    main()
