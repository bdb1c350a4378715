"""Proofs from Shannon's inequalities: what is proved, what must not be, and what the checker rejects."""

import runpy
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest
from hypothesis import strategies as st

from verify import Kinds, Settings, claim, examine, log, reals
from verify.analysis.algebra.ratios import NotProved
from verify.kernel import verdict
from verify.kernel.statement import trace
from verify.probability.random import Bernoulli, Experiment, any_law
from verify.prove.shannon import search
from verify.prove.shannon.checker import fault_of
from verify.prove.shannon.general import general_statement
from verify.prove.shannon.problem import Certificate, Information
from verify.prove.shannon.prover import prove
from verify.prove.shannon.reading import goals_of
from verify.report.document import Run
from verify.report.files import write_reports
from verify.report.plain_text import explanation
from verify.report.saved_results import read_run
from verify.run.typed_claims import claim_of
from verify.search.formula_trial import FormulaTrial
from verify.search.mutants.mutation import mutants_of
from verify.search.settings import PROFILES
from verify.syntax.typed.random.declarations import Declarations

WORK = Settings().budget.proof_work
FEW_CASES = Settings(cases=20)
BINARY = Kinds({"2 symbols": "2 symbols"})
CHAIN = "markov(X, Y, Z)"
DATA_PROCESSING = "I(X; Z) <= I(X; Y)"


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """The proof depends neither on the large alphabets nor on the descent, which are what takes time."""
    monkeypatch.setitem(PROFILES, "quick", replace(PROFILES["quick"], search=5000))
    monkeypatch.setattr(Declarations, "kinds", lambda self, *_, **__: BINARY if self.bare else None)


def typed(relation, random, *where, **domain):
    return claim_of({"relation": relation, "random": random.split(";"), "where": list(where), **domain})


def is_proved(statement, work=WORK):
    try:
        proof = prove(statement, work)
    except NotProved:
        return False
    assert proof.status == "checked"
    assert proof.whole
    return True


