"""Statements of the text that no claim checks."""

from verify import leave_open

from ..sources import mdl

leave_open(
    "maximal-family-simplex",
    statement="The laws that share a system's conditionals given the sum form a Choquet simplex.",
    source=mdl("proof that a prediction system has a prior", "S. Lauritzen called the set"),
    reason="the text cites it from Lauritzen, and it is about infinite sequences, which no case can test.",
)
