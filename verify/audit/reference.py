"""The formula of an audit at one size of its vectors: its domain, and its true value at given floats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.audit.formats import Format
from verify.errors import InputError
from verify.kernel.compiler import Program, compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Cost, Value
from verify.kernel.numbers.reals import ZERO, Real, precision
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Formula, Let, Point
from verify.kernel.vectors import Vector, flatten
from verify.syntax.typed.reading import Reading

# The entries of all arguments, in the order of `Formula.inputs`. Integers are whole floats.
Floats: TypeAlias = tuple[float, ...]

# The third level resolves a difference of moderate terms down to the least subnormal.
_LEVELS = (192, 512, 1400, 4096)


class Reference:
    """The formula, traced for vectors of one size and for floats of one format."""

    def __init__(self, reading: Reading, size: int, format: Format) -> None:
        region, let = reading.region(size), Let()
        if region.determined:
            name = next(iter(region.determined))
            raise InputError(f"no float {name} satisfies the equation for it; define it with --let instead")
        values = {name: let(name, domain) for name, domain in region.domains.items()}
        for label, condition in region.hypotheses.items():
            let.assume(condition, label=label)
        result = reading.interpreter(values).number(reading.relation)
        self.size, self.format, self.outputs = size, format, flatten(result)
        self.shape: tuple[int, ...] = getattr(result, "shape", ())
        # The engine's sampler takes its landmarks from a conclusion, which is never judged here.
        signs = all_of(output <= 0 for output in self.outputs)
        self.formula = Formula(tuple(let.variables), tuple(let.hypotheses), signs)
        inputs = self.formula.inputs
        self.names = [name for name, value in values.items() for _ in flatten(value)]
        self.is_integer = [name in reading.integers for name in self.names]
        # The entries of each argument, or of each row of a matrix.
        self.rows: list[range] = []
        for index, name in enumerate(self.names):
            if not self.rows or index == self.rows[-1].stop:
                self.rows.append(range(index, index + (size if name in reading.shapes else 1)))
        self.unit_sums = [
            row for row in self.rows if reading.shapes.get(self.names[row.start], "vector") != "vector"
        ]
        self.levels = _LEVELS if self.formula.cost is Cost.CLOSED else _LEVELS[:2]
        self._admissible = compile_graph(self.formula.admissible, inputs, real_arithmetic)
        self._program = Program(self.outputs, inputs, real_arithmetic)

    def point(self, floats: Floats) -> tuple[Point, bool]:
        """The exact point that `floats` stand for, and whether it is these very numbers.

        Floats seldom sum to exactly 1, so a probability vector is divided by its sum.
        """
        point, is_literal = [fmpq(*entry.as_integer_ratio()) for entry in floats], True
        for row in self.unit_sums:
            mass = sum(point[row.start : row.stop], ZERO)
            if mass and mass != 1:
                is_literal = False
                point[row.start : row.stop] = [point[index] / mass for index in row]
        return point, is_literal

    def admits(self, point: Point) -> bool:
        """Whether `point` certainly lies in the domain."""
        with precision(self.levels[0]), suppress(Undefined, Undecided):
            return self._admissible(*point) is TRUE
        return False

    def enclosures(self, point: Point) -> Iterator[tuple[int, list[Real]]]:
        """Each precision that gives values far sharper than a float, with them. May raise `Undefined`."""
        for level in self.levels:
            try:
                with precision(level):
                    memory = self._program.start(point)
                    values = [step(memory) for step in self._program.steps]
            except Undecided:
                continue
            if all(map(self._is_sharp, values)):
                yield level, values

    def _is_sharp(self, value: Real) -> bool:
        if type(value) is not arb:
            return True
        return value.is_finite() and (
            value.rel_accuracy_bits() >= self.format.bits + 10 or value.rad() * 1024 < self.format.tiny
        )

    def _by_variable(self, entries: Sequence[Any]) -> dict[str, Any]:
        remaining = iter(entries)

        def shaped(value: Value) -> Any:
            return list(map(shaped, value)) if isinstance(value, Vector) else next(remaining)

        return {variable.name: shaped(variable.value) for variable in self.formula.variables}

    def numbers(self, floats: Floats) -> dict[str, Any]:
        """The arguments to call the function with, by variable."""
        return self._by_variable(
            [int(x) if whole else x for x, whole in zip(floats, self.is_integer, strict=True)]
        )

    def texts(self, floats: Floats) -> dict[str, Any]:
        """The arguments as they are shown, by variable."""
        pairs = zip(floats, self.is_integer, strict=True)
        return self._by_variable([str(int(x)) if whole else self.format.text(x) for x, whole in pairs])
