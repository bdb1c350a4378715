"""Both checkers accept sound certificates, and neither accepts a damaged one or a false statement."""

import random
import re
import subprocess
from contextlib import suppress
from dataclasses import fields, replace
from fractions import Fraction
from itertools import product

import pytest
from certificate_cases import CASES, a, b, building, certified, coq_problems, using, x, y
from flint import fmpq
from marks import needs_coq
from proof_cases import last_goal, typed

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.evaluate import decide
from verify.kernel.general.sorts import NotGeneral
from verify.kernel.graph import as_expr, variable, walk
from verify.kernel.numbers.truth import FALSE, TRUE, Undefined
from verify.kernel.operators.elementary import atan, cos, cosh, exp, log, sin, sinh, sqrt
from verify.kernel.operators.logic import all_of, where
from verify.kernel.statement import Hypothesis
from verify.prove.checker import steps
from verify.prove.checker.goals import ONE, REAL, ZERO, Goal, Invalid, goal_of, normal, real_power
from verify.prove.checker.lemmas import CONDITION, LEMMAS, k, m, u, v
from verify.prove.checker.replay import check, instance, replay
from verify.prove.coq.building import BUILT_IN, Rejected, proofs_path
from verify.prove.coq.checker import Coq, Theorem
from verify.prove.coq.scripts import coq_file, file_name
from verify.prove.searches.builder import Builder, by_parts, evident

KNOWN = steps.Known()
# Each spoils a step wherever it stands.
DAMAGE = {
    steps.Known: lambda step: steps.Evident(as_expr(-7)),
    steps.Evident: lambda step: replace(step, form=step.form + fmpq(1, 10**30)),
    steps.Enclosure: lambda step: steps.Absurd(step),
    steps.Have: lambda step: replace(step, condition=~step.condition),
    steps.Both: lambda step: replace(step, second=KNOWN) if step.second is not KNOWN else steps.Absurd(KNOWN),
    steps.Either: lambda step: replace(step, side=1 - step.side),
    steps.Cases: lambda step: replace(step, fails=KNOWN),
    steps.Split: lambda step: replace(step, fact=step.fact.args[1] | step.fact.args[1], first=step.second),
    steps.Absurd: lambda step: step.proof,
    steps.Name: lambda step: replace(step, term=step.term + 1),
    steps.Rewrite: lambda step: replace(step, new=step.new + 1),
    steps.Use: lambda step: replace(step, arguments=(-ONE,) * len(step.arguments), lemma=_other(step.lemma)),
    steps.MeanValue: lambda step: replace(step, slope=2 * step.slope),
}


def _other(lemma):
    return replace(lemma, conclusion=~lemma.conclusion)


@pytest.fixture(scope="module")
def proofs():
    return {name: certified(text, search) for name, (text, search, _) in CASES.items()}


def damaged(step):
    """Each way to spoil one step of a proof, with the class of that step."""
    if not (isinstance(step, steps.Use) and any(argument is CONDITION for argument in step.lemma.parameters)):
        yield type(step), DAMAGE[type(step)](step)
    for field in fields(step):
        if isinstance(part := getattr(step, field.name), steps.Step):
            yield from ((kind, replace(step, **{field.name: spoiled})) for kind, spoiled in damaged(part))


@pytest.fixture(scope="module")
def wrong(proofs):
    """Damaged certificates of every kind of step, sound ones of false claims, and some made to cheat."""
    by_kind = {kind: [] for kind in DAMAGE}
    for formula, certificate in (
        pair for name, pair in proofs.items() if name not in ("pinsker", "bernstein")
    ):
        for kind, proof in damaged(certificate.proof):
            if kind is not steps.Both or not isinstance(proof.second, steps.Known):
                by_kind[kind].append((formula, steps.Certificate(proof)))
    assert all(by_kind.values())
    draw = random.Random(0)
    pairs = [pair for found in by_kind.values() for pair in draw.sample(found, 1)]
    pairs += [(last_goal(typed(CASES[name][2])), certificate) for name, (_, certificate) in proofs.items()]
    cheats = {
        "x == 1": steps.Name(x, ONE, KNOWN),
        "x/x == 1": steps.Evident(ZERO),
        "x > 0": steps.Evident(x * x / x),
        "x^2 > 0": steps.Evident(x**2),
        "x < 0; x > 1": steps.Use(steps.Lemma((a,), (), a < 0, KNOWN), (x,), (), KNOWN),
        "x > 1": steps.Use(steps.Lemma((), (), x > 1, name="exp_zero"), (), (), KNOWN),
        # Both read the sum of a positive term and one without a possible sign as positive.
        "0 == 1 + x*y; x*y < 0; x < 0; y < 0": steps.Evident(1 + x * y),
        "x <= 0; 0 <= x <= 1/10^9": steps.Enclosure(),
    }
    return pairs + [
        (last_goal(typed(text)), steps.Certificate(steps.Both(KNOWN, proof)))
        for text, proof in cheats.items()
    ]