# Each with a false neighbour: another claim, or the same one under other conditions.
@pytest.mark.parametrize(
    ("random", "true", "false"),
    [
        ("X,Y", ["H(X, Y) == H(Y) + H(X | Y)"], ["H(X, Y) == H(X) + H(Y)"]),
        ("X,Y", ["0 <= I(X; Y) <= H(X) <= H(X, Y)"], ["0 <= H(X) <= I(X; Y) <= H(X, Y)"]),
        ("X,Y", ["H(X)/3 + 2/3*H(Y) <= H(X, Y)"], ["1.000000000000001*H(X) <= H(X, Y)"]),
        ("X,Y", ["H(X) <= 10^400*H(X, Y)"], ["H(Y) <= 10^400*H(X)"]),
        ("X,Y", ["H(X) <= H(X, Y) + 1/2"], ["H(X) <= 5 + I(X; Y)"]),
        ("X,Y", ["H(X) <= H(X, Y)"], ["H(X) < H(X, Y)"]),
        ("X,Y", ["H(Y) <= H(X)", "H(Y | X) == 0"], ["H(Y) <= H(X)", "H(Y | X) != 0"]),
        ("X,Y", ["H(X, Y) <= 2*c", "H(X) <= c", "H(Y) < c"], ["H(X, Y) <= 2*c", "min(H(X), H(Y)) <= c"]),
        ("X,Y", ["H(X | Y) == H(X)", "I(X; Y) == 0"], ["H(X | Y) == H(X)", "I(X; Y)*H(Y | X) == 0"]),
        ("X,Y", ["H(X | Y) <= H(X)", "E[X*Y] == E[X]*E[Y]"], ["H(X | Y) == H(X)", "E[X*Y] == E[X]*E[Y]"]),
        ("X,Y", ["I(X; Y) == 0 iff independent(X, Y)"], ["H(X) == 0 iff independent(X, Y)"]),
        ("X,Y", ["H(X) <= 0 implies I(X; Y) == 0"], ["not 1/H(X) > 0 or I(X; Y) >= 0"]),
        ("X,Y", ["I(X; Y) <= min(H(X), H(Y))"], ["max(H(X), H(Y)) <= H(X)"]),
        ("X,Y", ["2*min(H(X), H(Y)) <= H(X) + H(Y)"], ["H(X, Y) <= max(H(X), H(Y))"]),
        ("X,Y", ["abs(H(X) - H(Y)) <= H(X | Y) + H(Y | X)"], ["abs(H(X) - H(Y)) <= H(X | Y)"]),
        ("X,Y", ["H(X)/log(2) <= H(X, Y)/log(2)"], ["H(X)/log(1/2) <= H(X, Y)/log(1/2)"]),
        ("X,Y", ["H(X)/t <= H(X, Y)/t", "t > 0"], ["H(X)/t <= H(X, Y)/t", "t >= 0"]),
        ("X,Y", ["t*H(X, Y) <= t*H(X)", "t <= 0"], ["t*H(X, Y) <= t*H(X)"]),
        ("X,Y", ["t*H(X) + (1 - t)*H(Y) <= H(X, Y)", "0 < t < 1"], ["t*H(X) <= H(X, Y)", "0 < t < 2"]),
        ("X,Y", ["H(X) + c <= H(X, Y) + c"], ["H(X) + 1/c <= H(X, Y) + 1/c"]),
        ("X,Y", ["H(X + Y) <= H(X) + H(Y)"], ["H(X + Y) >= H(X)"]),
        ("X,Y", ["H(X - 2*Y) >= H(Y)", "independent(X, Y)"], ["H(X*Y) >= H(Y)", "independent(X, Y)"]),
        # On the symbols 0 and 1, the false ones hold.
        ("X", ["H(X^2) <= H(X)"], ["H(X^2) == H(X)"]),
        ("X", ["H(X % 2) <= H(X)"], ["H(1/(X - 7)) <= H(X)"]),
        ("X", ["H(log(1 + X^2)) <= H(X)"], ["H(log(X + 1)) <= H(X)"]),
        ("X", ["H(3*X + t) == H(X)"], ["H(t*X) == H(X)"]),
        ("X", ["H(X) >= 0"], ["H(X) <= log(2)"]),
        ("X,Y", ["H(X | Y) <= H(X)"], ["H(X | Y == 0) <= H(X)"]),
        ("X,Y,Z", [DATA_PROCESSING, CHAIN], [DATA_PROCESSING, "markov(Y, X, Z)"]),
        ("X,Y,Z", [f"{CHAIN} implies {DATA_PROCESSING}"], [DATA_PROCESSING, f"not {CHAIN}"]),
        (
            "X,Y,Z",
            ["H(X, Y, Z) == H(X) + H(Y) + H(Z)", "independent(X, Y, Z)"],
            ["I(X, Y; Z) == 0", "independent(X, Y)", "independent(Y, Z)", "independent(X, Z)"],
        ),
        ("X,Y,Z", ["I(X; Z | Y) == 0", "independent([X, Y], Z)"], ["I(X; Y) == 0", "independent([X, Y], Z)"]),
        ("X,Y,Z", ["I(X; Z) == 0", CHAIN, "independent(X, Y)"], ["I(X; Z) == 0", CHAIN]),
        (
            "A,B,C,D,F",
            ["I(A; F) <= I(A; B)", "markov(A, B, C, D, F)"],
            ["I(A; B) <= I(A; F)", "markov(A, B, C, D, F)"],
        ),
        ("X;N ~ Bernoulli(p)", ["H(X + N) >= H(X)"], ["H(X + N) >= H(X) + H(N)"]),
        ("X ~ Bernoulli(p);Y ~ Binomial(3, q)", ["I(X; Y) == 0"], ["I(X; X + Y) == 0"]),
        ("X ~ Bernoulli(p)", ["H(X) >= 0"], ["diff(H(X), p) + H(X) >= 0", "0 < p < 1"]),
    ],
)
def test_a_true_claim_is_proved_and_its_false_neighbour_is_not(random, true, false):
    assert is_proved(typed(true[0], random, *true[1:]))
    assert not is_proved(typed(false[0], random, *false[1:]))


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        # Zhang and Yeung's inequality is true, and Ingleton's is false.
        (["2*I(C; D) <= I(A; B) + I(A; C, D) + 3*I(C; D | A) + I(C; D | B)", "A,B,C,D"], "does not follow"),
        (["I(A; B) <= I(A; B | C) + I(A; B | D) + I(C; D)", "A,B,C,D"], "does not follow"),
        (["H(X) - H(X) == 0", "X ~ Poisson(m)"], "may be infinite"),
        (["H(X)^2 >= 0", "X"], "not linear"),
        (["H(X + Y, Y + Z, X + Z, X*Y, Y*Z) >= 0", "X,Y,Z"], "ran out of work"),
    ],
)
def test_it_says_why_it_gives_up(statement, reason):
    with pytest.raises(NotProved, match=reason):
        prove(typed(*statement), WORK)


def test_a_definition_of_the_user_is_no_entropy():
    assert not is_proved(typed("I(X; Y) <= H(X)", "X,Y", let=["H(x) = E[x]"]))


def test_of_any_function_it_knows_only_that_it_is_one():
    proof = prove(typed("H(f(X)) <= H(X)", "X", function=["f: any"]), WORK)
    assert proof.steps[0] == "H(X) - H(f(X)) = H(X | f(X)) - H(f(X) | X)"
    assert not is_proved(typed("H(f(X)) >= H(X)", "X", function=["f: increasing"]))
    assert not is_proved(typed("H(X) + f(0) >= f(0)", "X", function=["f: any"]))


