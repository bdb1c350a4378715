"""Takes logarithms of both sides, or changes a variable so that a mean value step has an end."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.graph import Expr, depends, free_variables, substitute, walk
from verify.kernel.operators.elementary import log
from verify.prove.checker.goals import ZERO, gap_of
from verify.prove.checker.steps import Step
from verify.prove.searches.builder import atoms_of
from verify.prove.searches.calculus.attempt import Attempt, Move
from verify.prove.searches.calculus.lemmas import above_zero, by_logarithms, congruence


def _by_logarithms(greater: Expr, lesser: Expr, is_strict: bool, proof: Attempt) -> Step:
    proof.use(by_logarithms(is_strict), greater, lesser)
    return proof.show(greater - lesser)


def logarithm_moves(proof: Attempt, polynomial: Expr, is_strict: bool) -> Iterator[Move]:
    """For a difference of two products, with a power whose base and exponent both vary."""
    atoms = atoms_of(polynomial)
    powers = [atom for atom in atoms if atom.op == "exp" and not atom.is_constant]
    for atom in powers:
        if any(inner.op == "log" and not inner.is_constant for inner in atoms_of(*atom.args)):
            rest, *between, top = proof.ring.coefficients(polynomial, atom)
            sides = rest, top * atom ** (len(between) + 1)
            greater, other = sides if proof.region.signs(rest) == {1} else sides[::-1]
            factors = [factor for side in sides for factor, _ in proof.ring.factored(side).powers]
            are_products = all(f.op == "exp" or set(atoms_of(f)).isdisjoint(powers) for f in factors)
            if are_products and all(part is ZERO for part in between) and proof.region.signs(other) == {-1}:
                yield partial(_by_logarithms, greater, -other, is_strict)
            return


def _named(proof: Attempt, term: Expr) -> Expr:
    """A new variable for a positive term."""
    new = proof.name(proof.need(term, True))
    proof.shared.named.add(new)
    proof.enter([proof.have_as(above_zero(new, True), term + (new - term))])
    return new


def _by_reciprocal(x: Expr, proof: Attempt) -> Step:
    term = 1 / proof.need(x, True)
    proof.eliminate(_named(proof, term) - term, [x])
    return proof.close()


def _by_root(x: Expr, root: Expr, proof: Attempt) -> Step:
    new = _named(proof, root)
    zero = (new - root) * (new + root) - gap_of(proof.use("sqrt_squared", *root.args))
    proof.eliminate(zero, [x])
    return proof.close()


def _by_exponential(x: Expr, atom: Expr, root: Expr, proof: Attempt) -> Step:
    """`root` is x in terms of log(atom). The bounds of x only tell on which side of 1 `atom` lies."""
    new = _named(proof, atom)
    proof.shared.named.remove(new)
    for side in proof.region.signs(atom - 1) if len(proof.region.signs(atom - 1)) == 1 else ():
        form = proof.need(side * (atom - 1)) + side * (new - atom)
        proof.enter([proof.have_as(above_zero(side * (new - 1), False), form)])
    proof.rewrite(atom, new, proof.fork(proof.goal.towards(atom == new)).show(new - atom))
    if depends(proof.goal.target, x):
        zero = gap_of(proof.use(congruence("log"), new, atom)) + gap_of(proof.use("log_of_exp", *atom.args))
        value, slope = substitute(root, {atom: new}), proof.ring.coefficients(atom.args[0], x)[1]
        proof.rewrite(x, value, proof.fork(proof.goal.towards(x == value)).show(-zero / slope))
    return proof.close()


def substitution_moves(proof: Attempt, polynomial: Expr) -> Iterator[Move]:
    """A root has no derivative at 0, and an equality at infinity is one at 0 for the reciprocal."""
    region, named = proof.region, proof.shared.named
    atoms = [atom for atom in atoms_of(polynomial) if atom.args]
    for atom in walk(polynomial) if any(atom.op == "log" for atom in atoms) else ():
        if atom.op == "exp" and len(variables := free_variables(atom)) == 1:
            linear = (
                proof.ring.linear(atom.args[0], variables[0])
                if proof.ring(atom.args[0]).below.is_one()
                else None
            )
            if linear and linear.slope.number is not None:
                yield partial(_by_exponential, variables[0], atom, (log(atom) - linear.rest) / linear.slope)
    for x in free_variables(*atoms):
        if x not in named:
            for atom in atoms:
                if atom.op == "sqrt" and proof.ring.linear(atom.args[0], x):
                    yield partial(_by_root, x, atom)
            is_unbounded = all(region.signs(bound.linear.slope) == {1} for bound in region.bounds(x))
            if is_unbounded and region.signs(x) == {1} and any(atom.op == "log" for atom in atoms):
                yield partial(_by_reciprocal, x)
