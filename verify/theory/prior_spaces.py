"""Parameters that stand for any family with its priors, or with its samples. Subclasses supply the cases."""

from __future__ import annotations

from abc import ABC, abstractmethod
from operator import attrgetter
from typing import ClassVar

from verify.kernel.domains import Domain, Interval, Simplex, reals
from verify.kernel.general.meanings import attribute, method
from verify.kernel.general.sorts import DOMAIN, NATURAL, POINT, TRUTH, Meaning, Sort, list_of
from verify.kernel.graph import Expr, Value, as_condition, as_expr, free_variables, inf
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Let
from verify.kernel.vectors import as_value
from verify.probability.family import FAMILY, Family, is_never
from verify.probability.measures import Atoms, Counting, Density
from verify.probability.model import Model
from verify.theory.comparison import parts_of
from verify.theory.priors import PRIOR, AbstractPrior, Prior

PRIOR_SPACE = Sort("a space of priors", type="prior_space")
SAMPLES = Sort("a family with its samples", type="family")
attribute(PRIOR_SPACE, "family", FAMILY, "members {0}")
_CORE, _POINT = "core (members {0})", "point (members {0})"
PRIOR_SPACE.members["data"] = Meaning(
    "data", [PRIOR_SPACE], DOMAIN, _CORE, attrgetter("family.core"), type=_POINT
)
attribute(SAMPLES, "family", FAMILY, "{0}")


def _lies_on_the_means(space: PriorSpace, prior: AbstractPrior) -> Expr:
    """The priors in several dimensions do by their make."""
    means, conditions = space.family.means, [as_condition(prior.family == space.family)]
    for part in parts_of(prior.measure) if isinstance(prior, Prior) else ():
        if isinstance(part, Atoms):
            conditions += map(means.contains, part.points)
        elif isinstance(part, Density) and isinstance(means, Interval):
            conditions += [
                as_condition(is_never(part.on.lower < means.lower)),
                as_condition(is_never(part.on.upper > means.upper)),
            ]
        elif isinstance(part, Counting) and isinstance(means, Interval):
            conditions += [means.contains(as_expr(part.start)), as_condition(means.upper is inf)]
    return all_of(conditions)


def _lies_in_the_core(space: PriorSpace, point: Value) -> Expr:
    return space.family.core.contains(as_value(point))


class PriorSpace(Model, ABC):
    """In a general statement each method gives any such thing. In a case it declares some with `let`."""

    general_sort: ClassVar[Sort] = PRIOR_SPACE
    family: Family

    @method([PRIOR_SPACE], PRIOR, "is_prior {1}", type="prior {0}", promise=_lies_on_the_means)
    @abstractmethod
    def prior(self, let: Let, name: str) -> AbstractPrior:
        """A measure on the mean range, proper or not, that is not 0."""

    @method([PRIOR_SPACE], NATURAL, "(1 <= {1})%nat", type="nat", promise=lambda space, m: m >= 1)
    @abstractmethod
    def sample_size(self, let: Let, name: str) -> int:
        """A positive integer."""

    @method([PRIOR_SPACE], POINT, _CORE + " {1}", type=_POINT, promise=_lies_in_the_core)
    def point(self, let: Let, name: str) -> Value:
        """A point of the convex core. Cases may aim it where the claim is tight."""
        return let(name, self.family.core)

    @property
    def data(self) -> Domain:
        """The convex core, as the range of further observations. Cases may aim them at its extremes."""
        return self.family.core

    @method([PRIOR_SPACE], TRUTH, "forall x, core (members {0}) x")
    def has_full_core(self) -> Expr:
        """Whether the convex core is all of ℝᵈ."""
        core = self.family.core
        inside = core.contains(core.declare("x"))
        return as_condition(False) if free_variables(inside) else inside

    @method([PRIOR_SPACE], TRUTH, "")
    def is_proper_everywhere(self) -> bool:
        """Whether the case would satisfy any theorem about F_m. It is only for `trivial_if`."""
        return False


class FinitePriors(PriorSpace):
    """Priors on a few random means."""

    atoms: int
    size: int

    def prior(self, let: Let, name: str) -> Prior:
        means = let(f"{name}_means", self.family.means, size=self.atoms)
        return Prior(self.family, Atoms(means, let(name, reals(above=0), size=self.atoms)))

    @method([PRIOR_SPACE], PRIOR, "is_probability {1}", type="prior {0}", promise=_lies_on_the_means)
    def probability(self, let: Let, name: str) -> Prior:
        """A prior of mass 1."""
        means = let(f"{name}_means", self.family.means, size=self.atoms)
        return Prior(self.family, Atoms(means, let(name, Simplex(self.atoms, interior=True))))

    @method([PRIOR_SPACE, PRIOR], POINT, "", type="mean (members {0})")
    def member(self, let: Let, name: str, prior: Prior) -> Value:
        """A mean at which densities can be compared. In a case it is an atom of `prior`."""
        assert isinstance(prior.measure, Atoms)
        return prior.measure.points[0]

    def sample_size(self, let: Let, name: str) -> int:
        return self.size


class Samples(Model, ABC):
    """A family, and sequences that it can give."""

    general_sort: ClassVar[Sort] = SAMPLES
    family: Family

    @method(
        [SAMPLES], list_of(POINT), r"{1} <> [] /\ each {1} (fun t1 => (core {0} t1))", type="list (point {0})"
    )
    @abstractmethod
    def sequence(self, let: Let, name: str) -> list[Value]:
        """One observation or more, each in the convex core."""