def test_the_false_variants_among_the_examples_are_not_proved(pytestconfig):
    found = runpy.run_path(str(pytestconfig.rootpath / "examples" / "information_theory.py"))
    claims = next(own for own in found.values() if isinstance(own, list) and hasattr(own[0], "expected"))
    claims = [own for own in claims if "random" in own.statement]
    assert len(claims) >= 10
    assert [is_proved(own) for own in claims] == [own.expected == "holds" for own in claims]


def test_on_three_variables_it_proves_exactly_the_true_inequalities():
    """There the entropies span a cone with eight rays: a bit that some variables share, and a parity."""
    groups = [group for size in (1, 2, 3) for group in combinations("XYZ", size)]
    rays = [[int(bool({*group} & {*sharing})) for group in groups] for sharing in groups]
    rays.append([min(len(group), 2) for group in groups])
    random, outcomes = Random(0), []
    while outcomes.count(True) < 12 or outcomes.count(False) < 12:
        weights = [random.randint(-3, 3) for _ in groups]
        least = min(sum(map(int.__mul__, weights, ray)) for ray in rays)
        if least in (0, -1) and outcomes.count(least == 0) < 12:
            gap = " + ".join(f"({w})*H({', '.join(group)})" for w, group in zip(weights, groups, strict=True))
            outcomes.append(is_proved(typed(f"{gap} >= 0", "X,Y,Z")))
            assert outcomes[-1] == (least == 0), gap


def test_a_mutant_is_judged_by_its_own_statement():
    mutants = mutants_of(typed(DATA_PROCESSING, "X,Y,Z", CHAIN))
    assert not is_proved(mutants[f"without {CHAIN}"])
    # The laws that are tried for a mutant are still built to meet the premise of the original.
    implication = typed(f"{CHAIN} implies {DATA_PROCESSING}", "X,Y,Z")
    conclusion = implication.syntax.tree.args[1]
    assert not is_proved(replace(implication, body=implication.syntax.rewritten(conclusion)))
    assert not is_proved(replace(implication, dropped="the premise"))
    assert not is_proved(replace(typed("H(X) >= 0", "X ~ Bernoulli(p)"), dropped="the upper bound of p"))


def python_claim(conclude, law=BINARY, **parameters):
    def body(let, law, n=None):
        chance = Experiment(let, law)
        return conclude(chance, *chance.any("X", "Y"), let=let, law=law, n=n)

    return claim("lemma", law=law, **parameters)(body)


@pytest.mark.parametrize(
    "conclude",
    [
        lambda c, X, Y, law, **_: c.H(X) * (1 if law == "2 symbols" else -1) >= 0,
        lambda c, X, Y, law, **_: c.H(X) * (1 if law.startswith("2") else -1) >= 0,
        lambda c, X, Y, law, **_: c.H(X) * (-1 if "9" in f"{law}" else 1) >= 0,
        lambda c, X, Y, law, **_: c.H(X) * (-1 if isinstance(law, str) else 1) >= 0,
        lambda c, X, Y, let, **_: c.H(X) <= c.H(X, Y) - log(len(let.variables[0].domain.coordinates)),
        lambda c, X, Y, let, **_: c.H(X) <= c.H(X, Y) if not let.exhibits else c.H(X) <= c.H(Y),
        # A hypothesis that only the unknown law gets.
        lambda c, X, Y, let, **_: let.assume(c.H(X) == 0 if not let.exhibits else True) or c.H(X) <= c.H(Y),
    ],
)
def test_a_body_that_looks_at_the_law_is_not_proved(conclude):
    assert not is_proved(python_claim(conclude))


def test_variables_of_one_name_in_two_experiments_are_not_confused():
    @claim("two-coins")
    def two_coins(let):
        coins = [(Experiment(type(let)()), Bernoulli(Fraction(1, n))) for n in (2, 3)]
        Experiment(let)
        fair, biased = (chance.H(chance.named("X", law)) for chance, law in coins)
        return fair <= biased

    with pytest.raises(NotProved, match="another law"):
        prove(two_coins, WORK)


def test_each_value_of_another_parameter_is_proved():
    def conclude(c, X, Y, n, **_):
        return n * c.H(X) <= 2 * c.H(X, Y)

    assert is_proved(python_claim(conclude, n=st.integers(0, 2)))
    assert not is_proved(python_claim(conclude, n=st.integers(0, 3)))
    assert not is_proved(python_claim(conclude, n=st.integers(max_value=2)))


