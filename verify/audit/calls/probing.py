"""Finds out, by a few calls, which types the function takes and in which precision it answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from verify.audit.calls.call import CRASH, Call, Convention, Reply
from verify.audit.calls.libraries import NUMPY
from verify.audit.calls.subject import Subject
from verify.audit.formats import FORMATS
from verify.audit.truth.layout import Floats
from verify.errors import InputError

# What a function raises for a number where it wants an array, or for the array of another library.
_TYPE_ERRORS = ("TypeError", "AttributeError")


def _conventions(subject: Subject, dtypes: Sequence[str], imported: Sequence[str]) -> Iterator[Convention]:
    """The ways to pass the arguments, in the order to try: plain numbers first, then tensors."""
    plain, layout = subject.convention, subject.reference.layout
    scalars = frozenset(layout.shapes) - frozenset(layout.vectors)
    named = [a.variable for a in subject.caller.arguments if a.variable in scalars and not a.keyword]
    reals, positional = scalars - layout.integers, frozenset(named)
    if subject.reference.variable:
        choices = [reals, scalars]
    else:
        yield from (replace(plain, wrapped=wrapped) for wrapped in (frozenset(), positional, scalars))
        choices = [reals, reals & positional, scalars, positional, frozenset(named[:1]), frozenset()]
    # PyTorch would take the logarithm of an integer tensor in single precision, so reals come first.
    casts = (True, False) if layout.integers else (False,)
    for library, dtype, dimensions, wrapped, cast in product(imported, dtypes, (0, 1), choices, casts):
        yield Convention(library, dtype, wrapped, dimensions, cast, plain.enables_x64)


def _replies(subject: Subject, probes: Sequence[Floats]) -> list[Reply]:
    replies: list[Reply] = []
    for floats in probes:
        replies.append(subject.raw_reply(subject.alone(floats)))
        if replies[-1].raised == CRASH:
            break
    return replies


def _fit(subject: Subject, replies: Sequence[Reply]) -> tuple[bool, bool]:
    """Whether it answers at some input, and whether it objects to the types at none."""
    is_derived = bool(subject.reference.variable)
    answers = (r.raised == CRASH or not (r.raised or (is_derived and r.library == NUMPY)) for r in replies)
    return any(answers), not any(reply.raised in _TYPE_ERRORS for reply in replies)


def _precision(name: str, replies: Sequence[Reply]) -> str:
    """Single precision in one branch alone is a fault, and so does not count."""
    dtypes = {reply.dtype for reply in replies}
    if "float16" in dtypes:
        raise InputError(f"{name} returns float16; an audit judges {' and '.join(FORMATS)} only")
    values = [value for reply in replies for value in reply.values if value == value]
    is_single = "float32" in dtypes and all(FORMATS["float32"].rounded(value) == value for value in values)
    return "float32" if is_single else "float64"


def probed(subject: Subject, probes: Sequence[Floats], dtype: str | None) -> tuple[Convention, str]:
    """The first convention that suits the function, and the library of its results.

    Its dtype is the one asked for or, without one, the one that comes back.
    """
    if not probes:
        return subject.convention, NUMPY
    name = subject.caller.target.name
    # A function may import its library only when it is called.
    first = subject.caller(Call(subject.convention, subject.call(subject.alone(probes[0])).numbers))
    tried: dict[Convention, list[Reply]] = {}
    for convention in dict.fromkeys(_conventions(subject, [dtype] if dtype else [*FORMATS], first.imported)):
        tried[convention] = _replies(replace(subject, convention=convention), probes)
        if all(_fit(subject, tried[convention])):
            break
    best = max(tried, key=lambda convention: _fit(subject, tried[convention]), default=subject.convention)
    replies = tried.get(best, [])
    if subject.reference.variable and not _fit(subject, replies)[0]:
        why = next((f"; it raises {r.raised}: {r.message}" for r in replies if r.raised), "")
        raise InputError(
            f"--gradient needs a function that PyTorch or JAX can differentiate, unlike {name}{why}"
        )
    if all(reply.raised == "TypeError" for reply in replies):
        last = [*tried.values()][-1 if first.imported else 0]
        raise InputError(f"{name} cannot be called with these arguments: {last[0].message}")
    library = next((reply.library for reply in replies if reply.library != NUMPY), NUMPY)
    if not dtype and best.dtype == "float64":
        best = replace(best, dtype=_precision(name, replies))
    return best, library