def test_the_exact_checker_accepts_sound_certificates(proofs):
    assert all(replay(*proof) >= 0 for proof in proofs.values())


def test_the_exact_checker_rejects_every_wrong_certificate(wrong):
    for formula, certificate in wrong:
        with pytest.raises(Invalid):
            replay(formula, certificate)


@pytest.mark.parametrize("new", [(x, a), (a, x), (a, a), (ONE, a)])
def test_the_point_of_a_mean_value_step_must_be_new(new):
    step = steps.MeanValue(new[0], *new, ZERO, ONE, ONE, steps.Both(KNOWN, steps.Evident(ZERO)), KNOWN)
    with pytest.raises(Invalid, match="not new"):
        check(Goal((), normal(x < 1)), step)


def library_in_use():
    """From a false hypothesis, every lemma and every rule of differentiation is used once."""
    absurd = steps.Absurd(steps.Evident((-ONE - x**2) + x**2 + 1))

    def search(goal, budget):
        proof = Builder(goal, budget)
        for lemma, power in product(LEMMAS.values(), (3, -2)):
            values = {CONDITION: ~(x > 0) | (x >= y), u: x, v: y, k: as_expr(power), m: as_expr(-1)}
            if lemma.is_in_coq:
                proof.use(lemma, *map(values.get, lemma.parameters), proofs=[absurd] * len(lemma.premises))
        function = sum(f(2 * a) for f in (exp, log, sqrt, sin, cos, atan, sinh, cosh)) - abs(y) * -a
        function += a * a / (a + y) + a * 2 / y + a**0 + a**1 + a**-3 + real_power(a, a) + real_power(2, a)
        return proof.close(steps.MeanValue(function, a, b, ZERO, y, a, absurd, absurd))

    return certified("y > x; x^2 <= -1", search)


@needs_coq
def test_coq_accepts_sound_certificates_and_states_every_lemma(proofs):
    hostile = replace(
        formula := last_goal(typed("x^2 >= 0")), conclusion=variable("x. Admitted. (*") ** 2 >= 0
    )
    hostile = replace(hostile, variables=(replace(formula.variables[0], value=variable("x. Admitted. (*")),))
    escaped = hostile, steps.Certificate(evident(goal_of(hostile), Budget(10**6)))
    assert "Admitted" not in coq_file([escaped], "proof.v")[1]
    sound = [*proofs.values(), library_in_use(), escaped]
    replay(*sound[-2])
    false = last_goal(typed(CASES["means"][2])), proofs["means"][1]
    rejection, *problems = coq_problems([false, *sound])
    assert problems == [None] * len(sound)
    assert isinstance(rejection, Rejected)


@needs_coq
def test_coq_rejects_every_wrong_certificate(wrong, proofs):
    """coqtop goes on after an error, so one call will do. The first proof is sound."""
    lines, sent = [], 0
    for index, pair in enumerate([proofs["means"], *wrong]):
        with suppress(Invalid, NotGeneral):
            source, sent = coq_file([pair], "proof.v")[1], sent + 1
            source = source.partition("Open Scope R_scope.")[2]
            lines += [f"Module M{index}.", source.replace("Qed.", "Qed. Abort All."), f"End M{index}."]
            lines += [f'Goal True. let _ := constr:(M{index}.claim) in idtac "accepted {index}". Abort.']
    coq = Coq(patience=240)
    try:
        build = coq._build(Theorem(proofs_path() / "Definitions.v", "", is_built_in=True))
        for name in ("Definitions", "CertificateEnclosures"):
            build.compiled(f"{BUILT_IN}/{name}.v")
        command = ["coqtop", "-q", "-quiet", "-w", "-all", "-Q", BUILT_IN, BUILT_IN]
        text = "\n".join(
            ["From Verify Require Import Definitions CertificateEnclosures. Open Scope R_scope.", *lines]
        )
        run = subprocess.run(
            command, input=text, cwd=build.scratch, capture_output=True, text=True, timeout=180
        )
    finally:
        coq.clean_up()
    assert sent > len(wrong) - 5
    assert re.findall(r"accepted (\d+)", run.stdout) == ["0"]


