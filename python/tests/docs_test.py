"""Runs the Python in the manual, from the root of the checkout, and compares what it prints."""

import doctest
import os
import re
import tempfile
import unittest
from importlib.util import find_spec

from support import ROOT


class DocsTest(unittest.TestCase):
    def test_examples(self):
        self.addCleanup(os.chdir, os.getcwd())
        for path in ROOT / "README.md", *(ROOT / "docs").glob("*.md"):
            page, text = path.name, path.read_text()
            self.assertNotIn("```python", text, "only sessions, in ```pycon, are run")
            blocks = re.findall(r"```pycon\n(.*?)```", text, re.DOTALL)
            # The wheel is also tested where PyTorch is not installed.
            sessions = "\n".join(b for b in blocks if find_spec("torch") or "torch.export" not in b)
            if not sessions:
                continue
            examples = doctest.DocTestParser().get_doctest(sessions, {}, page, page, 0)
            with self.subTest(page), tempfile.TemporaryDirectory() as folder:
                os.symlink(ROOT / "testdata", f"{folder}/testdata")
                os.chdir(folder)  # Examples write files.
                failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
                    examples
                )
                self.assertEqual(failed, 0)
                self.assertGreater(attempted, 0)
