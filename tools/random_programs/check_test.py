"""The checker must fail where it should. Needs //c_api:libmrt.so."""

import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

from tools.conformance.library import UNSUPPORTED, MrtError
from tools.random_programs.check import FORMATS, Checker
from tools.random_programs.runtime import Runtime

TRACE = """
import torch
TRACED = True
class Model(torch.nn.Module):
    def forward(self, x):
        return torch.cat([x]) {step}
CALLS = [("forward", (torch.ones(2, dtype=torch.{dtype}),))]
"""


class CheckerTest(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore")
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.runtime = Runtime()
        self.checker = Checker(self.runtime, folder, lambda _: None)

    def check(self, dtype, step):
        return self.checker.check(TRACE.format(dtype=dtype, step=step), FORMATS)

    def test_a_promotion_that_the_executor_drops_is_left_out(self):
        for dtype, step in [("bool", "+ 0"), ("bool", "* 1")]:
            verdict = self.check(dtype, step)
            self.assertEqual((verdict.compared, verdict.finding), ([".ptl"], None), step)

    def test_a_refusal_is_a_finding(self):
        with mock.patch.object(self.runtime, "session", side_effect=MrtError(UNSUPPORTED, "no")):
            for dtype, step in [("bool", "+ 1"), ("bool", "+ 0.0"), ("int64", "+ 0")]:
                self.assertEqual(self.check(dtype, step).finding.format, ".pt", step)
