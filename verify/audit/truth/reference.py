"""The formula of an audit, or its derivative, at one size of its vectors: its domain and its true value."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import product
from typing import NamedTuple

from flint import arb, fmpq

from verify.analysis.derivatives import derived
from verify.audit.formats import FORMATS, Format
from verify.audit.truth.infinities import Limits, infinite_ends
from verify.audit.truth.layout import Layout
from verify.errors import InputError
from verify.kernel.compiler import Program, compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Cost, Expr, NotDifferentiable
from verify.kernel.numbers.reals import Infinity, Real, finite, precision
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Formula, Let
from verify.kernel.vectors import flatten
from verify.syntax.typed import limits
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.scene import Scene, region_of

# The third level resolves a difference of moderate terms down to the least subnormal.
_LEVELS = (192, 512, 1400, 4096)
# Long vectors are drawn after the pattern of vectors of this size.
_MODEL_SIZE = 8
# Of the Jacobian of long vectors, only so many rows and columns are judged.
_LONG_ROWS, _LONG_COLUMNS = 2, 4
# Far below the least subnormal.
_STEPS = [sign * fmpq(1, 2**bits) for sign in (1, -1) for bits in (1200, 1250)]


class Source(NamedTuple):
    """An output is this `entry` of the formula, or its slope in `column` minus that in `other`."""

    entry: int
    column: int | None = None
    other: int | None = None


def _spread(count: int, most: int) -> list[int]:
    return sorted({round(step * (count - 1) / (most - 1)) for step in range(most)})


def _variables(reading: Reading, names: Sequence[str], size: int) -> tuple[list[Expr], list[Expr], Layout]:
    """The inputs, the conditions on them, and their layout."""
    scene = Scene(reading, size)
    values, conditions = scene.values, [*scene.conditions.values()]
    inputs = [entry for name in names for entry in flatten(values[name])]
    probabilities = frozenset(name for name, shape in reading.shapes.items() if shape != "vector")
    shapes = {name: getattr(values[name], "shape", ()) for name in names}
    layout = Layout(FORMATS["float64"], shapes, frozenset(reading.integers), probabilities, ())
    ends = [end for end in infinite_ends(conditions, inputs) if not layout.is_integer[end[0]]]
    return inputs, conditions, replace(layout, infinities=ends)


class Reference:
    """With a `variable`, its outputs are the derivatives in that argument."""

    def __init__(self, reading: Reading, size: int, variable: str = "") -> None:
        self.size, self.variable, self.is_long = size, variable, size > limits.DIMENSION
        model_size = _MODEL_SIZE if self.is_long else size
        region, let = region_of(reading, model_size), Let()
        if region.determined:
            name = next(iter(region.determined))
            raise InputError(f"no float {name} satisfies the equation for it; define it with --let instead")
        for name, domain in region.domains.items():
            let(name, domain)
        for label, condition in region.hypotheses.items():
            let.assume(condition, label=label)
        self.inputs, conditions, self.layout = _variables(reading, [*region.domains], size)
        self.model = _variables(reading, [*region.domains], model_size)[2] if self.is_long else self.layout

        result = Scene(reading, size).interpreter.number(reading.relation)
        self.shape: tuple[int, ...] = getattr(result, "shape", ())
        self.entries = flatten(result)
        self.sources = self._sources() if variable else [Source(entry) for entry in range(len(self.entries))]
        self.differentiated = (
            tuple(dict.fromkeys(source.entry for source in self.sources)) if variable else ()
        )
        self.outputs = list(map(self._output, self.sources))
        # The engine's search takes its landmarks from a conclusion, which is never judged here.
        signs = all_of(output <= 0 for output in (self.entries[:1] if self.is_long else self.outputs))
        self.formula = Formula(tuple(let.variables), tuple(let.hypotheses), signs)
        self.levels = _LEVELS if self.formula.cost is Cost.CLOSED else _LEVELS[:2]
        self._admissible = compile_graph(all_of(conditions), self.inputs, real_arithmetic)
        self._program = Program(self.outputs, self.inputs, real_arithmetic)
        self._value_of = cache(partial(compile_graph, inputs=self.inputs, arithmetic=real_arithmetic))
        self._limits = Limits(self.outputs, self.inputs) if self.layout.infinities else None

    @property
    def format(self) -> Format:
        return self.layout.format

    @property
    def label(self) -> str:
        """What tells it from the other references of its audit."""
        parts = [f"size {self.size}"] * bool(self.size) + [f"derivative in {self.variable}"] * bool(
            self.variable
        )
        return ", ".join(parts)

    def in_format(self, format: Format) -> Reference:
        other = copy(self)
        other.layout, other.model = replace(self.layout, format=format), replace(self.model, format=format)
        return other

    def _sources(self) -> list[Source]:
        """Code may extend a formula off the simplex in any way, so only slopes along it are compared."""
        count = math.prod(self.layout.shapes[self.variable])
        entries = _spread(len(self.entries), _LONG_ROWS) if self.is_long else range(len(self.entries))
        columns = _spread(count, _LONG_COLUMNS) if self.is_long else range(count)
        if self.variable not in self.layout.probabilities:
            return [Source(entry, column) for entry, column in product(entries, columns)]
        if self.size == 1:
            raise InputError("a probability vector of one entry has no derivative")
        lasts = {column: column // self.size * self.size + self.size - 1 for column in columns}
        return [Source(entry, c, lasts[c]) for entry, c in product(entries, columns) if c != lasts[c]]

    def _output(self, source: Source) -> Expr:
        value = self.entries[source.entry]
        if source.column is None:
            return value
        start = self.layout.names.index(self.variable)
        try:
            slope = derived(value, self.inputs[start + source.column])
            return (
                slope if source.other is None else slope - derived(value, self.inputs[start + source.other])
            )
        except NotDifferentiable as error:
            raise InputError(f"--gradient needs the derivative in {self.variable}: {error}") from None

    def compared(self, values: tuple[float, ...]) -> tuple[float, ...]:
        """One number for each output, out of the function's values or of its whole gradients."""
        if not self.variable:
            return values
        width = len(values) // len(self.differentiated)
        rows = {
            entry: values[row * width : (row + 1) * width] for row, entry in enumerate(self.differentiated)
        }
        return tuple(
            rows[entry][column or 0] - (0 if other is None else rows[entry][other])
            for entry, column, other in self.sources
        )

    def admits(self, point: Sequence[Real]) -> bool:
        """Whether `point` certainly meets the conditions."""
        with precision(self.levels[0]), suppress(Undefined, Undecided):
            return self._admissible(*point) is TRUE
        return False

    def enclosures(self, point: Sequence[Real]) -> Iterator[tuple[int, list[Real]]]:
        """Each precision that gives values far sharper than a float, with them. May raise `Undefined`."""
        has_rule = False
        for level in self.levels:
            try:
                with precision(level):
                    values = self._values(point)
            except Undecided:
                continue
            except Undefined:
                if not self.variable:
                    raise
                break
            has_rule = True
            if all(map(self._is_sharp, values)):
                yield level, values
        if self.variable and not has_rule:
            try:
                with precision(_LEVELS[-1]):
                    values = [self._slope(source, point) for source in self.sources]
            except Undecided:
                return
            if not all(map(self._is_sharp, values)):
                raise Undefined("the formula has a kink")
            yield _LEVELS[-1], values

    def _slope(self, source: Source, point: Sequence[Real]) -> Real:
        """Where no rule gives it, as where branches join: the hull of difference quotients to both sides."""
        if self.is_long or self.formula.cost is not Cost.CLOSED or Infinity in map(type, point):
            raise Undecided("the derivative has no rule here")
        value, start = self._value_of(self.entries[source.entry]), self.layout.names.index(self.variable)
        if type(here := value(*point)) is Infinity:
            raise Undefined("the formula is infinite")
        quotients = []
        for step in _STEPS:
            moved = list(point)
            for column, sign in ((source.column, 1), (source.other, -1)):
                if column is not None:
                    moved[start + column] += sign * step
            quotients.append(arb(finite(value(*moved)) - here) / step)
        return reduce(arb.union, quotients)

    def _values(self, point: Sequence[Real]) -> list[Real]:
        if self.is_long:
            # An exact sum of thousands of fractions would grow too long.
            point = [entry if type(entry) is Infinity else arb(entry) for entry in point]
        if self._limits and Infinity in map(type, point):
            return self._limits(point)
        memory = self._program.start(point)
        return [step(memory) for step in self._program.steps]

    def _is_sharp(self, value: Real) -> bool:
        if type(value) is not arb:
            return True
        return value.is_finite() and (
            value.rel_accuracy_bits() >= self.format.bits + 10 or value.rad() * 1024 < self.format.tiny
        )
