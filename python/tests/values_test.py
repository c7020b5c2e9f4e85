import collections
import enum
import gc
import io
import random
import unittest
import weakref

import numpy as np
from numpy.testing import assert_array_equal
from support import MODELS, floats, load

import mrt

DTYPES = "bool uint8 int8 int16 int32 int64 float16 float32 float64 complex64 complex128"


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)


class OldDlpack(OnlyDlpack):
    def __dlpack__(self):
        return self.array.__dlpack__()


class ValuesTest(unittest.TestCase):
    model = load("bindings.ptl")

    def test_every_kind_comes_back_as_it_went(self):
        for value in [
            *(None, True, -(2**63), 1.5, 1 - 2j, "", "caf\xe9\0\udcff", (), [], {}),
            {"a": [1, (2.0, None)], 3: {}},
            mrt.Device("cpu"),
            mrt.EnumMember("__torch__.Side", "l"),
            mrt.Object("__torch__.Box", {"b": 1, "a": [mrt.Device("cpu")]}),
        ]:
            with self.subTest(repr(value)):
                self.assertEqual(repr(self.model.echo(value)), repr(value))

    def test_other_objects_serve_for_built_in_ones(self):
        ordered = collections.OrderedDict(a=1, b=2)
        ordered.move_to_end("a")
        side = enum.Enum("Side", {"LEFT": "l"}).LEFT
        given = [np.float32(2), np.int8(3), np.bool_(True), range(2), side, ordered]
        self.assertEqual(
            repr(self.model.echo(given)), "[2.0, 3, True, [0, 1], 'l', {'b': 2, 'a': 1}]"
        )

    def test_a_named_tuple_has_its_fields(self):
        summary = load("language.pt")(np.ones((2, 3), np.float32))[1]
        self.assertEqual(
            (type(summary).__name__, summary.total, summary.largest), ("Summary", 12, 1)
        )

    def test_a_tensor_can_be_a_key(self):
        ((key, item),) = self.model.echo({mrt.Tensor(floats(1, 2)): 3}).items()
        self.assertEqual((key.numpy().tolist(), item), ([1, 2], 3))

    def test_random_views_of_every_dtype_keep_their_elements(self):
        choose = random.Random(1)
        for _ in range(500):
            shape = [choose.randrange(5) for _ in range(choose.randrange(5))]
            dtype = np.dtype(choose.choice(DTYPES.split())).newbyteorder(choose.choice("==<>"))
            offset = choose.choice([0, 0, 0, 1])
            memory = bytearray(offset + int(np.prod(shape)) * dtype.itemsize)
            array = np.ndarray(shape, dtype, memory, offset)
            array[...] = np.arange(array.size).reshape(shape) % 7
            steps = [slice(None, None, choose.choice([1, 1, 2, -1])) for _ in shape]
            array = array[(*steps, ...)].transpose(choose.sample(range(len(shape)), len(shape)))
            array = np.broadcast_to(array, (2, *array.shape)) if choose.random() < 0.2 else array
            for result in self.model.echo(array), mrt.Value(array).unpack():
                self.assertEqual((result.dtype.name, result.shape), (dtype.name, array.shape))
                assert_array_equal(result, array)

    def test_arrays_go_in_and_out_without_a_copy(self):
        array = np.zeros((4, 6), np.float32)[1:, ::2].T
        for given in array, OnlyDlpack(array), OldDlpack(array):
            self.assertTrue(np.shares_memory(mrt.call_operator("aten::t", given), array))
            self.model.scribble(given)
        assert_array_equal(array, np.full((3, 3), 3))
        self.assertTrue(np.shares_memory(np.from_dlpack(mrt.Tensor(array)), array))
        self.assertFalse(np.shares_memory(mrt.Tensor(array).to(mrt.DType.FLOAT32).numpy(), array))

    def test_a_read_only_array_is_never_written(self):
        array = np.frombuffer(bytes(8), np.float32)
        assert_array_equal(self.model.scribble(array), [[1, 1]])
        if np.lib.NumpyVersion(np.__version__) >= "2.1.0":  # Older ones cannot say so in DLPack.
            assert_array_equal(self.model.scribble(OnlyDlpack(array)), [[1, 1]])
        assert_array_equal(array, [0, 0])

    def test_an_array_lives_as_long_as_the_model_keeps_it(self):
        for wrap in np.asarray, OnlyDlpack:
            model, array = load("bindings.ptl"), floats(1, 2)
            watch = weakref.ref(array)
            model.swap(wrap(array))
            del array
            self.assertIsNotNone(watch())
            assert_array_equal(model.swap(floats()), [1, 2])
            self.assertIsNone(watch())

    def test_a_result_outlives_its_model_and_is_the_callers(self):
        model = load("toolbox.ptl")
        weight = model.weight()
        before = weight.copy()
        weight += 1
        assert_array_equal(model.weight(), before)
        del model
        gc.collect()
        assert_array_equal(weight, before + 1)

    def test_an_array_keeps_its_memory_when_the_tensor_moves(self):
        tensor = mrt.Tensor(floats(1, 2)).to(mrt.DType.FLOAT32)
        array = tensor.numpy()
        mrt.call_operator("aten::resize_", tensor, [100_000])
        self.assertEqual(tensor.shape, (100_000,))
        self.assertEqual([mrt.Tensor(floats(7, 7)).to(mrt.DType.FLOAT32).shape], [(2,)])
        assert_array_equal(array, [1, 2])

    def test_dtypes_that_numpy_lacks(self):
        brain = self.model.narrow_types(floats(-1, 2.5))[2]
        self.assertEqual(repr(brain), "<mrt.Tensor bfloat16[2]>")
        assert_array_equal(self.model.echo(OnlyDlpack(brain)).numpy(), [-1, 2.5])
        scales = mrt.Quantization([0.5, 2.0], [1.0, 0.0], axis=0)
        quantized = self.model.echo(mrt.Tensor(np.array([3, 3], np.int8), scales))
        self.assertEqual((quantized.dtype, quantized.quantization), (mrt.DType.QINT8, scales))
        assert_array_equal(quantized.numpy(), [1, 6])
        with self.assertRaisesRegex(BufferError, "DLPack has no qint8"):
            quantized.__dlpack__()

    def test_what_has_no_form_is_refused(self):
        endless = []
        endless.append(endless)
        box = mrt.Object("Box", {})
        box.attributes["self"] = box
        for value, error, message in [
            (object(), TypeError, "no value of type object"),
            (b"bytes", TypeError, "no value of type bytes"),
            (np.zeros(2, np.uint32), TypeError, "no tensors of uint32"),
            (np.array(["text"]), TypeError, "no tensors of"),
            (np.array([None]), TypeError, "no tensors of object"),
            (OnlyDlpack(np.zeros(2, np.uint16)), TypeError, "16 bits"),
            (OnlyDlpack(floats(1, 2)[::-1]), mrt.InvalidArgumentError, "stride"),
            (2**63, OverflowError, "too (big|large)"),
            ("\ud800", UnicodeError, "surrogates"),
            (endless, mrt.LimitExceededError, "contains itself"),
            (box, mrt.LimitExceededError, "contains itself"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                self.model.echo(value)

    def test_a_value_that_stands_for_an_enormous_tree_is_refused(self):
        wide = mrt.Value([None] * 4000)
        with self.assertRaisesRegex(mrt.LimitExceededError, "10,000,000 items"):
            mrt.Value([wide] * 4000).unpack()
        deep = wide
        for _ in range(200_000):
            deep = mrt.Value([deep])
        with self.assertRaisesRegex(mrt.LimitExceededError, "200 deep"):
            deep.unpack()

    def test_values_in_files(self):
        file = io.BytesIO()
        mrt.save_value(floats(1, 2), file, mrt.ValueFormat.NPY)
        assert_array_equal(np.load(io.BytesIO(file.getvalue())), [1, 2])
        fortran = MODELS / "fortran.npy"
        assert_array_equal(mrt.load_value(fortran).unpack(), np.load(fortran))
        contents = file.getvalue()
        mrt.load_value(contents).unpack()[0] = 9
        self.assertEqual(contents[-8:], floats(1, 2).tobytes())
