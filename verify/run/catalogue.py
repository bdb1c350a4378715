"""The built-in claims, applied to a family of the user's own."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from verify.errors import InputError
from verify.kernel.evaluate import decide
from verify.kernel.statement import Kinds
from verify.probability.families import Family, Poisson
from verify.run.claims import Claim, register
from verify.run.loading import catalogue_path, load
from verify.search.structures import is_strategy
from verify.strategies import families, families_with_boundary


def claims_over(family: Family, *, name: str | None = None) -> list[Claim]:
    """Every built-in theorem about all families, as a claim "<id>-for-<name>" about `family` alone.

    If its core has a boundary, so is every theorem about all families with a boundary.
    `name` tells apart several shapes of one family.
    """
    if not isinstance(family, Family):
        raise InputError(f"claims_over needs a family, as in claims_over(MyFamily()); got {family!r}")
    if not family.is_steep:
        raise InputError(f"the built-in theorems assume a steep family, and {family.name} is not steep")
    has_boundary = any(decide(family.core.contains(point)) for point in family.extreme_points)
    built_in = (families_with_boundary() if has_boundary else families()).options.keys()
    name = name or family.name
    claims = []
    for entry in load([catalogue_path()]):
        for parameter, value in entry.claim.parameters.items():
            if (
                entry.claim.expected == "holds"
                and isinstance(value, Kinds)
                and built_in <= value.options.keys()
            ):
                # One family without a shape is drawn only as the field of a model, such as its priors.
                model = value.options[Poisson.name]
                own = model.map(partial(replace, family=family)) if is_strategy(model) else family
                parameters = {**entry.claim.parameters, parameter: Kinds({name: own})}
                id = f"{entry.claim.id}-for-{'-'.join(name.split())}"
                # Nothing shows that this family meets the hypotheses of a Coq theorem.
                copy = replace(
                    entry.claim, id=id, parameters=parameters, proofs=(), main=False, copied_for=family
                )
                claims.append(register(copy))
    return claims
