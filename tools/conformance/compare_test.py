"""The comparison must be able to fail: tools/python -m unittest tools.conformance.compare_test"""

import unittest

import torch

from tools.conformance import compare


class CompareTest(unittest.TestCase):
    def test_allows_rounding_and_no_more(self) -> None:
        want = torch.tensor([1.0, -300.0, torch.nan, torch.inf])
        compare.compare_values(want * (1 + 1e-6), want)
        for wrong in (want * 1.001, want.nan_to_num(), want.flip(0)):
            with self.assertRaises(compare.Mismatch):
                compare.compare_values(wrong, want)

    def test_integers_must_be_equal(self) -> None:
        with self.assertRaises(compare.Mismatch):
            compare.compare_values(torch.tensor([2**60 + 1]), torch.tensor([2**60]))

    def test_shapes_and_dtypes_must_be_equal(self) -> None:
        want = torch.zeros(2)
        for wrong in (want.double(), want[None], (want,)):
            with self.assertRaises(compare.Mismatch):
                compare.compare_structure(wrong, want)

    def test_strides_must_be_equal_where_they_lead_somewhere(self) -> None:
        want = torch.zeros(2, 1, 3)
        compare.compare_strides(torch.empty_strided((2, 1, 3), (3, 99, 1)), want)
        compare.compare_strides(torch.zeros(3, 0, 2).permute(2, 1, 0), torch.zeros(2, 0, 3))
        for strides in ((1, 1, 2), (6, 6, 2), (0, 3, 1)):
            with self.assertRaises(compare.Mismatch):
                compare.compare_strides([1, torch.empty_strided((2, 1, 3), strides)], [1, want])

    def test_any_index_of_a_tie_will_do_and_no_other(self) -> None:
        source, values = torch.tensor([5, 1, 5]), torch.tensor([5])
        first, middle, last = (
            compare.invariants("topk", (source,), (values, torch.tensor([index])))
            for index in range(3)
        )
        compare.compare_values(first, last)
        with self.assertRaises(compare.Mismatch):
            compare.compare_values(middle, last)
