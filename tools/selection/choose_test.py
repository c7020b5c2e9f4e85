import tempfile
import unittest
from pathlib import Path

from tools.selection import choose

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


class Choices(unittest.TestCase):
    def test_compiled_code_is_marked(self):
        needs = "compiled aten::conv2d\nwritten aten::add.Tensor\n"
        self.assertEqual(choose.choose(needs, set()), {"=aten::conv2d", "aten::add.*"})
