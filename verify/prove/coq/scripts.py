"""Writes certificates as a Coq file: a line for each step, and the statement of translation.py."""

from __future__ import annotations

import re
import textwrap
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from flint import fmpq

from verify.kernel.general.sorts import NotGeneral
from verify.kernel.general.tracing import as_general
from verify.kernel.graph import Expr, free_variables, fresh_variable, substitute
from verify.kernel.numbers.reals import Infinity, less
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import Formula
from verify.prove.checker import steps
from verify.prove.checker.derivatives import derivative_of
from verify.prove.checker.enclosures import bounds, ranges_of
from verify.prove.checker.goals import Goal, goal_of, normal
from verify.prove.checker.lemmas import INTEGERS
from verify.prove.checker.replay import Subgoal, instance, statement_of, subgoals
from verify.prove.checker.signs import EvidentSigns, divisors, is_atom
from verify.prove.checker.steps import Certificate, Lemma, Step
from verify.prove.coq.terms import ATOM, LONGEST, OR, Printer
from verify.prove.coq.translation import translated

FIRST_LINE = "(* A proof that mdl-verify found."
THEOREM = "claim"
# Those that a file may import. The later ones hide names of the first.
_LIBRARIES = ("Definitions", "CertificateLemmas", "CertificateEnclosures")
_HEADER = f"""{FIRST_LINE} To check it, run in this folder:
     for file in $(coqdep -sort -Q Verify Verify {{file}}); do coqc -Q Verify Verify $file; done *)
From Coq Require Import Reals.
From Verify Require Import {{libraries}}.
Open Scope R_scope.
"""
# The most of `Fractions.work`, and of enclosures, that Coq is given for one claim.
MOST_WORK, MOST_ENCLOSURES = 600_000, 400
# The functions that Coq encloses, and how large their arguments may be for it to be precise enough.
_ENCLOSED: dict[str, int] = {"exp": 128, "sin": 128, "cos": 128} | dict.fromkeys(
    ("log", "sqrt", "abs", "pi"), 2**56
)
_WIDTH, _DEEPEST_INDENT = 110, 40


@dataclass(frozen=True)
class _Scope:
    goal: Goal
    text: Printer
    hypotheses: dict[Expr, str]

    def hypothesis(self, fact: Expr) -> str:
        # Coq rejects I for anything but True.
        return self.hypotheses.get(normal(fact), "I")

    def listed(self, facts: Sequence[Expr]) -> str:
        return f"<<{', '.join(map(self.hypothesis, facts))}>>" if facts else "I"


