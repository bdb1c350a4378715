"""Statements of the text that no claim checks."""

from verify import leave_open

from ..sources import mdl

leave_open(
    "prediction-system-has-a-prior",
    statement="Every exponential prediction system comes from a prior, which may be improper.",
    source=mdl(
        "the theorem that a prediction system has a prior", "The following theorem extends results of"
    ),
    reason="no claim starts from a system that predicts only after initial data, and finds its prior. The "
    "claims on the last steps of the proof, and on its last formula, all assume a prior. For a system that "
    "predicts from the start it is Lauritzen's theorem, which is only tested, with the hypotheses of E3.",
    main=True,
)
leave_open(
    "maximal-family-simplex",
    statement="The laws that share a system's conditionals given the sum form a Choquet simplex.",
    source=mdl("proof that a prediction system has a prior", "S. Lauritzen called the set"),
    reason="the text cites it from Lauritzen, and it is about infinite sequences, which no case can test.",
)
