"""Writes a faulty case as a line of Python and as a regression test."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from verify.audit.calls.call import UPSTREAM, Call
from verify.audit.calls.libraries import JAX, NUMPY, TORCH
from verify.audit.calls.subject import Batch, Subject
from verify.audit.formats import FORMATS
from verify.audit.judging import Case

_UNNAMED = "  # `function` is the audited callable"
_IMPORTS = {"np.": "import numpy as np", "torch.": "import torch", "jax.": "import jax"}
_X64 = ("import jax", 'jax.config.update("jax_enable_x64", True)')
_GRADIENTS = {
    TORCH: "torch.autograd.functional.jacobian(lambda at: {}, {})",
    JAX: "jax.grad(lambda at: {})({})",
}
_LONG_RUN = 8


def _literal(value: Any, dtype: str) -> str:
    """A number or a list as Python, in which a long run of equal entries is a product."""
    if not isinstance(value, list):
        return str(value) if isinstance(value, int) else FORMATS[dtype].text(value).replace("inf", "np.inf")
    runs = [(text, len([*run])) for text, run in groupby(_literal(entry, dtype) for entry in value)]
    parts = (f"*[{text}] * {n}" if n >= _LONG_RUN else ", ".join([text] * n) for text, n in runs)
    return f"[{', '.join(parts)}]"


def _passed(call: Call, name: str) -> str:
    convention, value = call.convention, call.numbers[name]
    array = convention.array(name, value)
    if array is None:
        text = _literal(value, convention.dtype)
        return f"np.float32({text})" if isinstance(convention.passed(name, value), np.float32) else text
    entries = _literal(array.tolist(), convention.dtype)
    if convention.library == TORCH:
        return f"torch.tensor({entries}, dtype=torch.{array.dtype})"
    dtype = ", dtype=np.float32" * (array.dtype == np.float32)
    return f"{'np' if convention.library == NUMPY else 'jax.numpy'}.array({entries}{dtype})"


def _subscript(entry: int, shape: Sequence[int], axis: int, position: object) -> str:
    """An entry of a value of `shape`, which lies at `position` along the axis of a batch, if there is one."""
    places: list[object] = [*np.unravel_index(entry, shape)] if shape else []
    if position is not None:
        places.insert(axis, position)
    return f"[{', '.join(map(str, places))}]" if places else ""


def _expression(subject: Subject, case: Case, batch: Batch, result_library: str) -> str:
    reference, caller, call = subject.reference, subject.caller, subject.call(batch)
    name, is_batch = reference.variable, len(batch.inputs) > 1
    values = {variable: "at" if variable == name else _passed(call, variable) for variable in call.numbers}
    arguments = sorted(caller.arguments, key=lambda argument: bool(argument.keyword))
    passed = ", ".join(argument.written(values.get(argument.variable, "")) for argument in arguments)
    text = f"{caller.target.expression or 'function'}({passed})"
    # A result for one input may have further axes of length 1.
    flat = ".reshape(-1)" if batch.stacked or subject.convention.wrapped else ""
    entry, column, other = reference.sources[case.entry]
    if is_batch:
        text += _subscript(entry, reference.shape, subject.result_axis, ":" if name else case.position)
    elif reference.shape:
        text += f"{flat}[{entry}]" if flat and batch.stacked else _subscript(entry, reference.shape, 0, None)
    if not name:
        return text + ".detach()" * (result_library == TORCH)
    gradient = _GRADIENTS[subject.convention.library].format(
        f"{UPSTREAM} * {text}.sum()", _passed(call, name)
    )
    shape, position = reference.layout.shapes[name], case.position if name in batch.stacked else None
    first, second = (_subscript(at or 0, shape, subject.axis_of(name), position) for at in (column, other))
    slope = gradient + first if other is None else f"(lambda g: g{first} - g{second})({gradient})"
    return f"{slope} / {UPSTREAM}"


def reproduction(subject: Subject, case: Case, tolerance: float, result_library: str) -> tuple[str, str]:
    """A line that repeats the faulty call, and a pytest test that fails until the fault is fixed."""
    target = subject.caller.target
    call = _expression(subject, case, case.batch or subject.alone(case.floats), result_library)
    remark = _UNNAMED * (not target.expression)
    own = call.replace(target.expression, "") if target.expression.startswith("(") else call
    setup = [line for prefix, line in _IMPORTS.items() if re.search(rf"\b{re.escape(prefix)}", own)]
    setup += _X64 if subject.convention.enables_x64 and result_library == JAX else ()
    setup += target.setup

    expected = repr(case.expected) if math.isfinite(case.expected) else f'float("{case.expected}")'
    words = f"{target.name.rpartition(':')[2][:30]} {case.kind} {case.region.replace('-inf', 'minus inf')}"
    name = "_".join(re.findall(r"[a-z0-9]+", words.lower()))
    test = [
        *dict.fromkeys([_IMPORTS["np."], "import pytest", *setup]),
        "\n",
        f"def test_{name}():",
        f"    got = float(np.real_if_close({call}).item()){remark}",
        f"    assert got == pytest.approx({expected}, rel=0, abs={tolerance!r})\n",
    ]
    return "; ".join([*dict.fromkeys(setup), call]) + remark, "\n".join(test)
