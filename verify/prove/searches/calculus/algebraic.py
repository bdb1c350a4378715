"""The steps that treat atoms as unknown numbers: signs of coefficients, squares, and roots."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq, fmpq_mpoly

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr, as_expr
from verify.kernel.operators.elementary import cos, pi, sin
from verify.kernel.vectors import total
from verify.prove.checker.goals import ONE, ZERO, Goal, gap_of
from verify.prove.checker.signs import OF_GAP
from verify.prove.checker.steps import Step
from verify.prove.searches.builder import atoms_of
from verify.prove.searches.calculus import lemmas
from verify.prove.searches.calculus.attempt import Attempt, Move, cut
from verify.prove.searches.calculus.lemmas import above_zero
from verify.prove.searches.calculus.polynomials import is_transcendental

_MOST_TERMS = 150


def sign_atoms(proof: Attempt, polynomial: Expr) -> None:
    """Make the signs of its exponentials, roots, sines and cosines facts."""
    for atom in atoms_of(polynomial):
        if atom.op == "exp":
            proof.use("exp_positive", *atom.args)
        elif atom.op in ("sin", "cos") and not atom.is_constant and len(proof.region.signs(atom)) == 1:
            _sign_wave(proof, atom)
        elif atom.op == "sqrt" and not proof.is_positive(atom):
            proof.use("sqrt_not_negative", *atom.args)
            if proof.goal.target.op == "<" or not any(map(is_transcendental, atoms_of(*atom.args))):
                with suppress(NotProved):
                    proof.use("sqrt_positive", *atom.args)


def _sign_wave(proof: Attempt, atom: Expr) -> None:
    """On one arch, it is the sine of a shifted angle, up to its sign."""
    angle, lead = atom.args[0], int(atom.op == "cos")
    arch = math.floor(float(proof.region.values(angle)[0]) / math.pi + lead / 2)
    positive = proof.ring.opposite(atom) if arch % 2 else atom
    shifted = angle - as_expr(fmpq(2 * arch - lead, 2)) * pi if arch or lead else angle
    for is_strict in (True, False) if abs(arch) <= 2 else ():
        with suppress(NotProved):
            if (fact := above_zero(positive, is_strict)) in proof.goal.known:
                return
            if is_strict and lead and not arch:
                proof.use("cos_positive", angle)
                return
            proof.use("sin_positive" if is_strict else "sin_not_negative", shifted)
            if shifted is not angle:
                proof.have_as(fact, sin(shifted) + gap_of(proof.have(sin(shifted) == positive)))
            return


def rational_ends(proof: Attempt, atom: Expr) -> dict[int, tuple[fmpq, Expr]]:
    """For its rational bound from below (1) and from above (−1), the number and the distance from it."""
    ends: dict[int, tuple[fmpq, Expr]] = {}
    for side in (1, -1):
        if proof.signs(distance := atom if side > 0 else proof.ring.opposite(atom)) <= OF_GAP["<="]:
            ends[side] = fmpq(0), distance
    for bound in proof.region.bounds(atom):
        slope, rest = (part.number for part in bound.linear)
        if slope is not None and rest is not None:
            distance = bound.gap if abs(slope) == 1 else bound.gap / abs(slope)
            ends[1 if slope > 0 else -1] = -rest / slope, distance
    return ends


def _in_distances(proof: Attempt, polynomial: fmpq_mpoly, atoms: list[Expr]) -> Expr | None:
    """It in Bernstein's basis, or in powers of the distance from one end. None if a term may be negative."""
    ring = proof.ring
    if polynomial.is_constant():
        number = polynomial.leading_coefficient() if polynomial else fmpq(0)
        return as_expr(number) if number >= 0 else None
    (atom, *others), rows = atoms, []
    generator, ends = ring(atom).above, rational_ends(proof, atom)
    (side, (start, near)), *far = ends.items() or [(1, (fmpq(0), atom))]
    while polynomial:
        polynomial, row = divmod(polynomial, (generator - start) * side)
        rows.append(row)
    proof.budget.spend(60 + 10 * len(rows) ** 2)
    degree, length = len(rows) - 1, side * (far[0][1][0] - start) if far else 0
    if length:
        # Each power of the near distance is filled up with powers of (near + far)/length, which is 1.
        filled = [row * length**power / length**degree for power, row in enumerate(rows)]
        rows = [
            sum((filled[j] * math.comb(degree - j, power - j) for j in range(power)), filled[power])
            for power in range(degree + 1)
        ]
    terms = []
    for power, row in enumerate(rows):
        if row:
            if (power % 2 and not ends) or (form := _in_distances(proof, row, others)) is None:
                return None
            form = form * near**power if power else form
            terms.append(form * far[0][1][1] ** (degree - power) if length and power < degree else form)
    return total(terms)


