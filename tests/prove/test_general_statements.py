"""A general statement says all that the claim says, or there is none."""

import pytest
from hypothesis import strategies as st
from marks import needs_coq

import verify as v
from verify import all_of, exp, families, log, mean, reals, sizes, total
from verify.kernel.general.sorts import NotGeneral
from verify.run.coq_checks import coq_statement
from verify.strategies import finite_priors, shapes
from verify.theory.prior_spaces import FinitePriors

FEW = v.Kinds({name: families().options[name] for name in ("poisson", "binomial", "categorical")})


def stated(body, **parameters):
    return coq_statement(v.claim("scratch", **parameters)(body))


def over_numbers(conclusion):
    return stated(lambda let, n: conclusion(let("x", reals(), size=n), n), n=sizes(1, 6))


@pytest.mark.parametrize(
    ("conclusion", "expected"),
    [
        (lambda x, n: total(x) <= n, "((total x_) <= (INR n_))"),
        (lambda x, n: mean(x) < 1, "((total x_ / INR (length x_)) < 1)"),
        (
            lambda x, n: total(log(x)) < 1,
            r"each x_ (fun t1 => (0 < t1)) /\ ((total (over x_ (fun t1 => (ln t1)))) < 1)",
        ),
        (lambda x, n: v.product([2, *x]) < 2**n, "((product ([2] ++ x_)) < (2 ^ n_))"),
        (lambda x, n: all_of(a < 1 for a in x), "(all_of (over x_ (fun t1 => (t1 < 1))))"),
        (
            lambda x, n: total(a - b for a in x for b in x) < 1,
            "((total (concat (over x_ (fun t2 => (over x_ (fun t1 => (t2 - t1))))))) < 1)",
        ),
        (
            lambda x, n: total(a * total(a + b for b in x) for a in x) < 1,
            "((total (over x_ (fun t2 => (t2 * (total (over x_ (fun t1 => (t2 + t1)))))))) < 1)",
        ),
    ],
)
def test_loops_become_binders(conclusion, expected):
    assert over_numbers(conclusion).endswith(" -> " + expected)


def test_an_entry_that_is_never_used_is_not_bound():
    assert stated(lambda let: let("x", reals(), size=2)[0] < 1).startswith("forall v0 : R, ")


def test_a_size_that_may_be_0_leaves_the_mean_to_be_shown():
    statement = stated(lambda let, n: mean([1, *let("x", reals(), size=n)]) < 1, n=sizes(0, 3))
    assert r"-> ([1] ++ x_) <> [] /\ " in statement


@pytest.mark.parametrize(
    "conclusion",
    [
        lambda x, n: total(1 for _ in x) <= 1,
        lambda x, n: total(i * a for i, a in enumerate(x)) == 0,
        lambda x, n: total(a * b for a, b in zip(x, x, strict=True)) >= 0,
        lambda x, n: sum(x) <= 1,
        lambda x, n: all_of([v.any_of(a > 0 for a in x)]),
        lambda x, n: total(x) <= (1 if len(list(x)) == 5 else 2),
        lambda x, n: total(x) <= (1 if isinstance(n, int) else 2),
        lambda x, n: total(x) <= (1 if n == 5 else 2),
        lambda x, n: total(exp(k) for k in range(n)) >= 0,
        lambda x, n: total(x) <= len(x),
        lambda x, n: total(x[:2]) <= 1,
        lambda x, n: total(x) <= (1 if n + 1 in {54321} else 2),
        lambda x, n: total(x) <= {54321: 1}.get(n, 2),
        lambda x, n: total(x) <= (1 if f"{n}".endswith("21") else 2),
    ],
)
def test_a_body_that_python_would_read_otherwise_has_no_general_statement(conclusion):
    with pytest.raises(NotGeneral):
        over_numbers(conclusion)


def _factor_by_trying(family):
    try:
        return -1 if family.trials == 19 else 1
    except Exception:
        return 1


@pytest.mark.parametrize(
    "factor",
    [
        lambda family: -1 if isinstance(family, v.Geometric) else 1,
        lambda family: -1 if type(family) is v.Poisson else 1,
        lambda family: -1 if family.name == "geometric" else 1,
        lambda family: -1 if getattr(family, "trials", 0) == 19 else 1,
        lambda family: family.dimension,
        _factor_by_trying,
    ],
)
def test_a_body_may_not_tell_families_apart(factor):
    def body(let, family):
        return factor(family) * family.divergence(let("x", family.core), let("y", family.means)) >= 0

    with pytest.raises(NotGeneral):
        stated(body, family=FEW)


