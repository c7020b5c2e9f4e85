import gc
import tempfile
import unittest
import weakref
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal
from support import MODELS, floats, load

import mrt

HALVES = "example::halves(Tensor x) -> (Tensor, Tensor)"
SCALE = "example::scale(Tensor x, float factor=2.) -> Tensor"


def custom(halves=lambda x: (x, floats(100)), scale=np.multiply, schema=SCALE):
    return load("custom.ptl", operators={HALVES: halves, schema: scale})


class CallbacksTest(unittest.TestCase):
    def test_an_operator_gets_defaults(self):
        self.assertEqual((custom()(floats(3)), custom().scale(floats(3))), (106, 30))

    def test_an_operator_writes_only_what_its_schema_marks(self):
        def scale_in_place(x, factor):
            x *= factor
            return x

        x = floats(3)
        with self.assertRaisesRegex(ValueError, "read-only"):
            custom(scale=scale_in_place).scale(x)
        schema = "example::scale(Tensor(a!) x, float factor=2.) -> Tensor"
        custom(scale=scale_in_place, schema=schema).scale(x)
        self.assertEqual(x, 30)

    def test_an_operator_may_keep_its_arguments(self):
        kept = []
        model = custom(halves=lambda x: (x + 1, x), scale=lambda x, _: kept.append(x) or x)
        for number in range(3):
            model(floats(number))
        del model
        assert_array_equal(kept, [[1], [2], [3]])

    def test_wrong_results_are_errors(self):
        for model, error, message in [
            (custom(halves=lambda x: x), TypeError, "a tuple of 2"),
            (custom(halves=lambda x: (x, x, x)), TypeError, "a tuple of 2"),
            (custom(halves=lambda x: (x, object())), TypeError, "type object"),
            (custom(scale=lambda x, _: "text"), mrt.InvalidArgumentError, "of type Tensor"),
            (custom(scale=None), TypeError, "not callable"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                model(floats(1))

    def test_an_operator_may_call_other_models_but_not_its_session(self):
        inner = custom()
        self.assertEqual(custom(scale=lambda x, _: inner(x)).scale(floats(1)), 102)
        model = custom(scale=lambda x, _: model(x))
        with self.assertRaisesRegex(mrt.InvalidArgumentError, "cannot use the session"):
            model(floats(1))
        model = custom(scale=lambda x, _: mrt.Session(model, 1)(x))
        with self.assertRaises(RecursionError):
            model(floats(1))

    def test_what_a_callback_raises_comes_out_of_the_call(self):
        failure = ZeroDivisionError()

        def fail(*_):
            raise failure

        class Broken:
            read = write = fail

        with tempfile.TemporaryDirectory() as folder:
            for action in [
                lambda: custom(scale=fail)(floats(1)),
                lambda: load("settings.pt", log=fail),
                lambda: load("settings.pt", observer=fail, log=lambda *_: 1 / 0),
                lambda: load("settings.pt", replace_weight=fail),
                lambda: mrt.load(Broken()),
                lambda: mrt.save_value(1, Broken()),
                lambda: mrt.convert(MODELS / "convnet.pt", Path(folder, "a.mrt"), progress=fail),
            ]:
                with self.assertRaises(ZeroDivisionError) as caught:
                    action()
                self.assertIs(caught.exception, failure)
            self.assertEqual(list(Path(folder).iterdir()), [])

    def test_the_log_and_the_observer(self):
        heard = []
        model = load(
            "settings.ptl",
            log=lambda level, line: heard.append(f"{level.name} {line[:6]}"),
            observer=lambda event, details: heard.append(details.get("method", event.name)),
        )
        gc.collect()
        model.advance(7)
        self.assertEqual(
            heard,
            ["LOAD_STARTED", "WARNING the mo", "LOAD_ENDED", "advance", "INFO step 7", "advance"],
        )

    def test_a_weight_is_replaced(self):
        def silence(name, weight):
            self.assertFalse(weight.flags.writeable)
            return np.zeros_like(weight) if name.endswith("norm.weight") else None

        assert_array_equal(load("settings.pt", eval=True, replace_weight=silence)(floats(1, 2)), 0)

    def test_a_cancel_ends_only_the_loads_of_its_time(self):
        cancels = [1]
        options = mrt.Options(
            replace_weight=lambda *_: options.cancel() if cancels and cancels.pop() else None
        )
        with self.assertRaises(mrt.CancelledError):
            mrt.load(MODELS / "convnet.pt", options)
        self.assertEqual(mrt.load(MODELS / "convnet.pt", options).methods, ("forward",))

    def test_a_callback_that_refers_to_its_model_is_collected(self):
        class App:
            def __init__(self):
                self.session = custom(scale=self.scale).session

            def scale(self, x, factor):
                return x * factor

        app = App()
        gc.collect()
        self.assertEqual(app.session(floats(1)), 102)
        watch = weakref.ref(app)
        del app
        gc.collect()
        self.assertIsNone(watch())
