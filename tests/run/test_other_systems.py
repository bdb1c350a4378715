"""What differs on Windows and macOS. These tests run on any system, and play Windows where they need it."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest

from verify import Settings, cli, shell
from verify.syntax.typed.arguments import Typed

TWINS = """
from verify import typed_claim

typed_claim("x < 1", id="bound")
typed_claim("y < 2", id="Bound")
typed_claim("z < 3", id="Alone")
"""


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr(shell, "IS_WINDOWS", True)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))


def test_the_shell_of_this_system_passes_each_word_on(project):
    words = ["x^2 <= x*y", "a|b&c>d", "f'(x)", 'a "b<c" d', "%PATH% $HOME", "my folder\\", "", "n!"]
    script = project.write("words.py", "import json, sys\nprint(json.dumps(sys.argv[1:]))")
    line = shell.command_line([sys.executable, str(script), *words], "a comment")
    assert json.loads(subprocess.check_output(line, shell=True, cwd=project.folder)) == words


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\claims\a-1.py", r"C:\claims\a-1.py"),
        ("x^2<=x", '"x^2<=x"'),
        ("f'(x)", '"f\'(x)"'),
        ('a"<b', '"a""<b"'),
        ("my folder\\", r'"my folder\\"'),
        ("%PATH%", '^%"PATH"^%'),
        ("", '""'),
    ],
)
def test_words_are_quoted_for_cmd(on_windows, word, quoted):
    assert shell.command_line(["verify", word], "why") == f"verify {quoted}  & rem why"


def test_a_typed_claim_prints_a_command_for_cmd(on_windows):
    command = Typed("x^2 >= x", where=("x>0",)).command(Settings(seed=3))
    assert command == 'verify claim "x^2 >= x" --where "x>0" --seed 3'


def test_only_paths_are_expanded_as_patterns(on_windows, project, monkeypatch, capsys):
    project.write("x_and_y", "")
    project.write("twins.py", TWINS)
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", str(project.folder))
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)

    def output(*arguments):
        monkeypatch.setattr(sys, "argv", ["verify", *arguments])
        with pytest.raises(SystemExit):
            cli.main()
        return "".join(capsys.readouterr())

    assert "'x*y'" in output("list", "tw*.py", "-k", "x*y")
    assert "Alone" in output("list", "tw*.py")


def test_ids_that_differ_in_case_have_a_certificate_each(project):
    project.write("twins.py", TWINS)
    project.verify("twins.py", "--cases", 20, "--out", "out")
    files = list((project.folder / "out/witnesses").iterdir())
    assert "Alone.py" in {file.name for file in files}
    assert len({file.name.casefold() for file in files}) == 3
    for id, result in project.results("out").items():
        file = project.folder / result["replay"][0].removeprefix("python ")
        assert file.read_text(encoding="utf-8") == result["counterexample"]["script"]
        assert project.verify("replay", file).stdout.startswith(f"{id}: refuted")
