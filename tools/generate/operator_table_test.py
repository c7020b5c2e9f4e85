import unittest
from pathlib import Path

from tools.generate import operator_table
from tools.generate.identities import rules_of
from tools.generate.operators import read_operators

SOURCES = sorted(Path("cc/ops").glob("*/*.cc"))


def linked(*choice):
    operators = read_operators(Path("cc/ops/signatures.txt"), SOURCES)
    known = operator_table.consequences(operators, operator_table.read_rules(SOURCES), SOURCES)
    operator_table.keep_only(operators, set(choice), list(known))
    return {op.name for op in operators if op.symbol}


class Selections(unittest.TestCase):
    def test_compiled_code_gets_nothing_more(self):
        self.assertEqual(linked("=aten::conv2d"), {"aten::conv2d"})

    def test_written_code_gets_what_it_may_become(self):
        chosen = linked("aten::conv2d.*", "aten::relu_.*")
        wanted = {"mrt::conv2d_chain", "mrt::restore_layer", "aten::relu", "prim::RaiseException"}
        self.assertLess(wanted, chosen)
        self.assertNotIn("mrt::linear", chosen)

    def test_something_leads_to_every_operator_of_our_own(self):
        everything = linked("*")
        own = {name for name in everything if name.startswith("mrt::")}
        self.assertEqual(own - linked(*(everything - own)), {"mrt::check_facts"})


class Formulas(unittest.TestCase):
    def test_a_spelling_goes_both_ways(self):
        texts = [str(rule) for rule in rules_of("silu(x) == x * sigmoid(x) where dim(x) > 1")]
        product, condition = (
            "( aten::mul $0 ( aten::sigmoid $0 ) )",
            "( > ( aten::dim $0 ) 1 )",
        )
        self.assertEqual(
            texts,
            [
                f"aten::silu definition ( aten::silu $0 ) {product} {condition}",
                f"aten::mul canonical {product} ( aten::silu $0 ) {condition}",
            ],
        )

    def test_mistakes_are_named(self):
        for formula, cause in [("relu(x) => y", "gives y"), ("relu(x) => {x}", "cannot hold")]:
            with self.assertRaisesRegex(SyntaxError, cause):
                rules_of(formula)
