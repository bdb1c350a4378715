"""Doubts can weaken a verdict, and never strengthen one."""

from dataclasses import replace
from itertools import product

from papers import judged, lemma, read

from verify.kernel.verdict import Verdict
from verify.run.paper.ruling import Findings, result_of
from verify.syntax.paper.meaning.records import Doubt


def test_a_doubt_takes_away_just_the_verdict_that_it_bears_on(tmp_path):
    paper = read(tmp_path, lemma("For $x > 0$, $x < 1$."))
    [passage], [refuted] = paper.passages, judged(paper)
    for verdict, excludes, changes in product(list(Verdict)[:-2], (False, True), (False, True)):
        part = replace(passage.parts[0], doubts=[Doubt("words", passage.place, "", excludes, changes)])
        found = result_of(passage, [Findings(part, replace(refuted, verdict=verdict))]).verdict
        if verdict is Verdict.REFUTED:
            assert found is (Verdict.SUSPECT if excludes else verdict)
        elif verdict in (Verdict.TESTED, Verdict.PROVED):
            assert found is (Verdict.UNREAD if changes else verdict)
        else:
            assert found is (Verdict.UNREAD if excludes or changes else verdict)
