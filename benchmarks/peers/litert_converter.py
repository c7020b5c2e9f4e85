"""litert_converter.py PROGRAM.pt2 MODEL.tflite, in the environment that has LiteRT's converter."""

import sys

import litert_torch
import torch

source, target = sys.argv[1:]
program = torch.export.load(source)
module, inputs = program.module(), program.example_inputs[0]
if inputs[0].dim() == 4:
    module = litert_torch.to_channel_last_io(module, args=[0])
    inputs = (inputs[0].permute(0, 2, 3, 1).contiguous(),)
litert_torch.convert(module, inputs).export(target)
