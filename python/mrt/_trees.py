"""Arguments and results as trees of lists, tuples and dicts."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mrt import _native
from mrt._values import Tensor


def map_leaves(change: Callable[[Any], Any], tree: Any) -> Any:
    if isinstance(tree, Mapping):
        return {key: map_leaves(change, item) for key, item in tree.items()}
    if not isinstance(tree, list | tuple):
        return change(tree)
    items = [map_leaves(change, item) for item in tree]
    if isinstance(tree, list):
        return items
    return tree._make(items) if hasattr(tree, "_make") else tuple(items)


def copy_of(leaf: Any) -> Any:
    """A tensor that can be written without changing the original. Anything else stays."""
    if isinstance(leaf, np.ndarray):
        return leaf.copy(order="K")
    if isinstance(leaf, Tensor):
        return Tensor(_native.tensor_copy_on_write(leaf))
    if "torch" in sys.modules and isinstance(leaf, sys.modules["torch"].Tensor):
        return leaf.detach().clone()
    return leaf
