"""Single statements with known verdicts."""

from pathlib import Path

import pytest
from papers import judged, lemma, read, word

LINES = Path(__file__).with_name("statements.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(maxsplit=1) for line in LINES if not line.startswith("#")]
ACCEPTED = {"doubted": ("suspect", "unread")}


@pytest.mark.parametrize("formula", [r"g(x, y) > 0", r"\gain{x} > 0", r"x \approx 1", r"\|x\| > 0"])
def test_a_reason_names_no_option_of_another_command(formula, tmp_path):
    [passage] = read(tmp_path, lemma(f"We have ${formula}$.")).passages
    assert passage.parts[0].unread
    assert "--" not in passage.parts[0].unread


@pytest.mark.parametrize("expected", dict.fromkeys(expected for expected, _ in CASES))
def test_each_statement_gets_its_verdict(expected, tmp_path):
    texts = [text for own, text in CASES if own == expected]
    # Each is a paper of its own, but one run judges them all.
    papers = [read(tmp_path, lemma(text)) for text in texts]
    papers[0].passages += [passage for paper in papers[1:] for passage in paper.passages]
    found = zip(texts, judged(papers[0]), strict=True)
    accepted = ACCEPTED.get(expected, [expected])
    assert [(text, word(own), own.reason) for text, own in found if word(own) not in accepted] == []