def by_coefficients(proof: Attempt, polynomial: Expr) -> Step | None:
    """The whole proof, if no coefficient is negative when it is written in the distances from its bounds."""
    if proof.signs(polynomial) <= OF_GAP[proof.goal.target.op]:
        return proof.show(polynomial)
    if proof.ring.size(polynomial) > _MOST_TERMS:
        return None
    form = _in_distances(proof, proof.ring(polynomial).above, atoms_of(polynomial))
    return (
        proof.show(form) if form is not None and proof.signs(form) <= OF_GAP[proof.goal.target.op] else None
    )


def by_relation(proof: Attempt) -> Step | None:
    """The whole proof, if the square of a root, a sine or a cosine can be taken out of the gap."""
    ring = proof.ring
    above, below = map(ring.term, ring.lowest_terms(proof.goal.gap))
    atoms = atoms_of(above)

    def is_even(atom: Expr) -> bool:
        return all(coefficient is ZERO for coefficient in ring.coefficients(above, atom)[1::2])

    for atom in atoms:
        if atom.op not in ("sqrt", "sin", "cos") or len(coefficients := ring.coefficients(above, atom)) < 3:
            continue
        if atom.op == "sqrt":
            square, zero = atom.args[0], -gap_of(proof.use("sqrt_squared", *atom.args))
        else:
            other = (cos if atom.op == "sin" else sin)(atom.args[0])
            if other not in set(atoms) or not (is_even(atom) or (atom.op == "sin" and not is_even(other))):
                continue
            square, zero = ONE - other**2, -gap_of(proof.use("sin_cos_squares", *atom.args))
        rows, quotient = list(coefficients), []
        for power in reversed(range(2, len(rows))):
            quotient.append(rows[power] * atom ** (power - 2))
            rows[power - 2] += rows[power] * square
        rest = ring.factored((rows[0] + rows[1] * atom) / below).term
        proof.have(Expr(proof.goal.target.op, (ZERO, rest)))
        return proof.show(rest + total(quotient) * zero / below)
    return None


def _by_squaring(greater: Expr, lesser: Expr, is_strict: bool, proof: Attempt) -> Step:
    def squared(goal: Goal) -> Step:
        # To factor it first would undo the squaring.
        if (step := by_relation(proof.fork(goal))) is None:
            raise NotProved("it has no square of a root")
        return step

    proof.use(lemmas.by_squares(is_strict), greater, lesser, proofs=[None, squared])
    return proof.show(greater - lesser)


def _by_parts(first: Expr, second: Expr, is_strict: bool, proof: Attempt) -> Step:
    if is_strict:
        with suppress(NotProved):
            proof.need(first, True)
    return proof.show(proof.need(first) + proof.need(second, is_strict and not proof.is_positive(first)))


def algebraic_moves(proof: Attempt, polynomial: Expr, is_strict: bool) -> Iterator[Move]:
    """To square away a root, and to complete a square."""
    region, atoms = proof.region, atoms_of(polynomial)
    for atom in atoms:
        coefficients = proof.ring.coefficients(polynomial, atom)
        if atom.op == "sqrt" and len(coefficients) == 2:
            plain, rooted = coefficients[0], coefficients[1] * atom
            if region.may_hold(plain) and region.may_hold(rooted):
                yield partial(_by_parts, plain, rooted, is_strict)
            elif region.may_hold(plain) or region.may_hold(rooted):
                greater, other = (plain, rooted) if region.may_hold(plain) else (rooted, plain)
                if region.may_hold(greater**2 - other**2):
                    yield partial(_by_squaring, greater, -other, is_strict)
                else:
                    yield cut(above_zero(other, False))
            else:
                yield cut(above_zero(coefficients[1], False))
        elif len(coefficients) == 3 and not any(map(is_transcendental, atoms_of(*coefficients))):
            c, b, a = coefficients
            if region.signs(a) == {1} and region.may_hold(least := c - b**2 / (4 * a)):
                yield partial(_by_parts, least, (2 * a * atom + b) ** 2 / (4 * a), is_strict)
