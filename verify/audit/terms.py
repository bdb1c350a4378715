"""What an audit is asked to check."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from verify.audit.calls.arguments import Argument, misfit
from verify.audit.calls.target import Target
from verify.audit.formats import FORMATS
from verify.audit.known import KnownFault
from verify.audit.truth.reference import Reference
from verify.errors import InputError
from verify.syntax.typed.echo import echo
from verify.syntax.typed.reading import Reading


@dataclass(frozen=True, eq=False)
class Terms:
    target: Target
    reading: Reading
    arguments: Sequence[Argument]
    known: Sequence[KnownFault]
    strict: bool
    max_ulps: float | None
    # Without one, the function is judged by the precision that it returns.
    dtype: str | None
    gradient: bool
    batch_axis: int | None

    def __post_init__(self) -> None:
        if self.dtype is not None and self.dtype not in [*FORMATS]:
            raise InputError(f"dtype must be {' or '.join(FORMATS)}, not {self.dtype!r}")
        ulps = self.max_ulps
        if ulps is not None and not (isinstance(ulps, int | float) and 0.5 <= ulps < 2.0**63):
            raise InputError(f"max-ulps must be from 0.5, which is correct rounding, to 2^63, not {ulps!r}")
        if self.batch_axis is not None and (
            type(self.batch_axis) is not int or not -2 <= self.batch_axis <= 1
        ):
            raise InputError(f"batch-axis must be 0, 1, -1 or -2, not {self.batch_axis!r}")
        if self.batch_axis is not None and not self.reading.shapes:
            raise InputError("--batch-axis needs a vector; numbers are passed in batches without it")
        if not all(isinstance(fault, KnownFault) for fault in self.known):
            raise InputError("known takes what known_fault(reason, kind, region) returns, or a list of those")
        if not all(fault.kind for fault in self.known):
            raise InputError(
                "a known fault must name its kind, so that a new fault still fails: "
                "run the audit without it, and paste the line that each finding prints"
            )
        if missing := [name for name in self.reading.variables if name not in self.reading.arguments]:
            raise InputError(f"the formula has the variable {missing[0]}, which --args does not name")
        if why := misfit(self.target.function, self.arguments):
            raise InputError(f"--args does not fit {self.target.name}: {why}")
        # A formula without a meaning is bad input, to be refused before any search.
        if not self.references:
            raise InputError("--gradient needs an argument that is no integer")

    @cached_property
    def references(self) -> list[Reference]:
        reading = self.reading
        reals = [name for name in dict.fromkeys(reading.arguments) if name not in reading.integers]
        variables = reals if self.gradient else [""]
        return [Reference(reading, size, variable) for size in reading.sizes or [0] for variable in variables]

    def statement(self, dtype: str) -> str:
        """A baseline knows the audit by these words."""
        read, reading, name = echo(self.reading), self.reading, self.target.name
        passed = ", ".join(argument.written(argument.variable) for argument in self.arguments)
        accuracy = f" within {self.max_ulps:g} ulps" if self.max_ulps else ", strictly" * self.strict
        name = f"({name})" if name.startswith("lambda ") else name
        verb = "has the gradient of" if self.gradient else "computes"
        clauses = [f"{name}({passed}) {verb} {read.statement} in {dtype}{accuracy}"]
        clauses += [f"with {definition}" for definition in read.definitions]
        clauses += [f"where {' and '.join(read.conditions)}"] * bool(read.conditions)
        clauses += [
            f"for {name}: {self._closed(name, read.domain[name])}"
            for name in (*reading.integers, *reading.shapes)
        ]
        clauses += [f"in batches along axis {self.batch_axis}"] * (self.batch_axis is not None)
        return "; ".join(clauses)

    def _closed(self, name: str, domain: str) -> str:
        """A typed claim has no infinite values, so its echo shows such an end as open."""
        layout = self.references[0].layout
        for end in {end for index, end in layout.infinities if layout.names[index] == name}:
            domain = domain.replace("inf)", "inf]") if end > 0 else domain.replace("(-inf", "[-inf")
        return domain
