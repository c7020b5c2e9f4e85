"""Whatever the public interface is given, it answers or raises, and the interpreter lives."""

import contextlib
import dataclasses
import gc
import inspect
import io
import os
import random
import sys
import tempfile
import unittest
import warnings

import numpy as np
from support import MODELS, floats, load

import mrt


class MisuseTest(unittest.TestCase):
    def test_random_arguments(self):
        model = load("bindings.ptl", limits={mrt.Limit.SESSION_MEMORY: 10**6})
        contents = (MODELS / "bindings.ptl").read_bytes()
        pixels = np.zeros((2, 2, 3), np.uint8)
        objects = [
            *(model, model.session, mrt.Tensor(floats(1, 2)), mrt.Value([1]), mrt.Options()),
            *(mrt.Transform(), mrt.Image(mrt.PixelFormat.RGB, pixels)),
        ]
        values = [
            *(None, True, 0, 1, 2, -1, 2**31, 2**70, 0.5, float("nan"), "", "\0", "echo", "kept"),
            *("aten::add_", b"", contents, [], [1, 2], (1.0,), {}, {0: -1}, {"a": len}, len, int),
            *(pixels, floats(), floats(1, 2), np.zeros(()), io.BytesIO(), object(), *objects),
        ]
        functions = [getattr(mrt, name) for name in mrt.__all__ if "Error" not in name]
        for owner in objects:
            functions += [getattr(owner, name) for name in dir(owner) if name[0] != "_"] + [owner]
        functions = [f for f in functions if callable(f) and not isinstance(f, type(mrt.DType))]

        warnings.simplefilter("ignore", DeprecationWarning)  # Older NumPy's, on arrays as flags.
        choose, outcomes = random.Random(1), set()
        folder = tempfile.TemporaryDirectory()  # Some strings are taken for paths.
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        for _ in range(30_000):
            function = choose.choice(functions)
            names = list(inspect.signature(function).parameters)
            chosen = choose.sample(names, min(len(names), choose.randrange(3)))
            given = choose.choices(values, k=choose.randrange(4))
            try:
                result = function(*given, **{name: choose.choice(values) for name in chosen})
                if isinstance(result, mrt.Options):
                    mrt.load(contents, dataclasses.replace(result, timeout=None))
                outcomes.add(None)
            except Exception as error:
                self.assertNotIsInstance(error, SystemError | mrt.InternalError, function)
                outcomes.add(type(error))
        self.assertLessEqual({None, TypeError, OverflowError, mrt.InvalidArgumentError}, outcomes)

    def test_calls_leak_no_objects(self):
        model = load("bindings.ptl", observer=lambda *_: None)
        array = floats(1, 2)
        value = [array, array[::-1], {"a": 1.5}, mrt.Object("Box", {"b": mrt.Device("cpu")})]

        def work():
            for _ in range(500):
                model.echo(value=value)
                model.narrow_types(array)[2].__dlpack__()
                with contextlib.suppress(TypeError):
                    model.echo([value, object()])
                with contextlib.suppress(mrt.Error):
                    model.embed(array)
            gc.collect()  # This empties Python's free lists too.
            return sys.getallocatedblocks(), sys.getrefcount(array)

        # Python's own caches fill up in the first rounds. A leak would add 500 in every round.
        blocks, references = np.diff([work() for _ in range(5)], axis=0).T
        self.assertLess(min(blocks), 250)
        self.assertEqual(max(references), 0)
        self.assertEqual(model.session.statistic(mrt.Statistic.LIVE_BYTES), 0)
