"""The audited function beside one reference: from inputs to the numbers that are to be judged."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from verify.audit.calls.call import Call, Convention, Derivative, Reply
from verify.audit.calls.caller import Caller, Hung
from verify.audit.truth.layout import Floats
from verify.audit.truth.reference import Reference
from verify.errors import InputError
from verify.report.plain_text import assignments

MISSHAPEN = "another shape"


@dataclass(frozen=True)
class Batch:
    """Inputs that are passed in one call. They agree in the variables that are not `stacked`."""

    inputs: Sequence[Floats]
    stacked: Collection[str]


def _squeezed(shape: Sequence[int]) -> list[int]:
    return [length for length in shape if length != 1]


def _in_words(shape: tuple[int, ...]) -> str:
    return f"shape {shape}" if shape else "one number"


@dataclass(frozen=True)
class Subject:
    caller: Caller
    reference: Reference
    convention: Convention
    # With one, vectors always come in a batch, if only of one.
    batch_axis: int | None = None

    def alone(self, floats: Floats) -> Batch:
        return Batch([floats], () if self.batch_axis is None else self.reference.layout.vectors)

    def axis_of(self, name: str) -> int:
        """The axis along which the values of a variable are stacked."""
        shape = self.reference.layout.shapes[name]
        return (self.batch_axis or 0) % (len(shape) + 1)

    @property
    def result_axis(self) -> int:
        return (self.batch_axis or 0) % (len(self.reference.shape) + 1)

    def call(self, batch: Batch) -> Call:
        reference = self.reference
        rows = {floats: reference.layout.numbers(floats) for floats in set(batch.inputs)}
        numbers = dict(rows[batch.inputs[0]])
        for name in batch.stacked:
            stack = np.array([rows[floats][name] for floats in batch.inputs])
            numbers[name] = np.moveaxis(stack, 0, self.axis_of(name)).tolist()
        derivative = Derivative(reference.variable, reference.differentiated, math.prod(reference.shape))
        axis = self.result_axis if len(batch.inputs) > 1 else None
        return Call(self.convention, numbers, derivative if reference.variable else None, axis)

    def raw_reply(self, batch: Batch) -> Reply:
        try:
            return self.caller(self.call(batch))
        except Hung:
            count = len(batch.inputs)
            raise Hung(self._place(batch.inputs[0]) + f", in a batch of {count}," * (count > 1)) from None

    def reply(self, floats: Floats) -> Reply:
        """What the function gives at one input. A result of the wrong type or shape raises `InputError`."""
        reply, shape = self.raw_reply(self.alone(floats)), self.reference.shape
        if reply.raised:
            return reply
        if reply.message:
            raise InputError(f"at {self._place(floats)} the function returns no number: {reply.message}")
        if _squeezed(reply.shape) != _squeezed(shape):
            shapes = f"{_in_words(reply.shape)}, and the formula {_in_words(shape)}"
            raise InputError(f"at {self._place(floats)} the function returns {shapes}")
        return (
            replace(reply, values=self.reference.compared(reply.values)) if self.reference.variable else reply
        )

    def replies(self, batch: Batch) -> list[Reply]:
        """What it gives for each input of a batch. A result of the wrong shape counts as an exception."""
        reply, count, reference = self.raw_reply(batch), len(batch.inputs), self.reference
        shape = (*reference.shape[: self.result_axis], count, *reference.shape[self.result_axis :])
        if not reply.raised and (reply.message or _squeezed(reply.shape) != _squeezed(shape)):
            words = f"it returns {reply.message or _in_words(reply.shape)} where {_in_words(shape)} is due"
            reply = Reply(raised=MISSHAPEN, message=words)
        if reply.raised:
            return [reply] * count
        axis = self.result_axis
        if name := reference.variable:
            own, axis = reference.layout.shapes[name], self.axis_of(name) + 1
            shape = (-1, *own[: axis - 1], count, *own[axis - 1 :])
        table = np.moveaxis(np.reshape(reply.values, shape), axis, 0).reshape(count, -1)
        rows = list(map(tuple, table.tolist()))
        by_values = {row: replace(reply, values=reference.compared(row)) for row in set(rows)}
        return [by_values[row] for row in rows]

    def _place(self, floats: Floats) -> str:
        return assignments(self.reference.layout.texts(floats))
