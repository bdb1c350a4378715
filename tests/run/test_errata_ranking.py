from dataclasses import replace

import verify as v
from verify.report.dependencies import Steps


def result(id, verdict="tested", **about):
    return replace(v.examine(v.check(id, **about)(lambda: True)), verdict=v.Verdict(verdict))


def paper(theorem):
    return Steps(
        [
            result("typo"),
            result("typo-as-printed", "refuted", erratum=v.Erratum("E1", "misprint", "Write m.")),
            result("step"),
            result("step-as-printed", "refuted", erratum=v.Erratum("E2", "proof gap", "Use G.")),
            result("lemma", uses=["step"]),
            result("theorem", theorem, uses=["lemma"]),
        ]
    )


def test_a_false_step_names_the_theorems_that_its_repair_saves():
    gap, misprint = paper("tested").errata()
    assert (gap.label, gap.corrected, gap.touches, gap.survives) == (
        "E2",
        ["step"],
        ["lemma", "theorem"],
        True,
    )
    assert (misprint.label, misprint.touches) == ("E1", [])


def test_an_undecided_theorem_is_not_said_to_survive():
    gap, _ = paper("undecided").errata()
    assert "not established" in gap.consequence
