import importlib.util
import io
import unittest

import numpy as np
from support import MODELS, floats, load

import mrt

if has_torch := importlib.util.find_spec("torch"):
    import torch

PICTURE = np.random.default_rng(0).standard_normal((1, 3, 8, 8), np.float32)


class CompareTest(unittest.TestCase):
    def test_forms_of_one_network_agree(self):
        for other in (
            MODELS / "convnet.pt",
            MODELS / "convnet.opt.ptl",
            load("convnet.ptl", passes={"all": False, "freeze": True}),
        ):
            found = mrt.compare(other, MODELS / "convnet.ptl", PICTURE)
            self.assertTrue(found.agrees and found.first_divergence is None, found)
            self.assertEqual(found.layers[-1].name, "head.2")

    def test_a_changed_weight_is_found(self):
        def change(name, weight):
            return -weight if name == "branch.3.weight" else None

        changed = load("convnet.ptl", replace_weight=change)
        found = mrt.compare(MODELS / "convnet.ptl", changed, PICTURE)
        self.assertEqual(found.first_divergence.layers, ["branch.0", "branch.3"])
        self.assertEqual((found.layers[0].error, found.agrees), (0, False))
        self.assertRegex(str(found), r"\n>.*branch.0, branch.3")

    def test_each_side_gets_its_own_arguments(self):
        x, path = floats(1, 2), MODELS / "bindings.ptl"
        self.assertTrue(mrt.compare(path, path, x, method="scribble").agrees)
        self.assertEqual(x.tolist(), [1, 2])


@unittest.skipUnless(has_torch, "PyTorch is optional")
class CompareWithTorchTest(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        nn = torch.nn
        self.module = nn.Sequential(nn.Linear(4, 8), nn.ReLU(True), nn.Linear(8, 8), nn.Tanh())
        self.module.add_module("<b>\x1b[2J", nn.Linear(8, 2))
        self.x = torch.randn(3, 4)

    def test_the_layer_that_was_changed_after_the_export_is_found(self):
        exported, source = io.BytesIO(), io.BytesIO()
        traced = torch.jit.trace(self.module[:4], self.x)
        torch.export.save(torch.export.export(self.module[:4], (self.x,)), exported)
        torch.jit.save(traced, source)
        files = (
            exported.getvalue(),
            source.getvalue(),
            traced._save_to_buffer_for_lite_interpreter(),
        )
        for file in files:
            self.assertIsNone(mrt.compare(file, self.module[:4], self.x.numpy()).first_divergence)
        self.module[2].bias.data += 1
        for file in files:
            self.assertEqual(mrt.compare(self.module[:4], file, self.x).first_divergence.name, "2")

    def test_names_stay_text(self):
        file = io.BytesIO()
        torch.export.save(torch.export.export(self.module, (self.x,)), file)
        table = str(mrt.compare(self.module, file.getvalue(), self.x))
        self.assertIn(r"<b>\x1b[2J", table)
