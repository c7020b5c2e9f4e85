import unittest
from collections import Counter

from tools.conformance.refusals import MISSING, Refusal, surprises

LISTED = Refusal("chalf", "float32", "not implemented for complex32 tensors")
ALLOWED = Counter({LISTED: 3})


def count(met, is_whole):
    return len(list(surprises(Counter(met), ALLOWED, is_whole)))


class RefusalsTest(unittest.TestCase):
    def test_a_sample_may_meet_fewer(self):
        self.assertEqual([count({LISTED: n}, False) for n in (0, 2, 3, 4)], [0, 0, 0, 1])

    def test_a_whole_run_meets_as_many(self):
        self.assertEqual([count({LISTED: n}, True) for n in (0, 2, 3, 4)], [1, 1, 0, 1])

    def test_a_line_excuses_no_other_dtype_or_cause(self):
        others = {LISTED._replace(group="int64"): 1, LISTED._replace(cause=MISSING): 1}
        self.assertEqual(count(others, False), 2)
