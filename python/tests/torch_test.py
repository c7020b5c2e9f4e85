import importlib.util
import io
import unittest

from support import load, run_script

import mrt

if has_torch := importlib.util.find_spec("torch"):
    import torch


@unittest.skipUnless(has_torch, "PyTorch is optional")
class TorchTest(unittest.TestCase):
    model = load("bindings.ptl")

    def test_mrt_does_not_import_it(self):
        script = "load('toolbox.ptl')(floats(1)); print('torch' in sys.modules)"
        self.assertEqual(run_script(script).stdout, "False\n")

    def test_tensors_go_in_and_out_without_a_copy(self):
        for dtype in torch.float32, torch.bfloat16, torch.bool, torch.complex64:
            tensor = torch.arange(12).reshape(3, 4).to(dtype)[1:, 1::2]
            view = torch.from_dlpack(mrt.call_operator("aten::t", tensor))
            self.assertEqual(view.data_ptr(), tensor.data_ptr())
            self.assertTrue(torch.equal(view, tensor.t()))

    def test_tensors_that_dlpack_cannot_carry_as_they_are(self):
        conjugate = torch.tensor([1 + 2j]).conj()
        plain = torch.tensor([[1.0], [2.5]])
        for tensor in (
            torch.nn.Parameter(plain),
            conjugate,
            conjugate.imag,
            torch.quantize_per_tensor(plain, 0.5, 3, torch.quint8),
            torch.quantize_per_channel(
                plain, plain[:, 0] / 2, torch.tensor([1, 2]), 0, torch.qint8
            ),
        ):
            want = tensor.dequantize() if tensor.is_quantized else tensor
            self.assertEqual(mrt.Tensor(self.model.echo(tensor)).numpy().tolist(), want.tolist())
        self.assertEqual(self.model.echo(torch.device("cpu")), mrt.Device("cpu"))

    def test_torch_reads_a_saved_value(self):
        file = io.BytesIO()
        mrt.save_value({"a": (torch.ones(2), 3)}, file)
        self.assertEqual(
            repr(torch.load(io.BytesIO(file.getvalue()))), "{'a': (tensor([1., 1.]), 3)}"
        )