def test_a_hypothesis_that_only_the_general_statement_has_is_noticed():
    def body(let, family):
        x = let("x", family.means)
        let.assume(family.divergence(x, x) > 1 if type(family).__name__ == "Term" else True)
        return family.divergence(x, x) < 0

    with pytest.raises(NotGeneral, match="something else"):
        stated(body, family=FEW)


class _Careless(FinitePriors):
    fault: str

    def prior(self, let, name):
        atom = v.Prior(self.family, v.Atoms([0], [1]))
        return atom if self.fault == "prior" else super().prior(let, name)

    def point(self, let, name):
        return let(name, reals(above=-1 if self.fault == "point" else 1))


@pytest.mark.parametrize(("fault", "size"), [("prior", 1), ("point", 1), ("sample_size", 0)])
def test_a_space_that_breaks_a_promise_gives_no_general_statement(fault, size):
    def body(let, space):
        return space.prior(let, "nu").integral(space.point(let, "x"), space.sample_size(let, "m")) > 0

    assert stated(body, space=st.just(_Careless(v.Poisson(), 2, 1, "")))
    with pytest.raises(NotGeneral, match=f"`{fault}` promises"):
        stated(body, space=st.just(_Careless(v.Poisson(), 2, size, fault)))


def test_a_member_on_the_boundary_is_never_assumed_away():
    def body(let, family):
        x, y = let("x", family.core), let("y", family.core)
        let.assume(family.divergence(x, y) > 1)
        return family.divergence(y, x) >= 0

    assert stated(body, family=FEW).endswith(
        "-> (mean_range family_ y_ -> ((D family_ x_ y_) > 1)) "
        r"-> mean_range family_ x_ /\ ((D family_ y_ x_) >= 0)"
    )


def test_an_integral_in_the_conclusion_must_be_shown_to_be_finite():
    def body(let, space):
        return space.prior(let, "nu").integral(space.point(let, "x"), 2) > 0

    assert stated(body, space=finite_priors()).endswith(r"-> F nu_ 2 x_ /\ ((prior_integral nu_ x_ 2) > 0)")


@pytest.mark.parametrize(
    ("strategy", "start"),
    [
        (sizes(2, 5), "forall n_ : nat, ((2%nat <= n_)%nat) -> "),
        (st.sampled_from([7, 3]), "forall n_ : nat, ((3%nat <= n_)%nat) -> "),
        (sizes(-2, 5), "forall n_ : R, (("),
        (st.integers(min_value=1), "forall n_ : R, (("),
        (shapes(), "forall n_ : R, (("),
    ],
)
def test_a_number_is_bounded_only_by_what_its_strategy_lists(strategy, start):
    assert stated(lambda let, n: exp(n) > 0, n=strategy).startswith(start)


@needs_coq
@pytest.mark.slow
def test_only_the_general_statement_proves_a_claim_with_parameters(project):
    project.write(
        "Mine.v",
        """
        From Verify Require Import Definitions Families.
        Theorem nothing : True. Proof. exact I. Qed.
        Theorem nonnegative f x y : core f x -> mean_range f y -> D f x y >= 0.
        Proof. intros. now apply Rle_ge, D_nonneg. Qed.
        Module Own. Definition D (f : family) (x y : point f) := 1.
          Theorem positive f x y : core f x -> mean_range f y -> D f x y > 0.
          Proof. intros. exact Rlt_0_1. Qed.
        End Own.
        """,
    )
    project.write(
        "claims.py",
        """
        from verify import CoqProof, Kinds, Poisson, claim, sizes

        # With so many values of n, no automatic proof is of the whole claim.
        def state(id, theorem, holds):
            proof = CoqProof("Mine.v", theorem, "all", whole=True)

            @claim(id, family=Kinds({"poisson": Poisson()}), n=sizes(1, 10**6), proofs=[proof])
            def body(let, family, n):
                return holds(family.divergence(let("x", family.core), let("y", family.means)))

        state("matched", "nonnegative", lambda d: d >= 0)
        state("weaker", "nonnegative", lambda d: d >= -1)
        state("empty", "nothing", lambda d: d >= 0)
        state("redefined", "Own.positive", lambda d: d > 0)
        """,
    )
    project.verify("claims.py", "--cases", 40)
    results = project.results()
    verdicts = {
        id: (r["verdict"], r["proofs"][-1]["status"], r["proofs"][-1]["generated"])
        for id, r in results.items()
    }
    assert verdicts == {
        "matched": ("proved", "checked", True),
        "weaker": ("tested", "checked", False),
        "empty": ("tested", "checked", False),
        "redefined": ("refuted", "checked", False),
    }
    assert "is not a proof of the claim, which is forall" in results["weaker"]["proofs"][-1]["reason"]
