"""Writes the fixtures here with MegEngine: tools/megengine_python -m testdata.megengine.generate

NAME.FORM.mge is a dump, and NAME.npz holds its inputs as input/N and MegEngine's results for that
very file as FORM/N. The inputs never have the shape that was dumped, unless the graph fixes it.
"""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import megengine.functional as F
import numpy as np
from megengine import Tensor, jit
from megengine.utils.comp_graph_tools import GraphInference

from testdata.megengine.networks import NETWORKS, make_network
from testdata.megengine.operators import GRAPHS, SHAPE

Array = Any
FORMS: dict[str, dict[str, Any]] = {
    "v2": {"dump_format": "FBS_V2", "optimize_for_inference": False},
    "v2_optimized": {"dump_format": "FBS_V2"},
    "v1": {"dump_format": "FBS", "optimize_for_inference": False},
    "v1_optimized": {"dump_format": "FBS"},
}
RESNET_FORMS: dict[str, dict[str, Any]] = {
    "fused": {"enable_fuse_conv_bias_nonlinearity": True, "enable_fuse_conv_bias_with_z": True},
    "named": {"keep_var_name": 2, "keep_opr_name": True, "keep_param_name": True},
    "unnamed": {"keep_var_name": 0, "enable_metadata": False},
}
# In float16, MegEngine itself gives NaN for the ResNet.
MORE_FORMS = {"resnet18": RESNET_FORMS, "mobilenet": {"float16": {"enable_io16xc32": True}}}


def random_input(*shape: int) -> Array:
    return np.random.randn(*shape).astype(np.float32)


def traced(function: Callable[..., Any], *inputs: Array) -> Any:
    trace = jit.trace(function, symbolic=True, capture_as_const=True)
    trace(*map(Tensor, inputs))
    return trace


def dump(trace: Any, **options: Any) -> bytes:
    file = io.BytesIO()
    trace.dump(file, **options)
    return file.getvalue()


def run(model: bytes, inputs: dict[str, Array]) -> list[Array]:
    return list(GraphInference(io.BytesIO(model)).run(inp_dict=inputs).values())


def write_case(stem: Path, models: dict[str, bytes], inputs: dict[str, Array]) -> None:
    arrays = {f"input/{name}": value for name, value in inputs.items()}
    for form, model in models.items():
        stem.with_suffix(f".{form}.mge").write_bytes(model)
        arrays |= {f"{form}/{n}": value for n, value in enumerate(run(model, inputs))}
    np.savez_compressed(stem.with_suffix(".npz"), **arrays)


def write_networks(folder: Path, small: bool) -> Iterator[Path]:
    for name in NETWORKS:
        network = make_network(name, small)
        side = 32 if small else 224
        trace = traced(network.forward, random_input(1, 3, side, side))
        forms = FORMS | MORE_FORMS.get(name, {})
        models = {form: dump(trace, arg_names=["data"], **forms[form]) for form in forms}
        write_case(folder / name, models, {"data": random_input(2, 3, side // 2, side - 8)})
        yield folder / name


def write_operators(folder: Path) -> None:
    for name, graph in GRAPHS.items():
        np.random.seed(0)
        inputs = {"a": random_input(*SHAPE), "b": random_input(*SHAPE)}
        names = [output for output, _ in graph(*map(Tensor, inputs.values()))]
        trace = traced(lambda a, b, graph=graph: [y for _, y in graph(a, b)], *inputs.values())
        options = {"arg_names": list(inputs), "output_names": names, "no_change_graph": True}
        models = {form: dump(trace, **options, **FORMS[form]) for form in ("v2", "v1")}
        write_case(folder / name, models, inputs)


def write_special_files(folder: Path) -> None:
    np.random.seed(0)
    weight = Tensor(random_input(3, 2), name="weight")
    examples = random_input(1, 3), random_input(1, 2)
    pair = traced(lambda z, a: (F.matmul(z, weight) + a, z * 2), *examples)
    names = {"arg_names": ["z", "a"], "output_names": ["sum", "twice"]}
    cases = ["#rand(0,1)"]
    image = random_input(1, 4, 8, 8)
    filters = Tensor(random_input(4, 4, 3, 3))
    strange = traced(lambda x: F.sliding_window(F.svd(x)[0], 2), image)
    files = {
        "pair": dump(pair, **names, keep_var_name=2, user_info={"author": "mrt"}),
        "pair_version1": dump(pair, **names, model_version=1),
        "cases_v2": dump(pair, **names, input_data=cases),
        "cases_v1": dump(pair, **names, input_data=cases, dump_format="FBS"),
        "nchw44": dump(traced(lambda x: F.conv2d(x, filters), image), enable_nchw44=True),
        "unknown_v2": dump(strange),
        "unknown_v1": dump(strange, dump_format="FBS"),
    }
    for name, contents in files.items():
        (folder / f"{name}.mge").write_bytes(contents)


if __name__ == "__main__":
    here = Path(__file__).parent
    write_special_files(here)
    write_operators(here)
    list(write_networks(here, small=True))
