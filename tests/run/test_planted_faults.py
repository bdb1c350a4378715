"""Faults planted in the models must be refuted by the built-in claims."""

from dataclasses import fields, replace
from fractions import Fraction

import pytest

import verify
from properties.mdl.aimed_cases import Aimed
from properties.mdl.divergence import bregman_identity
from properties.mdl.improper_priors import ExponentialPole
from properties.mdl.proper_posteriors import fm_membership
from verify import Kinds, Settings, examine, sin

SMALL = Settings(cases=20)


def with_fault(family, **methods):
    """`family` with some of its methods replaced."""
    faulty = type(type(family))("Faulty", (type(family),), methods)
    return faulty(**{field.name: getattr(family, field.name) for field in fields(family) if field.init})


def with_wrong_sign(family):
    return with_fault(family, log_partition=lambda self, b: -type(family).log_partition(self, b))


def with_wrong_mean(family):
    return with_fault(family, mean=lambda self, b: sin(type(family).mean(self, b)) + 7)


def with_negated_divergence(family):
    return with_fault(family, _divergence=lambda self, x, y: -type(family)._divergence(self, x, y))


def bregman_over(kind, plant):
    option = verify.families().options[kind]
    planted = plant(option) if isinstance(option, verify.Family) else option.map(plant)
    parameters = {"family": Kinds({kind: planted}), "m": 2}
    return examine(replace(bregman_identity, parameters=parameters, proofs=()), SMALL)


@pytest.mark.parametrize("kind", verify.families().options)
def test_a_wrong_sign_in_a_divergence_is_refuted(kind):
    result = bregman_over(kind, with_negated_divergence)
    assert (result.verdict, result.status) == ("refuted", 1), result.reason
    assert {"x", "y"} <= result.witness.keys()


@pytest.mark.parametrize(
    ("plant", "verdict"),
    [(with_fault, "proved"), (with_wrong_sign, "refuted"), (with_wrong_mean, "refuted")],
)
def test_the_partition_function_and_the_mean_map_are_checked(plant, verdict):
    assert bregman_over("poisson", plant).verdict == verdict


class MovedEdge(ExponentialPole):
    def closed_form(self, x, m):
        return x > self.c / m + Fraction(1, 10**9)


class ClosedEdge(ExponentialPole):
    def closed_form(self, x, m):
        return x >= self.c / m


@pytest.mark.parametrize(
    ("prior", "verdict"), [(ExponentialPole, "tested"), (MovedEdge, "refuted"), (ClosedEdge, "refuted")]
)
def test_a_misplaced_edge_of_fm_is_refuted(prior, verdict):
    cases = fm_membership.kinds["exponential-open-edge"]["case"].map(
        lambda case: Aimed(prior(case.improper.c, False), case.m, case.points)
    )
    assert examine(replace(fm_membership, parameters={"case": cases}), Settings(cases=60)).verdict == verdict


def test_a_faulty_family_fails_the_run_and_the_example_family_passes(project, pytestconfig):
    project.write(
        "faulty.py",
        """
        from verify import Poisson, claims_over, xlogy

        class Faulty(Poisson):
            name = "faulty"

            def _divergence(self, x, y):
                return xlogy(x, x / y) + x - y

        claims_over(Faulty())
        """,
    )
    example = pytestconfig.rootpath / "examples" / "own_family.py"
    run = project.verify("faulty.py", example, "-k", "divergence-is-kl", "--cases", 20)
    assert {id: claim["verdict"] for id, claim in project.results().items()} == {
        "divergence-is-kl-for-faulty": "refuted",
        "divergence-is-kl-for-logarithmic": "tested",
        "divergence-is-kl-on-the-boundary-for-faulty": "refuted",
        "divergence-is-kl-on-the-boundary-for-logarithmic": "tested",
    }
    assert run.returncode == 1
