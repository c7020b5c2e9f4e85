import copy
import io
import pickle
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import MODELS, ROOT, floats, load

import mrt

TOOLBOX = MODELS / "toolbox.ptl"


class ModelTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_results_are_pytorchs(self):
        inputs = mrt.load_value(MODELS / "convnet.inputs.pt").unpack()
        expected = mrt.load_value(MODELS / "convnet.expected.pt").unpack()
        for name in "convnet.pt", "convnet.ptl", "convnet.ff":
            assert_allclose(mrt.load(MODELS / name)(*inputs), expected, atol=1e-5)

    def test_every_kind_of_source(self):
        contents = TOOLBOX.read_bytes()
        changing = bytearray(contents)
        sources = [TOOLBOX, str(TOOLBOX), contents, changing, io.BytesIO(contents)]
        models = [mrt.load(source) for source in [*sources, memoryview(changing)]]
        changing[:] = bytes(len(changing))
        for model in models:
            assert_array_equal(model.weight(), load("toolbox.ptl").weight())

    def test_errors_have_types(self):
        model = load("toolbox.ptl")
        for action, error, message in [
            (lambda: load("absent.ptl"), (mrt.FileError, OSError), "absent.ptl"),
            (lambda: mrt.load(TOOLBOX.read_bytes()[:999]), (mrt.MalformedFileError,), "zip"),
            (lambda: mrt.load(b""), (mrt.Error,), "empty"),
            (lambda: mrt.load("a\0b"), (mrt.InvalidArgumentError,), "zero byte"),
            (lambda: mrt.load(7), (TypeError,), "not int"),
            (lambda: mrt.load(io.StringIO("text")), (TypeError,), "expected bytes"),
            (lambda: mrt.load(TOOLBOX, threads=2**31), (OverflowError,), "out of range"),
            (lambda: load("version99.ptl"), (mrt.UnsupportedError,), "99"),
            (lambda: load("custom.ptl"), (mrt.MissingOperatorError,), "example::scale"),
            (lambda: load("toolbox.ptl", passes={"x": True}), (mrt.Error, ValueError), "freeze"),
            (lambda: load("toolbox.ptl", keep_attributes="calls"), (TypeError,), "not one name"),
            (lambda: model.lookup("c"), (mrt.ModelRaisedError,), "no key c"),
            (lambda: model.project(floats(1)), (mrt.InvalidArgumentError,), "linear"),
            (lambda: model.session.call("absent"), (mrt.NotFoundError, LookupError), "absent"),
            (lambda: model.absent, (AttributeError,), "no method named absent"),
            (lambda: model.extra_file("absent"), (mrt.NotFoundError,), "absent"),
            (lambda: pickle.dumps(model), (TypeError,), "pickle"),
        ]:
            for kind in error:
                with self.subTest(message), self.assertRaisesRegex(kind, message):
                    action()

    def test_keywords(self):
        model, x = load("toolbox.ptl"), floats(1)
        self.assertEqual([model(x), model(x, shift=5), model(scale=1, x=x)], [6, 11, 3])
        for keywords, message in [
            ({"x": x}, "x was given twice"),
            ({"self": 1}, "self is unknown"),
            ({"scale": "large"}, "must be of type float"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(mrt.InvalidArgumentError, message):
                model(x, **keywords)
        with self.assertRaisesRegex(mrt.InvalidArgumentError, "x is missing"):
            model(shift=1)

    def test_descriptions(self):
        model = copy.copy(load("toolbox.ptl"))
        self.assertEqual(model.methods[0], "forward")
        self.assertIn("accumulate", dir(model))
        self.assertEqual(model.describe()["parameters"][1]["default"], 2.0)
        self.assertIn("mrt::linear", model.graph("project"))
        self.assertEqual(model.extra_file("model_name"), b"toolbox")
        self.assertEqual((model.has_state, load("stateless.ptl").has_state), (True, False))
        self.assertIn("example::scale", mrt.inspect(MODELS / "custom.ptl")["missing_operators"])

    def test_options(self):
        self.assertIn("training", load("settings.pt", log=lambda *_: None).warnings[0])
        assert_allclose(load("settings.pt", eval=True)(floats(1, 2)), [2, 4], rtol=1e-4)
        self.assertNotIn(
            "mrt::linear", load("toolbox.ptl", passes={"pack": False}).graph("project")
        )
        lenient = load(
            "custom.ptl", operator_check=mrt.OperatorCheck.WHEN_REACHED, log=lambda *_: None
        )
        with self.assertRaises(mrt.MissingOperatorError):
            lenient.scale(floats(1))
        with self.assertRaises(mrt.LimitExceededError):
            load("toolbox.ptl", limits={mrt.Limit.SESSION_MEMORY: 1000})(np.ones(9999, np.float32))
        with self.assertRaises(mrt.DeadlineExceededError):
            load("convnet.pt", timeout=1e-9)

    def test_a_copied_model_survives_its_file(self):
        path = self.folder / "caf\xe9.ptl"
        path.write_bytes(TOOLBOX.read_bytes())
        model = mrt.load(path, mrt.Options(copy=True, verify_checksums=True))
        path.write_bytes(b"")
        assert_array_equal(model.weight(), load("toolbox.ptl").weight())

    def test_conversion_to_mrt(self):
        output, stages = self.folder / "model.mrt", set()
        report = mrt.convert(
            MODELS / "settings.pt",
            output,
            mrt.Options(eval=True, keep_attributes=["voice.gain"]),
            metadata={"version": "12"},
            strip=[mrt.Detail.SOURCE_LOCATIONS],
            progress=lambda stage, done, total: stages.add(stage),
        )
        self.assertEqual(report["size"], output.stat().st_size)
        self.assertIn("writing", stages)
        model = mrt.load(output)
        self.assertEqual(model.metadata, {"version": "12"})
        model.session.set_attribute("voice.gain", 3.0)
        assert_allclose(model(floats(1, 2)), [3, 6], rtol=1e-4)

    def test_conversion_to_mge(self):
        output, picture = self.folder / "model.mge", np.ones((1, 1, 8, 8), np.float32)
        digits = ROOT / "testdata/digits/digits.ptl"
        mrt.convert(digits, output, example_inputs=[picture])
        self.assertEqual(mrt.inspect(output)["graph"]["inputs"][0]["shape"], [1, 1, 8, 8])
        assert_allclose(mrt.load(output)(picture), mrt.load(digits)(picture), atol=1e-5)

    def test_images(self):
        pixels = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
        image = mrt.Image(mrt.PixelFormat.RGB, pixels)
        tensor = mrt.Transform(mean=[0.5], std=[0.25])(image, 4, 2)
        assert_allclose(tensor[0], (pixels.transpose(2, 0, 1) / 255 - 0.5) / 0.25, atol=1e-6)
        turned = mrt.Image(mrt.PixelFormat.RGB, pixels[:1][::-1], degrees=90)
        tensor = mrt.Transform(channels_last=True)(turned, 1, 4, dtype=np.uint8)
        assert_array_equal(tensor[0], np.rot90(pixels[:1], -1))
        self.assertEqual(mrt.Transform(fit=mrt.Fit.LETTERBOX).placement(image, 8, 8), (0, 2, 8, 4))
        luma, chroma = np.full((2, 4), 255, np.uint8), np.full((1, 2, 2), 128, np.uint8)
        assert_allclose(mrt.Transform()(mrt.Image(mrt.PixelFormat.NV21, luma, chroma), 2, 1), 1)
        with self.assertRaises(mrt.InvalidArgumentError):
            mrt.Transform()(mrt.Image(mrt.PixelFormat.RGBA, pixels), 4, 2)
