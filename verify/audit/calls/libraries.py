"""The arrays and the automatic derivatives of NumPy, PyTorch and JAX. The last two are imported on use."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np

NUMPY, TORCH, JAX = "numpy", "torch", "jax"
# From the weights of the entries of a result to the gradient of their weighted sum.
Pullback: TypeAlias = Callable[[np.ndarray], Any]


def imported_libraries() -> tuple[str, ...]:
    return tuple(name for name in (TORCH, JAX) if name in sys.modules)


def array_of(library: str, array: np.ndarray) -> Any:
    if library == TORCH:
        return import_module(TORCH).from_numpy(array)
    return import_module("jax.numpy").asarray(array) if library == JAX else array


def library_of(value: Any) -> str:
    """The library whose array `value` is, or whose arrays it lists."""
    if isinstance(value, list | tuple) and value:
        return library_of(value[0])
    types = {TORCH: "Tensor", JAX: "Array"}
    found = (
        name for name in imported_libraries() if isinstance(value, getattr(sys.modules[name], types[name]))
    )
    return next(found, NUMPY)


def as_numpy(value: Any) -> np.ndarray:
    if isinstance(value, list | tuple):
        return np.array(list(map(as_numpy, value)))
    return value.numpy(force=True) if library_of(value) == TORCH else np.asarray(value)


def _stacked(library: Any, result: Any) -> Any:
    return library.stack(list(result)) if isinstance(result, list | tuple) else result


def differentiated(library: str, function: Callable[[Any], Any], at: Any) -> tuple[Any, Pullback]:
    """The value of `function`, and its derivative by the library's own reverse mode."""
    if library == JAX:
        numpy = import_module("jax.numpy")
        result, pullback = import_module(JAX).vjp(lambda x: _stacked(numpy, function(x)), at)
        return result, lambda weights: pullback(numpy.asarray(weights, dtype=numpy.result_type(result)))[0]
    torch = import_module(TORCH)
    with torch.enable_grad():
        # The function may overwrite its input, which a leaf does not allow.
        result = _stacked(torch, function(at.requires_grad_().clone()))

    def backward(weights: np.ndarray) -> Any:
        if not getattr(result, "requires_grad", False):
            return torch.zeros_like(at)
        given = torch.from_numpy(weights).to(result)
        return torch.autograd.grad(result, at, given, retain_graph=True, materialize_grads=True)[0]

    return result, backward
