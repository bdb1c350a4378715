"""An expression as a sum of terms c·yⁿ·exp(e₀ + e₁y + e₂y²)·Π baseᵖ, where only the bases depend on y."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from verify.analysis.nesting.scope import Scope, times, total
from verify.kernel.graph import Expr, apply, as_expr, dependents, depends, free_variables, operands, walk
from verify.kernel.operators.elementary import cos, exp, log, sin
from verify.kernel.operators.special import gamma

_MOST_PRODUCTS = 600
_LARGEST_POWER = 32
_0, _1 = as_expr(0), as_expr(1)


class Term(NamedTuple):
    coefficient: Expr = _1
    degree: int = 0
    exponent: tuple[Expr, ...] = (_0, _0, _0)
    factors: tuple[tuple[Expr, Expr], ...] = ()

    @property
    def is_monomial(self) -> bool:
        return not self.factors and self.exponent[1].integer == self.exponent[2].integer == 0

    @property
    def scale(self) -> Expr:
        """The part that does not depend on y."""
        return self.coefficient if self.exponent[0] is _0 else times(self.coefficient, exp(self.exponent[0]))

    def shape(self, y: Expr) -> Expr:
        """The part that does."""
        parts = [base if power is _1 else base**power for base, power in self.factors]
        if self.degree:
            parts.append(y**self.degree)
        if (growth := total(c * y**n for n, c in enumerate(self.exponent) if n and c is not _0)) is not _0:
            parts.append(exp(growth))
        return reduce(times, parts, _1)


class Expander:
    """Multiplies out in the variable y. A term that may lack a value is never dropped."""

    def __init__(self, scope: Scope, y: Expr) -> None:
        self.scope, self.y = scope, y
        self._terms: dict[Expr, list[Term]] = {}

    def terms(self, root: Expr) -> list[Term]:
        varying = dependents(root, [self.y])

        def is_leaf(node: Expr) -> bool:
            return node in self._terms or node not in varying or node.op not in ("+", "-", "*", "neg")

        for node in walk(root, stop=is_leaf):
            if node not in self._terms:
                self.scope.spend(2)
                self._terms[node] = self._expanded(node) if node in varying else [Term(node)]
        return self._terms[root]

    def polynomial(self, node: Expr, degree: int) -> list[Expr] | None:
        """The coefficients from that of y⁰ up, if it is a polynomial of at most this degree."""
        terms = self.terms(node)
        if not all(term.is_monomial and term.degree <= degree for term in terms):
            return None
        return [self.scope.tidy(total(t.scale for t in terms if t.degree == n)) for n in range(degree + 1)]

    def _expanded(self, node: Expr) -> list[Term]:
        whole = [Term(factors=((node, _1),))]
        match node.op, node.args:
            case "variable", _:
                return [Term(degree=1)]
            case "+", (a, b):
                return self._collected([*self.terms(a), *self.terms(b)])
            case "-" | "neg", (*first, b):
                negated = (term._replace(coefficient=-term.coefficient) for term in self.terms(b))
                return self._collected([*(term for a in first for term in self.terms(a)), *negated])
            case "*", (a, b):
                return self._product(node, self.terms(a), self.terms(b))
            case "/", (a, b) if self.scope.is_never_infinite(b):
                return self._product(node, self.terms(a), self.terms(b**-1))
            case "**", (a, b) if not depends(b, self.y):
                return self._power(node, a, self.scope.folded(b))
            case "**", (a, b) if self.scope.sign(a) == 1:
                return self.terms(exp(b * logarithm(self.scope, a)))
            case "exp", (a,):
                return [self._exponential(a)]
            case "log", (a,) if self.scope.sign(a) == 1 and (apart := logarithm(self.scope, a)) is not node:
                return self.terms(apart)
            case "sin" | "cos", (a,) if len(free_variables(a)) > 1:
                parts = [(t.degree or not t.is_monomial, t.scale * t.shape(self.y)) for t in self.terms(a)]
                u, v = (
                    total(part for varies, part in parts if bool(varies) is side) for side in (False, True)
                )
                if not u.is_constant and len(free_variables(v)) == 1:
                    is_sine = node.op == "sin"
                    return self.terms(
                        sin(u) * cos(v) + cos(u) * sin(v) if is_sine else cos(u) * cos(v) - sin(u) * sin(v)
                    )
        return whole

    def _power(self, node: Expr, base: Expr, power: Expr) -> list[Term]:
        n = power.integer
        if n == 0 and self.scope.is_defined(base):
            return [Term()]
        if n is not None and 0 < n <= _LARGEST_POWER:
            return reduce(lambda a, b: self._product(node, a, b), [self.terms(base)] * n)
        if base.op == "exp":
            return [self._exponential(base.args[0] * power)]
        if base.op in ("*", "/", "**"):
            a, b = base.args
            if self.scope.sign(a) == 1 and (base.op == "**" or self.scope.sign(b) == 1):
                is_split = self.scope.is_defined(b)
            else:
                # A product is 0 just where a factor is.
                is_split = bool(n) and (base.op == "*" or (base.op == "**" and (b.integer or 0) > 0))
            if is_split and base.op == "**":
                return self.terms(a ** (b * power))
            if is_split:
                return self.terms(a**power * b ** (power if base.op == "*" else -power))
        return [Term(factors=((base, power),))]

    def _exponential(self, argument: Expr) -> Term:
        terms, factors, others = self.terms(argument), [], []
        exponent = (total(t.scale for t in terms if t.is_monomial and t.degree == n) for n in range(3))
        for term in terms:
            if term.is_monomial and term.degree <= 2:
                continue
            shape = term.shape(self.y)
            if shape.op in ("log", "loggamma") and self.scope.sign(base := shape.args[0]) == 1:
                factors.append((base if shape.op == "log" else gamma(base), self.scope.tidy(term.scale)))
            else:
                others.append(term.scale * shape)
        factors += [(exp(total(others)), _1)] if others else []
        return Term(_1, 0, tuple(map(self.scope.tidy, exponent)), tuple(factors))

    def _product(self, node: Expr, left: list[Term], right: list[Term]) -> list[Term]:
        if len(left) * len(right) > _MOST_PRODUCTS:
            return [Term(factors=((node, _1),))]
        return self._collected(
            Term(
                times(a.coefficient, b.coefficient),
                a.degree + b.degree,
                tuple(map(self._added, a.exponent, b.exponent)),
                a.factors + b.factors,
            )
            for a in left
            for b in right
        )

    def _added(self, a: Expr, b: Expr) -> Expr:
        return b if a is _0 else a if b is _0 else self.scope.tidy(a + b)

    def _collected(self, terms: Iterable[Term]) -> list[Term]:
        alike: dict[tuple[int, ...], list[Term]] = {}
        for term in terms:
            # Expressions compare to a condition, so their identities make the key.
            parts = *term.exponent, *(part for factor in term.factors for part in factor)
            alike.setdefault((term.degree, *map(id, parts)), []).append(term)
        collected = []
        for group in alike.values():
            term = group[0]._replace(coefficient=self.scope.tidy(total(t.coefficient for t in group)))
            if not (term.coefficient is _0 and self.scope.is_defined(term.scale * term.shape(self.y))):
                collected.append(term)
        return collected


def logarithm(scope: Scope, node: Expr) -> Expr:
    """The logarithm of what is positive all over the scope, with products and exponentials taken apart."""
    if node.op == "exp":
        return node.args[0]
    if node.op == "**" and scope.sign(node.args[0]) == 1:
        return node.args[1] * logarithm(scope, node.args[0])
    if node.op in ("*", "/") and all(scope.sign(argument) == 1 for argument in node.args):
        return apply("+" if node.op == "*" else "-", *(logarithm(scope, argument) for argument in node.args))
    return log(node)


def has_exponential_factor(node: Expr) -> bool:
    return any(factor.op in ("exp", "**") for factor in operands(node, "*", "/"))