def damaged(certificate):
    ((multiple, (first, second, given)), *informations), facts, _ = certificate
    whole = certificate.informations[0][1]
    yield Certificate()
    yield certificate._replace(informations=informations)
    yield certificate._replace(facts=[])
    yield certificate._replace(constant=Fraction(1))
    for wrong in (multiple + Fraction(1, 10**30), -multiple, float(multiple)):
        yield certificate._replace(informations=[(wrong, whole), *informations])
    yield certificate._replace(informations=[(multiple, Information(first, given, second)), *informations])
    for index in (-1, 99):
        yield certificate._replace(facts=[(own, index) for own, _ in facts])
    # These two add up to the gap.
    yield certificate._replace(informations=[(2 * multiple, whole), (-multiple, whole), *informations])
    stranger = Information(frozenset("W"), frozenset(), frozenset())
    yield certificate._replace(informations=[(multiple, stranger), *certificate.informations])


def problem_of(*statement):
    own, structure = typed(*statement), {"law": "2 symbols"}
    [goal] = goals_of(general_statement(own, structure, trace(own, structure)))
    return goal.problem


def test_the_checker_rejects_damaged_certificates():
    problem = problem_of(DATA_PROCESSING, "X,Y,Z", CHAIN)
    certificate = search.certificate_for(problem)
    assert fault_of(problem, certificate) == ""
    assert all(fault_of(problem, own) for own in damaged(certificate))
    reversed_condition = problem_of("H(Y) <= H(X)", "X,Y", "H(X) <= H(Y)")
    assert "negative" in fault_of(reversed_condition, Certificate(facts=[(Fraction(-1), 0)]))
    assert "negative" in fault_of(problem_of("H(X) >= H(X) + 1", "X"), Certificate(constant=Fraction(-1)))


def test_a_rejected_certificate_is_an_error(monkeypatch):
    monkeypatch.setattr(search, "certificate_for", lambda problem: Certificate())
    result = examine(typed("H(X) >= 0", "X"), FEW_CASES)
    assert result.verdict == "error"
    assert "the exact checker rejects" in result.reason


def test_a_python_claim_is_proved_and_shows_its_proof(tmp_path):
    @claim("data-processing", law=BINARY)
    def data_processing(let, law):
        chance, t = Experiment(let, law), let("t", reals(above=0))
        X, Y, Z = chance.any("X", "Y", "Z", markov=["X", "Y", "Z"])
        return t * chance.I(X, Z) <= t * chance.I(X, Y)

    result = examine(data_processing, FEW_CASES)
    steps = ["per unit of t: t*I(X; Y) - t*I(X; Z) = I(X; Y | Z) - I(X; Z | Y)"]
    steps.append("I(X; Z | Y) = 0, by the conditions")
    assert "proved, checked by the exact checker" in explanation(result)
    assert all(step in explanation(result) for step in steps)
    write_reports(Run(FEW_CASES, [result]), tmp_path)
    assert read_run(tmp_path / "results.json").results[0].proofs[0].steps == steps
    assert "\n".join(steps) in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_condition_that_few_laws_meet_does_not_keep_it_from_being_proved(monkeypatch):
    @claim("rare", law=Kinds({name: name for name in ("2 symbols", "3 symbols")}, may_be_empty=True))
    def rare(let, law):
        chance = Experiment(let, law)
        [X] = chance.any("X")
        let.assume(len(let.variables[0].domain.coordinates) < 3)
        return chance.H(X) >= 0

    # As if the search on two symbols had met far fewer cases than it wanted.
    evidence = FormulaTrial.evidence
    monkeypatch.setattr(FormulaTrial, "evidence", lambda trial: replace(evidence(trial), wanted=10**6))
    monkeypatch.setattr(verdict, "ENOUGH", 10**6)
    assert examine(rare, replace(FEW_CASES, proofs=False)).verdict == "undecided"
    assert examine(rare, FEW_CASES).verdict == "proved"


def test_a_continuous_kind_has_no_entropy_and_is_left_out():
    @claim("square", law=any_law())
    def square(let, law):
        chance = Experiment(let, law)
        [X] = chance.any("X")
        return chance.H(X**2) <= chance.H(X)

    assert is_proved(square)


@pytest.mark.parametrize(
    ("statement", "verdicts"),
    [
        (["H(X) <= 5", "X"], {"tested"}),
        (["H(X) <= -1", "X", "H(X) <= -1"], {"vacuous", "undecided"}),
        (["t*H(X) >= 0", "X", "1 < t < 0"], {"vacuous"}),
    ],
)
def test_one_alphabet_or_no_case_at_all_proves_nothing(statement, verdicts):
    result = examine(typed(*statement), FEW_CASES)
    assert result.verdict in verdicts
    assert not any(proof.whole for proof in result.proofs)
