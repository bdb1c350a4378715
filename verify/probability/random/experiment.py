"""The random variables of one claim, and what can be asked of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import methodcaller
from typing import Any, TypeAlias

from verify.kernel.domains import Domain
from verify.kernel.evaluate import decide
from verify.kernel.graph import (
    CONDITIONS,
    Condition,
    Expr,
    Scalar,
    Value,
    ValueLike,
    as_condition,
    as_expr,
    conjuncts,
    free_variables,
    fresh_variable,
    inf,
    variable,
)
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.operators.arithmetic import floor, provided
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Let
from verify.kernel.vectors import as_value, entrywise, flatten, total
from verify.probability.random import information, networks
from verify.probability.random.any_law import has_free_grid, is_smallest, source_of
from verify.probability.random.continuous import Continuous
from verify.probability.random.folding import at, is_safe_to_iterate, only_if, same, settled
from verify.probability.random.laws import Categorical, Counts, Law
from verify.probability.random.moments import Moments
from verify.probability.random.samples import Convolved, Sample, Types
from verify.probability.random.sources import Source, Table, joint
from verify.probability.random.unknown_law import IS_LAW_UNKNOWN, Declared, UnknownLaw

# Events and random variables.
Given: TypeAlias = Iterable[Any]


def _members(groups: Iterable[ValueLike]) -> list[Expr]:
    return [member for group in groups for member in flatten(as_value(group))]


def _parts(given: Given) -> list[Expr]:
    return [
        part for entry in given for part in flatten(entry if isinstance(entry, Value) else as_value(entry))
    ]


def _events_and_variables(given: Given) -> tuple[list[Expr], list[Expr]]:
    parts = _parts(given)
    return [part for part in parts if part.op in CONDITIONS], [
        part for part in parts if part.op not in CONDITIONS
    ]


class Experiment:
    """Declares random variables with `let`. They are expressions, which `E` and the like turn into numbers.

    `law` is one of the kinds of `any_law()`, and is needed only for variables of any law.
    """

    def __init__(self, let: Let, law: str = "") -> None:
        self._let, self._kind = let, law
        self._sources: list[Source] = []
        self._laws: dict[Expr, Law] = {}
        # Of the variables of any law.
        self._searched: Source | None = None
        # Only while the claim is traced for all laws at once.
        self._declared = Declared.on(let, law) if IS_LAW_UNKNOWN.get() else None

    def any(
        self,
        *names: str,
        within: Domain | None = None,
        mean: Scalar | None = None,
        variance: Scalar | None = None,
        independent: Sequence[Any] = (),
        markov: Sequence[Any] = (),
    ) -> list[Expr]:
        """Variables with any joint law. Each is almost surely `within` a domain, and has these moments.

        `independent` lists names, or lists of names, that are independent, and `markov` those of a chain.
        """
        apart, linked = (
            [frozenset([g] if isinstance(g, str) else g) for g in own] for own in (independent, markov)
        )
        moments = {} if mean is None and variance is None else dict.fromkeys(names, Moments(mean, variance))
        variables = self.constrained(names, [*networks.mutual(apart), *networks.chain(linked)], moments)
        if within:
            for own in variables:
                self.assume(within.contains(own), label=f"the range of {own.name}")
        return variables

    def constrained(
        self,
        names: Sequence[str],
        independences: Sequence[networks.Independence],
        moments: Mapping[str, Moments],
        premises: Sequence[networks.Independence] = (),
    ) -> list[Expr]:
        """The law is also built to meet `premises`, which the claim has to state itself."""
        if self._searched:
            raise ValueError("declare all variables of any law together, as they share one joint law")
        if declared := self._declared:
            declared.bare, declared.independences = list(map(variable, names)), list(independences)
            declared.calls.append(methodcaller("constrained", names, independences, moments, premises))
            self._searched = UnknownLaw(declared.bare, declared.law)
        else:
            built_in = [*independences, *premises]
            self._searched, exists = source_of(self._let, names, self._kind, built_in, moments)
            self._require(exists, "the law can have the given moments and independences")
        self._sources.append(self._searched)
        if isinstance(self._searched, Table):
            rows = [(*outcome.values, outcome.mass) for outcome in self._searched.outcomes]
            self._let.exhibit((*names, "probability"), rows)
        return list(map(variable, names))

    def named(self, name: str, law: Law) -> Expr:
        """A variable with this law, independent of the rest. Cases without such a law are discarded."""
        if any(map(self.is_random, vars(law).values())):
            raise ValueError(f"the parameters of {type(law).__name__} must not be random")
        for words, condition in law.conditions.items():
            if condition.is_constant and decide(condition) is FALSE:
                raise ValueError(f"there is no such law: {type(law).__name__} needs {words}")
            self._require(condition, f"{name} has {words}")
        if self._declared:
            self._declared.named.append((variable(name), law))
            self._declared.calls.append(methodcaller("named", name, law))
        self._laws[variable(name)] = law
        self._sources.append(law.source(variable(name)))
        return variable(name)

    def iid(self, name: str, of: Scalar | Law, n: Scalar) -> Sample:
        """n copies of a variable, independent of each other and of it."""
        one = self.named(f"a copy in {name}", of) if isinstance(of, Law) else as_expr(of)
        size, sources = settled(as_expr(n)), self._sources_of(one)
        is_size = (size >= 1) & (floor(size) == size)
        if self.is_random(size) or (size.is_constant and decide(is_size) is FALSE):
            raise ValueError(f"the size of {name} must be a positive integer that is not random")
        self._require(is_size, f"{name} has a positive size")
        sample: Sample
        if sources and all(isinstance(source, Table) for source in sources):
            sample = Types(name, size, one, self._table([one]))
            if self._searched in sources and not is_smallest(self._kind):
                self._let.assume(size <= sample.longest, label=f"{name} is short enough for this law")
        elif one in self._laws:
            sample = Convolved(name, size, one, self._laws[one].source, self._laws[one])
        elif isinstance(searched := self._searched, Continuous) and one is searched.variable:
            sample = Convolved(name, size, one, lambda own: replace(searched, variable=own), None)
        else:
            raise ValueError("iid needs a random variable with finitely many values, or one of a named law")
        self._sources.append(sample)
        return sample

    def entry(self, sample: Sample, index: int) -> Expr:
        """Cases in which the sample is too short for it are discarded."""
        if index < 0 or index >= (sample.size.integer or index + 1):
            raise ValueError(f"{sample.name} has no entry {index}: count from 0")
        self._require(sample.size > index, f"{sample.name} has an entry {index}")
        return sample.entry(index)

    def _varies(self, value: Expr) -> bool:
        """Within one case: with a random variable, or with that of a sum or an integral."""
        return self.is_random(value) or any(own.name.startswith("_") for own in free_variables(value))

    def _require(self, condition: Expr, label: str) -> None:
        """Inside a sum or an integral, no case can be discarded for one value of its variable."""
        known = set(conjuncts(*(own.domain.contains(own.value) for own in self._let.variables)))
        parts = [
            c for c in conjuncts(condition) if c not in known and not (c.is_constant and decide(c) is TRUE)
        ]
        if parts and not self._varies(condition):
            self._let.assume(all_of(parts), label=label)

    def categories(self, value: Expr) -> int | None:
        """How many values it takes, if it is a categorical variable."""
        law = self._laws.get(value)
        return len(law.p) if isinstance(law, Categorical) else None

    def _sources_of(self, *roots: Expr) -> list[Source]:
        used = set(free_variables(*roots) if self._sources else ())
        return [source for source in self._sources if not used.isdisjoint(source.variables)]

    def is_random(self, value: ValueLike) -> bool:
        return bool(self._sources_of(*(flatten(value) if isinstance(value, Value) else ())))

    def _table(self, roots: Sequence[Expr]) -> Table:
        sources = self._sources_of(*roots)
        if not all(isinstance(source, Table) for source in sources):
            raise ValueError("this needs random variables with finitely many values, and no sample")
        return joint([source for source in sources if isinstance(source, Table)], roots)

    def almost_surely(self, condition: Condition) -> Expr:
        condition = as_condition(condition)
        sources = self._sources_of(condition)
        if len(sources) == 1:
            return sources[0].almost_surely(condition)
        if all(isinstance(source, Table) for source in sources):
            return self._table([condition]).almost_surely(condition) if sources else condition
        return self.P(~condition) == 0

    def assumed(self, condition: Condition) -> Expr:
        """As `almost_surely`, for a hypothesis. A value that the search is free to move must meet it too."""
        condition, searched = as_condition(condition), self._searched
        if (
            isinstance(searched, Table)
            and has_free_grid(self._kind)
            and self._sources_of(condition) == [searched]
        ):
            return all_of(holds for _, (holds,) in searched.law_of([condition]))
        return self.almost_surely(condition)

    def assume(self, condition: Condition, *, label: str | None = None) -> None:
        """A hypothesis, which holds almost surely."""
        self._let.assume(self.assumed(condition), label=label or repr(condition))

    def _mean(self, body: Expr, held: Sequence[Source] = ()) -> Expr:
        sources = [source for source in self._sources_of(body) if source not in held]
        unbounded = [source for source in sources if not isinstance(source, Table | Types)]
        if unbounded[1:] and not is_safe_to_iterate(body):
            # An iterated integral can be finite where the expectation does not exist.
            return provided(self._mean(abs(body), held) < inf, self._iterated(body, sources))
        return self._iterated(body, sources)

    def _iterated(self, body: Expr, sources: Sequence[Source]) -> Expr:
        """Sums go around integrals, which cannot hold a long one."""
        is_probability = body.op == "if" and all(branch.number is not None for branch in body.args[1:])
        for source in sorted(sources, key=lambda source: (isinstance(source, Table), source.is_discrete)):
            body = source.expectation(body)
        if self._searched in sources and isinstance(self._searched, Continuous) and not is_probability:
            if self._varies(body):
                raise ValueError("a continuous law is tried only where each moment is one number")
            self._require(abs(body) < inf, "each moment is finite")
        return body

    def E(self, value: ValueLike, given: Given = ()) -> Any:
        """The expectation, given events or random variables. Cases with null events are discarded."""
        events, known = _events_and_variables(given)
        # A source whose variables are all given is known by leaving them as they are.
        held = [
            s
            for s in self._sources_of(*known)
            if not isinstance(s, Sample) and set(s.variables) <= set(known)
        ]
        matched = [own for own in known if any(source not in held for source in self._sources_of(own))]
        if any(not source.is_discrete and source not in held for source in self._sources_of(*matched)):
            raise ValueError("a continuous variable can be given only as it is, and not inside a formula")
        places = {fresh_variable(): own for own in matched}
        event = all_of([*events, *(same(own, place) for place, own in places.items())])
        if not events and not places:
            return entrywise(lambda body: self._mean(body, held), value)
        mass = at(self._mean(only_if(event, as_expr(1)), held), places)
        self._require(mass > 0, "the condition has a positive probability")
        return entrywise(lambda body: at(self._mean(only_if(event, body), held), places) / mass, value)

    def P(self, event: Condition, given: Given = ()) -> Expr:
        return self.E(only_if(as_condition(event), as_expr(1)), given)

    def Cov(self, first: ValueLike, second: ValueLike, given: Given = ()) -> Any:
        given, first, second = list(given), as_value(first), as_value(second)
        means = self.E(first, given), self.E(second, given)
        if self.is_random(means[0]):
            return self.E(first * second, given) - means[0] * means[1]
        centred = first - means[0]
        return self.E(centred**2 if first is second else centred * (second - means[1]), given)

    def Var(self, value: ValueLike, given: Given = ()) -> Any:
        return self.Cov(value := as_value(value), value, given)

    def _conditioned(self, groups: Sequence[list[Expr]], given: Given) -> tuple[Table, list[Expr]]:
        """The joint law given the events, and the random variables that are given."""
        events, known = _events_and_variables(given)
        table = self._table([*(member for group in groups for member in group), *events, *known])
        if not events:
            return table, known
        event, mass = all_of(events), self.P(all_of(events))
        self._require(mass > 0, "the condition has a positive probability")
        outcomes = [
            o._replace(
                mass=only_if(at(event, dict(zip(table.variables, o.values, strict=True))), o.mass / mass)
            )
            for o in table.outcomes
        ]
        return Table(table.variables, outcomes), known

    def H(self, *values: ValueLike, given: Given = ()) -> Expr:
        """The joint entropy, in nats."""
        members, given = _members(values), list(given)
        if self._declared:
            return self._declared.node("H", [members], _parts(given))
        sources = self._sources_of(*members)
        if (
            not given
            and all(own in self._laws for own in members)
            and any(isinstance(s, Counts) for s in sources)
        ):
            return total(
                s.expectation(-log(s.mass(s.variable))) if isinstance(s, Counts) else self.H(*s.variables)
                for s in sources
            )
        if not all(source.is_discrete for source in sources):
            raise ValueError("H is no differential entropy: for that, write E[-log(f(X))] with the density f")
        table, known = self._conditioned([members], given)
        return information.entropy(table, members, known)

    def I(self, first: ValueLike, second: ValueLike, given: Given = ()) -> Expr:  # noqa: E743
        """The mutual information. A list of variables stands for them together."""
        groups = [_members([first]), _members([second])]
        if self._declared:
            return self._declared.node("I", groups, _parts(given))
        table, known = self._conditioned(groups, given)
        return information.information(table, groups[0], groups[1], known)

    def independent(self, *groups: ValueLike) -> Expr:
        members = [_members([group]) for group in groups]
        steps = range(1, len(members))
        return all_of(self.independent_given(_members(members[:at]), members[at], []) for at in steps)

    def markov(self, *groups: ValueLike) -> Expr:
        members = [_members([group]) for group in groups]
        steps = range(2, len(members))
        return all_of(
            self.independent_given(_members(members[: at - 1]), members[at], members[at - 1]) for at in steps
        )

    def independent_given(self, first: Sequence[Expr], second: Sequence[Expr], given: Sequence[Expr]) -> Expr:
        sides = [{id(source) for source in self._sources_of(*side)} for side in (first, second, given)]
        if not sides[0] & (sides[1] | sides[2]) or not sides[1] & (sides[0] | sides[2]):
            return as_condition(True)
        if self._declared:
            return self._declared.node("independent", [first, second], given)
        return information.independent(self._table([*first, *second, *given]), first, second, given)
