import unittest

import torch

from tools.cases.compare import Mismatch, compare

FLOATS = torch.tensor([100.0, 1.0, torch.nan, torch.inf])


class CompareTest(unittest.TestCase):
    def test_floats_may_be_off_by_a_share_of_the_largest(self):
        compare({"a": (FLOATS + 0.09, 3)}, {"a": (FLOATS, 3)}, 1e-3)

    def test_all_else_is_a_mismatch(self):
        for got, want in [
            (FLOATS + 0.11, FLOATS),
            (FLOATS.nan_to_num(posinf=torch.inf), FLOATS),
            (FLOATS.double(), FLOATS),
            (FLOATS[None], FLOATS),
            (torch.tensor([10_001]), torch.tensor([10_000])),
            ([1], (1,)),
            ([1, 2], [1]),
            ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
            (1.01, 1.0),
            ("a", "b"),
        ]:
            with self.subTest(got=got), self.assertRaises(Mismatch):
                compare(got, want, 1e-3)
