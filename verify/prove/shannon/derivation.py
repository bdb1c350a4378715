"""A certificate in words, which a reader can check by hand."""

from __future__ import annotations

from fractions import Fraction
from itertools import accumulate, product

from verify.analysis.function_classes import ARGUMENT
from verify.kernel.graph import substitute, variable, walk
from verify.probability.random.unknown_law import written
from verify.prove.shannon.general import General, quantities
from verify.prove.shannon.problem import Certificate, Information, Problem
from verify.prove.shannon.reading import Goal


def _information(information: Information, problem: Problem) -> str:
    first, second, given = ([own for own in problem.variables if own in group] for group in information)
    if information.first == information.second:
        return written("H", [first], given)
    return written("I", [first, second], given)


def _sum(terms: list[tuple[Fraction, str]]) -> str:
    text = ""
    for multiple, words in terms:
        factor = "" if abs(multiple) == 1 and words else f"{abs(multiple)}{'*' * bool(words)}"
        text += f" {'-' if multiple < 0 else '+'} {factor}{words}"
    return text.removeprefix(" + ").replace(" - ", "-", text.startswith(" - ")) or "0"


def _is_one_term(text: str) -> bool:
    depths = accumulate((sign == "(") - (sign == ")") for sign in text)
    return not any(sign in "+-" for sign, depth in zip(text, depths, strict=True) if depth == 0)


def _with_names_of_functions(line: str, general: General) -> str:
    """With f(X) in place of the hinges and powers that are tried for it."""
    found = quantities(general.conclusion, *general.hypotheses).values()
    nodes = walk(*(member for quantity in found for member in quantity.members))
    known = set(nodes)
    for argument, function in product(reversed(nodes), general.functions):
        (head, *_), (formula, *_) = function.heads, function.rows[0]
        if ARGUMENT in head and (value := substitute(formula, {variable(ARGUMENT): argument})) in known:
            line = line.replace(repr(value), head.replace(ARGUMENT, repr(argument)))
    return line


def derivation(general: General, goal: Goal, certificate: Certificate) -> list[str]:
    """The gap as a sum, and then why each term from a condition is 0 or has its sign."""
    used = [(multiple, goal.problem.facts[index]) for multiple, index in certificate.facts]
    terms = [(multiple, _information(own, goal.problem)) for multiple, own in certificate.informations]
    terms += [(multiple, f.text if _is_one_term(f.text) else f"({f.text})") for multiple, f in used]
    terms += [(certificate.constant, "")] * bool(certificate.constant)
    case = f"{', '.join(goal.case)}: " * bool(goal.case)
    reasons = [f"{fact.text} {'=' if fact.is_equation else '>='} 0, {fact.why}" for _, fact in used]
    lines = [f"{case}{goal.gap} = {_sum(terms)}", *reasons]
    return [_with_names_of_functions(line, general) for line in lines]