@pytest.mark.parametrize("name", LEMMAS)
def test_a_lemma_holds_where_the_kernel_gives_it_a_value(name):
    lemma, held = LEMMAS[name], 0
    numbers = [as_expr(Fraction(n)) for n in ("-3/2", "0", "1/3", "1", "3")]
    choices = [[ZERO < ONE, ONE < ZERO] if p is CONDITION else numbers for p in lemma.parameters]
    for arguments in product(*choices):
        premises, conclusion = instance(lemma, arguments)
        with suppress(Undefined):
            if decide(all_of(premises)) is TRUE:
                assert decide(conclusion) is not FALSE
                held += 1
    assert held


@pytest.mark.parametrize(
    "text",
    [
        "x/x == 1",
        "0*log(x) == 0",
        "sqrt(x) >= 0",
        "0*x^(1/3) == 0",
        "0*x^y == 0; x >= 0",
        "0*tan(x) == 0",
        "0*gamma(x) == 0",
        "0*xlogy(1, x) == 0; x >= 0",
        "0*binary_kl(p, q) == 0; 0 < p < 1; 0 <= q <= 1",
        "(1/x if x >= 0 else 1)^2 >= 0",
        "1/x > 0 or 1 > 0",
        # The hypothesis holds at x = 0, where its left side is infinite.
        "x > 0; x >= 0; xlogy(1, x) < -1",
    ],
)
def test_a_side_without_a_value_is_not_proved(text):
    for positive_bases in (True, False):
        with pytest.raises(NotProved):
            evident(goal_of(last_goal(typed(text)), positive_bases), Budget(10**7))


def test_a_hypothesis_that_may_be_infinite_is_guarded():
    facts = goal_of(last_goal(typed("x > 0; x >= 0; xlogy(1, x) < -1"))).facts
    assert [fact.op for fact in facts] == ["<=", "or"]


def test_branches_whose_conditions_double_give_no_goal():
    term = log(x)
    for index in range(40):
        term = where(x > index, term + 1, term - 1)
    with pytest.raises(NotProved, match="too many conditions"):
        goal_of(replace(last_goal(typed("x > 0")), conclusion=term > 0))


def test_what_coq_lacks_is_for_the_exact_checker_alone():
    def at_zero(proof):
        [root] = [node for node in walk(proof.goal.target) if node.data is REAL]
        shown = lambda goal: by_parts(goal, lambda goal: using(goal, "power_of_zero", *root.args))  # noqa: E731
        proof.have(root == 0, shown)
        return proof.close()

    for text, search, words in [
        ("x^(1/3) >= 0; x >= 0; x <= 0", building(at_zero), "positive base"),
        ("erf(x) < 0.9; 0 <= x <= 1", lambda goal, budget: steps.Enclosure(), "no translation"),
        ("exp(x) > 0.9; x >= 0", lambda goal, budget: steps.Enclosure(), "bounded"),
    ]:
        proof = certified(text, search)
        replay(*proof)
        with pytest.raises(NotGeneral, match=words):
            coq_file([proof], "proof.v")


def test_each_id_has_its_own_file_name():
    names = [file_name(id) for id in ("a-b", "a_b", "A-b", "a.b", "2a", "é", "Verify")]
    assert len({name.casefold() for name in names}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z]\w*\.v", name, re.ASCII) for name in names)


@needs_coq
def test_the_goal_of_the_exact_checker_gives_the_generated_statement():
    """A false hypothesis proves each goal. Coq cannot use it between the goal and the statement."""
    claims = [
        typed("asin(x) + acosh(y) >= tan(x) + (-0); x^y > log2(y); log1p(x) > 0"),
        typed("not (x >= 1 and y != 2) or (log(x) if x > 1 else 1/y) > 0; not (x^0.5 < 1 or log(y) > 0)"),
        typed("(x > 0) iff (1/x > 0); x < inf"),
        typed("kl(p, q) >= 0", simplex=["p", "q"], dim="2"),
        typed("ceil(n/2) + min(n, k) >= tanh(k) + asinh(n); k > n", int=["n", "k"]),
        typed("binary_entropy(p) <= log(2); 0 <= p <= 1; binary_kl(p, 0.5) < 1"),
    ]
    absurd = steps.Certificate(steps.Absurd(steps.Evident(ZERO - ONE + 1)))
    formulas = [
        replace(f, hypotheses=(*f.hypotheses, Hypothesis("", ONE <= ZERO))) for f in map(last_goal, claims)
    ]
    assert coq_problems([(formula, absurd) for formula in formulas]) == [None] * len(claims)
