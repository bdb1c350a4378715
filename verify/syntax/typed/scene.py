"""A typed claim at one size of its vectors and one sort of law: its variables, and its interpreter."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from verify.analysis.function_classes import any_function
from verify.kernel.domains import Domain
from verify.kernel.graph import Expr, Scalar, Value
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Hypothesis, Let
from verify.probability.random.experiment import Experiment
from verify.probability.random.unknown_law import IS_LAW_UNKNOWN
from verify.syntax.typed.interpreter import Interpreter
from verify.syntax.typed.random.meanings import RandomVariables
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.region import Region, region
from verify.syntax.typed.sizes import Size


class _Recorder(Let):
    """Notes what is declared. A variable that an equation has `determined` gives way to its value."""

    def __init__(self, determined: Mapping[str, Value]) -> None:
        super().__init__()
        self._determined = determined

    def __call__(
        self, name: str, domain: Domain, *, size: int | None = None, near: Iterable[Scalar] = ()
    ) -> Value:
        declared = super().__call__(name, domain, size=size)
        return self._determined.get(name, declared)


def _by_label(hypotheses: Iterable[Hypothesis]) -> dict[str, Expr]:
    found: dict[str, list[Expr]] = {}
    for hypothesis in hypotheses:
        found.setdefault(hypothesis.label, []).append(hypothesis.condition)
    return {label: all_of(conditions) for label, conditions in found.items()}


class Scene:
    def __init__(
        self, reading: Reading, size: Size, law: str = "", determined: Mapping[str, Value] | None = None
    ) -> None:
        self._reading, self._let = reading, _Recorder(determined or {})
        self.values = {name: self._let(name, domain) for name, domain in reading.domains(size).items()}
        functions = {name: any_function(self._let, name, shape) for name, shape in reading.functions.items()}
        random = RandomVariables(Experiment(self._let, law))
        self.interpreter = Interpreter(
            self.values, reading.definitions, context=reading.context, random=random, functions=functions
        )
        random.declare(reading, self.interpreter.number, self.values)

    @cached_property
    def conditions(self) -> dict[str, Expr]:
        """By label: those that were typed and are not met by construction, and those that the laws need."""
        typed = self._reading.conditions.items()
        found = {
            label: self.interpreter.assumption(node)
            for label, node in typed
            if label not in self._reading.constructed
        }
        return _by_label(self._let.hypotheses) | found

    @cached_property
    def region(self) -> Region:
        return region({variable.name: variable.domain for variable in self._let.variables}, self.conditions)

    def conclusion(self, tree: ast.expr, let: Let) -> Expr:
        """The condition that `tree` states. What it needs to have a value is assumed with `let`."""
        before = len(self._let.hypotheses)
        conclusion = self.interpreter.statement(tree)
        for label, condition in _by_label(self._let.hypotheses[before:]).items():
            let.assume(condition, label=label)
        let.exhibits += self._let.exhibits
        return conclusion


@lru_cache(maxsize=64)
def _region(reading: Reading, size: int | tuple[int, ...], law: str) -> Region:
    return Scene(reading, size, law).region


def region_of(reading: Reading, size: Size, law: str = "") -> Region:
    """A claim's mutants share it."""
    if IS_LAW_UNKNOWN.get():
        return Scene(reading, size, law).region
    return _region(reading, size if isinstance(size, int) else tuple(size), law)
