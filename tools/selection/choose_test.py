import re
import tempfile
import unittest
from pathlib import Path

import yaml

from tools.selection import choose

RULES = yaml.safe_load(Path("tools/selection/companions.yaml").read_bytes())

TRACED = """
include_all_non_op_selectives: false
build_features: []
custom_classes: [LinearOpContext]
kernel_metadata: {add_stub: [Float]}
operators:
  aten::add.Tensor: {is_root_operator: true, include_all_overloads: false}
  aten::mul.Scalar: {is_used_for_training: false}
  aten::relu:
"""


def read(contents):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "operators.yaml")
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return choose.read_list(path)


class Lists(unittest.TestCase):
    def test_a_name_in_a_list_takes_all_its_overloads(self):
        self.assertEqual(
            read("- aten::add.Tensor\n- aten::relu\n"), {"aten::add.*", "aten::relu.*"}
        )

    def test_the_tracers_form(self):
        self.assertEqual(read(TRACED), {"aten::add.Tensor", "aten::mul.*", "aten::relu.*"})
        self.assertEqual(read("include_all_operators: true"), {"*"})

    def test_as_editors_save_it(self):
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertEqual(read(TRACED.replace("\n", "\r\n").encode(encoding)), read(TRACED))

    def test_mistakes_are_named(self):
        for text, cause in [
            ("", "expected a list"),
            ("- add", "'add' is not the name"),
            ("- [aten::add]", "is not the name"),
            ("operator: {}", "'operator' is unknown"),
            ("operators: [aten::add]", "must map names"),
            ("operators: {aten::add: 1}", "must be a mapping"),
            ("operators: {aten::add: {include_all_overloads: }}", "must be true or false"),
        ]:
            with self.assertRaisesRegex(choose.BadList, cause):
                read(text)


class Companions(unittest.TestCase):
    def test_only_code_that_is_still_to_be_compiled_gets_them(self):
        self.assertEqual(choose.choose("compiled aten::conv2d\n", set(), RULES), {"aten::conv2d"})
        chosen = choose.choose("written aten::conv2d\n", set(), RULES)
        self.assertLess({"aten::conv2d.*", "mrt::conv2d", "prim::RaiseException"}, chosen)
        self.assertNotIn("mrt::linear", chosen)

    def test_every_operator_of_our_own_has_a_rule(self):
        sources = "".join(path.read_text() for path in Path("cc/ops").rglob("*.cc"))
        own = set(re.findall(r'MRT_OPERATOR\(\s*"(mrt::[\w.]+)', sources))
        self.assertIn("mrt::linear", own)
        self.assertEqual(own - {name for rule in RULES for name in rule["add"]}, set())
