"""The command line, pytest and the API take the same options."""

from dataclasses import replace

import pytest

from verify import InputError, Settings, check_integral
from verify.cli import verify as command_line
from verify.search.settings import OPTIONS

CHOSEN = Settings(seed=-3, profile="deep", cases=7, timeout=1234.5678)


@pytest.mark.parametrize(
    "settings", [Settings(), replace(CHOSEN, proofs=False), replace(CHOSEN, require_proofs=True)]
)
def test_printed_options_read_back(settings, monkeypatch):
    monkeypatch.setenv("VERIFY_REQUIRE_PROOFS", "false")
    given = command_line.commands["run"].make_context("run", settings.arguments()).params
    assert Settings(**{name: given[name] for name in OPTIONS}) == settings


def test_pytest_passes_each_option_on(project):
    project.write("a.py", "from verify import check\ncheck('false')(lambda: False)")
    words = replace(CHOSEN, proofs=False).arguments()
    run = project.python("-m", "pytest", *(word.replace("--", "--verify-") for word in words))
    assert f"verify run a.py -k false {' '.join(words)}" in run.stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seed", 0.5),
        ("profile", "fast"),
        ("cases", 0),
        ("cases", "5"),
        ("timeout", 0),
        ("timeout", float("nan")),
        ("timeout", float("inf")),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        Settings(**{name: value})


def test_all_three_refuse_a_value_in_the_same_words(project):
    project.write("a.py", "from verify import check\ncheck('true')(lambda: True)")
    words = "timeout must be more than 0, not -1"
    command, tests = (
        project.verify("a.py", "--timeout=-1"),
        project.python("-m", "pytest", "--verify-timeout=-1"),
    )
    assert (command.returncode, words in command.stderr) == (2, True)
    assert (tests.returncode, words in tests.stdout) == (4, True)
    with pytest.raises(InputError, match=words):
        check_integral("x", "0 < x < 1", timeout=-1)
