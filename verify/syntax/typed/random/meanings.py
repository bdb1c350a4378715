"""Gives E, P, H, I and the statistics of a sample their meaning in an experiment."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from verify.errors import InputError
from verify.kernel.graph import Expr, Value, as_expr, free_variables, is_condition, variable
from verify.kernel.operators.logic import all_of, where
from verify.kernel.vectors import Vector, entrywise, flatten
from verify.probability.random.experiment import Experiment
from verify.probability.random.folding import at, only_if
from verify.probability.random.laws import LAWS, Law
from verify.probability.random.moments import Moments
from verify.probability.random.samples import Sample
from verify.syntax.typed import limits
from verify.syntax.typed.parser import refusal
from verify.syntax.typed.random.declarations import STRUCTURES, split

if TYPE_CHECKING:
    from verify.syntax.typed.reading import Reading

# The value of a part of the text.
Read = Callable[[ast.expr], Value]
STATISTICS = ("sum", "mean", "prod", "max", "min", "all", "any")
_USAGES = {
    "E": "E[X] or E[X | A]",
    "P": "P(A) or P(A | B), where A is a relation",
    "Var": "Var(X)",
    "Cov": "Cov(X, Y)",
    "H": "H(X), H(X, Y) or H(X | Y); for a probability vector write entropy(p)",
    "I": "I(X; Y) or I(X; Y | Z), with a semicolon",
    "independent": "independent(X, Y), and [X, Y] for two together",
    "markov": "markov(X, Y, Z), and [X, Y] for two together",
}


class RandomVariables:
    """A sample is one generic entry, so that arithmetic on it is entrywise. A statistic binds that entry."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._samples: dict[Expr, Sample] = {}

    def declare(self, reading: Reading, read: Read, values: dict[str, Value]) -> None:
        """Adds each random variable to `values`, where `read` finds the earlier ones."""
        declarations, given = reading.random, dict[str, dict[str, Expr]]()
        for name, moment, value in reading.moments.values():
            given.setdefault(name, {})[moment] = as_expr(read(value))
        if bare := declarations.bare:
            stated = [(label, part) for label, parts in reading.independences.items() for part in parts]
            independences = [part for label, part in stated if label in reading.conditions]
            premises = [part for label, part in stated if label not in reading.conditions]
            moments = {name: Moments(**own) for name, own in given.items()}
            variables = self.experiment.constrained(bare, independences, moments, premises)
            values |= zip(bare, variables, strict=True)

        def law_of(node: ast.expr) -> Law | None:
            name = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
            return LAWS[name](*map(read, node.args)) if isinstance(node, ast.Call) and name in LAWS else None

        # A sample may be declared before the variable that it copies.
        for name, node in sorted(declarations.laws.items(), key=lambda pair: pair[0] in declarations.samples):
            try:
                if node and (law := law_of(node)):
                    values[name] = self.experiment.named(name, law)
                elif node:
                    one = law_of(node.args[0]) or as_expr(read(node.args[0]))
                    values[name] = self._generic(
                        self.experiment.iid(name, one, as_expr(read(node.args[1]))), name
                    )
            except InputError:
                raise
            except (ValueError, TypeError) as error:
                raise refusal(node or ast.Name(name), str(error)) from None

    def _generic(self, sample: Sample, name: str = "") -> Expr:
        own = variable(name or f"entry {len(self._samples)} of {sample.name}")
        self._samples[own] = sample
        return own

    def sample_in(self, value: Value) -> tuple[Expr, Sample] | None:
        """The generic entry that makes `value` a vector, with its sample. That of a loop does not count."""
        if not self._samples:
            return None
        found = [
            own
            for own in free_variables(*flatten(value))
            if own in self._samples and own.name == self._samples[own].name
        ]
        if found[1:]:
            raise ValueError(
                f"{found[0]} and {found[1]} cannot be paired entry by entry; take a statistic of each"
            )
        return (found[0], self._samples[found[0]]) if found else None

    def turn(self, value: Value) -> tuple[Value, Expr]:
        """For a loop over a function of a sample: its item, and the generic entry that the loop binds."""
        found = self.sample_in(value)
        assert found
        own = self._generic(found[1])
        return self.entry(value, own), own

    def statistic(self, name: str, value: Value, generic: Expr) -> Value:
        sample = self._samples[generic]

        def of(body: Expr) -> Expr:
            def term(entry: Expr) -> Expr:
                return at(body, {generic: entry})

            if name in ("all", "any"):
                count = sample.total(lambda entry: only_if(term(entry), as_expr(1)))
                return count == sample.size if name == "all" else count > 0
            ways = {"sum": sample.total, "mean": sample.mean, "prod": sample.product}
            return (ways | {"max": sample.maximum, "min": sample.minimum})[name](term)

        return of(value) if isinstance(value, Expr) else entrywise(of, value)

    def entry(self, value: Value, index: int | Expr) -> Value:
        """Of a function of a sample, at a fixed index or at the generic entry of a loop."""
        found = self.sample_in(value)
        assert found
        own = self.experiment.entry(found[1], index) if isinstance(index, int) else index
        return entrywise(lambda part: at(part, {found[0]: own}), value)

    def as_vector(self, value: Value) -> Value:
        """A short sample of a fixed size, entry by entry."""
        if (found := self.sample_in(value)) is None:
            return value
        size = int(float(found[1].size)) if found[1].size.is_constant else None
        if size is None or size > limits.DIMENSION:
            raise ValueError(
                f"beside a vector, a sample needs a fixed size up to {limits.DIMENSION}, as in iid(X, len(w))"
            )
        return Vector(self.entry(value, index) for index in range(size))

    def lookup(self, vector: Vector, index: Expr) -> Value:
        """The entry at a random index. Any index but a whole one in range gives no value."""
        size = self.experiment.categories(self._samples[index].one if index in self._samples else index)
        if size not in (None, len(vector)):
            raise ValueError(f"its index takes {size} values, but it has {len(vector)} entries")
        result: Value = entrywise(lambda _: as_expr(0) / 0, vector[0])
        for place in reversed(range(len(vector))):
            result = where(index == place, vector[place], result)
        return result

    def is_random(self, value: Value) -> bool:
        return self.experiment.is_random(value) or (
            bool(self._samples) and not self._samples.keys().isdisjoint(free_variables(*flatten(value)))
        )

    def almost_surely(self, condition: Expr, *, is_assumed: bool) -> Expr:
        """A condition on a sample holds for each entry, as it does for one."""
        if found := self.sample_in(condition):
            condition = at(condition, {found[0]: found[1].one})
        return (self.experiment.assumed if is_assumed else self.experiment.almost_surely)(condition)

    def operator(self, name: str, arguments: list[ast.expr], read: Read) -> Value:
        def values(nodes: Iterable[ast.expr]) -> list[Any]:
            found = list(map(read, nodes))
            if sample := next(filter(None, map(self.sample_in, found)), None):
                raise ValueError(
                    f"{sample[0]} is a vector: take a statistic such as mean({sample[0]}), or an entry"
                )
            return found

        (first, *rest), given = split(arguments)
        main, known, experiment = values(first), values(given), self.experiment
        counts = {"Cov": (2, 2), "H": (1, 99), "I": (1, 99), "independent": (2, 99), "markov": (3, 99)}
        least, most = counts.get(name, (1, 1))
        is_event = [is_condition(value) for value in main]
        fits = (
            least <= len(main) <= most and len(rest) == (name == "I") and not (name in STRUCTURES and given)
        )
        if name == "P" and main and all(is_event) and not rest:
            return experiment.P(all_of(main), known)
        if name == "E" and any(is_event):
            raise ValueError(
                "write P(A) for the probability of a relation, or (1 if A else 0) for its indicator"
            )
        if not fits or name == "P" or any(is_event) or (name == "H" and not any(map(self.is_random, main))):
            raise ValueError(f"write {_USAGES[name]}")
        if name == "I":
            return experiment.I(Vector(_flat(main)), Vector(_flat(values(rest[0]))), known)
        if name in STRUCTURES:
            return getattr(experiment, name)(*main)
        return getattr(experiment, name)(*main, given=known)


def _flat(values: Iterable[Value]) -> list[Expr]:
    return [member for value in values for member in flatten(value)]
