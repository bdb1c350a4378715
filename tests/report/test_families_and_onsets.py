"""What the matrix and the plots of an audit are made from."""

import math

import pytest
from hypothesis import strategies as st

from verify import Gaussian, Kinds, Poisson, Verdict, audit_function, check, claim, examine, reals, trivial_if
from verify.report.html.audit_charts import error_charts
from verify.report.html.matrix import by_family
from verify.report.html.witness_words import readable
from verify.report.onset import views, worth_keeping
from verify.run.audit_findings import Sample
from verify.run.loading import catalogue_path, load
from verify.search.families_tried import families_in
from verify.search.structures import explore

BOTH = st.sampled_from([Gaussian(), Poisson()])


def verdicts(made):
    return {name: cell.verdict for name, cell in by_family(examine(made)).items()}


def test_a_family_is_false_only_where_a_case_of_its_own_breaks_the_claim():
    found = verdicts(
        claim("c", family=BOTH)(lambda let, family: let("x", reals(above=0)) > int(family == Poisson()))
    )
    assert found == {"gaussian": Verdict.UNDECIDED, "poisson": Verdict.REFUTED}


def test_a_false_claim_passes_in_no_family():
    kinds = Kinds({"a": Gaussian(), "b": Poisson()})
    made = claim("c", family=kinds)(lambda let, family: let("x", reals(above=0)) > int(family == Poisson()))
    assert verdicts(made) == {"gaussian": Verdict.UNDECIDED, "poisson": Verdict.REFUTED}


def test_a_family_without_a_decided_case_gets_no_pass():
    made = check("c", family=BOTH, n=st.integers(0, 300))(
        lambda family, n: trivial_if(family == Poisson(), True)
    )
    assert verdicts(made) == {"gaussian": Verdict.TESTED, "poisson": Verdict.UNDECIDED}


def test_the_convexity_of_fm_is_seen_to_run_on_poisson():
    [convex] = [entry.claim for entry in load([catalogue_path()]) if entry.claim.id == "fm-convex"]
    seen = set()
    for parameters in convex.kinds.values():
        explore(parameters, lambda structure: seen.update(families_in(structure)), seed="", most=2)
    assert {"poisson", "exponential", "gaussian"} <= seen


@pytest.mark.parametrize(
    ("python", "words"),
    [
        ("Edge(family=Poisson(), is_damped=False)", "Edge (family = Poisson, is damped = no)"),
        ("[Fraction(1, 2), inf, 'Say(a=1)']", "[1/2, ∞, “Say(a=1)”]"),
        ("<function f.<locals>.<lambda> at 0x7f3a>", "a function"),
        ("<function square at 0x7f3a>", "the function square"),
        ("<mine.HeavyTail object at 0x7f3a>", "Heavy Tail"),
    ],
)
def test_a_value_is_put_into_words(python, words):
    assert readable(python) == words


def test_the_plot_of_an_overflow_shows_where_it_begins():
    audit = audit_function(lambda x: math.log(math.exp(x)), "x", args="x", where="x > 1").audit
    [view], [chart] = views(audit.samples), error_charts(audit)
    places = [sample.inputs["x"] for sample in view.samples]
    assert 700 < view.last_sound.inputs["x"] < 709.79 < view.onset.inputs["x"] + 0.01 < 720
    assert len(places) > 100
    assert max(places) / min(places) <= 1e8
    assert "it begins" in chart.plot.caption


def samples(places, is_faulty):
    return [Sample({"x": x}, 1e9 if is_faulty(x) else 0, "wrong-value" * is_faulty(x)) for x in places]


def test_a_narrow_fault_gets_a_linear_axis_that_survives_the_thinning():
    every = samples([n / 1000 for n in range(-9000, 9000)], lambda x: 0.3 < x < 0.32)
    kept = worth_keeping(every, 400)
    [view] = views(kept)
    assert (len(kept) <= 450, view.is_logarithmic, view.onset.inputs) == (True, False, {"x": 0.319})
    assert 0.2 < view.samples[0].inputs["x"] < 0.3 < 0.32 < view.samples[-1].inputs["x"] < 0.4


@pytest.mark.parametrize("places", [[], [0.0], [5e-324], [-1.7e308, 0.0, 1.7e308], [1.0, 1.0]])
@pytest.mark.parametrize("is_faulty", [lambda x: True, lambda x: False, lambda x: x == 0])
def test_any_samples_can_be_drawn(places, is_faulty, run):
    audit = run.results[-1].audit
    audit.samples = worth_keeping(samples(places, is_faulty), 400)
    assert bool(error_charts(audit)) == bool(places)
