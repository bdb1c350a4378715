"""The exact checker: it adds up a certificate in rational arithmetic, and compares the sum with the gap."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from verify.prove.shannon.problem import ONE, Certificate, Problem, Term


def fault_of(problem: Problem, certificate: Certificate) -> str:
    """Why `certificate` does not solve `problem`. Nothing, if it does."""
    informations, facts, constant = certificate
    if any(type(multiple) is not Fraction for multiple, _ in (*informations, *facts, (constant, None))):
        return "a multiplier is not an exact rational"
    if any(index not in range(len(problem.facts)) for _, index in facts):
        return "it uses a condition that the claim does not have"
    if any(not group <= {*problem.variables} for _, groups in informations for group in groups):
        return "it uses a random variable that the claim does not have"
    of_inequalities = [constant, *(multiple for multiple, _ in informations)]
    of_inequalities += [multiple for multiple, index in facts if not problem.facts[index].is_equation]
    if min(of_inequalities) < 0:
        return "an inequality has a negative multiplier"

    rest: defaultdict[Term, Fraction] = defaultdict(Fraction, problem.gap)
    rest[ONE] -= constant
    for multiple, (first, second, given) in informations:
        # I(A; B | C) = H(A, C) + H(B, C) - H(A, B, C) - H(C)
        rest[first | given] -= multiple
        rest[second | given] -= multiple
        rest[first | second | given] += multiple
        rest[given] += multiple
    for multiple, index in facts:
        for term, coefficient in problem.facts[index].form.items():
            rest[term] -= multiple * coefficient
    # The entropy of no variables is 0.
    rest.pop(frozenset(), None)
    return "its terms do not add up to the gap" if any(rest.values()) else ""
