"""Writes a faulty case as a line of Python and as a regression test."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from verify.audit.caller import Caller
from verify.audit.judging import Case, Judge
from verify.audit.target import Target
from verify.report.plain_text import spelled

_UNNAMED = "  # `function` is the audited callable"


def _argument(text: Any, wraps: bool, is_narrow: bool) -> str:
    if wraps or isinstance(text, list):
        entries = spelled(text if isinstance(text, list) else [text])
        return f"np.array({entries}{', dtype=np.float32' * is_narrow})"
    return f"np.float32({text})" if is_narrow else str(text)


def reproduction(target: Target, caller: Caller, judge: Judge, case: Case) -> tuple[str, str]:
    """A line that repeats the faulty call, and a pytest test that fails until the fault is fixed."""
    reference = judge.reference
    texts = reference.texts(case.floats)
    arguments = []
    for argument in sorted(caller.arguments, key=lambda argument: bool(argument.keyword)):
        is_whole = reference.is_integer[reference.names.index(argument.variable)]
        is_narrow = reference.format.name == "float32" and not is_whole
        value = _argument(texts[argument.variable], caller.wraps and not argument.keyword, is_narrow)
        arguments.append(f"{argument.keyword}={value}" if argument.keyword else value)
    call = f"{target.expression or 'function'}({', '.join(arguments)})"
    if reference.shape:
        index = "".join(f"[{place}]" for place in np.unravel_index(case.entry, reference.shape))
        call += index
    remark = _UNNAMED * (not target.expression)
    numpy = "import numpy as np"
    setup = dict.fromkeys([*[numpy] * ("np." in "".join(arguments)), *target.setup])

    expected = repr(case.expected) if math.isfinite(case.expected) else f'float("{case.expected}")'
    words = f"{target.name.rpartition(':')[2][:30]} {case.kind} {case.region.replace('-inf', 'minus inf')}"
    name = "_".join(re.findall(r"[a-z0-9]+", words.lower()))
    test = [
        *dict.fromkeys([numpy, "import pytest", *target.setup]),
        "\n",
        f"def test_{name}():",
        f"    got = float(np.real_if_close({call}).item()){remark}",
        f"    assert got == pytest.approx({expected}, rel=0, abs={judge.tolerance(case)!r})\n",
    ]
    return "; ".join([*setup, call]) + remark, "\n".join(test)