class _Script:
    """It checks nothing that Coq will, so that Coq is a second opinion on any certificate."""

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self.enclosures = 0
        self._lemmas: dict[Lemma, str] = {}
        self._hypotheses, self._variables, self._length = count(1), count(1), 0

    def lemma(self, name: str, stated: Subgoal, names: dict[Expr, str]) -> None:
        """Write a lemma after those that it uses."""
        outer = _Scope(Goal((), stated.target), Printer({}), {})
        scope, intros = self._enter(stated, outer, names)
        binder = " ".join(scope.text.names[variable] for variable in stated.variables)
        parts = " ->\n  ".join(scope.text(normal(part), OR) for part in (*stated.assumed, stated.target))
        lines = [*intros, *self._proof(stated.proof, scope)]
        proof = "\n".join(_wrapped(f"  {line}") for line in lines)
        head = f"Lemma {name} :{f' forall {binder} : R,' * bool(binder)}"
        self.paragraphs.append(f"{head}\n  {parts}.\nProof.\n{proof}\nQed.\n")

    def _enter(
        self, left: Subgoal, scope: _Scope, names: dict[Expr, str] | None = None
    ) -> tuple[_Scope, list[str]]:
        text, hypotheses = scope.text, dict(scope.hypotheses)
        if left.variables:
            new = names or {variable: f"t{next(self._variables)}" for variable in left.variables}
            text = Printer({**text.names, **new})

        def pattern(condition: Expr) -> str:
            if condition.op == "and":
                return f"[{' '.join(map(pattern, condition.args))}]"
            hypotheses[condition] = f"H{next(self._hypotheses)}"
            return hypotheses[condition]

        words = [*(text.names[v] for v in left.variables), *(pattern(normal(c)) for c in left.assumed)]
        return _Scope(left.within(scope.goal), text, hypotheses), [f"intros {' '.join(words)}."] * bool(words)

    def _proof(self, step: Step, scope: _Scope) -> list[str]:
        """The last goal of a step goes on at the same depth, and any other stands in braces."""
        lines: list[str] = []
        while True:
            lefts = subgoals(step, scope.goal.target)
            lines.append(self._tactic(step, scope))
            if (length := self._length + len(lines[-1])) > LONGEST:
                raise NotGeneral("it is too long")
            self._length = length
            if not lefts:
                return lines
            for left in lefts[:-1]:
                inner, intros = self._enter(left, scope)
                is_raw = isinstance(step, steps.Use) and step.lemma.name in ("if_true", "if_false")
                block = [*["normalize."] * is_raw, *intros, *self._proof(left.proof, inner)]
                if len(block) == 1 and len(lines[-1]) + len(block[0]) < _WIDTH - 10:
                    lines[-1] += f" {{ {block[0]} }}"
                else:
                    lines += [f"{{ {block[0]}", *(f"  {line}" for line in block[1:])]
                    lines[-1] += " }"
            step, (scope, intros) = lefts[-1].proof, self._enter(lefts[-1], scope)
            lines[-1] += "".join(f" {words}" for words in intros)

    def _tactic(self, step: Step, scope: _Scope) -> str:
        goal, text = scope.goal, scope.text

        def function(variable: Expr, body: Expr) -> str:
            return f"(fun z : R => {Printer({**text.names, variable: 'z'})(body)})"

        match step:
            case steps.Known():
                return f"exact {scope.hypothesis(goal.target)}."
            case steps.Evident(form):
                signs = EvidentSigns(goal.facts)
                for term in (form, *divisors(goal.gap)):
                    signs(term)
                return f"evident ({text(form)}) {scope.listed(list(signs.used))}."
            case steps.Enclosure():
                self.enclosures += 1
                return f"enclosure {scope.listed(_box(goal))}."
            case steps.Have(condition):
                return f"refine (have ({text(normal(condition))}) _ _)."
            case steps.Both():
                return "refine (both _ _)."
            case steps.Either(side):
                return "right." if side else "left."
            case steps.Cases(condition):
                return f"cases ({text(normal(condition))})."
            case steps.Split(fact):
                return f"case {scope.hypothesis(fact)}."
            case steps.Absurd():
                return "refine (absurd_order _)."
            case steps.Name(_, term):
                return f"refine (naming {text(term, ATOM)} _)."
            case steps.Rewrite(old, new):
                context = function(hole := fresh_variable(), substitute(goal.target, {old: hole}))
                return f"replace_by {context} ({text(old)}) ({text(new)})."
            case steps.Use(lemma, arguments):
                words = [self._name(lemma)]
                for parameter, argument in zip(lemma.parameters, arguments, strict=True):
                    is_integer = lemma.proof is None and parameter in INTEGERS
                    if is_integer and argument.integer is None:
                        raise NotGeneral(f"{lemma.name} needs an integer in Coq")
                    words.append(f"({argument.integer})%Z" if is_integer else text(argument, ATOM))
                premises, conclusion = instance(lemma, arguments)
                # Coq states these with powerRZ, and a step reads its goal as it is written.
                is_restated = lemma.proof is None and not INTEGERS.isdisjoint(lemma.parameters)
                words += [f"(_ : {text(normal(premise))})" if is_restated else "_" for premise in premises]
                return f"refine (have ({text(normal(conclusion))}) ({' '.join(words)}) _)."
            case steps.MeanValue(f, point, _, start, end, slope):
                derivative, conditions = derivative_of(f, point)
                parts = " ".join(function(point, part) for part in (f, derivative, slope, conditions))
                return f"mean_value {parts} ({text(start)}) ({text(end)})."
        raise NotGeneral(f"only the exact checker has the step {type(step).__name__}")

    def _name(self, lemma: Lemma) -> str:
        if lemma.proof is None:
            if not lemma.is_in_coq:
                raise NotGeneral(f"only the exact checker has the lemma {lemma.name}")
            return lemma.name
        if lemma not in self._lemmas:
            self._lemmas[lemma] = f"lemma{len(self._lemmas) + 1}"
            self.lemma(self._lemmas[lemma], statement_of(lemma), {})
        return self._lemmas[lemma]


