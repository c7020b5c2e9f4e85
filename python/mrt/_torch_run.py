"""Records a PyTorch module's run in the form of mrt's own, to compare the two."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.utils._python_dispatch import TorchDispatchMode

from mrt._trees import map_leaves
from mrt._values import Tensor


class _Recorder(TorchDispatchMode):
    """Sees each operator, since a fused layer may end with one that is no module, as F.relu."""

    def __init__(self, root: torch.nn.Module) -> None:
        super().__init__()
        self.steps: list[dict[str, Any]] = []
        self._paths = {id(module): path for path, module in root.named_modules()}
        self._stack = [""]

    def enter(self, module: torch.nn.Module, *_: Any) -> None:
        if id(module) in self._paths:
            self._stack.append(self._paths[id(module)])

    def leave(self, module: torch.nn.Module, *_: Any) -> None:
        if id(module) in self._paths:
            self._stack.pop()

    def __torch_dispatch__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if not (func.is_view and isinstance(args[0], torch.nn.Parameter)):
            path = self._stack[-1]
            results = result if isinstance(result, list | tuple) else [result]
            copies = [each.detach().clone() for each in results if _is_plain(each)]
            self.steps.append(
                {"operator": str(func), "layers": [path], "result_module": path, "results": copies}
            )
        return result


def _is_plain(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.layout == torch.strided and not value.is_nested


def _as_argument(leaf: Any) -> Any:
    if isinstance(leaf, np.ndarray):
        return torch.from_numpy(leaf)
    return torch.from_dlpack(leaf) if isinstance(leaf, Tensor) else leaf


def _as_result(leaf: Any) -> Any:
    if is_dataclass(leaf):
        return map_leaves(_as_result, [getattr(leaf, field.name) for field in fields(leaf)])
    return leaf


def record(
    module: torch.nn.Module, method: str, arguments: tuple[Any, ...], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    arguments, keywords = map_leaves(_as_argument, (arguments, keywords))
    recorder = _Recorder(module)
    # Hooks on the modules themselves would turn transformer layers off their usual path.
    with (
        register_module_forward_pre_hook(recorder.enter),
        register_module_forward_hook(recorder.leave),
        torch.no_grad(),
        recorder,
    ):
        result = (module if method == "forward" else getattr(module, method))(
            *arguments, **keywords
        )
    return {"result": map_leaves(_as_result, result), "steps": recorder.steps}