def has_enclosure(node: Expr) -> bool:
    """Whether Coq's interval arithmetic has this operation."""
    return not is_atom(node) or node.op == "variable" or node.op in _ENCLOSED


def _box(goal: Goal) -> list[Expr]:
    """The bounds of each variable. Raises `NotGeneral` if Coq's enclosures might be wider than ours."""
    ranges = ranges_of(goal.gap, goal.facts)
    for node in ranges:
        if not has_enclosure(node):
            raise NotGeneral(f"Coq has no enclosure of {node.name}")
        if any(type(end) is Infinity for end in ranges[node]):
            raise NotGeneral("Coq encloses only on bounded boxes")
        limit = _ENCLOSED.get(node.op, 2**56)
        if not all(
            less(fmpq(-limit), low) and less(high, fmpq(limit))
            for low, high in map(ranges.__getitem__, node.args)
        ):
            raise NotGeneral(f"an argument of {node.name} is too large for Coq's enclosures")
    return [fact for v in free_variables(goal.gap) for fact in bounds(goal.facts, v) if fact is not None]


def _wrapped(line: str) -> str:
    indent = " " * min(len(line) - len(line.lstrip()), _DEEPEST_INDENT)
    return textwrap.fill(
        line.lstrip(),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=f"{indent}    ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def file_name(id: str) -> str:
    """That of a claim's Coq file. Coq needs an identifier, and some systems ignore case."""
    if re.fullmatch("[a-z][a-z0-9-]*", id):
        return f"{id.replace('-', '_')}.v"
    return f"Claim_{re.sub('[^A-Za-z0-9]', '_', id)}_{zlib.crc32(id.encode()):08x}_.v"


def coq_file(proofs: Sequence[tuple[Formula, Certificate]], file: str) -> tuple[str, str]:
    """The statement of all the formulas, and a file whose `THEOREM` proves it. Raises `NotGeneral`."""
    script, statements, finishes = _Script(), [], []
    for index, (formula, certificate) in enumerate(proofs, 1):
        translation, name = translated(as_general(formula)), f"normal_form{index if proofs[1:] else ''}"
        if not certificate.positive_bases:
            raise NotGeneral("Coq's real powers need a positive base")
        goal = goal_of(formula)
        stated = Subgoal(certificate.proof, goal.target, variables=tuple(translation.names))
        stated = stated._replace(assumed=(all_of(goal.facts),))
        try:
            script.lemma(name, stated, translation.names)
        except RecursionError:
            raise NotGeneral("it is nested too deeply") from None
        names = "".join(f" {name}" for name in translation.names.values())
        statements.append(translation.text)
        finishes.append(
            f"intros{names}. " * bool(names) + f"restate {translation.premises}%nat ({name}{names})."
        )
    if script.enclosures > MOST_ENCLOSURES:
        raise NotGeneral("it has too many cells")
    statement = " /\\ ".join(f"({part})" for part in statements) if proofs[1:] else statements[0]
    proof = "".join(f"  split. {{ {finish} }}\n" for finish in finishes[:-1]) + f"  {finishes[-1]}"
    theorem = f"Theorem {THEOREM} :\n{_wrapped(f'  {statement}.')}\nProof.\n{proof}\nQed.\n"
    body = "\n".join([*script.paragraphs, theorem])
    needed = "when " in body, True, script.enclosures
    libraries = " ".join(name for name, is_needed in zip(_LIBRARIES, needed, strict=True) if is_needed)
    return statement, f"{_HEADER.format(libraries=libraries, file=file)}\n{body}"
